//! Compares sets of typed items in their canonical forms.

use indexmap::IndexSet;

use super::aliases::Names;
use crate::protocol::aliases::Aliases;
use crate::protocol::answer::Answer;
use crate::protocol::attack::{Attack, parent_technique};
use crate::protocol::canonical::NameKind;
use crate::protocol::shape::{Part, Shape};

/// A name, or a fact of several parts. Each part holds everything that it may stand for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item(Vec<Vec<String>>);

/// Makes items. With a case's aliases, a part also stands for its other names in that case.
#[derive(Clone, Copy)]
pub(super) struct Canon<'a> {
    pub(crate) attack: &'a Attack,
    pub(super) aliases: &'a Aliases,
    /// Whether the case knows a thing by a name. Without it, an item of several names is read as one long name.
    pub(super) is_in_case: Option<&'a dyn Fn(&str) -> bool>,
}

impl Canon<'_> {
    /// The answer's distinct items, in its order.
    pub(crate) fn items(self, shape: &Shape, answer: &Answer) -> IndexSet<Item> {
        let of_part = |part: &Part, text: &str| {
            if part.labels.is_empty() { self.identities(part.form, text) } else { vec![NameKind::Name.spell(text)] }
        };
        let names = |form: NameKind, names: &[String]| {
            names.iter().map(|name| Item(vec![self.identities(form, name)])).collect()
        };
        match (shape, answer) {
            (Shape::Names { form }, Answer::List(list)) => names(*form, list),
            (_, Answer::List(list)) => names(NameKind::Note, list),
            (Shape::Facts { parts }, Answer::Facts(facts)) => facts
                .iter()
                .map(|fact| Item(parts.iter().zip(fact.values()).map(|(part, text)| of_part(part, text)).collect()))
                .collect(),
            (Shape::Profile { parts }, Answer::Profile(values)) => {
                let texts = parts
                    .iter()
                    .flat_map(|part| values.get(&part.name).into_iter().flatten().map(move |text| (part, text)));
                texts.map(|(part, text)| Item(vec![vec![part.name.clone()], of_part(part, text)])).collect()
            }
            // No other answer has items.
            (Shape::Names { .. } | Shape::Sequence | Shape::Facts { .. } | Shape::Profile { .. }, _)
            | (Shape::Ranking | Shape::Schedule | Shape::Label { .. } | Shape::Ratings { .. }, _)
            | (Shape::Severity | Shape::Rules | Shape::Code, _) => IndexSet::new(),
        }
    }

    fn identities(self, form: NameKind, text: &str) -> Vec<String> {
        let identities = &|name: &str| self.of_one_name(form, name);
        let names =
            self.is_in_case.map(|is_in_case| Names { form, table: form.table(self.attack), identities, is_in_case });
        let mut all = identities(text);
        all.extend(names.into_iter().flat_map(|names| names.shared(text)));
        all
    }

    fn of_one_name(self, form: NameKind, text: &str) -> Vec<String> {
        let spelling = form.spell(text);
        let others = self.aliases.spelled(form).iter().filter(|names| names.contains(&spelling)).flatten();
        let spellings = others.chain([&spelling]).cloned();
        let mut identities: Vec<String> = spellings.flat_map(|name| form.identities_of(name, self.attack)).collect();
        identities.sort();
        identities.dedup();
        identities
    }
}

impl Item {
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours.iter().any(|identity| theirs.contains(identity)))
    }

    /// Whether one is a technique and the other a sub-technique of it.
    pub(crate) fn is_near(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.head(), other.head());
        parent_technique(ours) == Some(theirs) || parent_technique(theirs) == Some(ours)
    }

    /// What its first part stands for: a technique's id, or the name of a profile's part.
    pub(crate) fn head(&self) -> &str {
        self.0.first().and_then(|identities| identities.first()).map_or("", String::as_str)
    }
}

/// How an answer's items meet a key's.
pub(crate) struct Match {
    pub(crate) credit: f64,
    /// The items that earn or cost.
    pub(crate) given: usize,
    pub(crate) keyed: usize,
}

impl Match {
    pub(super) fn f1(&self) -> f64 {
        ratio(self.credit, self.given, self.keyed)
    }
}

/// A second name for a keyed item, and a tolerated item, neither earn nor cost.
pub(super) fn match_up(
    given: &[&Item],
    key: &IndexSet<Item>,
    tolerated: &IndexSet<Item>,
    half_for_near: bool,
) -> Match {
    let (right, wrong): (Vec<&Item>, Vec<&Item>) =
        given.iter().partition(|item| key.iter().any(|keyed| item.is(keyed)));
    let keyed: Vec<&Item> = key.iter().collect();
    let exact = pair_up(&right, &keyed, Item::is);
    let missed: Vec<&Item> =
        keyed.iter().zip(&exact).filter(|(_, partner)| partner.is_none()).map(|(item, _)| *item).collect();
    let near: Vec<usize> =
        pair_up(&wrong, &missed, |one, other| half_for_near && one.is_near(other)).into_iter().flatten().collect();
    let costs = |(position, item): &(usize, &&Item)| {
        near.contains(position) || !tolerated.iter().any(|allowed| item.is(allowed))
    };
    let hits = key.len() - missed.len();
    Match {
        credit: hits as f64 + near.len() as f64 / 2.0,
        given: hits + wrong.iter().enumerate().filter(costs).count(),
        keyed: key.len(),
    }
}

/// F1 from the credit earned and the sizes of both sides. Nothing for nothing is right.
pub(super) fn ratio(credit: f64, given: usize, keyed: usize) -> f64 {
    if given + keyed == 0 { 1.0 } else { 2.0 * credit / (given + keyed) as f64 }
}

/// Whether so many were named that any hit is luck. F1 prices that in, and a count of finds must too.
pub(crate) fn is_spray(given: usize, keyed: usize) -> bool {
    given > 10 + 3 * keyed
}

/// For each keyed item, the given one that it is paired with, in the largest one-to-one pairing.
fn pair_up(given: &[&Item], keyed: &[&Item], fits: impl Fn(&Item, &Item) -> bool) -> Vec<Option<usize>> {
    fn place(item: usize, options: &[Vec<usize>], partners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        options[item].iter().any(|&slot| {
            let free = !std::mem::replace(&mut tried[slot], true)
                && partners[slot].is_none_or(|holder| place(holder, options, partners, tried));
            if free {
                partners[slot] = Some(item);
            }
            free
        })
    }
    let options: Vec<Vec<usize>> =
        given.iter().map(|item| (0..keyed.len()).filter(|&slot| fits(item, keyed[slot])).collect()).collect();
    let mut partners = vec![None; keyed.len()];
    for item in 0..given.len() {
        place(item, &options, &mut partners, &mut vec![false; keyed.len()]);
    }
    partners
}

/// F1 over the pairs of events that both sides put in the same order.
pub(super) fn ordered_pairs(given: &[&Item], key: &IndexSet<Item>, tolerated: &IndexSet<Item>) -> f64 {
    if key.len() < 2 {
        return match_up(given, key, tolerated, false).f1();
    }
    let position = |item: &Item| key.iter().position(|keyed| item.is(keyed));
    let known: IndexSet<usize> = given.iter().filter_map(|item| position(item)).collect();
    let strays = given
        .iter()
        .filter(|item| position(item).is_none() && !tolerated.iter().any(|allowed| item.is(allowed)))
        .count();
    let in_order: usize = known
        .iter()
        .enumerate()
        .map(|(at, place)| known.iter().take(at).filter(|before| *before < place).count())
        .sum();
    let pairs = |events: usize| events * events.saturating_sub(1) / 2;
    ratio(in_order as f64, pairs(known.len() + strays), pairs(key.len()))
}

/// Room for what the key's author left out. With much more, a list of the usual techniques would pass without reading.
pub(crate) fn most_items(keyed: usize) -> usize {
    5 + 2 * keyed
}

impl Match {
    /// The share of the key that was found. Past the cap it shrinks in proportion, so that listing everything fails.
    pub(super) fn capped_recall(&self) -> f64 {
        self.credit / self.keyed as f64 * (most_items(self.keyed) as f64 / self.given.max(1) as f64).min(1.0)
    }
}
