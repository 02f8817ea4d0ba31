//! A network's tables learned from cases, under a Dirichlet prior, and its Gaussian rows by least squares.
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
mod layout;
mod learned;
mod network;
mod normals;
mod plan;
pub mod score;
mod smoother;
mod starts;
mod structure;

pub use bins::default_bins;
pub use counter::{CaseTotals, Counter};
pub use dataset::{Dataset, Treatment};
pub use error::{LearnError, MAX_GAP_CELLS};
use itertools::Itertools;
pub use layout::Structure;
pub use learned::{Learned, LearnedTable};
pub use network::{LearnedNetwork, Recipe, Request, StructureError, learn_network};
pub use normals::Remark;
pub use plan::{MAX_PRIOR, Prior, Settings};
pub use structure::{Direction, Edge, MAX_BOOTSTRAP, Method};

use self::e_step::EStep;
use self::em::Em;
use self::plan::LearningPlan;
use crate::io::table::{self, Cases};
use crate::io::{Fault, FileError};
use crate::progress::Progress;
use crate::text::names::listed;

/// Each worker has a count for every cell of every table, and reading the file soon sets the pace.
const MOST_WORKERS: usize = 8;

/// Streams `cases` into counts, and learns from them. They come from [`Structure::open`]. `memory_limit` is in bytes.
pub fn fit(
    structure: &Structure,
    cases: Cases,
    settings: &Settings,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Learned, FileError> {
    let (name, nodes) = (cases.name().to_owned(), cases.nodes());
    if let Some(time) = structure.network.time() {
        let (series, mut counter) =
            (table::read_series(cases, |node| time.is_static(node))?, Counter::new(structure));
        let learned =
            counter.add_series(series).and_then(|()| learn(counter, settings, memory_limit, progress));
        return learned.map_err(|error| Fault::whole(error).in_file(name));
    }
    let workers = rayon::current_num_threads().min(MOST_WORKERS);
    let mut counters = (0..workers).map(|_| Counter::new(structure)).collect_vec();
    cases.par_each(&mut counters, |counter, case, weight| {
        let (states, readings) =
            (table::observed(&nodes, case.states), table::readings(&nodes, case.numbers));
        counter.add(states, readings, weight).map_err(|error| error.to_string())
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
    let plan = LearningPlan::new(structure, settings, &evidence, &seen)?;
    let of_gates = evidence.of_gates.clone();
    let [e_step, mut constant] = EStep::split(&plan, evidence, memory_limit);
    let mut em = Em { plan: &plan, e_step, cases: seen.cases, progress };
    let (statistics, starts, rounds, converged) =
        if em.e_step.has_gaps() && plan.free_nodes().next().is_some() {
            let (run, starts) = starts::search(&mut em, &seen)?;
            (run.last.statistics, starts, run.rounds, run.converged)
        } else {
            (em.e_step.whole.clone(), 0, 0, true)
        };
    let (mut all, mut learned) = (plan.maximised(&statistics), Learned::new(structure, settings.prior, seen));
    (learned.starts, learned.rounds, learned.converged) = (starts, rounds, converged);
    learned.take_tables(&plan, &mut all, &em.e_step.whole, &statistics)?;
    learned.log_likelihood += of_gates.iter().sum::<f64>();
    let ruling_out = structure.gates.iter().zip(of_gates).filter(|(_, log)| log.is_infinite());
    learned.ruled_out_by =
        Some(listed(ruling_out.map(|(&gate, _)| structure.name(gate)))).filter(|names| !names.is_empty());
    for e_step in [&mut constant, &mut em.e_step] {
        match e_step.under(&all, progress) {
            Err(LearnError::RuledOut(nodes)) => {
                (learned.log_likelihood, learned.ruled_out_by) = (f64::NEG_INFINITY, Some(nodes))
            }
            expected => learned.log_likelihood += expected?.log_likelihood,
        }
    }
    Ok(learned)
}

#[cfg(test)]
mod dataset_tests;
#[cfg(test)]
mod gaussian_tests;
#[cfg(test)]
mod series_tests;
#[cfg(test)]
mod tests;
