//! What makes a hunt `hard`: sources that disagree, and indicators that are no longer the attacker's.
//!
//! Two sources that disagree are worded alike, and the later is as often wrong as right. A third passage decides.

use chrono::{DateTime, Duration, Utc};

use super::intelligence::{Intelligence, Sighting, unseen};
use super::observation::{Actor, Observations, defang};
use super::prose::ProseWriter;
use crate::model::case::Level;
use crate::model::case::hunt::{Activity, Overruled};
use crate::simulate::incident::truth::Incident;

#[derive(Default)]
pub(super) struct Disputes {
    /// Paragraphs for the observations.
    pub(super) entries: Vec<String>,
    /// Paragraphs for the analysis.
    pub(super) analysis: Vec<String>,
    pub(super) overruled: Vec<Overruled>,
    /// Those that a wrong reading takes for the attacker's.
    pub(super) addresses: Vec<String>,
    /// The harmless traffic to the stale indicators.
    pub(super) ordinary: Option<Activity>,
}

impl Disputes {
    pub(super) fn at(
        level: Level,
        incident: &Incident,
        observations: &Observations<'_>,
        intelligence: &mut Intelligence,
        writer: &mut ProseWriter<'_>,
    ) -> Self {
        let mut disputes = Self::default();
        if level != Level::Routine {
            writer.start_part("disputes");
            // The library's wrong values are the second actor's, where there is one.
            let is_known = level == Level::Hard;
            disputes.other_tenant(observations, intelligence, is_known, writer);
            disputes.other_sample(observations, intelligence, is_known, writer);
            disputes.hearsay(observations, writer);
            disputes.stale(incident, observations, writer);
        }
        disputes
    }

    fn overrule(&mut self, claim: String, by: String) {
        self.analysis.extend([claim.clone(), by.clone()]);
        self.overruled.push(Overruled { claim, by });
    }

    /// A second look-up of the attacker's server, from when somebody else held its address.
    fn other_tenant(
        &mut self,
        observations: &Observations<'_>,
        intelligence: &mut Intelligence,
        is_known: bool,
        writer: &mut ProseWriter<'_>,
    ) {
        let Some((server, right)) = intelligence.looked_up.as_ref().zip(intelligence.lookup.as_ref()) else { return };
        let wrong = server.look_up(&intelligence.wrong_traits(is_known, writer), writer);
        let (first, last) = observations.span();
        let (edge, sign) = *writer.structure.pick(&[(first, -1), (last, 1)]);
        // The right one is not always the nearer to the intrusion: the address may have changed hands on its other side.
        let (far, gap) = (if sign < 0 { last } else { first }, writer.surface.between(3, 12));
        let handover = day(edge, sign * gap);
        let wrong_day = day(edge, sign * (gap + writer.surface.between(2, 9)));
        let right_day = day(far, -sign * writer.surface.between(2, 30));
        let [right, wrong] = [(right_day, right), (wrong_day, &wrong)]
            .map(|(date, lookup)| writer.say("lookup.dated", &[("date", &date), ("lookup", lookup)]));
        let by = defang(&writer.say("lookup.handover", &[("address", &server.address), ("date", &handover)]));
        intelligence.lookup = Some(right);
        self.overrule(wrong, by);
    }

    /// A second lab's finding on the attacker's program, which was made on another file.
    fn other_sample(
        &mut self,
        observations: &Observations<'_>,
        intelligence: &mut Intelligence,
        is_known: bool,
        writer: &mut ProseWriter<'_>,
    ) {
        let own = observations
            .hostile()
            .find_map(|seen| Some((seen, seen.step.tool.as_ref().filter(|it| it.name.is_none())?)));
        let Some((seen, tool)) = own else { return };
        let mistaken = if is_known { intelligence.bulletin.family.clone() } else { writer.invent("name.family") };
        let mut families = intelligence.families.iter_mut();
        let Some((family, finding)) = families.find(|(_, finding)| finding.contains(&seen.reference)) else { return };
        let [right, wrong] = [&*family, &mistaken].map(|family| {
            let (job, digest) = (writer.invent("name.job"), writer.invent("value.digest"));
            let date = day(observations.span().1, writer.surface.between(1, 9));
            let slots = [
                ("job", &job),
                ("date", &date),
                ("program", &tool.program),
                ("reference", &seen.reference),
                ("digest", &digest),
                ("family", family),
            ];
            (writer.say("lab.disputed", &slots.map(|(slot, value)| (slot, value.as_str()))), job, digest)
        });
        let slots = [
            ("program", tool.program.as_str()),
            ("digest", &right.2),
            ("wrong_job", &wrong.1),
            ("wrong_digest", &wrong.2),
        ];
        let by = writer.say("lab.settled", &slots);
        *finding = right.0;
        self.overrule(wrong.0, by);
    }

    /// Somebody's memory of a step, against its log.
    fn hearsay(&mut self, observations: &Observations<'_>, writer: &mut ProseWriter<'_>) {
        let server = Sighting::of(observations, Actor::Attacker, writer);
        let is_meant = |reference: &String| server.as_ref().is_none_or(|server| server.reference == *reference);
        let meant = observations.hostile().filter(|seen| is_meant(&seen.reference));
        let Some(seen) = writer.structure.sample(meant, 1).pop() else { return };
        let off = Duration::hours(*writer.structure.pick(&[-14, -11, 11, 14]))
            + Duration::minutes(writer.surface.between(0, 59));
        let time = observations.stamp(seen.step.time + off, writer).1;
        let mut claim = writer.say("hearsay", &[("reference", &seen.reference), ("time", &time)]);
        if server.is_some() {
            let address = unseen("name.address", observations, writer);
            claim = format!("{claim} {}", defang(&writer.say("hearsay.address", &[("address", &address)])));
            self.addresses.push(address);
        }
        let by = writer.say("hearsay.settled", &[("reference", &seen.reference)]);
        self.overrule(claim, by);
    }

    /// A feed's old entry for the attacker, and harmless traffic that matches it.
    fn stale(&mut self, incident: &Incident, observations: &Observations<'_>, writer: &mut ProseWriter<'_>) {
        let [address, domain] = ["name.address", "name.domain"].map(|entry| unseen(entry, observations, writer));
        let (first, last) = observations.span();
        let attacked =
            observations.hostile().filter_map(|seen| seen.step.host.as_ref().filter(|host| seen.shows(host)));
        let host = writer.structure.sample(attacked, 1).pop();
        let at = first + Duration::seconds(writer.surface.between(0, (last - first).num_seconds()));
        let (reference, time) = observations.stamp(at, writer);
        let anchor = writer.structure.sample(observations.hostile(), 1).pop().map_or("", |seen| &seen.reference);
        let [listed, lost] =
            [(200, 400), (40, 150)].map(|(least, most)| day(first, -writer.surface.between(least, most)));
        let slots = [
            ("address", address.as_str()),
            ("domain", &domain),
            ("host", host.unwrap_or(&incident.organisation.public_address)),
            ("reference", &reference),
            ("time", &time),
            ("anchor", anchor),
            ("listed", &listed),
            ("lost", &lost),
        ];
        let [claim, by, entry] =
            ["stale.feed", "stale.settled", "stale.entry"].map(|entry| defang(&writer.say(entry, &slots)));
        self.overrule(claim, by);
        self.entries.push(entry);
        self.addresses.push(address.clone());
        self.ordinary =
            Some(Activity { host: host.cloned(), address: Some(address), domain: Some(domain), ..Activity::default() });
    }
}

fn day(from: DateTime<Utc>, days: i64) -> String {
    (from + Duration::days(days)).date_naive().to_string()
}
