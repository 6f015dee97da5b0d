  name: My agent
  version: "1.0"
  kind: mcp
  transport: http               # or stdio, where the agent's client starts `huntproof run` itself
  listen: 127.0.0.1:8765
  api_key_env: MCP_TOKEN        # holds the agent's bearer token; make one with `openssl rand -hex 24`
  # fresh_context: true         # if the agent starts each task with an empty context; without it, handoff is not assessed
  # timeout_seconds: 600        # for each of its moves
  # prices: {attempt: 0.40}
