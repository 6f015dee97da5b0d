title: A shared folder was copied to a removable drive
name: share-copied-to-drive
id: 36414fce-c6ed-5750-9cc9-dc26489b12e6
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|endswith: ['\robocopy.exe', '\xcopy.exe']
    CommandLine|re: '(?i) \\\\[^ ]+ [e-h]:\\'
  condition: event
falsepositives: [Hand-overs to auditors and lawyers]
level: medium
