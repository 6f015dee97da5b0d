title: A shared folder was packed into an encrypted archive
name: share-packed-with-password
id: 0005826f-cd79-5835-a0d1-ca47e71269b9
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\7z.exe', '\rar.exe']
    CommandLine|re: ' a .*-h?p.* \\\\[^ \\]+\\'
  condition: event
falsepositives: [Papers for auditors and lawyers]
level: medium
