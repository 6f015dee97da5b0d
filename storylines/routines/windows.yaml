# What Windows and its agents do all day. The paths, keys and access masks are those seen in the Security Datasets of the
# Open Threat Research Forge.
format: 1
programs:
  SearchIndexer.exe: {command: C:\Windows\System32\SearchIndexer.exe /Embedding, description: Microsoft Windows Search Indexer,
    product: Windows® Search, starts: boot}
  windows/diagtrack: {command: C:\Windows\System32\svchost.exe -k utcsvc -p, starts: boot}
  windows/sysmain: {command: C:\Windows\System32\svchost.exe -k LocalSystemNetworkRestricted -p -s SysMain, starts: boot}

routines:
  - {steps: windows/machine-chatter, host: workstation, chatter: 820, at_night: true}
  - {steps: windows/session-chatter, host: workstation, chatter: 490}
  - {steps: windows/machine-chatter, host: &servers domain_controller | file_server | app_server | web_server, chatter: 350, at_night: true}
  - {steps: windows/upkeep, host: workstation, weight: 70, at_night: true}
  - {steps: windows/upkeep, host: *servers, weight: 60, at_night: true}
  - {steps: windows/defender-reads-lsass | windows/defender-updates | windows/defender-scans, host: workstation, needs: [defender], weight: 30, at_night: true}
  - {steps: windows/defender-reads-lsass | windows/defender-updates, host: *servers, weight: 30, at_night: true}
  - {steps: windows/policy-refresh, host: workstation | file_server | app_server | web_server, weight: 30, at_night: true}
  - {steps: windows/stock-by-script | windows/stock-by-wmic | windows/compliance-check, host: workstation, needs: [fleetdesk], weight: 9, at_night: true}
  - {steps: windows/stock-by-script | windows/stock-by-wmic | windows/compliance-check, host: *servers, weight: 9, at_night: true}
  - {steps: windows/agent-reports, host: workstation, needs: [fleetdesk], at: hourly}
  - {steps: windows/agent-reports, host: workstation, needs: [fleetdesk], weight: 8, at_night: true}
  - {steps: windows/credentials-read | windows/service-logs-on | windows/groups-listed, host: workstation, chatter: 90, at_night: true}
  - {steps: windows/service-logs-on | windows/groups-listed, host: *servers, chatter: 60, at_night: true}
  - {steps: windows/finds-controller | windows/reads-policy, host: workstation, chatter: 40}
  - {steps: windows/lookup-fails, host: workstation, weight: 40, at_night: true}
  - {steps: windows/program-crashes | windows/trusted-installer, host: workstation, weight: 2}

parts:
  windows/machine-chatter:
    - windows/wmi-query | windows/wmi-query | windows/service-checks | windows/service-checks | windows/task-runs |
      windows/search-indexes | windows/prefetch | windows/telemetry | windows/service-wakes | windows/network-state |
      windows/certificate-stores | windows/memory-survey | windows/policy-read
  windows/session-chatter:
    - windows/shell-remembers | windows/broker-starts | windows/background-task |
      windows/thumbnail | windows/start-menu | windows/smartscreen | windows/window-closes | windows/file-types
  windows/upkeep:
    - windows/update-check | windows/appraiser | windows/time-sync | windows/licence-check | windows/certificate-check |
      windows/device-census | windows/native-images | windows/disk-tidy | windows/device-registration | windows/error-upload

steps:
  windows/wmi-query:
    events:
      - {run: 'C:\Windows\system32\wbem\wmiprvse.exe -secured -Embedding', image: 'C:\Windows\System32\wbem\WmiPrvSE.exe', by: dcom, as: system}
      - load: C:\Windows\System32\wbem\fastprox.dll
      - load: C:\Windows\System32\wbem\wbemsvc.dll
      - load: C:\Windows\System32\wbem\wmiutils.dll
      - load: C:\Windows\System32\wbem\cimwin32.dll
      - load: C:\Windows\System32\framedynos.dll
      - {pipe: '\wkssvc', end: client, times: 3}
      - {access: winlogon.exe, rights: '0x1410', through: &wmi 'wbem\cimwin32.dll'}
      - {access: lsass.exe, rights: '0x1410', through: *wmi}
      - {access: dcom, rights: '0x1410', through: *wmi}
      - {access: scheduler, rights: '0x1410', through: *wmi}
      - {access: spoolsv.exe, rights: '0x1410', through: *wmi}
  windows/service-checks:
    events:
      - {access: scheduler, by: lsass.exe, as: system, through: lsasrv.dll}
      - {access: scheduler, by: lsass.exe, rights: '0x1478', through: lsasrv.dll}
      - {access: windows/diagtrack, by: dcom, through: lsm.dll, times: 4}
      - {access: <lsass|winlogon>.exe, by: dcom, through: lsm.dll, times: 3}
  windows/memory-survey:
    events:
      - {access: <dcom|scheduler|bits|spoolsv.exe|SearchIndexer.exe|windows/diagtrack|winlogon.exe>, by: windows/sysmain, as: system,
         rights: '0x<3000|3000|2000>', through: sysmain.dll, times: 10}
  windows/task-runs:
    let:
      task: 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Schedule\TaskCache\Tasks\{<3F1A6C52-8B0D-4E97-A2C4-71D95E08B3F6|C87D20E4-19AF-4B63-9E51-0A4F6D2B87C9|5E94B7A1-D630-42F8-B71C-E3082A59CD14>}'
    events:
      - {registry: '<task>\DynamicInfo', value: Binary Data, by: scheduler, as: system}
      - {run: '<taskhostw.exe|taskhostw.exe|taskhostw.exe SYSTEM|taskhostw.exe -RegisterDevice -Periodic|taskhostw.exe Logon>', by: scheduler}
      - load: C:\Windows\System32\sechost.dll
      - load: C:\Windows\System32\<dimsjob|pautoenr|wdi>.dll
      - {registry: '<task>\DynamicInfo', value: Binary Data, by: scheduler, wait: 4}
  windows/search-indexes:
    let: {serial: <3|7|12|18|26|41>}
    events:
      - {run: '"C:\Windows\system32\SearchProtocolHost.exe" Global\UsGthrFltPipeMssGthrPipe<serial>_ Global\UsGthrCtrlFltPipeMssGthrPipe<serial> 1 -2147483646 "Software\Microsoft\Windows Search" "Mozilla/4.0 (compatible; MSIE 6.0; Windows NT; MS Search 4.0 Robot)" "C:\ProgramData\Microsoft\Search\Data\Temp\usgthrsvc" "DownLevelDaemon" ',
         image: 'C:\Windows\System32\SearchProtocolHost.exe', by: SearchIndexer.exe, as: system}
      - load: C:\Windows\System32\ntdll.dll
      - load: C:\Windows\System32\kernel32.dll
      - load: C:\Windows\System32\KernelBase.dll
      - load: C:\Windows\System32\msvcrt.dll
      - load: C:\Windows\System32\combase.dll
      - load: C:\Windows\System32\tquery.dll
      - load: C:\Windows\System32\mssprxy.dll
      - {run: '"C:\Windows\system32\SearchFilterHost.exe" 0 <776 780 788 8192 784|796 800 808 8192 804|768 772 780 8192 776> ',
         image: 'C:\Windows\System32\SearchFilterHost.exe', by: SearchIndexer.exe}
  windows/prefetch:
    events:
      - {create: 'C:\Windows\Prefetch\<TASKHOSTW.EXE-3E0B74C8|WMIPRVSE.EXE-1628051C|CONHOST.EXE-1F3E9D7E|DLLHOST.EXE-5E46FA0D|RUNTIMEBROKER.EXE-72C0C855>.pf', by: windows/sysmain, as: system}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Notifications\Data\<418A073AA3BC3475|41871D20A3BC1475|41C64E6DA3BC6075>', value: Binary Data, by: dcom, times: 3}
  windows/telemetry:
    let: {key: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Diagnostics\DiagTrack'}
    events:
      - {registry: <key>, change: create, by: windows/diagtrack, as: system, times: 2}
      - {registry: '<key>\SettingsRequests', change: create, by: windows/diagtrack, times: 3}
      - {registry: '<key>\HeartBeats\Default', change: create, by: windows/diagtrack}
      - {registry: '<key>\HeartBeats\Default\<EventsUploaded|VortexHttpAttempts>', value: 'DWORD (0x000000<00|00|01|04|1c>)', by: windows/diagtrack}
      - {registry: <key>, change: create, by: windows/diagtrack}
      - {registry: '<key>\LastSuccessfulUploadTime', value: 'QWORD (0x01db<hex.short>-0x<hex>)', by: windows/diagtrack}
  windows/service-wakes:
    events:
      - {run: 'C:\Windows\system32\svchost.exe -k <netsvcs -p -s wlidsvc|wsappx -p -s AppXSvc|LocalSystemNetworkRestricted -p -s WdiSystemHost|netsvcs -p -s NetSetupSvc|wsappx -p -s ClipSVC|netsvcs -p -s DsmSvc>',
         image: 'C:\Windows\System32\svchost.exe', by: services.exe, as: system}
      - load: C:\Windows\System32\ntdll.dll
      - load: C:\Windows\System32\kernel32.dll
      - load: C:\Windows\System32\KernelBase.dll
      - load: C:\Windows\System32\sechost.dll
      - load: C:\Windows\System32\rpcrt4.dll
      - load: C:\Windows\System32\ucrtbase.dll
      - load: C:\Windows\System32\combase.dll
      - load: C:\Windows\System32\wldp.dll
      - load: C:\Windows\System32\<profapi|userenv|bcrypt>.dll
  windows/policy-read:
    events:
      - {load: &policy 'C:\Windows\System32\policymanager.dll', by: windows/diagtrack, as: system}
      - {load: 'C:\Windows\System32\msvcp110_win.dll', by: windows/diagtrack}
      - {load: *policy, by: windows/diagtrack, times: 7}
  windows/network-state:
    events:
      - {registry: 'HKLM\System\CurrentControlSet\Services\Tcpip\Parameters', change: create, by: bits, as: system, times: 8}
      - {registry: 'HKU\.DEFAULT\Software\Microsoft\Windows\CurrentVersion\Internet Settings\Connections', change: create, by: bits, times: 2}
  # To check a signature, Windows opens each store of certificates, and makes its keys if they are missing.
  windows/certificate-stores:
    let: {store: <Disallowed|Root|CA|TrustedPeople|trust>}
    events:
      - {registry: 'HKLM\SOFTWARE\Microsoft\SystemCertificates\<store>', change: create, by: windows/diagtrack, as: system, times: 2}
      - {registry: 'HKLM\SOFTWARE\Microsoft\SystemCertificates\<store>\Certificates', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\SystemCertificates\<store>\CRLs', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\SystemCertificates\<store>\CTLs', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Policies\Microsoft\SystemCertificates\<store>', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Policies\Microsoft\SystemCertificates\<store>\Certificates', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Policies\Microsoft\SystemCertificates\<store>\CRLs', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Policies\Microsoft\SystemCertificates\<store>\CTLs', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\EnterpriseCertificates\<store>', change: create, by: windows/diagtrack, times: 2}
      - {registry: 'HKLM\SOFTWARE\Microsoft\EnterpriseCertificates\<store>\Certificates', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\EnterpriseCertificates\<store>\CRLs', change: create, by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\EnterpriseCertificates\<store>\CTLs', change: create, by: windows/diagtrack}

  windows/credentials-read:
    events:
      - {run: 'C:\Windows\System32\svchost.exe -k netsvcs -p -s TokenBroker', by: services.exe}
      - {security: 5379, TargetName: 'WindowsLive:target=virtualapp/didlogical', CountOfCredentialsReturned: '0', ReturnCode: &not_found '3221226021'}
      - {security: 5379, TargetName: 'MicrosoftAccount:user=<user.mail>', CountOfCredentialsReturned: '0', ReturnCode: *not_found, times: 2}
      - {security: 5379, TargetName: 'WindowsLive:(<token|cert>):name=<user.mail>;serviceuri=*', CountOfCredentialsReturned: '0', ReturnCode: *not_found, times: 7}
  windows/service-logs-on:
    events: [{logon: service, as: system}]
  windows/groups-listed:
    events:
      - {logon: service, as: system}
      - {run: 'C:\Windows\system32\vssvc.exe', by: services.exe}
      - &administrators {security: 4799, TargetUserName: Administrators}
      - &operators {security: 4799, TargetUserName: Backup Operators}
      - *administrators
      - *operators
      - *administrators
      - *operators
  windows/finds-controller:
    events:
      - {resolve: '_ldap._tcp.Default-First-Site-Name._sites.dc._msdcs.<domain>', type: SRV, by: lsass.exe, as: system}
      - {connect: <dc>, port: 135, by: lsass.exe, sent: 500, received: 400}
      - {connect: <dc>, port: 49667, by: lsass.exe, sent: 2800, received: 1100}
      - {connect: <dc>, port: 88, by: lsass.exe, sent: 1700, received: 1700, times: 2}
      - {connect: <dc>, port: 389, by: lsass.exe, sent: 2500, received: 3400}
  windows/reads-policy:
    events:
      - {connect: <dc>, port: 445, by: scheduler}
      - {logon: network, on: <dc>}
      - {security: 5140, ShareName: '\\*\SYSVOL', ShareLocalPath: &sysvol '\??\C:\Windows\SYSVOL\sysvol', IpAddress: <origin.address>}
      - {security: 5145, ShareName: '\\*\SYSVOL', ShareLocalPath: *sysvol, IpAddress: <origin.address>,
         RelativeTargetName: '<domain>\Policies\{31B2F340-016D-11D2-945F-00C04FB984F9}\gpt.ini'}
      - {logoff: session, wait: 10}

  windows/shell-remembers:
    let: {key: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer'}
    events:
      - {access: <chrome.exe|OUTLOOK.EXE>, through: twinui.pcshell.dll, times: 3}
      - {registry: '<key>\UserAssist\{CEBFF5CD-ACE2-4F4F-9178-9926F41749EA}\Count\<Puebzr|Zvpebfbsg.Jvaqbjf.Rkcybere>', value: Binary Data}
      - {registry: '<key>\UserAssist\{CEBFF5CD-ACE2-4F4F-9178-9926F41749EA}\Count\HRZR_PGYFRFFVBA', value: Binary Data}
      - {registry: '<key>\FeatureUsage\AppSwitched', change: create}
      - {registry: '<key>\FeatureUsage\AppSwitched\<Chrome|Microsoft.Office.OUTLOOK.EXE.15|Microsoft.Windows.Explorer>', value: 'DWORD (0x00000<0|1|2><1|4|7|a|d><0|3|6|9|c|f>)'}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\Capabilities', change: create, times: 2}
  windows/window-closes:
    let: {key: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\SessionInfo\1\ApplicationViewManagement\W32:00000000000<2|3|5|A|D>0<1|2|3|4><0|5|8|B|E><2|6|A|C>'}
    events:
      - {registry: <key>, change: create}
      - {registry: '<key>\VirtualDesktop', value: Binary Data}
      - {registry: 'HKCU_Classes\Local Settings\Software\Microsoft\Windows\Shell\BagMRU', change: create, times: 2}
      - {registry: 'HKCU_Classes\Local Settings\Software\Microsoft\Windows\Shell\BagMRU\NodeSlots', value: Binary Data}
      - {registry: 'HKCU_Classes\Local Settings\Software\Microsoft\Windows\Shell\BagMRU\MRUListEx', value: Binary Data}
      - {registry: <key>, change: delete_key, wait: 25}
  windows/file-types:
    events:
      - {registry: HKCR, change: create, times: 5}
      - {registry: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\FileExts', change: create}
      - {registry: 'HKLM\SOFTWARE\RegisteredApplications', change: create}
      - {registry: 'HKCU\SOFTWARE\RegisteredApplications', change: create}
      - {registry: HKCR, change: create, times: 6}
  windows/broker-starts:
    events:
      - {run: 'C:\Windows\System32\<RuntimeBroker|RuntimeBroker|RuntimeBroker|CompPkgSrv|ApplicationFrameHost>.exe -Embedding', by: dcom}
      - load: C:\Windows\System32\SHCore.dll
      - load: C:\Windows\System32\<windows.storage|twinapi.appcore|WinTypes>.dll
      - {access: explorer.exe, through: combase.dll, times: 2}
  windows/background-task:
    events:
      - {run: '"C:\Windows\system32\backgroundTaskHost.exe" -ServerName:<App.AppXmtcan0h2tfbfy7k9kn8hbxb6dmzz1zh0.mca|BackgroundTaskHost.WebAccountProvider>',
         image: 'C:\Windows\System32\backgroundTaskHost.exe', by: dcom}
      - load: C:\Windows\System32\twinapi.appcore.dll
      - load: C:\Windows\System32\biwinrt.dll
      - {registry: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\ContentDeliveryManager\Subscriptions\<338389|310093|353694>', change: create, times: 3}
  windows/thumbnail:
    events:
      - {run: 'C:\Windows\system32\DllHost.exe /Processid:{<AB8902B4-09CA-4BB6-B78D-A8F59079A8D5|3EB3C877-1F16-487C-9050-104DBCD66683>}',
         image: 'C:\Windows\System32\dllhost.exe', by: dcom}
      - load: C:\Windows\System32\user32.dll
      - load: C:\Windows\System32\win32u.dll
      - load: C:\Windows\System32\gdi32.dll
      - load: C:\Windows\System32\gdi32full.dll
      - load: C:\Windows\System32\msvcp_win.dll
      - load: C:\Windows\System32\imm32.dll
      - load: C:\Windows\System32\thumbcache.dll
      - load: C:\Windows\System32\propsys.dll
  windows/start-menu:
    events:
      - {run: '"C:\Windows\SystemApps\<Microsoft.Windows.Search_cw5n1h2txyewy\SearchApp|MicrosoftWindows.Client.CBS_cw5n1h2txyewy\TextInputHost|ShellExperienceHost_cw5n1h2txyewy\ShellExperienceHost|Microsoft.LockApp_cw5n1h2txyewy\LockApp>.exe" -ServerName:App.AppXw4k7rz2p9dmh1c6vq8tn3e5jfy0bxa2s.mca', by: dcom}
      - load: C:\Windows\System32\advapi32.dll
      - load: C:\Windows\System32\oleaut32.dll
      - load: C:\Windows\System32\Windows.UI.Xaml.dll
      - load: C:\Windows\System32\CoreMessaging.dll
      - load: C:\Windows\System32\dcomp.dll
  windows/smartscreen:
    events:
      - {run: 'C:\Windows\System32\<smartscreen|SecurityHealthHost|SystemSettingsBroker>.exe -Embedding', by: dcom}
      - {registry: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\Internet Settings\Connections', change: create, times: 4}
      - {registry: 'HKLM\System\CurrentControlSet\Services\Tcpip\Parameters', change: create, times: 4}

  windows/update-check:
    events:
      - {run: 'C:\Windows\system32\usoclient.exe StartScan', by: scheduler, as: system}
      - {run: 'C:\Windows\System32\MoUsoCoreWorker.exe -Embedding', by: dcom}
      - {http: 'https://fe3cr.delivery.windowsupdate.example/v6/ClientWebService/client.asmx', method: POST, agent: Windows-Update-Agent, received: 9000}
      - create: C:\Windows\SoftwareDistribution\DataStore\Logs\tmp.edb
  windows/appraiser:
    events:
      - {run: 'C:\Windows\system32\CompatTelRunner.exe -m:appraiser.dll -f:DoScheduledTelemetryRun', by: scheduler, as: system}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\AppCompatFlags\TargetVersionUpgradeExperienceIndicators\GE24H2\<UpgEx|GatedBlockId>', value: <Green|None>, times: 3}
  windows/time-sync:
    events: [{run: 'C:\Windows\system32\sc.exe start w32time task_started', by: scheduler, as: system}]
  windows/licence-check:
    events:
      - {run: 'C:\Windows\system32\sppsvc.exe', by: services.exe, as: system}
      - create: C:\Windows\System32\spp\store\2.0\data.dat.tmp
      - {run: 'C:\Windows\system32\SppExtComObj.exe -Embedding', by: dcom}
  windows/certificate-check:
    events: [{http: 'http://crl3.digicert.example/<hex><hex>.crl', by: lsass.exe, as: system, agent: Microsoft-CryptoAPI/10.0, status: 304, received: 300}]
  windows/device-census:
    events:
      - {run: 'C:\Windows\system32\devicecensus.exe', by: scheduler, as: system}
      - {http: 'https://v10.events.data.microsoft.example/OneCollector/1.0/', method: POST, sent: 6000, received: 200, agent: MSDW}
  windows/native-images:
    events:
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\NGenTask.exe" /RuntimeWide /StopEvent:<number.short>', by: scheduler, as: system}
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\ngen.exe" RemoveTaskDelayStartTrigger /LegacyServiceBehavior', by: last}
      - {registry: 'HKLM\SOFTWARE\Microsoft\.NETFramework\v2.0.50727\NGenService\State\LastSuccess', value: 'QWORD (0x08dd<hex.short>-0x<hex>)'}
  windows/disk-tidy:
    let: {folder: 'C:\Windows\Temp\<uuid.upper>'}
    events:
      - {run: 'C:\Windows\system32\cleanmgr.exe /autoclean /d C:', by: scheduler, as: system}
      - create: <folder>\DismHost.exe
      - {run: '<folder>\DismHost.exe {<uuid.upper>}', by: last}
      - delete: C:\Windows\Temp\<hex>.tmp
      - {run: 'C:\Windows\system32\defrag.exe -c -h -o -$', by: scheduler, wait: 20}
  windows/device-registration:
    events: [{run: 'C:\Windows\System32\dsregcmd.exe $(Arg0) $(Arg1) $(Arg2)', by: scheduler, as: system}]
  windows/error-upload:
    events:
      - {run: 'C:\Windows\system32\wermgr.exe -upload', by: scheduler, as: system}
      - create: C:\ProgramData\Microsoft\Windows\WER\Temp\<uuid>
  windows/trusted-installer:
    events:
      - {run: 'C:\Windows\servicing\TrustedInstaller.exe', by: services.exe, as: system}
      - {run: 'C:\Windows\winsxs\amd64_microsoft-windows-servicingstack_31bf3856ad364e35_10.0.19041.5071_none_e9312b0c42301f55\TiWorker.exe -Embedding', by: dcom}
      - {registry: 'HKLM\System\CurrentControlSet\Control\Session Manager\PendingFileRenameOperations', value: Binary Data}
  windows/program-crashes:
    events:
      - {run: 'C:\Windows\system32\WerFault.exe -u -p <number.short> -s <number.short>', by: chrome.exe}
      - {access: chrome.exe, rights: '0x1fffff', through: dbgcore.DLL}
      - create: <home>\AppData\Local\CrashDumps\chrome.exe.<number.short>.dmp
  windows/lookup-fails:
    events: [{resolve: '<wpad|isatap|printer|intranet-old>.<domain>', result: NXDOMAIN, by: scheduler, as: system, times: 2}]
  windows/policy-refresh:
    events:
      - {run: 'C:\Windows\system32\svchost.exe -k netsvcs -p -s gpsvc', by: services.exe, as: system}
      - {connect: <dc>, port: 389}
      - {connect: <dc>, port: 445, received: 40000}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Group Policy\State\Machine\Extension-List\{00000000-0000-0000-0000-000000000000}\EndTimeLo', value: 'DWORD (0x<hex>)'}

  windows/defender-reads-lsass:
    events: [{access: lsass.exe, by: MsMpEng.exe, as: system, rights: '0x<1000|1410|101000>'}]
  windows/defender-updates:
    let: {patch: 'C:\Windows\SoftwareDistribution\Download\Install\AM_Delta_Patch_1.421.<number.short>.0.exe'}
    events:
      - {run: '"C:\Program Files\Windows Defender\MpCmdRun.exe" SignatureUpdate -ScheduleJob -RestrictPrivileges', by: MsMpEng.exe, as: system}
      - {http: 'http://au.download.windowsupdate.example/d/msdownload/update/software/defu/<hex>', received: 900000, agent: Microsoft-Delivery-Optimization/10.1}
      - create: <patch>
      - {run: '<patch> WD /q', by: last}
      - {run: 'C:\Windows\system32\MpSigStub.exe /stub 1.1.24010.2001 /program <patch> WD /q', by: last}
  windows/defender-scans:
    events:
      - {run: '"C:\Program Files\Windows Defender\MpCmdRun.exe" Scan -ScheduleJob -ScanTrigger 55', by: scheduler, as: system}
      - {create: 'C:\ProgramData\Microsoft\Windows Defender\Scans\History\Results\Quick\{<uuid.upper>}', by: MsMpEng.exe, wait: 50}
  windows/agent-reports:
    events: [{http: 'https://fleetdesk.example/agent/poll?id=<hex>', by: provider-agent, as: system, received: 300, agent: FleetDesk/4.2}]
  windows/stock-by-script:
    events:
      - {run: 'powershell.exe -NoProfile -ExecutionPolicy Bypass -WindowStyle Hidden -EncodedCommand <encoded>', by: provider-agent, as: system}
      - script: 'Get-ItemProperty HKLM:\Software\Microsoft\Windows\CurrentVersion\Uninstall\* | Select-Object DisplayName, DisplayVersion | Format-Table'
      - script: 'Get-CimInstance Win32_QuickFixEngineering | Select-Object HotFixID, InstalledOn; $who = [System.Security.Principal.WindowsIdentity]::GetCurrent().Name'
      # PowerShell compiles these of its own whenever it formats an error.
      - script: '{ Set-StrictMode -Version 1; $_.PSMessageDetails }'
      - script: '{ Set-StrictMode -Version 1; $_.ErrorCategory_Message }'
      - script: '{ Set-StrictMode -Version 1; $_.OriginInfo }'
      - script: '$global:?'
      - create: C:\Windows\Temp\<hex>.cmdline
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\csc.exe" /noconfig /fullpaths @"C:\Windows\Temp\<hex>.cmdline"', by: last}
      - {run: 'C:\Windows\Microsoft.NET\Framework64\v4.0.30319\cvtres.exe /NOLOGO /READONLY /MACHINE:IX86 "/OUT:C:\Windows\Temp\RES<number.short>.tmp"', by: last}
  windows/stock-by-wmic:
    events:
      - {start: 'cmd.exe /c "C:\Program Files\FleetDesk\scripts\inventory.cmd"', by: provider-agent, as: system}
      - run: 'wmic.exe /namespace:\\root\SecurityCenter2 path AntiVirusProduct get displayName'
      - run: 'wmic.exe <qfe get HotFixID|csproduct get name|product get name,version|computersystem get model>'
      - run: <hostname.exe|whoami.exe|tasklist.exe /v|getmac.exe /fo csv|driverquery.exe /fo csv>
      - run: <fsutil.exe fsinfo drives|net.exe localgroup Administrators|quser.exe|netstat.exe -ano>
      - stop: shell
  windows/compliance-check:
    events:
      - {start: 'cscript.exe //nologo "C:\Program Files\FleetDesk\scripts\compliance.vbs"', by: provider-agent, as: system}
      - run: 'cmd.exe /c <manage-bde -status C:|netsh advfirewall show allprofiles|auditpol /get /category:*>'
      - run: 'reg.exe query "HKLM\SOFTWARE\Microsoft\<Cryptography" /v MachineGuid|Windows\CurrentVersion\Uninstall" /s>'
      - run: <manage-bde.exe -status|auditpol.exe /get /category:*|powercfg.exe /getactivescheme|secedit.exe /export /cfg C:\Windows\Temp\policy.inf>
      - {access: lsass.exe, by: provider-agent, rights: '0x1410'}
      - stop: shell
