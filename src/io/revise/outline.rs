//! A file of another tool as a tree of keyed items, which prints back as the same text.

use std::borrow::Cow;
use std::fmt;

// The keys that mean the same in every format.
pub const NETWORK: &str = "network";
pub const DECLARATION: &str = "#declaration";
/// The block with a node's parents and table, where that stands apart from its declaration.
pub const FAMILY: &str = "#family";
pub const TABLE: &str = "table";
pub const STATES: &str = "states";
pub const TITLE: &str = "title";
pub const POSITION: &str = "position";
/// It holds nodes that our writers would put beside it.
pub const SUBMODEL: &str = "submodel";
/// What stands between a block's keyword and its brace.
pub const HEADING: &str = "#heading";
/// The `{` or `>` after which a block's content starts.
pub const OPENING: &str = "#opening";
pub const TEXT: &str = "#text";
pub const COMMENT: &str = "#comment";

/// A block, a field, an element, an attribute or a comment.
#[derive(Clone, Debug, Default)]
pub struct Item<'a> {
    /// Its offset in the text.
    pub at: usize,
    /// The word that it starts with, in lower case.
    pub word: Cow<'a, str>,
    /// Siblings with the same key and subject together say one thing. An empty key matches nothing.
    pub key: Cow<'a, str>,
    pub subject: Subject,
    /// The white space before it.
    pub space: Cow<'a, str>,
    /// All of a field, or the keyword of a block.
    pub text: Cow<'a, str>,
    pub children: Vec<Item<'a>>,
    pub close: Cow<'a, str>,
    /// The comment that follows it on its last line.
    pub remark: &'a str,
    /// An edit has made it false. It is not printed, and what our writer has under its key takes its place.
    pub is_stale: bool,
}

/// What an item is about, by the name that the file gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Subject {
    #[default]
    None,
    Node(String),
    State(String),
    Scenario(String),
}

impl<'a> Item<'a> {
    pub fn new(word: &'a str, space: &'a str, text: &'a str) -> Self {
        let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
        let word: Cow<str> = if has_capitals { word.to_ascii_lowercase().into() } else { word.into() };
        Self { key: word.clone(), word, space: space.into(), text: text.into(), ..Self::default() }
    }

    pub fn child(&self, key: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.key == key)
    }

    pub fn child_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.children.iter_mut().find(|child| child.key == key)
    }

    /// The text of a field, or what is inside an element.
    pub fn value_mut(&mut self) -> &mut Cow<'a, str> {
        match self.children.iter().position(|child| child.word == TEXT) {
            Some(at) => &mut self.children[at].text,
            None => &mut self.text,
        }
    }

    /// Gives it the value that `change` makes of the old one. With none, it is stale.
    pub fn rewrite(&mut self, change: impl FnOnce(&str) -> Option<String>) {
        match change(self.value_mut()) {
            Some(value) => *self.value_mut() = value.into(),
            None => self.is_stale = true,
        }
    }

    /// Takes it out of the file, and leaves its key free for another.
    pub fn remove(&mut self) {
        (self.is_stale, self.key) = (true, "".into());
    }

    pub fn has_content(&self) -> bool {
        self.children.iter().skip_while(|child| child.key != OPENING).skip(1).any(|child| !child.is_stale)
    }

    /// Adds the comments in `gap` as a child, and gives the white space that is left for the next.
    pub fn push_comments(&mut self, key: &'a str, gap: &'a str) -> &'a str {
        let (start, end) = (gap.len() - gap.trim_start().len(), gap.trim_end().len());
        if start < end {
            self.children.push(Self::new(key, &gap[..start], &gap[start..end]));
        }
        &gap[end..]
    }

    /// Every item within it, each before its own children.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = Vec::from_iter(self.children.iter().rev());
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(next.children.iter().rev());
            Some(next)
        })
    }
}

/// The indentation that white space ends in, if it starts a new line.
pub fn margin(space: &str) -> Option<&str> {
    space.rfind(['\n', '\r']).map(|end| &space[end + 1..])
}

impl fmt::Display for Item<'_> {
    /// Without the space before it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        // An item takes over the line break of a stale one that stood before it on its line.
        let mut line_break = None;
        for child in &self.children {
            if margin(&child.space).is_some() {
                line_break = Some(&child.space);
            }
            if !child.is_stale {
                write!(f, "{}{child}", line_break.take().unwrap_or(&child.space))?;
            }
        }
        write!(f, "{}{}", self.close, self.remark)
    }
}
