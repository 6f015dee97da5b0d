title: The proxy blocked the download of a script
name: script-download-blocked
id: c0bda5e2-2999-5d72-ad13-866ab35af31e
logsource: {category: proxy}
detection:
  event:
    sc-filter-result: DENIED
    c-uri-extension: [py, ps1, sh, vbs, hta]
  condition: event
falsepositives: [Agents that update themselves]
level: low
