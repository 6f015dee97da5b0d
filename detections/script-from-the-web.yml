title: PowerShell fetched something from the web
name: script-from-the-web
id: dd17e218-5758-5e1a-8468-0aacfce5a290
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    CommandLine|re: '(?i)\b(iwr|irm|invoke-webrequest|downloadstring)\b'
  condition: event
falsepositives: [Installers of developer tools]
level: medium
