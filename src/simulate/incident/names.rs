//! The pools that all names come from, hostile and harmless alike.

use crate::base::rng::SeededRng;

pub(super) const SECTORS: [(&str, &str); 17] = [
    ("agriculture", "Farms"),
    ("defence", "Dynamics"),
    ("education", "College"),
    ("energy", "Power"),
    ("finance", "Capital"),
    ("government", "Council"),
    ("healthcare", "Clinics"),
    ("hospitality", "Hotels"),
    ("legal", "Chambers"),
    ("manufacturing", "Works"),
    ("media", "Press"),
    ("non-profit", "Foundation"),
    ("retail", "Stores"),
    ("technology", "Systems"),
    ("telecommunications", "Networks"),
    ("transport", "Freight"),
    ("water", "Utilities"),
];

pub(super) struct Country {
    pub(super) name: &'static str,
    pub(super) code: &'static str,
    /// Hours ahead of UTC in standard time, such that no working day crosses midnight in UTC.
    pub(super) utc_offset: i32,
    pub(super) aws_region: &'static str,
}

const fn country(name: &'static str, code: &'static str, utc_offset: i32, aws_region: &'static str) -> Country {
    Country { name, code, utc_offset, aws_region }
}

pub(super) const COUNTRIES: [Country; 16] = [
    country("Argentina", "AR", -3, "sa-east-1"),
    country("Brazil", "BR", -3, "sa-east-1"),
    country("Canada", "CA", -5, "ca-central-1"),
    country("Colombia", "CO", -5, "us-east-1"),
    country("Finland", "FI", 2, "eu-north-1"),
    country("France", "FR", 1, "eu-west-3"),
    country("Germany", "DE", 1, "eu-central-1"),
    country("Ireland", "IE", 0, "eu-west-1"),
    country("Kenya", "KE", 3, "af-south-1"),
    country("Mexico", "MX", -6, "us-east-2"),
    country("Poland", "PL", 1, "eu-central-1"),
    country("Portugal", "PT", 0, "eu-south-2"),
    country("Singapore", "SG", 8, "ap-southeast-1"),
    country("South Africa", "ZA", 2, "af-south-1"),
    country("Thailand", "TH", 7, "ap-southeast-1"),
    country("United States", "US", -5, "us-east-1"),
];

macro_rules! pool {
    ($name:ident: $words:literal) => {
        pub(super) static $name: std::sync::LazyLock<Vec<&str>> =
            std::sync::LazyLock::new(|| $words.split_whitespace().collect());
    };
}

pool!(GIVEN_NAMES: "Ada Amir Ana Arjun Bea Bruno Chen Chloe Dara Diego Elif Emil Farah Felix Gita Goran Hana Hugo Ines
    Ivan Jamal Jin Kai Kofi Lena Luis Maya Mateo Nadia Noor Olga Omar Pia Priya Rafa Rosa Sana Sven Tara Tomas Uma Vera
    Wen Yara Yusuf Zoe");

pool!(FAMILY_NAMES: "Abara Adler Alves Banda Baros Berg Brandt Castro Costa Dahl Demir Duarte Eklund Farrow Ferro Fontaine
    Garza Gupta Haddad Halloran Ibarra Ito Jansen Joshi Kamau Keller Kovac Laine Lindqvist Lopes Marsh Mensah Moreau Nair
    Novak Nowak Okafor Ortega Osei Patel Pereira Quinn Rahman Reyes Rossi Santos Sato Silva Tanaka Toure Ueda Varga Vidal
    Walsh Weber Yilmaz Zhou Zielinski Amari Becker Cohen Diallo Engel Fischer Gomez Horvat Iqbal Jovanic Khoury Larsen
    Meyer Nguyen Olsen Popov Romero Schmidt Tran Usman Virtanen Wong");

// The sites that installed software calls. Routines name them, or names below them.
pool!(MAKERS: "microsoft.example windowsupdate.example office.example google.example adobe.example mozilla.example
    zoom.example dropbox.example spotify.example github.example npmjs.example pypi.example nuget.example docker.example
    ubuntu.example amazonaws.example okta.example digicert.example fleetdesk.example huddle.example ledgerline.example
    vaultkeep.example");

pool!(WORDS: "alder amber aspen atlas basalt beacon birch bright brook cedar cinder clover cobalt comet coral crest delta
    dune ember fable fern fjord flint garnet glade granite harbor hazel heron indigo iris jade juniper kestrel lark laurel
    linden lumen maple marlin meadow mesa nimbus north oak onyx opal orchard osprey pebble pine prairie quartz raven reed
    ridge river sable sage sierra slate spruce summit tern thistle tidal topaz umber vale vista willow wren zephyr");

pool!(TRADES: "apps base box cast cloud core data desk docs drive edge files flow forge grid host hub labs line link
    mail media metrics net news pay point portal post share shop soft stack store sync ware web works");

pool!(PREFIXES: "app eu go hub my online portal secure us www www www www");

pool!(PAPERS: "Agenda Budget Contract Forecast Invoice Minutes Offer Order Payroll Pricing Proposal Quote Remittance
    Review Roadmap Rota Statement Summary Tender Timesheet");

pub(super) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A registered name under a top-level domain that RFC 2606 reserves.
pub(super) fn domain(rng: &mut SeededRng) -> String {
    let (word, joint, trade) = (rng.pick(&WORDS), rng.pick(&["", "", "-"]), rng.pick(&TRADES));
    format!("{word}{joint}{trade}.{}", rng.pick(&["example", "test"]))
}

/// Addresses that RFC 5737 reserves, in random order. All end in three digits, so that none starts with another.
pub(super) fn outside_addresses(rng: &mut SeededRng) -> impl Iterator<Item = String> + use<> {
    let all =
        ["192.0.2", "198.51.100", "203.0.113"].into_iter().flat_map(|net| (100..255).map(move |last| (net, last)));
    rng.sample(all, usize::MAX).into_iter().map(|(net, last)| format!("{net}.{last}"))
}
