# How a run bears on NIST CSF 2.0 and on the SP 800-53A determination statements of CA-7 and IR-4.
# Ids and labels are NIST's. The summaries, the links and the limits are ours: NIST does not tie GV.OV-01 to CA-7 or IR-4.
#
# basis: test         the run's figures show the tool's share; every check must be met for `supported`
#        series       only repeated runs could show it, so one run leaves it not assessed
#        attestation  only the organisation can vouch for it
# FIRST stands for the plan's first strategy.
format: 1
families:
  - title: NIST CSF 2.0, Oversight
    controls:
      - id: GV.OV-01
        label: GV.OV-01
        summary: Leaders review what their risk strategy achieved, and adjust it.
        basis: attestation
        rationale: This report is an input to that review. Only a record of the review is evidence of it.

  - title: NIST SP 800-53 IR-4, Incident Handling
    controls:
      - id: ir-4_obj.a-1
        label: IR-04a.[01]
        summary: Incident handling follows the response plan.
        basis: attestation
        rationale: The test does not know the organisation's plan.
      - id: ir-4_obj.a-2
        label: IR-04a.[02]
        summary: Handling covers preparation.
        basis: attestation
        rationale: Preparation is the organisation's work, before any incident.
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
      - id: ir-4_obj.d-2
        label: IR-04d.[02]
        summary: Handling is equally intense across the organisation.
        basis: attestation
        rationale: One tool's test says nothing of other teams.
      - id: ir-4_obj.d-3
        label: IR-04d.[03]
        summary: Handling has a like scope across the organisation.
        basis: attestation
        rationale: One tool's test says nothing of other teams.
      - id: ir-4_obj.d-4
        label: IR-04d.[04]
        summary: Handling gives like, predictable results across the organisation.
        basis: attestation
        rationale: Repeated trials show only how steady this one tool is.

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
      - id: ca-7_obj.b-1
        label: CA-07b.[01]
        summary: How often to monitor is set.
        basis: attestation
        rationale: The organisation chooses the frequency.
      - id: ca-7_obj.b-2
        label: CA-07b.[02]
        summary: How often to assess controls is set.
        basis: attestation
        rationale: The organisation chooses the frequency.
      - id: ca-7_obj.c
        label: CA-07c.
        summary: Controls are assessed on an ongoing basis.
        basis: series
        rationale: One run is never evidence of ongoing assessment.
      - id: ca-7_obj.d
        label: CA-07d.
        summary: The metrics are monitored on an ongoing basis.
        basis: series
        rationale: This run is one point in such a history.
      - id: ca-7_obj.e
        label: CA-07e.
        summary: Results of assessing and monitoring are correlated and analysed.
        basis: series
        rationale: That takes a comparison across runs.
      - id: ca-7_obj.f
        label: CA-07f.
        summary: The results are acted on.
        basis: series
        rationale: That takes a later run in which a failed gate is met.
      - id: ca-7_obj.g-1
        label: CA-07g.[01]
        summary: The security status reaches the named roles on time.
        basis: attestation
        rationale: This report exists. Who got it, and when, is the organisation's word.
      - id: ca-7_obj.g-2
        label: CA-07g.[02]
        summary: The privacy status reaches the named roles on time.
        basis: attestation
        rationale: Privacy is not tested.
