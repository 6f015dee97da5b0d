# What servers do by themselves, and the jobs that run to a schedule.
format: 1
routines:
  - {steps: nightly-backup, host: app_server, service: backup, at: '01:30', schedule: Backup of application servers}
  - {steps: server/shadow-copy, host: file_server, service: backup, at: '00:30', schedule: Shadow copies of file shares}
  - {steps: server/directory-backup, host: domain_controller, service: backup, at: 'Sunday 03:00', schedule: Backup of the directory}
  - {steps: timed-backup, host: linux_server, at: '02:15', schedule: Backup of Linux servers}
  - {steps: server/database-dump, host: linux_server, needs: [postgresql], service: backup, at: '03:10', schedule: Dump of databases}
  - {steps: server/sql-backup, host: app_server, needs: [sqlserver], service: sql, at: '22:00', schedule: Backup of SQL Server}
  - {steps: server/scan-windows > server/scan-linux > server/scan-site, host: app_server, needs: [scanner], service: monitor, at: '13:00', schedule: Vulnerability scan}
  - {steps: server/packages > server/rotate, host: &linux linux_server | linux_web | build_server, at: 'Tuesday 06:25', schedule: Package updates}
  - {steps: server/metrics | server/metrics | server/timer | server/name-lookup, host: *linux, chatter: 400, at_night: true}
  - {steps: server/motd | server/audit-check | server/temporary-files, host: *linux, weight: 15, at_night: true}
  - {steps: server/container, host: linux_server | build_server, needs: [docker], weight: 60, at_night: true}
  - {steps: server/compile | server/secret-scan, host: build_server, service: deploy, weight: 60}
  - {steps: server/sql-job, host: app_server, needs: [sqlserver], service: sql, weight: 60, at_night: true}
  - {steps: server/java-report, host: app_server, needs: [java], service: reports, weight: 30, at_night: true}
  - {steps: server/pool-recycles, host: web_server, weight: 10, at_night: true}
  - {steps: server/syncs-passwords, host: domain_controller, weight: 20, at_night: true}
  - {steps: server/replicates, host: domain_controller, weight: 60, at_night: true}
  - {steps: log-in-to-server > server/hands-on > server/hands-on, host: linux_server | linux_web, account: admin, weight: 25}
  - {steps: log-in-to-server > server/hands-on, host: linux_server | build_server, account: developer, weight: 6}

parts:
  server/hands-on:
    - server/look-around | server/fetch-release | server/edit-cron | server/capture | server/new-account | server/open-port |
      server/find-large | server/decode-setting | server/check-port

steps:
  server/shadow-copy:
    events:
      - logon: batch
      - {run: 'vssadmin.exe create shadow /for=D:', by: scheduler}
      - {run: 'vssadmin.exe delete shadows /for=D: /oldest /quiet', by: scheduler, wait: 30}
      - {run: 'C:\Windows\system32\vssvc.exe', by: services.exe, as: system}
  server/directory-backup:
    events:
      - logon: batch
      - {run: 'ntdsutil.exe "activate instance ntds" ifm "create full D:\Backup\<date>" quit quit', by: backup-agent}
      - create: D:\Backup\<date>\Active Directory\ntds.dit
  server/database-dump:
    let: {archive: /var/backups/db-<date>.sql.gz}
    events:
      - {start: sh -c /usr/local/bin/dump-databases, by: cron}
      - run: pg_dump --clean reports
      - run: gzip -9
      - create: <archive>
      - run: aws s3 cp <archive> s3://<aws.bucket>/
      - {connect: amazonaws.example, port: 443, sent: 900000000}
      - {aws: 's3:PutObject', request: '{"bucketName":"<aws.bucket>","key":"<archive.file>"}'}
  server/sql-backup:
    events:
      - logon: batch
      - {run: '"C:\Program Files\Microsoft SQL Server\Client SDK\ODBC\170\Tools\Binn\sqlcmd.exe" -E -Q "BACKUP DATABASE ledger TO DISK=''D:\Backup\ledger.bak''"', by: scheduler}
      - {create: 'D:\Backup\ledger.bak', wait: 40}
  server/scan-windows:
    cast: {target: file_server}
    events:
      - {run: '"C:\Program Files (x86)\Nmap\nmap.exe" -sT -T4 --top-ports 20 <target.address>', by: scheduler}
      - {connect: <target.address>, port: 21, state: REJ}
      - {connect: <target.address>, port: 23, state: REJ}
      - {connect: <target.address>, port: 1433, state: S0}
      - {connect: <target.address>, port: 3389, sent: 50, received: 20}
      - {connect: <target.address>, port: 445}
      - {logon: network, on: <target>, package: NTLM}
      - {start: 'cmd.exe /Q /c systeminfo 1> C:\Windows\Temp\scan_<hex>.txt', by: WmiPrvSE.exe}
      - run: systeminfo.exe
  server/scan-linux:
    cast: {target: linux_server}
    events:
      - {connect: <target.address>, port: 22, on: <first_host>, by: 'C:\Program Files (x86)\Nmap\nmap.exe'}
      - {logon: remote, on: <target>}
      - {start: 'sh -c "uname -a; dpkg -l; cat /etc/passwd"', by: sshd}
      - run: uname -a
      - run: dpkg -l
      - run: cat /etc/passwd
  server/scan-site:
    cast: {target: linux_web}
    events:
      - {request: '/<.git/config|server-status|cgi-bin/test|search?q=%3Cscript%3E|files?name=../../etc/passwd>', on: <target>, from: <first_host.address>,
         status: 404, agent: Mozilla/5.0 (compatible; Nmap Scripting Engine), times: 8}
  server/packages:
    events:
      - {start: /usr/lib/apt/apt.systemd.daily install, by: systemd, as: root}
      - run: apt-get -qq update
      - {http: 'http://ubuntu.example/ubuntu/dists/noble-security/InRelease', agent: Debian APT-HTTP/1.3 (2.7.14)}
      - run: unattended-upgrade
      - run: dpkg --configure --pending
  server/rotate:
    events: [{start: /usr/sbin/logrotate /etc/logrotate.conf, by: systemd}, run: gzip, delete: /var/log/syslog.4.gz, run: systemctl kill -s HUP rsyslog.service]
  server/metrics:
    events:
      - {start: sh -c /usr/local/bin/collect-metrics, by: cron, as: root}
      - run: <cat /proc/loadavg|free -m|iostat -x 1 1|vmstat 1 2|df -P>
      - run: <awk NR==2|grep -c processor|sed -n 2p|cut -f1>
      - run: <date +%s|hostname -f|wc -l>
  server/timer:
    events: [{start: /usr/lib/sysstat/debian-sa1 1 1, by: systemd, as: root}, run: /usr/lib/sysstat/sadc -F -L 1 1 /var/log/sysstat]
  server/name-lookup:
    events: [{run: chronyc tracking, by: cron, as: root}, resolve: <ubuntu|amazonaws|github>.example]
  server/motd:
    events: [{start: run-parts --lsbsysinit /etc/update-motd.d, by: systemd, as: root}, run: uname -o, run: who -q, run: id -u]
  server/audit-check:
    events: [{start: bash /usr/local/bin/baseline-check, by: cron, as: root}, run: find /usr -perm -4000 -type f, run: getent passwd, run: crontab -l, run: /usr/sbin/iptables -S]
  server/temporary-files:
    events: [{run: systemd-tmpfiles --clean, by: systemd, as: root}, {delete: '/tmp/tmp.<hex>', times: 2}]
  server/container:
    events:
      - {start: 'containerd-shim-runc-v2 -namespace moby -id <hex><hex>', by: systemd, as: root}
      - run: runc --root /var/run/docker/runtime-runc/moby exec <hex>
      - run: curl -fsS http://localhost:8080/health
  server/compile:
    let: {job: <name>}
    events:
      - {start: bash /builds/<job>/ci/build.sh, by: runner}
      - run: git fetch --depth 1 origin
      - {http: 'https://github.example/<netbios>/<job>.git/info/refs', agent: git/2.43.0}
      - run: make -j4
      - run: gcc -O2 -o /tmp/<job> main.c
      - run: chmod +x /tmp/<job>
      - run: /tmp/<job> --self-test
      - run: rm -rf /tmp/<job>
  server/secret-scan:
    events: [{start: bash /builds/<name>/ci/lint.sh, by: runner}, run: 'grep -rIl -e password -e secret .', run: printenv]
  server/sql-job:
    events:
      - logon: service
      - {run: '"C:\Program Files\Microsoft SQL Server\160\DTS\Binn\DTExec.exe" /FILE D:\Jobs\<import|export|reconcile>.dtsx', by: scheduler}
      - {run: 'cmd.exe /c move D:\Transfer\in\*.csv D:\Transfer\done', by: last}
  server/java-report:
    events:
      - {run: '"C:\Program Files\Java\jdk-17\bin\java.exe" -jar D:\Reports\reports.jar', by: scheduler}
      - create: D:\Reports\out\<paper>.pdf
      - {run: 'cmd.exe /c dir D:\Reports\out', by: last}
  server/pool-recycles:
    events:
      - {run: 'C:\Windows\System32\inetsrv\appcmd.exe list wp', by: scheduler, as: system}
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\csc.exe" /noconfig /fullpaths @"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\Temporary ASP.NET Files\root\<hex>.cmdline"', by: w3wp.exe, as: apppool}
      - create: C:\Windows\Microsoft.NET\Framework64\v4.0.30319\Temporary ASP.NET Files\root\App_Web_<hex>.dll
  # To copy password hashes to the cloud takes the same right that a stolen replication does.
  server/syncs-passwords:
    events: [{security: 4662, ObjectServer: DS, AccessMask: '0x100', Properties: '{1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}'}]
  server/replicates:
    cast: {peer: domain_controller}
    events: [{connect: <peer>, port: 135, by: lsass.exe, as: system}, {connect: <peer>, port: 49667, by: lsass.exe, received: 30000}]

  server/look-around:
    events: [run: <whoami|id|w|last -n 5>, run: <ps aux|top -bn1|ip addr|lsblk>, run: <less /var/log/syslog|tail -n 100 /var/log/auth.log>]
  server/fetch-release:
    let: {archive: /tmp/<name>.tar.gz, page: 'https://github.example/<word>/releases/latest.tar.gz'}
    events: [run: wget -O <archive> <page>, {http: <page>, received: 9000000}, create: <archive>, run: sha256sum <archive>, run: sudo tar xzf <archive> -C /opt]
  server/edit-cron:
    events: [run: sudo vim /etc/cron.d/reports, {modify: /etc/cron.d/reports, wait: 40}]
  server/capture:
    events: [run: sudo tcpdump -c 200 -ni eth0 port 443]
  server/new-account:
    events: [run: sudo useradd --system <name>, modify: /etc/passwd, run: sudo chown -R <word> /opt/<word>]
  server/open-port:
    events: [run: sudo ufw allow <9100|8443>/tcp, run: sudo systemctl daemon-reload]
  server/find-large:
    events: [run: du -xh --max-depth 2 /var, run: find /var/log -size +100M, run: lsof +L1]
  server/decode-setting:
    events: [run: base64 -d, run: jq .database /opt/portal/settings.json]
  server/check-port:
    cast: {peer: linux_server}
    events: [run: nc -zv <peer> 5432, {connect: <peer>, port: 5432, sent: 1, received: 1}, run: dig <anywhere>]
