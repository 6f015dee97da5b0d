title: A remote shell was opened over WinRM
name: winrm-shell
id: 64c6a2d5-fa83-5c60-919b-ae82cf89d937
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\winrs.exe'
    CommandLine|contains: ' -r:'
  condition: event
falsepositives: [Runbooks]
level: medium
