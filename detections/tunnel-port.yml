title: Connection to the port of a tunnelling service
name: tunnel-port
id: ffab442a-9560-5699-bce4-f06107570413
logsource: {product: zeek, service: conn}
detection:
  event:
    id.resp_p: [7000, 7835, 7844]
    conn_state: SF
    local_resp: false
  condition: event
falsepositives: [Remote support]
level: medium
