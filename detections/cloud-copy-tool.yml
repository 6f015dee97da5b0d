title: Files were copied with Rclone
name: cloud-copy-tool
id: 082c6705-7223-51d8-b1a8-c7f989136000
logsource: {product: windows, category: process_creation}
detection:
  event:
    CommandLine|contains: ' --transfers '
  condition: event
falsepositives: [Archiving by administrators]
level: medium
