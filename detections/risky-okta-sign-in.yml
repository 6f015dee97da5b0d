title: Sign-in from an unfamiliar country and device
name: risky-okta-sign-in
id: 003025ff-0380-5169-bbde-ed72d4b5b473
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: [user.session.start, user.authentication.sso]
    outcome.result: SUCCESS
    debugContext.debugData.risk|contains: [level=MEDIUM, level=HIGH]
  condition: event
falsepositives: [Travel with a private device]
level: medium
