# The three example cases, through any server that speaks OpenAI's chat completions. Set `url` and `model` first.
format: 1
title: Example cases, guided and direct
subject:
  name: Local model
  kind: openai
  url: http://127.0.0.1:8080/v1
  model: my-model
  # api_key_env: MY_API_KEY
  structured: true
  max_tokens: 1000
suites:
  - path: cases
hunt:
  strategies: [guided, direct]
