//! Chooses the columns of closed alerts that the subject sees: those known to be filled when an alert fires, and those
//! that the user names.

use indexmap::IndexMap;

use super::names::{Role, is_an_analysts_own, is_surely_a_title, may_be_a_title, role};
use super::telling::{Cell, has_values_by_verdict, is_filled_by_verdict, stating};
use super::{Alerts, Options, columns};
use crate::base::error::{Error, Result};
use crate::base::input::table::without_zone;
use crate::base::text::squash;
use crate::import::draft::Draft;

/// Why a column is kept from the subject.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Withheld {
    Key,
    Id,
    Hidden,
    NotText,
    Afterwards,
    States,
    Separates,
    Repeats,
    Unconfirmed,
}

impl Withheld {
    fn reason(self) -> &'static str {
        match self {
            Self::Key => "it is the key",
            Self::Id => "it is the id",
            Self::Hidden => "--hide names it",
            Self::NotText => "--text does not name it",
            Self::Afterwards => "its name says that it is written during or after triage",
            Self::States => "its cells state verdicts",
            Self::Separates => "it alone tells the verdicts apart",
            Self::Repeats => "it repeats a column that is kept back",
            Self::Unconfirmed => "it is not known to be filled when an alert fires",
        }
    }
}

/// The columns of one name in all the tables, since a team may export each verdict to a file of its own.
struct Column<'a> {
    name: &'a str,
    role: Role,
    /// Its position in each table that has it.
    positions: Vec<Option<usize>>,
    /// For each row of each table.
    cells: Vec<Cell<'a>>,
    stating: Vec<bool>,
    /// Whether it tells the verdicts apart, in any one table or in all together.
    separates: bool,
    /// By the user, whose word stands.
    is_chosen: bool,
    withheld: Option<Withheld>,
}

/// What the subject sees of one table.
#[derive(Default)]
pub(super) struct Shown {
    pub(super) columns: Vec<usize>,
    /// For each row, a column that would tell its verdict.
    pub(super) telling: Vec<Option<usize>>,
}

/// Also tells the user.
pub(super) fn choose(tables: &[Alerts<'_>], options: &Options, suite: &mut Draft) -> Result<Vec<Shown>> {
    let mut all = gather(tables, options)?;
    let has_start = all.iter().any(|column| column.role == Role::Time);
    for column in all.iter_mut().filter(|column| !column.is_chosen) {
        column.withheld = column.withheld.or_else(|| column.doubt(has_start));
    }
    let is_a_repeat = |column: &Column<'_>| column.rests_on_its_name() && all.iter().any(|other| column.repeats(other));
    for position in Vec::from_iter((0..all.len()).filter(|position| is_a_repeat(&all[*position]))) {
        all[position].withheld = Some(Withheld::Repeats);
    }
    if options.show.is_empty() && options.text.is_empty() {
        tables.iter().enumerate().try_for_each(|(table, alerts)| require_text(&all, table, alerts))?;
    }
    tell(&all, suite);
    let mut first_row = 0;
    let of_table = |(table, alerts): (usize, &Alerts<'_>)| {
        let seen = || {
            let seen = all.iter().filter(|column| column.withheld.is_none());
            seen.filter_map(|column| Some((column, column.positions[table]?)))
        };
        let rows = first_row..first_row + alerts.rows.len();
        first_row = rows.end;
        let telling = |row: usize| seen().find(|(column, _)| !column.is_chosen && column.stating[row]);
        let mut columns: Vec<usize> = seen().map(|(_, position)| position).collect();
        columns.sort_unstable();
        Shown { columns, telling: rows.map(|row| telling(row).map(|(_, position)| position)).collect() }
    };
    Ok(tables.iter().enumerate().map(of_table).collect())
}

/// Every column that has a value, with what the user's flags say of it.
fn gather<'a>(tables: &'a [Alerts<'_>], options: &Options) -> Result<Vec<Column<'a>>> {
    let mut all: IndexMap<(String, usize), Column<'a>> = IndexMap::new();
    for (table, Alerts { sheet, .. }) in tables.iter().enumerate() {
        let (hidden, shown) = (columns(&sheet.table, &options.hide)?, columns(&sheet.table, &options.show)?);
        let mut uses: IndexMap<String, usize> = IndexMap::new();
        for (position, name) in sheet.table.headers.iter().enumerate() {
            let is_chosen = shown.contains(&position) || sheet.texts.contains(&position);
            let withheld = match () {
                () if sheet.keys.iter().any(|key| key.1 == position) => Some(Withheld::Key),
                () if hidden.contains(&position) => Some(Withheld::Hidden),
                () if is_chosen => None,
                () if sheet.id == Some(position) => Some(Withheld::Id),
                () => (!sheet.texts.is_empty()).then_some(Withheld::NotText),
            };
            let spelling = squash(without_zone(name));
            let repeat = *uses.entry(spelling.clone()).and_modify(|uses| *uses += 1).or_default();
            let column = all.entry((spelling, repeat)).or_insert_with(|| {
                let (positions, cells, stating) = (vec![None; tables.len()], Vec::new(), Vec::new());
                Column { name, role: role(name), positions, cells, stating, separates: false, is_chosen, withheld }
            });
            column.positions[table] = Some(position);
            column.withheld = column.withheld.or(withheld);
        }
    }
    let filled = all.into_values().filter_map(|mut column| {
        for (alerts, position) in tables.iter().zip(&column.positions) {
            let cells = alerts.rows.iter().map(|(row, verdict)| (position.map_or("", |at| row.get(at)), *verdict));
            let start = column.cells.len();
            column.cells.extend(cells);
            column.separates |= separates(column.role, &column.cells[start..]);
        }
        column.separates |= tables.len() > 1 && separates(column.role, &column.cells);
        column.stating = stating(&column.cells, &options.words);
        (column.filled() > 0).then_some(column)
    });
    Ok(filled.collect())
}

/// That a rule's name predicts the verdict is fair evidence.
fn separates(role: Role, cells: &[Cell<'_>]) -> bool {
    is_filled_by_verdict(cells) || role != Role::Text && has_values_by_verdict(cells)
}

impl Column<'_> {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|(cell, _)| !cell.is_empty()).count()
    }

    fn rests_on_its_name(&self) -> bool {
        self.withheld.is_none_or(|why| why == Withheld::Unconfirmed) && !self.is_chosen
    }

    /// `has_start` is whether another column holds the time at which an alert fired.
    fn doubt(&self, has_start: bool) -> Option<Withheld> {
        // A stray note costs only its own row.
        let states = self.stating.iter().filter(|states| **states).count() * 10 > self.filled();
        match self.role {
            Role::Afterwards => Some(Withheld::Afterwards),
            _ if states => Some(Withheld::States),
            _ if self.separates => Some(Withheld::Separates),
            Role::Unknown => Some(Withheld::Unconfirmed),
            Role::SomeTime => has_start.then_some(Withheld::Unconfirmed),
            Role::Text | Role::Time | Role::Detail => None,
        }
    }

    /// A column that is merely not known may be a copy of the host or the title, which casts no doubt on those. Nor
    /// does a later column that starts as a copy, as `Last Updated` does of `Created`.
    fn repeats(&self, other: &Self) -> bool {
        let casts_doubt = |why: Withheld| match (why, self.role) {
            (Withheld::Unconfirmed, role) => role == Role::SomeTime && self.withheld.is_none(),
            (Withheld::Afterwards, Role::Time | Role::Detail) => is_an_analysts_own(other.name),
            _ => true,
        };
        let same = self.cells.iter().zip(&other.cells).filter(|(own, other)| !own.0.is_empty() && own.0 == other.0);
        other.withheld.is_some_and(casts_doubt) && same.count() * 10 >= self.filled().max(other.filled()) * 9
    }

    fn flag(&self) -> String {
        format!("--show {}", shlex::try_quote(self.name).unwrap_or_default())
    }
}

/// A subject that is not told what happened would be charged with our caution.
fn require_text(all: &[Column<'_>], table: usize, alerts: &Alerts<'_>) -> Result<()> {
    let own = || all.iter().filter(|column| column.positions[table].is_some());
    let may_be_text = |column: &&Column<'_>| match column.withheld {
        Some(Withheld::Unconfirmed) => column.role == Role::Unknown,
        Some(Withheld::States | Withheld::Separates | Withheld::Repeats) => {
            [Role::Unknown, Role::Text].contains(&column.role)
        }
        Some(Withheld::Key | Withheld::Id | Withheld::Hidden | Withheld::NotText | Withheld::Afterwards) | None => {
            false
        }
    };
    let texts = || own().filter(|column| column.role == Role::Text && column.withheld.is_none());
    let has_text = texts().next().is_some();
    let candidates: Vec<&Column<'_>> =
        own().filter(may_be_text).filter(|column| !has_text || may_be_a_title(column.name)).collect();
    if candidates.is_empty() || texts().any(|column| is_surely_a_title(column.name)) {
        return Ok(());
    }
    let reasons = by_reason(candidates.into_iter()).into_iter().map(|(why, columns)| listed(why, &columns));
    let cause = format!(
        "no title or description can be shown, and these are kept back: {}",
        Vec::from_iter(reasons).join("; ")
    );
    let remedy = "add --show COLUMN for each that was filled when the alert fired, and never changed";
    Err(Error::input(cause).in_file(alerts.sheet.table.path()).remedy(remedy))
}

fn by_reason<'c, 'a>(all: impl Iterator<Item = &'c Column<'a>>) -> IndexMap<Withheld, Vec<&'c Column<'a>>> {
    let mut groups: IndexMap<Withheld, Vec<_>> = IndexMap::new();
    for (why, column) in all.filter_map(|column| Some((column.withheld?, column))) {
        groups.entry(why).or_default().push(column);
    }
    groups
}

fn listed(why: Withheld, columns: &[&Column<'_>]) -> String {
    format!("{} ({})", Vec::from_iter(columns.iter().map(|column| column.name)).join(", "), why.reason())
}

fn tell(all: &[Column<'_>], suite: &mut Draft) {
    let seen = || all.iter().filter(|column| column.withheld.is_none());
    for column in seen() {
        let doubt = column.doubt(false).filter(|doubt| *doubt != Withheld::Unconfirmed);
        if let Some(doubt) = doubt.or(has_values_by_verdict(&column.cells).then_some(Withheld::Separates)) {
            suite.note(format!("Warning: the subject sees `{}`, and {}.", column.name, doubt.reason()));
        }
    }
    suite.note(format!("The subject sees: {}.", Vec::from_iter(seen().map(|column| column.name)).join(", ")));
    let groups = by_reason(all.iter());
    for (why, columns) in &groups {
        suite.note(format!("Kept from the subject: {}.", listed(*why, columns)));
    }
    let doubted = [Withheld::Afterwards, Withheld::States, Withheld::Separates, Withheld::Repeats];
    let flags = match groups.get(&Withheld::Unconfirmed) {
        Some(columns) => Vec::from_iter(columns.iter().map(|column| column.flag())).join(" "),
        None if doubted.iter().any(|why| groups.contains_key(why)) => "--show COLUMN".to_owned(),
        None => return,
    };
    suite.note(format!(
        "Only if a column is filled when an alert fires, and never changed, import again with its flag: {flags}"
    ));
}
