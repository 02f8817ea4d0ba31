//! The document's file: saving to it, and noticing when another program has changed it. What touches the
//! disk is a value that can be sent to another thread.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fs, io};

use super::{ParsedText, Revision, Version};
use crate::io::{
    Exported, Fault, Format, Original, SourceFile, Storage, WriteError, check_size, write, write_atomically,
};

/// The file that a document was read from or last saved to.
#[derive(Clone, Debug)]
pub(super) struct BackingFile {
    pub path: PathBuf,
    pub format: Format,
    pub storage: Storage,
    /// A digest of the text last read from the file or written to it. It is shared, so that a save that is
    /// waiting its turn knows what the one before it wrote.
    pub digest: Arc<AtomicU64>,
}

pub(super) fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}

pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other
        || fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

impl BackingFile {
    /// `None` for a pipe, which cannot be saved to.
    pub fn of(source: &SourceFile) -> Option<Self> {
        let path = source.path.clone().filter(|path| path.is_file())?;
        let digest = Arc::new(digest(&source.text).into());
        Some(Self { path, format: source.format, storage: source.storage, digest })
    }
}

/// Why the user must agree before a file is replaced.
#[derive(Debug, thiserror::Error)]
pub enum SaveConflict {
    #[error("a file of that name already exists")]
    Exists,
    #[error("another program has changed it since it was opened")]
    ChangedOnDisk,
    #[error("it cannot be changed in place, so it would be written afresh")]
    Afresh,
    #[error("its format cannot hold all of these edits")]
    Unheld,
    #[error("these edits do not fit its layout, so it would be written afresh with its comments at the top")]
    Layout,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// With the sentence on what would be lost.
    #[error("{conflict}{}", .loss.as_ref().map(|loss| format!(". {loss}")).unwrap_or_default())]
    NeedsConsent { conflict: SaveConflict, loss: Option<String> },
    #[error("the source has an error, so it can be saved only as {0}")]
    Unread(Format),
    #[error("the file could not be opened again, since {0}")]
    TooLarge(Fault),
    #[error(transparent)]
    Unwritable(#[from] WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A version of a document on its way to a file.
#[derive(Clone, Debug)]
pub struct Save {
    pub path: PathBuf,
    pub(super) overwrite: bool,
    pub format: Format,
    pub(super) version: Version,
    /// The document's own file, which `path` may or may not be.
    pub(super) own: Option<BackingFile>,
}

#[derive(Debug)]
pub struct Saved {
    /// What the format could not hold, apart from what the user has agreed to lose.
    pub notes: Vec<String>,
    pub(super) revision: Revision,
    pub(super) file: BackingFile,
    /// Whether the document keeps the file that it had.
    pub(super) is_copy: bool,
    pub(super) is_whole: bool,
}

impl Save {
    /// The same save, once the user has agreed to replace whatever is there.
    pub fn overwriting(self) -> Self {
        Self { overwrite: true, ..self }
    }

    pub fn run(&self) -> Result<Saved, SaveError> {
        let own = self.own.as_ref().filter(|own| is_same_file(&own.path, &self.path));
        let Exported { text, mut notes, loss, is_in_place } = self.written(own)?;
        check_size(&text, self.format).map_err(SaveError::TooLarge)?;
        let is_whole = notes.is_empty();
        if self.overwrite {
            notes.retain(|note| Some(note) != loss.as_ref());
        } else if let Some(conflict) = self.conflict(own, is_in_place, loss.is_some()) {
            return Err(SaveError::NeedsConsent { conflict, loss });
        }
        let is_yaml = self.format == Format::Yaml;
        let storage =
            match self.own.as_ref().filter(|file| file.format == self.format && (is_in_place || is_yaml)) {
                Some(file) if own.is_some() => file.storage,
                Some(file) => file.storage.at(&self.path),
                None => Storage::for_path(&self.path),
            };
        write_atomically(&self.path, &storage.encode(&text))?;
        let shared = own.map(|own| own.digest.clone()).unwrap_or_default();
        shared.store(digest(&text), Relaxed);
        let file = BackingFile { path: self.path.clone(), format: self.format, storage, digest: shared };
        let is_copy = own.is_none() && !is_yaml && !(is_in_place && is_whole);
        Ok(Saved { notes, revision: self.version.text_revision(), file, is_copy, is_whole })
    }

    /// `own` is the document's file, if that is the one to be replaced.
    fn written(&self, own: Option<&BackingFile>) -> Result<Exported, SaveError> {
        let (mut model, original) = (self.version.model.clone(), self.version.original());
        if !self.version.is_parsed() || self.format == Format::Yaml {
            let (format, text) = self.version.text();
            if format == self.format {
                // What another tool's file had is listed when it is first left behind, and not at each save.
                let left =
                    original.filter(|it| it.format != format && own.is_none_or(|own| own.format != format));
                let written =
                    Exported::new(text.to_string(), format, left.map_or_else(Vec::new, Original::unread));
                return Ok(Exported {
                    is_in_place: left.is_none() && !self.version.loses_layout(),
                    ..written
                });
            }
            let mut read = ParsedText::of_text(format, &text).model.ok_or(SaveError::Unread(format))?;
            read.inherit_keys(&[&model]);
            model = read.into();
        }
        Ok(match original {
            Some(original) => original.write(&model, self.format),
            None => write(&model, self.format),
        }?)
    }

    /// Only the document's own file may be replaced unasked, if it holds what was read from it and nothing is lost.
    fn conflict(&self, own: Option<&BackingFile>, is_in_place: bool, loses: bool) -> Option<SaveConflict> {
        let is_as_read = |own: &BackingFile| {
            let source = SourceFile::open_with(&self.path, own.storage.options());
            source.is_ok_and(|source| digest(&source.text) == own.digest.load(Relaxed))
        };
        match own {
            _ if !self.path.is_file() => None,
            None => Some(SaveConflict::Exists),
            Some(own) if !is_as_read(own) => Some(SaveConflict::ChangedOnDisk),
            Some(_) if self.format == Format::Yaml && self.version.loses_layout() => {
                Some(SaveConflict::Layout)
            }
            Some(own) if own.format != self.format || !is_in_place => Some(SaveConflict::Afresh),
            Some(_) => loses.then_some(SaveConflict::Unheld),
        }
    }
}
