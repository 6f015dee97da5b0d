title: A GuardDuty detector was removed
name: aws-detector-removed
id: c9e924fa-e57b-56d5-ab63-63aabd1e0a53
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventSource: guardduty.amazonaws.com
    eventName: DeleteDetector
  condition: event
falsepositives: [Moving to the organisation's detector]
level: high
