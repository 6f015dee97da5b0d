title: An account was added to Domain Admins
name: domain-admin-added
id: 68d64141-182b-5574-8d93-046f9829e9dd
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 4728
    TargetUserName: Domain Admins
  condition: event
falsepositives: [New administrators and migrations]
level: high
