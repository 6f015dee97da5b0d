title: A user let an application into their mail and files
name: application-let-in
id: 2fe3abcc-a31f-53a8-8496-b78d63c8019f
logsource: {product: m365, service: audit}
detection:
  event:
    Operation|startswith: Consent to application
    Parameters|contains: [Mail., Files.]
  condition: event
falsepositives: [A partner's tools]
level: medium
