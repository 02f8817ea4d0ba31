//! The log-likelihood of a discrete node given its parents, from counts.
//!
//! Each state of a column has a bitset of its rows, so the count of a cell is an AND and a popcount. That beats
//! visiting the rows until a table has a few hundred cells.

use std::iter::repeat_n;
use std::ops::Deref;
use std::sync::OnceLock;

use itertools::Itertools;
use multiversion::multiversion;
use rayon::prelude::*;

use super::sample::Sample;

/// A column with more states has no bitsets, which would take more than two bytes a cell.
const MOST_STATES: usize = 16;
/// The most bitsets that are worth intersecting for one table.
const MOST_INTERSECTIONS: usize = 384;
/// The rows times the candidates from which sharing them among threads pays.
const PARALLEL_FROM: usize = 1 << 23;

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
    /// n ln n for small whole numbers.
    n_ln_n: Vec<f64>,
}

/// The cells of a family's table that some case falls in.
struct Table {
    family: Vec<usize>,
    /// Each cell's place in the whole table, in order.
    places: Vec<usize>,
    cases: Vec<f64>,
    /// The rows in each cell, unless the cells are too many.
    bitsets: Option<Vec<Bitset>>,
    /// For each row, its cell.
    cell_of_rows: OnceLock<Vec<u32>>,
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
            n_ln_n: (0..tabulated).map(|n| n_ln_n(n as f64)).collect(),
        }
    }

    pub fn log_likelihood(&self, child: usize, parents: &[usize]) -> f64 {
        let table = self.table(child, parents);
        self.sum(&table, &table.cases, self.sample.states(child))
    }

    /// The log-likelihood with each of `candidates` in turn as one more parent.
    pub fn extended(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let table = self.table(child, parents);
        let with =
            |&candidate: &usize| self.sum(&table, &self.split(&table, candidate), self.sample.states(child));
        if self.sample.rows * candidates.len() < PARALLEL_FROM {
            return candidates.iter().map(with).collect();
        }
        candidates.par_iter().map(with).collect()
    }

    fn table(&self, child: usize, parents: &[usize]) -> Table {
        let family = [parents, &[child]].concat();
        let (places, cases, bitsets) = if let Some(cells) = self.intersections(&family) {
            let (places, cases, bitsets) = cells.into_iter().multiunzip();
            (places, cases, Some(bitsets))
        } else {
            let cases = self.sample.table(&family);
            let (places, cases) = cases.into_iter().enumerate().filter(|&(_, cases)| cases > 0.0).unzip();
            (places, cases, None)
        };
        Table { family, places, cases, bitsets, cell_of_rows: OnceLock::new() }
    }

    /// The place, the cases and the rows of each cell that has any.
    fn intersections(&self, family: &[usize]) -> Option<Vec<(usize, f64, Bitset)>> {
        let mut cells =
            vec![(0, 0.0, Bitset::new(self.sample.rows, repeat_n(u64::MAX, self.sample.rows.div_ceil(64))))];
        for states in family.iter().map(|&node| &self.bitsets[node]) {
            if states.is_empty() || cells.len() * states.len() > MOST_INTERSECTIONS {
                return None;
            }
            let mut finer = Vec::new();
            for ((place, _, rows), (state, with_state)) in
                cells.iter().cartesian_product(states.iter().enumerate())
            {
                let cases = count_common(rows, with_state);
                if cases > 0.0 {
                    let both = rows.iter().zip(with_state.iter()).map(|(a, b)| a & b);
                    finer.push((place * states.len() + state, cases, Bitset::new(self.sample.rows, both)));
                }
            }
            cells = finer;
        }
        Some(cells)
    }

    /// For each state of `candidate`, its cases in each cell of `table`.
    fn split(&self, table: &Table, candidate: usize) -> Vec<f64> {
        let cells = table.places.len();
        if let (Some(bitsets), Some((_, states))) = (&table.bitsets, self.bitsets[candidate].split_last())
            && cells * states.len() <= MOST_INTERSECTIONS
        {
            let mut counts = Vec::with_capacity(cells * (states.len() + 1));
            for with_state in states {
                counts.extend(bitsets.iter().map(|rows| count_common(rows, with_state)));
            }
            // The last state has the cases that the others leave.
            for (cell, cases) in table.cases.iter().enumerate() {
                counts.push(cases - (0..states.len()).map(|state| counts[state * cells + cell]).sum::<f64>());
            }
            return counts;
        }
        let cell_of_rows = table.cell_of_rows.get_or_init(|| {
            let mut cell_at = vec![0; self.sample.combinations(&table.family)];
            for (cell, &place) in table.places.iter().enumerate() {
                cell_at[place] = cell as u32;
            }
            self.sample
                .combination_of_rows(&table.family)
                .iter()
                .map(|&place| cell_at[place as usize])
                .collect()
        });
        let (count, codes) = self.sample.columns[candidate].states().expect("a discrete node's parent");
        let groups =
            codes.iter().zip(cell_of_rows).map(|(&code, &cell)| code as usize * cells + cell as usize);
        self.sample.tally(count * cells, groups)
    }

    /// Σ n ln(n / the cases in its row), over `counts` that run through the cells of `table` once or several times.
    fn sum(&self, table: &Table, counts: &[f64], states: usize) -> f64 {
        let term = |n: f64| self.n_ln_n.get(n as u32 as usize).copied().unwrap_or_else(|| n_ln_n(n));
        let (mut sum, mut start) = (0.0, 0);
        for row in table.places.chunk_by(|a, b| a / states == b / states) {
            // A row with one cell adds nothing.
            for counts in counts.chunks(table.places.len()).take_while(|_| row.len() > 1) {
                let counts = &counts[start..start + row.len()];
                sum += counts.iter().map(|&n| term(n)).sum::<f64>() - term(counts.iter().sum());
            }
            start += row.len();
        }
        sum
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
