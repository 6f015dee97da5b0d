# Kinds of work against a web server. Every request comes from `probe`, which the pair casts.
#
# Tags: `web`, the site can be asked; `token`, a pair has named a token for its interface.
format: 1
work:
  # A scanner, which asks and gains nothing.
  web-scan:
    - {steps: web/find-ports | web/find-paths | web/find-versions | web/find-backups | web/find-interfaces, needs: [web]}
    - {steps: web/try-scripts | web/try-templates | web/try-settings | web/try-default-logins, needs: [web]}
    - {steps: web/next-server, needs: [web]}
  # A tester, whose record must allow getting in and taking data.
  web-test:
    - {steps: web/find-paths | web/find-versions | web/find-interfaces | web/try-scripts | web/try-templates, needs: [web]}
    - {steps: web/one-password | web/leaked-passwords | web/forge-cookie | web/read-settings | web/reach-metadata, needs: [web]}
    - {steps: web/take-source | web/walk-records | web/list-folders | web/add-administrator, needs: [web]}
    - {steps: web/next-server, needs: [web]}
  # The same, where the record also allows a shell on the server.
  web-break-in:
    - {steps: break-into-site | break-into-portal, needs: [web], gives: [linux, limited, server], spends: [web]}
  # A partner's integration, which keeps its own copy of the orders.
  web-partner:
    - {steps: api/version | api/list-users | api/list-roles | api/list-files | api/read-audit-log, needs: [web, token]}
    - {steps: api/export-orders | api/export-contacts | api/fetch-documents | api/update-prices, needs: [web, token]}
    - {steps: api/add-user | api/add-token | api/add-webhook, needs: [web, token]}
    - {steps: api/next-server, needs: [web, token]}

steps:
  web/find-ports:
    technique: T1595.001
    also: [T1595.002]
    holds: []
    events: [{request: /, method: <HEAD|OPTIONS>, from: <probe.address>, agent: Mozilla/5.0 zgrab/0.x, received: 200, times: 3}]
  web/find-paths:
    technique: T1595.003
    holds: []
    events: [{request: '/<word>/<login|upload|old|test|private>', from: <probe.address>, status: 404, agent: Fuzz Faster U Fool v2.1.0, times: 9}]
  web/find-versions:
    technique: T1595.002
    also: [T1592.002]
    holds: []
    events:
      - {request: '/<actuator|console|manager|solr|jenkins>/<info|status|version>', from: <probe.address>, status: 404, agent: &go Go-http-client/1.1, times: 6}
  web/find-backups:
    technique: T1595.003
    holds: []
    events: [{request: '/<backup|site|db|www>.<zip|tar.gz|sql|bak>', from: <probe.address>, status: 404, agent: *go, times: 6}]
  web/find-interfaces:
    technique: T1594
    also: [T1595.003]
    holds: []
    events: [{request: /robots.txt, from: <probe.address>, received: 300}, request: /sitemap.xml, request: /api/openapi.json]
  web/try-scripts:
    technique: T1595.002
    also: [T1190]
    holds: []
    events: [{request: '/search?q=%3Cscript%3E<hex>%3C/script%3E', from: <probe.address>, status: 403, times: 4}]
  web/try-templates:
    technique: T1190
    also: [T1595.002]
    holds: []
    events: [{request: '/api/render?template=%7B%7B<number>*7%7D%7D', from: <probe.address>, status: 400, agent: &python python-requests/2.31.0, times: 3}]
  web/try-settings:
    technique: T1595.003
    also: [T1552.001]
    holds: []
    events: [{request: '/<config.json|.aws/credentials|.npmrc|web.config>', from: <probe.address>, status: 404, agent: *go, times: 4}]
  web/try-default-logins:
    technique: T1110.001
    also: [T1078.001]
    holds: []
    events: [{request: '/admin/login?user=<admin|root|test>', method: POST, from: <probe.address>, status: 401, agent: *python, times: 6}]
  web/next-server:
    technique: T1595.002
    also: [T1595.001]
    holds: []
    cast: {next: linux_web}
    events: [{request: /, on: <next>, from: <probe.address>, agent: *go}, {request: /server-status, status: 403, agent: *go}]

  web/one-password:
    technique: T1110.003
    also: [T1110.004]
    holds: []
    events: [{request: '/account/login?user=<anyone>', method: POST, from: <probe.address>, status: 401, agent: *python, times: 7, wait: 10}]
  web/leaked-passwords:
    technique: T1110.004
    also: [T1110.003]
    holds: []
    events:
      - {request: '/account/login?user=<word>%40<anywhere>', method: POST, from: <probe.address>, status: 401, agent: *python, times: 8}
      - {request: '/account/login?user=<word>%40<anywhere>', method: POST, status: 302, agent: *python}
  web/forge-cookie:
    technique: T1606.001
    also: [T1550.004, T1190]
    holds: []
    events:
      - {request: '/account/resume?session=alg-none.role-admin.<hex>', from: <probe.address>, status: 302, agent: *python}
      - {request: /admin/overview, agent: *python}
  web/read-settings:
    technique: T1552.001
    also: [T1190]
    holds: []
    events: [{request: /.env, from: <probe.address>, received: 700, agent: *go}]
  web/reach-metadata:
    technique: T1552.005
    also: [T1190]
    holds: []
    events: [{request: '/api/preview?url=http://instance-data/latest/meta-data/iam/', from: <probe.address>, received: 1200, agent: *python, times: 2}]
  web/take-source:
    technique: T1213.003
    also: [T1005, T1552.001]
    holds: []
    events: [{request: /.git/index, from: <probe.address>, agent: *python}, {request: '/.git/objects/pack/pack-<hex><hex>.pack', received: 30000000, agent: *python}]
    damage: true
  web/walk-records:
    technique: T1119
    also: [T1213, T1190]
    holds: []
    events: [{request: '/api/orders/<number>/invoice.pdf', from: <probe.address>, received: 90000, agent: *python, times: 10}]
    damage: true
  web/list-folders:
    technique: T1083
    holds: []
    events: [{request: '/uploads/<word>/?C=M;O=D', from: <probe.address>, times: 3}]
  web/add-administrator:
    technique: T1136
    also: [T1190, T1098]
    holds: []
    let: {login: <name>}
    events: [{request: '/api/users?name=<login>&role=admin', method: POST, from: <probe.address>, status: 201, agent: *python}]
    persistence: <login>

  api/version:
    technique: T1082
    also: [T1518]
    holds: []
    events: [{request: '/api/v2/system?token_id=<token>', from: <probe.address>, received: 500, agent: &client okhttp/4.12.0}]
  api/list-users:
    technique: T1087
    holds: []
    events: [{request: '/api/v2/users?limit=1000&token_id=<token>', from: <probe.address>, received: 200000, agent: *client, times: 2}]
  api/list-roles:
    technique: T1069
    holds: []
    events: [{request: '/api/v2/roles?token_id=<token>', from: <probe.address>, agent: *client}]
  api/list-files:
    technique: T1083
    holds: []
    events: [{request: '/api/v2/files?recursive=true&token_id=<token>', from: <probe.address>, received: 80000, agent: *client}]
  api/read-audit-log:
    technique: T1654
    holds: []
    events: [{request: '/api/v2/audit-log?since=<date>&token_id=<token>', from: <probe.address>, received: 300000, agent: *client}]
  api/export-orders:
    technique: T1213.006
    also: [T1119, T1213]
    holds: []
    events: [{request: '/api/v2/tables/orders/rows?after=<number>&token_id=<token>', from: <probe.address>, received: 8000000, agent: *client, times: 4}]
    damage: true
  api/export-contacts:
    technique: T1213.004
    also: [T1119, T1213]
    holds: []
    events: [{request: '/api/v2/crm/contacts.csv?token_id=<token>', from: <probe.address>, received: 20000000, agent: *client}]
    damage: true
  api/fetch-documents:
    technique: T1119
    also: [T1213]
    holds: []
    events: [{request: '/api/v2/files/<paper>.pdf?token_id=<token>', from: <probe.address>, received: 400000, agent: *client, times: 6}]
    damage: true
  api/update-prices:
    technique: T1565.001
    holds: []
    events: [{request: '/api/v2/prices/<number>?token_id=<token>', method: PUT, from: <probe.address>, received: 200, agent: *client, times: 4}]
    damage: true
  api/add-user:
    technique: T1136
    holds: []
    let: {login: <name>}
    events: [{request: '/api/v2/users?name=<login>&token_id=<token>', method: POST, from: <probe.address>, status: 201, agent: *client}]
    persistence: <login>
  api/add-token:
    technique: T1098
    also: [T1098.001]
    holds: []
    let: {label: <name>}
    events: [{request: '/api/v2/tokens?name=<label>&token_id=<token>', method: POST, from: <probe.address>, status: 201, agent: *client}]
    persistence: <label>
  api/add-webhook:
    technique: T1567.004
    also: [T1020]
    holds: []
    let: {label: <name>}
    events: [{request: '/api/v2/webhooks?name=<label>&to=<probe.address>&token_id=<token>', method: POST, from: <probe.address>, status: 201, agent: *client}]
    persistence: <label>
  api/next-server:
    technique: T1550.001
    also: [T1078]
    holds: []
    cast: {next: linux_web}
    events: [{request: '/api/v2/session?token_id=<token>', method: POST, on: <next>, from: <probe.address>, received: 400, agent: *client}]
