//! Counts the cases into one list of numbers, in which every CPT that is learned stands end to end.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{LearnError, MAX_GAP_CELLS};
use crate::model::{Model, Network, NetworkError, NodeId, Variable};

/// In a [`Gap`], the state of a node that was not seen.
pub(super) const UNOBSERVED: u32 = u32::MAX;
/// The state of a barren node: one with no observation at or below it. It sums to 1, and says nothing about any
/// CPT.
const BARREN: u32 = u32::MAX - 1;

/// Unobserved nodes that share families, and the other members of those families: each with its state, by number.
pub(super) type Gap = Box<[(u32, u32)]>;

/// How many cases there were, and how many observed each node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseTotals {
    /// The cases with anything in them, each counted by its weight.
    pub cases: f64,
    /// The rows with nothing in them.
    pub blank: u64,
    /// For each node, the cases that show it.
    pub by_node: Vec<f64>,
}

/// The sufficient statistics of the cases.
pub(super) struct CaseCounts {
    pub observed_counts: Vec<f64>,
    /// With how many cases have each, in an order that does not depend on how the cases were shared out.
    pub gaps: Vec<(Gap, f64)>,
}

pub struct Counter<'a> {
    structure: &'a Structure,
    counts: Vec<f64>,
    gaps: FxHashMap<Gap, f64>,
    gap_cells: usize,
    seen: CaseTotals,
    /// The case in hand.
    states: Vec<u32>,
    /// Whether the case in hand has accounted for each node's family.
    done: Vec<bool>,
    /// The entry of each table that the case in hand falls on.
    entries: Vec<usize>,
}

impl<'a> Counter<'a> {
    pub fn new(structure: &'a Structure) -> Self {
        let nodes = structure.network.nodes().len();
        Self {
            structure,
            counts: vec![0.0; structure.entries()],
            gaps: FxHashMap::default(),
            gap_cells: 0,
            seen: CaseTotals { by_node: vec![0.0; nodes], ..CaseTotals::default() },
            states: vec![BARREN; nodes],
            done: vec![false; nodes],
            entries: Vec::new(),
        }
    }

    /// Adds a case, given as each node that it shows with that node's state, `weight` times.
    pub fn add(
        &mut self,
        case: impl Iterator<Item = (NodeId, usize)>,
        weight: f64,
    ) -> Result<(), LearnError> {
        if weight == 0.0 {
            return Ok(());
        }
        self.states.fill(BARREN);
        let mut shown = 0;
        for (node, state) in case {
            self.states[node] = state as u32;
            self.seen.by_node[node] += weight;
            shown += 1;
        }
        if shown == 0 {
            self.seen.blank += 1;
            return Ok(());
        }
        self.seen.cases += weight;
        if shown < self.states.len() {
            return self.add_incomplete(weight);
        }
        self.count_complete(weight);
        Ok(())
    }

    /// As [`Self::count`] for every node, in flat loops, which take half the time.
    fn count_complete(&mut self, weight: f64) {
        let own =
            self.structure.starts.iter().zip(&self.states).map(|(start, &state)| start + state as usize);
        self.entries.clear();
        self.entries.extend(own);
        for &(child, parent, stride) in &self.structure.edges {
            self.entries[child] += self.states[parent] as usize * stride;
        }
        self.entries.iter().for_each(|&entry| self.counts[entry] += weight);
    }

    fn count(&mut self, node: NodeId, weight: f64) {
        let steps =
            self.structure.family(node).iter().map(|&(member, stride)| self.states[member] as usize * stride);
        self.counts[self.structure.table(node).start + steps.sum::<usize>()] += weight;
    }

    fn add_incomplete(&mut self, weight: f64) -> Result<(), LearnError> {
        let network = &self.structure.network;
        for &node in network.parents_first().iter().rev() {
            self.done[node] = self.states[node] == BARREN;
            for &parent in network.node(node).parents.iter().filter(|_| !self.done[node]) {
                if self.states[parent] == BARREN {
                    self.states[parent] = UNOBSERVED;
                }
            }
        }
        for node in network.ids() {
            if self.states[node] == UNOBSERVED && !self.done[node] {
                let gap = self.gap_around(node);
                self.add_gap(gap, weight)?;
            }
        }
        for node in network.ids() {
            if !self.done[node] {
                self.count(node, weight);
            }
        }
        Ok(())
    }

    fn gap_around(&mut self, start: NodeId) -> Gap {
        let (mut members, mut waiting) = (Vec::with_capacity(16), vec![start]);
        while let Some(node) = waiting.pop() {
            if std::mem::replace(&mut self.done[node], true) {
                continue;
            }
            if self.states[node] == UNOBSERVED {
                waiting.extend(self.structure.network.children(node));
            }
            for &(member, _) in self.structure.family(node) {
                members.push((member as u32, self.states[member]));
                waiting.extend((self.states[member] == UNOBSERVED).then_some(member));
            }
        }
        members.sort_unstable();
        members.dedup();
        members.into()
    }

    fn add_gap(&mut self, gap: Gap, cases: f64) -> Result<(), LearnError> {
        let cells = gap.len();
        *self.gaps.entry(gap).or_insert_with(|| {
            self.gap_cells += cells;
            0.0
        }) += cases;
        if self.gap_cells > MAX_GAP_CELLS { Err(LearnError::TooManyGaps) } else { Ok(()) }
    }

    /// Takes in the cases that another counter for the same structure was given.
    pub fn merge(&mut self, other: Self) -> Result<(), LearnError> {
        let totals = self.counts.iter_mut().chain(&mut self.seen.by_node);
        totals.zip(other.counts.iter().chain(&other.seen.by_node)).for_each(|(total, more)| *total += more);
        self.seen.cases += other.seen.cases;
        self.seen.blank += other.seen.blank;
        other.gaps.into_iter().try_for_each(|(gap, cases)| self.add_gap(gap, cases))
    }

    pub(super) fn finish(self) -> (&'a Structure, CaseCounts, CaseTotals) {
        let gaps = self.gaps.into_iter().sorted_unstable_by(|a, b| a.0.cmp(&b.0)).collect();
        (self.structure, CaseCounts { observed_counts: self.counts, gaps }, self.seen)
    }
}

pub struct Structure {
    /// With the tables as they were given, which may be absent or wrong.
    pub(super) model: Model,
    /// With even tables.
    pub(super) network: Network,
    /// Where each table starts, and where the last ends.
    pub(super) starts: Vec<usize>,
    /// For each node, itself and its parents, with how far a state of each moves an entry in its table.
    families: Vec<Box<[(NodeId, usize)]>>,
    /// The same for all parents in one list, as child, parent and stride.
    pub(super) edges: Vec<(NodeId, NodeId, usize)>,
}

impl Structure {
    /// The model's tables may be absent or wrong.
    pub fn new(model: &Model) -> Result<Self, NetworkError> {
        model.check_structure()?;
        let mut even = model.clone();
        for node in even.nodes.iter_mut() {
            let states = node.states().len();
            node.kind = vec![1.0 / states as f64; model.rows(node.key).count() * states].into();
        }
        let network = even.compile()?;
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
        let edges = network.ids().flat_map(edges_into).collect();
        Ok(Self { model: model.clone(), network, starts, families, edges })
    }

    /// The variables that cases are matched against, by [`NodeId`].
    pub fn variables(&self) -> Vec<&Variable> {
        self.network.nodes().iter().map(|node| &**node).collect()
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

    /// The entries of each row of a node's table.
    pub(super) fn rows(&self, node: NodeId) -> impl Iterator<Item = Range<usize>> + use<> {
        let states = self.states(node);
        self.table(node).step_by(states).map(move |start| start..start + states)
    }

    /// The node whose table holds `entry`.
    pub(super) fn owner(&self, entry: usize) -> NodeId {
        self.starts.partition_point(|&start| start <= entry) - 1
    }

    /// `node` and its children: the nodes whose tables it is a part of.
    pub(super) fn with_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        [node].into_iter().chain(self.network.children(node).iter().copied())
    }

    /// The entries of `owner`'s table in which `member`, one of its family, is in `state`.
    pub(super) fn slice(
        &self,
        owner: NodeId,
        member: NodeId,
        state: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        let stride = self.family(owner).iter().find(|found| found.0 == member).map_or(1, |found| found.1);
        let blocks = self.table(owner).step_by(stride * self.states(member));
        blocks.flat_map(move |block| block + state * stride..block + (state + 1) * stride)
    }

    pub(super) fn with_tables(&self, all: &[f64]) -> Result<Network, NetworkError> {
        let mut model = self.network.to_model();
        for id in self.network.ids() {
            model.nodes[self.network.key(id)].kind = all[self.table(id)].to_vec().into();
        }
        model.compile()
    }
}
