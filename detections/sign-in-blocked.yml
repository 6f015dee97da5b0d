title: A sign-in was blocked by an access policy
name: sign-in-blocked
id: afe2d496-ec45-5472-be3b-7ab0a143137d
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '53003'
  condition: event
falsepositives: [Private devices]
level: low
