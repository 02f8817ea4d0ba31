//! The YAML network format, and the one door to serde_yaml.

use super::{Fault, Parsed};

pub fn deserialize<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_yaml::from_str(text)
        .map_err(|error| Fault { line: error.location().map(|at| at.line()), cause: error.to_string() })
}

/// The line of the entry that the keys of `path` lead to.
pub fn line_of(_text: &str, _path: &[impl AsRef<str>]) -> Option<usize> {
    None
}

pub fn read(_text: &str) -> Result<Parsed, Fault> {
    Err(Fault::whole("UNBUILT"))
}
