//! Microsoft 365: its mail events, and the unified audit log.

use serde_json::{Value, json};

use super::entra::{EXCHANGE, GRAPH, SHAREPOINT, app_id};
use super::{Sensors, platform, sid_of};
use crate::model::case::fields::quoted;
use crate::simulate::incident::library::program::file_name;
use crate::simulate::incident::simulator::activity::{Delivery, Mail, Operation};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

/// The number by which the Management Activity API tells one schema from another.
fn record_type(workload: &str, operation: &str) -> i64 {
    match (workload, operation) {
        ("Exchange", "MailItemsAccessed") => 50,
        ("Exchange", "SearchQueryInitiatedExchange") | ("SharePoint", "SearchQueryInitiatedSharePoint") => 101,
        ("Exchange", "HardDelete" | "SoftDelete" | "MoveToDeletedItems" | "Move") => 3,
        ("Exchange", cmdlet) if cmdlet.contains('-') => 1,
        ("Exchange", _) => 2,
        ("SharePoint" | "OneDrive", file) if file.starts_with("File") => 6,
        ("SharePoint" | "OneDrive", sharing) if sharing.starts_with("Sharing") || sharing.contains("Link") => 14,
        ("SharePoint" | "OneDrive", list) if list.starts_with("List") => 36,
        ("MicrosoftTeams", _) => 25,
        ("AzureActiveDirectory" | "MicrosoftGraph", _) => 8,
        _ => 4,
    }
}

/// How the filter came to its verdict, how sure it is, and the policy that then applies.
fn filtering(threat: &str) -> (&'static str, &'static str, &'static str) {
    match threat {
        "" => ("", "", ""),
        "Malware" => (r#"{"Malware":["Antimalware engine"]}"#, "", "Antimalware"),
        "Phish" => (r#"{"Phish":["Advanced filter"]}"#, r#"{"Phish":"High"}"#, "Antispam phishing"),
        _ => (r#"{"Spam":["General filter"]}"#, r#"{"Spam":"Normal"}"#, "Antispam"),
    }
}

impl Sensors<'_> {
    pub(super) fn file_size(&self, name: &str) -> u32 {
        20_000 + self.world.mark("size", name) as u32 % 900_000
    }

    pub(super) fn mail(&mut self, mail: &Mail<'_>) {
        let (world, mut line) = (self.world, self.line(Table::Mail));
        let (name, domain) = mail.sender.rsplit_once('@').unwrap_or((mail.sender, ""));
        let object_id = |address: &str| {
            let account = address.strip_suffix(&world.organisation.domain)?.strip_suffix('@')?;
            Some(world.lasting_uuid("user", account))
        };
        let (action, location, taken) = match mail.delivery {
            Delivery::Delivered if mail.direction == "Outbound" => {
                ("Delivered", "On-premises/external", "No action taken")
            }
            Delivery::Delivered => ("Delivered", "Inbox/folder", "No action taken"),
            Delivery::Junked => ("Junked", "Junk folder", "Move message to junk mail folder"),
            Delivery::Quarantined => ("Blocked", "Quarantine", "Send to quarantine"),
            Delivery::Blocked => ("Blocked", "Dropped", "Delete message"),
        };
        let has_file = !mail.file.is_empty();
        let link = mail.url.split_once("://").and_then(|(_, rest)| rest.split(['/', '?']).next());
        put!(
            line, "NetworkMessageId": mail.id,
            "InternetMessageId": format_args!("<{:032x}@{domain}>", world.mark("message", mail.id)),
            "SenderFromAddress": mail.sender, "SenderMailFromAddress": mail.sender, "SenderFromDomain": domain,
            "SenderMailFromDomain": domain, "SenderDisplayName": self.full_name(name),
            "SenderObjectId": object_id(mail.sender).unwrap_or_default(), "SenderIPv4": mail.source, "SenderIPv6": "",
            "RecipientEmailAddress": mail.recipient, "RecipientObjectId": object_id(mail.recipient).unwrap_or_default(),
            "Subject": mail.subject, "EmailDirection": mail.direction, "EmailLanguage": "en",
            "EmailClusterId": world.mark("cluster", mail.subject) as u32, "AuthenticationDetails": mail.checks,
            "DeliveryAction": action, "DeliveryLocation": location, "EmailAction": taken, "ThreatTypes": mail.threat,
            "AttachmentCount": u8::from(has_file), "FileName": mail.file,
            "FileType": mail.file.rsplit_once('.').map_or("", |(_, ending)| ending),
            "FileSize": has_file.then(|| self.file_size(mail.file)),
            "SHA256": if has_file { self.standing.programs.binary(mail.file, None).sha256(world).to_lowercase() } else { String::new() },
            "UrlCount": u8::from(!mail.url.is_empty()), "Url": mail.url, "UrlDomain": link.unwrap_or_default(),
            "UrlLocation": if mail.url.is_empty() { "" } else { "Body" }, "ReportId": self.surface.uuid(),
        );
        let (methods, confidence, policy) = filtering(mail.threat);
        let policy = if mail.delivery == Delivery::Delivered { "" } else { policy };
        put!(
            line, "ThreatNames": if mail.threat == "Malware" { "Trojan:Script/Wacatac.B!ml" } else { "" },
            "DetectionMethods": methods, "ConfidenceLevel": confidence,
            "BulkComplaintLevel": if mail.direction == "Inbound" { world.mark("bulk", domain) as u8 % 4 } else { 0 },
            "EmailActionPolicy": policy,
            "EmailActionPolicyGuid": if policy.is_empty() { String::new() } else { world.lasting_uuid("policy", policy) },
            "Connectors": "", "OrgLevelAction": "", "OrgLevelPolicy": "", "UserLevelAction": "", "UserLevelPolicy": "",
            "AdditionalFields": "", "LatestDeliveryAction": action, "LatestDeliveryLocation": location,
        );
        self.log(self.part, line);
    }

    pub(super) fn unified_audit(&mut self, operation: &Operation<'_>) {
        let Operation { account, source, session, workload, name, object, detail, failed } = *operation;
        let (world, mut line) = (self.world, self.line(Table::CloudAudit));
        let resource = match workload {
            "Exchange" => EXCHANGE,
            "SharePoint" | "OneDrive" => SHAREPOINT,
            _ => GRAPH,
        };
        put!(
            line, "Id": self.surface.uuid(), "RecordType": record_type(workload, name), "Workload": workload,
            "Operation": name, "OrganizationId": self.tenant(), "UserId": self.mail_address(account),
            "UserKey": format_args!("10032001{:08X}", world.mark("user", account) as u32), "UserType": 0, "Version": 1,
            "ClientIP": source, "SessionId": session.id, "AppId": app_id(world, resource), "ClientAppId": session.app_id,
            "ObjectId": object, "Parameters": detail, "ResultStatus": if failed { "Failed" } else { "Succeeded" },
            "AppAccessContext": json!({"AADSessionId": session.id, "ClientAppId": session.app_id, "ClientAppName": session.app}).to_string(),
        );
        match resource {
            EXCHANGE => self.put_mailbox(&mut line, operation),
            SHAREPOINT => self.put_site(&mut line, operation),
            _ => self.put_directory(&mut line, operation),
        }
        self.log(self.part, line);
    }

    fn put_mailbox(&mut self, line: &mut Line, operation: &Operation<'_>) {
        let (world, domain) = (self.world, &self.world.organisation.domain);
        let named = operation.object.strip_suffix(domain.as_str()).and_then(|name| name.strip_suffix('@'));
        let owner = named.unwrap_or(operation.account);
        let (name, path) = (operation.name, detail(operation, "Folder"));
        let message = format!("<{:032x}@{domain}>", self.random());
        let folder = |usual: &str| {
            let path = path.unwrap_or(usual);
            json!({"Id": format!("LgAAAA{:032X}", world.mark(owner, path)), "Path": path})
        };
        let item = |usual: &str| json!({"InternetMessageId": message, "ParentFolder": folder(usual)});
        // The operation alone says which of these a record fills, so that a step's wording cannot.
        let [mut folders, mut properties, mut from, mut affected, mut single] = [const { String::new() }; 5];
        match record_type("Exchange", name) {
            50 => {
                let mut read = folder(r"\Inbox");
                read["FolderItems"] = json!([{"InternetMessageId": message}]);
                folders = json!([read]).to_string();
                properties = format!(
                    r#"[{{"Name":"MailAccessType","Value":{}}},{{"Name":"IsThrottled","Value":"False"}}]"#,
                    quoted(detail(operation, "MailAccessType").unwrap_or("Bind"))
                );
            }
            3 => (from, affected) = (folder(r"\Inbox").to_string(), json!([item(r"\Inbox")]).to_string()),
            2 => single = item(r"\Drafts").to_string(),
            _ => {}
        }
        put!(
            line, "ExternalAccess": false, "OrganizationName": domain,
            "OriginatingServer": format_args!("AM{}PR04MB{} (15.20.8293.000)\r\n", 1 + world.mark("rack", owner) % 9, 1000 + world.mark("server", owner) % 9000),
            "LogonType": if owner == operation.account { 0 } else { 2 }, "MailboxGuid": world.lasting_uuid("mailbox", owner),
            "MailboxOwnerUPN": self.mail_address(owner), "MailboxOwnerSid": sid_of(world, owner),
            "LogonUserSid": sid_of(world, operation.account), "ClientIPAddress": operation.source,
            "ClientInfoString": format_args!("Client={};{}", if operation.session.agent.starts_with("Mozilla") { "OWA" } else { "REST" }, operation.session.agent),
            "InternalLogonType": 0, "Folders": folders, "OperationProperties": properties, "Folder": from,
            "AffectedItems": affected, "Item": single,
        );
    }

    fn put_site(&mut self, line: &mut Line, operation: &Operation<'_>) {
        let (path, name) = (operation.object, file_name(operation.object));
        let site = path.match_indices('/').nth(2).map_or("/", |(end, _)| &path[..=end]);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let (world, session) = (self.world, operation.session);
        let (system, browser) = platform(&session.agent);
        let folder = path.strip_prefix(site).and_then(|rest| rest.rsplit_once('/')).map_or("", |(folder, _)| folder);
        let (receiver, sort) = match record_type(operation.workload, operation.name) {
            14 => (
                detail(operation, "Target").unwrap_or_default(),
                detail(operation, "TargetUserOrGroupType").unwrap_or("Guest"),
            ),
            _ => ("", ""),
        };
        put!(
            line, "EventSource": "SharePoint", "ItemType": if extension.is_some() { "File" } else { "Web" },
            "Site": world.lasting_uuid("site", site),
            "SiteUrl": format_args!("https://sharepoint.{}{site}", world.organisation.domain), "SourceFileName": name,
            "SourceFileExtension": extension.unwrap_or_default(), "IsManagedDevice": !session.device.is_empty(),
            "UserAgent": session.agent, "SourceRelativeUrl": folder, "WebId": world.lasting_uuid("web", site),
            "ListId": world.lasting_uuid("list", site), "ListItemUniqueId": world.lasting_uuid("item", path),
            "CorrelationId": self.surface.uuid(), "ApplicationDisplayName": session.app, "AuthenticationType": "OAuth",
            "Platform": if system == "Windows" { "WinDesktop" } else { system }, "BrowserName": browser,
            "TargetUserOrGroupName": receiver, "TargetUserOrGroupType": sort,
        );
    }

    /// Teams and Graph have none of the directory's own fields, which are then empty.
    fn put_directory(&self, line: &mut Line, operation: &Operation<'_>) {
        let own = |text: String| if operation.workload == "AzureActiveDirectory" { text } else { String::new() };
        let named = |name: &str| own(json!([{"ID": name, "Type": if name.contains('@') { 5 } else { 1 }}]).to_string());
        let changes = operation.details().map(|(name, value)| json!({"Name": name, "NewValue": value, "OldValue": ""}));
        let tenant = own(self.tenant());
        put!(
            line, "UserAgent": operation.session.agent, "Actor": named(&self.mail_address(operation.account)),
            "Target": named(operation.object), "ActorContextId": tenant, "TargetContextId": tenant,
            "ActorIpAddress": own(operation.source.to_owned()), "ModifiedProperties": own(Value::from_iter(changes).to_string()),
        );
    }
}

fn detail<'o>(operation: &'o Operation<'_>, wanted: &str) -> Option<&'o str> {
    operation.details().find(|(name, _)| *name == wanted).map(|(_, value)| value)
}
