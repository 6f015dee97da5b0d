title: A document or an archive was saved from the web
name: document-from-the-web
id: 37ff7e79-0f0f-5917-bd7a-d443e7d79a56
logsource: {category: proxy}
detection:
  event:
    cs-method: GET
    c-uri|endswith: [.pdf, .xlsx, .zip]
  condition: event
falsepositives: [Papers from suppliers]
level: low
