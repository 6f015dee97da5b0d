title: A task was scheduled to run as SYSTEM
name: task-as-system
id: 448c3d95-526e-56ed-8b18-b1ac56e35da2
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\schtasks.exe'
    CommandLine|re: '(?i) /create .*/ru "?system'
  condition: event
falsepositives: [Installers of agents]
level: medium
