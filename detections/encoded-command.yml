title: PowerShell ran an encoded command
name: encoded-command
id: d5b46a88-8c75-568d-861a-c974a7665d30
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    CommandLine|re: '(?i) -e[a-z]* [a-z0-9+/]{16}'
  usual:
    CommandLine|contains: ' hidden'
  condition: event and not usual
falsepositives: [Management tools that pass scripts this way]
level: low
