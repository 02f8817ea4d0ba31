//! A network made ready for writing: the nodes that the format holds, names that fit it, and a place on the page for
//! each node.

use itertools::Itertools;

use super::capacity::{self, WriteError};
use super::error::MAX_NESTING;
use super::format::Format;
use super::reorder::over_parents;
use super::stand_ins::{Naming, fitted, own_properties};
use crate::model::{Kind, Model, Network, NetworkNode, NodeId, Parent, Variable, graph};
use crate::text::names::quoted;
use crate::text::number::exact;

pub struct Export {
    /// Step 0, if the model repeats.
    pub network: Network,
    /// Each node as the file gives it. One that needs a stand-in has its real name as its title, if it had none.
    pub variables: Vec<Variable>,
    /// Every node, each after the parents that the file gives it.
    pub parents_first: Vec<NodeId>,
    /// The centre of each node in pixels, with y running down and parents above their children.
    pub positions: Vec<(usize, usize)>,
    /// The nodes that repeat, in order.
    pub repeating: Vec<NodeId>,
    pub transitions: Vec<Transition>,
}

/// A node with parents from the step before, as it is from step 1.
pub struct Transition {
    pub node: NodeId,
    pub earlier: Vec<NodeId>,
    /// Runs over the parents within the step, and then over `earlier`.
    pub kind: Kind,
}

impl Export {
    /// `network` is what `model` compiles to, and `format` must be able to hold it.
    pub fn new(
        model: &Model,
        mut network: Network,
        format: Format,
        naming: Naming,
    ) -> Result<Self, WriteError> {
        let repeating = network.time().map_or_else(Vec::new, |time| time.repeating.clone());
        let transitions = transitions(model, &network);
        if model.is_dynamic() {
            network = model.at_first_step().compile()?;
        } else if !format.holds_decisions() && !network.is_discrete() {
            let nodes = model.nodes.iter().filter(|node| node.cpd().is_some()).cloned().collect();
            network = Model { nodes, scenarios: Vec::new(), ..model.clone() }.compile()?;
        }
        let names = network.nodes().iter().map(|node| node.name.as_str()).collect_vec();
        let variable = |(node, name): (&NetworkNode, String)| Variable {
            title: node.title.clone().or_else(|| (name != node.name).then(|| node.name.clone())),
            states: fitted(&node.states.iter().map(String::as_str).collect_vec(), naming.state, "s"),
            description: node.description.clone(),
            scale: format.held_scale(&node.scale),
            parents: node.parents.clone(),
            diagnosis: node.diagnosis.clone(),
            name,
        };
        let mut variables =
            network.nodes().iter().zip(fitted(&names, naming.node, "N")).map(variable).collect_vec();
        for (parent, decision) in capacity::implied_arrows(&network, format)? {
            variables[decision].parents.push(parent);
        }
        let parents_first =
            graph::parents_first(variables.len(), |node| variables[node].parents.iter().copied())
                .expect("an implied arrow runs forward in time");
        let positions = positions(&variables, &parents_first);
        Ok(Self { network, variables, parents_first, positions, repeating, transitions })
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Variable)> {
        self.variables.iter().enumerate()
    }

    pub fn parents(&self, node: NodeId) -> impl Iterator<Item = &Variable> + Clone {
        self.variables[node].parents.iter().map(|&parent| &self.variables[parent])
    }

    pub fn names(&self, nodes: &[NodeId], separator: &str) -> String {
        nodes.iter().map(|&node| &self.variables[node].name).join(separator)
    }

    /// The names of the parents that a Gaussian node has a slope for.
    pub fn real_parents(&self, node: NodeId) -> impl Iterator<Item = &str> {
        self.parents(node).filter(|parent| parent.states.is_empty()).map(|parent| parent.name.as_str())
    }

    /// `child | parents`, or the child alone.
    pub fn family(&self, node: NodeId, separator: &str) -> String {
        let Variable { name, parents, .. } = &self.variables[node];
        if parents.is_empty() { name.clone() } else { format!("{name} | {}", self.names(parents, separator)) }
    }

    /// The rows of a CPT, or a utility's payoffs one by one.
    pub fn rows(&self, node: NodeId) -> impl Iterator<Item = &[f64]> {
        let node = self.network.node(node);
        node.payoffs().unwrap_or(node.written()).chunks(node.states.len().max(1))
    }

    /// Adds each of a node's `rows` on a line, with a list in parentheses round all that share the states of the first
    /// few parents.
    pub fn push_nested(
        &self,
        node: NodeId,
        rows: impl Iterator<Item = String>,
        separator: &str,
        out: &mut String,
    ) {
        let mut spans = Vec::new();
        for parent in
            self.parents(node).filter(|parent| !parent.states.is_empty()).collect_vec().into_iter().rev()
        {
            spans.push(spans.last().unwrap_or(&1) * parent.states.len());
        }
        // Only parents with a single state can take the lists deeper than any reader follows.
        if spans.len() >= MAX_NESTING {
            spans.dedup();
        }
        let lists_starting_at =
            |row: usize| spans.iter().take_while(|&&span| row.is_multiple_of(span)).count();
        for (row, text) in rows.enumerate() {
            let (opening, closing) =
                ("(".repeat(lists_starting_at(row)), ")".repeat(lists_starting_at(row + 1)));
            out.extend([if row == 0 { "" } else { separator }, "\n    ", &opening, &text, &closing]);
        }
    }

    /// The keys and values that keep what the format has no field for.
    pub fn own_properties(&self, node: NodeId) -> Vec<(String, String)> {
        own_properties(self.network.node(node), &self.variables[node])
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

    /// Each arrow that the file has and the model only implies.
    pub fn added_arrows(&self) -> impl Iterator<Item = String> {
        self.network.nodes().iter().zip(&self.variables).flat_map(|(real, written)| {
            let added = &written.parents[real.parents.len()..];
            added.iter().map(|&parent| format!("{} -> {}", self.network.node(parent).name, real.name))
        })
    }
}

fn transitions(model: &Model, network: &Network) -> Vec<Transition> {
    let Some(time) = network.time() else { return Vec::new() };
    let mut transitions = Vec::new();
    for (node, own) in model.nodes.iter().enumerate().filter(|(_, node)| node.has_earlier_parent()) {
        let (earlier, present): (Vec<Parent>, Vec<Parent>) =
            own.parents.iter().partition(|parent| parent.earlier);
        let kind = network.node(time.at(node, 1)).kind();
        let kind = over_parents(model, kind, &own.parents, &[&present[..], &earlier].concat());
        let earlier = earlier.iter().filter_map(|parent| network.id(parent.node)).collect();
        transitions.push(Transition { node, earlier, kind });
    }
    transitions
}

fn positions(variables: &[Variable], parents_first: &[NodeId]) -> Vec<(usize, usize)> {
    const SPACING: (usize, usize) = (160, 100);
    let (mut depths, mut filled) = (vec![0; variables.len()], vec![0; variables.len()]);
    let mut positions = vec![(0, 0); variables.len()];
    for &node in parents_first {
        let depth = variables[node].parents.iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0);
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

/// `numbers` in parentheses.
pub fn list_of(numbers: &[f64], separator: &str) -> String {
    let mut list = String::from('(');
    push_numbers(&mut list, numbers, separator);
    list + ")"
}

/// Bounds or values, with the format's word for infinity.
pub fn level_texts(levels: &[f64], infinity: &str, separator: &str) -> String {
    levels.iter().map(|&level| exact(level).replace("inf", infinity)).join(separator)
}
