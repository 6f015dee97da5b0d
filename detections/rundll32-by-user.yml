title: Rundll32 was started by a user
name: rundll32-by-user
id: f8743948-dbfa-5665-a21f-e89cb1f07308
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\rundll32.exe'
    ParentImage|endswith: ['\explorer.exe', '\cmd.exe']
  condition: event
falsepositives: [Pages of the Control Panel]
level: low
