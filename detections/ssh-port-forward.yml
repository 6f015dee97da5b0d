title: SSH forwarded a port
name: ssh-port-forward
id: b7f9c558-61de-50e4-adac-f7466f374890
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\ssh.exe'
    CommandLine|re: ' -[LRD] [0-9]'
  condition: event
falsepositives: [Developers who reach a database]
level: low
