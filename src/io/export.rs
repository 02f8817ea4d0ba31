//! A network made ready for writing: the nodes that the format holds, names that fit it, and a place on the page for
//! each node.

use std::fmt;

use itertools::Itertools;

use super::capacity::{self, WriteError};
use super::error::MAX_NESTING;
use super::format::Format;
use super::properties::own_properties;
use super::reorder::over_parents;
use super::stand_ins::{Naming, fitted};
use crate::model::{
    Kind, Model, Network, NetworkNode, NetworkScenario, NodeId, Parent, Position, Variable, graph,
};
use crate::text::names::quoted;
use crate::text::number::exact;

pub struct Export {
    /// Step 0, if the model repeats.
    pub network: Network,
    /// Each node as the file gives it. One that needs a stand-in has its real name as its title, if it had none.
    pub variables: Vec<Variable>,
    /// Every node, each after the parents that the file gives it.
    pub parents_first: Vec<NodeId>,
    /// The centre of each node in pixels, with y running down.
    pub positions: Vec<(usize, usize)>,
    /// The nodes that repeat, in order.
    pub repeating: Vec<NodeId>,
    pub transitions: Vec<Transition>,
    /// Those whose findings the format holds.
    pub scenarios: Vec<NetworkScenario>,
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
        let variable = |(node, name): (&NetworkNode, String)| {
            let states = fitted(&node.states.iter().map(String::as_str).collect_vec(), naming.state, "s");
            Variable {
                title: node.title.clone().or_else(|| (name != node.name).then(|| node.name.clone())),
                description: node.description.clone(),
                state_titles: format.held_state_titles(node, &states),
                scale: format.held_scale(&node.scale),
                parents: node.parents.clone(),
                diagnosis: format.held_diagnosis(&node.diagnosis),
                position: node.position,
                name,
                states: states.into(),
            }
        };
        let mut variables =
            network.nodes().iter().zip(fitted(&names, naming.node, "N")).map(variable).collect_vec();
        for (parent, decision) in capacity::implied_arrows(&network, format)? {
            variables[decision].parents.push(parent);
        }
        let parents_first =
            graph::parents_first(variables.len(), |node| variables[node].parents.iter().copied())
                .expect("an implied arrow runs forward in time");
        let places = model.positions();
        let places = network.ids().filter_map(|node| Some(places[model.nodes.position(network.key(node))?]));
        let positions = on_the_page(&places.collect_vec());
        let scenarios = format.held_scenarios(model).iter().map(|saved| saved.on(&network)).collect();
        Ok(Self { network, variables, parents_first, positions, repeating, transitions, scenarios })
    }

    pub fn text(&self, writer: impl FnOnce(&Self, &mut String) -> fmt::Result) -> String {
        let mut text = String::new();
        writer(self, &mut text).expect("writing to memory");
        text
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

    /// The rows of a CPT, or a utility's payoffs one by one.
    pub fn rows(&self, node: NodeId) -> impl Iterator<Item = &[f64]> {
        let node = self.network.node(node);
        node.payoffs().unwrap_or(node.written()).chunks(node.states.len().max(1))
    }

    /// The same numbers with every row's first, then every row's second, and so on.
    pub fn child_slowest(&self, node: NodeId) -> Vec<f64> {
        let columns = 0..self.variables[node].states.len().max(1);
        columns.flat_map(|state| self.rows(node).map(move |row| row[state])).collect()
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

    /// The state that `node` is seen in, for a format that holds one set of findings.
    pub fn observed(&self, node: NodeId) -> Option<usize> {
        self.scenarios.first()?.findings.state(node)
    }

    /// The keys and values that keep what the format has no field for.
    pub fn own_properties(&self, node: NodeId) -> Vec<(String, String)> {
        own_properties(self.network.node(node), &self.variables[node])
    }

    /// The kinds of thing, other than names, that some node keeps only in [`Self::own_properties`].
    pub fn in_properties_alone(&self) -> Vec<&'static str> {
        let kinds = |(real, written): (&NetworkNode, &Variable)| {
            let is_retitled =
                real.state_titles.iter().any(|(at, title)| written.state_titles.get(at) != Some(title));
            let kinds = [
                (is_retitled, "state titles"),
                (real.scale.levels != written.scale.levels, "bounds and values"),
                (real.scale.unit != written.scale.unit, "units"),
                (real.diagnosis.has_role() && !written.diagnosis.has_role(), "diagnostic roles"),
                (real.diagnosis.cost != written.diagnosis.cost, "costs"),
            ];
            kinds.into_iter().filter_map(|(is_unseen, kind)| is_unseen.then_some(kind))
        };
        self.network.nodes().iter().zip(&self.variables).flat_map(kinds).unique().collect()
    }

    pub fn titles_and_descriptions(&self) -> impl Iterator<Item = &str> {
        let of_nodes =
            self.network.nodes().iter().flat_map(|node| [node.title.as_deref(), node.description.as_deref()]);
        of_nodes.chain([self.network.name(), self.network.description()]).flatten()
    }

    /// Each change of name, once.
    pub fn renamed(&self) -> Vec<String> {
        let pairs = self.network.nodes().iter().zip(&self.variables).flat_map(|(real, written)| {
            [(&real.name, &written.name)].into_iter().chain(real.states.iter().zip(written.states.iter()))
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

/// `positions` in whole pixels. Tools show nothing left of or above 0, so a drawing that reaches there is moved.
fn on_the_page(positions: &[Position]) -> Vec<(usize, usize)> {
    const MARGIN: f64 = 50.0;
    let shift = |along: fn(&Position) -> f64| {
        let least = positions.iter().map(along).fold(0.0, f64::min);
        if least < 0.0 { MARGIN - least } else { 0.0 }
    };
    let (right, down) = (shift(|at| at.x), shift(|at| at.y));
    positions.iter().map(|at| ((at.x + right).round() as usize, (at.y + down).round() as usize)).collect()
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
