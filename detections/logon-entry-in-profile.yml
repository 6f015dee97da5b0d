title: A program in a user's profile was set to start at logon
name: logon-entry-in-profile
id: f5e3d0d9-454c-58bf-b5e1-4db85c340f47
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\reg.exe'
    CommandLine|re: '(?i) add .*\\Run .*\\AppData\\'
  condition: event
falsepositives: [Chat and headset software]
level: medium
