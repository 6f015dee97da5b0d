# Everyday work. A routine's weight is how often it happens against the others: at 10, about once a day on each host.
format: 1
routines:
  - {steps: browse, host: workstation, weight: 200}
  - {steps: submit-form | submit-form | save-from-web, host: workstation, account: staff, weight: 20}
  - {steps: upload-to-partner, host: workstation, account: staff, weight: 2}
  - {steps: mistype, host: workstation, weight: 4}
  - {steps: write-document | open-shared-file | open-attachment | print-report, host: workstation, account: staff, weight: 90}
  - {steps: write-document | open-shared-file | open-attachment, host: workstation, weight: 15}
  - {steps: control-panel | plug-in-stick | chat-starts | zip-own-files, host: workstation, account: staff, weight: 6}
  - {steps: logon-script, host: workstation, account: staff, weight: 6}
  - {steps: commit-code | call-api | build-locally, host: workstation, account: developer, weight: 50}
  - {steps: antivirus-looks | name-check, host: workstation, weight: 15, at_night: true}
  - {steps: inventory-script, host: workstation, needs: [configmgr], weight: 10, at_night: true}
  - {steps: updater-task, host: workstation | app_server, needs: [ledgerline], weight: 6, at_night: true}
  - {steps: antivirus-looks | service-starts, host: domain_controller | file_server | app_server | web_server, weight: 30, at_night: true}
  - {steps: help-at-desk, host: workstation, account: staff, weight: 1}
  - {steps: package-arrives > package-runs > install-service, host: workstation, account: staff, weight: 1}
  - {steps: admin-round, host: workstation, account: admin, weight: 30}
  - {steps: new-colleague | debug-program, host: workstation, account: admin, weight: 4}
  - {steps: site-visitor | site-visitor | site-form, host: web_server | linux_web, weight: 700, at_night: true}
  - {steps: timed-job, host: linux_server, weight: 60, at_night: true}
  - {steps: timed-job | make-thumbnail, host: linux_web, weight: 60, at_night: true}
  - {steps: run-build, host: build_server, service: deploy, weight: 80}
  - {steps: server-round, host: linux_server, account: admin, weight: 20}
  - {steps: server-round, host: linux_server, account: developer, weight: 6}
  - {steps: mail-from-outside | newsletter, host: workstation, weight: 70, at_night: true}
  - {steps: mail-to-outside | answer-mail, host: workstation, weight: 50}
  - {steps: sign-in-at-office > office-chore, host: workstation, away: false, weight: 15}
  - {steps: cloud/sign-in-away > office-chore, host: workstation, away: true, weight: 15}
  - {steps: open-mail | edit-document | join-meeting | sync-drive, host: workstation, weight: 60}
  - {steps: phone-refreshes, host: workstation, needs: [phone], away: false, weight: 12, at_night: true}
  - {steps: stray-sign-in, host: workstation, account: staff, daily: 24}
  - {steps: stray-login, host: linux_server, daily: 12}
  - {steps: internet-noise, host: linux_web, daily: 16}
  - {steps: internet-noise, host: web_server, daily: 8}
  - {steps: check-costs > aws-chore, host: workstation, account: developer, weight: 16}
  - {steps: publish-artifact | check-alarms, host: build_server, service: deploy, weight: 60, at_night: true}
  - {steps: desk-ticket, host: workstation, weight: 2}
  - {steps: server-ticket | server-ticket | refused-ticket, host: app_server | linux_server | linux_web | web_server, account: admin, weight: 3}

parts:
  help-at-desk: [support-session, desk-chore, 'desk-chore?']
  admin-round: [open-prompt, 'windows-chore?', 'windows-visit?']
  server-round: [log-in-to-server, linux-chore, 'linux-chore?', 'linux-chore?']
  office-day: [sign-in-at-office | sign-in-at-home, office-chore, 'office-chore?']
  aws-session: [aws-from-home | check-costs, aws-chore, 'aws-chore?', 'aws-chore?']

steps:
  browse:
    cast: {visited: familiar}
    events:
      - visit: https://<visited>/<news|docs|search|products|help|account>/<word>
      - visit: https://<visited>/static/<hex>.<js|css|png>
    says: [<user> looked something up at <visited>., The browser of <user> loaded a page of <visited>.]
  submit-form:
    cast: {visited: familiar}
    events: [visit: 'https://<visited>/login', {visit: 'https://<visited>/<login|session|api/auth>', method: POST, received: 2000, wait: 10}]
    says: ['<user> logged in to a supplier''s portal, <visited>.', '<user> used their usual account at <visited>.']
  save-from-web:
    alert: {rule: document-from-the-web}
    cast: {visited: outside}
    let: {document: '<paper>.<pdf|xlsx|zip>'}
    events:
      - {http: 'https://<visited>/files/<document>', by: chrome.exe, received: 2000000}
      - {create: '<home>\Downloads\<document>', by: chrome.exe}
    says: [<user> saved a supplier's <document> from <visited>., '<document>, which <user> was expecting, came from <visited>.']
  upload-to-partner:
    alert: {rule: large-upload}
    cast: {visited: familiar}
    events: [{http: 'https://<visited>/upload/<hex>', by: chrome.exe, method: PUT, sent: 90000000, received: 400}]
    says: [<user> sent artwork to the firm's printer at <visited>., 'A large file went from <host> to <visited>, a partner under contract.']
  unlock:
    events: [logon: console, {security: 4769, by: <dc>, ServiceName: <files>$, TicketEncryptionType: '0x12', IpAddress: <host.address>}]
  mistype:
    alert: {rule: console-logon-failed}
    events: [{logon: console, result: failure, times: 2, wait: 5}, {logon: console, wait: 8}]
    says: [<user> mistyped a password twice at the keyboard of <host>., Two slips at the keyboard came before <user> got in to <host>.]
  write-document:
    let: {document: '<home>\Documents\<paper>.docx'}
    events: [run: WINWORD.EXE /n "<document>", read: <document>, {modify: <document>, wait: 60}]
    says: [<user> edited <document.file> on <host>., Word saved <document.file> for <user>.]
  open-shared-file:
    let: {document: '\\<files>\<Finance|Legal|Projects|Sales|Research>\<paper>.xlsx'}
    events: [run: EXCEL.EXE "<document>", {connect: <files>, port: 445, received: 900000}, read: <document>, {logon: network, on: <files>}]
  open-attachment:
    let: {document: '<home>\AppData\Local\Temp\<paper>.pdf'}
    events: [{create: <document>, by: OUTLOOK.EXE}, {run: Acrobat.exe "<document>", by: OUTLOOK.EXE}, {delete: <document>, by: OUTLOOK.EXE, wait: 50}]
    says: [<user> viewed a colleague's <document.file> from Outlook., Outlook on <host> showed <document.file> and tidied it away.]
  control-panel:
    alert: {rule: rundll32-by-user}
    events: [run: 'rundll32.exe shell32.dll,Control_RunDLL <mmsys|timedate|desk>.cpl']
    says: [<user> opened a settings panel on <host>., rundll32.exe showed <user> a page of the Control Panel.]
  logon-script:
    events: [start: cmd.exe /c \\<dc>\NETLOGON\drives.cmd, run: 'net.exe use S: \\<files>\Projects', run: whoami.exe /upn]
    says: [The logon script mapped a drive on <host>., <host> ran the firm's usual script as <user> logged on.]
  plug-in-stick:
    alert: {rule: removable-storage}
    events:
      - {security: 6416, ClassName: DiskDrive, DeviceDescription: Issued Encrypted Drive, DeviceId: 'USBSTOR\Disk&Ven_Issued\<hex>'}
      - {create: 'E:\<paper>.pptx', wait: 30}
    says: [<user> put slides on a drive issued by the firm., An approved drive was used on <host>.]
  chat-starts:
    let: {program: '<home>\AppData\Local\Huddle\huddle.exe'}
    events:
      - run: <program> --updated
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run\Huddle', value: <program>}
      - {http: 'https://<anywhere>/presence', received: 300, times: 3, wait: 30}
    says: [The firm's chat program on <host> updated itself., huddle.exe renewed its own start-up entry on <host>.]
  zip-own-files:
    let: {archive: '<home>\Documents\<name>.zip'}
    events: [run: 7z.exe a <archive> <home>\Documents\<Name>, create: <archive>]
    says: [<user> zipped a folder of their own., <archive.file> was made on <host> to save space.]
  commit-code:
    cast: {depot: build_server}
    events: [{run: git.exe <pull|push|fetch>, by: Code.exe}, {connect: <depot>, port: 22, received: 200000}]
    says: [<user> synchronised code with <depot>., The editor on <host> talked to the firm's own <depot>.]
  call-api:
    alert: {rule: curl-on-windows}
    let: {page: 'https://<anywhere>/v1/<status|items|orders>'}
    events: [{start: powershell.exe -NoLogo, by: Code.exe}, run: curl.exe -s <page>, {http: <page>, received: 2000}]
    says: [<user> tried a supplier's interface with curl.exe., A developer on <host> tested <page>.]
  build-locally:
    let: {program: '<home>\source\bin\<name>.exe'}
    events: [{start: cmd.exe /c build.cmd, by: Code.exe}, create: <program>, run: <program> --self-test]
    says: [<user> built and tested <program.file>., '<program.file> is the work of <user>, compiled on <host>.']
  agent-polls:
    events: [{http: 'https://<anywhere>/agent/poll?id=<hex>', by: provider-agent, as: system, received: 300, agent: FleetDesk/4.2}]
    says: [The IT provider's agent on <host> made its usual call., fdagent.exe on <host> checked in as it does all day.]
  antivirus-looks:
    events: [{access: <lsass|svchost|spoolsv>.exe, by: MsMpEng.exe, as: system}]
    says: [Windows Defender inspected a process on <host>., MsMpEng.exe made its routine check on <host>.]
  updater-task:
    let: {task: <Name>Update}
    events:
      - {run: '"C:\Program Files\LedgerLine\llupdate.exe" /check', by: scheduler, as: system}
      - {run: 'schtasks.exe /Create /TN <task> /SC DAILY /TR "C:\Program Files\LedgerLine\llupdate.exe" /F', by: last}
      - {security: 4698, TaskName: '\<task>', TaskContent: 'C:\Program Files\LedgerLine\llupdate.exe'}
    says: [The accounting product on <host> renewed its daily update job., llupdate.exe registered <task> on <host> as its manual describes.]
  inventory-script:
    events:
      - {run: 'powershell.exe -NonInteractive -EncodedCommand <encoded>', by: CcmExec.exe, as: system}
      - create: C:\Windows\CCM\Inventory\<hex>.xml
    says: [The management agent took stock of <host>., CcmExec.exe ran its daily inventory on <host>.]
  name-check:
    events: [{resolve: <blob>.<anywhere>, type: TXT, by: MsMpEng.exe, as: system}]
  nightly-backup:
    cast: {depot: file_server}
    events:
      - logon: batch
      - {run: vssadmin.exe list shadows, by: backup-agent}
      - {connect: <depot>, port: 445, by: backup-agent, sent: 700000000}
    says: [The backup of <host> went to <depot>., vkagent.exe saved <host> as it does every day.]
  service-starts:
    events: [logon: service, {run: 'svchost.exe -k <netsvcs|LocalService|wsappx> -p', by: services.exe, as: system}]
  install-service:
    alert: {rule: service-installed}
    let: {service: <Name>Svc, program: 'C:\Program Files\<Name>\agent.exe'}
    events:
      - {run: 'msiexec.exe /i C:\Windows\ccmcache\<package>\setup.msi /qn', as: system}
      - create: <program>
      - {security: 4697, ServiceName: <service>, ServiceFileName: <program>, ServiceAccount: LocalSystem}
  open-prompt:
    events: [start: <cmd|powershell>.exe]
  new-colleague:
    alert: {rule: account-added}
    let: {login: <name>}
    events:
      - run: powershell.exe -File \\<files>\Runbooks\New-Starter.ps1 <login>
      - {security: 4720, by: <dc>, TargetUserName: <login>, TargetDomainName: <netbios>}
      - {security: 4728, by: <dc>, TargetUserName: Staff, MemberName: <login>}
    says: [<user> set up <login> for a new colleague., The starter script made <login>.]
  debug-program:
    alert: {rule: thread-in-other-process}
    events: [run: '"C:\Program Files\Windows Kits\10\Debuggers\x64\windbg.exe" -pn spoolsv.exe', inject: spoolsv.exe]
    says: [<user> attached a debugger to the print queue on <host>., A printing fault on <host> was traced with windbg.exe.]
  site-visitor:
    cast: {visitor: outside}
    events:
      - {request: '/<products|about|news|contact|help>/<word>', from: <visitor.address>}
      - request: /static/<app.js|site.css|logo.png>
    says: [A customer at <visitor.address> browsed the site on <host>., <host> served ordinary pages to <visitor.address>.]
  site-form:
    cast: {visitor: outside}
    events: [{request: '/api/<import|render|orders>?id=<number>', method: POST, from: <visitor.address>}]
  internet-noise:
    alert: {rule: weak-paths-requested}
    cast: {visitor: outside}
    events: [{request: '/<wp-login.php|.env|admin|phpmyadmin|.git/HEAD>', from: <visitor.address>, status: 404, agent: '<Mozilla/5.0 zgrab/0.x|Go-http-client/1.1>', times: 2}]
  timed-job:
    events: [{start: 'sh -c /usr/local/bin/<collect-metrics|check-certs|sync-time>', by: cron, as: root}, run: <df -P|uptime|ps -eo pid|ss -s>]
    says: [A timed check ran on <host>., <host> collected its own figures as it does all day.]
  timed-backup:
    cast: {depot: file_server}
    let: {archive: /var/backups/<name>.tar.gz}
    events:
      - {start: sh -c /usr/local/bin/backup, by: cron, as: root}
      - run: tar czf <archive> /etc /srv
      - read: /etc/shadow
      - create: <archive>
      - run: scp <archive> <depot>:backups/
      - {connect: <depot>, port: 22, sent: 400000000}
    says: [The regular backup of <host> went to <depot>., <host> saved its settings and data to the firm's own <depot>.]
  stray-login:
    events: [{logon: remote, result: failure, from: <anywhere.address>, as: '<root|admin|ubuntu|test>'}]
  make-thumbnail:
    events: [{run: 'convert /var/www/uploads/<hex>.png -resize 200 /tmp/<hex>.png', by: php-fpm, as: www-data}]
  run-build:
    let: {job: <name>}
    events:
      - {start: bash /builds/<job>/ci/test.sh, by: runner}
      - run: pip install -r requirements.txt
      - {http: 'https://<anywhere>/simple/<word>/', agent: pip/24.0}
      - run: python3 -m pytest
      - create: /builds/<job>/report.xml
    says: [The tests of <job> ran on <host>., A routine build on <host> fetched its pinned libraries.]
  log-in-to-server:
    events: [logon: remote, {start: bash -l, by: sshd}]
    says: [<user> logged in to <host> from their own desk., <host> let <user> in from the office network.]
  mail-from-outside:
    events: [{mail: '<Invoice|Order|Quote|Delivery note|Signed copy> <number>', sender: '<billing|sales|accounts|office>@<anywhere>', file: '<paper>.<pdf|pdf|xlsx|docx>'}]
    says: [A known supplier sent <user> a document., <user> received the month's papers from a supplier.]
  newsletter:
    cast: {sender: familiar}
    events:
      - {mail: '<This week in brief|Your monthly statement|Webinar invitation|Your password was changed>', sender: '<news|no-reply>@<sender>',
         url: 'https://<sender>/r/<hex>', checks: 'spf=<pass|pass|softfail> dkim=<pass|pass|none> dmarc=<pass|none>'}
    says: [<user> got a circular from <sender>., '<sender>, to which <user> subscribes, sent a notice.']
  mail-to-outside:
    events: [{mail: 'RE: <Order|Quote|Meeting|Invoice> <number>', to: '<sales|office|payables>@<anywhere>', file: <paper>.pdf}]
  sign-in-at-office:
    events: [{signin: '<OfficeHome|Microsoft Teams|Office 365 Exchange Online>', device: <user.device>, factor: Windows Hello for Business}]
    says: [<user> signed in from the office., The laptop of <user> opened a session from the firm's own address.]
  sign-in-at-home:
    events: [{signin: OfficeHome, from: <user.address>, device: <user.device>}]
    says: ['<user> signed in from home, at <user.address>.', 'The laptop of <user> opened a session from its usual <user.address>.']
  sync-drive:
    events: [{audit: 'OneDrive:<FileSyncUploadedFull|FileSyncDownloadedFull>', object: '/personal/<user>/<paper>.docx', times: 2}]
  phone-refreshes:
    events: [{signin: Outlook Mobile, from: <user.address>, factor: Previously satisfied, agent: Outlook-iOS/2.0}]
  stray-sign-in:
    alert: {rule: password-refused | okta-password-refused}
    cast: {visitor: outside}
    events: [{signin: Office 365 Exchange Online, from: <visitor.address>, result: '50126', agent: BAV2ROPC}]
  aws-from-home:
    events: [{aws: 'sts:GetCallerIdentity', from: <user.address>}]
  desk-ticket:
    events: [{ticket: '<New monitor|Access to the project share|Printer does not answer|Licence for the PDF editor|Slow start-up>', type: Request, text: 'Settled with <user> on <host>.'}]
  server-ticket:
    events: [{ticket: '<Monthly patches|Renew the certificate|Grow the data disk|Restart after an update>', text: 'Done on <host> on <date> as approved, for <user>.'}]
  refused-ticket:
    events: [{ticket: '<Open a port for a supplier|Turn off the antivirus for a test|Share an admin password>', state: Cancelled, text: 'Not approved. Asked by <user>.'}]
