title: A key was added to authorized_keys from a shell
name: ssh-key-authorised
id: 06bab59c-0415-513a-a03c-e1bdd2975dcd
logsource: {product: linux, category: process_creation}
detection:
  event:
    CommandLine|re: '\b(tee|cp) .*authorized_keys'
  condition: event
falsepositives: [Set-up of deployment accounts]
level: low
