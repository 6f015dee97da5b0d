title: A host reached a listed address
name: listed-address-reached
id: 6917dbe9-218a-570b-a949-1ee6bb78cadd
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    Title: Connection to a custom network indicator
  condition: event
falsepositives: [Stale listings and shared addresses]
level: low
