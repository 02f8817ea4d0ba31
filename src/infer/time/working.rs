//! What a tracker works out only on request: the expectations that EM needs, and the steps that a textbook shows.
#![cfg_attr(not(test), allow(dead_code, reason = "nothing but the tests asks for these yet"))]

use itertools::Itertools;

use super::error::TrackError;
use super::kalman::Gain;
use super::slice::Hindsight;
use super::tracker::Tracker;
use crate::infer::Scatter;
use crate::infer::factor::{Scaled, normalised};
use crate::model::{Findings, NodeId, Series};
use crate::progress::Progress;

/// What is expected of each family given a whole series, summed over the steps at which its node is not forced.
pub struct Expectations {
    pub log_evidence: f64,
    /// By id in the network of two steps, so step 0 is apart from the rest. Each is laid out as the node's table is.
    pub counts: Vec<Vec<f64>>,
    /// Likewise for each row of a Gaussian node: the numbers of its Gaussian parents, and its own.
    pub scatters: Vec<Vec<Scatter>>,
}

/// A belief part of the way through a step.
pub struct Stage {
    /// Over [`Tracker::interface`], in [`crate::model::Rows`] order.
    pub interface: Vec<f64>,
    /// The nodes that are asked about, in their [`Tracker::places`].
    pub nodes: Vec<f64>,
}

pub struct WorkedStep {
    /// Before the step's observations, though after its interventions and decisions.
    pub predicted: Stage,
    pub updated: Stage,
    /// Of the step's findings, given those before.
    pub log_likelihood: f64,
    /// The backward message over the interface, scaled to sum to 1.
    pub backward: Vec<f64>,
    /// Their nodes go by id in the network of two steps.
    pub gains: Vec<Gain>,
}

/// A cell of Viterbi's trellis, which has one for each entry of the interface at each step.
pub struct TrellisCell {
    /// The joint probability of the best path into it and the findings so far.
    pub score: Scaled,
    /// The entry that this path comes from. `None` at the first step, and where no path leads.
    pub from: Option<usize>,
}

impl Tracker {
    /// The discrete nodes that one step hands to the next.
    pub fn interface(&self) -> &[NodeId] {
        &self.interface.discrete
    }

    /// For the families of the nodes that are asked about.
    pub fn expectations(&mut self, series: &Series, progress: &Progress) -> Result<Expectations, TrackError> {
        let (nodes, asked) = (self.network.nodes(), self.asked.clone());
        let mut counts = nodes.iter().map(|node| vec![0.0; node.table().len()]).collect_vec();
        let mut scatters = nodes
            .iter()
            .map(|node| vec![Scatter::default(); node.normals().map_or(0, <[_]>::len)])
            .collect_vec();
        let log_evidence = self.look_back(series, progress, |_, slice, findings, _| {
            for &node in asked.iter().filter(|&&node| !findings.is_forced(node)) {
                slice.add_family(
                    node,
                    &mut counts[slice.ids[node]],
                    &mut scatters[slice.ids[node]],
                    progress,
                )?;
            }
            Ok(())
        })?;
        Ok(Expectations { log_evidence, counts, scatters })
    }

    /// Predicting, updating and the backward message, at each step.
    pub fn working(&mut self, series: &Series, progress: &Progress) -> Result<Vec<WorkedStep>, TrackError> {
        let (mut before, mut steps) = (self.slices[0].start(), Vec::new());
        self.check_length(series.steps, 3.0 * self.step_bytes())?;
        for step in 0..series.steps {
            let (slice, findings) = (&mut self.slices[step.min(1)], series.at(step));
            slice.kalmans.iter_mut().for_each(|kalman| kalman.keeps_gains = true);
            let is_done = |node| findings.is_forced(node) || self.network.node(node).is_decision();
            let mut stage = |findings: &Findings| {
                let (belief, mut nodes) = (slice.advance::<false>(&before, findings, progress)?, Vec::new());
                slice.read(&self.asked, &mut nodes, progress)?;
                Ok::<_, TrackError>((
                    Stage { interface: normalised(&belief.discrete).collect(), nodes },
                    belief,
                ))
            };
            let (predicted, _) = stage(&findings.map_nodes(|node| is_done(node).then_some(node)))?;
            let (updated, after) = stage(&findings)?;
            let gains = slice.kalmans.iter().flat_map(|kalman| kalman.gains()).cloned().collect();
            slice.kalmans.iter_mut().for_each(|kalman| kalman.keeps_gains = false);
            let backward = vec![1.0 / after.discrete.len() as f64; after.discrete.len()];
            let log_likelihood = after.log_evidence - before.log_evidence;
            steps.push(WorkedStep { predicted, updated, log_likelihood, backward, gains });
            before = after;
        }
        self.look_back(series, progress, |step, _, _, hindsight| {
            if let Some(message) = &hindsight.discrete {
                steps[step].backward = normalised(message).collect();
            }
            Ok(())
        })?;
        Ok(steps)
    }

    /// A column for each step, of a discrete network. Each cell costs a pass over the slice.
    pub fn trellis(
        &mut self,
        series: &Series,
        progress: &Progress,
    ) -> Result<Vec<Vec<TrellisCell>>, TrackError> {
        self.check_length(series.steps, 3.0 * self.step_bytes())?;
        let (beliefs, mut columns) = (self.forward::<true>(series, progress)?, Vec::new());
        for (before, after) in beliefs.iter().tuple_windows() {
            let (slice, mut column) = (&mut self.slices[before.steps.min(1)], Vec::new());
            for (entry, &share) in after.discrete.iter().enumerate() {
                let mut cell = TrellisCell { score: share * Scaled::from_ln(after.log_evidence), from: None };
                if before.steps > 0 && !share.is_zero() {
                    let ending = Hindsight::certain(entry, after.discrete.len());
                    slice.enter::<true>(before, &series.at(before.steps), &ending, progress)?;
                    cell.from = Some(slice.likeliest(&[]).0);
                }
                column.push(cell);
            }
            columns.push(column);
        }
        Ok(columns)
    }
}
