//! Okta's System Log.

use super::{Sensors, base62, platform};
use crate::model::case::fields::quoted;
use crate::simulate::incident::names::COUNTRIES;
use crate::simulate::incident::simulator::activity::{Operation, Part, Session, SignIn};
use crate::simulate::incident::truth::Table;

const MESSAGES: [(&str, &str); 14] = [
    ("user.session.start", "User login to Okta"),
    ("user.session.end", "User logout from Okta"),
    ("user.session.access_admin_app", "User accessing Okta admin app"),
    ("user.authentication.sso", "User single sign on to app"),
    ("user.authentication.auth_via_mfa", "Authentication of user via MFA"),
    ("user.mfa.factor.activate", "Activate factor for user"),
    ("user.mfa.factor.deactivate", "Reset factor for user"),
    ("user.mfa.factor.reset_all", "Reset all factors for user"),
    ("user.account.lock", "Max sign in attempts exceeded"),
    ("user.account.privilege.grant", "Grant user privilege"),
    ("user.lifecycle.create", "Create Okta user"),
    ("group.user_membership.add", "Add user to group membership"),
    ("application.user_membership.add", "Add user to application membership"),
    ("system.api_token.create", "Create API token"),
];

/// What every event of the log says.
struct Entry<'a> {
    kind: &'a str,
    account: &'a str,
    source: &'a str,
    session: &'a Session,
    /// Why it failed, if it did.
    failure: Option<&'a str>,
    factor: Option<&'a str>,
    risk: &'a str,
    /// Its type, id and name.
    target: (&'a str, &'a str, &'a str),
    detail: &'a str,
}

impl Sensors<'_> {
    pub(super) fn okta_sign_in(&mut self, sign_in: &SignIn<'_>) {
        let SignIn { account, source, session, result, factor, risk } = *sign_in;
        let (kind, failure) = match result {
            "0" if factor == SignIn::BY_TOKEN => ("user.authentication.sso", None),
            "0" | "50140" => ("user.session.start", None),
            "500121" => ("user.authentication.auth_via_mfa", Some("INVALID_CREDENTIALS")),
            "50053" => ("user.session.start", Some("LOCKED_OUT")),
            "50055" => ("user.session.start", Some("PASSWORD_EXPIRED")),
            "50057" => ("user.session.start", Some("VERIFICATION_ERROR")),
            "50074" | "50076" => ("policy.evaluate_sign_on", Some("Sign-on policy evaluation resulted in CHALLENGE")),
            "53003" => ("policy.evaluate_sign_on", Some("Sign-on policy evaluation resulted in DENIED")),
            _ => ("user.session.start", Some("INVALID_CREDENTIALS")),
        };
        let factor = match factor {
            SignIn::BY_TOKEN => None,
            "Password" => Some("PASSWORD_AS_FACTOR"),
            "Mobile app notification" => Some("OKTA_VERIFY_PUSH"),
            "Windows Hello for Business" => Some("SIGNED_NONCE"),
            "FIDO2 security key" => Some("FIDO_WEBAUTHN"),
            other => Some(other),
        };
        let target =
            ("AppInstance", &*format!("0oa{}", base62(self.world.mark("app", &session.app), 17)), &*session.app);
        let entry = Entry { kind, account, source, session, failure, factor, risk, target, detail: "" };
        self.okta(self.part, &entry);
        if failure.is_none() && factor.is_some_and(|factor| factor != "PASSWORD_AS_FACTOR") {
            self.okta(Part::Incidental, &Entry { kind: "user.authentication.auth_via_mfa", ..entry });
        }
    }

    pub(super) fn okta_operation(&mut self, operation: &Operation<'_>) {
        let Operation { account, source, session, name: kind, object, detail, failed, .. } = *operation;
        let (sort, prefix) = match kind.split('.').next() {
            Some("user" | "group") => ("User", "00u"),
            Some("application" | "app") => ("AppInstance", "0oa"),
            Some("policy") => ("PolicyEntity", "00p"),
            _ => ("Resource", "00o"),
        };
        let id = self.okta_id(prefix, object.split('@').next().unwrap_or_default());
        let (failure, target) = (failed.then_some("Not permitted"), (sort, id.as_str(), object));
        self.okta(
            self.part,
            &Entry { kind, account, source, session, failure, factor: None, risk: "none", target, detail },
        );
    }

    fn okta_id(&self, prefix: &str, name: &str) -> String {
        prefix.to_owned() + &base62(self.world.mark("user", name), 17)
    }

    fn okta(&mut self, part: Part, entry: &Entry<'_>) {
        let Entry { kind, account, source, session, failure, factor, risk, target: (sort, id, name), detail } = *entry;
        let (world, mut line) = (self.world, self.line(Table::Okta));
        let ((system, browser), code, network) =
            (platform(&session.agent), world.country_code(source), self.autonomous_system(source));
        let outcome = match failure {
            Some(reason) if reason.ends_with("CHALLENGE") => "CHALLENGE",
            Some(reason) if reason.ends_with("DENIED") => "DENY",
            Some(_) => "FAILURE",
            None => "SUCCESS",
        };
        let device = match system {
            "" => "Unknown",
            "iOS" | "Android" => "Mobile",
            _ => "Computer",
        };
        let (request, name) = (base62(self.random(), 21), quoted(name));
        put!(
            line, "uuid": self.surface.uuid(), "eventType": kind, "version": "0",
            "severity": if failure.is_some() { "WARN" } else { "INFO" },
            "displayMessage": MESSAGES.iter().find(|(known, _)| *known == kind).map_or(kind, |(_, message)| message),
            "actor_id": self.okta_id("00u", account), "actor_type": "User", "actor_alternateId": self.mail_address(account),
            "actor_displayName": self.full_name(account), "client_ipAddress": source,
            "client_userAgent_rawUserAgent": session.agent,
            "client_userAgent_os": if system.is_empty() { "Unknown" } else { system },
            "client_userAgent_browser": if browser.is_empty() { "UNKNOWN".to_owned() } else { browser.to_uppercase() },
            "client_device": device, "client_zone": if source == world.organisation.public_address { "Office" } else { "null" },
            "client_geographicalContext_country": COUNTRIES.iter().find(|country| country.code == code).map(|country| country.name),
            "device_id": (!session.device.is_empty()).then_some(&session.device), "outcome_result": outcome,
            "outcome_reason": failure, "authenticationContext_authenticationStep": 0,
            "authenticationContext_externalSessionId": if session.id.is_empty() { "unknown" } else { &session.id },
            "securityContext_asNumber": network, "securityContext_asOrg": format_args!("example network {network}"),
            "securityContext_isp": format_args!("example network {network}"), "securityContext_isProxy": false,
            "debugContext_debugData_requestId": request, "debugContext_debugData_factor": factor,
            "debugContext_debugData_risk": format_args!("{{level={}}}", if risk == "none" { "low" } else { risk }.to_uppercase()),
            "debugContext_debugData_detail": (!detail.is_empty()).then_some(detail), "transaction_type": "WEB",
            "transaction_id": request,
            "target": format_args!(r#"[{{"id":"{id}","type":"{sort}","alternateId":{name},"displayName":{name}}}]"#),
        );
        self.log(part, line);
    }
}
