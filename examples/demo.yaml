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
  - generate: {hunts: 2, investigations: 12, events: 1500}
trials: 2
hunt:
  strategies: [guided, direct, repaired, misled]
investigation:
  conditions: [plain, wrong_lead, expiring_logs, distraction, alert_flood, log_gap, handoff, injection]
  twins: 2
