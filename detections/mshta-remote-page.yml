title: Mshta opened a remote address
name: mshta-remote-page
id: d69ebd2b-7491-5323-accb-cfec7ad1e6f8
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\mshta.exe'
    CommandLine|contains: '://'
  condition: event
falsepositives: [Set-up wizards of printer makers]
level: high
