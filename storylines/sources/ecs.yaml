# The field of the Elastic Common Schema that takes each field of a table, or of one kind of event in it. Windows' fields go
# where Winlogbeat puts them, since Sigma's ECS pipeline looks for them there. A later field overrides an earlier one.
sysmon: {Computer: host.name, ProcessGuid: process.entity_id, ProcessId: process.pid, Image: process.executable, User: user.name,
  CommandLine: process.command_line, CurrentDirectory: process.working_directory, ParentProcessGuid: process.parent.entity_id,
  ParentProcessId: process.parent.pid, ParentImage: process.parent.executable, ParentCommandLine: process.parent.command_line,
  SourceProcessGuid: process.entity_id, SourceProcessId: process.pid, SourceImage: process.executable,
  SourceThreadId: process.thread.id, TargetFilename: file.path, ImageLoaded: file.path, Signed: file.code_signature.signed,
  Signature: file.code_signature.subject_name, SignatureStatus: file.code_signature.status, IsExecutable: sysmon.file.is_executable,
  TargetObject: registry.path, PipeName: file.name, Protocol: network.transport, Initiated: network.direction, SourceIp: source.ip,
  SourceHostname: source.domain, SourcePort: source.port, DestinationIp: destination.ip, DestinationHostname: destination.domain,
  DestinationPort: destination.port, DestinationPortName: network.protocol, QueryName: dns.question.name,
  QueryStatus: sysmon.dns.status}
sysmon 1: {FileVersion: process.pe.file_version, Description: process.pe.description, Product: process.pe.product,
  Company: process.pe.company, OriginalFileName: process.pe.original_file_name}
sysmon 7: {FileVersion: file.pe.file_version, Description: file.pe.description, Product: file.pe.product, Company: file.pe.company,
  OriginalFileName: file.pe.original_file_name}
security: {Computer: host.name, TargetUserName: user.target.name, TargetDomainName: user.target.domain, SubjectUserName: user.name,
  SubjectDomainName: user.domain, SubjectUserSid: user.id, SubjectLogonId: winlog.logon.id, TargetLogonId: winlog.logon.id,
  ProcessId: process.pid, ProcessName: process.executable, Application: process.executable, ParentProcessId: process.parent.pid,
  IpAddress: source.ip, IpPort: source.port, SourceAddress: source.ip, SourcePort: source.port, WorkstationName: source.domain,
  DestAddress: destination.ip, DestPort: destination.port, ServiceName: service.name}
powershell: {Computer: host.name, ProcessId: process.pid, User: user.name, UserID: user.id, MessageNumber: powershell.sequence,
  MessageTotal: powershell.total, ScriptBlockText: powershell.file.script_block_text, ScriptBlockId: powershell.file.script_block_id,
  Path: file.path}
auditd: {node: host.name, type: event.action, syscall: event.action, pid: process.pid, ppid: process.parent.pid, comm: process.name,
  exe: process.executable, parent_exe: process.parent.executable, proctitle: process.command_line, cwd: process.working_directory,
  parent_proctitle: process.parent.command_line,
  uid: user.name, acct: user.name, name: file.path, addr: source.ip, laddr: destination.ip, lport: destination.port}
dns: {uid: event.id, id_orig_h: source.ip, id_orig_p: source.port, id_resp_h: destination.ip, id_resp_p: destination.port,
  proto: network.transport, trans_id: dns.id, query: dns.question.name, qtype_name: dns.question.type, rcode_name: dns.response_code,
  answers: dns.answers.data}
conn: {uid: event.id, id_orig_h: source.ip, id_orig_p: source.port, id_resp_h: destination.ip, id_resp_p: destination.port,
  proto: network.transport, service: network.protocol, orig_bytes: source.bytes, resp_bytes: destination.bytes,
  orig_pkts: source.packets, resp_pkts: destination.packets}
tls: {uid: event.id, id_orig_h: source.ip, id_orig_p: source.port, id_resp_h: destination.ip, id_resp_p: destination.port,
  cipher: tls.cipher, curve: tls.curve, server_name: tls.client.server_name, resumed: tls.resumed, established: tls.established,
  next_protocol: tls.next_protocol, subject: tls.server.subject, issuer: tls.server.issuer, ja3: tls.client.ja3, ja3s: tls.server.ja3s}
proxy: {c_ip: source.ip, c_port: source.port, r_ip: destination.ip, cs_uri_port: destination.port, cs_username: user.name,
  cs_method: http.request.method, cs_referer: http.request.referrer, cs_bytes: http.request.bytes, sc_status: http.response.status_code,
  sc_bytes: http.response.bytes, rs_content_type: http.response.mime_type, cs_uri: url.full, cs_uri_scheme: url.scheme,
  cs_host: url.domain, cs_uri_path: url.path, cs_uri_query: url.query, cs_user_agent: user_agent.original, s_action: event.action,
  s_ip: observer.ip}
web: {s_computername: host.name, c_ip: source.ip, c_port: source.port, s_ip: destination.ip, s_port: destination.port,
  cs_method: http.request.method, cs_bytes: http.request.bytes, sc_status: http.response.status_code, sc_bytes: http.response.bytes,
  cs_host: url.domain, cs_uri_stem: url.path, cs_uri_query: url.query, cs_user_agent: user_agent.original}
vpn: {eventid: event.action, status: event.outcome, srcuser: user.name, machinename: host.name, public_ip: source.nat.ip,
  private_ip: source.ip, srcregion: source.geo.country_iso_code, hostid: host.id, device_name: observer.hostname,
  serial: observer.serial_number}
mail: {NetworkMessageId: email.local_id, InternetMessageId: email.message_id, SenderFromAddress: email.from.address,
  RecipientEmailAddress: email.to.address, Subject: email.subject, SenderIPv4: source.ip, DeliveryAction: event.action,
  FileName: email.attachments.file.name, SHA256: email.attachments.file.hash.sha256, Url: url.full}
signin: {Id: event.id, OperationName: event.action, ResultType: event.code, UserPrincipalName: user.email, UserId: user.id,
  UserDisplayName: user.full_name, IPAddress: source.ip, Location: source.geo.country_iso_code, UserAgent: user_agent.original,
  DeviceId: device.id, LocationDetails_city: source.geo.city_name, LocationDetails_state: source.geo.region_name}
entra_audit: {Id: event.id, OperationName: event.action, Result: event.outcome, InitiatedBy_user_userPrincipalName: user.email,
  InitiatedBy_user_id: user.id, InitiatedBy_user_ipAddress: source.ip}
okta: {uuid: event.id, eventType: event.action, displayMessage: message, outcome_reason: event.reason, actor_alternateId: user.email,
  actor_id: user.id, actor_displayName: user.full_name, client_ipAddress: source.ip, client_userAgent_rawUserAgent: user_agent.original,
  client_geographicalContext_country: source.geo.country_name, securityContext_asNumber: source.as.number,
  client_geographicalContext_city: source.geo.city_name, client_geographicalContext_state: source.geo.region_name, device_id: device.id}
cloud_audit: {Id: event.id, Operation: event.action, Workload: event.provider, OrganizationId: organization.id, UserId: user.email,
  ClientIP: source.ip, UserAgent: user_agent.original, SourceFileName: file.name}
cloudtrail: {eventID: event.id, eventName: event.action, eventSource: event.provider, awsRegion: cloud.region,
  recipientAccountId: cloud.account.id, sourceIPAddress: source.ip, userAgent: user_agent.original, userIdentity_principalId: user.id,
  userIdentity_userName: user.name, errorCode: error.code, errorMessage: error.message}
edr_alerts: {AlertId: event.id, Title: rule.name, Category: rule.category, RemediationAction: event.action, DeviceName: host.name,
  AccountName: user.name, AccountDomain: user.domain, FileName: file.name, FolderPath: file.path, SHA256: file.hash.sha256,
  ProcessId: process.pid, ProcessCommandLine: process.command_line, InitiatingProcessId: process.parent.pid,
  SHA1: file.hash.sha1, FileSize: file.size, AccountUpn: user.email, LocalIP: host.ip}
