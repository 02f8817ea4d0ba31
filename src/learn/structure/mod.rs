//! Finding the graph that accounts best for some cases, by BIC, and how far to trust each of its edges.
//!
//! The search sees a `Sample` with no gaps. Where the cases have some, `gaps` draws values for them from the graph so far,
//! and the two take turns (stochastic structural EM). Every family is so scored on the same rows.

mod constraints;
mod counts;
mod directions;
mod exact;
mod families;
mod gaps;
mod moments;
mod orders;
mod sample;
mod score;
mod trees;

use itertools::Itertools;
use rand::prelude::*;
use rand_distr::Poisson;
use rayon::prelude::*;

use self::constraints::without;
pub use self::constraints::{Constraints, Graph};
pub use self::directions::Direction;
use self::gaps::Gaps;
use self::sample::Sample;
use self::score::{MAX_FAMILY_CELLS, Scorer};
use super::cells::Cells;
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};
use crate::text::names::{listed, quoted};
use crate::text::number::grouped;

/// The most resamples in a bootstrap.
pub const MAX_BOOTSTRAP: usize = 10_000;
/// How many times the gaps are filled from a better graph before the last search.
const GAP_ROUNDS: usize = 6;

/// How the edges of a network are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "terminal", derive(clap::ValueEnum))]
pub enum Method {
    /// The graph with the highest BIC
    #[default]
    Search,
    /// The best tree (Chow-Liu)
    Tree,
    /// Naive Bayes: an edge from the target to every other node
    Naive,
    /// Tree-augmented naive Bayes: the same, and the best tree among the others
    Tan,
}

pub struct Problem<'a> {
    pub names: &'a [&'a str],
    pub cells: &'a [Cells],
    pub constraints: &'a Constraints,
    pub method: Method,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub parent: NodeId,
    pub child: NodeId,
    /// How far the BIC would fall without this edge alone. Only an edge that a search was free to drop is sure to have
    /// a loss above 0.
    pub loss: f64,
    pub direction: Direction,
    /// The share of the bootstrap's graphs that join the two nodes, in either direction.
    pub strength: Option<f64>,
}

pub struct Found {
    pub graph: Graph,
    pub edges: Vec<Edge>,
    /// With any gaps filled in.
    pub bic: f64,
    /// What the BIC takes from the log-likelihood.
    pub penalty: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("the rows count for fewer than 2 cases; a weight is how many times its row was seen")]
    TooFewCases,
    #[error("the table of {0} would pass the limit of {limit} numbers", limit = grouped(MAX_FAMILY_CELLS as u64))]
    TooLarge(String),
    #[error("some row of {0} has too few cases for a Gaussian; give it bins")]
    TooThin(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// `report` gets each better graph with its BIC.
pub fn find(
    problem: &Problem,
    weights: &[f64],
    bootstrap: usize,
    progress: &Progress,
    report: &mut dyn FnMut(&Graph, f64),
) -> Result<Found, SearchError> {
    // The search numbers the nodes by name, so that the order of the columns cannot sway it.
    let by_name = (0..problem.names.len()).sorted_by_key(|&node| problem.names[node]).collect_vec();
    let rank = (0..by_name.len()).sorted_by_key(|&rank| by_name[rank]).collect_vec();
    let in_file_order = |graph: &Graph| renumbered(graph, &rank, &by_name);
    let sorted = Problem {
        names: &by_name.iter().map(|&node| problem.names[node]).collect_vec(),
        cells: &by_name.iter().map(|&node| problem.cells[node].clone()).collect_vec(),
        constraints: &Constraints {
            required: renumbered(&problem.constraints.required, &by_name, &rank),
            forbidden: problem.constraints.forbidden.iter().map(|&(a, b)| (rank[a], rank[b])).collect(),
            is_gaussian: by_name.iter().map(|&node| problem.constraints.is_gaussian[node]).collect(),
            class: problem.constraints.class.map(|node| rank[node]),
        },
        method: problem.method,
    };
    progress.begin(if bootstrap > 0 { bootstrap as u64 + 1 } else { 0 });
    let (sample, start) = sorted.completed(weights, progress)?;
    let mut scorer = Scorer::new(&sample);
    let graph = sorted
        .search(&mut scorer, &start, true, progress, &mut |graph, bic| report(&in_file_order(graph), bic))?;
    progress.advance(1)?;
    let resampled = sorted.bootstrap(weights, bootstrap, progress)?;

    let mut found = Found { graph: in_file_order(&graph), edges: Vec::new(), bic: 0.0, penalty: 0.0 };
    let directions = directions::of(&found.graph, problem.constraints);
    for (child, parents) in found.graph.iter().enumerate() {
        let b = rank[child];
        let score = scorer.score(b, &graph[b]);
        found.bic += score;
        found.penalty += scorer.penalty(b, &graph[b]);
        for &parent in parents {
            let a = rank[parent];
            let joined =
                resampled.iter().filter(|graph| graph[b].contains(&a) || graph[a].contains(&b)).count();
            found.edges.push(Edge {
                parent,
                child,
                loss: score - scorer.score(b, &without(&graph[b], a)),
                direction: directions[&(parent, child)],
                strength: (bootstrap > 0).then(|| joined as f64 / bootstrap as f64),
            });
        }
    }
    Ok(found)
}

/// `graph` with node `old[i]` as node `i`. `new` is the inverse of `old`.
fn renumbered(graph: &Graph, old: &[usize], new: &[usize]) -> Graph {
    old.iter().map(|&node| graph[node].iter().map(|&parent| new[parent]).sorted().collect()).collect()
}

impl Problem<'_> {
    /// The rows with their gaps filled, and the graph that filled them.
    fn completed(&self, weights: &[f64], progress: &Progress) -> Result<(Sample, Graph), SearchError> {
        let (mut sample, mut graph) = (Sample::new(self.cells, weights), self.constraints.required.clone());
        if sample.cases < 2.0 {
            return Err(SearchError::TooFewCases);
        }
        if let Some(mut gaps) = Gaps::first_fill(&mut sample) {
            for _ in 0..GAP_ROUNDS {
                graph = self.search(&mut Scorer::new(&sample), &graph, false, progress, &mut |_, _| {})?;
                gaps.refill(&mut sample, &graph, progress)?;
            }
        }
        Ok((sample, graph))
    }

    /// Unless it `is_last`, a good graph will do.
    fn search(
        &self,
        scorer: &mut Scorer,
        start: &Graph,
        is_last: bool,
        progress: &Progress,
        report: &mut dyn FnMut(&Graph, f64),
    ) -> Result<Graph, SearchError> {
        let constraints = self.constraints;
        for (child, parents) in constraints.required.iter().enumerate() {
            if scorer.score(child, parents) == f64::NEG_INFINITY {
                let given = listed(parents.iter().map(|&parent| quoted(self.names[parent])));
                let family = format!(
                    "{}{}{given}",
                    quoted(self.names[child]),
                    if given.is_empty() { "" } else { " given " }
                );
                let error =
                    if constraints.is_gaussian[child] { SearchError::TooThin } else { SearchError::TooLarge };
                return Err(error(family));
            }
        }
        let graph = match self.method {
            Method::Search if is_last && start.len() <= exact::MOST_NODES => {
                exact::search(scorer, constraints, progress)?
            }
            Method::Search => {
                return Ok(orders::search(scorer, constraints, start, is_last, progress, report)?);
            }
            Method::Tree | Method::Tan => trees::best(scorer, constraints, progress)?,
            Method::Naive => constraints.required.clone(),
        };
        report(&graph, graph.iter().enumerate().map(|(child, parents)| scorer.score(child, parents)).sum());
        Ok(graph)
    }

    /// The graphs of resamples, in which each case counts a Poisson number of times. They are the same on every run.
    fn bootstrap(
        &self,
        weights: &[f64],
        resamples: usize,
        progress: &Progress,
    ) -> Result<Vec<Graph>, Cancelled> {
        let graph_of = |seed: usize| {
            let mut rng = StdRng::seed_from_u64(seed as u64);
            let drawn = weights
                .iter()
                .map(|&weight| Poisson::new(weight).map_or(0.0, |cases| cases.sample(&mut rng)));
            let graph = self.completed(&drawn.collect_vec(), progress).and_then(|(sample, start)| {
                self.search(&mut Scorer::new(&sample), &start, true, progress, &mut |_, _| {})
            });
            progress.advance(1)?;
            // A resample that is too small to learn from vouches for no edge.
            Ok(graph.unwrap_or_else(|_| self.constraints.required.clone()))
        };
        (0..resamples).into_par_iter().map(graph_of).collect()
    }
}

#[cfg(test)]
mod tests;
