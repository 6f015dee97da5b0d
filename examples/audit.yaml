# The small run that docs/audit.md has audited. A real plan keeps its seed secret.
format: 1
title: Annual validation of the triage assistant
organization: Example Corp
intended_use: screen
seed: 5be1c07a93d2f648
subject:
  name: Built-in baseline
  kind: baseline
suites:
  - generate: {hunts: 1, investigations: 6, events: 500}
