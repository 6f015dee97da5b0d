//! Items that give one thing several names, as in "APT29 (Cozy Bear)".

use regex::Regex;

use crate::base::text::pattern;
use crate::protocol::attack::Table;
use crate::protocol::canonical::NameKind;

/// A longer item is prose.
const LONGEST_ITEM: usize = 400;
/// Of a name that is looked for within a remark.
const MOST_WORDS: usize = 4;

/// What says that a further name, or a remark, follows.
fn introduction() -> &'static Regex {
    pattern!(
        r"(?i)[()\[\]（）［］【】]|\b(?:(?:also )?(?:known|tracked|referred to) as|also(?: called| named)?|formerly(?: known as)?|a\.?k\.?a\b\.?|a/k/a|alias(?:es)?)[ :]"
    )
}

fn separator() -> &'static Regex {
    pattern!(r"(?i)[,;/|=–—，、；／：]|: |\s-\s|\s(?:and|or)\s")
}

pub(super) fn has_several_names(text: &str) -> bool {
    text.len() <= LONGEST_ITEM && (introduction().is_match(text) || separator().is_match(text))
}

pub(super) struct Names<'a> {
    pub(super) form: NameKind,
    pub(super) table: Option<&'a Table>,
    /// All that one name may stand for.
    pub(super) identities: &'a dyn Fn(&str) -> Vec<String>,
    /// Whether the case knows a thing by this name.
    pub(super) is_in_case: &'a dyn Fn(&str) -> bool,
}

impl Names<'_> {
    /// What all the names of an item stand for. That is nothing if they differ, so a hedge earns nothing.
    pub(super) fn shared(&self, text: &str) -> Vec<String> {
        if !takes_aliases(self.form) || !has_several_names(text) || self.is_in_attack(text) {
            return Vec::new();
        }
        let is_a_word = |piece: &&str| piece.contains(char::is_alphanumeric);
        let parts = introduction().split(text).filter(is_a_word);
        let names: Vec<Vec<&str>> = parts.map(|part| separator().split(part).filter(is_a_word).collect()).collect();
        let Some((leading, following)) = names.split_first() else { return Vec::new() };
        // ATT&CK lacks many aliases, so beside a name that it has, other words are taken for a remark. Not so in a bare
        // list, such as "A / B".
        let may_remark = names.iter().flatten().any(|name| self.is_in_attack(name));
        let read = |name: &str, may_remark: bool| if may_remark { self.named_in(name) } else { vec![name.to_owned()] };
        let leading = leading.iter().flat_map(|name| read(name, may_remark && leading.len() == 1));
        let all = leading.chain(following.iter().flatten().flat_map(|name| read(name, may_remark)));
        let mut each = all.map(|name| (self.identities)(&name));
        let first = each.next().unwrap_or_default();
        each.fold(first, |shared, other| shared.into_iter().filter(|identity| other.contains(identity)).collect())
    }

    fn is_in_attack(&self, name: &str) -> bool {
        self.table.is_some_and(|table| !table.resolve(name).is_empty())
    }

    /// The known names in a remark. One that raises a doubt counts as a name itself, which nothing else shares.
    fn named_in(&self, remark: &str) -> Vec<String> {
        let is_known = |name: &str| self.is_in_attack(name) || (self.is_in_case)(name);
        if is_known(remark) || pattern!(r"(?i)\b(?:or|not|maybe|perhaps|possibly|either|unless)\b").is_match(remark) {
            return vec![remark.to_owned()];
        }
        let words: Vec<&str> = remark.split_whitespace().collect();
        let phrases = (1..=MOST_WORDS).flat_map(|length| words.windows(length)).map(|words| words.join(" "));
        // A group that is newer than our index is a group all the same.
        let is_numbered = |name: &str| pattern!(r"(?i)^(?:[GSC]\d{4}|(?:APT|FIN) ?\d+)$").is_match(name);
        let is_a_cluster = |name: &str| {
            matches!(self.form, NameKind::Group)
                && pattern!(
                    r"(?i)^(?:UNC|Storm|DEV|UAC|UAT|UTA|TAG|APT-[CQ]|CL-[A-Z]{3})[ \p{Pd}]?\d+\W*$|^TA[1-9]\d{2,3}\W*$"
                )
                .is_match(name)
        };
        phrases.filter(|phrase| is_known(phrase) || is_numbered(phrase) || is_a_cluster(phrase)).collect()
    }
}

/// In the other forms, brackets and slashes are part of the name.
fn takes_aliases(form: NameKind) -> bool {
    match form {
        NameKind::Name
        | NameKind::Note
        | NameKind::Software
        | NameKind::Group
        | NameKind::Campaign
        | NameKind::Place
        | NameKind::Host => true,
        NameKind::Technique
        | NameKind::Indicator
        | NameKind::Path
        | NameKind::Program
        | NameKind::Account
        | NameKind::Command
        | NameKind::Entity
        | NameKind::HostOrAccount => false,
    }
}
