//! What APIs put around their events, for `logs` and `table` alike.

use serde_json::{Value, json};

use super::{column, events, refused};
use crate::support::scratch::Scratch;

const COLUMNS: [&str; 3] = ["time", "title", "verdict"];

fn rows() -> [[&'static str; 3]; 3] {
    [("2026-05-20T08:30:15Z", "a"), ("2026-05-20T08:31:00Z", "b"), ("2026-05-20T08:32:00Z", "c")]
        .map(|(time, title)| [time, title, "malicious"])
}

fn objects() -> [Value; 3] {
    rows().map(|row| COLUMNS.into_iter().zip(row).collect())
}

fn lines(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

fn splunk(is_preview: bool, offset: usize) -> Value {
    json!({"preview": is_preview, "offset": offset, "result": objects()[offset]})
}

fn elastic(hits: &[usize]) -> Value {
    let hits: Vec<Value> = hits.iter().map(|at| json!({"_index": "i", "_id": at, "_source": objects()[*at]})).collect();
    json!({"took": 1, "_shards": {"total": 1}, "hits": {"total": {"value": 3}, "max_score": null, "hits": hits}})
}

#[test]
fn every_wrapper_gives_the_same_events_and_the_same_rows() {
    let (rows, objects) = (rows(), objects());
    let described = |key: &str| COLUMNS.map(|name| json!({key: name, "type": "string"}));
    let by_column = [0, 1, 2].map(|at| rows.map(|row| row[at]));
    let kusto = json!([
        {"FrameType": "DataSetHeader", "Version": "v2.0"},
        {"FrameType": "DataTable", "TableKind": "PrimaryResult", "Columns": described("ColumnName"), "Rows": rows},
        {"FrameType": "DataTable", "TableKind": "QueryCompletionInformation", "Columns": [{"ColumnName": "a"}], "Rows": [[1]]},
    ]);
    let forms = [
        json!({"tables": [{"name": "PrimaryResult", "columns": described("name"), "rows": rows}]}).to_string(),
        format!("{:#}", json!({"preview": false, "init_offset": 0, "messages": [], "fields": COLUMNS, "rows": rows})),
        json!({"fields": COLUMNS, "columns": by_column}).to_string(),
        json!({"preview": false, "fields": described("name"), "results": objects, "highlighted": {}}).to_string(),
        json!({"Stats": {"ExecutionTime": 0.2}, "Schema": described("Name"), "Results": objects}).to_string(),
        json!({"@odata.context": "x", "schema": described("name"), "results": objects}).to_string(),
        json!({"data": {"affected_items": objects, "total_affected_items": 3}, "error": 0}).to_string(),
        lines(&[json!({"columns": described("name"), "rows": rows[..1], "cursor": "x"}), json!({"rows": rows[1..]})]),
        kusto.to_string(),
        json!({"id": "x", "rawResponse": elastic(&[0, 1, 2]), "isPartial": false, "loaded": 1}).to_string(),
        lines(&[elastic(&[0]), elastic(&[1, 2]), elastic(&[])]),
        json!([elastic(&[0, 1]), elastic(&[2])]).to_string(),
        lines(&[splunk(true, 0), splunk(true, 1), splunk(false, 0), splunk(false, 1), splunk(false, 2)])
            + r#"{"preview":false,"lastrow":true}"#,
        lines(&[splunk(true, 0), splunk(true, 0), splunk(true, 1), splunk(true, 2)]),
    ];
    for form in forms {
        let read = events("a.json", &form, &[]);
        assert_eq!(column(&read, "title"), json!(["a", "b", "c"]), "{form}");
        assert_eq!(read[0]["timestamp"], "2026-05-20T08:30:15.000Z", "{form}");
        let scratch = Scratch::empty();
        scratch.write("a.json", &form);
        let table = ["suite", "import", "table", "a.json", "--key", "verdict=verdict", "--out", "cases", "--json"];
        assert_eq!(scratch.huntproof(&table).exits(0).json()["imported"], 3, "{form}");
    }
}

#[test]
fn alike_events_all_count_unless_they_have_one_id() {
    let alike = [0, 1].map(|offset| json!({"preview": false, "offset": offset, "result": objects()[0]}));
    assert_eq!(
        column(&events("a.json", lines(&[&[splunk(true, 0)], &alike[..]].concat()), &[]), "title"),
        json!(["a", "a"])
    );

    let scratch = Scratch::empty();
    scratch.write("in/1.json", elastic(&[0, 1]).to_string());
    scratch.write("in/2.json", elastic(&[1, 2]).to_string());
    let summary = scratch.import_logs("in", "cases", &["--json"]).exits(0).json();
    assert_eq!([&summary["events"], &summary["repeated"]], [3, 1]);
}

#[test]
fn an_event_with_a_list_is_no_wrapper() {
    let written = [json!({"account": "a", "groups": [{"name": "b"}]}), json!({"status": "ok", "tags": []})];
    assert_eq!(events("a.json", lines(&written), &[]), written);
    let timed = [
        json!({"TimeGenerated": "5/20/2026 8:30:15 AM", "host": "a", "query": "a.example", "records": [{"type": "A"}]}),
        json!({"created": 1_779_265_816, "host": "a", "records": []}),
        json!({"Id": 13, "TimeCreated": "/Date(1779265817000)/", "Value": []}),
        json!({"metadata": {"event_timestamp": "2026-05-20T08:30:18Z"}, "results": [{"action": "BLOCK"}]}),
    ];
    for form in [lines(&timed), json!(timed).to_string()] {
        let mut read = events("a.json", form, &[]);
        read.iter_mut().for_each(|event| assert!(event.as_object_mut().unwrap().remove("timestamp").is_some()));
        assert_eq!(read, timed);
    }
}

#[test]
fn a_wrapper_may_be_longer_than_any_event() {
    let long = vec![json!({"text": "x".repeat(500_000)}); 18];
    for wrapper in [json!({"Schema": [], "Results": long}), json!({"Records": long})] {
        let scratch = Scratch::empty();
        scratch.write("a.json", wrapper.to_string());
        assert_eq!(scratch.import_logs("a.json", "cases", &["--json"]).exits(0).json()["events"], 18);
    }
}

#[test]
fn a_wrapper_that_cannot_be_opened_is_refused_with_the_list_of_its_events() {
    let page = json!({"tenant": "t", "names": [{}, {}, {}, {}], "found": objects()});
    refused("a.json", lines(&[page.clone(), page]), "a.json:1", ".found jq");
    refused("a.json", "{\"fields\": [\"a\", \"b\"], \"rows\": [\n[1, 2],\n[3]]}", "a.json:3", "1 2");
}

#[test]
fn a_table_names_the_line_that_is_cut_short() {
    let whole = "{\"verdict\":\"benign\"}\n";
    for rest in ["{\"verdict\":\"ben\n", "{\"verdict\":\n", "{\"verdict\":\"benign\"\r\n"] {
        for after in ["", whole] {
            let scratch = Scratch::empty();
            scratch.write("a.jsonl", [whole, whole, rest, after, after].concat());
            let table = ["suite", "import", "table", "a.jsonl", "--key", "verdict=verdict", "--out", "cases"];
            scratch.huntproof(&table).exits(2).at("a.jsonl:3");
        }
    }
}
