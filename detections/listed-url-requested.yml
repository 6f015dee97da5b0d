title: A request matched the threat feed
name: listed-url-requested
id: bb5d3570-6f50-5fb9-ac3b-d57e76971101
logsource: {category: proxy}
detection:
  event:
    cs-categories|startswith: Malicious
    sc-filter-result: OBSERVED
  condition: event
falsepositives: [Stale listings and shared platforms]
level: high
