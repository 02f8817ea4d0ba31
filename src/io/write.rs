//! Writes a model in any format, with notes on what the format could not hold.

use std::fmt;

use itertools::Itertools;

use super::capacity::{self, WriteError};
use super::export::Export;
use super::format::{Format, check_size};
use super::loss::{Loss, losses};
use super::stand_ins::Naming;
use super::{bif, dne, dot, gates, net, uai, xdsl, xml, xmlbif, yaml};
use crate::model::sketch::Sketch;
use crate::model::{Model, Node};
use crate::text::names;

#[cfg(test)]
mod kinds_tests;
#[cfg(test)]
mod loss_tests;
#[cfg(test)]
mod tests;

/// A network as text, with a sentence on each thing that the format could not hold as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The whole file.
    pub text: String,
    /// Empty if nothing was lost or changed.
    pub notes: Vec<String>,
    /// The one of `notes` that lists what is lost.
    pub(crate) loss: Option<String>,
    /// Whether it is the text that the model was read from, changed only where the model was.
    pub(crate) is_in_place: bool,
}

impl Exported {
    /// With a note on what is `lost`, and one if it is too large to read back.
    pub(crate) fn new(text: String, format: Format, lost: Vec<Loss>) -> Self {
        let loss =
            (!lost.is_empty()).then(|| format!("{format} is written without {}", lost.iter().format(", ")));
        let fault = check_size(&text, format).err();
        let size = fault.map(|fault| format!("bayescope will not read the file back: {fault}"));
        Self { text, notes: loss.iter().cloned().chain(size).collect(), loss, is_in_place: false }
    }
}

type FormatWriter = fn(&Export, &mut String) -> fmt::Result;

/// Writes `model` in `format`. Only YAML can hold a model that is not yet a sound network.
pub fn write(model: &Model, format: Format) -> Result<Exported, WriteError> {
    write_without(model, format, Vec::new())
}

/// As [`write`], for a model that has left `unread` things behind in its own file.
pub(super) fn write_without(
    model: &Model,
    format: Format,
    unread: Vec<Loss>,
) -> Result<Exported, WriteError> {
    let lost = || [losses(model, format), unread].concat();
    let writer: FormatWriter = match format {
        Format::Yaml => return Ok(Exported::new(yaml::write(model), format, lost())),
        Format::Bif => bif::write,
        Format::XmlBif => xmlbif::write,
        Format::Net => net::write,
        Format::Xdsl => xdsl::write,
        Format::Dne => dne::write,
        Format::Uai => uai::write,
        Format::Dot => {
            model.check_structure()?;
            let text = dot::write(&Sketch::new(model, |_| None));
            return Ok(Exported::new(text, format, lost()));
        }
        Format::Dsc => return Err(WriteError::ReadOnly(format)),
    };
    let export = prepare(model, format)?;
    let mut written = Exported::new(export.text(writer), format, lost());
    written.notes.extend(notes(model, &export, format));
    Ok(written)
}

/// Refuses a model that is unsound, or that `format` cannot hold.
pub(super) fn prepare(model: &Model, format: Format) -> Result<Export, WriteError> {
    model.check_structure()?;
    capacity::check(model, format)?;
    let fitted = gates::fitted(model, format).expect("there is room for its gates");
    let network = Model::clone(&fitted).compile()?;
    let naming = match format {
        Format::Bif => bif::NAMING,
        Format::XmlBif => xmlbif::NAMING,
        Format::Net => net::NAMING,
        Format::Xdsl => xdsl::NAMING,
        Format::Dne => dne::NAMING,
        _ => Naming::ANY,
    };
    Export::new(&fitted, network, format, naming)
}

fn notes(model: &Model, export: &Export, format: Format) -> Vec<String> {
    let mut notes = Vec::new();
    let mut note = |what: &str| notes.push(format!("{format} {what}"));
    let nodes_where = |is: fn(&Node) -> bool| {
        names::listed(model.nodes.iter().filter(|node| is(node)).map(|node| &node.name))
    };
    if format == Format::Uai {
        note("has no names: nodes and states become their numbers from 0, in order");
    }
    let renamed = names::listed(export.renamed());
    if !renamed.is_empty() {
        note(&format!(
            "cannot hold every name, so other tools will see {renamed}; bayescope reads the real names back"
        ));
    }
    if matches!(format, Format::Xdsl | Format::Dne) && !export.parents_first.is_sorted() {
        note("needs parents before their children, so the order of the nodes has changed");
    }
    if format == Format::Xdsl && export.titles_and_descriptions().any(|text| xml::sanitized(text) != text) {
        note("cannot hold control characters, so those in titles and descriptions are replaced");
    }
    if format == Format::Dne && export.titles_and_descriptions().any(|text| !dne::is_latin_1(text)) {
        note("has no way to say that text is UTF-8, so Netica may garble some titles and descriptions");
    }
    let unseen = export.in_properties_alone();
    if !unseen.is_empty() && format != Format::Uai {
        note(&format!("is written with properties that only bayescope reads, for {}", unseen.join(", ")));
    }
    let arrows = names::listed(export.added_arrows());
    if !arrows.is_empty() {
        note(&format!(
            "is written with arrows that fix the order of the decisions and what each knows: {arrows}"
        ));
    }
    let certain = nodes_where(|node| node.states().len() == 1);
    if matches!(format, Format::Bif | Format::Net) && !certain.is_empty() {
        note(&format!("holds nodes with a single state, which bnlearn drops or refuses: {certain}"));
    }
    let gates = || model.nodes.iter().filter(|node| node.gate().is_some());
    let spelled =
        names::listed(gates().filter(|node| !gates::holds_gate(format, node)).map(|node| &node.name));
    if !spelled.is_empty() {
        note(&format!("is written with a full table in place of noisy-OR or noisy-MAX for {spelled}"));
    }
    let reordered =
        names::listed(gates().filter(|node| gates::reorders_states(format, node)).map(|node| &node.name));
    if !reordered.is_empty() {
        note(&format!(
            "lists a gate's states from the most severe, so their order has changed for {reordered}"
        ));
    }
    notes
}
