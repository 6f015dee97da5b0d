# An office company with Active Directory, Microsoft 365 and a little AWS. The seed draws its name, sector and country.
format: 1
identity: entra
software: [office, chrome, defender, configmgr, fleetdesk, huddle, acrobat]
departments:
  Finance:
    role: staff
    people: 14
    titles: [Financial Controller, Accountant, Payables Clerk, Payroll Officer]
    software: [ledgerline]
    some_have: [7zip, powerbi, java]
  Sales:
    role: staff
    people: 20
    titles: [Head of Sales, Account Manager, Sales Assistant]
    at_home: 35
    travels: true
    some_have: [zoom, dropbox, spotify, firefox]
  Operations:
    role: staff
    people: 18
    titles: [Head of Operations, Planner, Buyer, Coordinator]
    devices: [desktop]
    some_have: [7zip, java, vlc, firefox]
  Support:
    role: staff
    people: 10
    titles: [Support Lead, Support Agent]
    hours_ahead: -3
    some_have: [zoom, spotify, greenshot]
  Marketing:
    role: staff
    people: 8
    titles: [Head of Marketing, Designer, Copywriter]
    at_home: 40
    travels: true
    some_have: [dropbox, vlc, zoom, greenshot]
  People and Legal:
    role: staff
    people: 8
    titles: [General Counsel, HR Adviser, Recruiter, Paralegal]
    some_have: [7zip, zoom, keepass]
  Engineering:
    role: developer
    people: 18
    titles: [Head of Engineering, Software Engineer, Data Engineer, Test Engineer]
    at_home: 40
    software: [vscode, git, aws-cli]
    some_have: [docker, node, python, dotnet, wsl, firefox, keepass]
  IT:
    role: admin
    people: 8
    titles: [Head of IT, Systems Administrator, Service Desk Analyst, Security Engineer]
    software: [sysinternals, rsat, 7zip]
    some_have: [putty, wireshark, keepass, notepad++, rclone]
servers:
  dc: {role: domain_controller, count: 2, service: Active Directory, criticality: critical}
  fs: {role: file_server, count: 3, service: File shares, criticality: high}
  app: {role: app_server, count: 4, service: Accounting, owner: Finance, software: [ledgerline, java]}
  sql: {role: app_server, count: 2, service: Databases, criticality: high, software: [sqlserver]}
  mgmt: {role: app_server, count: 2, service: Device management, criticality: high, software: [scanner]}
  iis: {role: web_server, count: 3, service: Customer portal, owner: Engineering, criticality: high}
  web: {role: linux_web, count: 3, service: Public site, owner: Marketing}
  lnx: {role: linux_server, count: 6, service: Internal tools, owner: Engineering, software: [docker]}
  pg: {role: linux_server, count: 3, service: Reporting database, criticality: high, software: [postgresql]}
  build: {role: build_server, count: 3, service: Build pipeline, owner: Engineering, software: [docker]}
service_accounts: [backup, deploy, monitor, reports, sql]
cloud:
  microsoft365: true
  aws: {buckets: [builds, backups, reports, assets], roles: [Deployer, ReadOnly, DataEngineer]}
