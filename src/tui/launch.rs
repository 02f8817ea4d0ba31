//! What the explorer starts from.

use std::path::PathBuf;

use crate::analysis::exercise::Exercise;
use crate::document::Document;
use crate::io::ReadOptions;

/// Reads a document, on the worker.
pub type Opening = Box<dyn FnOnce() -> anyhow::Result<Document> + Send>;

#[derive(Default)]
pub struct Launch {
    /// What the Network pane holds. By default it is empty.
    pub document: Document,
    /// What replaces the document once it is read. If it fails, so does the explorer.
    pub opening: Option<Opening>,
    /// A table to learn a network from, in place of the document.
    pub table: Option<PathBuf>,
    pub on_network: bool,
    /// One to set at once, in practice mode.
    pub exercise: Option<Exercise>,
    pub seed: u64,
    /// For every file that is opened from within.
    pub read_options: ReadOptions,
    /// Where unsaved edits are kept for recovery. With `None` they are not.
    pub state_folder: Option<PathBuf>,
}
