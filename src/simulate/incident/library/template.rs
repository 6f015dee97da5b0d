//! Text with `<name>` for a value and `<one|other>` for a choice.

use serde::Deserialize;

use crate::base::text::pattern;

pub(super) const BUILT_IN_VALUES: [&str; 28] = [
    "host",
    "origin",
    "dc",
    "files",
    "user",
    "home",
    "org",
    "domain",
    "netbios",
    "aws",
    "date",
    "lsass",
    "anyone",
    "anywhere",
    "word",
    "name",
    "Name",
    "paper",
    "number",
    "hex",
    "uuid",
    "blob",
    "encoded",
    "key_id",
    "shell",
    "first_host",
    "first_user",
    "reason",
];

/// Built in too, but a step may set its own value under one of these names.
pub(super) const UNRESERVED_VALUES: [&str; 10] =
    ["newcomer", "alert_host", "alert_user", "now", "began", "woke", "alerted", "ended", "utc_offset", "office"];

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Template(pub(crate) Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Text(String),
    Value(String),
    Choice(Vec<String>),
}

impl From<String> for Template {
    fn from(text: String) -> Self {
        let mut pieces = Vec::new();
        let mut done = 0;
        for found in pattern!(r"<[a-zA-Z][a-z0-9_.]*>|<[^<>| ][^<>|]*(?:\|[^<>|]*)+>").find_iter(&text) {
            pieces.push(Piece::Text(text[done..found.start()].to_owned()));
            let inner = &text[found.start() + 1..found.end() - 1];
            pieces.push(match inner.contains('|') {
                true => Piece::Choice(inner.split('|').map(str::to_owned).collect()),
                false => Piece::Value(inner.to_owned()),
            });
            done = found.end();
        }
        pieces.push(Piece::Text(text[done..].to_owned()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Self(pieces)
    }
}

impl Template {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Value(name) = piece { Some(name.as_str()) } else { None })
    }

    /// The text, if it holds no value and no choice.
    pub(crate) fn literal(&self) -> Option<&str> {
        if let [Piece::Text(text)] = self.0.as_slice() { Some(text) } else { None }
    }
}

/// `target` of `target.address`, and `address`.
pub(crate) fn split_name(name: &str) -> (&str, &str) {
    name.split_once('.').unwrap_or((name, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redirections_and_pipes_are_plain_text() {
        let command = "sort < in.txt | uniq > out.txt 2>&1";
        assert_eq!(Template::from(command.to_owned()).literal(), Some(command));
    }

    #[test]
    fn values_and_choices_are_found() {
        let Template(pieces) = Template::from("<user.mail> <a b|>".to_owned());
        let choice = Piece::Choice(vec!["a b".into(), String::new()]);
        assert_eq!(pieces, [Piece::Value("user.mail".into()), Piece::Text(" ".into()), choice]);
    }
}
