//! A YAML document as a tree that keeps each scalar's spelling and each value's place in the text.

use std::ops::Range;

use crate::io::Fault;

#[derive(Clone, Debug)]
pub struct Value {
    pub content: Content,
    pub style: Style,
    /// In bytes, without any comment after it.
    pub span: Range<usize>,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub enum Content {
    Text(Box<str>),
    List(Vec<Value>),
    Map(Vec<MapEntry>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A scalar without quotes.
    Plain,
    Quoted,
    /// Laid out by indentation: a collection, or a scalar after `|` or `>`.
    Block,
    /// A collection in brackets.
    Flow,
    /// `*name`. What it holds stands between these two bytes.
    Alias {
        start: u32,
        end: u32,
    },
}

#[derive(Clone, Debug)]
pub struct MapEntry {
    pub key: Value,
    pub value: Value,
}

impl MapEntry {
    /// The key, which the reader has made sure is a scalar.
    pub fn name(&self) -> &str {
        self.key.as_text().unwrap_or_default()
    }
}

impl Value {
    pub fn blank(at: usize, line: usize) -> Self {
        Self { content: Content::Text(Box::default()), style: Style::Plain, span: at..at, line }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether nothing at all was written.
    pub fn is_blank(&self) -> bool {
        self.style == Style::Plain && self.as_text() == Some("")
    }

    /// Blank, or YAML's word for it. Where a name is expected, `null` is a name instead.
    pub fn is_null(&self) -> bool {
        self.style == Style::Plain && matches!(self.as_text(), Some("" | "~" | "null"))
    }

    /// Whether it is `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match &self.content {
            Content::Text(_) => false,
            Content::List(items) => items.is_empty(),
            Content::Map(entries) => entries.is_empty(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&MapEntry> {
        match &self.content {
            Content::Map(entries) => entries.iter().find(|entry| entry.name() == key),
            _ => None,
        }
    }

    /// Calls `visit` with each scalar and alias inside, keys included, in the order of the text.
    pub fn each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match (&self.content, self.style) {
            (Content::Text(_), _) | (_, Style::Alias { .. }) => visit(self),
            (Content::List(items), _) => items.iter().for_each(|item| item.each_leaf(visit)),
            (Content::Map(entries), _) => {
                for part in entries.iter().flat_map(|entry| [&entry.key, &entry.value]) {
                    part.each_leaf(visit);
                }
            }
        }
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::at(self.line, cause)
    }

    /// The scalar, or an error saying that `what` should be one.
    pub fn text(&self, what: &str) -> Result<&str, Fault> {
        self.as_text().ok_or_else(|| {
            self.fault(format!("{what} should be text; put it in quotes if it holds a bracket or a colon"))
        })
    }

    /// The items of a list. A lone scalar is a list of one.
    pub fn list(&self, what: &str) -> Result<&[Value], Fault> {
        match &self.content {
            Content::List(items) => Ok(items),
            Content::Text(_) if self.is_blank() => Ok(&[]),
            Content::Text(_) => Ok(std::slice::from_ref(self)),
            Content::Map(_) => Err(self.fault(format!("{what} should be a list, such as [a, b]"))),
        }
    }

    pub fn map(&self, what: &str) -> Result<&[MapEntry], Fault> {
        match &self.content {
            Content::Map(entries) => Ok(entries),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.fault(format!("{what} should be a map, with entries such as `key: value`"))),
        }
    }
}

/// The entries of `map`, or none if it is absent or not a map.
pub fn entries(map: Option<&Value>) -> &[MapEntry] {
    map.and_then(|map| map.map("").ok()).unwrap_or_default()
}

/// As [`entries`], for a list.
pub fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(|list| list.list("").ok()).unwrap_or_default()
}
