title: A sign-in failed on its password
name: okta-password-refused
id: c43b40d4-1a77-5dbf-b616-b4fe9369f135
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: user.session.start
    outcome.reason: INVALID_CREDENTIALS
  condition: event
falsepositives: [Mistyped passwords, and guesses from the internet]
level: low
