//! A network made ready for writing: names that fit the format, and a place on the page for each node.

use itertools::Itertools;

use super::stand_ins::{Naming, fitted, real_name_properties};
use crate::model::{Network, NodeId, Variable};
use crate::text::names::quoted;

pub struct Export<'a> {
    pub network: &'a Network,
    /// Each node as the file gives it. One that needs a stand-in has its real name as its title, if it had none.
    pub variables: Vec<Variable>,
    /// The centre of each node in pixels, with y running down and parents above their children.
    pub positions: Vec<(usize, usize)>,
}

impl<'a> Export<'a> {
    pub fn new(network: &'a Network, naming: Naming) -> Self {
        let names = network.nodes().iter().map(|node| node.name.as_str()).collect_vec();
        let variables =
            network.nodes().iter().zip(fitted(&names, naming.node, "N")).map(|(node, name)| Variable {
                title: node.title.clone().or_else(|| (name != node.name).then(|| node.name.clone())),
                states: fitted(&node.states.iter().map(String::as_str).collect_vec(), naming.state, "s"),
                description: node.description.clone(),
                scale: node.scale.clone(),
                parents: node.parents.clone(),
                diagnosis: node.diagnosis.clone(),
                name,
            });
        Self { network, variables: variables.collect(), positions: positions(network) }
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Variable)> {
        self.variables.iter().enumerate()
    }

    pub fn parents(&self, node: NodeId) -> impl Iterator<Item = &Variable> + Clone {
        self.variables[node].parents.iter().map(|&parent| &self.variables[parent])
    }

    pub fn parent_names(&self, node: NodeId, separator: &str) -> String {
        self.parents(node).map(|parent| &parent.name).join(separator)
    }

    /// `child | parents`, or the child alone.
    pub fn family(&self, node: NodeId, separator: &str) -> String {
        let Variable { name, parents, .. } = &self.variables[node];
        if parents.is_empty() {
            name.clone()
        } else {
            format!("{name} | {}", self.parent_names(node, separator))
        }
    }

    pub fn rows(&self, node: NodeId) -> impl Iterator<Item = &[f64]> {
        self.network.node(node).written().chunks(self.variables[node].states.len())
    }

    /// The keys and values that keep a node's real names.
    pub fn real_names(&self, node: NodeId) -> Vec<(String, String)> {
        real_name_properties(self.network.node(node), &self.variables[node])
    }

    pub fn titles_and_descriptions(&self) -> impl Iterator<Item = &str> {
        let of_nodes =
            self.network.nodes().iter().flat_map(|node| [node.title.as_deref(), node.description.as_deref()]);
        of_nodes.chain([self.network.name(), self.network.description()]).flatten()
    }

    /// Each change of name, once.
    pub fn renamed(&self) -> Vec<String> {
        let pairs = self.network.nodes().iter().zip(&self.variables).flat_map(|(real, written)| {
            [(&real.name, &written.name)].into_iter().chain(real.states.iter().zip(&written.states))
        });
        let changed = pairs.filter(|(real, written)| real != written).unique();
        changed.map(|(real, written)| format!("{} as {}", quoted(real), quoted(written))).collect()
    }
}

fn positions(network: &Network) -> Vec<(usize, usize)> {
    const SPACING: (usize, usize) = (160, 100);
    let (mut depths, mut filled) = (vec![0; network.nodes().len()], vec![0; network.nodes().len()]);
    let mut positions = vec![(0, 0); network.nodes().len()];
    for &node in network.parents_first() {
        let depth = network.node(node).parents.iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0);
        depths[node] = depth;
        filled[depth] += 1;
        positions[node] = (filled[depth] * SPACING.0, (depth + 1) * SPACING.1);
    }
    positions
}

/// Adds `numbers`, each as the shortest text that reads back exactly.
pub fn push_numbers(out: &mut String, numbers: &[f64], separator: &str) {
    let mut buffer = zmij::Buffer::new();
    for (at, &number) in numbers.iter().enumerate() {
        out.extend([if at == 0 { "" } else { separator }, buffer.format(number)]);
    }
}
