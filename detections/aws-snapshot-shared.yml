title: A snapshot was shared with another AWS account
name: aws-snapshot-shared
id: 4f1007b4-052b-5561-8680-b9b0b40171eb
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: [ModifySnapshotAttribute, ModifyDBSnapshotAttribute]
  condition: event
falsepositives: [Archive and standby accounts]
level: high
