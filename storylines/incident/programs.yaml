# Programs that lie outside C:\Windows\System32 and /usr/bin, each with its command line when it is already running.
format: 1
programs:
  7z.exe: '"C:\Program Files\7-Zip\7z.exe"'
  Acrobat.exe: '"C:\Program Files\Adobe\Acrobat DC\Acrobat\Acrobat.exe"'
  CcmExec.exe: C:\Windows\CCM\CcmExec.exe
  chrome.exe: '"C:\Program Files\Google\Chrome\Application\chrome.exe"'
  Code.exe: '"C:\Program Files\Microsoft VS Code\Code.exe"'
  EXCEL.EXE: '"C:\Program Files\Microsoft Office\root\Office16\EXCEL.EXE"'
  explorer.exe: C:\Windows\explorer.exe
  git.exe: '"C:\Program Files\Git\cmd\git.exe"'
  lsass.exe: C:\Windows\System32\lsass.exe
  MsMpEng.exe: '"C:\Program Files\Windows Defender\MsMpEng.exe"'
  OUTLOOK.EXE: '"C:\Program Files\Microsoft Office\root\Office16\OUTLOOK.EXE"'
  powershell.exe: C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe
  w3wp.exe: C:\Windows\System32\inetsrv\w3wp.exe -ap "DefaultAppPool"
  WINWORD.EXE: '"C:\Program Files\Microsoft Office\root\Office16\WINWORD.EXE"'
  wmic.exe: C:\Windows\System32\wbem\WMIC.exe
  WmiPrvSE.exe: C:\Windows\System32\wbem\WmiPrvSE.exe -secured -Embedding
  bits: C:\Windows\System32\svchost.exe -k netsvcs -p -s BITS
  dcom: C:\Windows\System32\svchost.exe -k DcomLaunch -p
  scheduler: C:\Windows\System32\svchost.exe -k netsvcs -p -s Schedule
  backup-agent: '"C:\Program Files\VaultKeep\vkagent.exe" -service'
  provider-agent: '"C:\Program Files\FleetDesk\fdagent.exe" /svc'
  vendor-updater: '"C:\Program Files\LedgerLine\llupdate.exe" /svc'

  cron: /usr/sbin/cron -f
  java: /usr/lib/jvm/java-17-openjdk-amd64/bin/java -jar /opt/portal/portal.jar
  php-fpm: /usr/sbin/php-fpm8.3 --nodaemonize
  runner: /usr/local/bin/ci-runner run
  sshd: /usr/sbin/sshd -D
  systemd: /usr/lib/systemd/systemd
  auditctl: /usr/sbin/auditctl
  iptables: /usr/sbin/iptables
  logrotate: /usr/sbin/logrotate
  useradd: /usr/sbin/useradd
