//! Splunk's REST API. Each lane is a user whose one role can search one index, through one filter.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use secrecy::{ExposeSecret, SecretString};
use url::{Url, form_urlencoded};

use super::route::{Form, owned};
use super::view::Counts;
use crate::base::error::{Error, Result};
use crate::protocol::settings::access::Access;
use crate::protocol::settings::product::Method;
use crate::subject::gateway::backend::Reached;
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Delivery, Outgoing, Response, ending_in};
use crate::subject::{Fault, FaultKind};

const ROLES: &str = "authorization/roles";
const USERS: &str = "authentication/users";
const NOT_ALLOWED: FaultKind =
    FaultKind::Blocked("check `stage.management`, and that its login may search the index and make roles and users");

/// Whose login a call has.
#[derive(Clone, Copy)]
pub(super) enum Caller {
    Operator,
    Lane(usize),
}

pub(super) struct Management {
    url: Url,
    operator: Client,
    /// With no login of its own.
    lanes: Client,
    run: String,
    /// Of every lane's user. It is new in each sitting, and is kept nowhere.
    password: SecretString,
}

impl Management {
    pub(super) fn new(
        (url, access): &(String, Access),
        timeout: Duration,
        folder: &Path,
        lanes: usize,
        secrets: &Secrets,
        run: &str,
    ) -> Result<Self> {
        // With each kind of character that a password policy may ask for.
        let password = format!("Aa1-{}", random_name().map_err(|fault| Error::failed(fault.cause))?);
        secrets.add(&password);
        let no_login = Access { key_env: None, oauth: None, ..access.clone() };
        Ok(Self {
            url: Url::parse(url).map_err(Error::input)?,
            operator: Client::new(access, timeout, folder, lanes, secrets)?,
            lanes: Client::new(&no_login, timeout, folder, lanes, secrets)?,
            run: run.to_owned(),
            password: password.into(),
        })
    }

    /// Of a lane's user, and of its role.
    fn name(&self, lane: usize) -> String {
        format!("huntproof-{}-{lane}", self.run)
    }

    pub(super) fn call(
        &self,
        caller: Caller,
        method: Method,
        path: &str,
        form: &[(String, String)],
    ) -> Reached<Delivery> {
        let mut url = ending_in(self.url.clone(), "/services");
        url.set_path(&format!("{}/{path}", url.path()));
        url.query_pairs_mut().append_pair("output_mode", "json");
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let of_form = ("content-type", "application/x-www-form-urlencoded");
        match caller {
            Caller::Operator => self.operator.send(&Outgoing { method, url: &url, headers: &[of_form], body: &body }),
            Caller::Lane(lane) => {
                let pair = format!("{}:{}", self.name(lane), self.password.expose_secret());
                let login = format!("Basic {}", BASE64_STANDARD.encode(pair));
                let headers = [of_form, ("authorization", &login)];
                self.lanes.send(&Outgoing { method, url: &url, headers: &headers, body: &body })
            }
        }
    }

    fn change(&self, method: Method, path: &str, form: &[(&str, &str)]) -> Reached<()> {
        let form = Form::from_iter(form.iter().copied().map(owned));
        let response = self.call(Caller::Operator, method, path, &form)?.whole()?;
        if response.succeeded() { Ok(()) } else { Err(fault_of(&response)) }
    }

    /// An earlier sitting's user has a password that nobody knows, so it is made anew.
    pub(super) fn create(&self, lane: usize, index: &str, filter: &str) -> Reached<()> {
        self.delete(lane)?;
        let name = self.name(lane);
        let role = [
            ("name", name.as_str()),
            ("capabilities", "search"),
            ("srchIndexesAllowed", index),
            ("srchIndexesDefault", index),
            ("srchFilter", filter),
            // The usual 3 jobs and 100 MB would hold up a product that searches side by side.
            ("srchJobsQuota", "100"),
            ("srchDiskQuota", "10000"),
        ];
        self.change(Method::Post, ROLES, &role)?;
        let password = self.password.expose_secret();
        let user = [("name", name.as_str()), ("password", password), ("roles", &name), ("force-change-pass", "false")];
        self.change(Method::Post, USERS, &user)
    }

    pub(super) fn set_filter(&self, lane: usize, filter: &str) -> Reached<()> {
        self.change(Method::Post, &format!("{ROLES}/{}", self.name(lane)), &[("srchFilter", filter)])
    }

    pub(super) fn delete(&self, lane: usize) -> Reached<()> {
        for path in [USERS, ROLES].map(|kind| format!("{kind}/{}", self.name(lane))) {
            if self.call(Caller::Operator, Method::Get, &path, &[])?.whole()?.status != 404 {
                self.change(Method::Delete, &path, &[])?;
            }
        }
        Ok(())
    }

    /// The distinct events that a search finds in each set, and whether it finds any twice.
    pub(super) fn count(&self, caller: Caller, terms: &str, prefix: &str) -> Reached<(Counts, bool)> {
        // An event that is not ours has no set, and must be counted too.
        let search = format!(
            "search {terms} | fillnull value=other {prefix}set {prefix}id \
             | stats count as stored dc({prefix}id) as events by {prefix}set"
        );
        let form = [("search", search.as_str()), ("exec_mode", "oneshot"), ("count", "0")].map(owned);
        let response = self.call(caller, Method::Post, "search/jobs", &form)?.whole()?;
        if !response.succeeded() {
            return Err(fault_of(&response));
        }
        response.holding("counts", |body| {
            let (mut counts, mut has_copies) = (Counts::new(), false);
            for row in body["results"].as_array()? {
                has_copies |= row["stored"] != row["events"];
                counts.insert(row[format!("{prefix}set")].as_str()?.to_owned(), row["events"].as_str()?.parse().ok()?);
            }
            Some((counts, has_copies))
        })
    }
}

pub(super) fn fault_of(response: &Response) -> Fault {
    let fault = response.fault(&response.json()["messages"][0]["text"]);
    Fault { cause: format!("Splunk answers {}", fault.cause), kind: fault.kind.if_rejected(NOT_ALLOWED), ..fault }
}

pub(super) fn random_name() -> Reached<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| FaultKind::Passing.because(error.to_string()))?;
    Ok(hex::encode(random))
}
