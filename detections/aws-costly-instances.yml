title: GPU instances were started
name: aws-costly-instances
id: 29bcaf88-be2d-5faf-ab6f-8ae844fdad59
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: RunInstances
    requestParameters.instanceType|startswith: [p3, p4, p5, g5, g6]
  condition: event
falsepositives: [Training of models]
level: medium
