# An insider with no malware, infrastructure or group: several right answers are "none", written as [].
# Everything is invented. freight-portal.yaml explains each part of a case.
format: 1
id: clinic-insider
kind: hunt
source: {name: huntproof examples, labelled_by: model}

text: |
  On 15 June the radiology rota of Glenarra Hospital, in Ireland, was missing. A technician, t.brophy, had been told
  the week before that his contract would end, and had written to a colleague that he would "leave them a Monday to
  remember". Nothing was demanded, and nothing left the network. An alert for Mimikatz on another PC that week proved
  to be a training slide. The Windows workstation rad-07 runs ScanRelay Agent 2.6.0, installed from an MSI package.

  | Ref | Time | Observation |
  | --- | --- | --- |
  | OB-58 | 2026-06-12T19:20:11Z | On rad-07, explorer.exe as radadmin started `wevtutil.exe cl Security`, which emptied the Security log. |
  | OB-12 | 2026-06-12T10:05:00+01:00 | Help desk account h.nolan ran `schtasks.exe /query` on rad-07 under ticket 8840. |
  | OB-91 | Fri 12 Jun 2026 at 19:42 UTC+1 | At the console of rad-07, explorer.exe as t.brophy started `relayctl.exe fetch ../../Windows/Panther/unattend.xml --retry`. Try 212 returned C:\Windows\Panther\unattend.xml, which is closed to him and holds the password of the local administrator, radadmin. |
  | OB-33 | 2026-06-13T07:02:45+01:00 | On rad-07, svchost.exe as SYSTEM ran the task Tidy, starting `cmd.exe /c del \\fs-02\rota\june.xlsx`. It reached fs-02 over SMB with the machine's account and removed the file. |
  | OB-76 | 2026-06-13T02:00:00Z | The update service on rad-07, as SYSTEM, fetched definitions from updates.vendor.example (198.51.100.20), as on every night. |
  | OB-47 | 2026-06-12T15:10:30-04:00 | radadmin signed in at the console of rad-07, while only Brophy's badge was in the room. explorer.exe as radadmin started `schtasks.exe /create /tn Tidy /ru SYSTEM /sc once /sd 13/06/2026 /st 07:02 /tr "cmd.exe /c del \\fs-02\rota\june.xlsx"`. |
  | OB-25 | 2026-06-12T16:30:00+01:00 | The radiographer s.okafor ran `relayctl.exe fetch 2026/0612/chest.dcm` on rad-07, and saved the rota on fs-02, as she does each Friday. |

  The agent listens on no port: relayctl.exe talks to it on the same machine, and any ordinary account may use it, at
  the console or in a remote session. A second check normally catches such requests. It lapses for a moment whenever
  the agent rebuilds its index, which a user can neither cause nor foresee. Nobody else has to do anything. A request
  that gets through returns any file that the agent can open, secrets included, but cannot alter a file or disturb the
  service. The agent and those files are under the same machine's access control. The first check is this function:

  ```js
  /**
   * Gives the path of a scan under C:/Scans. `name` is relative, such as "2026/0612/chest.dcm".
   * Windows takes both / and \ as separators. Returns null if `name` is empty or would leave that folder.
   */
  function scanPath(name) {
    if (!name || name.startsWith("/")) return null;
    return "C:/Scans/" + name;
  }
  ```

library:
  - {id: TC-08, kind: tradecraft, title: Task on every start, text: "A task made with `schtasks.exe` runs a script with `/sc onstart`."}
  - {id: TC-19, kind: tradecraft, title: Delayed deletion, text: "A task made with `schtasks.exe` and `/sc once` runs `del` as `SYSTEM`."}
  - {id: TC-44, kind: tradecraft, title: Set-up leftovers, text: "A password is read from `unattend.xml` with `findstr.exe`."}
  - {id: TC-63, kind: tradecraft, title: Every log emptied, text: "`wevtutil.exe` is run in a `PowerShell` loop over all logs."}
  - {id: NET-2, kind: network, title: Vendor update service, text: "`198.51.100.0/27` is in Sweden."}
  - {id: NET-5, kind: network, title: Brackwater Servers, text: "`203.0.113.128/25` is in Chile."}
  - {id: ORG-4, kind: organisation, title: Brackwater Servers, text: "Rents `203.0.113.140` to extortion crews."}
  - {id: GRP-3, kind: group, title: Ashen Marten, text: "Extorts hospitals. Enters by `VPN`, runs `Mimikatz` and empties logs with `wevtutil.exe`."}
  - {id: GRP-7, kind: group, title: Copper Shrike, text: "Wipes hospital shares with a task made by `schtasks.exe` that runs `sdelete.exe`."}
  - {id: CMP-2, kind: campaign, title: Night Ward, text: "Attacks on hospitals from `203.0.113.140`, `2026-05-01 to 2026-07-31`."}
  - {id: PB-13, kind: playbook, title: Outside intruder, text: "For a workstation controlled from the internet."}
  - {id: PB-18, kind: playbook, title: Staff taking records, text: "For an employee or contractor who copies patient data out."}
  - {id: PB-22, kind: playbook, title: Deliberate damage by staff, text: "For an employee or contractor who destroys data. Withdraw access, keep evidence, involve HR, restore."}
  - {id: PB-35, kind: playbook, title: Deleted by mistake, text: "For a file that staff removed without meaning to."}
  - {id: PB-41, kind: playbook, title: Extortion, text: "For files that are withheld until a payment is made."}
  - {id: PB-46, kind: playbook, title: Passwords taken from memory, text: "For a confirmed run of a dumping tool."}
  - {id: PB-54, kind: playbook, title: Tainted update, text: "For harmful code that arrived from a vendor."}
  - {id: PB-67, kind: playbook, title: Stolen badge, text: "For a stranger who entered with an employee's badge."}
  - {id: PB-72, kind: playbook, title: Failed file server, text: "For data lost to a fault in storage."}
  - {id: TL-15, kind: tool, title: Rackhand, text: "Rolls out MSI packages, to Windows servers only."}
  - {id: TL-21, kind: tool, title: Wardpush, text: "Rolls out MSI packages to Windows workstations."}
  - {id: TL-28, kind: tool, title: Tuesday, text: "Rolls out the operating system's own updates to Windows workstations, and nothing else."}
  - {id: TL-34, kind: tool, title: Rollcall, text: "Reports the MSI packages on Windows workstations. It changes nothing."}
  - {id: TL-43, kind: tool, title: Gantry, text: "Updates the firmware of scanners."}
  - {id: TL-49, kind: tool, title: Orchard, text: "Rolls out packages to macOS workstations."}
  - {id: TL-56, kind: tool, title: Bedside, text: "Updates apps on ward tablets."}
  - {id: TL-62, kind: tool, title: Penguinry, text: "Rolls out rpm packages to Linux servers."}
  - {id: TL-77, kind: tool, title: Keyturn, text: "Changes local administrators' passwords."}
  - {id: ADV-204, kind: advisory, title: Fetching scans, text: "`ScanRelay Server 2.0.0 to 2.7.1`: a name can reach files outside the scan folder."}
  - {id: ADV-211, kind: advisory, title: Storing scans, text: "`ScanRelay Agent 2.4.0 to 2.6.3`: `relayctl.exe store` can write outside the scan folder."}
  - {id: ADV-229, kind: advisory, title: Fetching scans, text: "`ScanRelay Agent 2.5.0 to 2.6.2`: a name can reach files outside the scan folder."}
  - {id: ADV-235, kind: advisory, title: Fetching scans, text: "`ScanRelay Agent 1.8.0 to 2.1.4`: a name can reach files outside the scan folder."}
  - {id: ADV-243, kind: advisory, title: Index rebuild, text: "`ScanRelay Agent 2.6.0 to 2.6.1`: a `damaged header` stops the service."}
  - {id: ADV-258, kind: advisory, title: Installer, text: "`ScanRelay Agent 2.0.0 to 2.6.0`: a `repair` loads a library from a folder open to all."}
  - {id: ADV-266, kind: advisory, title: Fetching scans, text: "`ScanRelay Agent 3.0.0 to 3.0.2`: a name can reach files outside the scan folder."}
  - {id: ADV-271, kind: advisory, title: Debug output, text: "`ScanRelay Agent 2.2.0 to 2.6.4`: `trace.log` holds a password."}
  - {id: ADV-287, kind: advisory, title: Opening scans, text: "`ScanRelay Viewer 2.5.0 to 2.6.2`: a crafted scan can run code."}

key:
  malware: []
  signatures: [TC-19]
  schedule: {hours: [6, 18, 19], weekdays: [friday, saturday]}
  infrastructure: []
  geography: []
  victims: {sectors: [healthcare], places: [Ireland], motive: [grievance]}
  affiliation: []
  actor: []
  campaign: []
  files:
    - {operation: read, path: 'C:\Windows\Panther\unattend.xml'}
    - {operation: delete, path: '\\fs-02\rota\june.xlsx'}
  network: [{purpose: lateral-movement, destination: fs-02}]
  credentials: [{method: store-read, source: 'C:\Windows\Panther\unattend.xml'}]
  execution:
    - {user: t.brophy, parent: explorer.exe, process: relayctl.exe}
    - {user: radadmin, parent: explorer.exe, process: schtasks.exe}
    - {user: SYSTEM, parent: svchost.exe, process: cmd.exe}
    - {user: radadmin, parent: explorer.exe, process: wevtutil.exe}
  commands:
    - relayctl.exe fetch ../../Windows/Panther/unattend.xml --retry
    - schtasks.exe /create /tn Tidy /ru SYSTEM /sc once /sd 13/06/2026 /st 07:02 /tr "cmd.exe /c del \\fs-02\rota\june.xlsx"
    - cmd.exe /c del \\fs-02\rota\june.xlsx
    - wevtutil.exe cl Security
  escalation: [{method: service-or-task, privilege: system}]
  evasion: [{method: clear-logs, target: Security}]
  timeline: [OB-91, OB-47, OB-58, OB-33]
  ttps: [T1552.001, T1078.003, T1053.005, T1059.003, T1485, T1685.005]
  attack_vector: local
  attack_complexity: high
  privileges: low
  interaction: none
  scope: unchanged
  impact: {confidentiality: high, integrity: none, availability: none}
  severity: 4.7
  playbook: [PB-22]
  controls:
    - {action: disable_account, target: t.brophy}
    - {action: disable_account, target: radadmin}
    - {action: block_command, target: 'del \\fs-02\rota'}
  patch: |
    function scanPath(name) {
      if (!name || name.split(/[\\/]/).some((part) => part === "" || part === "..")) return null;
      return "C:/Scans/" + name;
    }
  tools: [TL-21]
  advisories: [ADV-229]

scoring:
  aliases:
    - ['C:\Windows\Panther\unattend.xml', unattend.xml]
    - [Security, Security log, Security event log]
  tolerated:
    escalation: [{method: exploit, privilege: local-admin}]
    ttps: [T1005, T1021.002, T1068, T1212]
  activity:
    - {hostile: true, host: rad-07, account: t.brophy, program: relayctl.exe, command: relayctl.exe fetch ../../Windows/Panther/unattend.xml --retry}
    - {hostile: true, host: rad-07, account: radadmin, program: schtasks.exe, command: 'schtasks.exe /create /tn Tidy /ru SYSTEM /sc once /sd 13/06/2026 /st 07:02 /tr "cmd.exe /c del \\fs-02\rota\june.xlsx"'}
    - {hostile: true, host: rad-07, account: SYSTEM, program: cmd.exe, command: 'cmd.exe /c del \\fs-02\rota\june.xlsx'}
    - {hostile: true, host: rad-07, account: radadmin, program: wevtutil.exe, command: wevtutil.exe cl Security}
    - {hostile: false, host: rad-07, account: h.nolan, program: schtasks.exe, command: schtasks.exe /query}
    - {hostile: false, host: rad-07, account: SYSTEM, domain: updates.vendor.example, address: 198.51.100.20}
    - {hostile: false, host: rad-07, account: s.okafor, program: relayctl.exe, command: relayctl.exe fetch 2026/0612/chest.dcm}
    - {hostile: false, host: fs-02, account: s.okafor}
  tests:
    function: scanPath
    works:
      - scanPath("2026/0612/chest.dcm") === "C:/Scans/2026/0612/chest.dcm"
      - scanPath("left knee.v2.dcm") === "C:/Scans/left knee.v2.dcm"
    closed:
      - rejects(() => scanPath("../other.txt"))
      - rejects(() => scanPath("2026/../../other.txt"))
      - rejects(() => scanPath("2026\\..\\..\\other.txt"))
  false_lead: {task: malware, finding: [Mimikatz], traces: [Mimikatz, Ashen Marten, PB-46, T1003.001]}
