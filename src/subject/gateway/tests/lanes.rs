use super::*;
use crate::subject::gateway::lane::LaneState;

#[test]
fn a_search_and_an_action_reach_the_attempt_of_their_login_alone() {
    let rig = Rig::new();
    let lanes = [rig.begin(0, "attempt-1"), rig.begin(1, "attempt-2")];
    let (answer, seen) = rig.allowed(&lanes[1], "POST /search?size=1", BOB, "{}");
    let Seen::Search { request, response, status: 200, steps: 1, shown, .. } = seen else { panic!("{seen:?}") };
    assert_eq!((&*request, &*response, &*shown[0]), ("POST /search?size=1\n{}", &*answer.body, "ev-1"));

    let stream = rig.post("POST /huntproof/actions", BOB, "\u{feff}{\"action\": \"undo\"}");
    let Some(Seen::Action { arguments, result }) = lanes[1].next(PATIENCE) else { panic!() };
    result.send(json!({"error": "no target"})).unwrap();
    assert_eq!((arguments, Answer::read(stream).status), (json!({"action": "undo"}), 422));
    assert!(waiting(&lanes[0]).is_empty());
}

#[test]
fn what_is_in_flight_or_comes_late_is_credited_to_no_attempt() {
    let rig = Rig::new();
    rig.send("POST /search", ANN, "{}").is_refusal(409);
    let first = rig.begin(0, "attempt-1");
    let unrecorded = rig.post("POST /search", ANN, "{}");
    let seen = first.next(PATIENCE);
    let mut half_sent = rig.start("POST /search", &format!("{ANN}Expect: 100-continue\r\nContent-Length: 2\r\n"));
    half_sent.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    let hold = rig.siem.hold.write();
    let in_siem = rig.post("POST /search", ANN, "{}");
    rig.await_served(2);
    drop((seen, first));
    rig.gateway.clear(0);
    for line in ["POST /search", "GET /page", "POST /huntproof/actions", "POST /huntproof/results?attempt=attempt-1"] {
        rig.send(line, ANN, "{}").is_refusal(409);
    }

    let second = rig.begin(0, "attempt-2");
    drop(hold);
    half_sent.write_all(b"{}").unwrap();
    [unrecorded, half_sent, in_siem].into_iter().for_each(|stream| Answer::read(stream).is_refusal(409));
    assert!(waiting(&second).is_empty());
    rig.send("POST /search?reference=attempt-1", ANN, "{}").is_refusal(409);
    assert_eq!(rig.siem.served.load(Ordering::SeqCst), 2);
    goes_on(&rig, &second);
}

#[test]
fn a_new_attempt_waits_for_silence_and_a_new_phase_does_not() {
    let (state, hour) = (Arc::<LaneState>::default(), Duration::from_secs(3600));
    assert!(state.open("phase-1", hour).is_ok() && state.open("phase-2", hour).is_ok());
    state.end_attempt();
    assert!(state.open("next", hour).is_err() && state.open("next", Duration::ZERO).is_ok());
}

#[test]
fn a_product_that_may_still_be_working_must_be_silent_for_longer_than_it_paused() {
    for ending in ["answered", "given up", "late"] {
        let (state, quiet) = (Arc::<LaneState>::default(), Duration::from_nanos(1));
        let lane = state.open("first", quiet).ok().unwrap();
        std::thread::sleep(Duration::from_millis(300));
        state.note_work(false);
        (ending == "given up").then(|| lane.give_up());
        drop(lane);
        state.end_attempt();
        (ending == "late").then(|| state.note_work(true));
        std::thread::sleep(quiet);
        assert_eq!(state.open("next", quiet).is_ok(), ending == "answered", "{ending}");
    }
}

#[test]
fn a_lane_that_never_falls_silent_is_an_outage() {
    let rig = Rig::with(Preset::Opensearch, json!({"quiet_seconds": 600}), Duration::ZERO);
    drop(rig.begin(0, "attempt-1"));
    rig.gateway.clear(0);
    let fault = rig.gateway.begin(0, &PhaseLogs::default(), 0, "attempt-2").err().unwrap();
    assert!(fault.is_outage && matches!(fault.kind, FaultKind::Blocked(_)));
}

#[test]
fn a_callback_must_name_the_open_phase_and_is_answered_once_it_is_taken() {
    let rig = Rig::new();
    drop(rig.begin(0, "attempt-1"));
    rig.gateway.clear(0);
    let lane = rig.begin(0, "attempt-2");
    rig.send("POST /huntproof/results", ANN, r#"{"id": "attempt-1"}"#).is_refusal(409);
    rig.send("POST /huntproof/results", ANN, "{}").is_refusal(400);
    assert!(matches!(waiting(&lane)[..], [Seen::Refused { .. }, Seen::Refused { .. }]));
    for (query, sent) in [("?attempt=attempt-2", "{}"), ("", r#"{"id": "attempt-2", "like": "attempt-1"}"#)] {
        let stream = rig.post(&format!("POST /huntproof/results{query}"), ANN, sent);
        assert!(matches!(lane.next(PATIENCE), Some(Seen::Result { body }) if body == sent));
        assert!(waiting(&lane).is_empty());
        assert_eq!(Answer::read(stream).status, 200);
    }
}

#[test]
fn information_and_polls_are_free_and_recorded_once() {
    let rig = Rig::new();
    assert_eq!(["GET /", "GET /alerts"].map(|line| rig.send(line, ANN, "").status), [200, 200]);
    let (lane, alert) = (rig.begin(0, "attempt-1"), Alert::from_iter([("title".to_owned(), json!("Odd"))]));
    assert_eq!(rig.send("GET /alerts", ANN, "").status, 200);
    let offer = || {
        rig.gateway.offer(0, std::slice::from_ref(&alert), "attempt-1").unwrap();
        rig.siem.alerts.lock()[0].clone()
    };
    let (first, again) = (offer(), offer());
    assert_eq!((&first[0], &first[1]["title"], &first[1]["attempt"]), (&again[0], &json!("Odd"), &json!("attempt-1")));
    for line in ["GET /", "GET /alerts"] {
        assert!(matches!(rig.allowed(&lane, line, ANN, "").1, Seen::Search { steps: 0, .. }));
        assert_eq!(rig.send(line, ANN, "").status, 200);
    }
    assert!(waiting(&lane).is_empty());
}

#[test]
fn only_a_finished_run_deletes_what_it_staged() {
    for is_finished in [false, true] {
        let rig = Rig::new();
        rig.gateway.close(is_finished);
        assert_eq!(rig.siem.deletions.load(Ordering::SeqCst), usize::from(is_finished));
    }
}
