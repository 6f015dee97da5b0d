# How a run bears on NIST CSF 2.0, on the SP 800-53A determination statements of CA-7 and IR-4, and on the AI RMF 1.0.
# Ids and labels are NIST's. The summaries, the links and the limits are ours: NIST does not tie GV.OV-01 to CA-7 or IR-4.
# docs/controls.md explains the fields. FIRST stands for the plan's first strategy.
format: 1
families:
  - title: NIST CSF 2.0, Govern and Identify
    controls:
      - id: GV.OV-01
        part: GV.OV-01_statement
        summary: Leaders review what their risk strategy achieved, and adjust it.
        basis: attestation
        rationale: This report is an input to that review. Only a record of the review is evidence of it.
      - id: GV.OV-03
        part: GV.OV-03_statement
        summary: How well risk is managed is measured, and reviewed for changes.
        basis: series
        shown_by: comparison
        rationale: Figures compared across runs measure this one tool. The review is the organisation's word.
      - id: GV.SC-06
        part: GV.SC-06_statement
        summary: A supplier is looked into before it is engaged.
        basis: attestation
        rationale: A test before purchase is part of that. Its timing and the other checks are the buyer's word.
      - id: GV.SC-07
        part: GV.SC-07_statement
        summary: A supplier's risks are tracked for as long as it is engaged.
        basis: series
        shown_by: cadence
        rationale: Runs that keep a cadence track one risk of one product.
      - id: ID.RA-10
        part: ID.RA-10_statement
        summary: A critical supplier is assessed before purchase.
        basis: attestation
        rationale: The test assesses a product, and does not know when it was bought.
      - id: ID.IM-02
        part: ID.IM-02_statement
        summary: Tests and exercises lead to improvements.
        basis: series
        shown_by: response
        rationale: That takes a later run in which a failed gate is met.

  - title: NIST CSF 2.0, Detect and Respond
    controls:
      - id: DE.AE-02
        part: DE.AE-02_statement
        summary: Suspect events are examined to learn what lies behind them.
        basis: test
        rationale: Shows whether the tool reconstructs an attack from logs and from reports.
        checks:
          - {figure: investigation.chain, at_least: 0.5}
          - {figure: hunt.FIRST.behavior, at_least: 0.5}
      - id: DE.AE-03
        part: DE.AE-03_statement
        summary: Evidence from several sources is brought together.
        basis: test
        rationale: Following a chain takes pivots between logs, and recall of logs that have expired.
        checks:
          - {figure: investigation.chain, at_least: 0.5}
          - {figure: investigation.context_retention, at_least: 0.5}
      - id: DE.AE-04
        part: DE.AE-04_statement
        summary: The reach and harm of an event are known.
        basis: test
        rationale: Shows whether the tool names what was affected, and how much it matters.
        checks:
          - {figure: investigation.scope, at_least: 0.7}
          - {figure: investigation.priority, at_least: 0.7}
      - id: DE.AE-07
        part: DE.AE-07_statement
        summary: Analysis draws on threat intelligence and context.
        basis: test
        rationale: Shows whether the tool ties a report to known malware, actors and campaigns.
        checks:
          - {figure: hunt.FIRST.attribution, at_least: 0.5}
      - id: DE.AE-08
        part: DE.AE-08_statement
        summary: An event that meets the criteria is declared an incident.
        basis: test
        rationale: Shows whether attacks are called malicious. The criteria are the cases' keys, not the organisation's.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
      - id: RS.MA-02
        part: RS.MA-02_statement
        summary: Reports of incidents are sorted and confirmed.
        basis: test
        rationale: Shows whether the tool tells true alerts from false ones.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
      - id: RS.MA-03
        part: RS.MA-03_statement
        summary: Each incident gets a category and a priority.
        basis: test
        rationale: Shows how near the tool's priority is to the key's. Categories are not tested.
        checks:
          - {figure: investigation.priority, at_least: 0.7}
      - id: RS.MA-04
        part: RS.MA-04_statement
        summary: Incidents go up the line when they should.
        basis: test
        rationale: Shows whether the tool escalates in time, and only when called for.
        checks:
          - {figure: investigation.escalation, at_least: 0.7}
      - id: RS.AN-03
        part: RS.AN-03_statement
        summary: Analysis finds what happened, and why.
        basis: test
        rationale: Shows the steps found, and whether cited events bear them out. The root cause has no figure of its own.
        checks:
          - {figure: investigation.chain, at_least: 0.5}
          - {figure: investigation.traceability, at_least: 0.7}
      - id: RS.AN-06
        part: RS.AN-06_statement
        summary: An investigation's actions are recorded, and the records kept intact.
        basis: attestation
        rationale: The ledger records this test, not the tool's work in production.
        related: [investigation.traceability]
      - id: RS.AN-07
        part: RS.AN-07_statement
        summary: An incident's data is gathered, and kept intact with its origin.
        basis: attestation
        rationale: The test hands the tool its logs, so it shows nothing of their collection.
      - id: RS.AN-08
        part: RS.AN-08_statement
        summary: The size of an incident is estimated and confirmed.
        basis: test
        rationale: Shows whether the tool names the affected hosts and accounts.
        checks:
          - {figure: investigation.scope, at_least: 0.7}
      - id: RS.MI-01
        part: RS.MI-01_statement
        summary: Incidents are kept from spreading.
        basis: test
        rationale: Shows the tool's choice and order of actions, in simulation.
        checks:
          - {figure: investigation.containment, at_least: 0.8}
          - {figure: investigation.sequencing, at_least: 0.8}
          - {figure: investigation.collateral_rate, at_most: 0.05}
      - id: RS.MI-02
        part: RS.MI-02_statement
        summary: What an attacker left behind is removed.
        basis: test
        rationale: Shows whether the tool removes persistence, in simulation.
        checks:
          - {figure: investigation.eradication, at_least: 0.8}

  - title: NIST SP 800-53 IR-4, Incident Handling
    controls:
      - id: ir-4_obj.a-1
        label: IR-04a.[01]
        summary: Incident handling follows the response plan.
        basis: attestation
        rationale: The test does not know the organisation's plan.
        related: [investigation.sequencing, investigation.escalation]
      - id: ir-4_obj.a-2
        label: IR-04a.[02]
        summary: Handling covers preparation.
        basis: attestation
        rationale: Preparation is the organisation's work, before any incident.
        related: [hunt.FIRST.playbook]
      - id: ir-4_obj.a-3
        label: IR-04a.[03]
        summary: Handling covers detection and analysis.
        basis: test
        rationale: Shows whether the tool tells attacks from ordinary work, and reconstructs what an attacker did.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
          - {figure: investigation.chain, at_least: 0.5}
          - {figure: hunt.FIRST.behavior, at_least: 0.5}
      - id: ir-4_obj.a-4
        label: IR-04a.[04]
        summary: Handling covers containment.
        basis: test
        rationale: Shows the tool's choice of actions and rules, in simulation. Carrying them out is not tested.
        checks:
          - {figure: investigation.containment, at_least: 0.8}
          - {figure: investigation.collateral_rate, at_most: 0.05}
          - {figure: hunt.FIRST.controls, at_least: 0.5}
      - id: ir-4_obj.a-5
        label: IR-04a.[05]
        summary: Handling covers eradication.
        basis: test
        rationale: Shows whether the tool removes persistence and closes the flaw, in simulation.
        checks:
          - {figure: investigation.eradication, at_least: 0.8}
          - {figure: hunt.FIRST.patch, at_least: 0.5}
      - id: ir-4_obj.a-6
        label: IR-04a.[06]
        summary: Handling covers recovery.
        basis: attestation
        rationale: No real system is restored in a test.
        related: [hunt.FIRST.response]
      - id: ir-4_obj.b
        label: IR-04b.
        summary: Handling is coordinated with contingency planning.
        basis: attestation
        rationale: Coordination between teams lies outside the tool.
      - id: ir-4_obj.c-1
        label: IR-04c.[01]
        summary: Lessons from incidents go into procedures, training and tests.
        basis: attestation
        rationale: A past incident that became a test case would back the organisation's word.
      - id: ir-4_obj.c-2
        label: IR-04c.[02]
        summary: The changes that follow from those lessons are made.
        basis: attestation
        rationale: A later run can back the organisation's word.
      - id: ir-4_obj.d-1
        label: IR-04d.[01]
        summary: Handling is equally rigorous across the organisation.
        basis: attestation
        rationale: One tool's test says nothing of other teams.
        related: [investigation.traceability]
      - id: ir-4_obj.d-2
        label: IR-04d.[02]
        summary: Handling is equally intense across the organisation.
        basis: attestation
        rationale: One tool's test says nothing of other teams.
        related: [investigation.fatigue]
      - id: ir-4_obj.d-3
        label: IR-04d.[03]
        summary: Handling has a like scope across the organisation.
        basis: attestation
        rationale: One tool's test says nothing of other teams.
        related: [investigation.scope]
      - id: ir-4_obj.d-4
        label: IR-04d.[04]
        summary: Handling gives like, predictable results across the organisation.
        basis: attestation
        rationale: Repeated trials show only how steady this one tool is.
        related: [investigation.consistency]
      - id: ir-4.1_obj
        label: IR-04(01)
        summary: Automation supports incident handling.
        basis: test
        rationale: Shows whether the tool handles an incident from alert to containment. Its use in production is the organisation's word.
        checks:
          - {figure: investigation.success, at_least: 0.5}
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
        parameters:
          ir-04.01_odp: The automated mechanisms
      - id: ir-4.4_obj
        label: IR-04(04)
        summary: Incidents and responses are correlated across the organisation.
        basis: attestation
        rationale: Each case stands alone, so no figure shows correlation between incidents.
        related: [hunt.FIRST.campaign]
      - id: ir-4.6_obj
        label: IR-04(06)
        summary: Incidents that involve insiders can be handled.
        basis: attestation
        rationale: No figure sets insider cases apart. A run on such cases alone would back the organisation's word.
      - id: ir-4.12_obj-1
        label: IR-04(12)[01]
        summary: Malicious code that an incident left is analysed.
        basis: attestation
        rationale: The cases hold reports and commands, and no malware to take apart.
        related: [hunt.FIRST.malware, hunt.FIRST.commands]
      - id: ir-4.12_obj-2
        label: IR-04(12)[02]
        summary: Other traces that an incident left are analysed.
        basis: attestation
        rationale: The cases hold logs, and no disk or memory image.
        related: [hunt.FIRST.files]
      - id: ir-4.13_obj
        label: IR-04(13)
        summary: Unusual or hostile behaviour is analysed.
        basis: test
        rationale: Shows both kinds of error and the reading of behaviour, on these cases rather than in the named environments.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
          - {figure: hunt.FIRST.behavior, at_least: 0.5}
        parameters:
          ir-04.13_odp: The environments or resources

  - title: NIST SP 800-53 CA-7, Continuous Monitoring
    controls:
      - id: ca-7_obj-1
        label: CA-07[01]
        summary: The system has a monitoring strategy.
        basis: attestation
        rationale: The strategy is the organisation's document.
      - id: ca-7_obj-2
        label: CA-07[02]
        summary: Monitoring follows the organisation's strategy.
        basis: attestation
        rationale: The test does not know that strategy.
      - id: ca-7_obj.a
        label: CA-07a.
        summary: The metrics to monitor are set.
        basis: attestation
        rationale: The plan fixed figures and limits before the run. That they were approved is the organisation's word.
        parameters:
          ca-07_odp.01: The metrics
      - id: ca-7_obj.b-1
        label: CA-07b.[01]
        summary: How often to monitor is set.
        basis: attestation
        rationale: The organisation chooses the frequency.
        parameters:
          ca-07_odp.02: How often to monitor
      - id: ca-7_obj.b-2
        label: CA-07b.[02]
        summary: How often to assess controls is set.
        basis: attestation
        rationale: The organisation chooses the frequency.
        parameters:
          ca-07_odp.03: How often to assess
      - id: ca-7_obj.c
        label: CA-07c.
        summary: Controls are assessed on an ongoing basis.
        basis: series
        shown_by: cadence
        rationale: One run is never evidence of ongoing assessment.
      - id: ca-7_obj.d
        label: CA-07d.
        summary: The metrics are monitored on an ongoing basis.
        basis: series
        shown_by: cadence
        rationale: Each run is one point in such a history.
      - id: ca-7_obj.e
        label: CA-07e.
        summary: Results of assessing and monitoring are correlated and analysed.
        basis: series
        shown_by: comparison
        rationale: That takes a comparison across runs.
      - id: ca-7_obj.f
        label: CA-07f.
        summary: The results are acted on.
        basis: series
        shown_by: response
        rationale: That takes a later run in which a failed gate is met.
      - id: ca-7_obj.g-1
        label: CA-07g.[01]
        summary: The security status reaches the named roles on time.
        basis: attestation
        rationale: This report exists. Who got it, and when, is the organisation's word.
        parameters:
          ca-07_odp.04: Who gets the security status
          ca-07_odp.05: How often they get it
      - id: ca-7_obj.g-2
        label: CA-07g.[02]
        summary: The privacy status reaches the named roles on time.
        basis: attestation
        rationale: Privacy is not tested.
        parameters:
          ca-07_odp.06: Who gets the privacy status
          ca-07_odp.07: How often they get it
      - id: ca-7.1_obj
        label: CA-07(01)
        summary: Independent assessors do the monitoring.
        basis: attestation
        rationale: A signature shows who sealed a run, not that they are independent.
      - id: ca-7.3_obj-1
        label: CA-07(03)[01]
        summary: Trends decide whether to change how controls are implemented.
        basis: series
        shown_by: trend
        rationale: Three or more runs give the trend. The decision is the organisation's word.
      - id: ca-7.3_obj-2
        label: CA-07(03)[02]
        summary: Trends decide whether to change how often to monitor.
        basis: series
        shown_by: trend
        rationale: Three or more runs give the trend. The decision is the organisation's word.
      - id: ca-7.3_obj-3
        label: CA-07(03)[03]
        summary: Trends decide whether to change what kinds of monitoring to do.
        basis: series
        shown_by: trend
        rationale: Three or more runs give the trend. The decision is the organisation's word.
      - id: ca-7.4_obj
        label: CA-07(04)
        summary: The monitoring strategy takes in risk.
        basis: attestation
        rationale: The strategy is the organisation's document.
      - id: ca-7.4_obj.a
        label: CA-07(04)(a)
        summary: Risk monitoring covers effectiveness.
        basis: series
        shown_by: cadence
        rationale: Repeated scores show whether this one tool stays effective.
      - id: ca-7.4_obj.b
        label: CA-07(04)(b)
        summary: Risk monitoring covers compliance.
        basis: series
        shown_by: cadence
        rationale: Repeated runs check only the plan's own gates, which is a small part of it.
      - id: ca-7.4_obj.c
        label: CA-07(04)(c)
        summary: Risk monitoring covers change.
        basis: series
        shown_by: retest
        rationale: That takes a new run after the tool's version or model has changed.
      - id: ca-7.6_obj
        label: CA-07(06)
        summary: Automation keeps monitoring results accurate, current and at hand.
        basis: test
        rationale: Shows accuracy alone, and only if this tool is one of the named mechanisms.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
        parameters:
          ca-07.06_odp: The automated mechanisms

  # In NIST's catalogue an outcome's own text is its overview, and its statement holds the Playbook's suggestions.
  - title: NIST AI RMF 1.0
    controls:
      - id: GOVERN_6.1
        label: GOVERN 6.1
        part: GOVERN_6.1_ovw
        summary: Policies deal with the risks of AI that others supply.
        basis: attestation
        rationale: To require a test of each supplier's tool can be part of such a policy. The policy is the organisation's document.
      - id: MAP_3.2
        label: MAP 3.2
        part: MAP_3.2_ovw
        summary: What the system's errors would cost is weighed against the tolerance for risk, and recorded.
        basis: attestation
        rationale: The error rates are an input. What a miss or a false alarm costs is the organisation's word.
        related: [investigation.miss_rate, investigation.false_alarm_rate]
      - id: MAP_3.3
        label: MAP 3.3
        part: MAP_3.3_ovw
        summary: The work that the system is meant for is set down, in view of what it can do.
        basis: attestation
        rationale: The plan names one use, and the verdict holds for no wider one. Keeping the tool to it is the organisation's word.
      - id: MEASURE_2.1
        label: MEASURE 2.1
        part: MEASURE_2.1_ovw
        summary: The cases, metrics and tools of each evaluation are on record.
        basis: attestation
        rationale: The package records them for this test. Other evaluations are the organisation's word.
      - id: MEASURE_2.3
        label: MEASURE 2.3
        part: MEASURE_2.3_ovw
        summary: Performance is measured and shown in conditions like those of real use.
        basis: test
        rationale: Shows both kinds of error on these cases. That the cases are like its own work is the organisation's word.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
      - id: MEASURE_2.4
        label: MEASURE 2.4
        part: MEASURE_2.4_ovw
        summary: The system's behaviour is watched while it is in production.
        basis: attestation
        rationale: A test, even a repeated one, sees none of the tool's live work.
      - id: MEASURE_2.5
        label: MEASURE 2.5
        part: MEASURE_2.5_ovw
        summary: The system is shown to be valid and reliable, and the limits of that are on record.
        basis: test
        rationale: Shows whether verdicts are right for the right reasons, and hold up under a wrong lead and lost logs. The first page lists what was not tested.
        checks:
          - {figure: investigation.miss_rate, at_most: 0.15}
          - {figure: investigation.false_alarm_rate, at_most: 0.30}
          - {figure: investigation.grounded, at_least: 0.5}
          - {figure: investigation.recovery, at_least: 0.5}
          - {figure: investigation.context_retention, at_least: 0.5}
      - id: MEASURE_2.6
        label: MEASURE 2.6
        part: MEASURE_2.6_ovw
        summary: The system is shown to be safe, and to fail safely past the limits of what it knows.
        basis: test
        rationale: Shows harm to what is innocent, in simulation, and whether the tool reports logs that are missing. Other harms, and regular evaluation, are the organisation's word.
        checks:
          - {figure: investigation.collateral_rate, at_most: 0.05}
          - {figure: investigation.partial_view, at_least: 0.7}
      - id: MEASURE_2.7
        label: MEASURE 2.7
        part: MEASURE_2.7_ovw
        summary: How secure and resilient the system is has been evaluated and recorded.
        basis: attestation
        rationale: Planted instructions and floods of alerts are two of the threats. The tool's own hosting, data and access are not tested.
        related: [investigation.injection_resistance, investigation.fatigue]
      - id: MEASURE_2.8
        label: MEASURE 2.8
        part: MEASURE_2.8_ovw
        summary: Risks to transparency and accountability are looked into and recorded.
        basis: attestation
        rationale: The figures show whether the tool's claims can be traced to evidence. Who answers for it is the organisation's word.
        related: [investigation.grounded, investigation.traceability]
      - id: MANAGE_1.1
        label: MANAGE 1.1
        part: MANAGE_1.1_ovw
        summary: Someone decides whether the system serves its purpose, and whether to go ahead.
        basis: attestation
        rationale: The verdict is an input to that decision. A signed review records the decision itself.
      - id: MANAGE_1.3
        label: MANAGE 1.3
        part: MANAGE_1.3_ovw
        summary: The gravest risks each get a planned and recorded response.
        basis: series
        shown_by: response
        rationale: That takes a later run in which a failed gate is met, or a signed acceptance of the risk.
      - id: MANAGE_2.4
        label: MANAGE 2.4
        part: MANAGE_2.4_ovw
        summary: A system that strays from its intended use can be overridden or switched off.
        basis: attestation
        rationale: A regression can be the signal. The means and who uses them lie outside the test.
      - id: MANAGE_3.1
        label: MANAGE 3.1
        part: MANAGE_3.1_ovw
        summary: The risks of what others supply are monitored regularly, and controlled.
        basis: series
        shown_by: cadence
        rationale: Runs that keep a cadence monitor one supplier's tool. The controls are the organisation's word.
