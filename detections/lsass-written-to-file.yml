title: Memory of LSASS was written to a file
name: lsass-written-to-file
id: 7c8cff6e-c645-5268-800c-ef6639465902
logsource: {product: windows, category: process_creation}
detection:
  event:
    CommandLine|re: '(?i)(minidump|procdump).*lsass'
    CommandLine|contains: lsass
  condition: event
falsepositives: [A dump for a support case]
level: high
