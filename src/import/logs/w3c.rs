//! W3C extended logs, as IIS, Exchange, Windows Firewall, CloudFront and proxies write them.

use std::io::Read;
use std::path::Path;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::collect::Collector;
use super::lines::{each_line, wrong_width};
use crate::base::dates::Dates;
use crate::base::error::Result;
use crate::base::text::pattern;

/// Exchange may put a row of the columns' names before the directives.
pub(super) fn is_w3c(start: &str) -> bool {
    pattern!(r"(?i)^\s*(?:[a-z][a-z0-9,-]*[\r\n]+)?(?:#[^\r\n]*\s+)*#Fields:").is_match(start)
}

/// What the `#` lines so far say.
#[derive(Default)]
struct Directives {
    fields: Vec<String>,
    has_commas: bool,
    source: Option<&'static str>,
    is_local: bool,
    /// Of the last row or `#Date`, for rows that have only a time of day.
    last: Option<NaiveDateTime>,
}

impl Directives {
    fn learn(&mut self, directive: &str) {
        let Some((name, value)) = directive.split_once(':') else { return };
        let (name, value) = (name.to_lowercase(), value.trim());
        match name.as_str() {
            "fields" => {
                self.has_commas = value.contains(',');
                let names = value.split(|letter: char| letter == ',' || !self.has_commas && letter.is_whitespace());
                self.fields = names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
            }
            "software" => {
                let sources = [("Internet Information", "iis"), ("Firewall", "firewall"), ("Exchange", "exchange")];
                self.source = sources.into_iter().find(|(name, _)| value.contains(name)).map(|(_, source)| source);
                self.is_local = false;
            }
            "time format" => self.is_local = value.eq_ignore_ascii_case("local"),
            "date" => self.last = Dates::default().moment(value).ok().map(|moment| moment.naive_utc()),
            _ => {}
        }
    }

    /// IIS quotes nothing, and a request may hold any quote. So quotes count only where the row needs them.
    fn values(&self, row: &str) -> Vec<String> {
        let separator = if self.has_commas {
            ','
        } else if row.contains('\t') {
            '\t'
        } else {
            ' '
        };
        let plain: Vec<&str> = row.split(separator).filter(|value| separator != ' ' || !value.is_empty()).collect();
        if plain.len() == self.fields.len() && !(self.has_commas && row.contains('"')) {
            let bare = |value: &'_ str| match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(inner) if self.source != Some("iis") => inner.replace("\"\"", "\""),
                _ => value.to_owned(),
            };
            return plain.into_iter().map(bare).collect();
        }
        let mut reader = csv::ReaderBuilder::new();
        let mut rows = reader.delimiter(separator as u8).has_headers(false).from_reader(row.as_bytes()).into_records();
        rows.next().and_then(|row| row.ok()).iter().flatten().map(str::to_owned).collect()
    }

    /// The day of a row that has none. A clock that goes far back has passed midnight.
    fn day_of(&mut self, time: &str) -> Option<NaiveDate> {
        let last = self.last?;
        let mut moment = last.date().and_time(time.parse::<NaiveTime>().ok()?);
        moment += TimeDelta::days(i64::from(last - moment > TimeDelta::hours(12)));
        Some(self.last.insert(moment).date())
    }
}

pub(super) fn read(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let (mut directives, mut has_begun) = (Directives::default(), false);
    each_line(path, source, |line, text| {
        let text = text.trim_matches([' ', '\0']);
        if let Some(directive) = text.strip_prefix('#') {
            directives.learn(directive);
            has_begun = true;
            return Ok(());
        }
        let values = directives.values(text);
        if text.is_empty() || !has_begun || values == directives.fields {
            return Ok(());
        }
        if values.len() != directives.fields.len() {
            return Err(wrong_width(values.len(), "#Fields", directives.fields.len()).in_file(path).on_line(line));
        }
        collector.event.clear();
        let column = |wanted: &str| directives.fields.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        if let (None, Some(time)) = (column("date"), column("time")) {
            directives.day_of(&values[time]).into_iter().for_each(|day| collector.event.text("date", &day.to_string()));
        }
        for (name, value) in
            directives.fields.iter().zip(&values).filter(|(_, value)| !["", "-"].contains(&value.as_str()))
        {
            collector.event.cell(name, value);
        }
        collector.clock.is_utc = !directives.is_local;
        collector.take(line, directives.source)
    })
}
