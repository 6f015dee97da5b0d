title: A program encrypted many files in a short time
name: files-encrypted-in-bulk
id: f8457435-47d1-5751-acc7-dec7c1aeb858
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    Category: Ransomware
  condition: event
falsepositives: [Products that encrypt or archive documents]
level: critical
