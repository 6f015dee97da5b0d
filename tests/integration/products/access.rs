//! Logins, certificates and proxies, and that no host but the plan's is contacted.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::json;

use super::http::{product, right, subject};
use super::{alerts, plan_for, run};
use crate::support::files_holding;
use crate::support::mock::{Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, Scratch};

#[test]
fn an_oauth_token_is_shared_renewed_when_withdrawn_and_kept_from_every_file() {
    let login = Mock::serve(|call| match call.raw.as_str() {
        "grant_type=client_credentials&scope=read+write&client_id=us&client_secret=right%2Fsecret-1" => {
            Response::json(200, json!({"access_token": format!("token-abcdef-{}", call.number), "expires_in": 3600}))
        }
        other => Response::json(400, json!({"error": "invalid_client", "got": other})),
    });
    let mock = product(|number, call| match (number, call.authorization.as_deref().unwrap()) {
        (2, "Bearer token-abcdef-1") => Response::error(401, "token-abcdef-1 was withdrawn"),
        (3, token) => Response::json(200, json!({"state": "done", "verdict": "FP", "debug": token})),
        _ => right(number),
    });
    let oauth =
        json!({"token_url": login.origin(), "client_id": "us", "client_secret_env": "SECRET", "scope": "read write"});
    let scratch = Scratch::with_plan(
        &plan_for(subject(&mock), json!({"concurrency": 1, "subject": {"oauth": oauth}})),
        &alerts(4),
    );
    Ended::of(run(&scratch).env("SECRET", "wrong/secret-1")).exits(4).says("invalid_client").never_says("secret-1");
    Ended::of(run(&scratch).env("SECRET", "right/secret-1")).exits(0);
    assert_eq!((login.calls(), &scratch.package().results()["run"]["outcomes"]), (3, &json!({"answered": 4})));
    assert_eq!(["secret-1", "token-abcdef"].map(|secret| files_holding(scratch.root(), secret)).concat(), [""; 0]);
}

#[test]
fn a_key_goes_in_the_plan_s_header_and_never_across_a_redirect_or_through_the_environment_s_proxy() {
    let elsewhere = Mock::serve(|_| right(0));
    let target = elsewhere.origin();
    let mock = product(move |_, _| Response::error(302, "").with_header("location", &target));
    let login = json!({"api_key_env": "KEY", "api_key_prefix": "Api-Key", "headers": {"X-Tenant": "blue"}});
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), json!({"subject": login})), &alerts(1));
    let proxies = ["http_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, elsewhere.origin()));
    let mut command = run(&scratch);
    command.env("KEY", "key-0123456789").envs(proxies).env_remove("NO_PROXY").env_remove("no_proxy");
    Ended::of(&mut command).exits(4).names("302 `url`");
    let first = &mock.chats()[0];
    assert_eq!(
        (first.header("authorization"), first.header("x-tenant")),
        (Some("Api-Key key-0123456789"), Some("blue"))
    );
    assert_eq!(elsewhere.calls(), 0);
}

/// Runs `serve` on each connection to a new port.
fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> SocketAddr {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for (stream, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            std::thread::spawn(move || serve(stream));
        }
    });
    address
}

fn read_head(stream: &mut impl BufRead) -> io::Result<String> {
    let lines = stream.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    Ok(lines.collect::<io::Result<Vec<_>>>()?.join("\n"))
}

/// A server that answers over TLS, and only to a client whose certificate its authority issued.
fn demanding_server(scratch: &Scratch) -> SocketAddr {
    let mut root = CertificateParams::default();
    root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    root.distinguished_name.push(DnType::CommonName, "Test Root");
    let root = CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap();
    let [(certificate, key), client] = ["127.0.0.1", "client.example"].map(|name| {
        let key = KeyPair::generate().unwrap();
        (CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &root).unwrap(), key)
    });
    let files = [
        ("ca.pem", root.pem()),
        ("client.pem", client.0.pem()),
        ("client.key", client.1.serialize_pem()),
        ("other.key", key.serialize_pem()),
    ];
    files.iter().for_each(|(name, pem)| scratch.write(name, pem));
    #[expect(deprecated, reason = "it is the product's provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = rustls::RootCertStore::empty();
    roots.add(root.der().clone()).unwrap();
    let clients =
        rustls::server::WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
    let config = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config
        .with_client_cert_verifier(clients)
        .with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    let config = Arc::new(config.unwrap());
    listen(move |socket| {
        let mut stream =
            BufReader::new(rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket));
        if read_head(&mut stream).is_ok() {
            let Response::Http { body, .. } = Response::answer("ok") else { unreachable!() };
            write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
                body.len()
            )?;
        }
        // To close with bytes unread would reset the connection, and lose what was sent.
        stream.get_mut().sock.read_to_end(&mut Vec::new()).map(drop)
    })
}

#[test]
fn a_private_authority_a_client_certificate_and_a_proxy_with_a_login_all_work_together() {
    let scratch = Scratch::with_plan(&json!({}), &vector_hunts(1));
    let (server, heads) = (demanding_server(&scratch), Arc::new(Mutex::new(Vec::new())));
    let seen = heads.clone();
    let proxy = listen(move |mut client| {
        seen.lock().push(read_head(&mut BufReader::with_capacity(1, &client))?);
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let mut upstream = TcpStream::connect(server)?;
        let (mut from, mut to) = (upstream.try_clone()?, client.try_clone()?);
        std::thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut client, &mut upstream).map(drop)
    });
    let probe = |subject| {
        scratch.write_plan(&direct_plan(&format!("https://{server}/v1"), json!({"subject": subject})));
        Ended::of(scratch.command(&["check", "plan.yaml", "--probe"]).env("LOGIN", "user:proxy-password"))
    };
    let tls = json!({"ca": "ca.pem", "cert": "client.pem", "key": "client.key"});
    probe(json!({})).exits(1).says("`tls`");
    probe(json!({"tls": {"ca": "ca.pem"}})).exits(1).says("`tls`");
    probe(json!({"tls": {"ca": "client.key"}})).exits(2).at("client.key");
    probe(json!({"tls": {"cert": "client.pem", "key": "other.key"}})).exits(2).at("other.key");
    probe(json!({"tls": tls})).exits(0).names("answered");
    probe(json!({"tls": tls, "proxy": format!("http://{proxy}"), "proxy_login_env": "LOGIN"}))
        .exits(0)
        .names("answered");
    let head = heads.lock().concat();
    assert!(head.starts_with(&format!("CONNECT {server} ")) && head.contains("dXNlcjpwcm94eS1wYXNzd29yZA=="), "{head}");
}
