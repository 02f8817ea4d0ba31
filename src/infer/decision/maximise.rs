//! One stage's numbers: the expected utility of each option in each row of its context, and the best of them.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::stage::{Source, Stage, Term};
use super::timeline::Timeline;
use crate::infer::error::InferError;
use crate::infer::factor::offsets;
use crate::model::{Findings, Network, NodeId, Rule};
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

/// What is best in some rows of a stage's context. A row that cannot happen has utilities of 0.
#[derive(Clone, Default)]
pub struct Solved {
    /// For each row, one for each option.
    pub utilities: Vec<f64>,
    pub choices: Vec<usize>,
}

/// Solves the stages from the last to the first, and then gives the rows of each that the plan comes to.
pub struct Maximiser<'a> {
    timeline: &'a Timeline<'a>,
    memory_limit: u64,
    progress: &'a Progress,
    /// For each stage, the highest utility in each row.
    values: Vec<Vec<f64>>,
    /// For each stage, its blocks. One that was not kept is empty.
    blocks: Vec<Vec<Solved>>,
}

impl<'a> Maximiser<'a> {
    pub fn new(timeline: &'a Timeline<'a>, memory_limit: u64, progress: &'a Progress) -> Self {
        let stages = timeline.open.len();
        Self {
            timeline,
            memory_limit,
            progress,
            values: vec![Vec::new(); stages],
            blocks: vec![Vec::new(); stages],
        }
    }

    /// The stages after this one must be solved.
    pub fn solve(&mut self, engine: &mut impl Posteriors, stage: &Stage) -> Result<(), InferError> {
        let (network, prefix) = (self.timeline.network, self.prefix(stage));
        let count = network.combinations(prefix).count();
        self.values[stage.number] = vec![0.0; network.combinations(&stage.context).count()];
        self.blocks[stage.number] = vec![Solved::default(); count];
        // If the blocks differ by earlier choices, the plan comes to few, and solving those again beats storing all.
        let keeps = prefix.iter().all(|node| stage.given.contains(node));
        self.solve_blocks(engine, stage, &vec![true; count], keeps)
    }

    /// Some `rows` of the context of a stage that is solved. It can be asked only once.
    pub fn take(
        &mut self,
        engine: &mut impl Posteriors,
        stage: &Stage,
        rows: &[usize],
    ) -> Result<Solved, InferError> {
        let blocks = &self.blocks[stage.number];
        let (length, options) =
            (self.values[stage.number].len() / blocks.len(), self.timeline.states(stage.decision));
        let mut is_missing = vec![false; blocks.len()];
        for block in rows.iter().map(|row| row / length) {
            is_missing[block] = blocks[block].choices.is_empty();
        }
        if is_missing.contains(&true) {
            self.solve_blocks(engine, stage, &is_missing, true)?;
        }
        let (blocks, mut taken) = (std::mem::take(&mut self.blocks[stage.number]), Solved::default());
        for (block, row) in rows.iter().map(|row| (&blocks[row / length], row % length)) {
            taken.utilities.extend(&block.utilities[row * options..][..options]);
            taken.choices.push(block.choices[row]);
        }
        Ok(taken)
    }

    /// The first nodes of the context, whose states are the same throughout a block.
    fn prefix<'s>(&self, Stage { context, .. }: &'s Stage) -> &'s [NodeId] {
        let is_enough =
            |&depth: &usize| self.timeline.network.combinations(&context[depth..]).count() <= BLOCK_ROWS;
        &context[..(0..context.len()).find(is_enough).unwrap_or(context.len())]
    }

    fn solve_blocks<P: Posteriors>(
        &mut self,
        engine: &mut P,
        stage: &Stage,
        is_wanted: &[bool],
        keeps: bool,
    ) -> Result<(), InferError> {
        let (timeline, progress, prefix) = (self.timeline, self.progress, self.prefix(stage));
        let (network, options) = (timeline.network, timeline.states(stage.decision));
        let (earlier, later) = self.values.split_at_mut(stage.number + 1);
        let values = &mut earlier[stage.number];
        let length = values.len() / is_wanted.len();
        let blocks = self.blocks[stage.number].iter_mut().zip(values.chunks_mut(length));
        let mut blocks = blocks.enumerate().filter(|&(at, _)| is_wanted[at]).collect_vec();

        let members = network.with_parents(stage.tables.iter().copied());
        // The first stage goes to the engine of the whole network, which has its elimination order already.
        let is_whole = stage.number == 0;
        let sums = Expectations { timeline, stage, later, members: &members, is_whole, progress };
        let layouts = &sums.layouts(prefix.len());
        let solve = |engine: &mut P, (at, (block, values)): &mut (usize, (&mut Solved, &mut [f64]))| {
            let solved = sums.solve(engine, layouts, &network.combinations(prefix).states(*at))?;
            for (value, utilities, &choice) in
                izip!(&mut **values, solved.utilities.chunks_exact(options), &solved.choices)
            {
                *value = utilities[choice];
            }
            if keeps {
                **block = solved;
            }
            Ok(())
        };
        if is_whole {
            return blocks.iter_mut().try_for_each(|block| solve(engine, block));
        }
        let share = self.memory_limit / blocks.len().min(rayon::current_num_threads()) as u64;
        let part =
            || P::of_part(network.part(&members, |node| stage.tables.binary_search(&node).is_ok()), share);
        blocks.par_iter_mut().try_for_each_init(part, solve)
    }
}

struct Expectations<'a> {
    timeline: &'a Timeline<'a>,
    stage: &'a Stage,
    /// The values of the stages after this one.
    later: &'a [Vec<f64>],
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
    /// The rows in which the context begins with the states `prefix`.
    fn solve(
        &self,
        engine: &mut impl Posteriors,
        layouts: &[Layout],
        prefix: &[usize],
    ) -> Result<Solved, InferError> {
        let Self { timeline, stage, .. } = *self;
        let rows = timeline.network.combinations(&stage.context[prefix.len()..]).count();
        let mut utilities = vec![0.0; rows * timeline.states(stage.decision)];
        let mut sizes = vec![0.0; utilities.len()];
        if let Some(mut joints) = self.joints(engine, prefix, layouts)? {
            let mut rest = &mut joints[..];
            for (term, layout) in stage.terms.iter().zip(layouts) {
                let joint = rest.split_off_mut(..layout.entries).expect("each term has a joint");
                let payoffs = &self.payoffs(term)[self.start_of(term, prefix)..];
                // With the length known to the compiler, the sum over a row has no loop.
                let is_faint = match layout.inner[..] {
                    [a, b] => add_term(joint, payoffs, &layout.outer, &[a, b], &mut utilities, &mut sizes),
                    ref inner => add_term(joint, payoffs, &layout.outer, inner, &mut utilities, &mut sizes),
                };
                // Taking a row as findings makes it certain, however unlikely it is.
                if is_faint && let Some(&next) = stage.context.get(prefix.len()) {
                    let (layouts, mut all) = (self.layouts(prefix.len() + 1), Solved::default());
                    for state in 0..timeline.states(next) {
                        let part = self.solve(engine, &layouts, &[prefix, &[state]].concat())?;
                        all.utilities.extend(part.utilities);
                        all.choices.extend(part.choices);
                    }
                    return Ok(all);
                }
            }
        }
        let choices = choose(&mut utilities, &sizes, &timeline.allowed(stage.decision));
        Ok(Solved { utilities, choices })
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
            let [outer, inner] =
                [&free, &hidden].map(|nodes| offsets(timeline.network, nodes, [&group, &term.scope]));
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
        let mut findings = if self.is_whole {
            self.timeline.findings.clone()
        } else {
            self.members.iter().filter_map(finding).collect()
        };
        for (&node, &state) in self.stage.context.iter().zip(prefix) {
            if let Some(id) = self.id(node) {
                findings.observe(id, state);
            }
        }
        let group = |layout: &Layout| layout.group.iter().filter_map(|&node| self.id(node)).collect();
        engine.joints(&findings, &layouts.iter().map(group).collect_vec(), self.progress)
    }

    fn payoffs(&self, term: &Term) -> &[f64] {
        match term.source {
            Source::Utility(node) => self.timeline.network.node(node).payoffs().unwrap_or_default(),
            Source::Stage(number) => &self.later[number - self.stage.number - 1],
        }
    }

    /// Where a term's table begins, once the findings and `prefix` have settled some of its nodes.
    fn start_of(&self, term: &Term, prefix: &[usize]) -> usize {
        let in_prefix = |node| prefix.get(self.stage.context.iter().position(|&seen| seen == node)?).copied();
        let state =
            |&node: &NodeId| self.timeline.findings.state(node).or_else(|| in_prefix(node)).unwrap_or(0);
        self.timeline.network.combinations(&term.scope).index(term.scope.iter().map(state))
    }
}

/// Adds a term's expectation to each of `utilities`, and the same with every payoff made positive to `sizes`. Says
/// whether any row of the `joint` was too faint to trust.
#[inline(always)]
fn add_term(
    joint: &mut [f64],
    payoffs: &[f64],
    outer: &[[usize; 2]],
    inner: &[[usize; 2]],
    utilities: &mut [f64],
    sizes: &mut [f64],
) -> bool {
    let mut is_faint = false;
    for row in joint.chunks_exact_mut(inner.len()) {
        let total: f64 = row.iter().sum();
        if total > 0.0 {
            is_faint |= total < FAINTEST;
            row.iter_mut().for_each(|p| *p /= total);
        }
    }
    for (utility, size, &[row, at]) in izip!(utilities, sizes, outer) {
        let (mut sum, mut magnitude) = (*utility, *size);
        for (p, [_, state]) in joint[row..][..inner.len()].iter().zip(inner) {
            let product = p * payoffs[at + state];
            (sum, magnitude) = (sum + product, magnitude + product.abs());
        }
        (*utility, *size) = (sum, magnitude);
    }
    is_faint
}

/// The first of the best options in each row.
fn choose(utilities: &mut [f64], sizes: &[f64], allowed: &[bool]) -> Vec<usize> {
    for (utility, size) in utilities.iter_mut().zip(sizes) {
        // What is left of gains and losses that cancel must not break a tie at an earlier stage.
        *utility = if utility.abs() < 4.0 * f64::EPSILON * size { 0.0 } else { *utility };
    }
    let options = allowed.iter().positions(|&is_allowed| is_allowed).collect_vec();
    let best = |(utilities, sizes): (&[f64], &[f64])| {
        options[1..].iter().fold(options[0], |best, &next| {
            let is_better = beats(utilities[next], utilities[best], sizes[next].max(sizes[best]));
            std::hint::select_unpredictable(is_better, next, best)
        })
    };
    utilities.chunks_exact(allowed.len()).zip(sizes.chunks_exact(allowed.len())).map(best).collect()
}
