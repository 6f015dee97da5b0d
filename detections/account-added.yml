title: An account was added
name: account-added
id: 33fce601-ea4a-50a6-8f96-2013f61fd2da
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4720
  condition: event
falsepositives: [New colleagues]
level: medium
