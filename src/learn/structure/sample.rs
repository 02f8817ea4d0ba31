//! The rows that a search scores, by column.

use std::sync::Arc;

use itertools::Itertools;

use crate::learn::cells::Cells;

/// Rows with gaps are split into copies until there are about this many.
const MOST_COPIES: usize = 200_000;

#[derive(Clone)]
pub struct Sample {
    pub columns: Vec<Cells>,
    /// `None` if every row counts once, which lets bitsets count them.
    pub weights: Option<Vec<f64>>,
    pub rows: usize,
    /// The sum of the weights.
    pub cases: f64,
}

impl Sample {
    /// The rows that have some weight and show something.
    pub fn new(columns: &[Cells], weights: &[f64]) -> Self {
        let mut gaps = vec![0; weights.len()];
        for row in columns.iter().flat_map(Cells::gaps) {
            gaps[row] += 1;
        }
        let used = (0..weights.len()).filter(|&row| weights[row] > 0.0 && gaps[row] < columns.len());
        let used = used.collect_vec();
        let cases: f64 = used.iter().map(|&row| weights[row]).sum();
        let is_short = cases <= 2.0 * weights.len() as f64;
        let repeats = is_short && used.iter().all(|&row| weights[row].fract() == 0.0);
        // Each case behind a heavy row may have another value in its gap, so one draw cannot stand for them all.
        let most_copies = MOST_COPIES / used.iter().filter(|&&row| gaps[row] > 0).count().max(1);
        let (mut rows, mut shares) = (Vec::new(), Vec::new());
        for row in used {
            let most = if repeats {
                usize::MAX
            } else if gaps[row] > 0 {
                most_copies.max(1)
            } else {
                1
            };
            let copies = (weights[row].ceil() as usize).min(most);
            rows.extend(std::iter::repeat_n(row, copies));
            shares.extend(std::iter::repeat_n(weights[row] / copies as f64, copies));
        }
        let is_whole = rows.iter().copied().eq(0..weights.len());
        let select = |cells: &Cells| match cells {
            _ if is_whole => cells.clone(),
            Cells::States { count, codes } => Cells::States { count: *count, codes: selected(codes, &rows) },
            Cells::Numbers(numbers) => Cells::Numbers(selected(numbers, &rows)),
        };
        let weights = shares.iter().any(|&share| share != 1.0).then_some(shares);
        Self { columns: columns.iter().map(select).collect(), weights, rows: rows.len(), cases }
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn is_gaussian(&self, node: usize) -> bool {
        matches!(self.columns[node], Cells::Numbers(_))
    }

    /// A Gaussian node has one.
    pub fn states(&self, node: usize) -> usize {
        self.columns[node].states().map_or(1, |(count, _)| count)
    }

    /// The number of combinations of the states of `nodes`.
    pub fn combinations(&self, nodes: &[usize]) -> usize {
        nodes.iter().fold(1, |product, &node| product.saturating_mul(self.states(node)))
    }

    /// For each row, its combination of the states of `nodes`. The last node varies fastest.
    pub fn combination_of_rows(&self, nodes: &[usize]) -> Vec<u32> {
        let mut combinations = vec![0; self.rows];
        for (count, codes) in nodes.iter().filter_map(|&node| self.columns[node].states()) {
            for (combination, &code) in combinations.iter_mut().zip(codes) {
                *combination = *combination * count as u32 + u32::from(code);
            }
        }
        combinations
    }

    /// The cases in each combination of the states of `nodes`.
    pub fn table(&self, nodes: &[usize]) -> Vec<f64> {
        self.tally(
            self.combinations(nodes),
            self.combination_of_rows(nodes).into_iter().map(|at| at as usize),
        )
    }

    /// The cases in each of `count` groups, given the group of each row.
    pub fn tally(&self, count: usize, groups: impl Iterator<Item = usize>) -> Vec<f64> {
        let Some(weights) = &self.weights else {
            // Adding to one integer again and again is several times quicker than adding to a float.
            let mut counts = vec![0u32; count];
            groups.for_each(|group| counts[group] += 1);
            return counts.into_iter().map(f64::from).collect();
        };
        let mut counts = vec![0.0; count];
        groups.zip(weights).for_each(|(group, weight)| counts[group] += weight);
        counts
    }
}

fn selected<T: Copy>(cells: &[T], rows: &[usize]) -> Arc<Vec<T>> {
    Arc::new(rows.iter().map(|&row| cells[row]).collect())
}
