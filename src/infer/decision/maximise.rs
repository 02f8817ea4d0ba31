//! One stage's numbers: the expected utility of each option in each row of its context, and the best of them.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::stage::{Source, Stage, Term};
use super::timeline::Timeline;
use crate::infer::error::InferError;
use crate::infer::factor::{StridedAxis, list_offsets};
use crate::model::{Finding, Findings, Network, NodeId, Rule};
use crate::progress::Progress;

/// Expected utilities that differ by less than this share of their size are tied.
const ROUNDING: f64 = 1e-12;
/// A larger context is taken a block at a time, so that the work stays in the cache and threads can share it.
const BLOCK_ROWS: usize = 1 << 13;
/// A posterior below this may have lost digits to underflow.
const FAINTEST: f64 = 1e-280;

/// What solving asks of exact inference. Nothing here makes a plan.
pub trait Posteriors: Sized {
    fn of_part(part: Network, memory_limit: u64) -> Self;

    /// From now on these decisions go by their rules, and the others by even odds.
    fn follow(&mut self, rules: &[Rule]);

    /// The posterior over each group, end to end. `None` if the findings are impossible.
    fn joints(
        &mut self,
        findings: &Findings,
        groups: &[Vec<NodeId>],
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>, InferError>;

    /// Refuses if a question about `nodes` would reach a row of zeros.
    fn check_reach(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<(), InferError>;
}

/// Whether `utility` is higher than `other` by more than rounding, for sums of terms as large as `size`.
pub fn beats(utility: f64, other: f64, size: f64) -> bool {
    utility - other > ROUNDING * size
}

/// Tables over a stage's context. A row that cannot happen has utilities of 0.
pub struct Solved {
    /// For each row, one for each option.
    pub utilities: Vec<f64>,
    pub choices: Vec<u32>,
    values: Vec<f64>,
}

/// Some consecutive rows of [`Solved`].
struct Block<'a> {
    utilities: &'a mut [f64],
    choices: &'a mut [u32],
    values: &'a mut [f64],
}

impl<'a> Block<'a> {
    fn split(self, parts: usize) -> impl Iterator<Item = Block<'a>> {
        let (entries, rows) = (self.utilities.len() / parts, self.values.len() / parts);
        izip!(self.utilities.chunks_mut(entries), self.choices.chunks_mut(rows), self.values.chunks_mut(rows))
            .map(|(utilities, choices, values)| Block { utilities, choices, values })
    }
}

/// `later` holds the stages after this one, the last first.
pub fn solve<P: Posteriors>(
    engine: &mut P,
    timeline: &Timeline,
    stage: &Stage,
    later: &[Solved],
    memory_limit: u64,
    progress: &Progress,
) -> Result<Solved, InferError> {
    let (network, context) = (timeline.network, &stage.context);
    let rows_from = |depth: usize| network.combinations(&context[depth..]).count();
    let (rows, options) = (rows_from(0), timeline.states(stage.decision));
    let mut solved =
        Solved { utilities: vec![0.0; rows * options], choices: vec![0; rows], values: vec![0.0; rows] };
    let whole =
        Block { utilities: &mut solved.utilities, choices: &mut solved.choices, values: &mut solved.values };
    let depth = (0..context.len()).find(|&depth| rows_from(depth) <= BLOCK_ROWS).unwrap_or(context.len());
    let prefixes = network.combinations(&context[..depth]);
    let blocks = whole.split(prefixes.count()).enumerate().collect_vec();

    let family = |&node: &NodeId| network.node(node).parents.iter().copied().chain([node]);
    let members = stage.tables.iter().flat_map(family).sorted().dedup().collect_vec();
    // The first stage goes to the engine of the whole network, which has its elimination order already.
    let is_whole = stage.number == 0;
    let sums = Expectations { timeline, stage, later, members: &members, is_whole, progress };
    let layouts = &sums.layouts(depth);
    if is_whole {
        for (at, block) in blocks {
            sums.fill(engine, layouts, &prefixes.states(at), block)?;
        }
    } else {
        let share = memory_limit / blocks.len().min(rayon::current_num_threads()) as u64;
        let part =
            || P::of_part(network.part(&members, |node| stage.tables.binary_search(&node).is_ok()), share);
        blocks.into_par_iter().try_for_each_init(part, |engine, (at, block)| {
            sums.fill(engine, layouts, &prefixes.states(at), block)
        })?;
    }
    Ok(solved)
}

struct Expectations<'a> {
    timeline: &'a Timeline<'a>,
    stage: &'a Stage,
    later: &'a [Solved],
    /// The nodes of the requisite tables, in order.
    members: &'a [NodeId],
    /// Whether the engine holds the whole network, and not just the members.
    is_whole: bool,
    progress: &'a Progress,
}

/// How one term is summed in a block.
struct Layout {
    /// The nodes of the posterior that it needs: the known ones that bear on its hidden ones, and then those.
    group: Vec<NodeId>,
    entries: usize,
    /// Offsets in that posterior and in the payoffs: for each row and option, and for each state of the hidden nodes.
    outer: Vec<[usize; 2]>,
    inner: Vec<[usize; 2]>,
}

impl Expectations<'_> {
    /// Fills the rows in which the context begins with the states `prefix`.
    fn fill(
        &self,
        engine: &mut impl Posteriors,
        layouts: &[Layout],
        prefix: &[usize],
        block: Block,
    ) -> Result<(), InferError> {
        let Self { timeline, stage, .. } = *self;
        let mut sizes = vec![0.0; block.utilities.len()];
        if let Some(mut joints) = self.joints(engine, prefix, layouts)? {
            let (mut start, mut is_faint) = (0, false);
            for Layout { entries, inner, .. } in layouts {
                is_faint |= condition(&mut joints[start..][..*entries], inner.len());
                start += entries;
            }
            // Taking a row as findings makes it certain, however unlikely it is.
            if is_faint && let Some(&next) = stage.context.get(prefix.len()) {
                let layouts = self.layouts(prefix.len() + 1);
                for (state, block) in block.split(timeline.states(next)).enumerate() {
                    self.fill(engine, &layouts, &[prefix, &[state]].concat(), block)?;
                }
                return Ok(());
            }
            let mut chances = &joints[..];
            for (term, Layout { entries, outer, inner, .. }) in stage.terms.iter().zip(layouts) {
                let payoffs = &self.payoffs(term)[self.start_of(term, prefix)..];
                for (utility, size, &[row, at]) in izip!(&mut *block.utilities, &mut sizes, outer) {
                    let (mut sum, mut magnitude) = (*utility, *size);
                    for (p, [_, state]) in chances[row..].iter().zip(inner) {
                        let product = p * payoffs[at + state];
                        (sum, magnitude) = (sum + product, magnitude + product.abs());
                    }
                    (*utility, *size) = (sum, magnitude);
                }
                chances = &chances[*entries..];
            }
        }
        choose(block, &sizes, &timeline.allowed(stage.decision));
        Ok(())
    }

    /// One for each term, in blocks that share the states of the first `depth` nodes of the context.
    fn layouts(&self, depth: usize) -> Vec<Layout> {
        let Self { timeline, stage, .. } = *self;
        let free = [&stage.context[depth..], &[stage.decision]].concat();
        let layout = |term: &Term| {
            let hidden = term
                .scope
                .iter()
                .copied()
                .filter(|&node| timeline.known_at[node] > stage.number)
                .collect_vec();
            let is_affected = hidden.iter().any(|&node| timeline.affected_at[node] == Some(stage.number));
            let bears = |&&node: &&NodeId| {
                !hidden.is_empty() && self.id(node).is_some() && (is_affected || node != stage.decision)
            };
            // Newest first, which is how the tree has them. In the other order, copying out its answer thrashes the cache.
            let group = free.iter().rev().filter(bears).chain(&hidden).copied().collect_vec();
            let [outer, inner] = [&free, &hidden].map(|nodes| self.offsets(nodes, [&group, &term.scope]));
            Layout { entries: timeline.network.combinations(&group).count(), group, outer, inner }
        };
        stage.terms.iter().map(layout).collect()
    }

    /// What the engine calls a member.
    fn id(&self, node: NodeId) -> Option<NodeId> {
        self.members.binary_search(&node).ok().map(|place| if self.is_whole { node } else { place })
    }

    fn joints(
        &self,
        engine: &mut impl Posteriors,
        prefix: &[usize],
        layouts: &[Layout],
    ) -> Result<Option<Vec<f64>>, InferError> {
        if self.members.is_empty() {
            return Ok(Some(vec![1.0; layouts.len()]));
        }
        let finding = |&node: &NodeId| Some((self.id(node)?, self.timeline.findings.get(node)?.clone()));
        let mut findings: Findings = self.members.iter().filter_map(finding).collect();
        if self.is_whole {
            findings = self.timeline.findings.clone();
        }
        for (&node, &state) in self.stage.context.iter().zip(prefix) {
            if let Some(id) = self.id(node) {
                findings.set(
                    id,
                    Finding { observed: Some(state), ..findings.get(id).cloned().unwrap_or_default() },
                );
            }
        }
        let group = |layout: &Layout| layout.group.iter().filter_map(|&node| self.id(node)).collect();
        engine.joints(&findings, &layouts.iter().map(group).collect_vec(), self.progress)
    }

    fn payoffs(&self, term: &Term) -> &[f64] {
        match term.source {
            Source::Utility(node) => self.timeline.network.node(node).payoffs().unwrap_or_default(),
            Source::Stage(number) => &self.later[self.timeline.open.len() - 1 - number].values,
        }
    }

    /// Where a term's table begins, once the findings and `prefix` have settled some of its nodes.
    fn start_of(&self, term: &Term, prefix: &[usize]) -> usize {
        let in_prefix = |node| prefix.get(self.stage.context.iter().position(|&seen| seen == node)?).copied();
        let state =
            |&node: &NodeId| self.timeline.findings.state(node).or_else(|| in_prefix(node)).unwrap_or(0);
        self.timeline.network.combinations(&term.scope).index(term.scope.iter().map(state))
    }

    /// For each combination of the states of `nodes`, its offset in a table over each of `scopes`.
    fn offsets(&self, nodes: &[NodeId], scopes: [&[NodeId]; 2]) -> Vec<[usize; 2]> {
        let stride = |node, scope: &[NodeId]| match scope.iter().position(|&other| other == node) {
            Some(at) => scope[at + 1..].iter().map(|&faster| self.timeline.states(faster)).product(),
            None => 0,
        };
        let axis = |&node: &NodeId| StridedAxis {
            len: self.timeline.states(node),
            strides: scopes.map(|scope| stride(node, scope)),
        };
        let mut offsets = Vec::new();
        list_offsets(&nodes.iter().rev().map(axis).collect_vec(), &mut offsets);
        offsets
    }
}

/// Makes each row of a joint sum to 1, unless it is impossible. Says whether any was too faint to trust.
fn condition(joint: &mut [f64], columns: usize) -> bool {
    let mut is_faint = false;
    for row in joint.chunks_exact_mut(columns) {
        let total: f64 = row.iter().sum();
        if total > 0.0 {
            is_faint |= total < FAINTEST;
            row.iter_mut().for_each(|p| *p /= total);
        }
    }
    is_faint
}

/// Takes the first of the best options in each row. `sizes` are the utilities with every term made positive.
fn choose(block: Block, sizes: &[f64], allowed: &[bool]) {
    let options = allowed.iter().positions(|&is_allowed| is_allowed).collect_vec();
    let rows = block.utilities.chunks_exact_mut(allowed.len()).zip(sizes.chunks_exact(allowed.len()));
    for ((utilities, sizes), choice, value) in izip!(rows, block.choices, block.values) {
        let mut best = options[0];
        for &option in &options {
            // What is left of gains and losses that cancel must not break a tie at an earlier stage.
            if utilities[option].abs() < 4.0 * f64::EPSILON * sizes[option] {
                utilities[option] = 0.0;
            }
            if beats(utilities[option], utilities[best], sizes[option].max(sizes[best])) {
                best = option;
            }
        }
        (*choice, *value) = (best as u32, utilities[best]);
    }
}
