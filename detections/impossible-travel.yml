title: An account was used in two countries at once
name: impossible-travel
id: f3c8f10d-446b-5f64-b3a6-cd098615561c
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: AlertTriggered
    Parameters|contains: Impossible travel
  condition: event
falsepositives: ['Privacy relays, and desktops in the cloud']
level: medium
