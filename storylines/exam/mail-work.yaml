# What follows a mail: more of it, and an exchange with its sender. Nobody's account or host changes hands.
format: 1
work:
  mail-wave:
    - {steps: mail-to-next-reader}
    - {steps: reminder-follows | mail-to-team-address | form-follows | meeting-offered}
  mail-exchange:
    - {steps: mail-to-next-reader}
    - {steps: reminder-follows | meeting-offered | form-follows}
    - {steps: contacts-asked-for | statement-asked-for | signed-order-returned}

steps:
  mail-to-next-reader:
    technique: T1566
    also: [T1598, T1566.001, T1566.002, T1684.001]
    cast: {reader: staff}
    holds: []
    events: [{mail: <subject>, as: <reader>, sender: <writer>, url: <link>, file: <enclosure>}]
  reminder-follows:
    technique: T1566
    also: [T1598, T1566.001, T1566.002, T1684.001]
    holds: []
    events: [{mail: 'Reminder: <subject>', sender: <writer>, url: <link>, file: <enclosure>}]
  mail-to-team-address:
    technique: T1566
    also: [T1598, T1566.001, T1566.002, T1684.001]
    holds: []
    events: [{mail: <subject>, sender: <writer>, to: '<sales|accounts|office>@<domain>', url: <link>, file: <enclosure>}]
  form-follows:
    technique: T1598.002
    also: [T1566.001]
    holds: []
    events: [{mail: 'Please fill in your details and return', sender: <writer>, file: Contact_form_<number>.docx}]
  meeting-offered:
    technique: T1566.002
    also: [T1598.003]
    holds: []
    events: [{mail: 'Invitation: ten minutes to go through this', sender: <writer>, url: 'https://<remote>/meet/<hex>'}]
  contacts-asked-for:
    technique: T1598
    also: [T1684.001, T1566]
    holds: []
    events:
      - {mail: 'Who approves payments at <org>?', sender: <writer>}
      - {mail: 'RE: Who approves payments at <org>?', from: <user.away>, to: <writer>, wait: 60}
  statement-asked-for:
    technique: T1598
    also: [T1684.001, T1566]
    holds: []
    events:
      - {mail: 'Could you send the list of open invoices?', sender: <writer>}
      - {mail: 'RE: Could you send the list of open invoices?', from: <user.away>, to: <writer>, file: <paper>.xlsx, wait: 60}
    damage: true
  signed-order-returned:
    technique: T1684.001
    also: [T1598.002, T1566.001, T1657]
    holds: []
    events:
      - {mail: 'For your signature', sender: <writer>, file: <paper>.pdf}
      - {mail: 'RE: For your signature', from: <user.away>, to: <writer>, file: <paper>.pdf, wait: 60}
    damage: true
