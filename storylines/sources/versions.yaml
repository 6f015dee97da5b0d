# What files say of themselves where `programs` does not. These are model-written, from knowledge of the real files.

# By the start of a path below Program Files: the product, its maker and its version. The first that fits counts.
products:
  Windows Defender\: [Microsoft® Windows® Operating System, &microsoft Microsoft Corporation, 4.18.24090.11]
  Microsoft Office\: [Microsoft Office, *microsoft, &office 16.0.18227.20162]
  Common Files\Microsoft Shared\: [Microsoft Office, *microsoft, *office]
  Microsoft OneDrive\: [Microsoft OneDrive, *microsoft, 24.226.1110.0004]
  Microsoft VS Code\: [Visual Studio Code, *microsoft, 1.96.2]
  Microsoft SQL Server\: [Microsoft SQL Server, *microsoft, 2022.0160.4155.04]
  Microsoft Visual Studio\: [Microsoft® Build Tools®, *microsoft, 17.12.12.57101]
  Microsoft Power BI Desktop\: [Microsoft Power BI Desktop, *microsoft, 2.138.1452.0]
  Microsoft\EdgeUpdate\: [Microsoft Edge Update, *microsoft, 1.3.195.39]
  Microsoft\EdgeWebView\: [Microsoft Edge WebView2, *microsoft, 131.0.2903.70]
  WindowsApps\MSTeams: [Microsoft Teams, *microsoft, 24295.605.3225.8804]
  WindowsApps\: [Windows Package Manager, *microsoft, 1.24.25200.0]
  PowerShell\: [PowerShell, *microsoft, 7.4.6.500]
  dotnet\: [.NET, *microsoft, '8,0,1124,51707']
  WSL\: [Windows Subsystem for Linux, *microsoft, 2.3.26.0]
  Google\GoogleUpdater\: [Google Updater, Google LLC, 132.0.6833.0]
  Google\: [Google Chrome, Google LLC, 131.0.6778.205]
  Mozilla Firefox\: [Firefox, Mozilla Corporation, 133.0.3]
  Common Files\Adobe\: [Adobe Reader and Acrobat Manager, Adobe Inc., 1.824.460.1091]
  Common Files\Java\: [Java Platform SE Auto Updater, Oracle Corporation, 2.8.431.10]
  Java\jre: [Java(TM) Platform SE 8, Oracle Corporation, 8.0.4310.10]
  Java\: [Java(TM) Platform SE 17.0.12, Oracle Corporation, 17.0.12.0]
  Git\: [Git, The Git Development Community, 2.47.1.windows.1]
  Docker\: [Docker Client, Docker Inc, 27.4.0]
  nodejs\: [Node.js, Node.js, 22.12.0]
  7-Zip\: [7-Zip, Igor Pavlov, '24.09']
  Dropbox\: [Dropbox, 'Dropbox, Inc.', 214.4.5217]
  Wireshark\: [Wireshark, The Wireshark developer community, 4.4.2]
  Notepad++\: [Notepad++, Don HO, 8.7.4]
  Nmap\: [Nmap, Insecure.Org, '7.95']
  KeePass Password Safe 2\: [KeePass, Dominik Reichl, 2.57.1.0]
  Greenshot\: [Greenshot, Greenshot, 1.2.10.6]
  PuTTY\: [PuTTY suite, Simon Tatham, Release 0.82]
  VideoLAN\: [VLC media player, VideoLAN, 3.0.21]
  FleetDesk\: [FleetDesk, FleetDesk Ltd, 4.2.1180]
  LedgerLine\: [LedgerLine, LedgerLine Software, 11.3.2045]
  VaultKeep\: [VaultKeep, VaultKeep Inc., 9.1.4410]

# By a file's name in small letters. Any other file of a product above is described as that product.
descriptions:
  appcmd.exe: Application Server Command Line Admin Tool
  applicationframehost.exe: Application Frame Host
  arp.exe: TCP/IP Arp Command
  audiodg.exe: 'Windows Audio Device Graph Isolation '
  backgroundtaskhost.exe: Background Task Host
  calc.exe: Windows Calculator
  charmap.exe: Character Map
  chkdsk.exe: Check Disk Utility
  cleanmgr.exe: Disk Space Cleanup Manager for Windows
  cmdkey.exe: Credential Manager Command Line Utility
  compattelrunner.exe: Microsoft Compatibility Telemetry
  comppkgsrv.exe: Component Package Support Server
  csc.exe: Visual C# Command Line Compiler
  cvtres.exe: Microsoft® Resource File To COFF Object Conversion Utility
  dcdiag.exe: Domain Controller Diagnostics Utility
  defrag.exe: Disk Defragmenter Module
  devicecensus.exe: Device Census
  dism.exe: Dism Image Servicing Utility
  driverquery.exe: Queries the drivers on a system
  dsquery.exe: Microsoft AD DS/LDS query command line utility
  dsregcmd.exe: DSREG commandline tool
  dtexec.exe: Data Transformation Services Execution Utility
  expand.exe: LZ Expansion Utility
  filecoauth.exe: Microsoft OneDriveFile Co-Authoring Executable
  forfiles.exe: ForFiles - Executes a command on selected files
  fsutil.exe: fsutil.exe
  getmac.exe: Displays NIC MAC information
  gpresult.exe: Query Group Policy RSOP Data
  java.exe: Java(TM) Platform SE binary
  javaw.exe: Java(TM) Platform SE binary
  klist.exe: Tool for managing the Kerberos ticket cache
  logonui.exe: Windows Logon User Interface Host
  magnify.exe: Microsoft Screen Magnifier
  manage-bde.exe: 'BitLocker Drive Encryption: Configuration Tool'
  mmc.exe: Microsoft Management Console
  mousocoreworker.exe: MoUSO Core Worker Process
  mpcmdrun.exe: Microsoft Malware Protection Command Line Utility
  mpsigstub.exe: Microsoft Malware Protection Signature Update Stub
  mspaint.exe: Paint
  nbtstat.exe: TCP/IP NetBios Information
  netstat.exe: TCP/IP Netstat Command
  ngen.exe: Microsoft Common Language Runtime native compiler
  ngentask.exe: Microsoft .NET Framework optimization service
  notepad.exe: Notepad
  ntdsutil.exe: NT5DS
  officec2rclient.exe: Microsoft Office Click-to-Run Client
  onenote.exe: Microsoft OneNote
  pktmon.exe: Packet Monitor
  pnputil.exe: Microsoft PnP Utility - Tool to add, delete, export, and enumerate driver packages.
  powercfg.exe: Power Settings Command-Line Tool
  powerpnt.exe: Microsoft PowerPoint
  printisolationhost.exe: PrintIsolationHost
  quser.exe: Query User Utility
  qwinsta.exe: Query Session Utility
  rdpclip.exe: RDP Clipboard Monitor
  repadmin.exe: NT5DS
  runas.exe: Run As Utility
  runtimebroker.exe: Runtime Broker
  sdxhelper.exe: Microsoft Office SDX Helper
  searchfilterhost.exe: Microsoft Windows Search Filter Host
  searchprotocolhost.exe: Microsoft Windows Search Protocol Host
  secedit.exe: Windows Security Configuration Editor Command Tool
  securityhealthhost.exe: Windows Security Health Host
  setspn.exe: Query or reset the computer's SPN attribute
  sfc.exe: System Integrity Check and Repair
  smartscreen.exe: Windows Defender SmartScreen
  sndvol.exe: Volume Mixer
  snippingtool.exe: Snipping Tool
  sppextcomobj.exe: KMS Connection Broker
  sppsvc.exe: Microsoft Software Protection Platform Service
  systemsettingsbroker.exe: System Settings Broker
  takeown.exe: Takes ownership of a file
  tar.exe: bsdtar archive tool
  taskhostw.exe: Host Process for Windows Tasks
  taskkill.exe: Terminates Processes
  taskmgr.exe: Task Manager
  tracert.exe: TCP/IP Traceroute Command
  usoclient.exe: UsoClient
  vssvc.exe: Microsoft® Volume Shadow Copy Service
  w32tm.exe: Windows Time Service Diagnostic Tool
  wbadmin.exe: Command Line Interface for Microsoft® BLB Backup
  werfault.exe: Windows Problem Reporting
  wermgr.exe: Windows Problem Reporting
  wsl.exe: Windows Subsystem for Linux
  wusa.exe: Windows Update Standalone Installer
  xcopy.exe: Extended Copy Utility
