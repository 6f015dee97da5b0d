# For each kind in `storylines/flaws`, the settings in which it is plausible and what it can lead to.
#
# weakness: for advisories. It avoids "no", "not" and "without", after which lint reads a detail as ruled out.
# vectors, privileges: first letters of the CVSS labels that fit.
# triggers: who sets the input off: `alone` (no one else), `queued` (an operator) or `browser` (a visitor).
# outcomes: by scope, confidentiality, integrity and availability. The text gives each harm, and the second system when
#           the scope changes. `flaw.yaml` words what stays unharmed.
path-traversal:
  module: files
  weakness: file paths that leave their folder
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    UHNN: Testers read every file of the product, its signing keys among them.
    UNHH: Testers overwrote any of the product's files at will, and could keep it from starting until it was reinstalled.
    ULNN: File permissions leave only a few stock templates and build notes readable this way, none of them secret.
    CHHH: >-
      The folder sits on a mount of the backup appliance, which has its own accounts. Testers read and replaced all of
      the appliance's files, and could put it out of service for good.
    CHNN: >-
      Testers climbed out of the product's sandbox and read any file of the underlying host, password hashes included.
sql-injection:
  module: search
  weakness: search terms that alter a database statement
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    UHHH: Testers dumped, rewrote and dropped all of the product's tables, which stopped it until a restore.
    ULNN: The product's database account sees only a small table of public listings, from which testers read a few unpublished rows.
    UHNL: >-
      Testers read all of the product's tables, password hashes included. Heavy statements also slow searches for
      others, though all are still served.
    CHHN: >-
      The statement runs on a database server that payroll also uses, under separate accounts and owners. Testers read
      and rewrote every payroll record.
    CLLL: >-
      The statement runs in a warehouse that another department controls. Testers saw a few of its table names, altered
      some display labels and slowed its reports a little, but could choose neither what they saw nor what changed.
html-escaping:
  module: comments
  weakness: text that a browser takes as markup
  vectors: NA
  privileges: NLH
  triggers: [browser]
  outcomes:
    CLLN: >-
      Script then runs in the visitor's browser, where it can read and alter parts of that one page. It cannot reach
      the session cookie or anything sensitive.
    CHHN: >-
      Script then runs in the visitor's browser. Testers used it to take an administrator's session and to read and
      change everything that the administrator could.
open-redirect:
  module: sign-in
  weakness: return addresses that lead off the site
  vectors: N
  privileges: N
  triggers: [browser]
  outcomes:
    CLLN: >-
      The visitor's browser lands on a foreign site, which learns their display name and can show them a misleading
      page, but no more than that.
    CNLN: The visitor's browser is steered to a foreign site, which can show them a misleading page and no more.
prototype-pollution:
  module: settings
  weakness: settings that change inherited properties
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    UHHH: Testers took over the product's process, read and changed all its data, and could keep it down at will.
    UHHN: Testers switched off the product's permission checks, and read and changed all of its records.
    UNLH: >-
      Testers changed a few harmless display defaults, and could make every request fail until the product was restarted.
    ULLL: >-
      Testers exposed some debug counters, changed a few display defaults and made an occasional request fail, with no
      graver effect.
    CNHH: >-
      The altered values are pushed to the site's firewall, a separate device with its own administrators. Testers
      replaced its whole rule set and could cut all its traffic indefinitely.
missing-ownership:
  module: records
  weakness: records served to the wrong user
  vectors: NAL
  privileges: L
  triggers: [alone]
  outcomes:
    UHNN: Testers fetched every record in the product, identity documents included.
    ULNN: Only the titles of a few recent drafts come back, none of them sensitive, and the caller cannot choose which.
    CHNN: >-
      The records belong to a partner's archive, a separate system with its own access rules. Testers fetched all of them.
mass-assignment:
  module: profile
  weakness: reserved fields set from a form
  vectors: NAL
  privileges: L
  triggers: [alone]
  outcomes:
    UHHH: Testers made themselves owners of the product, free to read or change anything and to shut it down for good.
    UNLN: The only reserved field that takes effect is a cosmetic badge on the caller's own profile.
    CHHN: >-
      Profiles are copied to the company directory, a separate authority. Testers gained rights there to read and change
      every entry.
header-injection:
  module: downloads
  weakness: line breaks in response headers
  vectors: N
  privileges: NL
  triggers: [browser]
  outcomes:
    CLLN: >-
      The visitor's browser obeys the added lines, which lets an attacker set a preference cookie and learn which page
      was open, but nothing sensitive.
    CNLL: >-
      The reply is stored by a caching proxy that another team runs. A few of its minor pages can be defaced or fail to
      load for some minutes, while the rest are served as usual.
log-injection:
  module: audit
  weakness: forged lines in the audit file
  vectors: NAP
  privileges: N
  triggers: [alone, queued]
  outcomes:
    UNLN: Testers added misleading lines to the product's own log, but could not alter or remove real ones.
    CNLL: >-
      The lines go to the central log platform, which has its own owners and accounts. Testers added some false entries
      there, without touching real ones, and slowed its searches a little.
shell-injection:
  module: convert
  weakness: file names interpreted by the shell
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    UHHH: Testers ran commands as the product's own user, and could read, change or wipe all that it holds.
    ULLL: >-
      The command runs in the product's throwaway work area. Testers saw and changed a few scratch files of no value and
      slowed other conversions, which still finished.
    CLLN: >-
      The line is run on a print server that another team controls. Testers saw and renamed a few stale job files there,
      and could reach nothing else.
    CHHH: >-
      The line is run outside the product's sandbox, by the host's job runner. Testers gained full control of the host
      and of other teams' workloads on it, to read, change or halt.
negative-quantity:
  module: orders
  weakness: unchecked order quantities
  vectors: NA
  privileges: NL
  triggers: [alone, queued]
  outcomes:
    UNHN: Testers set the amount of any order to whatever they liked, and the product booked it.
    UNLL: >-
      A later check caps the error at a few cents an order. Such orders also slow checkout for others, without stopping it.
    CNHN: >-
      The totals are posted to the general ledger, a separate system with its own controls. Testers rewrote any balance there.
unsigned-token:
  module: session
  weakness: forged tokens that are accepted
  vectors: NAP
  privileges: N
  triggers: [alone]
  outcomes:
    UHHH: Testers became the product's owner, free to read or change anything and to switch it off for good.
    UHNN: Such a token opens the reporting view, in which testers read every record of the product.
    CHHL: >-
      The document store, a separate service with its own permissions, trusts the result. Testers read and changed all
      its documents and could slow it, though never stop it.
url-allow-list:
  module: fetch
  weakness: fetches from unapproved hosts
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    CHNN: >-
      Testers made the server query the secrets vault, a separate system with its own access rules, and got back all its keys.
    ULNN: Outbound filtering leaves only the product's own status page in reach, from which testers learned a few version numbers.
    CLNL: >-
      Testers made the server call another team's monitoring system, behind its own firewall. They learned a few host
      names and slowed it somewhat.
    UNLL: >-
      Outbound filtering leaves only the product's own status page in reach. Testers reset a minor counter there and
      slowed other imports, which still finished.
unbounded-size:
  module: export
  weakness: selections of unlimited size
  vectors: NALP
  privileges: NLH
  triggers: [alone, queued]
  outcomes:
    UNNH: Testers kept the whole product down for as long as they liked.
    UNNL: A watchdog recycles the one busy worker, so other users see slower replies but are still served.
    CNNH: >-
      The memory is taken from the hypervisor, and testers kept other departments' virtual machines down for as long as
      they liked.
origin-suffix:
  module: api
  weakness: cross-site calls trusted from look-alike origins
  vectors: N
  privileges: N
  triggers: [browser]
  outcomes:
    UHHN: Acting in the visitor's name, testers read and changed every record that the product holds.
    ULNN: Testers got the product to reveal the visitor's display name and language, and nothing more.
    ULLN: Testers read and changed the visitor's display preferences in the product, and nothing more.
expiry-unchecked:
  module: recovery
  weakness: recovery codes that outlive their limit
  vectors: NA
  privileges: N
  triggers: [alone]
  hurdle: >-
    The attacker must first capture an unused code, by intercepting mail on its way to the holder; codes cannot be guessed.
  outcomes:
    UHHN: Testers entered an owner's account, and read and changed all of the product's data.
    ULLL: >-
      Only guest accounts have such codes. Testers saw and edited a guest's contact card and could lock that guest out
      for a few minutes.
