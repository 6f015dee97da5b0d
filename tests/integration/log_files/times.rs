//! Which time an event gets, and what the import says when it had to assume.

use serde_json::{Value, json};

use super::{column, events, refused};
use crate::support::scratch::Scratch;
use crate::support::{items, text};

const HAPPENED: &str = "2026-05-20T08:30:15.000Z";
const ARRIVED: &str = "2026-05-21T01:00:00.000Z";

/// The times of all events, and the notes that name the file.
#[track_caller]
fn read(name: &str, content: &str, options: &[&str]) -> (Value, String) {
    let scratch = Scratch::empty();
    scratch.write(name, content);
    let summary = scratch.import_logs(name, "cases", &[options, &["--json"]].concat()).exits(0).json();
    let notes = items(&summary["notes"]).iter().map(text).filter(|note| note.contains(name));
    let tables = scratch.imported("cases");
    let events: Vec<Value> = tables.as_object().unwrap().values().flat_map(items).cloned().collect();
    (column(&events, "timestamp"), notes.collect::<Vec<_>>().join("\n"))
}

/// Each event is at [`HAPPENED`], and nothing was assumed.
#[track_caller]
fn all_happened(written: &[Value], options: &[&str]) {
    for event in events("a.json", json!(written).to_string(), options) {
        assert_eq!(event["timestamp"], HAPPENED, "{event}");
    }
    assert_eq!(read("a.json", &json!(written).to_string(), options), (json!(vec![HAPPENED; written.len()]), "".into()));
}

#[test]
fn the_time_of_the_event_wins_over_that_of_its_arrival() {
    let wazuh =
        |data: Value| json!({"timestamp": "2026-05-21T01:00:00.000+0000", "decoder": {"name": "x"}, "data": data});
    let office = json!({"CreationTime": "2026-05-20T08:30:15", "Workload": "Exchange"});
    let written = [
        json!({"time": ARRIVED, "properties": {"createdDateTime": HAPPENED}}),
        json!({"TimeGenerated": ARRIVED, "CreatedDateTime": HAPPENED}),
        wazuh(json!({"win": {"system": {"systemTime": HAPPENED}}})),
        wazuh(json!({"aws": {"eventTime": HAPPENED}})),
        wazuh(json!({"office365": {"CreationTime": "2026-05-20T08:30:15"}})),
        wazuh(json!({"timestamp": HAPPENED})),
        wazuh(json!({"github": {"created_at": HAPPENED}})),
        wazuh(json!({"vault": {"time": HAPPENED}})),
        json!({"timestamp": ARRIVED, "data.win.system.systemTime": HAPPENED}),
        json!({"@timestamp": ARRIVED, "published": HAPPENED, "eventType": "user.session.start"}),
        json!({"_time": ARRIVED, "_raw": office.to_string()}),
        json!({"Receive Time": ARRIVED, "Generate Time": HAPPENED}),
        // These other times are not the event's.
        json!({"timestamp": HAPPENED, "CreationTime": ARRIVED, "process": {"eventTime": ARRIVED}}),
        json!({"@timestamp": HAPPENED, "date": ARRIVED}),
        json!({"@timestamp": HAPPENED, "event": {"created": ARRIVED, "ingested": ARRIVED}}),
        json!({"timestamp": HAPPENED, "agent": {}, "data": {"vulnerability": {"published": ARRIVED}}}),
    ];
    all_happened(&written, &[]);
    let finer = json!({"EventTime": "2026-05-20T08:30:15Z", "TimeGenerated": "2026-05-20T08:30:15.25Z"});
    assert_eq!(read("a.json", &finer.to_string(), &[]).0, json!(["2026-05-20T08:30:15.250Z"]));
}

#[test]
fn times_are_found_under_their_products_names_and_in_their_spellings() {
    let named = [
        json!({"published": HAPPENED}),
        json!({"metadata": {"ingestedTimestamp": ARRIVED, "eventTimestamp": HAPPENED}}),
        json!({"UpdatedAt": ARRIVED, "CreatedAt": HAPPENED}),
        json!({"id": {"time": HAPPENED}}),
        json!({"__REALTIME_TIMESTAMP": "1779265815000000"}),
        json!({"metadata": {"event_timestamp": {"seconds": 1_779_265_815}}}),
        json!({"fields": {"@timestamp": [HAPPENED]}}),
    ];
    let spelled = "/Date(1779265815000)/|/Date(1779265815000+0900)/|1779265815000000000|134237394150000000|\
        20/May/2026:10:30:15 +0200|20260520T083015Z|Wed May 20 08:30:15 UTC 2026|2026-05-20 08:30:15,000 +0000 UTC|\
        2026-05-20 10:30:15 Europe/Berlin|5/20/2026 10:30:15 a. m. (CEST)";
    let spelled = spelled.split('|').map(|time| json!({"TimeCreated": time}));
    all_happened(&named.into_iter().chain(spelled).collect::<Vec<_>>(), &[]);
}

#[test]
fn a_stated_zone_is_used_whatever_zone_the_user_gives() {
    let written = [
        json!({"date": "2026-05-20", "time": "17:30:15", "eventtime": 1_779_265_815_000_000_000_u64}),
        json!({"ParentCreationTime [UTC]": "5/1/2026, 6:00:02.000 AM", "TimeGenerated [UTC]": "5/20/2026, 8:30:15.000 AM"}),
        json!({"Date (UTC+02:00)": "2026-05-20 10:30:15"}),
        json!({"LocalTime": "2026-05-20 10:30:15", "time_utc": "2026-05-20 08:30:15"}),
    ];
    all_happened(&written, &[]);
    all_happened(&written[..3], &["--zone", "-03:00"]);
    let line = "<189>date=2026-05-20 time=17:30:15 devname=\"fw\" tz=\"+0900\" action=\"deny\"\n";
    assert_eq!(read("a.log", line, &[]).0, json!([HAPPENED]));
}

#[test]
fn a_zone_from_another_field_is_reported_and_the_users_beats_only_a_place() {
    let firewall = json!({"date": "2026-05-20", "time": "17:30:15", "tz": "+0900"});
    let (none, given) = (&[][..], &["--zone", "-03:00"][..]);
    for (event, options, other) in [
        (json!({"timestamp": ARRIVED, "decoder": {"name": "x"}, "data": firewall}), none, "data.tz"),
        (firewall, given, "tz"),
        (json!({"date": 46162, "time": "17:30:15", "tz": "UTC+9"}), given, "tz"),
        (json!({"Time": "2026-05-20 04:30:15", "Timezone": "America/New_York"}), none, "Timezone"),
        (json!({"eventTime": "2026-05-20 08:30:15", "@timestamp": "2026-05-20T08:30:17Z"}), given, "@timestamp"),
    ] {
        let (times, notes) = read("a.json", &event.to_string(), options);
        assert!(times == json!([HAPPENED]) && notes.contains(&format!("`{other}`")), "{event}: {times} {notes}");
    }
    let local = "2026-05-20 05:30:15";
    all_happened(
        &[json!({"Time": local, "Timezone": "Asia/Tokyo"}), json!({"eventTime": local, "@timestamp": HAPPENED})],
        given,
    );
}

#[test]
fn a_date_in_a_syslog_message_is_the_events_only_if_the_stamp_agrees() {
    let log = "May  2 08:30:13 h sudo: touch -d \"Jan 5 2020 10:00\" x\nMay 20 08:30:14 h sshd[1]: expired on 01/02/2020 10:00\n\
        May 20 10:30:15 h nginx: 203.0.113.9 - - [20/May/2026:10:30:15 +0200] GET\n";
    assert_eq!(read("a.log", log, &[]).0, json!([null, null, HAPPENED]));
}

#[test]
fn an_unknown_zone_is_reported_and_the_user_can_give_it() {
    for header in ["TimeGenerated [Local Time]", "@timestamp"] {
        let table = format!("{header},user\n\"5/20/2026, 3:30:15.000 AM\",a\n\"1/2/2026, 3:30:15.000 AM\",b\n");
        let (times, notes) = read("a.csv", &table, &[]);
        assert_eq!(times, json!(["2026-01-02T03:30:15.000Z", "2026-05-20T03:30:15.000Z"]));
        assert!([header, "a.csv:2", "--zone"].iter().all(|fact| notes.contains(fact)), "{notes}");
        let zoned = |zone: &str| read("a.csv", &table, &["--zone", zone]);
        assert_eq!(zoned("-05:00"), (json!(["2026-01-02T08:30:15.000Z", HAPPENED]), "".into()));
        assert_eq!(zoned("America/Chicago"), (json!(["2026-01-02T09:30:15.000Z", HAPPENED]), "".into()));
    }
    let shared = "time,user\n2026-05-20 14:00:15 IST,a\n";
    refused("a.csv", shared, "a.csv:2", "IST --zone");
    assert_eq!(read("a.csv", shared, &["--zone", "Asia/Kolkata"]).0, json!([HAPPENED]));
    let two = "time,user\n2026-05-20 10:30:15,a\n2026-05-20 09:30:15,b\n";
    assert_eq!(read("a.csv", two, &["--zone", "+02:00", "--from", "2026-05-20 10:00"]).0, json!([HAPPENED]));
}

#[test]
fn every_other_assumption_is_reported_with_its_field() {
    let assumed = [
        (json!({"ProcessStartTime": HAPPENED}), &[][..], HAPPENED, "ProcessStartTime"),
        (json!({"Zeitpunkt": HAPPENED}), &[], HAPPENED, "Zeitpunkt"),
        (json!({"ingestionTime": ARRIVED}), &[], ARRIVED, "ingestionTime"),
        (json!({"EventTime": "2026-05-20 10:30:15", "@timestamp": ARRIVED}), &[], ARRIVED, "EventTime"),
        (json!({"timestamp": ARRIVED, "decoder": {}}), &[], ARRIVED, "timestamp"),
        (json!({"date": "2026-05-20"}), &[], "2026-05-20T00:00:00.000Z", "date"),
        (json!({"ts": "2026-10-25 02:30:00"}), &["--zone", "Europe/Berlin"], "2026-10-25T00:30:00.000Z", "ts"),
    ];
    for (event, options, time, field) in assumed {
        let (times, notes) = read("a.json", &event.to_string(), options);
        assert!(times == json!([time]) && notes.contains(&format!("`{field}`")), "{event}: {times} {notes}");
    }
    all_happened(&[json!({"timestamp": ARRIVED, "step": {"when": HAPPENED}})], &["--time", "step.when"]);
}

#[test]
fn sysmons_own_time_is_taken_only_if_all_channels_keep_their_order() {
    let sysmon = json!({"EventTime": "2026-05-20 10:30:15", "UtcTime": "2026-05-20 08:30:15.000"});
    all_happened(std::slice::from_ref(&sysmon), &[]);
    let both = json!([sysmon, {"EventTime": "2026-05-20 10:30:14"}]).to_string();
    assert_eq!(read("a.json", &both, &[]).0, json!(["2026-05-20T10:30:14.000Z", "2026-05-20T10:30:15.000Z"]));
}
