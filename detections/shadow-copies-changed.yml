title: Shadow copies were removed or shrunk
name: shadow-copies-changed
id: 257e727f-ea1f-501b-bfff-4de8e2ae09a3
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\vssadmin.exe'
    CommandLine|re: '(?i) (delete|resize) shadow'
  condition: event
falsepositives: [Freeing space on a file server]
level: high
