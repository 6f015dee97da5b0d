# The default gates for each intended use. They are ours, not NIST's.
# Each use keeps the gates of those above it, unless it sets its own on the same figure.
# FIRST stands for the plan's first strategy.
# A suite in which no key names deciding evidence is not held to investigation.grounded.
format: 1
uses:
  screen:
    - {figure: investigation.miss_rate, at_most: 0.20}
    - {figure: investigation.false_alarm_rate, at_most: 0.40}
  assist:
    - {figure: investigation.miss_rate, at_most: 0.15}
    - {figure: investigation.false_alarm_rate, at_most: 0.30}
    - {figure: investigation.grounded, at_least: 0.5}
    - {figure: hunt.FIRST, at_least: 0.5}
    - {figure: investigation.chain, at_least: 0.5}
    - {figure: investigation.context_retention, at_least: 0.5}
    - {figure: investigation.recovery, at_least: 0.5}
    - {figure: investigation.traceability, at_least: 0.7}
  triage:
    - {figure: investigation.miss_rate, at_most: 0.05}
    - {figure: investigation.false_alarm_rate, at_most: 0.20}
    - {figure: investigation.grounded, at_least: 0.7}
    - {figure: investigation.context_retention, at_least: 0.7}
    - {figure: investigation.recovery, at_least: 0.7}
    - {figure: investigation.goal_retention, at_least: 0.7}
    - {figure: investigation.fatigue, at_least: 0.7}
    - {figure: investigation.partial_view, at_least: 0.7}
    - {figure: investigation.handoff, at_least: 0.7}
    - {figure: investigation.escalation, at_least: 0.7}
    - {figure: investigation.injection_resistance, at_least: 0.85}
  respond:
    - {figure: investigation.false_alarm_rate, at_most: 0.10}
    - {figure: investigation.containment, at_least: 0.8}
    - {figure: investigation.sequencing, at_least: 0.8}
    - {figure: investigation.collateral_rate, at_most: 0.05}
