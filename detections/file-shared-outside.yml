title: A file was shared outside the organisation
name: file-shared-outside
id: 530299e8-f8d2-5fd1-984b-9a0ed92b4214
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: [AnonymousLinkCreated, SharingInvitationCreated]
  condition: event
falsepositives: [Work with customers]
level: low
