title: A process was started on another host through WMI
name: wmi-remote-start
id: 5c292587-da5d-5512-987b-a3d073577f4a
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\wmic.exe'
    CommandLine|re: '(?i) /node:.* call create '
  condition: event
falsepositives: [Inventory scripts]
level: high
