# Kinds of work on hosts. An attack and its harmless twin both do them, so each suits a harmless explanation.
#
# Tags: `windows` or `linux`, a shell on such a host; `elevated`, an administrator's or root's rights, and `limited`, not yet;
# `desktop`, a person's own session on a workstation; `server`; `credential`, a secret that opens another host;
# `papers`, an export of files.
# A pair that casts `maker` has all the work call that one site.
format: 1
work:
  # An announced test, whose record must allow attackers' tools, captured accounts, other hosts and sending data out.
  windows-test:
    - {steps: web-beacon | name-beacon | odd-port-beacon | reverse-tunnel | fetch-second-stage, needs: [windows]}
    - {steps: windows-survey, needs: [windows]}
    - {steps: sweep-ports | list-shares | list-directory | who-am-i | search-for-secrets | exercise/check-for-sandbox, needs: [windows]}
    - {steps: false-system-name | decode-payload | register-library | exercise/side-load | exercise/build-inline | exercise/hide-in-stream,
       needs: [windows]}
    - {steps: start-at-logon | task-at-logon | startup-script | false-screensaver | script-at-logon | exercise/take-over-class,
       needs: [windows, desktop]}
    - {steps: record-keys | photograph-screen | export-mailbox | browser-passwords | list-vault | exercise/copy-cookies | exercise/read-clipboard,
       needs: [windows, desktop]}
    - {steps: cleanup-task-trick | profile-installer-trick | settings-helper-trick, needs: [windows, desktop, limited], gives: [elevated],
       spends: [limited]}
    - {steps: driver-flaw, needs: [windows, limited], gives: [elevated], spends: [limited, desktop]}
    - {steps: pipe-trick, needs: [windows, elevated, desktop], spends: [desktop]}
    - {steps: service-tickets | tickets-without-proof | passwords-in-files | passwords-in-registry | passwords-in-policies | exercise/ask-for-certificate,
       needs: [windows], gives: [credential]}
    - {steps: dump-with-comsvcs | dump-with-tool | dump-with-procdump | save-hives | exercise/save-service-secrets, needs: [windows, elevated],
       gives: [credential]}
    - {steps: windows-move, needs: [windows, credential], gives: [server, elevated], spends: [credential, limited, desktop]}
    - {steps: new-service | local-account | wmi-subscription | task-at-start | prompt-at-logon-screen | relay-port, needs: [windows, elevated]}
    - {steps: windows-blind | enter-other-process, needs: [windows, elevated]}
    - {steps: windows-domain, needs: [windows, elevated, server, credential]}
    - {steps: copy-from-share > conceal-folder | pack-with-password > upload-archive > remove-traces, needs: [windows]}
    - {steps: send-to-storage | send-over-channel | leak-through-names, needs: [windows, server]}
  linux-test:
    - {steps: reverse-shell | python-agent | fetch-to-tmp, needs: [linux]}
    - {steps: linux-survey, needs: [linux]}
    - {steps: exercise/find-setuid | exercise/compile-here | exercise/rename-shell | job/list-containers | job/network-facts, needs: [linux]}
    - {steps: linux-elevate, needs: [linux, limited], gives: [elevated], spends: [limited]}
    - {steps: take-private-key | search-history | search-secrets, needs: [linux], gives: [credential]}
    - {steps: copy-shadow | exercise/read-process-memory, needs: [linux, elevated], gives: [credential]}
    - {steps: move-by-ssh, needs: [linux, credential], gives: [server, limited], spends: [credential, elevated]}
    - {steps: add-ssh-key | forget-history | exercise/edit-shell-profile, needs: [linux]}
    - {steps: cron-entry | systemd-unit | linux-account | preload-library | exercise/load-module, needs: [linux, elevated]}
    - {steps: stop-audit-rules | empty-auth-log | backdate-file | flush-firewall | lock-file, needs: [linux, elevated]}
    - {steps: dump-database > send-from-linux | push-source, needs: [linux]}

  # An administrator at a prompt, who goes from server to server under their own account.
  windows-admin:
    - {steps: host-facts | network-facts | running-programs | list-local-groups | list-services | read-applied-policy | support/connections,
       needs: [windows]}
    - {steps: admin-groups | domain-trusts | list-servers | read-lockout-rules | list-shares | upkeep/who-is-on | upkeep/look-up-account,
       needs: [windows]}
    - {steps: upkeep/by-winrm | upkeep/by-desktop | upkeep/by-wmi | upkeep/by-psexec, needs: [windows, elevated], gives: [server]}
    - {steps: upkeep/new-service | upkeep/new-task | upkeep/local-account | upkeep/open-port | upkeep/grant-folder, needs: [windows, elevated, server]}
    - {steps: upkeep/restart-service | upkeep/shrink-shadows | upkeep/list-backups | package/read-logs | package/list-disks, needs: [windows, elevated, server]}
    - {steps: package/pack-logs > package/send-logs, needs: [windows, elevated]}
  # An installer or a management agent's script, which takes stock, installs and calls its maker.
  windows-agent:
    - {steps: host-facts | network-facts | running-programs | find-antivirus | list-drivers | check-language | list-services, needs: [windows]}
    - {steps: package/list-software | package/list-disks | package/check-clock | package/check-internet | package/read-logs | list-local-groups,
       needs: [windows]}
    - {steps: package/register | package/fetch-component > package/install-component, needs: [windows]}
    - {steps: package/new-service | package/update-task | package/start-with-windows, needs: [windows, elevated]}
    - {steps: package/trust-certificate | package/allow-in-firewall | package/save-settings | package/keep-awake | package/register-library,
       needs: [windows, elevated]}
    - {steps: package/pack-logs > package/send-logs > package/tidy, needs: [windows]}
  # Looking into a fault and setting things up in a person's own session, without an administrator's rights.
  windows-desk:
    - {steps: host-facts | network-facts | running-programs | read-applied-policy | who-am-i | list-shares | find-antivirus, needs: [windows]}
    - {steps: support/connections | support/wireless | support/printers | support/large-files | package/check-clock | package/check-internet,
       needs: [windows]}
    - {steps: support/stored-logins | support/save-bookmarks | photograph-screen | package/list-software | package/read-logs, needs: [windows]}
    - {steps: support/helper-at-logon | support/daily-task | support/add-in | support/extension, needs: [windows]}
    - {steps: package/register | support/reset-proxy | support/empty-cache, needs: [windows]}
    - {steps: support/pack-report > package/send-logs > package/tidy, needs: [windows]}
  # Gathering the papers of the pair's `share`, and one's own mail and files about them, to hand over.
  windows-files:
    - {steps: list-shares | who-am-i | package/list-disks | support/printers | support/connections | support/large-files, needs: [windows]}
    - {steps: papers/list | papers/search | papers/list-readers | papers/copy | papers/copy-own | papers/collect | papers/stage, needs: [windows]}
    - {steps: export-mailbox | photograph-screen | papers/compress | papers/encrypt | papers/daily-copy, needs: [windows]}
    - {steps: papers/split > papers/tidy, needs: [windows]}

  # An engineer at a prompt, who goes from server to server under their own account.
  linux-admin:
    - {steps: kernel-facts | open-sockets | local-users | read-sudo-rules | job/list-processes | job/network-facts, needs: [linux]}
    - {steps: job/list-units | job/read-journal | job/list-disks | job/list-packages | runbook/who-is-on | runbook/capture, needs: [linux]}
    - {steps: runbook/by-ssh | runbook/copy-and-run, needs: [linux], gives: [server]}
    - {steps: cron-entry | runbook/new-unit | runbook/new-account | runbook/add-key | runbook/sudo-rule, needs: [linux]}
    - {steps: runbook/open-port | runbook/restart-unit | runbook/hand-over-folder | runbook/trim-journal, needs: [linux]}
    - {steps: job/pack-report > job/send-report, needs: [linux]}
  # A script of a pipeline, a package or a timer, which takes stock, installs and reports.
  linux-job:
    - {steps: kernel-facts | open-sockets | job/list-processes | job/network-facts | job/who-am-i | job/check-clock, needs: [linux]}
    - {steps: job/list-units | job/read-journal | job/list-disks | job/list-packages | job/list-containers | job/find-settings, needs: [linux]}
    - {steps: job/register | job/fetch-component > job/unpack-component | job/run-python | job/start-container | job/decode-setting, needs: [linux]}
    - {steps: job/own-crontab | job/own-timer, needs: [linux]}
    - {steps: job/pack-report > job/send-report > job/tidy, needs: [linux]}

steps:
  exercise/check-for-sandbox:
    technique: T1497.001
    also: [T1082, T1047]
    events: [run: 'wmic.exe computersystem get manufacturer,model', run: 'reg.exe query "HKLM\SOFTWARE\VMware, Inc.\VMware Tools"']
  exercise/side-load:
    technique: T1574.001
    also: [T1036.005]
    let: {place: 'C:\Users\Public\<Name>'}
    events:
      - create: <place>\llupdate.exe
      - create: <place>\version.dll
      - start: <place>\llupdate.exe
      - load: <place>\version.dll
  exercise/build-inline:
    technique: T1127.001
    also: [T1027.004]
    let: {project: 'C:\Users\Public\<name>.csproj'}
    events: [create: <project>, start: 'C:\Windows\Microsoft.NET\Framework64\v4.0.30319\MSBuild.exe <project>']
  exercise/hide-in-stream:
    technique: T1564.004
    let: {stream: 'C:\Users\Public\<name>.txt:<word>.exe'}
    events: [run: 'esentutl.exe /y C:\Users\Public\<name>.bin /d <stream> /o', create: <stream>]
  exercise/take-over-class:
    technique: T1546.015
    also: [T1112]
    let: {implant: '<home>\AppData\Local\<name>.dll', entry: 'HKCU\Software\Classes\CLSID\{<uuid>}\InprocServer32'}
    events: [create: <implant>, run: reg.exe add <entry> /ve /d <implant> /f, {registry: <entry>\(Default), value: <implant>}]
    persistence: <implant.file>
  exercise/copy-cookies:
    technique: T1539
    also: [T1555.003]
    let: {store: '<home>\AppData\Local\Google\Chrome\User Data\Default\Network\Cookies', copy: 'C:\Users\Public\<name>.db'}
    events: [run: esentutl.exe /y "<store>" /d <copy>, read: <store>, create: <copy>]
  exercise/read-clipboard:
    technique: T1115
    also: [T1059.001]
    let: {listing: '<home>\AppData\Local\Temp\<name>.txt'}
    events: [run: 'powershell.exe -Command "Get-Clipboard | Out-File -Append <listing>"', create: <listing>]
  exercise/ask-for-certificate:
    technique: T1649
    let: {program: 'C:\ProgramData\<name>.exe', copy: 'C:\ProgramData\<name>.pfx'}
    events:
      - create: <program>
      - {run: '<program> request /ca:<dc>\<netbios>-CA /template:User /outfile:<copy>', original: Certify.exe}
      - {connect: <dc>, port: 135}
      - create: <copy>
  exercise/save-service-secrets:
    technique: T1003.004
    also: [T1003.005]
    let: {copy: 'C:\Windows\Temp\<name>.hiv'}
    events: [run: reg.exe save HKLM\SECURITY <copy>, create: <copy>]
  exercise/find-setuid:
    technique: T1083
    also: [T1548.001]
    alert: {rule: setuid-searched-for}
    events: [run: find / -perm -4000 -type f]
  exercise/compile-here:
    technique: T1027.004
    let: {program: /dev/shm/<name>}
    events: [create: <program>.c, run: gcc -o <program> <program>.c, create: <program>]
  exercise/rename-shell:
    technique: T1036.003
    also: [T1036.005, T1564.001]
    let: {program: /var/tmp/.<name>/kworker}
    events: [run: cp /usr/bin/bash <program>, create: <program>, start: <program>]
  exercise/read-process-memory:
    technique: T1003.007
    let: {victim_pid: <number.short>, copy: /dev/shm/<name>}
    events: [run: pgrep sshd, run: dd if=/proc/<victim_pid>/mem of=<copy>, read: /proc/<victim_pid>/mem, create: <copy>]
  exercise/edit-shell-profile:
    technique: T1546.004
    events: [run: tee -a <home>/.bashrc, modify: <home>/.bashrc]
    persistence: <home>/.bashrc
  exercise/load-module:
    technique: T1547.006
    also: [T1014]
    let: {implant: /var/tmp/<name>.ko}
    events: [create: <implant>, run: /usr/sbin/insmod <implant>]
    persistence: <implant.file>

  upkeep/by-winrm:
    technique: T1021.006
    also: [T1078.002]
    alert: {rule: winrm-shell}
    cast: {target: app_server}
    let: {marker: <name>}
    events:
      - run: winrs.exe -r:<target> cmd.exe /k title <marker>
      - {connect: <target>, port: 5985}
      - {logon: network, on: <target>}
      - {start: 'cmd.exe /k title <marker>', by: winrshost.exe}
  upkeep/by-desktop:
    technique: T1021.001
    also: [T1078.002]
    cast: {target: app_server}
    events:
      - run: mstsc.exe /v:<target>
      - {connect: <target>, port: 3389, received: 20000000}
      - {logon: remote, on: <target>}
      - {start: cmd.exe, wait: 20}
  upkeep/by-wmi:
    technique: T1047
    also: [T1078.002, T1570]
    alert: {rule: wmi-remote-start}
    cast: {target: app_server}
    let: {script: <name>.cmd}
    events:
      - create: \\<target>\C$\Scripts\<script>
      - run: wmic.exe /node:<target> process call create "cmd.exe /c C:\Scripts\<script>"
      - {connect: <target>, port: 135}
      - {logon: network, on: <target>}
      - {start: 'cmd.exe /c C:\Scripts\<script>', by: WmiPrvSE.exe}
  upkeep/by-psexec:
    technique: T1569.002
    also: [T1021.002, T1570, T1078.002]
    alert: {rule: psexec-started}
    cast: {target: app_server}
    let: {marker: <name>}
    events:
      - run: C:\Tools\Sysinternals\PsExec.exe -accepteula \\<target> cmd.exe /k title <marker>
      - {connect: <target>, port: 445, sent: 400000}
      - {logon: network, on: <target>}
      - {security: 5140, ShareName: '\\*\ADMIN$', IpAddress: <origin.address>}
      - {security: 4697, ServiceName: PSEXESVC, ServiceFileName: '%SystemRoot%\PSEXESVC.exe', ServiceAccount: LocalSystem}
      - {start: 'cmd.exe /k title <marker>', by: PSEXESVC.exe}
  upkeep/who-is-on:
    technique: T1033
    events: [run: qwinsta.exe, run: quser.exe]
  upkeep/look-up-account:
    technique: T1087.002
    events: [run: net.exe user <anyone> /domain, {connect: <dc>, port: 445}]
  upkeep/new-service:
    technique: T1543.003
    let: {service: <Name>Svc}
    events:
      - run: 'sc.exe create <service> start= auto binPath= "C:\Program Files\<service>\service.exe"'
      - {security: 4697, ServiceName: <service>, ServiceFileName: 'C:\Program Files\<service>\service.exe', ServiceAccount: LocalSystem}
    escalation: {service-or-task: system}
    persistence: <service>
  upkeep/new-task:
    technique: T1053.005
    let: {task: <Name>Tidy, script: 'C:\Scripts\<name>.ps1'}
    events:
      - create: <script>
      - run: schtasks.exe /Create /TN <task> /SC DAILY /RU SYSTEM /TR "powershell.exe -File <script>"
      - {security: 4698, TaskName: '\<task>', TaskContent: powershell.exe -File <script>}
    escalation: {service-or-task: system}
    persistence: <task>
  upkeep/local-account:
    technique: T1136.001
    also: [T1098.007]
    let: {login: <name>}
    events:
      - run: net.exe user <login> * /add
      - {security: 4720, TargetUserName: <login>, TargetDomainName: <host>}
      - run: net.exe localgroup "Remote Desktop Users" <login> /add
      - {security: 4732, TargetUserName: Remote Desktop Users, MemberName: <login>}
    persistence: <login>
  upkeep/open-port:
    technique: T1686.003
    let: {rule: <Name>}
    events:
      - run: netsh.exe advfirewall firewall add rule name=<rule> dir=in action=allow protocol=TCP localport=<8443|9100|1433>
      - {security: 4946, RuleName: <rule>}
  upkeep/grant-folder:
    technique: T1222.001
    let: {place: 'D:\Data\<Name>'}
    events: [run: takeown.exe /f <place> /r /d y, run: 'icacls.exe <place> /grant Administrators:F /t']
  upkeep/restart-service:
    technique: T1489
    also: [T1569.002]
    events: [run: net.exe stop VaultKeep, {run: net.exe start VaultKeep, wait: 40}]
  upkeep/shrink-shadows:
    technique: T1490
    events: [run: vssadmin.exe list shadowstorage, run: 'vssadmin.exe resize shadowstorage /for=D: /on=D: /maxsize=5%']
    damage: true
  upkeep/list-backups:
    technique: T1518.002
    also: [T1082]
    events: [run: wbadmin.exe get versions, run: sc.exe query VaultKeep]

  package/list-software:
    technique: T1518
    also: [T1012]
    events: [run: reg.exe query HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall /s /v DisplayName]
  package/list-disks:
    technique: T1680
    also: [T1082, T1047]
    events: [run: 'wmic.exe logicaldisk get name,size,freespace']
  package/check-clock:
    technique: T1124
    events: [run: w32tm.exe /query /status, run: tzutil.exe /g]
  package/check-internet:
    technique: T1016.001
    also: [T1016, T1018]
    events: [run: ping.exe -n 2 microsoft.example, run: netsh.exe winhttp show proxy]
  package/read-logs:
    technique: T1654
    events: [run: 'wevtutil.exe qe Application /c:200 /rd:true /f:text']
  package/register:
    technique: T1071.001
    cast: {maker: outside}
    keeps: [maker]
    let: {page: 'https://<maker>/v1/devices/<hex>'}
    events: [run: curl.exe -s -d host=<host> <page>, {http: <page>, method: POST, received: 400}]
  package/fetch-component:
    technique: T1105
    cast: {maker: outside}
    keeps: [maker]
    let: {component: 'C:\ProgramData\<Name>\<word>.msi', page: 'https://<maker>/files/<hex>.msi'}
    events: [run: curl.exe -s -o <component> <page>, {http: <page>, received: 7000000}, create: <component>]
  package/install-component:
    technique: T1218.007
    events: [run: msiexec.exe /i <component> /qn, create: 'C:\ProgramData\<Name>\<word>.dll']
  package/new-service:
    technique: T1543.003
    let: {service: <Name>Agent, program: 'C:\ProgramData\<service>\agent.exe'}
    events:
      - create: <program>
      - run: sc.exe create <service> start= auto binPath= <program>
      - {security: 4697, ServiceName: <service>, ServiceFileName: <program>, ServiceAccount: LocalSystem}
    persistence: <service>
  package/update-task:
    technique: T1053.005
    let: {task: <Name>Update, program: 'C:\ProgramData\<task>\update.exe'}
    events:
      - create: <program>
      - run: schtasks.exe /Create /TN <task> /SC HOURLY /RU SYSTEM /TR <program> /F
      - {security: 4698, TaskName: '\<task>', TaskContent: <program>}
    persistence: <task>
  package/start-with-windows:
    technique: T1547.001
    let: {entry: <Name>Tray, program: 'C:\ProgramData\<entry>\tray.exe'}
    events:
      - create: <program>
      - run: reg.exe add HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Run /v <entry> /d <program> /f
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Run\<entry>', value: <program>}
    persistence: <entry>
  package/trust-certificate:
    technique: T1553.004
    let: {certificate: 'C:\ProgramData\<Name>\root.cer'}
    events: [create: <certificate>, run: certutil.exe -addstore -f Root <certificate>]
  package/allow-in-firewall:
    technique: T1686.003
    let: {rule: <Name>}
    events:
      - run: netsh.exe advfirewall firewall add rule name=<rule> dir=in action=allow program=C:\ProgramData\<rule>\agent.exe
      - {security: 4946, RuleName: <rule>}
  package/save-settings:
    technique: T1112
    let: {entry: 'HKLM\SOFTWARE\<Name>', client: <uuid>}
    events: [run: reg.exe add <entry> /v ClientId /d <client> /f, {registry: <entry>\ClientId, value: <client>}]
  package/keep-awake:
    technique: T1653
    events: [run: powercfg.exe /change standby-timeout-ac 0]
  package/register-library:
    technique: T1218.010
    let: {library: 'C:\ProgramData\<Name>\shellext.dll'}
    events: [create: <library>, run: regsvr32.exe /s <library>, load: <library>]
  package/pack-logs:
    technique: T1560.001
    also: [T1005, T1074.001]
    let: {bundle: 'C:\Windows\Temp\<name>.zip'}
    events: [run: 'tar.exe -a -cf <bundle> C:\ProgramData\LedgerLine C:\Windows\Logs', create: <bundle>]
  package/send-logs:
    technique: T1567
    also: [T1041, T1048.002]
    cast: {maker: outside}
    keeps: [maker]
    events:
      - run: curl.exe -s -T <bundle> https://<maker>/support/upload/
      - read: <bundle>
      - {http: 'https://<maker>/support/upload/<bundle.file>', method: PUT, sent: 30000000, received: 300}
    damage: true
  package/tidy:
    technique: T1070.004
    events: [run: cmd.exe /c del /q <bundle>, delete: <bundle>]

  support/connections:
    technique: T1049
    events: [run: netstat.exe -ano, run: net.exe use]
  support/wireless:
    technique: T1016.002
    also: [T1016]
    events: [run: netsh.exe wlan show profiles, run: netsh.exe wlan show interfaces]
  support/printers:
    technique: T1120
    events: [run: pnputil.exe /enum-devices /connected, run: powershell.exe -Command Get-Printer]
  support/large-files:
    technique: T1083
    events: [run: 'cmd.exe /c dir /s /o-s <home>\Documents <home>\Downloads']
  support/stored-logins:
    technique: T1555.004
    events: [run: cmdkey.exe /list]
  support/save-bookmarks:
    technique: T1217
    also: [T1005]
    let: {store: '<home>\AppData\Local\Google\Chrome\User Data\Default\Bookmarks', copy: '<home>\Documents\<name>.bak'}
    events: [run: cmd.exe /c copy "<store>" <copy>, read: <store>, create: <copy>]
  support/helper-at-logon:
    technique: T1547.001
    let: {entry: <Name>Helper, program: '<home>\AppData\Local\<entry>\helper.exe'}
    events:
      - create: <program>
      - run: reg.exe add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v <entry> /d <program> /f
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run\<entry>', value: <program>}
    persistence: <entry>
  support/daily-task:
    technique: T1053.005
    let: {task: <Name>Check, script: '<home>\AppData\Local\<name>.cmd'}
    events:
      - create: <script>
      - run: schtasks.exe /Create /SC DAILY /TN <task> /TR <script>
      - {security: 4698, TaskName: '\<task>', TaskContent: <script>}
    persistence: <task>
  support/add-in:
    technique: T1137.006
    also: [T1112]
    let: {library: '<home>\AppData\Roaming\Microsoft\AddIns\<name>.xll'}
    events:
      - create: <library>
      - run: reg.exe add HKCU\Software\Microsoft\Office\16.0\Excel\Options /v OPEN /d "/R <library>" /f
      - {registry: 'HKCU\Software\Microsoft\Office\16.0\Excel\Options\OPEN', value: /R <library>}
    persistence: <library.file>
  support/extension:
    technique: T1176.001
    also: [T1112]
    let: {extension: '<home>\AppData\Local\<name>.crx', entry: 'HKCU\Software\Google\Chrome\Extensions\<word><word>'}
    events: [create: <extension>, run: reg.exe add <entry> /v path /d <extension> /f, {registry: <entry>\path, value: <extension>}]
    persistence: <extension.file>
  support/reset-proxy:
    technique: T1112
    events:
      - run: reg.exe add "HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings" /v ProxyEnable /t REG_DWORD /d 0 /f
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings\ProxyEnable', value: DWORD (0x00000000)}
  support/empty-cache:
    technique: T1070.004
    events: [run: 'cmd.exe /c del /q <home>\AppData\Local\Temp\*.tmp', {delete: '<home>\AppData\Local\Temp\<hex>.tmp', times: 2}]
  support/pack-report:
    technique: T1560.001
    also: [T1005, T1074.001]
    let: {bundle: '<home>\AppData\Local\Temp\<name>.zip'}
    events: [run: 'tar.exe -a -cf <bundle> <home>\AppData\Local\CrashDumps <home>\AppData\Local\Temp\Diagnostics', create: <bundle>]

  papers/list:
    technique: T1083
    let: {listing: '<home>\Documents\<name>.txt'}
    events: [run: 'cmd.exe /c dir /s /b <share> > <listing>', create: <listing>]
  papers/search:
    technique: T1083
    also: [T1039]
    events: [run: 'findstr.exe /s /i /m <contract|invoice|price> <share>\*', {read: '<share>\<paper>.docx', times: 2}]
  papers/list-readers:
    technique: T1069
    also: [T1083]
    events: [run: icacls.exe <share>, {connect: <files>, port: 445}]
  papers/copy:
    technique: T1039
    also: [T1074.001]
    let: {place: '<home>\Documents\<name>', document: <paper>.xlsx}
    events: [run: robocopy.exe <share> <place> *.xlsx /S, read: <share>\<document>, create: <place>\<document>]
  papers/copy-own:
    technique: T1005
    also: [T1074.001]
    let: {place: 'C:\Users\Public\<name>', document: <paper>.docx}
    events: [run: xcopy.exe <home>\Desktop <place> /s /i, read: <home>\Desktop\<document>, create: <place>\<document>]
  papers/collect:
    technique: T1119
    also: [T1039, T1059.001]
    let: {place: '<home>\Documents\<name>'}
    events:
      - run: 'powershell.exe -Command "Get-ChildItem <share> -Recurse -Include *.pdf | Copy-Item -Destination <place>"'
      - {create: '<place>\<paper>.pdf', times: 3}
  papers/stage:
    technique: T1074.002
    also: [T1039]
    let: {place: '\\<files>\Transfer\<name>'}
    events: [run: robocopy.exe <share> <place> /E, {create: '<place>\<paper>.xlsx', times: 2}]
  papers/compress:
    technique: T1560
    also: [T1560.001, T1560.002]
    let: {copy: '<home>\Documents\<name>.zip'}
    events: [run: 'powershell.exe -Command Compress-Archive -Path <share> -DestinationPath <copy>', create: <copy>]
  papers/encrypt:
    technique: T1560.001
    let: {copy: '<home>\Documents\<name>.7z'}
    events: [run: '7z.exe a -p <copy> <home>\Desktop', create: <copy>]
  papers/daily-copy:
    technique: T1053.005
    also: [T1119]
    let: {task: <Name>Copy, command: 'robocopy.exe <share> <home>\Documents\<name> /E'}
    events:
      - run: schtasks.exe /Create /SC DAILY /TN <task> /TR "<command>"
      - {security: 4698, TaskName: '\<task>', TaskContent: <command>}
    persistence: <task>
  papers/split:
    technique: T1560.001
    also: [T1030]
    let: {bundle: '<home>\Documents\<name>.7z'}
    events: [run: 7z.exe a -v50m <bundle> <share>, create: <bundle>.001, create: <bundle>.002]
  papers/tidy:
    technique: T1070.004
    events: [run: cmd.exe /c del /q <bundle>.*, delete: <bundle>.001, delete: <bundle>.002]

  runbook/by-ssh:
    technique: T1021.004
    also: [T1078]
    cast: {target: linux_server}
    let: {marker: <name>}
    events:
      - run: ssh -t <target> tmux new -s <marker>
      - {connect: <target>, port: 22}
      - {logon: remote, on: <target>}
      - {start: tmux new -s <marker>, by: sshd}
      - start: bash
  runbook/copy-and-run:
    technique: T1570
    also: [T1021.004, T1059.004]
    cast: {target: linux_server}
    let: {script: /var/tmp/<name>.sh}
    events:
      - run: scp <script.file> <target>:<script>
      - {connect: <target>, port: 22, sent: 20000}
      - run: ssh <target> bash <script>
      - {connect: <target>, port: 22}
      - {logon: remote, on: <target>}
      - {start: bash <script>, by: sshd}
  runbook/who-is-on:
    technique: T1033
    events: [run: w, run: last -n 20]
  runbook/capture:
    technique: T1040
    let: {copy: /var/tmp/<name>.pcap}
    events: [run: sudo tcpdump -c 2000 -ni eth0 -w <copy>, create: <copy>]
  runbook/new-unit:
    technique: T1543.002
    let: {unit: <name>.service}
    events: [run: sudo tee /etc/systemd/system/<unit>, create: /etc/systemd/system/<unit>, run: sudo systemctl enable --now <unit>]
    persistence: <unit>
  runbook/new-account:
    technique: T1136.001
    let: {login: <name>}
    events: [run: sudo useradd --system <login>, modify: /etc/passwd]
    persistence: <login>
  runbook/add-key:
    technique: T1098.004
    events: [run: sudo tee -a /opt/deploy/.ssh/authorized_keys, modify: /opt/deploy/.ssh/authorized_keys]
    persistence: /opt/deploy/.ssh/authorized_keys
  runbook/sudo-rule:
    technique: T1548.003
    let: {rule: /etc/sudoers.d/<name>}
    events: [run: sudo visudo -f <rule>, {create: <rule>, wait: 30}]
    escalation: {sudo-or-setuid: root}
    persistence: <rule>
  runbook/open-port:
    technique: T1686
    events: [run: sudo ufw allow <9100|8443>/tcp, modify: /etc/ufw/user.rules]
  runbook/restart-unit:
    technique: T1489
    also: [T1569.003]
    events: [run: sudo systemctl stop node-exporter, {run: sudo systemctl start node-exporter, wait: 40}]
  runbook/hand-over-folder:
    technique: T1222.002
    let: {place: /srv/<name>}
    events: [run: sudo chown -R <user> <place>, run: sudo chmod -R g+rw <place>]
  runbook/trim-journal:
    technique: T1685.006
    also: [T1070.004]
    events: [run: sudo journalctl --vacuum-time=2d, delete: '/var/log/journal/<hex><hex>/system@<hex>.journal']

  job/list-processes:
    technique: T1057
    events: [run: 'ps -eo pid,user,rss,args']
  job/network-facts:
    technique: T1016
    events: [run: ip addr, run: ip route]
  job/who-am-i:
    technique: T1033
    events: [run: id, run: whoami]
  job/check-clock:
    technique: T1124
    events: [run: timedatectl, run: date -u]
  job/list-units:
    technique: T1007
    events: [run: systemctl list-units --type service]
  job/read-journal:
    technique: T1654
    events: [run: journalctl -p warning --since yesterday]
  job/list-disks:
    technique: T1680
    also: [T1082]
    events: [run: lsblk, run: df -h]
  job/list-packages:
    technique: T1518
    events: [run: dpkg -l, run: pip list]
  job/list-containers:
    technique: T1613
    events: [run: docker ps -a, run: docker images]
  job/find-settings:
    technique: T1083
    events: [run: find /etc /opt -name *.conf -mtime -30]
  job/register:
    technique: T1071.001
    cast: {maker: outside}
    keeps: [maker]
    let: {page: 'https://<maker>/v1/nodes/<hex>'}
    events: [run: curl -fsS -d node=<host> <page>, {http: <page>, method: POST, received: 400}]
  job/fetch-component:
    technique: T1105
    cast: {maker: outside}
    keeps: [maker]
    let: {component: /var/tmp/<name>.tar.gz, page: 'https://<maker>/files/<hex>.tar.gz'}
    events: [run: wget -q -O <component> <page>, {http: <page>, received: 7000000}, create: <component>]
  job/unpack-component:
    technique: T1140
    also: [T1222.002]
    let: {program: /var/tmp/<word>d}
    events: [run: tar xzf <component> -C /var/tmp, create: <program>, run: chmod +x <program>]
  job/run-python:
    technique: T1059.006
    let: {script: /var/tmp/<name>.py}
    events: [create: <script>, run: python3 <script> --quiet]
  job/start-container:
    technique: T1610
    let: {container: <name>}
    events: [run: 'docker run -d --restart always --name <container> <word>/agent:latest']
    persistence: <container>
  job/decode-setting:
    technique: T1140
    let: {copy: /var/tmp/<name>.json}
    events: [run: base64 -d <copy>.b64, create: <copy>]
  job/own-crontab:
    technique: T1053.003
    let: {table: /var/tmp/<name>.cron}
    events: [create: <table>, run: crontab <table>, modify: /var/spool/cron/crontabs/<user>]
    persistence: /var/spool/cron/crontabs/<user>
  job/own-timer:
    technique: T1053.006
    let: {unit: <name>.timer}
    events: [create: <home>/.config/systemd/user/<unit>, run: systemctl --user enable --now <unit>]
    persistence: <unit>
  job/pack-report:
    technique: T1560.001
    also: [T1005, T1074.001]
    let: {bundle: /var/tmp/<name>.tar.gz}
    events: [run: tar czf <bundle> /var/log/app /opt/app/conf, create: <bundle>]
  job/send-report:
    technique: T1567
    also: [T1041, T1048.002]
    cast: {maker: outside}
    keeps: [maker]
    events:
      - run: curl -fsS -T <bundle> https://<maker>/support/upload/
      - read: <bundle>
      - {http: 'https://<maker>/support/upload/<bundle.file>', method: PUT, sent: 30000000, received: 300}
    damage: true
  job/tidy:
    technique: T1070.004
    events: [run: rm -f <bundle>, delete: <bundle>]

programs:
  PSEXESVC.exe: {command: C:\Windows\PSEXESVC.exe, account: system}
