//! What people do in services: mail, sign-ins, the office suite, AWS and the service desk.

use serde_json::json;

use super::Simulator;
use super::activity::{Activity, AwsCall, Delivery, Mail, Operation, Part, Principal, Session, SignIn, Ticket};
use super::network::BROWSER;
use super::sensors::{app_id, base32, base62};
use super::standing::arrival;
use crate::base::rng::uuid;
use crate::base::text::pattern;
use crate::simulate::incident::library::action::{Action, Carrier};
use crate::simulate::incident::organisation::IdentityProvider;
use crate::simulate::incident::row::instant;
use crate::simulate::incident::truth::AccountRole;
use crate::simulate::incident::world::HOUR;
use crate::simulate::incident::{Fault, Played};

const ROLES: [&str; 8] =
    ["AppOperator", "DataEngineer", "Deployer", "NetworkOps", "PlatformOps", "ReleaseManager", "StorageOps", "Support"];
const AWS_CLI: &str = "aws-cli/2.17.32 md/awscrt#0.21.2 ua/2.0 os/linux#6.8.0 md/arch#x86_64 lang/python#3.11.9 \
    md/pyimpl#CPython cfg/retry-mode#standard md/installer#exe md/prompt#off";
const PORTAL: &str = "OfficeHome";
const PUSH: &str = "Mobile app notification";

/// An access key id that ends as those in AWS's documentation do, so that nobody takes it for a real one.
pub(super) fn key_id(prefix: &str, bits: u64) -> String {
    format!("{prefix}{}EXAMPLE", base32(bits.into(), 9))
}

/// The command line's user agent, which names the command, as in `s3.list-buckets`.
fn aws_cli(service: &str, call: &str) -> String {
    format!("{AWS_CLI} md/command#{service}.{}", pattern!("([a-z])([A-Z])").replace_all(call, "$1-$2").to_lowercase())
}

impl Simulator<'_> {
    /// The outside address that the actor works from.
    pub(super) fn source(&self) -> String {
        let usual = || self.world.source_of(&self.actor.account, self.world.day_of(self.now)).to_owned();
        self.actor.source.clone().unwrap_or_else(usual)
    }

    pub(super) fn mail(&mut self, action: &Action, subject: &str) -> Played<()> {
        let own = self.mail_address(&self.actor.account);
        let (sender, recipient) = (self.option_or(action, "sender", &own)?, self.option_or(action, "to", &own)?);
        let (domain, sender_domain) = (&self.world.organisation.domain, sender.rsplit('@').next().unwrap_or_default());
        let (direction, source, usual_checks) = match (sender_domain == domain, recipient.ends_with(domain)) {
            (true, true) => ("Intra-org", self.source(), "none"),
            (true, false) => ("Outbound", self.source(), "none"),
            (false, _) => {
                let server = self.world.site(sender_domain).map(|site| site.address.clone());
                ("Inbound", server.unwrap_or_else(|| self.source()), "spf=pass dkim=pass dmarc=pass")
            }
        };
        let mail = Mail {
            id: &self.option(action, "id")?.unwrap_or_else(|| self.surface.uuid()),
            sender: &sender,
            source: &source,
            recipient: &recipient,
            subject,
            direction,
            checks: &self.option_or(action, "checks", usual_checks)?,
            file: &self.option_or(action, "file", "")?,
            url: &self.option_or(action, "url", "")?,
            delivery: action.choice("delivery").unwrap_or(Delivery::Delivered),
            threat: &self.option_or(action, "threat", "")?,
        };
        self.observe(Part::Own, Activity::Mail(&mail));
        self.output.as_account = true;
        Ok(())
    }

    fn session_id(&self, bits: u128) -> String {
        match self.world.identity {
            IdentityProvider::Entra => uuid(bits),
            IdentityProvider::Okta => format!("102{}", base62(bits, 21)),
        }
    }

    /// The id of the session that a storyline calls `name`.
    pub(super) fn named_session(&self, name: &str) -> String {
        self.session_id(self.world.mark("session", name))
    }

    fn new_session_id(&mut self) -> String {
        let bits = u128::from(self.surface.bits()) << 64 | u128::from(self.surface.bits());
        self.session_id(bits)
    }

    pub(super) fn sign_in(&mut self, action: &Action, app: &str) -> Played<()> {
        let result = self.option_or(action, "result", "0")?;
        let named = self.option(action, "session")?.map(|name| self.named_session(&name));
        let session = Session {
            id: named.unwrap_or_else(|| if result == "0" { self.new_session_id() } else { String::new() }),
            app: app.to_owned(),
            app_id: self.option(action, "app")?.unwrap_or_else(|| app_id(self.world, app)),
            device: self.option_or(action, "device", "")?,
            agent: self.option_or(action, "agent", BROWSER)?,
        };
        let factor = self.option_or(action, "factor", if result == "0" { PUSH } else { "Password" })?;
        let risk = self.option_or(action, "risk", "none")?;
        self.log_sign_in(Part::Own, &session, &result, &factor, &risk);
        self.output.as_account = true;
        if result == "0" {
            self.output.tokens.push(session.id.clone());
            self.output.fresh.push(Carrier::Session);
            self.actor.session = Some(session);
        }
        Ok(())
    }

    fn log_sign_in(&mut self, part: Part, session: &Session, result: &str, factor: &str, risk: &str) {
        let (account, source) = (&self.actor.account.clone(), &self.source());
        self.observe(part, Activity::SignIn(&SignIn { account, source, session, result, factor, risk }));
    }

    fn portal_session(&self, id: String) -> Session {
        let account = &self.actor.account;
        let device = self.world.person(account).map(|_| self.world.lasting_uuid("device", account)).unwrap_or_default();
        Session { id, app: PORTAL.to_owned(), app_id: app_id(self.world, PORTAL), device, agent: BROWSER.to_owned() }
    }

    /// The session that a person opens as they start work.
    fn standing_session(&self, arrival: i64) -> Session {
        self.portal_session(self.session_id(self.world.mark(&self.actor.account, &arrival.to_string())))
    }

    pub(super) fn log_standing_sign_in(&mut self, arrival: i64) {
        self.log_sign_in(Part::Incidental, &self.standing_session(arrival), "0", "Windows Hello for Business", "none");
    }

    /// The actor's session: the one that a step opened, or the one that stands, or else one that opens now.
    fn session(&mut self) -> Session {
        let standing = || Some(self.standing_session(arrival(self.world, &self.actor.account, self.now)?));
        let session = self.actor.session.clone().or_else(standing).unwrap_or_else(|| {
            let id = self.new_session_id();
            let session = self.portal_session(id);
            self.log_sign_in(Part::Incidental, &session, "0", PUSH, "none");
            session
        });
        self.actor.session.insert(session).clone()
    }

    /// The session goes on from a new address, as it does behind a mobile network or a rotating proxy.
    pub(super) fn roam(&mut self) {
        let (session, address) = (self.session(), self.cast_outside().address.clone());
        self.output.tokens.push(address.clone());
        self.actor.source = Some(address);
        self.log_sign_in(Part::Own, &session, "0", SignIn::BY_TOKEN, "none");
        self.output.as_account = true;
    }

    /// Something done in the office suite or, with no workload, in Okta.
    pub(super) fn operate(&mut self, action: &Action, workload: Option<&str>, name: &str) -> Played<()> {
        let named = self.option(action, "session")?.map(|name| self.named_session(&name));
        if let Some(id) = named.filter(|id| self.actor.session.as_ref().is_none_or(|held| held.id != *id)) {
            self.actor.session = Some(self.portal_session(id));
        }
        let session = self.session();
        self.output.tokens.push(session.id.clone());
        let operation = Operation {
            session: &session,
            account: &self.actor.account.clone(),
            source: &self.source(),
            workload: workload.unwrap_or_default(),
            name,
            object: &self.option_or(action, "object", "")?,
            detail: &self.option_or(action, "detail", "")?,
            failed: action.says("result", "failure"),
        };
        let activity = if workload.is_some() { Activity::CloudOperation } else { Activity::OktaOperation };
        self.observe(Part::Own, activity(&operation));
        self.output.as_account = true;
        Ok(())
    }

    pub(super) fn call_aws(&mut self, action: &Action, call: &str) -> Played<()> {
        let malformed = || Fault::new(format!("`{call}` is not an AWS call"), "write it as in `s3:GetObject`");
        let (service, name) = call.split_once(':').ok_or_else(malformed)?;
        if let Some(key) = self.option(action, "key")? {
            self.actor.principal = Some(Principal { key, role: None });
        }
        let error = self.option_or(action, "error", "")?;
        let (agent, response) = match (name, !error.is_empty()) {
            ("ConsoleLogin", false) => (BROWSER.to_owned(), r#"{"ConsoleLogin":"Success"}"#),
            ("ConsoleLogin", true) => (BROWSER.to_owned(), r#"{"ConsoleLogin":"Failure"}"#),
            _ => (aws_cli(service, name), ""),
        };
        let call = AwsCall {
            account: &self.actor.account.clone(),
            source: &self.source(),
            principal: &self.principal(),
            service,
            name,
            agent: &self.option_or(action, "agent", &agent)?,
            request: &self.option_or(action, "request", "")?,
            response: &self.option_or(action, "response", response)?,
            error: &error,
        };
        self.log_call(&call);
        Ok(())
    }

    fn principal(&self) -> Principal {
        let key = || key_id("AKIA", self.world.mark("key", &self.actor.account) as u64);
        self.actor.principal.clone().unwrap_or_else(|| Principal { key: key(), role: None })
    }

    fn log_call(&mut self, call: &AwsCall<'_>) {
        self.observe(Part::Own, Activity::AwsCall(call));
        self.output.tokens.push(call.principal.key.clone());
        self.output.as_account = true;
    }

    pub(super) fn assume(&mut self, role: &str) {
        let (key, account) = (key_id("ASIA", self.surface.bits()), self.actor.account.clone());
        let arn = format!("arn:aws:iam::{}:role/{role}", self.world.aws_account);
        let expires = instant(self.now + HOUR);
        self.log_call(&AwsCall {
            account: &account,
            source: &self.source(),
            principal: &self.principal(),
            service: "sts",
            name: "AssumeRole",
            agent: &aws_cli("sts", "AssumeRole"),
            request: &format!("{{{}}}", &row!("roleArn": arn, "roleSessionName": account)[1..]),
            response: &json!({
                "credentials": {"accessKeyId": key, "expiration": expires.format("%b %-d, %Y, %-I:%M:%S %p").to_string()},
                "assumedRoleUser": {"arn": format!("arn:aws:sts::{}:assumed-role/{role}/{account}", self.world.aws_account)},
            })
            .to_string(),
            error: "",
        });
        self.output.tokens.push(key.clone());
        self.output.fresh.push(Carrier::Key);
        self.actor.principal = Some(Principal { key, role: Some((role.to_owned(), self.now)) });
    }

    /// Takes one of the company's roles, if it has named at least two.
    pub(super) fn change_role(&mut self) {
        let named = self.world.cloud.aws.iter().map(|aws| &aws.roles).find(|roles| roles.len() > 1);
        let mut roles = named.map_or(ROLES.to_vec(), |roles| roles.iter().map(String::as_str).collect());
        let held = self.actor.principal.as_ref().and_then(|principal| principal.role.as_ref());
        if let Some(position) = held.and_then(|(held, _)| roles.iter().position(|role| role == held)) {
            roles.remove(position);
        }
        let role = *self.structure.pick(&roles);
        self.assume(role);
    }

    /// A ticket as it stands when it is closed.
    pub(super) fn ticket(&mut self, action: &Action, summary: &str) -> Played<()> {
        let (world, host, kind) = (self.world, self.actor.host, self.option_or(action, "type", "Change")?);
        let prefix = if kind == "Change" { "CHG" } else { "REQ" };
        let number = self.option(action, "number")?;
        let number = number.unwrap_or_else(|| format!("{prefix}0{}", self.surface.between(100_000, 999_999)));
        let admins = world.cast_accounts(AccountRole::Admin);
        let others = Vec::from_iter(admins.iter().filter(|admin| admin.name != self.actor.account));
        let approver = others.get(self.structure.index(others.len())).map_or("", |admin| &admin.name);
        let ticket = Ticket {
            number: &number,
            kind: &kind,
            opened: self.now - self.surface.between(30 * HOUR, 140 * HOUR),
            state: &self.option_or(action, "state", "Closed Complete")?,
            approver,
            item: &self.option_or(action, "item", &host.name)?,
            summary,
            notes: &self.option_or(action, "text", "")?,
        };
        self.observe(Part::Own, Activity::Ticket(&ticket));
        Ok(())
    }
}
