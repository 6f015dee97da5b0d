title: The site sent a very large response
name: large-web-response
id: c2e0f81e-2ded-5a93-93d9-7871d22c7659
logsource: {category: webserver}
detection:
  event:
    sc-status: 200
    sc-bytes|gte: 100000000
  condition: event
falsepositives: [Partners' exports]
level: medium
