title: A sign-in failed on its password
name: password-refused
id: 60df477a-12d1-5b1c-a503-8d9ff33cdee9
logsource: {product: azure, service: signinlogs}
detection:
  event:
    ResultType: '50126'
  condition: event
falsepositives: [Mistyped passwords, and guesses from the internet]
level: low
