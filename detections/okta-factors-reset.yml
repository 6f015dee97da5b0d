title: A person's second factors were reset
name: okta-factors-reset
id: 1b92bc69-4868-566a-8c3d-3e4652eded72
logsource: {product: okta, service: okta}
detection:
  event:
    eventType|startswith: user.mfa.factor.reset
  condition: event
falsepositives: [A lost phone]
level: medium
