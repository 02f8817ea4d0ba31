//! The log-likelihood of a discrete node given its parents, from counts.
//!
//! Each state of a column has a bitset of its rows, so the count of a cell is an AND and a popcount. A cell with
//! few rows lists them instead, as do all cells if the rows have weights.
//!
//! The log-likelihood is Σ n ln n over the family less the same over the parents. Each sum belongs to a set of nodes,
//! whichever of them is the child, so one count serves many families.

use std::ops::Deref;

use itertools::Itertools;
use multiversion::multiversion;
use rand::prelude::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sample::Sample;

/// A column with more states has no bitsets, which would take more than two bytes a cell.
const MOST_STATES: usize = 16;
/// A cell that holds less than one row in this many lists its rows.
const SPARSE: usize = 2048;
/// The rows times the cells times the candidates from which sharing them among threads pays.
const PARALLEL_FROM: usize = 1 << 23;
/// The most sets whose sums are kept: 64 MiB of them.
const MOST_REMEMBERED: usize = 7 << 18;

/// Stands for a set of nodes: the XOR of a random number for each (Zobrist hashing).
type SetKey = u128;

/// A bit for each row.
struct Bitset {
    words: Vec<u64>,
    /// The first word in use. It starts a cache line, since vector loads across two are half as quick.
    start: usize,
}

impl Bitset {
    /// The length fills whole turns of a vectorised loop, whose remainder would cost as much again.
    fn new(rows: usize, bits: impl Iterator<Item = u64>) -> Self {
        let length = rows.div_ceil(64).next_multiple_of(32);
        let mut words: Vec<u64> = Vec::with_capacity(length + 7);
        let start = words.as_ptr().align_offset(64).min(7);
        words.resize(start, 0);
        words.extend(bits);
        words.resize(start + length, 0);
        Self { words, start }
    }
}

impl Deref for Bitset {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.words[self.start..]
    }
}

pub struct Counts<'a> {
    sample: &'a Sample,
    /// For each column, the rows of each state. It is empty if rows have weights or the states are too many.
    bitsets: Vec<Vec<Bitset>>,
    /// For each discrete column, the cases in each state.
    totals: Vec<Vec<f64>>,
    /// n ln n for small whole numbers.
    n_ln_n: Vec<f64>,
    node_keys: Vec<SetKey>,
    /// Σ n ln n over the combinations of each set of nodes that has been counted.
    known: FxHashMap<SetKey, f64>,
}

/// One combination of the states of some nodes.
struct Cell {
    /// In the whole table.
    place: usize,
    cases: f64,
    rows: RowSet,
}

enum RowSet {
    Bits(Bitset),
    List(Vec<u32>),
}

impl RowSet {
    fn each(&self, visit: impl FnMut(u32)) {
        match self {
            Self::Bits(bits) => each_one(bits.iter().copied(), visit),
            Self::List(rows) => rows.iter().copied().for_each(visit),
        }
    }
}

impl<'a> Counts<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let bitsets = sample.columns.par_iter().map(|cells| match cells.states() {
            Some((count @ ..=MOST_STATES, codes)) if sample.weights.is_none() => {
                (0..count).map(|state| rows_of(codes, state as u8)).collect()
            }
            _ => Vec::new(),
        });
        let tabulated = if sample.weights.is_none() { sample.rows.min(1 << 15) } else { 0 };
        Self {
            sample,
            bitsets: bitsets.collect(),
            totals: (0..sample.columns.len()).into_par_iter().map(|node| sample.table(&[node])).collect(),
            n_ln_n: (0..tabulated).map(|n| n_ln_n(n as f64)).collect(),
            node_keys: StdRng::seed_from_u64(0).random_iter().take(sample.columns.len()).collect(),
            known: FxHashMap::default(),
        }
    }

    pub fn log_likelihood(&mut self, child: usize, parents: &[usize]) -> f64 {
        let keys = self.keys(child, parents);
        self.recalled(keys).unwrap_or_else(|| {
            let table = self.table(parents);
            let of_family = self.split(&table, child).into_iter().map(|n| self.term(n)).sum();
            self.remembered(keys, [of_family, table.iter().map(|cell| self.term(cell.cases)).sum()])
        })
    }

    /// The log-likelihood with each of `candidates` in turn as one more parent.
    pub fn extended(&mut self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let base = self.keys(child, parents);
        let keys =
            candidates.iter().map(|&candidate| base.map(|key| key ^ self.node_keys[candidate])).collect_vec();
        let mut found = keys.iter().map(|&keys| self.recalled(keys)).collect_vec();
        let unknown = found.iter().positions(Option::is_none).collect_vec();
        if !unknown.is_empty() {
            let table = self.table(&[parents, &[child]].concat());
            let with = |&at: &usize| {
                self.sums(&table, &self.split(&table, candidates[at]), self.sample.states(child))
            };
            let sums: Vec<_> = if self.sample.rows * table.len() * unknown.len() < PARALLEL_FROM {
                unknown.iter().map(with).collect()
            } else {
                unknown.par_iter().map(with).collect()
            };
            for (at, sums) in unknown.into_iter().zip(sums) {
                found[at] = Some(self.remembered(keys[at], sums));
            }
        }
        found.into_iter().flatten().collect()
    }

    /// Those of the family and of its parents.
    fn keys(&self, child: usize, parents: &[usize]) -> [SetKey; 2] {
        let of_parents = parents.iter().fold(0, |key, &parent| key ^ self.node_keys[parent]);
        [of_parents ^ self.node_keys[child], of_parents]
    }

    fn recalled(&self, [family, parents]: [SetKey; 2]) -> Option<f64> {
        Some(self.known.get(&family)? - self.known.get(&parents)?)
    }

    fn remembered(&mut self, keys: [SetKey; 2], sums: [f64; 2]) -> f64 {
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        let [family, parents] = [0, 1].map(|at| *self.known.entry(keys[at]).or_insert(sums[at]));
        family - parents
    }

    /// The cells of the table over `nodes` that some case falls in, in order.
    fn table(&self, nodes: &[usize]) -> Vec<Cell> {
        let count = self.sample.rows;
        let rows = match self.sample.weights {
            None => RowSet::Bits(Bitset::new(
                count,
                (0..count).step_by(64).map(|row| u64::MAX >> (row + 64).saturating_sub(count)),
            )),
            Some(_) => RowSet::List((0..count as u32).collect()),
        };
        let mut cells = vec![Cell { place: 0, cases: self.sample.cases, rows }];
        for &node in nodes {
            cells = cells.iter().flat_map(|cell| self.divided(cell, node)).collect();
        }
        cells
    }

    /// The parts of `cell` in the states of `node`, if they have any case.
    fn divided(&self, cell: &Cell, node: usize) -> Vec<Cell> {
        let (states, codes) = self.sample.columns[node].states().expect("a discrete node");
        let mut cases = vec![0.0; states];
        self.count(cell, node, &mut cases);
        let parts = match (&cell.rows, &self.bitsets[node][..]) {
            (RowSet::Bits(bits), with_states @ [_, ..]) => {
                let part = |(with_state, &cases): (&Bitset, &f64)| {
                    let both = bits.iter().zip(with_state.iter()).map(|(a, b)| a & b);
                    match cases as usize {
                        0 => RowSet::List(Vec::new()),
                        cases if cases < self.sample.rows / SPARSE => {
                            let mut rows = Vec::with_capacity(cases);
                            each_one(both, |row| rows.push(row));
                            RowSet::List(rows)
                        }
                        _ => RowSet::Bits(Bitset::new(self.sample.rows, both)),
                    }
                };
                with_states.iter().zip(&cases).map(part).collect_vec()
            }
            _ => {
                let mut lists = vec![Vec::new(); states];
                cell.rows.each(|row| lists[usize::from(codes[row as usize])].push(row));
                lists.into_iter().map(RowSet::List).collect()
            }
        };
        let part = |(state, rows)| Cell { place: cell.place * states + state, cases: cases[state], rows };
        parts.into_iter().enumerate().map(part).filter(|part| part.cases > 0.0).collect()
    }

    /// Adds the cases of `cell` in each state of `node` to `cases`, which holds zeros.
    fn count(&self, cell: &Cell, node: usize, cases: &mut [f64]) {
        let (_, codes) = self.sample.columns[node].states().expect("a discrete node");
        match (&cell.rows, self.bitsets[node].split_last()) {
            (RowSet::Bits(bits), Some((_, others))) => {
                for (cases, with_state) in cases.iter_mut().zip(others) {
                    *cases = count_common(bits, with_state);
                }
                cases[others.len()] = cell.cases - cases.iter().sum::<f64>();
            }
            // Counters side by side in one register do not wait for memory.
            (RowSet::List(rows), Some(_)) if cases.len() <= 4 && rows.len() < 1 << 16 => {
                let packed: u64 = rows.iter().map(|&row| 1 << (16 * codes[row as usize])).sum();
                for (state, cases) in cases.iter_mut().enumerate() {
                    *cases = f64::from((packed >> (16 * state)) as u16);
                }
            }
            _ => cell
                .rows
                .each(|row| cases[usize::from(codes[row as usize])] += self.sample.weight(row as usize)),
        }
    }

    /// For each cell of `table`, its cases in each state of `candidate`.
    fn split(&self, table: &[Cell], candidate: usize) -> Vec<f64> {
        let states = self.sample.states(candidate);
        let mut counts = vec![0.0; table.len() * states];
        // Without weights nothing is rounded, so the largest cell can have just what the others leave.
        let largest = table
            .iter()
            .position_max_by(|a, b| a.cases.total_cmp(&b.cases))
            .filter(|_| self.sample.weights.is_none());
        let mut left = self.totals[candidate].clone();
        for (at, (cell, cases)) in table.iter().zip(counts.chunks_mut(states)).enumerate() {
            if Some(at) != largest {
                self.count(cell, candidate, cases);
                left.iter_mut().zip(cases).for_each(|(left, cases)| *left -= *cases);
            }
        }
        if let Some(at) = largest {
            counts[at * states..][..states].copy_from_slice(&left);
        }
        counts
    }

    /// Σ n ln n over the family and over the parents. `counts` has one number or several for each cell of `table`.
    fn sums(&self, table: &[Cell], counts: &[f64], states: usize) -> [f64; 2] {
        let (width, mut of_rows, mut rest) = (counts.len() / table.len(), 0.0, counts);
        for row in table.chunk_by(|a, b| a.place / states == b.place / states) {
            let counts;
            (counts, rest) = rest.split_at(row.len() * width);
            of_rows += (0..width).map(|at| self.term(counts[at..].iter().step_by(width).sum())).sum::<f64>();
        }
        [counts.iter().map(|&n| self.term(n)).sum(), of_rows]
    }

    fn term(&self, n: f64) -> f64 {
        self.n_ln_n.get(n as u32 as usize).copied().unwrap_or_else(|| n_ln_n(n))
    }
}

/// Visits the position of each bit that is set.
fn each_one(words: impl Iterator<Item = u64>, mut visit: impl FnMut(u32)) {
    for (at, mut word) in words.enumerate() {
        while word != 0 {
            visit(at as u32 * 64 + word.trailing_zeros());
            word &= word - 1;
        }
    }
}

fn n_ln_n(n: f64) -> f64 {
    if n > 0.0 { n * n.ln() } else { 0.0 }
}

#[multiversion(targets("x86_64+avx2"))]
fn rows_of(codes: &[u8], state: u8) -> Bitset {
    let word = |codes: &[u8]| {
        codes.iter().enumerate().fold(0, |word, (bit, &code)| word | u64::from(code == state) << bit)
    };
    Bitset::new(codes.len(), codes.chunks(64).map(word))
}

/// An iterator adaptor that was not inlined would be compiled without the target's vectors, so this has none.
#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_common(a: &[u64], b: &[u64]) -> f64 {
    let (b, mut count) = (&b[..a.len()], 0);
    for at in 0..a.len() {
        count += u64::from((a[at] & b[at]).count_ones());
    }
    count as f64
}
