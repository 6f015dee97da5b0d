use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;
use crate::subject::gateway::intake::LARGEST_BODY;
use crate::subject::gateway::listener::MOST_CONNECTIONS;
use crate::subject::gateway::server::MOST_AT_ONCE;
use crate::subject::gateway::tally::{MOST_ENTRIES, MOST_REFUSALS};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_request_that_is_too_large_or_cannot_be_read_is_refused_and_the_lane_goes_on() {
    let rig = Rig::new();
    let (lane, packed) = (rig.begin(0, "attempt-1"), format!("{ANN}Content-Encoding: gzip\r\n"));
    let over = vec![b' '; LARGEST_BODY + 1];
    for (line, headers, body, status) in [
        ("POST /search", ANN, &over[..], 413),
        ("POST /search", &packed, &gzip(&over).repeat(50), 413),
        ("POST /search", &packed, b"{}", 400),
        ("POST /search", &format!("{ANN}Content-Encoding: br\r\n"), b"{}", 415),
        ("POST /huge", ANN, b"{}", 413),
        ("PUT /write", ANN, b"{}", 403),
        ("GET /huntproof/actions", ANN, b"", 404),
        ("POST /huntproof/actions", ANN, b"[1]", 400),
        ("POST /huntproof/actions", ANN, &b"[".repeat(100_000), 400),
    ] {
        rig.send(line, headers, body).is_refusal(status);
        goes_on(&rig, &lane);
    }
    assert_eq!(rig.allowed(&lane, "POST /search", &packed, gzip(b"whole")).0.json()["body"], "whole");
    assert_eq!(rig.send("GET /search", &format!("{ANN}X: {}\r\n", "x".repeat(200_000)), "").status, 431);
}

#[test]
fn a_body_that_is_announced_as_huge_or_never_ends_is_not_waited_for() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    Answer::read(rig.start("POST /search", &format!("{ANN}Content-Length: 99999999999\r\n"))).is_refusal(413);
    goes_on(&rig, &lane);
    let endless = rig.start("POST /search", &format!("{ANN}Transfer-Encoding: chunked\r\n"));
    let (mut sender, chunk) = (endless.try_clone().unwrap(), format!("8000\r\n{}\r\n", " ".repeat(0x8000)));
    std::thread::spawn(move || while sender.write_all(chunk.as_bytes()).is_ok() {});
    Answer::read(&endless).is_refusal(413);
    endless.shutdown(std::net::Shutdown::Both).unwrap();
    goes_on(&rig, &lane);
}

#[test]
fn a_slow_sender_is_cut_off() {
    let rig = Rig::with(Preset::Opensearch, json!({}), Duration::from_millis(500));
    let (lane, mut slow_head) = (rig.begin(0, "attempt-1"), rig.connect());
    slow_head.write_all(b"GET / HTTP/1.1\r\nHo").unwrap();
    Answer::read(rig.start("POST /search", &format!("{ANN}Content-Length: 9\r\n"))).is_refusal(408);
    assert!(matches!(waiting(&lane)[..], [Seen::Refused { .. }]));
    assert_eq!(slow_head.read(&mut [0]).unwrap(), 0);
}

#[test]
fn too_many_requests_at_once_are_refused_on_that_lane_alone() {
    let rig = Rig::new();
    let lanes = [rig.begin(0, "attempt-1"), rig.begin(1, "attempt-2")];
    let hold = rig.siem.hold.write();
    let open: Vec<TcpStream> = (0..MOST_AT_ONCE).map(|_| rig.post("POST /search", ANN, "{}")).collect();
    rig.await_served(MOST_AT_ONCE);
    rig.send("POST /search", ANN, "{}").is_refusal(429);
    assert!(matches!(waiting(&lanes[0])[..], [Seen::Refused { .. }]));
    let other = rig.post("POST /search", BOB, "{}");
    rig.await_served(MOST_AT_ONCE + 1);
    drop(hold);
    for lane in std::iter::repeat_n(&lanes[0], MOST_AT_ONCE).chain([&lanes[1]]) {
        allow(lane);
    }
    assert!(open.into_iter().chain([other]).all(|stream| Answer::read(stream).status == 200));
}

#[test]
fn silent_connections_give_way_to_a_product() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    let working = rig.post("POST /search", ANN, "{}");
    rig.await_served(1);
    let _silent: Vec<TcpStream> = (0..MOST_CONNECTIONS).map(|_| rig.connect()).collect();
    assert_eq!(rig.send("GET /", BOB, "").status, 200);
    allow(&lane);
    assert_eq!(Answer::read(working).status, 200);
}

#[test]
fn a_flood_of_refusals_leaves_few_short_entries() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    (0..MOST_REFUSALS + 20).for_each(|_| rig.send("PUT /write", ANN, "x ".repeat(5000)).is_refusal(403));
    let seen = waiting(&lane);
    assert_eq!(seen.len(), MOST_REFUSALS);
    assert!(seen.iter().all(|each| matches!(each, Seen::Refused { request, .. } if request.len() <= 2000)));
    assert_eq!(rig.allowed(&lane, "POST /search", ANN, "{}").0.status, 200);
}

#[test]
fn requests_that_cost_no_step_cannot_fill_the_ledger() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    let phase = rig.gateway.server().unwrap().lanes[0].phase().unwrap();
    (1..MOST_ENTRIES).for_each(|_| phase.tally.lock().add().unwrap());
    assert!(matches!(rig.allowed(&lane, "GET /page", ANN, "").1, Seen::Search { steps: 0, .. }));
    ["GET /page", "GET /?new", "POST /huntproof/actions"].iter().for_each(|it| rig.send(it, ANN, "{}").is_refusal(429));
}

#[test]
fn a_search_that_the_attempt_declines_shows_nothing_and_its_like_never_reaches_the_siem() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    let stream = rig.post("POST /three", ANN, "{}");
    let Some(Seen::Search { steps: 3, verdict, .. }) = lane.next(PATIENCE) else { panic!() };
    verdict.send(Err("two steps are left".into())).unwrap();
    Answer::read(stream).is_refusal(403);
    rig.send("POST /three", ANN, "{}").is_refusal(403);
    assert_eq!(rig.siem.served.load(Ordering::SeqCst), 1);
    goes_on(&rig, &lane);
}

#[test]
fn a_fault_of_the_siem_or_the_gateway_is_an_outage_that_the_attempt_hears_of_first() {
    let rig = Rig::new();
    for line in ["POST /down", "POST /panic"] {
        let lane = rig.begin(0, "attempt-1");
        for answer in [rig.send(line, ANN, ""), rig.send(line, ANN, "")] {
            answer.is_refusal(503);
            assert!(!answer.body.contains("siem.example"));
        }
        assert!(matches!(&waiting(&lane)[..], [Seen::Failed(fault)] if fault.is_outage));
    }
}
