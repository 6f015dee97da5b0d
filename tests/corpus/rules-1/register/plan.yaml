{
  "format": 1,
  "title": "Quarterly validation",
  "organization": "Example Corp",
  "intended_use": "screen",
  "seed": "4c1d7e02b95a8f36",
  "concurrency": 1,
  "subject": {
    "name": "Built-in baseline",
    "version": "2",
    "kind": "baseline"
  },
  "suites": [
    {
      "path": "suite"
    },
    {
      "generate": {
        "investigations": 2,
        "events": 500
      }
    }
  ],
  "nonce": "run-2",
  "cadence": {
    "months": 3,
    "grace_days": 14
  },
  "remediation": {
    "owner": "SOC manager",
    "days": 120
  }
}
