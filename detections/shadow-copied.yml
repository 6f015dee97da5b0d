title: The shadow password file was copied
name: shadow-copied
id: 9c786be7-ae9f-53e9-b9d5-53c27951722f
logsource: {product: linux, category: process_creation}
detection:
  event:
    CommandLine|contains: cp /etc/shadow
  condition: event
falsepositives: [Moving accounts to a new server]
level: high
