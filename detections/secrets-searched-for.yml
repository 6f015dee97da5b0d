title: Files were searched for secrets
name: secrets-searched-for
id: cc41a20c-41f6-5d39-9ee4-42d209f12060
logsource: {product: linux, category: process_creation}
detection:
  event:
    Image|endswith: /grep
    CommandLine|re: '(?i) -r.*(secret|token|password)'
  condition: event
falsepositives: [Compliance stages of a pipeline]
level: medium
