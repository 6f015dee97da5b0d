# What `huntproof demo` runs.
format: 1
title: Demonstration with the built-in analyst
organization: Example Corp
intended_use: assist
seed: demo
subject:
  name: Built-in baseline
  kind: baseline
suites:
  - generate: {hunts: 8}
hunt:
  strategies: [guided, direct, repaired, misled]
