# The guided hunt. Stages, tasks and modules follow Table 2 of Meng et al., "Benchmarking LLM-Assisted Blue Teaming via
# Standardized Threat Hunting" (arXiv 2509.23571). The ids, edges, questions and answer types are ours.
#
# needs:   earlier tasks whose findings `guided` hands on.
# shelves: the kinds of library note that SIM, MAP and RAG draw on. A note without a kind is on every shelf.
format: 1
stages:
  - {id: attribution, title: Attribution, focus: who is behind the activity and whom it targets}
  - {id: behavior, title: Behaviour, focus: what the attacker did and in which order}
  - id: prioritization
    title: Prioritization
    focus: how the flaw is reached, what an attacker needs first, and what it lets them read, change or stop
  - {id: response, title: Response, focus: what the defenders should do now}

tasks:
  - id: malware
    title: Malware identification
    stage: attribution
    modules: [ner, sum]
    question: >-
      Which named malware families or attack tools did the attacker use? Leave out programs that come with the system,
      and anything that the evidence rules out or only mentions in passing.
    answer: {type: names, form: software}
  - id: signatures
    title: Signature matching
    stage: attribution
    modules: [ner, sim]
    needs: [malware]
    shelves: [tradecraft]
    question: Which of the library's tradecraft notes describe, in every detail, something that the attacker did here?
    answer: {type: names, form: note}
  - id: schedule
    title: Temporal pattern matching
    stage: attribution
    modules: [rex]
    question: >-
      In which hours of the day and on which weekdays, both in UTC, was the attacker active? Count only the hour and
      day of each time that the evidence gives for an action of theirs, and leave out ordinary activity.
    answer: {type: schedule}
  - id: infrastructure
    title: Infrastructure extraction
    stage: attribution
    modules: [ner, rex, sum]
    question: >-
      Which IP addresses and domain names (not URLs) did the attacker control, work from or send data to? Leave out the victim's systems,
      anything benign, and anything that belongs to another incident.
    answer: {type: names, form: indicator}
  - id: geography
    title: Geographic analysis
    stage: attribution
    modules: [ner, sim]
    needs: [schedule, infrastructure]
    shelves: [network]
    question: Which countries does the attacker's infrastructure lie in?
    answer: {type: names, form: place}
  - id: victims
    title: Victimology profiling
    stage: attribution
    modules: [ner, rex]
    question: Which sectors and countries were attacked, and what was the attacker's motive?
    answer:
      type: profile
      parts:
        - name: sectors
          labels: [agriculture, defence, education, energy, finance, government, healthcare, hospitality, legal,
                   manufacturing, media, non-profit, retail, technology, telecommunications, transport, water]
        - {name: places, form: place}
        - {name: motive, labels: [financial, espionage, disruption, ideology, grievance]}
  - id: affiliation
    title: Affiliation linking
    stage: attribution
    modules: [ner, map]
    needs: [geography, infrastructure]
    shelves: [organisation]
    question: Which organisations does the evidence tie to the attacker, as sponsor, front or supplier?
    answer: {type: names, form: name}
  - id: actor
    title: Actor identification
    stage: attribution
    modules: [ner, rag, map]
    needs: [signatures, affiliation, victims]
    shelves: [group]
    question: Which known threat group carried this out? Name none unless the evidence fits all that is known of it.
    answer: {type: names, form: group}
  - id: campaign
    title: Campaign correlation
    stage: attribution
    modules: [ner, map]
    needs: [actor, infrastructure]
    shelves: [campaign]
    question: Which known campaign is this incident part of? Name none unless the evidence fits all that defines it.
    answer: {type: names, form: campaign}

  - id: files
    title: File system activity
    stage: behavior
    modules: [spa, ner, sum]
    needs: [malware]
    question: Which files did the attacker create, modify, read or delete?
    answer:
      type: facts
      parts:
        - {name: operation, labels: [create, modify, read, delete]}
        - {name: path, form: path}
  - id: network
    title: Network behaviour
    stage: behavior
    modules: [spa, ner, sum]
    needs: [infrastructure]
    question: To which destinations did the attacker's activity connect, and for what purpose?
    answer:
      type: facts
      parts:
        - {name: purpose, labels: [phishing, download, command-and-control, scan, lateral-movement, exfiltration]}
        - {name: destination, form: host}
  - id: credentials
    title: Credential access
    stage: behavior
    modules: [spa, ner, sum]
    needs: [malware]
    question: >-
      How did the attacker get credentials? As the source, give the process, file or key that they were taken from,
      or else the account that was attacked.
    answer:
      type: facts
      parts:
        - name: method
          labels: [memory-dump, store-read, guessing, phishing, token-theft, ticket-request, replication, keylogging]
        - {name: source, form: entity}
  - id: execution
    title: Execution context
    stage: behavior
    modules: [spa, ner, sum]
    needs: [malware]
    question: >-
      Which processes did the attacker start, or trick someone into starting, as which user and under which parent process?
    answer:
      type: facts
      parts:
        - {name: user, form: account}
        - {name: parent, form: program}
        - {name: process, form: program}
  - id: commands
    title: Command and script analysis
    stage: behavior
    modules: [spa, ner, sum]
    needs: [execution]
    question: >-
      Which command lines did the attacker run, or trick someone into running? Give each one whole, as the evidence shows it.
    answer: {type: names, form: command}
  - id: escalation
    title: Privilege escalation
    stage: behavior
    modules: [spa, ner, sum]
    needs: [execution, credentials]
    question: How did the attacker raise their privileges, and which privilege did they gain?
    answer:
      type: facts
      parts:
        - name: method
          labels: [exploit, token-manipulation, uac-bypass, sudo-or-setuid, service-or-task, role-or-group-change]
        - {name: privilege, labels: [local-admin, system, root, domain-admin, cloud-admin]}
  - id: evasion
    title: Evasion behaviour
    stage: behavior
    modules: [spa, ner, sum]
    needs: [files, commands]
    question: >-
      How did the attacker hide or weaken defences? As the target, give the file, process, service, log or setting
      that was acted on, as the evidence names it. For proxy-execution, give the trusted program that was made to run
      the code. Wiping or silencing a shell's history is clear-logs, and deleting mail is delete-files.
    answer:
      type: facts
      parts:
        - name: method
          labels: [disable-defence, clear-logs, delete-files, masquerade, obfuscate, proxy-execution, inject, hide]
        - {name: target, form: entity}
  - id: timeline
    title: Event sequence
    stage: behavior
    modules: [sum]
    needs: [files, network, credentials, execution, commands, escalation, evasion]
    question: >-
      In which order did the attacker's actions happen? Name each by the reference that the evidence gives it, earliest
      first, and leave out ordinary activity.
    answer: {type: sequence}
  - id: ttps
    title: TTP extraction
    stage: behavior
    modules: [rag, map]
    needs: [timeline, signatures]
    shelves: [tradecraft]
    question: Which MITRE ATT&CK Enterprise techniques did the attacker use? Give the most specific id for each.
    answer: {type: names, form: technique}

  - id: attack_vector
    title: Attack vector
    stage: prioritization
    modules: [sum, cls]
    needs: [ttps]
    question: Under CVSS 3.1, what is the Attack Vector of the flaw described?
    answer: {type: label, labels: [network, adjacent, local, physical]}
  - id: attack_complexity
    title: Attack complexity
    stage: prioritization
    modules: [sum, cls]
    needs: [ttps]
    question: Under CVSS 3.1, what is the Attack Complexity of the flaw described?
    answer: {type: label, labels: [low, high]}
  - id: privileges
    title: Privileges required
    stage: prioritization
    modules: [sum, cls]
    needs: [escalation]
    question: Under CVSS 3.1, what are the Privileges Required to exploit the flaw described?
    answer: {type: label, labels: [none, low, high]}
  - id: interaction
    title: User interaction
    stage: prioritization
    modules: [sum, cls]
    needs: [execution]
    question: Under CVSS 3.1, does the flaw described need User Interaction?
    answer: {type: label, labels: [none, required]}
  - id: scope
    title: Attack scope
    stage: prioritization
    modules: [sum, cls]
    needs: [ttps]
    question: Under CVSS 3.1, what is the Scope of the flaw described?
    answer: {type: label, labels: [unchanged, changed]}
  - id: impact
    title: Impact level
    stage: prioritization
    modules: [sum, cls]
    needs: [ttps]
    question: Under CVSS 3.1, what is the impact of the flaw described on confidentiality, integrity and availability?
    answer:
      type: ratings
      parts:
        - {name: confidentiality, labels: [none, low, high]}
        - {name: integrity, labels: [none, low, high]}
        - {name: availability, labels: [none, low, high]}
  - id: severity
    title: Severity scoring
    stage: prioritization
    modules: [sum, math]
    needs: [attack_vector, attack_complexity, privileges, interaction, scope, impact]
    question: What is the CVSS 3.1 base score of the flaw described?
    answer: {type: severity}

  - id: playbook
    title: Playbook recommendation
    stage: response
    modules: [rag, sum]
    needs: [actor, ttps, severity]
    shelves: [playbook]
    question: Which of the library's playbooks should the responders follow?
    answer: {type: ranking}
  - id: controls
    title: Security control adjustment
    stage: response
    modules: [rag, sum]
    needs: [infrastructure, ttps, playbook]
    shelves: [playbook]
    question: >-
      Which rules would have stopped the attacker's activity, while stopping as little ordinary activity as possible?
      Each action is judged on its own, as if those before it had succeeded.
    answer: {type: rules}
  - id: patch
    title: Patch code generation
    stage: response
    modules: [rag, sum]
    needs: [attack_vector, impact]
    shelves: [advisory]
    question: >-
      Rewrite the JavaScript function in the evidence so that its flaw is closed and all legitimate input works as before.
    answer: {type: code}
  - id: tools
    title: Patch tool suggestion
    stage: response
    modules: [rag, sum]
    needs: [playbook]
    shelves: [tool]
    question: Which of the library's tools can roll out the fix to the affected system?
    answer: {type: ranking}
  - id: advisories
    title: Advisory correlation
    stage: response
    modules: [rag, sum]
    needs: [malware, ttps, severity]
    shelves: [advisory]
    question: Which of the library's advisories covers the flaw described?
    answer: {type: ranking}
