//! The rows that can test a target, put to one network or fold by fold to several.

use super::error::ScoreError;
use super::folds;
use super::predictions::{Forecast, HeldOut, Predictions};
use super::rows::Rows;
use crate::infer::{CaseError, InferError, Mixture, Scatter};
use crate::learn::cells::Cells;
use crate::model::{Network, NodeId, Variable};
use crate::progress::Progress;

/// A network, the target in it, and the rows as it reads them.
type Trained = (Network, NodeId, Rows);

pub struct TestSet<'a> {
    rows: &'a Rows,
    target: NodeId,
    answers: &'a Cells,
    /// Each row with its weight.
    tested: Vec<(usize, f64)>,
    predictions: Predictions,
    memory_limit: u64,
    progress: &'a Progress,
}

impl<'a> TestSet<'a> {
    /// Leaves out the rows that have no answer, and those that lack a decision.
    pub fn new(
        rows: &'a Rows,
        (target, variable): (NodeId, &Variable),
        is_undecided: impl Fn(usize) -> bool,
        memory_limit: u64,
        progress: &'a Progress,
    ) -> Result<Self, ScoreError> {
        let (name, mut predictions, mut tested) = (&variable.name, Predictions::new(variable), Vec::new());
        let answers = rows.column(target).ok_or_else(|| ScoreError::NoAnswers(name.clone()))?;
        for (row, weight) in rows.counted() {
            match answers.get(row) {
                None if rows.shown(row).next().is_none() => {}
                None => predictions.unanswered += weight,
                Some(_) if is_undecided(row) => predictions.undecided += weight,
                Some(_) => tested.push((row, weight)),
            }
        }
        match tested[..] {
            [] if predictions.undecided > 0.0 => Err(ScoreError::NoDecisions(name.clone())),
            [] => Err(ScoreError::NoAnswers(name.clone())),
            _ => Ok(Self { rows, target, answers, tested, predictions, memory_limit, progress }),
        }
    }

    /// With nothing held out.
    pub fn predict(mut self, network: Network) -> Result<Predictions, ScoreError> {
        let (tested, rows) = (std::mem::take(&mut self.tested), self.rows);
        self.add(&tested, (network, self.target, rows.clone()), &rows.weights, 0.0)?;
        Ok(self.predictions)
    }

    /// `train` gets the weights of all the rows without a fold.
    pub fn cross_validate(
        mut self,
        folds: usize,
        held_out: HeldOut,
        train: impl Fn(&[f64]) -> Result<Trained, ScoreError>,
    ) -> Result<Predictions, ScoreError> {
        let answered =
            self.tested.iter().filter_map(|&(row, weight)| Some((self.answers.get(row)?, row, weight)));
        let folds = folds::deal(answered.collect(), self.predictions.target.states.is_empty(), folds);
        if folds.len() < 2 {
            return Err(ScoreError::OneCase(self.predictions.target.name));
        }
        for (at, fold) in folds.iter().enumerate() {
            self.progress.round(at, folds.len());
            let mut weights = self.rows.weights.to_vec();
            fold.iter().for_each(|&(row, weight)| weights[row] -= weight);
            let trained = train(&weights);
            self.progress.check()?;
            let trained = trained.map_err(|error| ScoreError::InFold(at + 1, error.to_string()))?;
            self.add(fold, trained, &weights, 1.0)?;
        }
        self.predictions.folds = Some((folds.len(), held_out));
        Ok(self.predictions)
    }

    /// Predicts the `tested` rows. The guess knows only the answers that have `weights`, with `prior` more of each state.
    fn add(
        &mut self,
        tested: &[(usize, f64)],
        (network, target, rows): Trained,
        weights: &[f64],
        prior: f64,
    ) -> Result<(), ScoreError> {
        let (mut counts, mut scatter) =
            (vec![prior; self.predictions.target.states.len()], Scatter::default());
        for (row, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            match self.answers.get(row) {
                Some(number) if counts.is_empty() => scatter.add(&[number], weight),
                Some(state) => counts[state as usize] += weight,
                None => {}
            }
        }
        let total: f64 = counts.iter().sum();
        counts.iter_mut().for_each(|count| *count /= total);
        let normal =
            counts.is_empty().then(|| Mixture::normal(scatter.mean(0), scatter.deviation(0).powi(2)));
        let guess = normal.as_ref().map_or(Forecast::States(&counts), Forecast::Number);

        rows.answer(
            &network,
            Some(target),
            tested,
            self.memory_limit,
            self.progress,
            |row, weight, answer| {
                let forecast = match answer {
                    Ok(forecast) => forecast,
                    Err(CaseError::Infer(InferError::Impossible { .. })) => None,
                    Err(error) => return Err(ScoreError::Row(rows.lines[row], error.clone())),
                };
                let truth = self.answers.get(row).expect("a tested row has an answer");
                self.predictions.add(rows.lines[row], weight, truth, forecast, guess);
                Ok(())
            },
        )
    }
}
