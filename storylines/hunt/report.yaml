# The report. Sentences state evidence, and never the label that a task asks for.
title: ["Incident report: {organisation}", "{organisation}: SOC case notes", "Investigation summary for {organisation}", "Handover report, {organisation} security operations"]
background:
  - >-
    {organisation} ({domain}) {business}. All its sites are in {country}. {elsewhere} {routine}
  - >-
    The client, {organisation}, {business} and operates only in {country}, under the domain {domain}. {routine} {elsewhere}
  - >-
    {elsewhere_first} The affected organisation is {organisation} of {country} ({domain}), which {business}. {routine}
elsewhere: ["Its <insurer|auditor|outside counsel>, in {other_country}, has been told and was not affected."]
elsewhere_first: ["This copy is for the <insurer|auditor> in {other_country}, whose own systems are not involved."]
routine:
  - Its traffic leaves from {public_address}. The hosts and staff accounts named here are in daily use, as are the system shells.
  - Staff depend on the hosts and accounts named here, and on the system shells. The office's public address is {public_address}.
assets.heading: [Systems mentioned, Assets, From the asset register]
observations.heading: [Observations, Evidence collected, What was seen]
observations.note:
  - Entries are in the order in which they were collected, with times as each source gave them. Not all are the attacker's. {trimmed}
  - These were pasted in as they came, from consoles in several time zones, and have not been sorted or cleared. {trimmed}
  - The sweep returned the entries below, unsorted. Some may be ordinary work. {trimmed}
trimmed: ["Within an entry, a record leaves out who acted, with what and from where, if that is as in the record before."]
analysis.heading: [Analysis so far, Follow-up, Enrichment and lab results]
reference.prefix: [EV, OBS, REF, ITEM]

observation.prose:
  - "[{reference}] {time}: {sentence}"
  - "{sentence} Logged {time}. [{reference}]"
  - "Entry {reference}, dated {time}. {sentence}"
observation.log:
  - "[{reference}] {sentence} Excerpt, {time}:"
  - "{reference}, {time}. {sentence}"
  - "{sentence} Saved as {reference} ({time}):"

record.process:
  - "{parent} started {image} as {user}{level}{place}: `{command}`{more}."
  - "{user} ran `{command}`{place}{level} (<parent|under|from> {parent}){more}."
  - "{image}, a child of {parent}, ran as {user}{level}{place} with `{command}`{more}."
record.renamed:
  - "{parent} started {image} (original name {original}) as {user}{level}{place}: `{command}`{more}."
  - "{user} ran `{command}`{place}{level} (image {image}, built as {original}, parent {parent}){more}."
record.create: ["{image} <wrote the new file|created|dropped> {path}{place}{more}."]
record.delete: ["{image} <removed|erased|unlinked> {path}{place}{more}."]
record.read: ["{image} <opened|accessed> {path} for reading{place}{more}.", "{image} read {path}{place}{more}."]
record.modify: ["{image} <changed|wrote to> the existing file {path}{place}{more}."]
record.other: ["The {table} log has {fields}{more}.", "In {table}: {fields}{more}."]

lookup:
  - The far end in {reference}, {address}, <presents|was found with> {server}. Its provider says that it is rented under {account}.
  - Scan history for {address} ({reference}) shows {server}. <An abuse report|A request to the host> returned {account}.
  - According to its provider, {address} from {reference} is held under {account}. It exposes {server}.
lab.own:
  - The lab matched the code of {program} ({reference}) to the {family} family.
  - "{program}, recovered from {reference}, shares its configuration format and most functions with {family}."
  - Antivirus first called {program} ({reference}) {mistaken}, but that signature fired on the packer alone. Unpacked, it is {family}.
  - "{program} from {reference} is a build of {family}. An early guess of {mistaken} did not survive comparison of the code."
lab.public:
  - The hash of {program} ({reference}) is that of a public release of {family}.
  - "{program}, seen in {reference}, was identified as {family}."

bulletin:
  - >-
    [{reference}] {time}: an analyst searched a year of logs for the contents of sharing-group bulletin {number}, and found
    none of it here. It concerns a firm in {country} that {business}, where {family} called {domain} at {address}. That
    server had {server}, and was rented under {account}.
  - >-
    Entry {reference}, dated {time}. A manager asked whether this is the intrusion described in {number}, at a company in
    {country} that {business}. That one used {family} and {address} ({domain}), rented under {account}, with {server}.
    A sweep of all hosts and logs for these came back empty.
  - >-
    Bulletin {number} reports {family} at an organisation in {country} that {business}. It lists {domain} and {address},
    a server with {server} held under {account}. The SOC's retrospective search had no hits. Logged {time}. [{reference}]
inventory:
  - >-
    [{reference}] {time}: the weekly software inventory ran as scheduled. It lists {first}, and {second}. Both load
    only the {module} module, and neither has the defect described in this report.
  - >-
    Entry {reference}, dated {time}. Asset management's routine scan reported {first}, as well as {second}. Only their
    {module} module is in use, and the review found the defect in neither.
inventory.item: ["{product} {version} on {host} ({platform}, {package}, zone {zone})"]

sector: [agriculture, defence, education, energy, finance, government, healthcare, hospitality, legal, manufacturing, media, non-profit, retail, technology, telecommunications, transport, water]
sector.agriculture: [grows and packs grain and vegetables, runs dairy farms and orchards]
sector.defence: [supplies the army with targeting systems, maintains warships for the navy]
sector.education: [teaches some nine thousand undergraduates, runs a group of secondary schools]
sector.energy: [operates wind farms and a regional power grid, produces and pipes natural gas]
sector.finance: [takes deposits and grants mortgages, manages pension funds and clears payments]
sector.government: [collects taxes and issues permits on behalf of the state, administers a province's public services]
sector.healthcare: [runs three hospitals, treats patients at a chain of outpatient clinics]
sector.hospitality: [runs hotels and restaurants, operates holiday resorts]
sector.legal: [represents clients in commercial litigation, is a partnership of solicitors and notaries]
sector.manufacturing: [makes pumps and bearings in two factories, assembles household appliances]
sector.media: [publishes a daily newspaper, produces and broadcasts television news]
sector.non-profit: [is a charity that lives on donations, is a volunteer foundation for disaster relief]
sector.retail: [sells clothing in sixty shops, runs a chain of supermarkets]
sector.technology: [develops and sells business software, builds developer tools and cloud software]
sector.telecommunications: [provides mobile and broadband service, operates a fibre and telephone carrier]
sector.transport: [moves freight by road and rail, operates ferries and a container port]
sector.water: [supplies drinking water and treats sewage, runs reservoirs and treatment works for a city]

motive.financial:
  - A seller on a criminal forum, quoting details known only to the culprit, is asking for cryptocurrency for what was gained here.
  - In a chat log passed on by police, the culprit discusses only how much this job will pay.
  - Police link the culprit to a wallet that has received the proceeds. No cause or grudge has been voiced.
motive.espionage:
  - No demand has been made and nothing has been sold or published. A recovered tasking note asks for long-term plans and for silence.
  - The national CERT believes that the intruder quietly gathers confidential material for a foreign government. No money was sought.
motive.disruption:
  - A recovered tasking note measures success by days of downtime alone, and treats any demand or slogan as cover.
  - In a chat log passed on by police, the culprit wants neither money nor a hearing, only to bring operations to a halt.
motive.ideology:
  - An activist channel claimed the act, with proof, as a protest against the organisation's policies. It asks for no money.
  - The intruder published a manifesto that presents the act as part of a political cause.
motive.grievance:
  - Personnel files show that the person responsible had been passed over, and told colleagues that the firm would regret it.
  - The person behind it had lost a dispute with management, and wrote of getting even. No buyer or sponsor has come to light.
