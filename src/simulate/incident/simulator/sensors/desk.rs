//! What reaches an analyst's desk from other products: the EDR's alerts and the service desk's tickets.

use super::{Sensors, sid_of, windows_name};
use crate::model::case::fields::quoted;
use crate::simulate::incident::library::program::file_name;
use crate::simulate::incident::names::capitalised;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::{Detection, Ticket};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

impl Sensors<'_> {
    pub(super) fn edr_alert(&mut self, detection: &Detection<'_>) {
        let (world, process) = (self.world, detection.process);
        let (path, parent) = (detection.file.unwrap_or(&process.image), process.parent.as_deref());
        let (domain, name) = windows_name(world, &process.account);
        let is_windows = !self.host.role.is_linux();
        let binary = match detection.file {
            Some(path) => self.standing.programs.binary(path, None),
            None => process.binary(self.standing.programs),
        };
        let hashes = binary.hashes(world).to_lowercase();
        let hash = |name: &str| hashes.split(',').find_map(|hash| hash.strip_prefix(name)).unwrap_or_default();
        let in_directory = |text: String| if world.role_of(&process.account).is_some() { text } else { String::new() };
        let mut line = Line::new(Table::EdrAlerts, self.now + self.delay(2000, 9000));
        put!(
            line, "AlertId": format_args!("da{}_1", self.surface.uuid()), "Title": detection.title,
            "Severity": capitalised(detection.severity), "Category": detection.category,
            "ServiceSource": "Microsoft Defender for Endpoint",
            "DetectionSource": if detection.threat.is_empty() { "EDR" } else { "Antivirus" }, "ThreatFamily": detection.threat,
            "RemediationAction": capitalised(detection.action),
            "DeviceId": format_args!("{:032x}{:08x}", world.mark("sensor", &self.host.name), world.mark("agent", &self.host.name) as u32), "DeviceName": self.host.name,
            "AccountDomain": if is_windows { domain } else { &self.host.name }, "AccountName": name,
            "AccountSid": if is_windows { sid_of(world, &process.account) } else { String::new() }, "FileName": file_name(path),
            "FolderPath": path, "SHA256": hash("sha256="), "ProcessId": process.pid,
            "ProcessCommandLine": process.command, "ProcessCreationTime": timestamp(instant(process.started)),
            "InitiatingProcessId": parent.map_or(0, |parent| parent.pid),
            "InitiatingProcessFileName": parent.map_or("", |parent| parent.name()),
        );
        // `AttackTechniques` stays empty, since a subject is asked for those.
        put!(
            line, "Categories": format_args!("[{}]", quoted(detection.category)), "AttackTechniques": "",
            "EntityType": if detection.file.is_some() { "File" } else { "Process" }, "EvidenceRole": "Related",
            "EvidenceDirection": "", "SHA1": hash("sha1="), "FileSize": self.file_size(file_name(path)),
            "AccountObjectId": in_directory(world.lasting_uuid("user", &process.account)),
            "AccountUpn": in_directory(self.mail_address(&process.account)), "LocalIP": self.host.address, "RemoteIP": "",
            "RemoteUrl": "", "NetworkMessageId": "", "EmailSubject": "", "Application": "", "ApplicationId": (),
            "OAuthApplicationId": "", "RegistryKey": "", "RegistryValueName": "", "RegistryValueData": "", "AdditionalFields": "",
            "CloudResource": "", "CloudPlatform": "", "ResourceType": "", "ResourceID": "", "SubscriptionId": "",
        );
        self.log(self.part, line);
    }

    pub(super) fn ticket(&mut self, ticket: &Ticket<'_>) {
        let mut line = self.line(Table::Tickets);
        put!(
            line, "number": ticket.number, "type": ticket.kind, "opened_at": timestamp(instant(ticket.opened)),
            "state": ticket.state, "approval": if ticket.state == "Cancelled" { "Rejected" } else { "Approved" },
            "approver": ticket.approver, "cmdb_ci": ticket.item, "short_description": ticket.summary,
            "close_notes": ticket.notes,
        );
        self.log(self.part, line);
    }
}
