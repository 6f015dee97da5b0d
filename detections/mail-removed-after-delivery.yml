title: A delivered mail was removed as a threat (mitigated)
name: mail-removed-after-delivery
id: 58ec844d-663f-5617-886f-8c3c0db75a9e
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: AlertTriggered
    Parameters|contains: removed after delivery
  condition: event
falsepositives: [Links that the filter misjudged]
level: low
