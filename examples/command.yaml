# An agent that is a program.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example agent
  kind: command
  command: [python3, agents/command_agent.py]
