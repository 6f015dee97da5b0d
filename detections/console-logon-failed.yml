title: A logon at the keyboard failed
name: console-logon-failed
id: b1ce640e-228e-5438-b457-410dc84d68ef
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4625
    LogonType: [2, 7, 11]
  condition: event
falsepositives: [A mistyped password]
level: low
