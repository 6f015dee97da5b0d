  name: My analyst
  version: "1.0"
  kind: anthropic
  url: http://127.0.0.1:8080    # or https://api.anthropic.com
  model: my-model
  # api_key_env: ANTHROPIC_API_KEY   # the variable's name, never its value
  max_tokens: 8192
  # extra: {thinking: {type: adaptive}}
  # cache: false                # if the server refuses `cache_control`
  # prices: {input: 3, output: 15}   # per million tokens
