title: A file matched a threat indicator by its name
name: file-name-indicator
id: e083e251-8121-54a2-8627-9deb3ae13a78
logsource: {product: windows, category: file_event}
detection:
  event:
    TargetFilename|endswith: ['\netsyncsvc.dll', '\wlanhelp64.dll', '\updcore32.dll']
  condition: event
falsepositives: [Other software that uses the same name]
level: medium
