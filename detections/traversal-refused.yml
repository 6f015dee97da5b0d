title: Path traversal was blocked
name: traversal-refused
id: 8f4d1a70-33e4-5789-9ec9-fcd12b0fe90d
logsource: {category: webserver}
detection:
  event:
    sc-status: 403
    cs-uri-query|contains: ['../', '..%2F']
  condition: event
falsepositives: [Scanners and clients that use relative paths]
level: low
