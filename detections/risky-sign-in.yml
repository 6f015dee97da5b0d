title: Sign-in from an unfamiliar country and device
name: risky-sign-in
id: 19b2fb2d-63bf-5057-aa7d-2e8b8990b0b6
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '0'
    RiskLevelDuringSignIn: [medium, high]
  condition: event
falsepositives: [Travel with a private device]
level: medium
