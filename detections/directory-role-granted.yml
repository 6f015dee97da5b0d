title: An account was given an administrator's role
name: directory-role-granted
id: 9b589a58-0c6f-5049-8fcd-cf7d1d6728e6
logsource: {product: m365, service: audit}
detection:
  event:
    Operation|startswith: Add member to role
    Parameters|contains: Administrator
  condition: event
falsepositives: [Cover within IT]
level: high
