# The programs that steps name. One that is not here lies in C:\Windows\System32 or /usr/bin. docs/sources.md gives the fields.
format: 1
programs:
  # Windows, from boot.
  smss.exe: {command: C:\Windows\System32\smss.exe, description: Windows Session Manager, starts: boot}
  wininit.exe: {command: C:\Windows\System32\wininit.exe, description: Windows Start-Up Application, original: WinInit.exe,
    starts: boot, parent: smss.exe}
  csrss.exe: {command: 'C:\Windows\System32\csrss.exe ObjectDirectory=\Windows SharedSection=1024,20480,768 Windows=On',
    description: Client Server Runtime Process, original: CSRSS.Exe, starts: boot, parent: smss.exe}
  winlogon.exe: {command: C:\Windows\System32\winlogon.exe, description: Windows Logon Application, original: WINLOGON.EXE,
    starts: boot, parent: smss.exe}
  services.exe: {command: C:\Windows\System32\services.exe, description: Services and Controller app, starts: boot, parent: wininit.exe}
  lsass.exe: {command: C:\Windows\System32\lsass.exe, description: Local Security Authority Process, starts: boot, parent: wininit.exe}
  svchost.exe: {command: C:\Windows\System32\svchost.exe -k netsvcs -p, description: Host Process for Windows Services, starts: boot,
    stays: true}
  bits: {command: C:\Windows\System32\svchost.exe -k netsvcs -p -s BITS, starts: boot}
  dcom: {command: C:\Windows\System32\svchost.exe -k DcomLaunch -p, starts: boot}
  scheduler: {command: C:\Windows\System32\svchost.exe -k netsvcs -p -s Schedule, starts: boot}
  iis: {command: C:\Windows\System32\svchost.exe -k iissvcs, starts: boot, on: [web_server]}
  spoolsv.exe: {command: C:\Windows\System32\spoolsv.exe, description: Spooler SubSystem App, starts: boot}
  MsMpEng.exe: {command: '"C:\Program Files\Windows Defender\MsMpEng.exe"', description: Antimalware Service Executable,
    product: Microsoft® Windows® Operating System, company: &microsoft Microsoft Corporation, version: 4.18.24090.11, starts: boot,
    needs: defender}
  CcmExec.exe: {command: C:\Windows\CCM\CcmExec.exe, description: Host Process for Microsoft Configuration Manager,
    product: Microsoft Configuration Manager, company: *microsoft, version: 5.00.9128.1000, starts: boot, needs: configmgr}
  provider-agent: {command: '"C:\Program Files\FleetDesk\fdagent.exe" /svc', description: FleetDesk Agent, company: FleetDesk Ltd,
    version: 4.2.1180, starts: boot, needs: fleetdesk}
  vendor-updater: {command: '"C:\Program Files\LedgerLine\llupdate.exe" /svc', description: LedgerLine Updater,
    company: LedgerLine Software, version: 11.3.2045, starts: boot, needs: ledgerline}
  backup-agent: {command: '"C:\Program Files\VaultKeep\vkagent.exe" -service', description: VaultKeep Backup Agent,
    company: VaultKeep Inc., version: 9.1.4410, starts: boot, on: [domain_controller, file_server, app_server, web_server]}

  # Windows, from a person's logon.
  userinit.exe: {command: C:\Windows\System32\userinit.exe, description: Userinit Logon Application, original: USERINIT.EXE,
    starts: logon, parent: winlogon.exe}
  explorer.exe: {command: C:\Windows\explorer.exe, description: Windows Explorer, original: EXPLORER.EXE, starts: logon,
    parent: userinit.exe}
  chrome.exe: {command: '"C:\Program Files\Google\Chrome\Application\chrome.exe"', description: Google Chrome, product: Google Chrome,
    company: Google LLC, version: 131.0.6778.205, starts: logon, needs: chrome, lingers: true}
  OUTLOOK.EXE: {command: '"C:\Program Files\Microsoft Office\root\Office16\OUTLOOK.EXE"', description: Microsoft Outlook,
    product: Microsoft Outlook, company: *microsoft, version: &office 16.0.18227.20162, original: Outlook.exe, starts: logon,
    needs: office}

  # Windows, when asked.
  w3wp.exe: {command: C:\Windows\System32\inetsrv\w3wp.exe -ap "DefaultAppPool", description: IIS Worker Process,
    product: Internet Information Services, parent: iis, account: apppool}
  WmiPrvSE.exe: {command: C:\Windows\System32\wbem\WmiPrvSE.exe -secured -Embedding, description: WMI Provider Host,
    original: Wmiprvse.exe, parent: dcom, account: system, lingers: true}
  wsmprovhost.exe: {command: C:\Windows\System32\wsmprovhost.exe -Embedding, description: Host process for WinRM plug-ins, parent: dcom}
  winrshost.exe: {command: C:\Windows\System32\winrshost.exe -Embedding, description: Host Process for WinRM's Remote Shell plugin,
    parent: dcom}
  dllhost.exe: {command: 'C:\Windows\System32\dllhost.exe /Processid:{3E5FC7F9-9A51-4367-9063-A120244FBEC7}',
    description: COM Surrogate, parent: dcom, lingers: true}
  cmd.exe: {command: C:\Windows\System32\cmd.exe, description: Windows Command Processor, original: Cmd.Exe}
  conhost.exe: {command: C:\Windows\System32\conhost.exe, description: Console Window Host, original: CONHOST.EXE}
  powershell.exe:
    command: C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe
    description: Windows PowerShell
    original: PowerShell.EXE
    loads: ['C:\Windows\Microsoft.NET\Framework64\v4.0.30319\clr.dll', &amsi 'C:\Windows\System32\amsi.dll']
  wscript.exe: {command: C:\Windows\System32\wscript.exe, description: Microsoft ® Windows Based Script Host, loads: [*amsi]}
  cscript.exe: {command: C:\Windows\System32\cscript.exe, description: Microsoft ® Console Based Script Host, loads: [*amsi]}
  mshta.exe: {command: C:\Windows\System32\mshta.exe, description: Microsoft (R) HTML Application host, product: Internet Explorer,
    original: MSHTA.EXE, loads: ['C:\Windows\System32\mshtml.dll']}
  wmic.exe: {command: C:\Windows\System32\wbem\WMIC.exe, description: WMI Commandline Utility, original: wmic.exe,
    loads: ['C:\Windows\System32\wbem\wbemprox.dll']}
  attrib.exe: {command: C:\Windows\System32\attrib.exe, description: Attribute Utility, original: ATTRIB.EXE}
  auditpol.exe: {command: C:\Windows\System32\auditpol.exe, description: Audit Policy Program, original: AUDITPOL.EXE}
  bitsadmin.exe: {command: C:\Windows\System32\bitsadmin.exe, description: BITS administration utility}
  certutil.exe: {command: C:\Windows\System32\certutil.exe, description: CertUtil.exe, original: CertUtil.exe}
  cmstp.exe: {command: C:\Windows\System32\cmstp.exe, description: Microsoft Connection Manager Profile Installer, original: CMSTP.EXE}
  curl.exe: {command: C:\Windows\System32\curl.exe, description: The curl executable, product: The curl executable,
    company: curl, version: 8.5.0}
  esentutl.exe: {command: C:\Windows\System32\esentutl.exe, description: Extensible Storage Engine Utilities for Microsoft(R) Windows(R)}
  findstr.exe: {command: C:\Windows\System32\findstr.exe, description: Find String (QGREP) Utility, original: FINDSTR.EXE}
  gpupdate.exe: {command: C:\Windows\System32\gpupdate.exe, description: Microsoft® Group Policy Update Utility, original: GPUpdate.exe}
  hostname.exe: {command: C:\Windows\System32\hostname.exe, description: Hostname APP}
  ipconfig.exe: {command: C:\Windows\System32\ipconfig.exe, description: IP Configuration Utility}
  msiexec.exe: {command: C:\Windows\System32\msiexec.exe, description: Windows® installer, product: Windows Installer - Unicode}
  mstsc.exe: {command: C:\Windows\System32\mstsc.exe, description: Remote Desktop Connection, stays: true}
  net.exe: {command: C:\Windows\System32\net.exe, description: Net Command}
  netsh.exe: {command: C:\Windows\System32\netsh.exe, description: Network Command Shell}
  nltest.exe: {command: C:\Windows\System32\nltest.exe, description: Microsoft® Logon Server Test Utility, original: nltestrk.exe}
  ping.exe: {command: C:\Windows\System32\ping.exe, description: TCP/IP Ping Command}
  reg.exe: {command: C:\Windows\System32\reg.exe, description: Registry Console Tool}
  regsvr32.exe: {command: C:\Windows\System32\regsvr32.exe, description: Microsoft(C) Register Server, original: REGSVR32.EXE}
  robocopy.exe: {command: C:\Windows\System32\robocopy.exe, description: Microsoft Robocopy}
  route.exe: {command: C:\Windows\System32\route.exe, description: TCP/IP Route Command}
  rundll32.exe: {command: C:\Windows\System32\rundll32.exe, description: Windows host process (Rundll32), original: RUNDLL32.EXE}
  sc.exe: {command: C:\Windows\System32\sc.exe, description: Service Control Manager Configuration Tool}
  schtasks.exe: {command: C:\Windows\System32\schtasks.exe, description: Task Scheduler Configuration Tool}
  shutdown.exe: {command: C:\Windows\System32\shutdown.exe, description: Windows Shutdown and Annotation Tool, original: SHUTDOWN.EXE}
  systeminfo.exe: {command: C:\Windows\System32\systeminfo.exe, description: Displays system information, original: sysinfo.exe}
  tasklist.exe: {command: C:\Windows\System32\tasklist.exe, description: Lists the current running tasks}
  vssadmin.exe: {command: C:\Windows\System32\vssadmin.exe, description: Command Line Interface for Microsoft® Volume Shadow Copy Service,
    original: VSSADMIN.EXE}
  wevtutil.exe: {command: C:\Windows\System32\wevtutil.exe, description: Eventing Command Line Utility}
  whoami.exe: {command: C:\Windows\System32\whoami.exe, description: whoami - displays logged on user information}

  7z.exe: {command: '"C:\Program Files\7-Zip\7z.exe"', description: 7-Zip Console, company: Igor Pavlov, version: '24.09'}
  Acrobat.exe: {command: '"C:\Program Files\Adobe\Acrobat DC\Acrobat\Acrobat.exe"', description: Adobe Acrobat, product: Adobe Acrobat,
    company: Adobe Systems Incorporated, version: 24.5.20320.0, stays: true}
  Code.exe: {command: '"C:\Program Files\Microsoft VS Code\Code.exe"', description: Visual Studio Code, product: Visual Studio Code,
    company: *microsoft, version: 1.96.2, original: electron.exe}
  EXCEL.EXE: {command: '"C:\Program Files\Microsoft Office\root\Office16\EXCEL.EXE"', description: Microsoft Excel,
    product: Microsoft Office, company: *microsoft, version: *office, original: Excel.exe, stays: true}
  git.exe: {command: '"C:\Program Files\Git\cmd\git.exe"', description: Git for Windows, company: The Git Development Community,
    version: 2.47.1.windows.1}
  WINWORD.EXE: {command: '"C:\Program Files\Microsoft Office\root\Office16\WINWORD.EXE"', description: Microsoft Word,
    product: Microsoft Office, company: *microsoft, version: *office, original: WinWord.exe, stays: true}

  # Linux.
  systemd: {command: /usr/lib/systemd/systemd, starts: boot}
  cron: {command: /usr/sbin/cron -f, starts: boot}
  sshd: {command: /usr/sbin/sshd -D, starts: boot}
  java: {command: /usr/lib/jvm/java-17-openjdk-amd64/bin/java -jar /opt/portal/portal.jar, starts: boot, on: [linux_web],
    account: www-data}
  php-fpm: {command: /usr/sbin/php-fpm8.3 --nodaemonize, starts: boot, on: [linux_web], account: www-data}
  runner: /usr/local/bin/ci-runner run
  auditctl: /usr/sbin/auditctl
  iptables: /usr/sbin/iptables
  logrotate: /usr/sbin/logrotate
  useradd: /usr/sbin/useradd
