# Mail that a person reported, or that the filter acted on. The pairs are in mail-pairs.yaml and identity-pairs.yaml.
# An alert's step names the mail's `subject`, `writer`, `link` and `enclosure`, so that later steps can send it again.
format: 1
storylines:
  reported-link:
    family: mail
    alert: link-reported
    reason: mail with links to its portal
    pairs: [suppliers-domain, suppliers-service-connected, announced-exercise-signs-in, supplier-has-moved, moved-service-connected, exercise-let-through-signs-in, verified-service-connected]
  reported-attachment:
    family: mail
    alert: attachment-reported
    reason: statements as workbooks with macros
    pairs: [suppliers-domain, suppliers-program-run, announced-exercise-runs, supplier-has-moved, tool-that-was-vetted, program-from-testers-machine, number-that-was-rung]
  reported-qr-code:
    family: mail
    alert: qr-code-reported
    reason: a QR code with which to pair its app
    pairs: [suppliers-domain, announced-exercise, supplier-has-moved, exercise-let-through, mail-from-testers-machine, verified-service-connected]
  changed-bank-details:
    family: mail
    alert: bank-details-reported
    reason: a letter that confirms its change of bank
    pairs: [suppliers-domain, suppliers-domain-answered, supplier-has-moved, moved-supplier-answered, number-that-was-rung]
  managers-urgent-request:
    family: mail
    alert: urgent-request-reported
    reason: a request from a manager who is locked out
    pairs: [private-address-on-file, announced-exercise, exercise-let-through, mail-from-testers-machine]
  reply-in-a-thread:
    family: mail
    alert: reply-reported
    reason: a revised quote, in an archive, from a new colleague of theirs
    pairs: [suppliers-domain-answered, suppliers-program-run, moved-supplier-answered, tool-that-was-vetted, number-that-was-rung]
  shared-document:
    family: mail
    alert: shared-document-reported
    reason: contracts to sign on its site
    pairs: [suppliers-service-connected, suppliers-domain-answered, announced-exercise-signs-in, moved-service-connected, supplier-has-moved, verified-service-connected]
  password-notice:
    family: mail
    alert: password-notice-reported
    reason: notices that passwords for its portal expire
    pairs: [suppliers-domain, announced-exercise, announced-exercise-signs-in, exercise-let-through, exercise-let-through-signs-in, mail-from-testers-machine]
  link-from-a-colleague:
    family: mail
    alert: colleagues-link-reported
    reason: links to moved files, sent in people's own names
    pairs: [laptop-at-the-address, own-cloud-desktop, announced-account-test, session-of-private-computer, session-handed-to-testers, who-had-the-pooled-desktop]
  payment-asked-by-a-colleague:
    family: mail
    alert: colleagues-request-reported
    reason: a supplier's invoice that is overdue
    pairs: [laptop-at-the-address, own-cloud-desktop, session-of-private-computer, pass-from-the-service-desk, who-had-the-pooled-desktop]
  quarantined-mail:
    family: mail
    alert: mail-quarantined
    reason: delivery notices with a link, which our filter may hold back
    pairs: [suppliers-domain, suppliers-service-connected, supplier-has-moved, moved-supplier-answered, number-that-was-rung, mail-from-testers-machine]
  released-from-quarantine:
    family: mail
    alert: held-mail-released
    reason: price lists in archives, which our filter may hold back
    pairs: [suppliers-domain-answered, suppliers-program-run, tool-that-was-vetted, moved-supplier-answered, number-that-was-rung]
  removed-after-delivery:
    family: mail
    alert: delivered-mail-removed
    reason: voice messages, as links to its portal
    pairs: [suppliers-domain, suppliers-service-connected, announced-exercise-runs, supplier-has-moved, moved-service-connected, verified-service-connected, program-from-testers-machine]

steps:
  link-reported:
    technique: T1566.002
    also: [T1598.003, T1684.001]
    alert: &reported {rule: mail-reported}
    holds: []
    let: {subject: '<firm>: <action needed on your account|your statement is ready|confirm your order>', writer: '<firm.lower>@<remote>',
          link: 'https://<remote>/portal/<hex>', enclosure: '', message: <uuid>}
    events: &arrives-and-is-reported
      - &arrives {mail: <subject>, sender: <writer>, url: <link>, file: <enclosure>, id: <message>}
      - &phone {signin: Outlook Mobile, from: <user.address>, factor: Previously satisfied, agent: Outlook-iOS/2.0, wait: 45}
      - &opened {audit: MailItemsAccessed, object: <user.mail>, detail: 'MailAccessType=Bind; NetworkMessageId=<message>', wait: 10}
      - {audit: 'SecurityComplianceCenter:UserSubmission', object: <message>, detail: 'SubmissionType=Phish; Sender=<writer>; Subject=<subject>', wait: 50}
  attachment-reported:
    technique: T1566.001
    also: [T1598.002, T1684.001]
    alert: *reported
    holds: []
    let: {subject: '<firm>: <overdue invoice|statement|remittance advice> <number>', writer: '<firm.lower>@<remote>', link: '', enclosure: <paper>.xlsm, message: <uuid>}
    events: *arrives-and-is-reported
  qr-code-reported:
    technique: T1566.002
    also: [T1598.003, T1566.001, T1684.001]
    alert: *reported
    holds: []
    let: {subject: '<firm>: scan this code to keep your access', writer: '<firm.lower>@<remote>', link: 'https://<remote>/qr/<hex>', enclosure: QR_<number>.png, message: <uuid>}
    events: *arrives-and-is-reported
  bank-details-reported:
    technique: T1657
    also: [T1684.001, T1566.001]
    alert: *reported
    holds: []
    let: {subject: '<firm>: please pay into our new bank account from today', writer: '<firm.lower>@<remote>', link: '', enclosure: Bank_letter_<number>.pdf, message: <uuid>}
    events: *arrives-and-is-reported
  urgent-request-reported:
    technique: T1684.001
    also: [T1566, T1598]
    alert: *reported
    holds: []
    let: {claimed: <first_user.manager>, subject: 'Urgent: I am locked out. Can you <ring me|take my next meeting|do something for me>?',
          writer: '<claimed>@<remote>', link: '', enclosure: '', message: <uuid>}
    keeps: [claimed]
    events: *arrives-and-is-reported
  reply-reported:
    technique: T1566.001
    also: [T1684.001]
    alert: *reported
    holds: []
    let: {order: <number>, subject: 'RE: <firm>: our order <order>', writer: '<firm.lower>.sales@<remote>', link: '', enclosure: <paper>.zip, message: <uuid>}
    keeps: [order]
    events: *arrives-and-is-reported
  shared-document-reported:
    technique: T1566.002
    also: [T1598.003, T1684.001]
    alert: *reported
    holds: []
    let: {subject: '<firm> has shared <paper>.pdf with you', writer: '<firm.lower>@<remote>', link: 'https://<remote>/sign/<uuid>', enclosure: '', message: <uuid>}
    events: *arrives-and-is-reported
  password-notice-reported:
    technique: T1598.003
    also: [T1566.002, T1684.001]
    alert: *reported
    holds: []
    let: {subject: '<firm>: your password expires today', writer: '<firm.lower>@<remote>', link: 'https://<remote>/password/<hex>', enclosure: '', message: <uuid>}
    events: *arrives-and-is-reported
  colleagues-link-reported:
    technique: T1534
    also: [T1566.002]
    alert: *reported
    cast: {reporter: staff}
    let: {draft: <paper>, subject: 'Please review: <draft>', writer: <holder.mail>, link: 'https://sharepoint.<domain>/personal/<holder>/<draft>.html',
          enclosure: '', message: <uuid>}
    events: &sent-and-is-reported
      - {audit: Send, object: <holder.mail>, detail: 'Recipient=<reporter.mail>; NetworkMessageId=<message>'}
      - {mail: <subject>, to: <reporter.mail>, url: <link>, file: <enclosure>, id: <message>}
      - {audit: 'SecurityComplianceCenter:UserSubmission', as: <reporter>, from: <reporter.away>, object: <message>, wait: 60,
         detail: 'SubmissionType=Phish; Sender=<writer>; Subject=<subject>'}
      - {signin: Office 365 Exchange Online, as: <holder>, from: <remote.address>, session: <sitting>, agent: <browser>, factor: Previously satisfied, wait: 20}
  colleagues-request-reported:
    technique: T1534
    also: [T1657, T1684.001]
    alert: *reported
    cast: {reporter: staff}
    let: {subject: 'Can this be paid today? It is overdue', writer: <holder.mail>, link: '', enclosure: Invoice_<number>.pdf, message: <uuid>}
    events: *sent-and-is-reported
  mail-quarantined:
    technique: T1566.002
    also: [T1598.003, T1684.001]
    alert: {rule: mail-held-back}
    holds: []
    let: {subject: '<firm>: delivery <number> could not be made', writer: '<firm.lower>@<remote>', link: 'https://<remote>/track/<hex>', enclosure: '', message: <uuid>}
    events: [&held {mail: <subject>, sender: <writer>, url: <link>, file: <enclosure>, id: <message>, delivery: quarantined, threat: Phish}]
  held-mail-released:
    technique: T1566.001
    also: [T1684.001]
    alert: {rule: mail-released}
    holds: []
    let: {subject: '<firm>: new price list', writer: '<firm.lower>@<remote>', link: '', enclosure: <paper>.zip, message: <uuid>}
    events:
      - *held
      - *phone
      - {audit: 'Quarantine:QuarantineReleaseMessage', object: <message>, detail: 'ReleaseTo=<user.mail>; Sender=<writer>', wait: 60}
      - *opened
  delivered-mail-removed:
    technique: T1566.002
    also: [T1598.003, T1684.001]
    alert: {rule: mail-removed-after-delivery}
    holds: []
    let: {subject: '<firm>: new voice message', writer: '<firm.lower>@<remote>', link: 'https://<remote>/voice/<hex>', enclosure: '', message: <uuid>}
    events:
      - *arrives
      - {audit: 'SecurityComplianceCenter:AlertTriggered', object: <message>, wait: 60,
         detail: 'Name=Email messages containing malicious URL removed after delivery; Sender=<writer>; Status=Mitigated'}
