//! From a name that the user gave to a sound network, with every fault traced to its line.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::decode::{ReadOptions, Storage, read_stored};
use super::error::{Fault, FileError, Lines};
use super::format::{DRAWING, Format, why_unsupported};
use super::parsed::{Parsed, SourceMap};
use super::yaml::{self, EXAMPLES};
use super::{bif, dne, dsc, net, uai, xdsl, xmlbif};
use crate::model::{Cpd, Kind, Model, Network, NetworkError, Node};
use crate::text::names;

/// The text of a network, before it is parsed.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// What messages call it.
    pub name: String,
    /// `None` for a bundled example.
    pub path: Option<PathBuf>,
    pub text: String,
    pub format: Format,
    pub storage: Storage,
}

/// A sound network, with what the user should hear about how it was read.
#[derive(Clone, Debug)]
pub struct LoadedNetwork {
    pub network: Network,
    pub warnings: Vec<FileError>,
}

impl SourceFile {
    /// Text that comes from no file, in whichever format it is.
    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { name: name.into(), path: None, format: Format::of(&text), text, storage: Storage::default() }
    }

    /// Text that comes from no file, and is known to be in `format`.
    pub fn in_format(format: Format, text: String) -> Self {
        Self { name: String::new(), path: None, text, format, storage: Storage::default() }
    }

    /// Reads a file or, when there is none of that name, a bundled example.
    pub fn open(reference: &Path) -> Result<Self, FileError> {
        Self::open_with(reference, ReadOptions::default())
    }

    /// Like [`Self::open`], in the encoding that `options` name.
    pub fn open_with(reference: &Path, options: ReadOptions) -> Result<Self, FileError> {
        let name = reference.display().to_string();
        if !reference.is_file() {
            let mut examples = EXAMPLES.iter();
            if let Some(example) = examples.find(|example| example.name.eq_ignore_ascii_case(&name)) {
                return Ok(Self::from_text(example.name, example.text));
            }
            if reference.try_exists().is_ok_and(|exists| !exists) {
                return Err(absent(reference).in_file(name));
            }
        }
        let (text, storage) = read_stored(reference, options.encoding)?;
        Ok(Self { path: Some(reference.into()), storage, ..Self::from_text(name, text) })
    }

    /// The model as the file's own tool takes it. Its tables may be absent or wrong.
    pub fn parse(&self) -> Result<Parsed, FileError> {
        let mut parsed = self.read().map_err(|fault| self.error(fault))?;
        if matches!(self.format, Format::Net | Format::Dne) {
            fill_absent_tables(&mut parsed, &self.text);
        }
        Ok(parsed)
    }

    /// As [`Self::parse`], but a table that the file leaves to its format's default is absent, for learning to fill.
    pub fn parse_as_given(&self) -> Result<Parsed, FileError> {
        self.read().map_err(|fault| fault.in_file(&self.name))
    }

    fn read(&self) -> Result<Parsed, Fault> {
        let text = &self.text;
        let parsed = match self.format {
            Format::Yaml => yaml::read(text),
            Format::Bif => bif::read(text),
            Format::XmlBif => xmlbif::read(text),
            Format::Net => net::read(text),
            Format::Xdsl => xdsl::read(text),
            Format::Uai => uai::read(text, self.path.as_deref()),
            Format::Dne => dne::read(text),
            Format::Dsc => dsc::read(text),
            Format::Dot => Err(Fault::whole(DRAWING)),
        };
        parsed.map_err(|fault| why_unsupported(text).map_or(fault, Fault::whole))
    }

    /// Validates what [`Self::parse`] gave.
    pub fn validate(&self, parsed: Parsed) -> Result<LoadedNetwork, FileError> {
        self.validate_with(parsed, Model::compile)
    }

    pub fn validate_with(
        &self,
        parsed: Parsed,
        compile: fn(Model) -> Result<Network, NetworkError>,
    ) -> Result<LoadedNetwork, FileError> {
        let Parsed { model, source_map, mut warnings } = parsed;
        let network = compile(model).map_err(|error| self.locate(&source_map, &error))?;
        warnings.extend(self.rescaled_rows(&source_map, &network));
        let warnings = warnings.into_iter().map(|fault| fault.in_file(&self.name)).collect();
        Ok(LoadedNetwork { network, warnings })
    }

    /// A warning at its line for each of [`Network::rescaled`].
    pub fn rescaled_rows(&self, source_map: &SourceMap, network: &Network) -> Vec<Fault> {
        let lines = LazyCell::new(|| Lines::new(&self.text));
        let line = |node, row| source_map.of_row(node, row).map(|at| lines.line(at));
        network.rescaled().iter().map(|row| Fault::new(line(row.node, row.row), row)).collect()
    }

    /// An error of validation, at its line. `source_map` is the one that [`Self::parse`] gave.
    pub fn locate(&self, source_map: &SourceMap, error: &NetworkError) -> FileError {
        let line = source_map.of_error(error).map(|at| Lines::new(&self.text).line(at));
        self.error(Fault::unsound(line, error))
    }

    fn error(&self, mut fault: Fault) -> FileError {
        if let Some(note) = self.storage.note().filter(|_| !fault.cause.is_ascii()) {
            fault.cause += &format!(" ({note})");
        }
        fault.in_file(&self.name)
    }
}

/// Why nothing was found, with the example that was probably meant.
fn absent(reference: &Path) -> Fault {
    let examples = || EXAMPLES.iter().map(|example| example.name);
    let stem = reference.file_stem().unwrap_or_default().to_string_lossy();
    let is_close = |name: &&str| strsim::jaro_winkler(name, &stem.to_lowercase()) > 0.85;
    Fault::whole(match names::nearest(&stem, examples()).filter(is_close) {
        Some(example) => format!("there is no such file; did you mean the example `{example}`?"),
        None if reference.as_os_str() == &*stem => {
            format!("there is no such file or example; the examples are {}", names::listed(examples()))
        }
        None => "there is no such file".into(),
    })
}

/// Hugin and Netica save no table for a node that was never given one, and answer as if it were uniform or, for a
/// utility, all zeros.
fn fill_absent_tables(Parsed { model, source_map, warnings }: &mut Parsed, text: &str) {
    let mut filled = Vec::new();
    for position in 0..model.nodes.len() {
        let node = model.nodes.at(position);
        let first =
            if node.has_earlier_parent() { default_table(model, &node.at_first_step()) } else { None };
        let (key, kind) = (node.key, default_table(model, node));
        // A single state is certain whatever the table says.
        if (kind.is_some() || first.is_some()) && node.states().len() != 1 {
            filled.push(position);
        }
        let node = &mut model.nodes[key];
        node.first = first.or(node.first.take());
        if let Some(kind) = kind {
            node.kind = kind;
        }
    }
    for (is_utility, meaning) in [(false, "equal chances"), (true, "payoffs of 0")] {
        let alike = || filled.iter().filter(|&&position| model.nodes.at(position).is_utility() == is_utility);
        let Some(&first) = alike().next() else { continue };
        let listed = names::listed(alike().map(|&position| &model.nodes.at(position).name));
        let cause = format!("the file gives no table for {listed}, which in this format means {meaning}");
        warnings.push(Fault::at_byte(text, source_map.nodes[first].at, cause));
    }
}

/// `None` if the node has its table, or is of a kind that has no default.
fn default_table(model: &Model, node: &Node) -> Option<Kind> {
    let (rows, states) = (|| model.combinations(&node.parents).count(), node.states().len());
    match &node.kind {
        Kind::Chance(Cpd::Missing) if states > 0 => Some(vec![1.0 / states as f64; rows() * states].into()),
        Kind::Utility(payoffs) if payoffs.is_empty() => Some(Kind::Utility(vec![0.0; rows()].into())),
        _ => None,
    }
}
