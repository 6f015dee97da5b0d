# What administrators do with the tools that attackers also use. The causes are those that the rules of SigmaHQ list as
# their false positives.
format: 1
routines:
  - {steps: open-prompt > admin/at-own-desk, host: workstation, account: admin, weight: 150}
  - {steps: open-prompt > admin/in-directory, host: workstation, account: admin, weight: 70}
  - {steps: open-prompt > admin/reach-server > admin/on-server, host: workstation, account: admin, weight: 200}
  - {steps: open-prompt > admin/reach-server > admin/on-server > admin/on-server, host: workstation, account: admin, weight: 30}
  - {steps: admin/console, host: workstation, account: admin, needs: [rsat], weight: 40}
  - {steps: admin/process-explorer | admin/autoruns, host: workstation, account: admin, needs: [sysinternals], weight: 15}
  - {steps: admin/putty, host: workstation, account: admin, needs: [putty], weight: 20}
  - {steps: admin/wireshark, host: workstation, account: admin, needs: [wireshark], weight: 10}
  - {steps: admin/editor, host: workstation, account: admin, needs: [notepad++], weight: 20}
  - {steps: admin/rclone, host: workstation, account: admin, needs: [rclone], weight: 8}
  - {steps: admin/network-fault | admin/supplier-screen, host: workstation, account: staff, weight: 1}

parts:
  admin/at-own-desk:
    - admin/test-port | admin/trace-route | admin/run-as | admin/remote-query | admin/encoded-job | admin/fetch-tool |
      admin/certificate | admin/winget | admin/module | admin/background-download | admin/stored-logins | admin/wifi-profile
  admin/in-directory:
    - admin/find-controller | admin/list-admins | admin/stale-accounts | admin/service-names | admin/reset-password |
      admin/policy-files | admin/group-change | admin/replication
  admin/reach-server: [admin/psexec | admin/remote-powershell | admin/remote-desktop]
  admin/on-server:
    - admin/service-set-up | admin/firewall | admin/new-task | admin/dump-process | admin/export-key | admin/permissions |
      admin/who-is-on | admin/capture | admin/local-account | admin/antivirus-exclusion | admin/repair | admin/shares |
      admin/clear-log | admin/shadow-storage | admin/unpack-logs | admin/audit-policy | admin/firewall-logging

steps:
  admin/audit-policy:
    events:
      - run: auditpol.exe /set /category:"Account Management" /success:enable
      - {security: 4719, CategoryId: Account Management, AuditPolicyChanges: Success added}
  admin/firewall-logging:
    events:
      - run: netsh.exe advfirewall set domainprofile logging droppedconnections enable
      - {security: 4950, ProfileChanged: Domain, SettingType: Log Dropped Packets, SettingValue: 'Yes'}
  admin/test-port:
    cast: {peer: linux_server}
    events: [run: 'powershell.exe -Command Test-NetConnection -ComputerName <peer> -Port 22', {connect: <peer>, port: 22, sent: 1, received: 40}]
  admin/trace-route:
    events: [run: nslookup.exe <anywhere>, run: tracert.exe -d <anywhere.address>, run: <arp.exe -a|route.exe print|nbtstat.exe -n>]
  admin/run-as:
    events: [run: 'runas.exe /netonly /user:<netbios>\<user> cmd.exe', logon: runas]
  admin/remote-query:
    cast: {peer: app_server}
    events: [run: 'wmic.exe /node:<peer> <os get lastbootuptime|service get name,state|process get name,processid>', {connect: <peer>, port: 135}]
  admin/encoded-job:
    events: [run: 'powershell.exe -NoProfile -<enc|EncodedCommand|e> <encoded>']
  admin/fetch-tool:
    let: {page: 'https://github.example/<word>/releases/<name>.zip', copy: '<home>\Downloads\<name>.zip'}
    events:
      - run: powershell.exe -Command Invoke-WebRequest -Uri <page> -OutFile <copy>
      - {http: <page>, received: 4000000}
      - create: <copy>
      - run: certutil.exe -hashfile <copy> SHA256
  admin/certificate:
    let: {copy: 'C:\Support\<name>.cer'}
    events:
      - run: powershell.exe -File C:\Scripts\Save-Certificate.ps1
      - {script: 'Get-ChildItem Cert:\LocalMachine\My | Select-Object -First 1 | Export-Certificate -FilePath <copy>', path: 'C:\Scripts\Save-Certificate.ps1'}
      - create: <copy>
      - run: certutil.exe -encode <copy> <copy>.pem
  admin/winget:
    events:
      - {run: 'winget.exe <upgrade --all --silent|install --manifest C:\Support\manifest>', image: 'C:\Program Files\WindowsApps\Microsoft.DesktopAppInstaller_8wekyb3d8bbwe\winget.exe'}
      - {http: 'https://microsoft.example/cache/source2.msix', received: 3000000, agent: winget-cli}
  admin/module:
    events:
      - run: '"C:\Program Files\PowerShell\7\pwsh.exe" -ExecutionPolicy Unrestricted -Command Install-Module Microsoft.Graph.Users -Force'
      - {http: 'https://nuget.example/api/v2/package/Microsoft.Graph.Users', received: 3000000}
      - create: <home>\Documents\PowerShell\Modules\Microsoft.Graph.Users\bin\Microsoft.Graph.Users.private.dll
  admin/background-download:
    let: {page: 'https://microsoft.example/download/<name>.iso'}
    events: [run: 'bitsadmin.exe /transfer media /download <page> C:\Support\media.iso', {http: <page>, by: bits, received: 900000000}]
  admin/stored-logins:
    events: [run: cmdkey.exe /list, run: klist.exe purge, run: whoami.exe /all]
  admin/wifi-profile:
    events: [run: netsh.exe wlan show profiles, run: netsh.exe advfirewall firewall show rule name=all]

  admin/find-controller:
    events: [run: 'nltest.exe /<dclist:|dsgetdc:><domain>', {connect: <dc>, port: 389}, run: nltest.exe /domain_trusts]
  admin/list-admins:
    events: [run: 'net.exe group "Domain Admins" /domain', {connect: <dc>, port: 445}, run: net.exe user <anyone> /domain]
  admin/stale-accounts:
    events:
      - run: 'powershell.exe -Command "Get-ADComputer -Filter * -Properties LastLogonDate | Select Name, LastLogonDate"'
      - script: 'Get-ADGroup -Filter * | Get-ADGroupMember | Export-Csv C:\Support\groups.csv'
      - {connect: <dc>, port: 9389, received: 300000}
  admin/service-names:
    events: [run: 'setspn.exe -q MSSQLSvc/*', {connect: <dc>, port: 389}, run: dsquery.exe user -inactive 8]
  admin/reset-password:
    cast: {colleague: staff}
    events:
      - run: powershell.exe -File C:\Scripts\Reset-Password.ps1 <colleague>
      - {security: 4724, by: <dc>, TargetUserName: <colleague>, TargetDomainName: <netbios>}
  admin/policy-files:
    events: [run: 'findstr.exe /s /i /m "drives.cmd" \\<dc>\SYSVOL\<domain>\Policies\*.xml', {connect: <dc>, port: 445}]
  admin/group-change:
    cast: {colleague: staff}
    events:
      - run: net.exe group "Project <Name>" <colleague> /add /domain
      - {security: 4728, by: <dc>, TargetUserName: Project <Name>, MemberName: <colleague>}
  admin/replication:
    events: [run: repadmin.exe /replsummary, {connect: <dc>, port: 135}, run: 'dcdiag.exe /s:<dc> /q', run: 'w32tm.exe /monitor']

  admin/psexec:
    cast: {target: app_server}
    events:
      - run: C:\Tools\Sysinternals\PsExec.exe -accepteula \\<target> cmd.exe
      - {registry: 'HKCU\Software\Sysinternals\PsExec\EulaAccepted', value: DWORD (0x00000001)}
      - {connect: <target>, port: 445, sent: 400000}
      - {logon: network, on: <target>}
      - {security: 5140, ShareName: '\\*\ADMIN$', IpAddress: <origin.address>}
      - {security: 4697, ServiceName: PSEXESVC, ServiceFileName: '%SystemRoot%\PSEXESVC.exe', ServiceAccount: LocalSystem}
      - {run: 'C:\Windows\PSEXESVC.exe', by: services.exe, as: system}
      - pipe: \PSEXESVC
      - {start: cmd.exe, by: last, as: <first_user>}
  admin/remote-powershell:
    cast: {target: app_server}
    events:
      - run: 'powershell.exe -Command Invoke-Command -ComputerName <target> -FilePath C:\Scripts\<name>.ps1'
      - {connect: <target>, port: 5985}
      - {logon: network, on: <target>}
      - {start: 'C:\Windows\system32\wsmprovhost.exe -Embedding', by: dcom}
      - pipe: \PSHost.1338<number><number>.<number.short>.DefaultAppDomain.wsmprovhost
  admin/remote-desktop:
    cast: {target: app_server}
    events:
      - run: mstsc.exe /v:<target>
      - {connect: <target>, port: 3389, received: 20000000}
      - {logon: remote, on: <target>}
      - run: rdpclip.exe
      - {start: <cmd|powershell>.exe, wait: 20}

  admin/service-set-up:
    let: {service: <Name>Svc}
    events:
      - run: 'sc.exe create <service> binPath= "C:\Program Files\<service>\service.exe"'
      - {security: 4697, ServiceName: <service>, ServiceFileName: 'C:\Program Files\<service>\service.exe', ServiceAccount: LocalSystem}
      - run: sc.exe config <service> start= demand
      - run: sc.exe query <service>
  admin/firewall:
    events:
      - run: 'netsh.exe advfirewall firewall add rule name="<Name>" dir=in action=allow protocol=TCP localport=<8443|9100|1433>'
      - run: 'netsh.exe advfirewall firewall set rule group="File and Printer Sharing" new enable=Yes'
  admin/new-task:
    let: {task: <Name>Tidy}
    events:
      - run: 'schtasks.exe /Create /TN <task> /SC WEEKLY /RU SYSTEM /TR "powershell.exe -ExecutionPolicy Bypass -File C:\Scripts\tidy.ps1"'
      - {security: 4698, TaskName: '\<task>', TaskContent: 'powershell.exe -ExecutionPolicy Bypass -File C:\Scripts\tidy.ps1'}
  admin/dump-process:
    let: {copy: 'C:\Support\<name>.dmp'}
    events:
      - run: C:\Tools\Sysinternals\procdump64.exe -accepteula -ma spoolsv.exe <copy>
      - {access: spoolsv.exe, rights: '0x1fffff', through: dbgcore.DLL}
      - create: <copy>
      - run: 7z.exe a <copy>.7z <copy>
  admin/export-key:
    events:
      - run: 'reg.exe export HKLM\SOFTWARE\LedgerLine C:\Support\<name>.reg'
      - {run: 'regedit.exe /e C:\Support\<name>.reg HKEY_LOCAL_MACHINE\SOFTWARE\ODBC', image: 'C:\Windows\regedit.exe'}
  admin/permissions:
    let: {folder: 'D:\Data\<Name>'}
    events: [run: takeown.exe /f <folder> /r /d y, run: 'icacls.exe <folder> /grant Administrators:F /t', run: attrib.exe +h <folder>\desktop.ini]
  admin/who-is-on:
    events: [run: qwinsta.exe, run: net.exe localgroup Administrators, run: tasklist.exe /svc, run: netstat.exe -ano]
  admin/capture:
    events: [run: 'pktmon.exe start --capture --file-name C:\Support\<name>.etl', {run: pktmon.exe stop, wait: 60}]
  admin/local-account:
    let: {login: <name>}
    events:
      - run: net.exe user <login> * /add /expires:<date>
      - {security: 4720, TargetUserName: <login>, TargetDomainName: <host>}
      - run: net.exe localgroup "Remote Desktop Users" <login> /add
  admin/antivirus-exclusion:
    events:
      - run: 'powershell.exe -Command Add-MpPreference -ExclusionPath D:\Data\Indexes'
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows Defender\Exclusions\Paths\D:\Data\Indexes', value: DWORD (0x00000000), by: MsMpEng.exe}
  admin/repair:
    events: [run: sfc.exe /scannow, {run: Dism.exe /Online /Cleanup-Image /RestoreHealth, wait: 40}, run: 'chkdsk.exe D:']
  admin/shares:
    let: {share: <Name>}
    events: [run: 'net.exe share <share>=D:\Data\<share>', run: 'xcopy.exe D:\Data\<share> \\<files>\C$\Staging /e', run: net.exe share <share> /delete]
  admin/clear-log:
    events: [run: 'wevtutil.exe qe System /c:50 /f:text', run: wevtutil.exe cl Microsoft-Windows-PrintService/Operational]
  admin/shadow-storage:
    events: [run: vssadmin.exe list shadowstorage, run: 'vssadmin.exe resize shadowstorage /for=D: /on=D: /maxsize=15%', run: wbadmin.exe get versions]
  admin/unpack-logs:
    events: [run: 'tar.exe -xf C:\Support\<name>.zip -C C:\Support', run: 'forfiles.exe /p C:\Support /d -30 /c "cmd /c del @file"']

  admin/console:
    events: [run: '"C:\Windows\system32\mmc.exe" "C:\Windows\system32\<dsa|gpmc|dnsmgmt|eventvwr>.msc"', {connect: <dc>, port: 389, received: 200000}]
  admin/process-explorer:
    events:
      - run: C:\Tools\Sysinternals\procexp64.exe
      - create: C:\Windows\System32\drivers\PROCEXP152.SYS
      - {access: lsass.exe, rights: '0x1410'}
  admin/autoruns:
    events: [run: 'C:\Tools\Sysinternals\<autorunsc64.exe -accepteula -a l|accesschk64.exe -accepteula -uwcqv Users *|sigcheck64.exe -accepteula -e C:\Support>']
  admin/putty:
    cast: {peer: linux_server}
    events: [run: '"C:\Program Files\PuTTY\putty.exe" -ssh <user>@<peer>', {connect: <peer>, port: 22}, {logon: remote, on: <peer>}]
  admin/wireshark:
    events: [run: '"C:\Program Files\Wireshark\Wireshark.exe"', {run: '"C:\Program Files\Wireshark\dumpcap.exe" -i 1 -Z none', by: last}]
  admin/editor:
    events:
      - run: '"C:\Program Files\Notepad++\notepad++.exe" C:\Scripts\<name>.ps1'
      - {run: '"C:\Program Files\Notepad++\updater\gup.exe" -v8.71 -px64', by: last}
  admin/rclone:
    events:
      - run: C:\Tools\rclone.exe copy C:\Support archive:support --transfers 8 --ignore-existing
      - {http: 'https://amazonaws.example/support/<name>.zip', method: PUT, sent: 200000000, received: 300, agent: rclone/v1.68.2}
  admin/network-fault:
    events: [start: cmd.exe, run: ipconfig.exe /flushdns, run: ipconfig.exe /all, run: ping.exe <anywhere>, run: hostname.exe, stop: shell]
  admin/supplier-screen:
    events:
      - {run: 'C:\Windows\system32\quickassist.exe'}
      - {connect: microsoft.example, port: 443, sent: 30000000}
