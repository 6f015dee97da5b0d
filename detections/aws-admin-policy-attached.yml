title: AdministratorAccess was attached in AWS
name: aws-admin-policy-attached
id: 899eb676-b243-5f97-810a-50e1b805542c
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: [AttachUserPolicy, AttachRolePolicy, AttachGroupPolicy]
    requestParameters|contains: policy/AdministratorAccess
  condition: event
falsepositives: [Provisioning roles]
level: high
