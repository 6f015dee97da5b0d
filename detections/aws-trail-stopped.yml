title: A CloudTrail trail was stopped
name: aws-trail-stopped
id: 7b4a9527-449a-503d-9efc-134e0111beef
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: StopLogging
  condition: event
falsepositives: [Replacing a trail]
level: high
