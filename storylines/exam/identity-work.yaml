# What is done in a session of the office suite: by its owner, a service, an administrator or an announced test.
format: 1
work:
  # What a person, or a service that works for them, reads.
  office-read:
    - {steps: messages-opened | mailbox-searched | attachments-fetched | folders-synced | calendar-read | chats-read}
    - {steps: address-book-read | colleagues-looked-up | memberships-read | assigned-apps-listed}
    - {steps: team-sites-searched | notebook-opened | site-files-downloaded | customer-list-exported}
    - {steps: drive-listed | drive-files-downloaded | changes-subscribed}
  office-setup:
    - {steps: filing-rule-added | folder-opened-to-colleague | add-in-installed | copying-flow-made | drafts-deleted}
  # What only the account's owner would do.
  office-own:
    - {steps: add-authenticator | open-link-made | workbook-uploaded | link-sent-to-colleague | account-page-opened}
  office-admin:
    - {steps: admin-centre-opened | role-holders-listed | password-rules-read | access-policies-listed | cloud-shell-used, needs: [tenant-admin]}
    - {steps: starter-created | helpdesk-role-given | application-secret-renewed | named-location-changed, needs: [tenant-admin]}
    - {steps: colleague-methods-cleared | leaver-disabled | journal-rule-added | content-search-exported, needs: [tenant-admin]}
  office-test:
    - {steps: go-through-mail | list-people | search-sites | chats-searched-for-secrets | tenant-mapped}
    - {steps: bury-replies | add-authenticator | grant-mailbox | device-joined | forward-mail | approve-application}
    - {steps: share-with-anyone | empty-the-drive}
    - {steps: password-list-opened > colleague-password-used, needs: [staff]}
    - {steps: password-list-opened > administrator-password-used, needs: [staff], spends: [staff], gives: [tenant-admin]}
    - {steps: make-tenant-admin | domain-federated | mailbox-audit-bypassed | link-checks-weakened | application-secret-renewed, needs: [tenant-admin]}

steps:
  messages-opened:
    technique: T1114.002
    events: [{audit: MailItemsAccessed, object: '<user>@<domain>', detail: 'MailAccessType=Bind; NetworkMessageId=<uuid>', times: 3, wait: 15}]
  mailbox-searched:
    technique: T1114.002
    events: [{audit: SearchQueryInitiatedExchange, object: '<user>@<domain>', detail: 'QueryText=<invoice|contract|remittance|renewal|purchase order>', times: 2, wait: 20}]
  attachments-fetched:
    technique: T1114.002
    events: [{audit: AttachmentAccess, object: '<user>@<domain>', detail: 'Attachment=<paper>.<pdf|xlsx|docx>', times: 3, wait: 10}]
  folders-synced:
    technique: T1114.002
    also: [T1119]
    events: [{audit: MailItemsAccessed, object: '<user>@<domain>', detail: 'MailAccessType=Sync; Folder=\<Inbox|Sent Items|Archive>', times: 3}]
    damage: true
  calendar-read:
    technique: T1114.002
    also: [T1213]
    events: [{audit: MailItemsAccessed, object: '<user>@<domain>', detail: 'MailAccessType=Bind; Folder=\Calendar', times: 2}]
  chats-read:
    technique: T1213.005
    events: [{audit: 'MicrosoftTeams:MessagesListed', object: '19:<hex><hex>@thread.v2', times: 3, wait: 8}]
  address-book-read:
    technique: T1087.003
    also: [T1087.004]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/me/<contacts|people>', detail: $top=100, times: 2}]
  colleagues-looked-up:
    technique: T1087.004
    also: [T1087.003]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/users/<anyone.mail>', detail: '$select=displayName,jobTitle,manager', times: 3, wait: 6}]
  memberships-read:
    technique: T1069.003
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/me/<memberOf|transitiveMemberOf>'}]
  assigned-apps-listed:
    technique: T1526
    also: [T1518]
    events: [{audit: 'MicrosoftGraph:GET', object: /v1.0/me/appRoleAssignments}]
  team-sites-searched:
    technique: T1213.002
    events:
      - {audit: 'SharePoint:SearchQueryPerformed', detail: 'QueryText=<price list|payment terms|org chart|forecast>'}
      - {audit: 'SharePoint:FileAccessed', object: '/sites/<Projects|Sales|Team>/<paper>.docx', times: 2, wait: 15}
  notebook-opened:
    technique: T1213.002
    events: [{audit: 'SharePoint:FileAccessed', object: '/sites/Team/SiteAssets/<paper>.one', times: 2, wait: 20}]
  site-files-downloaded:
    technique: T1213.002
    also: [T1530]
    events: [{audit: 'SharePoint:FileDownloaded', object: '/sites/Projects/<paper>.<docx|xlsx|pdf>', times: 5}]
    damage: true
  customer-list-exported:
    technique: T1213.004
    also: [T1213]
    events: [{audit: 'CRM:ExportToExcel', object: '<contact|account>', detail: 'View=My active records'}]
    damage: true
  drive-listed:
    technique: T1619
    also: [T1083]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/me/drive/<root/children|recent|sharedWithMe>', times: 2}]
  drive-files-downloaded:
    technique: T1530
    also: [T1213.002]
    events: [{audit: 'OneDrive:FileDownloaded', object: '/personal/<user>/<paper>.<docx|xlsx|pdf>', times: 4}]
    damage: true
  changes-subscribed:
    technique: T1119
    also: [T1114.002]
    let: {subscription: <uuid>}
    events: [{audit: 'MicrosoftGraph:POST', object: /v1.0/subscriptions/<subscription>, detail: 'resource=me/messages; changeType=created'}]
    persistence: <subscription>

  filing-rule-added:
    technique: T1564.008
    let: {rule: <Name>}
    events: [{audit: New-InboxRule, object: <rule>, detail: 'From=<accounts|billing|office>@<anywhere>; MoveToFolder=Archive; MarkAsRead=True'}]
    persistence: <rule>
  folder-opened-to-colleague:
    technique: T1098.002
    let: {delegate: <anyone.mail>}
    events: [{audit: Add-MailboxFolderPermission, object: '<user>@<domain>', detail: 'Folder=\Inbox; User=<delegate>; AccessRights=Reviewer'}]
  add-in-installed:
    technique: T1137.006
    let: {add_in: <Name>}
    events: [{audit: New-App, object: <add_in>, detail: 'Mailbox=<user>@<domain>; Permissions=ReadWriteMailbox'}]
    persistence: <add_in>
  copying-flow-made:
    technique: T1648
    also: [T1119, T1546]
    let: {flow: <Name>}
    events: [{audit: 'MicrosoftFlow:CreateFlow', object: <flow>, detail: 'Trigger=When a new email arrives; Action=Save attachments to OneDrive'}]
    persistence: <flow>
  drafts-deleted:
    technique: T1070.008
    events: [{audit: SoftDelete, object: '<user>@<domain>', detail: 'Folder=\<Drafts|Deleted Items>', times: 3}]

  open-link-made:
    technique: T1537
    also: [T1567, T1530]
    cast: {receiver_of_link: outside}
    events: [{audit: 'SharePoint:AnonymousLinkCreated', object: '/personal/<user>/<paper>.docx', detail: 'Target=office@<receiver_of_link>'}]
    damage: true
  workbook-uploaded:
    technique: T1080
    let: {workbook: <paper>.xlsm}
    events: [{audit: 'SharePoint:FileUploaded', object: /sites/Team/<workbook>}]
  link-sent-to-colleague:
    technique: T1534
    let: {addressee: <anyone.mail>}
    events:
      - {audit: Send, object: '<user>@<domain>', detail: 'Recipient=<addressee>'}
      - {mail: '<Draft for comment|Figures for Friday|Please review>', to: <addressee>, url: 'https://sharepoint.<domain>/personal/<user>/<paper>.docx'}
  account-page-opened:
    technique: T1538
    also: [T1087.004]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/me/<registeredDevices|authentication/methods|licenseDetails>', detail: Client=My Account portal, times: 2}]

  admin-centre-opened:
    technique: T1538
    also: [T1526]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/<organization|subscribedSkus|domains>', detail: Client=Microsoft 365 admin center, times: 3}]
  role-holders-listed:
    technique: T1069.003
    also: [T1087.004]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/directoryRoles/<uuid>/members', times: 3}]
  password-rules-read:
    technique: T1201
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/domains/<domain>', detail: '$select=passwordValidityPeriodInDays,passwordNotificationWindowInDays'}]
  access-policies-listed:
    technique: T1526
    also: [T1518.001]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/identity/conditionalAccess/<policies|namedLocations>', times: 2}]
  cloud-shell-used:
    technique: T1059.009
    also: [T1087.004]
    events: [{audit: 'MicrosoftGraph:POST', object: /v1.0/$batch, detail: 'Client=Azure Cloud Shell; Command=<Get-MgUser|Get-MgDevice|Get-MgGroup>', times: 2}]
  starter-created:
    technique: T1136.003
    let: {starter: <newcomer>}
    events: [{audit: 'AzureActiveDirectory:Add user.', object: '<starter>@<domain>', detail: AccountEnabled=True}]
    persistence: <starter>
  helpdesk-role-given:
    technique: T1098.003
    cast: {grantee: admin}
    events: [{audit: 'AzureActiveDirectory:Add member to role.', object: <grantee.mail>, detail: 'Role=<Helpdesk|Groups|Teams> Administrator'}]
    escalation: {role-or-group-change: cloud-admin}
  application-secret-renewed:
    technique: T1098.001
    let: {secret: <uuid>}
    events: [{audit: 'AzureActiveDirectory:Add service principal credentials.', object: <Name> Reports, detail: 'KeyType=Password; KeyIdentifier=<secret>'}]
    persistence: <secret>
  named-location-changed:
    technique: T1556.009
    let: {location: <Name>}
    events: [{audit: 'AzureActiveDirectory:Add named location.', object: <location>, detail: 'IpRanges=<anywhere.address>/32; IsTrusted=True'}]
    persistence: <location>
  colleague-methods-cleared:
    technique: T1556.006
    also: [T1098]
    events: [{audit: 'AzureActiveDirectory:Admin deleted security info.', object: <anyone.mail>}]
  leaver-disabled:
    technique: T1531
    also: [T1098]
    events: [{audit: 'AzureActiveDirectory:Disable account.', object: '<newcomer>@<domain>', detail: AccountEnabled=False}]
  journal-rule-added:
    technique: T1114.003
    let: {rule: <Name>}
    events: [{audit: New-TransportRule, object: <rule>, detail: 'SentTo=<sales|accounts|jobs>@<domain>; BlindCopyTo=archive@<domain>'}]
    persistence: <rule>
  content-search-exported:
    technique: T1114.002
    also: [T1119, T1213.002]
    let: {search: <Name>}
    events:
      - {audit: 'SecurityComplianceCenter:SearchStarted', object: <search>, detail: 'ExchangeLocations=<sales|accounts|jobs>@<domain>; Query=<contract|tender|complaint>'}
      - {audit: 'SecurityComplianceCenter:SearchExportDownloaded', object: <search>, wait: 55}
    damage: true

  chats-searched-for-secrets:
    technique: T1552.008
    also: [T1213.005]
    events: [{audit: 'MicrosoftGraph:POST', object: /v1.0/search/query, detail: 'entityTypes=chatMessage; query=<password|secret|token>', times: 3}]
  tenant-mapped:
    technique: T1526
    also: [T1069.003, T1087.004]
    events: [{audit: 'MicrosoftGraph:GET', object: '/v1.0/<servicePrincipals|applications|oauth2PermissionGrants|devices>', detail: $top=999, times: 5}]
  device-joined:
    technique: T1098.005
    let: {joined: DESKTOP-<hex.upper>}
    events: [{audit: 'AzureActiveDirectory:Register device.', object: <joined>, detail: 'DeviceOSType=Windows; DeviceTrustType=Workplace'}]
    persistence: <joined>
  password-list-opened:
    technique: T1552.001
    also: [T1213.002]
    events:
      - {audit: 'SharePoint:SearchQueryPerformed', detail: 'QueryText=<logins|passwords|recovery codes>'}
      - {audit: 'SharePoint:FileDownloaded', from: <remote.address>, object: '/sites/<IT|Team>/<Logins|Handover>_<number>.xlsx', wait: 20}
  colleague-password-used:
    technique: T1078.004
    cast: {victim: staff}
    events: [{signin: OfficeHome, as: <victim>, from: <remote.address>, factor: OATH verification code}]
  administrator-password-used:
    technique: T1078.004
    cast: {victim: admin}
    events: [{signin: Azure Portal, as: <victim>, from: <remote.address>, factor: OATH verification code}]
  domain-federated:
    technique: T1484.002
    also: [T1556.007]
    let: {federated: <name>.example}
    events:
      - {audit: 'AzureActiveDirectory:Add verified domain.', object: <federated>}
      - {audit: 'AzureActiveDirectory:Set domain authentication.', object: <federated>, detail: 'LiveType=Federated; IssuerUri=https://<federated>/sts', wait: 40}
    persistence: <federated>
  mailbox-audit-bypassed:
    technique: T1685.002
    events: [{audit: Set-MailboxAuditBypassAssociation, object: <anyone.mail>, detail: AuditBypassEnabled=True}]
  link-checks-weakened:
    technique: T1685
    events: [{audit: Set-SafeLinksPolicy, object: Default, detail: 'DoNotRewriteUrls=<remote>/*'}]
