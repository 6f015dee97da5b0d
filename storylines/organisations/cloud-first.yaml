# A software company that works mostly from home, on Okta and AWS, with no domain controller and no Windows server.
format: 1
identity: okta
software: [office, chrome, defender, fleetdesk, huddle, zoom]
departments:
  Engineering:
    role: developer
    people: 40
    titles: [Head of Engineering, Software Engineer, Data Engineer, Site Reliability Engineer]
    at_home: 70
    software: [vscode, git, aws-cli]
    some_have: [docker, node, python, dotnet, wsl, firefox, spotify]
  Platform:
    role: developer
    people: 10
    titles: [Platform Lead, Platform Engineer]
    hours_ahead: 3
    at_home: 90
    software: [vscode, git, aws-cli, docker]
    some_have: [python, wsl, keepass]
  Sales:
    role: staff
    people: 22
    titles: [Head of Sales, Account Executive, Customer Success Manager]
    at_home: 60
    travels: true
    some_have: [dropbox, spotify, acrobat]
  Product:
    role: staff
    people: 14
    titles: [Head of Product, Product Manager, Designer]
    at_home: 60
    some_have: [greenshot, vlc, firefox]
  Finance and People:
    role: staff
    people: 12
    titles: [Head of Finance, Accountant, Recruiter]
    at_home: 40
    software: [acrobat]
    some_have: [powerbi, 7zip]
  IT:
    role: admin
    people: 6
    titles: [Head of IT, IT Engineer, Security Engineer]
    at_home: 50
    software: [sysinternals, aws-cli, 7zip]
    some_have: [putty, wireshark, keepass, rclone]
servers:
  api: {role: linux_web, count: 8, service: Product, owner: Engineering, criticality: critical}
  work: {role: linux_server, count: 8, service: Job workers, owner: Platform, software: [docker]}
  pg: {role: linux_server, count: 4, service: Databases, owner: Platform, criticality: critical, software: [postgresql]}
  ci: {role: build_server, count: 5, service: Build pipeline, owner: Platform, criticality: high, software: [docker]}
service_accounts: [backup, deploy, monitor, terraform]
cloud:
  microsoft365: true
  aws: {buckets: [builds, backups, uploads, state, events], roles: [Deployer, ReadOnly, DataEngineer, PlatformOps]}
