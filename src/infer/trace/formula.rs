//! A question written out as a sum of products: P(query, findings) = Σ over the hidden nodes of Π factors.

use std::sync::Arc;

use super::Scaled;
use crate::model::{Findings, Network, NodeId};

/// One factor of the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitialFactor {
    /// P(node | parents).
    Table(NodeId),
    /// The weight that the findings give to each state of the node.
    Likelihood(NodeId),
}

impl InitialFactor {
    pub fn node(self) -> NodeId {
        let (Self::Table(node) | Self::Likelihood(node)) = self;
        node
    }
}

#[derive(Debug)]
pub struct Formula {
    network: Arc<Network>,
    findings: Findings,
    query: Option<NodeId>,
    fixed: Vec<Option<usize>>,
    hidden: Vec<NodeId>,
    left_out: Vec<NodeId>,
    factors: Vec<InitialFactor>,
}

impl Formula {
    /// With no query, the formula is that of P(findings). It sums over the nodes of `kept` even if they are barren.
    pub fn new(network: Arc<Network>, findings: Findings, query: Option<NodeId>, kept: &[NodeId]) -> Self {
        let asked: Vec<_> =
            kept.iter().copied().filter(|&node| network.node(node).has_table()).chain(query).collect();
        let needed = findings.relevant(&network, &asked);
        let mut fixed = vec![None; needed.len()];
        // The query keeps all its states even when it is observed: its finding is then a likelihood.
        for (node, finding) in findings.iter().filter(|(node, _)| Some(*node) != query) {
            fixed[node] = finding.state();
        }
        let factors_of = |&node: &NodeId| {
            let weighed =
                findings.get(node).is_some_and(|finding| finding.soft.is_some() || fixed[node].is_none());
            let table = (needed[node] && !findings.is_forced(node)).then_some(InitialFactor::Table(node));
            table.into_iter().chain(weighed.then_some(InitialFactor::Likelihood(node)))
        };
        let factors = network.parents_first().iter().flat_map(factors_of).collect();
        let free = network.chance_nodes().filter(|&node| fixed[node].is_none() && Some(node) != query);
        let (hidden, left_out) = free.partition(|&node| needed[node]);
        Self { network, findings, query, fixed, hidden, left_out, factors }
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn query(&self) -> Option<NodeId> {
        self.query
    }

    /// The one state that `node` has throughout the sum.
    pub fn fixed(&self, node: NodeId) -> Option<usize> {
        self.fixed[node]
    }

    /// The nodes that are summed over, in file order.
    pub fn hidden(&self) -> &[NodeId] {
        &self.hidden
    }

    /// The hidden nodes and the query: all that a term can vary.
    pub(super) fn free(&self) -> Vec<NodeId> {
        [self.hidden(), self.query.as_slice()].concat()
    }

    /// The nodes that are barren: ancestors of neither the query nor a finding, so that their CPTs sum to 1.
    pub fn left_out(&self) -> &[NodeId] {
        &self.left_out
    }

    /// Parents come before their children.
    pub fn initial_factors(&self) -> &[InitialFactor] {
        &self.factors
    }

    /// How many sums are worked side by side: one for each state of the query, or else just one.
    pub fn columns(&self) -> usize {
        self.query.map_or(1, |query| self.states(query))
    }

    /// The nodes that choose the row of `factor`. Its own node chooses the number in that row.
    pub fn conditions(&self, factor: InitialFactor) -> &[NodeId] {
        match factor {
            InitialFactor::Table(node) => &self.network.node(node).parents,
            InitialFactor::Likelihood(_) => &[],
        }
    }

    pub fn rows(&self, factor: InitialFactor) -> usize {
        self.network.combinations(self.conditions(factor)).count()
    }

    /// The nodes that `factor` depends on, slowest first.
    pub fn scope(&self, factor: InitialFactor) -> impl Iterator<Item = NodeId> + Clone {
        self.conditions(factor).iter().copied().chain([factor.node()])
    }

    /// The number in one cell of `factor`, counted along its [`Self::scope`].
    pub fn entry(&self, factor: InitialFactor, cell: usize) -> Scaled {
        Scaled::new(match factor {
            InitialFactor::Table(node) => self.network.node(node).written()[cell],
            InitialFactor::Likelihood(node) => {
                self.findings.get(node).map_or(1.0, |finding| finding.weight(cell))
            }
        })
    }

    pub(super) fn states(&self, node: NodeId) -> usize {
        self.network.node(node).states.len()
    }

    /// How many combinations of states `nodes` have.
    pub(super) fn size(&self, nodes: &[NodeId]) -> Scaled {
        nodes.iter().map(|&node| Scaled::from(self.states(node))).product()
    }

    /// The position of one combination of the states of `scope`.
    pub(super) fn cell(&self, scope: impl Iterator<Item = NodeId>, state: impl Fn(NodeId) -> usize) -> usize {
        scope.fold(0, |cell, node| cell * self.states(node) + state(node))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub multiplications: Scaled,
    /// The cells of the largest factor made.
    pub largest: Scaled,
}

/// P(state, findings) for each column of a formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals(pub Vec<Scaled>);

impl Totals {
    /// P(findings).
    pub fn evidence(&self) -> Scaled {
        self.0.iter().copied().sum()
    }

    pub fn posterior(&self) -> Vec<Scaled> {
        let evidence = self.evidence();
        self.0.iter().map(|&sum| sum / evidence).collect()
    }
}
