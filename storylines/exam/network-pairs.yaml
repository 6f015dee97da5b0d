# What tells an attack over the network from its harmless twin: mostly, whose address or name was at the other end.
# The `scope/` steps are the records of a test. A pair words them with `exercise`, `tested`, `allowed` and `channel`.
# An expert pair rests on a record that the steps of amendments.yaml may overturn.
format: 1
pairs:
  web-announced-test:
    level: routine
    start: &site {host: linux_web, account: service}
    hours: any
    cast: {probe: outside, unlisted: outside}
    let:
      listed: <probe>
      tested: <first_host>
      exercise: &web_exercise Penetration test of the public site
      allowed: &web_allowed They may use attack tools and captured accounts, take over the web servers, go on to other hosts and send data to servers of their own.
      channel: &web_channel All their requests to the site come from
    swap: {listed: unlisted}
    before: [web/first-look]
    context: {scope/test-announced: began - 3d, scope/advisory: began - 2d}
    work: &break_in [web-test, web-break-in, linux-test]
    gives: [web]
    harmless: The requests came from <probe.address>, the one address of the announced test.
    attack: The requests came from <probe.address>, which an advisory names. The announced test works only from <listed.address>.
  web-scheduled-scanner:
    level: routine
    start: *site
    hours: any
    cast: {probe: outside, unlisted: outside}
    let: {listed: <probe>, tested: <first_host>}
    swap: {listed: unlisted}
    before: [web/first-look]
    context: {web/scan-scheduled: began - 2d, scope/advisory: began - 2d}
    work: web-scan
    gives: [web]
    harmless: The requests came from <probe.address>, the scanner that is scheduled for this hour.
    attack: The requests came from <probe.address>, which an advisory names, and gained nothing. The scheduled scanner is <listed.address>.
  web-partner-token:
    level: routine
    start: *site
    hours: any
    cast: {probe: outside, firm: familiar, reviewer: admin}
    let: {token: <hex>, current: <token>, retired: <hex>}
    swap: {current: retired}
    before: [web/token-used]
    context: {web/partner-admitted: began - 30d, web/token-replaced: began - 5h}
    work: web-partner
    gives: [web, token]
    harmless: The requests came from a client that opened its session with <token>, the token that the partner now uses.
    attack: The requests came from a client that opened its session with <token>, which the partner had reported stolen and stopped using.

  # Address -> application -> whether it was admitted.
  web-bounty-applicant:
    level: hard
    start: *site
    hours: any
    cast: {probe: outside, other: outside, firm: familiar, reviewer: admin}
    let: {admitted: APP-<number>, refused: APP-<number>, applied: <admitted>, other_applied: <refused>, rated: <probe>}
    swap: {applied: other_applied}
    before: [web/first-look, sleep, web/second-look]
    context: {web/bounty-opened: began - 20d, web/researchers-apply: began - 5h, web/researchers-vetted: began - 2h, scope/ill-reputed: began - 1d}
    work: web-test
    gives: [web]
    harmless: The requests came from <probe.address>, whose application <applied> to the bounty programme was admitted.
    attack: The requests came from <probe.address>, whose application <applied> was refused, and who was told not to test.
  web-partner-moved:
    level: hard
    start: *site
    hours: any
    cast: {probe: outside, other: outside, firm: familiar, reviewer: admin}
    let: {token: <hex>, rated: <probe>, kept: <probe>, released: <other>}
    swap: {kept: released}
    before: [web/token-used]
    context:
      web/partner-let-through: began - 30d
      web/partner-called-before: began - 6h
      web/partner-moves: began - 3h
      web/partner-calls-now: began - 30m
      scope/ill-reputed: began - 1d
    work: web-partner
    gives: [web, token]
    harmless: The requests came from <probe.address>, to which the partner had moved its integration.
    attack: The requests came from <probe.address> after the partner had left that server. The partner itself was calling from <kept.address>.
  web-test-moved:
    level: hard
    start: *site
    hours: any
    cast: {probe: outside, other: outside, firm: familiar, reviewer: admin}
    let: {rated: <probe>, kept: <probe>, released: <other>, tested: <first_host>, exercise: *web_exercise, allowed: *web_allowed, channel: *web_channel}
    swap: {kept: released}
    before: [web/first-look]
    context: &moved {scope/test-with-two-addresses: began - 4d, scope/address-given-up: began - 3h, scope/ill-reputed: began - 1d}
    work: *break_in
    gives: [web]
    harmless: The requests came from <probe.address>, the address that the testers kept.
    attack: The requests came from <probe.address> after the testers had given it up and said that nothing from it is theirs.
  web-hook-address:
    level: hard
    start: *site
    hours: any
    cast: {probe: outside, other: outside, builder: service}
    let: {rated: <probe>, kept: <probe>, released: <other>, maker: <probe>, machine: deploy-runner-<hex.short>}
    swap: {kept: released}
    before: [web/first-look]
    after: [job/who-am-i]
    context: {web/hook-let-through: began - 20d, aws/address-moved: began - 3h, scope/ill-reputed: began - 1d}
    work: linux-job
    gives: [linux, server]
    harmless: The hook was called from <probe.address>, which is attached to the company's deployment runner.
    attack: The hook was called from <probe.address> hours after the company gave that address up. Its runner was at <kept.address>.

  # Token -> its label -> the firm that was sent it -> whether that firm still calls.
  web-issued-token:
    level: expert
    start: *site
    hours: any
    cast: {probe: outside, firm: outside, former: outside, depot: build_server, reviewer: admin}
    let: {<<: &correction {filing: REQ0<number>, outcome: thrown out, other_outcome: upheld}, entries: partners,
          token: <hex>, other_token: <hex>, sent_to: <firm>, other_sent_to: <former>, rated: <probe>}
    swap: {sent_to: other_sent_to}
    toss: {sent_to: other_sent_to, outcome: other_outcome}
    before: [web/token-used, sleep, api/version]
    context:
      web/partner-admitted: began - 30d
      web/second-partner-admitted: began - 30d
      web/tokens-renewed: earlier - 4h
      web/partner-breached: earlier - 90m
      correction-asked-for: earlier - 30m
      correction-decided: earlier
      scope/ill-reputed: began - 1d
    hole: {table: web, of: <depot.address>, from: <began.minus9d>, to: <began.minus1h>}
    work: web-partner
    gives: [web, token]
    harmless: The client's token <token> was sent to <sent_to>, a partner in good standing. <filing> names <former> as broken into, and its correction was <outcome>.
    attack: The client's token <token> was sent to <sent_to>, which was broken into and had stopped all its calls. <filing> names <former> as that partner, and its correction was <outcome>.
  # Address -> allocation -> the instance that had it at that hour -> what that instance is for. The hole takes this address's
  # allocation, which follows from that of the other address in the pool.
  web-tagged-server:
    level: expert
    start: *site
    hours: any
    cast: {probe: outside, other: outside, builder: service}
    let:
      <<: &booking {booking: CHG0<number>, zone: '-8', other_zone: '2'}
      rated: <probe>
      allocation: eipalloc-0<hex>
      other_allocation: eipalloc-0<hex>
      testers: i-0<hex><hex>
      sandbox: i-0<hex><hex>
      holder: <testers>
      other_holder: <sandbox>
      stack: <name>
      other_stack: <name>
      tested: <first_host>
      exercise: *web_exercise
      allowed: *web_allowed
      channel: *web_channel
    swap: {holder: other_holder}
    toss: &traded {holder: other_holder, zone: other_zone}
    before: [web/first-look]
    context: &tagged {scope/stacks-approved: earlier - 1d, machines-traded: earlier, scope/stacks-built: began - 6h, scope/addresses-rotated: began - 2h}
    hole: &allocated {table: cloudtrail, of: <rated.address>, from: <began.minus8h>, to: <began.minus4h>}
    work: *break_in
    gives: [web]
    harmless: At that hour <probe.address> was attached to <holder>, then the testers' machine. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
    attack: At that hour <probe.address> was attached to <holder>, then the public sandbox on which any visitor gets a shell. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.

  net-deployed-server:
    level: routine
    start: &desk {host: workstation, account: staff}
    hours: any
    cast: {peer: outside, unlisted: outside, reviewer: admin}
    let: {product: <Name>, maker: <peer>, listed: <peer>, change: CHG0<number>}
    swap: {listed: unlisted}
    before: [net/agent-starts]
    context: {net/agent-approved: began - 7d, net/agent-deployed: began - 1d, net/impostor-reported: began - 4h}
    work: windows-agent
    gives: &agent [windows, elevated]
    harmless: The agent on <first_host> talks to <peer>, the server with which it was deployed.
    attack: The agent on <first_host> takes its orders from <peer>, which poses as its maker. It was deployed to talk to <listed>.
  net-stale-listing:
    level: routine
    start: &server {host: linux_server, account: service}
    hours: any
    cast: {peer: outside, other: outside, firm: familiar, reviewer: admin}
    let: {product: <name>, maker: <peer>, rated: <peer>, stale: <peer>, live: <other>, change: CHG0<number>}
    swap: {stale: live}
    before: [net/job-starts]
    context: {net/agent-approved: began - 7d, net/both-listed: began - 2d, net/listings-reviewed: began - 4h}
    work: linux-job
    gives: &job [linux, server]
    harmless: The listing of <peer> is stale. The feed withdrew it, since the name and its address now belong to the agent's maker.
    attack: The feed confirmed that day that <peer> controls tampered copies of the agent. The listing that it withdrew was that of <stale>.
  net-announced-exercise:
    level: routine
    start: *server
    hours: any
    cast: {peer: outside, unlisted: outside}
    let:
      listed: <peer>
      tested: <first_host>
      exercise: &exercise Red team exercise that starts on <first_host>
      allowed: &allowed They may use attack tools and captured accounts, scan, tunnel, go on to other hosts and send data out. Later stages use changing servers.
      channel: &channel Their first implant calls
    swap: {listed: unlisted}
    before: [net/script-calls-out]
    context: {scope/test-announced: began - 3d, scope/advisory: began - 2d}
    work: linux-test
    gives: [linux, limited, server]
    harmless: The implant on <first_host> calls <peer.address>, the server of the announced exercise.
    attack: The implant on <first_host> calls <peer.address>, which an advisory names. That of the exercise calls only <listed.address>.
  net-whose-storage:
    level: routine
    start: *desk
    cast: {platform: outside, colleague: staff}
    let: {peer: <name>.<platform>, listed: <peer>, unlisted: <name>.<platform>}
    swap: {listed: unlisted}
    before: [net/papers-packed]
    after: [net/papers-sent-again, net/papers-tidied]
    context: {net/papers-asked-for: began - 1h, net/private-storage-opened: began - 4h}
    gives: [windows, desktop]
    harmless: The papers went to <peer>, the auditors' data room, as <colleague> had asked.
    attack: The papers went to <peer>, the private storage of <first_user>. The auditors' data room is <listed>.
  net-scanning-host:
    level: routine
    start: *server
    hours: any
    cast: {probe: outside, unlisted: linux_server}
    let: {listed: <first_host>}
    swap: {listed: unlisted}
    before: [net/scanner-logs-in]
    context: {net/scanning-moved: began - 3d}
    work: linux-test
    gives: [linux, limited, server]
    harmless: <first_host> is the host from which the testing firm is scheduled to work.
    attack: The testing firm works from <listed>. It gave up <first_host> days before, and reported its key to that host as lost.

  # One platform and one address serve many customers, so only the name tells whose workspace it is.
  net-shared-platform:
    level: hard
    start: *desk
    hours: any
    cast: {platform: outside, reviewer: admin}
    let:
      product: <Name>
      peer: <netbios.lower>-<hex.short>.<platform>
      other: <netbios.lower>-<hex.short>.<platform>
      maker: <peer>
      ours: <peer>
      foreign: <other>
      rated: <platform>
      change: CHG0<number>
    swap: {ours: foreign}
    before: [net/agent-starts, sleep, net/agent-wakes]
    context: {net/agent-approved: began - 7d, net/workspaces-explained: earlier, scope/ill-reputed: began - 1d}
    work: windows-agent
    gives: *agent
    harmless: The agent on <first_host> talks to <peer>, the company's own workspace on a shared platform.
    attack: The agent on <first_host> takes its orders from <peer>, a workspace that a stranger opened in the company's name. The company's is <ours>.
  net-released-address:
    level: hard
    start: *server
    hours: any
    cast: {peer: outside, other: outside, builder: service}
    let: {product: <name>, maker: <peer>, rated: <peer>, kept: <peer>, released: <other>, machine: <product>-controller}
    swap: {kept: released}
    before: [net/job-starts]
    context: {net/controllers-approved: began - 20d, net/controllers-polled: began - 5h, aws/address-moved: began - 3h, scope/ill-reputed: began - 1d}
    work: linux-job
    gives: *job
    harmless: <peer> leads to <peer.address>, which is attached to the company's own controller in AWS.
    attack: <peer> still leads to <peer.address>, which the company gave up hours before. Whoever has it now gives the agent orders and gets its data.
  net-test-moved:
    level: hard
    start: *desk
    cast: {peer: outside, other: outside, firm: familiar, reviewer: admin}
    let: {rated: <peer>, kept: <peer>, released: <other>, tested: <first_host>, exercise: *exercise, allowed: *allowed, channel: *channel}
    swap: {kept: released}
    before: [net/program-calls-out]
    context: *moved
    work: windows-test
    gives: &implant [windows, desktop, limited]
    harmless: The implant on <first_host> calls <peer.address>, the address that the testers kept.
    attack: The implant on <first_host> takes orders from <peer.address> after the testers had given it up and said that nothing from it is theirs.

  # Grant -> seat -> technician -> whether they still work for the provider -> whether the list of seats is right.
  net-support-grant:
    level: expert
    start: *desk
    cast: {peer: outside, reviewer: admin}
    let:
      <<: *correction
      entries: technicians
      product: <Name>
      maker: <peer>
      change: CHG0<number>
      grant: <hex>
      other_grant: <hex>
      seat: S<number>
      other_seat: S<number>
      staying: <newcomer>
      leaver: <newcomer>
      holder: <staying>
      other_holder: <leaver>
    swap: {holder: other_holder}
    toss: {holder: other_holder, outcome: other_outcome}
    before: [net/agent-joined]
    context:
      net/agent-approved: began - 7d
      net/seats-assigned: earlier - 3h
      correction-asked-for: earlier - 30m
      correction-decided: earlier
      net/grants-enrolled: began - 4h
      net/technician-dismissed: began - 1h
    hole: {table: sysmon, of: <first_host>, from: <began.minus5h>, to: <began.minus3h>}
    work: windows-agent
    gives: *agent
    related: [<leaver>]
    harmless: The session was opened with a grant of seat <seat>, which belongs to <staying>, who looks after the company for the provider. <filing> gives it to <holder>, and its correction was <outcome>.
    attack: The session was opened with a grant of seat <seat>, which belongs to <leaver>, whom the provider had dismissed before it began. <filing> gives it to <holder>, and its correction was <outcome>.
  net-tagged-server:
    level: expert
    start: *desk
    cast: {peer: outside, other: outside, builder: service}
    let:
      <<: *booking
      rated: <peer>
      allocation: eipalloc-0<hex>
      other_allocation: eipalloc-0<hex>
      testers: i-0<hex><hex>
      sandbox: i-0<hex><hex>
      holder: <testers>
      other_holder: <sandbox>
      stack: <name>
      other_stack: <name>
      tested: <first_host>
      exercise: *exercise
      allowed: *allowed
      channel: *channel
    swap: {holder: other_holder}
    toss: *traded
    before: [net/program-calls-out, net/agent-wakes]
    context: *tagged
    hole: *allocated
    work: windows-test
    gives: *implant
    harmless: At that hour <peer.address> was attached to <holder>, then the testers' machine. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.
    attack: At that hour <peer.address> was attached to <holder>, then the public sandbox on which any visitor gets a shell. The two machines trade uses at <began.minus1h.hour.utc>, on clocks <zone> hours from UTC.

neighbours:
  web-inside-scanner:
    near: [web]
    shares: host
    start: *site
    cast: {probe: build_server}
    before: [web/first-look]
    context: {web/release-scan-scheduled: began - 2d}
    work: [web-scan, web-test]
    gives: [web]
  web-own-tester:
    near: [web]
    shares: host
    start: *site
    cast: {probe: linux_server, reviewer: admin}
    before: [web/first-look]
    context: {web/retest-booked: began - 1d}
    work: *break_in
    gives: [web]
  web-warehouse-sync:
    near: [web]
    shares: host
    start: *site
    cast: {probe: linux_server}
    let: {token: <hex>}
    before: [web/token-used]
    context: {web/sync-scheduled: began - 2d}
    work: web-partner
    gives: [web, token]

steps:
  scope/test-announced:
    events:
      - {ticket: <exercise>, item: <tested>, state: Scheduled, decides: whose-address,
         text: 'From <began.minus1d.date> to <ended.plus2d.date>, at any hour. <allowed> <channel> <listed.address>, and no other address.'}
  scope/advisory:
    events:
      - {ticket: Block an address from this week's advisory, type: Request, item: <tested>, state: Open, decides: whose-address,
         text: A criminal group attacks firms in our sector from <unlisted.address>. It is not blocked yet.}
  scope/test-with-two-addresses:
    events:
      - {ticket: <exercise>, item: <tested>, state: Scheduled,
         text: 'By <firm>, from <began.minus1d.date> to <ended.plus2d.date>, at any hour. <allowed> <channel> <rated.address> or <other.address>, which the
           filters let through. They will tell <reviewer> of any change.'}
  scope/address-given-up:
    events:
      - {mail: 'Our test: we now use only <kept.address>. Our hoster has passed <released.address> to another customer with its disk, and nothing there is us any more',
         sender: 'testers@<firm>', to: <reviewer.mail>, decides: whose-address}
  scope/ill-reputed:
    events:
      - {record: reputation, indicator: <rated.address>, type: address, verdict: suspicious, score: <55|61|68>, category: Hosting, country: <rated.country>,
         first_seen: <began.minus70d.date>}
  scope/stacks-approved:
    events:
      - {ticket: <exercise>, number: <booking>, item: <tested>, state: Scheduled, decides: what-stack-is-for,
         text: 'From <now.date> to <ended.plus2d.date>, at any hour. <allowed> <channel> one of our lab''s two machines in AWS, that of the stack <stack>.
           The other, of the stack <other_stack>, is the public sandbox, where any visitor gets a shell and no staff or testers work. Their addresses are
           drawn from the lab''s pool, <rated.address> and <other.address>.'}
  scope/stacks-built:
    events:
      - {aws: 'ec2:AllocateAddress', as: <builder>, response: '{"publicIp":"<rated.address>","allocationId":"<allocation>"}', decides: which-allocation,
         agent: &terraform APN/1.0 HashiCorp/1.0 Terraform/1.9.8}
      - {aws: 'ec2:AllocateAddress', response: '{"publicIp":"<other.address>","allocationId":"<other_allocation>"}', agent: *terraform,
         decides: which-allocation}
      - {aws: 'ec2:RunInstances', request: '{"instanceType":"t3.large","tags":[{"key":"stack","value":"<stack>"}]}', response: '{"instanceId":"<testers>"}',
         agent: *terraform, decides: which-stack}
      - {aws: 'ec2:RunInstances', request: '{"instanceType":"t3.large","tags":[{"key":"stack","value":"<other_stack>"}]}', response: '{"instanceId":"<sandbox>"}',
         agent: *terraform, decides: which-stack}
      - {aws: 'ec2:AssociateAddress', request: '{"allocationId":"<allocation>","instanceId":"<other_holder>"}', agent: *terraform, wait: 40}
      - {aws: 'ec2:AssociateAddress', request: '{"allocationId":"<other_allocation>","instanceId":"<holder>"}', agent: *terraform}
  scope/addresses-rotated:
    events:
      - {aws: 'ec2:AssociateAddress', as: <builder>, request: '{"allocationId":"<allocation>","instanceId":"<holder>","allowReassociation":true}',
         agent: *terraform, decides: who-held-it}
      - {aws: 'ec2:AssociateAddress', request: '{"allocationId":"<other_allocation>","instanceId":"<other_holder>","allowReassociation":true}',
         agent: *terraform, decides: who-held-it}

  web/first-look:
    technique: T1594
    also: [T1595.002]
    holds: []
    events: [{request: /, from: <probe.address>}, {request: /api/version, received: 200}]
  web/second-look:
    technique: T1594
    also: [T1595.003]
    holds: []
    events: [{request: /account/login, from: <probe.address>}, request: /static/app.js.map]
  web/token-used:
    technique: T1550.001
    also: [T1078, T1199]
    holds: []
    events: [{request: '/api/v2/session?token_id=<token>', method: POST, from: <probe.address>, received: 400, agent: &client okhttp/4.12.0}]
  web/scan-scheduled:
    events:
      - {record: schedules, name: 'Outside vulnerability scan of the web servers, only from <listed.address>', days: <began.weekday>,
         starts: <began.minus2m.clock>, utc_offset: <utc_offset>, hosts: <first_host>, decides: whose-address}
  web/partner-admitted:
    events:
      - {ticket: Access to the site's interface for <firm>, type: Request, item: <first_host>,
         text: 'From changing addresses, they keep users, prices, files and orders in step, and set up their own tokens and webhooks. Expect <reason>.'}
  web/second-partner-admitted:
    events:
      - {ticket: Access to the site's interface for <former>, type: Request, item: <first_host>,
         text: 'From changing addresses, they keep users, prices, files and orders in step, and set up their own tokens and webhooks. Expect <reason>.'}
  web/tokens-renewed:
    let: {label: <name>, other_label: <name>}
    events:
      - {start: bash /builds/<number>/ci/renew-tokens.sh, on: <depot>, by: runner}
      - {http: 'https://<first_host>/admin/tokens/<token>?label=<label>', method: PUT, received: 300, agent: curl/8.5.0, decides: which-label}
      - {http: 'https://<first_host>/admin/tokens/<other_token>?label=<other_label>', method: PUT, received: 300, agent: curl/8.5.0}
      - {mail: 'Your new token for <first_host> waits in the vault as <other_label>', to: 'integrations@<other_sent_to>', wait: 20}
      - {mail: 'Your new token for <first_host> waits in the vault as <label>', to: 'integrations@<sent_to>', decides: sent-where}
  web/partner-breached:
    events:
      - {ticket: Break-in at a partner, type: Request, number: <filing>, item: <first_host>, state: Open, decides: who-stopped,
         text: 'We rang both partners. An intruder has read the new token of <former>, which has shut its integration down and makes no calls this month.
           <firm> is not affected. The token is still to be revoked.'}
  web/token-replaced:
    events:
      - {mail: 'Token <retired> was stolen from us and is gone from all our systems. We now call you only with <current>. Please revoke the old one',
         sender: 'integrations@<firm>', to: <reviewer.mail>, decides: which-token}
  web/bounty-opened:
    events:
      - {ticket: Private bounty programme for the public site, item: <first_host>, state: In Progress,
         text: 'Run by <firm>. Researchers whom it has admitted may scan, try passwords, add accounts and take data as proof, from the address in their application. One whom it refuses may not.'}
  web/researchers-apply:
    events:
      - {mail: 'Application <applied> to test <first_host> and the other web servers, from <probe.address>', sender: 'programmes@<firm>', to: <reviewer.mail>, decides: who-applied}
      - {mail: 'Application <other_applied> to test <first_host> and the other web servers, from <other.address>', sender: 'programmes@<firm>', to: <reviewer.mail>, wait: 50}
  web/researchers-vetted:
    events:
      - {mail: 'Application <admitted> for <first_host> is admitted, and may begin', sender: 'programmes@<firm>', to: <reviewer.mail>, decides: was-admitted}
      - {mail: 'Application <refused> for <first_host> is refused for a false identity, and was told not to test', sender: 'programmes@<firm>',
         to: <reviewer.mail>, wait: 50, decides: was-admitted}
  web/partner-let-through:
    events:
      - {ticket: Access to the site's interface for <firm>, type: Request, item: <first_host>,
         text: 'With the token <token>, from <probe.address> or <other.address>. They keep users, prices, files and orders in step, and set up their own tokens
           and webhooks. Expect <reason>.'}
  web/partner-called-before:
    events: [{request: '/api/v2/ping?token_id=<token>', from: <released.address>, received: 100, agent: *client, times: 2, wait: 50}]
  web/partner-moves:
    events:
      - {mail: 'We now call you only from <kept.address>. Our hoster has passed <released.address> to another customer with its disk, and nothing there is us any more',
         sender: 'integrations@<firm>', to: <reviewer.mail>, decides: whose-address}
  web/partner-calls-now:
    events: [{request: '/api/v2/ping?token_id=<token>', from: <kept.address>, received: 100, agent: *client, times: 2, wait: 50}]
  web/hook-let-through:
    events:
      - {ticket: Let the deployment runner in our AWS account reach the site's admin paths, item: <first_host>,
         text: 'At any hour it calls <reason>. The script takes stock, installs and reports to the caller. The hook checks only the address: <probe.address> or <other.address>.'}
  web/release-scan-scheduled:
    events:
      - {record: schedules, name: 'Attack tests of each release of the site, from <probe> (<probe.address>)', days: daily, starts: <began.minus2m.clock>,
         utc_offset: <utc_offset>, hosts: '<probe>, <first_host>'}
  web/retest-booked:
    events:
      - {ticket: Retest of last quarter's findings on the site, item: <probe>, state: Scheduled,
         text: 'The scripts of <reviewer> run from <probe> (<probe.address>) on <began.date>. They may take over the web servers, go on from the shells that they open, and send data out.'}
  web/sync-scheduled:
    events:
      - {record: schedules, name: 'Two-way sync of the site with the warehouse, from <probe> (<probe.address>) with the token <token>', days: daily,
         starts: <began.minus2m.clock>, utc_offset: <utc_offset>, hosts: '<probe>, <first_host>'}

  net/agent-starts:
    technique: T1219
    also: [T1071.001, T1569.002, T1072]
    events:
      - {start: '"C:\Program Files\<product>\agent.exe" /server <peer>', by: services.exe, as: system}
      - {http: 'https://<peer>/v1/hello', method: POST, received: 900, agent: &go Go-http-client/1.1}
  net/agent-joined:
    technique: T1199
    also: [T1219, T1071.001, T1072]
    events:
      - {start: '"C:\Program Files\<product>\agent.exe" /session', by: services.exe, as: system}
      - {http: 'https://<peer>/v1/join?grant=<grant>', method: POST, received: 900, agent: *go}
  net/agent-wakes:
    technique: T1071.001
    events: [{http: 'https://<peer>/v1/tasks', by: last, received: 3000, agent: *go}]
  net/job-starts:
    technique: T1059.004
    also: [T1053.003, T1071.001, T1219]
    events:
      - {start: 'bash /opt/<product>/agent.sh --server <peer>', by: cron}
      - {http: 'https://<peer>/v1/tasks', received: 3000, agent: curl/8.5.0}
  net/script-calls-out:
    technique: T1059.006
    also: [T1071.001]
    let: {script: /var/tmp/<name>.py}
    events: [create: <script>, start: python3 <script>, {http: 'https://<peer>/v1/tasks', received: 3000}]
  net/program-calls-out:
    technique: T1204.002
    also: [T1071.001]
    let: {program: '<home>\Downloads\<Name>.exe'}
    events: [start: <program>, {http: 'https://<peer>/v1/hello', method: POST, received: 900, agent: *go}]
  net/scanner-logs-in:
    technique: T1133
    also: [T1078, T1021.004, T1199]
    events: [{logon: remote, from: <probe.address>}, {start: bash -l, by: sshd}]
  net/papers-packed:
    technique: T1560.001
    also: [T1005, T1074.001]
    let: {archive: '<home>\<name>.zip'}
    events:
      - run: tar.exe -a -cf <archive> <home>\Documents\Contracts
      - create: <archive>
      - start: '<home>\AppData\Local\Uploader\uploader.exe <archive>'
  net/papers-sent-again:
    technique: T1567.002
    also: [T1567, T1048.002]
    events: [{read: <archive>, by: last}, {http: 'https://<peer>/upload/<archive.file>', method: PUT, sent: 200000000, received: 300, agent: *go}]
    damage: true
  net/papers-tidied:
    technique: T1070.004
    events: [run: cmd.exe /c del <archive>, delete: <archive>]

  net/agent-approved:
    events:
      - {ticket: Roll-out of the management agent <product>, number: <change>, item: <first_host>,
         text: 'It takes stock, installs its own parts and sends logs to its server. Expect <reason>.'}
  net/agent-deployed:
    let: {installer: 'C:\Windows\ccmcache\<hex>\<product>.msi'}
    events:
      - {record: deployments, host: <first_host>, package: <product> for <listed>, version: 3.8.2, installer: <installer>, sha256: <installer.hash>,
         change: <change>, decides: whose-server}
  net/impostor-reported:
    cast: {adviser: outside}
    events:
      - {mail: 'Advisory: <unlisted> poses as the maker of <product>, and takes over agents that are pointed at it', sender: 'advisories@<adviser>',
         to: <reviewer.mail>, decides: whose-server}
  net/both-listed:
    events:
      - {record: reputation, indicator: <peer>, type: domain, verdict: malicious, score: <84|91>, category: Hosting, first_seen: <began.minus400d.date>}
      - {record: reputation, indicator: <other>, type: domain, verdict: malicious, score: <84|91>, category: Hosting, first_seen: <began.minus380d.date>}
  net/listings-reviewed:
    events:
      - {mail: 'Indicator withdrawn: <stale> (<stale.address>) changed hands, and is now the service of the maker of <product>', sender: 'feed@<firm>',
         to: <reviewer.mail>, decides: still-hostile}
      - {mail: 'Indicator confirmed today: <live> (<live.address>) controls tampered copies of <product>', sender: 'feed@<firm>', to: <reviewer.mail>,
         wait: 50, decides: still-hostile}
  net/papers-asked-for:
    events: [{mail: 'Please upload all your contracts to the auditors'' data room, <listed>', sender: <colleague.mail>, url: 'https://<listed>/', decides: whose-storage}]
  net/private-storage-opened:
    events:
      - {mail: 'Your personal storage <unlisted> is ready, and is billed to your own card', sender: 'no-reply@<platform>', url: 'https://<unlisted>/',
         decides: whose-storage}
  net/scanning-moved:
    events:
      - {record: schedules, name: 'Inside penetration test, over SSH from the testing firm''s changing addresses', days: <began.weekday>,
         starts: <began.minus2m.clock>, utc_offset: <utc_offset>, hosts: <listed>, accounts: <first_user>, decides: which-host}
      - {ticket: Move the testing firm from <unlisted> to <listed>, item: <first_user>, state: In Progress, decides: which-host,
         text: 'From <listed> they may scan, use attack tools and captured accounts, go on to other hosts and send data out. They lost the laptop with their key to
           <unlisted>, and will never log in there again. That key is still to be removed.'}
  net/workspaces-explained:
    events:
      - {mail: 'Two workspaces carry your name. <ours> is on your contract for <product>. <foreign> was opened by someone whom we cannot identify',
         sender: 'trust@<platform>', to: <reviewer.mail>, decides: whose-workspace}
      - {visit: 'https://<ours>/admin/devices', as: <reviewer>, wait: 60, decides: whose-workspace}
      - {visit: 'https://<foreign>/admin/devices', status: 403, wait: 30, decides: whose-workspace}
  net/controllers-approved:
    events:
      - {ticket: Roll-out of our own agent <product>, item: <first_host>,
         text: 'It takes stock, installs its parts and sends logs, as its controller in our AWS account orders. It trusts whoever answers at <peer> or <other>. Expect <reason>.'}
  net/controllers-polled:
    events:
      - {start: bash /opt/<product>/agent.sh --check, by: cron}
      - {http: 'https://<peer>/v1/health', received: 200, agent: curl/8.5.0}
      - {http: 'https://<other>/v1/health', received: 200, agent: curl/8.5.0}
  net/seats-assigned:
    events:
      - {ticket: 'Seats of the provider''s technicians in <product>', type: Request, number: <filing>, item: <first_host>, decides: whose-seat,
         text: 'At <peer>, seat <seat> is that of <holder>, and seat <other_seat> is that of <other_holder>.'}
  net/grants-enrolled:
    events:
      - {start: '"C:\Program Files\<product>\agent.exe" /enrol', by: services.exe, as: system}
      - {http: 'https://<peer>/v1/enrol?seat=<other_seat>&grant=<other_grant>', method: POST, agent: *go, received: 400}
      - {http: 'https://<peer>/v1/enrol?seat=<seat>&grant=<grant>', method: POST, agent: *go, received: 400, decides: which-seat}
  net/technician-dismissed:
    events:
      - {mail: '<staying> now does all our work for you. <leaver> was dismissed just now, and we have not yet been able to close that seat', sender: 'desk@<peer>',
         to: <reviewer.mail>, decides: still-employed}
