//! The programs that hosts have: where each lies, what its file says of itself, and how it comes to run.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;

use crate::base::flaw::Flaw;
use crate::base::input::built_in;
use crate::base::words::words;
use crate::simulate::incident::truth::HostRole;
use crate::simulate::incident::world::World;

const SYSTEM_FOLDERS: [&str; 5] = [
    r"c:\windows\system32\",
    r"c:\windows\systemapps\",
    r"c:\windows\immersivecontrolpanel\",
    r"c:\windows\syswow64\",
    r"c:\windows\microsoft.net\",
];
const BOOT_ACCOUNTS: [&str; 3] = ["system", "root", "www-data"];
const PROGRAM_FOLDERS: [&str; 2] = [r"C:\Program Files\", r"C:\Program Files (x86)\"];
const WINDOWS: Version<'static> = Version {
    number: "-",
    description: "-",
    product: "Microsoft® Windows® Operating System",
    company: "Microsoft Corporation",
    original: "-",
};
/// An update replaces only the files that it changes.
const WINDOWS_BUILDS: [&str; 6] = [
    "10.0.19041.1 (WinBuild.160101.0800)",
    "10.0.19041.3636 (WinBuild.160101.0800)",
    "10.0.19041.3996 (WinBuild.160101.0800)",
    "10.0.19041.4355 (WinBuild.160101.0800)",
    "10.0.19041.4522 (WinBuild.160101.0800)",
    "10.0.19041.5072 (WinBuild.160101.0800)",
];
const UNNAMED: Version<'static> = Version { number: "-", description: "-", product: "-", company: "-", original: "-" };

static VERSIONS: LazyLock<Versions> =
    LazyLock::new(|| built_in(include_str!("../../../../storylines/sources/versions.yaml")));

#[derive(Deserialize)]
struct Versions {
    products: IndexMap<String, [String; 3]>,
    descriptions: HashMap<String, String>,
}

words! {
    Starts {
        Boot = "boot",
        Logon = "logon",
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub(crate) struct Program {
    /// Its command line when no step gives one.
    pub(crate) command: String,
    description: Option<String>,
    product: Option<String>,
    company: Option<String>,
    version: Option<String>,
    original: Option<String>,
    pub(crate) starts: Option<Starts>,
    /// The hosts on which it starts by itself. With none, those are all that can run it.
    #[serde(default)]
    pub(crate) on: Vec<HostRole>,
    /// The software with which it comes. It starts by itself only where that is installed.
    pub(crate) needs: Option<String>,
    /// Its place among the programs that start by themselves, the system's own first.
    #[serde(skip)]
    pub(crate) rank: u64,
    pub(crate) parent: Option<String>,
    pub(crate) account: Option<String>,
    /// Whether it outlives the step that runs it.
    #[serde(default)]
    pub(crate) stays: bool,
    /// Whether it waits a while for more work before it ends.
    #[serde(default)]
    pub(crate) lingers: bool,
    #[serde(default)]
    pub(crate) loads: Vec<String>,
    #[serde(skip)]
    pub(super) is_only_a_command: bool,
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CommandOrFields)
    }
}

struct CommandOrFields;

impl<'de> serde::de::Visitor<'de> for CommandOrFields {
    type Value = Program;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("a command line, or a map with `command`")
    }

    fn visit_str<E: serde::de::Error>(self, command: &str) -> Result<Program, E> {
        Ok(Program { command: command.to_owned(), is_only_a_command: true, ..Program::default() })
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, fields: A) -> Result<Program, A::Error> {
        Program::deserialize(MapAccessDeserializer::new(fields))
    }
}

impl Program {
    pub(super) fn with_command(self, command: &str) -> Self {
        Self { command: command.to_owned(), ..self }
    }

    pub(crate) fn image(&self) -> &str {
        first_word(&self.command)
    }

    fn version(&self) -> Version<'_> {
        let usual = Version::by_folder(self.image());
        Version {
            number: self.version.as_deref().unwrap_or(usual.number),
            description: self.description.as_deref().unwrap_or(usual.description),
            product: self.product.as_deref().unwrap_or(usual.product),
            company: self.company.as_deref().unwrap_or(usual.company),
            original: self.original.as_deref().unwrap_or(file_name(self.image())),
        }
    }
}

/// What a Windows file says of itself. Sysmon writes `-` for what it does not say.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) number: &'a str,
    pub(crate) description: &'a str,
    pub(crate) product: &'a str,
    pub(crate) company: &'a str,
    pub(crate) original: &'a str,
}

impl<'a> Version<'a> {
    fn by_folder(path: &'a str) -> Self {
        let original = file_name(path);
        let described = VERSIONS.descriptions.get(&original.to_lowercase()).map(String::as_str);
        let description = described.unwrap_or(original.rsplit_once('.').map_or(original, |(stem, _)| stem));
        let installed = PROGRAM_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder));
        let product = installed.and_then(|path| VERSIONS.products.iter().find(|(folder, _)| path.starts_with(*folder)));
        if let Some((_, [product, company, number])) = product {
            return Self { number, description: described.unwrap_or(product), product, company, original };
        }
        match installed.and_then(|path| path.split_once('\\')) {
            Some((maker, _)) => Self { number: "1.0.3270.0", description, product: maker, company: maker, original },
            None if is_part_of_windows(path) => {
                let letters: usize = original.bytes().map(|letter| usize::from(letter.to_ascii_lowercase())).sum();
                Self { number: WINDOWS_BUILDS[letters % WINDOWS_BUILDS.len()], description, original, ..WINDOWS }
            }
            None => UNNAMED,
        }
    }
}

/// A program or library on disk.
pub(crate) struct Binary<'a> {
    pub(crate) version: Version<'a>,
    /// What its hashes are made from, which a copy under another name shares.
    content: String,
}

impl Binary<'_> {
    /// A file whose content `build` stands for, under whatever name.
    pub(crate) fn of_build(build: &str) -> Self {
        Self { version: UNNAMED, content: format!("build {build}") }
    }

    /// Other content under the same name and version.
    pub(crate) fn rebuilt(self, build: &str) -> Self {
        Self { version: self.version, ..Self::of_build(build) }
    }

    pub(crate) fn sha256(&self, world: &World) -> String {
        format!("{:032X}{:032X}", world.mark("hash", &self.content), world.mark("sum", &self.content))
    }

    /// As Sysmon writes them.
    pub(crate) fn hashes(&self, world: &World) -> String {
        let [sha1, md5, imports] = ["sha1", "md5", "imports"].map(|kind| world.mark(kind, &self.content));
        let (rest, sha256) = ((md5 ^ imports) as u32, self.sha256(world));
        format!("SHA1={sha1:032X}{rest:08X},MD5={md5:032X},SHA256={sha256},IMPHASH={imports:032X}")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Programs {
    by_name: BTreeMap<String, Program>,
    /// The name of the first program with each image, and with each file name. Both are in lower case.
    names: HashMap<String, String>,
}

impl FromIterator<(String, Program)> for Programs {
    fn from_iter<T: IntoIterator<Item = (String, Program)>>(programs: T) -> Self {
        let mut by_name = BTreeMap::from_iter(programs);
        let mut standing = Vec::from_iter(by_name.values_mut().filter(|program| program.starts.is_some()));
        // Windows starts its own processes first, then the services in `svchost.exe`, and then all others.
        standing.sort_by_key(|program| (program.parent.is_none(), file_name(program.image()) != "svchost.exe"));
        (0..).zip(standing).for_each(|(rank, program)| program.rank = rank);
        let mut names = HashMap::new();
        // Several services may share an image, and the entry that is named after the file describes it.
        let mut in_order = Vec::from_iter(&by_name);
        in_order.sort_by_key(|(name, program)| !name.eq_ignore_ascii_case(file_name(program.image())));
        for (name, program) in in_order {
            for spelling in [program.image(), file_name(program.image()), program.version().original] {
                names.entry(spelling.to_lowercase()).or_insert_with(|| name.clone());
            }
        }
        Self { by_name, names }
    }
}

impl Programs {
    pub(crate) fn get(&self, name: &str) -> Option<&Program> {
        self.by_name.get(name)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &Program)> {
        self.by_name.iter()
    }

    /// What would keep a program from starting by itself as it says it does.
    pub(super) fn flaw(&self, name: &str) -> Option<Flaw> {
        let program = self.get(name).filter(|program| program.starts.is_some())?;
        let flaw =
            |field: &str, cause: String, remedy: &str| Some(Flaw::new(&["programs", name, field], cause, remedy));
        let ancestors = std::iter::successors(program.parent.as_ref(), |parent| self.get(parent)?.parent.as_ref());
        for (depth, parent) in ancestors.enumerate() {
            if depth > self.by_name.len() {
                return flaw("parent", format!("the parents of `{name}` go round in a loop"), "give it another");
            }
            if self.get(parent).is_none_or(|parent| parent.starts.is_none()) {
                return flaw(
                    "parent",
                    format!("`{parent}` is no program that starts by itself"),
                    "name one that has `starts`",
                );
            }
        }
        let account = program.account.as_ref().filter(|_| program.starts == Some(Starts::Boot))?;
        let cause = format!("`{account}` has no logon when a host boots");
        flaw("account", cause, "use system, root or www-data").filter(|_| !BOOT_ACCOUNTS.contains(&account.as_str()))
    }

    /// The program with this image or file name.
    pub(crate) fn of_file(&self, path: &str) -> Option<&Program> {
        self.get(self.names.get(&path.to_lowercase())?)
    }

    /// The file that a command line runs.
    pub(crate) fn image_of(&self, command: &str, on_linux: bool) -> String {
        let word = first_word(command);
        match self.get(word) {
            Some(known) => known.image().to_owned(),
            None if file_name(word) != word => word.to_owned(),
            None if on_linux => format!("/usr/bin/{word}"),
            None => format!(r"C:\Windows\System32\{}.exe", word.trim_end_matches(".exe")),
        }
    }

    /// The file at `path`, which may be a renamed `original`. To bear the name of a part of Windows is not to be it.
    pub(crate) fn binary<'a>(&'a self, path: &'a str, original: Option<&'a str>) -> Binary<'a> {
        let copied = || self.of_file(file_name(path)).filter(|program| !is_part_of_windows(program.image()));
        let known = original.map_or_else(|| self.of_file(path).or_else(copied), |original| self.of_file(original));
        let (version, content) = match (known, original) {
            (Some(program), _) => (program.version(), program.image()),
            (None, Some(original)) => (Version { original, ..UNNAMED }, original),
            (None, None) => match Version::by_folder(path) {
                version if version.original == UNNAMED.original => (version, file_name(path)),
                version => (version, path),
            },
        };
        Binary { version, content: content.to_lowercase() }
    }

    /// The hash that the logs give a Windows program, by its name or its path.
    pub(crate) fn sha256(&self, world: &World, program: &str) -> String {
        self.binary(&self.image_of(&format!("\"{program}\""), false), None).sha256(world)
    }
}

fn is_part_of_windows(path: &str) -> bool {
    let lies_in = |folder: &str| path.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder));
    SYSTEM_FOLDERS.into_iter().any(lies_in) || path.eq_ignore_ascii_case(r"C:\Windows\explorer.exe")
}

pub(crate) fn file_name(path: &str) -> &str {
    let folder = path.bytes().rposition(|byte| byte == b'\\' || byte == b'/');
    folder.map_or(path, |at| &path[at + 1..])
}

fn first_word(command: &str) -> &str {
    let (text, end) = command.strip_prefix('"').map_or((command, ' '), |quoted| (quoted, '"'));
    text.split(end).next().unwrap_or_default()
}
