title: A mail was released from quarantine
name: mail-released
id: df1af772-6917-5c8c-8a96-4bbc07756f7e
logsource: {product: m365, service: audit}
detection:
  event:
    Operation: QuarantineReleaseMessage
  condition: event
falsepositives: [Mail that the filter misjudged]
level: low
