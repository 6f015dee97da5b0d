  name: My analyst
  version: "1.0"
  kind: openai
  url: http://127.0.0.1:8080/v1
  model: my-model
  # api_key_env: MY_API_KEY     # the variable's name, never its value
  # api: responses              # or chat; the default is responses at api.openai.com, and chat elsewhere
  # max_tokens: 4000            # with `max_tokens_field: max_completion_tokens` if the server refuses the usual name
  # structured: true            # have the server hold each reply to its JSON Schema
  # tools: text                 # if the server has no native tool calls
  # prices: {input: 2.5, output: 10}   # per million tokens
  # tls: {ca: ca.pem, cert: client.pem, key: client.key}
  # proxy: http://proxy.example:3128
