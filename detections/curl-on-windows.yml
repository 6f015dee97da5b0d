title: Curl was run on a Windows host
name: curl-on-windows
id: de29b489-9459-57e2-9f1e-4f1aba920963
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\curl.exe'
  condition: event
falsepositives: [Developers who try an API]
level: low
