    preset: elasticsearch
    url: https://siem.example:9200
    api_key_env: SIEM_KEY       # holds an API key
