//! Which columns of closed alerts the subject sees.

use std::collections::BTreeSet;

use super::{Import, import, import_in};
use crate::support::scratch::Scratch;

/// Ten rows, of which the even ones are `attack` and the others `harmless`. `#` stands for a row's number.
fn closed(header: &str, attack: &str, harmless: &str, flags: &str) -> Import {
    let rows = (0..10).map(|row| [attack, harmless][row % 2].replace('#', &row.to_string()) + "\n");
    import("table", "a.csv", format!("{header}\n{}", rows.collect::<String>()), flags)
}

/// The fields of all ten cases.
#[track_caller]
fn seen(imported: &Import) -> String {
    assert_eq!(imported.cases.len(), 10, "{:?}", imported.ended);
    let fields = imported.cases.iter().flat_map(|case| case["alert"].as_object().unwrap().keys());
    Vec::from_iter(fields.map(String::as_str).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn the_substance_is_shown_and_the_closing_notes_are_not_in_any_language() {
    for (header, shown) in [
        ("Titel;Rechnername;Erstellt am;V;Abschlusskommentar;Geschlossen am", "erstellt_am rechnername titel"),
        ("Titre;Nom d'hôte;Date de création;V;Bilan;Date de clôture", "date_de_création nom_d_hôte titre"),
        ("Título;Equipo;Fecha de creación;V;Conclusión;Fecha de cierre", "equipo fecha_de_creación título"),
        ("件名;ホスト名;発生日時;V;対応内容;完了日時", "ホスト名 件名 発生日時"),
    ] {
        let (attack, harmless) =
            ("a#;ws-#;14.03.2026 09:1#;TP;x#;1#.04.2026", "a#;ws-#;14.03.2026 09:1#;FP;y#;2#.03.2026");
        let imported = closed(header, attack, harmless, "--key verdict=V");
        assert_eq!(seen(&imported), shown);
        let withheld: Vec<&str> = header.split(';').skip(4).collect();
        imported.ended.tells(&format!("--show {}", withheld.join(" ")));
    }
}

#[test]
fn with_no_known_title_the_user_is_asked_for_the_columns() {
    let with = |flags: &str| {
        closed("Pennawd,Host,V,Sylw", "a#,ws-#,TP,x#", "a#,ws-#,FP,y#", &format!("--key verdict=V {flags}"))
    };
    with("").refused("Pennawd Sylw --show");
    assert_eq!(seen(&with("--show pennawd")), "host pennawd");
}

#[test]
fn a_teams_own_words_state_a_verdict_unless_both_verdicts_have_them() {
    for (attack, harmless, shown) in [
        ("Echter Angriff", "Fehlalarm", "title"),
        ("真の攻撃", "誤検知", "title"),
        ("Suspicious", "Fine", "title"),
        ("1", "0", "description title"),
    ] {
        let row = |word: &str| format!("Suspicious logon #,ws-#: {word}です,{word}");
        let flags = format!("--key verdict=V --malicious '{attack}' --benign '{harmless}'");
        assert_eq!(seen(&closed("Title,Description,V", &row(attack), &row(harmless), &flags)), shown, "{attack}");
    }
}

#[test]
fn kibana_shows_the_detectors_reason_and_a_dash_is_an_empty_cell() {
    let header = "@timestamp,kibana.alert.rule.name,kibana.alert.reason,user.name,file.name,kibana.alert.case_ids,\
        kibana.alert.workflow_tags,kibana.alert.workflow_reason";
    let (attack, harmless) =
        ("2026-03-1#,Rule,On ws-#,-,f#,c#,t#,true_positive", "2026-03-1#,Rule,On ws-#,-,-,-,t#,false_positive");
    let imported = closed(header, attack, harmless, "--key verdict=kibana.alert.workflow_reason");
    assert_eq!(seen(&imported), "kibana.alert.reason kibana.alert.rule.name timestamp");
}

#[test]
fn thehive_keeps_its_summary_back_in_versions_4_and_5() {
    let header = "number,title,description,severity,startDate,endDate,status,resolutionStatus,summary";
    let row = |status: &str| format!("#,Logon,On ws-#,2,177347880000#,177357880000#,{status},Outcome #");
    let shown = "description severity startdate title";
    let five = closed(header, &row("TruePositive,"), &row("FalsePositive,"), "--key verdict=status --id number");
    assert_eq!(seen(&five), shown);
    let four = |key: &str| {
        closed(header, &row("Resolved,TruePositive"), &row("Resolved,FalsePositive"), &format!("--key verdict={key}"))
    };
    assert_eq!(seen(&four("resolutionStatus")), shown);
    four("status").refused("verdict=resolutionStatus");
}

#[test]
fn sentinel_shows_when_an_incident_was_created_and_not_when_it_last_changed() {
    let (attack, harmless) =
        ("2026-03-2#,Logon,2026-03-1#,2026-03-2#,[#],TP", "2026-03-1#,Logon,2026-03-1#,2026-03-1#,[],FP");
    for (header, shown) in [
        ("TimeGenerated,Title,CreatedTime,ClosedTime,BookmarkIds,V", "createdtime title"),
        ("TimeGenerated [UTC],Title,CreatedTime [UTC],ClosedTime [UTC],BookmarkIds,V", "createdtime title"),
        ("TimeGenerated,Title,x,ClosedTime,BookmarkIds,V", "title"),
        ("TimeGenerated,Title,x,Suljettu,BookmarkIds,V", "title"),
    ] {
        assert_eq!(seen(&closed(header, attack, harmless, "--key verdict=V")), shown, "{header}");
    }
}

#[test]
fn a_known_column_is_kept_back_if_it_follows_the_verdict_or_repeats_a_hidden_one() {
    let header = "Title,Severity,File,Description,Closing Notes,Host,Box,V";
    let (attack, harmless) = ("Logon,High,f#,n#,n#,ws-#,ws-#,TP", "Scan,Informational,[],n#,n#,ws-#,ws-#,FP");
    assert_eq!(seen(&closed(header, attack, harmless, "--key verdict=V")), "host title");
    assert_eq!(seen(&closed(header, attack, harmless, "--key verdict=V --hide Box --show Severity")), "severity title");
}

#[test]
fn files_of_one_verdict_each_are_judged_together() {
    let scratch = Scratch::empty();
    let rows = |row: &str| String::from_iter((0..5).map(|number| row.replace('#', &number.to_string())));
    scratch.write("in/attacks.csv", "Title,Hash,V\n".to_owned() + &rows("Logon #,h#,TP\n"));
    scratch.write("in/harmless.csv", "Title,V\n".to_owned() + &rows("Scan #,FP\n"));
    assert_eq!(seen(&import_in(&scratch, "table in --key verdict=V")), "title");
}

#[test]
fn a_time_with_no_zone_is_not_taken_for_utc_in_silence() {
    for (header, flags, shown, asks) in [
        ("Created [Local Time]", "", "2026-03-17 04:14", true),
        ("Created", "", "2026-03-17T04:14:00Z", true),
        ("Created [Local Time]", "--zone -05:00", "2026-03-17T09:14:00Z", false),
        ("Created [UTC]", "--zone -05:00", "2026-03-17T04:14:00Z", false),
    ] {
        let table = format!("{header},V\n2026-03-17 04:14,TP\n");
        let imported = import("table", "a.csv", table, &format!("--key verdict=V {flags}"));
        assert_eq!(Vec::from_iter(imported.cases[0]["alert"].as_object().unwrap().values()), [shown]);
        assert_eq!(imported.ended.lines_with("--zone").len(), usize::from(asks), "{header}");
    }
}

#[test]
fn a_column_filled_for_one_verdict_is_kept_back_unless_that_may_be_chance() {
    for (rows, filled, is_shown) in [(40, 17, false), (40, 15, false), (8, 4, false), (10, 3, true), (40, 2, true)] {
        let row = |row: usize| match row % 2 {
            0 => format!("Logon,{},TP\n", if row / 2 < filled { format!("Intrusion {row}") } else { String::new() }),
            _ => "Logon,,FP\n".to_owned(),
        };
        let table = format!("Title,Incident name,V\n{}", String::from_iter((0..rows).map(row)));
        let cases = import("table", "a.csv", table, "--key verdict=V").cases();
        assert_eq!(cases[0]["alert"].get("incident_name").is_some(), is_shown, "{filled} of {rows}");
    }
}

#[test]
fn a_bare_name_or_rule_does_not_stand_in_for_a_summary() {
    let with = |header: &str| closed(header, "a#,b#,TP", "a#,b#,FP", "--key verdict=V");
    for header in ["Summary,Rule,V", "Summary,Name,V"] {
        with(header).refused("Summary --show");
    }
    assert_eq!(seen(&with("Queue,Rule,V")), "rule");
}

#[test]
fn products_evidence_is_shown_and_what_an_analyst_may_fill_is_not() {
    let evidence = "Threat Details,data.win.eventdata.logonGuid,full_log,rule.level,grandparent_details.cmdline,ioc_value,\
        _raw,bytes_out,http_user_agent,Policy name,Custom field (Hostname),Process Arguments,Endpoints,Detecting Engine";
    let header = format!("{evidence},Action,Priority,Category,Evidence,IOC,Parent,Custom field (Root cause)");
    let cells = String::from_iter((0..header.split(',').count()).map(|column| format!("c{column}-#,")));
    let imported = closed(&format!("{header},V"), &format!("{cells}TP"), &format!("{cells}FP"), "--key verdict=V");
    let shown =
        Vec::from_iter(imported.cases[0]["alert"].as_object().unwrap().values().map(|cell| cell.as_str().unwrap()));
    assert_eq!(shown, Vec::from_iter((0..evidence.split(',').count()).map(|column| format!("c{column}-0"))));
}

#[test]
fn a_later_copy_does_not_hide_a_time_or_a_detail() {
    let header = "Title,Created,Last Updated,User,Asset Owner,User message,Closing Notes,V";
    let row = |verdict: &str| format!("Logon,2026-03-1#,2026-03-1#,u#,u#,n#,n#,{verdict}");
    assert_eq!(seen(&closed(header, &row("TP"), &row("FP"), "--key verdict=V")), "created title user");
}

#[test]
fn any_flag_may_name_a_column_without_its_zone() {
    let flags = "--key verdict=V --id Created";
    let imported = closed("Title,Created [UTC],V", "Logon,2026-03-1#,TP", "Logon,2026-03-1#,FP", flags);
    assert_eq!(imported.cases()[0]["id"], "2026-03-10");
}
