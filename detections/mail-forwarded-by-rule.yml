title: An inbox rule forwards mail outside the organisation
name: mail-forwarded-by-rule
id: 602b6642-8422-564b-8e6c-87ba45fa9f98
logsource: {product: m365, service: audit}
detection:
  event:
    Operation|endswith: -InboxRule
    Parameters|contains: [ForwardTo=, RedirectTo=]
  condition: event
falsepositives: [Secondments]
level: medium
