//! Runs EM from several starts, and takes the best.
//!
//! One run may end on a saddle or on a poor local maximum. The first starts from the cases and the network's own
//! tables. The others start from random tables, or from the best tables so far with one latent node perturbed: a
//! node that is seldom or never seen with its family. The seed is fixed and effort is counted in work, not time,
//! so the result is the same on every run.

use itertools::{Itertools, izip};
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;
use rand_distr::{Exp1, StandardNormal};

use super::em::{Effort, Em, EmRun};
use super::layout::{Statistics, write_normal};
use super::plan::LearningPlan;
use super::{CaseTotals, LearnError};
use crate::infer::Scatter;
use crate::model::{LinearGaussian, NodeId};

/// The search ends after this many starts in a row that find nothing better, and as many again for each latent
/// node.
const PATIENCE: usize = 6;
const MOST_STARTS: usize = 200;
/// The work, in visits to an entry, after which no further start is tried: some seconds if there are latent
/// nodes, and otherwise milliseconds, since families that are often fully observed leave little room for a
/// second maximum.
const LATENT_WORK: usize = 1 << 30;
const PLAIN_WORK: usize = 1 << 22;
/// With latent nodes, this many starts are tried whatever they cost.
const FEWEST_STARTS: usize = 4;

/// The best run, and how many starts were tried.
pub(super) fn search(em: &mut Em, seen: &CaseTotals) -> Result<(EmRun, usize), LearnError> {
    let mut rng = ChaCha12Rng::seed_from_u64(0);
    let first_effort = if em.watches_tables() { Effort::Full } else { Effort::Trial };
    let mut best = em.run(first_start(em, &mut rng), first_effort)?;
    let latent = latent_nodes(em, &best.last.statistics.counts, seen);
    let (fewest, work) = if latent.is_empty() { (1, PLAIN_WORK) } else { (FEWEST_STARTS, LATENT_WORK) };
    let most_rounds = work / em.e_step.work();
    let (mut starts, mut best_start, mut rounds) = (1, 1, best.rounds);
    while starts < fewest
        || (starts < MOST_STARTS
            && starts - best_start < PATIENCE * (1 + latent.len())
            && rounds < most_rounds)
    {
        let node = latent.get(starts / 3 % latent.len().max(1));
        let start = match (starts % 3, node) {
            (1, _) | (_, None) => redrawn(em, &best, em.plan.free_nodes(), &mut rng),
            (turn, Some(&node)) if (turn == 2 && latent.len() > 1) || em.plan.structure.is_gaussian(node) => {
                let owners = em.plan.structure.tables_with(node).into_iter().map(|(owner, _)| owner);
                redrawn(em, &best, owners, &mut rng)
            }
            (_, Some(&node)) => split_and_merged(em, &best, node, &mut rng),
        };
        let trial = em.run(start, Effort::Trial)?;
        (starts, rounds) = (starts + 1, rounds + trial.rounds);
        if rank(em, &trial, 0.0) > rank(em, &best, em.margin(&best)) {
            (best, best_start) = (trial, starts);
        }
    }
    if best_start > 1 || first_effort == Effort::Trial {
        let rest = em.run(best.last.to, Effort::Full)?;
        best = EmRun { rounds: best.rounds + rest.rounds, ..rest };
    }
    for &node in latent.iter().filter(|&&node| !em.plan.structure.is_gaussian(node)) {
        if let Some(start) = relabelled(em, &best.last.to, node) {
            let rest = em.run(start, Effort::Full)?;
            if rank(em, &rest, 0.0) >= rank(em, &best, -em.margin(&best)) {
                best = EmRun { rounds: best.rounds + rest.rounds, ..rest };
            }
        }
    }
    Ok((best, starts))
}

/// What runs are compared by, with `bonus` added to the objective.
fn rank(em: &Em, run: &EmRun, bonus: f64) -> (bool, f64) {
    (!em.plan.has_collapsed(&run.last.to, &em.e_step.whole, &run.last.statistics), run.last.objective + bonus)
}

/// The fully observed families, and one virtual case in each row, spread nearly as the network's own row is. It is
/// jittered, since EM never tells apart states that start alike, and no entry is 0, since none could leave it.
fn first_start(em: &Em, rng: &mut ChaCha12Rng) -> Vec<f64> {
    let (plan, whole) = (em.plan, &em.e_step.whole);
    let mut weights = whole.counts.clone();
    for row in plan.discrete_rows() {
        let floor = 0.05 / row.len() as f64;
        for entry in row {
            let virtual_case = (plan.given[entry] + floor) * rng.random_range(0.8..1.2);
            weights[entry] += virtual_case * (1.0 + plan.prior.counts[entry]);
        }
    }
    for (node, row, cells) in plan.normal_rows() {
        let cases = &whole.scatters[node][row];
        let normal = if cases.cases() >= 5.0 * plan.needed(node) {
            plan.fit_normal(node, row, cases).0
        } else if plan.has_row[node][row] {
            let mut own = LinearGaussian::from_numbers(&plan.given[cells.clone()]);
            own.intercept += own.variance.sqrt() * rng.random_range(-0.2..0.2);
            own
        } else {
            plan.random_normal(node, rng)
        };
        write_normal(&mut weights[cells], &normal);
    }
    plan.normalised(weights)
}

/// The nodes that are often unobserved, in a free table whose counts are nearly all filled in.
fn latent_nodes(em: &Em, counts: &[f64], seen: &CaseTotals) -> Vec<NodeId> {
    let structure = em.plan.structure;
    let is_filled_in = |node: NodeId| {
        let sum = |counts: &[f64]| counts[structure.table(node)].iter().sum::<f64>();
        em.plan.is_free[node] && sum(&em.e_step.whole.counts) < 0.1 * sum(counts)
    };
    // A barren node is never filled in.
    let is_latent = |&node: &NodeId| {
        let mut children = structure.tables_with(node).into_iter().filter(|(owner, member)| owner != member);
        (structure.states(node) > 1 || structure.is_gaussian(node))
            && seen.by_node[node] < 0.75 * seen.cases
            && children.any(|(child, _)| is_filled_in(child) || is_filled_in(node))
    };
    structure.slice().filter(is_latent).collect()
}

/// The best tables, with random ones for `nodes`.
fn redrawn(em: &Em, best: &EmRun, nodes: impl Iterator<Item = NodeId>, rng: &mut ChaCha12Rng) -> Vec<f64> {
    let (plan, mut weights) = (em.plan, off_zero(em.plan, best.last.to.clone()));
    // Flat tables do best for a node with many children, and sharp ones carry a signal along a chain of hidden
    // nodes.
    let sharpness = rng.random_range(0.3..2.0);
    for node in nodes {
        for row in plan.structure.rows(node) {
            if plan.structure.is_gaussian(node) {
                write_normal(&mut weights[row], &plan.random_normal(node, rng));
            } else {
                weights[row].fill_with(|| 1e-3 + rng.sample::<f64, _>(Exp1).powf(sharpness));
            }
        }
    }
    plan.normalised(weights)
}

fn off_zero(plan: &LearningPlan, mut weights: Vec<f64>) -> Vec<f64> {
    plan.discrete_rows().flatten().for_each(|entry| weights[entry] += 1e-4);
    weights
}

/// [`super::Structure::tables_with`], for the free tables alone.
fn free_tables(plan: &LearningPlan, node: NodeId) -> Vec<(NodeId, NodeId)> {
    plan.structure.tables_with(node).into_iter().filter(|&(owner, _)| plan.is_free[owner]).collect()
}

/// The first entry of each row of a Gaussian table in which a switch is in `state`.
fn normal_rows(
    plan: &LearningPlan,
    table: (NodeId, NodeId),
    state: usize,
) -> impl Iterator<Item = usize> + use<> {
    plan.structure.section(table, state).step_by(plan.structure.width(table.0))
}

/// Merges the two states of `node` that differ least, and splits another in two at random. The usual poor maximum
/// has two states for one kind of case and one state for two kinds, and random tables seldom avoid it.
fn split_and_merged(em: &Em, best: &EmRun, node: NodeId, rng: &mut ChaCha12Rng) -> Vec<f64> {
    let (plan, structure, tables) = (em.plan, em.plan.structure, free_tables(em.plan, node));
    let (states, mut statistics) = (structure.states(node), best.last.statistics.clone());
    let entropy = |pooled: &[usize]| -> f64 {
        let children = tables.iter().filter(|(owner, member)| owner != member);
        children.map(|&table| pooled_entropy(plan, &statistics, table, pooled)).sum()
    };
    let alone = (0..states).map(|state| entropy(&[state])).collect_vec();
    let loss = |(a, b): (usize, usize)| ((a, b), entropy(&[a, b]) - alone[a] - alone[b]);
    let cheapest = (0..states).tuple_combinations().map(loss).min_by(|a, b| a.1.total_cmp(&b.1));
    let (merged, freed) = cheapest.map_or((0, 1), |(pair, _)| pair);
    let others = (0..states).filter(|&state| state != freed).collect_vec();
    let split = *others.choose_weighted(rng, |&state| alone[state].powi(2)).unwrap_or(&merged);
    let (gaussian, discrete): (Vec<_>, Vec<_>) =
        tables.iter().partition(|(owner, _)| structure.is_gaussian(*owner));
    for table in discrete {
        let (counts, section) = (&mut statistics.counts, |state| structure.section(table, state));
        for (merged, freed, split) in izip!(section(merged), section(freed), section(split)) {
            counts[merged] += counts[freed];
            counts[freed] = counts[split] * rng.random_range(0.25..0.75);
            counts[split] -= counts[freed];
        }
    }
    let mut halves = Vec::new();
    for table @ (owner, _) in gaussian {
        let rows = |state| normal_rows(plan, table, state);
        for (merged, freed, split) in izip!(rows(merged), rows(freed), rows(split)) {
            let cases = statistics.scatter(structure, owner, freed).clone();
            statistics.scatter(structure, owner, merged).merge(&cases, 1.0);
            let cases = statistics.scatter(structure, owner, split).clone();
            *statistics.scatter(structure, owner, freed) = cases;
            halves.push((freed, split, structure.width(owner)));
        }
    }
    let mut start = plan.maximised(&statistics);
    for (freed, split, width) in halves {
        let shift = 0.7 * start[split + width - 1].sqrt() * rng.sample::<f64, _>(StandardNormal);
        start[freed] += shift;
        start[split] -= shift;
    }
    plan.normalised(off_zero(plan, start))
}

/// What it costs, in nats, to describe a child in the cases where its parent is in one of the `pooled` states.
fn pooled_entropy(
    plan: &LearningPlan,
    statistics: &Statistics,
    table @ (child, parent): (NodeId, NodeId),
    pooled: &[usize],
) -> f64 {
    let (structure, width) = (plan.structure, plan.structure.width(child));
    let entries = structure.table(child).len() / structure.states(parent);
    if structure.is_gaussian(child) {
        let mut sums = vec![Scatter::default(); entries / width];
        for &state in pooled {
            for (sum, start) in sums.iter_mut().zip(normal_rows(plan, table, state)) {
                sum.merge(&statistics.scatters[child][structure.row_of(child, start)], 1.0);
            }
        }
        let of_row = |sum: &Scatter| {
            let variance = sum.least_squares(&vec![0.0; width - 2]).0.variance;
            0.5 * sum.cases() * (variance / plan.least_variance(child)).ln_1p()
        };
        return sums.iter().filter(|sum| sum.cases() > 0.0).map(of_row).sum();
    }
    let mut sums = vec![0.0; entries];
    for &state in pooled {
        for (sum, entry) in sums.iter_mut().zip(structure.section(table, state)) {
            *sum += statistics.counts[entry];
        }
    }
    let x_ln_x = |x: f64| if x > 0.0 { x * x.ln() } else { 0.0 };
    let of_row = |row: &[f64]| x_ln_x(row.iter().sum()) - row.iter().copied().map(x_ln_x).sum::<f64>();
    sums.chunks(width).map(of_row).sum()
}

/// `tables` with the states of `node` in the order that agrees best with the few cases that show it, or failing
/// those with the network's own tables. `None` if they are in that order.
fn relabelled(em: &Em, tables: &[f64], node: NodeId) -> Option<Vec<f64>> {
    let (plan, structure, whole) = (em.plan, em.plan.structure, &em.e_step.whole);
    let (states, free) = (structure.states(node), free_tables(plan, node));
    // A table that has the node at two steps cannot be judged one state at a time.
    let has_it_once =
        |(owner, _): &&(NodeId, NodeId)| free.iter().filter(|other| other.0 == *owner).count() == 1;
    let (gaussian, discrete): (Vec<_>, Vec<_>) =
        free.iter().filter(has_it_once).partition(|(owner, _)| structure.is_gaussian(*owner));
    let section = |state: usize| discrete.iter().flat_map(move |&table| structure.section(table, state));
    let agreement = |label: usize, state: usize| -> f64 {
        let known = |entry: usize| whole.counts[entry] + plan.prior.counts[entry] + 1e-3 * plan.given[entry];
        let mut sum =
            section(label).zip(section(state)).map(|(to, from)| known(to) * (tables[from] + 1e-4).ln()).sum();
        for &table @ (owner, _) in &gaussian {
            for (to, from) in normal_rows(plan, table, label).zip(normal_rows(plan, table, state)) {
                let (row, width) = (structure.row_of(owner, to), structure.width(owner));
                let normal = LinearGaussian::from_numbers(&tables[from..][..width]);
                sum += [whole, &plan.prior]
                    .iter()
                    .map(|known| known.scatters[owner][row].log_likelihood(&normal))
                    .sum::<f64>();
                sum -= 1e-3
                    * plan.distance(owner, [&plan.given[to..][..width], &tables[from..][..width]]).powi(2);
            }
        }
        sum
    };
    let scores =
        (0..states).map(|label| (0..states).map(|state| agreement(label, state)).collect_vec()).collect_vec();
    let mut order = (0..states).collect_vec();
    while let Some((a, b)) = (0..states).tuple_combinations().find(|&(a, b)| {
        let (now, swapped) =
            (scores[a][order[a]] + scores[b][order[b]], scores[a][order[b]] + scores[b][order[a]]);
        swapped > now + 1e-12 * now.abs()
    }) {
        order.swap(a, b);
    }
    if order.is_sorted() {
        return None;
    }
    let mut relabelled = tables.to_vec();
    for table in free {
        let before = relabelled.clone();
        for (label, &state) in order.iter().enumerate() {
            for (to, from) in structure.section(table, label).zip(structure.section(table, state)) {
                relabelled[to] = before[from];
            }
        }
    }
    Some(plan.normalised(off_zero(plan, relabelled)))
}
