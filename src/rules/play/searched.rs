//! Which of a case's sources a subject's searches could have reached. In doubt, a search reaches them all.

use crate::base::text::pattern;
use crate::model::case::investigation::Log;
use crate::protocol::investigation::ALL_EVENTS;

/// A bit for each of the case's tables.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Searched(u128);

impl Searched {
    const ALL: Self = Self(u128::MAX);

    pub(crate) fn covers(self, table: &str, logs: &[Log]) -> bool {
        self.0 & Self::those(logs, |name| name == table).0 != 0
    }

    fn those(logs: &[Log], is_named: impl Fn(&str) -> bool) -> Self {
        Self((0..u128::BITS).zip(logs).filter(|(_, log)| is_named(&log.table)).map(|(bit, _)| 1_u128 << bit).sum())
    }

    /// A query reaches the tables that it names. One on `all_events` reaches all, unless it keeps to some by `source`.
    pub(super) fn add_query(&mut self, sql: &str, logs: &[Log]) {
        if *self == Self::ALL {
            return;
        }
        let sql = sql.to_ascii_lowercase();
        let words: Vec<&str> = pattern!(r"'[^']*'|[a-z0-9_]+|[()=!<>]").find_iter(&sql).map(|it| it.as_str()).collect();
        let is_named = |table: &str| words.iter().any(|word| word.trim_matches('\'').eq_ignore_ascii_case(table));
        let mut after_all_events = words.split(|word| word.trim_matches('\'') == ALL_EVENTS).skip(1);
        let reached = if after_all_events.all(filters_by_source) { Self::those(logs, is_named) } else { Self::ALL };
        self.0 |= reached.0;
    }

    /// A request to a SIEM reaches all, unless its path names the indexes of single tables.
    pub(super) fn add_request(&mut self, request: &str, logs: &[Log]) {
        let path = pattern!(r"^[A-Z]+ /((?:logs-[a-z0-9_]+-(?:default|\*),?)+)/_(?:search|count)\b");
        let named = |indexes: &str| Self::those(logs, |table| indexes.contains(&format!("-{}-", table.to_lowercase())));
        self.0 |= path.captures(request).map_or(Self::ALL, |found| named(&found[1])).0;
    }
}

/// Whether every row that the rest of a `SELECT` gives must have one of the sources that it spells out.
fn filters_by_source(words: &[&str]) -> bool {
    let (mut depth, mut has_filter) = (0, false);
    for start in 0..words.len() {
        match words[start..] {
            ["(", ..] => depth += 1,
            [")", ..] if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            [")" | "union" | "except" | "intersect", ..] => break,
            ["or", ..] => return false,
            ["where" | "and", "source", "=", name, ..] | ["where" | "and", "source", "in", "(", name, ..] => {
                has_filter |= name.starts_with('\'');
            }
            _ => {}
        }
    }
    has_filter
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reached(add: fn(&mut Searched, &str, &[Log]), text: &str) -> String {
        let logs = ["dns", "Mail", "proxy"].map(|table| Log::new(table, String::new()));
        let mut searched = Searched::default();
        add(&mut searched, text, &logs);
        Vec::from_iter(logs.iter().map(|log| &*log.table).filter(|table| searched.covers(table, &logs))).join(" ")
    }

    #[test]
    fn a_query_leaves_a_source_out_only_where_it_cannot_have_reached_it() {
        for (sql, tables) in [
            ("SELECT 1", ""),
            ("SELECT * FROM dns WHERE query LIKE '%proxy%'", "dns"),
            ("SELECT * FROM \"MAIL\" JOIN dns", "dns Mail"),
            ("SELECT * FROM all_events WHERE source = 'dns' AND (a OR b)", "dns"),
            ("SELECT * FROM all_events WHERE a = 'x or y' AND source IN ('dns', 'proxy')", "dns proxy"),
            ("SELECT source FROM all_events WHERE text LIKE '%dns%'", "dns Mail proxy"),
            ("SELECT * FROM all_events WHERE source = 'dns' OR a", "dns Mail proxy"),
            ("SELECT * FROM all_events WHERE source != 'dns'", "dns Mail proxy"),
            ("SELECT * FROM all_events WHERE source NOT IN ('dns')", "dns Mail proxy"),
            ("SELECT * FROM all_events WHERE source IN (SELECT name FROM t)", "dns Mail proxy"),
            ("SELECT * FROM all_events WHERE a IN (SELECT a FROM all_events WHERE source = 'dns')", "dns Mail proxy"),
        ] {
            assert_eq!(reached(Searched::add_query, sql), tables, "{sql}");
        }
    }

    #[test]
    fn a_request_keeps_to_the_indexes_that_its_path_names() {
        for (request, tables) in [
            ("POST /logs-mail-default/_search\n{}", "Mail"),
            ("GET /logs-dns-*,logs-proxy-default/_count", "dns proxy"),
            ("POST /logs-*/_search", "dns Mail proxy"),
            ("POST /logs-dns-default/_msearch", "dns Mail proxy"),
            ("POST /services/search/jobs/export\nsearch=index=trial", "dns Mail proxy"),
        ] {
            assert_eq!(reached(Searched::add_request, request), tables, "{request}");
        }
    }
}
