title: PsExec was pointed at another host
name: psexec-started
id: ba08a187-0b1d-5c4c-b8db-e64063b9986f
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|contains: '\psexec'
    CommandLine|re: ' \\\\[^ ]'
  condition: event
falsepositives: [Administrators]
level: medium
