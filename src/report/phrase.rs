//! A run of words and mathematics in which users' names stay apart from our symbols.

use std::borrow::Cow;
use std::fmt;

use crate::text::{Rich, Role, cells};

/// Longer names are cut, so that no line of working costs more than a moment to set.
const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug)]
pub(super) enum Span {
    /// Prose. Every format escapes it, so it may quote a user's text.
    Words(String),
    /// Letters and signs of our own formulas.
    Symbols(String),
    /// A user's text inside a formula.
    Name(String),
    Number(String),
    Subscript(Phrase),
}

/// Spans, each with the role that colours it in a terminal.
#[derive(Clone, Debug, Default)]
pub struct Phrase(pub(super) Vec<(Span, Role)>);

pub fn words(text: impl AsRef<str>) -> Phrase {
    Phrase::default().words(text)
}

pub fn symbols(text: impl Into<String>) -> Phrase {
    Phrase::default().symbols(text)
}

pub fn name(text: &str) -> Phrase {
    Phrase::default().with(Span::Name(cells::truncate(text, LONGEST_NAME)))
}

pub fn number(text: impl Into<String>) -> Phrase {
    Phrase::default().with(Span::Number(text.into()))
}

/// Up to `most` of `parts` with `separator` between them, and an ellipsis in place of the rest.
pub fn joined(parts: impl IntoIterator<Item = Phrase>, separator: &str, most: usize) -> Phrase {
    let mut whole = Phrase::default();
    for (at, part) in parts.into_iter().enumerate().take(most.saturating_add(1)) {
        whole = if at > 0 { whole.symbols(separator) } else { whole };
        whole = if at < most { whole.then(part) } else { whole.symbols("…") };
    }
    whole
}

impl Phrase {
    pub fn words(self, text: impl AsRef<str>) -> Self {
        self.with(Span::Words(cells::printable(text.as_ref()).into()))
    }

    pub fn symbols(self, text: impl Into<String>) -> Self {
        self.with(Span::Symbols(text.into()))
    }

    pub fn subscript(self, below: Self) -> Self {
        self.with(Span::Subscript(below))
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn with(mut self, span: Span) -> Self {
        self.0.push((span, Role::Plain));
        self
    }

    /// All in one colour.
    pub fn in_role(self, role: Role) -> Self {
        Self(self.0.into_iter().map(|(span, _)| (span, role)).collect())
    }

    pub fn width(&self) -> usize {
        cells::width(&self.to_string())
    }

    /// As terminal text, in which the spans that have no role of their own take `role`.
    pub fn rich(&self, role: Role) -> Rich {
        let mut rich = Rich::default();
        for (span, own) in &self.0 {
            rich.push(span.text(), if *own == Role::Plain { role } else { *own });
        }
        rich
    }

    /// Like [`Self::rich`], with its symbols spelled out if `ascii`.
    pub(super) fn spelled(&self, role: Role, ascii: bool) -> Rich {
        if ascii { self.rich(role).spelled(true) } else { self.rich(role) }
    }
}

impl Span {
    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Words(text) | Self::Symbols(text) | Self::Name(text) | Self::Number(text) => text.into(),
            Self::Subscript(below) if matches!(below.0[..], [(Self::Number(_), _)]) => {
                below.to_string().into()
            }
            Self::Subscript(below) => format!("_{below}").into(),
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(span, _)| f.write_str(&span.text()))
    }
}

impl From<Phrase> for Rich {
    fn from(phrase: Phrase) -> Self {
        phrase.rich(Role::Plain)
    }
}

impl From<Rich> for Phrase {
    fn from(rich: Rich) -> Self {
        Self(rich.into_parts().map(|(text, role)| (Span::Words(text), role)).collect())
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Self {
        words(text)
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        words(text)
    }
}
