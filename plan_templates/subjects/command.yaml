  name: My agent
  version: "1.0"
  kind: command
  command: [python3, agent.py]  # run in this folder; agent.py is an example to build on
  # env: [MY_API_KEY]           # variables to pass on; it gets no others but PATH, HOME and the like
  # timeout_seconds: 600
  # prices: {input: 2.5, output: 10}   # per million tokens, if it states its usage
