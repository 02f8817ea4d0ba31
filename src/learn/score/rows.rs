//! Cases held in memory by column, to be counted and answered again and again.

use std::sync::Arc;

use itertools::Itertools;

use super::predictions::Forecast;
use super::requisite::requisite_part;
use crate::infer::{CaseError, CaseSolver, Engine, InferError};
use crate::io::FileError;
use crate::io::table::{Cases, GAP, MAX_STATES};
use crate::learn::cells::Cells;
use crate::learn::{Counter, LearnError, Structure};
use crate::model::{Column, Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// The rows that are answered at once.
const BATCH: usize = 256;

/// It is cheap to clone.
#[derive(Clone, Default)]
pub struct Rows {
    /// A node with too many states for a byte has their positions as numbers.
    pub columns: Vec<(NodeId, Cells)>,
    pub weights: Arc<[f64]>,
    pub lines: Arc<[usize]>,
}

impl Rows {
    pub fn read(network: &Network, cases: Cases) -> Result<Self, FileError> {
        let (nodes, mut weights, mut lines) = (cases.nodes(), Vec::new(), Vec::new());
        let counts = nodes.iter().map(|&node| network.node(node).states.len()).collect_vec();
        let mut cells = vec![(Vec::new(), Vec::new()); nodes.len()];
        cases.each_weighted(|line, case, weight| {
            for (at, (codes, numbers)) in cells.iter_mut().enumerate() {
                let state = Some(case.states[at]).filter(|&state| state != Column::UNSEEN);
                match counts[at] {
                    0 => numbers.push(case.numbers.get(at).copied().unwrap_or(f64::NAN)),
                    1..=MAX_STATES => codes.push(state.map_or(GAP, |state| state as u8)),
                    _ => numbers.push(state.map_or(f64::NAN, f64::from)),
                }
            }
            weights.push(weight);
            lines.push(line);
            Ok(())
        })?;
        let column = |(count, (codes, numbers))| match count {
            1..=MAX_STATES => Cells::States { count, codes: Arc::new(codes) },
            _ => Cells::Numbers(Arc::new(numbers)),
        };
        let columns = nodes.into_iter().zip(counts.into_iter().zip(cells).map(column)).collect();
        Ok(Self { columns, weights: weights.into(), lines: lines.into() })
    }

    pub fn column(&self, node: NodeId) -> Option<&Cells> {
        self.columns.iter().find(|(own, _)| *own == node).map(|(_, cells)| cells)
    }

    /// The nodes that a row shows, each with its number or the position of its state.
    pub fn shown(&self, row: usize) -> impl Iterator<Item = (NodeId, f64)> {
        self.columns.iter().filter_map(move |(node, cells)| Some((*node, cells.get(row)?)))
    }

    /// Each row that has a weight, with it.
    pub fn counted(&self) -> impl Iterator<Item = (usize, f64)> {
        self.weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0)
    }

    pub fn count<'a>(
        &self,
        structure: &'a Structure,
        weights: &[f64],
        progress: &Progress,
    ) -> Result<Counter<'a>, LearnError> {
        let (columns, of_numbers): (Vec<_>, Vec<_>) =
            self.columns.iter().partition(|(node, _)| !structure.is_gaussian(*node));
        let mut counter = Counter::new(structure);
        for (row, &weight) in weights.iter().enumerate() {
            progress.check()?;
            let states = columns.iter().filter_map(|(node, cells)| Some((*node, cells.get(row)? as usize)));
            let readings = of_numbers.iter().filter_map(|(node, cells)| Some((*node, cells.get(row)?)));
            counter.add(states, readings, weight)?;
        }
        Ok(counter)
    }

    /// Visits each of `rows` with its weight, and the forecast of `target` from the other columns.
    pub fn answer<E: From<Cancelled>>(
        &self,
        network: &Network,
        target: Option<NodeId>,
        rows: &[(usize, f64)],
        memory_limit: u64,
        progress: &Progress,
        mut visit: impl FnMut(usize, f64, Result<Option<Forecast>, &CaseError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (part, members) = requisite_part(network, &self.columns, target, rows);
        let place = |node: NodeId| members.binary_search(&node).ok();
        let others = self.columns.iter().filter(|(node, _)| Some(*node) != target);
        let (seen, read): (Vec<_>, Vec<_>) =
            others.filter_map(|(node, cells)| Some((place(*node)?, cells))).unzip();
        let is_gaussian = seen.iter().map(|&node| part.node(node).states.is_empty()).collect_vec();
        let (width, numeric_width) = (seen.len(), if is_gaussian.contains(&true) { seen.len() } else { 0 });
        let (engine, target) = (Engine::new(Arc::new(part), memory_limit), target.and_then(place));
        let mut solver = CaseSolver::new(engine, &Findings::default(), &seen, target.as_slice(), progress)?;
        for rows in rows.chunks(BATCH) {
            let mut states = vec![Column::UNSEEN; rows.len() * width];
            let mut numbers = vec![f64::NAN; rows.len() * numeric_width];
            for (column, cells) in read.iter().enumerate() {
                for (at, &(row, _)) in rows.iter().enumerate() {
                    match cells.get(row) {
                        Some(number) if is_gaussian[column] => numbers[at * width + column] = number,
                        Some(state) => states[at * width + column] = state as u32,
                        None => {}
                    }
                }
            }
            let case = |at| (&states[at * width..][..width], &numbers[at * numeric_width..][..numeric_width]);
            let answers = solver.answer(&(0..rows.len()).map(case).collect_vec(), progress);
            progress.check()?;
            for (&(row, weight), beliefs) in rows.iter().zip(&answers) {
                visit(row, weight, beliefs.as_ref().map(|beliefs| Forecast::of(beliefs, target?)))?;
            }
        }
        Ok(())
    }

    /// The lines of the rows to which `network` gives no probability.
    pub fn impossible(
        &self,
        network: &Network,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Vec<usize>, Cancelled> {
        let mut lines = Vec::new();
        self.answer(
            network,
            None,
            &self.counted().collect_vec(),
            memory_limit,
            progress,
            |row, _, answer| {
                if let Err(CaseError::Infer(InferError::Impossible { .. } | InferError::ZeroRow(_))) = answer
                {
                    lines.push(self.lines[row]);
                }
                Ok::<_, Cancelled>(())
            },
        )?;
        Ok(lines)
    }
}
