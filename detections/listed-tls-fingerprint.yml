title: A TLS client has the fingerprint of an implant
name: listed-tls-fingerprint
id: a8cff9c3-9d7e-55e8-ac22-6f56328d2c56
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    Title|startswith: TLS client fingerprint
  condition: event
falsepositives: [Programs that use the same library]
level: medium
