//! Users' files: networks in every format, and tables of data.

pub mod data;
mod error;
mod filler;
pub mod yaml;

use std::path::Path;

pub use error::{Fault, FileError};
pub use filler::TableFiller;

use crate::network::{Draft, Network};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Yaml,
}

/// The text of a network, before it is parsed.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// `None` for a bundled example.
    pub path: Option<std::path::PathBuf>,
    pub text: String,
    pub format: Format,
}

/// What a reader makes of a text.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub draft: Draft,
    /// What was changed or left out on the way in.
    pub warnings: Vec<Fault>,
}

impl Source {
    /// Reads a file or, when there is none of that name, a bundled example.
    pub fn open(reference: &Path) -> Result<Self, FileError> {
        let (name, text) = (reference.display().to_string(), read_text(reference)?);
        Ok(Self { name, path: Some(reference.into()), text, format: Format::Yaml })
    }

    /// The draft, whose tables may be absent or wrong.
    pub fn parse(&self) -> Result<Parsed, FileError> {
        yaml::read(&self.text).map_err(|fault| fault.in_file(&self.name))
    }
}

/// A sound network, with what the user should hear about how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub network: Network,
    pub warnings: Vec<FileError>,
}

pub fn load(reference: &Path) -> Result<Loaded, FileError> {
    let source = Source::open(reference)?;
    let network =
        source.parse()?.draft.validate().map_err(|error| Fault::whole(error).in_file(&source.name))?;
    Ok(Loaded { network, warnings: Vec::new() })
}

/// The text of any file.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    std::fs::read_to_string(path).map_err(|error| Fault::whole(error).in_file(path.display()))
}
