title: Local accounts were listed from a shell
name: passwd-printed
id: 31fa26a7-08f0-53da-a51b-c81854cd42aa
logsource: {product: linux, category: process_creation}
detection:
  event:
    CommandLine|contains: [cat /etc/passwd, getent passwd]
  condition: event
falsepositives: [Security checks]
level: low
