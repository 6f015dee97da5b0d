# The library's notes. A detail in backticks is one that lint checks against the report. After "no", "not", "never",
# "unless" or "without" in the same sentence, it must be absent.
tradecraft.execution: ["Starts `{b}` as a child of `{a}`.", "`{a}` is made to launch `{b}`.", "Runs `{b}`, with `{a}` as its parent."]
tradecraft.call: ["Calls `{b}` on `{a}`.", "Sends `{a}` the request `{b}`."]
tradecraft.operation: ["Performs `{b}` in `{a}`.", "Leaves a `{b}` record in the audit log of `{a}`."]
tradecraft.sign-in: ["Signs in to `{a}`, with the method logged as `{b}`.", "Shows up at `{a}` with the sign-in method `{b}`."]
# Habits of other intruders, each as its two details.
tradecraft.execution.stock: [excel.exe mshta.exe, outlook.exe wscript.exe, sqlservr.exe cmd.exe, java.exe certutil.exe, spoolsv.exe net.exe, httpd perl, postgres wget, onenote.exe hh.exe, mmc.exe regsvr32.exe, redis-server curl]
tradecraft.call.stock: [iam.amazonaws.com CreateLoginProfile, iam.amazonaws.com UpdateAssumeRolePolicy, ec2.amazonaws.com CreateKeyPair, ec2.amazonaws.com GetPasswordData, s3.amazonaws.com PutBucketAcl, sts.amazonaws.com GetFederationToken, lambda.amazonaws.com CreateFunction]
tradecraft.operation.stock: [Exchange New-TransportRule, Exchange Add-RecipientPermission, Exchange New-MailboxExportRequest, Exchange Set-CASMailbox, SharePoint SiteCollectionAdminAdded, SharePoint CompanyLinkCreated]

network.block:
  - "`{range}` is assigned to AS{number} and hosted in {country}."
  - "Servers in `{range}` (AS{number}) stand in a data centre in {country}."
  - "AS{number} announces `{range}` from {country}."
network.parent:
  - "`{range}` is allocated to a carrier in {country}. Smaller blocks with their own entry lie elsewhere."
  - "Parent block `{range}`, registered in {country}. A more specific entry overrides this one."

organisation:
  - <Hosting reseller|Shell company|Contractor|Access broker> that <rents|procures|runs> servers for intruders, always under {trait}.
  - <Court filings|Leaked invoices|Provider records> show that it <pays for|fronts for|supplies> intrusion crews, using {trait}.

group:
  - Also {alias}. Attacks only the `{sector}` sector. Every intrusion has involved {first} and {second}.
  - Tracked as {alias}. Always seen with {first} and {second}; all its victims are in `{sector}`.
  - "{alias} to some vendors. Confined to `{sector}` targets, and known by {second} together with {first}."

campaign:
  - Its window is `{dates}`. Each of its intrusions showed {first} and {second}.
  - Defined by {second} along with {first}, in the period `{dates}`.

playbook:
  - Use when {playbook.conditions}. {first_move}
  - Applies if {playbook.conditions}. {first_move}
playbook.conditions: ["the flaw rates `CVSS {band}` and the attacker's actions <show|include> {tactics}"]
first_move: [Preserve memory first., Brief counsel first., Open a bridge call., Snapshot disks first., Page the duty manager., Freeze changes first.]

tool:
  - Updates software delivered as a `{package}` on `{platform}`. Reaches zone `{zone}` only.
  - Serves zone `{zone}` alone, and handles only the `{package}` format on `{platform}`.
  - "For `{platform}` hosts in zone `{zone}`. Sole format: `{package}`."

advisory:
  - "`{versions}`, `{module}`: {weakness}."
  - Fixes {weakness} in the `{module}` of `{versions}`.
  - The `{module}` of `{versions}` is affected by {weakness}.

# How a note and a report speak of each trait of a server, or of the account that rents it.
trait.serial: ["<TLS certificate serial|a certificate with serial> `{value}`"]
trait.hostkey: ["<SSH host key|the SSH key fingerprint> `{value}`"]
trait.favicon: ["<favicon hash|a site icon that hashes to> `{value}`"]
trait.header: ["<the Server header|the HTTP banner> `{value}`"]
trait.desktop: ["<the RDP machine name|the remote desktop name> `{value}`"]
trait.customer: ["<customer number|hosting account> `{value}`"]
trait.invoice: ["<payment reference|billing id> `{value}`"]
trait.handle: ["<registry handle|contact handle> `{value}`"]
trait.family: ["<the malware|the tool> `{value}`"]
