title: Requests for well-known weak paths
name: weak-paths-requested
id: ecfd984b-3b05-56b1-be25-75fa161537bf
logsource: {category: webserver}
detection:
  event:
    sc-status: 404
    cs-uri-stem|endswith: [/wp-login.php, /.env, /admin, /phpmyadmin, /.git/HEAD]
  condition: event
falsepositives: [The internet's scanners]
level: low
