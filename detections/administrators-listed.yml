title: The members of an administrators group were listed
name: administrators-listed
id: ee9fba27-8f44-53b2-adf6-dea5bb7fbc0e
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\net.exe'
    CommandLine|re: '(?i)group "?(domain admins|administrators)"?( /domain)?$'
  condition: event
falsepositives: [Access reviews]
level: low
