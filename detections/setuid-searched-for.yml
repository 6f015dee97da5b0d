title: Programs that run as their owner were searched for
name: setuid-searched-for
id: 3919d1e5-0352-5099-b1e4-70854f8234dc
logsource: {product: linux, category: process_creation}
detection:
  event:
    Image|endswith: /find
    CommandLine|contains: ' -perm -4000'
  condition: event
falsepositives: [Hardening checks]
level: low
