//! Independent cases, drawn exactly from the prior or from a posterior.

use itertools::Itertools;

use super::batch::Batch;
use super::forward::Forward;
use super::gibbs::ExactDraw;
use super::normals::Normals;
use super::random::Random;
use super::{MAX_BLOCK_ENTRIES, SamplingError, SamplingTarget};
use crate::infer::check_zero_rows;
use crate::model::{Column, Findings, Network, NodeId};
use crate::progress::Progress;

pub struct CaseSampler<'a> {
    network: &'a Network,
    /// Draws the discrete ancestors of the findings.
    exact: Option<ExactDraw>,
    rest: Forward,
}

impl<'a> CaseSampler<'a> {
    /// For every chance node. None may depend on a decision; see [`Network::under_plan`]. `memory_limit` is in bytes.
    pub fn new(
        network: &'a Network,
        findings: &Findings,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let nodes = &network.chance_nodes().collect_vec();
        let target = SamplingTarget { network, findings, nodes, between: None };
        check_zero_rows(network, findings, nodes, memory_limit, progress)??;
        // A setting has a weight, a logarithm, and a copy of that over the pruned domains.
        let room = (MAX_BLOCK_ENTRIES as f64).min(memory_limit as f64 / 32.0);
        let normals =
            Normals::new(target, |settings, _| settings <= room, memory_limit, progress)?.map(Into::into);
        let exact = (!findings.is_empty()).then(|| ExactDraw::new(target, &normals, memory_limit, progress));
        Ok(Self { network, exact: exact.transpose()?, rest: Forward::completing(target, &normals) })
    }

    /// Draws `count` cases in batches. `summarise` sees a column for each of `nodes` on some thread, and `take` gets
    /// the results in order.
    pub fn run<T: Send, E: From<SamplingError>>(
        &self,
        seed: u64,
        count: u64,
        nodes: &[NodeId],
        progress: &Progress,
        summarise: impl Fn(Vec<Column>) -> T + Sync,
        take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let draw = |batch: &mut Batch, rng: &mut Random| {
            if let Some(exact) = &self.exact {
                exact.fill(batch, rng);
            }
            self.rest.fill(batch, rng)?;
            let column = |&node: &NodeId| match self.network.node(node).normals() {
                Some(_) => Column::Numbers(batch.numbers(node).into()),
                None => Column::States(batch.states(node).into()),
            };
            Ok(summarise(nodes.iter().map(column).collect()))
        };
        self.rest.shape.run(seed, 0..count, progress, draw, take)
    }
}
