title: A new job was added to the system's cron table
name: cron-job-added
id: e7ad309a-3fd6-52db-ae80-104345449750
logsource: {product: linux, category: process_creation}
detection:
  event:
    CommandLine|re: '\b(tee|cp|mv) .*/etc/cron'
    CommandLine|contains: /etc/cron
  condition: event
falsepositives: [New maintenance jobs]
level: medium
