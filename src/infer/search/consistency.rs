//! Finds some possible solution, or shows that there is none, by backtracking that maintains arc consistency.
//!
//! Where most entries are zeros, as in a circuit, the hard part is to find any solution at all. Branch and bound
//! keeps to one order of the variables, while this takes next the one that has met the most conflicts (dom/wdeg).

use smallvec::{SmallVec, smallvec};

use super::simplify::Simplified;
use super::table::{CostTable, IMPOSSIBLE, lesser};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

pub enum Verdict {
    Possible(Vec<usize>),
    Impossible,
    OutOfSteps,
}

/// A variable and one of its states.
type Choice = (NodeId, usize);

pub struct Backtracking<'a> {
    problem: &'a Simplified,
    variables: Vec<NodeId>,
    /// For each variable, the states that it has left.
    domains: Vec<SmallVec<[usize; 2]>>,
    /// For each variable, the conflicts that its tables have met. They outlast a restart.
    conflicts: &'a mut [usize],
    /// The states that have been removed, in order.
    trail: Vec<Choice>,
    steps_left: f64,
}

impl<'a> Backtracking<'a> {
    pub fn new(problem: &'a Simplified, conflicts: &'a mut [usize]) -> Self {
        let domains = problem.sizes.iter().map(|&size| (0..size).collect()).collect();
        let variables = problem.variables();
        Self { problem, variables, domains, conflicts, trail: Vec::new(), steps_left: 0.0 }
    }

    /// Gives up after reading about `steps` entries.
    pub fn run(mut self, steps: f64, progress: &Progress) -> Result<Verdict, Cancelled> {
        self.steps_left = steps;
        let mut decisions = Vec::new();
        while self.steps_left > 0.0 {
            progress.check()?;
            let Some((variable, state)) = self.choose() else {
                return Ok(Verdict::Possible(self.domains.iter().map(|domain| domain[0]).collect()));
            };
            decisions.push((self.trail.len(), variable, state));
            self.retain(variable, |other| other == state);
            let mut changed = variable;
            while !self.propagate(changed) {
                let Some((length, variable, state)) = decisions.pop() else { return Ok(Verdict::Impossible) };
                self.undo(length);
                self.retain(variable, |other| other != state);
                changed = variable;
            }
        }
        Ok(Verdict::OutOfSteps)
    }

    /// The variable with the fewest states for its weight, in the state that its tables find cheapest.
    fn choose(&mut self) -> Option<Choice> {
        self.steps_left -= self.variables.len() as f64;
        let weight = |variable: NodeId| self.problem.tables_of(variable).len() + self.conflicts[variable];
        let score = |variable: NodeId| self.domains[variable].len() as f64 / weight(variable) as f64;
        let open = self.variables.iter().copied().filter(|&variable| self.domains[variable].len() > 1);
        let variable = open.min_by(|&a, &b| score(a).total_cmp(&score(b)))?;
        let mut totals = vec![0.0; self.problem.sizes[variable]];
        for table in self.problem.tables_of(variable) {
            let least = &self.min_marginals(table)[table.place(variable)?];
            totals.iter_mut().zip(least).for_each(|(total, cost)| *total += cost);
        }
        let state =
            self.domains[variable].iter().copied().min_by(|&a, &b| totals[a].total_cmp(&totals[b]))?;
        Some((variable, state))
    }

    /// Follows the loss of some of a variable's states to its consequences. `false` at a conflict.
    fn propagate(&mut self, changed: NodeId) -> bool {
        let mut changed = vec![changed];
        while let Some(variable) = changed.pop() {
            for table in self.problem.tables_of(variable) {
                let marginals = self.min_marginals(table);
                if marginals[0].iter().all(|&cost| cost == IMPOSSIBLE) {
                    table.scope.iter().for_each(|&(variable, _)| self.conflicts[variable] += 1);
                    return false;
                }
                for (&(variable, _), least) in table.scope.iter().zip(marginals) {
                    if self.retain(variable, |state| least[state] < IMPOSSIBLE) {
                        changed.push(variable);
                    }
                }
            }
        }
        true
    }

    /// For each state of each variable of `table`, its least cost within the domains.
    fn min_marginals(&mut self, table: &CostTable) -> SmallVec<[SmallVec<[f64; 4]>; 6]> {
        let mut marginals: SmallVec<[_; 6]> =
            table.scope.iter().map(|&(_, size)| smallvec![IMPOSSIBLE; size]).collect();
        self.scan(&table.scope, &table.costs, &mut marginals);
        self.steps_left -=
            table.scope.iter().map(|&(variable, _)| self.domains[variable].len() as f64).product::<f64>();
        marginals
    }

    fn scan(&self, scope: &[(NodeId, usize)], costs: &[f64], marginals: &mut [SmallVec<[f64; 4]>]) -> f64 {
        let ([(variable, size), rest @ ..], [own, others @ ..]) = (scope, marginals) else { return costs[0] };
        let (stride, mut least) = (costs.len() / size, IMPOSSIBLE);
        for &state in &self.domains[*variable] {
            let cost = self.scan(rest, &costs[state * stride..][..stride], others);
            own[state] = lesser(own[state], cost);
            least = lesser(least, cost);
        }
        least
    }

    /// Says whether any state was removed.
    fn retain(&mut self, variable: NodeId, keep: impl Fn(usize) -> bool) -> bool {
        let (domain, before) = (&mut self.domains[variable], self.trail.len());
        self.trail.extend(domain.iter().filter(|&&state| !keep(state)).map(|&state| (variable, state)));
        domain.retain(|state| keep(*state));
        self.trail.len() > before
    }

    fn undo(&mut self, length: usize) {
        for (variable, state) in self.trail.drain(length..) {
            self.domains[variable].push(state);
        }
    }
}
