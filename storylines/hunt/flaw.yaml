# The description of the flaw. Each sentence gives the facts from which one CVSS 3.1 metric follows, never its label.
flaw.heading: [Defect found during the review, Product security finding, Related software defect, Code review result]
flaw.opening:
  - >-
    <A code review|An assessment|A test> <prompted by|ordered after> this incident <found|turned up> a defect in
    {product} {version}, the {kind} on {host}. In its {module} module, {symptom}. {unused}
  - >-
    While examining {host}, <responders|the application team> found that in the {module} module of its {kind},
    {product} version {version}, {symptom}. {unused}
  - "{host} runs {product} release {version} as its {kind}. In the {module} module, {symptom}. {unused}"
flaw.unused: [Nothing shows that the attacker used it., The attacker does not appear to have found it., It played no part in the intrusion.]
flaw.second: [It is not the opening that the attacker used., The intrusion made use of a different weakness.]
flaw.deployment:
  - That copy is installed as a {package} on {platform}, in zone {zone}.
  - The host is in zone {zone} and runs {platform}; the product came as a {package}.
  - "It was deployed from a {package} (host system {platform}, zone {zone})."

attack_vector.network:
  - The function takes its input from the HTTPS listener, which answers <any routable address|callers on the internet>.
  - Requests reach it through the load balancer from <anywhere|other sites>, across any number of routers.
  - Although it is documented as an on-site feature, testers reached it from a home connection in another country.
  - There is a console tool too, but the same code also serves the public web endpoint.
attack_vector.adjacent:
  - Its listener is bound to a link-local address, so the sender must be on the same Ethernet segment; routers do not pass the traffic.
  - Input comes only over Bluetooth, from a device within radio range.
  - The public site does not expose it. It handles only broadcast frames from machines on the host's own subnet.
attack_vector.local:
  - It listens on no port, and takes input only from a command-line tool run in a session on the host itself.
  - The web interface never calls it. Its one caller is an inter-process channel open to programs already running on the machine.
  - To reach it one needs a shell on the host, at the keyboard or through a remote session, since it reads only from a spool folder there.
attack_vector.physical:
  - Its only input is the service port on the chassis, to which the attacker must connect a cable by hand.
  - It is called only for data on a USB device, which the attacker must plug into the machine in person.
  - No listener or shell leads to it; the attacker must open the rack and attach a device to the maintenance header.

attack_complexity.low:
  - It worked on every attempt, with no preparation.
  - The same input succeeds each time on any installation, whatever its load or timing.
  - Nothing has to be learned about the target first, and no timing is involved.
  - Finding it took the testers days, but it now succeeds first time, every time.
attack_complexity.high:
  - The faulty path is taken only during a cache reload, a race of milliseconds that the attacker cannot cause or foresee.
  - The attacker must first recover a random value unique to the installation, which took testers days of measurement.
  - The input is simple, but it gets through only if it wins a race against an earlier check, about one try in several thousand.

privileges.none:
  - The attacker needs no account.
  - The code runs before any credentials are checked.
  - The attacker does not have to sign in, although the manual says otherwise.
privileges.low:
  - The attacker must be signed in, but any ordinary account will do.
  - Anonymous callers are turned away; the most basic user role is enough.
  - It takes a standard user's login, with no administrative rights.
privileges.high:
  - Only someone signed in as an administrator can submit such input.
  - Ordinary accounts are refused; the attacker must already hold the role that manages the whole installation.

trigger.alone:
  - No one else has to do anything.
  - The input is processed as it arrives, with nobody at a screen.
  - Operators get a notice afterwards, but by then it has taken effect.
trigger.queued:
  - The input waits in a queue, and does nothing until an operator opens it and confirms.
  - It takes effect only if a member of staff later chooses to process the item.
  - Submitting it is not enough, since a reviewer must be persuaded to approve it.
trigger.browser:
  - A signed-in visitor must be lured into opening the prepared page.
  - Nothing happens until a victim follows the attacker's link.

spared.scope:
  - The effects stay within the product and what it governs.
  - No other system, or data under anyone else's control, is affected.
  - Neighbouring services were checked and are untouched.
spared.confidentiality: [Nothing is disclosed., The attacker gets to read nothing., No information leaks.]
spared.integrity: [Nothing can be altered., No data can be written or changed., Stored data stays as it was.]
spared.availability: [Service is neither slowed nor interrupted., Everything keeps running at full speed., It cannot be used to cause an outage or a slowdown.]

platform.windows: [Windows Server 2019, Windows Server 2022, Windows Server 2025]
platform.linux: [Debian 12, Ubuntu 24.04, Rocky Linux 9, AlmaLinux 9]
package: [container image, signed tarball, private npm package, single-file executable]
