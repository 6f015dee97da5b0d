title: A prompt for a second factor was refused or ignored
name: okta-prompt-refused
id: 6f66382a-055c-58f2-a707-26f17d1eaba3
logsource: {product: okta, service: okta}
detection:
  event:
    eventType: user.authentication.auth_via_mfa
    outcome.result: FAILURE
  condition: event
falsepositives: [A phone in another room]
level: low
