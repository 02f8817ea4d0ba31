//! Faults in a file, with their places, and the limits that keep a damaged file from taking all the memory or stack.

use std::fmt;

use crate::model::NetworkError;
use crate::text::cells::printable;
use crate::text::names::quoted;

/// What is wrong in a text, and on which line if that is known.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{cause}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Fault {
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
    /// The error of validation that `cause` spells out, if it is one.
    pub unsound: Option<Box<NetworkError>>,
}

impl Fault {
    pub fn new(line: Option<usize>, cause: impl fmt::Display) -> Self {
        Self { line, cause: cause.to_string(), unsound: None }
    }

    pub fn unsound(line: Option<usize>, error: &NetworkError) -> Self {
        Self { unsound: Some(Box::new(error.clone())), ..Self::new(line, error) }
    }

    pub fn at(line: usize, cause: impl fmt::Display) -> Self {
        Self::new(Some(line), cause)
    }

    /// A fault at a byte of `text`. This counts the lines afresh; for many faults, use [`Lines`].
    #[cold]
    pub fn at_byte(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        Self::at(Lines::new(text).line(offset), cause)
    }

    /// A fault of the text as a whole.
    pub fn whole(cause: impl fmt::Display) -> Self {
        Self::new(None, cause)
    }

    /// The same fault, after words that say what it is part of.
    pub fn prefixed(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}{}", self.cause), ..self }
    }

    pub fn in_node(self, name: &str) -> Self {
        self.prefixed(format!("node {}: ", quoted(name)))
    }

    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        FileError { file: file.to_string(), fault: self }
    }
}

/// A [`Fault`] in a named file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{} {fault}", printable(.file), if .fault.line.is_some() { "," } else { ":" })]
pub struct FileError {
    pub file: String,
    pub fault: Fault,
}

/// Turns byte offsets into line numbers. A line ends at LF, CRLF or a lone CR.
pub struct Lines {
    ends: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { ends: ends.map(|at| at as u32).collect() }
    }

    /// The line break for what is added to `text`.
    pub fn break_of(text: &str) -> &'static str {
        ["\r\n", "\n", "\r"].into_iter().find(|kind| text.contains(kind)).unwrap_or("\n")
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        1 + self.ends.partition_point(|&end| (end as usize) < offset)
    }
}

/// How deep brackets, blocks or elements may lie within one another, in any format.
pub const MAX_NESTING: usize = 64;
/// The most names in one list, such as a node's states, in the text formats of other tools.
pub const MAX_LIST: usize = 1_000_000;
/// The largest file that is read whole, before unzipping and after.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// The YAML parser holds a few hundred bytes for each value. Counting separators bounds that without parsing.
pub const MAX_YAML_SEPARATORS: usize = 8_000_000;
/// The most elements in an XML document.
pub const MAX_XML_ELEMENTS: usize = 5_000_000;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let text = "a\nb\r\nc\rd";
        let lines = Lines::new(text);
        assert_eq!(['a', 'b', 'c', 'd'].map(|letter| lines.line(text.find(letter).unwrap())), [1, 2, 3, 4]);
    }
}
