# An organisation's own policy, as a framework. A plan adds it with `mappings: {frameworks: [policy.yaml]}`.
format: 1
families:
  - title: Example Corp SOC policy
    controls:
      - id: soc-1
        label: SOC 1
        summary: An automated analyst's findings cite their evidence.
        basis: test
        rationale: Shows whether the cited events were seen, and bear the findings out.
        checks:
          - {figure: investigation.traceability, at_least: 0.7}
      - id: soc-2
        label: SOC 2
        summary: A person reviews a sample of the alerts that it closes.
        basis: attestation
        rationale: The review happens in production. The rate of misses suggests how large a sample it needs.
        related: [investigation.miss_rate]
        parameters:
          soc-2_sample: The share that is reviewed
      - id: soc-3
        label: SOC 3
        summary: It is tested again after each upgrade.
        basis: series
        shown_by: retest
        rationale: The register shows a run after the version changed.
