title: The host firewall was changed from a prompt
name: firewall-changed-by-hand
id: e751a070-9649-5b25-b8dd-e8163f478ea9
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\netsh.exe'
    CommandLine|re: '(?i)firewall (firewall )?(add|set) '
  condition: event
falsepositives: [Installers of network software]
level: medium
