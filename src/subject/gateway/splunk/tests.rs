use std::sync::Arc;

use axum::body::Bytes;
use axum::http::Request;
use serde_json::{Value, json};

use super::events::Envelopes;
use super::output::Mode;
use super::route::{Parameters, Route};
use super::spl::Scope;
use super::view::{self, View};
use crate::protocol::staging::{Background, Event, PhaseLogs, ShownRows};

const SCOPE: Scope<'_> = Scope { index: "trial", prefix: "r0f_", has_copies: false };
const CLEAN: &str = "eval event_id=r0f_id, _event=r0f_id \
    | fields - r0f_* _indextime _cd _bkt _si splunk_server splunk_server_group";

fn all_are_refused(searches: &[&str]) {
    for spl in searches {
        assert_eq!(SCOPE.search(spl).ok(), None, "{spl}");
    }
}

#[test]
fn nothing_writes_or_sends_wherever_it_stands() {
    let commands = "collect mcollect meventcollect tscollect outputlookup outputcsv outputtext dump sendemail \
        sendalert delete script run runshellscript map foreach anapps_own COLLECT";
    for command in commands.split_whitespace() {
        for place in [
            "search * | COMMAND x",
            "search *|COMMAND",
            "search *\n|\t```why```COMMAND x",
            "search \"\\\\\" | COMMAND x",
            "| makeresults | COMMAND x",
            "search * | append [search * | COMMAND x]",
            "search * | appendpipe [COMMAND x]",
            "search [search * | COMMAND x | fields a]",
            "| tstats count | COMMAND x",
        ] {
            assert!(SCOPE.search(&place.replace("COMMAND", "head")).is_ok(), "{place}");
            all_are_refused(&[&place.replace("COMMAND", command)]);
        }
        assert!(SCOPE.post_process(&format!("search a=1 | {command} x")).is_err());
    }
}

#[test]
fn nothing_is_read_that_a_search_filter_does_not_cover() {
    let commands = "inputlookup inputcsv lookup rest loadjob savedsearch from datamodel pivot dbinspect eventcount \
        metasearch mstats mcatalog walklex typeahead history set";
    for command in commands.split_whitespace() {
        let places =
            ["| COMMAND x", "search * | COMMAND x", "search * | append [| COMMAND x]", "search [COMMAND x | fields a]"];
        places.iter().for_each(|place| all_are_refused(&[&place.replace("COMMAND", command)]));
    }
    all_are_refused(&[
        "search `all_indexes`",
        "search * | eval a=`macro(1)`",
        "search savedsearch=other",
        "search * | eval a=lookup(\"people.csv\", json_object(), json_array())",
        "search * | where LOOKUP (\"people.csv\", a, b)",
        "search * | join user inputlookup:people",
        "search * | join user savedsearch:other [search *]",
        "| union datamodel:Endpoint [search *]",
        "| union people [search *]",
        "| tstats count from datamodel=Endpoint",
        "| tstats count where index=* by PREFIX(r)",
        "search index=main",
        "search INDEX = \"_audit\" OR index IN (main, _internal)",
        "search * | append [search index=_*]",
        "| metadata type=hosts index=main",
    ]);
}

#[test]
fn text_that_could_be_split_in_two_ways_is_refused() {
    all_are_refused(&[
        "",
        "index=trial",
        "search a) OR (index=*",
        "search (a",
        "search (a | search b)",
        "search a]",
        "search [search a | fields b",
        "search \"a",
        "search \"a\\\"",
        "search a' | table * | eval b='",
        "search '\"' | delete | search '\"'",
        "search ') OR ('",
        "search \\\" | delete | search \\\"",
        "search a\\| table *",
        "search a\\",
        "search a ``` | delete",
        "search \"```\" b \"```\"",
        "search a\0",
        "search * | | head",
        "search * | \"delete\"",
        "search * | eval a=[search * | return $b]",
        &format!("search {}", "a ".repeat(30_000)),
        &format!("search *{}{}", " | append [search *".repeat(2000), "]".repeat(2000)),
    ]);
}

#[test]
fn no_term_can_ask_when_or_with_what_an_event_was_staged() {
    all_are_refused(&[
        "search _indextime>1",
        "search \"_IndexTime\">1",
        "search _index\"\"time>1",
        "search * | search _index_earliest=-5m",
        "search _cd=1:*",
        "search _bkt=*",
        "search splunk_server=a",
        "search r0f_row<9",
        "search *_set::a*",
        "search NOT (\"R*\"::1)",
        "search TERM(r*)",
        "search term( *row::1)",
        "| tstats count where _index_latest=-5m",
        "search [| makeresults | eval search=\"_index\" . \"time>1\"]",
        "search [| makeresults | eval search=\"_index\" . \"time>1\" | fields search]",
        "search [| makeresults | eval a=\"_index\" . \"time>1\" | return $a]",
        "search [| makeresults | eval a=1 | return _indextime=a]",
        "search [| makeresults | eval a=1 | rename a as _indextime | table _indextime]",
        "search [| makeresults | eval a=1 | table *]",
        "search [| makeresults | eval a=1 | fields - b]",
        "search [| makeresults | eval a=1 | fields a | format \"_indextime>1 (\" \"\" \"\" \"\" \"\" \")\"]",
    ]);
}

#[test]
fn every_search_of_the_index_loses_those_fields_before_the_products_first_command() {
    for (asked, sent) in [
        ("search index=* OR a=\"x|y]\" ```why```", "search index=* OR a=\"x|y]\" | CLEAN"),
        ("SEARCH index=main OR index=tr* C:\\\\a fe80::*", "search index=main OR index=tr* C:\\\\a fe80::* | CLEAN"),
        ("search NOT index=main \"index=a\" | table a", "search NOT index=main \"index=a\" | CLEAN | table a _event"),
        ("| search a | where 'b.c' > max(_indextime)", "search a | CLEAN | where 'b.c' > max(_indextime)"),
        ("search a [search b | fields c, d | format]", "search a [ search b | CLEAN | table c d ] | CLEAN"),
        ("search [search b | return 5 c]", "search [ search b | CLEAN | head 5 | table c ] | CLEAN"),
        ("search a=*b::c* *x::e* TERM(10.*) /index=f", "search a=*b::c* *x::e* TERM(10.*) /index=f | CLEAN"),
        ("search a | join type=left b [search c]", "search a | CLEAN | join type=left b [ search c | CLEAN ]"),
        ("| multisearch [search a] [search b]", "| multisearch [ search a | CLEAN ] [ search b | CLEAN ]"),
        (
            "| tstats summariesonly=f count where index=* by _time, host span=1h",
            "search index=* | CLEAN | bin _time span=1h | stats count by _time, host",
        ),
        (
            "| metadata type=hosts",
            "search * | CLEAN | stats count as totalCount min(_time) as firstTime max(_time) as lastTime \
             max(_time) as recentTime by host",
        ),
    ] {
        assert_eq!(SCOPE.search(asked), Ok(sent.replace("CLEAN", CLEAN)));
    }
    assert_eq!(
        Scope { has_copies: true, ..SCOPE }.search("search a"),
        Ok(format!("search a | dedup r0f_id | {CLEAN}"))
    );
}

fn route(line: &str, body: &str) -> Result<Route, u16> {
    let (method, target) = line.split_once(' ').unwrap();
    let request = Request::builder().method(method).uri(target).body(Bytes::from(body.to_owned())).unwrap();
    Route::of(&request, &Parameters::of(&request), &SCOPE).map_err(|(status, _)| status.as_u16())
}

#[test]
fn only_the_routes_and_parameters_of_a_search_are_passed_on() {
    for (line, body, status) in [
        ("POST /services/receivers/simple?index=trial", "", 403),
        ("POST /services/collector/event", "{}", 403),
        ("POST /services/data/indexes", "name=mine", 403),
        ("DELETE /services/data/indexes/trial", "", 403),
        ("GET /services/data/indexes/main", "", 404),
        ("GET /services/authorization/roles", "", 403),
        ("POST /servicesNS/-/-/saved/searches/other/dispatch", "", 403),
        ("GET /services/search/jobs", "", 403),
        ("GET /services/search/jobs/1/search.log", "", 403),
        ("GET /services/search/jobs/1/summary", "", 403),
        ("GET /services/search/jobs/1/../../../authentication/users", "", 403),
        ("GET /services/search/typeahead?prefix=r", "", 403),
        ("POST /services/search/jobs/1/control", "action=save", 403),
        ("POST /services/search/v2/jobs/1/results", "search=outputlookup+a", 403),
        ("GET /services/search/jobs/export?search=search+*%7Cdelete", "", 403),
        ("POST /services/search/jobs", "search=search+*&index_earliest=-5m", 403),
        ("POST /services/search/jobs", "search=search+*&earliest_time=rt-5m", 403),
        ("POST /services/search/jobs", "search=search+*&output_mode=yaml", 400),
        ("POST /services/search/jobs", "", 400),
    ] {
        assert_eq!(route(line, body).err(), Some(status), "{line} {body}");
    }
    let body = "search=%7Cdelete&id=mine&reuse_max_seconds_ago=99&namespace=other&earliest_time=-1d";
    let Ok(Route::Dispatch(form)) = route("POST /servicesNS/admin/other/search/v2/jobs/?search=search+a", body) else {
        panic!()
    };
    let sent = json!([["search", format!("search a | {CLEAN}")], ["earliest_time", "-1d"], ["exec_mode", "normal"]]);
    assert_eq!(json!(form), sent);
}

/// One table of ten rows.
struct Company([(String, u32); 1]);

impl Background for Company {
    fn name(&self) -> &str {
        "c0"
    }

    fn tables(&self) -> &[(String, u32)] {
        &self.0
    }

    fn event(&self, _: usize, row: u32) -> Event {
        event(row)
    }

    fn find(&self, id: &str) -> Option<(usize, u32)> {
        Some((0, id.strip_prefix("ev-")?.parse().ok().filter(|row| *row < 10)?))
    }
}

fn id(number: u32) -> String {
    format!("ev-{number:012}")
}

fn event(number: u32) -> Event {
    let event =
        json!({"event_id": id(number), "timestamp": "2025-02-27T10:00:00.120Z", "EventID": 1, "Computer": "ws-1"});
    serde_json::from_value(event).unwrap()
}

fn logs() -> PhaseLogs {
    let company: Arc<dyn Background> = Arc::new(Company([("sysmon".to_owned(), 10)]));
    PhaseLogs {
        background: Some((company, vec![ShownRows { range: 2..8, except: vec![3, 9] }])),
        own: [("sysmon".to_owned(), vec![event(77)])].into(),
        domain: Some("corp.example".to_owned()),
        ..PhaseLogs::default()
    }
}

#[test]
fn a_filter_names_the_rows_of_the_phase_and_the_counts_that_prove_it() {
    let logs = logs();
    let set = view::set_of(logs.background.as_ref().unwrap().0.as_ref(), 3, 0);
    let (filter, counts) = view::filter("p_", &logs, 3, "own");
    assert_eq!(filter, format!("(p_set::own OR (p_set::{set} p_row>=2 p_row<8 NOT (p_row::3)))"));
    assert_eq!(counts, [("own".to_owned(), 1), (set, 5)].into());
}

#[test]
fn an_attempts_event_and_the_backgrounds_differ_only_in_our_own_fields() {
    let logs = logs();
    let envelopes = Envelopes { index: "trial", prefix: "p_", logs: &logs, days: 1 };
    let [mut own, mut background] = [(77, "own", 0), (5, "company", 5000)].map(|(number, set, row)| {
        serde_json::from_str::<Value>(&envelopes.line("sysmon", event(number), set, row)).unwrap()
    });
    assert_eq!(own["fields"].take(), json!({"event_id": id(77), "p_id": id(77), "p_set": "own", "p_row": "0"}));
    background["fields"].take();
    assert_eq!(own, background);
    assert_eq!((&own["sourcetype"], &own["time"]), (&json!("XmlWinEventLog"), &json!(1740736800.12)));
    assert!(own["event"].as_str().unwrap().contains("SystemTime='2025-02-28T10:00:00.120"));
}

#[test]
fn a_row_shows_its_event_without_its_id_and_never_says_where_it_was_stored() {
    let body = json!({
        "fields": [{"name": "Image"}, {"name": "_cd"}, {"name": "_event"}],
        "results": [
            {"Image": "a<b", "_event": id(77), "_cd": "1:2", "_indextime": "9", "r0f_set": "own"},
            {"Image": [id(4), id(3), id(8), id(78)]},
            {"_event": id(5)},
        ],
        "messages": [{"type": "DEBUG", "text": "a plan"}, {"type": "WARN", "text": "near r0f_set::own"}],
    });
    let (table, shown) = View::of(&logs(), 6, false).read(body, &[], "r0f_");
    assert_eq!(shown, [id(77), id(4)]);
    for (mode, is_export) in Mode::ALL.iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        let text = String::from_utf8(mode.table(&table, is_export).body().to_vec()).unwrap();
        assert!(["_cd", "_event", "_indextime", "r0f", "a plan"].iter().all(|ours| !text.contains(ours)), "{text}");
        assert_eq!(text.contains("a<b") || text.contains("a&lt;b"), *mode != Mode::Raw, "{text}");
    }
}
