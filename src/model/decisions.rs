//! The decisions of a network: their order, and the networks that stand in for it once they are made.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;

use super::edit::even;
use super::{Cpd, Findings, KeyIndex, Kind, LinearGaussian, Network, NetworkNode, NodeId, graph};
use crate::text::names::NameIndex;

/// What a decision takes in each combination of the states of some nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub decision: NodeId,
    pub given: Vec<NodeId>,
    pub choices: Vec<usize>,
}

impl Rule {
    pub fn always(decision: NodeId, option: usize) -> Self {
        Self { decision, given: Vec::new(), choices: vec![option] }
    }

    pub fn choice(&self, network: &Network, state_of: impl Fn(NodeId) -> usize) -> usize {
        self.choices
            [self.given.iter().fold(0, |row, &node| row * network.node(node).states.len() + state_of(node))]
    }
}

impl NetworkNode {
    pub fn is_chance(&self) -> bool {
        matches!(self.kind, Kind::Chance(_))
    }
}

impl Network {
    /// In file order, as are the two below.
    pub fn chance_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().positions(NetworkNode::is_chance)
    }

    pub fn decisions(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().positions(NetworkNode::is_decision)
    }

    pub fn utilities(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().positions(|node| node.payoffs().is_some())
    }

    pub fn has_decisions(&self) -> bool {
        !self.is_discrete && self.decisions().next().is_some()
    }

    /// The decisions in the order that the arrows force, and whether they left a choice. The earliest in the file
    /// of those that are ready then goes first.
    pub fn decisions_in_order(&self) -> (Vec<NodeId>, bool) {
        let mut parents_left = self.nodes.iter().map(|node| node.parents.len()).collect_vec();
        let entry = |node: NodeId| Reverse((self.nodes[node].is_decision(), node));
        let mut ready: BinaryHeap<_> = parents_left.iter().positions(|&left| left == 0).map(entry).collect();
        let (mut order, mut is_assumed) = (Vec::new(), false);
        while let Some(Reverse((is_decision, node))) = ready.pop() {
            if is_decision {
                order.push(node);
                is_assumed |= !ready.is_empty();
            }
            for &child in self.children(node) {
                parents_left[child] -= 1;
                if parents_left[child] == 0 {
                    ready.push(entry(child));
                }
            }
        }
        (order, is_assumed)
    }

    /// The same network, in which each of these decisions is a chance node that keeps to its rule.
    pub fn following(&self, rules: &[Rule]) -> Self {
        let mut nodes = self.nodes.clone();
        for Rule { decision, given, choices } in rules {
            let options = 0..nodes[*decision].states.len();
            let row = |&choice| options.clone().map(move |option| f64::from(option == choice));
            nodes[*decision].set_table(given.clone(), choices.iter().flat_map(row).collect());
        }
        self.with_nodes(nodes)
    }

    /// The same network with other payoffs or probabilities, each run from an offset in its node's table.
    /// They must leave every row sound, and replace no row of zeros.
    pub fn with_numbers(&self, runs: impl IntoIterator<Item = (NodeId, usize, Vec<f64>)>) -> Self {
        let mut network = self.clone();
        for (node, start, numbers) in runs {
            let own = &mut network.nodes[node];
            if own.kind.gate().is_some() {
                own.set_table(own.parents.clone(), own.table().to_vec());
            }
            let NetworkNode { table, kind, .. } = own;
            let (Kind::Utility(written) | Kind::Chance(Cpd::Table(written))) = kind else { continue };
            for table in [table, written].into_iter().filter(|table| !table.is_empty()) {
                Arc::make_mut(table)[start..][..numbers.len()].copy_from_slice(&numbers);
            }
        }
        network
    }

    /// The same network, in which `roots` have a joint distribution in proportion to `weights`.
    pub fn with_joint(&self, roots: &[NodeId], weights: &[f64]) -> Self {
        let (mut nodes, mut weights) = (self.nodes.clone(), weights.to_vec());
        // By the chain rule, each is a child of those before it.
        for (at, &root) in roots.iter().enumerate().rev() {
            let states = nodes[root].states.len();
            let sums = weights.chunks(states).map(|row| row.iter().sum::<f64>()).collect_vec();
            let conditional = |(row, &sum): (&[f64], &f64)| {
                if sum > 0.0 { row.iter().map(|weight| weight / sum).collect() } else { even(states) }
            };
            let table = weights.chunks(states).zip(&sums).flat_map(conditional).collect();
            nodes[root].set_table(roots[..at].to_vec(), table);
            weights = sums;
        }
        self.with_nodes(nodes)
    }

    /// Like [`Self::following`], for a question about the chance nodes and `asked`. A decision or a utility that
    /// none of them depends on is left out: it keeps its id and its kind, and loses its edges.
    pub fn under_plan(&self, rules: &[Rule], findings: &Findings, asked: &[NodeId]) -> Self {
        let mut nodes = self.following(rules).nodes;
        let start = self.chance_nodes().chain(findings.nodes()).chain(asked.iter().copied());
        let is_needed = graph::reachable(nodes.len(), start, |node| &nodes[node].parents);
        for node in self.ids().filter(|&node| !is_needed[node]) {
            nodes[node] = self.nodes[node].clone();
            nodes[node].variable.parents.clear();
            if let Kind::Utility(payoffs) = &mut nodes[node].kind {
                *payoffs = vec![0.0].into();
            }
        }
        let is_planned = self.decisions().any(|node| is_needed[node] && !findings.is_settled(node));
        Self { is_planned, ..self.with_nodes(nodes) }
    }

    /// Whether answers about it take the best plan for granted, in a way that touches a chance node.
    pub fn follows_plan(&self, findings: &Findings) -> bool {
        let touches = |node: NodeId| {
            self.nodes[node]
                .parents
                .iter()
                .chain(self.children(node))
                .any(|&other| self.nodes[other].is_chance())
        };
        self.is_planned || self.decisions().any(|node| !findings.is_settled(node) && touches(node))
    }

    /// `nodes` and their parents, in order.
    pub fn with_parents(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let family = |node: NodeId| self.nodes[node].parents.iter().copied().chain([node]);
        nodes.into_iter().flat_map(family).sorted_unstable().dedup().collect()
    }

    /// A network of just `members`, which are in order, for inference alone. A member that `keeps_table` has its
    /// parents among them. Any other is a root whose distribution says nothing.
    pub fn part(&self, members: &[NodeId], keeps_table: impl Fn(NodeId) -> bool) -> Self {
        let member = |&id: &NodeId| {
            let mut node = self.nodes[id].clone();
            if keeps_table(id) {
                for parent in &mut node.variable.parents {
                    *parent = members.binary_search(parent).expect("its parents are members");
                }
            } else if node.states.is_empty() {
                let standard = LinearGaussian { intercept: 0.0, slopes: Vec::new(), variance: 1.0 };
                (node.variable.parents, node.kind) =
                    (Vec::new(), Cpd::Gaussian(vec![standard].into()).into());
            } else {
                node.set_table(Vec::new(), even(node.states.len()));
            }
            node
        };
        let nodes = members.iter().map(member).collect_vec();
        let parents = |node: NodeId| nodes[node].parents.iter().copied();
        Self {
            longer: None,
            name: None,
            description: None,
            scenarios: Vec::new(),
            keys: KeyIndex::default(),
            index: NameIndex::default(),
            order: graph::parents_first(nodes.len(), parents).expect("there is no cycle"),
            children: graph::children(nodes.len(), parents),
            rescaled: Vec::new(),
            with_zero_rows: Vec::new(),
            time: None,
            is_planned: false,
            has_numbers: self.has_numbers,
            is_discrete: nodes.iter().all(NetworkNode::has_table),
            nodes,
        }
    }
}
