//! What services record: mail, sign-ins, the office suite's audit log, CloudTrail and the service desk.

use super::Simulator;
use super::network::BROWSER;
use super::row::{instant, timestamp};
use crate::simulate::incident::library::action::{Action, Carrier};
use crate::simulate::incident::truth::{AccountRole, Table};
use crate::simulate::incident::world::HOUR;
use crate::simulate::incident::{Fault, Played};

const ROLES: [&str; 8] =
    ["AppOperator", "DataEngineer", "Deployer", "NetworkOps", "PlatformOps", "ReleaseManager", "StorageOps", "Support"];
const AWS_CLI: &str = "aws-cli/2.17.32 md/awscrt#0.21.2 os/linux#6.8.0 lang/python#3.11.9";

#[derive(Clone)]
pub(super) struct Session {
    id: String,
    app: String,
    app_id: String,
    device: String,
    agent: String,
}

#[derive(Clone)]
pub(super) struct Principal {
    key: String,
    role: Option<String>,
}

/// An access key id that ends as those in AWS's documentation do, so that nobody takes it for a real one.
pub(super) fn key_id(prefix: &str, bits: u64) -> String {
    let letter = |place: u64| char::from(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[(bits >> (5 * place) & 31) as usize]);
    format!("{prefix}{}EXAMPLE", String::from_iter((0..9).map(letter)))
}

impl Simulator<'_> {
    pub(super) fn source(&self) -> String {
        self.actor.source.as_ref().unwrap_or(&self.world.organisation.public_address).clone()
    }

    pub(super) fn mail(&mut self, action: &Action, subject: &str) -> Played<()> {
        let own = self.mail_address(&self.actor.account);
        let (sender, to) = (self.option_or(action, "sender", &own)?, self.option_or(action, "to", &own)?);
        let organisation = &self.world.organisation;
        let sender_domain = sender.rsplit('@').next().unwrap_or_default();
        let (direction, address, usual_checks) =
            match (sender_domain == organisation.domain, to.ends_with(&organisation.domain)) {
                (true, true) => ("Intra-org", self.source(), "none"),
                (true, false) => ("Outbound", self.source(), "none"),
                (false, _) => {
                    let site =
                        self.world.familiar.iter().chain(&self.world.spare).find(|site| site.domain == sender_domain);
                    (
                        "Inbound",
                        site.map_or_else(|| self.source(), |site| site.address.clone()),
                        "spf=pass dkim=pass dmarc=pass",
                    )
                }
            };
        let id = match self.option(action, "id")? {
            Some(id) => id,
            None => self.surface.uuid(),
        };
        let fields = row!(
            "NetworkMessageId": id, "SenderFromAddress": sender, "SenderIPv4": address, "RecipientEmailAddress": to,
            "Subject": subject, "EmailDirection": direction,
            "AuthenticationDetails": self.option_or(action, "checks", usual_checks)?, "DeliveryAction": "Delivered",
            "FileName": self.option_or(action, "file", "")?, "Url": self.option_or(action, "url", "")?,
        );
        self.emit(Table::Mail, &fields);
        self.output.as_account = true;
        Ok(())
    }

    pub(super) fn sign_in(&mut self, action: &Action, app: &str) -> Played<()> {
        let result = self.option_or(action, "result", "0")?;
        let session = Session {
            id: if result == "0" { self.surface.uuid() } else { String::new() },
            app: app.to_owned(),
            app_id: self.option(action, "app")?.unwrap_or_else(|| self.world.lasting_uuid("app", app)),
            device: self.option_or(action, "device", "")?,
            agent: self.option_or(action, "agent", BROWSER)?,
        };
        let factor =
            self.option_or(action, "factor", if result == "0" { "Mobile app notification" } else { "Password" })?;
        self.log_sign_in(&session, &result, &factor);
        if result == "0" {
            self.output.tokens.push(session.id.clone());
            self.output.fresh.push(Carrier::Session);
            self.actor.session = Some(session);
        }
        Ok(())
    }

    fn log_sign_in(&mut self, session: &Session, result: &str, factor: &str) {
        let description = match result {
            "0" => "Success",
            "50126" => "Invalid username or password",
            "500121" => "Authentication failed during strong authentication request",
            _ => "Other",
        };
        let source = self.source();
        let fields = row!(
            "UserPrincipalName": self.mail_address(&self.actor.account), "AppDisplayName": session.app,
            "AppId": session.app_id, "IPAddress": source, "Location": self.world.country_code(&source),
            "ResultType": result, "ResultDescription": description, "IsInteractive": (factor != "Previously satisfied"),
            "AuthenticationMethod": factor, "DeviceId": session.device, "UserAgent": session.agent, "SessionId": session.id,
        );
        self.emit(Table::Signin, &fields);
        self.output.as_account = true;
    }

    /// The actor's session. If no step opened one, it is from before the logs begin.
    fn session(&self) -> Session {
        self.actor.session.clone().unwrap_or_else(|| Session {
            id: self.world.lasting_uuid("session", &self.actor.account),
            app: "OfficeHome".to_owned(),
            app_id: self.world.lasting_uuid("app", "OfficeHome"),
            device: self.world.lasting_uuid("device", &self.actor.account),
            agent: BROWSER.to_owned(),
        })
    }

    /// The session goes on from a new address, as it does behind a mobile network or a rotating proxy.
    pub(super) fn roam(&mut self) {
        let address = self.cast_outside().address.clone();
        self.output.tokens.push(address.clone());
        self.actor.source = Some(address);
        self.log_sign_in(&self.session(), "0", "Previously satisfied");
    }

    pub(super) fn audit(&mut self, action: &Action, operation: &str) -> Played<()> {
        let (workload, operation) = operation.split_once(':').unwrap_or(("Exchange", operation));
        let session = self.session();
        let fields = row!(
            "Workload": workload, "Operation": operation, "UserId": self.mail_address(&self.actor.account),
            "ClientIP": self.source(), "SessionId": session.id, "ClientAppId": session.app_id,
            "ObjectId": self.option_or(action, "object", "")?, "Parameters": self.option_or(action, "detail", "")?,
            "ResultStatus": "Succeeded",
        );
        self.emit(Table::CloudAudit, &fields);
        self.output.as_account = true;
        Ok(())
    }

    pub(super) fn call_aws(&mut self, action: &Action, call: &str) -> Played<()> {
        let malformed = || Fault::new(format!("`{call}` is not an AWS call"), "write it as in `s3:GetObject`");
        let (service, name) = call.split_once(':').ok_or_else(malformed)?;
        if let Some(key) = self.option(action, "key")? {
            self.actor.principal = Some(Principal { key, role: None });
        }
        let outcome = row!(
            "userAgent": self.option_or(action, "agent", AWS_CLI)?, "requestParameters": self.option_or(action, "request", "")?,
            "responseElements": self.option_or(action, "response", "")?, "errorCode": self.option_or(action, "error", "")?,
        );
        self.cloudtrail(service, name, &outcome);
        Ok(())
    }

    fn cloudtrail(&mut self, service: &str, name: &str, outcome: &str) {
        let (world, user) = (self.world, &self.actor.account);
        let own_key = || Principal { key: key_id("AKIA", world.mark("key", user) as u64), role: None };
        let Principal { key, role } = self.actor.principal.clone().unwrap_or_else(own_key);
        let (kind, arn) = match role {
            Some(role) => ("AssumedRole", format!("arn:aws:sts::{}:assumed-role/{role}/{user}", world.aws_account)),
            None => ("IAMUser", format!("arn:aws:iam::{}:user/{user}", world.aws_account)),
        };
        let fields = row!(
            "eventSource": format!("{service}.amazonaws.com"), "eventName": name,
            "awsRegion": (if service == "iam" { "us-east-1" } else { world.country.aws_region }),
            "sourceIPAddress": self.source(), "userIdentity_type": kind, "userIdentity_arn": arn,
            "userIdentity_accessKeyId": key,
        );
        self.emit(Table::Cloudtrail, &(fields + outcome));
        self.output.tokens.push(key);
        self.output.as_account = true;
    }

    pub(super) fn assume(&mut self, role: &str) {
        let key = key_id("ASIA", self.surface.bits());
        let arn = format!("arn:aws:iam::{}:role/{role}", self.world.aws_account);
        let outcome = row!(
            "userAgent": AWS_CLI,
            "requestParameters": serde_json::json!({"roleArn": arn, "roleSessionName": self.actor.account}).to_string(),
            "responseElements": format!(r#"{{"credentials":{{"accessKeyId":"{key}"}}}}"#), "errorCode": "",
        );
        self.cloudtrail("sts", "AssumeRole", &outcome);
        self.output.tokens.push(key.clone());
        self.output.fresh.push(Carrier::Key);
        self.actor.principal = Some(Principal { key, role: Some(role.to_owned()) });
    }

    pub(super) fn change_role(&mut self) {
        let held = self.actor.principal.as_ref().and_then(|principal| principal.role.as_deref());
        let others: Vec<&str> = ROLES.into_iter().filter(|role| Some(*role) != held).collect();
        let role = *self.structure.pick(&others);
        self.assume(role);
    }

    /// A ticket as it stands when it is closed.
    pub(super) fn ticket(&mut self, action: &Action, summary: &str) -> Played<()> {
        let kind = self.option_or(action, "type", "Change")?;
        let number = match self.option(action, "number")? {
            Some(number) => number,
            None => {
                format!("{}0{}", if kind == "Change" { "CHG" } else { "REQ" }, self.surface.between(100_000, 999_999))
            }
        };
        let accounts = self.world.organisation.accounts.iter();
        let approvers =
            accounts.filter(|account| account.role == AccountRole::Admin && account.name != self.actor.account);
        let approver = &self.structure.pick(&Vec::from_iter(approvers)).name;
        let opened = instant(self.now - self.surface.between(30 * HOUR, 140 * HOUR));
        let state = self.option_or(action, "state", "Closed Complete")?;
        let host = self.actor.host;
        let fields = row!(
            "number": number, "type": kind, "opened_at": timestamp(opened), "state": state,
            "approval": (if state == "Cancelled" { "Rejected" } else { "Approved" }), "approver": approver,
            "cmdb_ci": self.option_or(action, "item", &host.name)?, "short_description": summary,
            "close_notes": self.option_or(action, "text", "")?,
        );
        self.emit(Table::Tickets, &fields);
        Ok(())
    }
}
