title: A sign-in was blocked by an access policy
name: okta-sign-in-blocked
id: 8edaf039-22e3-58d2-b970-d3b244bbfbf6
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: policy.evaluate_sign_on
    outcome.result: DENY
  condition: event
falsepositives: [Private devices]
level: low
