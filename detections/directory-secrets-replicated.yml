title: An account asked a controller for the directory's secrets
name: directory-secrets-replicated
id: 8af6bb85-ef3e-55c0-a369-d3ae22bdf277
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4662
    Properties|contains: 1131f6ad-9c07-11d1-f79f-00c04fc2dcd2
  condition: event
falsepositives: [Password audits and directory synchronisation]
level: high
