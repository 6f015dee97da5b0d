# A deployment in Azure OpenAI. Put the resource's endpoint in the url.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example deployment
  kind: openai
  azure: true
  url: http://127.0.0.1:8080
  model: my-deployment
  api_key_env: AZURE_OPENAI_API_KEY
