{
  "format": 1,
  "title": "Waiting for answers",
  "organization": "Example Corp",
  "intended_use": "screen",
  "seed": "4c1d7e02b95a8f36",
  "concurrency": 1,
  "subject": {
    "name": "Web product",
    "kind": "offline"
  },
  "suites": [
    {
      "path": "suite"
    }
  ]
}
