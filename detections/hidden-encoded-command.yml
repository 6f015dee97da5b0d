title: PowerShell ran an encoded command in a hidden window
name: hidden-encoded-command
id: 95b1d44b-87d5-5d98-944c-3b65fe3073cf
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    CommandLine|re: '(?i) -w[a-z]* hidden.* -e[a-z]* [a-z0-9+/]{16}'
  condition: event
falsepositives: [Support and inventory scripts]
level: medium
