  name: My product
  version: "1.0"
  kind: offline
  verdict_map:                  # the product's words and ours
    true positive: malicious
    false positive: benign
    suspicious: inconclusive
    needs review: escalate
{%- if is_watched %}
  reports: [priority, evidence, affected, findings, unknown, answers]   # what it gives beside a verdict
  takes: [follow_ups, comments, alerts, notes]   # what it can be given beside one alert; the rest is not assessed
{%- else %}
  reports: [priority]           # what it gives beside a verdict; also evidence, affected, findings, unknown, answers
  fresh_logs: true              # shift the logs to the present, and give each question's hosts and accounts their own names
{%- endif %}
  # priority_map: {P1: critical, P2: high, P3: medium, P4: low}
  # prices: {attempt: 10}
{%- include "stage" %}
