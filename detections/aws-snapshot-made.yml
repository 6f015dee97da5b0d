title: A disk snapshot was made by hand
name: aws-snapshot-made
id: fcd91a07-2ab2-5c8e-801e-11a11e1f7572
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: CreateSnapshot
    userAgent|startswith: [aws-cli, Boto3, Mozilla]
  condition: event
falsepositives: [A safety copy before a change]
level: low
