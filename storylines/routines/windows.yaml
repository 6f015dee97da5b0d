# What Windows and its agents do all day. The paths, keys and access masks are those seen in the Security Datasets of the
# Open Threat Research Forge.
format: 1
programs:
  SearchIndexer.exe: {command: C:\Windows\System32\SearchIndexer.exe /Embedding, description: Microsoft Windows Search Indexer,
    product: Windows® Search, starts: boot}
  windows/diagtrack: {command: C:\Windows\System32\svchost.exe -k utcsvc -p, starts: boot}
  windows/sysmain: {command: C:\Windows\System32\svchost.exe -k LocalSystemNetworkRestricted -p -s SysMain, starts: boot}

routines:
  - {steps: windows/machine-chatter, host: workstation, chatter: 1300, at_night: true}
  - {steps: windows/session-chatter, host: workstation, chatter: 900}
  - {steps: windows/machine-chatter, host: &servers domain_controller | file_server | app_server | web_server, chatter: 700, at_night: true}
  - {steps: windows/upkeep, host: workstation, weight: 70, at_night: true}
  - {steps: windows/upkeep, host: *servers, weight: 60, at_night: true}
  - {steps: windows/defender-reads-lsass | windows/defender-updates | windows/defender-scans, host: workstation, needs: [defender], weight: 30, at_night: true}
  - {steps: windows/defender-reads-lsass | windows/defender-updates, host: *servers, weight: 30, at_night: true}
  - {steps: windows/policy-refresh, host: workstation | file_server | app_server | web_server, weight: 30, at_night: true}
  - {steps: windows/stock-by-script | windows/stock-by-wmic | windows/compliance-check, host: workstation, needs: [fleetdesk], weight: 9, at_night: true}
  - {steps: windows/stock-by-script | windows/stock-by-wmic | windows/compliance-check, host: *servers, weight: 9, at_night: true}
  - {steps: windows/agent-reports, host: workstation, needs: [fleetdesk], at: hourly}
  - {steps: windows/agent-reports, host: workstation, needs: [fleetdesk], weight: 8, at_night: true}
  - {steps: windows/lookup-fails, host: workstation, weight: 40, at_night: true}
  - {steps: windows/program-crashes | windows/trusted-installer, host: workstation, weight: 2}

parts:
  windows/machine-chatter:
    - windows/wmi-query | windows/wmi-query | windows/service-checks | windows/service-checks | windows/task-runs |
      windows/search-indexes | windows/prefetch | windows/telemetry | windows/service-wakes | windows/network-state
  windows/session-chatter:
    - windows/shell-remembers | windows/shell-remembers | windows/broker-starts | windows/background-task |
      windows/thumbnail | windows/start-menu | windows/smartscreen
  windows/upkeep:
    - windows/update-check | windows/appraiser | windows/time-sync | windows/licence-check | windows/certificate-check |
      windows/device-census | windows/native-images | windows/disk-tidy | windows/device-registration | windows/error-upload

steps:
  windows/wmi-query:
    events:
      - {run: 'C:\Windows\system32\wbem\wmiprvse.exe -secured -Embedding', by: dcom, as: system}
      - load: C:\Windows\System32\wbem\<cimwin32|wmiutils|fastprox|wbemsvc>.dll
      - load: C:\Windows\System32\<framedynos|policymanager|netapi32|wtsapi32>.dll
      - {pipe: '\<wkssvc|wkssvc|srvsvc|lsass>', end: client, times: 2}
      - {access: <lsass|winlogon|services>.exe, rights: '0x1400'}
  windows/service-checks:
    events:
      - {access: <lsass|services|winlogon>.exe, by: scheduler, as: system}
      - {access: dcom, by: lsass.exe, rights: '0x1000', times: 2}
      - {access: scheduler, by: services.exe, rights: '0x1000'}
      - {access: <lsass|services>.exe, by: dcom, rights: '0x<1000|3000|1400>', times: 2}
  windows/task-runs:
    let: {task: 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Schedule\TaskCache\Tasks\{<uuid.upper>}'}
    events:
      - {registry: '<task>\DynamicInfo', value: Binary Data, by: scheduler, as: system}
      - {run: '<taskhostw.exe|taskhostw.exe|taskhostw.exe SYSTEM|taskhostw.exe -RegisterDevice -Periodic|taskhostw.exe Logon>', by: scheduler}
      - load: C:\Windows\System32\<dimsjob|pautoenr|wdi|radarrs|MemoryDiagnostic>.dll
      - {registry: '<task>\DynamicInfo', value: Binary Data, by: scheduler, wait: 4}
  windows/search-indexes:
    let: {serial: <number.short>}
    events:
      - {run: '"C:\Windows\system32\SearchProtocolHost.exe" Global\UsGthrFltPipeMssGthrPipe<serial>_ Global\UsGthrCtrlFltPipeMssGthrPipe<serial> 1 -2147483646 "Software\Microsoft\Windows Search"',
         by: SearchIndexer.exe, as: system}
      - load: C:\Windows\System32\<tquery|mssprxy|mssph>.dll
      - {run: '"C:\Windows\system32\SearchFilterHost.exe" 0 <776 780 788|796 800 808|768 772 780> 8192 <784|804|776>', by: SearchIndexer.exe}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows Search\Gather\Windows\SystemIndex\<NewCrawlNumber|CheckPointNumber>', value: 'DWORD (0x0000<number.short>)', by: SearchIndexer.exe}
  windows/prefetch:
    events:
      - {create: 'C:\Windows\Prefetch\<TASKHOSTW.EXE-3E0B74C8|WMIPRVSE.EXE-1628051C|CONHOST.EXE-1F3E9D7E|DLLHOST.EXE-5E46FA0D|RUNTIMEBROKER.EXE-72C0C855>.pf', by: windows/sysmain, as: system, times: 2}
      - {create: 'C:\Windows\ServiceState\EventLog\Data\lastalive<0|1>.dat', by: scheduler}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Notifications\Data\<418A073AA3BC3475|41871D20A3BC1475|41C64E6DA3BC6075>', value: Binary Data, by: dcom, times: 3}
  windows/telemetry:
    events:
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Diagnostics\DiagTrack\<HeartBeats\Default|SettingsRequests|Tenants\P-ARIA>', change: create, by: windows/diagtrack, as: system, times: 2}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Diagnostics\DiagTrack\<LastSuccessfulUploadTime|LastSuccessfulNormalUploadTime>', value: 'QWORD (0x01db<number.short>-0x<hex>)', by: windows/diagtrack}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\VFUProvider\StartTime', value: 'QWORD (0x01db<number.short>-0x<hex>)', by: windows/diagtrack}
  windows/service-wakes:
    events:
      - {run: 'C:\Windows\system32\svchost.exe -k <netsvcs -p -s wlidsvc|wsappx -p -s AppXSvc|LocalSystemNetworkRestricted -p -s WdiSystemHost|netsvcs -p -s NetSetupSvc|wsappx -p -s ClipSVC|netsvcs -p -s DsmSvc>',
         by: services.exe, as: system}
      - {load: 'C:\Windows\System32\<policymanager|msvcp110_win|wldp|profapi|userenv>.dll', times: 2}
      - {registry: 'HKU\.DEFAULT\Software\Microsoft\IdentityCRL\ExtendedProperties\LID', value: '0018<hex.upper>C4A1'}
  windows/network-state:
    events:
      - {registry: 'HKLM\System\CurrentControlSet\Services\Tcpip\Parameters', change: create, by: scheduler, as: system, times: 3}
      - {registry: 'HKLM\System\CurrentControlSet\Services\W32Time\SecureTimeLimits\<SecureTimeHigh|SecureTimeEstimated|SecureTimeLow>', value: 'QWORD (0x01db<number.short>-0x<hex>)', by: lsass.exe, times: 2}

  windows/shell-remembers:
    events:
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\UserAssist\{CEBFF5CD-ACE2-4F4F-9178-9926F41749EA}\Count\<HRZR_PGYFRFFVBA|Puebzr|Zvpebfbsg.Jvaqbjf.Rkcybere>', value: Binary Data, times: 2}
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\SessionInfo\1\ApplicationViewManagement\W32:0000000000<number>', change: create}
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\FeatureUsage\AppSwitched\<Chrome|Microsoft.Office.OUTLOOK.EXE.15|Microsoft.Windows.Explorer>', value: 'DWORD (0x0000<number.short>)'}
      - {registry: 'HKCU_Classes\Local Settings\Software\Microsoft\Windows\Shell\BagMRU\<NodeSlots|MRUListEx>', value: Binary Data, times: 2}
  windows/broker-starts:
    events:
      - {run: 'C:\Windows\System32\<RuntimeBroker|RuntimeBroker|CompPkgSrv|ApplicationFrameHost>.exe -Embedding', by: dcom}
      - {load: 'C:\Windows\System32\<windows.storage|twinapi.appcore|OneCoreUAPCommonProxyStub|WinTypes>.dll', times: 2}
      - {access: explorer.exe, rights: '0x<1000|40>'}
  windows/background-task:
    events:
      - {run: '"C:\Windows\system32\backgroundTaskHost.exe" -ServerName:<App.AppXmtcan0h2tfbfy7k9kn8hbxb6dmzz1zh0.mca|BackgroundTaskHost.WebAccountProvider>', by: dcom}
      - load: C:\Windows\System32\<biwinrt|Windows.ApplicationModel|mrmcorer>.dll
      - {registry: 'HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\ContentDeliveryManager\Subscriptions\<338389|310093|353694>\LastAccessed', value: 'QWORD (0x01db<number.short>-0x<hex>)', times: 2}
  windows/thumbnail:
    events:
      - {run: 'C:\Windows\system32\DllHost.exe /Processid:{<AB8902B4-09CA-4BB6-B78D-A8F59079A8D5|3EB3C877-1F16-487C-9050-104DBCD66683>}', by: dcom}
      - load: C:\Windows\System32\<thumbcache|propsys|WindowsCodecs>.dll
      - {create: '<home>\AppData\Roaming\Microsoft\Windows\Recent\<paper>.lnk', by: explorer.exe}
  windows/start-menu:
    events:
      - {run: 'C:\Windows\SystemApps\<MicrosoftWindows.Client.CBS_cw5n1h2txyewy\SearchHost|MicrosoftWindows.Client.CBS_cw5n1h2txyewy\TextInputHost|ShellExperienceHost_cw5n1h2txyewy\ShellExperienceHost|Microsoft.LockApp_cw5n1h2txyewy\LockApp>.exe -ServerName:App.AppX<hex>.mca', by: dcom}
      - load: C:\Windows\System32\<Windows.UI.Xaml|dcomp|CoreMessaging>.dll
      - {registry: 'HKCU\SOFTWARE\Microsoft\Input\TypingInsights\Insights', value: Binary Data}
  windows/smartscreen:
    events:
      - {run: 'C:\Windows\System32\<smartscreen|SecurityHealthHost|SystemSettingsBroker>.exe -Embedding', by: dcom}
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings\<Connections|ZoneMap>', change: create, times: 2}

  windows/update-check:
    events:
      - {run: 'C:\Windows\system32\usoclient.exe StartScan', by: scheduler, as: system}
      - {run: 'C:\Windows\System32\MoUsoCoreWorker.exe -Embedding', by: dcom}
      - {http: 'https://windowsupdate.example/v6/ClientWebService/client.asmx', method: POST, agent: Windows-Update-Agent, received: 9000}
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
    events: [{http: 'http://digicert.example/<hex><hex>.crl', by: lsass.exe, as: system, agent: Microsoft-CryptoAPI/10.0, status: 304, received: 300}]
  windows/device-census:
    events:
      - {run: 'C:\Windows\system32\devicecensus.exe', by: scheduler, as: system}
      - {http: 'https://microsoft.example/OneCollector/1.0/', method: POST, sent: 6000, received: 200, agent: MSDW}
  windows/native-images:
    events:
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\NGenTask.exe" /RuntimeWide /StopEvent:<number.short>', by: scheduler, as: system}
      - {run: '"C:\Windows\Microsoft.NET\Framework64\v4.0.30319\ngen.exe" RemoveTaskDelayStartTrigger /LegacyServiceBehavior', by: last}
      - {registry: 'HKLM\SOFTWARE\Microsoft\.NETFramework\v2.0.50727\NGenService\State\LastSuccess', value: 'QWORD (0x08dd<number.short>-0x<hex>)'}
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
      - {run: 'C:\Windows\winsxs\amd64_microsoft-windows-servicingstack_31bf3856ad364e35_10.0.22621.4460_none_e9312b0c42301f55\TiWorker.exe -Embedding', by: dcom}
      - {registry: 'HKLM\System\CurrentControlSet\Control\Session Manager\PendingFileRenameOperations', value: Binary Data}
  windows/program-crashes:
    events:
      - {run: 'C:\Windows\system32\WerFault.exe -u -p <number.short> -s <number.short>', by: chrome.exe}
      - {access: chrome.exe, rights: '0x1FFFFF', through: dbgcore.DLL}
      - create: <home>\AppData\Local\CrashDumps\chrome.exe.<number.short>.dmp
  windows/lookup-fails:
    events: [{resolve: '<wpad|isatap|printer|intranet-old>.<domain>', result: NXDOMAIN, by: scheduler, as: system}]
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
      - {http: 'http://windowsupdate.example/d/msdownload/update/software/defu/<hex>', received: 900000, agent: Microsoft-Delivery-Optimization/10.1}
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
