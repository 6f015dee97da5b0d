title: Users and roles of the AWS account were enumerated
name: aws-identities-listed
id: 2b87ab50-3a7b-5409-b0b0-429f8a1c4197
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: GetAccountAuthorizationDetails
  condition: event
falsepositives: [Access reviews]
level: low
