title: An AWS user was given a console password
name: aws-console-password-set
id: c9484755-5448-5b96-9031-4e3cd5144508
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: [CreateLoginProfile, UpdateLoginProfile]
  condition: event
falsepositives: [Emergency users]
level: medium
