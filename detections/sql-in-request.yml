title: SQL in a web request
name: sql-in-request
id: d4c2d91d-3596-5aa8-b63f-5a294fbcca24
logsource: {category: webserver}
detection:
  event:
    cs-uri-query|contains: ['union%20select', 'union+select', 'information_schema']
  condition: event
falsepositives: [Report builders and tests]
level: high
