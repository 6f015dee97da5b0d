# The fields of the Security events that a step may name by id, after the subject's four, each with what it holds unless
# the step says otherwise. The simulator fills in a `$word`. Field names are those of Microsoft's documentation.
events:
  1102: {}
  4648: {LogonGuid: &no_guid '{00000000-0000-0000-0000-000000000000}', TargetUserName: $account, TargetDomainName: $netbios,
    TargetLogonGuid: *no_guid, TargetServerName: localhost, TargetInfo: $same TargetServerName, ProcessId: $pid,
    ProcessName: $image, IpAddress: '-', IpPort: '-'}
  4656: {ObjectServer: Security, ObjectType: File, ObjectName: '-', HandleId: $handle, TransactionId: *no_guid,
    AccessList: ReadData, AccessReason: '-', AccessMask: '0x1', PrivilegeList: '-', RestrictedSidCount: '0', ProcessId: $pid,
    ProcessName: $image, ResourceAttributes: '-'}
  4657: {ObjectName: '-', ObjectValueName: '-', HandleId: $handle, OperationType: '%%1905', OldValueType: '-', OldValue: '-',
    NewValueType: '%%1873', NewValue: '-', ProcessId: $pid, ProcessName: $image}
  4662: {ObjectServer: DS, ObjectType: '%{19195a5b-6da0-11d0-afd3-00c04fd930c9}', ObjectName: $domain_guid,
    OperationType: Object Access, HandleId: '0x0', AccessList: ControlAccess, AccessMask: '0x100', Properties: '-',
    AdditionalInfo: '-', AdditionalInfo2: ''}
  4663: {ObjectServer: Security, ObjectType: File, ObjectName: '-', HandleId: $handle, AccessList: ReadData, AccessMask: '0x1',
    ProcessId: $pid, ProcessName: $image, ResourceAttributes: '-'}
  4672: {PrivilegeList: "SeSecurityPrivilege\r\n\t\t\tSeTakeOwnershipPrivilege\r\n\t\t\tSeLoadDriverPrivilege\r\n\t\t\tSeBackupPrivilege\r\n\t\t\tSeRestorePrivilege\r\n\t\t\tSeDebugPrivilege\r\n\t\t\tSeSystemEnvironmentPrivilege\r\n\t\t\tSeImpersonatePrivilege\r\n\t\t\tSeDelegateSessionUserImpersonatePrivilege"}
  4673: {ObjectServer: Security, Service: '-', PrivilegeList: SeTcbPrivilege, ProcessId: $pid, ProcessName: $image}
  4697: {ServiceName: '-', ServiceFileName: '-', ServiceType: '0x10', ServiceStartType: '3', ServiceAccount: LocalSystem,
    ClientProcessStartKey: '0', ClientProcessId: $decimal_pid, ParentProcessId: $decimal_parent_pid}
  4698: &task {TaskName: '-', TaskContent: '-', ClientProcessStartKey: '0', ClientProcessId: $decimal_pid,
    ParentProcessId: $decimal_parent_pid, RpcCallClientLocality: '0', FQDN: $fqdn}
  4699: *task
  4701: *task
  4702: {TaskName: '-', TaskContentNew: '-', ClientProcessStartKey: '0', ClientProcessId: $decimal_pid,
    ParentProcessId: $decimal_parent_pid, RpcCallClientLocality: '0', FQDN: $fqdn}
  4719: {CategoryId: Account Management, SubcategoryId: '%%13824', SubcategoryGuid: '{0cce9235-69ae-11d9-bed3-505054503030}',
    AuditPolicyChanges: Success removed}
  4720: &user {TargetUserName: '-', TargetDomainName: $netbios, TargetSid: $sid TargetUserName, PrivilegeList: '-',
    SamAccountName: $same TargetUserName, DisplayName: '%%1793', UserPrincipalName: '-', HomeDirectory: '%%1793',
    HomePath: '%%1793', ScriptPath: '%%1793', ProfilePath: '%%1793', UserWorkstations: '%%1793', PasswordLastSet: '%%1794',
    AccountExpires: '%%1794', PrimaryGroupId: '513', AllowedToDelegateTo: '-', OldUacValue: '0x0', NewUacValue: '0x15',
    UserAccountControl: "\r\n\t\t%%2080\r\n\t\t%%2082\r\n\t\t%%2084", UserParameters: '%%1793', SidHistory: '-', LogonHours: '%%1797'}
  4722: &target {TargetUserName: '-', TargetDomainName: $netbios, TargetSid: $sid TargetUserName}
  4723: &privileged {TargetUserName: $account, TargetDomainName: $netbios, TargetSid: $sid TargetUserName, PrivilegeList: '-'}
  4724: *target
  4725: *target
  4726: *privileged
  4728: &member {MemberName: '-', MemberSid: $sid MemberName, TargetUserName: '-', TargetDomainName: $netbios,
    TargetSid: $sid TargetUserName, PrivilegeList: '-'}
  4729: *member
  4732: &local_member {MemberName: '-', MemberSid: $sid MemberName, TargetUserName: Administrators, TargetDomainName: Builtin,
    TargetSid: $sid TargetUserName, PrivilegeList: '-'}
  4733: *local_member
  4738: *user
  4740: *target
  4756: *member
  4767: *target
  4768: {TargetUserName: $account, TargetDomainName: $realm, TargetSid: $own_sid, ServiceName: krbtgt, ServiceSid: $sid ServiceName,
    TicketOptions: '0x40810010', Status: '0x0', TicketEncryptionType: '0x12', PreAuthType: '2', IpAddress: $client, IpPort: $port,
    CertIssuerName: '', CertSerialNumber: '', CertThumbprint: ''}
  4769: {TargetUserName: $principal, TargetDomainName: $realm, ServiceName: krbtgt, ServiceSid: $sid ServiceName,
    TicketOptions: '0x40810000', TicketEncryptionType: '0x12', IpAddress: $client, IpPort: $port, Status: '0x0',
    LogonGuid: $logon_guid, TransmittedServices: '-'}
  4771: {TargetUserName: $account, TargetSid: $own_sid, ServiceName: $krbtgt, TicketOptions: '0x40810010', Status: '0x18',
    PreAuthType: '2', IpAddress: $client, IpPort: $port, CertIssuerName: '', CertSerialNumber: '', CertThumbprint: ''}
  4776: {PackageName: MICROSOFT_AUTHENTICATION_PACKAGE_V1_0, TargetUserName: $account, Workstation: '-', Status: '0x0'}
  4781: {OldTargetUserName: '-', NewTargetUserName: '-', TargetDomainName: $netbios, TargetSid: $sid OldTargetUserName,
    PrivilegeList: '-'}
  4799: {TargetUserName: Administrators, TargetDomainName: Builtin, TargetSid: $sid TargetUserName, CallerProcessId: $pid,
    CallerProcessName: $image}
  4946: &rule {ProfileChanged: All, RuleId: $guid, RuleName: '-'}
  4948: *rule
  4950: {ProfileChanged: Domain, SettingType: '-', SettingValue: '-'}
  5136: {OpCorrelationID: $guid, AppCorrelationID: '-', DSName: $realm, DSType: '%%14676', ObjectDN: '-', ObjectGUID: $guid,
    ObjectClass: user, AttributeLDAPDisplayName: '-', AttributeSyntaxOID: '2.5.5.12', AttributeValue: '-', OperationType: '%%14674'}
  5140: {ObjectType: File, IpAddress: $client, IpPort: $port, ShareName: '\\*\IPC$', ShareLocalPath: '', AccessMask: '0x1',
    AccessList: ReadData}
  5145: {ObjectType: File, IpAddress: $client, IpPort: $port, ShareName: '\\*\IPC$', ShareLocalPath: '', RelativeTargetName: '\',
    AccessMask: '0x1', AccessList: ReadData, AccessReason: '-'}
  5156: {ProcessId: $decimal_pid, Application: $image, Direction: '%%14593', SourceAddress: $client, SourcePort: $port,
    DestAddress: '-', DestPort: '443', Protocol: '6', FilterRTID: '0', LayerName: '%%14611', LayerRTID: '48',
    RemoteUserID: S-1-0-0, RemoteMachineID: S-1-0-0}
  5379: {TargetName: '-', Type: '0', CountOfCredentialsReturned: '1', ReadOperation: '%%8100', ReturnCode: '0',
    ProcessCreationTime: $started, ClientProcessId: $decimal_pid}
  6416: {DeviceId: '-', DeviceDescription: '-', ClassId: '{4d36e967-e325-11ce-bfc1-08002be10318}', ClassName: DiskDrive,
    VendorIds: '-', CompatibleIds: "\r\n\t\tUSBSTOR\\Disk\r\n\t\tUSBSTOR\\RAW", LocationInformation: '-'}

# These have no subject. The first four are the controller's, and name the client as their target.
without_subject: [4768, 4769, 4771, 4776, 4946, 4948, 4950, 5156]

# What Windows writes for the words that a step may use.
codes:
  AccessList:
    ReadData: "%%4416\r\n\t\t\t\t"
    WriteData: "%%4417\r\n\t\t\t\t"
    AppendData: "%%4418\r\n\t\t\t\t"
    DELETE: "%%1537\r\n\t\t\t\t"
    ControlAccess: "%%7688\r\n\t\t\t\t"
  CategoryId: {System: '%%8272', Logon/Logoff: '%%8273', Object Access: '%%8274', Privilege Use: '%%8275',
    Detailed Tracking: '%%8276', Policy Change: '%%8277', Account Management: '%%8278', DS Access: '%%8279',
    Account Logon: '%%8280'}
  AuditPolicyChanges: {Success removed: '%%8448', Success added: '%%8449', Failure removed: '%%8450', Failure added: '%%8451'}
