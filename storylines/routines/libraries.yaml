# What Windows' libraries and background programs say of themselves, and what those programs load as they start.
format: 1
programs:
  taskhostw.exe:
    command: C:\Windows\System32\taskhostw.exe
    description: Host Process for Windows Tasks
    lingers: true
    loads: &com_server
      - C:\Windows\System32\ntdll.dll
      - C:\Windows\System32\kernel32.dll
      - C:\Windows\System32\KernelBase.dll
      - C:\Windows\System32\ucrtbase.dll
      - C:\Windows\System32\combase.dll
      - C:\Windows\System32\rpcrt4.dll
      - C:\Windows\System32\kernel.appcore.dll
      - C:\Windows\System32\msvcrt.dll
      - C:\Windows\System32\bcryptprimitives.dll
      - C:\Windows\System32\clbcatq.dll
  RuntimeBroker.exe: {command: C:\Windows\System32\RuntimeBroker.exe -Embedding, description: Runtime Broker, lingers: true, loads: *com_server}
  backgroundTaskHost.exe: {command: C:\Windows\System32\backgroundTaskHost.exe, description: Background Task Host, lingers: true,
    loads: *com_server}
  smartscreen.exe: {command: C:\Windows\System32\smartscreen.exe -Embedding, description: Windows Defender SmartScreen, lingers: true}
  SearchProtocolHost.exe: {command: C:\Windows\System32\SearchProtocolHost.exe, description: Microsoft Windows Search Protocol Host,
    product: Windows® Search, version: &search 7.0.19041.4355 (WinBuild.160101.0800), lingers: true}
  SearchFilterHost.exe: {command: C:\Windows\System32\SearchFilterHost.exe, description: Microsoft Windows Search Filter Host,
    product: Windows® Search, version: *search, lingers: true}
  CompPkgSrv.exe: {command: C:\Windows\System32\CompPkgSrv.exe, description: Component Package Support Server}
  ApplicationFrameHost.exe: {command: C:\Windows\System32\ApplicationFrameHost.exe, description: Application Frame Host}
  SecurityHealthHost.exe: {command: C:\Windows\System32\SecurityHealthHost.exe, description: Windows Security Health Host}
  SystemSettingsBroker.exe: {command: C:\Windows\System32\SystemSettingsBroker.exe, description: System Settings Broker}
  usoclient.exe: {command: C:\Windows\System32\usoclient.exe, description: UsoClient, original: UsoClient}
  MoUsoCoreWorker.exe: {command: C:\Windows\System32\MoUsoCoreWorker.exe, description: MoUSO Core Worker Process}
  CompatTelRunner.exe: {command: C:\Windows\System32\CompatTelRunner.exe, description: Microsoft Compatibility Telemetry}
  sppsvc.exe: {command: C:\Windows\System32\sppsvc.exe, description: Microsoft Software Protection Platform Service}
  SppExtComObj.exe: {command: C:\Windows\System32\SppExtComObj.exe, description: KMS Connection Broker}
  devicecensus.exe: {command: C:\Windows\System32\devicecensus.exe, description: Device Census, original: DeviceCensus.exe}
  dsregcmd.exe: {command: C:\Windows\System32\dsregcmd.exe, description: DSREG commandline tool}
  wermgr.exe: {command: C:\Windows\System32\wermgr.exe, description: Windows Problem Reporting, original: WerMgr}
  WerFault.exe: {command: C:\Windows\System32\WerFault.exe, description: Windows Problem Reporting}
  LogonUI.exe: {command: C:\Windows\System32\LogonUI.exe, description: Windows Logon User Interface Host, original: logonui.exe}
  notepad.exe: {command: C:\Windows\System32\notepad.exe, description: Notepad, original: NOTEPAD.EXE}

  ntdll.dll: {command: C:\Windows\System32\ntdll.dll, description: NT Layer DLL}
  kernel32.dll: {command: C:\Windows\System32\kernel32.dll, description: Windows NT BASE API Client DLL, original: kernel32}
  KernelBase.dll: {command: C:\Windows\System32\KernelBase.dll, description: Windows NT BASE API Client DLL, original: Kernelbase.dll}
  ucrtbase.dll: {command: C:\Windows\System32\ucrtbase.dll, description: Microsoft® C Runtime Library}
  msvcp_win.dll: {command: C:\Windows\System32\msvcp_win.dll, description: Microsoft® C Runtime Library}
  msvcp110_win.dll: {command: C:\Windows\System32\msvcp110_win.dll, description: Microsoft® STL110 C++ Runtime Library}
  msvcrt.dll: {command: C:\Windows\System32\msvcrt.dll, description: Windows NT CRT DLL, version: 7.0.19041.3636 (WinBuild.160101.0800)}
  combase.dll: {command: C:\Windows\System32\combase.dll, description: Microsoft COM for Windows, original: COMBASE.DLL}
  rpcrt4.dll: {command: C:\Windows\System32\rpcrt4.dll, description: Remote Procedure Call Runtime}
  kernel.appcore.dll: {command: C:\Windows\System32\kernel.appcore.dll, description: AppModel API Host}
  bcryptprimitives.dll: {command: C:\Windows\System32\bcryptprimitives.dll, description: Windows Cryptographic Primitives Library}
  bcrypt.dll: {command: C:\Windows\System32\bcrypt.dll, description: Windows Cryptographic Primitives Library}
  clbcatq.dll: {command: C:\Windows\System32\clbcatq.dll, description: COM+ Configuration Catalog, original: CLBCATQ.DLL, version: 2001.12.10941.16384 (WinBuild.160101.0800)}
  sechost.dll: {command: C:\Windows\System32\sechost.dll, description: Host for SCM/SDDL/LSA Lookup APIs}
  advapi32.dll: {command: C:\Windows\System32\advapi32.dll, description: Advanced Windows 32 Base API}
  oleaut32.dll: {command: C:\Windows\System32\oleaut32.dll, description: OLEAUT32.DLL, original: OLEAUT32.DLL}
  user32.dll: {command: C:\Windows\System32\user32.dll, description: Multi-User Windows USER API Client DLL, original: user32}
  win32u.dll: {command: C:\Windows\System32\win32u.dll, description: Win32u, original: Win32u.DLL}
  gdi32.dll: {command: C:\Windows\System32\gdi32.dll, description: GDI Client DLL, original: gdi32}
  gdi32full.dll: {command: C:\Windows\System32\gdi32full.dll, description: GDI Client DLL, original: gdi32}
  imm32.dll: {command: C:\Windows\System32\imm32.dll, description: Multi-User Windows IMM32 API Client DLL, original: imm32}
  SHCore.dll: {command: C:\Windows\System32\SHCore.dll, description: SHCORE}
  policymanager.dll: {command: C:\Windows\System32\policymanager.dll, description: Policy Manager DLL, original: PolicyManager.dll}
  wldp.dll: {command: C:\Windows\System32\wldp.dll, description: Windows Lockdown Policy}
  profapi.dll: {command: C:\Windows\System32\profapi.dll, description: User Profile Basic API, original: PROFAPI.DLL}
  userenv.dll: {command: C:\Windows\System32\userenv.dll, description: Userenv}
  amsi.dll: {command: C:\Windows\System32\amsi.dll, description: Anti-Malware Scan Interface}
  framedynos.dll: {command: C:\Windows\System32\framedynos.dll, description: WMI SDK Provider Framework, original: framedyn.dll}
  cimwin32.dll: {command: C:\Windows\System32\wbem\cimwin32.dll, description: WMI Win32 Provider}
  fastprox.dll: {command: C:\Windows\System32\wbem\fastprox.dll, description: WMI Custom Marshaller}
  wbemsvc.dll: {command: C:\Windows\System32\wbem\wbemsvc.dll, description: WMI}
  wmiutils.dll: {command: C:\Windows\System32\wbem\wmiutils.dll, description: WMI}
  wbemprox.dll: {command: C:\Windows\System32\wbem\wbemprox.dll, description: WMI}
  dimsjob.dll: {command: C:\Windows\System32\dimsjob.dll, description: DIMS Job DLL}
  pautoenr.dll: {command: C:\Windows\System32\pautoenr.dll, description: Auto Enrollment DLL}
  wdi.dll: {command: C:\Windows\System32\wdi.dll, description: Windows Diagnostic Infrastructure}
  tquery.dll: {command: C:\Windows\System32\tquery.dll, description: Microsoft Tripoli Query, version: 7.0.19041.4355 (WinBuild.160101.0800)}
  mssprxy.dll: {command: C:\Windows\System32\mssprxy.dll, description: Microsoft Search Proxy, version: 7.0.19041.4355 (WinBuild.160101.0800)}
  windows.storage.dll: {command: C:\Windows\System32\windows.storage.dll, description: Microsoft WinRT Storage API, original: Windows.Storage.dll}
  twinapi.appcore.dll: {command: C:\Windows\System32\twinapi.appcore.dll, description: twinapi.appcore}
  WinTypes.dll: {command: C:\Windows\System32\WinTypes.dll, description: Windows Base Types DLL}
  biwinrt.dll: {command: C:\Windows\System32\biwinrt.dll, description: Windows Background Broker Infrastructure}
  thumbcache.dll: {command: C:\Windows\System32\thumbcache.dll, description: Microsoft Thumbnail Cache}
  propsys.dll: {command: C:\Windows\System32\propsys.dll, description: Microsoft Property System, version: 7.0.19041.4355 (WinBuild.160101.0800)}
  Windows.UI.Xaml.dll: {command: C:\Windows\System32\Windows.UI.Xaml.dll, description: Windows.UI.Xaml dll}
  dcomp.dll: {command: C:\Windows\System32\dcomp.dll, description: Microsoft DirectComposition Library}
  CoreMessaging.dll: {command: C:\Windows\System32\CoreMessaging.dll, description: Microsoft CoreMessaging Dll}
  clr.dll: {command: C:\Windows\Microsoft.NET\Framework64\v4.0.30319\clr.dll, product: Microsoft® .NET Framework,
    description: Microsoft .NET Runtime Common Language Runtime - WorkStation, version: '4.8.9282.0 built by: NET481REL1LAST_C'}
  chrome_elf.dll: {command: '"C:\Program Files\Google\Chrome\Application\131.0.6778.205\chrome_elf.dll"', description: Google Chrome,
    product: Google Chrome, company: Google LLC, version: 131.0.6778.205}
  ai.exe: {command: '"C:\Program Files\Microsoft Office\root\vfs\ProgramFilesCommonX64\Microsoft Shared\Office16\ai.exe"', product: Artificial Intelligence,
    description: Artificial Intelligence (AI) Host, company: Microsoft Corporation, version: 0.14.12.0, lingers: true}
  FileCoAuth.exe: {command: '"C:\Program Files\Microsoft OneDrive\24.226.1110.0004\FileCoAuth.exe"', product: Microsoft OneDrive,
    description: Microsoft OneDrive File Co-Authoring Executable, company: Microsoft Corporation, version: 24.226.1110.0004, lingers: true}
