title: A bucket was set to replicate to another AWS account
name: aws-bucket-replicated
id: 6694308c-3edb-58f2-9470-3ea15465ca93
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: PutBucketReplication
    requestParameters|contains: Account
  condition: event
falsepositives: [Archive and standby accounts]
level: low
