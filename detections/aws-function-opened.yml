title: A Lambda function was opened to anyone
name: aws-function-opened
id: 74fb364c-7fd1-52d6-9712-76d04b284aae
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: [CreateFunctionUrlConfig, UpdateFunctionUrlConfig]
    requestParameters.authType: NONE
  condition: event
falsepositives: [Webhooks]
level: low
