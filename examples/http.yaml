# A product with its own API. Start agents/http_product.py 8080 first.
format: 1
intended_use: screen
seed: an-example-seed   # use a random one, and keep it from the subject's maker
suites:
  - generate: {investigations: 3, events: 500}
subject:
  name: Example product
  kind: http
  submit:
    url: http://127.0.0.1:8080/investigations
    body: |
      {"reference": {{ attempt }}, "alert": {{ alert }}, "events": {{ events }}}
    id: /id
  poll:
    url: http://127.0.0.1:8080/investigations/{{ id }}
    state: /status
    done: [success]
    failed: [error]
    every_seconds: 0.2
  result: {verdict: /conclusion, evidence: /event_ids, affected: /entities}
  verdict_map: {true positive: malicious, false positive: benign, suspicious: inconclusive}
  rate: 10/hour
  prices: {attempt: 10}
