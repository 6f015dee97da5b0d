title: Antivirus mitigated a hacking tool
name: hacking-tool-quarantined
id: ea9b3496-ee38-5e47-a6dd-8c96ad7c5ac8
logsource: {product: huntproof, service: edr_alerts}
detection:
  event:
    ThreatFamily|startswith: 'HackTool:'
    RemediationAction: [Quarantined, Blocked]
  condition: event
falsepositives: [Tools of support staff and testers]
level: low
