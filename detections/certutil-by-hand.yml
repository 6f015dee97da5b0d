title: Certutil was run from a prompt
name: certutil-by-hand
id: e33bb04c-a1ea-5ea6-b819-e2f783675087
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\certutil.exe'
  condition: event
falsepositives: [Checks of certificates and hashes]
level: low
