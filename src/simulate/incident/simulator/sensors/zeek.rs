//! Zeek's logs of look-ups, connections and TLS handshakes.

use super::{Sensors, base62};
use crate::simulate::incident::simulator::activity::{Connection, DnsResult, Lookup, Part};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

const SEGMENT: i64 = 1460;
const HEADERS: i64 = 40;
const HISTORIES: [&str; 8] =
    ["ShADdFaf", "ShADadFf", "ShADdaFf", "ShADadFf", "ShADadfF", "ShADadFfR", "ShADadtFf", "ShADadTFf"];
const TLS_PORTS: [i64; 4] = [443, 636, 5986, 8443];

impl Sensors<'_> {
    fn zeek(&self, table: Table, delay: i64, uid: &str, client: (&str, i64), server: (&str, i64)) -> Line {
        let mut line = Line::new(table, self.clock("zeek") + delay);
        put!(line, "uid": uid, "id_orig_h": client.0, "id_orig_p": client.1, "id_resp_h": server.0, "id_resp_p": server.1);
        line
    }

    /// Two numbers of 64 and 32 bits, each with its least digit first and no padding.
    fn zeek_uid(&mut self) -> String {
        let bits = self.random();
        let (long, short) = (base62(bits >> 64, 11), base62(bits & 0xffff_ffff, 6));
        format!("C{}{}", long.trim_end_matches('0'), short.trim_end_matches('0'))
    }

    /// Zeek counts in microseconds.
    fn seconds(&mut self, milliseconds: i64) -> f64 {
        (milliseconds * 1000 + self.surface.between(0, 999)) as f64 / 1e6
    }

    pub(super) fn zeek_dns(&mut self, lookup: &Lookup<'_>) {
        let (uid, port, waited) = (self.zeek_uid(), self.surface.between(49_152, 65_535), self.surface.between(0, 22));
        let mut line = self.zeek(Table::Dns, 0, &uid, (&self.host.address, port), (self.world.resolver(), 53));
        let is_ours = lookup.name.ends_with(&self.world.organisation.domain);
        let code = match lookup.result {
            DnsResult::Answered => 0,
            DnsResult::ServerFailure => 2,
            DnsResult::NoSuchName => 3,
        };
        // The resolver answers from its cache, with what is left of the name's time.
        let lifetime = [60, 300, 300, 3600][self.world.mark("ttl", lookup.name) as usize % 4];
        let left = match lookup.kind {
            "SRV" => 600,
            _ if is_ours => [1200, 3600][lookup.name.len() % 2],
            _ => self.surface.between(1, lifetime),
        };
        let round_trip = self.seconds(if is_ours { waited % 3 } else { waited });
        put!(
            line, "proto": "udp", "trans_id": self.surface.between(0, 65_535), "rtt": lookup.answer.map(|_| round_trip),
            "query": lookup.name, "qclass": 1, "qclass_name": "C_INTERNET", "qtype": query_type(lookup.kind),
            "qtype_name": lookup.kind, "rcode": code, "rcode_name": lookup.result.word(), "AA": is_ours, "TC": false,
            "RD": true, "RA": true, "Z": 0, "answers": lookup.answer, "TTLs": lookup.answer.map(|_| format!("{left}.000000")),
            "rejected": lookup.result == DnsResult::ServerFailure,
        );
        self.log(self.part, line);
    }

    pub(super) fn zeek_connection(&mut self, part: Part, connection: &Connection<'_>) {
        let Connection { client, client_port, server, port, state, sent, received, .. } = *connection;
        let (uid, is_open) = (self.zeek_uid(), state == "SF");
        let (up, down) = ((sent + SEGMENT - 1) / SEGMENT, (received + SEGMENT - 1) / SEGMENT);
        // Windows resets its connections to a controller or a share once it is done with them.
        let (logged_state, endings) = match port {
            _ if !is_open => (state, &[][..]),
            88 | 389 => ("RSTR", &["ShADdFar", "ShADadFr"][..]),
            445 if !self.host.role.is_linux() => ("RSTO", &["ShADdaR", "ShADdaR", "ShADadR"][..]),
            443 => (state, &HISTORIES[..]),
            _ => (state, &HISTORIES[..4]),
        };
        let (history, packets_up, packets_down) = match state {
            "SF" => {
                // Messages seldom fill their segments, and a receiver does not acknowledge at a fixed rate.
                let (turns, acknowledged) = (self.surface.between(0, 3), self.surface.between(2, 5));
                let (more_up, more_down) = (turns.min(sent), turns.min(received));
                (
                    *self.surface.pick(endings),
                    3 + up + more_up + down / acknowledged,
                    2 + down + more_down + up / acknowledged,
                )
            }
            "REJ" => ("Sr", 1, 1),
            "RSTO" => ("ShAR", 3, 1),
            "RSTR" => ("ShAr", 2, 2),
            _ => ("S", 3, 0),
        };
        // The history says which side sent a segment again.
        let again = |letter: char, bytes: i64| if history.contains(letter) { bytes.min(SEGMENT) } else { 0 };
        let (again_up, again_down) = (again('T', sent), again('t', received));
        let is_local = |address: &str| address.parse::<std::net::Ipv4Addr>().is_ok_and(|address| address.is_private());
        let mut line = self.zeek(Table::Conn, 0, &uid, (client, client_port), (server, port));
        put!(
            line, "proto": "tcp", "service": if is_open { service(port) } else { "-" },
            "duration": self.seconds(connection.lasted), "orig_bytes": sent, "resp_bytes": received, "conn_state": logged_state,
            "local_orig": is_local(client), "local_resp": is_local(server), "missed_bytes": 0, "history": history,
            "orig_pkts": packets_up, "orig_ip_bytes": sent + again_up + HEADERS * packets_up + 12, "resp_pkts": packets_down,
            "resp_ip_bytes": received + again_down + HEADERS * packets_down + 12 * packets_down.min(1), "tunnel_parents": (),
        );
        self.log(part, line);
        if is_open && TLS_PORTS.contains(&port) {
            self.zeek_tls(&uid, connection);
        }
    }

    /// The server settles the version and the certificate, and the client's program its own fingerprint.
    fn zeek_tls(&mut self, uid: &str, connection: &Connection<'_>) {
        let (world, name) = (self.world, connection.name.unwrap_or(connection.server));
        let is_modern = world.mark("tls", name) % 4 > 0;
        let (version, cipher, history) = match is_modern {
            true => ("TLSv13", "TLS_AES_256_GCM_SHA384", "CsiI"),
            false => ("TLSv12", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "CsxknGIi"),
        };
        // Programs that use Windows' own TLS greet a server alike.
        let library = connection.process.map_or(connection.client, |process| match process.name() {
            own @ ("chrome.exe" | "msedge.exe" | "firefox.exe") => own,
            other if self.host.role.is_linux() => other,
            _ => "schannel",
        });
        // TLS 1.3 encrypts the certificate.
        let seen = |text: String| (!is_modern).then_some(text);
        let (client, server) = ((connection.client, connection.client_port), (connection.server, connection.port));
        let mut line = self.zeek(Table::Tls, self.delay(2, 30), uid, client, server);
        put!(
            line, "version": version, "cipher": cipher, "curve": "x25519", "server_name": connection.name, "resumed": false,
            "last_alert": (), "next_protocol": (!is_modern && connection.port == 443).then_some("http/1.1"),
            "established": true, "ssl_history": history,
            "cert_chain_fps": seen(format!("{:032x}{:032x}", world.mark("certificate", name), world.mark("key", name))),
            "client_cert_chain_fps": seen(String::new()), "subject": seen(format!("CN={name}")),
            "issuer": seen(format!("CN=Issuing CA {},O=Example Trust,C=US", 1 + world.mark("issuer", name) % 4)),
            "sni_matches_cert": (!is_modern && connection.name.is_some()).then_some(true),
            "validation_status": (!is_modern).then_some("ok"), "ja3": format_args!("{:032x}", world.mark("ja3", library)),
            "ja3s": format_args!("{:032x}", world.mark("ja3s", cipher)),
        );
        self.log_or_lose(Part::Incidental, line);
    }
}

pub(super) fn query_type(name: &str) -> i64 {
    match name {
        "A" => 1,
        "NS" => 2,
        "CNAME" => 5,
        "SOA" => 6,
        "NULL" => 10,
        "PTR" => 12,
        "MX" => 15,
        "TXT" => 16,
        "AAAA" => 28,
        "SRV" => 33,
        "HTTPS" => 65,
        _ => 255,
    }
}

fn service(port: i64) -> &'static str {
    match port {
        22 => "ssh",
        25 => "smtp",
        80 | 5985 => "http",
        88 => "krb_tcp",
        135 => "dce_rpc",
        389 => "ldap_tcp",
        445 => "gssapi,smb,krb",
        3389 => "rdp",
        _ if TLS_PORTS.contains(&port) => "ssl",
        _ => "-",
    }
}
