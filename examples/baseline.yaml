# The three example cases, through the built-in analyst.
format: 1
title: Example cases
subject:
  name: Built-in baseline
  kind: baseline
suites:
  - path: cases
hunt:
  strategies: [guided, direct, repaired, misled]
