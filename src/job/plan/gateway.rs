//! What is wrong with a subject's `gateway`.

use url::Url;

use super::access::is_variable;
use crate::base::flaw::Flaw;
use crate::protocol::settings::SubjectKind;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::product::Preset;

const LONGEST_QUIET: f64 = 600.0;

impl SubjectFile {
    pub(super) fn gateway_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut add = |at: &[&str], cause: &str, remedy: &str| {
            flaws.push(Flaw::new(&[&["subject"], at].concat(), cause, remedy));
        };
        let Some(gateway) = &self.gateway else {
            if self.kind == SubjectKind::Offline && self.stage.is_some() {
                add(&["stage"], "an `offline` subject's logs are staged only behind a gateway", "add `gateway`");
            }
            return flaws;
        };
        match &self.stage {
            None => {
                let remedy = "add a `stage` with the preset `opensearch`, `elasticsearch` or `splunk`";
                add(&["gateway"], "a gateway needs a SIEM to stand before", remedy);
            }
            Some(stage) if is_at(&stage.url, gateway.listen) => {
                add(&["gateway", "listen"], "the gateway would listen at the SIEM's own address", "give another port");
            }
            Some(stage)
                if stage.preset == Preset::Splunk && self.kind == SubjectKind::Http && self.submit.is_none() =>
            {
                add(&["gateway"], "Splunk's gateway has no index of alerts", "hand the product its alerts by `submit`");
            }
            Some(_) => {}
        }
        if !is_variable(&gateway.logins_env) {
            let remedy = "give the variable's name, never the logins themselves";
            add(&["gateway", "logins_env"], "`logins_env` is not the name of a variable", remedy);
        }
        if !(0.0..=LONGEST_QUIET).contains(&gateway.quiet_seconds()) {
            add(
                &["gateway", "quiet_seconds"],
                "`quiet_seconds` is out of range",
                &format!("give 0 to {LONGEST_QUIET}"),
            );
        }
        flaws
    }
}

fn is_at(url: &str, listen: std::net::SocketAddr) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = url.host_str().unwrap_or_default().replace("localhost", "127.0.0.1");
    let ip = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    url.port_or_known_default() == Some(listen.port())
        && ip.is_ok_and(|ip| ip == listen.ip() || ip.is_loopback() && listen.ip().is_unspecified())
}
