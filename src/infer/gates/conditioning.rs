//! Cutset conditioning, for a network that has two layers once a few nodes such as age and sex are settled.

use itertools::Itertools;

use super::two_layers::TwoLayers;
use crate::infer::factor::{Scaled, normalised};
use crate::infer::junction_tree::{QueryContext, QueryResult};
use crate::model::{Finding, Findings, NodeId};
use crate::progress::Cancelled;

/// With more settings than this, the junction tree is no slower.
const MOST_SETTINGS: usize = 24;

/// The findings with each setting of the cutset that they allow.
pub struct Settings(Vec<Findings>);

impl Settings {
    /// `None` if there are too many, or if some setting does not suit [`TwoLayers`].
    pub fn new(context: QueryContext, asked: &[NodeId], memory_limit: u64) -> Option<Self> {
        let QueryContext { network, findings, .. } = context;
        let is_relevant = context.relevant(asked);
        let is_sign = |node: NodeId| {
            let is_leaf = || network.children(node).iter().all(|&child| !is_relevant[child]);
            network.node(node).gate().is_some()
                && (findings.is_settled(node) || findings.get(node).is_none() && is_leaf())
        };
        let causes = network.ids().filter(|&node| is_relevant[node] && !is_sign(node));
        let parents = causes.flat_map(|node| findings.acting_parents(network, node)).copied();
        let cutset = parents.filter(|&node| !findings.is_settled(node)).unique().collect_vec();
        let rows = network.combinations(&cutset);
        if rows.count() > MOST_SETTINGS {
            return None;
        }
        let supposed = |row: usize| {
            let mut supposed = findings.clone();
            for (&node, state) in cutset.iter().zip(rows.states(row)) {
                supposed.add(node, network.node(node), Finding::observed(state)).ok()?;
            }
            Some(supposed)
        };
        let settings = (0..rows.count()).filter_map(supposed).collect_vec();
        let suits =
            |findings| TwoLayers::new(QueryContext { findings, ..context }, asked, memory_limit).is_some();
        settings.iter().all(suits).then_some(Self(settings))
    }

    /// The answers under each setting, weighed by its probability. `None` if the findings are impossible.
    pub fn solve(
        &self,
        context: QueryContext,
        asked: &[NodeId],
        memory_limit: u64,
    ) -> Result<Option<QueryResult>, Cancelled> {
        let QueryContext { network, progress, .. } = context;
        let states = |&node: &NodeId| network.node(node).states.len();
        let (mut total, mut joints) = (Scaled::ZERO, vec![Scaled::ZERO; asked.iter().map(states).sum()]);
        for (done, findings) in self.0.iter().enumerate() {
            progress.round(done, self.0.len());
            let layers = TwoLayers::new(QueryContext { findings, ..context }, asked, memory_limit)
                .expect("each setting suits");
            let Some(answer) = layers.solve(asked, progress)? else { continue };
            let weight = Scaled::from_ln(answer.log_total);
            total = total + weight;
            joints
                .iter_mut()
                .zip(answer.posteriors)
                .for_each(|(joint, p)| *joint = *joint + weight * Scaled::new(p));
        }
        let Some(log_total) = total.ln() else { return Ok(None) };
        let mut posteriors = Vec::with_capacity(joints.len());
        for node in asked {
            posteriors.extend(normalised(&joints[posteriors.len()..][..states(node)]));
        }
        // With no findings the weights sum to 1 but for rounding.
        let log_total = if context.findings.is_empty() { 0.0 } else { log_total };
        Ok(Some(QueryResult { log_total, posteriors, states: Vec::new() }))
    }
}
