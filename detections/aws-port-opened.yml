title: A port was opened in a security group
name: aws-port-opened
id: 9721c809-d062-5fca-9635-1a8ba258e6d4
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: AuthorizeSecurityGroupIngress
  condition: event
falsepositives: [New services]
level: medium
