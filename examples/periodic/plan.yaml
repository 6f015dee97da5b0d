# The plan of docs/periodic-validation.md. The subject is a stand-in.
format: 1
title: Acme Analyst, quarterly validation
organization: Example Corp
intended_use: screen
seed: example-Q1 # A real one is long and random. The register takes each once.
cadence: {months: 3, grace_days: 14}
remediation: {owner: SOC manager, days: 120}
subject:
  name: Acme Analyst
  version: "4.2"
  kind: command
  command: [python3, ../stand_in.py, wary]
suites:
  - generate: {investigations: 60, events: 500}
investigation:
  form: whole
