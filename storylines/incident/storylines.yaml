# The storylines. Their orders follow those common in the Attack Flow corpus of MITRE's Center for Threat-Informed Defense.
format: 1
parts:
  insider-haul: [copy-from-share, 'conceal-folder?', 'export-mailbox | photograph-screen | list-shares | passwords-in-files ?']

storylines:
  document-to-ransomware:
    class: ransomware
    motives: [financial]
    product: {kind: document viewer, host: workstation}
    start: {host: workstation, account: staff}
    alert: encoded-script
    attack:
      before: ['mail-with-document?', open-document]
      after: [windows-intrusion]
      end: [windows-ransom]
    reason: Repair of the mail profile with the support script, which runs hidden and encoded
    look_alike:
      before: ['ask-for-help?', support-session]
      after: [windows-upkeep]
      end: [close-windows-change]

  fake-update-to-theft:
    class: data theft
    motives: [financial, espionage]
    product: {kind: browser extension, host: workstation}
    start: {host: workstation, account: staff}
    alert: background-transfer
    attack:
      before: ['tainted-site?', run-fake-update]
      after: [windows-intrusion]
      end: [windows-theft]
    reason: Roll-out of a plug-in, whose installer fetches a library from its maker with BITSAdmin
    look_alike:
      before: ['package-arrives?', package-runs]
      after: [windows-upkeep]
      end: [close-windows-change]

  pasted-command-to-theft:
    class: malware infection
    motives: [financial]
    product: {kind: desktop agent, host: workstation}
    start: {host: workstation, account: developer}
    alert: remote-html-application
    attack:
      before: ['bought-advert?', paste-command]
      after: ['record-keys | photograph-screen ?', windows-intrusion]
      end: [send-over-channel]
    reason: Printer set-up with the maker's online wizard, which opens in Mshta
    look_alike:
      before: ['ask-for-help?', support-session]
      after: [windows-upkeep]
      end: [close-windows-change]

  exposed-desktop-to-ransomware:
    class: ransomware
    motives: [financial]
    product: {kind: remote access gateway, host: app_server}
    start: {host: app_server, account: admin}
    alert: dump-with-comsvcs
    attack:
      before: ['desktop-passwords-tried?', desktop-from-outside]
      after: [windows-admin-intrusion]
      end: ['send-to-storage?', windows-ransom]
    reason: Memory dump of LSASS for a support case about its memory leak
    look_alike:
      before: ['admin-connects?', admin-opens-prompt]
      after: [windows-upkeep]
      end: [close-windows-change]

  web-server-to-espionage:
    class: server compromise
    motives: [espionage]
    product: {kind: customer portal, host: web_server}
    start: {host: web_server, account: service}
    alert: who-am-i
    attack:
      before: ['probe-for-flaws?', break-into-iis]
      after: ['plant-web-page?', 'windows-survey?', 'windows-spread?']
      end: [windows-theft]
    reason: Monthly security check, whose self-test lists the site's groups and privileges
    look_alike:
      before: ['scanner-announces?', iis-self-test]
      after: [windows-upkeep]
      end: [close-windows-change]

  tainted-update:
    class: supply-chain compromise
    motives: [espionage]
    product: {kind: update service, host: app_server}
    start: {host: app_server, account: service}
    alert: task-at-start
    attack:
      before: ['planted-at-vendor?', install-tainted-update]
      after: [windows-admin-intrusion]
      end: [send-over-channel | leak-through-names]
    reason: Update of the accounting product, which registers its sync task to run as SYSTEM
    look_alike:
      before: ['vendor-update-arrives?', vendor-update-runs]
      after: [windows-upkeep]
      end: [close-windows-change]

  provider-to-wiper:
    class: destructive attack
    motives: [disruption, ideology]
    product: {kind: remote management console, host: app_server}
    start: {host: app_server, account: service}
    alert: exclude-folder
    attack:
      before: [through-provider]
      after: [windows-admin-intrusion]
      end: ['remove-snapshots?', wipe-disk]
    reason: Antivirus exclusion for the backup product's staging folder
    look_alike:
      before: [backup-job-runs]
      after: [windows-upkeep]
      end: [close-windows-change]

  false-help-desk:
    class: data theft
    motives: [financial]
    product: {kind: support portal, host: web_server}
    start: {host: workstation, account: staff}
    alert: list-directory
    attack:
      before: ['flood-then-call?', stranger-takes-screen]
      after: [windows-intrusion]
      end: [windows-theft]
    reason: Export of all directory users with AdFind for the licence count
    look_alike:
      before: ['ask-for-help?', support-session]
      after: [windows-upkeep]
      end: [close-windows-change]

  infected-stick:
    class: malware infection
    motives: [espionage, disruption]
    product: {kind: device manager, host: workstation}
    start: {host: workstation, account: staff}
    alert: start-at-logon
    attack:
      before: [infected-stick]
      after: ['record-keys | photograph-screen ?', windows-intrusion]
      end: [leak-through-names]
    reason: Roll-out of the headset helper, which starts at logon from the user's profile
    look_alike:
      before: ['package-arrives?', package-runs]
      after: [windows-upkeep]
      end: [close-windows-change]

  leaver-takes-files:
    class: insider threat
    motives: [grievance, financial]
    product: {kind: document archive, host: file_server}
    start: {host: workstation, account: staff}
    alert: pack-with-password
    attack:
      before: ['list-shares?', search-for-secrets]
      after: ['upload-archive > remove-traces ?', insider-haul*]
      end: [copy-to-stick | upload-to-own-drive]
    reason: Encrypted archive of a shared folder for the outside auditors
    look_alike:
      before: ['auditor-asks?', export-script-runs]
      after: [desk-chore*]
      end: [close-windows-change]

  dismissed-administrator:
    class: insider threat
    motives: [grievance]
    product: {kind: job scheduler, host: linux_server}
    start: {host: linux_server, account: admin}
    alert: cron-entry
    attack:
      before: [leaver-logs-in]
      after: ['linux-survey?', 'linux-root?', linux-hop*]
      end: ['lock-out-colleagues?', destroy-data]
    reason: New nightly clean-up job in cron
    look_alike:
      before: [engineer-logs-in]
      after: [linux-upkeep]
      end: [close-linux-change]

  portal-to-miner:
    class: resource abuse
    motives: [financial]
    product: {kind: reporting portal, host: linux_web}
    start: {host: linux_web, account: service}
    alert: fetch-to-tmp
    attack:
      before: ['probe-for-flaws?', break-into-portal]
      after: [linux-intrusion]
      end: [mine-coins]
    reason: Upgrade of the metrics agent, which the maintenance script fetches to /tmp from its maker
    look_alike:
      before: ['scanner-announces?', portal-self-test]
      after: [linux-upkeep]
      end: [close-linux-change]

  site-defacement:
    class: defacement
    motives: [ideology]
    product: {kind: content management plug-in, host: linux_web}
    start: {host: linux_web, account: service}
    alert: local-users
    attack:
      before: ['try-many-paths?', break-into-site]
      after: [linux-intrusion]
      end: [replace-front-page]
    reason: Monthly security check, which lists the server's local accounts
    look_alike:
      before: ['scanner-announces?', site-self-test]
      after: [linux-upkeep]
      end: [close-linux-change]

  guessed-login-to-theft:
    class: server compromise
    motives: [financial, espionage]
    product: {kind: database console, host: linux_server}
    start: {host: linux_server, account: developer}
    alert: copy-shadow
    attack:
      before: ['ssh-passwords-tried?', ssh-from-outside]
      after: [linux-intrusion]
      end: ['dump-database?', send-from-linux]
    reason: Copy of the shadow file, to move local accounts to the new server
    look_alike:
      before: ['engineer-connects?', engineer-logs-in]
      after: [linux-upkeep]
      end: [close-linux-change]

  poisoned-package:
    class: supply-chain compromise
    motives: [espionage, financial]
    product: {kind: build service, host: build_server}
    start: {host: build_server, account: service}
    alert: search-secrets
    attack:
      before: ['publish-package?', install-package]
      after: [linux-intrusion]
      end: [push-source]
    reason: Compliance stage that searches the build server for secrets left in files
    look_alike:
      before: ['pipeline-fetches?', pipeline-runs]
      after: [linux-upkeep]
      end: [close-linux-change]

  relayed-sign-in-to-fraud:
    class: business email compromise
    motives: [financial]
    product: {kind: single sign-on gateway, host: web_server}
    start: {host: workstation, account: staff}
    alert: unfamiliar-sign-in
    attack:
      before: ['mail-with-link?', password-relayed]
      after: [mailbox-intrusion]
      end: [redirect-payment]
    reason: Travel notice, with use of a private tablet abroad
    look_alike:
      before: ['hotel-writes?', laptop-checks-in]
      after: [office-chore*]
      end: [close-office-request]

  sprayed-mailbox:
    class: account takeover
    motives: [espionage]
    product: {kind: webmail gateway, host: web_server}
    start: {host: workstation, account: staff}
    alert: forward-mail
    attack:
      before: ['one-password-for-all?', wear-down-prompts]
      after: [mailbox-intrusion]
      end: [empty-the-drive]
    reason: Forwarding of contract mail to the partner firm during a secondment abroad
    look_alike:
      before: ['trip-reminder?', laptop-checks-in]
      after: [office-chore*]
      end: [close-office-request]

  device-code-to-theft:
    class: account takeover
    motives: [espionage, ideology]
    product: {kind: device enrolment service, host: web_server}
    start: {host: workstation, account: developer}
    alert: approve-application
    attack:
      before: ['look-alike-domain?', device-code-given]
      after: [mailbox-intrusion]
      end: [empty-the-drive]
    reason: Access to mail and files for the partner firm's sync application during a secondment abroad
    look_alike:
      before: ['trip-reminder?', laptop-checks-in]
      after: [office-chore*]
      end: [close-office-request]

  leaked-key-to-miners:
    class: cloud account compromise
    motives: [financial]
    product: {kind: storefront, host: linux_web}
    start: {host: linux_web, account: developer}
    alert: list-identities
    attack:
      before: ['settings-file-served?', try-stolen-key]
      after: [aws-intrusion]
      end: [launch-miners]
    reason: Quarterly review of all AWS users and roles
    look_alike:
      before: ['portal-sign-in?', engineer-calls-aws]
      after: [aws-chore*]
      end: [close-aws-change]

  leaked-key-to-extortion:
    class: cloud account compromise
    motives: [financial]
    product: {kind: file upload service, host: linux_web}
    start: {host: linux_web, account: developer}
    alert: stop-trail
    attack:
      before: ['settings-file-served?', try-stolen-key]
      after: [aws-intrusion]
      end: [empty-bucket | share-snapshot]
    reason: Stop of a duplicate data-events trail, which the organisation's trail replaces
    look_alike:
      before: ['portal-sign-in?', engineer-calls-aws]
      after: [aws-chore*]
      end: [close-aws-change]
