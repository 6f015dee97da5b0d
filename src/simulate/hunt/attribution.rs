//! The shelves of organisations, groups and campaigns, and the malware that the lab named.

use chrono::Duration;

use super::draft::{Draft, distinct, grid};
use super::intelligence::{Intelligence, Trait};
use super::observation::Observations;
use super::prose::ProseWriter;
use crate::simulate::incident::truth::Incident;

/// How often, in percent, the library knows the attacker's group or campaign.
const KNOWN: u64 = 94;

/// The wrong answers that follow from taking a part of the bulletin for this incident.
#[derive(Default)]
pub(super) struct Decoys {
    pub(super) by_server: Vec<String>,
    pub(super) by_family: Vec<String>,
    pub(super) by_sector: Vec<String>,
}

struct NoteBuilder<'a, 'b> {
    intelligence: &'a Intelligence,
    writer: &'a mut ProseWriter<'b>,
    draft: &'a mut Draft,
    decoys: Decoys,
}

pub(super) fn shelve(
    incident: &Incident,
    observations: &Observations<'_>,
    intelligence: &Intelligence,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) -> Decoys {
    writer.start_part("attribution");
    let mut shelver = NoteBuilder { intelligence, writer, draft, decoys: Decoys::default() };
    shelver.malware();
    shelver.organisations();
    shelver.groups(incident.organisation.sector);
    shelver.campaigns(observations);
    shelver.decoys
}

impl NoteBuilder<'_, '_> {
    fn malware(&mut self) {
        let (names, findings): (Vec<String>, Vec<String>) = self.intelligence.families.iter().cloned().unzip();
        let support = if names.is_empty() { self.draft.support("timeline") } else { findings };
        self.draft.answer("malware", distinct(names), support);
    }

    /// The look-up, or without one the bulletin that is all there is to go on.
    fn grounds(&self) -> Vec<String> {
        vec![self.intelligence.lookup.clone().unwrap_or_else(|| self.intelligence.bulletin.text.clone())]
    }

    fn is_known(&mut self) -> bool {
        self.writer.structure.chance(KNOWN) && self.intelligence.lookup.is_some()
    }

    fn organisations(&mut self) {
        let (mut key, mut support) = (Vec::new(), self.grounds());
        let tied = *self.writer.structure.pick(&[0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2]);
        for (position, detail) in self.intelligence.account.iter().enumerate() {
            let stranger =
                Trait { values: [(); 2].map(|()| self.writer.invent(&format!("value.{}", detail.kind))), ..*detail };
            let is_tied = position < tied && self.intelligence.lookup.is_some();
            let first = if is_tied { detail } else { &stranger };
            for (place, (detail, side)) in [(first, 0), (detail, 1), (&stranger, 1)].into_iter().enumerate() {
                let phrase = detail.phrase(side, self.writer);
                let text = self.writer.say("organisation", &[("trait", &phrase)]);
                let note =
                    self.draft.shelve("organisation", self.writer.invent("name.organisation"), text, self.writer);
                if place == 0 && is_tied {
                    self.draft.alias([&note.title, &note.id]);
                    key.push(note.title);
                    support.push(note.text);
                } else if place == 1 {
                    self.decoys.by_server.push(note.title);
                }
            }
        }
        self.draft.answer("affiliation", key, support);
    }

    fn groups(&mut self, sector: &str) {
        let Intelligence { families, server, bulletin, .. } = self.intelligence;
        let (mut key, mut support) = (Vec::new(), [self.draft.support("victims"), self.grounds()].concat());
        let second = match self.writer.structure.sample(families, 1).pop() {
            Some((family, finding)) => {
                support.push(finding.clone());
                Trait { kind: "family", values: [family.clone(), bulletin.family.clone()] }
            }
            None => server[1].clone(),
        };
        let known = self.is_known();
        for cell in grid(&[2, 2, 2], 6, known, &mut self.writer.structure) {
            let (name, alias) = (self.writer.invent("name.group"), self.writer.invent("name.group-alias"));
            let slots = [
                ("alias", alias.as_str()),
                ("first", &server[0].phrase(cell.0[0], self.writer)),
                ("second", &second.phrase(cell.0[1], self.writer)),
                ("sector", [sector, &bulletin.sector][cell.0[2]]),
            ];
            let text = self.writer.say("group", &slots);
            let note = self.draft.shelve("group", name.clone(), text, self.writer);
            let Decoys { by_server, by_family, by_sector } = &mut self.decoys;
            let by_second = if second.kind == "family" { Some(by_family) } else { None };
            for (decoys, choice) in [Some(by_server), by_second, Some(by_sector)].into_iter().zip(&cell.0) {
                decoys.into_iter().filter(|_| *choice == 1).for_each(|decoys| decoys.push(name.clone()));
            }
            if cell.is_right() {
                self.draft.alias([&name, &alias, &note.id]);
                key.push(name);
                support.push(note.text);
            }
        }
        self.draft.answer("actor", key, support);
    }

    fn campaigns(&mut self, observations: &Observations<'_>) {
        let server = &self.intelligence.server;
        let (mut key, mut support) = (Vec::new(), self.grounds());
        support.extend(observations.hostile().next().map(|seen| seen.text.clone()));
        let (first, last) = observations.span();
        // The wrong period lies as often after the incident as before it, so the later of the two is no safe guess.
        let shift = Duration::days(*self.writer.structure.pick(&[-70, 70]));
        let known = self.is_known();
        for cell in grid(&[2, 2, 2], 5, known, &mut self.writer.structure) {
            let shift = if cell.0[2] == 0 { Duration::zero() } else { shift };
            let [before, after] = [(); 2].map(|()| Duration::days(self.writer.surface.between(3, 50)));
            let dates = format!("{} to {}", (first + shift - before).date_naive(), (last + shift + after).date_naive());
            let slots = [
                ("dates", dates.as_str()),
                ("first", &server[2].phrase(cell.0[0], self.writer)),
                ("second", &server[1].phrase(cell.0[1], self.writer)),
            ];
            let text = self.writer.say("campaign", &slots);
            let name = self.writer.invent("name.campaign");
            let note = self.draft.shelve("campaign", format!("Operation {name}"), text, self.writer);
            if cell.is_right() {
                self.draft.alias([&note.title, &name, &note.id]);
                key.push(note.title);
                support.push(note.text);
            } else if cell.0[..2] == [1, 1] {
                self.decoys.by_server.push(name);
            }
        }
        self.draft.answer("campaign", key, support);
    }
}
