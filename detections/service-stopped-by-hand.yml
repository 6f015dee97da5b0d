title: A service was stopped from a prompt
name: service-stopped-by-hand
id: e46d28e3-91ea-5d8f-8af8-ab2ef1bd433f
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\net.exe', '\sc.exe']
    CommandLine|contains: '.exe stop '
  condition: event
falsepositives: [Restarts by the service desk]
level: low
