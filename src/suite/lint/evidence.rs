//! A case's text, cut into passages and sorted by whose activity each describes.

use chrono::{DateTime, Utc};

use crate::model::case::hunt::Hunt;
use crate::protocol::answer::Answer;
use crate::protocol::attack::Attack;
use crate::protocol::canonical::{NameKind, plain, refang};
use crate::protocol::indicators::{indicators, times};
use crate::protocol::note::Note;
use crate::protocol::shape::Shape;
use crate::protocol::time;
use crate::protocol::workflow::{Task, Workflow};

pub(super) struct Evidence<'a> {
    pub(super) hunt: &'a Hunt,
    pub(super) workflow: &'a Workflow,
    pub(super) attack: &'a Attack,
    pub(super) whole: Prose,
    pub(super) passages: Vec<Passage>,
}

/// A paragraph, or one row of a table.
pub(super) struct Passage {
    pub(super) prose: Prose,
    pub(super) side: Side,
    pub(super) times: Vec<DateTime<Utc>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// It holds a reference that the keyed sequence lists.
    Attacker,
    /// It holds only references that the keyed sequence leaves out, or another passage overrules it.
    Ordinary,
    Background,
}

/// Text in the spelling that canonical forms are looked up in.
pub(crate) struct Prose(String);

impl<'a> Evidence<'a> {
    pub(super) fn new(hunt: &'a Hunt, workflow: &'a Workflow, attack: &'a Attack) -> Self {
        let references = keyed_lists(hunt, workflow, |shape| matches!(shape, Shape::Sequence));
        let prefix = references.first().and_then(|first| first.split_inclusive('-').next());
        let prefix =
            prefix.filter(|prefix| prefix.ends_with('-') && references.iter().all(|it| it.starts_with(prefix)));
        let spelled: Vec<Prose> = references.iter().map(|reference| Prose::new(reference)).collect();
        let read = |text: &'a str| {
            let prose = Prose::new(text);
            let mut overruled = hunt.file.scoring.overruled.iter();
            let side = if overruled.any(|it| it.claim.trim() == text && hunt.file.text.contains(&it.by)) {
                Side::Ordinary
            } else if spelled.iter().any(|reference| prose.holds_spelled(reference)) {
                Side::Attacker
            } else if prefix.is_some_and(|prefix| words(text).any(|word| word.starts_with(prefix))) {
                Side::Ordinary
            } else {
                Side::Background
            };
            Passage { prose, side, times: times(text).iter().filter_map(|written| time::parse(written)).collect() }
        };
        let passages = cut(&hunt.file.text).map(read).collect();
        Self { hunt, workflow, attack, whole: Prose::new(&hunt.file.text), passages }
    }

    pub(super) fn notes(&self, task: &'a Task) -> impl Iterator<Item = &'a Note> {
        self.hunt.file.library.iter().filter(|note| !task.shelves.is_empty() && note.is_on(&task.shelves))
    }

    pub(super) fn quotes(&self, task: &'a Task, passage: &str) -> bool {
        let holds = |text: &String| text.contains(passage);
        !passage.trim().is_empty() && (holds(&self.hunt.file.text) || self.notes(task).any(|note| holds(&note.text)))
    }

    pub(super) fn on(&self, side: Side) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(move |passage| passage.side == side)
    }

    /// The passages that may bear on the attacker.
    pub(super) fn relevant(&self) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(|passage| passage.side != Side::Ordinary)
    }

    /// The keyed names of every task whose answer is a list of this form.
    pub(super) fn keyed(&self, wanted: NameKind) -> Vec<&'a str> {
        keyed_lists(self.hunt, self.workflow, |shape| matches!(shape, Shape::Names { form } if *form == wanted))
    }

    /// The name, with the others that the case or ATT&CK gives the same thing.
    pub(super) fn synonyms<'b>(&'b self, form: NameKind, name: &'b str) -> Vec<&'b str> {
        let spelling = form.spell(name);
        let groups = self.hunt.file.scoring.aliases.iter();
        let own = groups.filter(|names| names.iter().any(|alias| form.spell(alias) == spelling)).flatten();
        let objects = form
            .table(self.attack)
            .into_iter()
            .flat_map(|table| table.resolve(name).iter().filter_map(|id| table.objects.get(id)));
        let known = objects.flat_map(|object| object.aliases.iter().chain([&object.name]));
        [name].into_iter().chain(own.chain(known).map(String::as_str)).collect()
    }

    pub(super) fn names(&self, prose: &Prose, form: NameKind, name: &str) -> bool {
        prose.mentions(form, name) || self.synonyms(form, name).iter().any(|synonym| prose.mentions(form, synonym))
    }
}

fn keyed_lists<'a>(hunt: &'a Hunt, workflow: &Workflow, wanted: impl Fn(&Shape) -> bool) -> Vec<&'a str> {
    let tasks = workflow.tasks.iter().filter(|task| wanted(&task.answer));
    tasks.filter_map(|task| hunt.key.get(&task.id)).flat_map(Answer::texts).collect()
}

fn cut(text: &str) -> impl Iterator<Item = &str> {
    let paragraphs = text.split("\n\n").flat_map(|part| part.split("\r\n\r\n")).map(str::trim);
    paragraphs.filter(|paragraph| !paragraph.is_empty()).flat_map(|paragraph| {
        let is_table = paragraph.lines().all(|line| line.starts_with('|'));
        if is_table { paragraph.lines().collect() } else { vec![paragraph] }
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '-')
}

impl Prose {
    pub(crate) fn new(text: &str) -> Self {
        // Quotes vanish from the plain spelling, so one that is escaped must not leave its backslash behind.
        Self(plain(&refang(&text.replace("\\\"", "\""))))
    }

    /// Whether the phrase stands here whole, and not as a piece of a longer name or address.
    pub(crate) fn holds(&self, phrase: &str) -> bool {
        self.holds_spelled(&Self::new(phrase))
    }

    /// [`Self::holds`], for a phrase that is looked for in many passages.
    pub(super) fn holds_spelled(&self, Self(phrase): &Self) -> bool {
        let continues = |edge: Option<char>, next: Option<char>, after: Option<char>| {
            edge.is_some_and(char::is_alphanumeric)
                && next.is_some_and(|next| {
                    next.is_alphanumeric() || "._-".contains(next) && after.is_some_and(char::is_alphanumeric)
                })
        };
        !phrase.is_empty()
            && self.0.match_indices(phrase).any(|(start, _)| {
                let (mut before, mut after) = (self.0[..start].chars().rev(), self.0[start + phrase.len()..].chars());
                !continues(phrase.chars().next(), before.next(), before.next())
                    && !continues(phrase.chars().next_back(), after.next(), after.next())
            })
    }

    pub(crate) fn mentions(&self, form: NameKind, name: &str) -> bool {
        const LONGEST_NAME: usize = 6;
        let spelling = form.spell(name);
        if self.holds(name) {
            return true;
        }
        match form {
            NameKind::Indicator | NameKind::Host | NameKind::HostOrAccount => {
                self.holds(&spelling) || indicators(&self.0).iter().any(|found| form.spell(found) == spelling)
            }
            NameKind::Path | NameKind::Account | NameKind::Command | NameKind::Technique => self.holds(&spelling),
            NameKind::Program | NameKind::Entity => self.holds(&spelling) || self.holds(&format!("{spelling}.exe")),
            NameKind::Name
            | NameKind::Note
            | NameKind::Software
            | NameKind::Group
            | NameKind::Campaign
            | NameKind::Place => {
                let words: Vec<&str> =
                    self.0.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
                // Short words such as "in" and "are" are also country codes.
                let is_name = |run: &String| (form != NameKind::Place || run.len() > 3) && form.spell(run) == spelling;
                (1..=LONGEST_NAME).any(|length| words.windows(length).any(|run| is_name(&run.concat())))
            }
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}
