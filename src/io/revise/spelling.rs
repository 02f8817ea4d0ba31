//! A model made ready for our writers with the names and the numbers that its file already has, where they would choose
//! stand-ins and rescale rows.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::io::capacity::WriteError;
use crate::io::export::Export;
use crate::io::format::Format;
use crate::io::write::prepare;
use crate::model::{Cpd, Kind, Model, Node, NodeKey, Variable, graph};

pub struct Spelled<'m> {
    pub model: &'m Model,
    pub export: Export,
}

/// How a file spells a node and its states.
pub struct Spelling<'s> {
    /// With the real names.
    pub node: &'s Node,
    pub name: &'s str,
    /// Empty if the file does not list them.
    pub states: Vec<String>,
}

impl<'m> Spelled<'m> {
    /// A name that has not changed keeps its spelling, and no other takes that or one that is `reserved`.
    pub fn new(
        model: &'m Model,
        format: Format,
        spellings: &FxHashMap<NodeKey, Spelling>,
        reserved: &[&str],
    ) -> Result<Self, WriteError> {
        let mut export = prepare(model, format)?;
        let Export { network, variables, parents_first, .. } = &mut export;
        let spelling = |node| spellings.get(&network.key(node));
        let kept = network
            .ids()
            .map(|node| Some(spelling(node).filter(|it| it.node.name == network.node(node).name)?.name));
        let names = respelled(variables.iter().map(|variable| &variable.name), kept.collect(), reserved);
        for ((node, variable), name) in variables.iter_mut().enumerate().zip(names) {
            let real = network.node(node);
            let states: FxHashMap<_, _> =
                spelling(node).iter().flat_map(|it| it.node.states().iter().zip(&it.states)).collect();
            let kept = real.states.iter().map(|state| states.get(state).map(|spelled| spelled.as_str()));
            variable.states = respelled(variable.states.iter(), kept.collect(), &[]).into();
            variable.state_titles = format.held_state_titles(real, &variable.states);
            variable.title = real.title.clone().or_else(|| (name != real.name).then(|| real.name.clone()));
            variable.name = name;
            // The file gets no arrows that its author did not draw.
            variable.parents.clone_from(&real.parents);
        }
        *parents_first =
            graph::parents_first(variables.len(), |node| variables[node].parents.iter().copied())
                .expect("the network is sound");
        Ok(Self { model, export })
    }

    /// For a writer. Its tables have the model's own numbers, before any rescaling, or none if they are `left_out`.
    pub fn export_without(&mut self, left_out: impl Fn(NodeKey) -> bool) -> &Export {
        self.export.network.set_written(|key| {
            let node = &self.model.nodes[key];
            let Kind::Chance(Cpd::Table(table)) = node.first.as_ref().unwrap_or(&node.kind) else {
                return None;
            };
            Some(if left_out(key) { Arc::default() } else { table.clone() })
        });
        &self.export
    }

    /// `None` if the file does not have the node.
    pub fn node(&self, key: NodeKey) -> Option<(&Node, &Variable)> {
        Some((self.model.nodes.get(key)?, &self.export.variables[self.export.network.id(key)?]))
    }
}

/// Each name as it is `kept` or else as it was `fitted`, with a number if that is taken.
fn respelled<'n>(
    fitted: impl Iterator<Item = &'n String>,
    kept: Vec<Option<&str>>,
    reserved: &[&str],
) -> Vec<String> {
    let mut taken: FxHashSet<String> =
        kept.iter().flatten().chain(reserved).map(|&name| name.into()).collect();
    let name = |(fitted, kept): (&String, &Option<&str>)| {
        let numbered = (2..).map(|number| format!("{fitted}_{number}"));
        let mut candidates = [fitted.clone()].into_iter().chain(numbered);
        kept.map(String::from)
            .or_else(|| candidates.find(|name| taken.insert(name.clone())))
            .unwrap_or_default()
    };
    fitted.zip(&kept).map(name).collect_vec()
}
