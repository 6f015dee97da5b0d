title: AWS was called from an attack tool or system
name: aws-attack-tool
id: c27e3233-05db-5b1f-a841-c7e5a2fdfe82
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    userAgent|contains: [kali, parrot, pacu, stratus-red-team, TruffleHog]
  condition: event
falsepositives: [Penetration tests]
level: high
