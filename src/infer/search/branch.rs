//! AND/OR branch and bound: depth first down the pseudo-tree, with each subtree's bound cached under its context.
//!
//! Costs here are what the mini-buckets' tables have kept, so they count from the lower bound and are never below 0.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::gate::CostGate;
use super::mini_buckets::MiniBuckets;
use super::pseudo_tree::PseudoTree;
use super::simplify::Simplified;
use super::table::{CostTable, IMPOSSIBLE, index, lesser};
use crate::model::NodeId;
use crate::progress::Progress;

/// Costs that are closer than this are a tie. It is well above what rounding adds up to.
pub const TIE: f64 = 1e-10;
/// The budget with which a cached optimum is found again exceeds it by this share, so that rounding cannot hide it.
const SLACK: f64 = 1e-6;
/// An outcome that took fewer steps is found again as fast as it is looked up.
const CACHED_FROM: i64 = 8;
/// The first budget of iterative deepening.
const FIRST_BUDGET: f64 = 0.5;

#[derive(Clone, Copy)]
enum Outcome {
    /// The cost of the best solution, whose states have been set.
    Solved(f64),
    /// No solution is within the budget, or costs less than this.
    AtLeast(f64),
}

/// What a search has found out, within its budget.
pub struct Found {
    /// The cheapest solution that it met, with its cost.
    pub solution: Option<(f64, Vec<usize>)>,
    /// No solution costs less. Infinite once there is proved to be none better than that one, or than the budget.
    pub bound: f64,
}

#[derive(Default)]
struct Subtree<'a> {
    tables: SmallVec<[&'a CostTable; 2]>,
    /// Each gate that its variable is in, with its place there.
    gates: Vec<(usize, usize)>,
    /// Those that need a search, the smallest first.
    children: SmallVec<[NodeId; 2]>,
    /// Its part of [`Search::searched`].
    variables: Range<usize>,
    cache: FxHashMap<usize, Outcome>,
}

pub struct Search<'a> {
    tree: &'a PseudoTree,
    buckets: &'a MiniBuckets<'a>,
    sizes: &'a [usize],
    gates: Vec<CostGate>,
    /// For each variable and for the root.
    subtrees: Vec<Subtree<'a>>,
    /// The variables that need a search, with each subtree in one piece.
    searched: Vec<NodeId>,
    states: Vec<usize>,
    /// Once these run out, each variable tries only its cheapest state, and nothing more is proved.
    steps_left: i64,
    /// How many more outcomes may be cached.
    room: usize,
    progress: &'a Progress,
}

impl<'a> Search<'a> {
    pub fn new(
        problem: &'a Simplified,
        tree: &'a PseudoTree,
        buckets: &'a MiniBuckets,
        room: usize,
        progress: &'a Progress,
    ) -> Self {
        let mut subtrees = (0..=tree.root()).map(|_| Subtree::default()).collect_vec();
        let mut counts = vec![1; subtrees.len()];
        for variable in tree.order.iter().copied().chain([tree.root()]) {
            let children = tree.children[variable].iter().copied().filter(|&child| !buckets.is_exact(child));
            subtrees[variable].children = children.sorted_by_key(|&child| counts[child]).collect();
            counts[variable] += subtrees[variable].children.iter().map(|&child| counts[child]).sum::<usize>();
        }
        let (mut searched, mut stack) = (Vec::new(), subtrees[tree.root()].children.to_vec());
        while let Some(variable) = stack.pop() {
            subtrees[variable].tables = buckets.tables(variable).collect();
            subtrees[variable].variables = searched.len()..searched.len() + counts[variable];
            searched.push(variable);
            stack.extend(&subtrees[variable].children);
        }
        let (sizes, gates) = (&problem.sizes, problem.gates.clone());
        for (index, gate) in gates.iter().enumerate() {
            for (place, variable) in gate.telling_variables() {
                subtrees[variable].gates.push((index, place));
            }
        }
        let states = vec![0; sizes.len()];
        Self { tree, buckets, sizes, gates, subtrees, searched, states, steps_left: 0, room, progress }
    }

    /// Looks for the best solution that costs less than `budget`, for about this many `steps`.
    ///
    /// A short dive with the whole budget gives a good solution early. The proof is by iterative deepening, which
    /// spends no time on solutions far worse than the best.
    pub fn run(&mut self, mut budget: f64, steps: i64) -> Found {
        let mut found = Found { solution: None, bound: 0.0 };
        self.steps_left = steps / 10;
        budget = self.attempt(budget, budget, &mut found);
        self.steps_left = steps;
        let mut increment = FIRST_BUDGET;
        while found.bound < IMPOSSIBLE && self.steps_left > 0 {
            let before = self.steps_left;
            budget = self.attempt(lesser(found.bound + increment, budget), budget, &mut found);
            if before - self.steps_left < steps - before {
                increment *= 2.0;
            }
        }
        found
    }

    /// Searches the whole tree with `part` of the `budget`, and gives the budget for a better solution.
    fn attempt(&mut self, part: f64, budget: f64, found: &mut Found) -> f64 {
        let outcome = self.solve_children(self.tree.root(), 0.0, part);
        if self.steps_left > 0 {
            found.bound = match outcome {
                Outcome::AtLeast(cost) if cost.max(part) < budget => cost.max(part),
                _ => IMPOSSIBLE,
            };
        }
        let Outcome::Solved(cost) = outcome else { return budget };
        found.solution = Some((cost, self.solution()));
        cost - TIE
    }

    /// The states of the solution that was just found.
    fn solution(&self) -> Vec<usize> {
        let mut states = self.states.clone();
        for &variable in self.tree.order.iter().rev().filter(|&&variable| self.buckets.is_exact(variable)) {
            self.buckets.tables(variable).for_each(|table| table.choose(&mut states));
        }
        states
    }

    /// An AND node: `variable` has a state that costs `total`, to which each child's subtree adds its best.
    fn solve_children(&mut self, variable: NodeId, mut total: f64, budget: f64) -> Outcome {
        for place in 0..self.subtrees[variable].children.len() {
            match self.solve_cached(self.subtrees[variable].children[place], budget - total) {
                Outcome::Solved(cost) => total += cost,
                Outcome::AtLeast(cost) => return Outcome::AtLeast(total + cost),
            }
        }
        if total < budget { Outcome::Solved(total) } else { Outcome::AtLeast(total) }
    }

    fn solve_cached(&mut self, variable: NodeId, budget: f64) -> Outcome {
        let Some(context) = &self.tree.contexts[variable] else { return self.solve(variable, budget) };
        let key = index(context, &self.states);
        let before = self.steps_left;
        let outcome = match self.subtrees[variable].cache.get(&key) {
            Some(&(Outcome::Solved(cost) | Outcome::AtLeast(cost))) if cost >= budget => {
                return Outcome::AtLeast(cost);
            }
            // The cache holds no states, but with the cost known they are soon found again.
            Some(&Outcome::Solved(cost)) => {
                return self.solve(variable, lesser(budget, cost + SLACK * (1.0 + cost)));
            }
            _ => self.solve(variable, budget),
        };
        if self.steps_left > 0 && before - self.steps_left > CACHED_FROM {
            self.remember(variable, key, outcome);
        }
        outcome
    }

    /// When there is no room, the largest cache goes, since its contexts come up again least often.
    fn remember(&mut self, variable: NodeId, key: usize, outcome: Outcome) {
        if self.room == 0
            && let Some(largest) = self.subtrees.iter_mut().max_by_key(|subtree| subtree.cache.len())
        {
            self.room = std::mem::take(&mut largest.cache).len();
        }
        if self.room > 0 {
            self.room -= usize::from(self.subtrees[variable].cache.insert(key, outcome).is_none());
        }
    }

    /// An OR node: tries the states of `variable`, the cheapest first.
    fn solve(&mut self, variable: NodeId, mut budget: f64) -> Outcome {
        self.steps_left = if self.progress.check().is_ok() { self.steps_left - 1 } else { 0 };
        let mut costs: SmallVec<[f64; 8]> = smallvec![0.0; self.sizes[variable]];
        for table in &self.subtrees[variable].tables {
            costs.iter_mut().zip(table.row(&self.states)).for_each(|(total, cost)| *total += cost);
        }
        for &(gate, place) in &self.subtrees[variable].gates {
            self.gates[gate].add_rises(place, &self.states, &mut costs);
        }
        let (mut best, mut bound) = (None, IMPOSSIBLE);
        loop {
            let state = costs.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
            let cost = std::mem::replace(&mut costs[state], IMPOSSIBLE);
            if cost >= budget {
                bound = lesser(bound, cost);
                break;
            }
            self.states[variable] = state;
            match self.solve_children(variable, cost, budget) {
                Outcome::Solved(total) => {
                    budget = total - TIE;
                    if costs.iter().all(|&cost| cost >= budget) {
                        return Outcome::Solved(total);
                    }
                    let below = &self.searched[self.subtrees[variable].variables.clone()];
                    best = Some((total, below.iter().map(|&variable| self.states[variable]).collect_vec()));
                }
                Outcome::AtLeast(total) => bound = lesser(bound, total),
            }
            if self.steps_left <= 0 {
                break;
            }
        }
        let Some((total, states)) = best else { return Outcome::AtLeast(bound) };
        for (&variable, state) in self.searched[self.subtrees[variable].variables.clone()].iter().zip(states)
        {
            self.states[variable] = state;
        }
        Outcome::Solved(total)
    }
}
