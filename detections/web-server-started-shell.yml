title: A web server started a shell
name: web-server-started-shell
id: 6a369618-92eb-5265-8264-d9185a4959ea
logsource: {product: linux, category: process_creation}
detection:
  event:
    ParentImage|contains: [/java, /php-fpm, /nginx, /apache2]
    Image|endswith: [/sh, /bash, /dash]
    User: www-data
  condition: event
falsepositives: [Maintenance hooks]
level: high
