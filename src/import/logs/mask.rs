//! Replaces what gives the answer away with neutral words. Equal words stay equal, so pivots still work.

use std::borrow::Cow;
use std::collections::HashMap;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::model::case::fields::{quoted, unquoted};
use crate::protocol::attack::Attack;
use crate::suite::giveaways::{GIVEAWAYS, gives_away};
use crate::suite::rewrite::rewrite;

pub(crate) struct Mask {
    words: Regex,
    /// The user's own words, in lower case.
    own: Vec<String>,
    attack: std::sync::Arc<Attack>,
    numbers: HashMap<String, usize>,
    pub(super) replaced: u64,
}

impl Mask {
    pub(super) fn new(words: &[String]) -> Result<Self> {
        let is_unsafe = |word: &&String| {
            word.trim().len() < 3
                || word.parse::<f64>().is_ok()
                || ["true", "false", "null"].contains(&word.to_lowercase().as_str())
        };
        if let Some(word) = words.iter().find(is_unsafe) {
            return Err(
                Error::input(format!("`{word}` cannot be masked")).remedy("give a name of three characters or more")
            );
        }
        let as_json = |word: &String| {
            let json = quoted(word.trim());
            json[1..json.len() - 1].to_lowercase()
        };
        let mut own: Vec<String> = words.iter().map(as_json).collect();
        own.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let source: Vec<String> =
            own.iter().map(|word| format!("(?i:{})", regex::escape(word))).chain([GIVEAWAYS.to_owned()]).collect();
        let words = Regex::new(&source.join("|"))
            .map_err(|_| Error::input("there is too much to mask").remedy("give fewer words"))?;
        Ok(Self { words, own, attack: Attack::built_in(), numbers: HashMap::new(), replaced: 0 })
    }

    pub(super) fn json<'a>(&mut self, json: &'a str) -> Cow<'a, str> {
        rewrite(json, &self.words, |word| {
            let (word, next) = (word.to_lowercase(), self.numbers.len() + 1);
            (self.own.contains(&word) || gives_away(&word, &self.attack)).then(|| {
                self.replaced += 1;
                format!("item{}", self.numbers.entry(word).or_insert(next))
            })
        })
    }

    pub(crate) fn text(&mut self, text: &str) -> String {
        unquoted(&self.json(&quoted(text))).into_owned()
    }
}
