//! Many cases that may show the same nodes, answered together.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::{Beliefs, Engine};
use crate::infer::InferError;
use crate::infer::junction_tree::{LANES, Lanes, QueryContext};
use crate::model::{Column, Finding, FindingError, Findings, NodeId};
use crate::progress::{Cancelled, Progress};

/// Why one case has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CaseError {
    /// It contradicts the findings that hold for all.
    #[error(transparent)]
    Finding(#[from] FindingError),
    #[error(transparent)]
    Infer(#[from] InferError),
}

/// Gives each case the answer of [`Engine::beliefs`], but for rounding.
pub struct CaseSolver {
    engine: Engine,
    findings: Findings,
    seen: Vec<NodeId>,
    asked: Vec<NodeId>,
    /// If the question is discrete and its tree is small.
    lanes: Option<Lanes>,
    places: Arc<[Range<usize>]>,
}

impl CaseSolver {
    /// `findings` hold for every case, and each case may show any of `seen`. With nothing `asked`, the answers have
    /// only their `log_evidence`.
    pub fn new(
        mut engine: Engine,
        findings: &Findings,
        seen: &[NodeId],
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let network = engine.network.clone();
        let relevant = findings.relevant(&network, &[seen, asked].concat());
        let is_plain = |node: NodeId| {
            network.node(node).has_table() && network.with_zero_rows().binary_search(&node).is_err()
        };
        let mut lanes = None;
        if !network.has_wide_gates() && network.ids().filter(|&node| relevant[node]).all(is_plain) {
            let mut open = findings.clone();
            for &node in seen {
                let mut finding = findings.get(node).cloned().unwrap_or_default();
                finding.soft.get_or_insert_with(|| vec![1.0; network.node(node).states.len()]);
                open.set(node, finding);
            }
            let context = QueryContext { network: &engine.discrete, findings: &open, factors: &[], progress };
            lanes = engine.junction_tree.lanes(context, seen, asked)?;
        }
        let places = engine.places(asked);
        Ok(Self { engine, findings: findings.clone(), seen: seen.into(), asked: asked.into(), lanes, places })
    }

    /// Each case has a state or [`Column::UNSEEN`] for each node that may be seen and, if some are Gaussian, a number or
    /// NaN for each.
    pub fn answer(
        &mut self,
        cases: &[(&[u32], &[f64])],
        progress: &Progress,
    ) -> Vec<Result<Beliefs, CaseError>> {
        let mut answers = Vec::with_capacity(cases.len());
        for cases in cases.chunks(LANES) {
            let states = from_fn(|lane| cases[lane.min(cases.len() - 1)].0);
            let logs = self.lanes.as_mut().map_or([f64::NAN; LANES], |lanes| lanes.propagate(states));
            for (lane, &(states, numbers)) in cases.iter().enumerate() {
                // Alone, a case with nothing seen has no rounding in its evidence, and an impossible one gets its cause.
                let is_answered =
                    logs[lane].is_finite() && states.iter().any(|&state| state != Column::UNSEEN);
                answers.push(match self.lanes.as_ref().filter(|_| is_answered) {
                    Some(lanes) => Ok(Beliefs {
                        refusal: None,
                        log_evidence: logs[lane],
                        posteriors: lanes.posteriors(lane),
                        places: self.places.clone(),
                        densities: Vec::new(),
                        plan: None,
                    }),
                    None => self.answer_alone(states, numbers, progress),
                });
            }
        }
        answers
    }

    fn answer_alone(
        &mut self,
        states: &[u32],
        numbers: &[f64],
        progress: &Progress,
    ) -> Result<Beliefs, CaseError> {
        let mut findings = self.findings.clone();
        let observed = states.iter().positions(|&state| state != Column::UNSEEN);
        let observed = observed.map(|at| (self.seen[at], Finding::observed(states[at] as usize)));
        let read = numbers.iter().positions(|number| !number.is_nan());
        for (node, finding) in
            observed.chain(read.map(|at| (self.seen[at], Finding::reading(numbers[at], false))))
        {
            findings.add(node, self.engine.network.node(node), finding)?;
        }
        Ok(self.engine.beliefs(&findings, &self.asked, progress)?)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::model::Network;
    use crate::testing::{assert_close, random_findings, random_network, seeded, two_state_model};

    /// Holds the answers to those of single queries, and counts the cases that lanes gave.
    fn compare(
        network: Network,
        findings: &Findings,
        seen: &[NodeId],
        asked: &[NodeId],
        cases: &[Vec<u32>],
    ) -> usize {
        let (engine, progress) = (Engine::new(Arc::new(network), 1 << 30), &Progress::default());
        let mut solver = CaseSolver::new(engine, findings, seen, asked, progress).unwrap();
        let answers = solver.answer(&cases.iter().map(|case| (&case[..], &[][..])).collect_vec(), progress);
        let mut in_lanes = 0;
        for (case, answer) in cases.iter().zip_eq(answers) {
            match (answer, solver.answer_alone(case, &[], progress)) {
                (Ok(found), Ok(alone)) => {
                    assert_close(&[found.log_evidence], &[alone.log_evidence]);
                    assert_close(&found.posteriors, &alone.posteriors);
                    let certain =
                        |beliefs: &Beliefs| beliefs.posteriors.iter().map(|p| p.fract() == 0.0).collect_vec();
                    assert_eq!((certain(&found), &found.places), (certain(&alone), &alone.places));
                    in_lanes += usize::from(Arc::ptr_eq(&found.places, &solver.places));
                }
                (found, alone) => assert_eq!(found, alone),
            }
        }
        in_lanes
    }

    #[test]
    fn a_batch_gives_what_single_queries_give() {
        let mut in_lanes = 0;
        for seed in 0..150 {
            let rng = &mut seeded(seed);
            let network = random_network(rng, 9, [0.0, 0.2][seed as usize % 2]);
            let findings = if seed % 3 == 0 { random_findings(rng, &network) } else { Findings::default() };
            let [seen, asked] =
                [0.6, 0.5].map(|share| network.ids().filter(|_| rng.random_bool(share)).collect_vec());
            let mut cell = |&node: &NodeId| match rng.random_bool(0.4) {
                true => Column::UNSEEN,
                false => rng.random_range(0..network.node(node).states.len() as u32),
            };
            let cases = (0..11).map(|_| seen.iter().map(&mut cell).collect()).collect_vec();
            in_lanes += compare(network, &findings, &seen, &asked, &cases);
        }
        assert!(in_lanes > 800, "{in_lanes}");
    }

    #[test]
    fn cases_far_less_likely_than_the_smallest_double_keep_their_digits() {
        let names = (0..40).map(|at| format!("Sign{at}")).collect_vec();
        for (table, in_lanes) in [([1e-20, 1.0, 3e-20, 1.0], 2), ([1e-20, 1.0, 0.5, 0.5], 1)] {
            let signs = names.iter().map(|name| (&name[..], &[0][..], &table[..]));
            let nodes = [("Cause", &[][..], &[0.5, 0.5][..])].into_iter().chain(signs).collect_vec();
            let (network, seen) = (two_state_model(&nodes).compile().unwrap(), (1..=40).collect_vec());
            assert_eq!(
                compare(network, &Findings::default(), &seen, &[0], &[vec![0; 40], vec![1; 40]]),
                in_lanes
            );
        }
    }
}
