//! Splits a page's content, or a font's table of characters, into tokens.
//!
//! lopdf gathers an operator's operands first, which takes a hundred times the size of a crafted page.

pub(super) enum Token<'a> {
    Name(&'a [u8]),
    String(Vec<u8>),
    Operator(&'a [u8]),
}

/// Leaves out numbers, comments, and the brackets of arrays and dictionaries.
pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            if let [b'A'..=b'Z' | b'a'..=b'z' | b'\'' | b'"', ..] = self.0 {
                return Some(Token::Operator(self.until(ends_word)));
            }
            match self.byte()? {
                b'/' => return Some(Token::Name(self.until(ends_word))),
                b'(' => return self.literal().map(Token::String),
                b'<' if self.0.starts_with(b"<") => self.0 = &self.0[1..],
                b'<' => return Some(Token::String(self.hexadecimal())),
                b'%' => _ = self.until(|byte| matches!(byte, b'\n' | b'\r')),
                _ => {}
            }
        }
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'/' | b'%')
}

impl<'a> Tokens<'a> {
    fn byte(&mut self) -> Option<u8> {
        let [first, rest @ ..] = self.0 else { return None };
        self.0 = rest;
        Some(*first)
    }

    fn until(&mut self, ends: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().position(|byte| ends(*byte)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn hexadecimal(&mut self) -> Vec<u8> {
        let mut digits = self.until(|byte| byte == b'>').iter().filter_map(|byte| char::from(*byte).to_digit(16));
        std::iter::from_fn(|| Some((16 * digits.next()? + digits.next().unwrap_or(0)) as u8)).collect()
    }

    fn literal(&mut self) -> Option<Vec<u8>> {
        let (mut bytes, mut depth) = (Vec::new(), 0_usize);
        loop {
            match self.byte()? {
                b'\\' => bytes.extend(self.escaped()),
                b')' if depth == 0 => return Some(bytes),
                byte => {
                    depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                    bytes.push(byte);
                }
            }
        }
    }

    fn escaped(&mut self) -> Option<u8> {
        Some(match self.byte()? {
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'b' => 8,
            b'f' => 12,
            b'\n' | b'\r' => return None,
            first @ b'0'..=b'7' => {
                let mut code = first - b'0';
                for _ in 0..2 {
                    let [digit @ b'0'..=b'7', rest @ ..] = self.0 else { break };
                    (code, self.0) = (code << 3 | (digit - b'0'), rest);
                }
                code
            }
            other => other,
        })
    }
}
