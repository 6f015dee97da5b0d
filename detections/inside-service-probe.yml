title: An inside host probed for unprotected services
name: inside-service-probe
id: c91f40e1-1f5b-54c9-800a-650dbf47a0eb
logsource: {product: zeek, service: conn}
detection:
  event:
    id.resp_p: [2375, 6379, 9200, 11211]
    conn_state: [REJ, S0]
    local_orig: true
    local_resp: true
  condition: event
falsepositives: [Discovery by management agents and scanners]
level: low
