//! The formats, and how to tell which one a text is in.

use super::{Fault, Parsed, read, yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Yaml,
    Bif,
}

impl Format {
    pub fn of(text: &str) -> Self {
        if text.contains("\nprobability") || text.starts_with("network") { Self::Bif } else { Self::Yaml }
    }

    pub(super) fn read(self, text: &str) -> Result<Parsed, Fault> {
        match self {
            Self::Yaml => yaml::read(text),
            Self::Bif => read::bif::read(text),
        }
    }
}
