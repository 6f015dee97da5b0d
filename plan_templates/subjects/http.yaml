  name: My product
  version: "1.0"
  kind: http
  # api_key_env: MY_API_KEY     # sent as a bearer token; `api_key_header` and `api_key_prefix` send it otherwise
  # oauth: {token_url: https://login.example/token, client_id: my-client, client_secret_env: MY_SECRET}
  submit:
    url: http://127.0.0.1:8080/investigations
    # Each value is written as JSON, so it needs no quotes. With `stage`, send {{ index }} in place of the events.
    body: |
      {"reference": {{ attempt }}, "alert": {{ alert }}, "events": {{ events }}}
    id: /id                     # a JSON pointer into the reply
  poll:
    url: http://127.0.0.1:8080/investigations/{{ id }}
    state: /status
    done: [success]
    failed: [error]
    every_seconds: 10
    deadline_seconds: 1800
  result:                       # what has no pointer here is not assessed
    verdict: /conclusion
    # priority: /severity
    # evidence: /event_ids
    # affected: /entities
  verdict_map:                  # fixed before the run; any other word is a malformed answer
    true positive: malicious
    false positive: benign
    suspicious: inconclusive
  # rate: 10/hour
  # prices: {attempt: 10}
  # stage:                      # load each case's logs into your SIEM first
  #   preset: opensearch        # or elasticsearch, splunk
  #   url: https://siem.example:9200
  #   api_key_env: SIEM_LOGIN
