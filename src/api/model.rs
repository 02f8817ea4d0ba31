//! Reading, inspecting, fitting and writing a model.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::error::Error;
use crate::io::table::{DataSource, OpenError};
use crate::io::{self, Exported, Fault, Format, Original, ReadOptions, SourceFile, Storage, WriteError};
use crate::learn::{self, MAX_PRIOR, Prior, Settings, Structure};
use crate::model::{Evidence, Kind, LoadedText, Model, Node, find_node};
use crate::progress::Progress;
use crate::text::names::listed;

/// In bytes.
pub(super) const DEFAULT_MEMORY_LIMIT: u64 = 4 << 30;

/// Reads a network file in any [`Format`], gzipped or not. Where no file has the name, it may be a bundled example
/// such as `burglary`. Look at [`Model::warnings`] for what was changed or left out on the way in.
///
/// # Errors
/// [`Error::File`] if the file cannot be read or parsed; [`Error::Node`] or [`Error::Cycle`] if its network is unsound.
pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
    validated(SourceFile::open(path.as_ref()).map_err(Error::of_file)?)
}

/// Like [`load`], but the tables may be absent or unsound, for [`Model::fit`] to learn.
///
/// # Errors
/// As for [`load`], except that probabilities are not checked.
pub fn load_structure(path: impl AsRef<Path>) -> Result<Model, Error> {
    let source = SourceFile::open(path.as_ref()).map_err(Error::of_file)?;
    let io::Parsed { model, source_map, warnings } = source.parse_as_given().map_err(Error::of_file)?;
    model.check_structure().map_err(|error| Error::of_file(source.locate(&source_map, &error)))?;
    let warnings = warnings.into_iter().map(|fault| fault.in_file(&source.name).to_string()).collect();
    Ok(with_source(Model { warnings, ..model }, source))
}

fn validated(source: SourceFile) -> Result<Model, Error> {
    let parsed = source.parse().map_err(Error::of_file)?;
    let model = parsed.model.clone();
    let loaded = source.validate(parsed).map_err(Error::of_file)?;
    Ok(with_source(
        Model { warnings: loaded.warnings.iter().map(ToString::to_string).collect(), ..model },
        source,
    ))
}

fn with_source(model: Model, SourceFile { text, storage, .. }: SourceFile) -> Model {
    let source = LoadedText { text, encoding: storage.encoding, byte_order_mark: storage.byte_order_mark };
    Model { source: Some(Arc::new(source)), ..model }
}

impl Model {
    /// Reads a network from text in any [`Format`]. Messages call the file `text`.
    ///
    /// # Examples
    /// ```
    /// let model = bayescope::Model::parse("nodes: {Rain: {p: 0.25}}")?;
    /// assert_eq!(model.node("Rain")?.table(), Some(vec![0.25, 0.75]));
    /// # Ok::<(), bayescope::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`load`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        validated(SourceFile::from_text("text", text))
    }

    /// What the user should hear about how this model was read or fitted, such as a row that was rescaled.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The network's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The network's description.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The nodes in file order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeRef<'_>> {
        self.nodes.iter().map(|node| NodeRef { model: self, node })
    }

    /// The node with this name or title. It is a search, so use [`Self::nodes`] to visit them all.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], which suggests a near miss.
    pub fn node(&self, name: &str) -> Result<NodeRef<'_>, Error> {
        let index = self.nodes.names();
        let at = find_node(&index, self.nodes.iter(), name).map_err(Error::of_finding)?;
        Ok(NodeRef { model: self, node: self.nodes.at(at) })
    }

    /// The scenarios saved in the file: each one's name and evidence.
    pub fn scenarios(&self) -> impl ExactSizeIterator<Item = (&str, Evidence)> {
        let evidence = |findings| Evidence::from_findings(self, findings);
        self.scenarios.iter().map(move |scenario| (scenario.name.as_str(), evidence(&scenario.findings)))
    }

    /// This model with tables learned from `cases`, a CSV file with a column for each node and a row for each case.
    /// It learns the tables that are missing, and those whose node and parents have columns, filling gaps by EM.
    /// `prior` is the count added to every cell: 0 gives maximum likelihood, and 1 is Laplace's rule. A Gaussian row is
    /// learned by least squares. If the model repeats in time, each row of `cases` is a step.
    ///
    /// # Errors
    /// [`Error::File`] if the cases cannot be read or learned from; [`Error::Invalid`] if `prior` is no count.
    pub fn fit(&self, cases: impl AsRef<Path>, prior: f64) -> Result<Self, Error> {
        if !(0.0..=MAX_PRIOR).contains(&prior) {
            return Err(Error::invalid(format!("the prior is a count from 0 to {MAX_PRIOR:e}")));
        }
        let structure = Structure::new(self).map_err(Error::of_model)?;
        let (source, progress) = (DataSource::file(cases, ReadOptions::default()), &Progress::default());
        let cases = structure
            .open(&source, Vec::new(), None, progress)
            .map_err(|(OpenError::File(error) | OpenError::NearMiss { error, .. })| Error::of_file(error))?;
        let mut warnings = Vec::new();
        if cases.unmatched().next().is_some() {
            warnings.push(format!("ignored the columns that name no node: {}", listed(cases.unmatched())));
        }
        let settings = Settings { prior: Prior::Even(prior), nodes: None };
        let learned = learn::fit(&structure, cases, &settings, DEFAULT_MEMORY_LIMIT, progress)
            .map_err(Error::of_file)?;
        warnings.extend(learned.warnings(self));
        let mut model = Self { warnings, ..self.clone() };
        learned.apply(&mut model);
        Ok(model)
    }

    /// The model as text in `format`, with notes on what is lost. Another tool's text comes back in its own format with
    /// only the fitted tables changed. YAML is laid out afresh.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a format that is only read or cannot hold some node;
    /// [`Error::Node`] if a table is missing, except in YAML.
    pub fn write(&self, format: Format) -> Result<Exported, Error> {
        let text = self.source.as_ref().map_or("", |source| &source.text);
        self.write_from(if Format::of(text) == Format::Yaml { "" } else { text }, format)
    }

    /// `text` is what the model was read from, or empty.
    fn write_from(&self, text: &str, format: Format) -> Result<Exported, Error> {
        let model = Self { warnings: Vec::new(), source: None, ..self.clone() };
        let original = Original { format: Format::of(text), text, keys: self.nodes.keys() };
        let written =
            if text.is_empty() { io::write(&model, format) } else { original.write(&model, format) };
        written.map_err(|error| match error {
            WriteError::Unsound(error) => Error::of_model(error),
            WriteError::ReadOnly(_) | WriteError::Unfit { .. } => Error::invalid(error),
        })
    }

    /// Creates or atomically replaces the file at `path`, in the format of its extension, which `.gz` may follow.
    /// In the format that it was read from, YAML included, it keeps its text and its encoding. Returns the notes of
    /// [`Self::write`].
    ///
    /// # Errors
    /// [`Error::File`] if the extension is unknown or the file cannot be written; otherwise as for [`Self::write`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        let error = |cause: &dyn fmt::Display| Error::of_file(Fault::whole(cause).in_file(path.display()));
        let read = self.source.as_ref().map_or("", |source| &source.text);
        let Exported { text, notes, is_in_place, .. } =
            self.write_from(read, Format::for_writing(path).map_err(|cause| error(&cause))?)?;
        let mut storage = Storage::for_path(path);
        if let Some(source) = self.source.as_ref().filter(|_| is_in_place) {
            (storage.encoding, storage.byte_order_mark) = (source.encoding, source.byte_order_mark);
        }
        io::write_atomically(path, &storage.encode(&text)).map_err(|cause| error(&cause))?;
        Ok(notes)
    }
}

/// What settles a node's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// A probability distribution.
    Chance,
    /// A choice. Its states are its options, and its parents are what is known by then.
    Decision,
    /// A payoff for each combination of its parents' states. It has no states.
    Utility,
}

/// One node of a [`Model`].
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    model: &'a Model,
    node: &'a Node,
}

impl<'a> NodeRef<'a> {
    /// Unique in the model.
    pub fn name(self) -> &'a str {
        &self.node.name
    }

    /// What is shown in place of the name.
    pub fn title(self) -> Option<&'a str> {
        self.node.title.as_deref()
    }

    /// The node's description.
    pub fn description(self) -> Option<&'a str> {
        self.node.description.as_deref()
    }

    /// Whether it is a chance node, a decision or a utility.
    pub fn kind(self) -> NodeKind {
        match self.node.kind {
            Kind::Chance(_) => NodeKind::Chance,
            Kind::Decision => NodeKind::Decision,
            Kind::Utility(_) => NodeKind::Utility,
        }
    }

    /// A utility's payoffs, with the first parent varying slowest.
    pub fn payoffs(self) -> Option<&'a [f64]> {
        if let Kind::Utility(payoffs) = &self.node.kind { Some(payoffs) } else { None }
    }

    /// The names of its states.
    pub fn states(self) -> &'a [String] {
        self.node.states()
    }

    /// The names of its parents.
    pub fn parents(self) -> Vec<&'a str> {
        self.node.parents.iter().map(|&parent| self.model.nodes[parent].name.as_str()).collect()
    }

    /// Its CPT before any rescaling, with a gate spelled out: the first parent varies slowest, and the node's own state
    /// fastest. `None` if [`load_structure`] found none.
    pub fn table(self) -> Option<Vec<f64>> {
        self.model.numbers(self.node.key).ok().map(Arc::unwrap_or_clone)
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}
