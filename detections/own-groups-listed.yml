title: An account listed its own groups and privileges
name: own-groups-listed
id: 93539c8e-1267-510f-8d99-0d14d121be06
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\whoami.exe'
    CommandLine|re: '(?i) /(groups|priv|all)'
  condition: event
falsepositives: [Self-tests and checks after a change of role]
level: low
