//! Plants a generated investigation in a user's own logs.
//!
//! The generated ordinary work and look-alikes come along. So a subject that can tell planted rows from real ones has
//! only the generated case left, and has learnt nothing of its verdict.

mod mimic;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use chrono::DateTime;

use super::incident::truth::{AccountRole, HostRole, Organisation, Table};
use crate::base::error::{Error, Result};
use crate::base::rng::SeededRng;
use crate::base::text::pattern;
use crate::model::case::checked::{Investigation, MOST_TABLES};
use crate::model::case::fields::TIMESTAMP;
use crate::model::case::investigation::{InvestigationFile, Log};
use crate::model::case::logs::{Packed, Packer};
use crate::model::case::read::Case;
use crate::model::case::seed::CaseSeed;
use crate::model::case::staging::Recording;
use crate::protocol::workflow::Workflow;
use crate::suite::load;
use crate::suite::renaming::Renaming;
use crate::suite::renaming::under_nonce;
use mimic::Style;

const DAY: i64 = 86_400_000;

/// The benign cases of a suite. Each planted case draws one.
pub(crate) struct Backgrounds(Vec<RecordedBackground>);

struct RecordedBackground {
    case: Investigation,
    recording: Recording,
    /// In the order of its logs.
    styles: Vec<Style>,
    /// A sample of its events' times.
    times: Vec<i64>,
}

/// The time that an imported or generated event starts with.
fn time_of(event: &str) -> Option<i64> {
    let text = event.strip_prefix("{\"")?.strip_prefix(TIMESTAMP)?.strip_prefix("\":\"")?.split('"').next()?;
    DateTime::parse_from_rfc3339(text).ok().map(|time| time.timestamp_millis())
}

impl Backgrounds {
    pub(crate) fn load(path: &Path, nonce: &str) -> Result<Self> {
        let remedy = "make it with `huntproof suite import logs --verdict benign --alert none`, and name its folder";
        let refuse = |cause: String| Error::input(cause).in_file(path).remedy(remedy);
        let cases = load::load(path, &Workflow::built_in())
            .map_err(|error| error.also(format!("a background is a suite: {remedy}")))?;
        let mut backgrounds = Vec::new();
        for located in cases {
            let case = match located.case {
                Case::Investigation(case) if !case.is_malicious() && case.file.staging.recording.is_some() => {
                    under_nonce(*case, nonce)?
                }
                other @ (Case::Hunt(_) | Case::Investigation(_)) => {
                    return Err(refuse(format!(
                        "`{}` is not imported benign logs, so it is no background",
                        other.id()
                    )));
                }
            };
            let mut times = Vec::new();
            let styles = case
                .logs
                .iter()
                .map(|log| Style::of(log, |event| times.extend(time_of(event))))
                .collect::<Result<_>>()?;
            if times.is_empty() || case.logs.len() + Table::ALL.len() > MOST_TABLES {
                return Err(refuse(format!("`{}` has no event with a time, or too many tables", case.file.id)));
            }
            backgrounds.push(RecordedBackground {
                recording: case.file.staging.recording.clone().unwrap_or_default(),
                case,
                styles,
                times,
            });
        }
        Ok(Self(backgrounds))
    }

    pub(crate) fn most_events(&self) -> u64 {
        self.0.iter().map(|background| background.case.logs.iter().map(|log| log.lines).sum()).max().unwrap_or(0)
    }

    /// `case` has its company's rows among its own, since each case takes other names and dates.
    pub(super) fn plant(
        &self,
        case: Investigation,
        organisation: &Organisation,
        case_seed: &CaseSeed<'_>,
    ) -> Result<(InvestigationFile, Vec<Packed>)> {
        let mut rng = case_seed.structure("planting");
        let (background, mut file) = (rng.pick(&self.0), case.file);
        let taken_up = |file: &InvestigationFile| {
            file.staging.first_phase.as_ref().and_then(|first| first.time).map_or(0, |time| time.timestamp_millis())
        };
        // Whole days, so that working hours stay what they were.
        let days = (*rng.pick(&background.times) - taken_up(&file) + DAY / 2).div_euclid(DAY);
        let renaming = Renaming::new(background.names_for(organisation, &mut rng), days)?;
        renaming.case(&mut file)?;

        let cuts = file.staging.phase_ends().map(|end| end.time.map_or(0, |time| time.timestamp_millis())).collect();
        let mut planting = Planting { cuts, rng, logs: BTreeMap::new() };
        let own = |table: &str| background.case.file.logs.iter().position(|log| log.table.eq_ignore_ascii_case(table));
        for (mut log, generated) in file.logs.clone().into_iter().zip(&case.logs) {
            let real = own(&log.table).map(|position| (&background.case.logs[position], &background.styles[position]));
            let ends: Vec<u64> = file.staging.phase_ends().map(|end| end.lines[&log.table]).collect();
            if let Some((_, style)) = real {
                log.columns = log.columns.iter().filter_map(|field| style.column_for(field)).collect();
            }
            let mut events = Vec::new();
            generated.each(|_, event| events.push(renaming.line(event).into_owned()))?;
            planting.merge(log, events.into_iter(), &ends, real)?;
        }
        for (position, log) in background.case.file.logs.iter().enumerate() {
            if !file.logs.iter().any(|ours| ours.table.eq_ignore_ascii_case(&log.table)) {
                let real = (&background.case.logs[position], &background.styles[position]);
                planting.merge(Log::new(&log.table, String::new()), std::iter::empty(), &[], Some(real))?;
            }
        }
        let credit = background.case.file.source.clone().unwrap_or_default();
        if let Some(source) = &mut file.source {
            source.name = Some(format!("huntproof, planted in {}", credit.name.as_deref().unwrap_or("imported logs")));
            source.licence = credit.licence;
        }
        Ok(planting.finish(file))
    }
}

impl RecordedBackground {
    /// Workstations, staff and the domain take the user's names. Servers and administrators keep theirs, since the
    /// priority is read off them.
    fn names_for(&self, organisation: &Organisation, rng: &mut SeededRng) -> HashMap<String, String> {
        let is_ordinary = |name: &&String| !pattern!(r"dc\d*$|^dc|srv|server|sql|^adm|admin|svc").is_match(name);
        let is_free = |name: &&String| {
            pattern!("^[a-z][a-z0-9._-]*$").is_match(name)
                && organisation.hosts.iter().all(|host| host.name != **name)
                && organisation.accounts.iter().all(|account| account.name != **name)
        };
        let mut pair = |ours: Vec<&String>, theirs: &[String]| {
            let ours = rng.sample(ours, usize::MAX).into_iter().cloned();
            ours.zip(theirs.iter().filter(is_ordinary).filter(is_free).cloned()).collect::<Vec<_>>()
        };
        let workstations =
            organisation.hosts.iter().filter(|host| host.role == HostRole::Workstation).map(|host| &host.name);
        let staff = organisation
            .accounts
            .iter()
            .filter(|account| matches!(account.role, AccountRole::Staff | AccountRole::Developer));
        let stem = organisation.netbios.to_lowercase();
        let domain = self.recording.domains.iter().find(is_free).map(|domain| (stem, domain.clone()));
        let (hosts, accounts) = (
            pair(workstations.collect(), &self.recording.hosts),
            pair(staff.map(|account| &account.name).collect(), &self.recording.accounts),
        );
        hosts.into_iter().chain(accounts).chain(domain).collect()
    }
}

struct Planting {
    /// When each phase but the last ends.
    cuts: Vec<i64>,
    rng: SeededRng,
    /// By name, so that their order does not say which are the user's.
    logs: BTreeMap<String, Merged>,
}

struct Merged {
    log: Log,
    packed: Packed,
    /// The line that each generated one has become.
    moved: Vec<u64>,
    /// The last line of each phase but the last.
    ends: Vec<u64>,
}

impl Planting {
    /// Merges by time. Each phase holds the generated events up to its count in `counts`, as it did.
    fn merge(
        &mut self,
        log: Log,
        generated: impl Iterator<Item = String>,
        counts: &[u64],
        real: Option<(&Packed, &Style)>,
    ) -> Result<()> {
        let (mut packer, mut moved, mut ends) = (Packer::default(), Vec::new(), vec![0; self.cuts.len()]);
        let mut generated = generated.peekable();
        let mut plant_before = |time: i64, packer: &mut Packer, ends: &mut [u64]| {
            while let Some(event) = generated.next_if(|event| time_of(event).unwrap_or(i64::MIN) < time) {
                let line =
                    packer.add(real.map_or_else(|| event.clone(), |(_, style)| style.mimic(&event, &mut self.rng)));
                moved.push(line);
                let holding = ends.iter_mut().zip(counts).filter(|(_, count)| moved.len() as u64 <= **count);
                holding.for_each(|(end, _)| *end = line);
            }
        };
        if let Some((packed, _)) = real {
            let mut time = i64::MIN;
            packed.each(|_, event| {
                time = time_of(event).unwrap_or(time);
                plant_before(time, &mut packer, &mut ends);
                let line = packer.add(event);
                ends.iter_mut().zip(&self.cuts).filter(|(_, cut)| time <= **cut).for_each(|(end, _)| *end = line);
            })?;
        }
        plant_before(i64::MAX, &mut packer, &mut ends);
        self.logs.insert(log.table.clone(), Merged { log, packed: packer.finish(), moved, ends });
        Ok(())
    }

    /// Points the key at the lines that its events now have.
    fn finish(self, mut file: InvestigationFile) -> (InvestigationFile, Vec<Packed>) {
        file.key.follow(|table, line| self.logs[table].moved[line as usize - 1]);
        for (position, end) in file.staging.phase_ends_mut().enumerate() {
            end.lines = self.logs.iter().map(|(table, merged)| (table.clone(), merged.ends[position])).collect();
        }
        let named = |Merged { log, packed, .. }| {
            (Log { path: format!("logs/{}-{}.jsonl.gz", file.id, log.table), ..log }, packed)
        };
        let (logs, packed) = self.logs.into_values().map(named).unzip();
        (InvestigationFile { logs, ..file }, packed)
    }
}
