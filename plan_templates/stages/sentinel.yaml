    preset: sentinel
    url: https://ingestion.example      # the logs ingestion endpoint
    rule: dcr-00000000000000000000000000000000
    oauth:
      token_url: https://login.example/TENANT/oauth2/v2.0/token
      client_id: my-client
      client_secret_env: SENTINEL_SECRET
    settle_seconds: 300         # until what was sent can be searched
    # query_log: {workspace: WORKSPACE-ID, product_client_id: PRODUCT-APPLICATION-ID}   # records the text of its searches
