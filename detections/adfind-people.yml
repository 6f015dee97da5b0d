title: AdFind listed the directory's accounts
name: adfind-people
id: ef6f59b7-07a3-523c-a35f-067d8e8be15c
logsource: {product: windows, category: process_creation}
detection:
  event:
    CommandLine|contains|all: [adfind, person]
  condition: event
falsepositives: [Licence counts and audits]
level: medium
