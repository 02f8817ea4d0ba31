//! An open network: its text, its model, the findings on it, and their history.

mod asked;
mod bookmark;
mod history;
mod open;
mod recovery;
mod saving;
#[cfg(test)]
mod tests;
mod version;

pub use bookmark::Bookmarks;
pub use history::UndoHistory;
pub use open::{Document, TextChange};
pub use recovery::{Recovery, RecoveryCopy};
pub use saving::{Save, SaveError, Saved};
pub use version::{ParsedText, Revision, Snapshot, Version};
