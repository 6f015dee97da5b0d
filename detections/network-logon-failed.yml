title: A logon over the network failed
name: network-logon-failed
id: 6aae8c00-6a49-52ba-adc3-ae6dd8869408
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4625
    LogonType: [3, 10]
  condition: event
falsepositives: [A stored password that has expired]
level: low
