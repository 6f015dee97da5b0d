//! Splits SPL into its commands and subsearches. Text that Splunk could split in another way is refused.

use crate::base::text::pattern;

const COMMENT: &str = "```";
const DEEPEST: usize = 8;
const QUOTE_IT: &str = "put the value in double quotes";

pub(super) struct Command {
    /// In small letters.
    pub(super) name: String,
    pub(super) parts: Vec<Part>,
}

pub(super) enum Part {
    Text(String),
    Subsearch(Vec<Command>),
}

/// What is wrong with a search, as the product is told.
pub(super) type Checked<T> = Result<T, String>;

pub(super) fn split(spl: &str) -> Checked<Vec<Command>> {
    if spl.contains(|letter: char| letter.is_control() && !"\t\r\n".contains(letter)) {
        return Err("a search may not hold control characters".to_owned());
    }
    Reader { rest: spl }.pipeline(0)
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn pipeline(&mut self, depth: usize) -> Checked<Vec<Command>> {
        if depth > DEEPEST {
            return Err(format!("subsearches may be {DEEPEST} deep at most"));
        }
        self.skip_blanks()?;
        self.take("|");
        let mut commands = vec![self.command(depth)?];
        while self.take("|") {
            commands.push(self.command(depth)?);
        }
        if self.take("]") == (depth > 0) { Ok(commands) } else { Err("the square brackets do not match".to_owned()) }
    }

    fn command(&mut self, depth: usize) -> Checked<Command> {
        self.skip_blanks()?;
        let name = pattern!(r"^([A-Za-z0-9]+)(?:[ \t\r\n|\[\]]|$)").captures(self.rest);
        let name =
            name.ok_or("a command's name must come first and after each `|`, as in `search index=*`")?[1].to_owned();
        self.take(&name);
        let (mut parts, mut text, mut open) = (Vec::new(), String::new(), 0_u32);
        while let Some(next) = self.rest.chars().next().filter(|next| !"|]".contains(*next)) {
            if self.take("[") {
                parts.extend([Part::Text(std::mem::take(&mut text)), Part::Subsearch(self.pipeline(depth + 1)?)]);
            } else if self.skip_comment()? {
                text.push(' ');
            } else {
                match next {
                    '(' => open += 1,
                    ')' => open = open.checked_sub(1).ok_or("the round brackets do not match")?,
                    _ => {}
                }
                let piece = self.piece(next)?;
                text += piece;
                self.rest = &self.rest[piece.len()..];
            }
        }
        parts.push(Part::Text(text));
        let command = Command { name: name.to_lowercase(), parts };
        if open == 0 { Ok(command) } else { Err("the round brackets do not match".to_owned()) }
    }

    /// The text from `next` on that cannot end a command.
    fn piece(&self, next: char) -> Checked<&'a str> {
        let (form, otherwise) = match next {
            '"' => (pattern!(r#"^"(?s:[^"\\]|\\.)*""#), "a double quote is not closed".to_owned()),
            // Some of Splunk's commands take these for quotes and others do not, so both readings must agree.
            '\'' => (
                pattern!(r#"^'(?:[^'"|\[\]()`\\]|\([^'"|\[\]()`\\]*\))*'"#),
                format!("single quotes may only enclose a field's name: {QUOTE_IT}"),
            ),
            '\\' => (pattern!(r#"^\\[^'"|\[\]()`]"#), format!("this backslash could be read in two ways: {QUOTE_IT}")),
            '`' => return Err("macros cannot be used here: write the search out".to_owned()),
            _ => return Ok(&self.rest[..next.len_utf8()]),
        };
        match form.find(self.rest).ok_or(otherwise)?.as_str() {
            quoted if quoted.contains(COMMENT) => {
                Err("three backticks in quotes could be read as a comment".to_owned())
            }
            piece => Ok(piece),
        }
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn skip_comment(&mut self) -> Checked<bool> {
        let is_there = self.take(COMMENT);
        if is_there {
            self.rest = self.rest.split_once(COMMENT).ok_or("a comment is not closed")?.1;
        }
        Ok(is_there)
    }

    fn skip_blanks(&mut self) -> Checked<()> {
        loop {
            self.rest = self.rest.trim_start();
            if !self.skip_comment()? {
                return Ok(());
            }
        }
    }
}

impl Command {
    /// All but its subsearches.
    pub(super) fn text(&self) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Subsearch(_) => " ".to_owned(),
        };
        self.parts.iter().map(text).collect()
    }
}
