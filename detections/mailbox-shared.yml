title: Someone was given access to a mailbox
name: mailbox-shared
id: 17835543-c6af-5e93-a7ec-b88546fd1676
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: Add-MailboxPermission
  condition: event
falsepositives: [Cover during leave]
level: low
