# Whose mail it was. The mail comes from the site `remote`, in the name of `firm`. Around it lie two sites: `own`, which is a
# supplier's or an exercise's, and `other`, which is not. Each relation comes with several things that can follow the mail.
# An expert pair rests on a record that the steps of amendments.yaml may overturn.
format: 1
pairs:
  suppliers-domain: &supplier
    level: routine
    start: &staff {host: workstation, account: staff}
    hours: any
    cast: &sites {remote: outside, other: outside}
    let: {holder: <first_user>, firm: <Name>, filed: <remote>}
    swap: {filed: other}
    after: [mail-to-next-reader]
    context: {supplier-on-file: began - 25d, order-confirmed: earlier - 40m, lures-from-other: earlier}
    gives: &mail [mail]
    harmless: <remote> is the domain that is on file for the supplier <firm>, and has been written to before.
    attack: The supplier <firm> writes from <filed>. This mail came from <remote>, which had sent phishing mail under other names.
  suppliers-domain-answered:
    <<: *supplier
    hours: work
    work: mail-exchange
  suppliers-service-connected:
    <<: [&connected {hours: work, before: [invitation-arrives, invitation-followed], after: [service-uses-token], work: office-read, gives: [mail, office]}, *supplier]
  suppliers-program-run:
    <<: [&program {hours: work, after: [program-mailed, mailed-program-runs], work: windows-desk, gives: [mail, windows, desktop, limited]}, *supplier]

  announced-exercise: &exercise
    level: routine
    start: *staff
    hours: any
    cast: *sites
    let: {holder: <first_user>, firm: <Name>, own: <remote>}
    swap: &address {own: other}
    after: [mail-to-next-reader]
    context: {exercise-scheduled: began - 6d, testers-write: earlier - 40m, lures-from-other: earlier}
    work: mail-wave
    gives: *mail
    harmless: The mail belongs to an announced exercise, which writes from <remote>.
    attack: The announced exercise writes from <own> alone. This mail came from <remote>, which had sent other phishing mail.
  announced-exercise-signs-in:
    <<: [&captured {hours: work, after: [mail-to-next-reader, sign-in-page-used, captured-session-used], work: [office-test, office-read], gives: [mail, office, staff]}, *exercise]
    context: &red-team {red-team-scheduled: began - 6d, testers-write: earlier - 40m, lures-from-other: earlier}
  announced-exercise-runs:
    <<: [*program, *exercise]
    context: *red-team
    work: windows-test

  private-address-on-file:
    level: routine
    start: *staff
    cast: *sites
    let: {claimed: <first_user.manager>, own: <remote>}
    swap: *address
    context: {private-address-filed: began - 200d, impostor-noted: began - 12d}
    after: [manager-is-answered]
    gives: *mail
    harmless: The mail came from the private address that <claimed> has on file.
    attack: The private address of <claimed> is at <own>. This mail came from <remote>, from which somebody had posed as them before.

  supplier-has-moved: &moved
    level: hard
    start: *staff
    hours: any
    cast: {remote: outside, other: outside, filed: familiar, forger: outside}
    let: {holder: <first_user>, firm: <Name>, own: <remote>}
    swap: *address
    after: [mail-to-next-reader]
    context:
      supplier-on-file: began - 25d
      order-placed: earlier - 50m
      firm-gives-notice: earlier
      forged-notice: earlier - 30m
      domain-rated-new: began - 9h
      mail-alert-closed: began - 30d
    gives: *mail
    related: ['<filed>.<forger>', <forger>, <forger.address>]
    harmless: The supplier <firm> gave notice of its move to <remote> from <filed>, the domain that is on file.
    attack: The supplier <firm> moved to <own>. <remote> was named only in a mail from <filed>.<forger>, which is not the domain on file.
  moved-supplier-answered:
    <<: *moved
    hours: work
    before: [introduction-arrives, sleep]
    work: mail-exchange
  moved-service-connected:
    <<: [*connected, *moved]
    before: [invitation-arrives, sleep, invitation-followed]

  exercise-let-through: &let-through
    level: hard
    start: *staff
    hours: any
    cast: {remote: outside, other: outside, tester: admin}
    let: {holder: <first_user>, firm: <Name>, exercise: <Name>, own: <remote>}
    swap: *address
    after: [mail-to-next-reader]
    context: {filtered-exercise-scheduled: began - 5d, filter-rules-changed: earlier, domain-rated-new: began - 9h, mail-alert-closed: began - 30d}
    work: mail-wave
    gives: *mail
    harmless: <remote> is the domain that <tester> entered in the mail filter for the announced exercise <exercise>.
    attack: The exercise <exercise> writes from <own> alone. <remote> is a domain that <tester> had marked as one that imitates it.
  exercise-let-through-signs-in:
    <<: [*captured, *let-through]

  tool-that-was-vetted:
    <<: *program
    level: hard
    start: *staff
    cast: {remote: outside, tester: admin}
    let: {holder: <first_user>, firm: <Name>, filed: <remote>, ran: <hex>, vetted: <ran>, tampered: <hex>}
    swap: {vetted: tampered}
    context: {supplier-on-file: began - 25d, tool-vetted: began - 3d, tampered-copy-recalled: earlier, domain-rated-new: began - 9h}
    harmless: The program that ran is the very file of <firm> that IT had vetted.
    attack: The mail came from the real domain of <firm>, but the program that ran is the tampered copy of which the firm had warned, and not the one that IT vetted.

  number-that-was-rung: &rung
    level: expert
    start: *staff
    cast: {remote: outside, other: outside, filed: familiar, clerk: staff, approver: admin}
    let: {holder: <first_user>, firm: <Name>, own: <remote>, first_change: VC-<number>, second_change: VC-<number>,
          switchboard: '+44 20 7946 0<1|3|5|7|9><0|2|4|6|8><1|4|7>', strangers_line: '+44 20 7946 0<2|4|6|8><1|3|5|7|9><0|3|8>',
          first_rung: <switchboard>, second_rung: <strangers_line>, filing: REQ0<number>, entries: telephone numbers, outcome: thrown out, other_outcome: upheld}
    swap: *address
    toss: {first_rung: second_rung, outcome: other_outcome}
    before: [introduction-arrives, sleep]
    after: [mail-to-next-reader]
    context:
      supplier-on-file-with-number: began - 40d
      nuisance-caller-noted: began - 20d
      supplier-changes-entered: earlier - 3h
      supplier-changes-rung: earlier - 90m
      correction-asked-for: earlier - 30m
      correction-decided: earlier
      domain-rated-new: began - 9h
    work: mail-exchange
    gives: *mail
    hole: {table: mail, of: <filed>, from: <began.minus5d>, to: <began>}
    harmless: The move of <firm> to <remote> was confirmed on the number in its contract. The correction of the numbers in <filing> was <outcome>.
    attack: The move of <firm> to <remote> was confirmed only on a number from which somebody had posed as the bank. The number in its contract confirmed <own>. The correction of the numbers in <filing> was <outcome>.
  verified-service-connected:
    <<: [*connected, *rung]

  mail-from-testers-machine: &testers-machine
    level: expert
    start: *staff
    hours: any
    cast: {remote: outside, other: outside, builder: service}
    let: {holder: <first_user>, firm: <Name>, exercise: <Name>, lease_here: eipalloc-0<hex><hex>, lease_there: eipalloc-0<hex><hex>,
          test_lease: <lease_here>, trial_lease: <lease_there>, booking: REQ0<number>, zone: '-8', other_zone: '2'}
    swap: {test_lease: trial_lease}
    toss: {test_lease: trial_lease, zone: other_zone}
    before: [introduction-arrives]
    after: [mail-to-next-reader]
    context: {hosted-test-scheduled: began - 6d, machines-booked: earlier - 1d, machines-given-addresses: earlier - 2h, machines-traded: earlier,
              domain-rated-new: began - 9h}
    work: mail-wave
    gives: *mail
    harmless: The mail was sent from <remote.address>, which is attached to the machine in AWS that the announced test <exercise> had at that hour. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
    attack: The mail was sent from <remote.address>, which is attached to the machine in AWS that was open to outsiders at that hour, while the test <exercise> had <other.address>. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
  program-from-testers-machine:
    <<: [*program, *testers-machine]
    work: windows-test

neighbours:
  awareness-mail:
    near: [mail]
    shares: account
    start: *staff
    cast: {remote: outside}
    let: {subject: '<Confirm your holiday balance|A parcel is waiting|Your payslip is ready>', writer: 'notice@<remote>', link: 'https://<remote>/t/<hex>', enclosure: ''}
    before: [neighbouring-mail-arrives]
    context: {awareness-mail-scheduled: began - 7d}
    work: mail-wave
  auditors-questions:
    near: [mail]
    shares: account
    start: *staff
    cast: {remote: outside}
    let: {subject: 'Urgent: papers for the audit', writer: 'audit@<remote>', link: 'https://<remote>/upload/<hex>', enclosure: <paper>.xlsx}
    before: [neighbouring-mail-arrives]
    context: {audit-scheduled: began - 7d}
    work: mail-exchange

steps:
  introduction-arrives:
    technique: T1684.001
    also: [T1566, T1598]
    holds: []
    events: [{mail: '<firm>: I now look after your account', sender: '<firm.lower>@<remote>'}]
  invitation-arrives:
    technique: T1566.002
    also: [T1598.003, T1684.001]
    holds: []
    events: [{mail: '<firm>: connect your account', sender: '<firm.lower>@<remote>', url: 'https://<remote>/connect/<hex>'}]
  invitation-followed:
    technique: T1204.001
    also: [T1528]
    holds: []
    events:
      - visit: https://<remote>/connect/start
      - {visit: 'https://<remote>/callback?code=<hex><hex>', wait: 35, received: 3000}
  service-uses-token:
    technique: T1550.001
    also: [T1528, T1078.004]
    events: [{signin: <firm> Sync, from: <remote.address>, factor: Previously satisfied, agent: python-requests/2.31.0}]
  sign-in-page-used:
    technique: T1557
    also: [T1204.001, T1056.003, T1539]
    holds: [account]
    events:
      - {visit: 'https://<remote>/common/oauth2/authorize', purpose: phishing}
      - {visit: 'https://<remote>/common/login', method: POST, wait: 20, received: 3000}
  captured-session-used:
    technique: T1550.004
    also: [T1078.004, T1539]
    events: [{signin: OfficeHome, from: <remote.address>, factor: Previously satisfied}]
  program-mailed:
    technique: T1566.001
    also: [T1684.001]
    cast: {reader: staff}
    let: {viewer: <firm>Viewer}
    holds: []
    events: [{mail: '<firm>: the viewer for our documents', as: <reader>, sender: '<firm.lower>@<remote>', file: <viewer>.zip}]
  mailed-program-runs:
    technique: T1204.002
    let: {ran: <hex>, program: '<home>\Downloads\<viewer>.exe', maker: <remote>}
    keeps: [ran]
    events:
      - {create: '<home>\Downloads\<viewer>.zip', on: <reader.desk>, by: OUTLOOK.EXE}
      - {start: <program>, build: <ran>, wait: 30}
      - {http: 'https://<remote>/viewer/register', method: POST, received: 2000}
  manager-is-answered:
    technique: T1684.001
    also: [T1598, T1657]
    holds: []
    events:
      - {mail: 'RE: <subject>', to: <writer>}
      - {mail: 'RE: RE: <subject>', sender: <writer>, wait: 60}
  neighbouring-mail-arrives:
    technique: T1566.002
    events: [{mail: <subject>, sender: <writer>, url: <link>, file: <enclosure>}]

  supplier-on-file:
    events:
      - {ticket: 'Supplier on file: <firm>', type: Request, item: <holder>, decides: whose-address,
         text: '<firm> writes, and runs its service, from <filed> alone. Its service reads the mail and files of those who connect it, and its viewer may set itself up. Agreed by phone, and to be expected: <reason>.'}
  order-confirmed:
    let: {order: <number>}
    keeps: [order]
    events:
      - {mail: '<firm>: our order <order>', to: '<firm.lower>@<filed>', file: <paper>.pdf, decides: whose-address}
      - {mail: 'RE: <firm>: our order <order>', sender: '<firm.lower>@<filed>', wait: 60, decides: whose-address}
  order-placed:
    let: {order: <number>}
    keeps: [order]
    events: [{mail: '<firm>: our order <order>', to: '<firm.lower>@<filed>', file: <paper>.pdf}]
  exercise-scheduled:
    events:
      - {record: schedules, days: &test-days '<began.minus9d.date> to <ended.plus2d.date>', starts: '00:00', utc_offset: <utc_offset>,
         hosts: none, accounts: '<holder> and other staff', decides: whose-address,
         name: 'Phishing exercise <Name>, in the names of suppliers and managers. Its mail comes from <own> (<own.address>) alone, and other mail is not part of it'}
  domain-rated-new:
    events: [{record: reputation, indicator: <remote>, type: domain, verdict: suspicious, score: '<52|57|61|66|69>', category: Uncategorised, first_seen: <began.minus35d.date>}]
  mail-alert-closed:
    cast: {analyst: admin}
    events:
      - {record: past_alerts, title: A person reported a mail as phishing, severity: low, raised_at: <now.minus19h.iso>, source: cloud_audit,
         account: <holder>, resolution: benign, analyst: <analyst>, note: Checked against earlier activity.}
  filtered-exercise-scheduled:
    events:
      - {record: schedules, days: *test-days, starts: '00:00', utc_offset: <utc_offset>, hosts: none, accounts: '<holder> and other staff', decides: scope,
         name: 'Phishing exercise <exercise>. It may use the accounts that it takes, keep access and send data out. It works from the one domain that <tester> enters for it in the mail filter, and what starts elsewhere is not part of it'}
  filter-rules-changed:
    events:
      - {audit: New-ExoPhishSimOverrideRule, as: <tester>, object: <exercise>, detail: 'Domains=<own>; SenderIpRanges=<own.address>', decides: which-domain}
      - {audit: New-TransportRule, object: 'Imitators of <exercise>', detail: 'SenderDomainIs=<other>; SenderIpRanges=<other.address>; SetAuditSeverity=High; Mode=Audit',
         wait: 55, decides: which-domain}
  tool-vetted:
    events:
      - {ticket: 'Software check: <firm>Viewer.exe', type: Request, item: <firm>, decides: which-file,
         text: 'Checked by <tester>, and approved for <holder> and colleagues. It takes stock of the computer and sets itself up. SHA-256 <vetted.sha256>.'}
  tampered-copy-recalled:
    events: [{mail: '<firm>: do not run a tampered copy of our viewer, with SHA-256 <tampered.sha256>', sender: 'security@<remote>', to: <tester.mail>, decides: which-file}]
  supplier-on-file-with-number:
    events:
      - {ticket: 'Supplier on file: <firm>', type: Request, item: <holder>, decides: whose-number,
         text: '<firm> writes from <filed>, and the number in its contract is <switchboard>. Its service reads the mail and files of those who connect it. To be expected: <reason>.'}
  nuisance-caller-noted:
    events: [{ticket: 'Call in the name of our bank', type: Request, item: <clerk>, text: 'A caller on <strangers_line> asked <clerk> for codes. The bank does not know that number.', decides: whose-number}]
  supplier-changes-entered:
    events:
      - {audit: 'SharePoint:ListItemCreated', as: <clerk>, object: /sites/Finance/SupplierChanges/<first_change>, detail: 'Supplier=<firm>; NewDomain=<own>', decides: which-change}
      - {audit: 'SharePoint:ListItemCreated', object: /sites/Finance/SupplierChanges/<second_change>, detail: 'Supplier=<firm>; NewDomain=<other>', wait: 60, decides: which-change}
  supplier-changes-rung:
    events:
      - {record: tickets, number: <filing>, type: Request, opened_at: <now.minus20m.iso>, state: Closed Complete, approval: Approved, approver: <approver>,
         cmdb_ci: <clerk>, short_description: Call back on <first_change> and <second_change>, decides: which-number,
         close_notes: 'For <first_change>, rang <first_rung>. For <second_change>, rang <second_rung>. Each confirms that new domain as their only one, and what it
           will send. Not applied yet.'}
  awareness-mail-scheduled:
    events:
      - {record: schedules, name: 'Awareness training, with made-up lures from <remote>', days: <began.date>, starts: <began.clock>, utc_offset: <utc_offset>,
         hosts: none, accounts: '<first_user> and other staff'}
  audit-scheduled:
    events:
      - {record: schedules, name: 'Yearly audit. The auditors write from <remote>, and may be sent what they ask for', days: <began.date>, starts: <began.clock>,
         utc_offset: <utc_offset>, hosts: none, accounts: '<first_user> and other staff'}
