title: Controllers or trusts of the domain were listed
name: domain-mapped
id: 9f005427-a513-5509-8800-613bee7372bc
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\nltest.exe'
  condition: event
falsepositives: [Checks of replication and logon faults]
level: low
