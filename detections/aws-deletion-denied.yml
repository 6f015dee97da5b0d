title: Deletion of an AWS backup or key was blocked
name: aws-deletion-denied
id: 05fa231e-795c-50de-a9e6-7d8f5ea19d68
logsource: {product: aws, service: cloudtrail}
detection:
  event:
    eventName: [DeleteBackupVault, DeleteRecoveryPoint, ScheduleKeyDeletion]
    errorCode: AccessDenied
  condition: event
falsepositives: [Retiring a service]
level: low
