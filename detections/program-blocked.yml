title: The endpoint agent blocked a program as it started
name: program-blocked
id: dc865c19-b163-54dc-b274-ca16e99fe9c9
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    Category: Execution
    RemediationAction: Blocked
  condition: event
falsepositives: [Rare or newly built programs]
level: medium
