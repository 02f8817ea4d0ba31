//! A network's tables learned from cases, under a Dirichlet prior.
//!
//! A family that a case observes fully is simply counted. The case's missing values fall into *gaps*: groups of
//! nodes that are independent of one another given the rest. Gaps recur from case to case, so the E-step of EM
//! computes the posterior of each distinct gap only once.

mod bins;
mod cells;
mod counter;
mod dataset;
mod e_step;
mod em;
mod error;
mod network;
mod plan;
mod structure;

use std::sync::Arc;

pub use counter::{CaseTotals, Counter, Structure};
pub use dataset::{Dataset, Treatment};
pub use error::{LearnError, MAX_GAP_CELLS};
use itertools::Itertools;
pub use network::{LearnedNetwork, Request, StructureError, learn_network};
pub use plan::{MAX_PRIOR, Prior, Settings, has_numbers};
pub use structure::{Direction, Edge, MAX_BOOTSTRAP, Method};

use self::e_step::EStep;
use self::em::Em;
use self::plan::LearningPlan;
use crate::io::table::{self, Cases};
use crate::io::{Fault, FileError};
use crate::model::{Cpd, KeyIndex, Model, NodeId, NodeKey};
use crate::progress::Progress;
use crate::text::names;
use crate::text::number::counted;

#[derive(Clone, Debug)]
pub struct Learned {
    /// The node that each [`NodeId`] in `tables` and `seen` stands for.
    pub keys: KeyIndex,
    /// For each node, its new table, or `None` if it keeps the one that it had.
    pub tables: Vec<Option<LearnedTable>>,
    pub prior: Prior,
    pub seen: CaseTotals,
    /// The starts that EM tried, and the rounds from the best of them. There are none if no gap needed filling.
    pub starts: usize,
    pub rounds: usize,
    pub converged: bool,
    /// ln P(cases) under the new tables and the kept ones. It is -∞ if `ruled_out_by` names any.
    pub log_likelihood: f64,
    /// Kept tables under which some case is impossible, in a part of it that no learned table depends on.
    pub ruled_out_by: Option<String>,
}

#[derive(Clone, Debug)]
pub struct LearnedTable {
    pub numbers: Arc<Vec<f64>>,
    /// The cases in each cell. A case with a gap is shared among several.
    pub counts: Vec<f64>,
    /// For each row, the cases that showed the node and all its parents.
    pub whole: Vec<f64>,
    /// What the prior added to each cell.
    pub pseudocounts: Vec<f64>,
    /// The rows that no case reached, in order. Each has the numbers that it had, or is even if it had none.
    pub unreached: Vec<usize>,
}

/// Each worker has a count for every cell of every table, and reading the file soon sets the pace.
const MOST_WORKERS: usize = 8;

/// Streams `cases` into counts, and learns from them. `memory_limit` is in bytes.
pub fn fit(
    structure: &Structure,
    cases: Cases,
    settings: &Settings,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Learned, FileError> {
    let (name, nodes) = (cases.name().to_owned(), cases.nodes());
    let workers = rayon::current_num_threads().min(MOST_WORKERS);
    let mut counters = (0..workers).map(|_| Counter::new(structure)).collect_vec();
    cases.par_each(&mut counters, |counter, case, weight| {
        counter.add(table::observed(&nodes, case.states), weight).map_err(|error| error.to_string())
    })?;
    let finish = || -> Result<Learned, LearnError> {
        let mut all = counters.pop().ok_or(LearnError::NoCases)?;
        counters.into_iter().try_for_each(|counter| all.merge(counter))?;
        learn(all, settings, memory_limit, progress)
    };
    finish().map_err(|error| Fault::whole(error).in_file(name))
}

/// Learns from the cases in `counter`. `memory_limit` is in bytes.
fn learn(
    counter: Counter,
    settings: &Settings,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Learned, LearnError> {
    let (structure, evidence, seen) = counter.finish();
    if seen.cases == 0.0 {
        return Err(LearnError::NoCases);
    }
    progress.begin(0);
    let plan = LearningPlan::new(structure, settings, &seen)?;
    let [e_step, mut constant] = EStep::split(&plan, evidence, memory_limit);
    let mut em = Em { plan: &plan, e_step, progress };
    let (counts, starts, rounds, converged) = if em.e_step.has_gaps() {
        let (run, starts) = em::search(&mut em, &seen)?;
        (run.last.counts, starts, run.rounds, run.converged)
    } else {
        (em.e_step.observed_counts().to_vec(), 0, 0, true)
    };

    let mut all = plan.posterior_mean(&counts);
    let mut tables = vec![None; plan.is_free.len()];
    for node in plan.free_nodes() {
        let mut unreached = Vec::new();
        for (at, row) in structure.rows(node).enumerate() {
            let sum = |counts: &[f64]| counts[row.clone()].iter().sum::<f64>();
            if sum(em.e_step.observed_counts()) == 0.0 && sum(&counts) < plan.negligible {
                all[row.clone()].copy_from_slice(&plan.given[row]);
                unreached.push(at);
            }
        }
        if plan.is_wanted[node] {
            tables[node] = LearnedTable::new(&em, node, &all, &counts, unreached);
        }
    }
    let (log_constant, ruled_out_by) = match constant.under(&all, progress) {
        Err(LearnError::RuledOut(nodes)) => (f64::NEG_INFINITY, Some(nodes)),
        expected => (expected?.log_likelihood, None),
    };
    let log_likelihood = em.e_step.under(&all, progress)?.log_likelihood + log_constant;
    let (keys, prior) = (structure.network.keys().clone(), settings.prior);
    Ok(Learned { keys, tables, prior, seen, starts, rounds, converged, log_likelihood, ruled_out_by })
}

impl LearnedTable {
    /// `None` if every row is kept, so that the table stays as it was written.
    fn new(em: &Em, node: NodeId, all: &[f64], counts: &[f64], unreached: Vec<usize>) -> Option<Self> {
        let (plan, observed_counts) = (em.plan, em.e_step.observed_counts());
        let (entries, states) = (plan.structure.table(node), plan.structure.states(node));
        let (mut numbers, mut kept) = (all[entries.clone()].to_vec(), 0);
        // The plan's copy of a row has been rescaled, which would change how 0.33, 0.33, 0.33 is written.
        if let Ok(old) = plan.structure.model.numbers(plan.structure.network.key(node)) {
            for cells in unreached.iter().map(|row| row * states..(row + 1) * states) {
                if has_numbers(&old[cells.clone()]) {
                    numbers[cells.clone()].copy_from_slice(&old[cells]);
                    kept += states;
                }
            }
        }
        (kept < entries.len()).then(|| Self {
            numbers: Arc::new(numbers),
            counts: counts[entries.clone()].to_vec(),
            whole: plan.structure.rows(node).map(|row| observed_counts[row].iter().sum()).collect(),
            pseudocounts: plan.pseudocounts[entries].to_vec(),
            unreached,
        })
    }
}

impl Learned {
    /// Gives the new tables to `model`, which has the structure that they were learned for.
    pub fn apply(&self, model: &mut Model) {
        for (node, table) in self.new_tables() {
            model.nodes[node].kind = Cpd::Table(table.numbers.clone()).into();
        }
    }

    /// `None` if the node keeps the table that it had.
    pub fn table(&self, node: NodeKey) -> Option<&LearnedTable> {
        self.tables[self.keys.index(node)?].as_ref()
    }

    /// In file order.
    pub fn new_tables(&self) -> impl Iterator<Item = (NodeKey, &LearnedTable)> {
        self.keys.keys().iter().filter_map(|&node| Some((node, self.table(node)?)))
    }

    /// The nodes that have a new table, in order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeKey> {
        self.new_tables().map(|(node, _)| node)
    }

    /// The nodes that keep the table that they had, or stay without one.
    pub fn kept(&self) -> impl Iterator<Item = NodeKey> {
        self.keys.keys().iter().copied().filter(|&node| self.table(node).is_none())
    }

    /// The nodes that keep a table, and those that still have none.
    pub fn kept_and_missing(&self, model: &Model) -> (Vec<NodeKey>, Vec<NodeKey>) {
        self.kept().partition(|&node| !model.nodes[node].lacks_table())
    }

    /// What should make the user think twice about the new tables. `model` has the tables from before.
    pub fn warnings(&self, model: &Model) -> Vec<String> {
        let listed = |nodes: Vec<NodeKey>| names::listed(nodes.iter().map(|&node| &model.nodes[node].name));
        let mut warnings = Vec::new();
        let members = self.nodes().flat_map(|node| model.nodes[node].present_parents().chain([node]));
        let hidden =
            members.filter_map(|node| self.keys.index(node)).filter(|&id| self.seen.by_node[id] == 0.0);
        let hidden = listed(hidden.sorted().dedup().map(|id| self.keys.keys()[id]).collect());
        if !hidden.is_empty() {
            warnings.push(format!("no case shows {hidden}, so the data may fit other tables just as well"));
        }
        if !self.converged {
            warnings.push(format!("EM was still moving after {}", counted(self.rounds, "round")));
        }
        if let Some(nodes) = &self.ruled_out_by {
            warnings.push(format!("what is kept of {nodes} gives some cases no probability"));
        }
        let (_, missing) = self.kept_and_missing(model);
        if !missing.is_empty() {
            warnings.push(format!("there is still no table for {}", listed(missing)));
        }
        warnings
    }

    /// Every row of a new table that no case reached, as its node and its number.
    pub fn unreached(&self) -> impl Iterator<Item = (NodeKey, usize)> {
        self.new_tables().flat_map(|(node, table)| table.unreached.iter().map(move |&row| (node, row)))
    }
}

#[cfg(test)]
mod dataset_tests;
#[cfg(test)]
mod tests;
