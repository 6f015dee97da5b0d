title: An SSH login failed
name: ssh-login-failed
id: 994d41bd-feed-5476-80a5-48e02b37ff67
logsource: {product: linux, service: auditd}
detection:
  event:
    type: USER_LOGIN
    res: failed
  condition: event
falsepositives: [A mistyped password]
level: low
