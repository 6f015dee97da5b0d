//! Microsoft 365: its mail events, and the unified audit log.

use super::entra::{EXCHANGE, GRAPH, SHAREPOINT, app_id};
use super::{Sensors, sid_of};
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

impl Sensors<'_> {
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
            "FileSize": has_file.then(|| 20_000 + world.mark("size", mail.file) as u32 % 900_000),
            "SHA256": if has_file { self.standing.programs.binary(mail.file, None).sha256(world).to_lowercase() } else { String::new() },
            "UrlCount": u8::from(!mail.url.is_empty()), "Url": mail.url, "UrlDomain": link.unwrap_or_default(),
            "ReportId": self.surface.uuid(),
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
        );
        match resource {
            EXCHANGE => self.put_mailbox(&mut line, operation),
            SHAREPOINT => self.put_site(&mut line, operation),
            _ => put!(line, "UserAgent": session.agent),
        }
        self.log(self.part, line);
    }

    fn put_mailbox(&mut self, line: &mut Line, operation: &Operation<'_>) {
        let (world, domain) = (self.world, &self.world.organisation.domain);
        let named = operation.object.strip_suffix(domain.as_str()).and_then(|name| name.strip_suffix('@'));
        let owner = named.unwrap_or(operation.account);
        let detail = |wanted: &str| operation.details().find(|(name, _)| *name == wanted).map(|(_, value)| value);
        let folders = detail("Folder").or((operation.name == "MailItemsAccessed").then_some(r"\Inbox")).map(|path| {
            let (item, id) = (self.random(), world.mark(owner, path));
            format!(r#"[{{"FolderItems":[{{"InternetMessageId":"<{item:032x}@{domain}>"}}],"Id":"LgAAAA{id:032X}","Path":{}}}]"#, quoted(path))
        });
        let properties = detail("MailAccessType").map(|kind| {
            format!(
                r#"[{{"Name":"MailAccessType","Value":{}}},{{"Name":"IsThrottled","Value":"False"}}]"#,
                quoted(kind)
            )
        });
        put!(
            line, "ExternalAccess": false, "OrganizationName": domain,
            "OriginatingServer": format_args!("AM{}PR04MB{} (15.20.8293.000)\r\n", 1 + world.mark("rack", owner) % 9, 1000 + world.mark("server", owner) % 9000),
            "LogonType": if owner == operation.account { 0 } else { 2 }, "MailboxGuid": world.lasting_uuid("mailbox", owner),
            "MailboxOwnerUPN": self.mail_address(owner), "MailboxOwnerSid": sid_of(world, owner),
            "LogonUserSid": sid_of(world, operation.account), "ClientIPAddress": operation.source,
            "ClientInfoString": format_args!("Client={};{}", if operation.session.agent.starts_with("Mozilla") { "OWA" } else { "REST" }, operation.session.agent),
            "Folders": folders, "OperationProperties": properties,
        );
    }

    fn put_site(&self, line: &mut Line, operation: &Operation<'_>) {
        let (path, name) = (operation.object, file_name(operation.object));
        let site = path.match_indices('/').nth(2).map_or("/", |(end, _)| &path[..=end]);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        put!(
            line, "EventSource": "SharePoint", "ItemType": if extension.is_some() { "File" } else { "Web" },
            "Site": self.world.lasting_uuid("site", site),
            "SiteUrl": format_args!("https://sharepoint.{}{site}", self.world.organisation.domain), "SourceFileName": name,
            "SourceFileExtension": extension.unwrap_or_default(), "IsManagedDevice": !operation.session.device.is_empty(),
            "UserAgent": operation.session.agent,
        );
    }
}
