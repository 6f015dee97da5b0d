title: Small polls in the pattern of an implant's profile
name: beacon-pattern
id: 3018c60a-99cf-5d26-9f36-3c034d30b70f
logsource: {category: proxy}
detection:
  event:
    cs-method: GET
    c-uri-stem: [/status/poll, /api/v2/sync, /assets/app.js]
    c-uri-query|re: '^id=[0-9a-f]{8}$'
    sc-bytes|lt: 500
  condition: event
falsepositives: [Management agents]
level: medium
