title: A web scanner was blocked
name: web-scanner-agent
id: 1886b632-d7fb-5c5b-acfb-b1ed3c719918
logsource: {category: webserver}
detection:
  event:
    sc-status: 403
    cs-user-agent|contains: [Nikto, sqlmap, Nuclei, WPScan]
  condition: event
falsepositives: [Scheduled scans and tests]
level: low
