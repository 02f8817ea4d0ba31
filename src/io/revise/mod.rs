//! Writes a model that was read from a file. In that file's own format, the text changes only where the model was
//! edited. In any other, what the text had and the model does not hold is listed as lost.
//!
//! A file of another tool is revised in four steps:
//! 1. The file becomes an `outline`, and so do our writer's texts for the model as read and as edited.
//! 2. What names a node or a state follows it, or goes with it (`changes`, and each format's `Dialect`).
//! 3. The differences between our two outlines are made in the file's (`merge`). So only the writers spell a table,
//!    and they leave out those that have not changed.
//! 4. The result is read back, and used only if it is the edited model (`in_place`).

mod braces;
mod changes;
mod dialect;
mod in_place;
mod markup;
mod merge;
mod outline;
mod positions;
mod spelling;
#[cfg(test)]
mod tests;
mod unread;
mod words;

// The dialects.
mod bif;
mod dne;
mod net;
mod xdsl;
mod xmlbif;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::dialect::Dialect;
use super::capacity::WriteError;
use super::format::Format;
use super::loss::{Loss, losses};
use super::source::SourceFile;
use super::write::{Exported, write_without};
use super::{dsc, uai, yaml};
use crate::model::{Model, Node, NodeKey};

/// The text that a model was read from, before any edits.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub format: Format,
    pub text: &'a str,
    /// Those that its nodes were given, in file order.
    pub keys: &'a [NodeKey],
}

impl Format {
    /// Whether edits can be made in a file of this format without writing it afresh.
    pub(crate) fn is_revisable(self) -> bool {
        self == Self::Yaml || self.dialect().is_some()
    }

    fn dialect(self) -> Option<&'static dyn Dialect> {
        match self {
            Self::Bif => Some(&bif::Bif),
            Self::XmlBif => Some(&xmlbif::XmlBif),
            Self::Net => Some(&net::Net),
            Self::Xdsl => Some(&xdsl::Xdsl),
            Self::Dne => Some(&dne::Dne),
            _ => None,
        }
    }
}

impl<'a> Original<'a> {
    /// For a `model` that still has the nodes that were read from `source`.
    pub fn of(source: &'a SourceFile, model: &'a Model) -> Self {
        Self { format: source.format, text: &source.text, keys: model.nodes.keys() }
    }

    pub fn write(self, model: &Model, format: Format) -> Result<Exported, WriteError> {
        if format != self.format || !format.is_revisable() {
            return write_without(model, format, self.unread());
        }
        if let Some(revised) = self.revised(model) {
            return Ok(revised);
        }
        let mut afresh = write_without(model, format, self.unread())?;
        afresh.notes.insert(0, AFRESH.into());
        Ok(afresh)
    }

    /// What the text has that the model does not hold.
    pub fn unread(self) -> Vec<Loss> {
        let (comments, fields) = match (self.format.dialect(), self.format) {
            (Some(dialect), _) => return unread::unread(dialect, self.format, self.text),
            (_, Format::Dsc) => (dsc::count_comments(self.text), dsc::unread_keys(self.text)),
            (_, Format::Uai) => (uai::count_comments(self.text), Vec::new()),
            _ => (yaml::count_comments(self.text), Vec::new()),
        };
        Loss::of(comments, "comment").into_iter().chain(Loss::of_fields(&fields)).collect()
    }

    fn revised(self, model: &Model) -> Option<Exported> {
        let in_place = |text, lost| Exported { is_in_place: true, ..Exported::new(text, self.format, lost) };
        let source = SourceFile::in_format(self.format, self.text.into());
        let mut parsed = source.parse().ok()?;
        parsed.model.set_keys(&self.heirs(&parsed.model, model));
        if parsed.model == *model {
            return Some(in_place(source.text, Vec::new()));
        }
        let Some(dialect) = self.format.dialect() else {
            let revised = yaml::revise(self.text, &parsed.model, model).ok()?;
            let mut written = in_place(revised.text.to_string(), Vec::new());
            written
                .notes
                .extend(revised.is_afresh.then(|| format!("{AFRESH}, with its comments at the top")));
            return Some(written);
        };
        let (text, is_whole) = in_place::revise(dialect, &source, parsed, model)?;
        Some(in_place(text, if is_whole { Vec::new() } else { losses(model, self.format) }))
    }

    /// The key in `model` of each node that was `read`. One that was replaced, as learning a structure does, lives on in
    /// the new node of its name.
    fn heirs(self, read: &Model, model: &Model) -> Vec<NodeKey> {
        let old: FxHashSet<_> = self.keys.iter().collect();
        let new: FxHashMap<_, _> = model
            .nodes
            .iter()
            .filter(|node| !old.contains(&node.key))
            .map(|node| (&node.name, node.key))
            .collect();
        let heir = |(&key, node): (&NodeKey, &Node)| {
            new.get(&node.name).copied().filter(|_| !model.nodes.contains(key)).unwrap_or(key)
        };
        self.keys.iter().zip(read.nodes.iter()).map(heir).collect_vec()
    }
}

const AFRESH: &str = "the edits do not fit the file's layout, so it is written afresh";
