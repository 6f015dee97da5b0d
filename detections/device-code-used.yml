title: A sign-in used a device code
name: device-code-used
id: 4f5c533a-72bb-56f6-83f4-7099a255ed28
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '0'
    AuthenticationProtocol: deviceCode
  condition: event
falsepositives: [Command-line tools and connectors]
level: medium
