title: One person downloaded a great many files
name: mass-download
id: 4751da02-c352-53d7-a966-4ffc3b1c6cf8
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: AlertTriggered
    Parameters|contains: Mass download
  condition: event
falsepositives: ['Copies for work offline, and migrations']
level: medium
