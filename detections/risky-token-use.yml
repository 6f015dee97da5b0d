title: A session went on from a place that does not fit it
name: risky-token-use
id: 4df05814-3d8f-515e-94dc-f98f5377b28e
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '0'
    Category: NonInteractiveUserSignInLogs
    RiskLevelDuringSignIn: high
  condition: event
falsepositives: [Privacy relays]
level: high
