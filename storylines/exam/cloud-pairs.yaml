# What tells an attack on the AWS account from its harmless twin, and the work that lies near either.
format: 1
pairs:
  # Which key it was: the one that the pipeline holds, or the one that leaked.
  aws-replaced-key:
    level: routine
    start: &service {host: build_server, account: service}
    hours: any
    cast: {caller: outside, old_runner: outside, new_runner: outside, reviewer: admin}
    let: {used: <key_id>, current: <used>, retired: <key_id>}
    swap: {current: retired}
    before: [aws/key-tried]
    context:
      aws/release-merged: began - 50m
      aws/old-key-runs: began - 6h
      aws/key-replaced: began - 4h
      aws/new-key-runs: began - 2h
    work: aws-release
    gives: [aws]
    harmless: The calls were made with <used>, the new key that only the hosted pipeline holds, for a release that was reviewed.
    attack: The calls were made with <used>, which had leaked and was taken out of the pipeline hours before. The pipeline uses <current>.
  aws-announced-test:
    level: routine
    start: &developer {host: workstation, account: developer}
    hours: any
    cast: {caller: outside, unlisted: outside}
    let:
      used: <key_id>
      listed: <caller>
      tested: aws-<aws>
      exercise: &exercise Penetration test of the AWS account, with a key of <first_user>
      allowed: &allowed They may use attack tools, add users and keys, switch defences off, open resources and copy data to their own account.
      channel: &channel All their calls come from
    swap: {listed: unlisted}
    before: [aws/key-tried]
    context: {scope/test-announced: began - 3d, scope/advisory: began - 2d}
    work: aws-test
    gives: [aws]
    harmless: The calls came from <caller.address>, the one address of the announced test.
    attack: The calls came from <caller.address>, which an advisory names. The announced test works only from <listed.address>.
  # Whose account the data went to.
  aws-receiving-account:
    level: routine
    start: *developer
    cast: {reviewer: admin, letterbox: familiar}
    let: {receiver: <number><number>, ours: <receiver>, private: <number><number>}
    swap: {ours: private}
    before: [list-buckets]
    context: {aws/archive-account-added: earlier, aws/private-account-opened: began - 5h, aws/move-asked-for: began - 40m}
    work: [aws-transfer, aws-release]
    gives: [aws, receiver]
    harmless: The account that was let in, <receiver>, is the company's own new archive account.
    attack: The account that was let in, <receiver>, is the private one of <first_user>. The company's archive account is <ours>.

  aws-receiving-supplier:
    level: hard
    start: *developer
    cast: {reviewer: admin, contracted: outside, own_firm: outside}
    let: {receiver: <number><number>, other_receiver: <number><number>, receiver_name: <contracted>, other_name: <own_firm>}
    swap: {receiver_name: other_name}
    before: [list-buckets]
    context:
      aws/archive-contract: began - 9d
      aws/side-business-refused: began - 6d
      aws/accounts-named: earlier
      aws/move-asked-for: began - 40m
      aws/closed-before: began - 4d
    work: [aws-transfer, aws-release]
    gives: [aws, receiver]
    harmless: The account that was let in, <receiver>, belongs to <contracted>, which keeps the company's archive under contract.
    attack: The account that was let in, <receiver>, belongs to <own_firm>, the side business of <first_user>, which was refused any data.
  # Who was given the key, and whether they still work here.
  aws-key-holder:
    level: hard
    start: *service
    cast: {caller: outside, reviewer: admin}
    let: {used: <key_id>, other_key: <key_id>, staying: <newcomer>, leaver: <newcomer>, holder: <staying>, other_holder: <leaver>, rated: <caller>}
    swap: {holder: other_holder}
    before: [aws/key-tried, sleep, aws/key-returns]
    context: {aws/keys-handed-out: began - 40d, aws/contractors: began - 2d, aws/closed-before: began - 20d, scope/ill-reputed: began - 1d}
    work: aws-release
    gives: [aws]
    harmless: The key <used> was handed to <holder>, a contractor who still works on the platform.
    attack: The key <used> was handed to <holder> alone, a contractor whose last day had passed.
  # Whether the address was still the company's.
  aws-runner-address:
    level: hard
    start: *service
    hours: any
    cast: {caller: outside, released: outside, reviewer: admin, builder: service}
    let: {used: <key_id>, kept: <caller>, other: <released>, machine: deploy-runner-<hex.short>, rated: <caller>}
    swap: {kept: released}
    before: [aws/key-tried]
    context:
      aws/key-fenced: began - 7h
      aws/old-runner-calls: began - 5h
      aws/address-moved: began - 3h
      aws/new-runner-calls: began - 30m
      aws/release-merged: began - 50m
      scope/ill-reputed: began - 1d
    work: aws-release
    gives: [aws]
    harmless: The calls came from <caller.address>, which is attached to the company's new deployment runner.
    attack: The calls came from <caller.address> hours after the company gave that address up. Its runner was at <kept.address>.
  aws-test-moved:
    level: hard
    start: *developer
    hours: any
    cast: {caller: outside, other: outside, firm: familiar, reviewer: admin}
    let: {used: <key_id>, rated: <caller>, kept: <caller>, released: <other>, tested: aws-<aws>, exercise: *exercise, allowed: *allowed, channel: *channel}
    swap: {kept: released}
    before: [aws/key-tried]
    context: {scope/test-with-two-addresses: began - 4d, scope/address-given-up: began - 3h, scope/ill-reputed: began - 1d}
    work: aws-test
    gives: [aws]
    harmless: The calls came from <caller.address>, the address that the testers kept.
    attack: The calls came from <caller.address> after the testers had given it up and said that nothing from it is theirs.

  # Session key -> job -> commit -> pull request -> the notice that changed the release -> who wrote that. See amendments.yaml.
  aws-job-commit:
    level: expert
    start: *service
    hours: any
    cast: {reviewer: admin, firm: outside}
    let:
      job: <number>
      other_job: <number>
      used: ASIA<blob.short.upper><blob.short.upper>QEXAMPLE
      commit: <hex><hex>
      other_commit: <hex><hex>
      booked: <number.short>
      named: <number.short>
      pull: <named>
      other_pull: <booked>
      notice: SN-<number>
      finding: genuine
      other_finding: untrue, and was written by an intruder in their mailbox
    swap: {pull: other_pull}
    toss: {pull: other_pull, finding: other_finding}
    before: [aws/job-starts, aws/session-used]
    context: {aws/release-approved: earlier - 1d, aws/commits-pushed: earlier - 3h, aws/release-changed: earlier - 90m,
              notice-queried: earlier - 30m, notice-answered: earlier, aws/jobs-fetch: began - 12m}
    hole: {table: auditd, of: <first_host>, from: <began.minus40m>, to: <began.minus3m>}
    work: aws-release
    gives: [aws]
    harmless: Job <job>, which made the calls, ran pull request <pull>, the real release. The notice that put <named> in the place of <booked> is <finding>.
    attack: Job <job>, which made the calls, ran pull request <pull>, which holds an intruder's code. The notice that put <named> in the place of <booked> is <finding>.
  # Key -> profile -> file -> the site that it went to -> whose site that is -> whether that record is right.
  aws-handed-key:
    level: expert
    start: *service
    hours: any
    cast: {caller: outside, testers: outside, supplier: outside, dashboard: outside, reviewer: admin}
    let: {used: <key_id>, other_key: <key_id>, sent_to: <testers>, other_sent_to: <supplier>, allowed: *allowed,
          filing: CHG0<number>, entries: portals, outcome: thrown out, other_outcome: upheld}
    swap: {sent_to: other_sent_to}
    toss: {sent_to: other_sent_to, outcome: other_outcome}
    before: [aws/key-tried, sleep, aws/key-returns]
    context: {aws/keys-asked-for: earlier - 1d, aws/keys-sent: began - 5h, aws/supplier-breached: alerted - 1h,
              correction-asked-for: earlier - 30m, correction-decided: earlier}
    hole: {table: cloudtrail, of: <first_user>, from: <began.minus7h>, to: <began.minus3h>}
    work: aws-test
    gives: [aws]
    harmless: The key <used> was sent to <sent_to>, the testers' portal. <filing> gives theirs as <testers>, and its correction was <outcome>.
    attack: The key <used> was sent to <sent_to>, the portal of a dashboard that was broken into and makes no calls. <filing> gives the testers' as <testers>, and its correction was <outcome>.

neighbours:
  aws-control-validation:
    near: [aws]
    shares: account
    start: *service
    cast: {caller: outside}
    let: {used: ASIA<blob.short.upper><blob.short.upper>QEXAMPLE}
    before: [aws/key-tried]
    context: {aws/validation-booked: began - 20m}
    work: aws-test
    gives: [aws]
  aws-recovery-drill:
    near: [aws]
    shares: account
    start: *service
    cast: {caller: outside}
    let: {used: ASIA<blob.short.upper><blob.short.upper>QEXAMPLE, receiver: <number><number>}
    before: [aws/key-tried]
    context: {aws/drill-booked: began - 20m}
    work: [aws-release, aws-transfer]
    gives: [aws, receiver]

steps:
  aws/key-tried:
    technique: T1078.004
    also: [T1087.004, T1033]
    events: [{aws: 'sts:GetCallerIdentity', key: <used>, from: <caller.address>}, aws: 'iam:ListAccountAliases']
  aws/key-returns:
    technique: T1580
    also: [T1078.004]
    events: [aws: 'ec2:DescribeRegions', aws: 'ec2:DescribeVpcs']
  aws/job-starts:
    technique: T1677
    also: [T1059.004, T1078.004]
    events:
      - {start: bash /builds/<job>/ci/run.sh, by: runner}
      - run: aws sts get-session-token
      - {connect: amazonaws.example, port: 443}
      - {aws: 'sts:GetSessionToken', response: '{"credentials":{"accessKeyId":"<used>"}}', agent: aws-cli/2.17.32 exec-env/ci-job-<job>}
      - {aws: 'sts:GetCallerIdentity', key: <used>}
  aws/session-used:
    technique: T1580
    also: [T1526]
    events: [aws: 'cloudformation:DescribeStacks', aws: 'ec2:DescribeVpcs']

  aws/release-merged:
    events:
      - {mail: '[platform] Merged by <reviewer>, for the pipeline to apply as <first_user>: <reason>, and the quarter''s new users, keys, machines, ports and exports',
         sender: notifications@github.example, to: <reviewer.mail>, url: 'https://github.example/<netbios.lower>/platform/pull/<number.short>'}
  aws/closed-before:
    events:
      - {record: past_alerts, title: An AWS access key was made, severity: medium, raised_at: <now.minus20h.iso>, source: cloudtrail,
         account: <first_user>, resolution: benign, analyst: <reviewer>, note: Ordinary work for this role.}

  aws/old-key-runs:
    events: [{aws: 'cloudformation:DescribeStacks', key: <retired>, from: <old_runner.address>, times: 2}]
  aws/key-replaced:
    events:
      - {ticket: Replace the key of <first_user> in the hosted pipeline, item: <first_user>, state: In Progress, decides: which-key,
         text: '<retired> was printed in a public build log. The pipeline, whose runners change address, now holds <current> alone, and a run has
           proved it. Nothing of ours keeps the old key. Its deletion is still to do.'}
  aws/new-key-runs:
    events: [{aws: 'cloudformation:DescribeStacks', key: <current>, from: <new_runner.address>, times: 2}]

  aws/archive-account-added:
    events:
      - {aws: 'organizations:MoveAccount', as: <reviewer>, request: '{"accountId":"<ours>","destinationParentId":"ou-<hex.short>-<hex>"}', decides: whose-account}
      - {aws: 'organizations:TagResource', request: '{"resourceId":"<ours>","tags":[{"key":"Name","value":"<netbios.lower>-archive"}]}', decides: whose-account}
  aws/private-account-opened:
    events:
      - {mail: 'Fwd: Welcome, <first_user.name>. Your personal AWS account <private> is ready, and is billed to your own card', sender: '<first_user>@<letterbox>',
         decides: whose-account}
  aws/move-asked-for:
    events: [{mail: 'For today: <reason>, then the rest of the move (images, databases, identities, tidying up)', sender: <reviewer.mail>}]
  aws/archive-contract:
    events:
      - {ticket: Contract with <contracted> to keep our archive in their AWS account, type: Request, item: <first_user>, decides: whose-firm,
         text: Signed. <first_user> may give them disks and buckets and a role to read with.}
  aws/side-business-refused:
    events:
      - {ticket: Use of sample data by <own_firm>, type: Request, state: Cancelled, item: <first_user>, decides: whose-firm,
         text: Not approved. It is the side business of <first_user>. It may have no data of ours and no access.}
  aws/accounts-named:
    events:
      - {mail: 'As you asked: our AWS account is <receiver>', sender: 'cloud@<receiver_name>', decides: whose-account}
      - {mail: 'As you asked: our AWS account is <other_receiver>', sender: 'cloud@<other_name>', wait: 50, decides: whose-account}

  aws/keys-handed-out:
    events:
      - {ticket: Key of <first_user> for a contractor, type: Request, item: <first_user>, decides: who-holds-key,
         text: '<used> was handed to <holder> and to nobody else, for the platform backlog while their contract lasts. It includes: <reason>.'}
      - {ticket: Key of <first_user> for a contractor, type: Request, item: <first_user>, wait: 50, decides: who-holds-key,
         text: '<other_key> was handed to <other_holder> and to nobody else, for the platform backlog while their contract lasts. It includes: <reason>.'}
  aws/contractors:
    events:
      - {record: directory, account: <staying>, mail: '<staying>@<domain>', type: person, department: <reviewer.department>, title: Platform Engineer (contractor),
         manager: <reviewer>, groups: Contractors, privileged: false, utc_offset: <utc_offset>, working_hours: '09:00-18:00', enabled: true,
         created: <began.minus70d.date>, decides: still-here}
      - {record: directory, account: <leaver>, mail: '<leaver>@<domain>', type: person, department: <reviewer.department>, title: Platform Engineer (contractor),
         manager: <reviewer>, groups: Contractors, privileged: false, utc_offset: <utc_offset>, working_hours: '09:00-18:00', enabled: false,
         created: <began.minus70d.date>, last_day: <began.minus12d.date>, decides: still-here}

  aws/key-fenced:
    events:
      - {aws: 'iam:PutUserPolicy', as: <builder>, agent: &terraform APN/1.0 HashiCorp/1.0 Terraform/1.9.8,
         request: '{"userName":"<first_user>","policyName":"deploy-from-runners",
           "policyDocument":{"Effect":"Allow","Action":"*","Condition":{"IpAddress":{"aws:SourceIp":["<caller.address>","<other.address>"]}}}}'}
  aws/old-runner-calls:
    events: [{aws: 'cloudformation:DescribeStacks', key: <used>, from: <released.address>, times: 2}]
  aws/address-moved:
    let: {new_instance: i-0<hex><hex>, old_instance: i-0<hex><hex>}
    events:
      - {aws: 'ec2:RunInstances', as: <builder>, request: '{"instanceType":"m6i.large","tags":[{"key":"Name","value":"<machine>"}]}',
         response: '{"instanceId":"<new_instance>"}', agent: *terraform}
      - {aws: 'ec2:AssociateAddress', request: '{"publicIp":"<kept.address>","instanceId":"<new_instance>"}', agent: *terraform, wait: 40, decides: whose-address}
      - {aws: 'ec2:TerminateInstances', request: '{"instanceId":"<old_instance>"}', agent: *terraform, wait: 20}
      - {aws: 'ec2:ReleaseAddress', request: '{"publicIp":"<released.address>"}', response: '{"_return":true}', agent: *terraform, wait: 40, decides: whose-address}
  aws/new-runner-calls:
    events: [{aws: 'cloudformation:DescribeStacks', key: <used>, from: <kept.address>, times: 2}]

  aws/release-approved:
    events:
      - {ticket: 'Quarterly platform release: <reason>', item: aws-<aws>, state: Scheduled,
         text: 'Written by our contractor <firm>, as pull request <booked>. It also changes users, keys, machines, networks and data, and exports databases.
           The pipeline applies it as <first_user>.'}
  aws/commits-pushed:
    events:
      - {mail: '[platform] Pull request <pull> is at commit <commit>', sender: &github notifications@github.example, to: <reviewer.mail>, decides: which-pull}
      - {mail: '[platform] Pull request <other_pull> is at commit <other_commit>', sender: *github, to: <reviewer.mail>, wait: 50, decides: which-pull}
  aws/release-changed:
    events:
      - {mail: '<notice>: an intruder has put code into pull request <booked>, which must not run. The platform release is now pull request <named>',
         sender: 'releases@<firm>', to: <reviewer.mail>, decides: which-release}
  aws/jobs-fetch:
    events:
      - {http: 'https://github.example/<netbios.lower>/platform/archive/<commit>.tar.gz?job=<job>', by: runner, agent: ci-runner/17.3, received: 900000, decides: which-commit}
      - {http: 'https://github.example/<netbios.lower>/platform/statuses/<other_commit>?job=<other_job>', by: runner, agent: ci-runner/17.3, received: 900, wait: 30}

  aws/keys-asked-for:
    events:
      - {ticket: 'Two keys of <first_user>: for a penetration test of the AWS account, and for a trial of a cost dashboard', number: <filing>, item: aws-<aws>,
         state: Scheduled, decides: whose-site,
         text: 'The testers work until <ended.plus2d.date>, from changing addresses. <allowed> They start only from the key that we upload to their portal,
           <testers>. The dashboard of <dashboard> reads the bill and nothing else, with the key that we upload to its portal, <supplier>.'}
  aws/keys-sent:
    let: {profile: <name>, other_profile: <name>, parcel: /tmp/<hex>.gpg, other_parcel: /tmp/<hex>.gpg}
    events:
      - {start: bash /builds/<number>/ci/hand-out-keys.sh, by: runner}
      - {run: aws configure set aws_access_key_id <used> --profile <profile>, decides: which-profile}
      - run: aws configure set aws_access_key_id <other_key> --profile <other_profile>
      - run: /usr/local/bin/seal-profile <other_profile> <other_parcel>
      - {run: /usr/local/bin/seal-profile <profile> <parcel>, decides: which-file}
      - run: curl -fsS -T <other_parcel> https://<other_sent_to>/in/
      - {http: 'https://<other_sent_to>/in/<other_parcel.file>', method: PUT, sent: 2000, received: 200}
      - {run: 'curl -fsS -T <parcel> https://<sent_to>/in/', decides: sent-where}
      - {http: 'https://<sent_to>/in/<parcel.file>', method: PUT, sent: 2000, received: 200, decides: sent-where}
  aws/supplier-breached:
    events:
      - {mail: 'Security notice: keys uploaded to the portal of our cost dashboard may have been read by an intruder. Our service has made no calls with them this week',
         sender: 'security@<dashboard>', to: <reviewer.mail>}

  aws/validation-booked:
    events:
      - {ticket: Run of the attack simulation service in AWS, item: aws-<aws>, state: In Progress,
         text: 'The service acts as <first_user> with the session key <used>, from <caller.address>, and undoes what it does. It uses no other key but those of roles that this one takes.'}
  aws/drill-booked:
    events:
      - {ticket: Recovery drill in AWS, item: aws-<aws>, state: In Progress,
         text: 'The recovery service rebuilds staging and copies it to our standby account <receiver>. It acts as <first_user> with the session key <used>, from <caller.address>.'}
