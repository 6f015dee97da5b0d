# Whose session it was. The chain comes from the site `remote` as the account `holder`. Around it lie two addresses or
# sessions: `own`, which is accounted for, and `other`, which is not. The verdict is which of them the chain used.
# An expert pair rests on a record that the steps of amendments.yaml may overturn.
format: 1
pairs:
  laptop-at-the-address: &laptop
    level: routine
    start: &staff {host: workstation, account: staff}
    cast: &sites {remote: outside, other: outside}
    let: &names {holder: <first_user>, own: <remote>}
    swap: &address {own: other}
    before: [session-opens-abroad]
    context: &relay {laptop-uses-relay: began - 12m, guesses-from-other: began - 40m}
    work: &own-work [office-read, office-setup, office-own]
    gives: &office [office, staff]
    harmless: The enrolled laptop of <holder> signed in from <remote.address> minutes before, through a relay. The password guesses came from another address, and failed.
    attack: <remote.address> had been guessing at several people's passwords, while the enrolled laptop of <holder> used another address, <own.address>.
  administrator-laptop-at-the-address:
    <<: *laptop
    start: &admin {host: workstation, account: admin}
    context: {<<: *relay, tenant-work-approved: began - 3d}
    work: &admin-work [office-admin, office-read]
    gives: &tenant-admin [office, tenant-admin]
  laptop-at-the-refused-address:
    <<: *laptop
    hours: any
    before: [password-accepted-abroad]
    work: []

  own-cloud-desktop:
    level: routine
    start: *staff
    hours: any
    cast: *sites
    let: *names
    swap: *address
    before: [session-opens-abroad]
    context: {cloud-desktop-listed: began - 9d, cloud-desktop-used: began - 8m, lures-from-other: earlier}
    work: *own-work
    gives: *office
    harmless: <remote.address> is the cloud desktop of <holder>, to which their own workstation was connected.
    attack: The cloud desktop of <holder> is at <own.address>. The session came from <remote.address>, which had sent phishing mail to the company.

  announced-account-test: &account-test
    level: routine
    start: *staff
    hours: any
    cast: *sites
    let: *names
    swap: *address
    before: [session-opens-abroad]
    context: {red-team-scheduled: began - 6d, testers-write: earlier - 40m, lures-from-other: earlier}
    work: &test-work [office-test, office-read]
    gives: *office
    harmless: An announced test covers <holder> on that day, and works from <remote.address>.
    attack: The announced test works from <own.address> alone. This came from <remote.address>, which had sent phishing mail to the company.
  announced-password-test:
    <<: *account-test
    before: []
    after: [session-opens-abroad]

  contractor-is-back:
    level: routine
    start: *staff
    hours: any
    cast: *sites
    let: {holder: <newcomer>, own: <remote>, firm: <Name>}
    swap: *address
    before: [session-opens-abroad]
    context: {contractor-listed: began - 1d, contractor-recalled: earlier, guesses-from-other: began - 50m}
    work: [office-read, office-setup]
    gives: *office
    harmless: <holder> was called back to work, and signed in from the address of their own firm, <firm>.
    attack: <firm>, the firm of <holder>, works from <own.address>. The session came from <remote.address>, which had been guessing at several people's passwords.

  session-of-private-computer: &private-computer
    level: hard
    start: *staff
    hours: any
    cast: *sites
    let:
      holder: <first_user>
      own: <remote>
      browser: Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Safari/605.1.15
      sitting: <hex>
      on_private: <sitting>
      on_laptop: <hex>
    swap: {own: other, on_private: on_laptop}
    before: [session-resumes-abroad]
    context: &two-computers
      private-computer-signs-in: earlier
      laptop-signs-in: earlier - 40m
      laptop-keeps-session: alerted - 3m
      remote-rated-suspicious: began - 9h
      sign-in-alert-closed: began - 30d
    work: *own-work
    gives: *office
    harmless: The session was issued to the private Mac of <holder>, with their security key, through the same relay at <remote.address>.
    attack: The session was issued to the enrolled Windows laptop of <holder>, which still had it, and was replayed from a Mac at <remote.address>. Their own Mac has another session and address.
  session-of-administrators-computer:
    <<: *private-computer
    start: *admin
    context: {<<: *two-computers, tenant-work-approved: began - 3d}
    work: *admin-work
    gives: *tenant-admin

  providers-new-gateway: &gateway
    level: hard
    start: *staff
    cast: {remote: outside, other: outside, filed: familiar, forger: outside}
    let: {holder: <first_user>, own: <remote>, firm: <Name>}
    swap: *address
    before: [session-opens-abroad, sleep, session-resumes-abroad]
    context: &notices {provider-engaged: began - 12d, firm-gives-notice: earlier, forged-notice: earlier - 30m, remote-rated-suspicious: began - 9h}
    work: [office-read, office-setup]
    gives: *office
    related: ['<filed>.<forger>', <forger>, <forger.address>]
    harmless: <firm> was engaged to work in the account, and gave <remote.address> as its address in a mail from its own domain.
    attack: <firm> gave <own.address> as its address. <remote.address> was named only in a mail from <filed>.<forger>, which is not the firm's domain.
  providers-stale-passwords:
    <<: *gateway
    hours: any
    before: []
    after: [session-opens-abroad]
  contractors-new-gateway:
    <<: *gateway
    hours: any
    let: {holder: <newcomer>, own: <remote>, firm: <Name>}
    context: {<<: *notices, contractor-listed: began - 1d}

  session-handed-to-testers:
    level: hard
    start: *staff
    hours: any
    cast: {remote: outside, other: outside, tester: admin}
    let: {holder: <first_user>, own: <remote>, sitting: <hex>, handed: <sitting>, on_laptop: <hex>, exercise: <Name>}
    swap: {own: other, handed: on_laptop}
    before: [session-resumes-abroad]
    context:
      assumed-breach-scheduled: began - 5d
      session-handed-over: earlier
      laptop-signs-in: earlier - 40m
      guess-from-other: began - 2h
      remote-rated-suspicious: began - 9h
    work: *test-work
    gives: *office
    harmless: The session is the one that <holder> handed to the announced test, as the testers reported.
    attack: The testers hold one session of <holder>, and use it from <own.address>. This is another, which was issued to the laptop and replayed from <remote.address>.

  pass-from-the-service-desk:
    level: hard
    start: *staff
    cast: {remote: outside, asker: outside, other: outside, other_relay: outside, operator: admin}
    let: {holder: <first_user>, claimed: <first_user>, own: <asker>, relay: <remote>, pass: <uuid>}
    swap: {own: other, relay: other_relay}
    before: [new-phone-pleaded, access-pass-issued, access-pass-used]
    context:
      private-address-filed: began - 200d
      impostor-noted: began - 12d
      own-computer-used-relay: earlier
      pass-request-closed: began + 12m
      remote-rated-suspicious: began - 9h
    work: *own-work
    gives: *office
    harmless: The service desk sent the access pass to the private address that <holder> has on file, at <asker>, and their own computer has used the relay at <remote.address> before.
    attack: The service desk sent the access pass to <asker>, from which somebody had posed as <holder> before. The address on file is at <own>.

  who-had-the-pooled-desktop: &pooled
    level: expert
    start: *staff
    cast: {remote: outside, second_exit: familiar, old_exit: familiar, broker: service}
    let: {holder: <first_user>, outsider: <newcomer>, sitter: <holder>, other_sitter: <outsider>, firm: <Name>,
          desk_here: vd-<hex>, desk_there: vd-<hex>, id_here: <uuid>, id_there: <uuid>, listed_here: <id_here>, listed_there: <id_there>,
          filing: REQ0<number>, entries: device ids, outcome: thrown out, other_outcome: upheld}
    swap: {sitter: other_sitter}
    toss: {listed_here: listed_there, outcome: other_outcome}
    before: [pooled-desktop-taken, session-opens-abroad]
    context: &pool {pooled-desktops-listed: earlier - 3h, outsider-listed: began - 1d, second-desktop-taken: began + 1m, remote-rated-suspicious: began - 9h,
                    correction-asked-for: earlier - 30m, correction-decided: earlier}
    work: *own-work
    gives: *office
    hole: {table: sysmon, of: <first_host>, from: <began.minus30m>, to: <began.plus20m>}
    related: [<desk_here>]
    harmless: Since its last start, <remote.address> has been the address of the pooled desktop <desk_here>, and <holder> was the one connected to it. <filing> gives it the id <listed_here>, and its correction was <outcome>.
    attack: Since its last start, <remote.address> has been the address of the pooled desktop <desk_here>. The contractor <outsider> was connected to it, and used the account of <holder>, who sat at <desk_there>. <filing> gives <desk_here> the id <listed_here>, and its correction was <outcome>.
  which-administrator-had-the-desktop:
    <<: *pooled
    start: *admin
    context: {<<: *pool, tenant-work-approved: began - 3d}
    work: *admin-work
    gives: *tenant-admin
  which-contractor-had-the-desktop:
    <<: *pooled
    hours: any
    let: {holder: <newcomer>, outsider: <newcomer>, sitter: <holder>, other_sitter: <outsider>, firm: <Name>,
          desk_here: vd-<hex>, desk_there: vd-<hex>, id_here: <uuid>, id_there: <uuid>, listed_here: <id_here>, listed_there: <id_there>,
          filing: REQ0<number>, entries: device ids, outcome: thrown out, other_outcome: upheld}
    context: {<<: *pool, contractor-listed: began - 1d}

  address-of-testers-machine: &testers-machine
    level: expert
    start: *staff
    hours: any
    cast: {remote: outside, other: outside, builder: service}
    let: {holder: <first_user>, exercise: <Name>, lease_here: eipalloc-0<hex><hex>, lease_there: eipalloc-0<hex><hex>,
          test_lease: <lease_here>, trial_lease: <lease_there>, booking: REQ0<number>, zone: '-8', other_zone: '2'}
    swap: {test_lease: trial_lease}
    toss: {test_lease: trial_lease, zone: other_zone}
    before: [session-opens-abroad]
    context: {hosted-test-scheduled: began - 6d, machines-booked: earlier - 1d, machines-given-addresses: earlier - 2h, machines-traded: earlier,
              remote-rated-suspicious: began - 9h}
    work: *test-work
    gives: *office
    harmless: <remote.address> is attached to the machine in AWS that the announced test <exercise> had at that hour. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
    attack: <remote.address> is attached to the machine in AWS that was open to outsiders at that hour, while the test <exercise> had <other.address>. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
  guesses-from-testers-machine:
    <<: *testers-machine
    before: []
    after: [session-opens-abroad]

neighbours:
  day-on-own-laptop:
    near: [office]
    shares: account
    start: *staff
    before: [laptop-opens-session]
    work: *own-work
  day-of-tenant-upkeep:
    near: [office, tenant-admin]
    shares: account
    start: *admin
    before: [laptop-opens-session]
    work: office-admin
    gives: [tenant-admin]
  account-attack-simulation:
    near: [office]
    shares: account
    start: *staff
    cast: {remote: outside}
    let:
      simulator: <Name> Attack Simulation
      # A chain comes from outside in one of these browsers, so its neighbours must too.
      browser: &either-browser <Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36|Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Safari/605.1.15>
    before: [simulation-signs-in]
    context: {account-simulation-scheduled: began - 4d}
    work: *test-work
    gives: [staff]
  mailbox-archive-job:
    near: [office]
    shares: account
    start: *staff
    cast: {remote: outside}
    let: {browser: *either-browser}
    before: [archive-service-signs-in]
    context: {archive-job-scheduled: began - 4d}
    work: office-read
  hosted-assistant:
    near: [office]
    shares: account
    start: *staff
    cast: {remote: outside}
    let: {assistant: <Name> Assistant, browser: *either-browser}
    before: [assistant-signs-in]
    context: {assistant-scheduled: began - 4d}
    work: [office-read, office-setup]

steps:
  session-opens-abroad:
    technique: T1078.004
    let: &session
      sitting: <hex>
      browser: Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36
    keeps: [sitting, browser]
    events: [{signin: OfficeHome, as: <holder>, from: <remote.address>, session: <sitting>, agent: <browser>, risk: low}]
  session-resumes-abroad:
    technique: T1550.004
    also: [T1078.004, T1539]
    let: *session
    keeps: [sitting, browser]
    events: [{signin: OfficeHome, as: <holder>, from: <remote.address>, session: <sitting>, agent: <browser>, factor: Previously satisfied}]
  password-accepted-abroad:
    technique: T1078.004
    also: [T1110]
    let: *session
    holds: [account]
    events: [{signin: OfficeHome, from: <remote.address>, result: '50074', agent: <browser>}]
  new-phone-pleaded:
    technique: T1684.001
    also: [T1598]
    holds: []
    events: [{mail: '<holder.name> here: new phone, and my own computer cannot sign in', sender: '<holder>@<asker>', to: 'servicedesk@<domain>', decides: who-asked}]
  access-pass-issued:
    technique: T1556.006
    also: [T1098, T1684.001]
    holds: []
    events:
      - {audit: 'AzureActiveDirectory:Admin registered security info', as: <operator>, object: <holder.mail>, detail: 'Method=Temporary Access Pass; MethodId=<pass>'}
      - {mail: 'RE: new phone: your access pass', to: '<holder>@<asker>', wait: 50, decides: who-asked}
  access-pass-used:
    technique: T1078.004
    let: *session
    events:
      - {signin: OfficeHome, as: <holder>, from: <remote.address>, session: <sitting>, factor: Temporary Access Pass}
      - {audit: 'AzureActiveDirectory:Update user.', object: <holder.mail>, detail: 'MethodId=<pass>; MethodUsabilityReason=OneTimeUsed'}
  pooled-desktop-taken:
    technique: T1021.008
    also: [T1078.004, T1133, T1199, T1021.007]
    holds: [account]
    events:
      - {signin: Virtual Desktop Broker, as: <broker>, factor: X.509 Certificate, agent: DesktopBroker/2.4}
      - {audit: 'VirtualDesktop:DesktopStarted', object: <desk_there>, detail: 'PublicAddress=<second_exit.address>'}
      - {audit: 'VirtualDesktop:DesktopStarted', object: <desk_here>, detail: 'PublicAddress=<remote.address>', decides: which-desktop}
      - {signin: Virtual Desktop, as: <sitter>, device: <sitter.device>, factor: FIDO2 security key, wait: 55}
      - {audit: 'VirtualDesktop:UserConnected', object: <id_here>, detail: Pool=General, wait: 10, decides: who-sat-there}

  laptop-uses-relay:
    events:
      - {visit: 'https://<own>/privacy-relay/proxy.pac', received: 900}
      - {signin: OfficeHome, from: <own.address>, device: <user.device>, factor: Windows Hello for Business, wait: 10, decides: whose-address}
      - {signin: Microsoft Teams, device: <user.device>, factor: Windows Hello for Business, wait: 40, decides: whose-address}
  guesses-from-other:
    events:
      - {signin: Office 365 Exchange Online, as: <anyone>, from: <other.address>, result: '50126', agent: BAV2ROPC, decides: whose-address}
      - {signin: Office 365 Exchange Online, as: <anyone>, result: '50126', agent: BAV2ROPC, wait: 20, decides: whose-address}
      - {signin: Office 365 Exchange Online, as: <holder>, result: '50126', agent: BAV2ROPC, wait: 20, decides: whose-address}
      - {signin: Office 365 Exchange Online, as: <anyone>, result: '50126', agent: BAV2ROPC, wait: 20, decides: whose-address}
  lures-from-other:
    events:
      - {mail: '<Your mailbox is full|Voicemail received|Payment overdue>', sender: '<admin|notice>@<other>', url: 'https://<other>/login/<hex>',
               checks: spf=fail dkim=none dmarc=fail, delivery: quarantined, threat: Phish, decides: whose-address}
      - {mail: '<Your mailbox is full|Voicemail received|Payment overdue>', sender: '<admin|notice>@<other>', to: <anyone.mail>, url: 'https://<other>/login/<hex>',
         checks: spf=fail dkim=none dmarc=fail, delivery: quarantined, threat: Phish, times: 2, decides: whose-address}
  cloud-desktop-listed:
    let: {desktop: vd-<hex>}
    events:
      - {record: assets, host: <desktop>, fqdn: <own>, address: <own.address>, role: workstation, form: virtual machine, os: Windows 10 Enterprise,
         owner: <holder>, department: <holder.department>, service: Cloud desktop, criticality: low, software: 'office, chrome', status: in use, decides: whose-address}
  cloud-desktop-used:
    events:
      - logon: unlock
      - run: mstsc.exe /v:<own>
      - {connect: <own>, port: 3389, by: last, sent: 900000, received: 30000000, decides: whose-address}
  red-team-scheduled:
    events:
      - {record: schedules, days: &test-days '<began.minus9d.date> to <ended.plus2d.date>', starts: '00:00', utc_offset: <utc_offset>,
         hosts: any that it reaches, accounts: &test-accounts '<holder>, and any other that it reaches', decides: whose-address,
         name: 'Red team test <Name>. It may phish, guess passwords, run attackers'' tools, use the hosts and accounts that it takes, keep access and send data out. Its mail and sign-ins come from <own> (<own.address>) alone, and what starts elsewhere is not part of it'}
  testers-write:
    events: [{mail: 'Test for <org>: our server <own.address> is ready', sender: 'testers@<own>', to: 'security@<domain>'}]
  contractor-listed:
    events:
      - {record: directory, account: <holder>, mail: '<holder>@<domain>', display_name: <holder> (<firm>), type: person, department: <first_user.department>,
         title: Contractor, manager: <first_user>, groups: Contractors, privileged: 'false', enabled: 'true', created: <began.minus400d.date>}
  contractor-recalled:
    events:
      - {audit: Send, object: <user.mail>, detail: 'Recipient=<holder>@<own>'}
      - {mail: '<firm>: could <holder> pick up our project again this week, with its mail, files and customer lists? The old account still works', to: '<holder>@<own>', decides: whose-address}
      - {mail: 'RE: <firm>: yes, from our office as before (<own.address>)', sender: '<holder>@<own>', wait: 55, decides: whose-address}
  private-computer-signs-in:
    events:
      - {signin: OfficeHome, from: <own.address>, session: <on_private>, agent: <browser>, factor: FIDO2 security key, decides: where-issued}
      - {signin: Microsoft Teams, from: <user.away>, session: <on_private>, agent: <browser>, factor: Previously satisfied, wait: 30}
  laptop-signs-in:
    events:
      - {signin: OfficeHome, session: <on_laptop>, device: <user.device>, factor: Windows Hello for Business, decides: where-issued}
      - {audit: MailItemsAccessed, object: <user.mail>, detail: 'MailAccessType=Bind; NetworkMessageId=<uuid>', wait: 20}
  laptop-keeps-session:
    events: [{signin: Microsoft Teams, session: <on_laptop>, device: <user.device>, factor: Previously satisfied, decides: where-issued}]
  remote-rated-suspicious:
    events:
      - {record: reputation, indicator: <remote.address>, type: address, verdict: suspicious, score: '<52|57|61|66|69>', category: Hosting,
         country: <remote.country>, first_seen: <began.minus40d.date>}
  sign-in-alert-closed:
    cast: {analyst: admin}
    events:
      - {record: past_alerts, title: Sign-in from an unfamiliar country and device, severity: medium, raised_at: <now.minus19h.iso>, source: cloud_audit,
         account: <holder>, resolution: benign, analyst: <analyst>, note: The owner confirmed it.}
  provider-engaged:
    events:
      - {ticket: 'Mail and files to be moved by <firm>', type: Request, state: Scheduled, item: <holder>,
         text: '<firm> signs in as <holder> and others to copy and set up their mail, files and customer lists, until <ended.plus3d.date>. Expect: <reason>. It will mail its one working address from <filed>.'}
  firm-gives-notice:
    events: [{mail: '<firm>: from now on we work from <own> (<own.address>)', sender: '<firm.lower>@<filed>', decides: which-notice}]
  forged-notice:
    events: [{mail: '<firm>: from now on we work from <other> (<other.address>)', sender: '<firm.lower>@<filed>.<forger>', decides: which-notice}]
  assumed-breach-scheduled:
    events:
      - {record: schedules, days: *test-days, starts: '00:00', utc_offset: <utc_offset>, hosts: none, accounts: *test-accounts, decides: scope,
         name: 'Assumed-breach test <exercise>. It starts from one session, which <tester> reports by mail, and may phish, use the accounts that it takes, keep access and send data out. What starts from another session is not part of it'}
  session-handed-over:
    events:
      - {signin: OfficeHome, session: <handed>, device: <user.device>, factor: Windows Hello for Business}
      - {signin: OfficeHome, from: <own.address>, session: <handed>, factor: Previously satisfied, wait: 55}
      - {mail: '<exercise>: we now hold session <handed.session> of <holder>', as: <tester>, from: <tester.away>, to: 'security@<domain>', wait: 55, decides: where-issued}
  guess-from-other:
    events: [{signin: Office 365 Exchange Online, from: <other.address>, result: '50126', agent: BAV2ROPC}]
  private-address-filed:
    events:
      - {ticket: 'Contact details of <claimed.name>', type: Request, item: <claimed>, decides: whose-mailbox,
         text: 'Given in person by <claimed>, who has no other private address: <claimed>@<own>.'}
  impostor-noted:
    events:
      - {ticket: 'Message in the name of <claimed.name>', type: Request, item: <claimed>, decides: whose-mailbox,
         text: '<claimed>@<other> asked for a staff list. We went to the desk of <claimed>, who does not know that address. Nothing was sent.'}
  own-computer-used-relay:
    let: {private_session: <hex>}
    events:
      - {signin: OfficeHome, from: <user.away>, session: <private_session>}
      - {signin: Microsoft Teams, from: <relay.address>, session: <private_session>, wait: 50, decides: whose-mailbox}
  pass-request-closed:
    events:
      - {record: tickets, number: REQ0<number>, type: Request, opened_at: <began.plus1m.iso>, state: Closed Complete, approval: Approved, approver: <operator>,
         cmdb_ci: <holder>, short_description: Access pass for a new phone, close_notes: 'Asked for by <holder> by mail. Pass issued by <operator> and sent in reply.'}
  tenant-work-approved:
    events:
      - {ticket: Upkeep of the tenant, state: Scheduled, item: <holder>,
         text: 'For <holder>, this week: starters and leavers, roles, expiring secrets, mail rules, a search for Legal, and <reason>.'}
  pooled-desktops-listed:
    events:
      - {ticket: Rebuild of two pooled desktops, type: Request, number: <filing>, item: <desk_here>, decides: desktop-id,
         text: '<desk_here> now has the device id <listed_here>, and <desk_there> has <listed_there>. Entered in the inventory.'}
      - {record: assets, host: <desk_here>, address: <old_exit.address>, role: workstation, form: virtual machine, os: Windows 10 Enterprise, department: IT,
         service: &pool-service 'Pooled desktop, for one person at a time, with a new address at each start', criticality: low, device_id: <listed_here>, status: in use, decides: desktop-id}
      - {record: assets, host: <desk_there>, address: <remote.address>, role: workstation, form: virtual machine, os: Windows 10 Enterprise, department: IT,
         service: *pool-service, criticality: low, device_id: <listed_there>, status: in use, decides: desktop-id}
  outsider-listed:
    events:
      - {record: directory, account: <outsider>, mail: '<outsider>@<domain>', display_name: <outsider> (<Name>), type: person, department: Facilities,
         title: Contractor, groups: Contractors, privileged: 'false', enabled: 'true', created: <began.minus20d.date>}
  second-desktop-taken:
    events:
      - {signin: Virtual Desktop, as: <other_sitter>, device: <other_sitter.device>, factor: FIDO2 security key}
      - {audit: 'VirtualDesktop:UserConnected', object: <id_there>, detail: Pool=General, wait: 10, decides: who-sat-there}
  machines-booked:
    let: {test_tag: <name>, trial_tag: <name>}
    events:
      - {ticket: Booking of the lab's two EC2 instances, type: Request, number: <booking>, item: aws-<aws>, state: Scheduled, decides: booked-for,
         text: 'The one tagged <test_tag> is for the red team test <exercise>. The one tagged <trial_tag> is the public trial, on which any visitor gets a shell
           and no staff or testers work.'}
  hosted-test-scheduled:
    events:
      - {record: schedules, days: *test-days, starts: '00:00', utc_offset: <utc_offset>, hosts: any that it reaches, accounts: *test-accounts,
         name: 'Red team test <exercise>. It may phish, guess passwords, run attackers'' tools, use the hosts and accounts that it takes, keep access and send data out. Its mail and sign-ins come from the one EC2 instance of our lab that is booked for it. What starts elsewhere is not part of it'}
  machines-given-addresses:
    let: {test_machine: i-0<hex><hex>, trial_machine: i-0<hex><hex>}
    events:
      - {aws: 'ec2:RunInstances', as: <builder>, agent: &terraform Terraform/1.9.8, decides: which-machine,
         request: '{"instanceType":"t3.medium","tags":{"Name":"<test_tag>"}}', response: '{"instanceId":"<test_machine>"}'}
      - {aws: 'ec2:RunInstances', agent: *terraform, wait: 20, decides: which-machine,
         request: '{"instanceType":"t3.medium","tags":{"Name":"<trial_tag>"}}', response: '{"instanceId":"<trial_machine>"}'}
      - {aws: 'ec2:AllocateAddress', agent: *terraform, request: '{"domain":"vpc"}', response: '{"publicIp":"<other.address>","allocationId":"<lease_there>"}', decides: which-allocation}
      - {aws: 'ec2:AllocateAddress', agent: *terraform, request: '{"domain":"vpc"}', response: '{"publicIp":"<remote.address>","allocationId":"<lease_here>"}', decides: which-allocation}
      - {aws: 'ec2:AssociateAddress', agent: *terraform, request: '{"allocationId":"<test_lease>","instanceId":"<test_machine>"}', wait: 30, decides: attached-to}
      - {aws: 'ec2:AssociateAddress', agent: *terraform, request: '{"allocationId":"<trial_lease>","instanceId":"<trial_machine>"}', decides: attached-to}

  laptop-opens-session:
    technique: T1078.004
    events: [{signin: OfficeHome, device: <user.device>, factor: Windows Hello for Business}]
  simulation-signs-in:
    technique: T1078.004
    events: [{signin: <simulator>, from: <remote.address>, factor: X.509 Certificate, agent: <browser>}]
  account-simulation-scheduled:
    events:
      - {record: schedules, name: '<simulator>, which plays attacks in the office suite under its own application, from <remote.address>', days: <began.date>,
         starts: <began.clock>, utc_offset: <utc_offset>, hosts: none, accounts: '<first_user>, and any other that it reaches'}
  archive-service-signs-in:
    technique: T1078.004
    events: [{signin: VaultKeep Archive, from: <remote.address>, factor: X.509 Certificate, agent: <browser>}]
  assistant-signs-in:
    technique: T1078.004
    events: [{signin: <assistant>, from: <remote.address>, factor: X.509 Certificate, agent: <browser>}]
  assistant-scheduled:
    events:
      - {record: schedules, name: '<assistant>, which sorts mail and files in a hosted browser under its own application, from <remote.address>',
         days: <began.date>, starts: <began.clock>, utc_offset: <utc_offset>, hosts: none, accounts: <first_user>}
  archive-job-scheduled:
    events: [{record: schedules, name: 'VaultKeep Archive, which copies mail and files, from <remote.address>', days: <began.date>, starts: <began.clock>, utc_offset: <utc_offset>, hosts: none, accounts: <first_user>}]
