title: A port scanner was started
name: port-scanner
id: 47b8bfd8-87a6-5f54-884a-23ef2df7a56c
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\nmap.exe', '\nxc.exe']
  condition: event
falsepositives: [Checks of a firewall change]
level: medium
