//! Finding the graph that accounts best for some cases, by BIC, and how far to trust each of its edges.
//!
//! The search sees a `Sample` with no gaps. Where the cases have some, `gaps` draws values for them from the graph so far,
//! and the two take turns (stochastic structural EM). Every family is so scored on the same rows.

mod ad_tree;
mod bitset;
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
use rand::rngs::ChaCha12Rng;
use rand_distr::Poisson;
use rayon::prelude::*;

pub use self::constraints::{Constraints, Graph};
use self::constraints::{with, without};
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

/// `report` gets each better graph with its BIC or, where the best is found at one stroke, that graph edge by edge.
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
    let mut report = |graph: &Graph, bic| report(&in_file_order(graph), bic);
    let climbs = problem.method == Method::Search && rank.len() > exact::MOST_NODES;
    let mut while_climbing = |graph: &Graph, bic| {
        if climbs {
            report(graph, bic);
        }
    };
    let (sample, start) = sorted.completed(weights, progress, &mut while_climbing)?;
    let mut scorer = Scorer::new(&sample);
    let graph = sorted.search(&mut scorer, &start, true, progress, &mut while_climbing)?;
    if !climbs {
        build_up(&graph, &mut scorer, &mut report);
    }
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

/// Reports `graph` as it grows from no edges, by those first that would be worth most alone.
fn build_up(graph: &Graph, scorer: &mut Scorer, report: &mut dyn FnMut(&Graph, f64)) {
    let mut scores = (0..graph.len()).map(|node| scorer.score(node, &[])).collect_vec();
    let edges = graph.iter().enumerate().flat_map(|(b, parents)| parents.iter().map(move |&a| (a, b)));
    let gains = edges.map(|(a, b)| (scorer.score(b, &[a]) - scores[b], a, b)).collect_vec();
    let mut grown = vec![Vec::new(); graph.len()];
    report(&grown, scores.iter().sum());
    for (_, parent, child) in gains.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        grown[child] = with(&grown[child], parent);
        scores[child] = scorer.score(child, &grown[child]);
        report(&grown, scores.iter().sum());
    }
}

/// `graph` with node `old[i]` as node `i`. `new` is the inverse of `old`.
fn renumbered(graph: &Graph, old: &[usize], new: &[usize]) -> Graph {
    old.iter().map(|&node| graph[node].iter().map(|&parent| new[parent]).sorted().collect()).collect()
}

impl Problem<'_> {
    /// The rows with their gaps filled, and the graph that filled them.
    fn completed(
        &self,
        weights: &[f64],
        progress: &Progress,
        report: &mut dyn FnMut(&Graph, f64),
    ) -> Result<(Sample, Graph), SearchError> {
        let (mut sample, mut graph) = (Sample::new(self.cells, weights), self.constraints.required.clone());
        if sample.cases < 2.0 {
            return Err(SearchError::TooFewCases);
        }
        if let Some(mut gaps) = Gaps::first_fill(&mut sample) {
            for _ in 0..GAP_ROUNDS {
                graph = self.search(&mut Scorer::new(&sample), &graph, false, progress, report)?;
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
        Ok(match self.method {
            Method::Search if is_last && start.len() <= exact::MOST_NODES => {
                exact::search(scorer, constraints, progress)?
            }
            Method::Search => orders::search(scorer, constraints, start, is_last, progress, report)?,
            Method::Tree | Method::Tan => trees::best(scorer, constraints, progress)?,
            Method::Naive => constraints.required.clone(),
        })
    }

    /// The graphs of resamples, in which each case counts a Poisson number of times. They are the same on every run.
    fn bootstrap(
        &self,
        weights: &[f64],
        resamples: usize,
        progress: &Progress,
    ) -> Result<Vec<Graph>, Cancelled> {
        let graph_of = |seed: usize| {
            let mut rng = ChaCha12Rng::seed_from_u64(seed as u64);
            let drawn = weights
                .iter()
                .map(|&weight| Poisson::new(weight).map_or(0.0, |cases| cases.sample(&mut rng)));
            let graph =
                self.completed(&drawn.collect_vec(), progress, &mut |_, _| {}).and_then(|(sample, start)| {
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
