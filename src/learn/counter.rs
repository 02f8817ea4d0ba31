//! Counts the families that each case shows in full, and gathers its gaps.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::layout::{Statistics, Structure};
use super::{LearnError, MAX_GAP_CELLS};
use crate::infer::Scatter;
use crate::model::{NodeId, Series, graph};

/// In a [`Gap`], the state of a node that was not seen.
pub(super) const UNOBSERVED: u32 = u32::MAX;
/// The state of a barren node: one with no observation at or below it. It sums to 1, and says nothing about any
/// CPT.
const BARREN: u32 = u32::MAX - 1;
const BLOCK_CASES: usize = 256;

/// Unobserved nodes that share families, and the other members of those families.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Gap {
    /// Each node with its state, by number. That of an observed Gaussian node is its place in `numbers`.
    pub cells: Box<[(u32, u32)]>,
    /// As bits.
    pub numbers: Box<[u64]>,
}

impl Gap {
    pub fn unobserved(&self) -> impl Iterator<Item = NodeId> {
        self.cells.iter().filter(|(_, state)| *state == UNOBSERVED).map(|&(node, _)| node as NodeId)
    }

    /// `None` if `node` is no member.
    pub fn state(&self, node: NodeId) -> Option<u32> {
        let at = self.cells.binary_search_by_key(&node, |&(member, _)| member as NodeId).ok()?;
        Some(self.cells[at].1)
    }

    /// The numbers of Gaussian `nodes`, if they were all seen.
    pub fn numbers_of(&self, nodes: &[NodeId]) -> Option<SmallVec<[f64; 2]>> {
        nodes
            .iter()
            .map(|&node| Some(f64::from_bits(*self.numbers.get(self.state(node)? as usize)?)))
            .collect()
    }
}

/// How many cases there were, and how many observed each node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseTotals {
    /// The cases with anything in them, each counted by its weight.
    pub cases: f64,
    /// The rows with nothing in them.
    pub blank: u64,
    /// For each node, the cases that show it.
    pub by_node: Vec<f64>,
    /// How many series the cases are the steps of. There are none unless the model repeats.
    pub series: usize,
}

/// The sufficient statistics of the cases.
pub(super) struct CaseCounts {
    /// Of the families that were seen in full.
    pub whole: Statistics,
    /// For each Gaussian node, the numbers in its column.
    pub columns: Vec<Scatter>,
    /// The least weight of a case, if that is below 1.
    pub lightest: f64,
    /// With how many cases have each, in an order that does not depend on how the cases were shared out.
    pub gaps: Vec<(Gap, f64)>,
    /// Every series with its weight, if any of them has a gap.
    pub series: Vec<(Series, f64)>,
    /// -ln P(decisions), under the even odds that stand in for them.
    pub of_decisions: f64,
    /// For each of [`Structure::gates`], the log likelihood of the cases that show its whole family.
    pub of_gates: Vec<f64>,
}

/// A scatter that takes its cases a block at a time.
#[derive(Clone, Default)]
struct Blocks {
    scatter: Scatter,
    /// The values of each case that waits, and its weight.
    held: Vec<f64>,
    size: usize,
}

impl Blocks {
    fn add(&mut self, values: impl ExactSizeIterator<Item = f64>, weight: f64) {
        self.size = values.len();
        self.held.extend(values);
        self.held.push(weight);
        if self.held.len() >= BLOCK_CASES * (self.size + 1) {
            self.scatter.add_block(&self.held, self.size);
            self.held.clear();
        }
    }

    fn finish(mut self) -> Scatter {
        for case in self.held.chunks(self.size + 1) {
            self.scatter.add(&case[..self.size], case[self.size]);
        }
        self.scatter
    }
}

#[derive(Clone)]
pub struct Counter<'a> {
    structure: &'a Structure,
    /// As in [`Statistics`], for the families that were seen in full.
    counts: Vec<f64>,
    scatters: Vec<Vec<Blocks>>,
    columns: Vec<Blocks>,
    lightest: f64,
    gaps: FxHashMap<Gap, f64>,
    gap_cells: usize,
    series: Vec<(Series, f64)>,
    seen: CaseTotals,
    of_gates: Vec<f64>,
    /// The case in hand. A Gaussian node that it shows is in state 0.
    states: Vec<u32>,
    numbers: Vec<f64>,
    /// Whether the case in hand has accounted for each node's family.
    done: Vec<bool>,
    /// The entry of each table that the case in hand falls on.
    entries: Vec<usize>,
}

impl<'a> Counter<'a> {
    pub fn new(structure: &'a Structure) -> Self {
        let (nodes, slice) = (structure.network.nodes().len(), structure.slice().len());
        let Statistics { counts, scatters } = Statistics::new(structure);
        Self {
            structure,
            counts,
            scatters: scatters.iter().map(|rows| vec![Blocks::default(); rows.len()]).collect(),
            columns: vec![Blocks::default(); slice],
            lightest: 1.0,
            gaps: FxHashMap::default(),
            gap_cells: 0,
            series: Vec::new(),
            seen: CaseTotals { by_node: vec![0.0; slice], ..CaseTotals::default() },
            of_gates: vec![0.0; structure.gates.len()],
            states: vec![BARREN; nodes],
            numbers: vec![0.0; nodes],
            done: vec![false; nodes],
            entries: Vec::new(),
        }
    }

    /// Those so far, each counted by its weight.
    pub fn cases(&self) -> f64 {
        self.seen.cases
    }

    /// Adds a case `weight` times. It is given as the discrete nodes that it shows, and the Gaussian ones.
    pub fn add(
        &mut self,
        states: impl Iterator<Item = (NodeId, usize)>,
        readings: impl Iterator<Item = (NodeId, f64)>,
        weight: f64,
    ) -> Result<(), LearnError> {
        if weight == 0.0 {
            return Ok(());
        }
        self.states.fill(BARREN);
        let mut shown = 0;
        for (node, state) in states {
            self.states[node] = state as u32;
            self.seen.by_node[node] += weight;
            shown += 1;
        }
        let discrete = shown;
        for (node, number) in readings {
            (self.states[node], self.numbers[node]) = (0, number);
            self.seen.by_node[node] += weight;
            self.columns[node].add([number].into_iter(), weight);
            shown += 1;
        }
        if shown == 0 {
            self.seen.blank += 1;
            return Ok(());
        }
        self.seen.cases += weight;
        self.lightest = self.lightest.min(weight);
        if discrete == self.states.len() {
            self.count_complete(weight);
        } else if shown == self.states.len() {
            self.structure.network.ids().for_each(|node| self.count(node, weight));
        } else {
            self.add_incomplete(weight)?;
        }
        for (log, &gate) in self.of_gates.iter_mut().zip(&self.structure.gates) {
            if self.structure.family(gate).iter().all(|&(member, _)| self.states[member] < BARREN) {
                let row = self.structure.network.row_given(gate, |parent| self.states[parent] as usize);
                *log += weight * row[self.states[gate] as usize].ln();
            }
        }
        Ok(())
    }

    /// Adds all the series that there are, each with its weight. Only EM can use those with gaps, so it is given them.
    pub fn add_series(&mut self, mut all: Vec<(Series, f64)>) -> Result<(), LearnError> {
        let structure = self.structure;
        let time = structure.network.time().expect("the model repeats");
        let is_shown = |series: &Series| (0..series.steps).any(|step| !series.at(step).is_empty());
        all.retain(|(series, weight)| *weight > 0.0 && is_shown(series));
        drop_undecided(structure, &mut all);
        let has_column = structure
            .slice()
            .map(|node| all.first().is_some_and(|(series, _)| series.nodes().contains(&node)))
            .collect_vec();
        let (mut has_gaps, mut open) = (false, None);
        for &(ref series, weight) in &all {
            self.seen.series += 1;
            self.seen.cases += weight * series.steps as f64;
            self.lightest = self.lightest.min(weight);
            self.states.fill(BARREN);
            for step in 0..series.steps {
                self.show_step(series, step, weight);
                for node in if step == 0 { time.slice() } else { time.slice().end..self.states.len() } {
                    let family = structure.family(node).iter().map(|&(member, _)| member);
                    let unseen =
                        family.filter(|&member| self.states[member] == BARREN).collect::<SmallVec<[_; 8]>>();
                    let is_open = |&&member: &&NodeId| {
                        member != node
                            && structure.is_decision[member]
                            && has_column[structure.origin(member)]
                    };
                    let decision = unseen.iter().find(is_open);
                    open = open.or(decision.map(|&own| (own, step.max(1) - 1 + time.origin(own).1)));
                    has_gaps |= !unseen.contains(&node)
                        && unseen.iter().any(|&member| !structure.is_decision[member]);
                    if unseen.is_empty() {
                        self.count(node, weight);
                    }
                }
            }
        }
        match open.filter(|_| has_gaps) {
            Some((node, step)) => Err(LearnError::OpenDecision { name: structure.name(node).into(), step }),
            None => {
                self.series = if has_gaps { all } else { Vec::new() };
                Ok(())
            }
        }
    }

    /// Makes `step` the case in hand, with the step before it in the nodes of step 0.
    fn show_step(&mut self, series: &Series, step: usize, weight: f64) {
        let time = self.structure.network.time().expect("the model repeats");
        for &(node, ref column) in &series.columns {
            let (here, finding) =
                (time.at(node, step.min(1)), column.at(if time.is_static(node) { 0 } else { step }));
            if step > 1 {
                (self.states[node], self.numbers[node]) = (self.states[here], self.numbers[here]);
            }
            self.states[here] = BARREN;
            let Some(finding) = finding else { continue };
            self.seen.by_node[node] += weight;
            self.states[here] = finding.state().unwrap_or(0) as u32;
            if let Some(number) = finding.value() {
                self.numbers[here] = number;
                self.columns[node].add([number].into_iter(), weight);
            }
        }
    }

    /// As [`Self::count`] for every node of a discrete network, in flat loops, which take half the time.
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
        let (structure, holder) = (self.structure, self.structure.holder(node));
        let steps =
            structure.family(node).iter().map(|&(member, stride)| self.states[member] as usize * stride);
        let entry = structure.table(holder).start + steps.sum::<usize>();
        self.counts[entry] += weight;
        if structure.is_gaussian(node) {
            let numbers = structure.numeric_family(node).iter().map(|&member| self.numbers[member]);
            self.scatters[holder][structure.row_of(holder, entry)].add(numbers, weight);
        }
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
                // A decision has no odds to fill it in by. The other factors of the likelihood stand without its gap.
                if !gap.unobserved().any(|node| self.structure.is_decision[node]) {
                    self.add_gap(gap, weight)?;
                }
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
        let mut numbers = Vec::new();
        for (node, state) in members.iter_mut().filter(|(_, state)| *state == 0) {
            if self.structure.is_gaussian(*node as NodeId) {
                *state = numbers.len() as u32;
                numbers.push(self.numbers[*node as NodeId].to_bits());
            }
        }
        Gap { cells: members.into(), numbers: numbers.into() }
    }

    fn add_gap(&mut self, gap: Gap, cases: f64) -> Result<(), LearnError> {
        let cells = gap.cells.len() + gap.numbers.len();
        *self.gaps.entry(gap).or_insert_with(|| {
            self.gap_cells += cells;
            0.0
        }) += cases;
        if self.gap_cells > MAX_GAP_CELLS { Err(LearnError::TooManyGaps) } else { Ok(()) }
    }

    /// Takes in the cases that another counter for the same structure was given.
    pub fn merge(&mut self, other: Self) -> Result<(), LearnError> {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        let own = self.scatters.iter_mut().flatten().chain(&mut self.columns);
        for (own, more) in own.zip(other.scatters.into_iter().flatten().chain(other.columns)) {
            own.scatter.merge(&more.finish(), 1.0);
        }
        self.of_gates.iter_mut().zip(other.of_gates).for_each(|(log, more)| *log += more);
        self.lightest = self.lightest.min(other.lightest);
        self.seen.by_node.iter_mut().zip(other.seen.by_node).for_each(|(total, more)| *total += more);
        self.seen.cases += other.seen.cases;
        self.seen.blank += other.seen.blank;
        other.gaps.into_iter().try_for_each(|(gap, cases)| self.add_gap(gap, cases))
    }

    pub(super) fn finish(self) -> (&'a Structure, CaseCounts, CaseTotals) {
        let Self { structure, counts, lightest, series, of_gates, .. } = self;
        let finished = |all: Vec<Blocks>| all.into_iter().map(Blocks::finish).collect_vec();
        let (columns, scatters) = (finished(self.columns), self.scatters.into_iter().map(finished).collect());
        let mut whole = Statistics { counts, scatters };
        let mut of_decisions = 0.0;
        for decision in structure.is_decision.iter().positions(|&is| is) {
            let cases: f64 = whole.counts[structure.table(decision)].iter_mut().map(std::mem::take).sum();
            of_decisions += cases * (structure.states(decision) as f64).ln();
        }
        let mut gaps = self.gaps.into_iter().sorted_unstable_by(|a, b| a.0.cmp(&b.0)).collect_vec();
        if !structure.network.is_discrete() {
            let patterns = gaps.chunk_by(|a, b| a.0.cells == b.0.cells);
            gaps = patterns.flat_map(|alike| condensed(structure, alike)).collect();
        }
        (structure, CaseCounts { whole, columns, lightest, gaps, series, of_decisions, of_gates }, self.seen)
    }
}

/// Takes out the columns of all that depends on a decision which no series shows. The rest is distributed as it was.
fn drop_undecided(structure: &Structure, all: &mut [(Series, f64)]) {
    let is_shown = |node| {
        let mut columns =
            all.iter().flat_map(|(series, _)| series.columns.iter().map(move |own| (series.steps, own)));
        columns.any(|(steps, (own, column))| *own == node && (0..steps).any(|step| column.at(step).is_some()))
    };
    let open = structure.slice().filter(|&node| structure.is_decision[node] && !is_shown(node)).collect_vec();
    let parents = structure.parents_in_time();
    let children = graph::children(parents.len(), |node| parents[node].iter().copied());
    let depends = graph::reachable(parents.len(), open, |node| &children[node]);
    all.iter_mut().for_each(|(series, _)| series.columns.retain(|&(node, _)| !depends[node]));
}

/// Stands for gaps that are `alike` but for their numbers. If only Gaussian nodes are missing, all that EM computes is
/// quadratic in those numbers, so a few cases with their mean and covariance give the same result.
fn condensed(structure: &Structure, alike: &[(Gap, f64)]) -> Vec<(Gap, f64)> {
    let (pattern, mut scatter) = (&alike[0].0, Scatter::default());
    let points = 2 * pattern.numbers.len();
    if points == 0 || alike.len() <= points || pattern.unobserved().any(|node| structure.states(node) > 1) {
        return alike.to_vec();
    }
    for (gap, cases) in alike {
        scatter.add(&gap.numbers.iter().copied().map(f64::from_bits).collect_vec(), *cases);
    }
    let gap =
        |point: Vec<f64>| Gap { numbers: point.into_iter().map(f64::to_bits).collect(), ..pattern.clone() };
    scatter.sigma_points().into_iter().map(|point| (gap(point), scatter.cases() / points as f64)).collect()
}
