title: Data in the labels of a DNS query
name: long-dns-labels
id: 58543697-b4a5-5e55-9132-2d162c8e529d
logsource: {category: dns}
detection:
  event:
    query|re: '^[a-z0-9]{32,}\.[a-z0-9]{32,}\.'
  condition: event
falsepositives: [Agents that report through DNS]
level: medium
