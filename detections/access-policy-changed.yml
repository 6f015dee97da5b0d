title: A conditional access policy was changed
name: access-policy-changed
id: 9e566ae2-9470-5ba0-932f-bbfe48865136
logsource: {product: m365, service: audit}
detection:
  event:
    Operation|startswith: [Update conditional access policy, Delete conditional access policy]
  condition: event
falsepositives: [Planned exceptions]
level: medium
