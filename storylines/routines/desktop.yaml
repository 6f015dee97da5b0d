# The programs that people use, how those update themselves, and the packages that IT rolls out.
format: 1
routines:
  - {steps: desktop/chrome-tab | desktop/chrome-state, host: workstation, needs: [chrome], chatter: 300}
  - {steps: desktop/page-loads, host: workstation, needs: [chrome], chatter: 30}
  - {steps: desktop/office-state | desktop/onedrive-state, host: workstation, needs: [office], chatter: 130}
  - {steps: desktop/chrome-updates | desktop/edge-updates, host: workstation, weight: 8, at_night: true}
  - {steps: desktop/slides | desktop/notes | desktop/teams | desktop/office-updates | desktop/onedrive-updates, host: workstation, needs: [office], weight: 25}
  - {steps: desktop/small-tool | desktop/settings | desktop/print | desktop/lock-screen, host: workstation, weight: 40}
  - {steps: desktop/site-blocked | desktop/page-missing | desktop/name-mistyped, host: workstation, weight: 15}
  - {steps: desktop/bundled-toolbar, host: workstation, account: staff, weight: 1, needs: [spotify]}
  - {steps: desktop/acrobat-updates, host: workstation, needs: [acrobat], weight: 4}
  - {steps: desktop/huddle, host: workstation, needs: [huddle], weight: 15}
  - {steps: desktop/firefox, host: workstation, needs: [firefox], weight: 30}
  - {steps: desktop/zoom | desktop/zoom | desktop/zoom-updates, host: workstation, needs: [zoom], weight: 15}
  - {steps: desktop/dropbox, host: workstation, needs: [dropbox], weight: 15}
  - {steps: desktop/spotify, host: workstation, needs: [spotify], weight: 10}
  - {steps: desktop/vlc, host: workstation, needs: [vlc], weight: 5}
  - {steps: desktop/greenshot, host: workstation, needs: [greenshot], weight: 10}
  - {steps: desktop/keepass, host: workstation, needs: [keepass], weight: 10}
  - {steps: desktop/power-bi, host: workstation, needs: [powerbi], weight: 10}
  - {steps: desktop/java-updates, host: workstation, needs: [java], weight: 5}
  - {steps: desktop/unpack | desktop/pack-for-partner, host: workstation, needs: [7zip], weight: 6}
  - {steps: desktop/ledgerline | desktop/macro-report, host: workstation, needs: [ledgerline], weight: 25}
  - steps: desktop/install-vpn-client
    host: workstation
    needs: [laptop]
    deploys: {package: Gateway VPN client, version: '6.4', installer: 'C:\ProgramData\FleetDesk\Packages\gateway-setup.exe'}
  - steps: desktop/install-7zip
    host: workstation
    needs: [7zip]
    deploys: {package: 7-Zip, version: '24.09', installer: 'C:\ProgramData\FleetDesk\Packages\7z2409-x64.exe'}
  - steps: desktop/install-print-driver
    host: workstation
    account: staff
    deploys: {package: Universal print driver, version: '3.12', installer: 'C:\ProgramData\FleetDesk\Packages\upd-setup.exe'}
  - steps: desktop/install-backup-agent
    host: file_server | app_server | web_server
    deploys: {package: VaultKeep agent, version: '12.1', installer: 'C:\ProgramData\FleetDesk\Packages\vk-setup.exe'}

steps:
  desktop/chrome-tab:
    events:
      - {run: '"C:\Program Files\Google\Chrome\Application\chrome.exe" --type=renderer <--extension-process |||>--lang=en-US --device-scale-factor=1 --num-raster-threads=4 --enable-main-frame-before-activation --renderer-client-id=<1|2|3|4|6><0|3|5|7|8> --launch-time-ticks=<number><number.short> --field-trial-handle=<4|5|6|7><1|3|6|8><04|28|52|76>,i,9417730528816402951,13062284479150377826,262144 --variations-seed-version --mojo-platform-channel-handle=<4|5|6|7><0|2|5|9><12|36|60|84> /prefetch:1', by: chrome.exe}
      - load: C:\Windows\System32\ntdll.dll
      - load: C:\Windows\System32\kernel32.dll
      - load: C:\Windows\System32\KernelBase.dll
      - load: C:\Program Files\Google\Chrome\Application\131.0.6778.205\chrome_elf.dll
      - load: C:\Windows\System32\bcryptprimitives.dll
      - load: C:\Windows\System32\advapi32.dll
      - load: C:\Windows\System32\msvcrt.dll
      - load: C:\Windows\System32\sechost.dll
      - load: C:\Windows\System32\rpcrt4.dll
  desktop/page-loads:
    cast: {visited: familiar}
    events:
      - visit: https://<visited>/
      - {visit: 'https://<cdn|assets|img>.<visited>/<hex>.<js|css|webp>', referrer: 'https://<visited>/', received: 120000}
      - {visit: 'https://<fonts|ajax|apis>.google.example/<hex>', referrer: 'https://<visited>/', received: 20000}
      - {visit: 'https://<region1.analytics|stats.g|www>.google.example/g/collect?v=2', referrer: 'https://<visited>/', method: POST, status: 204, sent: 2000, received: 5000}
  desktop/chrome-state:
    events:
      - {create: '<home>\AppData\Local\Google\Chrome\User Data\<Default\Network|Default>\<uuid>.tmp', by: chrome.exe}
      - {registry: 'HKCU\Software\Google\Update\ClientState\{8A69D345-D564-463c-AFF1-A69D9E530F96}\lastrun', value: '1338<number><number><0|3|7>', by: chrome.exe}
  desktop/office-state:
    events:
      - {run: '"C:\Program Files\Microsoft Office\root\vfs\ProgramFilesCommonX64\Microsoft Shared\Office16\ai.exe" "<uuid.upper>" "<number.short>"', by: OUTLOOK.EXE}
      - {registry: 'HKCU\Software\Microsoft\Office\16.0\<Common\Roaming\RoamingLastSyncTimeOutlook|Outlook\Search\Catalog\Checkpoint|Common\Identity\LastSync>', value: Binary Data, by: OUTLOOK.EXE}
      - {registry: 'HKCU\Software\Microsoft\Office\16.0\Common\<Identity|Roaming|Internet>', change: create, by: OUTLOOK.EXE, times: 5}
      - {create: '<home>\AppData\Local\Microsoft\Windows\INetCache\Content.MSO\<hex.upper>.dat', by: OUTLOOK.EXE}
  desktop/onedrive-state:
    events:
      - {run: '"C:\Program Files\Microsoft OneDrive\24.226.1110.0004\FileCoAuth.exe" -Embedding', by: dcom}
      - create: <home>\AppData\Local\Microsoft\OneDrive\logs\Common\FileCoAuth-<date>.<number.short>.aodl
      - {registry: 'HKCU\Software\Microsoft\OneDrive\Accounts\LastUpdate', value: 'QWORD (0x00000000-0x67<hex.short><0|4|8|c><1|6|b>)'}
  desktop/chrome-updates:
    let: {setup: 'C:\Windows\SystemTemp\chrome_Unpacker_<number.short>\CR_<hex.upper>.tmp\setup.exe'}
    events:
      - {run: '"C:\Program Files (x86)\Google\GoogleUpdater\132.0.6833.0\updater.exe" --wake --system', by: scheduler, as: system}
      - {http: 'https://update.google.example/service/update2/json', method: POST, received: 4000000, agent: GoogleUpdater 132}
      - create: <setup>
      - {run: '"<setup>" --verbose-logging --do-not-launch-chrome --system-level', by: last}
      - {registry: 'HKLM\SOFTWARE\Microsoft\Active Setup\Installed Components\{8A69D345-D564-463c-AFF1-A69D9E530F96}\StubPath',
         value: '"C:\Program Files\Google\Chrome\Application\131.0.6778.205\Installer\chrmstp.exe" --configure-user-settings --verbose-logging --system-level'}
  desktop/edge-updates:
    events:
      - {run: '"C:\Program Files (x86)\Microsoft\EdgeUpdate\MicrosoftEdgeUpdate.exe" /ua /installsource scheduler', by: scheduler, as: system}
      - {http: 'https://msedge.api.cdp.microsoft.example/api/v2/contents/Browser/namespaces/Default/names', method: POST, received: 900, agent: Microsoft Edge Update}
  desktop/slides:
    let: {document: '<home>\Documents\<paper>.pptx'}
    events: [run: '"C:\Program Files\Microsoft Office\root\Office16\POWERPNT.EXE" "<document>" /ou ""', read: <document>, {modify: <document>, wait: 50}]
  desktop/notes:
    events:
      - run: '"C:\Program Files\Microsoft Office\root\Office16\ONENOTE.EXE"'
      - {http: 'https://office.example/onenote/sync/<uuid>', method: POST, received: 20000}
  desktop/teams:
    events:
      - run: '"C:\Program Files\WindowsApps\MSTeams_24295.605.3225.8804_x64__8wekyb3d8bbwe\ms-teams.exe"'
      - {run: '"C:\Program Files (x86)\Microsoft\EdgeWebView\Application\131.0.2903.70\msedgewebview2.exe" --embedded-browser-webview=1 --webview-exe-name=ms-teams.exe', by: last}
      - {connect: office.example, port: 443, sent: 9000000, received: 30000000}
      - {run: 'C:\Windows\system32\AUDIODG.EXE 0x<4a8|4f0|5c4|63c>', by: dcom}
  desktop/office-updates:
    events:
      - {run: '"C:\Program Files\Common Files\Microsoft Shared\ClickToRun\OfficeC2RClient.exe" /frequentupdate SCHEDULEDTASK displaylevel=False', by: scheduler, as: system}
      - {http: 'https://office.example/pr/<uuid>/Office/Data/v64.cab', received: 30000, agent: OfficeClickToRun}
      - {run: '"C:\Program Files\Microsoft Office\root\Office16\sdxhelper.exe"', by: scheduler}
  desktop/onedrive-updates:
    let: {setup: '<home>\AppData\Local\Microsoft\OneDrive\StandaloneUpdater\OneDriveSetup.exe'}
    events:
      - {run: '<home>\AppData\Local\Microsoft\OneDrive\OneDriveStandaloneUpdater.exe', by: scheduler}
      - {http: 'https://microsoft.example/odclientsettings/ProdV2', received: 2000}
      - create: <setup>
      - {run: '"<setup>" /update /restart /updateSource:ODSU', by: last}
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\RunOnce\Delete Cached Update Binary', value: 'C:\Windows\system32\cmd.exe /q /c del /q "<setup>"'}
  desktop/small-tool:
    events: [run: '"C:\Windows\system32\<notepad|calc|mspaint|SnippingTool|taskmgr|charmap|SndVol|magnify>.exe"']
  desktop/settings:
    events: [{run: '"C:\Windows\ImmersiveControlPanel\SystemSettings.exe" -ServerName:microsoft.windows.immersivecontrolpanel', by: dcom}]
  desktop/print:
    events:
      - run: C:\Windows\splwow64.exe 8192
      - {run: 'C:\Windows\system32\PrintIsolationHost.exe -Embedding', by: dcom, as: system}
      - create: C:\Windows\System32\spool\PRINTERS\0<number.short>.SPL
  desktop/lock-screen:
    events:
      - {security: 4800, TargetUserName: <user>, TargetDomainName: <netbios>}
      - {run: '"LogonUI.exe" /flags:0x0 /state0:0x<hex> /state1:0x41c64e6d', by: winlogon.exe, as: system}
      - {logon: unlock, as: <first_user>, wait: 60}
  desktop/site-blocked:
    cast: {visited: outside}
    events: [{visit: 'https://<visited>/<play|stream|download>/<word>', result: blocked, category: <Games|Streaming media|Newly registered|File sharing>}]
  desktop/page-missing:
    events: [{visit: 'https://<anywhere>/<word>/<word>', status: 404, received: 900}]
  desktop/name-mistyped:
    events: [{resolve: '<word><word>.example', result: NXDOMAIN, by: chrome.exe}]
  desktop/bundled-toolbar:
    cast: {visited: outside}
    let: {setup: '<home>\Downloads\<Name>-converter.exe'}
    events:
      - {http: 'https://<visited>/download/<setup.file>', by: chrome.exe, received: 3000000}
      - {create: <setup>, by: chrome.exe}
      - {detect: Unwanted software was prevented, by: chrome.exe, severity: informational, category: UnwantedSoftware, file: <setup>, threat: 'PUA:Win32/Bundler', action: quarantined}
  desktop/acrobat-updates:
    events:
      - {run: '"C:\Program Files (x86)\Common Files\Adobe\ARM\1.0\AdobeARM.exe"', by: scheduler}
      - {http: 'https://adobe.example/arm-manifests/win/ArmManifest3.msi', status: 304, received: 300}
  desktop/huddle:
    events:
      - run: <home>\AppData\Local\Huddle\Update.exe --processStart huddle.exe
      - {run: '<home>\AppData\Local\Huddle\huddle.exe', by: last}
      - {http: 'https://huddle.example/api/<presence|messages>', received: 3000}
  desktop/firefox:
    events:
      - run: '"C:\Program Files\Mozilla Firefox\firefox.exe"'
      - {http: 'https://<anywhere>/<news|docs|help>/<word>', agent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:133.0) Gecko/20100101 Firefox/133.0'}
      - {run: '"C:\Program Files\Mozilla Firefox\pingsender.exe" https://mozilla.example/submit/telemetry/<uuid>', by: last, wait: 40}
  desktop/zoom:
    events:
      - {run: '"<home>\AppData\Roaming\Zoom\bin\Zoom.exe" "--url=zoommtg://zoom.example/join?confno=<number><number.short>"', by: chrome.exe}
      - {connect: zoom.example, port: 443, sent: 40000000, received: 90000000}
      - {run: '"<home>\AppData\Roaming\Zoom\bin\CptHost.exe" -event <hex>', by: last}
  desktop/zoom-updates:
    let: {setup: '<home>\AppData\Local\Temp\7zS<hex.upper>\Installer.exe'}
    events:
      - run: '"<home>\AppData\Roaming\Zoom\bin\Zoom.exe" --action=checkupdate'
      - {http: 'https://zoom.example/client/latest/ZoomInstallerFull.exe', received: 90000000}
      - create: <setup>
      - {run: '"<setup>" /silent', by: last}
      - {run: 'netsh.exe advfirewall firewall delete rule name="Zoom Video Meeting"', by: last}
  desktop/dropbox:
    events:
      - run: '"C:\Program Files (x86)\Dropbox\Client\Dropbox.exe" /home'
      - {http: 'https://dropbox.example/2/files/upload_session/append', method: POST, sent: 20000000, received: 300, agent: DropboxDesktopClient/213}
  desktop/spotify:
    events:
      - run: <home>\AppData\Roaming\Spotify\Spotify.exe
      - {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run\Spotify', value: '<home>\AppData\Roaming\Spotify\Spotify.exe --autostart --minimized'}
      - {connect: spotify.example, port: 4070, received: 40000000}
  desktop/vlc:
    events: [run: '"C:\Program Files\VideoLAN\VLC\vlc.exe" --started-from-file "<home>\Videos\<name>.mp4"', load: 'C:\Program Files\VideoLAN\VLC\libvlc.dll']
  desktop/greenshot:
    events: [run: '"C:\Program Files\Greenshot\Greenshot.exe"', create: '<home>\Pictures\<date>_<number>.png']
  desktop/keepass:
    events: [run: '"C:\Program Files\KeePass Password Safe 2\KeePass.exe"', read: '<home>\Documents\Passwords.kdbx']
  desktop/power-bi:
    events:
      - run: '"C:\Program Files\Microsoft Power BI Desktop\bin\PBIDesktop.exe" "<home>\Documents\<paper>.pbix"'
      - {run: '"C:\Program Files\Microsoft Power BI Desktop\bin\msmdsrv.exe" -c -n AnalysisServicesWorkspace_<uuid>', by: last}
  desktop/java-updates:
    events:
      - run: '"C:\Program Files\Java\jre-1.8\bin\javaw.exe" -jar "<home>\AppData\Local\Tools\labels.jar"'
      - {run: 'icacls.exe C:\ProgramData\Oracle\Java\.oracle_jre_usage /grant "everyone":(OI)(CI)M', by: last}
      - run: '"C:\Program Files (x86)\Common Files\Java\Java Update\jusched.exe"'
  desktop/unpack:
    events:
      - run: '"C:\Program Files\7-Zip\7zG.exe" x -o"<home>\Downloads\" -an -ai#7zMap<number.short>'
      - {create: '<home>\Downloads\<paper>.<pdf|xlsx>', times: 2}
  desktop/pack-for-partner:
    let: {archive: '<home>\Documents\<name>.7z'}
    events: [run: '7z.exe a -p<Name> <archive> <home>\Documents\<Name>', create: <archive>]
  desktop/ledgerline:
    cast: {depot: app_server}
    events: [run: '"C:\Program Files\LedgerLine\ledgerline.exe"', {connect: <depot>, port: 1433, received: 400000}]
  desktop/macro-report:
    let: {document: '<home>\Documents\<paper>.xlsm'}
    events:
      - run: EXCEL.EXE "<document>"
      - load: C:\Program Files\Microsoft Office\root\vfs\ProgramFilesCommonX64\Microsoft Shared\VBA\VBA7.1\VBE7.DLL
      - {registry: 'HKCU\Software\Microsoft\Office\16.0\Excel\Security\Trusted Documents\TrustRecords\%USERPROFILE%/Documents/<document.file>', value: Binary Data}
      - {run: 'cmd.exe /c "C:\Program Files\LedgerLine\export.cmd" <date>', by: last, wait: 15}

  desktop/install-vpn-client:
    events:
      - {start: 'C:\ProgramData\FleetDesk\Packages\gateway-setup.exe /S', by: provider-agent, as: system}
      - create: C:\Program Files\Gateway VPN\gwsvc.exe
      - run: 'sc.exe create GatewayVpn binPath= "C:\Program Files\Gateway VPN\gwsvc.exe" start= auto'
      - {security: 4697, ServiceName: GatewayVpn, ServiceFileName: 'C:\Program Files\Gateway VPN\gwsvc.exe', ServiceAccount: LocalSystem}
      - run: 'netsh.exe advfirewall firewall add rule name="Gateway VPN" dir=in action=allow program="C:\Program Files\Gateway VPN\gwsvc.exe"'
      - stop: shell
  desktop/install-7zip:
    events:
      - {run: 'C:\ProgramData\FleetDesk\Packages\7z2409-x64.exe /S', by: provider-agent, as: system}
      - create: C:\Program Files\7-Zip\7-zip.dll
      - {registry: 'HKLM\SOFTWARE\Classes\Directory\shellex\ContextMenuHandlers\7-Zip\(Default)', value: '{23170F69-40C1-278A-1000-000100020000}'}
  desktop/install-print-driver:
    events:
      - {start: 'C:\ProgramData\FleetDesk\Packages\upd-setup.exe /quiet', by: provider-agent, as: system}
      - run: 'expand.exe -F:* C:\ProgramData\FleetDesk\Packages\upd.cab C:\Windows\Temp\upd'
      - run: 'pnputil.exe /add-driver C:\Windows\Temp\upd\upd.inf /install'
      - run: 'regsvr32.exe /s C:\Windows\Temp\upd\updui.dll'
      - run: 'cmd.exe /c rmdir /s /q C:\Windows\Temp\upd'
      - stop: shell
  desktop/install-backup-agent:
    events:
      - {start: 'C:\ProgramData\FleetDesk\Packages\vk-setup.exe /silent', by: provider-agent, as: system}
      - run: taskkill.exe /f /im vktray.exe
      - run: 'msiexec.exe /i C:\Windows\Temp\vkagent.msi /qn /norestart'
      - run: 'schtasks.exe /Create /TN VaultKeepWatch /SC ONSTART /RU SYSTEM /TR "C:\Program Files\VaultKeep\vkwatch.exe" /F'
      - stop: shell
