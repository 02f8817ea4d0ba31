//! The log-likelihood of a discrete node given its parents, from counts.
//!
//! It is Σ n ln n over the family less the same over the parents. Each sum belongs to a set of nodes, whichever of them
//! is the child, so one table serves many families.

use std::ops::Range;

use itertools::Itertools;
use rand::prelude::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ad_tree::{AdTree, SetKey};
use super::sample::Sample;

/// The most sets whose sums are kept: 64 MiB of them.
const MOST_REMEMBERED: usize = 7 << 18;
/// The rows to pass over that are worth a thread.
const PARALLEL_FROM: usize = 1 << 18;

/// Σ n ln n over a family and over its parents.
type Sums = [f64; 2];

pub struct Counts<'a> {
    sample: &'a Sample,
    tree: AdTree<'a>,
    n_ln_n: NLnN,
    node_keys: Vec<SetKey>,
    /// Σ n ln n over the combinations of each set of nodes that has been counted.
    known: FxHashMap<SetKey, f64>,
}

impl<'a> Counts<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let tabulated = if sample.weights.is_none() { sample.rows.min(1 << 15) } else { 0 };
        Self {
            sample,
            tree: AdTree::new(sample),
            n_ln_n: NLnN((0..tabulated).map(|n| n_ln_n(n as f64)).collect()),
            node_keys: StdRng::seed_from_u64(0).random_iter().take(sample.columns.len()).collect(),
            known: FxHashMap::default(),
        }
    }

    pub fn log_likelihood(&mut self, child: usize, parents: &[usize]) -> f64 {
        let keys = self.keys(child, parents);
        self.recalled(keys).unwrap_or_else(|| {
            let table = if self.tree.suits(parents, child) {
                self.tree.table(parents, &[child])
            } else {
                self.sample.table(&[parents, &[child]].concat())
            };
            self.remembered(keys, self.n_ln_n.sums(&table, 1, 0..1, self.sample.states(child)))
        })
    }

    /// The log-likelihood with each of `candidates` in turn as one more parent.
    pub fn extended(&mut self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let base = self.keys(child, parents);
        let keys =
            candidates.iter().map(|&candidate| base.map(|key| key ^ self.node_keys[candidate])).collect_vec();
        let mut found = keys.iter().map(|&keys| self.recalled(keys)).collect_vec();
        let family = [parents, &[child]].concat();
        let (small, large): (Vec<_>, Vec<_>) =
            found.iter().positions(Option::is_none).partition(|&at| self.tree.suits(&family, candidates[at]));
        let nodes = |places: &[usize]| places.iter().map(|&at| candidates[at]).collect_vec();
        let sums = [self.sums_by_tree(&family, &nodes(&small)), self.sums_by_rows(&family, &nodes(&large))];
        for (at, sums) in small.into_iter().chain(large).zip(sums.into_iter().flatten()) {
            found[at] = Some(self.remembered(keys[at], sums));
        }
        found.into_iter().flatten().collect()
    }

    /// Those of `family`, which ends in its child, with each of `candidates`.
    fn sums_by_tree(&self, family: &[usize], candidates: &[usize]) -> Vec<Sums> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let table = self.tree.table(family, candidates);
        let (width, states) =
            (table.len() / self.sample.combinations(family), self.sample.states(family[family.len() - 1]));
        let mut columns = 0..0;
        let sums = |&candidate: &usize| {
            columns = columns.end..columns.end + self.sample.states(candidate);
            self.n_ln_n.sums(&table, width, columns.clone(), states)
        };
        candidates.iter().map(sums).collect()
    }

    /// The same, by a pass over the rows for each candidate.
    fn sums_by_rows(&self, family: &[usize], candidates: &[usize]) -> Vec<Sums> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let Self { sample, n_ln_n, .. } = self;
        let combinations = sample.combination_of_rows(family);
        let sums = |&candidate: &usize| {
            let (width, codes) = sample.columns[candidate].states().expect("a discrete node");
            let cells =
                combinations.iter().zip(codes).map(|(&row, &code)| row as usize * width + usize::from(code));
            let table = sample.tally(sample.combinations(family) * width, cells);
            n_ln_n.sums(&table, width, 0..width, sample.states(family[family.len() - 1]))
        };
        candidates.par_iter().with_min_len(PARALLEL_FROM / sample.rows).map(sums).collect()
    }

    /// Those of the family and of its parents.
    fn keys(&self, child: usize, parents: &[usize]) -> [SetKey; 2] {
        let of_parents = parents.iter().fold(0, |key, &parent| key ^ self.node_keys[parent]);
        [of_parents ^ self.node_keys[child], of_parents]
    }

    fn recalled(&self, [family, parents]: [SetKey; 2]) -> Option<f64> {
        Some(self.known.get(&family)? - self.known.get(&parents)?)
    }

    fn remembered(&mut self, keys: [SetKey; 2], sums: Sums) -> f64 {
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        let [family, parents] = [0, 1].map(|at| *self.known.entry(keys[at]).or_insert(sums[at]));
        family - parents
    }
}

/// n ln n, tabulated for small whole numbers.
struct NLnN(Vec<f64>);

impl NLnN {
    fn of(&self, n: f64) -> f64 {
        self.0.get(n as u32 as usize).copied().unwrap_or_else(|| n_ln_n(n))
    }

    /// Over some `columns` of a table, whose rows run through the child's `states` fastest.
    fn sums(&self, table: &[f64], width: usize, columns: Range<usize>, states: usize) -> Sums {
        let (mut of_family, mut of_parents) = (0.0, 0.0);
        for rows in table.chunks(width * states) {
            for column in columns.clone() {
                let mut cases = 0.0;
                for state in 0..states {
                    cases += rows[state * width + column];
                    of_family += self.of(rows[state * width + column]);
                }
                of_parents += self.of(cases);
            }
        }
        [of_family, of_parents]
    }
}

fn n_ln_n(n: f64) -> f64 {
    if n > 0.0 { n * n.ln() } else { 0.0 }
}
