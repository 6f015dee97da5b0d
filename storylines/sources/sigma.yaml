# Sigma's log sources, and the rows that each means. `fields` gives a column where its name differs by more than case and
# punctuation. `records` names the records that a row may join, each with a field that only it brings: the row is also tried
# with each of those as its `type`. `.ci/sigma_check.py` reads this file too.
- {product: windows, category: process_creation, table: sysmon, where: {EventID: [1]}}
- {product: windows, category: network_connection, table: sysmon, where: {EventID: [3]}}
- {product: windows, category: process_termination, table: sysmon, where: {EventID: [5]}}
- {product: windows, category: image_load, table: sysmon, where: {EventID: [7]}}
- {product: windows, category: create_remote_thread, table: sysmon, where: {EventID: [8]}}
- {product: windows, category: process_access, table: sysmon, where: {EventID: [10]}}
- {product: windows, category: file_event, table: sysmon, where: {EventID: [11]}}
- {product: windows, category: registry_event, table: sysmon, where: {EventID: [12, 13]}}
- {product: windows, category: registry_add, table: sysmon, where: {EventType: [CreateKey]}}
- {product: windows, category: registry_delete, table: sysmon, where: {EventType: [DeleteKey, DeleteValue]}}
- {product: windows, category: registry_set, table: sysmon, where: {EventID: [13]}}
- {product: windows, category: pipe_created, table: sysmon, where: {EventID: [17, 18]}}
- {product: windows, category: dns_query, table: sysmon, where: {EventID: [22]}}
- {product: windows, category: file_delete, table: sysmon, where: {EventID: [26]}}
- {product: windows, category: ps_script, table: powershell}
- {product: windows, service: sysmon, table: sysmon}
- {product: windows, service: security, table: security}
- product: linux
  category: process_creation
  table: auditd
  where: {syscall: [execve]}
  fields: {Image: exe, CommandLine: proctitle, ParentImage: parent_exe, ParentCommandLine: parent_proctitle, User: uid,
    CurrentDirectory: cwd, ProcessId: pid, ParentProcessId: ppid}
- product: linux
  category: file_event
  table: auditd
  where: {nametype: [CREATE]}
  fields: {Image: exe, TargetFilename: name, User: uid}
- product: linux
  category: network_connection
  table: auditd
  where: {syscall: [connect]}
  fields: {Image: exe, DestinationIp: laddr, DestinationPort: lport, User: uid}
- {product: linux, service: auditd, table: auditd, records: {EXECVE: argc, PATH: name, CWD: name, SOCKADDR: laddr, PROCTITLE: proctitle}}
- {category: dns, table: dns, fields: {record_type: qtype_name, answer: answers, src_ip: id_orig_h}}
- category: proxy
  table: proxy
  fields: {c-uri: cs_uri, c-uri-query: cs_uri_query, c-uri-stem: cs_uri_path, c-uri-extension: cs_uri_extension,
    c-useragent: cs_user_agent, cs-referrer: cs_referer, r-dns: cs_host, src_ip: c_ip, dst_ip: r_ip}
- {category: webserver, table: web, fields: {c-useragent: cs_user_agent}}
- {product: zeek, service: dns, table: dns}
- {product: zeek, service: conn, table: conn}
- {product: zeek, service: ssl, table: tls}
- {product: azure, service: signinlogs, table: signin, fields: {ClientApp: ClientAppUsed, Username: UserPrincipalName,
    Status: ResultSignature}}
- {product: azure, service: auditlogs, table: entra_audit, fields: {properties.message: OperationName, Status: Result}}
- {product: m365, service: audit, table: cloud_audit}
- {product: okta, service: okta, table: okta}
- {product: aws, service: cloudtrail, table: cloudtrail}
# Sigma names no source for these.
- {product: huntproof, service: mail, table: mail}
- {product: huntproof, service: vpn, table: vpn}
- {product: huntproof, service: edr_alerts, table: edr_alerts}
