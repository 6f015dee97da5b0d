# A product that only a person can reach.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example product
  kind: offline
  verdict_map: {true positive: malicious, false positive: benign, suspicious: inconclusive}
  reports: [priority, affected]
  fresh_logs: true
  prices: {attempt: 10}
