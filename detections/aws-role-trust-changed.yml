title: The trust policy of an AWS role was changed
name: aws-role-trust-changed
id: 0c93f978-9bac-5a57-89e1-ff19bc3b6d18
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: UpdateAssumeRolePolicy
  condition: event
falsepositives: [New accounts and suppliers]
level: medium
