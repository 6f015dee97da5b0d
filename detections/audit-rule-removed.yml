title: A Linux audit rule was removed
name: audit-rule-removed
id: ecc27c85-f567-500b-b313-ae9b9a744c82
logsource: {product: linux, category: process_creation}
detection:
  event:
    CommandLine|re: 'auditctl -(D|W|d|e 0)'
  condition: event
falsepositives: [Tuning of noisy rules]
level: medium
