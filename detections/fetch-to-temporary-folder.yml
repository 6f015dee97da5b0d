title: A file was fetched to a temporary folder
name: fetch-to-temporary-folder
id: 3588c538-4868-5ef0-8e44-c4faf83150f9
logsource: {product: linux, category: process_creation}
detection:
  event:
    Image|endswith: [/curl, /wget]
    CommandLine|re: ' -[oO] (/var)?/tmp/'
  condition: event
falsepositives: [Upgrade scripts]
level: medium
