//! What each open decision needs, worked out from the graph before any number is touched.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::timeline::Timeline;
use crate::infer::error::InferError;
use crate::model::NodeId;
use crate::progress::Progress;

/// What a row of a finished policy takes, and each of its options besides, with the tables that find its chance.
const POLICY_ROW_BYTES: f64 = 96.0;
const POLICY_OPTION_BYTES: f64 = 48.0;

pub struct Stage {
    pub number: usize,
    pub decision: NodeId,
    /// The payoffs that the decision affects and no later one does.
    pub terms: Vec<Term>,
    /// The requisite observations, oldest first. The findings are not among them.
    pub context: Vec<NodeId>,
    /// The context without the earlier decisions that the rest of it settles, when the plan is followed.
    pub given: Vec<NodeId>,
    /// The unknown nodes that the terms' expectations sum over.
    pub hidden: Vec<NodeId>,
    /// The requisite nodes, whose tables the expectations depend on.
    pub tables: Vec<NodeId>,
}

pub struct Term {
    pub source: Source,
    pub scope: Vec<NodeId>,
}

#[derive(Clone, Copy)]
pub enum Source {
    Utility(NodeId),
    /// The value of choosing well at this later stage.
    Stage(usize),
}

impl Stage {
    /// Every stage in order, and how much of `memory_limit` their tables leave.
    pub fn all(
        timeline: &Timeline,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<(Vec<Self>, u64), InferError> {
        let network = timeline.network;
        let rows = |nodes: &[NodeId]| nodes.iter().map(|&node| timeline.states(node) as f64).product::<f64>();
        let mut needed = 0.0;
        let mut reserve = |bytes: f64| {
            needed += bytes;
            needed
        };
        let mut buckets = timeline.open.iter().map(|_| Vec::new()).collect_vec();
        let place = |buckets: &mut [Vec<Term>], source, scope: &[NodeId]| {
            if let Some(last) = scope.iter().filter_map(|&node| timeline.affected_at[node]).max() {
                buckets[last].push(Term { source, scope: scope.to_vec() });
            }
        };
        for utility in network.utilities() {
            place(&mut buckets, Source::Utility(utility), &network.node(utility).parents);
        }
        let mut stages = Vec::new();
        while let Some(terms) = buckets.pop() {
            progress.check()?;
            let stage = Self::new(timeline, buckets.len(), terms);
            // Each row has a utility for each option, a value and a choice.
            let bytes = rows(&stage.context) * (8.0 * timeline.states(stage.decision) as f64 + 16.0);
            check_memory(reserve(bytes), memory_limit)?;
            place(&mut buckets, Source::Stage(stage.number), &stage.context);
            stages.push(stage);
        }
        stages.reverse();
        for number in 0..stages.len() {
            let context = &stages[number].context;
            let is_settled = |node: NodeId| {
                network.node(node).is_decision()
                    && stages[timeline.known_at[node]].given.iter().all(|seen| context.contains(seen))
            };
            let given = context.iter().copied().filter(|&node| !is_settled(node)).collect_vec();
            let options = timeline.states(stages[number].decision) as f64;
            let bytes = rows(&given) * (POLICY_ROW_BYTES + options * POLICY_OPTION_BYTES);
            check_memory(reserve(bytes), memory_limit)?;
            stages[number].given = given;
        }
        Ok((stages, memory_limit - needed as u64))
    }

    /// Spreads from the terms through the moral graph of what is not barren, and stops at what is known.
    fn new(timeline: &Timeline, number: usize, terms: Vec<Term>) -> Self {
        let (network, decision) = (timeline.network, timeline.open[number]);
        let (mut context, mut hidden, mut tables) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut met = FxHashSet::from_iter([decision]);
        let mut waiting = terms.iter().flat_map(|term| &term.scope).copied().collect_vec();
        while let Some(node) = waiting.pop() {
            if !met.insert(node) || timeline.findings.is_settled(node) {
                continue;
            }
            if timeline.known_at[node] <= number {
                context.push(node);
                continue;
            }
            hidden.push(node);
            let telling =
                timeline.chance_children(node).filter(|&child| timeline.informative_at[child] <= number);
            for table in telling.chain([node]) {
                if tables.insert(table) {
                    waiting.extend(network.node(table).parents.iter().chain([&table]));
                }
            }
        }
        context.sort_by_key(|&node| timeline.turn(node));
        let tables = tables.into_iter().sorted().collect();
        Self { number, decision, terms, context, given: Vec::new(), hidden, tables }
    }
}

fn check_memory(needed: f64, limit: u64) -> Result<(), InferError> {
    if needed > limit.min(isize::MAX as u64) as f64 {
        Err(InferError::Memory { needed, limit })
    } else {
        Ok(())
    }
}
