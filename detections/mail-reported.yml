title: A person reported a mail as phishing
name: mail-reported
id: 67ec6958-e880-5384-98dc-cda7852f2430
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: UserSubmission
    Parameters|contains: SubmissionType=Phish
  condition: event
falsepositives: ['Real mail that was not expected, and exercises']
level: low
