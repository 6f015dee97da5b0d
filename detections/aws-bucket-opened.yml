title: A bucket's block on public access was removed
name: aws-bucket-opened
id: ad46b298-0744-53a1-914d-4de159a9589c
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: DeleteBucketPublicAccessBlock
  condition: event
falsepositives: [Public downloads]
level: high
