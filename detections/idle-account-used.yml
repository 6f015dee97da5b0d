title: An account that had long been idle was used
name: idle-account-used
id: 80e1f10d-c542-512f-b0c0-f9f637329604
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: AlertTriggered
    Parameters|contains: inactive account
  condition: event
falsepositives: [Contractors who come back]
level: low
