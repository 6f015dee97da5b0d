# Alerts about sign-ins, and about what is done in a session of the office suite. Their pairs are in identity-pairs.yaml.
format: 1
storylines:
  unfamiliar-country:
    family: identity
    alert: unfamiliar-sign-in
    reason: sign-ins from abroad, on machines that are not ours
    pairs: [laptop-at-the-address, own-cloud-desktop, announced-account-test, providers-new-gateway, who-had-the-pooled-desktop]
  impossible-travel:
    family: identity
    alert: two-countries-at-once
    reason: sign-ins from abroad while people are at work here
    pairs: [laptop-at-the-address, own-cloud-desktop, session-of-private-computer, providers-new-gateway, who-had-the-pooled-desktop]
  prompt-fatigue:
    family: identity
    alert: prompts-until-approved
    reason: repeated prompts, until the account's owner is there to approve one
    pairs: [laptop-at-the-address, own-cloud-desktop, announced-account-test, providers-new-gateway, who-had-the-pooled-desktop, address-of-testers-machine]
  replayed-token:
    family: identity
    alert: token-used-abroad
    reason: sessions that go on from abroad
    pairs: [laptop-at-the-address, announced-account-test, session-of-private-computer, session-handed-to-testers, who-had-the-pooled-desktop, address-of-testers-machine]
  sprayed-passwords:
    family: identity
    alert: passwords-refused-for-many
    reason: failed sign-ins for those who have changed their password since the list was made
    pairs: [announced-password-test, providers-stale-passwords, guesses-from-testers-machine]
  device-code-sign-in:
    family: identity
    alert: device-code-redeemed
    reason: a connector that signs in with a device code
    pairs: [own-cloud-desktop, suppliers-service-connected, providers-new-gateway, moved-service-connected, verified-service-connected, address-of-testers-machine]
  blocked-sign-in:
    family: identity
    alert: sign-in-refused-by-policy
    reason: sign-ins that our access policies refuse
    pairs: [laptop-at-the-refused-address, own-cloud-desktop, session-of-private-computer, session-handed-to-testers, who-had-the-pooled-desktop]
  vpn-from-unknown-machine:
    family: identity
    alert: vpn-from-private-machine
    reason: use of the VPN from its own machines, to reach the file shares
    pairs: [announced-account-test, providers-new-gateway, pass-from-the-service-desk, address-of-testers-machine]
  dormant-account:
    family: identity
    alert: idle-account-wakes
    reason: use of its old contractor's account, which has been idle
    pairs: [contractor-is-back, contractors-new-gateway, which-contractor-had-the-desktop]
  consent-grant:
    family: identity
    alert: service-given-consent
    reason: a request for consent to read mail and files
    pairs: [suppliers-service-connected, announced-account-test, moved-service-connected, session-handed-to-testers, verified-service-connected]
  new-authenticator:
    family: identity
    alert: authenticator-enrolled
    reason: a new phone
    pairs: [laptop-at-the-address, own-cloud-desktop, pass-from-the-service-desk, session-of-private-computer, who-had-the-pooled-desktop]
  forwarding-rule:
    family: identity
    alert: invoices-forwarded
    reason: a rule that forwards invoices to the expenses service
    pairs: [laptop-at-the-address, own-cloud-desktop, announced-account-test, providers-new-gateway, session-handed-to-testers, who-had-the-pooled-desktop]
  hiding-rule:
    family: identity
    alert: payment-mail-filed-away
    reason: inbox rules that are made anew
    pairs: [laptop-at-the-address, own-cloud-desktop, session-of-private-computer, providers-new-gateway, who-had-the-pooled-desktop, address-of-testers-machine]
  mailbox-delegation:
    family: identity
    alert: mailbox-opened-to-delegate
    reason: delegates' access that is granted anew
    pairs: [own-cloud-desktop, administrator-laptop-at-the-address, providers-new-gateway, session-handed-to-testers, which-administrator-had-the-desktop]
  mass-download:
    family: identity
    alert: library-downloaded
    reason: downloads of whole libraries
    pairs: [laptop-at-the-address, own-cloud-desktop, providers-new-gateway, session-of-private-computer, who-had-the-pooled-desktop, address-of-testers-machine]
  outside-sharing:
    family: identity
    alert: documents-shared-outside
    reason: papers that are shared with a customer
    pairs: [laptop-at-the-address, own-cloud-desktop, session-of-private-computer, pass-from-the-service-desk, session-handed-to-testers, who-had-the-pooled-desktop]
  directory-role-grant:
    family: identity
    alert: administrator-role-granted
    reason: cover for a colleague in IT
    pairs: &administrators [administrator-laptop-at-the-address, session-of-administrators-computer, which-administrator-had-the-desktop]
  access-policy-change:
    family: identity
    alert: group-exempted-from-policy
    reason: an exception for the meeting rooms
    pairs: *administrators

steps:
  two-countries-at-once:
    technique: T1078.004
    also: [T1550.004]
    alert: {rule: impossible-travel}
    events:
      - {signin: Office 365 SharePoint Online, from: <remote.address>, session: <sitting>, agent: <browser>, factor: Previously satisfied, risk: low}
      - {audit: 'SecurityComplianceCenter:AlertTriggered', object: <user.mail>, detail: 'Name=Impossible travel activity; From=<user.away>; To=<remote.address>', wait: 40}
  prompts-until-approved:
    technique: T1621
    also: [T1078.004]
    alert: {rule: prompt-refused | okta-prompt-refused}
    events:
      - {signin: My Signins, from: <remote.address>, result: '500121', factor: Mobile app notification, agent: <browser>, times: 5, wait: 22}
      - {signin: My Signins, session: <sitting>, agent: <browser>, wait: 25}
  token-used-abroad:
    technique: T1550.004
    also: [T1078.004, T1550.001, T1539]
    alert: {rule: risky-token-use | risky-okta-token-use}
    events: [{signin: Office 365 Exchange Online, from: <remote.address>, session: <sitting>, agent: <browser>, factor: Previously satisfied, risk: high}]
  passwords-refused-for-many:
    technique: T1110.003
    also: [T1110.004]
    alert: {rule: password-refused | okta-password-refused}
    holds: []
    events:
      - {signin: Office 365 Exchange Online, from: <remote.address>, result: '50126', agent: BAV2ROPC}
      - {signin: Office 365 Exchange Online, as: <anyone>, result: '50126', agent: BAV2ROPC, times: 6, wait: 15}
      - {signin: Office 365 Exchange Online, as: <holder>, result: '50076', agent: BAV2ROPC, wait: 20}
  device-code-redeemed:
    technique: T1528
    also: [T1078.004, T1550.001]
    alert: {rule: device-code-used | okta-device-code-used}
    events: [{signin: Microsoft Office, from: <remote.address>, factor: Device code, agent: python-requests/2.31.0}]
  sign-in-refused-by-policy:
    technique: T1078.004
    also: [T1538]
    alert: {rule: sign-in-blocked | okta-sign-in-blocked}
    holds: [account]
    events: [{signin: Azure Portal, from: <remote.address>, result: '53003', agent: <browser>, times: 2, wait: 25}]
  vpn-from-private-machine:
    technique: T1133
    also: [T1078]
    alert: {rule: vpn-unknown-machine}
    holds: [account]
    events: [{vpn: connect, from: <remote.address>, device: DESKTOP-<hex.upper>}]
  idle-account-wakes:
    technique: T1078.004
    also: [T1199]
    alert: {rule: idle-account-used}
    events:
      - {audit: 'SharePoint:FileAccessed', object: '/sites/Projects/<paper>.docx'}
      - {audit: 'SecurityComplianceCenter:AlertTriggered', object: '<user>@<domain>', detail: 'Name=Activity by an inactive account; IdleDays=<97|124|161|203>', wait: 40}
  service-given-consent:
    technique: T1671
    also: [T1528, T1550.001]
    alert: {rule: application-let-in}
    let: {firm: <Name>, application: <firm> Sync}
    keeps: [firm]
    events:
      - {audit: 'AzureActiveDirectory:Consent to application.', object: <application>, detail: 'Scope=Mail.Read Files.Read.All offline_access; ReplyAddress=https://<remote>/callback'}
    persistence: <application>
  authenticator-enrolled:
    technique: T1098.005
    also: [T1556.006]
    alert: {rule: authenticator-added}
    let: {phone: '<Pixel|Galaxy|iPhone>-<hex>'}
    events: [{audit: 'AzureActiveDirectory:User registered security info', object: <user.mail>, detail: 'Method=Authenticator app; DeviceName=<phone>'}]
    persistence: <phone>
  invoices-forwarded:
    technique: T1114.003
    alert: {rule: mail-forwarded-by-rule}
    cast: {expenses: outside}
    let: {rule: <Name>}
    events: [{audit: New-InboxRule, object: <rule>, detail: 'ForwardTo=receipts+<hex>@<expenses>; SubjectContainsWords=invoice,receipt'}]
    persistence: <rule>
  payment-mail-filed-away:
    technique: T1564.008
    alert: {rule: inbox-rule-added}
    let: {rule: <Name>}
    events: [{audit: New-InboxRule, object: <rule>, detail: 'SubjectContainsWords=remittance,statement; MoveToFolder=Archive; MarkAsRead=True'}]
    persistence: <rule>
  mailbox-opened-to-delegate:
    technique: T1098.002
    alert: {rule: mailbox-shared}
    events: [{audit: Add-MailboxPermission, object: <user.mail>, detail: 'User=<anyone.mail>; AccessRights=FullAccess'}]
  library-downloaded:
    technique: T1213.002
    also: [T1530, T1119]
    alert: {rule: mass-download}
    events:
      - {audit: 'SharePoint:FileDownloaded', object: '/sites/Projects/<paper>.<docx|xlsx|pdf>', times: 30}
      - {audit: 'SecurityComplianceCenter:AlertTriggered', object: <user.mail>, detail: 'Name=Mass download by a single user; Count=30', wait: 30}
    damage: true
  documents-shared-outside:
    technique: T1537
    also: [T1567, T1213.002]
    alert: {rule: file-shared-outside}
    cast: {customer: outside}
    events: [{audit: 'SharePoint:SharingInvitationCreated', object: '/personal/<user>/<paper>.<xlsx|docx>', detail: 'Target=office@<customer>', times: 3, wait: 10}]
    damage: true
  administrator-role-granted:
    technique: T1098.003
    alert: {rule: directory-role-granted}
    cast: {grantee: admin}
    events: [{audit: 'AzureActiveDirectory:Add member to role.', object: <grantee.mail>, detail: 'Role=<Exchange|User|Application> Administrator'}]
    escalation: {role-or-group-change: cloud-admin}
  group-exempted-from-policy:
    technique: T1556.009
    also: [T1556.006]
    alert: {rule: access-policy-changed}
    let: {exempted: Rooms-<hex>}
    events: [{audit: 'AzureActiveDirectory:Update conditional access policy.', object: Require a second factor, detail: 'ExcludeGroups=<exempted>'}]
    persistence: <exempted>
