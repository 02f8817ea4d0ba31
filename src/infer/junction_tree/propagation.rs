//! Computes the messages of a schedule, rescaling them so that no number leaves the range of its type, and reads
//! out the posteriors or the MAP assignment.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::clique_tree::{Rank, Variables, union};
use super::factor_graph::{FactorGraph, InitialPotential, QueryKind};
use super::schedule::{MessageId, MessageSource, Schedule};
use crate::infer::InferError;
use crate::infer::factor::{
    self, Axes, ExponentRange, LogFactor, Odometer, Scalar, Scaled, Scratch, StridedAxis, normalised,
};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// A schedule with its numbers.
pub struct Propagation<'a, W> {
    graph: &'a FactorGraph<'a>,
    schedule: &'a Schedule,
    places: &'a [Range<usize>],
    block: &'a mut [W],
    /// For each message, its exponent range and the power of two that its entries have been multiplied by.
    scales: Vec<(ExponentRange, i64)>,
}

impl<'a, W: Scalar> Propagation<'a, W> {
    pub fn new(
        graph: &'a FactorGraph,
        schedule: &'a Schedule,
        places: &'a [Range<usize>],
        block: &'a mut [W],
    ) -> Self {
        Self { graph, schedule, places, block, scales: Vec::with_capacity(places.len()) }
    }

    /// Computes every message. `ranges` has the exponent range of each node's CPT.
    /// `false` if some message's entries lie too far apart for this type of number.
    pub fn compute(
        &mut self,
        ranges: &[ExponentRange],
        scratch: &mut Scratch<W>,
        progress: &Progress,
    ) -> Result<bool, Cancelled> {
        let mut reduction = Reduction::new(self.graph, &self.schedule.variables);
        for (id, message) in self.schedule.messages.iter().enumerate() {
            let scale = match message.source {
                MessageSource::One => {
                    self.block[self.places[id].start] = W::new(1.0);
                    (ExponentRange::default(), 0)
                }
                MessageSource::Load(potential) => {
                    let Some(range) = self.load(id, potential, ranges, &mut reduction) else {
                        return Ok(false);
                    };
                    (range, 0)
                }
                MessageSource::Contract { factors, maximise, products } => {
                    let Some(scale) = self.scale_for(factors, products / message.entries) else {
                        return Ok(false);
                    };
                    self.multiply(id, factors, maximise, scratch, progress)?;
                    scale
                }
            };
            self.scales.push(scale);
        }
        Ok(true)
    }

    fn values(&self, message: MessageId) -> &[W] {
        &self.block[self.places[message].clone()]
    }

    /// The probability of the findings, or of the likeliest states with them.
    fn total(&self) -> Scaled {
        let value = |&message: &MessageId| self.values(message)[0].widen().shifted(-self.scales[message].1);
        self.schedule.totals.iter().map(value).product()
    }

    /// `None` if the potential's entries lie too far apart for this type of number.
    fn load(
        &mut self,
        id: MessageId,
        potential: InitialPotential,
        ranges: &[ExponentRange],
        reduction: &mut Reduction,
    ) -> Option<ExponentRange> {
        reduction.select(self.graph.scope_of(potential), &self.schedule.messages[id].scope);
        let values = &mut self.block[self.places[id].clone()];
        let (numbers, range) = match potential {
            InitialPotential::Cpt(node) => (self.graph.network.node(node).table(), ranges[node]),
            InitialPotential::Likelihood(node) => {
                let finding = self.graph.findings.get(node);
                let weights = finding.and_then(|finding| finding.soft.as_deref()).unwrap_or_default();
                (weights, ExponentRange::of(weights))
            }
            InitialPotential::Factor(index) => {
                let weights = &self.graph.factors[index].weights;
                reduction.gather(weights, values, W::narrow);
                return Some(ExponentRange::of(weights)).filter(|range| !W::BOUNDED || range.fits_doubles());
            }
            InitialPotential::Probe(_) => {
                unreachable!("a probe's message is all ones, so it is never loaded")
            }
        };
        reduction.gather(numbers, values, W::new);
        Some(range)
    }

    /// The scale of a sum of `terms` products of `factors`, which are rescaled first if they need it.
    fn scale_for(&mut self, [a, b]: [MessageId; 2], terms: f64) -> Option<(ExponentRange, i64)> {
        if !W::BOUNDED {
            return Some(Default::default());
        }
        let product = |scales: &[(ExponentRange, i64)]| {
            Some((scales[a].0.of_products(scales[b].0, terms)?, scales[a].1 + scales[b].1))
        };
        if let Some(scale) = product(&self.scales) {
            return Some(scale);
        }
        for factor in [a, b] {
            let (range, shift) = ExponentRange::centre(&mut self.block[self.places[factor].clone()]);
            self.scales[factor] = (range, self.scales[factor].1 + shift);
        }
        product(&self.scales)
    }

    fn multiply(
        &mut self,
        id: MessageId,
        factors: [MessageId; 2],
        maximise: bool,
        scratch: &mut Scratch<W>,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let axes = axes(self.schedule, self.places, id, factors);
        let place = &self.places[id];
        let (before, rest) = self.block.split_at_mut(place.start);
        let (out, after) = rest.split_at_mut(place.len());
        let [a, b] = factors.map(|factor| match self.places[factor].clone() {
            Range { start, end } if start < place.start => &before[start..end],
            Range { start, end } => &after[start - place.end..end - place.end],
        });
        let multiply = if maximise { factor::multiply::<W, true> } else { factor::multiply::<W, false> };
        multiply(axes, out, [a, b], scratch, progress)
    }
}

/// The variables of a product with their axes, fastest first.
pub fn axes(schedule: &Schedule, places: &[Range<usize>], id: MessageId, [a, b]: [MessageId; 2]) -> Axes {
    let mut scopes = [id, a, b].map(|message| &schedule.messages[message].scope[..]);
    let mut sizes = [id, a, b].map(|message| places[message].len());
    let mut axes = Axes::new();
    for (rank, _) in union(scopes[1], scopes[2]) {
        let len = schedule.variables.sizes[rank as usize];
        let strides = std::array::from_fn(|side| match scopes[side] {
            [first, rest @ ..] if *first == rank => {
                (scopes[side], sizes[side]) = (rest, sizes[side] / len);
                sizes[side]
            }
            _ => 0,
        });
        axes.push(StridedAxis { len, strides });
    }
    axes.reverse();
    axes
}

/// The result of any query whose evidence is possible.
pub struct QueryResult {
    pub log_total: f64,
    /// Each posterior that was asked for, end to end.
    pub posteriors: Vec<f64>,
    /// The likeliest state of each node that was maximised, in the order asked.
    pub states: Vec<usize>,
}

impl QueryResult {
    /// `None` if the findings are impossible.
    pub fn read<W: Scalar>(propagation: &Propagation<W>) -> Result<Option<Self>, InferError> {
        let total = propagation.total();
        if total.is_zero() {
            return Ok(None);
        }
        let log_total =
            LogFactor::log_total(propagation.graph.factors, total).ok_or(InferError::OutOfRange)?;
        let mut answer = Self { log_total, posteriors: Vec::new(), states: Vec::new() };
        match propagation.graph.query {
            QueryKind::Marginals(nodes) => answer.posteriors = posteriors(propagation, nodes.chunks(1)),
            QueryKind::Joints(groups) => {
                answer.posteriors = posteriors(propagation, groups.iter().map(Vec::as_slice))
            }
            QueryKind::Map(nodes) => answer.states = traceback(propagation, nodes),
        }
        Ok(Some(answer))
    }
}

fn posteriors<'a, W: Scalar>(
    propagation: &Propagation<W>,
    groups: impl Iterator<Item = &'a [NodeId]>,
) -> Vec<f64> {
    let Propagation { schedule, graph, .. } = propagation;
    let (mut all, mut reduction) = (Vec::new(), Reduction::new(graph, &schedule.variables));
    for (group, &message) in groups.zip(&schedule.answers) {
        reduction.select(group.iter().copied(), &schedule.messages[message].scope);
        let start = all.len();
        all.resize(start + reduction.full_len, 0.0);
        reduction.scatter(normalised(propagation.values(message)), &mut all[start..]);
    }
    all
}

/// The traceback of max-product: from the last maximum to the first, chooses the states that attained it.
fn traceback<W: Scalar>(propagation: &Propagation<W>, nodes: &[NodeId]) -> Vec<usize> {
    let Propagation { schedule, graph, .. } = propagation;
    let mut chosen = vec![0; schedule.variables.nodes.len()];
    for (id, message) in schedule.messages.iter().enumerate().rev() {
        let MessageSource::Contract { factors, maximise: true, .. } = message.source else { continue };
        let [a, b] = factors.map(|factor| &schedule.messages[factor].scope);
        let ranks: Vec<usize> = union(a, b).map(|(rank, _)| rank as usize).collect();
        let [mut a, mut b] = factors.map(|factor| propagation.values(factor));
        let (mut free, mut free_ranks) = (Axes::new(), Vec::new());
        for (axis, &rank) in
            axes(schedule, propagation.places, id, factors).into_iter().zip(ranks.iter().rev())
        {
            if axis.strides[0] == 0 {
                free.push(axis);
                free_ranks.push(rank);
            } else {
                (a, b) = (&a[chosen[rank] * axis.strides[1]..], &b[chosen[rank] * axis.strides[2]..]);
            }
        }
        let weights = Odometer::new(&free).map(|[_, i, j]| a[i].widen() * b[j].widen()).enumerate();
        let mut best =
            weights.fold((0, Scaled::ZERO), |best, next| if next.1 > best.1 { next } else { best }).0;
        for (axis, rank) in free.iter().zip(free_ranks) {
            (chosen[rank], best) = (best % axis.len, best / axis.len);
        }
    }
    let place = |node| schedule.variables.rank(node).map_or(0, |rank| chosen[rank as usize]);
    nodes.iter().map(|&node| graph.domains.of(node)[place(node)] as usize).collect()
}

/// Splitting offsets in two at about this many keeps both lists short.
const INNER_OFFSETS: usize = 64;

/// Factor reduction: moves numbers between a full table and a message, which has only the pruned domains and its
/// own order of variables. Its entries lie in the table at every sum of an outer and an inner offset.
pub struct Reduction<'a> {
    graph: &'a FactorGraph<'a>,
    variables: &'a Variables,
    outer: Vec<usize>,
    inner: Vec<usize>,
    /// The entries in the full table.
    full_len: usize,
}

impl<'a> Reduction<'a> {
    pub fn new(graph: &'a FactorGraph, variables: &'a Variables) -> Self {
        Self { graph, variables, outer: Vec::new(), inner: Vec::new(), full_len: 0 }
    }

    /// For a full table over `full_scope`, of which those that are variables make up `scope`.
    pub fn select(&mut self, full_scope: impl DoubleEndedIterator<Item = NodeId>, scope: &[Rank]) {
        let Self { graph, variables, .. } = *self;
        let mut strides: SmallVec<[usize; 12]> = smallvec![0; scope.len()];
        let (mut start, mut stride) = (0, 1);
        for node in full_scope.rev() {
            match variables.rank(node).and_then(|rank| scope.binary_search(&rank).ok()) {
                Some(place) => strides[place] += stride,
                None => start += stride * graph.domains.of(node)[0] as usize,
            }
            stride *= graph.network.node(node).states.len();
        }
        self.full_len = stride;
        self.outer.clear();
        self.inner.clear();
        self.outer.push(start);
        self.inner.push(0);
        for (&rank, stride) in scope.iter().zip(strides).rev() {
            let offsets = if self.inner.len() < INNER_OFFSETS { &mut self.inner } else { &mut self.outer };
            let (states, block) = (graph.domains.of(variables.nodes[rank as usize]), offsets.len());
            for &state in &states[1..] {
                offsets.extend_from_within(..block);
                let copy = offsets.len() - block;
                offsets[copy..].iter_mut().for_each(|offset| *offset += state as usize * stride);
            }
            offsets[..block].iter_mut().for_each(|offset| *offset += states[0] as usize * stride);
        }
    }

    /// Where each entry of the message lies in the full table.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        self.outer.iter().flat_map(|outer| self.inner.iter().map(move |inner| outer + inner))
    }

    fn gather<T: Copy, W>(&self, full: &[T], values: &mut [W], convert: impl Fn(T) -> W) {
        for (&outer, values) in self.outer.iter().zip(values.chunks_mut(self.inner.len())) {
            let full = &full[outer..];
            values.iter_mut().zip(&self.inner).for_each(|(value, &inner)| *value = convert(full[inner]));
        }
    }

    fn scatter(&self, mut values: impl Iterator<Item = f64>, full: &mut [f64]) {
        for &outer in &self.outer {
            self.inner.iter().zip(&mut values).for_each(|(&inner, value)| full[outer + inner] = value);
        }
    }
}
