//! Small contingency tables, by the method of the AD-tree (Moore and Lee, 1998).
//!
//! Only conjunctions of uncommon states are counted. A cell in which some node has its commonest state is what the other
//! states leave of the cell without that node. A conjunction's count serves every table over more nodes, so a table that
//! is near one made before needs few new counts.

use std::cell::{Cell, OnceCell};
use std::hint::select_unpredictable;

use itertools::Itertools;
use rand::prelude::*;
use rayon::prelude::*;

use super::bitset::{Bitset, count_shared, rows_of, shared};
use super::sample::Sample;

/// A column with more states has no bitsets, which would take more than two bytes a cell.
const MOST_STATES: usize = 17;
/// A larger table is quicker to make by a pass over the rows.
const MOST_CELLS: usize = 512;
/// The most counts that are kept: 32 MiB of them.
const MOST_REMEMBERED: usize = 1 << 21;

/// Stands for a set: the XOR of a random number for each member (Zobrist hashing).
pub type SetKey = u128;

struct State {
    key: SetKey,
    rows: Bitset,
}

/// The rows in which each of some nodes has an uncommon state.
struct Conjunction<'a> {
    key: SetKey,
    cases: f64,
    /// The conjunction that this one narrows, and by what.
    from: Option<(&'a Conjunction<'a>, &'a State)>,
    /// Found only if some count is not remembered.
    rows: OnceCell<Bitset>,
}

impl Conjunction<'_> {
    fn rows(&self) -> &Bitset {
        self.rows.get_or_init(|| {
            let (wider, state) = self.from.expect("the rows of everything are given");
            shared(wider.rows(), &state.rows)
        })
    }
}

pub struct AdTree<'a> {
    sample: &'a Sample,
    /// For each node, all its states but the commonest. It is empty if rows have weights or the states are too many.
    uncommon: Vec<Vec<State>>,
    everything: Conjunction<'static>,
    /// The low half of a conjunction's key and its cases, at the place that the high half gives. The newest stays.
    remembered: Vec<Cell<(u64, f64)>>,
}

impl<'a> AdTree<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let uncommon = |node: usize| match sample.columns[node].states() {
            Some((count @ ..=MOST_STATES, codes)) if sample.weights.is_none() => {
                let mut rng = StdRng::seed_from_u64(node as u64);
                let state = |code| State { key: rng.random(), rows: rows_of(codes, code as u8) };
                let cases = |state: &State| count_shared(&state.rows, &state.rows) as usize;
                (0..count).map(state).sorted_by_cached_key(cases).take(count - 1).collect()
            }
            _ => Vec::new(),
        };
        let rows = Bitset::full(sample.rows).into();
        let places = (sample.rows * sample.columns.len() / 32).next_power_of_two().min(MOST_REMEMBERED);
        Self {
            sample,
            uncommon: (0..sample.columns.len()).into_par_iter().map(uncommon).collect(),
            everything: Conjunction { key: 0, cases: sample.cases, from: None, rows },
            remembered: vec![Cell::default(); places],
        }
    }

    /// Whether it can make the table over `nodes` and `other`, and quickly.
    pub fn suits(&self, nodes: &[usize], other: usize) -> bool {
        self.sample.combinations(nodes) * self.sample.states(other) <= MOST_CELLS
            && nodes.iter().chain([&other]).all(|&node| !self.uncommon[node].is_empty())
    }

    /// A row for each combination of the states of `nodes`, the last varying fastest. It has the cases in each state of
    /// each of `across` in turn. States are in no set order.
    pub fn table(&self, nodes: &[usize], across: &[usize]) -> Vec<f64> {
        let width: usize = across.iter().map(|&node| self.sample.states(node)).sum();
        let mut table = vec![0.0; self.sample.combinations(nodes) * width];
        self.fill(&self.everything, nodes, across, &mut table);
        table
    }

    /// As [`Self::table`], for the rows `within` a conjunction. `table` holds zeros.
    fn fill(&self, within: &Conjunction, nodes: &[usize], across: &[usize], table: &mut [f64]) {
        let Some((&node, others)) = nodes.split_first() else { return self.fill_row(within, across, table) };
        let (common, parts) = table.split_at_mut(table.len() / (self.uncommon[node].len() + 1));
        self.fill(within, others, across, common);
        for (state, part) in self.uncommon[node].iter().zip(parts.chunks_mut(common.len())) {
            let cases = self.recalled(within, state);
            let cases = if cases.is_nan() { self.count(within, state) } else { cases };
            if cases > 0.0 {
                let (key, from) = (within.key ^ state.key, Some((within, state)));
                self.fill(&Conjunction { key, cases, from, rows: OnceCell::new() }, others, across, part);
                common.iter_mut().zip(part).for_each(|(common, part)| *common -= *part);
            }
        }
    }

    fn fill_row(&self, within: &Conjunction, across: &[usize], row: &mut [f64]) {
        // Recalling has a loop of its own, with no branch on what is found, so that its reads of memory overlap.
        let mut at = 0;
        for &node in across {
            for state in &self.uncommon[node] {
                row[at] = self.recalled(within, state);
                at += 1;
            }
            at += 1;
        }
        let mut at = 0;
        for &node in across {
            let mut left = within.cases;
            for state in &self.uncommon[node] {
                if row[at].is_nan() {
                    row[at] = self.count(within, state);
                }
                left -= row[at];
                at += 1;
            }
            row[at] = left;
            at += 1;
        }
    }

    /// The cases `within` a conjunction that have `state`, or NaN if they are not remembered.
    fn recalled(&self, within: &Conjunction, state: &State) -> f64 {
        let key = within.key ^ state.key;
        let (found, cases) = self.place(key).get();
        f64::from_bits(select_unpredictable(found == key as u64, cases.to_bits(), f64::NAN.to_bits()))
    }

    fn count(&self, within: &Conjunction, state: &State) -> f64 {
        let (key, cases) = (within.key ^ state.key, count_shared(within.rows(), &state.rows));
        self.place(key).set((key as u64, cases));
        cases
    }

    fn place(&self, key: SetKey) -> &Cell<(u64, f64)> {
        &self.remembered[(key >> 64) as usize & (self.remembered.len() - 1)]
    }
}
