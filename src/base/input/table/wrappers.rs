//! Takes records out of what an API wraps them in: a page with one list, rows under a list of columns, or Splunk's
//! stream of previews and results.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::base::text::{pattern, squash};

const DEEPEST_WRAPPER: usize = 6;
/// Previews wait in memory for the final rows.
const MOST_PREVIEW_BYTES: usize = 256 << 20;

/// Gets each record, as a JSON object, with the line on which it starts.
pub(crate) type Take<'t> = dyn FnMut(u64, &str) -> Result<()> + 't;

/// Opens the objects of one file, in their order.
#[derive(Default)]
pub(crate) struct Wrappers {
    /// The squashed names of fields that make their object a record.
    wanted: Vec<String>,
    /// As JSON strings. A later page may have rows alone.
    columns: Vec<String>,
    /// The latest preview's records.
    preview: Vec<(u64, String)>,
    preview_bytes: usize,
    /// How many records of previews gave way to later ones.
    pub(crate) superseded: usize,
}

struct Record<'a> {
    /// Where the file has it.
    source: &'a str,
    /// The names of its cells, if it is a row.
    named: Option<String>,
}

impl Wrappers {
    pub(crate) fn keeping(columns: &[&str]) -> Self {
        let outermost = columns.iter().map(|name| name.split('.').next().unwrap_or(name));
        Self { wanted: columns.iter().copied().chain(outermost).map(squash).collect(), ..Self::default() }
    }

    /// Hands over the records in an object that starts on this line. False if it is no wrapper, but a record itself.
    pub(crate) fn open(&mut self, object: &str, line: u64, take: &mut Take<'_>) -> Result<bool> {
        let Some(fields) = may_wrap(object).then(|| Fields::of(object)).flatten() else { return Ok(false) };
        let mut lines = Lines::new(object, line);
        let records = self.records(&fields, 0).map_err(|(row, error)| error.on_line(lines.of(row)))?;
        let Some(records) = records else { return Ok(false) };
        let is_preview = fields.get(&["preview"]);
        // Each preview has all rows so far, and numbers them from 0.
        let starts_again = match fields.get(&["offset", "initoffset"]) {
            Some(offset) => offset == "0",
            None => fields.get(&["result"]).is_none() && !records.is_empty(),
        };
        if is_preview == Some("false") || is_preview == Some("true") && starts_again {
            self.superseded += std::mem::take(&mut self.preview).len();
            self.preview_bytes = 0;
        }
        for Record { source, named } in records {
            let (line, json) = (lines.of(source), named.map_or(Cow::Borrowed(source), Cow::Owned));
            if is_preview == Some("true") { self.hold(line, json.into_owned())? } else { take(line, &json)? }
        }
        Ok(true)
    }

    /// Hands over a preview that no final rows followed, and says whether there was one.
    pub(crate) fn finish(&mut self, take: &mut Take<'_>) -> Result<bool> {
        self.preview.iter().try_for_each(|(line, json)| take(*line, json))?;
        Ok(!self.preview.is_empty())
    }

    fn hold(&mut self, line: u64, json: String) -> Result<()> {
        self.preview_bytes += json.len();
        self.preview.push((line, json));
        if self.preview_bytes > MOST_PREVIEW_BYTES {
            let cause = format!("the preview is over the limit of {} MiB", MOST_PREVIEW_BYTES >> 20);
            return Err(Error::input(cause).on_line(line).remedy("export the search when it has finished"));
        }
        Ok(())
    }

    fn records<'a>(&mut self, fields: &Fields<'a>, depth: usize) -> Opened<'a> {
        let content: Vec<&(String, &str)> = fields
            .0
            .iter()
            .filter(|(name, value)| !is_about_the_page(name) || is_an_events_metadata(name, value))
            .collect();
        let is_splunk = fields.get(&["preview"]).is_some_and(|flag| ["true", "false"].contains(&flag))
            || fields.get(&["result"]).is_some_and(|result| result.contains(r#""_time""#));
        let is_wanted = |(name, _): &&(String, &str)| self.wanted.contains(name) && !(is_splunk && name == "result");
        if depth == DEEPEST_WRAPPER || content.iter().any(is_wanted) {
            return Ok(None);
        }
        // An event has a time of its own, and a page has none.
        if content.iter().any(|(name, value)| is_a_time(name, value)) {
            return Ok(None);
        }
        if is_kusto_report(fields) {
            return Ok(Some(Vec::new()));
        }
        if let Some(rows) = self.rows(fields, content.len())? {
            return Ok(Some(rows));
        }
        let usual = |(name, value): &&&(String, &str)| match name.as_str() {
            "value" | "results" | "records" | "logevents" | "tables" => value.starts_with('['),
            "hits" | "rawresponse" => value.starts_with(['[', '{']),
            _ => false,
        };
        let (name, inner) = match (&content[..], &content.iter().filter(usual).collect::<Vec<_>>()[..]) {
            ([], _) => return Ok(is_splunk.then(Vec::new)),
            ([(name, source)], _) if is_splunk && name == "result" && source.starts_with('{') => {
                return Ok(Some(vec![Record { source, named: None }]));
            }
            ([(name, only)], _) => (name, *only),
            (all, [(name, only)]) if all.iter().all(|(other, _)| other == name || goes_with(name, other)) => {
                (name, *only)
            }
            _ => return Ok(None),
        };
        if let Some(fields) = Fields::of(inner) {
            return self.records(&fields, depth + 1);
        }
        // An empty list of another name may be an event's.
        let may_be_empty = pattern!("(?:value|results|records|events|tables|hits|items|data|findings|entries|logs)$");
        let is_listed = |items: &Vec<&str>| {
            items.iter().all(|item| item.starts_with('{')) && (!items.is_empty() || may_be_empty.is_match(name))
        };
        let Some(items) = items(inner).filter(is_listed) else { return Ok(None) };
        let mut records = Vec::new();
        for source in items {
            let fields = may_wrap(source).then(|| Fields::of(source)).flatten();
            let within = fields.map_or(Ok(None), |fields| self.records(&fields, depth + 1))?;
            records.extend(within.unwrap_or_else(|| vec![Record { source, named: None }]));
        }
        Ok(Some(records))
    }

    /// Rows that are lists of cells, under the names of their columns.
    fn rows<'a>(&mut self, fields: &Fields<'a>, content: usize) -> Opened<'a> {
        let lists = |names: &[&str]| {
            let cells = items(fields.get(names)?)?.into_iter().map(|list| Some((list, items(list)?)));
            cells.collect::<Option<Vec<(&str, Vec<&str>)>>>()
        };
        let names = ["columns", "fields", "schema"].into_iter().find_map(|list| column_names(fields.get(&[list])?));
        let rows = match (lists(&["rows", "values", "datarows", "data"]), lists(&["columns"])) {
            (Some(rows), _) if names.is_some() || content == 1 && !self.columns.is_empty() => rows,
            // Splunk can also write a list for each column.
            (None, Some(columns)) if names.is_some() && !columns.is_empty() => {
                let length = columns.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
                let row = |at: usize| columns.iter().filter_map(|(_, cells)| cells.get(at).copied()).collect();
                (0..length).map(|at| (columns[0].0, row(at))).collect()
            }
            _ => return Ok(None),
        };
        self.columns = names.unwrap_or_else(|| std::mem::take(&mut self.columns));
        let record = |(source, cells): (&'a str, Vec<&str>)| {
            if cells.len() != self.columns.len() {
                let cause = format!("the row has {} cells, and {} columns are named", cells.len(), self.columns.len());
                return Err((source, Error::input(cause).remedy("mend or remove the row")));
            }
            let members: Vec<String> =
                self.columns.iter().zip(cells).map(|(name, cell)| format!("{name}:{cell}")).collect();
            Ok(Record { source, named: Some(format!("{{{}}}", members.join(","))) })
        };
        rows.into_iter().map(record).collect::<std::result::Result<_, _>>().map(Some)
    }
}

/// The records, if it is a wrapper. A fault comes with the row that has it.
type Opened<'a> = std::result::Result<Option<Vec<Record<'a>>>, (&'a str, Error)>;

/// Spares nearly all events a second parse.
fn may_wrap(object: &str) -> bool {
    pattern!(r#"(?-u)\[\s*[\[\]{]|"preview"|"FrameType"|^\{\s*"result""#).is_match(object)
}

/// Whether a field of this squashed name tells of the request, the paging or the columns.
fn is_about_the_page(name: &str) -> bool {
    pattern!(concat!(
        "^(?:(?:odata|next|prev|total|page|paging|pagination|query|has(?:more|next)|more|is(?:partial|running|truncated))",
        "[a-z]*|[a-z]*(?:token|cursor|count|offset|links?)|limit|size|perpage|took|timedout|terminatedearly|shards",
        "|clusters|scrollid|pitid|maxscore|aggregations|stats|statistics|(?:response)?meta(?:data)?|requestid|ok|success",
        "|status|errors?|messages|warnings|kind|etag|schema|fields|preview|lastrow|highlighted|resulttruncated|facets)$"
    ))
    .is_match(name)
        && !name.ends_with("account")
}

/// Whether the product that writes this list puts the field beside it. Any other field makes the object an event.
fn goes_with(list: &str, field: &str) -> bool {
    let fields = match list {
        "rawresponse" => "id loaded isrestored isstored requestparams warning",
        "hits" => "suggest profile numreducephases",
        "tables" => "render visualization datasources",
        "logevents" => "messagetype owner loggroup logstream subscriptionfilters policylevel",
        "results" => "sid",
        _ => "",
    };
    fields.split_whitespace().any(|known| known == field)
}

/// Google SecOps and others keep an event's time and type there.
fn is_an_events_metadata(name: &str, value: &str) -> bool {
    name.starts_with("meta") && pattern!(r#"(?i-u)"event_?(?:time|timestamp|type)"\s*:"#).is_match(value)
}

fn is_a_time(name: &str, value: &str) -> bool {
    pattern!("(?:time|timestamp|date|^ts)$").is_match(name)
        || pattern!(r#"^"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ]"#).is_match(value)
}

/// Kusto adds frames and tables that report on the query.
fn is_kusto_report(fields: &Fields<'_>) -> bool {
    let columns = || fields.get(&["columns"]).and_then(column_names).unwrap_or_default().concat();
    match (fields.get(&["frametype"]), fields.get(&["tablename"])) {
        (Some(r#""DataSetHeader""# | r#""DataSetCompletion""#), _) => true,
        (Some(r#""DataTable""#), _) => fields.get(&["tablekind"]) != Some(r#""PrimaryResult""#),
        (None, Some(table)) => {
            table != r#""Table_0""# && pattern!(r#"^"Value"$|"StatusDescription"|"PrettyName""#).is_match(&columns())
        }
        _ => false,
    }
}

/// As JSON strings, from a list of names or of objects that have one.
fn column_names(list: &str) -> Option<Vec<String>> {
    let name = |column: &str| {
        let name = Fields::of(column).map_or(Some(column), |fields| fields.get(&["alias", "name", "columnname"]))?;
        serde_json::from_str::<String>(name).ok().map(|name| compact_json(&name))
    };
    items(list).filter(|columns| !columns.is_empty())?.into_iter().map(name).collect()
}

fn items(list: &str) -> Option<Vec<&str>> {
    Some(serde_json::from_str::<Vec<&RawValue>>(list).ok()?.into_iter().map(RawValue::get).collect())
}

/// An object's squashed names and its values as JSON. A map would lose one of two lists of the same name.
struct Fields<'a>(Vec<(String, &'a str)>);

impl<'a> Fields<'a> {
    fn of(object: &'a str) -> Option<Self> {
        serde_json::from_str(object).ok()
    }

    /// The value of the first of these names that it has.
    fn get(&self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|wanted| self.0.iter().find(|(name, _)| name == wanted)).map(|(_, value)| *value)
    }
}

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(source: D) -> std::result::Result<Self, D::Error> {
        source.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> std::result::Result<Self, A::Error> {
        while let Some((name, value)) = members.next_entry::<String, &RawValue>()? {
            self.0.push((squash(&name), value.get()));
        }
        Ok(self)
    }
}

/// Finds the lines of the parts of a text, which are asked for in their order.
pub(super) struct Lines<'a> {
    text: &'a str,
    counted: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str, line: u64) -> Self {
        Self { text, counted: 0, line }
    }

    pub(super) fn of(&mut self, part: &str) -> u64 {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.counted..offset].matches('\n').count() as u64;
        self.counted = offset;
        self.line
    }
}
