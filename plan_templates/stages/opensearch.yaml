    preset: opensearch
    url: http://127.0.0.1:9200
    # api_key_env: SIEM_LOGIN   # holds user:password
