title: Large upload to an outside site
name: large-upload
id: 404f98ee-11a1-50d4-8d82-fefc96461ea0
logsource: {category: proxy}
detection:
  event:
    cs-method: [PUT, POST]
    cs-bytes|gte: 50000000
  condition: event
falsepositives: [Artwork and backups]
level: medium
