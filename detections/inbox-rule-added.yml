title: An inbox rule was added
name: inbox-rule-added
id: 007b2816-f3b0-54f8-9a4b-be77a287f5a6
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: New-InboxRule
  usual:
    Parameters|contains: [ForwardTo=, RedirectTo=]
  condition: event and not usual
falsepositives: [Filing newsletters]
level: low
