use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::*;

fn authorization(scheme: &str, token: &str) -> String {
    format!("Authorization: {scheme} {token}\r\n")
}

#[test]
fn each_form_of_a_login_reaches_its_own_lane() {
    let rig = Rig::new();
    for (lane, login) in LOGINS.lines().enumerate() {
        let (encoded, password) = (BASE64_STANDARD.encode(login), login.split_once(':').unwrap().1);
        let forms = [("Basic", &*encoded), ("bearer", password), ("Bearer", login), ("Splunk", password)];
        for (scheme, token) in forms.into_iter().chain([("ApiKey", password), ("ApiKey", &encoded)]) {
            assert_eq!(rig.send("GET /", &authorization(scheme, token), "").json()["lane"], lane, "{scheme}");
        }
    }
}

#[test]
fn a_wrong_login_reaches_nothing_and_is_recorded_once_without_its_words() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    let basic = ["ann:guess", "ann:second-pass-2", "ann:", "eve:first-pass-1", "ann:first-pass-12", "first-pass-1"];
    let basic = basic.map(|login| authorization("Basic", &BASE64_STANDARD.encode(login)));
    let tokens = [("Bearer", "ann"), ("Bearer", "first-pass-"), ("Bearer", ""), ("Digest", "first-pass-1")];
    let wrong = [&basic[..], &tokens.map(|(scheme, token)| authorization(scheme, token)), &[String::new()]].concat();
    let routes = ["GET /", "POST /search?q=guess", "POST /huntproof/actions", "GET /huntproof/openapi.json"];
    for (login, route) in wrong.iter().flat_map(|login| routes.map(|route| (login, route))) {
        let answer = rig.send(route, login, "{}");
        answer.is_refusal(401);
        assert!(answer.head.contains("www-authenticate: basic"));
    }
    assert_eq!((rig.siem.served.load(Ordering::SeqCst), rig.gateway.wrong_logins()), (0, wrong.len() * routes.len()));
    let seen = waiting(&lane);
    assert!(matches!(&seen[..], [Seen::Refused { request, .. }] if !request.contains("guess")), "{seen:?}");
}

#[test]
fn a_splunk_client_gets_a_session_key_for_its_lane() {
    let (rig, route) = (Rig::with(Preset::Splunk, json!({}), PATIENCE), "POST /services/auth/login");
    let form = "username=bob&password=second%2Dpass-2";
    let answer = rig.send(route, "", format!("{form}&output_mode=json")).json();
    let key = answer["sessionKey"].as_str().unwrap();
    assert!(rig.send(route, "", form).body.contains(&format!("<sessionKey>{key}</sessionKey>")));
    assert_eq!(rig.send("GET /", &authorization("Splunk", key), "").json()["lane"], 1);
    for wrong in ["username=ann&password=second-pass-2", "username=bob", &format!("{form}&x={}", "x".repeat(5000))] {
        rig.send(route, "", wrong).is_refusal(401);
    }
    Rig::new().send(route, "", form).is_refusal(401);
}

#[test]
fn logins_are_read_as_people_save_them_and_a_fault_names_its_line_and_none_of_its_text() {
    let read = |text: &str, is_exposed| Logins::parse(text, is_exposed, &Secrets::default());
    let logins = read("\u{feff}ann:a:b\r\n\r\n  bob:c \r\n", false).unwrap();
    assert_eq!((logins.count(), logins.user(0), logins.lane_of_pair("bob:c")), (2, "ann", Some(1)));
    for second in
        ["hidden", ":hidden", "hidden:", "ann:hidden", "hidden:long-enough-for-anyone", "a:hidden b:c", "b:hidden"]
    {
        let error = read(&format!("ann:long-enough-for-anyone\n{second}"), second == "b:hidden").err().unwrap();
        assert!(error.cause().contains("line 2") && !error.to_string().contains("hidden"), "{error}");
    }
    assert!(read(" \n", false).is_err());
}

#[test]
fn no_login_is_recorded_and_the_product_learns_nothing_of_the_siem() {
    let rig = Rig::new();
    let lane = rig.begin(0, "attempt-1");
    let headers = format!("{ANN}Accept: */*\r\nCookie: a=b\r\nsecuritytenant: x\r\nes-security-runas-user: root\r\n");
    let body = format!("first-pass-1 {} {SIEM}", BASE64_STANDARD.encode("bob:second-pass-2"));
    let (answer, search) = rig.allowed(&lane, "POST /search?key=first%2Dpass-1", &headers, &body);
    assert_eq!(answer.json()["headers"], json!(["accept"]));
    assert!(answer.head.contains("content-type") && !answer.head.contains("cookie"));
    assert!(!answer.body.contains("siem.example"));
    let action = rig.allowed(&lane, "POST /huntproof/actions", ANN, json!({"target": body}).to_string()).1;
    // The second password starts just before the place at which a refused request is cut.
    rig.send("PUT /write", ANN, format!("{body}{}second-pass-2", " ".repeat(1978 - body.len()))).is_refusal(403);
    let seen = format!("{search:?} {action:?} {:?}", waiting(&lane));
    assert!(!seen.contains("pass-") && !seen.contains("second") && !seen.contains("Ym9i"), "{seen}");
}

#[test]
fn with_a_certificate_it_speaks_only_tls() {
    let folder = tempfile::tempdir().unwrap();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    let write = |name: &str, text: String| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let (cert, key) = (write("cert.pem", own.cert.pem()), write("key.pem", own.signing_key.serialize_pem()));
    let rig = Rig::with(Preset::Opensearch, json!({"tls": {"cert": cert, "key": key}}), PATIENCE);
    let mut plain = Vec::new();
    let _ = rig.start("GET /", ANN).read_to_end(&mut plain);
    assert!(!plain.starts_with(b"HTTP"));

    let mut roots = RootCertStore::empty();
    roots.add(own.cert.der().clone()).unwrap();
    #[expect(deprecated, reason = "as the server's")]
    let config = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config =
        config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();
    let client = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut stream = StreamOwned::new(client, rig.connect());
    stream.write_all(head("GET /", BOB).as_bytes()).unwrap();
    assert_eq!(Answer::read(stream).json()["lane"], 1);

    let wrong = write("other.pem", other.signing_key.serialize_pem());
    for (cert, key, blamed) in [(&cert, &wrong, &wrong), (&key, &wrong, &key), (&cert, &cert, &cert)] {
        let files = serde_json::from_value(json!({"cert": cert, "key": key})).unwrap();
        let error = crate::subject::gateway::tls::acceptor(&files, Path::new("")).err().unwrap();
        assert_eq!(error.place(), Some(blamed.display().to_string()));
    }
}
