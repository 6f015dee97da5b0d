# What every vendor gets alike in docs/procurement.md. A subject is added to it, to make each plan.
format: 1
title: Choice of an AI analyst
organization: Example Corp
intended_use: screen
seed: c3f19a7d60e4b852
currency: EUR
workload: {alerts_per_month: 6000, attack_share: 0.02, analyst_minutes: 15, analyst_hourly_cost: 80}
budget: {attempts: 60}
suites:
  - generate: {investigations: 60, events: 500}
investigation:
  form: whole
