//! Factors as costs: each entry is minus a logarithm, so products become sums and the likeliest is the cheapest.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::infer::factor::{Odometer, StridedAxis, list_offsets};
use crate::model::NodeId;

/// The cost of a probability of 0.
pub const IMPOSSIBLE: f64 = f64::INFINITY;
/// The innermost loop runs over a list of about this many offsets.
const INNER_OFFSETS: usize = 64;

/// Variables, each with its number of states. The last changes fastest.
pub type Scope = SmallVec<[(NodeId, usize); 6]>;

pub fn entries(scope: &[(NodeId, usize)]) -> f64 {
    scope.iter().map(|&(_, size)| size as f64).product()
}

/// Where `states` lie in a table over `scope`.
pub fn index(scope: &[(NodeId, usize)], states: &[usize]) -> usize {
    scope.iter().fold(0, |index, &(variable, size)| index * size + states[variable])
}

/// Adds to `scope` the variables of `other` that it lacks.
pub fn extend(scope: &mut Scope, other: &[(NodeId, usize)]) {
    for variable in other {
        if !scope.contains(variable) {
            scope.push(*variable);
        }
    }
}

/// Costs are never NaN, so this needs none of the care that makes `f64::min` slow.
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[derive(Clone, Default)]
pub struct CostTable {
    pub scope: Scope,
    pub costs: Vec<f64>,
}

impl CostTable {
    pub fn filled(scope: Scope, cost: f64) -> Self {
        Self { costs: vec![cost; entries(&scope) as usize], scope }
    }

    pub fn variables(&self) -> impl Iterator<Item = NodeId> {
        self.scope.iter().map(|&(variable, _)| variable)
    }

    /// Where `variable` is in the scope.
    pub fn place(&self, variable: NodeId) -> Option<usize> {
        self.variables().position(|other| other == variable)
    }

    pub fn cost(&self, states: &[usize]) -> f64 {
        self.costs[index(&self.scope, states)]
    }

    /// 0 for a variable that is not in scope.
    pub fn stride(&self, variable: NodeId) -> usize {
        let Some(place) = self.place(variable) else { return 0 };
        self.scope[place + 1..].iter().map(|&(_, size)| size).product()
    }

    /// The cost of each state of the last variable, when the others are in `states`.
    pub fn row(&self, states: &[usize]) -> &[f64] {
        let Some((&(_, len), others)) = self.scope.split_last() else { return &self.costs };
        &self.costs[index(others, states) * len..][..len]
    }

    /// Puts the last variable in its cheapest state, given the `states` of the others.
    pub fn choose(&self, states: &mut [usize]) {
        let cheapest = self.row(states).iter().position_min_by(|a, b| a.total_cmp(b));
        if let (Some(&(variable, _)), Some(state)) = (self.scope.last(), cheapest) {
            states[variable] = state;
        }
    }

    /// Adds a table over some of its variables.
    pub fn add(&mut self, part: &Self) {
        let (inner, outer) = self.alignment(part);
        for (block, [start]) in self.costs.chunks_exact_mut(inner.len()).zip(Odometer::new(&outer)) {
            let part = &part.costs[start..];
            for (cost, &[offset]) in block.iter_mut().zip(&inner) {
                *cost += part[offset];
            }
        }
    }

    /// Takes away a table over some of its variables. What is impossible there becomes so here.
    pub fn subtract(&mut self, mut part: Self) {
        part.costs.iter_mut().filter(|cost| **cost < IMPOSSIBLE).for_each(|cost| *cost = -*cost);
        self.add(&part);
    }

    /// The least cost for each combination of the states of `scope`, which is some of its variables.
    pub fn min_marginal(&self, scope: Scope) -> Self {
        let mut marginal = Self::filled(scope, IMPOSSIBLE);
        let (inner, outer) = self.alignment(&marginal);
        for (block, [start]) in self.costs.chunks_exact(inner.len()).zip(Odometer::new(&outer)) {
            let least = &mut marginal.costs[start..];
            for (&cost, &[offset]) in block.iter().zip(&inner) {
                least[offset] = lesser(least[offset], cost);
            }
        }
        marginal
    }

    /// Takes out the min-marginal over all but the last variable, which leaves a 0 in each row that is possible.
    pub fn take_message(&mut self) -> Self {
        let mut scope = self.scope.clone();
        let len = scope.pop().map_or(1, |(_, size)| size);
        let take = |row: &mut [f64]| {
            let least = row.iter().copied().fold(IMPOSSIBLE, lesser);
            let taken = if least < IMPOSSIBLE { least } else { 0.0 };
            row.iter_mut().for_each(|cost| *cost -= taken);
            least
        };
        Self { scope, costs: self.costs.chunks_exact_mut(len).map(take).collect() }
    }

    /// Keeps only the `kept` states of the variable at `place`. One with a single state leaves the scope.
    pub fn restrict(&mut self, place: usize, kept: &[usize]) {
        let (variable, size) = self.scope[place];
        let (stride, mut end) = (self.stride(variable), 0);
        for block in (0..self.costs.len()).step_by(size * stride) {
            for &state in kept {
                self.costs.copy_within(block + state * stride..block + (state + 1) * stride, end);
                end += stride;
            }
        }
        self.costs.truncate(end);
        self.scope[place].1 = kept.len();
        self.scope.retain(|&mut (_, size)| size > 1);
    }

    /// Where its entries lie in `part`: the offsets of those in one block, and the axes that lead from block to block.
    fn alignment(&self, part: &Self) -> (Vec<[usize; 1]>, SmallVec<[StridedAxis<1>; 12]>) {
        let (mut inner, mut outer, mut block) = (SmallVec::<[_; 12]>::new(), SmallVec::new(), 1);
        for &(variable, len) in self.scope.iter().rev() {
            let axis = StridedAxis { len, strides: [part.stride(variable)] };
            if block < INNER_OFFSETS {
                block *= len;
                inner.push(axis);
            } else {
                outer.push(axis);
            }
        }
        let mut offsets = Vec::with_capacity(block);
        list_offsets(&inner, &mut offsets);
        (offsets, outer)
    }
}
