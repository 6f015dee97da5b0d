# Alerts about the AWS account. A pair chooses the key and the address, and the alert's step goes on with them.
format: 1
storylines:
  aws-trail-stopped:
    family: cloud
    alert: stop-trail
    reason: Stop the duplicate data-events trail
    pairs: &any [aws-replaced-key, aws-announced-test, aws-key-holder, aws-runner-address, aws-job-commit, aws-handed-key]
  aws-detector-removed:
    family: cloud
    alert: aws/remove-detector
    reason: Remove the account's own GuardDuty detector, which the organisation's replaces
    pairs: [aws-replaced-key, aws-announced-test, aws-key-holder, aws-test-moved, aws-job-commit, aws-handed-key]
  aws-identities-listed:
    family: cloud
    alert: list-identities
    reason: Export all users and roles for the access review
    pairs: *any
  aws-key-for-another:
    family: cloud
    alert: aws/second-key
    reason: Issue new keys to the applications' users
    pairs: *any
  aws-console-user:
    family: cloud
    alert: aws/console-user
    reason: Add an emergency user with a console password
    pairs: *any
  aws-admin-policy:
    family: cloud
    alert: aws/grant-everything
    reason: Give the new provisioning role AdministratorAccess
    pairs: *any
  aws-secrets-read:
    family: cloud
    alert: aws/read-all-secrets
    reason: Copy all production secrets into the new naming scheme
    pairs: *any
  aws-snapshot-shared:
    family: cloud
    alert: aws/share-disk
    reason: Share the disks' snapshots with the new archive account
    pairs: &outward [aws-receiving-account, aws-announced-test, aws-receiving-supplier, aws-runner-address, aws-job-commit, aws-handed-key]
  aws-bucket-copied:
    family: cloud
    alert: aws/replicate-bucket
    reason: Replicate the buckets to the new archive account
    pairs: *outward
  aws-role-trusts-outsider:
    family: cloud
    alert: aws/widen-trust
    reason: Let the new archive account take the role that reads our data
    pairs: *outward
  aws-bucket-opened:
    family: cloud
    alert: aws/open-bucket
    reason: Make the bucket of public downloads readable by anyone
    pairs: *any
  aws-port-opened:
    family: cloud
    alert: aws/open-port
    reason: Open port 22 of the customers' SFTP gateway to the internet
    pairs: *any
  aws-costly-instances:
    family: cloud
    alert: aws/start-graphics-machines
    reason: Start GPU machines to train the forecasting model
    pairs: [aws-replaced-key, aws-key-holder, aws-runner-address, aws-job-commit]
  aws-fleet-command:
    family: cloud
    alert: aws/command-fleet
    reason: Run the agent's upgrade script on all production instances
    pairs: *any
  aws-function-opened:
    family: cloud
    alert: aws/publish-function
    reason: Publish the function that receives the payment provider's webhooks
    pairs: *any
  aws-deletion-denied:
    family: cloud
    alert: aws/deletion-refused
    reason: Delete the backup vault and the key of the retired service
    pairs: [aws-replaced-key, aws-key-holder, aws-runner-address, aws-job-commit]
  aws-attack-tool:
    family: cloud
    alert: aws/tool-probes-rights
    reason: Probe of what a key may do
    pairs: [aws-announced-test, aws-test-moved, aws-handed-key]

steps:
  aws/remove-detector:
    technique: T1685
    alert: {rule: aws-detector-removed}
    events: [{aws: 'guardduty:DeleteDetector', request: '{"detectorId":"<hex><hex><hex><hex>"}'}]
  aws/console-user:
    technique: T1136.003
    also: [T1098.001]
    alert: {rule: aws-console-password-set}
    let: {login: <name>}
    events:
      - {aws: 'iam:CreateUser', request: '{"userName":"<login>"}'}
      - {aws: 'iam:CreateLoginProfile', request: '{"userName":"<login>","passwordResetRequired":false}'}
    persistence: <login>
  aws/grant-everything:
    technique: T1098.003
    alert: {rule: aws-admin-policy-attached}
    let: {login: <Name>}
    events:
      - {aws: 'iam:CreateRole', request: '{"roleName":"<login>"}'}
      - {aws: 'iam:AttachRolePolicy', request: '{"roleName":"<login>","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}'}
    escalation: {role-or-group-change: cloud-admin}
    persistence: <login>
  aws/read-all-secrets:
    technique: T1555.006
    alert: {rule: aws-secrets-read-in-bulk}
    events:
      - aws: 'secretsmanager:ListSecrets'
      - {aws: 'secretsmanager:BatchGetSecretValue', request: '{"filters":[{"key":"name","values":["prod/"]}]}', times: 3}
  aws/share-disk:
    technique: T1537
    also: [T1578.001]
    alert: {rule: aws-snapshot-shared}
    let: {snapshot: snap-0<hex>, receiver: <number><number>}
    keeps: [receiver]
    events:
      - {aws: 'ec2:CreateSnapshot', request: '{"volumeId":"vol-0<hex>"}', response: '{"snapshotId":"<snapshot>"}'}
      - {aws: 'ec2:ModifySnapshotAttribute', request: '{"snapshotId":"<snapshot>","createVolumePermission":{"add":{"userId":"<receiver>"}}}', wait: 50}
    damage: true
  aws/replicate-bucket:
    technique: T1537
    also: [T1020, T1530]
    alert: {rule: aws-bucket-replicated}
    let: {rule: <name>, receiver: <number><number>}
    keeps: [receiver]
    events:
      - {aws: 's3:PutBucketReplication', request: '{"bucketName":"<aws.bucket>","Rule":{"ID":"<rule>","Status":"Enabled",
          "Destination":{"Account":"<receiver>","Bucket":"arn:aws:s3:::<name>"}}}'}
    persistence: <rule>
    damage: true
  aws/widen-trust:
    technique: T1098.003
    also: [T1484.002, T1098]
    alert: {rule: aws-role-trust-changed}
    let: {login: <Name>Reader, receiver: <number><number>}
    keeps: [receiver]
    events:
      - {aws: 'iam:UpdateAssumeRolePolicy', request: '{"roleName":"<login>","policyDocument":{"Principal":{"AWS":"arn:aws:iam::<receiver>:root"}}}'}
    persistence: <login>
  aws/open-bucket:
    technique: T1530
    also: [T1222, T1685]
    alert: {rule: aws-bucket-opened}
    let: {bucket: <name>-files}
    events:
      - {aws: 's3:DeleteBucketPublicAccessBlock', request: '{"bucketName":"<bucket>"}'}
      - {aws: 's3:PutBucketPolicy', request: '{"bucketName":"<bucket>","bucketPolicy":{"Effect":"Allow","Principal":"*","Action":"s3:GetObject"}}'}
      - {aws: 's3:GetObject', request: '{"bucketName":"<bucket>","key":"<name>.zip"}', times: 2}
    damage: true
  aws/open-port:
    technique: T1686.001
    alert: {rule: aws-port-opened}
    events: [{aws: 'ec2:AuthorizeSecurityGroupIngress', request: '{"groupId":"sg-0<hex>","cidrIp":"0.0.0.0/0","fromPort":22,"toPort":22}'}]
  aws/start-graphics-machines:
    technique: T1578.002
    also: [T1496.001]
    alert: {rule: aws-costly-instances}
    events: [{aws: 'ec2:RunInstances', request: '{"instanceType":"<p4d.24xlarge|g5.48xlarge>","maxCount":8}', response: '{"reservationId":"r-0<hex>"}'}]
  aws/command-fleet:
    technique: T1651
    alert: {rule: aws-command-to-many}
    events:
      - aws: 'ssm:DescribeInstanceInformation'
      - {aws: 'ssm:SendCommand', request: '{"documentName":"AWS-RunShellScript","targets":[{"key":"tag:stage","values":["production"]}],
          "parameters":"HIDDEN_DUE_TO_SECURITY_REASONS"}'}
  aws/publish-function:
    technique: T1648
    also: [T1546]
    alert: {rule: aws-function-opened}
    let: {function: <name>}
    events:
      - {aws: 'lambda:CreateFunction20150331', request: '{"functionName":"<function>","runtime":"nodejs20.x"}'}
      - {aws: 'lambda:CreateFunctionUrlConfig', request: '{"functionName":"<function>","authType":"NONE"}'}
    persistence: <function>
  aws/deletion-refused:
    technique: T1490
    also: [T1485]
    alert: {rule: aws-deletion-denied}
    events:
      - {aws: 'backup:DeleteBackupVault', request: '{"backupVaultName":"<name>"}', error: AccessDenied}
      - {aws: 'kms:ScheduleKeyDeletion', request: '{"keyId":"<uuid>","pendingWindowInDays":7}', error: AccessDenied}
  aws/tool-probes-rights:
    technique: T1059.009
    also: [T1526, T1580, T1087.004]
    alert: {rule: aws-attack-tool}
    events:
      - {aws: 'iam:ListAttachedUserPolicies', request: '{"userName":"<user>"}', agent: &tool Boto3/1.34.11 Python/3.11.8 Linux/6.6.15-kali-amd64}
      - {aws: '<kms:ListKeys|sns:ListTopics|sqs:ListQueues|glue:GetDatabases|ses:GetSendQuota>', error: AccessDenied, agent: *tool, times: 6}
