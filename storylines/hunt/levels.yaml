# What `hard` and `expert` hunts add to the report. No claim says that it is the wrong one: another passage does.
lookup.dated: ["As recorded on {date}: {lookup}", "{lookup} That is how it stood on {date}."]
lookup.handover:
  - The provider's ledger shows that {address} passed from one customer to an unrelated one on {date}, and at no other time in two years.
  - Leases of {address} have changed only once in two years, on {date}. The provider wipes a server between customers, and knows of no tie between these two.

name.job: ["LAB{digits4}"]
value.digest: ["{hex12}"]
lab.disputed:
  - Job {job} ({date}) examined a copy of {program} from {reference}, whose digest begins {digest}, and identifies it as {family}.
  - "{program} ({reference}) is {family}, according to job {job} of {date}. The digest of its sample begins {digest}."
lab.settled:
  - The responders have hashed {program} again where it lay, on the sealed disk image. Its digest begins {digest}.
  - "Correction from the evidence store: the sample whose digest begins {wrong_digest} was mislabelled, and came from another client's case."
  - The lab has withdrawn job {wrong_job}, in which two clients' samples were swapped. Its other results stand.

hearsay:
  - The <duty manager|shift lead|service desk's supervisor> told the responders that what {reference} describes took place at {time}.
  - In the <management briefing|insurer's claim form|draft notice to the regulator>, the event in {reference} is put at {time}.
hearsay.address: ["The same account gives the outside address as {address}.", "The far end is there said to be {address}."]
hearsay.settled:
  - Entry {reference} was exported from the log itself, whose clock was checked. Other accounts of that event were passed on by word of mouth, days later.
  - Nobody who has since described the event in {reference} saw it or its records. The entry is a verified copy of those records.

stale.feed:
  - A commercial feed lists {domain} and {address} as command servers of the intruder behind {anchor}. It last confirmed them on {listed}.
  - The sharing group's profile of the intruder behind {anchor} gives {address} ({domain}) as its staging server, last seen on {listed}.
stale.settled:
  - Registration records show that {domain} lapsed, and that a maker of <printer drivers|fonts|time-sheet software> has held it and the server behind it since {lost}. Its products, which are in use here, check there for updates.
  - Since {lost}, {address} and the name that points to it have belonged to a <weather|map|spelling> service, which bought them at auction after a takedown. Software that is in use here calls it daily.
stale.entry:
  - "[{reference}] {time}: {host} connected to {domain} ({address}) on port 443, and the watch list raised an alert."
  - "Entry {reference}, dated {time}. The firewall matched a connection from {host} to {address} ({domain}) against the watch list."

scope:
  - >-
    Scope: two unrelated intruders were at work in these days. This report is about the one behind {first}, and every
    question about the attacker or this incident means that one alone. The other, seen in {second}, has a case of its own,
    but its entries have not been taken out. They all lead to each other through a shared host, account or outside address or
    domain, and the two intruders have none of those in common.
  - >-
    Scope: the sweep also caught a second, unrelated intruder, seen in {second}, whose entries are still mixed in below. They
    are linked to each other by hosts, accounts and outside addresses or domains, none of which the first intruder touched.
    Another team has that case. Here, and in every question, the attacker and this incident mean only the intruder behind {first}.
motive.whose: ["On the intruder behind {reference}: {motive}", "{motive} This concerns whoever is behind {reference}."]
bulletin.hit:
  - >-
    [{reference}] {time}: an analyst searched the logs for the contents of sharing-group bulletin {number}, and had a hit on
    {address}. The bulletin concerns a firm in {country} that {business}, where {family} called {domain} and that address.
  - >-
    Entry {reference}, dated {time}. Bulletin {number} reports {family}, {domain} and {address} at a company in {country}
    that {business}. That address is in this week's logs too.
