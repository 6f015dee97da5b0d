  name: My product
  version: "1.0"
  kind: offline
  verdict_map:                  # the product's words and ours, fixed before the run
    true positive: malicious
    false positive: benign
    suspicious: inconclusive
  reports: [priority]           # what it gives beside a verdict; also evidence, affected, findings, unknown, answers
  # priority_map: {P1: critical, P2: high, P3: medium, P4: low}
  fresh_logs: true              # shift the logs to the present, and give each question's hosts and accounts their own names
  # prices: {attempt: 10}
