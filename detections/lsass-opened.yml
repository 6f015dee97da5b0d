title: A program outside Windows opened LSASS
name: lsass-opened
id: 7abd3688-3750-51a8-bc3c-ebc1a13eaf2d
logsource: {product: windows, category: process_access}
detection:
  event:
    TargetImage|endswith: '\lsass.exe'
  usual:
    SourceImage|startswith: ['C:\Windows\System32\', 'C:\ProgramData\Microsoft\', 'C:\Program Files\']
  condition: event and not usual
falsepositives: [Security and inventory agents]
level: high
