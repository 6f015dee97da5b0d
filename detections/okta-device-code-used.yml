title: A sign-in used a device code
name: okta-device-code-used
id: 83d0d0ae-dbfa-59fc-9a03-23833ad8d4c4
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: user.session.start
    outcome.result: SUCCESS
    debugContext.debugData.factor: Device code
  condition: event
falsepositives: [Command-line tools and connectors]
level: medium
