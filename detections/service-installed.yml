title: A new service was installed
name: service-installed
id: b0a3a89f-a3e2-5132-b1ab-56f5b65dff03
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4697
  condition: event
falsepositives: [Roll-outs]
level: medium
