//! Keyed names and facts, which the text must state.

use indexmap::IndexMap;

use super::evidence::{Passage, Prose, Side};
use super::{Check, Level};
use crate::protocol::answer::Fact;
use crate::protocol::canonical::NameKind;
use crate::protocol::shape::Part;

const ADD_OR_REMOVE: &str = "correct the key, or add the evidence to the text";

pub(super) fn list(check: &mut Check<'_>, form: NameKind, names: &[String]) {
    if names.is_empty() {
        check.judgement("none");
    }
    for name in names {
        together(check, &[(form, name)]);
    }
}

pub(super) fn profile(check: &mut Check<'_>, parts: &[Part], values: &IndexMap<String, Vec<String>>) {
    for part in parts {
        for value in values.get(&part.name).into_iter().flatten() {
            if part.labels.is_empty() { together(check, &[(part.form, value)]) } else { check.judgement(value) }
        }
    }
}

pub(super) fn facts(check: &mut Check<'_>, parts: &[Part], facts: &[Fact]) {
    if facts.is_empty() {
        check.judgement("none");
    }
    for fact in facts {
        let values = parts.iter().filter_map(|part| Some((part, fact.get(&part.name)?.as_str())));
        let (names, labels): (Vec<_>, Vec<_>) = values.partition(|(part, _)| part.labels.is_empty());
        together(check, &names.iter().map(|(part, name)| (part.form, *name)).collect::<Vec<_>>());
        labels.iter().for_each(|(_, label)| check.judgement(label));
    }
}

/// Proves that one passage, and not one about ordinary activity, holds all the names.
fn together(check: &mut Check<'_>, names: &[(NameKind, &str)]) {
    let evidence = check.evidence;
    let holds_all = |passage: &Passage| names.iter().all(|(form, name)| evidence.names(&passage.prose, *form, name));
    // The plain search first, since it settles nearly every name and costs far less.
    let spelled: Vec<Prose> = names.iter().map(|(_, name)| Prose::new(name)).collect();
    let spells_all = |passage: &Passage| spelled.iter().all(|name| passage.prose.holds_spelled(name));
    if evidence.relevant().any(spells_all) || evidence.relevant().any(holds_all) {
        return names.iter().for_each(|_| check.stated());
    }
    let listed = names.iter().map(|(_, name)| *name).collect::<Vec<_>>().join("`, `");
    match names.iter().find(|(form, name)| !evidence.names(&evidence.whole, *form, name)) {
        // An analyst may know a group or a place that a report only describes, but not a path that it omits.
        Some((NameKind::Name | NameKind::Software | NameKind::Group | NameKind::Campaign | NameKind::Place, name)) => {
            check.unproved(name, format!("the text does not name `{name}`"), ADD_OR_REMOVE);
        }
        Some((
            NameKind::Note
            | NameKind::Technique
            | NameKind::Indicator
            | NameKind::Host
            | NameKind::Path
            | NameKind::Program
            | NameKind::Account
            | NameKind::Command
            | NameKind::Entity
            | NameKind::HostOrAccount,
            name,
        )) => check.fail(format!("the text does not hold `{name}`"), ADD_OR_REMOVE),
        None if evidence.on(Side::Ordinary).any(holds_all) => {
            check.doubt(
                format!("the text shows `{listed}` only in activity that the timeline leaves out"),
                ADD_OR_REMOVE,
            );
        }
        None if check.is_generated() => check.fail(format!("no one passage holds `{listed}`"), ADD_OR_REMOVE),
        None => names.iter().for_each(|_| check.stated()),
    }
}

pub(super) fn techniques(check: &mut Check<'_>, ids: &[String]) {
    let attack = check.evidence.attack;
    if ids.is_empty() {
        check.judgement("none");
    }
    for id in ids {
        let identities = NameKind::Technique.identities(id, attack);
        match identities.first().and_then(|current| attack.techniques.objects.get(current)) {
            None => check.fail(
                format!("ATT&CK {} has no technique `{id}`", attack.version),
                "correct the id, or import the ATT&CK version that has it",
            ),
            Some(technique) => {
                if technique.deprecated {
                    check.report(Level::Warning, format!("`{id}` is deprecated"), "key the technique in use today");
                }
                check.judgement(id);
            }
        }
    }
}
