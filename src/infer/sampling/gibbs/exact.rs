//! Exact draws from a posterior: a sweep in which no block bears on another.

use std::sync::Arc;

use super::graph::GibbsGraph;
use super::sweep::Sweep;
use crate::infer::sampling::batch::Batch;
use crate::infer::sampling::normals::Normals;
use crate::infer::sampling::random::{Random, stream};
use crate::infer::sampling::{SamplingError, SamplingTarget};
use crate::progress::Progress;

pub struct ExactDraw {
    graph: GibbsGraph,
    sweep: Sweep,
}

impl ExactDraw {
    pub(in crate::infer::sampling) fn new(
        target: SamplingTarget,
        normals: &Option<Arc<Normals>>,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        if normals.as_ref().is_some_and(|normals| !normals.is_tabulated()) {
            return Err(SamplingError::NoExactDraw);
        }
        let graph = GibbsGraph::new(target, normals, progress)?;
        let mut sweep = Sweep::plan(&graph, &graph.blocks(0.0), progress)?;
        if sweep.fixed_entries > Sweep::room(memory_limit) {
            return Err(SamplingError::NoExactDraw);
        }
        sweep.prepare(&graph, progress)?;
        if !sweep.run(&graph, &mut sweep.chain_state(&mut vec![0; graph.domains.len()]), &mut stream(0, 0)) {
            return Err(SamplingError::Impossible);
        }
        Ok(Self { graph, sweep })
    }

    /// Draws the discrete nodes among the findings and their ancestors.
    pub fn fill(&self, batch: &mut Batch, rng: &mut Random) {
        let (Self { graph, sweep }, nodes) = (self, self.graph.sampled_nodes());
        let mut at = vec![0; graph.domains.len()];
        let mut state = sweep.chain_state(&mut at);
        for sample in 0..batch.samples() {
            sweep.run(graph, &mut state, rng);
            nodes.iter().for_each(|&node| batch.states_mut(node)[sample] = graph.state(node, state.at));
        }
    }
}
