//! Keeps a copy of unsaved edits on disk, for the next start to offer if this one ends without warning.
//!
//! Each running explorer has one copy, and holds a lock on a file beside it. The system drops that lock
//! however the process ends, which is how an abandoned copy is told from one in use.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use itertools::Itertools;

use super::bookmark::NamedScenario;
use super::saving::{BackingFile, is_same_file};
use super::{Document, ParsedText, TextChange, Version};
use crate::io::{Format, ReadOptions, Storage, write_atomically, write_privately};

const EXTENSION: &str = "edits";
/// Of the file beside a copy that holds its findings and its query.
const SCENARIO_EXTENSION: &str = "scenario";

#[derive(Clone)]
pub struct Recovery {
    folder: PathBuf,
    /// The update waiting to be written; a newer one replaces it.
    pending: Arc<Mutex<Option<CopyUpdate>>>,
    copy: Arc<Mutex<Option<CopyLock>>>,
}

enum CopyUpdate {
    Keep { name: String, file: Option<BackingFile>, version: Version },
    Remove,
}

/// The lock on a recovery copy. No other explorer touches the copy while this is held.
struct CopyLock {
    path: PathBuf,
    file: File,
}

/// Edits that an earlier explorer left unsaved.
pub struct RecoveryCopy {
    /// What the document was called.
    pub name: String,
    path: Option<PathBuf>,
    digest: u64,
    text: String,
    lock: CopyLock,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl CopyLock {
    fn take(path: PathBuf) -> io::Result<Self> {
        let file = File::create(path.with_extension("lock"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
            // Where locks do not work, offering a copy that is in use is better than keeping none.
            _ => Ok(Self { path, file }),
        }
    }

    fn remove(self) -> io::Result<()> {
        // There may be none.
        let _ = fs::remove_file(self.path.with_extension(SCENARIO_EXTENSION));
        fs::remove_file(&self.path).and(fs::remove_file(self.path.with_extension("lock")))
    }
}

impl Drop for CopyLock {
    /// Closing the file is not enough while a child process that is starting still shares it.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl Recovery {
    pub fn new(state_folder: &Path) -> Self {
        Self { folder: state_folder.join("unsaved"), pending: Arc::default(), copy: Arc::default() }
    }

    /// A job that makes the copy hold `document`, or removes it if there is none.
    pub fn keep(&self, document: Option<&Document>) -> impl FnOnce() -> io::Result<()> + Send + use<> {
        *locked(&self.pending) = Some(document.map_or(CopyUpdate::Remove, |document| CopyUpdate::Keep {
            name: document.name.clone(),
            file: document.file.clone(),
            version: document.version().clone(),
        }));
        let recovery = self.clone();
        move || {
            let pending = locked(&recovery.pending).take();
            match pending {
                Some(CopyUpdate::Keep { name, file, version }) => recovery.write(&name, file, &version),
                Some(CopyUpdate::Remove) => locked(&recovery.copy).take().map_or(Ok(()), CopyLock::remove),
                None => Ok(()),
            }
        }
    }

    fn write(&self, name: &str, file: Option<BackingFile>, version: &Version) -> io::Result<()> {
        let path = file.as_ref().and_then(|file| std::path::absolute(&file.path).ok()).unwrap_or_default();
        let digest = file.map_or(0, |file| file.digest.load(Relaxed));
        let fields =
            [name, path.to_str().unwrap_or_default(), &digest.to_string(), &version.text().1].join("\0");
        let mut copy = locked(&self.copy);
        let lock = match &mut *copy {
            Some(lock) => lock,
            none => none.insert(self.create_copy()?),
        };
        write_atomically(&lock.path, fields.as_bytes())?;
        let scenario = serde_yaml::to_string(&NamedScenario::of(&version.scenario, &version.model))
            .map_err(io::Error::other)?;
        write_privately(&lock.path.with_extension(SCENARIO_EXTENSION), scenario.as_bytes())
    }

    /// A temporary file is readable only by its owner, and each later write keeps those permissions.
    fn create_copy(&self) -> io::Result<CopyLock> {
        fs::create_dir_all(&self.folder)?;
        let file =
            tempfile::Builder::new().prefix("").suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)?;
        CopyLock::take(file.keep()?.1)
    }

    /// A copy that no running explorer holds: that of the file `preferred` if it has one, else the newest.
    pub fn abandoned(&self, preferred: Option<&Path>) -> Option<RecoveryCopy> {
        let paths = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        let copies = paths.filter(|path| path.extension().is_some_and(|end| end == EXTENSION));
        copies.filter_map(RecoveryCopy::read).max_by_key(|copy| {
            let modified = copy.lock.path.metadata().and_then(|file| file.modified()).ok();
            (preferred.is_some_and(|path| copy.is_of(path)), modified)
        })
    }

    /// Makes an abandoned copy this explorer's own, in place of any that it had.
    pub fn adopt(&self, copy: RecoveryCopy) -> io::Result<()> {
        locked(&self.copy).replace(copy.lock).map_or(Ok(()), CopyLock::remove)
    }
}

impl RecoveryCopy {
    fn read(copy: PathBuf) -> Option<Self> {
        let lock = CopyLock::take(copy).ok()?;
        let fields = fs::read_to_string(&lock.path).ok()?;
        let (name, path, digest, text) = fields.splitn(4, '\0').collect_tuple()?;
        let path = Some(PathBuf::from(path)).filter(|_| !path.is_empty());
        Some(Self { name: name.into(), path, digest: digest.parse().ok()?, text: text.into(), lock })
    }

    pub fn is_of(&self, file: &Path) -> bool {
        self.path.as_deref().is_some_and(|own| is_same_file(own, file))
    }

    /// The document as it was, with its edits as one step of undo. If the file has changed since, saving
    /// will ask first.
    pub fn restore(&self, options: ReadOptions) -> Document {
        let format = Format::of(&self.text);
        let mut document =
            self.path.as_deref().and_then(|path| Document::open_with(path, options).ok()).unwrap_or_default();
        let has_vanished = |path: &PathBuf| !path.exists() && Format::for_writing(path) == Ok(Format::Yaml);
        if let Some(path) = self.path.clone().filter(has_vanished) {
            let vanished = BackingFile { path, format, storage: Storage::default(), digest: Arc::default() };
            document.file.get_or_insert(vanished);
        }
        if let Some(file) = &document.file {
            file.digest.store(self.digest, Relaxed);
        }
        (document.name, document.opening_fault, document.warnings) = (self.name.clone(), None, Vec::new());
        document.set_text(format, self.text.as_str().into(), TextChange::Recovering);
        document.follow(document.version().text_revision(), ParsedText::of_text(format, &self.text));
        let scenario = fs::read_to_string(self.lock.path.with_extension(SCENARIO_EXTENSION)).ok();
        if let Some(scenario) = scenario.and_then(|text| serde_yaml::from_str::<NamedScenario>(&text).ok()) {
            document.resumed = scenario.forgotten();
            let scenario = scenario.on(document.model());
            document = document.starting_with(scenario);
        }
        document
    }

    pub fn discard(self) -> io::Result<()> {
        self.lock.remove()
    }
}
