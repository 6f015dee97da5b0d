# Alerts about what crosses the network. Requests to the site come from `probe`, and a host's own traffic goes to `peer`.
# A pair sets both. The steps that go out run no command, so that they suit Windows and Linux alike.
format: 1
storylines:
  web-sql-in-request:
    family: network
    alert: web/sql-answered
    reason: report queries, which are written in SQL
    pairs: [web-announced-test, web-partner-token, web-bounty-applicant, web-partner-moved, web-issued-token]
  web-traversal-refused:
    family: network
    alert: web/traversal-refused
    reason: requests for files by relative paths, which the firewall may refuse
    pairs: [web-scheduled-scanner, web-partner-token, web-bounty-applicant, web-partner-moved, web-issued-token]
  web-scanner-seen:
    family: network
    alert: web/scanner-refused
    reason: a scan for known flaws
    pairs: [web-scheduled-scanner, web-announced-test, web-bounty-applicant, web-test-moved, web-tagged-server]
  web-bulk-download:
    family: network
    alert: web/export-everything
    reason: a full export of the customers
    pairs: [web-partner-token, web-announced-test, web-partner-moved, web-issued-token, web-tagged-server]
  web-server-starts-shell:
    family: network
    alert: web/shell-started
    reason: the maintenance hook, which runs the release's script in a shell
    pairs: [web-announced-test, web-hook-address, web-test-moved, web-tagged-server]

  listed-domain:
    family: network
    alert: net/listed-page
    reason: requests for its settings, which some threat feeds list
    pairs: &indicator [net-stale-listing, net-announced-exercise, net-shared-platform, net-released-address, net-support-grant, net-tagged-server]
  listed-address:
    family: network
    alert: net/listed-address
    reason: connections to rented addresses, which some threat feeds list
    pairs: *indicator
  listed-fingerprint:
    family: network
    alert: net/listed-fingerprint
    reason: a common TLS library, whose fingerprint some implants share
    pairs: [net-deployed-server, net-stale-listing, net-shared-platform, net-released-address, net-test-moved, net-support-grant]
  beaconing:
    family: network
    alert: net/poll
    reason: a poll for orders about twice a minute
    pairs: &outward [net-deployed-server, net-announced-exercise, net-shared-platform, net-released-address, net-support-grant, net-tagged-server]
  dns-tunnel:
    family: network
    alert: net/long-names
    reason: status reports sent in long DNS names
    pairs: *outward
  large-upload:
    family: network
    alert: net/upload
    reason: uploads of large diagnostic bundles
    pairs: [net-whose-storage, net-deployed-server, net-announced-exercise, net-shared-platform, net-released-address, net-support-grant, net-tagged-server]
  download-blocked:
    family: network
    alert: net/download-refused
    reason: downloads of its own scripts, which the proxy may refuse
    pairs: [net-deployed-server, net-shared-platform, net-released-address, net-test-moved, net-support-grant]
  outbound-tunnel:
    family: network
    alert: net/tunnel
    reason: a tunnel for remote support
    pairs: *outward
  inside-scan:
    family: network
    alert: net/sweep
    reason: discovery of services on the servers nearby
    pairs: [net-scanning-host, net-announced-exercise, net-shared-platform, net-test-moved, net-support-grant, net-tagged-server]

steps:
  web/sql-answered:
    technique: T1190
    also: [T1213.006]
    alert: {rule: sql-in-request}
    holds: []
    events:
      - {request: '/api/reports?q=<number>%20union%20select%20name,total%20from%20orders', from: <probe.address>, status: 500}
      - {request: '/api/reports?q=<number>%20union%20select%20name,total,null%20from%20orders', received: 600000, wait: 8}
    damage: true
  web/traversal-refused:
    technique: T1190
    also: [T1083, T1595.002]
    alert: {rule: traversal-refused}
    holds: []
    events: [{request: '/files?name=..%2F..%2F<config|shared|exports>%2F<word>.<yml|xml|csv>', from: <probe.address>, status: 403, times: 3}]
  web/scanner-refused:
    technique: T1595.002
    alert: {rule: web-scanner-agent}
    holds: []
    events: [{request: '/<cgi-bin|scripts|admin|includes>/<word>.<cgi|php|pl>', from: <probe.address>, status: 403, agent: Mozilla/5.0 (Nikto/2.5.0), times: 8}]
  web/export-everything:
    technique: T1213
    also: [T1213.006, T1119, T1190]
    alert: {rule: large-web-response}
    holds: []
    events: [{request: '/api/export?table=customers&limit=0', from: <probe.address>, received: 400000000}]
    damage: true
  web/shell-started:
    technique: T1059.004
    also: [T1190, T1505.003]
    alert: {rule: web-server-started-shell}
    let: {task: <name>}
    events:
      - {request: '/admin/maintenance?run=<task>', method: POST, from: <probe.address>, agent: curl/8.5.0, received: 300}
      - {start: sh -s <task>, by: java, as: www-data}

  net/listed-page:
    technique: T1071.001
    alert: {rule: listed-url-requested}
    events: [{http: 'https://<peer>/cfg/<hex>', by: last, agent: &agent Go-http-client/1.1, category: Malicious Outbound Data/Botnets, received: 2000}]
  net/listed-address:
    technique: T1571
    also: [T1095, T1071]
    alert: {rule: listed-address-reached}
    events:
      - {connect: <peer>, by: last, port: 9443, times: 2, wait: 15}
      - {detect: Connection to a custom network indicator, severity: informational, category: CommandAndControl, action: detected}
  net/listed-fingerprint:
    technique: T1573.002
    also: [T1071.001, T1573]
    alert: {rule: listed-tls-fingerprint}
    events:
      - {connect: <peer>, by: last, port: 8443, times: 2, wait: 15}
      - {detect: TLS client fingerprint matches a known implant, severity: medium, category: CommandAndControl, action: detected}
  net/poll:
    technique: T1071.001
    alert: {rule: beacon-pattern}
    let: {client_id: <hex>}
    events: [{http: 'https://<peer>/status/poll?id=<client_id>', by: last, agent: *agent, received: 200, times: 5, wait: 30}]
  net/long-names:
    technique: T1071.004
    also: [T1048.003, T1132.001, T1572]
    alert: {rule: long-dns-labels}
    events: [{resolve: <blob>.<blob>.<peer>, by: last, type: TXT, times: 12, wait: 4}]
  net/upload:
    technique: T1567
    also: [T1041, T1048.002, T1567.002]
    alert: {rule: large-upload}
    events: [{http: 'https://<peer>/upload/<hex>', by: last, agent: *agent, method: PUT, sent: 400000000, received: 300}]
    damage: true
  net/download-refused:
    technique: T1105
    alert: {rule: script-download-blocked}
    events: [{http: 'https://<peer>/files/<name>.py', by: last, agent: *agent, result: blocked, category: Scripts and executables, times: 3, wait: 10}]
  net/tunnel:
    technique: T1572
    also: [T1090, T1219]
    alert: {rule: tunnel-port}
    events: [{connect: <peer>, by: last, port: 7000, sent: 9000000, received: 2000000}]
  net/sweep:
    technique: T1046
    alert: {rule: inside-service-probe}
    cast: {one: build_server, two: linux_web}
    events:
      - {connect: <one.address>, port: 2375, state: REJ}
      - {connect: <one.address>, port: 6379, state: REJ}
      - {connect: <one.address>, port: 22, sent: 30, received: 40}
      - {connect: <two.address>, port: 2375, state: REJ}
      - {connect: <two.address>, port: 6379, state: S0}
      - {connect: <two.address>, port: 22, sent: 30, received: 40}
