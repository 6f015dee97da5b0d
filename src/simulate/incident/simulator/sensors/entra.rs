//! Entra ID's sign-in and audit logs, as Log Analytics has them.

use serde_json::{Value, json};

use super::city::City;
use super::{Sensors, base32, base62, platform};
use crate::simulate::incident::organisation::IdentityProvider;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::{Operation, Part, SignIn};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;
use crate::simulate::incident::world::World;

pub(super) const EXCHANGE: &str = "Office 365 Exchange Online";
pub(super) const SHAREPOINT: &str = "Office 365 SharePoint Online";
pub(super) const GRAPH: &str = "Microsoft Graph";
/// These are the same in every tenant.
const MICROSOFT_APPS: [(&str, &str); 15] = [
    ("OfficeHome", "4765445b-32c6-49b0-83e6-1d93765276ca"),
    (EXCHANGE, "00000002-0000-0ff1-ce00-000000000000"),
    (SHAREPOINT, "00000003-0000-0ff1-ce00-000000000000"),
    (GRAPH, "00000003-0000-0000-c000-000000000000"),
    ("Microsoft Teams", "1fec8e78-bce4-4aaf-ab1b-5451cc387264"),
    ("Outlook Mobile", "27922004-5251-4030-b22d-91ecd9a37ea4"),
    ("Microsoft Office", "d3590ed6-52b3-4102-aeff-aad2292ab01c"),
    ("OneDrive SyncEngine", "ab9b8c07-8f02-4f72-87fa-80105867a763"),
    ("Windows Sign In", "38aa3b87-a06d-4817-b275-7a316988d93b"),
    ("Microsoft Authentication Broker", "29d9ed98-a469-4536-ade2-f981bc1d605e"),
    ("Azure Portal", "c44b4083-3bb0-49c1-b47d-974e53cbdf3c"),
    ("Microsoft Azure CLI", "04b07795-8ddb-461a-bbee-02f9e1bf7b46"),
    ("Microsoft Azure PowerShell", "1950a258-227b-4e31-a9cf-717495945fc2"),
    ("Azure Active Directory PowerShell", "1b730954-1685-4b74-9bfd-dac224a7b894"),
    ("Microsoft Graph Command Line Tools", "14d82eec-204b-4c2f-b7e8-296a70dab67e"),
];

pub(in crate::simulate::incident::simulator) fn app_id(world: &World, name: &str) -> String {
    match (MICROSOFT_APPS.iter().find(|(known, _)| *known == name), world.identity) {
        (Some((_, id)), _) => (*id).to_owned(),
        (None, IdentityProvider::Entra) => world.lasting_uuid("app", name),
        (None, IdentityProvider::Okta) => format!("0oa{}", base62(world.mark("app", name), 17)),
    }
}

fn describe(result: &str) -> &'static str {
    match result {
        "0" => "Success",
        "50053" => "Account is locked because the user tried to sign in too many times",
        "50055" => "The password is expired",
        "50057" => "The user account is disabled",
        "50074" => "Strong Authentication is required",
        "50076" => "You must use multi-factor authentication to access the resource",
        "50126" => "Invalid username or password",
        "50140" => "This occurred due to 'Keep me signed in' interrupt when the user was signing in",
        "53003" => "Access has been blocked by Conditional Access policies",
        "500121" => "Authentication failed during strong authentication request",
        _ => "Other",
    }
}

/// Each method that was tried, whether it passed, and what Entra says of it.
fn authentication_steps<'s>(sign_in: &SignIn<'s>, is_password_right: bool) -> Vec<(&'s str, bool, &'static str)> {
    let SignIn { result, factor, .. } = *sign_in;
    let password = ("Password", true, "Correct password");
    match factor {
        _ if !is_password_right => vec![(factor, false, describe(result))],
        SignIn::BY_TOKEN => vec![(factor, true, "First factor requirement satisfied by claim in the token")],
        "Password" => vec![password],
        _ if result == "500121" => vec![password, (factor, false, "MFA denied; user declined the authentication")],
        "Windows Hello for Business" | "FIDO2 security key" => vec![(factor, true, "")],
        _ => vec![password, (factor, true, "MFA successfully completed")],
    }
}

impl Sensors<'_> {
    pub(super) fn tenant(&self) -> String {
        self.world.lasting_uuid("tenant", "")
    }

    pub(super) fn entra_sign_in(&mut self, sign_in: &SignIn<'_>) {
        let SignIn { account, source, session, result, factor, risk } = *sign_in;
        let (world, mut line) = (self.world, self.line(Table::Signin));
        let (is_interactive, is_legacy) = (factor != SignIn::BY_TOKEN, session.agent == "BAV2ROPC");
        let (system, browser) = platform(&session.agent);
        let resource = match session.app.as_str() {
            "Outlook Mobile" | EXCHANGE => EXCHANGE,
            "OneDrive SyncEngine" | SHAREPOINT => SHAREPOINT,
            _ => GRAPH,
        };
        // Policies are weighed only once the password is right.
        let access = match result {
            "0" | "50140" => "success",
            "50074" | "50076" | "53003" | "500121" => "failure",
            _ => "notApplied",
        };
        let is_single = access == "notApplied" || result == "0" && factor == "Password";
        let is_managed = !session.device.is_empty();
        let device = world.workstation_of(account).filter(|_| session.device == world.lasting_uuid("device", account));
        let is_office = source == world.organisation.public_address;
        let (id, tenant, country) = (self.surface.uuid(), self.tenant(), world.country_code(source));
        let (address, name) = (self.mail_address(account), self.full_name(account).to_owned());
        put!(
            line, "Id": id, "CorrelationId": self.surface.uuid(), "OperationName": "Sign-in activity",
            "Category": if is_interactive { "SignInLogs" } else { "NonInteractiveUserSignInLogs" },
            "AADTenantId": tenant, "UserPrincipalName": address, "UserDisplayName": name,
            "UserId": world.lasting_uuid("user", account), "UserType": "Member",
            "AppDisplayName": session.app, "AppId": session.app_id, "ResourceDisplayName": resource,
            "ResourceIdentity": app_id(world, resource), "IPAddress": source, "Location": country,
            "LocationDetails_countryOrRegion": country,
            "AutonomousSystemNumber": self.autonomous_system(source).to_string(),
            "NetworkLocationDetails": if is_office { r#"[{"networkType":"trustedNamedLocation","networkNames":["Office"]}]"# } else { "[]" },
            "ResultType": result, "ResultDescription": describe(result), "Status_errorCode": result.parse::<i64>().ok(),
            "Status_failureReason": if result == "0" { "" } else { describe(result) }, "IsInteractive": is_interactive,
            "AuthenticationMethod": factor,
            "AuthenticationRequirement": if is_single { "singleFactorAuthentication" } else { "multiFactorAuthentication" },
            "AuthenticationProtocol": if is_legacy { "ropc" } else if factor == "Device code" { "deviceCode" } else { "none" },
            "ClientAppUsed": if is_legacy { "Authenticated SMTP" } else if browser.is_empty() { "Mobile Apps and Desktop clients" } else { "Browser" },
            "ConditionalAccessStatus": access, "RiskLevelDuringSignIn": risk, "RiskLevelAggregated": risk,
            "RiskState": if risk == "none" { "none" } else { "atRisk" }, "RiskDetail": "none",
            "RiskEventTypes_V2": if risk == "none" { "[]" } else { r#"["unfamiliarFeatures"]"# }, "DeviceId": session.device,
            "DeviceDetail_deviceId": session.device, "DeviceDetail_displayName": device.map_or("", |host| &host.name),
            "DeviceDetail_operatingSystem": system, "DeviceDetail_browser": browser, "DeviceDetail_isCompliant": is_managed,
            "DeviceDetail_isManaged": is_managed, "DeviceDetail_trustType": if is_managed { "Hybrid Azure AD joined" } else { "" },
            "UserAgent": session.agent, "SessionId": session.id, "TokenIssuerType": "AzureAD",
            "UniqueTokenIdentifier": base62(self.random(), 20) + "AA",
        );
        let city = City::of(country);
        put!(
            line, "LocationDetails_city": city.name, "LocationDetails_state": city.state,
            "LocationDetails_geoCoordinates_latitude": city.latitude, "LocationDetails_geoCoordinates_longitude": city.longitude,
            "ResultSignature": if result == "0" { "SUCCESS" } else { "FAILURE" }, "Identity": name,
            "AlternateSignInName": address, "SignInIdentifier": address, "SignInIdentifierType": "userPrincipalName",
            "OriginalRequestId": id, "ProcessingTimeInMilliseconds": self.delay(40, 400).to_string(), "HomeTenantId": tenant,
            "ResourceTenantId": tenant, "CrossTenantAccessType": "none",
            "ResourceServicePrincipalId": world.lasting_uuid("service principal", resource), "ServicePrincipalId": "",
            "ServicePrincipalName": "", "IPAddressFromResourceProvider": "", "TokenIssuerName": "", "FlaggedForReview": false,
            "IsRisky": (), "RiskLevel": "", "RiskEventTypes": "[]", "AppliedEventListeners": (),
            "AuthenticationContextClassReferences": "[]", "SessionLifetimePolicies": "[]",
        );
        self.put_authentication(&mut line, sign_in, access, is_single);
        self.put_workspace(&mut line, "SigninLogs", &tenant);
        self.log(self.part, line);
    }

    /// How the person proved who they are, and what the company's one policy made of it.
    fn put_authentication(&self, line: &mut Line, sign_in: &SignIn<'_>, access: &str, is_single: bool) {
        let (time, steps) = (timestamp(instant(self.now)), authentication_steps(sign_in, access != "notApplied"));
        let details = steps.iter().zip(["Primary authentication", "Multifactor authentication"]).map(|(step, need)| {
            let (method, succeeded, said) = *step;
            json!({
                "authenticationStepDateTime": time, "authenticationMethod": method,
                "authenticationMethodDetail": (method == "Password").then_some("Password in the cloud"),
                "succeeded": succeeded, "authenticationStepResultDetail": said, "authenticationStepRequirement": need,
            })
        });
        let (control, demands) = match sign_in.result {
            "53003" => (r#""Block""#, "[]"),
            _ if is_single => ("", "[]"),
            _ => (r#""Mfa""#, r#"[{"requirementProvider":"multiConditionalAccess","detail":"Conditional Access"}]"#),
        };
        let policies = match access {
            "notApplied" => "[]".to_owned(),
            result => format!(
                r#"[{{"id":"{}","displayName":"Baseline for all users","enforcedGrantControls":[{control}],"enforcedSessionControls":[],"result":"{result}"}}]"#,
                self.world.lasting_uuid("policy", "baseline")
            ),
        };
        put!(
            line, "CreatedDateTime": time, "AuthenticationDetails": Value::from_iter(details).to_string(),
            "AuthenticationMethodsUsed": "", "AuthenticationRequirementPolicies": demands,
            "AuthenticationProcessingDetails": r#"[{"key":"Legacy TLS (TLS 1.0, 1.1, 3DES)","value":"False"},{"key":"Is CAE Token","value":"False"}]"#,
            "MfaDetail": steps.get(1).map_or_else(|| json!({}), |(method, ..)| json!({"authMethod": method})).to_string(),
            "ConditionalAccessPolicies": policies, "AppliedConditionalAccessPolicies": "",
        );
    }

    /// What Log Analytics has on every row from Entra.
    fn put_workspace(&self, line: &mut Line, table: &str, tenant: &str) {
        put!(
            line, "TenantId": self.world.lasting_uuid("workspace", ""), "SourceSystem": "Azure AD", "OperationVersion": "1.0",
            "ResourceId": format_args!("/tenants/{tenant}/providers/Microsoft.aadiam"), "Resource": "Microsoft.aadiam",
            "ResourceGroup": "Microsoft.aadiam", "ResourceProvider": "", "Level": "4", "DurationMs": 0, "Type": table,
        );
    }

    /// The directory's own record of what the unified audit log also has.
    pub(super) fn entra_audit(&mut self, operation: &Operation<'_>) {
        let (world, name) = (self.world, operation.name.trim_end_matches('.'));
        let lower = name.to_lowercase();
        let kinds = [
            ("role", "RoleManagement", "User"),
            ("group", "GroupManagement", "Group"),
            ("consent", "ApplicationManagement", "ServicePrincipal"),
            ("service principal", "ApplicationManagement", "ServicePrincipal"),
            ("application", "ApplicationManagement", "Application"),
            ("policy", "Policy", "Policy"),
            ("device", "Device", "Device"),
            ("domain", "DirectoryManagement", "Other"),
        ];
        let kind = kinds.into_iter().find(|(word, ..)| lower.contains(word));
        let (_, category, target) = kind.unwrap_or(("", "UserManagement", "User"));
        let verb = match name.split(' ').next().unwrap_or_default() {
            "Add" | "Consent" if !lower.starts_with("add user") && !lower.starts_with("add app") => "Assign",
            "Remove" => "Unassign",
            verb @ ("Add" | "Delete") => verb,
            _ => "Update",
        };
        let changes =
            operation.details().map(|(name, value)| json!({"displayName": name, "oldValue": null, "newValue": value}));
        let targets = json!([{
            "id": world.lasting_uuid("user", operation.object.split('@').next().unwrap_or_default()),
            "displayName": operation.object, "type": target, "modifiedProperties": Vec::from_iter(changes),
            "administrativeUnits": [],
        }]);
        let (correlation, tenant, result) =
            (self.surface.uuid(), self.tenant(), if operation.failed { "failure" } else { "success" });
        let reason = if operation.failed { "Insufficient privileges to complete the operation." } else { "" };
        let mut line = self.line(Table::EntraAudit);
        put!(
            line, "Id": format_args!("Directory_{correlation}_{}_{}", base32(self.random(), 5), self.surface.between(10_000_000, 99_999_999)),
            "CorrelationId": correlation, "OperationName": name,
            "ActivityDisplayName": name, "ActivityDateTime": timestamp(instant(self.now)), "Category": category,
            "AADOperationType": verb, "AADTenantId": tenant, "Identity": "", "Location": "",
            "LoggedByService": if lower.contains("security info") { "Authentication Methods" } else { "Core Directory" },
            "Result": result, "ResultSignature": "None", "ResultType": "", "ResultReason": reason,
            "ResultDescription": reason,
            "InitiatedBy_user_id": world.lasting_uuid("user", operation.account), "InitiatedBy_user_displayName": (),
            "InitiatedBy_user_userPrincipalName": self.mail_address(operation.account),
            "InitiatedBy_user_ipAddress": operation.source, "InitiatedBy_user_roles": "[]",
            "TargetResources": targets.to_string(),
            "AdditionalDetails": json!([{"key": "User-Agent", "value": operation.session.agent}]).to_string(),
        );
        self.put_workspace(&mut line, "AuditLogs", &tenant);
        self.log(Part::Incidental, line);
    }
}
