# The steps of look-alikes: approved work that raises an alert, goes on, and ends in a ticket that explains it.
format: 1
parts:
  windows-chore: [check-disks | check-patches | refresh-policy | export-log | restart-spooler | install-patch | check-network | check-certificates]
  windows-visit: [admin-winrm | admin-desktop | admin-wmi, windows-chore, 'windows-chore?', 'windows-chore?']
  windows-upkeep: ['windows-chore?', 'windows-chore?', windows-visit*]
  desk-chore: [check-network | refresh-policy | check-disks | copy-project | check-certificates | print-report]
  linux-chore: [check-space | upgrade-packages | restart-unit | follow-journal | check-health | rotate-logs]
  linux-visit: [admin-ssh, linux-chore, 'linux-chore?', 'linux-chore?']
  linux-upkeep: ['linux-chore?', 'linux-chore?', linux-visit*]
  office-chore: [open-mail | edit-document | join-meeting | answer-mail | tidy-inbox | share-with-colleague]
  aws-chore: [check-alarms | deploy-stack | tag-resources | check-costs | publish-artifact | snapshot-volume]

steps:
  ask-for-help:
    let: {code: <number>}
    events: [{mail: 'Support session <code> for <user.desk>', sender: 'servicedesk@<domain>'}]
    says: [The service desk sent <user> the code for a support session., '<user> had asked the service desk for help, and got session <code>.']
  support-session:
    cast: {operator: admin}
    let: {code: <number>}
    keeps: [code]
    events:
      - start: '"C:\Program Files\FleetDesk\fdassist.exe" /session <code> /technician <operator>'
      - {connect: <operator.desk>, port: 8443, sent: 6000000}
    says: [<operator> of the service desk joined <user> on <host> with the firm's support program., 'A support session on <host> was led by <operator>, from <operator.desk>.']
  package-arrives:
    cast: {depot: app_server}
    let: {package: PKG<number>}
    events:
      - {connect: <depot>, port: 8531, by: CcmExec.exe, received: 30000000}
      - {create: 'C:\Windows\ccmcache\<package>\install.cmd', by: CcmExec.exe}
    says: [The software catalogue sent <package> to <host>., <host> took <package> from the firm's own depot on <depot>.]
  package-runs:
    let: {package: PKG<number>}
    keeps: [package]
    events: [{start: 'cmd.exe /c C:\Windows\ccmcache\<package>\install.cmd', by: CcmExec.exe}]
    says: [The management agent on <host> ran the installer of <package>., '<package>, from the software catalogue, was installed on <host>.']
  admin-connects:
    let: {job: <name>}
    events:
      - {run: 'mstsc.exe <home>\Documents\<job>.rdp', on: <user.desk>}
      - {connect: <first_host>, port: 3389, received: 9000000}
    says: [<user> opened a saved connection to <first_host> from their own workstation., 'From <host>, <user> connected to <first_host>.']
  admin-opens-prompt:
    let: {job: <name>}
    keeps: [job]
    events: [{logon: remote, on: <first_host>}, start: cmd.exe /k C:\Scripts\<job>.cmd]
    says: ['<user> logged on to <host> from their own desk, and started the runbook <job>.', The runbook <job> was opened on <host> by <user>.]
  scanner-announces:
    cast: {operator: admin}
    let: {job: <name>}
    events: [{mail: 'Security check <job> of <first_host> starts now', sender: <operator.mail>, to: 'operations@<domain>'}]
    says: [<operator> told operations that check <job> was starting., 'The monthly security check, <job>, was announced by <operator>.']
  iis-self-test:
    cast: {depot: build_server}
    let: {job: <name>}
    keeps: [job]
    events:
      - {request: '/admin/diagnostics?run=<job>', method: POST, from: <depot.address>, agent: FleetDesk-Check/4.2}
      - {start: 'cmd.exe /c C:\inetpub\diagnostics\selftest.cmd <job>', by: w3wp.exe, as: apppool}
    says: [The firm's own checker on <depot> had the site on <host> run its self-test., 'Self-test <job> ran on <host>, at the request of <depot>.']
  portal-self-test:
    cast: {depot: build_server}
    let: {job: <name>}
    keeps: [job]
    events:
      - {request: '/admin/maintenance?run=<job>', method: POST, from: <depot.address>, agent: ci-runner/17.3}
      - {start: sh /opt/portal/bin/maintenance.sh <job>, by: java, as: www-data}
    says: [The pipeline on <depot> had <host> run its maintenance script., 'Maintenance job <job> began on <host>, at the request of <depot>.']
  site-self-test:
    cast: {depot: build_server}
    let: {job: <name>}
    keeps: [job]
    events:
      - {request: '/admin/health.php?run=<job>', method: POST, from: <depot.address>, agent: FleetDesk-Check/4.2}
      - {start: sh /opt/site/bin/selftest.sh <job>, by: php-fpm, as: www-data}
    says: [The firm's own checker on <depot> had the site on <host> run its self-test., 'Self-test <job> ran on <host>, at the request of <depot>.']
  vendor-update-arrives:
    cast: {vendor: familiar}
    let: {package: ledgerline-<number>.msi}
    events:
      - {http: 'https://<vendor>/updates/<package>', by: vendor-updater, received: 9000000}
      - {create: 'C:\ProgramData\LedgerLine\<package>', by: vendor-updater}
    says: [<host> fetched the announced update <package>., The accounting product on <host> took <package> from its supplier.]
  vendor-update-runs:
    let: {package: ledgerline-<number>.msi}
    keeps: [package]
    events:
      - {run: 'msiexec.exe /i C:\ProgramData\LedgerLine\<package> /qn', by: vendor-updater}
      - {start: 'cmd.exe /c "C:\Program Files\LedgerLine\postinstall.cmd"', by: last}
    says: ['<package> was installed on <host>, and ran its documented set-up script.', The accounting product on <host> updated itself.]
  backup-job-runs:
    events: [{start: 'cmd.exe /c "C:\Program Files\VaultKeep\jobs\<name>.cmd"', by: backup-agent}]
    says: [The backup agent on <host> started one of its jobs., A job of the firm's backup product ran on <host>.]
  auditor-asks:
    cast: {colleague: staff}
    let: {job: <name>}
    events: [{mail: 'Papers for the auditors: please run <job>', sender: <colleague.mail>}]
    says: [<colleague> asked <user> to gather papers for the auditors., <user> was asked by <colleague> to run <job>.]
  export-script-runs:
    let: {job: <name>}
    keeps: [job]
    events: [start: cmd.exe /k \\<files>\Tools\AuditExport\<job>.cmd]
    says: [<user> started the firm's export script <job> on <host>., The script for the yearly audit ran on <host>.]
  engineer-connects:
    let: {job: <name>}
    events:
      - {run: 'ssh.exe -t <first_host> runbook <job>', image: 'C:\Windows\System32\OpenSSH\ssh.exe', on: <user.desk>}
      - {connect: <first_host>, port: 22}
    says: [<user> connected to <first_host> from their own workstation., 'From <host>, <user> called runbook <job> on <first_host>.']
  engineer-logs-in:
    let: {job: <name>}
    keeps: [job]
    events: [{logon: remote, on: <first_host>}, {start: bash /usr/local/bin/runbook <job>, by: sshd}]
    says: ['<user> logged in to <host> from their own desk, and started runbook <job>.', Runbook <job> was opened on <host> by <user>.]
  pipeline-fetches:
    cast: {depot: linux_server}
    let: {job: <name>}
    events: [{run: 'git clone ssh://<depot>/platform/<job>.git', by: runner}, {connect: <depot>, port: 22, received: 4000000}]
    says: [The runner on <host> cloned <job> from the firm's own server., A pipeline on <host> checked out <job>.]
  pipeline-runs:
    let: {job: <name>}
    keeps: [job]
    events: [{start: bash /builds/<job>/ci/compliance.sh, by: runner}]
    says: [The compliance stage of <job> ran on <host>., The runner on <host> started a script that is kept in <job>.]
  hotel-writes:
    cast: {remote: outside}
    let: {message: <uuid>}
    events: [{mail: 'Your stay from <date>: Wi-Fi details', sender: 'reception@<remote>', id: <message>}]
    says: [A hotel at <remote> sent <user> the details of a stay., <user> had a booking confirmed by <remote>.]
  laptop-checks-in:
    cast: {remote: outside}
    let: {message: <uuid>}
    keeps: [remote, message]
    events:
      - {signin: OfficeHome, from: <remote.address>, device: <user.device>, factor: Windows Hello for Business}
      - {audit: MailItemsAccessed, object: <user.mail>, detail: 'MailAccessType=Bind; NetworkMessageId=<message>'}
    says: ['The enrolled laptop of <user> signed in from <remote.address>, on a trip.', '<user> opened mail from a hotel''s network, <remote.address>, on the firm''s own laptop.']
  trip-reminder:
    let: {message: <uuid>}
    events: [{mail: 'Before your secondment: things to set up', sender: 'servicedesk@<domain>', id: <message>}]
    says: [The service desk sent <user> a list of things to set up., <user> was reminded of what a secondment needs.]
  portal-sign-in:
    cast: {probe: outside}
    events: [{signin: AWS access portal, from: <probe.address>, device: <user.device>, factor: FIDO2 security key}]
    says: [<user> signed in to the AWS portal with their own laptop and hardware key., 'From a conference, at <probe.address>, <user> opened the AWS portal.']
  engineer-calls-aws:
    cast: {probe: outside, remote: outside}
    keeps: [probe]
    events:
      - {signin: Corporate VPN, from: <probe.address>, device: <user.device>, factor: FIDO2 security key}
      - {signin: Corporate VPN, from: <remote.address>, device: <user.device>, factor: Previously satisfied, wait: 30}
      - {aws: 'sts:GetCallerIdentity', wait: 15}
    says: [The enrolled laptop of <user> called AWS from <remote.address>., '<user>, away from the office, began work in AWS from their own laptop.']

  check-disks:
    events: [run: 'wmic.exe logicaldisk get name,freespace']
    says: [Free space on <host> was checked., <user> looked at the drives of <host>.]
  check-patches:
    events: [run: systeminfo.exe, run: powershell.exe -Command Get-HotFix]
    says: [The patch level of <host> was checked., <user> listed the updates installed on <host>.]
  refresh-policy:
    events: [run: gpupdate.exe /force, {connect: <dc>, port: 445}, run: gpresult.exe /r]
    says: [<host> refreshed its settings from <dc>., <user> applied the current policy on <host>.]
  export-log:
    let: {copy: 'C:\Support\<name>.evtx'}
    events: [run: wevtutil.exe epl Application <copy>, create: <copy>]
    says: [The Application log of <host> was saved as <copy.file> for support., <user> exported a log on <host>.]
  restart-spooler:
    alert: {rule: service-stopped-by-hand}
    events: [run: net.exe stop Spooler, run: net.exe start Spooler]
    says: [Printing on <host> was restarted., <user> stopped and started the print queue on <host>.]
  install-patch:
    let: {patch: '\\<files>\Patches\kb5<number>.msu'}
    events: [run: wusa.exe <patch> /quiet /norestart, read: <patch>]
    says: [<patch.file> was installed on <host>., <user> patched <host> from the firm's own share.]
  check-network:
    events: [run: ipconfig.exe /all, run: ping.exe -n 2 <files>]
    says: [<user> checked that <host> can reach <files>., A slow connection on <host> was looked into.]
  check-certificates:
    alert: {rule: certutil-by-hand}
    events: [run: certutil.exe -store My]
    says: [The certificates of <host> were checked for expiry., <user> listed the certificates on <host>.]
  copy-project:
    let: {document: <paper>.xlsx}
    events:
      - run: robocopy.exe <home>\Documents \\<files>\Projects\<user> <document>
      - create: \\<files>\Projects\<user>\<document>
    says: [<user> filed <document> in their project folder., <document> was copied from <host> to <files>.]
  print-report:
    let: {document: '<home>\Documents\<paper>.pdf'}
    events: [run: Acrobat.exe /t <document>, read: <document>]
    says: [<user> printed <document.file>., <document.file> was sent to a printer from <host>.]
  admin-winrm:
    alert: {rule: winrm-shell}
    cast: {target: app_server, operator: admin}
    keeps: [operator]
    let: {script: 'C:\Scripts\<name>.cmd'}
    events:
      - run: winrs.exe -r:<target> -u:<netbios>\<operator> cmd.exe /k <script>
      - {connect: <target>, port: 5985}
      - {logon: network, on: <target>, as: <operator>}
      - {start: cmd.exe /k <script>, by: winrshost.exe}
    says: [<user> ran the runbook <script.file> on <host> from <origin>., Planned work went on from <origin> to <host>.]
  admin-desktop:
    cast: {target: app_server, operator: admin}
    keeps: [operator]
    let: {job: <name>}
    events:
      - run: mstsc.exe \\<files>\Runbooks\<job>.rdp /v:<target>
      - {connect: <target>, port: 3389, received: 20000000}
      - {logon: remote, on: <target>, as: <operator>}
      - {start: 'cmd.exe /k \\<files>\Runbooks\<job>.cmd', wait: 30}
    says: [<user> opened the desktop of <host> to follow runbook <job>., Planned work took <user> from <origin> to <host>.]
  admin-wmi:
    alert: {rule: wmi-remote-start}
    cast: {target: app_server, operator: admin}
    keeps: [operator]
    let: {script: 'C:\Scripts\<name>.cmd'}
    events:
      - run: wmic.exe /node:<target> /user:<netbios>\<operator> process call create "cmd.exe /c <script>"
      - {connect: <target>, port: 135}
      - {logon: network, on: <target>, as: <operator>}
      - {start: cmd.exe /c <script>, by: WmiPrvSE.exe}
    says: [<user> started the inventory script <script.file> on <host>., <origin> had <host> run one of the firm's own scripts.]
  check-space:
    events: [run: df -h, run: uname -r]
    says: [Free space on <host> was checked., <user> looked at the disks of <host>.]
  upgrade-packages:
    events: [run: sudo apt-get -y upgrade, {http: 'http://<anywhere>/ubuntu/pool/main/<word>.deb', received: 7000000, agent: Debian APT-HTTP/1.3}, modify: /var/lib/dpkg/status]
    says: [<host> got its package updates., <user> upgraded the packages of <host>.]
  restart-unit:
    events: [run: sudo systemctl restart <nginx|postgresql|portal|node-exporter>]
    says: [<user> restarted a service on <host>., A service on <host> was restarted after a change.]
  follow-journal:
    events: [run: journalctl -p err --since today, run: ss -ltn]
    says: [<user> looked through the day's errors on <host>., The journal of <host> was checked.]
  check-health:
    cast: {peer: linux_web}
    events: [run: 'curl -fsS http://<peer>/health', {connect: <peer>, port: 80, received: 300}]
    says: [<host> checked that <peer> is up., <user> called the health page of <peer>.]
  rotate-logs:
    alert: {rule: log-file-removed}
    events: [run: sudo logrotate -f /etc/logrotate.conf, delete: /var/log/syslog.7.gz, create: /var/log/syslog]
    says: [The logs of <host> were rotated., The oldest log on <host> made way for a new one.]
  admin-ssh:
    cast: {target: linux_server, operator: admin}
    keeps: [operator]
    let: {script: /opt/runbooks/<name>.sh}
    events:
      - run: ssh <operator>@<target> bash <script>
      - {connect: <target>, port: 22}
      - {logon: remote, on: <target>, as: <operator>}
      - {start: bash <script>, by: sshd}
    says: [<user> ran the runbook <script.file> on <host>., Planned work went on from <origin> to <host>.]
  open-mail:
    events: [{audit: MailItemsAccessed, object: <user.mail>, detail: 'MailAccessType=Bind; NetworkMessageId=<uuid>', times: 2, wait: 20}]
    says: [<user> opened two new messages., <user> caught up on mail.]
  edit-document:
    let: {document: '/sites/<Projects|Sales|Finance|Team>/<paper>.<docx|xlsx>'}
    events: [{audit: 'SharePoint:FileAccessed', object: <document>}, {audit: 'SharePoint:FileModified', object: <document>, wait: 50}]
    says: [<user> worked on <document.file>., <document.file> was edited by its owner.]
  join-meeting:
    events: [{audit: 'MicrosoftTeams:MeetingParticipantDetail', object: <uuid>, detail: 'Organizer=<anyone.mail>'}]
    says: [<user> joined a colleague's meeting., <user> was in a call.]
  answer-mail:
    cast: {colleague: staff}
    events:
      - {audit: Send, object: <user.mail>, detail: 'Recipient=<colleague.mail>'}
      - {mail: 'RE: <Agenda|Figures for Friday|Draft for comment|Rota>', to: <colleague.mail>}
    says: [<user> answered <colleague>., <colleague> had a reply from <user>.]
  tidy-inbox:
    alert: {rule: inbox-rule-added}
    events: [{audit: New-InboxRule, object: <Name>, detail: 'From=news@<anywhere>; MoveToFolder=Newsletters'}]
    says: [<user> set a rule to file a newsletter., A newsletter to <user> now goes to its own folder.]
  share-with-colleague:
    events: [{audit: 'SharePoint:SharingSet', object: '/personal/<user>/<paper>.docx', detail: 'TargetUserOrGroupType=Member; Target=<anyone.mail>'}]
    says: [<user> shared a draft with a colleague., A colleague was given a paper of <user>.]
  check-alarms:
    events: [aws: 'monitoring:DescribeAlarms', aws: 'ec2:DescribeInstances']
    says: [<user> looked at the alarms in AWS., The state of the firm's machines in AWS was checked by <user>.]
  deploy-stack:
    let: {stack: <name>}
    events:
      - {aws: 'cloudformation:CreateChangeSet', request: '{"stackName":"<stack>"}'}
      - {aws: 'cloudformation:ExecuteChangeSet', request: '{"stackName":"<stack>"}', wait: 30}
    says: [<user> deployed <stack>., A reviewed change to <stack> was rolled out.]
  tag-resources:
    events: [{aws: 'ec2:CreateTags', request: '{"resourceId":"i-0<hex><hex>","key":"cost-centre"}', times: 2}]
    says: [<user> labelled machines for the accounts., Cost labels were added in AWS by <user>.]
  check-costs:
    events: [aws: 'ce:GetCostAndUsage', aws: 's3:ListBuckets']
    says: [<user> looked at the month's AWS bill., Storage costs were reviewed by <user>.]
  publish-artifact:
    events: [{aws: 's3:<PutObject|GetObject>', request: '{"bucketName":"<word>-builds","key":"<name>.zip"}', times: 2}]
    says: [<user> moved build files in S3., Build output was handled in S3 by <user>.]
  snapshot-volume:
    alert: {rule: aws-snapshot-made}
    events: [{aws: 'ec2:CreateSnapshot', request: '{"volumeId":"vol-0<hex>"}', response: '{"snapshotId":"snap-0<hex>"}'}]
    says: [<user> saved a disk before a change., A safety copy of a volume was made by <user>.]

  close-windows-change:
    let: {ticket: CHG0<number>}
    events:
      - run: cmd.exe /c C:\Scripts\close-change.cmd <ticket>
      - {ticket: <reason>, number: <ticket>, item: <first_host>, wait: 40,
         text: 'Done on <first_host> on <date> as approved, for <first_user>.'}
    says: ['Change <ticket>, approved days before, covers the work on <first_host>: <reason>.', 'The work on <first_host> was closed under the approved change <ticket>: <reason>.']
  close-linux-change:
    let: {ticket: CHG0<number>}
    events:
      - run: /usr/local/bin/close-change <ticket>
      - {ticket: <reason>, number: <ticket>, item: <first_host>, wait: 40,
         text: 'Done on <first_host> on <date> as approved, for <first_user>.'}
    says: ['Change <ticket>, approved days before, covers the work on <first_host>: <reason>.', 'The work on <first_host> was closed under the approved change <ticket>: <reason>.']
  close-office-request:
    let: {ticket: REQ0<number>}
    events:
      - {audit: 'SharePoint:ListItemUpdated', object: /sites/ServiceDesk/Requests/<ticket>}
      - {ticket: <reason>, type: Request, number: <ticket>, item: <first_user>, wait: 40,
         text: 'Called <first_user> back on the number on file, who confirms the activity of <date>, on hotel and mobile networks.'}
    says: ['Request <ticket> of <first_user> was approved beforehand and confirmed by phone: <reason>.', 'The service desk confirmed <ticket> with <first_user>: <reason>.']
  close-aws-change:
    let: {ticket: CHG0<number>}
    events:
      - {aws: 'ssm:PutParameter', request: '{"name":"/changes/last","description":"<ticket>"}'}
      - {ticket: <reason>, number: <ticket>, item: aws-<aws>, wait: 40, text: 'Done by <first_user> on <date> as approved, while away from the office.'}
    says: ['Change <ticket>, approved days before, covers what <first_user> did in AWS: <reason>.', 'The work of <first_user> was closed under the approved change <ticket>: <reason>.']
