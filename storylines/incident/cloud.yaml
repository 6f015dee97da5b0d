# Attacks on identities, mailboxes and an AWS account.
format: 1
parts:
  mailbox-work: [go-through-mail | bury-replies | add-authenticator | list-people | search-sites | share-with-anyone | grant-mailbox | purge-sent]
  mailbox-hop: [mail-colleague, colleague-signs-in, mailbox-work, 'mailbox-work?', 'mailbox-work?']
  mailbox-intrusion: ['mailbox-work?', 'mailbox-work?', 'mailbox-work?', mailbox-hop*, 'mail-administrator > colleague-signs-in > make-tenant-admin ?']
  aws-survey: [list-identities | list-buckets | list-instances]
  aws-take: [fetch-secret | attach-admin-policy | open-security-group | stop-detector | command-instance
    | stop-flow-logs | reset-database-login]
  aws-hop: ['aws-survey?', aws-take, 'new-user-key > use-new-key | plant-function ?']
  aws-intrusion: ['aws-survey?', aws-hop*]

steps:
  mail-with-link:
    technique: T1566.002
    also: [T1598.003]
    cast: {remote: outside}
    events:
      - {mail: '<A document was shared with you|Your password expires today|New voice message>', sender: 'no-reply@<remote>',
         url: 'https://<remote>/login?u=<hex>', checks: spf=pass dkim=none dmarc=none}
    says: [<user> was sent a message that urged a visit to <remote>., 'A notice in the style of the office suite reached <user>, but led to <remote>.']
  password-relayed:
    technique: T1557
    also: [T1539, T1204.001, T1056.003]
    cast: {remote: outside}
    keeps: [remote]
    events:
      - {visit: 'https://<remote>/common/oauth2/authorize', purpose: phishing}
      - {visit: 'https://<remote>/common/login', method: POST, wait: 20, received: 3000}
      - {visit: 'https://<remote>/common/SAS/ProcessAuth', method: POST, wait: 15, received: 3000}
    credentials: {phishing: <user>}
    says: ['<user> gave password and second factor to <remote>, which passed both on to the real service as they were typed.', 'A copy of the sign-in page at <remote> stood between <user> and the real one.']
  one-password-for-all:
    technique: T1110.003
    cast: {probe: outside}
    let: {one: <anyone>, two: <anyone>, three: <anyone>}
    events:
      - {signin: Office 365 Exchange Online, as: <one>, from: <probe.address>, result: '50126', agent: BAV2ROPC}
      - {signin: Office 365 Exchange Online, as: <two>, result: '50126', agent: BAV2ROPC, wait: 20}
      - {signin: Office 365 Exchange Online, as: <three>, result: '50126', agent: BAV2ROPC, wait: 20}
      - {signin: Office 365 Exchange Online, as: <first_user>, result: '50076', agent: BAV2ROPC, wait: 20}
    credentials: {guessing: <user>}
    says: ['<probe.address> tried a single password on one account after another, and it fitted <user>.', 'Several people each had one failed sign-in from <probe.address>. For <user> the password was right.']
  wear-down-prompts:
    technique: T1621
    also: [T1078.004]
    cast: {probe: outside, remote: outside}
    keeps: [probe]
    events:
      - {signin: OfficeHome, from: <probe.address>, result: '500121', factor: Mobile app notification, times: 6, wait: 12}
      - {signin: OfficeHome, from: <remote.address>, wait: 12}
    says: ['<user> declined six prompts on the phone, caused by <probe.address>, and accepted the seventh.', 'Prompts kept coming until <user> approved one, which let in <remote.address>.']
  look-alike-domain:
    technique: T1566.002
    also: [T1684.001, T1598.003]
    cast: {probe: outside}
    events:
      - {mail: '<org> IT: enrol your device today', sender: 'it-support@<probe>', url: 'https://<probe>/<netbios>/enrol', checks: spf=pass dkim=none dmarc=none}
    says: ['<probe>, which is not the firm''s, wrote to <user> in the name of the IT desk and gave an address to open.', 'A message dressed as the help desk''s asked <user> to enrol at <probe>.']
  device-code-given:
    technique: T1528
    also: [T1566.002]
    cast: {probe: outside, remote: outside}
    keeps: [probe]
    events:
      - {visit: 'https://<probe>/enrol/code', purpose: phishing}
      - {signin: OfficeHome, from: <remote.address>, factor: Device code, agent: python-requests/2.31.0, wait: 40}
    credentials: {token-theft: <user>}
    says: ['<user> typed a code shown by <probe> into the real sign-in page, and so handed a session to <remote.address>.', 'A code from <probe> made the service issue the pass of <user> to a script at <remote.address>.']

  unfamiliar-sign-in:
    technique: T1078.004
    also: [T1550.004]
    alert: {rule: risky-sign-in | risky-okta-sign-in}
    events: [{signin: OfficeHome, from: <remote.address>, risk: medium}]
    says: [<user> signed in from <remote.address> on a device that the firm does not know., A session for <user> began at <remote.address>.]
  forward-mail:
    technique: T1114.003
    alert: {rule: mail-forwarded-by-rule}
    cast: {drop: outside}
    let: {rule: <Name>}
    events:
      - {audit: New-InboxRule, object: <rule>, detail: 'ForwardTo=<word>@<drop>; SubjectContainsWords=contract,order'}
    persistence: <rule>
    says: ['A rule named <rule> sends some mail of <user> on to <drop>.', Messages to <user> about contracts now also go to an address at <drop>.]
  approve-application:
    technique: T1671
    also: [T1528, T1550.001]
    alert: {rule: application-let-in}
    let: {application: <Name> Sync}
    events:
      - {audit: 'AzureActiveDirectory:Consent to application.', object: <application>, detail: 'Scope=Mail.Read Files.Read.All offline_access'}
    persistence: <application>
    says: ['<application> was given lasting access to the mail and files of <user>.', 'In the name of <user>, an outside program called <application> was approved.']

  go-through-mail:
    technique: T1114.002
    events:
      - {audit: SearchQueryInitiatedExchange, object: <user.mail>, detail: 'QueryText=<wire transfer|bank details|password|board papers>'}
      - {audit: MailItemsAccessed, object: <user.mail>, detail: 'MailAccessType=Sync; Folder=\<Inbox|Sent Items|Archive>', times: 3}
    says: ['The mailbox of <user> was searched, and whole folders were fetched.', Someone else went through the messages of <user>.]
  bury-replies:
    technique: T1564.008
    let: {rule: <Name>}
    events:
      - {audit: New-InboxRule, object: <rule>, detail: 'SubjectContainsWords=invoice,hacked,suspicious; MoveToFolder=RSS Feeds; MarkAsRead=True'}
    evasion: {hide: <rule>}
    persistence: <rule>
    says: ['A rule, <rule>, moves warnings and invoices to a folder that <user> never opens.', Replies that could alert <user> are marked as seen and put away by <rule>.]
  add-authenticator:
    technique: T1098.005
    also: [T1556.006]
    let: {phone: <Name>-phone}
    events: [{audit: 'AzureActiveDirectory:User registered security info', object: <user.mail>, detail: 'Method=Authenticator app; DeviceName=<phone>'}]
    persistence: <phone>
    says: ['A second phone, <phone>, can now approve sign-ins for <user>.', <phone> was enrolled for <user> by someone else.]
  list-people:
    technique: T1087.004
    also: [T1087.003]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/<users|groups|directoryRoles>', detail: $top=999, times: 3}]
    says: [The session of <user> listed the tenant's people in bulk., 'Page after page of the directory was fetched as <user>.']
  search-sites:
    technique: T1213.002
    events:
      - {audit: 'SharePoint:SearchQueryPerformed', detail: 'QueryText=<vpn password|acquisition|payment approval>'}
      - {audit: 'SharePoint:FileAccessed', object: '/sites/<Board|Finance|IT>/<paper>.docx', times: 3}
    says: ['As <user>, the team sites were searched for sensitive words and the hits opened.', Papers of other departments were opened one after another as <user>.]
  share-with-anyone:
    technique: T1537
    also: [T1567, T1213.002]
    let: {document: '/sites/<Board|Finance|Legal>/<paper>.xlsx'}
    events: [{audit: 'SharePoint:SharingInvitationCreated', object: <document>, detail: 'TargetUserOrGroupType=Guest; Permission=Owner'}]
    damage: true
    says: [<document> was handed to a guest from another tenant in the name of <user>., An outsider's tenant was given <document.file>.]
  grant-mailbox:
    technique: T1098.002
    let: {guest: <name>}
    events: [{audit: Add-MailboxPermission, object: <user.mail>, detail: 'User=<guest>; AccessRights=FullAccess'}]
    persistence: <guest>
    says: [<guest> was given full access to the mailbox of <user>., The mail of <user> can now be opened by <guest>.]
  purge-sent:
    technique: T1070.008
    events: [{audit: HardDelete, object: <user.mail>, detail: 'Folder=\Sent Items', times: 3}]
    evasion: {delete-files: Sent Items}
    says: [Messages in Sent Items of <user> were removed beyond recovery., What had been sent in the name of <user> vanished from Sent Items.]
  mail-colleague:
    technique: T1534
    cast: {remote: outside, victim: staff}
    events:
      - {audit: Send, object: <user.mail>, detail: 'Recipient=<victim.mail>; Link=https://<remote>/doc'}
      - {mail: 'Please review: <paper>', to: <victim.mail>, url: 'https://<remote>/doc'}
    says: ['From the real mailbox of <user>, <victim> was asked to open a page at <remote>.', '<victim> got a link to <remote> that truly came from the account of <user>.']
  mail-administrator:
    technique: T1534
    cast: {remote: outside, victim: admin}
    events:
      - {audit: Send, object: <user.mail>, detail: 'Recipient=<victim.mail>; Link=https://<remote>/error'}
      - {mail: 'Can you look at this error?', to: <victim.mail>, url: 'https://<remote>/error'}
    says: ['A plea for help, from the real mailbox of <user>, led <victim> to <remote>.', '<victim> was asked, in the name of <user>, to look at a page on <remote>.']
  colleague-signs-in:
    technique: T1550.004
    also: [T1557, T1078.004, T1539]
    events:
      - {visit: 'https://<remote>/common/login', method: POST, as: <victim>, purpose: phishing}
      - {signin: OfficeHome, from: <remote.address>, factor: Previously satisfied, wait: 30}
    credentials: {phishing: <user>}
    says: ['<user> signed in at <remote>, and the resulting session was then used from <remote.address> with no prompt.', 'The proof of sign-in that <user> left at <remote> was replayed from <remote.address>.']
  make-tenant-admin:
    technique: T1098.003
    let: {guest: <name>}
    events: [{audit: 'AzureActiveDirectory:Add member to role.', object: <guest>, detail: Role=Global Administrator}]
    escalation: {role-or-group-change: cloud-admin}
    persistence: <guest>
    says: [<guest> was made Global Administrator in the name of <user>., 'The tenant has a new all-powerful member, <guest>.']
  redirect-payment:
    technique: T1657
    also: [T1684.001]
    cast: {customer: familiar}
    let: {document: <paper>.pdf}
    events:
      - {audit: Send, object: <user.mail>, detail: 'Attachment=<document>'}
      - {mail: 'RE: invoice <number>, please note our new bank account', to: 'payables@<customer>', file: <document>}
    damage: true
    says: ['A customer at <customer> was told, from the mailbox of <user>, to pay into another bank account, and did.', '<document>, sent as <user>, gave <customer> false bank details.']
  empty-the-drive:
    technique: T1530
    also: [T1213.002, T1119]
    events: [{audit: 'OneDrive:FileSyncDownloadedFull', object: '/personal/<user>/<paper>.<docx|xlsx|pdf>', times: 9}]
    damage: true
    says: [Everything in the online drive of <user> was fetched within a minute., The files that <user> keeps online were all copied out.]

  settings-file-served:
    technique: T1552.001
    also: [T1595.003, T1190]
    exploit: true
    cast: {probe: outside}
    events:
      - {request: '/<config.json|.aws/credentials|.git/config>', from: <probe.address>, status: 404, purpose: scan, agent: Go-http-client/1.1, times: 3}
      - {request: /.env, received: 700, agent: Go-http-client/1.1}
    credentials: {store-read: /.env}
    says: ['<host> served /.env, with a cloud key in it, to <probe.address>.', '<probe.address> asked <host> for settings files and got /.env.']
  try-stolen-key:
    technique: T1078.004
    cast: {probe: outside, remote: outside}
    keeps: [probe]
    events:
      - {aws: 'sts:GetCallerIdentity', from: <probe.address>, agent: TruffleHog}
      - {aws: 'iam:GetUser', from: <remote.address>, wait: 45}
    says: ['The long-lived key of <user> was tested from <probe.address>, and then used from <remote.address>.', 'Calls with the key of <user> came from <probe.address> and <remote.address>, where <user> has never been.']
  list-identities:
    technique: T1087.004
    also: [T1069.003]
    alert: {rule: aws-identities-listed}
    events: [aws: 'iam:GetAccountAuthorizationDetails', aws: 'iam:ListUsers', aws: 'iam:ListRoles']
    says: [All users and roles of the AWS account were listed as <user>., <user> asked AWS who may do what.]
  stop-trail:
    technique: T1685.002
    alert: {rule: aws-trail-stopped}
    let: {trail: <name>-data-events}
    events: [{aws: 'cloudtrail:StopLogging', request: '{"name":"<trail>"}'}]
    evasion: {disable-defence: <trail>}
    says: [The trail <trail> was stopped as <user>., AWS was told to record nothing more in <trail>.]
  list-buckets:
    technique: T1619
    events: [aws: 's3:ListBuckets', {aws: 's3:ListObjects', request: '{"bucketName":"<name>"}', times: 2}]
    says: [The buckets and what they hold were listed as <user>., <user> went through the names of everything in S3.]
  list-instances:
    technique: T1580
    events: [aws: 'ec2:DescribeInstances', aws: 'rds:DescribeDBInstances', {aws: 'eks:ListClusters', error: AccessDenied}]
    says: ['Machines, databases and clusters were listed as <user>.', <user> asked what runs in the AWS account.]
  fetch-secret:
    technique: T1555.006
    let: {secret: prod/<name>}
    events: [aws: 'secretsmanager:ListSecrets', {aws: 'secretsmanager:GetSecretValue', request: '{"secretId":"<secret>"}'}]
    credentials: {store-read: <secret>}
    says: [The value of <secret> was fetched as <user>., '<user> listed the vault, and opened <secret>.']
  attach-admin-policy:
    technique: T1098.003
    events: [{aws: 'iam:AttachUserPolicy', request: '{"userName":"<user>","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}'}]
    escalation: {role-or-group-change: cloud-admin}
    persistence: AdministratorAccess
    says: [AdministratorAccess was attached to <user>., <user> was given every right in the AWS account.]
  open-security-group:
    technique: T1686.001
    let: {group: sg-<hex>}
    events: [{aws: 'ec2:AuthorizeSecurityGroupIngress', request: '{"groupId":"<group>","cidrIp":"0.0.0.0/0","fromPort":22,"toPort":22}'}]
    evasion: {disable-defence: <group>}
    says: [<group> was opened to the whole internet on port 22., 'As <user>, a rule was added that lets anyone through <group>.']
  stop-detector:
    technique: T1685
    events: [aws: 'guardduty:ListDetectors', {aws: 'guardduty:DeleteDetector', request: '{"detectorId":"<hex><hex>"}'}]
    evasion: {disable-defence: guardduty}
    says: [GuardDuty was removed as <user>., 'The account''s threat monitor, GuardDuty, went silent at the bidding of <user>.']
  command-instance:
    technique: T1651
    let: {instance: i-0<hex><hex>}
    events: [{aws: 'ssm:SendCommand', request: '{"instanceIds":["<instance>"],"documentName":"AWS-RunShellScript"}'}]
    says: [A script was sent to <instance> through the management agent as <user>., <user> had AWS run orders inside <instance>.]
  stop-flow-logs:
    technique: T1685.002
    let: {trail: fl-0<hex>}
    events: [aws: 'ec2:DescribeFlowLogs', {aws: 'ec2:DeleteFlowLogs', request: '{"flowLogId":"<trail>"}'}]
    evasion: {disable-defence: <trail>}
    says: ['<trail>, the record of a network''s traffic, was removed as <user>.', AWS was told to keep nothing more in <trail>.]
  reset-database-login:
    technique: T1098
    let: {database: <name>}
    events:
      - {aws: 'rds:ModifyDBInstance', request: '{"dBInstanceIdentifier":"<database>","applyImmediately":true}',
         response: '{"pendingModifiedValues":{"masterUserPassword":"****"}}'}
    says: [The master password of <database> was replaced as <user>., <user> set a new secret for the owner of <database>.]
  new-user-key:
    technique: T1136.003
    also: [T1098.001]
    let: {login: <name>, new_key: <key_id>}
    events:
      - {aws: 'iam:CreateUser', request: '{"userName":"<login>"}'}
      - {aws: 'iam:CreateAccessKey', request: '{"userName":"<login>"}', response: '{"accessKey":{"accessKeyId":"<new_key>"}}'}
    persistence: <login>
    says: ['A new AWS user, <login>, was made and given a key.', <user> added <login> to the AWS account.]
  use-new-key:
    technique: T1078.004
    cast: {remote: outside}
    events: [{aws: 'sts:GetCallerIdentity', as: <login>, key: <new_key>, from: <remote.address>}]
    says: [The fresh key of <user> was first used from <remote.address>., <remote.address> began to call AWS as <user>.]
  plant-function:
    technique: T1648
    also: [T1546]
    let: {function: <name>}
    events:
      - {aws: 'lambda:CreateFunction20150331', request: '{"functionName":"<function>","runtime":"python3.12"}'}
      - {aws: 'lambda:AddPermission20150331v2', request: '{"functionName":"<function>","principal":"*"}'}
    persistence: <function>
    says: ['A function, <function>, was set up that anyone may call.', <user> left code in Lambda under the name <function>.]
  launch-miners:
    technique: T1496.001
    also: [T1578.002]
    events: [{aws: 'ec2:RunInstances', request: '{"instanceType":"p4d.24xlarge","maxCount":20}', response: '{"reservationId":"r-0<hex>"}', times: 3}]
    damage: true
    says: ['Sixty of the dearest graphics machines were started as <user>, and ran at full load.', 'The bill rose by thousands an hour after <user> started p4d machines, which then worked for a coin pool.']
  share-snapshot:
    technique: T1537
    also: [T1578.001]
    let: {snapshot: snap-0<hex>}
    events:
      - {aws: 'ec2:CreateSnapshot', request: '{"volumeId":"vol-0<hex>"}', response: '{"snapshotId":"<snapshot>"}'}
      - {aws: 'ec2:ModifySnapshotAttribute', request: '{"snapshotId":"<snapshot>","add":{"userId":"<number><number>"}}'}
    damage: true
    says: ['A copy of a disk, <snapshot>, was handed to an AWS customer that is not the firm.', <user> made <snapshot> and let a stranger have it.]
  empty-bucket:
    technique: T1530
    also: [T1657]
    let: {bucket: <name>-records}
    events:
      - {aws: 's3:GetObject', request: '{"bucketName":"<bucket>","key":"<paper>.csv"}', times: 6}
      - {aws: 's3:PutObject', request: '{"bucketName":"<bucket>","key":"PAY_OR_WE_PUBLISH.txt"}'}
    damage: true
    says: ['The objects in <bucket> were fetched as <user>, and a demand was left in their place.', '<bucket> was copied out, and now holds a threat to publish.']
