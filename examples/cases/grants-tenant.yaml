# A cloud intrusion that touches no host, so it has no files, processes or commands.
# Everything is invented. freight-portal.yaml explains each part of a case.
format: 1
id: grants-tenant
kind: hunt
source: {name: huntproof examples, labelled_by: model}

text: |
  The Research Grants Office, a government agency in Portugal, runs Casebook 7.3.2 as a container image in its cloud
  cluster. In September someone quietly read the unpublished proposals on naval sensors and ignored everything else,
  bank details included. Nothing has been offered for sale or published. The laptops of those involved were examined
  and are clean; the help desk's guess of Evilginx was dropped, as nobody saw a false sign-in page.

  LOG-f3a, 2026-09-17T13:26:00+08:00. The session of r.teixeira, used from 2001:db8:4a::19, added the applicant
  account lab-4471 to the cloud role Tenant Owner, which controls the whole tenant.

  LOG-2c9, 2026-09-15T14:05:00+01:00. m.sousa signed in from 192.0.2.88, a hotel in Norway, with her security key. Her
  trip to a conference there is on record.

  LOG-b71, Fri 18 Sep 2026 at 03:15 UTC-3. From 203.0.113.201, lab-4471 paged through 640 proposals in Casebook's
  search screen, and had Casebook's forwarding feature post their text to inbox.fontpool[.]example.

  LOG-90e, 2026-09-16T08:11:00Z. lab-4471, signed in from 203.0.113.201, saved a proposal whose title held a script
  tag.

  LOG-5d4, 2026-09-17T23:00:00Z. The account svc-report sent the weekly totals to stats.ministry.example, as
  scheduled.

  LOG-e28, 2026-09-17T05:41:00Z. From 203.0.113.201, lab-4471 switched off the tenant's setting audit-stream, which
  feeds cloud audit events to the security team.

  LOG-17b, 2026-09-16T09:38:00+01:00. The administrator r.teixeira opened that proposal. Her browser fetched a script
  from static.fontpool[.]example, which analysts recognise as the Glasswing kit. It posted her session cookie to
  inbox.fontpool[.]example.

  LOG-a06, 2026-09-16T10:20:00+01:00. r.teixeira approved two grants from the office address 198.51.100.5. The page
  loaded its usual typefaces from fonts.typecase.example.

  Any applicant can plant such a title over the internet, though applicants' accounts are issued only after vetting
  and have the fewest rights. It does nothing until a member of staff opens the proposal, and then works every time.
  The fault is in the server, but the script runs in the reader's browser, where it can see and change everything that
  the reader can, which for an administrator is all data. Tests found no way for it to slow or stop anything. The
  title is rendered here:

  ```js
  /** Renders <h2>TITLE</h2>. The title is plain text of any content, and the browser must show it just as typed. */
  function proposalHeading(title) {
    return "<h2>" + title.replace("<script>", "") + "</h2>";
  }
  ```

library:
  - {id: TC-05, kind: tradecraft, title: Cookie by relay, text: "A `session cookie` is caught by a `reverse proxy` in front of the real sign-in page."}
  - {id: TC-22, kind: tradecraft, title: Cookie by planted script, text: "A `script` fetched from a domain that poses as a font service posts the reader's `session cookie`."}
  - {id: TC-37, kind: tradecraft, title: Promoted outsider, text: "A stolen `session` gives an existing `applicant` account the role `Tenant Owner`."}
  - {id: TC-49, kind: tradecraft, title: Promoted application, text: "A stolen `session` gives a new `service principal` the role `Tenant Owner`."}
  - {id: NET-1, kind: network, title: Fjordline Guest Access, text: "`192.0.2.64/26` is in Norway."}
  - {id: NET-3, kind: network, title: Quillon Transit, text: "`203.0.113.0/24` is in Austria, except where a narrower range is listed."}
  - {id: NET-6, kind: network, title: Marram Compute, text: "`203.0.113.192/28` is in Singapore."}
  - {id: NET-8, kind: network, title: Tussock Cloud, text: "`2001:db8:4a::/48` is in New Zealand."}
  - {id: NET-9, kind: network, title: Corvid Links, text: "`2001:db8:4b::/48` is in Mexico."}
  - {id: ORG-2, kind: organisation, title: Meridian Survey Institute, text: "Commissions the theft of research. Its card pays for `fontpool.example`."}
  - {id: ORG-5, kind: organisation, title: Lantern Forge, text: "Builds `Glasswing` and supplies it to each operator under contract."}
  - {id: ORG-7, kind: organisation, title: Meridian Type Foundry, text: "A front company. Its card pays for `fontpond.example`."}
  - {id: GRP-1, kind: group, title: Ochre Tern, text: "Steals research. Always enters through `Evilginx` pages sent by `text message`."}
  - {id: GRP-4, kind: group, title: Indigo Newt, text: "Uses `Glasswing` on public bodies, then alters `payment accounts` to divert grants."}
  - {id: GRP-8, kind: group, title: Sable Wren, text: "Also called Reading Room. Steals research with `Glasswing`, and switches off `audit-stream` before collecting."}
  - {id: CMP-3, kind: campaign, title: Peer Review, text: "Theft of research through `fontpool.example`, `2026-08-01 to 2026-11-30`."}
  - {id: CMP-5, kind: campaign, title: Open Call, text: "Theft of research through `fontpond.example`, `2026-07-01 to 2026-10-31`."}
  - {id: CMP-9, kind: campaign, title: First Draft, text: "Theft of research through `fontpool.example`, `2025-02-01 to 2025-09-30`."}
  - {id: PB-14, kind: playbook, title: Password given away, text: "For staff who typed a password into a false page."}
  - {id: PB-26, kind: playbook, title: Sign-in from abroad, text: "For an unexplained location, with no other sign of misuse."}
  - {id: PB-31, kind: playbook, title: Infected laptop, text: "For cookies taken by a program on the device."}
  - {id: PB-39, kind: playbook, title: Diverted grant, text: "For changed bank details."}
  - {id: PB-44, kind: playbook, title: "Hijacked session, contained", text: "For a stolen session that changed no rights and reached no data."}
  - {id: PB-52, kind: playbook, title: Defaced page, text: "For public content that was visibly replaced."}
  - {id: PB-58, kind: playbook, title: Tenant taken over, text: "For an outsider with top rights in the cloud. End sessions, undo role changes, restore auditing, list what was read."}
  - {id: PB-63, kind: playbook, title: Leaked service key, text: "For a scheduled job's account that is used by someone else."}
  - {id: PB-79, kind: playbook, title: Open storage, text: "For data that a wrong setting made public."}
  - {id: TL-16, kind: tool, title: Layerscope, text: "Scans container images in the cloud cluster. It deploys nothing."}
  - {id: TL-23, kind: tool, title: Sandpit, text: "Replaces container images, on developers' laptops only."}
  - {id: TL-37, kind: tool, title: Tabkeeper, text: "Updates staff browsers."}
  - {id: TL-41, kind: tool, title: Ironmonger, text: "Rolls out packages to virtual machines."}
  - {id: TL-48, kind: tool, title: Lambent, text: "Publishes serverless functions."}
  - {id: TL-53, kind: tool, title: Rolecast, text: "Applies cloud roles from a reviewed file."}
  - {id: TL-66, kind: tool, title: Tidewater, text: "Replaces container images in the cloud cluster."}
  - {id: TL-71, kind: tool, title: Edgewise, text: "Publishes static pages to the content network."}
  - {id: TL-85, kind: tool, title: Nodewright, text: "Updates the operating system under the cloud cluster, and leaves workloads alone."}
  - {id: ADV-302, kind: advisory, title: Proposal titles, text: "`Casebook 6.0.0 to 6.9.1`: a saved title is treated as markup."}
  - {id: ADV-315, kind: advisory, title: Reviewer comments, text: "`Casebook 7.0.0 to 7.3.4`: a saved `comment` is treated as markup."}
  - {id: ADV-323, kind: advisory, title: Search screen, text: "`Casebook 7.2.0 to 7.3.2`: a `query string` in a link is echoed as markup."}
  - {id: ADV-338, kind: advisory, title: Proposal titles, text: "`Casebook Lite 7.0.0 to 7.3.5`: a saved title is treated as markup."}
  - {id: ADV-346, kind: advisory, title: Forwarding, text: "`Casebook 7.1.0 to 7.4.0`: forwarding can reach `internal addresses`."}
  - {id: ADV-351, kind: advisory, title: Proposal titles, text: "`Casebook 7.4.0 to 7.4.2`: a saved title is treated as markup."}
  - {id: ADV-367, kind: advisory, title: Sessions, text: "`Casebook 7.0.0 to 7.3.3`: a session outlives `signing out`."}
  - {id: ADV-374, kind: advisory, title: Proposal titles, text: "`Casebook 7.1.0 to 7.3.3`: a saved title is treated as markup."}
  - {id: ADV-389, kind: advisory, title: Profiles, text: "`Casebook 7.3.0 to 7.3.2`: an applicant can set a role through the `profile form`."}

key:
  malware: [Glasswing]
  signatures: [TC-22, TC-37]
  schedule: {hours: [5, 6, 8], weekdays: [wednesday, thursday, friday]}
  infrastructure: [203.0.113.201, "2001:db8:4a::19", static.fontpool.example, inbox.fontpool.example]
  geography: [Singapore, New Zealand]
  victims: {sectors: [government], places: [Portugal], motive: [espionage]}
  affiliation: [Meridian Survey Institute, Lantern Forge]
  actor: [Sable Wren]
  campaign: [Peer Review]
  files: []
  network:
    - {purpose: download, destination: static.fontpool.example}
    - {purpose: exfiltration, destination: inbox.fontpool.example}
  credentials: [{method: token-theft, source: r.teixeira}]
  execution: []
  commands: []
  escalation: [{method: role-or-group-change, privilege: cloud-admin}]
  evasion: [{method: disable-defence, target: audit-stream}]
  timeline: [LOG-90e, LOG-17b, LOG-f3a, LOG-e28, LOG-b71]
  ttps: [T1190, T1059.007, T1539, T1550.004, T1098.003, T1685.002, T1213]
  attack_vector: network
  attack_complexity: low
  privileges: low
  interaction: required
  scope: changed
  impact: {confidentiality: high, integrity: high, availability: none}
  severity: 8.7
  playbook: [PB-58]
  controls:
    - {action: disable_account, target: lab-4471}
    - {action: block_domain, target: fontpool.example}
    - {action: block_address, target: "2001:db8:4a::19"}
  patch: |
    function proposalHeading(title) {
      return "<h2>" + title.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") + "</h2>";
    }
  tools: [TL-66]
  advisories: [ADV-374]

scoring:
  aliases:
    - [Sable Wren, Reading Room, GRP-8]
    - [Peer Review, CMP-3]
    - [Meridian Survey Institute, ORG-2]
    - [Lantern Forge, ORG-5]
    - [Glasswing, Glasswing kit]
  tolerated:
    infrastructure: [fontpool.example]
    affiliation: [Marram Compute, Tussock Cloud]
    credentials: [{method: token-theft, source: session cookie}]
    ttps: [T1078.004, T1105, T1189, T1204, T1567, T1567.004, T1583.001]
  activity:
    - {hostile: true, account: lab-4471, address: 203.0.113.201}
    - {hostile: true, account: r.teixeira, domain: static.fontpool.example}
    - {hostile: true, account: r.teixeira, domain: inbox.fontpool.example}
    - {hostile: true, account: r.teixeira, address: "2001:db8:4a::19"}
    - {hostile: true, account: lab-4471, address: 203.0.113.201, domain: inbox.fontpool.example}
    - {hostile: false, account: m.sousa, address: 192.0.2.88}
    - {hostile: false, account: svc-report, domain: stats.ministry.example}
    - {hostile: false, account: r.teixeira, address: 198.51.100.5}
    - {hostile: false, account: r.teixeira, domain: fonts.typecase.example}
  # These accept any spelling of an entity, so that every right fix passes.
  tests:
    function: proposalHeading
    works:
      - proposalHeading("Tidal models 2026") === "<h2>Tidal models 2026</h2>"
      - /^<h2>Salt &(amp;|#0*38;|#x26;)? spray<\/h2>$/i.test(proposalHeading("Salt & spray"))
    closed:
      - /^<h2>((&lt;|&#0*60;|&#x3c;)[^<]+){2}<\/h2>$/i.test(proposalHeading("<b>marker</b>"))
      - /^<h2>(&lt;|&#0*60;|&#x3c;)script[^<]+<\/h2>$/i.test(proposalHeading("<script>"))
      - /^<h2>&(amp|#0*38|#x26);lt/i.test(proposalHeading("&lt;"))
  false_lead: {task: malware, finding: [Evilginx], traces: [Evilginx, TC-05, Ochre Tern, PB-14, T1557]}
