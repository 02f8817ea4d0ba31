//! Keeps the disk in step with the document: the recovery copy, the bookmark, and the watch on its file.

use std::io;
use std::path::{Path, PathBuf};

use crate::document::{Bookmarks, Document, Recovery, RecoveryCopy, Revision};
use crate::model::Scenario;
use crate::tui::context::{Context, Effect, Lane, Poll, Task};

/// A revision, with the findings and the query on it.
type State = (Revision, Scenario);

#[derive(Default)]
pub struct Autosave {
    /// Both are `None` without a state folder.
    pub recovery: Option<Recovery>,
    pub bookmarks: Option<Bookmarks>,
    /// The edits of an earlier start that the user has been asked about.
    pub offered: Option<RecoveryCopy>,
    watched: Option<PathBuf>,
    /// What the recovery copy holds, if there is one, by the revision of its text.
    copied: Option<State>,
    copying: Option<Task<io::Result<()>>>,
    has_warned: bool,
    /// What the bookmark is up to date with, by the revision at which the document was opened.
    bookmarked: Option<State>,
}

impl Autosave {
    pub fn new(state_folder: Option<&Path>) -> Self {
        Self {
            recovery: state_folder.map(Recovery::new),
            bookmarks: state_folder.map(Bookmarks::new),
            ..Self::default()
        }
    }

    pub fn sync(&mut self, document: &Document, cx: &mut Context) {
        if self.watched.as_deref() != document.path() {
            self.watched = document.path().map(PathBuf::from);
            cx.perform(Effect::Watch(self.watched.clone()));
        }
        let state = |revision| (revision, document.scenario().clone());
        self.copy(document.is_modified().then(|| state(document.version().text_revision())), document, cx);
        let before = self.bookmarked.replace(state(document.identity()));
        if before.as_ref().is_some_and(|(opened, ..)| *opened == document.identity())
            && before != self.bookmarked
            && let Some(path) = document.path()
        {
            self.bookmark(path, document, cx);
        }
    }

    /// Keeps the findings and the query for the next time that `file` is opened.
    pub fn bookmark(&self, file: &Path, document: &Document, cx: &mut Context) {
        if let Some(bookmarks) = &self.bookmarks {
            // The recovery copy already warns of a state folder that cannot be written.
            let keep = bookmarks.keep(file.into(), document);
            cx.spawn(Lane::Io, |_| keep());
        }
    }

    /// Removes the recovery copy, and keeps no more.
    pub fn close(&mut self, cx: &mut Context) {
        if let Some(remove) = self.recovery.take().map(|recovery| recovery.keep(None)) {
            cx.spawn(Lane::Io, |_| remove());
        }
    }

    fn copy(&mut self, wanted: Option<State>, document: &Document, cx: &mut Context) {
        if let Some(Poll::Done(Err(error))) = self.copying.as_ref().map(Task::poll)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            cx.warn(format!("No recovery copy can be kept ({error}), so save often."));
        }
        let Some(recovery) = self.recovery.as_ref().filter(|_| wanted != self.copied) else { return };
        let keep = recovery.keep(wanted.is_some().then_some(document));
        (self.copied, self.copying) = (wanted, Some(cx.spawn(Lane::Io, |_| keep())));
    }
}
