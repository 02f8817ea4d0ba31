//! Beliefs along a series, as rows of numbers.

/// Beliefs at consecutive steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracked {
    pub first_step: usize,
    /// One for each step.
    pub log_evidence: Vec<f64>,
    /// A row for each step, in which each node has its `Tracker::places`.
    pub numbers: Vec<f64>,
}

impl Tracked {
    /// Each step with its `log_evidence` and its row.
    pub fn rows(&self) -> impl Iterator<Item = (usize, f64, &[f64])> {
        let width = self.numbers.len() / self.log_evidence.len().max(1);
        let row = move |(at, &log): (usize, &f64)| {
            (self.first_step + at, log, &self.numbers[at * width..][..width])
        };
        self.log_evidence.iter().enumerate().map(row)
    }
}
