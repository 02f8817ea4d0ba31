//! The shape of what is learned: every table, end to end in one list of numbers.

use std::ops::Range;

use itertools::Itertools;
use rand::prelude::*;

use crate::network::{Draft, Network, NetworkError, NodeId, Table, check_row};

pub struct Structure {
    /// With the tables that the draft had where they were sound, and even ones elsewhere.
    pub(super) network: Network,
    /// Where each table starts, and where the last ends.
    pub(super) starts: Vec<usize>,
    /// For each node, itself and its parents, with how far a state of each moves an entry in its table.
    families: Vec<Box<[(NodeId, usize)]>>,
    /// The same for all parents in one list, as child, parent and stride.
    pub(super) edges: Vec<(NodeId, NodeId, usize)>,
}

impl Structure {
    /// The draft's tables may be absent or wrong.
    pub fn new(draft: &Draft) -> Result<Self, NetworkError> {
        draft.check_structure()?;
        let mut sound = draft.clone();
        for (id, node) in sound.nodes.iter_mut().enumerate() {
            let states = node.states.len();
            let given =
                draft.numbers(id).ok().filter(|table| table.chunks(states).all(|row| check_row(row).is_ok()));
            let even = || vec![1.0 / states as f64; draft.rows(id).count() * states].into();
            node.table = given.map_or_else(even, Table::Full);
        }
        let network = sound.validate()?;
        let family = |node: NodeId| {
            let members = network.node(node).parents.iter().copied().chain([node]).rev();
            let with_stride = |stride: &mut usize, member: NodeId| {
                Some((member, std::mem::replace(stride, *stride * network.node(member).states.len())))
            };
            members.scan(1, with_stride).collect()
        };
        let mut starts = vec![0];
        network.ids().for_each(|node| starts.push(starts[node] + network.node(node).table().len()));
        let families: Vec<Box<[_]>> = network.ids().map(family).collect();
        let edges_into =
            |child: NodeId| families[child][1..].iter().map(move |&(parent, stride)| (child, parent, stride));
        Ok(Self { edges: network.ids().flat_map(edges_into).collect(), families, starts, network })
    }

    pub(super) fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub(super) fn table(&self, node: NodeId) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    pub(super) fn family(&self, node: NodeId) -> &[(NodeId, usize)] {
        &self.families[node]
    }

    pub(super) fn states(&self, node: NodeId) -> usize {
        self.network.node(node).states.len()
    }

    pub(super) fn split<'a>(&'a self, all: &'a [f64]) -> impl Iterator<Item = Vec<f64>> + 'a {
        self.network.ids().map(|node| all[self.table(node)].to_vec())
    }

    /// Each row of `counts`, with `prior` added to every cell, as a distribution. An empty row is even.
    pub(super) fn normalised(&self, counts: &[f64], prior: f64) -> Vec<f64> {
        let rows = self.network.ids().flat_map(|node| counts[self.table(node)].chunks(self.states(node)));
        let shares = rows.flat_map(|row| {
            let total = row.iter().sum::<f64>() + prior * row.len() as f64;
            row.iter()
                .map(move |count| if total > 0.0 { (count + prior) / total } else { 1.0 / row.len() as f64 })
        });
        shares.collect()
    }

    /// Where EM starts: the families seen whole, and one imagined case for each cell, so that nothing is 0.
    ///
    /// Only the draft's own tables can say what the states of a node that is never seen mean, so the imagined
    /// cases of its families follow them. They are also jittered, since EM never tells apart states that start
    /// alike.
    pub(super) fn start(&self, whole_counts: &[f64], seen_by_node: &[u64]) -> Vec<f64> {
        let mut rng = StdRng::seed_from_u64(0);
        let mut counts = whole_counts.iter().map(|count| count + 1.0).collect_vec();
        let has_hidden =
            |&node: &NodeId| self.family(node).iter().any(|&(member, _)| seen_by_node[member] == 0);
        for node in self.network.ids().filter(has_hidden) {
            let floor = 0.05 / self.states(node) as f64;
            for (count, given) in counts[self.table(node)].iter_mut().zip(self.network.node(node).table()) {
                *count = (given + floor) * rng.random_range(0.8..1.2);
            }
        }
        self.normalised(&counts, 0.0)
    }

    pub(super) fn with_tables(&self, all: &[f64]) -> Network {
        let mut draft = self.network.to_draft();
        draft.nodes.iter_mut().zip(self.split(all)).for_each(|(node, table)| node.table = table.into());
        draft.validate().expect("the structure was validated, and every row is normalised")
    }
}
