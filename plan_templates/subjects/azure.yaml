  name: My analyst
  version: "1.0"
  kind: openai
  azure: true
  url: https://my-resource.example   # the resource's endpoint
  model: my-deployment
  api_key_env: AZURE_OPENAI_API_KEY  # the variable's name, never its value; or `oauth` for Entra
  # api_version: "2024-10-21"   # only for the older, dated API
  # api: responses              # for a reasoning deployment, which takes tools only there
  # max_tokens: 4000
  # max_tokens_field: max_completion_tokens   # for a reasoning deployment
  # prices: {input: 2.5, output: 10}   # per million tokens
