title: A mail was held back as a threat
name: mail-held-back
id: f8c0af5d-37d9-5f7b-ae25-b38807d3beba
logsource: {product: huntproof, service: mail}
detection:
  event:
    ThreatTypes|contains: [Phish, Malware]
  condition: event
falsepositives: [Bulk mail that the filter misjudged]
level: low
