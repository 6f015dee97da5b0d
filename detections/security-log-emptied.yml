title: The Security log was emptied
name: security-log-emptied
id: b2619075-b520-5baf-ad00-ea5912d4acaa
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 1102
  condition: event
falsepositives: [Preparing an image]
level: high
