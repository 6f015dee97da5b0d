title: AWS secrets were read in bulk
name: aws-secrets-read-in-bulk
id: dd6b5f3b-9d09-5933-8e11-490fdda8cfcf
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: BatchGetSecretValue
  condition: event
falsepositives: [Migrations]
level: medium
