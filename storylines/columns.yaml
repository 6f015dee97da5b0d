# Every field that the built-in steps can write, by table. A case declares them all, whether or not an event has them,
# since a column that only attacks bring would give the verdict away.
sysmon: [timestamp, EventID, Computer, ProcessGuid, ProcessId, Image, User, OriginalFileName, CommandLine, LogonId,
  IntegrityLevel, Hashes, ParentProcessGuid, ParentProcessId, ParentImage, ParentCommandLine, Protocol, Initiated,
  SourceIp, SourcePort, DestinationIp, DestinationPort, TargetFilename, SourceProcessGuid, SourceProcessId, SourceImage,
  TargetProcessGuid, TargetProcessId, TargetImage, SourceUser, GrantedAccess, CallTrace, QueryName, QueryStatus,
  QueryResults, EventType, TargetObject, Details, StartAddress]
security: [timestamp, EventID, Computer, TargetUserName, TargetDomainName, IpAddress, LogonType,
  AuthenticationPackageName, IpPort, SubjectUserSid, SubjectUserName, SubjectDomainName, SubjectLogonId, TargetUserSid,
  TargetLogonId, AccessMask, ObjectType, ObjectName, AccessList, ProcessId, ProcessName, Status, SubStatus, TaskName,
  TaskContent, ServiceName, TicketEncryptionType, ClassName, DeviceDescription, DeviceId, ServiceFileName,
  ServiceAccount, MemberName, Channel, CategoryId, AuditPolicyChanges, ProfileChanged, SettingType, SettingValue,
  ObjectServer, Properties]
auditd: [timestamp, node, type, pid, ses, exe, syscall, success, ppid, auid, uid, comm, parent_exe, proctitle, key,
  name, nametype, laddr, lport, acct, addr, res]
dns: [timestamp, uid, id_orig_h, id_resp_h, proto, query, qtype_name, rcode_name, answers]
proxy: [timestamp, c_ip, cs_username, cs_method, cs_host, cs_uri, r_ip, sc_status, cs_bytes, sc_bytes, cs_user_agent]
conn: [timestamp, uid, id_orig_h, id_orig_p, id_resp_h, id_resp_p, proto, service, orig_bytes, resp_bytes, conn_state,
  duration]
web: [timestamp, s_computername, c_ip, cs_method, cs_uri_stem, cs_uri_query, sc_status, sc_bytes, cs_user_agent]
mail: [timestamp, NetworkMessageId, SenderFromAddress, SenderIPv4, RecipientEmailAddress, Subject, EmailDirection,
  AuthenticationDetails, DeliveryAction, FileName, Url]
signin: [timestamp, UserPrincipalName, AppDisplayName, AppId, IPAddress, Location, ResultType, ResultDescription,
  IsInteractive, AuthenticationMethod, DeviceId, UserAgent, SessionId]
cloud_audit: [timestamp, Workload, Operation, UserId, ClientIP, SessionId, ClientAppId, ObjectId, Parameters,
  ResultStatus]
cloudtrail: [timestamp, eventSource, eventName, awsRegion, sourceIPAddress, userIdentity_type, userIdentity_arn,
  userIdentity_accessKeyId, userAgent, requestParameters, responseElements, errorCode]
powershell: [timestamp]
tls: [timestamp]
vpn: [timestamp]
entra_audit: [timestamp]
okta: [timestamp]
edr_alerts: [timestamp]

# What analysts look up.
tickets: [timestamp, number, type, opened_at, state, approval, approver, cmdb_ci, short_description, close_notes]

assets: [timestamp]
directory: [timestamp]
deployments: [timestamp]
absences: [timestamp]
schedules: [timestamp]
reputation: [timestamp]
past_alerts: [timestamp]
