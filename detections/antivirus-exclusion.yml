title: A folder was excluded from antivirus scans
name: antivirus-exclusion
id: 9450cef7-a182-5b00-90f5-3fc9fe9fff2c
logsource: {product: windows, category: process_creation}
detection:
  event:
    CommandLine|contains|all: [-MpPreference, ' -ExclusionPath ']
  condition: event
falsepositives: [Backup and database products]
level: medium
