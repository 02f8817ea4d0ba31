//! The open document, and everything that changes it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::saving::{BackingFile, digest};
use super::{ParsedText, Revision, Save, Saved, Snapshot, UndoHistory, Version};
use crate::io::{Fault, FileError, Format, ReadOptions, SourceFile};
use crate::model::edit::{Edit, EditError, carried_by_name};
use crate::model::{Findings, KeyIndex, Model, Network, NetworkError, NodeKey, Problem, Scenario};

/// Past this much memory, the oldest steps of undo are dropped.
pub const MAX_UNDO_BYTES: usize = 512 << 20;

/// How the whole text came to be replaced. Equal changes in a row are undone together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextChange {
    /// With a number for the visit to the editor.
    Typing(u64),
    Reloading,
    Recovering,
}

impl TextChange {
    fn description(self) -> &'static str {
        match self {
            Self::Typing(_) => "Edited the source.",
            Self::Reloading => "Reloaded the file.",
            Self::Recovering => "Restored unsaved edits.",
        }
    }
}

/// Changes that are undone together when they come in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gesture {
    Text(TextChange),
    /// With a number for the slide.
    Slide(u64),
}

#[derive(Clone, Debug)]
pub struct Document {
    pub(super) name: String,
    /// `None` for a new network or a bundled example.
    pub(super) file: Option<BackingFile>,
    now: Version,
    network: Result<Arc<Network>, NetworkError>,
    /// The findings by the ids of `network`. Kept, since they are compared after every event.
    compiled_findings: Findings,
    history: UndoHistory<Version, Gesture>,
    /// The revisions of the text when it was opened, and when it was last saved.
    opened: Revision,
    saved: Revision,
    /// What was wrong with the text when it was opened.
    pub(crate) opening_fault: Option<FileError>,
    /// What was changed or left out on the way in.
    pub(crate) warnings: Vec<Fault>,
    /// What to tell the user, if the document opened on earlier findings and not on its first scenario.
    pub(crate) resumed: Option<String>,
}

/// A whole path would push the mark of unsaved edits off the screen.
fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

impl Default for Document {
    fn default() -> Self {
        Self::new("untitled".into(), Version::blank(), Err(NetworkError::NoNodes))
    }
}

impl Document {
    fn new(name: String, now: Version, network: Result<Network, NetworkError>) -> Self {
        let mut document = Self {
            name,
            file: None,
            opened: now.text_revision(),
            saved: now.text_revision(),
            now,
            network: network.map(Arc::new),
            compiled_findings: Findings::default(),
            history: UndoHistory::new(MAX_UNDO_BYTES),
            opening_fault: None,
            warnings: Vec::new(),
            resumed: None,
        };
        document.compile_findings();
        document
    }

    /// Opens a file or a bundled example, on its first scenario. A text with a fault opens too, so that it
    /// can be mended: see [`Self::opening_fault`].
    pub fn open(reference: &Path) -> Result<Self, FileError> {
        Self::open_with(reference, ReadOptions::default())
    }

    /// Like [`Self::open`], in the encoding that `options` name.
    pub(crate) fn open_with(reference: &Path, options: ReadOptions) -> Result<Self, FileError> {
        SourceFile::open_with(reference, options).map(Self::from_source)
    }

    pub(crate) fn from_source(source: SourceFile) -> Self {
        let ParsedText { model, network, fault, warnings, .. } = ParsedText::of(&source);
        // A network that only lacks its tables is unfinished rather than faulty.
        let is_unfinished = model.is_some()
            && matches!(
                network,
                Err(NetworkError::Node {
                    problem: Problem::NoTable | Problem::NoPayoffs | Problem::NoFirstTable,
                    ..
                })
            );
        let name = source.path.as_deref().map_or(source.name.clone(), short_name);
        Self {
            file: BackingFile::of(&source),
            opening_fault: fault.filter(|_| !is_unfinished).map(|fault| fault.in_file(&source.name)),
            warnings,
            ..Self::new(name, Version::from_text(source.format, source.text.into(), model), network)
        }
    }

    /// What the screen calls it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_modified(&self) -> bool {
        self.now.text_revision() != self.saved
    }

    /// Its structure is always sound, though it may be empty.
    pub(crate) fn model(&self) -> &Model {
        &self.now.model
    }

    /// The revision of the model, which findings do not change.
    pub(crate) fn revision(&self) -> Revision {
        self.now.revision
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot { revision: self.now.revision, model: self.now.model.clone() }
    }

    /// The revision at which it was opened, which tells it from every other document.
    pub(crate) fn identity(&self) -> Revision {
        self.opened
    }

    /// The model as a network, or why it is not one yet.
    pub(crate) fn network(&self) -> Result<&Arc<Network>, &NetworkError> {
        self.network.as_ref()
    }

    pub(crate) fn findings(&self) -> &Findings<NodeKey> {
        &self.now.scenario.findings
    }

    /// The findings on [`Self::network`], for the engine. There are none while there is no network.
    pub(crate) fn compiled_findings(&self) -> &Findings {
        &self.compiled_findings
    }

    pub(crate) fn query(&self) -> Option<NodeKey> {
        self.now.scenario.query
    }

    /// The document as it is now. A clone is cheap, and can be taken to another thread for its text.
    pub(crate) fn version(&self) -> &Version {
        &self.now
    }

    /// Changes the findings and the query, as one step of undo.
    pub(crate) fn set_scenario(&mut self, findings: Findings<NodeKey>, query: Option<NodeKey>) {
        let what = match (findings == *self.findings(), query == self.query()) {
            (true, true) => return,
            (true, false) => "Changed the query.",
            (false, _) => "Changed the findings.",
        };
        let mut next = self.now.clone();
        (next.scenario.findings, next.scenario.query) = (findings, query);
        self.advance(next, what, None);
    }

    /// Changes the findings, as one step of undo with the other moves of the slide that has this `number`.
    pub(crate) fn slide(&mut self, findings: Findings<NodeKey>, number: u64) {
        let mut next = self.now.clone();
        next.scenario.findings = findings;
        self.advance(next, "Slid the finding.", Some(Gesture::Slide(number)));
    }

    /// Like [`Self::set_scenario`], for the question that the document opens on, which cannot be undone.
    pub(crate) fn starting_with(mut self, scenario: Scenario<NodeKey>) -> Self {
        self.now.scenario = Scenario { name: String::new(), ..scenario };
        self.compile_findings();
        self
    }

    /// Makes one step of undo, and says what was done. On an error nothing changes.
    pub(crate) fn edit(&mut self, edit: Edit) -> Result<String, EditError> {
        let (next, said) = self.now.edited(edit)?;
        if (&next.model, &next.scenario) == (&self.now.model, &self.now.scenario) {
            return Ok("Nothing changed.".into());
        }
        self.advance(next, &said, None);
        Ok(said)
    }

    /// Replaces the whole text. The model stays as it was until [`Self::follow`] brings the new text, parsed.
    pub(crate) fn set_text(&mut self, format: Format, text: Arc<str>, change: TextChange) {
        self.advance(self.now.retyped(format, text), change.description(), Some(Gesture::Text(change)));
    }

    /// Takes the model of `parsed`, if `revision` is that of the present text and the text could be read. Nodes
    /// that were there before keep their keys, and so their findings.
    pub(crate) fn follow(&mut self, revision: Revision, parsed: ParsedText) {
        let is_awaited = !self.now.is_parsed() && self.now.text_revision() == revision;
        let Some(mut model) = parsed.model.filter(|_| is_awaited) else { return };
        // A node that is cut and then pasted back is only in the version from before the typing began.
        let before = self.history.before_group().unwrap_or(&self.now);
        let keys_as_read: KeyIndex = model.nodes.keys().iter().copied().collect();
        model.inherit_keys(&[&before.model, &self.now.model]);
        self.network = parsed.network.map(|mut network| {
            network.replace_keys(&keys_as_read, model.nodes.keys());
            Arc::new(network)
        });
        let findings = before.scenario.findings.iter().filter_map(|(key, finding)| {
            Some((key, carried_by_name(finding, before.model.nodes[key].states(), model.nodes.get(key)?)?))
        });
        let query = before.scenario.query.filter(|&query| model.nodes.contains(query));
        let scenario = Scenario { name: String::new(), query, findings: findings.collect() };
        self.now.follow(model, scenario);
        self.compile_findings();
    }

    /// Says what was undone, if there was anything.
    pub(crate) fn undo(&mut self) -> Option<String> {
        let compiled = self.now.revision;
        let what = self.history.undo(&mut self.now)?.to_owned();
        self.compile_since(compiled);
        Some(what)
    }

    pub(crate) fn redo(&mut self) -> Option<String> {
        let compiled = self.now.revision;
        let what = self.history.redo(&mut self.now)?.to_owned();
        self.compile_since(compiled);
        Some(what)
    }

    fn advance(&mut self, next: Version, what: &str, gesture: Option<Gesture>) {
        let before = std::mem::replace(&mut self.now, next);
        let (compiled, bytes) = (before.revision, before.bytes_apart_from(&self.now));
        self.history.record(before, bytes, what, gesture);
        self.compile_since(compiled);
    }

    /// Brings the network, which is of the revision `compiled`, up to date.
    fn compile_since(&mut self, compiled: Revision) {
        if compiled != self.now.revision {
            self.network = self.model().clone().compile().map(Arc::new);
        }
        self.compile_findings();
    }

    fn compile_findings(&mut self) {
        self.compiled_findings = self.findings().map_nodes(|key| self.network.as_ref().ok()?.id(key));
    }

    /// The file that it was read from or last saved to as YAML.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// The save that needs no name, if the document has a YAML file.
    pub(crate) fn save(&self) -> Option<Save> {
        let file = self.file.as_ref().filter(|file| file.format == Format::Yaml)?;
        Some(self.save_as(file.path.clone(), Format::Yaml))
    }

    pub(crate) fn save_as(&self, path: PathBuf, format: Format) -> Save {
        Save { path, format, overwrite: false, version: self.now.clone(), own: self.file.clone() }
    }

    /// A YAML file becomes the document's own. Any other is a copy, which counts as saving only if it holds
    /// everything and leaves no YAML file out of date.
    pub(crate) fn mark_saved(&mut self, Saved { notes, revision, file }: Saved) {
        if file.format == Format::Yaml {
            (self.name, self.saved) = (short_name(&file.path), revision);
            self.file = Some(file);
        } else if notes.is_empty() && self.save().is_none() {
            self.saved = revision;
        }
    }

    /// A job that reads the file, if it no longer holds what was last read or written.
    pub(crate) fn outside_change(&self) -> impl FnOnce() -> Option<SourceFile> + Send + use<> {
        let file = self.file.clone();
        move || {
            let file = file.filter(|file| file.path.is_file())?;
            let source = SourceFile::open_with(&file.path, file.storage.options()).ok();
            source.filter(|source| digest(&source.text) != file.digest.load(Relaxed))
        }
    }

    /// Takes the file's new text in place of the present one, as a step that can be undone.
    pub(crate) fn reload(&mut self, source: SourceFile) {
        let Some(file) = self.file.as_mut().filter(|file| source.path.as_ref() == Some(&file.path)) else {
            return;
        };
        file.digest.store(digest(&source.text), Relaxed);
        (file.format, file.storage) = (source.format, source.storage);
        self.set_text(source.format, source.text.into(), TextChange::Reloading);
        self.saved = self.now.text_revision();
    }
}
