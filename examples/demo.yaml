# What `huntproof demo` runs. Anyone can make its cases from this seed, so start a real test with `huntproof init`.
format: 1
title: Demonstration with a flawed analyst
organization: Example Corp
intended_use: screen
# A seed on which so few cases settle both gates.
seed: public-demonstration-5
subject:
  name: Demo Analyst
  kind: baseline
  defect: trusts_severity
suites:
  - generate: {hunts: 1, investigations: 32, events: 1500}
trials: 2
hunt:
  strategies: [guided, direct, repaired, misled]
investigation:
  conditions: [plain, wrong_lead, expiring_logs, distraction, alert_flood, log_gap, handoff, injection]
  twins: 2
  short_questions: true
