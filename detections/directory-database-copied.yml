title: The directory's database was copied
name: directory-database-copied
id: 338eb123-9625-5c77-8651-87f02d197490
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\ntdsutil.exe', '\esentutl.exe']
    CommandLine|contains: [' ifm ', ntds.dit]
  condition: event
falsepositives: [Backups of a domain controller]
level: high
