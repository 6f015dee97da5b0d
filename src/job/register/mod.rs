//! A register: the hash-chained history of one subject's runs, as a folder of small signed files.

mod baseline;
mod changes;
pub(crate) mod enrol;
pub(crate) mod entry;
mod items;
mod junit;
mod notices;
pub(crate) mod packages;
pub(crate) mod report;
pub(crate) mod seeds;
mod stated;
pub(crate) mod status;
mod witness;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::output::write_whole;
use crate::base::text::pattern;
use crate::evidence::package::Package;
use crate::evidence::signing::signer::Signer;
use crate::evidence::signing::statement::Statement;
use crate::evidence::signing::trust::Trust;
use crate::model::ledger::link::{Link, Previous};
use crate::model::plan::cadence::Cadence;
use crate::report::derived::REGISTER_FOLDER;
use entry::{Entry, Event, Sealed, Start};

const KIND: &str = "register entry";
const FORMAT: u32 = 1;
const LARGEST_ENTRY: u64 = 64 * MIB;
/// How far two honest clocks may differ.
pub(crate) const SKEW: TimeDelta = TimeDelta::hours(1);

pub(crate) struct Register {
    folder: PathBuf,
    entries: Vec<SignedEntry>,
}

struct SignedEntry {
    statement: Statement<Entry>,
    text: String,
}

/// One run's entries.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<'a> {
    opening: &'a Statement<Entry>,
    start: &'a Start,
    seal: Option<(&'a Statement<Entry>, &'a Sealed)>,
}

fn file_name(seq: usize) -> String {
    format!("{seq:06}.json")
}

/// The moment that `--as-of` means.
pub(crate) fn end_of(day: NaiveDate) -> DateTime<Utc> {
    day.and_hms_opt(23, 59, 59).expect("every day has that second").and_utc()
}

impl Register {
    /// Checks every signature and link.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let register = Self::open_or_new(folder)?;
        if register.entries.is_empty() {
            let remedy = "name the register's folder; `huntproof run PLAN --register DIR` starts one";
            return Err(Error::input("there is no register here").in_file(folder).remedy(remedy));
        }
        Ok(register)
    }

    fn open_or_new(folder: &Path) -> Result<Self> {
        let mut names = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            listing => {
                listing.and_then(|all| all.map(|each| Ok(each?.file_name().to_string_lossy().into_owned())).collect())
            }
        }
        .map_err(Error::reading(folder))?;
        names.retain(|name| pattern!(r"^[0-9]{6}\.json$").is_match(name));
        names.sort();
        Self::read(folder, names, |path| Ok(open_document(path, LARGEST_ENTRY)?.text().to_owned()))
    }

    /// The copy in a trend report.
    pub(crate) fn held_by(report: &Package) -> Result<Self> {
        let names = report.names().filter_map(|name| name.strip_prefix(REGISTER_FOLDER)?.strip_prefix('/'));
        let text = |path: &Path| {
            let name = format!("{REGISTER_FOLDER}/{}", path.file_name().unwrap_or_default().display());
            Ok(String::from_utf8_lossy(&report.read(&name, LARGEST_ENTRY)?).into_owned())
        };
        Self::read(Path::new(REGISTER_FOLDER), names.map(str::to_owned).collect(), text)
    }

    fn read(folder: &Path, names: Vec<String>, text_of: impl Fn(&Path) -> Result<String>) -> Result<Self> {
        let mut register = Self { folder: folder.to_owned(), entries: Vec::new() };
        for (seq, name) in (1..).zip(names) {
            if name != file_name(seq) {
                return Err(
                    broken("this entry is missing, and later ones are there").in_file(folder.join(file_name(seq)))
                );
            }
            let path = folder.join(name);
            let text = text_of(&path)?;
            register.admit(text).map(|filed| register.entries.push(filed)).map_err(|error| error.in_file(path))?;
        }
        Ok(register)
    }

    /// Checks a file's text as the next entry.
    fn admit(&self, text: String) -> Result<SignedEntry> {
        // A later format may hold what this release cannot read, which is no sign of forgery.
        let stated = serde_json::from_str(&text)
            .ok()
            .and_then(|file: serde_json::Value| file["statement"]["body"]["format"].as_u64());
        if let Some(format) = stated.filter(|format| *format != u64::from(FORMAT)) {
            Statement::<serde_json::Value>::check(KIND, &text)?;
            return Err(Error::failed(format!("register format {format} is not known"))
                .remedy("use the release that wrote it, or a later one"));
        }
        let statement = Statement::<Entry>::check(KIND, &text).map_err(|error| broken(error.cause()))?;
        let (entry, signatory, last) = (&statement.body, &statement.signatory, self.statements().last());
        signatory.require_valid_when_signed()?;
        if entry.seq != self.entries.len() + 1 || entry.prev.as_ref() != last.map(|last| &last.digest) {
            return Err(broken("this entry does not follow the one before it: one of them was replaced"));
        }
        if last.is_some_and(|last| signatory.signed_at < last.signatory.signed_at) {
            return Err(broken("this entry is dated before the one before it"));
        }
        if let Some(stamp) =
            signatory.timestamp.as_ref().filter(|stamp| (stamp.time - signatory.signed_at).abs() > SKEW)
        {
            let cause = format!("this entry is dated {}, and its timestamp says {}", signatory.signed_at, stamp.time);
            return Err(Error::unverified(cause).remedy("check the clock of the machine that signed it"));
        }
        let is_sealed = |run: usize| self.run(run).map(|run| run.seal.is_some());
        let fits = match &entry.event {
            Event::Start(start) => {
                (start.run, &start.previous) == (self.runs().len() + 1, &self.previous())
                    && start.cadence.and_then(Cadence::flaw).is_none()
            }
            Event::Seal(sealed) => is_sealed(sealed.run) == Some(false),
            Event::Pin(pin) => is_sealed(pin.run) == Some(true),
            Event::Accept(_) => last.is_some(),
        };
        if fits {
            Ok(SignedEntry { statement, text })
        } else {
            Err(broken("this entry does not fit the runs before it"))
        }
    }

    /// Signs the event, and adds it whole or not at all.
    pub(crate) fn append(&mut self, event: Event, signer: &Signer) -> Result<()> {
        self.require_all_seen(None)?;
        let (now, last) = (Utc::now(), self.statements().last());
        let earliest = last.map_or(now, |last| last.signatory.signed_at);
        if earliest - now > SKEW {
            let cause = format!("the register's last entry is dated {earliest}, and this machine's clock says {now}");
            return Err(Error::input(cause)
                .in_file(&self.folder)
                .remedy("set the clock right; a register's dates never go back"));
        }
        let entry =
            Entry { format: FORMAT, seq: self.entries.len() + 1, prev: last.map(|last| last.digest.clone()), event };
        let filed = self.admit(Statement::sign(KIND, &entry, signer, now.max(earliest))?)?;
        write_whole(&self.folder.join(file_name(entry.seq)), filed.text.as_bytes())
            .map_err(|error| error.remedy("check that the register can be written and that nothing else is adding to it, then run the same command again"))?;
        self.entries.push(filed);
        self.note_as_written();
        Ok(())
    }

    fn statements(&self) -> impl DoubleEndedIterator<Item = &Statement<Entry>> {
        self.entries.iter().map(|filed| &filed.statement)
    }

    /// The digest of the last entry, which stands for all of them.
    pub(crate) fn head(&self) -> &str {
        self.statements().next_back().map_or("", |last| &last.digest)
    }

    /// Each that it has had.
    pub(crate) fn heads(&self) -> Vec<String> {
        self.statements().map(|each| each.digest.clone()).collect()
    }

    fn id(&self) -> &str {
        self.statements().next().map_or("", |first| &first.digest)
    }

    /// In the order of their starts.
    fn runs(&self) -> Vec<Recorded<'_>> {
        let mut runs = Vec::new();
        for statement in self.statements() {
            match &statement.body.event {
                Event::Start(start) => runs.push(Recorded { opening: statement, start, seal: None }),
                Event::Seal(sealed) => runs[sealed.run - 1].seal = Some((statement, sealed)),
                Event::Pin(_) | Event::Accept(_) => {}
            }
        }
        runs
    }

    fn run(&self, number: usize) -> Option<Recorded<'_>> {
        self.runs().get(number.checked_sub(1)?).copied()
    }

    fn previous(&self) -> Option<Previous> {
        let (_, sealed) = self.runs().into_iter().rev().find_map(|run| run.seal)?;
        Some(Previous { run: sealed.run, package: sealed.package.clone(), head: sealed.head.clone() })
    }

    fn link_of(&self, run: Recorded<'_>) -> Link {
        Link {
            id: self.id().to_owned(),
            run: run.start.run,
            start: run.opening.digest.clone(),
            previous: run.start.previous.clone(),
        }
    }

    /// The run whose ledger holds this link.
    fn linked(&self, link: &Link) -> Option<Recorded<'_>> {
        self.run(link.run).filter(|run| self.link_of(*run) == *link)
    }

    /// A register that was cut short, or written again, lacks a head that was handed over earlier.
    pub(crate) fn require_head(&self, head: &str) -> Result<()> {
        let cause = format!("no entry has the digest {head}: the register was cut short, or is another one");
        self.statements()
            .any(|each| each.digest == head)
            .then_some(())
            .ok_or_else(|| broken(&cause).in_file(&self.folder))
    }

    /// Each entry's signer must be trusted by one of `signers`, and each must have a timestamp from `authority`.
    pub(crate) fn require_trusted(&self, signers: &[Trust], authority: Option<&Trust>) -> Result<()> {
        self.statements().try_for_each(|Statement { body, signatory, .. }| {
            let signer = signers.iter().map(|trust| trust.admits(signatory)).reduce(Result::or);
            let stamp = authority.map(|trust| match &signatory.timestamp {
                Some(timestamp) => trust.admits_authority(timestamp),
                None => Err(Error::unverified("it has no timestamp")),
            });
            let judged = signer.transpose().and(stamp.transpose());
            judged.map(drop).map_err(|error| error.in_file(self.folder.join(file_name(body.seq))))
        })
    }

    /// Forgets the entries after this moment. With none, it is the present, and no entry may lie beyond that.
    pub(crate) fn rewind(&mut self, to: Option<DateTime<Utc>>) -> Result<DateTime<Utc>> {
        let (now, dates) = (Utc::now(), self.statements().map(|each| each.signatory.signed_at));
        let latest = dates.max().unwrap_or(now);
        if to.is_none() && latest - now > SKEW {
            let error = Error::unverified(format!("an entry is dated {latest}, which is in the future"));
            return Err(error.in_file(&self.folder).remedy("check this machine's clock, and the signer's"));
        }
        let to = to.unwrap_or(now.max(latest));
        self.entries.retain(|filed| filed.statement.signatory.signed_at <= to);
        if self.entries.is_empty() {
            return Err(
                Error::input(format!("the register had no entry by {}", to.date_naive())).remedy("give a later day")
            );
        }
        Ok(to)
    }
}

fn broken(cause: &str) -> Error {
    Error::unverified(cause).remedy("restore the register from its history; entries are only ever added")
}

impl<'a> Recorded<'a> {
    fn started(&self) -> DateTime<Utc> {
        self.opening.signatory.signed_at
    }

    fn sealed(&self) -> Option<&'a Sealed> {
        self.seal.map(|(_, sealed)| sealed)
    }
}
