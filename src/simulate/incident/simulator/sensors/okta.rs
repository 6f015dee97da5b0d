//! Okta's System Log.

use serde_json::json;

use super::city::City;
use super::{Sensors, base62, platform};
use crate::model::case::fields::quoted;
use crate::simulate::incident::names::COUNTRIES;
use crate::simulate::incident::simulator::activity::{Operation, Part, Session, SignIn};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

/// An event type's message, and its name in the older Events API.
fn describe(kind: &str, failed: bool) -> (&str, &'static str) {
    match kind {
        "user.session.start" if failed => ("User login to Okta", "core.user_auth.login_failed"),
        "user.session.start" => ("User login to Okta", "core.user_auth.login_success"),
        "user.session.end" => ("User logout from Okta", "core.user_auth.logout_success"),
        "user.session.access_admin_app" => ("User accessing Okta admin app", "app.admin.sso.login.success"),
        "user.authentication.sso" => ("User single sign on to app", "app.auth.sso"),
        "user.authentication.auth_via_mfa" if failed => {
            ("Authentication of user via MFA", "core.user.factor.attempt_fail")
        }
        "user.authentication.auth_via_mfa" => ("Authentication of user via MFA", "core.user.factor.attempt_success"),
        "user.mfa.factor.activate" => ("Activate factor for user", "core.user.factor.activate"),
        "user.mfa.factor.deactivate" => ("Reset factor for user", "core.user.factor.deactivate"),
        "user.mfa.factor.reset_all" => ("Reset all factors for user", "core.user.factor.reset_all"),
        "user.account.lock" => ("Max sign in attempts exceeded", "core.user_auth.account_locked"),
        "user.account.privilege.grant" => ("Grant user privilege", "core.user.admin_privilege.granted"),
        "user.lifecycle.create" => ("Create Okta user", "core.user.config.user_creation.success"),
        "group.user_membership.add" => ("Add user to group membership", "core.user_group_member.user_add"),
        "application.user_membership.add" => {
            ("Add user to application membership", "app.generic.provision.assign_user_to_app")
        }
        "system.api_token.create" => ("Create API token", "api.token.create"),
        "policy.evaluate_sign_on" => ("Evaluation of sign-on policy", ""),
        other => (other, ""),
    }
}

/// The path whose request makes an event of this type.
fn request_path(kind: &str) -> &'static str {
    match kind.split_once('.').unwrap_or_default() {
        (_, "session.start" | "evaluate_sign_on" | "account.lock") => "/idp/idx/identify",
        (_, "authentication.auth_via_mfa") => "/idp/idx/challenge/answer",
        (_, "authentication.sso") => "/oauth2/v1/authorize",
        (_, "session.end") => "/login/signout",
        (_, "session.access_admin_app") => "/admin/sso/callback",
        ("user", _) => "/api/v1/users",
        ("group", _) => "/api/v1/groups",
        ("application" | "app", _) => "/api/v1/apps",
        ("policy", _) => "/api/v1/policies",
        _ => "/api/v1/org",
    }
}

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
        let (request, name, path) = (base62(self.random(), 21), quoted(name), request_path(kind));
        let (message, legacy_kind) = describe(kind, failure.is_some());
        let session_id = if session.id.is_empty() { "unknown" } else { &session.id };
        let (provider, credential) = match factor {
            None => ("", ""),
            Some("PASSWORD_AS_FACTOR") => ("OKTA_AUTHENTICATION_PROVIDER", "PASSWORD"),
            Some(_) => ("FACTOR_PROVIDER", "OTP"),
        };
        put!(
            line, "uuid": self.surface.uuid(), "eventType": kind, "version": "0",
            "severity": if failure.is_some() { "WARN" } else { "INFO" }, "displayMessage": message,
            "legacyEventType": legacy_kind, "actor_id": self.okta_id("00u", account), "actor_type": "User",
            "actor_alternateId": self.mail_address(account), "actor_displayName": self.full_name(account),
            "actor_detailEntry": (), "client_id": (), "client_ipAddress": source, "client_userAgent_rawUserAgent": session.agent,
            "client_userAgent_os": if system.is_empty() { "Unknown" } else { system },
            "client_userAgent_browser": if browser.is_empty() { "UNKNOWN".to_owned() } else { browser.to_uppercase() },
            "client_device": device, "client_zone": if source == world.organisation.public_address { "Office" } else { "null" },
            "outcome_result": outcome, "outcome_reason": failure.unwrap_or_default(),
            "authenticationContext_authenticationProvider": provider,
            "authenticationContext_credentialProvider": if provider == "FACTOR_PROVIDER" { "OKTA_CREDENTIAL_PROVIDER" } else { "" },
            "authenticationContext_credentialType": credential, "authenticationContext_issuer": (),
            "authenticationContext_interface": (), "authenticationContext_authenticationStep": 0,
            "authenticationContext_rootSessionId": session_id, "authenticationContext_externalSessionId": session_id,
            "securityContext_asNumber": network, "securityContext_asOrg": format_args!("example network {network}"),
            "securityContext_isp": format_args!("example network {network}"),
            "securityContext_domain": format_args!("as{network}.example"), "securityContext_isProxy": false,
            "debugContext_debugData_requestId": request, "debugContext_debugData_requestUri": path,
            "debugContext_debugData_url": format_args!("{path}?"), "debugContext_debugData_threatSuspected": "false",
            "debugContext_debugData_factor": factor.unwrap_or_default(),
            "debugContext_debugData_risk": format_args!("{{level={}}}", if risk == "none" { "low" } else { risk }.to_uppercase()),
            "debugContext_debugData_detail": detail, "transaction_type": "WEB", "transaction_id": request,
            "transaction_detail": "{}",
            "target": format_args!(r#"[{{"id":"{id}","type":"{sort}","alternateId":{name},"displayName":{name},"detailEntry":null}}]"#),
        );
        put_place(&mut line, source, code);
        self.put_device(&mut line, account, &session.device, system);
        self.log(part, line);
    }

    /// What Okta Verify reports of an enrolled device.
    fn put_device(&self, line: &mut Line, account: &str, id: &str, system: &str) {
        let (world, is_enrolled) = (self.world, !id.is_empty());
        let host = world.workstation_of(account).filter(|_| id == world.lasting_uuid("device", account));
        let reported = |value: &'static str| if is_enrolled { value } else { "" };
        put!(
            line, "device_id": id, "device_name": host.map_or("", |host| &host.name),
            "device_os_platform": if is_enrolled { system.to_uppercase() } else { String::new() },
            "device_os_version": if system == "Windows" { reported("10.0.19045") } else { "" }, "device_managed": is_enrolled,
            "device_registered": is_enrolled, "device_device_integrator": (),
            "device_disk_encryption_type": reported("ALL_INTERNAL_VOLUMES"), "device_screen_lock_type": reported("BIOMETRIC"),
            "device_jailbreak": (), "device_secure_hardware_present": is_enrolled,
        );
    }
}

/// Okta places the client, and again each address that the request came through.
fn put_place(line: &mut Line, source: &str, code: &str) {
    let country = COUNTRIES.iter().find(|country| country.code == code).map_or("", |country| country.name);
    let City { name, state, postal_code, latitude, longitude } = City::of(code);
    let place = json!({
        "city": name, "state": state, "country": country, "postalCode": postal_code,
        "geolocation": {"lat": latitude, "lon": longitude},
    });
    put!(
        line, "client_geographicalContext_city": name, "client_geographicalContext_state": state,
        "client_geographicalContext_country": country, "client_geographicalContext_postalCode": postal_code,
        "client_geographicalContext_geolocation_lat": latitude, "client_geographicalContext_geolocation_lon": longitude,
        "request_ipChain": json!([{"ip": source, "geographicalContext": place, "version": "V4", "source": null}]).to_string(),
    );
}
