//! A model's tables as one list of numbers, in which they stand end to end, and the statistics that go with them.
//!
//! A Gaussian row is its intercept, its slopes and its variance. A model that repeats has the nodes of two steps, and a
//! node with no parent from the step before has one table for both. A wide gate is kept as it is, and has only a row of
//! ones here.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use crate::infer::Scatter;
use crate::io::table::{Cases, ColumnChoices, DataSource, OpenError};
use crate::model::{
    Cpd, Kind, LinearGaussian, Model, Network, NetworkError, Node, NodeId, TableKey, Variable,
};
use crate::progress::Progress;

/// What some cases say of every table, or are expected to.
#[derive(Clone)]
pub(super) struct Statistics {
    /// The cases at each entry. Those of a Gaussian row are at its first.
    pub counts: Vec<f64>,
    /// For each row of each Gaussian node, the numbers of its [`Structure::numeric_family`].
    pub scatters: Vec<Vec<Scatter>>,
}

impl Statistics {
    pub fn new(structure: &Structure) -> Self {
        let rows = |node| if structure.is_gaussian(node) { structure.rows(node).count() } else { 0 };
        let scatters = structure.network.ids().map(|node| vec![Scatter::default(); rows(node)]).collect();
        Self { counts: vec![0.0; structure.entries()], scatters }
    }

    pub fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
        for (scatter, more) in self.scatters.iter_mut().flatten().zip(other.scatters.iter().flatten()) {
            scatter.merge(more, 1.0);
        }
    }

    /// That of the Gaussian row which starts at `entry`.
    pub fn scatter(&mut self, structure: &Structure, node: NodeId, entry: usize) -> &mut Scatter {
        &mut self.scatters[node][structure.row_of(node, entry)]
    }
}

/// What an E-step gives.
pub(super) struct Expected {
    /// Complete only for the free tables, and for those with a row of zeros.
    pub statistics: Statistics,
    pub log_likelihood: f64,
}

pub struct Structure {
    /// The chance nodes, with their tables as they were given, which may be absent or wrong. A decision that one of
    /// them depends on is there as a chance node with no parents and even odds.
    pub(super) model: Model,
    /// The same at step 0, if it repeats.
    first_step: Option<Model>,
    /// With stand-ins for the tables, but for those of `gates`.
    pub(super) network: Network,
    /// The wide gates, in a model that does not repeat.
    pub(super) gates: Vec<NodeId>,
    /// Whether each node stands for a decision, and so is only ever conditioned on.
    pub(super) is_decision: Vec<bool>,
    /// The nodes of one step, and then the utilities and decisions that are left out.
    variables: Vec<Variable>,
    /// Where each table starts, and where the last ends.
    pub(super) starts: Vec<usize>,
    /// For each node, itself and its parents, with how far a state of each moves an entry in its table.
    families: Vec<Box<[(NodeId, usize)]>>,
    /// The same for all parents in one list, as child, parent and stride.
    pub(super) edges: Vec<(NodeId, NodeId, usize)>,
    numeric_families: Vec<Box<[NodeId]>>,
}

fn stand_in(model: &Model, node: &Node) -> Kind {
    model.starting_table(node).expect("the structure was checked")
}

impl Structure {
    /// The model's tables may be absent or wrong.
    pub fn new(given: &Model) -> Result<Self, NetworkError> {
        given.check_structure()?;
        let acts =
            |node: &Node| given.nodes.iter().any(|child| child.cpd().is_some() && child.depends_on(node.key));
        let (mut nodes, left_out): (Vec<_>, Vec<_>) =
            given.nodes.iter().cloned().partition(|node| node.cpd().is_some() || acts(node));
        for decision in nodes.iter_mut().filter(|node| node.is_decision()) {
            (decision.parents, decision.first, decision.kind) = (Vec::new(), None, Cpd::Missing.into());
            decision.kind = stand_in(given, decision);
        }
        let model = Model { nodes: nodes.into_iter().collect(), ..Model::default() };
        let mut even = model.clone();
        let is_dynamic = model.is_dynamic();
        for node in even.nodes.iter_mut().filter(|node| is_dynamic || !model.is_wide(node)) {
            node.first = node.has_earlier_parent().then(|| stand_in(&model, &node.at_first_step()));
            node.kind = stand_in(&model, node);
        }
        let network = even.compile()?;
        let mut variables = network.slice();
        variables.extend(left_out.iter().map(|node| Variable::new(&node.name, node.states())));
        let mut structure = Self {
            first_step: network.time().map(|_| model.at_first_step()),
            is_decision: network.ids().map(|node| given.nodes[network.key(node)].is_decision()).collect(),
            gates: network.ids().filter(|&node| network.node(node).is_wide()).collect(),
            model,
            network,
            variables,
            starts: vec![0],
            families: Vec::new(),
            edges: Vec::new(),
            numeric_families: Vec::new(),
        };
        structure.network.ids().for_each(|node| structure.place(node));
        Ok(structure)
    }

    fn place(&mut self, node: NodeId) {
        let parents = &self.network.node(node).parents;
        let numeric = parents.iter().copied().chain([node]).filter(|&member| self.is_gaussian(member));
        self.numeric_families.push(numeric.collect());
        let (mut family, mut stride) = (vec![(node, 1)], self.width(node));
        for &parent in parents.iter().rev() {
            if self.is_gate(node) {
                family.push((parent, 0));
                continue;
            }
            family.push((parent, stride));
            self.edges.push((node, parent, stride));
            stride *= self.states(parent);
        }
        self.families.push(family.into());
        self.starts.push(self.starts[node] + if self.holder(node) == node { stride } else { 0 });
    }

    /// Opens a table to learn from. The columns of utilities are not read, nor those of decisions that no chance node
    /// depends on.
    pub fn open<'a>(
        &self,
        source: &DataSource,
        ignored: Vec<String>,
        weight: Option<String>,
        progress: &'a Progress,
    ) -> Result<Cases<'a>, OpenError> {
        let choices =
            ColumnChoices { ignored, weight, withheld: (self.slice().end..self.variables.len()).collect() };
        let open = if self.network.time().is_some() { Cases::open_series } else { Cases::open };
        open(source, &self.variables.iter().collect_vec(), &choices, progress)
    }

    /// The nodes of the model, which are those of step 0.
    pub(super) fn slice(&self) -> Range<NodeId> {
        0..self.model.nodes.len()
    }

    /// The node of step 0 that `node` is, or repeats.
    pub(super) fn origin(&self, node: NodeId) -> NodeId {
        self.network.time().map_or(node, |time| time.origin(node).0)
    }

    /// For each node of step 0, its parents at any step.
    pub(super) fn parents_in_time(&self) -> Vec<Vec<NodeId>> {
        let of_one = |node| {
            let later = self.network.time().map_or(node, |time| time.at(node, 1));
            self.network.node(later).parents.iter().map(|&parent| self.origin(parent)).collect()
        };
        self.slice().map(of_one).collect()
    }

    /// The node whose table serves `node`.
    pub(super) fn holder(&self, node: NodeId) -> NodeId {
        let origin = self.origin(node);
        if origin == node || self.model.nodes.at(origin).has_earlier_parent() { node } else { origin }
    }

    /// The nodes that hold a table.
    pub(super) fn holders(&self) -> impl Iterator<Item = NodeId> {
        self.network.ids().filter(|&node| self.holder(node) == node)
    }

    pub(super) fn key(&self, node: NodeId) -> TableKey {
        let own = self.model.nodes.at(self.origin(node));
        TableKey { node: own.key, is_first: self.origin(node) == node && own.has_earlier_parent() }
    }

    pub(super) fn name(&self, node: NodeId) -> &str {
        &self.variables[self.origin(node)].name
    }

    /// The model at the step of `node`.
    fn model_of(&self, node: NodeId) -> &Model {
        self.first_step.as_ref().filter(|_| self.origin(node) == node).unwrap_or(&self.model)
    }

    pub(super) fn lacks_table(&self, node: NodeId) -> bool {
        self.model_of(node).nodes.at(self.origin(node)).lacks_table()
    }

    /// The table as it was given, if it is of the right size.
    pub(super) fn written(&self, node: NodeId) -> Option<Arc<Vec<f64>>> {
        let model = self.model_of(node);
        let own = model.nodes.at(self.origin(node));
        match own.cpd() {
            Some(Cpd::Gaussian(normals)) => model.check_numbers(own).ok().map(|()| flattened(normals).into()),
            _ if self.is_gate(node) => None,
            _ => model.numbers(own.key).ok(),
        }
    }

    /// Whether it is one of [`Self::gates`].
    pub(super) fn is_gate(&self, node: NodeId) -> bool {
        self.network.node(node).is_wide()
    }

    pub(super) fn is_gaussian(&self, node: NodeId) -> bool {
        self.network.node(node).states.is_empty()
    }

    /// A Gaussian node counts as having one.
    pub(super) fn states(&self, node: NodeId) -> usize {
        self.network.node(node).states.len().max(1)
    }

    /// The entries in a row of a node's table.
    pub(super) fn width(&self, node: NodeId) -> usize {
        self.states(node) + self.numeric_family(node).len()
    }

    pub(super) fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Empty for a node that is not its own [`Self::holder`].
    pub(super) fn table(&self, node: NodeId) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    pub(super) fn family(&self, node: NodeId) -> &[(NodeId, usize)] {
        &self.families[node]
    }

    /// A Gaussian node's Gaussian parents, and then itself. A discrete node has none.
    pub(super) fn numeric_family(&self, node: NodeId) -> &[NodeId] {
        &self.numeric_families[node]
    }

    /// The entries of each row of a node's table.
    pub(super) fn rows(&self, node: NodeId) -> impl Iterator<Item = Range<usize>> + use<> {
        let width = self.width(node);
        self.table(node).step_by(width).map(move |start| start..start + width)
    }

    /// The number of the row that holds `entry`.
    pub(super) fn row_of(&self, node: NodeId, entry: usize) -> usize {
        (entry - self.starts[node]) / self.width(node)
    }

    /// The node whose table holds `entry`.
    pub(super) fn owner(&self, entry: usize) -> NodeId {
        self.starts.partition_point(|&start| start <= entry) - 1
    }

    /// `node` and its children: the nodes whose tables it is a part of.
    pub(super) fn with_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        [node].into_iter().chain(self.network.children(node).iter().copied())
    }

    /// The tables that a node of step 0 is a part of at any step, each as its holder and the node at that step.
    pub(super) fn tables_with(&self, node: NodeId) -> Vec<(NodeId, NodeId)> {
        let copies = [node].into_iter().chain(self.network.time().map(|time| time.at(node, 1))).dedup();
        let tables = copies.flat_map(|member| self.with_children(member).map(move |owner| (owner, member)));
        tables.filter(|&(owner, _)| self.holder(owner) == owner).collect()
    }

    /// The entries of `owner`'s table in which `member`, a discrete node of its family, is in `state`.
    pub(super) fn section(
        &self,
        (owner, member): (NodeId, NodeId),
        state: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        let stride = self.family(owner).iter().find(|found| found.0 == member).map_or(1, |found| found.1);
        let blocks = self.table(owner).step_by(stride * self.states(member));
        blocks.flat_map(move |block| block + state * stride..block + (state + 1) * stride)
    }

    /// `numbers` as the table of `node`.
    pub(super) fn cpd(&self, node: NodeId, numbers: Vec<f64>) -> Cpd {
        if !self.is_gaussian(node) {
            return numbers.into();
        }
        Cpd::Gaussian(numbers.chunks(self.width(node)).map(LinearGaussian::from_numbers).collect_vec().into())
    }

    /// The numbers of a network that has this structure.
    pub(super) fn numbers_of(&self, network: &Network) -> Vec<f64> {
        let numbers = |node: NodeId| match network.node(node).normals() {
            Some(normals) => flattened(normals),
            None if self.is_gate(node) => vec![1.0; self.states(node)],
            None => network.node(node).table().to_vec(),
        };
        self.holders().flat_map(numbers).collect()
    }

    pub(super) fn with_tables(&self, all: &[f64]) -> Result<Network, NetworkError> {
        let mut model = self.model.clone();
        for node in self.holders().filter(|&node| !self.is_gate(node)) {
            self.key(node).set(&mut model, self.cpd(node, all[self.table(node)].to_vec()));
        }
        model.compile()
    }
}

/// Writes `normal` over a row of the tables.
pub(super) fn write_normal(row: &mut [f64], normal: &LinearGaussian) {
    row.iter_mut().zip(normal.numbers()).for_each(|(entry, number)| *entry = number);
}

fn flattened(normals: &[LinearGaussian]) -> Vec<f64> {
    normals.iter().flat_map(LinearGaussian::numbers).collect()
}
