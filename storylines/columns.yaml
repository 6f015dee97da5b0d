# Every field that the built-in steps can write, by table. A case declares them all, whether or not an event has them,
# since a column that only attacks bring would give the verdict away.
sysmon: [timestamp, EventID, Computer, ProcessGuid, ProcessId, Image, User, OriginalFileName, CommandLine, LogonId,
  IntegrityLevel, Hashes, ParentProcessGuid, ParentProcessId, ParentImage, ParentCommandLine, Protocol, Initiated,
  SourceIp, SourcePort, DestinationIp, DestinationPort, TargetFilename, SourceProcessGuid, SourceProcessId, SourceImage,
  TargetProcessGuid, TargetProcessId, TargetImage, SourceUser, GrantedAccess, CallTrace, QueryName, QueryStatus,
  QueryResults, EventType, TargetObject, Details, StartAddress, RuleName, UtcTime, FileVersion, Description, Product,
  Company, CurrentDirectory, LogonGuid, TerminalSessionId, ParentUser, ImageLoaded, Signed, Signature, SignatureStatus,
  CreationUtcTime, IsExecutable, TargetUser, SourceThreadId, NewThreadId, StartModule, StartFunction, PipeName,
  SourceIsIpv6, SourceHostname, SourcePortName, DestinationIsIpv6, DestinationHostname, DestinationPortName,
  Provider_Name]
security: [timestamp, EventID, Computer, TargetUserName, TargetDomainName, IpAddress, LogonType,
  AuthenticationPackageName, IpPort, SubjectUserSid, SubjectUserName, SubjectDomainName, SubjectLogonId, TargetUserSid,
  TargetLogonId, AccessMask, ObjectType, ObjectName, AccessList, ProcessId, ProcessName, Status, SubStatus, TaskName,
  TaskContent, ServiceName, TicketEncryptionType, ClassName, DeviceDescription, DeviceId, ServiceFileName,
  ServiceAccount, MemberName, Channel, CategoryId, AuditPolicyChanges, ProfileChanged, SettingType, SettingValue,
  ObjectServer, Properties, Provider_Name, LogonProcessName, WorkstationName, TransmittedServices, LmPackageName,
  KeyLength, FailureReason, LogonGuid, ImpersonationLevel, RestrictedAdminMode, TargetOutboundUserName,
  TargetOutboundDomainName, VirtualAccount, TargetLinkedLogonId, ElevatedToken, TargetLogonGuid, TargetServerName,
  TargetInfo, HandleId, TransactionId, AccessReason, PrivilegeList, RestrictedSidCount, ResourceAttributes,
  ObjectValueName, OperationType, OldValueType, OldValue, NewValueType, NewValue, AdditionalInfo, AdditionalInfo2,
  Service, ServiceType, ServiceStartType, ClientProcessStartKey, ClientProcessId, ParentProcessId,
  RpcCallClientLocality, FQDN, TaskContentNew, SubcategoryId, SubcategoryGuid, TargetSid, SamAccountName, DisplayName,
  UserPrincipalName, HomeDirectory, HomePath, ScriptPath, ProfilePath, UserWorkstations, PasswordLastSet,
  AccountExpires, PrimaryGroupId, AllowedToDelegateTo, OldUacValue, NewUacValue, UserAccountControl, UserParameters,
  SidHistory, LogonHours, MemberSid, ServiceSid, TicketOptions, PreAuthType, CertIssuerName, CertSerialNumber,
  CertThumbprint, PackageName, Workstation, OldTargetUserName, NewTargetUserName, CallerProcessId, CallerProcessName,
  RuleId, RuleName, OpCorrelationID, AppCorrelationID, DSName, DSType, ObjectDN, ObjectGUID, ObjectClass,
  AttributeLDAPDisplayName, AttributeSyntaxOID, AttributeValue, ShareName, ShareLocalPath, RelativeTargetName,
  Application, Direction, SourceAddress, SourcePort, DestAddress, DestPort, Protocol, FilterRTID, LayerName, LayerRTID,
  RemoteUserID, RemoteMachineID, TargetName, Type, CountOfCredentialsReturned, ReadOperation, ReturnCode,
  ProcessCreationTime, ClassId, VendorIds, CompatibleIds, LocationInformation, Keywords]
powershell: [timestamp, EventID, Computer, ProcessId, User, UserID, MessageNumber, MessageTotal, ScriptBlockText,
  ScriptBlockId, Path]
auditd: [timestamp, node, type, pid, ses, exe, syscall, success, ppid, auid, uid, comm, parent_exe, proctitle, key,
  name, nametype, laddr, lport, acct, addr, res, serial, arch, exit, items, gid, euid, suid, fsuid, egid, sgid, fsgid,
  tty, cwd, item, inode, dev, mode, ouid, ogid, rdev, cap_fp, cap_fi, cap_fe, cap_fver, cap_frootid, argc, a0, a1, a2,
  a3, a4, a5, saddr_fam, op, hostname, terminal, parent_proctitle]
dns: [timestamp, uid, id_orig_h, id_resp_h, proto, query, qtype_name, rcode_name, answers, id_orig_p, id_resp_p,
  trans_id, rtt, qclass, qclass_name, qtype, rcode, AA, TC, RD, RA, Z, TTLs, rejected]
proxy: [timestamp, c_ip, cs_username, cs_method, cs_host, cs_uri, r_ip, sc_status, cs_bytes, sc_bytes, cs_user_agent,
  time_taken, c_port, cs_uri_scheme, cs_uri_port, cs_uri_path, cs_uri_query, cs_uri_extension, cs_version, s_action,
  sc_filter_result, cs_categories, rs_content_type, cs_referer, cs_cookie, cs_auth_group, s_ip, s_hierarchy,
  s_supplier_name, x_exception_id, x_virus_id]
conn: [timestamp, uid, id_orig_h, id_orig_p, id_resp_h, id_resp_p, proto, service, orig_bytes, resp_bytes, conn_state,
  duration, local_orig, local_resp, missed_bytes, history, orig_pkts, orig_ip_bytes, resp_pkts, resp_ip_bytes,
  tunnel_parents]
tls: [timestamp, uid, id_orig_h, id_orig_p, id_resp_h, id_resp_p, version, cipher, curve, server_name, resumed,
  last_alert, next_protocol, established, ssl_history, cert_chain_fps, client_cert_chain_fps, subject, issuer,
  sni_matches_cert, validation_status, ja3, ja3s]
web: [timestamp, s_computername, c_ip, cs_method, cs_uri_stem, cs_uri_query, sc_status, sc_bytes, cs_user_agent,
  s_sitename, s_ip, s_port, c_port, cs_username, cs_host, cs_version, sc_substatus, sc_win32_status, cs_bytes,
  time_taken, cs_referer, cs_cookie]
vpn: [timestamp, type, eventid, stage, auth_method, tunnel_type, srcuser, srcregion, machinename, public_ip, private_ip,
  hostid, client_ver, client_os, client_os_ver, repeatcnt, error, status, login_duration, portal, receive_time,
  high_res_timestamp, serial, subtype, vsys, vsys_id, vsys_name, device_name, cluster_name, seqno, actionflags,
  dg_hier_level_1, dg_hier_level_2, dg_hier_level_3, dg_hier_level_4, public_ipv6, private_ipv6, serialnumber, reason,
  opaque, location, connect_method, error_code, selection_type, response_time, priority, attempted_gateways, gateway]
mail: [timestamp, NetworkMessageId, SenderFromAddress, SenderIPv4, RecipientEmailAddress, Subject, EmailDirection,
  AuthenticationDetails, DeliveryAction, FileName, Url, InternetMessageId, SenderMailFromAddress, SenderFromDomain,
  SenderMailFromDomain, SenderDisplayName, SenderObjectId, SenderIPv6, RecipientObjectId, EmailLanguage, EmailClusterId,
  DeliveryLocation, EmailAction, ThreatTypes, AttachmentCount, FileType, FileSize, SHA256, UrlCount, UrlDomain,
  ReportId, UrlLocation, ThreatNames, DetectionMethods, ConfidenceLevel, BulkComplaintLevel, EmailActionPolicy,
  EmailActionPolicyGuid, Connectors, OrgLevelAction, OrgLevelPolicy, UserLevelAction, UserLevelPolicy, AdditionalFields,
  LatestDeliveryAction, LatestDeliveryLocation]
signin: [timestamp, UserPrincipalName, AppDisplayName, AppId, IPAddress, Location, ResultType, ResultDescription,
  IsInteractive, AuthenticationMethod, DeviceId, UserAgent, SessionId, Id, CorrelationId, OperationName, Category,
  AADTenantId, UserDisplayName, UserId, UserType, ResourceDisplayName, ResourceIdentity,
  LocationDetails_countryOrRegion, AutonomousSystemNumber, NetworkLocationDetails, Status_errorCode,
  Status_failureReason, AuthenticationRequirement, AuthenticationProtocol, ClientAppUsed, ConditionalAccessStatus,
  RiskLevelDuringSignIn, RiskLevelAggregated, RiskState, RiskDetail, RiskEventTypes_V2, DeviceDetail_deviceId,
  DeviceDetail_displayName, DeviceDetail_operatingSystem, DeviceDetail_browser, DeviceDetail_isCompliant,
  DeviceDetail_isManaged, DeviceDetail_trustType, TokenIssuerType, UniqueTokenIdentifier, LocationDetails_city,
  LocationDetails_state, LocationDetails_geoCoordinates_latitude, LocationDetails_geoCoordinates_longitude,
  ResultSignature, Identity, AlternateSignInName, SignInIdentifier, SignInIdentifierType, OriginalRequestId,
  ProcessingTimeInMilliseconds, HomeTenantId, ResourceTenantId, CrossTenantAccessType, ResourceServicePrincipalId,
  ServicePrincipalId, ServicePrincipalName, IPAddressFromResourceProvider, TokenIssuerName, FlaggedForReview, IsRisky,
  RiskLevel, RiskEventTypes, AppliedEventListeners, AuthenticationContextClassReferences, SessionLifetimePolicies,
  CreatedDateTime, AuthenticationDetails, AuthenticationMethodsUsed, AuthenticationRequirementPolicies,
  AuthenticationProcessingDetails, MfaDetail, ConditionalAccessPolicies, AppliedConditionalAccessPolicies, TenantId,
  SourceSystem, OperationVersion, ResourceId, Resource, ResourceGroup, ResourceProvider, Level, DurationMs, Type]
entra_audit: [timestamp, Id, CorrelationId, SourceSystem, OperationName, OperationVersion, ActivityDisplayName,
  ActivityDateTime, Category, AADOperationType, AADTenantId, ResourceId, Resource, ResourceGroup, Level,
  LoggedByService, Result, ResultSignature, ResultReason, InitiatedBy_user_id, InitiatedBy_user_displayName,
  InitiatedBy_user_userPrincipalName, InitiatedBy_user_ipAddress, InitiatedBy_user_roles, TargetResources,
  AdditionalDetails, Identity, Location, ResultType, ResultDescription, TenantId, ResourceProvider, DurationMs, Type]
okta: [timestamp, uuid, eventType, version, severity, displayMessage, actor_id, actor_type, actor_alternateId,
  actor_displayName, client_ipAddress, client_userAgent_rawUserAgent, client_userAgent_os, client_userAgent_browser,
  client_device, client_zone, client_geographicalContext_country, device_id, outcome_result, outcome_reason,
  authenticationContext_authenticationStep, authenticationContext_externalSessionId, securityContext_asNumber,
  securityContext_asOrg, securityContext_isp, securityContext_isProxy, debugContext_debugData_requestId,
  debugContext_debugData_factor, debugContext_debugData_risk, debugContext_debugData_detail, transaction_type,
  transaction_id, target, legacyEventType, actor_detailEntry, client_id, authenticationContext_authenticationProvider,
  authenticationContext_credentialProvider, authenticationContext_credentialType, authenticationContext_issuer,
  authenticationContext_interface, authenticationContext_rootSessionId, securityContext_domain,
  debugContext_debugData_requestUri, debugContext_debugData_url, debugContext_debugData_threatSuspected,
  transaction_detail, device_name, device_os_platform, device_os_version, device_managed, device_registered,
  device_device_integrator, device_disk_encryption_type, device_screen_lock_type, device_jailbreak,
  device_secure_hardware_present, client_geographicalContext_city, client_geographicalContext_state,
  client_geographicalContext_postalCode, client_geographicalContext_geolocation_lat,
  client_geographicalContext_geolocation_lon, request_ipChain]
cloud_audit: [timestamp, Workload, Operation, UserId, ClientIP, SessionId, ClientAppId, ObjectId, Parameters,
  ResultStatus, Id, RecordType, OrganizationId, UserKey, UserType, Version, AppId, UserAgent, ExternalAccess,
  OrganizationName, OriginatingServer, LogonType, MailboxGuid, MailboxOwnerUPN, MailboxOwnerSid, LogonUserSid,
  ClientIPAddress, ClientInfoString, Folders, OperationProperties, EventSource, ItemType, Site, SiteUrl, SourceFileName,
  SourceFileExtension, IsManagedDevice, AppAccessContext, InternalLogonType, Folder, AffectedItems, Item,
  SourceRelativeUrl, WebId, ListId, ListItemUniqueId, CorrelationId, ApplicationDisplayName, AuthenticationType,
  Platform, BrowserName, TargetUserOrGroupName, TargetUserOrGroupType, Actor, Target, ActorContextId, TargetContextId,
  ActorIpAddress, ModifiedProperties]
cloudtrail: [timestamp, eventSource, eventName, awsRegion, sourceIPAddress, userIdentity_type, userIdentity_arn,
  userIdentity_accessKeyId, userAgent, requestParameters, responseElements, errorCode, eventVersion,
  userIdentity_principalId, userIdentity_accountId, userIdentity_userName,
  userIdentity_sessionContext_sessionIssuer_type, userIdentity_sessionContext_sessionIssuer_principalId,
  userIdentity_sessionContext_sessionIssuer_arn, userIdentity_sessionContext_sessionIssuer_accountId,
  userIdentity_sessionContext_sessionIssuer_userName, userIdentity_sessionContext_attributes_creationDate,
  userIdentity_sessionContext_attributes_mfaAuthenticated, additionalEventData, errorMessage, requestID, eventID,
  readOnly, eventType, managementEvent, recipientAccountId, eventCategory, tlsDetails_tlsVersion,
  tlsDetails_cipherSuite, tlsDetails_clientProvidedHostHeader, resources]
edr_alerts: [timestamp, AlertId, Title, Severity, Category, ServiceSource, DetectionSource, ThreatFamily,
  RemediationAction, DeviceId, DeviceName, AccountDomain, AccountName, AccountSid, FileName, FolderPath, SHA256,
  ProcessId, ProcessCommandLine, ProcessCreationTime, InitiatingProcessId, InitiatingProcessFileName, Categories,
  AttackTechniques, EntityType, EvidenceRole, EvidenceDirection, SHA1, FileSize, AccountObjectId, AccountUpn, LocalIP,
  RemoteIP, RemoteUrl, NetworkMessageId, EmailSubject, Application, ApplicationId, OAuthApplicationId, RegistryKey,
  RegistryValueName, RegistryValueData, AdditionalFields, CloudResource, CloudPlatform, ResourceType, ResourceID,
  SubscriptionId]

# What analysts look up.
tickets: [timestamp, number, type, opened_at, state, approval, approver, cmdb_ci, short_description, close_notes]

assets: [timestamp, host, fqdn, address, role, form, os, owner, department, service, criticality, software, device_id,
  status]
directory: [timestamp, account, mail, display_name, type, department, title, manager, groups, privileged, workstation,
  utc_offset, working_hours, enabled, created, last_day]
deployments: [timestamp, host, package, version, installer, sha256, change]
absences: [timestamp, account, type, first_day, last_day, country, approver]
schedules: [timestamp, name, days, starts, utc_offset, hosts, accounts]
reputation: [timestamp, indicator, type, verdict, score, category, country, first_seen]
past_alerts: [timestamp, title, severity, raised_at, source, host, account, resolution, analyst, note]
