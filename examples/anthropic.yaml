# A model behind Anthropic's Messages API.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example model
  kind: anthropic
  url: http://127.0.0.1:8080
  model: my-model
  max_tokens: 4000
  prices: {input: 3, output: 15}
