title: An AWS access key was made
name: aws-key-made
id: fd6994c5-767f-5e40-9620-fdb846dcf0da
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: CreateAccessKey
  condition: event
falsepositives: [Rotation of keys]
level: medium
