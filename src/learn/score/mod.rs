//! How well a network accounts for some cases, and how well it predicts one node from the others.

mod error;
mod folds;
mod predictions;
mod requisite;
mod rows;
mod test_set;

pub use self::error::ScoreError;
pub use self::folds::{MAX_FOLDS, USUAL_FOLDS};
pub use self::predictions::{Calibration, HeldOut, Hits, Outcome, Predictions};
use self::rows::Rows;
use self::test_set::TestSet;
use super::network::{NodeColumns, Recipe, Request, StructureError, learn_network};
use super::{Counter, LearnError, Prior, Settings, Structure};
use crate::io::FileError;
use crate::io::table::{self, Cases};
use crate::model::{Cpd, Model, NodeId, NodeKey, Series};
use crate::progress::Progress;

/// How well a network accounts for whole cases.
#[derive(Clone, Debug)]
pub struct Likelihood {
    pub cases: f64,
    /// Under the network's own numbers. It is -∞ if a case is impossible, and `None` if a table is missing.
    pub log_likelihood: Option<f64>,
    /// The lines of the impossible rows. A series has no one line.
    pub impossible: Vec<usize>,
    /// Or why the best tables were not found.
    pub bic: Result<f64, LearnError>,
    pub parameters: usize,
}

/// A network with the cases that it is scored on.
pub struct Scoring<'a> {
    model: &'a Model,
    structure: &'a Structure,
    rows: Rows,
    /// In place of `rows`, if the network repeats in time.
    series: Vec<(Series, f64)>,
    /// In bytes.
    memory_limit: u64,
    progress: &'a Progress,
}

impl<'a> Scoring<'a> {
    /// `structure` is that of `model`, and `cases` come from [`Structure::open`].
    pub fn read(
        model: &'a Model,
        structure: &'a Structure,
        cases: Cases,
        memory_limit: u64,
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let (rows, series) = match structure.network.time() {
            Some(time) => (Rows::default(), table::read_series(cases, |node| time.is_static(node))?),
            None => (Rows::read(&structure.network, cases)?, Vec::new()),
        };
        Ok(Self { model, structure, rows, series, memory_limit, progress })
    }

    pub fn likelihood(&self) -> Result<Likelihood, ScoreError> {
        let Self { structure, memory_limit, progress, .. } = *self;
        let mut counter = self.rows.count(structure, &self.rows.weights, progress)?;
        if structure.network.time().is_some() {
            counter.add_series(self.series.clone())?;
        }
        let cases = counter.cases();
        if cases == 0.0 {
            return Err(LearnError::NoCases.into());
        }
        let after_learning = |counter: Counter, nodes: &[NodeKey]| {
            let settings = Settings { prior: Prior::Even(0.0), nodes: Some(nodes.into()) };
            super::learn(counter, &settings, memory_limit, progress).map(|learned| learned.log_likelihood)
        };
        let (mut log_likelihood, mut impossible) = (None, Vec::new());
        if !structure.holders().any(|node| structure.lacks_table(node)) {
            let network = structure.model.to_network()?;
            log_likelihood = match after_learning(counter.clone(), &[]) {
                Err(LearnError::RuledOut(_)) => Some(f64::NEG_INFINITY),
                own => Some(own?),
            };
            if log_likelihood == Some(f64::NEG_INFINITY) {
                impossible = self.rows.impossible(&network, memory_limit, progress)?;
            }
        }
        let chance = structure.holders().filter(|&node| !structure.is_decision[node]);
        let parameters = chance.map(|node| structure.network.node(node).parameter_count()).sum();
        let best = after_learning(counter, structure.model.nodes.keys());
        progress.check()?;
        let bic = best.map(|best| best - cases.max(1.0).ln() / 2.0 * parameters as f64);
        Ok(Likelihood { cases, log_likelihood, impossible, bic, parameters })
    }

    /// Predicts `target` with the network's own numbers.
    pub fn as_given(&self, target: NodeKey) -> Result<Predictions, ScoreError> {
        self.test_set(self.chance_node(target)?)?.predict(self.structure.model.to_network()?)
    }

    /// Predicts `target` in each fold with tables from the other folds, to whose cells `prior` is added.
    pub fn refitted(&self, target: NodeKey, folds: usize, prior: f64) -> Result<Predictions, ScoreError> {
        let (Self { rows, memory_limit, progress, .. }, target) = (self, self.chance_node(target)?);
        // Any of the network's numbers may have been fitted to these very cases.
        let mut bare = self.model.clone();
        let learnable = bare.nodes.iter_mut().filter(|node| !self.model.is_wide(node));
        learnable.filter_map(|node| node.cpd_mut()).for_each(|cpd| *cpd = Cpd::Missing);
        let (structure, settings) =
            (Structure::new(&bare)?, Settings { prior: Prior::Even(prior), nodes: None });
        self.test_set(target)?.cross_validate(folds, HeldOut::Tables, |weights| {
            let counter = rows.count(&structure, weights, progress)?;
            // A stand-in stays only below a decision that no case gives, and no prediction rests on that.
            let mut model = structure.network.to_model();
            super::learn(counter, &settings, *memory_limit, progress)?.apply(&mut model);
            Ok((model.compile()?, target, rows.clone()))
        })
    }

    fn chance_node(&self, key: NodeKey) -> Result<NodeId, ScoreError> {
        let Structure { network, is_decision, .. } = self.structure;
        if network.time().is_some() {
            return Err(ScoreError::InTime);
        }
        let node = network.id(key).filter(|&node| !is_decision[node]);
        node.ok_or_else(|| ScoreError::NotChance(self.model.nodes[key].name.clone()))
    }

    fn test_set(&self, target: NodeId) -> Result<TestSet<'_>, ScoreError> {
        let (variable, has_decisions) =
            (self.structure.network.node(target), self.structure.is_decision.contains(&true));
        let is_undecided = |row| has_decisions && self.lacks_decision(row);
        TestSet::new(&self.rows, (target, variable), is_undecided, self.memory_limit, self.progress)
    }

    /// Whether something in a row depends on a decision that the row leaves open. There are no odds to fill that in by.
    fn lacks_decision(&self, row: usize) -> bool {
        let Structure { network, is_decision, .. } = self.structure;
        let mut is_shown = vec![false; is_decision.len()];
        self.rows.shown(row).for_each(|(node, _)| is_shown[node] = true);
        let mut matters = is_shown.clone();
        for &node in network.parents_first().iter().rev() {
            matters[node] |= network.children(node).iter().any(|&child| matters[child]);
        }
        network.ids().any(|node| is_decision[node] && matters[node] && !is_shown[node])
    }
}

/// Predicts a `column` of the recipe's table in each fold, with bins, edges and tables from the other folds.
pub fn relearned(
    Recipe { data, request }: &Recipe,
    column: usize,
    folds: usize,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Predictions, ScoreError> {
    let rows_of = |nodes: &NodeColumns| {
        let target = nodes.node(data, column, "cannot be predicted").map_err(StructureError::Request)?;
        let columns = nodes.cells.iter().cloned().enumerate().collect();
        Ok::<_, ScoreError>((
            target,
            Rows { columns, weights: data.weights.clone(), lines: data.lines.clone() },
        ))
    };
    let nodes = NodeColumns::of(data).map_err(StructureError::Data)?;
    let (target, rows) = rows_of(&nodes)?;
    let test_set =
        TestSet::new(&rows, (target, &nodes.variables[target]), |_| false, memory_limit, progress)?;
    // The target's intervals are the question, so they are the same in every fold.
    let (data, request) = (data.with_fixed_bins(column), Request { bootstrap: 0, ..request.clone() });
    test_set.cross_validate(folds, HeldOut::Everything, |weights| {
        let learned =
            learn_network(&data.reweighted(weights), &request, memory_limit, progress, &mut |_, _| {})?;
        let (target, rows) = rows_of(&learned.nodes)?;
        Ok((learned.model.compile()?, target, rows))
    })
}
