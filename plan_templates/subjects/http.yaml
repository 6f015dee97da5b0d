  name: My product
  version: "1.0"
  kind: http
{%- if route == "alerts-index" %}
  # The product polls the gateway's index `alerts`, and posts each result to /huntproof/results.
  callback: {deadline_seconds: 1800}
  takes: [follow_ups, comments, alerts, notes]   # what it reads beside one alert; the rest is not assessed
{%- else %}
  # api_key_env: MY_API_KEY     # sent as a bearer token; `api_key_header` and `api_key_prefix` send it otherwise
  # oauth: {token_url: https://login.example/token, client_id: my-client, client_secret_env: MY_SECRET}
  submit:
    url: http://127.0.0.1:8080/investigations
    # Each value is written as JSON, so it needs no quotes.{{ " Remove those that the product cannot take." if is_watched }}
    body: |
{%- if is_watched %}{% raw %}
      {"reference": {{ attempt }}, "incident": {{ incident }}, "login": {{ login }}, "alerts": {{ alerts }},
       "phase": {{ phase }}, "comments": {{ comments }}, "notes": {{ notes }}}{% endraw %}
{%- elif siem %}{% raw %}
      {"reference": {{ attempt }}, "alert": {{ alert }}, "index": {{ index }}}{% endraw %}
{%- else %}{% raw %}
      {"reference": {{ attempt }}, "alert": {{ alert }}, "events": {{ events }}}{% endraw %}
{%- endif %}
    id: /id                     # a JSON pointer into the reply
  poll:
    url: http://127.0.0.1:8080/investigations/{{ "{{ id }}" }}
    state: /status
    done: [success]
    failed: [error]
    every_seconds: 10
    deadline_seconds: 1800
{%- endif %}
  result:                       # what has no pointer here is not assessed
    verdict: /conclusion
{%- if is_watched %}
    priority: /severity
    evidence: /event_ids
    findings: /findings
    affected: /entities
    unknown: /silent_sources
    answers: /answers
    notes: /notes
{%- else %}
    # priority: /severity
    # evidence: /event_ids
    # affected: /entities
{%- endif %}
  verdict_map:                  # the product's words and ours; any other word pauses the run
    true positive: malicious
    false positive: benign
    suspicious: inconclusive
    needs review: escalate
  # rate: 10/hour
  # prices: {attempt: 10}
{%- include "stage" %}
