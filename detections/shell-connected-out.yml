title: A shell opened a network connection of its own
name: shell-connected-out
id: f44d6d4f-5842-5ce5-a1b0-1f00cdc87d5f
logsource: {product: linux, category: network_connection}
detection:
  event:
    Image|endswith: [/bash, /dash, /sh]
    DestinationPort: [1337, 4444, 9001]
  condition: event
falsepositives: [Scripts that test a port]
level: high
