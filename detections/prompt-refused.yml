title: A prompt for a second factor was refused or ignored
name: prompt-refused
id: e57d6939-82a4-5e8c-9e7f-8969b58b0075
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '500121'
  condition: event
falsepositives: [A phone in another room]
level: low
