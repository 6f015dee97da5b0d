title: A session went on from a place that does not fit it
name: risky-okta-token-use
id: d62a974f-853f-55f3-9955-72c7d81fc8a3
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: user.authentication.sso
    outcome.result: SUCCESS
    debugContext.debugData.risk|contains: level=HIGH
  condition: event
falsepositives: [Privacy relays]
level: high
