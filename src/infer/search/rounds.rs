//! Runs the search in rounds, each with a larger bound and more steps, until the best solution is proved.

use std::thread;

use super::branch::{Search, TIE};
use super::consistency::{Backtracking, Verdict};
use super::gate::CostGate;
use super::mini_buckets::MiniBuckets;
use super::pseudo_tree::PseudoTree;
use super::simplify::Simplified;
use super::table::{CostTable, IMPOSSIBLE};
use crate::infer::InferError;
use crate::infer::junction_tree::{InducedGraph, OrderSearch};
use crate::progress::{Cancelled, Progress};

/// The entries that a mini-bucket may have in the first round, and their growth from round to round.
const FIRST_ENTRIES: f64 = 64.0;
const GROWTH: f64 = 5.0;
/// The passes that tighten a round's bound, and those over the problem's own tables between rounds.
const PASSES: usize = 3;
const SMALL_PASSES: usize = 12;
/// A round's effort is the entries of its mini-buckets. For each, the other parts get steps that take about as long.
const ORDER_STEPS: f64 = 2.0;
const BRANCH_STEPS: f64 = 0.2;
const BACKTRACKING_STEPS: f64 = 2.0;
/// Exact elimination needs neither passes nor a search, so it is as quick as the next round at this times the effort.
const EXACT_WITHIN: f64 = 12.0;
/// Past this many entries, fresh memory is slower than a search.
const MOST_EXACT: f64 = 3e7;
/// What a bucket takes besides its entries.
const BUCKET_EFFORT: f64 = 100.0;

pub const ENTRY_BYTES: f64 = size_of::<f64>() as f64;
/// What a cached outcome takes, with its share of a hash table that is growing.
const CACHED_BYTES: f64 = 80.0;
/// The stack that one level of the search needs, with room for a debug build.
const FRAME_BYTES: usize = 4096;

/// The states whose costs in `tables` and `gates` have the least sum, or `None` if all are impossible. Variable `n` has
/// `sizes[n]` states. After each round that has a solution but no proof, `report` is given that, and the most by
/// which it can be bettered.
///
/// Of `memory_limit`, half is for the mini-buckets, and a quarter each for the cache and for the problem itself.
pub fn cheapest(
    sizes: &[usize],
    tables: Vec<CostTable>,
    gates: Vec<CostGate>,
    memory_limit: u64,
    report: impl FnMut(&[usize], f64) + Send,
    progress: &Progress,
) -> Result<Option<Vec<usize>>, InferError> {
    let entries: usize = tables.iter().map(|table| table.costs.len()).sum();
    let room = memory_limit as f64 / 4.0 / ENTRY_BYTES - 2.0 * entries as f64;
    let mut problem = Simplified::new(sizes, tables, gates, room, progress)?;
    if problem.constant == IMPOSSIBLE {
        return Ok(None);
    }
    // The search recurses once for each variable, which may be too deep for the caller's stack.
    let stack = (problem.variables().len() + 256) * FRAME_BYTES;
    thread::scope(|scope| {
        let search = || Ok(rounds(&mut problem, memory_limit as f64, report, progress)?);
        match thread::Builder::new().stack_size(stack).spawn_scoped(scope, search) {
            Ok(search) => search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => Err(InferError::Memory { needed: stack as f64, limit: memory_limit }),
        }
    })
}

/// What is known so far.
struct Incumbent {
    /// Of the whole problem, before it was simplified.
    states: Option<Vec<usize>>,
    cost: f64,
    /// No better solution costs less.
    bound: f64,
}

impl Incumbent {
    /// What a better solution has to cost less than.
    fn goal(&self) -> f64 {
        self.cost - TIE
    }

    fn is_proved(&self) -> bool {
        self.bound >= self.goal()
    }
}

fn rounds(
    problem: &mut Simplified,
    memory_limit: f64,
    mut report: impl FnMut(&[usize], f64),
    progress: &Progress,
) -> Result<Option<Vec<usize>>, Cancelled> {
    let mut variables = problem.variables();
    let count = (variables.len() + 1) as f64;
    variables.retain(|&variable| !problem.is_in_gate(variable));
    let stages = [&variables[..]];
    let scopes = problem.tables().map(|table| table.variables().collect::<Vec<_>>());
    let mut orders = OrderSearch::new(InducedGraph::new(&problem.sizes, scopes), &stages, progress)?;
    let mut conflicts = vec![0; problem.sizes.len()];
    let mut best = Incumbent { states: None, cost: IMPOSSIBLE, bound: f64::NEG_INFINITY };
    let (mut most_entries, mut effort) = (FIRST_ENTRIES, 0.0f64);
    loop {
        orders.improve(effort * ORDER_STEPS, progress)?;
        let tree = PseudoTree::new(problem, [orders.order(), problem.gate_order.clone()].concat(), progress)?;
        if problem.gates.is_empty() && orders.entries() <= (EXACT_WITHIN * effort).min(MOST_EXACT) {
            most_entries = f64::MAX;
        }
        let mut buckets =
            MiniBuckets::fitting(problem, &tree, most_entries, memory_limit / 2.0 / ENTRY_BYTES);
        buckets.eliminate(PASSES, best.goal(), progress)?;
        best.bound = best.bound.max(buckets.bound);
        // Once memory holds the bound back, the search still gets longer.
        effort = (buckets.entries() + BUCKET_EFFORT * count).max(2.0 * effort);

        if !best.is_proved() {
            let room = (memory_limit / 4.0 / CACHED_BYTES) as usize;
            let mut search = Search::new(problem, &tree, &buckets, room, progress);
            let found = search.run(best.goal() - buckets.bound, (effort * BRANCH_STEPS) as i64);
            best.bound = best.bound.max(buckets.bound + found.bound);
            if let Some((excess, states)) = found.solution {
                (best.states, best.cost) = (Some(problem.restore(states)), buckets.bound + excess);
            }
        }
        drop(buckets);
        if !best.is_proved() && best.states.is_none() {
            match Backtracking::new(problem, &mut conflicts).run(effort * BACKTRACKING_STEPS, progress)? {
                // It knows nothing of the gates, which may rule its solution out.
                Verdict::Possible(states) if problem.cost(&states) < IMPOSSIBLE => {
                    (best.cost, best.states) = (problem.cost(&states), Some(problem.restore(states)));
                }
                Verdict::Impossible => return Ok(None),
                Verdict::Possible(_) | Verdict::OutOfSteps => {}
            }
        }
        if best.is_proved() {
            return Ok(best.states);
        }
        if let Some(states) = &best.states {
            report(states, best.cost - best.bound);
        }
        shift_costs(problem, &tree, best.goal(), progress)?;
        most_entries *= GROWTH;
    }
}

/// Tightens the bound of the problem's own tables. That is cheap, and every later round starts from it.
fn shift_costs(
    problem: &mut Simplified,
    tree: &PseudoTree,
    goal: f64,
    progress: &Progress,
) -> Result<(), Cancelled> {
    let mut smallest = MiniBuckets::plan(problem, tree, 0.0);
    smallest.eliminate(SMALL_PASSES, goal, progress)?;
    let constant = smallest.bound;
    problem.reparameterise(smallest.into_tables(), constant);
    Ok(())
}
