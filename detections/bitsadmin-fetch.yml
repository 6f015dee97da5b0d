title: BITSAdmin fetched a file
name: bitsadmin-fetch
id: d0d20074-2217-53d9-8fa3-785f59175a93
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: '\bitsadmin.exe'
    CommandLine|contains|all: [' /transfer ', '://']
  condition: event
falsepositives: [Installers and large downloads by administrators]
level: medium
