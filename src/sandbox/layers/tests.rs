//! SQLite's own tables are the reference: loaded with just the rows that are shown, they must give the same answers.

use std::sync::Arc;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::search::{Column, Searcher, Test};
use super::view::{Layer, View};
use crate::base::digest::sha256_hex;
use crate::base::rng::SeededRng;
use crate::model::case::index::values::Value as Cell;
use crate::model::case::index::{Index, Place};
use crate::model::case::investigation::Log;
use crate::model::case::logs::Packer;
use crate::rules::play::scenario::EventId;
use crate::sandbox::database::Database;
use crate::sandbox::query::run;

const TABLES: [&str; 3] = ["sysmon", "dns", "empty"];
const FIELDS: [&str; 5] = ["timestamp", "Image", "Pid", "Parent", "Extra"];

#[derive(Clone)]
struct Event {
    table: usize,
    line: String,
    is_own: bool,
    is_shown: bool,
}

/// Many have the same time. Only hidden ones have the field `Secret`.
fn events() -> Vec<Event> {
    let mut rng = SeededRng::new(&["layers"]);
    let images = [
        r"C:\Windows\cmd.exe",
        r"c:\windows\CMD.EXE",
        "a | Pid=7",
        "two\r\nlines",
        "Zürich 100%",
        "",
        "7",
        " 07.0",
        "x=y",
    ];
    let extras = [json!(null), json!(true), json!({"a": [1]}), json!(7.0), json!(1e21), json!(-3), json!(u64::MAX)];
    let event = |number: usize| {
        let time = format!("2026-01-0{}T1{}:00:00.000Z", 5 + number / 100, number % 100 / 10);
        let mut event = json!({"timestamp": time, "Image": rng.pick(&images), "Pid": number, "Parent": rng.below(30)});
        event["Extra"] = rng.pick(&extras).clone();
        let is_shown = rng.chance(80);
        if !is_shown {
            event["Secret"] = "hidden".into();
        }
        Event { table: rng.index(2), line: event.to_string(), is_own: rng.chance(20), is_shown }
    };
    (0..200).map(event).collect()
}

fn id_of(line: &str) -> EventId {
    EventId::read(&format!("ev-{}", &sha256_hex(line)[..12])).unwrap()
}

fn named() -> [Log; 3] {
    TABLES.map(|table| Log { columns: FIELDS.map(str::to_owned).into(), ..Log::new(table, String::new()) })
}

/// One view of the same layers for each of `phases`, which says what it shows.
fn views<const N: usize>(events: &[Event], phases: [fn(&Event) -> bool; N]) -> [Arc<View>; N] {
    let of = |is_own: bool| {
        [0, 1, 2]
            .map(|table| Vec::from_iter(events.iter().filter(|it| (it.table, it.is_own) == (table, is_own)).cloned()))
    };
    let tables = [of(false), of(true)];
    let layer = |tables: &[Vec<Event>; 3]| {
        let pack = |events: &Vec<Event>| {
            let mut packer = Packer::default();
            events.iter().for_each(|event| _ = packer.add(&event.line));
            packer.finish()
        };
        let ids = |events: Vec<Event>| Box::new(move |line: u64| id_of(&events[line as usize - 1].line)) as _;
        let index = Index::new(&named(), &tables.each_ref().map(pack)).unwrap().into();
        Layer::new(index, tables.iter().cloned().map(ids).collect())
    };
    let layers = Arc::new(tables.each_ref().map(layer));
    phases.map(|shows| {
        let shows = |layer: usize, place: Place| shows(&tables[layer][usize::from(place.table)][place.row as usize]);
        let tables = named().into_iter().map(|log| (log.table, log.columns));
        Arc::new(View::new(layers.clone(), [&|place| shows(0, place), &|place| shows(1, place)], tables))
    })
}

fn layered(events: &[Event]) -> Connection {
    let [view] = views(events, [|event| event.is_shown]);
    super::connect(&view).unwrap()
}

fn loaded(events: &[Event]) -> Connection {
    let mut database = Database::new(&named()).unwrap();
    for table in 0..TABLES.len() {
        let mut shown = events.iter().filter(|event| event.table == table && event.is_shown);
        database
            .load(table, |rows| shown.try_for_each(|it| rows.add(id_of(&it.line).spelled().as_str(), &it.line)))
            .unwrap();
    }
    database.connection
}

fn ask(connection: &mut Connection, sql: &str) -> Value {
    run(connection, sql, 200, 0)
}

#[test]
fn every_search_finds_what_it_would_in_tables_of_just_the_shown_rows() {
    let events = events();
    let [shown, hidden] =
        [true, false].map(|is_shown| id_of(&events.iter().find(|it| it.is_shown == is_shown).unwrap().line));
    let by_id = format!("event_id IN ('{}', '{}', 'ev-1')", shown.spelled().as_str(), hidden.spelled().as_str());
    let of_any = [
        "1",
        &by_id,
        "timestamp = '2026-01-05T13:00:00.000Z'",
        "timestamp = '2026-01-05t13:00:00.000z' COLLATE NOCASE",
        "timestamp > '2026-01-05T13:00:00.000Z' AND timestamp < '2026-01-06T12'",
        "timestamp BETWEEN '2026-01-05 12:00' AND '2026-01-05t15'",
        "timestamp >= '2026-01-06' AND timestamp <= '2026-01-05' OR timestamp > 5",
        "timestamp LIKE '2026-01-06t1_:%'",
        "timestamp GLOB '*06T1[1-3]*'",
    ];
    let of_a_table = [
        r"Image = 'C:\WINDOWS\cmd.exe'",
        r"Image = 'C:\Windows\cmd.exe' COLLATE BINARY",
        "Image = '7  ' COLLATE RTRIM",
        "Image = '' OR Image = NULL",
        "Image = CAST('7' AS INTEGER)",
        "Image = CAST(7 AS REAL)",
        "Image IN (SELECT CAST(Parent AS INTEGER) FROM dns)",
        r"Image IN ('c:\windows\cmd.exe', 'C:\WINDOWS\CMD.EXE', NULL, x'37', 7)",
        r"Image COLLATE BINARY IN ('c:\windows\CMD.EXE', 'C:\Windows\cmd.exe', 'X=Y')",
        "Image IN ('7', CAST(x'ff' AS TEXT)) OR Pid IN (SELECT Pid FROM empty)",
        "(Image, Parent) IN (SELECT upper(Image), Parent FROM dns)",
        "Parent NOT IN (1, 2) AND Extra IS 7",
        "Image LIKE CAST('%cmd%' AS BLOB) OR Parent = 1",
        "Image LIKE '%CMD.e%' AND Parent < 20",
        "Image LIKE 'two' || char(13, 10) || 'lines'",
        "Image LIKE '%zürich%' OR Image GLOB '*.EXE'",
        r"Image LIKE '%100\%' ESCAPE '\'",
        "Image NOT LIKE '%cmd%'",
        "Parent IN (1, 2.0, '3', 4) AND Pid > 10",
        "Pid LIKE '%19%' OR Pid LIKE '150'",
        "Extra = 7",
        "Extra = 'true' OR Extra IS NULL",
        "Extra LIKE '%1.0e+21%'",
        "json_valid(Extra) AND Extra ->> '$.a[0]' = 1",
        "Pid IN (SELECT Parent FROM dns WHERE Image LIKE '%cmd%')",
        "EXISTS (SELECT 1 FROM sysmon parent WHERE parent.Pid = t.Parent AND parent.timestamp <= t.timestamp)",
    ];
    let of_all = [
        "source = 'dns' AND text LIKE '%CMD.exe%'",
        "source IN ('sysmon', 'DNS', 'other')",
        "text LIKE '%image=c:\\win%'",
        "text LIKE '%ge=x=y%'",
        "text LIKE '%exe | Pid=1%'",
        "text LIKE '%a | Pid=7%'",
        "text LIKE '%extra=%'",
        "text LIKE '%two  lines%'",
        "text LIKE '%pid=1_ %parent=2%' OR text LIKE '%Zürich%'",
        "text GLOB '*Pid=1[0-4]*'",
        "instr(text, 'CMD')",
    ];
    let (mut layered, mut loaded) = (layered(&events), loaded(&events));
    let cells = "event_id || timestamp || quote(Image) || Pid || quote(Extra)";
    let in_table = of_any.iter().chain(&of_a_table).map(|condition| ("sysmon", cells, condition));
    for (table, cells, condition) in in_table
        .chain(of_any.iter().chain(&of_all).map(|it| ("all_events", "event_id || source || timestamp || text", it)))
    {
        let all = format!("SELECT {cells} FROM {table} t WHERE {condition} ORDER BY event_id");
        let [found, expected] = [&layered, &loaded].map(|connection| {
            let mut select = connection.prepare(&all).unwrap();
            select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect::<Vec<String>>()
        });
        assert!(!expected.is_empty() || *condition == by_id && table == "sysmon", "{all}");
        assert_eq!(found, expected, "{all}");
        for order in ["ASC", "DESC"] {
            let first =
                format!("SELECT timestamp FROM {table} t WHERE {condition} ORDER BY timestamp {order} LIMIT 20");
            assert_eq!(ask(&mut layered, &first), ask(&mut loaded, &first), "{first}");
        }
    }
    for sql in [
        "SELECT count(*), max(rowid) FROM sysmon",
        "SELECT count(*) FROM all_events WHERE text LIKE '%hidden%' OR text LIKE '%Secret%'",
        "SELECT count(*) FROM empty WHERE Pid = 1 OR timestamp LIKE '%2026%'",
        "SELECT Secret FROM dns",
        "SELECT name FROM pragma_table_info('dns')",
        "SELECT count(*), count(b.Pid) FROM sysmon a LEFT JOIN dns b ON b.Pid = a.Parent AND b.Image LIKE '%cmd%'",
        "SELECT count(*) FROM sysmon a JOIN dns b USING (Image, Parent) WHERE b.Extra IN (7, -3, 'true')",
        "SELECT count(*) FROM sysmon a FULL JOIN dns b ON a.Image = CAST(b.Parent AS INTEGER)",
        "SELECT source, count(*) FROM all_events JOIN dns USING (event_id) WHERE Parent IN (1, 2, 3) GROUP BY 1",
    ] {
        assert_eq!(ask(&mut layered, sql), ask(&mut loaded, sql), "{sql}");
    }
}

#[test]
fn no_answer_depends_on_which_layer_holds_a_row_or_on_a_hidden_row() {
    let events = events();
    let swapped = events.iter().filter(|event| event.is_shown).map(|it| Event { is_own: !it.is_own, ..it.clone() });
    let (mut one, mut other) = (layered(&events), layered(&Vec::from_iter(swapped)));
    for sql in [
        "SELECT group_concat(rowid || '=' || Pid) FROM sysmon",
        "SELECT rowid, event_id FROM all_events",
        "SELECT rowid, Pid FROM dns WHERE Image LIKE '%cmd%' OR Parent = 3",
        "SELECT Pid FROM sysmon ORDER BY timestamp DESC",
        "SELECT Pid FROM sysmon WHERE rowid = 5",
        "SELECT * FROM sqlite_master",
        "EXPLAIN QUERY PLAN SELECT * FROM sysmon a JOIN dns b ON a.Pid = b.Parent WHERE a.Image LIKE '%cmd%'",
        // An error that only a row's own text can raise.
        "SELECT count(*) FROM all_events WHERE CASE WHEN instr(text, 'hidden') THEN json('{') ELSE 1 END",
    ] {
        let answer = ask(&mut one, sql);
        assert!(answer["rows"][0].is_array(), "{sql}: {answer}");
        assert_eq!(answer, ask(&mut other, sql), "{sql}");
    }
    for sql in ["DELETE FROM sysmon", "DROP TABLE dns", "CREATE VIRTUAL TABLE again USING logs", "SELECT * FROM logs"] {
        assert!(ask(&mut one, sql)["error"].is_string(), "{sql}");
    }
}

#[test]
fn an_id_that_another_phase_worked_out_finds_only_what_this_one_shows() {
    let events = events();
    let [all, some] = views(&events, [|_| true, |event| event.is_shown]);
    for event in &events {
        let id = id_of(&event.line);
        assert_eq!(all.position_of(id).map(|position| all.id(position) == id), Some(true));
        assert_eq!(some.position_of(id).map(|position| some.id(position) == id), event.is_shown.then_some(true));
    }
}

#[test]
fn a_search_is_kept_while_a_join_asks_for_others_and_until_too_many_are() {
    let [view] = views(&events(), [|_| true]);
    let searcher = Searcher::new(view);
    let search = |image: &str| searcher.lists(0..1, Column::Field(1), Test::Like, &[Cell::Text(image)]).remove(0);
    let first = search("%cmd%");
    assert!(!first.is_empty() && search("%lines%") != first && Arc::ptr_eq(&first, &search("%cmd%")));
    (0..1200).for_each(|number| _ = search(&format!("{number:1000}x=y")));
    assert!(search("%cmd%") == first && !Arc::ptr_eq(&first, &search("%cmd%")));
}

#[test]
fn a_line_that_cannot_be_laid_in_order_is_refused_at_its_place() {
    let good = r#"{"timestamp":"2026-01-05T10:00:00.000Z","a":1}"#;
    for bad in ["", r#"{"a":1}"#, &good.replace(".000Z", "Z"), &good.replace("1}", r#"1,"a":2}"#)] {
        let mut packer = Packer::default();
        [good, bad, good].iter().for_each(|line| _ = packer.add(line));
        let error = Index::new(&[Log::new("t", "t.jsonl".to_owned())], &[packer.finish()]).err().unwrap();
        assert_eq!(error.place().as_deref(), Some("t.jsonl:2"), "{bad}");
    }
}
