//! Formats with rules of their own: Event Viewer's, W3C's, Zeek's and the Linux audit log's.

use serde_json::json;

use super::{column, events, refused, tables};

const MESSAGE: &str = "A task was made.\n\n\tSubject:\t\tk.lee\n\tName:\t\tnightly\n\tPath:\t\tC:\\a";

#[test]
fn separators_within_quoted_cells_are_text() {
    for (separator, message) in
        [(",", MESSAGE.to_owned()), (";", MESSAGE.replace('\t', ",")), (",", MESSAGE.replace('\t', "|"))]
    {
        let row = format!("2026-05-20T08:30:15Z{separator}\"{message}\"\r\n");
        let table = format!("TimeCreated{separator}Message\r\n{}", row.repeat(3));
        assert_eq!(column(&events("a.csv", table, &[]), "Message"), json!([message, message, message]));
    }
}

#[test]
fn a_row_of_sums_is_no_event() {
    let table = "host,eventtime\nws-1,1779265815\ntotal,2026-05-20 08:30:16\nTotal,3558531631\n";
    assert_eq!(column(&events("a.csv", table, &[]), "host"), json!(["ws-1", "total"]));
}

#[test]
fn event_viewers_table_has_a_message_that_its_header_never_names() {
    let headers = [
        ("Keywords,Date and Time,Source,Event ID,Task Category", "Event ID", "5/20/2026 8:30:15 AM"),
        ("Level,Date and Time,Source,Event ID,Task Category,", "Event ID", "5/20/2026 8:30:15 AM"),
        ("Ebene,Datum und Uhrzeit,Quelle,Ereignis-ID,Aufgabenkategorie", "Ereignis-ID", "20.05.2026 08:30:15"),
    ];
    for (header, id, time) in headers {
        for message in [MESSAGE, "Plain"] {
            let export = format!("\u{feff}{header}\r\nInformation,{time},Tasks,4698,Other,\"{message}\"\r\n");
            let read = events("a.csv", export.repeat(2), &[]);
            assert_eq!([column(&read, id), column(&read, "Message")], [json!([4698, 4698]), json!([message, message])]);
            assert_eq!(read[0]["timestamp"], "2026-05-20T08:30:15.000Z");
        }
    }
}

#[test]
fn windows_xml_gives_the_flat_fields_of_evtx() {
    let event = |id: u32, data: &str| {
        format!(
            "<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='P'/>\
             <EventID Qualifiers='0'>4688</EventID><TimeCreated SystemTime='2026-05-20T08:30:1{id}Z'/><Correlation/>\
             <EventRecordID>{id}</EventRecordID><Channel>Security</Channel></System>{data}</Event>"
        )
    };
    let named =
        event(2, "<EventData><Data Name='CommandLine'>a &amp;&amp; b&#10;&lt;c</Data><Data Name='Empty'/></EventData>");
    let others =
        event(1, "<EventData><Data>x</Data><Data>y</Data></EventData><UserData><Kind><Who>z</Who></Kind></UserData>");
    let flat = |id: u32, data: serde_json::Value| {
        let mut flat = json!({
            "timestamp": format!("2026-05-20T08:30:1{id}.000Z"), "Provider_Name": "P", "EventID_Qualifiers": 0, "EventID": 4688,
            "TimeCreated": format!("2026-05-20T08:30:1{id}Z"), "EventRecordID": id, "Channel": "Security",
        });
        flat.as_object_mut().unwrap().extend(data.as_object().unwrap().clone());
        flat
    };
    let expected =
        [flat(1, json!({"Data": ["x", "y"], "Who": "z"})), flat(2, json!({"CommandLine": "a && b\n<c", "Empty": ""}))];
    let saved = format!("<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n<Events>{named}{others}</Events>");
    let utf16: Vec<u8> = format!("\u{feff}{saved}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in [utf16, saved.replace("><", ">\r\n  <").into(), format!("{named}\r\n{others}\r\n").into()] {
        assert_eq!(tables("a.xml", form, &[]), json!({"security": expected}));
    }
    refused("a.xml", format!("{named}\n{}", &others[..150]), "a.xml:2", "");
    refused("a.xml", "<?xml version=\"1.0\"?>\n<Task>\n<Name>a</Name></Task>", "a.xml:3", "XML");
}

#[test]
fn a_w3c_log_has_the_columns_of_its_latest_directive() {
    let log = "#Software: Microsoft Internet Information Services 10.0\n#Date: 2026-05-20 23:59:00\n\
        #Fields: date time c-ip cs-uri-query sc-status\n2026-05-20 23:59:58 203.0.113.9 - 200\n\
        #Fields: time cs-uri-query c-ip\n00:00:01 \"or\"1 203.0.113.8\n";
    let expected = json!([
        {"timestamp": "2026-05-20T23:59:58.000Z", "date": "2026-05-20", "time": "23:59:58", "c-ip": "203.0.113.9", "sc-status": 200},
        {"timestamp": "2026-05-21T00:00:01.000Z", "date": "2026-05-21", "time": "00:00:01", "cs-uri-query": "\"or\"1", "c-ip": "203.0.113.8"},
    ]);
    assert_eq!(tables("u_ex.log", log, &["--zone", "+02:00"]), json!({"iis": expected}));

    let others = [
        "#Time Format: Local\n#Fields: date time agent\n\n2026-05-20 10:30:15 \"a, b\"\n",
        "#Version: 1.0\n#Fields: date time agent\n2026-05-20\t08:30:15\ta, b\n",
        "date-time,agent\n#Software: Microsoft Exchange Server\n#Fields: date-time,agent\n2026-05-20T08:30:15Z,\"a, b\"\n",
    ];
    for log in others {
        let read = events("a.log", log, &["--zone", "+02:00"]);
        assert_eq!(
            [column(&read, "timestamp"), column(&read, "agent")],
            [json!(["2026-05-20T08:30:15.000Z"]), json!(["a, b"])]
        );
    }
    refused("a.log", "#Fields: date time c-ip\n2026-05-20 08:30:15\n", "a.log:2", "#Fields 2 3");
}

#[test]
fn an_audit_record_is_read_behind_syslogs_prefix() {
    let log = "May 20 08:30:15 h audispd: node=h type=EXECVE msg=audit(1779265815.000:7): a1=612062\n\
        May 20 08:30:15 h kernel: [ 12.5] audit: type=1309 audit(1779265815.000:8): a1=612062\n\
        2026-05-20T10:30:15+02:00 h audit[9]: EXECVE a1=612062\n";
    let read = events("a.log", log, &[]);
    for (field, value) in [("a1", "a b"), ("host", "h"), ("timestamp", "2026-05-20T08:30:15.000Z")] {
        assert_eq!(column(&read, field), json!(vec![value; 3]));
    }
}

#[test]
fn the_audit_logs_hexadecimal_is_decoded_only_where_it_is_text() {
    let records = [
        ("SYSCALL", "a1=4142 comm=612062".to_owned()),
        ("EXECVE", format!("a1={} a2=\"4142\"", hex::encode_upper("cat /tmp/ü"))),
        ("PROCTITLE", format!("proctitle={}", hex::encode_upper("sh\0-c\0id -u"))),
        ("PATH", "name=2F6120FF inode=4142".to_owned()),
        ("USER_CMD", format!("pid=1 msg='cwd=\"/\" cmd={} res=success'", hex::encode_upper("ls -l"))),
        ("SOCKADDR", "saddr=020001BBCB0071090000000000000000".to_owned()),
    ];
    let log: String =
        records.iter().map(|(kind, rest)| format!("type={kind} msg=audit(1779265815.000:7): {rest}\n")).collect();
    let read = events("a.log", log, &[]);
    let fields = [
        (0, "a1"),
        (0, "comm"),
        (1, "a1"),
        (1, "a2"),
        (2, "proctitle"),
        (3, "name"),
        (3, "inode"),
        (4, "cmd"),
        (5, "laddr"),
        (5, "lport"),
    ];
    assert_eq!(
        json!(fields.map(|(at, name)| &read[at][name])),
        json!([4142, "a b", "cat /tmp/ü", 4142, "sh -c id -u", r"/a \xff", 4142, "ls -l", "203.0.113.9", 443])
    );
}

#[test]
fn zeeks_escapes_are_undone_after_its_marks_are_read() {
    let header = "#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n\
        #fields\ta\tb\tc\td\te\n#types\tstring\tstring\tstring\tstring\tset[string]\n";
    let row = [r"\\\\srv\\M\xc3\xa4rz\\x41", "-", r"\x2d", r"\x28empty)\xff", r"a\x2cb,\x2d"].join("\t");
    assert_eq!(
        events("a.log", format!("{header}{row}\n"), &[]),
        [json!({"a": r"\\srv\März\x41", "c": "-", "d": r"(empty)\xff", "e": ["a,b", "-"]})]
    );
}

#[test]
fn a_line_of_text_has_the_time_that_it_spells_out() {
    let log = "2026-05-20 08:30:15 GET /a\n[Wed May 20 08:30:16.250 2026] b\n203.0.113.9 - - [20/May/2026:10:30:17 +0200] c\n\
        5/20/2026 8:30:18 AM d\n";
    let times = ["15.000", "16.250", "17.000", "18.000"].map(|second| format!("2026-05-20T08:30:{second}Z"));
    assert_eq!(column(&events("a.log", log, &[]), "timestamp"), json!(times));
}
