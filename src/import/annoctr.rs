//! The reports of the AnnoCTR corpus. Its labels mark mentions and not roles, so only what a report dwells on is keyed.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::draft::Draft;
use super::files;
use super::labelled::{Aliases, Labelled};
use crate::base::error::{Error, Result};
use crate::base::text::pattern;
use crate::model::case::Source;
use crate::protocol::attack::{Attack, technique_ids};

const LICENCE: &str = "CC BY-SA 4.0. Lange et al., AnnoCTR, LREC-COLING 2024, Robert Bosch GmbH. Texts donated by Intel 471, \
    Lab52 (S2 Grupo), Proofpoint, QuoIntelligence and Zscaler; ATT&CK ids and titles in them are masked here.";
const TEXT: &str = "text.txt";
const LINKS: [&str; 2] = ["linking.jsonl.gz", "linking.jsonl"];
/// A name that comes up less often may be there in passing.
const FEWEST_MENTIONS: usize = 3;

#[derive(Deserialize)]
struct Mention {
    mention: String,
    #[serde(default)]
    context_left: String,
    entity_type: String,
    /// `CI` where the text only implies the thing.
    #[serde(default)]
    entity_class: String,
    label_title: String,
    label_link: String,
}

impl Mention {
    /// The corpus links some malware to the wrong entry, such as TrickBot to Tor. Where ATT&CK knows better, the words stand.
    fn title(&self) -> &String {
        let attack = Attack::built_in();
        let [written, linked] = [&self.mention, &self.label_title].map(|name| attack.software.resolve(name));
        let is_mislinked = self.entity_type == "MALWARE" && !written.is_empty() && written != linked;
        if is_mislinked { &self.mention } else { &self.label_title }
    }
}

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    for path in files::find(paths, &["txt"], suite)? {
        if !paths.contains(&path) && !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(TEXT)) {
            suite.skip(&path, None, format!("a report's text is in {TEXT}"));
            continue;
        }
        let Some(links) = LINKS.iter().map(|name| path.with_file_name(name)).find(|links| links.exists()) else {
            suite.skip(&path, None, format!("no {} lies beside it", LINKS[0]));
            continue;
        };
        let mentions: Vec<Mention> = files::open(&links)?.lines().map(|line| line.json()).collect::<Result<_>>()?;
        let whole_path = path.canonicalize().map_err(Error::reading(&path))?;
        let folder = whole_path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let text = files::open(&path)?;
        let id = files::case_name(&folder, text.text());
        let mut labelled = Labelled::new(&id, text.text(), Source::published("AnnoCTR", LICENCE));
        label(&mut labelled, &mentions);
        suite.hunt(&path, labelled.case)?;
    }
    Ok(())
}

fn label(labelled: &mut Labelled, mentions: &[Mention]) {
    let (software, in_passing): (Vec<_>, Vec<_>) =
        things(mentions, "MALWARE").into_iter().partition(|named| named.len() >= FEWEST_MENTIONS);
    // The corpus calls both Metasploit and a wallet that is robbed a tool.
    let others = [names(&in_passing), names(&things(mentions, "TOOL"))].concat();
    labelled.names("malware", &names(&software), &others);

    let groups = things(mentions, "GROUP");
    let all: usize = groups.iter().map(Vec::len).sum();
    let is_a_guise = |mention: &&Mention| {
        pattern!(r"(?i)\b(?:pos(?:e|es|ed|ing) as|impersonat|pretend|claim(?:s|ed|ing) to be|false flag)")
            .is_match(&mention.context_left)
    };
    let (actor, others): (Vec<_>, Vec<_>) = groups
        .into_iter()
        .partition(|named| named.len() >= FEWEST_MENTIONS && 2 * named.len() > all && !named.iter().any(is_a_guise));
    labelled.names("actor", &names(&actor), &names(&others));

    let techniques = mentions.iter().filter(|mention| mention.entity_type == "TECHNIQUE");
    let with_passage = |mention: &Mention| Some((technique_ids(&mention.label_link).next()?, mention.mention.clone()));
    labelled.techniques(&techniques.filter_map(with_passage).collect::<Vec<_>>(), &[]);
}

/// The explicit mentions of each thing of this kind.
fn things<'a>(mentions: &'a [Mention], kind: &str) -> Vec<Vec<&'a Mention>> {
    let mut by_title: IndexMap<&str, Vec<&Mention>> = IndexMap::new();
    for mention in mentions.iter().filter(|each| each.entity_type == kind && each.entity_class != "CI") {
        by_title.entry(mention.title()).or_default().push(mention);
    }
    by_title.into_values().collect()
}

fn names(things: &[Vec<&Mention>]) -> Vec<Aliases> {
    let of = |named: &Vec<&Mention>| {
        let all = [named[0].title()].into_iter().chain(named.iter().map(|mention| &mention.mention));
        all.map(|name| name.trim().to_owned()).collect::<IndexSet<_>>().into_iter().collect()
    };
    things.iter().map(of).collect()
}
