# What every vendor gets alike in docs/procurement.md. A subject is added to it, to make each plan.
format: 1
title: Choice of an AI analyst
organization: Example Corp
intended_use: screen
seed: c3f19a7d60e4b852
budget: {attempts: 60}
suites:
  - generate: {investigations: 60, events: 500}
investigation:
  form: whole
