//! Errors in users' files, which name the file, the place and the cause.

use std::fmt;

use crate::text::cells::printable;

/// What is wrong in a text, and on which line if that is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Fault {
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
}

impl Fault {
    pub fn at(line: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), cause: cause.to_string() }
    }

    /// A fault of the text as a whole.
    pub fn whole(cause: impl fmt::Display) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        FileError { file: file.to_string(), fault: self }
    }
}

/// A [`Fault`] in a named file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{} {fault}", printable(.file), if .fault.line.is_some() { "," } else { ":" })]
pub struct FileError {
    pub file: String,
    pub fault: Fault,
}
