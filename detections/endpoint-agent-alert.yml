title: The endpoint agent raised an alert
name: endpoint-agent-alert
id: 5c18943d-f1ed-56d7-8759-ab681d9defbd
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    Severity: [Low, Medium, High]
  condition: event
falsepositives: [Bundled software and administrators' tools]
level: medium
