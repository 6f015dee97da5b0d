title: A log file was removed
name: log-file-removed
id: 61cf64c3-ed35-52a2-a756-0fb64b5c0f3c
logsource: {product: linux, service: auditd}
detection:
  event:
    nametype: DELETE
    name|startswith: /var/log/
  condition: event
falsepositives: [Rotation]
level: medium
