title: A new authenticator was registered
name: authenticator-added
id: 75ef9bbe-8848-5232-a9dc-bac09d61a381
logsource: {product: m365, service: audit}
detection:
  event:
    Operation|startswith: User registered security info
  condition: event
falsepositives: [A new phone]
level: low
