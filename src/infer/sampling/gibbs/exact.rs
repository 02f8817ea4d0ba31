//! Exact draws from a posterior: a sweep in which no block bears on another.

use std::sync::Arc;

use itertools::Itertools;

use super::graph::GibbsGraph;
use super::sweep::Sweep;
use crate::infer::gates::{Chained, is_absent};
use crate::infer::sampling::batch::Batch;
use crate::infer::sampling::normals::Normals;
use crate::infer::sampling::random::{Random, stream};
use crate::infer::sampling::{SamplingError, SamplingTarget};
use crate::model::NodeId;
use crate::progress::Progress;

pub struct ExactDraw {
    graph: GibbsGraph,
    sweep: Sweep,
    /// Those that are drawn, but for the helpers of gates.
    nodes: Vec<NodeId>,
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
        let SamplingTarget { network, findings, .. } = target;
        let is_relevant = findings.relevant(network, &[]);
        let needs_chain = |&node: &NodeId| {
            let own = network.node(node);
            is_relevant[node]
                && own.is_wide()
                && !findings.is_forced(node)
                && own.gate().is_some_and(|gate| !is_absent(gate, findings, node))
        };
        let gates = network.ids().filter(needs_chain).collect_vec();
        let chained = (!gates.is_empty()).then(|| Chained::new(network, findings, &gates, Vec::new()));
        let whole = chained.as_ref().map_or(network, |chained| &chained.network);
        let graph = GibbsGraph::new(SamplingTarget { network: whole, ..target }, normals, progress)?;
        let mut blocks = graph.blocks(0.0);
        if let Some(chained) = &chained {
            let turns: rustc_hash::FxHashMap<NodeId, usize> =
                chained.sweep.iter().copied().zip(0..).collect();
            blocks.iter_mut().for_each(|block| block.sort_by_key(|node| turns[node]));
        }
        let mut sweep = Sweep::plan(&graph, &blocks, progress)?;
        if sweep.fixed_entries > Sweep::room(memory_limit) {
            return Err(SamplingError::NoExactDraw);
        }
        sweep.prepare(&graph, memory_limit, progress)?;
        if !sweep.run(&graph, &mut sweep.chain_state(&mut vec![0; graph.domains.len()]), &mut stream(0, 0)) {
            return Err(SamplingError::Impossible);
        }
        let nodes = graph.sampled_nodes().into_iter().filter(|node| network.ids().contains(node)).collect();
        Ok(Self { graph, sweep, nodes })
    }

    /// Draws the discrete nodes among the findings and their ancestors.
    pub fn fill(&self, batch: &mut Batch, rng: &mut Random) {
        let Self { graph, sweep, nodes } = self;
        let mut at = vec![0; graph.domains.len()];
        let mut state = sweep.chain_state(&mut at);
        for sample in 0..batch.samples() {
            sweep.run(graph, &mut state, rng);
            nodes.iter().for_each(|&node| batch.states_mut(node)[sample] = graph.state(node, state.at));
        }
    }
}
