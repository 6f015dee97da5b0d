# Kinds of work in AWS. Each step goes on with the key and the address of the one before.
#
# Tags: `aws`, a working key; `receiver`, a pair has named the account that data goes to.
format: 1
work:
  # A pipeline or an engineer works through a release: looks, builds, changes and tidies.
  aws-release:
    - {steps: list-buckets | list-instances | aws/list-services | aws/list-groups | aws/list-volumes | aws/list-clusters, needs: [aws]}
    - {steps: aws/list-defences | aws/list-backups | aws/read-logs | aws/read-password-rules | aws/pull-source, needs: [aws]}
    - {steps: fetch-secret | command-instance | reset-database-login | aws/open-console | aws/admit-network | aws/take-role, needs: [aws]}
    - {steps: aws/save-disk > aws/restore-disk | aws/start-machine > aws/end-machine | aws/raise-quota, needs: [aws]}
    - {steps: aws/push-image > aws/run-task | aws/timed-function | aws/admit-to-cluster | new-user-key, needs: [aws]}
    - {steps: aws/export-database > aws/fetch-export | aws/expire-objects, needs: [aws]}
  # Data is handed to the account that the pair names.
  aws-transfer:
    - {steps: aws/hand-over-image | aws/hand-over-database | aws/copy-objects | aws/trust-receiver, needs: [aws, receiver]}
  # An announced test, whose record must allow new users and keys, switching defences off and copying data out.
  aws-test:
    - {steps: list-identities | list-buckets | list-instances | aws/list-services | aws/list-groups | aws/list-defences, needs: [aws]}
    - {steps: fetch-secret | aws/read-start-up-scripts | aws/pull-source | aws/federate | aws/open-dashboard, needs: [aws]}
    - {steps: attach-admin-policy | aws/pass-role | command-instance | aws/open-console | aws/take-role, needs: [aws]}
    - {steps: stop-detector | stop-flow-logs | open-security-group | aws/enable-region | aws/try-to-leave | aws/drop-second-factor, needs: [aws]}
    - {steps: plant-function | aws/add-identity-provider | aws/push-image | aws/second-key | new-user-key, needs: [aws]}
    - {steps: share-snapshot | aws/read-records | aws/mirror-traffic | aws/call-model, needs: [aws]}

steps:
  aws/list-services:
    technique: T1526
    also: [T1580]
    events: [aws: 'organizations:DescribeOrganization', aws: 'lambda:ListFunctions20150331', aws: 'ce:GetCostAndUsage']
  aws/list-groups:
    technique: T1069.003
    also: [T1087.004]
    events: [aws: 'iam:ListGroups', {aws: 'iam:ListAttachedGroupPolicies', request: '{"groupName":"<Admins|Engineers|Operators>"}'}]
  aws/list-volumes:
    technique: T1680
    also: [T1580]
    events: [aws: 'ec2:DescribeVolumes', aws: 'elasticfilesystem:DescribeFileSystems']
  aws/list-clusters:
    technique: T1613
    also: [T1580]
    events: [aws: 'ecs:ListClusters', {aws: 'ecs:ListTasks', request: '{"cluster":"<word>"}'}, aws: 'ecr:DescribeRepositories']
  aws/list-defences:
    technique: T1518.001
    also: [T1526]
    events: [aws: 'guardduty:ListDetectors', aws: 'securityhub:DescribeHub', aws: 'cloudtrail:DescribeTrails']
  aws/list-backups:
    technique: T1518.002
    also: [T1526, T1580]
    events: [aws: 'backup:ListBackupVaults', aws: 'backup:ListBackupPlans']
  aws/read-logs:
    technique: T1654
    events: [aws: 'logs:DescribeLogGroups', {aws: 'logs:FilterLogEvents', request: '{"logGroupName":"/ecs/<name>"}', times: 2}]
  aws/read-password-rules:
    technique: T1201
    events: [aws: 'iam:GetAccountPasswordPolicy']
  aws/pull-source:
    technique: T1213.003
    events: [aws: 'codecommit:ListRepositories', {aws: 'codecommit:GitPull', request: '{"repositoryName":"<name>"}', times: 2}]
  aws/open-console:
    technique: T1021.008
    also: [T1098.004, T1651]
    let: {instance: i-0<hex><hex>}
    events:
      - {aws: 'ec2-instance-connect:SendSSHPublicKey', request: '{"instanceId":"<instance>","instanceOSUser":"ubuntu"}'}
      - {aws: 'ssm:StartSession', request: '{"target":"<instance>"}'}
  aws/admit-network:
    technique: T1686.001
    events: [{aws: 'ec2:AuthorizeSecurityGroupIngress', request: '{"groupId":"sg-0<hex>","cidrIp":"10.0.0.0/8","fromPort":5432,"toPort":5432}'}]
  aws/save-disk:
    technique: T1578.001
    let: {snapshot: snap-0<hex>}
    events: [{aws: 'ec2:CreateSnapshot', request: '{"volumeId":"vol-0<hex>"}', response: '{"snapshotId":"<snapshot>"}'}]
  aws/restore-disk:
    technique: T1578.004
    events: [{aws: 'ec2:CreateReplaceRootVolumeTask', request: '{"instanceId":"i-0<hex><hex>","snapshotId":"<snapshot>"}'}]
  aws/start-machine:
    technique: T1578.002
    let: {started: i-0<hex><hex>}
    events: [{aws: 'ec2:RunInstances', request: '{"instanceType":"m6i.large","maxCount":1}', response: '{"instanceId":"<started>"}'}]
  aws/end-machine:
    technique: T1578.003
    events: [{aws: 'ec2:TerminateInstances', request: '{"instanceId":"<started>"}'}]
  aws/raise-quota:
    technique: T1578.005
    events: [{aws: 'servicequotas:RequestServiceQuotaIncrease', request: '{"serviceCode":"ec2","quotaCode":"L-1216C47A","desiredValue":<256|512>}'}]
  aws/push-image:
    technique: T1525
    let: {image: <name>}
    events:
      - aws: 'ecr:GetAuthorizationToken'
      - {aws: 'ecr:PutImage', request: '{"repositoryName":"<image>","imageTag":"latest"}', wait: 20}
    persistence: <image>
  aws/run-task:
    technique: T1610
    events: [{aws: 'ecs:RunTask', request: '{"cluster":"<word>","taskDefinition":"<image>","launchType":"FARGATE"}'}]
  aws/timed-function:
    technique: T1648
    also: [T1546]
    let: {function: <name>}
    events:
      - {aws: 'lambda:CreateFunction20150331', request: '{"functionName":"<function>","runtime":"python3.12"}'}
      - {aws: 'events:PutRule', request: '{"name":"<function>","scheduleExpression":"rate(1 hour)"}'}
    persistence: <function>
  aws/admit-to-cluster:
    technique: T1098.006
    let: {login: <name>}
    events:
      - {aws: 'eks:AssociateAccessPolicy', request: '{"name":"<word>","principalArn":"arn:aws:iam::<aws>:role/<login>",
          "policyArn":"arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"}'}
    escalation: {role-or-group-change: cloud-admin}
    persistence: <login>
  aws/export-database:
    technique: T1074.002
    also: [T1213.006]
    let: {export: <name>}
    events: [{aws: 'rds:StartExportTask', request: '{"exportTaskIdentifier":"<export>","s3BucketName":"<aws.bucket>"}'}]
  aws/fetch-export:
    technique: T1530
    events: [{aws: 's3:GetObject', request: '{"bucketName":"<aws.bucket>","key":"<export>/part-<hex>.parquet"}', times: 4}]
    damage: true
  aws/expire-objects:
    technique: T1485.001
    events: [{aws: 's3:PutBucketLifecycle', request: '{"bucketName":"<name>-exports","Rule":{"Status":"Enabled","Expiration":{"Days":7}}}'}]
    damage: true
  aws/take-role:
    technique: T1078.004
    also: [T1548.005, T1550.001]
    events: [assume: Deployer, aws: 'sts:GetCallerIdentity']

  aws/hand-over-image:
    technique: T1537
    events: [{aws: 'ec2:ModifyImageAttribute', request: '{"imageId":"ami-0<hex>","launchPermission":{"add":{"userId":"<receiver>"}}}'}]
    damage: true
  aws/hand-over-database:
    technique: T1537
    events:
      - {aws: 'rds:ModifyDBSnapshotAttribute', request: '{"dBSnapshotIdentifier":"<name>","attributeName":"restore","valuesToAdd":["<receiver>"]}'}
    damage: true
  aws/copy-objects:
    technique: T1537
    also: [T1530]
    events:
      - {aws: 's3:CreateJob', request: '{"Operation":{"S3PutObjectCopy":{"TargetResource":"arn:aws:s3:::<word>-<receiver>"}},"SourceBucket":"<aws.bucket>"}'}
    damage: true
  aws/trust-receiver:
    technique: T1098.003
    also: [T1484.002]
    let: {login: <Name>}
    events:
      - {aws: 'iam:CreateRole', request: '{"roleName":"<login>","assumeRolePolicyDocument":{"Principal":{"AWS":"arn:aws:iam::<receiver>:root"}}}'}
    persistence: <login>

  aws/read-start-up-scripts:
    technique: T1552
    also: [T1552.001, T1552.005, T1580]
    events: [{aws: 'ec2:DescribeInstanceAttribute', request: '{"instanceId":"i-0<hex><hex>","attribute":"userData"}', times: 5}]
  aws/federate:
    technique: T1550.001
    also: [T1098.001]
    events:
      - {aws: 'sts:GetFederationToken', request: '{"name":"<word>","durationSeconds":129600,"policyArns":[{"arn":"arn:aws:iam::aws:policy/AdministratorAccess"}]}'}
  aws/open-dashboard:
    technique: T1538
    also: [T1021.007, T1078.004]
    events:
      - {aws: 'signin:ConsoleLogin', response: '{"ConsoleLogin":"Success"}', agent: &browser 'Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0'}
      - {aws: 'health:DescribeEventAggregates', agent: *browser}
      - {aws: 'ce:GetCostForecast', agent: *browser}
  aws/pass-role:
    technique: T1548.005
    also: [T1098.003]
    events:
      - {aws: 'cloudformation:CreateStack', request: '{"stackName":"<name>","roleARN":"arn:aws:iam::<aws>:role/OrganizationAccountAccessRole",
          "capabilities":["CAPABILITY_NAMED_IAM"]}'}
    escalation: {role-or-group-change: cloud-admin}
  aws/enable-region:
    technique: T1535
    events: [{aws: 'account:EnableRegion', request: '{"regionName":"<af-south-1|ap-east-1|me-central-1>"}'}]
  aws/try-to-leave:
    technique: T1666
    events: [{aws: 'organizations:LeaveOrganization', error: AccessDenied}]
  aws/drop-second-factor:
    technique: T1556.006
    let: {login: <name>}
    events: [{aws: 'iam:DeactivateMFADevice', request: '{"userName":"<login>","serialNumber":"arn:aws:iam::<aws>:mfa/<login>"}'}]
  aws/add-identity-provider:
    technique: T1484.002
    let: {provider: <Name>}
    events: [{aws: 'iam:CreateSAMLProvider', request: '{"name":"<provider>"}', response: '{"sAMLProviderArn":"arn:aws:iam::<aws>:saml-provider/<provider>"}'}]
    persistence: <provider>
  aws/second-key:
    technique: T1098.001
    alert: {rule: aws-key-made}
    let: {login: <name>, new_key: <key_id>}
    events:
      - {aws: 'iam:CreateAccessKey', request: '{"userName":"<login>"}', response: '{"accessKey":{"userName":"<login>","accessKeyId":"<new_key>"}}'}
    persistence: <new_key>
  aws/read-records:
    technique: T1530
    also: [T1119]
    events: [{aws: 's3:GetObject', request: '{"bucketName":"<aws.bucket>","key":"<paper>.csv"}', times: 6}]
    damage: true
  aws/mirror-traffic:
    technique: T1040
    also: [T1020.001]
    events: [{aws: 'ec2:CreateTrafficMirrorSession', request: '{"networkInterfaceId":"eni-0<hex>","trafficMirrorTargetId":"tmt-0<hex>"}'}]
  aws/call-model:
    technique: T1496.004
    events: [aws: 'bedrock:ListFoundationModels', {aws: 'bedrock:InvokeModel', request: '{"modelId":"amazon.titan-text-express-v1"}', times: 4}]
