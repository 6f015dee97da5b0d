title: A shell script was sent to a group of instances
name: aws-command-to-many
id: da0ab2ce-1d6c-569d-bdd8-13d7067fa510
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: SendCommand
    requestParameters|contains|all: [AWS-RunShellScript, targets]
  condition: event
falsepositives: [Upgrades of agents]
level: medium
