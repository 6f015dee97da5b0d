//! What a role's search filter cannot hold: commands that write or that read past it, and fields that tell when an
//! event was staged. A search is written anew from the commands that passed, so Splunk never gets the product's text.

use super::pipeline::{Checked, Command, Part, split};
use crate::base::text::pattern;
use crate::subject::gateway::wildcard::matches;

/// Holds an event's id through `table`, so that a row is known for its event. The product's answers never have it.
pub(super) const ROW_ID: &str = "_event";
/// Where and when Splunk stored an event.
pub(super) const STORAGE_FIELDS: [&str; 6] =
    ["_indextime", "_cd", "_bkt", "_si", "splunk_server", "splunk_server_group"];
const LONGEST: usize = 50_000;
/// These work on the rows that they are given, and on nothing else.
const ON_ROWS: &str = "accum addcoltotals addinfo addtotals anomalydetection autoregress bin bucket chart cluster \
    contingency convert dedup delta eval eventstats extract fieldformat fields fieldsummary filldown fillnull format \
    head iplocation kv makecontinuous makemv multikv mvcombine mvexpand nomv outlier rangemap rare regex rename \
    replace return reverse rex sort spath stats strcat streamstats table tail timechart tojson top transaction \
    transpose trendline uniq untable where xmlkv xmlunescape xyseries";
/// These add the rows of a subsearch.
const WITH_ROWS: [&str; 5] = ["append", "appendcols", "join", "multisearch", "union"];

/// What the searches of one lane are written for.
pub(super) struct Scope<'a> {
    pub(super) index: &'a str,
    /// What the names of our own indexed fields start with.
    pub(super) prefix: &'a str,
    /// Whether Splunk has stored an event twice.
    pub(super) has_copies: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Index,
    Rows,
}

impl Scope<'_> {
    pub(super) fn search(&self, spl: &str) -> Checked<String> {
        self.whole(spl, Input::Index)
    }

    /// For the commands that a product runs on a job's results.
    pub(super) fn post_process(&self, spl: &str) -> Checked<String> {
        self.whole(spl, Input::Rows)
    }

    fn whole(&self, spl: &str, input: Input) -> Checked<String> {
        if spl.len() > LONGEST {
            return Err(format!("a search may have {LONGEST} bytes at most"));
        }
        if spl.replace(['"', '\'', '\\'], "").to_lowercase().contains(self.prefix) {
            return Err("a search may not name the gateway's own fields".to_owned());
        }
        self.pipeline(&split(spl)?, input)
    }

    fn pipeline(&self, commands: &[Command], input: Input) -> Checked<String> {
        let each = commands.iter().enumerate().map(|(position, command)| match (position, input) {
            (0, Input::Index) => self.first(command),
            _ => self.later(command),
        });
        Ok(each.collect::<Checked<Vec<_>>>()?.join(" | "))
    }

    fn first(&self, command: &Command) -> Checked<String> {
        match command.name.as_str() {
            "search" => {
                self.require_own_index(&command.text())?;
                Ok(format!("{} | {}", self.filter(command)?, self.cleaning()))
            }
            "makeresults" => Ok(format!("| {}", alone(command)?)),
            "multisearch" | "union" => Ok(format!("| {}", self.with_rows(command)?)),
            "tstats" => self.search(&tstats_as_search(&arguments(command)?)?),
            "metadata" => self.search(&metadata_as_search(&arguments(command)?)?),
            name => Err(format!("`{name}` cannot start a search here: start with `search index={}`", self.index)),
        }
    }

    fn later(&self, command: &Command) -> Checked<String> {
        match command.name.as_str() {
            "search" => self.filter(command),
            "table" => Ok(format!("{} {ROW_ID}", alone(command)?)),
            "appendpipe" => written(command, |inner| self.pipeline(inner, Input::Rows)),
            name if WITH_ROWS.contains(&name) => self.with_rows(command),
            name if ON_ROWS.split_whitespace().any(|known| known == name) => alone(command),
            name => Err(format!("`{name}` cannot be used here, where a search may only read the index's events")),
        }
    }

    /// What follows each search of the index, before any command of the product's.
    fn cleaning(&self) -> String {
        let (prefix, storage) = (self.prefix, STORAGE_FIELDS.join(" "));
        let once = if self.has_copies { format!("dedup {prefix}id | ") } else { String::new() };
        // An add-on may have given `event_id` another value.
        format!("{once}eval event_id={prefix}id, {ROW_ID}={prefix}id | fields - {prefix}* {storage}")
    }

    /// A `search` command. Splunk may move its terms to the index, where the fields that `cleaning` drops still are.
    fn filter(&self, command: &Command) -> Checked<String> {
        let text = command.text().replace(['"', '\'', '\\'], "");
        let of_storage = pattern!(
            r"(?i-u)\b(?:_indextime|_index_earliest|_index_latest|_cd|_bkt|_si|splunk_server\w*|savedsearch|savedsplunk)\b"
        );
        if let Some(name) = of_storage.find(&text) {
            return Err(format!("`{}` cannot be searched by here", name.as_str()));
        }
        if self.may_name_our_fields(&text.to_lowercase()) {
            return Err("this wildcard cannot stand in `TERM` or before `::` here: use `field=value`".to_owned());
        }
        written(command, |inner| self.terms(inner))
    }

    /// `TERM` and `name::value` are looked up in the index's own list of terms, which has our indexed fields.
    fn may_name_our_fields(&self, terms: &str) -> bool {
        let is_ours =
            |name: &str| ["id", "set", "row"].iter().any(|ours| matches(name, &format!("{}{ours}", self.prefix)));
        pattern!(r"([^\s(]*?)::").captures_iter(terms).any(|found| is_ours(&found[1]))
            || pattern!(r"\bterm\s*\(\s*([^)*]*)\*")
                .captures_iter(terms)
                .any(|found| self.prefix.starts_with(&found[1]))
    }

    /// A subsearch whose rows become terms of the search. It could compute any term, unless it names its fields.
    fn terms(&self, commands: &[Command]) -> Checked<String> {
        let commands = match commands {
            [before @ .., last] if last.name == "format" && last.text().trim().is_empty() => before,
            all => all,
        };
        let refusal = "a subsearch among a search's terms must end in `fields`, `table` or `return` with fields' names";
        let is_list = |last: &Command| ["fields", "table", "return"].contains(&last.name.as_str());
        let (last, before) =
            commands.split_last().filter(|(last, before)| is_list(last) && !before.is_empty()).ok_or(refusal)?;
        let text = arguments(last)?;
        let mut names =
            Vec::from_iter(text.split([' ', '\t', '\r', '\n', ',']).filter(|name| !["", "+"].contains(name)));
        // `return` writes terms by rules of its own, so `table` stands in for it.
        let head = match names.first().map(|count| count.parse::<u32>()) {
            _ if last.name != "return" => String::new(),
            Some(Ok(_)) => format!(" | head {}", names.remove(0)),
            Some(Err(_)) | None => " | head 1".to_owned(),
        };
        let is_plain = |name: &&str| {
            pattern!(r"^[A-Za-z][A-Za-z0-9_.{}]*$").is_match(name)
                && !pattern!("(?i)^(?:search|query|splunk_server.*|savedsearch|savedsplunk)$").is_match(name)
        };
        if names.is_empty() || !names.iter().all(is_plain) {
            return Err(refusal.to_owned());
        }
        Ok(format!("{}{head} | table {}", self.pipeline(before, Input::Index)?, names.join(" ")))
    }

    /// Beside a subsearch, `join` and `union` can name a lookup, a saved search or a data model to take rows from.
    fn with_rows(&self, command: &Command) -> Checked<String> {
        let is_subsearch = |part: &Part| matches!(part, Part::Subsearch(_));
        let options_alone = pattern!(r"^(?:\s|\w+=\w+)*$").is_match(&command.text());
        let takes_fields = command.name == "join" && !command.text().contains(':');
        let subsearches = command.parts.iter().filter(|part| is_subsearch(part)).count();
        if subsearches == 0 || subsearches > 1 && takes_fields || !(options_alone || takes_fields) {
            return Err(format!("`{}` may only take its rows from a subsearch in square brackets", command.name));
        }
        written(command, |inner| self.pipeline(inner, Input::Index))
    }

    /// The role finds nothing in another index. This tells the product why, so that it loses no step.
    fn require_own_index(&self, terms: &str) -> Checked<()> {
        let named = pattern!(
            r#"(?i)(\bNOT[\s(]+|[^\s("])?\bindex\s*(?:=|::|\sIN\s)\s*(\([^)]*\)|"[^"]*"|[^\s()]+)|"(?:[^"\\]|\\.)*""#
        );
        let lists = named.captures_iter(terms).filter(|found| found.get(1).is_none()).filter_map(|found| found.get(2));
        let names =
            lists.flat_map(|list| list.as_str().split([' ', ',', '"', '(', ')'])).filter(|name| !name.is_empty());
        let names = Vec::from_iter(names);
        if names.is_empty() || names.iter().any(|name| matches(&name.to_lowercase(), self.index)) {
            return Ok(());
        }
        Err(format!("there is no index `{}`: search `index={}`", names[0], self.index))
    }
}

fn written(command: &Command, subsearch: impl Fn(&[Command]) -> Checked<String>) -> Checked<String> {
    if pattern!(r#"(?i)"(?s:[^"\\]|\\.)*"|(\blookup\s*\()"#)
        .captures_iter(&command.text())
        .any(|it| it.get(1).is_some())
    {
        return Err("lookups cannot be used here".to_owned());
    }
    let parts = command.parts.iter().map(|part| match part {
        Part::Text(text) => Ok(text.trim().to_owned()),
        Part::Subsearch(commands) => Ok(format!("[ {} ]", subsearch(commands)?)),
    });
    let parts = parts.filter(|part| part.as_ref().map_or(true, |text: &String| !text.is_empty()));
    Ok(std::iter::once(Ok(command.name.clone())).chain(parts).collect::<Checked<Vec<_>>>()?.join(" "))
}

fn alone(command: &Command) -> Checked<String> {
    written(command, |_| Err(format!("`{}` cannot take a subsearch here", command.name)))
}

fn arguments(command: &Command) -> Checked<String> {
    Ok(alone(command)?.split_off(command.name.len()))
}

/// `tstats` reads the index's own files, which have every indexed field, so the same is counted from the events.
fn tstats_as_search(arguments: &str) -> Checked<String> {
    let form = pattern!(
        r"(?isx) ^ (?:\s+(?:summariesonly|allow_old_summaries|local)=\w+)* \s+(?<figures>.+?)
        (?:\s+where\s+(?<terms>.+?))? (?:\s+(?:by|groupby)\s+(?<fields>.+?))? (?:\s+span=(?<span>\w+))? $"
    );
    let is_plain = !pattern!(r"(?i)\bfrom\s|\bprestats=|\bPREFIX\(").is_match(arguments);
    let found = form.captures(arguments).filter(|_| is_plain);
    let found = found.ok_or("`tstats` cannot read a data model here: use `search` and `stats`")?;
    let part =
        |name: &str, before: &str| found.name(name).map(|it| format!("{before}{}", it.as_str())).unwrap_or_default();
    let terms = found.name("terms").map_or("*", |terms| terms.as_str());
    let rest = [part("span", " | bin _time span="), part("figures", " | stats "), part("fields", " by ")];
    Ok(format!("search {terms}{}", rest.concat()))
}

/// `metadata` passes over a role's search filter.
fn metadata_as_search(arguments: &str) -> Checked<String> {
    let kind = pattern!(r#"(?i)\btype="?(host|source|sourcetype)s"?"#);
    let found = kind.captures(arguments).ok_or("`metadata` needs `type=hosts`, `sources` or `sourcetypes`")?;
    let figures = "count as totalCount min(_time) as firstTime max(_time) as lastTime max(_time) as recentTime";
    Ok(format!("search * {} | stats {figures} by {}", kind.replace(arguments, ""), found[1].to_lowercase()))
}
