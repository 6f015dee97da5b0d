# Remote work, sign-ins that go wrong, unwanted mail, and the upkeep of the identity provider and of AWS.
format: 1
routines:
  - {steps: cloud/vpn-up, host: workstation, away: true, at: arrival}
  - {steps: cloud/vpn-down, host: workstation, away: true, at: departure}
  - {steps: cloud/vpn-drops, host: workstation, away: true, weight: 6}
  - {steps: cloud/token-refresh, host: workstation, chatter: 40}
  - {steps: cloud/password-mistyped | cloud/prompt-missed, host: workstation, weight: 3}
  - {steps: cloud/private-relay, host: workstation, needs: [phone], weight: 1}
  - {steps: cloud/spam, host: workstation, weight: 10, at_night: true}
  - {steps: cloud/lure-stopped, host: workstation, account: staff, daily: 16}
  - {steps: cloud/training-mail, host: workstation, account: staff, at: 'Wednesday 10:30', schedule: Phishing exercise}
  - {steps: cloud/many-downloads | cloud/guest-link, host: workstation, account: staff, needs: [microsoft365], weight: 2}
  - {steps: cloud/mail-cleared, host: workstation, weight: 8}
  - {steps: cloud/entra-upkeep, host: workstation, account: admin, needs: [entra], weight: 25}
  - {steps: cloud/okta-upkeep | cloud/okta-factor-reset, host: workstation, account: admin, needs: [okta], weight: 25}
  - {steps: cloud/mailbox-upkeep, host: workstation, account: admin, needs: [microsoft365], weight: 8}
  - {steps: cloud/aws-denied | cloud/aws-secret | cloud/aws-group | cloud/aws-tidy | cloud/aws-key-rotation, host: workstation, account: developer, needs: [aws], weight: 10}
  - {steps: cloud/aws-console, host: workstation, account: developer, needs: [aws], weight: 6}
  - {steps: cloud/aws-posture, host: build_server, needs: [aws], service: monitor, at: '05:00', schedule: Check of the AWS account's settings}
  - {steps: cloud/aws-application, host: linux_web | linux_server, needs: [aws], service: deploy, chatter: 25, at_night: true}

steps:
  cloud/vpn-up:
    events: [{vpn: connect, from: <user.away>}]
  cloud/vpn-down:
    events: [{vpn: disconnect, from: <user.away>}]
  cloud/vpn-drops:
    events: [{vpn: disconnect, from: <user.away>}, {vpn: connect, result: failure, wait: 20}, {vpn: connect, wait: 20}]
  cloud/sign-in-away:
    events: [{signin: OfficeHome, from: <user.away>, device: <user.device>}]
  cloud/token-refresh:
    events: [{signin: '<Microsoft Teams|Office 365 Exchange Online|Office 365 SharePoint Online>', device: <user.device>, factor: Previously satisfied}]
  cloud/password-mistyped:
    events: [{signin: OfficeHome, device: <user.device>, result: '50126'}, {signin: OfficeHome, device: <user.device>, wait: 12}]
  cloud/prompt-missed:
    events: [{signin: OfficeHome, device: <user.device>, result: '500121', factor: Mobile app notification}, {signin: OfficeHome, device: <user.device>, wait: 50}]
  cloud/private-relay:
    cast: {visitor: outside}
    events: [{signin: Outlook Mobile, from: <visitor.address>, agent: Outlook-iOS/2.0, risk: low}]
  cloud/spam:
    cast: {sender: outside}
    events: [{mail: '<Grow your pipeline|Last chance to register|Quick question|Leads for your team>', sender: '<hello|offers>@<sender>', url: 'https://<sender>/u/<hex>', delivery: junked, threat: Spam}]
  cloud/lure-stopped:
    cast: {sender: outside}
    events:
      - {mail: '<Your mailbox is full|Voicemail received|Payment overdue>', sender: '<admin|notice>@<sender>', url: 'https://<sender>/login/<hex>',
         checks: spf=fail dkim=none dmarc=fail, delivery: quarantined, threat: Phish}
  cloud/training-mail:
    events: [{mail: '<Confirm your holiday balance|A parcel is waiting>', sender: notice@fleetdesk.example, url: 'https://fleetdesk.example/t/<hex>'}]
  cloud/many-downloads:
    events: [{audit: 'SharePoint:FileDownloaded', object: '/sites/Projects/<paper>.<docx|xlsx|pdf>', times: 14}]
  cloud/guest-link:
    events: [{audit: 'SharePoint:<AnonymousLinkCreated|SharingInvitationCreated>', object: '/personal/<user>/<paper>.docx', detail: 'Target=office@<anywhere>'}]
  cloud/mail-cleared:
    events:
      - {audit: SearchQueryInitiatedExchange, object: <user.mail>, detail: 'QueryText=<invoice|newsletter|password|bank details|agenda>'}
      - {audit: '<SoftDelete|HardDelete>', object: <user.mail>, detail: 'Folder=\<Inbox|Sent Items|Deleted Items>', times: 2, wait: 10}
  cloud/entra-upkeep:
    events:
      - {signin: Azure Portal, device: <user.device>, factor: FIDO2 security key}
      - {audit: 'AzureActiveDirectory:<Add member to group.|Update user.|Reset user password.|Admin deleted security info.>', object: <anyone.mail>, wait: 40}
  cloud/okta-upkeep:
    events:
      - okta: user.session.access_admin_app
      - {okta: '<group.user_membership.add|application.user_membership.add|user.account.reset_password|user.account.unlock_by_admin>', object: <anyone.mail>, wait: 40}
  cloud/okta-factor-reset:
    events: [okta: user.session.access_admin_app, {okta: user.mfa.factor.reset_all, object: <anyone.mail>, wait: 30}]
  cloud/mailbox-upkeep:
    events: [{audit: Add-MailboxPermission, object: '<sales|accounts|jobs>@<domain>', detail: 'User=<anyone.mail>; AccessRights=FullAccess'}]
  cloud/aws-console:
    events: [aws: 'signin:ConsoleLogin']
  cloud/aws-denied:
    events: [{aws: '<iam:ListUsers|kms:ListKeys|organizations:DescribeOrganization>', error: AccessDenied}]
  cloud/aws-secret:
    events: [assume: <aws.role>, {aws: 'secretsmanager:GetSecretValue', request: '{"secretId":"staging/<word>"}'}]
  cloud/aws-group:
    events: [assume: <aws.role>, {aws: 'ec2:AuthorizeSecurityGroupIngress', request: '{"groupId":"sg-0<hex>","cidrIp":"<user.address>/32","toPort":22}'}]
  cloud/aws-tidy:
    events: [assume: <aws.role>, {aws: 's3:DeleteBucket', request: '{"bucketName":"<name>-scratch"}'}]
  cloud/aws-key-rotation:
    events:
      - aws: 'iam:ListAccessKeys'
      - {aws: 'iam:CreateAccessKey', request: '{"userName":"<user>"}', response: '{"accessKey":{"userName":"<user>","accessKeyId":"<key_id>"}}'}
  cloud/aws-posture:
    events:
      - assume: <aws.role>
      - {aws: 'iam:GetAccountAuthorizationDetails', agent: &boto 'Boto3/1.35.76 md/Botocore#1.35.76 ua/2.0 os/linux#6.8.0-49-generic md/arch#x86_64 lang/python#3.12.3 md/pyimpl#CPython cfg/retry-mode#legacy Botocore/1.35.76'}
      - {aws: 's3:ListBuckets', agent: *boto}
      - {aws: 'cloudtrail:DescribeTrails', agent: *boto}
      - {aws: 'ec2:DescribeSnapshots', agent: *boto}
  cloud/aws-application:
    let: {bucket: <aws.bucket>, folder: <word>}
    events:
      - {aws: 's3:<GetObject|GetObject|GetObject|PutObject>', request: '{"bucketName":"<bucket>","Host":"<bucket>.s3.amazonaws.com","key":"<folder>/<date>/<uuid>.json"}',
         agent: '[aws-sdk-java/2.29.23 md/io#sync md/http#Apache ua/2.1 os/Linux#6.8.0-49-generic lang/java#17.0.13 cfg/retry-mode#legacy]', times: 6}
