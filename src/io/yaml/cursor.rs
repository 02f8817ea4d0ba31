//! Walks a YAML text beside serde_yaml, which tells what each value is but not where it stands.

use super::tree::Style;

pub struct Cursor<'a> {
    pub text: &'a str,
    /// The end of what has been passed, without any space or comment after it.
    pub at: usize,
    pub line: usize,
    /// The text from the next token on.
    ahead: &'a str,
}

/// YAML 1.1 has three line breaks beyond ASCII.
#[inline]
fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

#[inline]
fn is_space(c: char) -> bool {
    c == ' ' || c == '\t' || is_break(c)
}

/// Whether nothing touches the indicator that `text` starts with.
#[inline]
fn stands_alone(text: &str) -> bool {
    text[1..].chars().next().is_none_or(is_space)
}

impl<'a> Cursor<'a> {
    /// Past any directives and `---`.
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, at: 0, line: 1, ahead: text };
        cursor.pass(0);
        while cursor.peek() == Some(b'%') {
            cursor.pass(cursor.ahead.find(is_break).unwrap_or(1));
        }
        if cursor.sees_marker("---") {
            cursor.pass(3);
        }
        cursor
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.ahead.as_bytes().first().copied()
    }

    /// Moves `length` bytes into the next token.
    #[inline]
    pub fn pass(&mut self, length: usize) {
        let (bytes, end) = (self.text.as_bytes(), self.text.len() - self.ahead.len() + length);
        for at in self.at..end {
            self.line +=
                usize::from(bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        }
        (self.at, self.ahead) = (end, self.text[end..].trim_ascii_start());
        while self.ahead.starts_with(|c| c == '#' || is_break(c)) {
            self.ahead = self.ahead.trim_start_matches(|c| !is_break(c)).trim_start_matches(is_space);
        }
    }

    /// Passes `mark` if it comes next. Only inside brackets, `enclosed`, may a value touch it.
    #[inline]
    pub fn eat(&mut self, mark: u8, enclosed: bool) -> bool {
        let found = self.peek() == Some(mark) && (enclosed || stands_alone(self.ahead));
        if found {
            self.pass(1);
        }
        found
    }

    /// Passes the anchor, alias or tag that comes next.
    pub fn property(&mut self) -> &'a str {
        let property = &self.ahead[..property_length(self.ahead)];
        self.pass(property.len());
        property
    }

    /// Whether `marker`, which starts or ends a document, comes next.
    fn sees_marker(&self, marker: &str) -> bool {
        let before = self.text[..self.text.len() - self.ahead.len()].chars().next_back();
        self.ahead.starts_with(marker) && stands_alone(&self.ahead[2..]) && before.is_none_or(is_break)
    }

    /// Whether a scalar or an alias comes next.
    #[inline]
    pub fn sees_scalar(&self, enclosed: bool) -> bool {
        match self.peek() {
            None | Some(b'[' | b']' | b'{' | b'}' | b',') => false,
            Some(b'?' | b':') => !enclosed && !stands_alone(self.ahead),
            Some(b'-') => !stands_alone(self.ahead) && !self.sees_marker("---"),
            Some(b'.') => !self.sees_marker("..."),
            Some(_) => true,
        }
    }

    /// Whether what comes next on one line is a scalar or an alias, and then a colon.
    pub fn sees_key(&self, enclosed: bool) -> bool {
        let mut rest = self.ahead;
        while matches!(rest.as_bytes().first(), Some(b'&' | b'!')) {
            rest = rest[property_length(rest)..].trim_start_matches([' ', '\t']);
        }
        match rest.as_bytes().first() {
            Some(b'"' | b'\'') => {
                return rest[quoted_length(rest)..].trim_start_matches([' ', '\t']).starts_with(':');
            }
            Some(b'[' | b'{' | b'#') => return false,
            _ => {}
        }
        for (at, byte) in rest.bytes().enumerate() {
            match byte {
                b':' if stands_alone(&rest[at..]) => return true,
                b',' | b'[' | b']' | b'{' | b'}' if enclosed => return false,
                b'#' if rest[..at].ends_with(is_space) => return false,
                b'\n' | b'\r' => return false,
                _ => {}
            }
        }
        false
    }

    /// Where a missing value belongs. Inside brackets, a colon must keep the space that parts it from what follows.
    pub fn blank(&self) -> usize {
        let rest = &self.text[self.at..];
        self.at + usize::from(rest.starts_with(' ') && rest.trim_start_matches(' ').starts_with([',', '}']))
    }

    /// Passes the scalar that was read as `value`. `None` if that does not stand here.
    pub fn scalar(&mut self, value: &str) -> Option<Style> {
        let written = self.ahead;
        let (style, rest) = match written.as_bytes().first()? {
            b'"' | b'\'' => (Style::Quoted, &written[quoted_length(written)..]),
            b'|' | b'>' => {
                let rest = after_words(written.trim_start_matches(|c| !is_break(c)), value)?;
                // After `|+` the blank lines at the end are part of the text.
                let breaks = value.len() - value.trim_end_matches('\n').len();
                let last = rest.match_indices('\n').take(breaks).skip(1).last();
                (Style::Block, last.map_or(rest, |(at, _)| &rest[rest[..at].trim_end_matches('\r').len()..]))
            }
            _ => (Style::Plain, written.strip_prefix(value).or_else(|| after_words(written, value))?),
        };
        self.pass(written.len() - rest.len());
        Some(style)
    }
}

/// What follows the words of `value` in `written`, however they are laid out in lines.
fn after_words<'a>(written: &'a str, value: &str) -> Option<&'a str> {
    let mut words = value.split(is_space).filter(|word| !word.is_empty());
    words.try_fold(written, |rest, word| rest.trim_start_matches(is_space).strip_prefix(word))
}

fn property_length(written: &str) -> usize {
    let ends = |c: char| match &written[..1] {
        "!" => is_space(c) || c == ',' && !written.starts_with("!<"),
        _ => !c.is_ascii_alphanumeric() && c != '-' && c != '_',
    };
    written[1..].find(ends).map_or(written.len(), |length| 1 + length)
}

/// The length of the quoted scalar that `written` starts with.
pub fn quoted_length(written: &str) -> usize {
    let bytes = written.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match (bytes[0], byte) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (quote, _) if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    written.len()
}
