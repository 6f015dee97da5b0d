use std::sync::LazyLock;

use super::*;
use crate::model::case::investigation::TrueVerdict;
use crate::simulate::incident::design::Design;
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::library::script::Detection;
use crate::simulate::incident::organisation::OrganisationFile;
use crate::simulate::incident::tests::chain;

const PROCESSES: &str = "{product: windows, category: process_creation}";

static LIBRARY: LazyLock<Storylines> = LazyLock::new(|| Storylines::load(&[]).unwrap());

fn world(organisation: &str) -> World {
    World::of(&OrganisationFile::load(Some(organisation.as_ref()), "".as_ref()).unwrap(), "test", "", 2000)
}

/// The detection starts on line 4.
fn text(source: &str, detection: &str) -> String {
    format!("title: Mine\nlogsource: {source}\ndetection:\n  {}\n", detection.replace('\n', "\n  "))
}

fn read(text: &str) -> Result<Detections> {
    Detections::read(&[Document::new("mine.yml", text)])
}

#[test]
fn a_rule_means_what_sigma_says() {
    let fields = row!(
        "EventID": 1, "Image": r"C:\Tools\Tool.EXE", "CommandLine": r#"tool /a -b "x y""#, "ProcessId": 412,
        "User": "ada", "ParentUser": "ada", "TerminalSessionId": "2", "Company": (), "Hashes": "",
    );
    let event = Event::new(Table::Sysmon, 0, &fields);
    let fires = |detection: &str| {
        let condition = if detection.contains("condition") { "" } else { "\ncondition: a" };
        let detections = read(&text(PROCESSES, &format!("{detection}{condition}"))).unwrap();
        !detections.matching(event.table, &event.line).is_empty()
    };
    for (holds, fails) in [
        (r"a: {Image|endswith: '\tool.exe'}", r"a: {Image|endswith|cased: '\tool.exe'}"),
        (r"a: {Image: 'c:\t*\tool.???'}", "a: {Image: tool.exe}"),
        (r#"a: {CommandLine|contains: '"x y"'}"#, r#"a: {CommandLine|contains: '"x z"'}"#),
        (
            "a: {CommandLine|contains|all|windash: [' -a', ' /b']}",
            "a: {CommandLine|contains|all|windash: [' -a', ' /c']}",
        ),
        ("a: {CommandLine|re|i: ^TOOL}", "a: {CommandLine|re: ^TOOL}"),
        ("a: {ProcessId: '412', TerminalSessionId: 2}", "a: {ProcessId: 41}"),
        ("a: {ProcessId|gt: 411, TerminalSessionId|lte: 2}", "a: {User|gt: 0}"),
        ("a: {Company: null, Product: null}", "a: {User: null}"),
        ("a: {User|exists: true, Product|exists: false}", "a: {Product|exists: true}"),
        ("a: {User|fieldref: ParentUser}", "a: {User|fieldref: Image}"),
        ("a: [nothing, -b]", "a: {'|all': [nothing, -b]}"),
        ("a: [{User: eve}, {user: ada}]", "a: {User: eve, ProcessId: 412}"),
        ("a: {User: eve}\ncondition: not a", "a: {User: ada}\ncondition: not a"),
        ("a: {User: eve}\nb: {User: ada}\ncondition: [a, b]", "a: {User: eve}\nb: {User: ada}\ncondition: all of them"),
        ("a1: {User: eve}\na2: {User: ada}\ncondition: 1 of a*", "a1: {User: eve}\nb: {User: ada}\ncondition: 1 of a*"),
        (
            "a: {User: eve}\nb: {User: ada}\ncondition: a and a or b",
            "a: {User: eve}\nb: {User: ada}\ncondition: a and (a or b)",
        ),
    ] {
        assert!(fires(holds), "{holds}");
        assert!(!fires(fails), "{fails}");
    }
}

#[test]
fn a_rule_sees_only_its_log_source_and_can_look_into_a_request() {
    let count = |source: &str, detection: &str, event: &Event| {
        read(&text(source, detection)).unwrap().matching(event.table, &event.line).len()
    };
    let sysmon = |id: i64| Event::new(Table::Sysmon, 0, &row!("EventID": id, "Image": "a.exe"));
    assert_eq!([1, 11].map(|id| count(PROCESSES, "a: {Image: a.exe}\ncondition: a", &sysmon(id))), [1, 0]);
    let call = |user: &str| {
        let request = format!(r#"{{"add":[{{"userId":"{user}"}}]}}"#);
        Event::new(Table::Cloudtrail, 0, &row!("userIdentity_type": "Root", "requestParameters": request))
    };
    let detection = "a: {userIdentity.type: Root, requestParameters.add.userId: 7}\ncondition: a";
    assert_eq!(["7", "8"].map(|user| count("{product: aws, service: cloudtrail}", detection, &call(user))), [1, 0]);
}

#[test]
fn a_row_of_linux_audit_matches_as_each_record_that_it_joins() {
    let run = row!("type": "SYSCALL", "syscall": "execve", "argc": 1, "a0": "id", "name": "/usr/bin/id");
    let opened = row!("type": "SYSCALL", "syscall": "openat", "a0": "ffffff9c", "name": "/etc/shadow");
    let login = row!("type": "USER_LOGIN", "res": "failed");
    for (tests, expected) in [
        ("{type: SYSCALL}", [1, 1, 0]),
        ("{type: execve}", [1, 0, 0]),
        ("{type: EXECVE, a0: ls}", [0, 0, 0]),
        ("{type: PATH}", [1, 1, 0]),
        ("{type: PATH, name: /etc/shadow}", [0, 1, 0]),
        ("{type: [SOCKADDR, USER_LOGIN]}", [0, 0, 1]),
    ] {
        let rules = read(&text("{product: linux, service: auditd}", &format!("a: {tests}\ncondition: a"))).unwrap();
        let count = |fields: &String| rules.matching(Table::Auditd, &Event::new(Table::Auditd, 0, fields).line).len();
        assert_eq!([&run, &opened, &login].map(count), expected, "{tests}");
    }
}

#[test]
fn a_bad_or_unsupported_rule_is_refused_on_its_line() {
    let with = |detection: &str| text(PROCESSES, detection);
    for (written, line, named) in [
        (text("{product: macos, category: process_creation}", "a: {User: x}\ncondition: a"), 2, "source"),
        (with("a:\n  User: x\n  Imgae: y\ncondition: a"), 6, "`Image`"),
        (with("a:\n  - User: x\n  - User|expand: y\ncondition: a"), 6, "expand"),
        (with("a:\n  User|re: '('\ncondition: a"), 5, "User|re"),
        (with("a:\n  ProcessId|gt: many\ncondition: a"), 5, "number"),
        (with("a:\n  User: []\ncondition: a"), 5, "User"),
        (with("a: {}\ncondition: a"), 4, "`a`"),
        (with("a: {User: x}\ncondition: a and b"), 5, "`b`"),
        (with("a: {User: x}\ncondition: all of b*"), 5, "`b*`"),
        (with("a: {User: x}\ncondition: a)"), 5, "`)`"),
        (with("a: {User: x}\ncondition: a | count() > 5"), 5, "not supported"),
        (with(&format!("a: {{User: x}}\ncondition: {}", "(".repeat(100_000))), 5, "2000"),
        (with("a: {User: x}\ncondition: a") + "level: grave\n", 6, "grave"),
        (with("a: {User: x}\ncondition: a").replace("Mine", "''"), 1, "title"),
        ("title: Mine\ncorrelation: {type: event_count}\n".to_owned(), 2, "correlation"),
    ] {
        let error = read(&written).unwrap_err();
        assert_eq!(error.place(), Some(format!("mine.yml:{line}")), "{error}");
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn a_users_storyline_may_name_their_rule_or_state_its_alert() {
    let folder = tempfile::tempdir().unwrap();
    let (steps, rules) = (folder.path().join("steps"), folder.path().join("rules"));
    [&steps, &rules].into_iter().for_each(|path| std::fs::create_dir(path).unwrap());
    let alert_of = |alert: &str, program: &str| {
        let rule = text(PROCESSES, &format!("a: {{Image|endswith: {program}}}\ncondition: a")) + "level: critical\n";
        std::fs::write(rules.join("mine.yml"), format!("\u{feff}{}", rule.replace('\n', "\r\n"))).unwrap();
        let file = format!(
            "format: 1
steps:
  own: {{technique: T1082, alert: {alert}, events: [run: winver.exe], says: [It ran.]}}
storylines:
  own:
    {{class: theft, motives: [financial], product: {{kind: agent, host: workstation}}, alert: own, reason: Check,
     start: {{host: workstation, account: staff}},
     attack: {{before: ['mail-with-document?', open-document], after: [windows-intrusion], end: [windows-theft]}},
     look_alike: {{before: ['ask-for-help?', support-session], after: [windows-upkeep], end: [close-windows-change]}}}}"
        );
        std::fs::write(steps.join("own.yaml"), file).unwrap();
        let library = Storylines::load_with(std::slice::from_ref(&steps), std::slice::from_ref(&rules))?;
        let storyline = library.storylines.iter().find(|storyline| storyline.id == "own").unwrap();
        let design =
            Design { storyline, explanation: &storyline.explanations[0], verdict: TrueVerdict::Benign, pivots: 2 };
        let alert = chain(&library, &world("default"), design, 0).alert;
        Ok::<_, Error>(["rule", "title", "severity"].map(|name| alert[name].clone()))
    };
    assert_eq!(alert_of("{rule: mine}", "winver.exe").unwrap(), ["mine", "Mine", "critical"]);
    assert_eq!(alert_of("{title: It ran, severity: low}", "x").unwrap(), ["it-ran", "It ran", "low"]);
    for (alert, line) in [("{rule: mine}", ":5"), ("{rule: minr}", ":3"), ("{rule: mine, severity: low}", ":3")] {
        let error = alert_of(alert, "other.exe").unwrap_err();
        assert!(error.place().unwrap().ends_with(&format!("own.yaml{line}")), "{error}");
    }
}

#[test]
fn the_rules_alone_raise_each_cases_alert_from_its_records() {
    for world in ["default", "cloud-first"].map(world) {
        let library = LIBRARY.within(&world).unwrap();
        for storyline in &library.storylines {
            assert!(matches!(storyline.alert.alert, Some(Detection::Rules { .. })), "{}", storyline.id);
            let alerts = [TrueVerdict::Malicious, TrueVerdict::Benign].map(|verdict| {
                let design = Design { storyline, explanation: &storyline.explanations[0], verdict, pivots: 2 };
                let chain = chain(&library, &world, design, 0);
                let raised = library.detections.alerts(&world, chain.steps[chain.outline.alerting].all_events());
                assert!(raised.iter().any(|(_, alert)| *alert == chain.alert), "{}: {raised:?}", storyline.id);
                chain.alert
            });
            // A value that trades places may need a lookup, which moves the next event by a moment.
            let alerts = alerts.map(|mut alert| (alert.shift_remove("timestamp").unwrap(), alert));
            let [hostile, harmless] = alerts
                .each_ref()
                .map(|(time, _)| chrono::DateTime::parse_from_rfc3339(time.as_str().unwrap()).unwrap());
            assert!((hostile - harmless).abs().num_seconds() < 5, "{}", storyline.id);
            let alerts = alerts.map(|(_, alert)| alert);
            assert_eq!(alerts[0], alerts[1]);
            assert!(alerts[0].contains_key("host") || alerts[0].contains_key("account"), "{}", storyline.id);
        }
    }
}

#[test]
fn a_rule_alerts_once_for_a_host_and_an_account() {
    let world = world("default");
    let (host, accounts) = (&world.organisation.hosts[0].name, &world.organisation.accounts);
    let failure = |account: usize| {
        let fields = row!(
            "EventID": 4625, "Computer": host, "SubjectUserName": "-", "TargetUserName": accounts[account].name,
            "LogonType": 2,
        );
        Event::new(Table::Security, 0, &fields)
    };
    let alerts = LIBRARY.detections.alerts(&world, &[0, 0, 1].map(failure));
    let named = Vec::from_iter(alerts.iter().map(|(_, alert)| alert["account"].as_str().unwrap()));
    assert_eq!(named, [&accounts[0].name, &accounts[1].name]);
}
