# An agent that drives over MCP. Start the run, and then agents/mcp_agent.py.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example agent
  kind: mcp
  listen: 127.0.0.1:8765
  api_key_env: MCP_TOKEN
