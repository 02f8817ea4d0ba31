//! The open document, and everything that changes it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::asked::Asked;
use super::saving::{BackingFile, digest};
use super::version::opening_step;
use super::{ParsedText, Revision, Save, Saved, Snapshot, UndoHistory, Version};
use crate::io::{Fault, FileError, Format, ReadOptions, SourceFile};
use crate::model::edit::{Edit, EditError, carried_by_name};
use crate::model::{
    Finding, Findings, KeyIndex, MAX_STEPS, Model, Network, NetworkError, Node, NodeAt, NodeKey, Scenario,
    TimedFindings,
};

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
    asked: Asked,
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
            asked: Asked::default(),
            history: UndoHistory::new(MAX_UNDO_BYTES),
            opening_fault: None,
            warnings: Vec::new(),
            resumed: None,
        };
        document.compile_findings();
        document
    }

    /// An empty network, under the name that saving will propose.
    pub(crate) fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Holds `model` only so that it can be drawn: it has no text, and answers no question.
    pub(crate) fn showing(model: Model) -> Self {
        let version = Version::from_text(Format::Yaml, "".into(), Some(model));
        Self::new(String::new(), version, Err(NetworkError::NoNodes))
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
        let is_unfinished = model.is_some() && network.as_ref().is_err_and(NetworkError::is_missing_table);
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

    /// The network for questions: in time, it is unrolled as far as they reach.
    pub(crate) fn unrolled(&self) -> Option<&Arc<Network>> {
        self.structure().filter(|network| network.has_numbers())
    }

    /// Like [`Self::unrolled`], for a question that needs no numbers. It is there while tables are missing too.
    pub(crate) fn structure(&self) -> Option<&Arc<Network>> {
        self.asked.unrolled.as_ref()
    }

    /// Why a sound network is not [`Self::unrolled`], as a sentence.
    pub(crate) fn obstacle(&self) -> Option<&str> {
        self.asked.obstacle.as_deref()
    }

    /// Whether the model repeats in time.
    pub(crate) fn repeats(&self) -> bool {
        self.asked.repeats
    }

    /// The step in time that is on show.
    pub(crate) fn step(&self) -> usize {
        self.now.step
    }

    pub(crate) fn go_to(&mut self, step: usize) {
        self.now.step = step.min(MAX_STEPS - 1);
        self.compile_findings();
    }

    /// `node` at the step that is on show.
    pub(crate) fn at(&self, node: NodeKey) -> NodeAt {
        let is_static = self.model().nodes.get(node).is_some_and(|node| node.is_static);
        NodeAt { node, step: if is_static { 0 } else { self.step() } }
    }

    /// The findings and the query, at all steps.
    pub(crate) fn scenario(&self) -> &Scenario {
        &self.now.scenario
    }

    /// Those at the step that is on show.
    pub(crate) fn findings(&self) -> &Findings<NodeKey> {
        &self.asked.at_step
    }

    /// All the findings on [`Self::structure`], for the engine. There are none without it.
    pub(crate) fn compiled_findings(&self) -> &Findings {
        &self.asked.compiled
    }

    /// The node that is asked about, at whichever step.
    pub(crate) fn query(&self) -> Option<NodeKey> {
        Some(self.now.scenario.query?.node)
    }

    /// The document as it is now. A clone is cheap, and can be taken to another thread for its text.
    pub(crate) fn version(&self) -> &Version {
        &self.now
    }

    /// Changes the findings and the query, as one step of undo.
    pub(crate) fn set_scenario(&mut self, findings: TimedFindings, query: Option<NodeAt>) {
        let what = match (findings == self.scenario().findings, query == self.scenario().query) {
            (true, true) => return,
            (true, false) => "Changed the query.",
            (false, _) => "Changed the findings.",
        };
        let mut next = self.now.clone();
        (next.scenario.findings, next.scenario.query) = (findings, query);
        self.advance(next, what, None);
    }

    /// Like [`Self::set_scenario`], and shows the step that it is about.
    pub(crate) fn enter(&mut self, scenario: Scenario) {
        let step = opening_step(&scenario);
        self.set_scenario(scenario.findings, scenario.query);
        self.go_to(step);
    }

    /// Changes a finding, as one step of undo with the other moves of the slide that has this `number`.
    pub(crate) fn slide(&mut self, node: NodeKey, finding: Finding, number: u64) {
        let mut next = self.now.clone();
        next.scenario.findings.set(self.at(node), finding);
        self.advance(next, "Slid the finding.", Some(Gesture::Slide(number)));
    }

    /// Like [`Self::set_scenario`], for the question that the document opens on, which cannot be undone.
    pub(crate) fn starting_with(mut self, scenario: Scenario) -> Self {
        self.now.step = opening_step(&scenario);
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
        let network = self.compiled(&next.model);
        // Numbers may be missing or wrong for a while, but the structure must stay sound.
        if network.is_err() {
            next.model.check_structure()?;
        }
        (self.network, self.asked.unrolled) = (network, None);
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
        let (old, mut scenario) = (&before.model.nodes, before.scenario.clone());
        let is_alike = |old: &Node, new: &Node| old.domain == new.domain && !new.is_utility();
        scenario.findings.carry(
            |at| model.nodes.get(at.node).is_none_or(|new| !is_alike(&old[at.node], new)),
            |node, finding| carried_by_name(finding, old[node].states(), model.nodes.get(node)?),
        );
        scenario.query.take_if(|query| !model.nodes.contains(query.node));
        scenario.fit_steps_of(&model);
        self.now.follow(model, scenario);
        self.asked.unrolled = None;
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

    /// The network must already be that of `next`.
    fn advance(&mut self, next: Version, what: &str, gesture: Option<Gesture>) {
        let before = std::mem::replace(&mut self.now, next);
        let bytes = before.bytes_apart_from(&self.now);
        self.history.record(before, bytes, what, gesture);
        self.compile_findings();
    }

    fn compiled(&self, model: &Model) -> Result<Arc<Network>, NetworkError> {
        model.to_network_after(self.network.as_deref().ok()).map(Arc::new)
    }

    /// Brings the network, which is of the revision `compiled`, up to date.
    fn compile_since(&mut self, compiled: Revision) {
        if compiled != self.now.revision {
            (self.network, self.asked.unrolled) = (self.compiled(self.model()), None);
        }
        self.compile_findings();
    }

    fn compile_findings(&mut self) {
        if self.now.step > 0 && !self.model().is_dynamic() {
            self.now.step = 0;
        }
        self.asked = Asked::new(&self.now, self.network.as_ref(), self.asked.unrolled.take());
    }

    /// The file that it was read from, or that [`Self::mark_saved`] has made its own.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// The save that needs no name, if the document has a file that edits can be made in.
    pub(crate) fn save(&self) -> Option<Save> {
        let file = self.file.as_ref().filter(|file| file.format.is_revisable())?;
        Some(self.save_as(file.path.clone(), file.format))
    }

    pub(crate) fn save_as(&self, path: PathBuf, format: Format) -> Save {
        Save { path, format, overwrite: false, version: self.now.clone(), own: self.file.clone() }
    }

    /// A copy counts as saving only if it holds everything and leaves no file of the document's own out of date.
    pub(crate) fn mark_saved(&mut self, Saved { revision, file, is_copy, is_whole, .. }: Saved) {
        if !is_copy {
            (self.name, self.saved) = (short_name(&file.path), revision);
            self.file = Some(file);
        } else if is_whole && self.save().is_none() {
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
