//! A network that is known to be sound: acyclic, with every row a distribution or all zeros.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::edit::even;
use super::rows::{find_node, is_zeros, titled};
use super::{
    Cpd, Diagnosis, Discrete, Findings, KeyIndex, Kind, LinearGaussian, MAX_NETWORK_ENTRIES, Model,
    NetworkScenario, NodeId, NodeKey, NoisyMax, RescaledRow, Rows, Scale, StateTitles, TooWide, Unrolling,
    Variable, ZeroRow, graph,
};
use crate::text::names::{NameIndex, UnknownName};

/// A [`Variable`] with its table.
#[derive(Clone, Debug)]
pub struct NetworkNode {
    pub(super) variable: Variable,
    pub(super) table: Arc<Vec<f64>>,
    /// A CPT here is a gate or a whole table, which is shared with `table` unless it has rows of zeros.
    pub(super) kind: Kind,
    /// A gate's table, which is made when it is first needed. `None` if there is no room for it.
    pub(super) spelled: Option<Arc<OnceLock<Vec<f64>>>>,
    pub(super) is_wide: bool,
}

/// A table for a node, or for a nameless one that is added after all the others.
pub struct NewTable {
    pub node: NodeId,
    pub states: usize,
    pub parents: Vec<NodeId>,
    pub table: Vec<f64>,
}

impl PartialEq for NetworkNode {
    fn eq(&self, other: &Self) -> bool {
        (&self.variable, &self.kind) == (&other.variable, &other.kind)
    }
}

impl Deref for NetworkNode {
    type Target = Variable;

    fn deref(&self) -> &Variable {
        &self.variable
    }
}

impl Discrete for NetworkNode {
    fn name(&self) -> &str {
        &self.name
    }

    fn label(&self) -> &str {
        self.variable.label()
    }

    fn states(&self) -> &[String] {
        &self.states
    }

    fn state_titles(&self) -> &StateTitles {
        &self.state_titles
    }

    fn scale(&self) -> &Scale {
        &self.scale
    }

    fn is_utility(&self) -> bool {
        self.payoffs().is_some()
    }

    fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }
}

impl NetworkNode {
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Whether it is a discrete chance node. No other has a [`Self::table`].
    pub fn has_table(&self) -> bool {
        !self.table.is_empty() || self.gate().is_some()
    }

    pub fn gate(&self) -> Option<&NoisyMax> {
        self.kind.gate()
    }

    /// Whether it is a gate whose table should be done without. See [`Rows::wide_gate_entries`].
    pub fn is_wide(&self) -> bool {
        self.is_wide
    }

    /// Whether it is a gate whose table would pass the limits, so that [`Self::table`] is empty.
    pub fn is_too_wide(&self) -> bool {
        self.is_wide && self.spelled.is_none()
    }

    pub fn is_decision(&self) -> bool {
        self.kind == Kind::Decision
    }

    /// A utility's number for each row.
    pub fn payoffs(&self) -> Option<&[f64]> {
        if let Kind::Utility(payoffs) = &self.kind { Some(payoffs) } else { None }
    }

    /// A Gaussian node's distribution in each row.
    pub fn normals(&self) -> Option<&[LinearGaussian]> {
        if let Kind::Chance(Cpd::Gaussian(normals)) = &self.kind { Some(normals) } else { None }
    }

    /// Every row in [`Rows`] order: the parents run slowest to fastest, then the node's own state.
    /// Each sums to 1, as inference needs: a uniform row stands in for each of [`Self::zero_rows`].
    /// Where it may be a wide gate, use [`Network::row_given`], or ask [`Network::check_tables`] first.
    pub fn table(&self) -> &[f64] {
        match (&self.spelled, self.gate()) {
            (Some(spelled), Some(gate)) => spelled.get_or_init(|| gate.table()),
            _ => &self.table,
        }
    }

    /// The table to show or to save, with its rows of zeros.
    pub fn written(&self) -> &[f64] {
        if let Kind::Chance(Cpd::Table(written)) = &self.kind { written } else { self.table() }
    }

    /// The rows that were given as all zeros, which is how files mark parents' states that cannot happen.
    /// A question that reaches one is refused, so no answer depends on what stands in for them.
    pub fn zero_rows(&self) -> impl Iterator<Item = usize> {
        let written = if self.gate().is_some() { &[] } else { self.written() };
        written.chunks(self.states.len().max(1)).positions(is_zeros)
    }

    /// The numbers that can be chosen freely: all but one in each row. A gate counts as its table, which is what
    /// learning makes of it, unless it is wide.
    pub fn parameter_count(&self) -> usize {
        match (self.normals(), self.gate()) {
            (Some(normals), _) => normals.iter().map(|normal| normal.slopes.len() + 2).sum(),
            (_, Some(gate)) if self.is_wide => gate.parameter_count(),
            _ => self.table().len() - self.table().len() / self.states.len().max(1),
        }
    }

    pub(super) fn set_table(&mut self, parents: Vec<NodeId>, table: Vec<f64>) {
        (self.variable.parents, self.table) = (parents, Arc::new(table));
        (self.kind, self.spelled, self.is_wide) = (Cpd::Table(self.table.clone()).into(), None, false);
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.table()[row * self.states.len()..][..self.states.len()]
    }
}

/// Made only by [`Model::compile`].
#[derive(Clone, Debug)]
pub struct Network {
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) nodes: Vec<NetworkNode>,
    pub(super) scenarios: Vec<NetworkScenario>,
    pub(super) keys: KeyIndex,
    pub(super) index: NameIndex,
    pub(super) order: Vec<NodeId>,
    pub(super) children: Vec<Vec<NodeId>>,
    pub(super) rescaled: Vec<RescaledRow>,
    pub(super) with_zero_rows: Vec<NodeId>,
    pub(super) time: Option<Unrolling>,
    /// What a single step was cut from, since it cannot tell how to go on.
    pub(super) longer: Option<Arc<Network>>,
    pub(super) is_discrete: bool,
    /// Whether it came from [`Self::under_plan`], and some of its chance nodes were open decisions.
    pub(super) is_planned: bool,
    pub(super) has_numbers: bool,
}

impl Network {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    pub fn nodes(&self) -> &[NetworkNode] {
        &self.nodes
    }

    pub fn node(&self, node: NodeId) -> &NetworkNode {
        &self.nodes[node]
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len()
    }

    /// What the model's node with `key` was compiled to, if the model had one. In time, that is its step 0.
    pub fn id(&self, key: NodeKey) -> Option<NodeId> {
        self.keys.index(key)
    }

    /// The key of the model's node that `node` was compiled from.
    pub fn key(&self, node: NodeId) -> NodeKey {
        self.keys.keys()[self.time.as_ref().map_or(node, |time| time.origin(node).0)]
    }

    /// The map behind [`Self::id`] and [`Self::key`], for a result that outlives the network.
    pub fn keys(&self) -> &KeyIndex {
        &self.keys
    }

    /// Follows the model that this was compiled from, whose keys have changed from `old` to `new`.
    pub(crate) fn replace_keys(&mut self, old: &KeyIndex, new: &[NodeKey]) {
        self.keys = self.keys.keys().iter().filter_map(|&key| Some(new[old.index(key)?])).collect();
    }

    /// The node that has the name `typed` or, if none has, that title. The error for a shared title names
    /// the nodes that share it.
    pub fn find(&self, typed: &str) -> Result<NodeId, UnknownName> {
        find_node(&self.index, self.nodes.iter(), typed)
    }

    /// Like [`Self::find`], without the cost of looking for a near miss.
    pub fn get(&self, typed: &str) -> Option<NodeId> {
        let titled = || titled(self.nodes.iter(), typed).into_iter().exactly_one().ok();
        self.index.get(typed).or_else(titled)
    }

    pub fn children(&self, node: NodeId) -> &[NodeId] {
        &self.children[node]
    }

    /// Every node, each after all of its parents.
    pub fn parents_first(&self) -> &[NodeId] {
        &self.order
    }

    pub fn scenarios(&self) -> &[NetworkScenario] {
        &self.scenarios
    }

    /// The rows that validation changed enough for the user to hear of it, one for each table.
    pub fn rescaled(&self) -> &[RescaledRow] {
        &self.rescaled
    }

    /// The nodes that have [`NetworkNode::zero_rows`], in file order.
    pub fn with_zero_rows(&self) -> &[NodeId] {
        &self.with_zero_rows
    }

    /// One of a node's [`NetworkNode::zero_rows`], ready for a message.
    pub fn zero_row(&self, node: NodeId, row: usize) -> ZeroRow {
        let rows = self.rows(node);
        let states = rows.variables().iter().zip(rows.labels(row));
        let label = states.map(|(parent, state)| format!("{}={state}", parent.name)).join(", ");
        ZeroRow { node, row, name: self.nodes[node].name.clone(), label }
    }

    /// The combinations of the states of `nodes`.
    pub fn combinations(&self, nodes: &[NodeId]) -> Rows<'_> {
        Rows::new(nodes.iter().map(|&node| &self.nodes[node].variable))
    }

    /// The rows of a node's table.
    pub fn rows(&self, node: NodeId) -> Rows<'_> {
        self.combinations(&self.nodes[node].parents)
    }

    /// A node's row, as it was written, for the states of its parents. A gate needs no table for this.
    pub fn row_given(&self, node: NodeId, state_of: impl Fn(NodeId) -> usize) -> Cow<'_, [f64]> {
        let own = &self.nodes[node];
        if let Some(gate) = own.gate().filter(|_| own.is_wide) {
            return gate.row(own.parents.iter().copied().map(state_of)).into();
        }
        own.written()[self.row_of(node, state_of) * own.states.len()..][..own.states.len()].into()
    }

    /// The row of a node's table that its discrete parents choose.
    pub fn row_of(&self, node: NodeId, state_of: impl Fn(NodeId) -> usize) -> usize {
        self.nodes[node].parents.iter().fold(0, |row, &parent| match self.nodes[parent].states.len() {
            0 => row,
            states => row * states + state_of(parent),
        })
    }

    pub fn has_wide_gates(&self) -> bool {
        self.nodes.iter().any(NetworkNode::is_wide)
    }

    /// Refuses a question about `asked`, for work that needs every table that bears on it.
    pub fn check_tables(&self, findings: &Findings, asked: &[NodeId]) -> Result<(), TooWide> {
        let is_relevant = findings.relevant(self, asked);
        match self
            .ids()
            .find(|&node| self.nodes[node].is_too_wide() && is_relevant[node] && !findings.is_forced(node))
        {
            Some(node) => {
                Err(TooWide { name: self.nodes[node].name.clone(), causes: self.nodes[node].parents.len() })
            }
            None => Ok(()),
        }
    }

    /// Marks the wide gates, and lets gates have tables as far as the limits allow, the smallest first.
    pub(super) fn find_room_for_gates(&mut self) {
        let gates = self.ids().filter(|&node| self.nodes[node].gate().is_some()).map(|node| {
            let (rows, states) = (self.rows(node), self.nodes[node].states.len());
            (
                rows.wide_gate_entries(states).is_some(),
                rows.allowed_entries(states).unwrap_or(usize::MAX),
                node,
            )
        });
        let mut used: usize = self.nodes.iter().map(|node| node.table.len()).sum();
        for (is_wide, entries, node) in gates.sorted() {
            used = used.saturating_add(entries);
            self.nodes[node].is_wide = is_wide;
            self.nodes[node].spelled = (!is_wide || used <= MAX_NETWORK_ENTRIES).then(Arc::default);
        }
    }

    /// This network with other `tables`, for inference alone. Those of new nodes come in the order of their ids.
    pub fn with_tables(&self, tables: Vec<NewTable>) -> Self {
        let mut nodes = self.nodes.clone();
        for NewTable { node, states, parents, table } in tables {
            if node == nodes.len() {
                let (variable, kind) = (Variable::new("", vec![""; states]), Cpd::Missing.into());
                nodes.push(NetworkNode {
                    variable,
                    table: Arc::default(),
                    kind,
                    spelled: None,
                    is_wide: false,
                });
            }
            nodes[node].set_table(parents, table);
        }
        self.with_nodes(nodes)
    }

    /// The row of `node`'s table that applies when each node of the network is in `states[node]`.
    #[cfg(test)]
    pub fn row_in(&self, node: NodeId, states: &[usize]) -> usize {
        self.row_of(node, |parent| states[parent])
    }

    pub fn parameter_count(&self) -> usize {
        self.nodes.iter().map(NetworkNode::parameter_count).sum()
    }

    /// Whether every node is a discrete chance node, as the junction tree, the traces and the samplers need.
    pub fn is_discrete(&self) -> bool {
        self.is_discrete
    }

    /// A discrete network with the same ids. A decision becomes a root with even odds, and a real-valued node a lone
    /// node of one state.
    pub fn to_discrete(&self) -> Self {
        let mut nodes = self.nodes.clone();
        for node in nodes.iter_mut().filter(|node| !node.has_table()) {
            if node.states.is_empty() {
                node.variable.states = ["any".into()].into();
            }
            node.set_table(Vec::new(), even(node.states.len()));
        }
        self.with_nodes(nodes)
    }

    /// This network with other nodes, which must be sound and have no cycle.
    pub(super) fn with_nodes(&self, nodes: Vec<NetworkNode>) -> Self {
        let parents = |node: NodeId| nodes[node].parents.iter().copied();
        Self {
            longer: None,
            name: self.name.clone(),
            description: self.description.clone(),
            scenarios: self.scenarios.clone(),
            keys: self.keys.clone(),
            index: self.index.clone(),
            order: graph::parents_first(nodes.len(), parents).expect("there is no cycle"),
            children: graph::children(nodes.len(), parents),
            rescaled: self.rescaled.clone(),
            with_zero_rows: nodes.iter().positions(|node| node.zero_rows().next().is_some()).collect(),
            time: self.time.clone(),
            is_planned: self.is_planned,
            has_numbers: self.has_numbers,
            is_discrete: nodes.iter().all(NetworkNode::has_table),
            nodes,
        }
    }

    /// Replaces [`NetworkNode::written`] for each node that `table` has one for. Inference does not see the change.
    pub fn set_written(&mut self, table: impl Fn(NodeKey) -> Option<Arc<Vec<f64>>>) {
        for (node, &key) in self.nodes.iter_mut().zip(self.keys.keys()) {
            if let Some(table) = table(key) {
                node.kind = Cpd::Table(table).into();
            }
        }
    }

    /// The same network, open to change. One that repeats comes unrolled.
    pub fn to_model(&self) -> Model {
        let nodes = self.nodes.iter().map(|node| (node.variable.clone(), node.kind.clone()));
        let mut model = Model {
            name: self.name.clone(),
            description: self.description.clone(),
            scenarios: self
                .scenarios
                .iter()
                .filter(|saved| saved.nodes().all(|node| node < self.nodes.len()))
                .map(|saved| saved.placed(|node| NodeKey::nth(node).into()))
                .collect(),
            ..Model::from_variables(nodes)
        };
        if self.time.is_none() {
            model.set_keys(self.keys.keys());
        }
        model
    }
}

impl Findings {
    /// The parents that still act on `node`: none, if an intervention has cut its edges.
    pub fn acting_parents<'a>(&self, network: &'a Network, node: NodeId) -> &'a [NodeId] {
        if self.is_forced(node) { &[] } else { &network.node(node).parents }
    }

    /// For every node, whether a question about `asked` needs its table. The others are ancestors of
    /// neither the question nor the findings, so they sum to 1.
    pub fn relevant(&self, network: &Network, asked: &[NodeId]) -> Vec<bool> {
        let start = self.nodes().chain(asked.iter().copied());
        graph::reachable(network.nodes().len(), start, |node| self.acting_parents(network, node))
    }
}
