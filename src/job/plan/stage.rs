//! What is wrong with a `stage`: what its preset needs, and what it has no use for.

use super::access::url_flaw;
use crate::base::flaw::Flaw;
use crate::base::text::pattern;
use crate::protocol::settings::product::{Preset, SiemSettings};

fn flaw(at: &str, cause: impl std::fmt::Display, remedy: &str) -> Flaw {
    Flaw::new(&Vec::from_iter(["subject", "stage"].into_iter().chain(at.split('.'))), cause, remedy)
}

impl SiemSettings {
    pub(super) fn flaws(&self, has_gateway: bool) -> Vec<Flaw> {
        let preset = self.preset;
        let mut flaws = Vec::from_iter(url_flaw(&["subject", "stage", "url"], &self.url));
        flaws.extend(self.access.flaws(&["subject", "stage"]));
        if self.index.as_ref().is_some_and(|index| !pattern!("^[a-z0-9][a-z0-9_.-]{0,99}$").is_match(index)) {
            flaws.push(flaw("index", "this cannot name an index", "use small letters, digits, - and _"));
        }
        let of_one_preset = [
            ("management", self.management.is_some(), Preset::Splunk),
            ("rule", self.rule.is_some(), Preset::Sentinel),
            ("query_log", self.query_log.is_some(), Preset::Sentinel),
        ];
        let foreign = of_one_preset.into_iter().filter(|(_, is_given, owner)| *is_given && *owner != preset);
        flaws.extend(foreign.map(|(key, _, owner)| flaw(key, format!("only `{owner}` has a `{key}`"), "remove it")));
        if has_gateway && matches!(preset, Preset::Sentinel | Preset::Http) {
            let remedy = "remove `gateway`, or stage into `opensearch`, `elasticsearch` or `splunk`";
            flaws.push(flaw("preset", format!("a gateway cannot stand before `{preset}`"), remedy));
        }
        match preset {
            Preset::Splunk => flaws.extend(self.splunk_flaws(has_gateway)),
            Preset::Sentinel => flaws.extend(self.sentinel_flaws()),
            Preset::Elasticsearch | Preset::Opensearch | Preset::Http => {}
        }
        flaws
    }

    fn splunk_flaws(&self, has_gateway: bool) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if has_gateway && self.index.is_none() {
            flaws.push(flaw("index", "Splunk's gateway needs an `index`", "make one for the test, and name it here"));
        }
        match &self.management {
            Some(_) if !has_gateway => flaws.push(flaw("management", "only a gateway uses it", "remove it")),
            Some((url, access)) => {
                flaws.extend(url_flaw(&["subject", "stage", "management", "url"], url));
                flaws.extend(access.flaws(&["subject", "stage", "management"]));
            }
            None if has_gateway => flaws.push(flaw(
                "management",
                "Splunk's gateway needs its REST API",
                "add `management: {url: \"https://splunk.example:8089\", api_key_env: SPLUNK_LOGIN}`",
            )),
            None => {}
        }
        flaws
    }

    fn sentinel_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if !self.rule.as_ref().is_some_and(|rule| pattern!("^dcr-[0-9a-fA-F]{32}$").is_match(rule)) {
            let remedy = "give its immutable id, which is `dcr-` and 32 hexadecimal digits";
            flaws.push(flaw("rule", "Sentinel needs a data collection `rule`", remedy));
        }
        if self.access.oauth.is_none() {
            let remedy = "give the `token_url`, `client_id` and `client_secret_env` of an application in Entra ID";
            flaws.push(flaw("oauth", "Sentinel needs `oauth`", remedy));
        }
        let Some(log) = &self.query_log else { return flaws };
        flaws.extend(url_flaw(&["subject", "stage", "query_log", "url"], &log.url));
        for (at, id) in
            [("query_log.workspace", &log.workspace), ("query_log.product_client_id", &log.product_client_id)]
        {
            if !pattern!("^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$").is_match(id) {
                flaws.push(flaw(
                    at,
                    format!("`{at}` is not an id"),
                    "give the GUID that Azure shows, and not the name",
                ));
            }
        }
        flaws
    }
}
