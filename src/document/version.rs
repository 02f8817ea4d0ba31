//! One state of a document, and the parsing of its text. An edit changes only the model; the text catches up
//! when it is asked for, which can take long and so happens on another thread.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use crate::io::yaml::{self, Revised};
use crate::io::{Fault, Format, Original, Parsed, SourceFile, SourceMap};
use crate::model::edit::{Edit, EditError};
use crate::model::{Kind, Model, Network, NetworkError, NodeKey, Scenario};

const BLANK: &str = "format: 1\nnodes:\n";
/// Roughly what a node takes apart from its tables.
const NODE_BYTES: usize = 400;

#[derive(Clone, Debug)]
pub struct Version {
    pub(super) model: Arc<Model>,
    /// The findings and the query in use. It has no name.
    pub(super) scenario: Scenario,
    /// The step in time that is on show. Moving it is no change, but undo goes back to where a change was made.
    pub(super) step: usize,
    /// Of the model. While the source is being typed, it lags behind that of the text.
    pub(super) revision: Revision,
    source: Arc<SourceText>,
    /// Whether the model is what the text says. If not, it is the last one that could be read.
    is_parsed: bool,
    /// The last text that could be read. That of another tool stays when its YAML is typed in, so that it can be saved.
    origin: Option<Arc<Origin>>,
}

#[derive(Debug)]
struct Origin {
    format: Format,
    text: Arc<str>,
    keys: Vec<NodeKey>,
}

#[derive(Debug)]
struct SourceText {
    revision: Revision,
    /// The text last read or typed.
    text: Arc<str>,
    format: Format,
    /// Once there are edits, the model that `text` describes.
    unedited: Option<Arc<Model>>,
    as_yaml: OnceLock<Revised>,
}

impl SourceText {
    fn new(format: Format, text: Arc<str>, unedited: Option<Arc<Model>>) -> Arc<Self> {
        Arc::new(Self { revision: Revision::next(), text, format, unedited, as_yaml: OnceLock::new() })
    }

    /// `model` is what it was read as.
    fn origin(&self, model: &Model) -> Arc<Origin> {
        Arc::new(Origin { format: self.format, text: self.text.clone(), keys: model.nodes.keys().into() })
    }
}

impl Version {
    pub(super) fn blank() -> Self {
        Self::from_text(Format::Yaml, BLANK.into(), Some(Model::default()))
    }

    /// On the first scenario of `model`, which is what `text` says if it could be read.
    pub(super) fn from_text(format: Format, text: Arc<str>, model: Option<Model>) -> Self {
        let (source, is_parsed) = (SourceText::new(format, text, None), model.is_some());
        let origin = model.as_ref().map(|model| source.origin(model));
        let model = Arc::new(model.unwrap_or_default());
        let scenario =
            Scenario { name: String::new(), ..model.scenarios.first().cloned().unwrap_or_default() };
        Self {
            model,
            step: opening_step(&scenario),
            scenario,
            revision: source.revision,
            source,
            is_parsed,
            origin,
        }
    }

    /// The same model under a new text, which has yet to be read.
    pub(super) fn retyped(&self, format: Format, text: Arc<str>) -> Self {
        Self { source: SourceText::new(format, text, None), is_parsed: false, ..self.clone() }
    }

    pub(super) fn edited(&self, edit: Edit) -> Result<(Self, String), EditError> {
        if !self.is_parsed {
            return Err(EditError::Unread);
        }
        let mut scenario = self.scenario.clone();
        let (model, said) = self.model.edited(edit, &mut scenario)?;
        let unedited = self.source.unedited.as_ref().unwrap_or(&self.model).clone();
        let source = SourceText::new(self.source.format, self.source.text.clone(), Some(unedited));
        let next = Self {
            model: Arc::new(model),
            scenario,
            step: self.step,
            revision: source.revision,
            source,
            is_parsed: true,
            origin: self.origin.clone(),
        };
        Ok((next, said))
    }

    /// Takes the model that the text has been found to describe.
    pub(super) fn follow(&mut self, model: Model, scenario: Scenario) {
        if self.source.format != Format::Yaml || self.original().is_none_or(|it| it.format == Format::Yaml) {
            self.origin = Some(self.source.origin(&model));
        }
        (self.model, self.scenario) = (Arc::new(model), scenario);
        (self.revision, self.is_parsed) = (Revision::next(), true);
    }

    pub(super) fn original(&self) -> Option<Original<'_>> {
        self.origin.as_deref().map(|Origin { format, text, keys }| Original { format: *format, text, keys })
    }

    pub fn text_revision(&self) -> Revision {
        self.source.revision
    }

    pub fn is_parsed(&self) -> bool {
        self.is_parsed
    }

    /// The text to edit: YAML, unless it is in another format and has not been read.
    pub fn text(&self) -> (Format, Arc<str>) {
        self.quick_text().unwrap_or_else(|| (Format::Yaml, self.yaml().text.clone()))
    }

    /// Whether the edits could not be made in the layout that the text had.
    pub(super) fn loses_layout(&self) -> bool {
        self.source.unedited.is_some() && self.yaml().is_afresh
    }

    fn yaml(&self) -> &Revised {
        let SourceText { text, format, unedited, as_yaml, .. } = &*self.source;
        as_yaml.get_or_init(|| match unedited.as_ref().filter(|_| *format == Format::Yaml) {
            Some(unedited) => yaml::revise(text, unedited, &self.model).expect("it was read before"),
            None => Revised { text: yaml::write(&self.model).into(), is_afresh: false },
        })
    }

    /// [`Self::text`], if that takes no work.
    pub fn quick_text(&self) -> Option<(Format, Arc<str>)> {
        let SourceText { text, format, unedited, as_yaml, .. } = &*self.source;
        if unedited.is_none() && (*format == Format::Yaml || !self.is_parsed) {
            return Some((*format, text.clone()));
        }
        as_yaml.get().map(|yaml| (Format::Yaml, yaml.text.clone()))
    }

    /// Roughly the memory that keeping this version costs once `next` has replaced it.
    pub(super) fn bytes_apart_from(&self, next: &Self) -> usize {
        fn kinds(model: &Model) -> impl Iterator<Item = &Kind> {
            model.nodes.iter().flat_map(|node| node.first.iter().chain([&node.kind]))
        }
        let mut bytes = (1 + self.scenario.findings.entries_apart_from(&next.scenario.findings)) * NODE_BYTES;
        if self.text_revision() != next.text_revision() {
            bytes += self.source.text.len();
        }
        if self.revision != next.revision {
            let shared: FxHashSet<_> = kinds(&next.model).map(Kind::address).collect();
            let own = kinds(&self.model).filter(|kind| !shared.contains(&kind.address()));
            bytes += self.model.nodes.len() * NODE_BYTES + own.map(Kind::bytes).sum::<usize>();
        }
        bytes
    }
}

/// That of the query, or else of the last finding.
pub(super) fn opening_step(scenario: &Scenario) -> usize {
    scenario.query.map_or(scenario.findings.steps().saturating_sub(1), |query| query.step)
}

/// Names one state of a model or of its text, so that the explorer can tell whether a result is still current. Undo goes
/// back to an earlier revision. Findings and the query do not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    fn next() -> Self {
        static COUNTER: AtomicU64 = AtomicU64::new(0);
        Self(COUNTER.fetch_add(1, Relaxed))
    }
}

/// The model at one revision. It is cheap to clone and to compare.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub revision: Revision,
    pub(super) model: Arc<Model>,
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

impl Deref for Snapshot {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

/// What a text says, and what is wrong with it.
#[derive(Debug)]
pub struct ParsedText {
    /// `None` if not even the structure is sound.
    pub model: Option<Model>,
    pub(super) network: Result<Network, NetworkError>,
    pub fault: Option<Fault>,
    pub source_map: SourceMap,
    pub(super) warnings: Vec<Fault>,
}

impl ParsedText {
    pub fn of_text(format: Format, text: &str) -> Self {
        Self::of(&SourceFile::in_format(format, text.into()))
    }

    pub(super) fn of(source: &SourceFile) -> Self {
        let unreadable = |fault| Self {
            model: None,
            network: Err(NetworkError::NoNodes),
            fault: Some(fault),
            source_map: SourceMap::default(),
            warnings: Vec::new(),
        };
        let Parsed { model, source_map, mut warnings } = match source.parse() {
            Ok(parsed) => parsed,
            Err(error) => return unreadable(error.fault),
        };
        let locate = |error: &NetworkError| source.locate(&source_map, error).fault;
        if let Err(error) = model.check_structure() {
            return unreadable(locate(&error));
        }
        let network = model.to_network();
        match &network {
            Ok(network) => warnings.extend(source.rescaled_rows(&source_map, network)),
            Err(_) => warnings.clear(),
        }
        let fault = network.as_ref().err().filter(|error| **error != NetworkError::NoNodes).map(locate);
        Self { model: Some(model), network, fault, source_map, warnings }
    }
}
