title: A machine with a factory name joined the VPN
name: vpn-unknown-machine
id: cf1c671b-23aa-5b8c-8a13-a5f64822a837
logsource: {product: huntproof, service: vpn}
detection:
  event:
    eventid: gateway-connected
    machinename|startswith: [DESKTOP-, LAPTOP-, WIN-]
  condition: event
falsepositives: ["Private computers, and suppliers' own"]
level: medium
