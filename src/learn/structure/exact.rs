//! The very best graph of a few nodes, by dynamic programming over their subsets (Silander and Myllymäki).

use itertools::Itertools;

use super::constraints::{Constraints, Graph};
use super::score::Scorer;
use crate::progress::{Cancelled, Progress};

pub const MOST_NODES: usize = 10;

/// A bit for each node.
type Set = usize;

fn members(set: Set) -> Vec<usize> {
    (0..MOST_NODES).filter(|node| set >> node & 1 == 1).collect()
}

pub fn search(
    scorer: &mut Scorer,
    constraints: &Constraints,
    progress: &Progress,
) -> Result<Graph, Cancelled> {
    let (nodes, tie) = (constraints.required.len(), scorer.tie());
    let best: Vec<_> =
        (0..nodes).map(|child| best_parents(scorer, constraints, child, progress)).try_collect()?;
    // For each set, the score of its best graph, and a node that has no child in that graph.
    let mut graphs = vec![(f64::NEG_INFINITY, 0); 1 << nodes];
    graphs[0].0 = 0.0;
    for set in 1..graphs.len() {
        for last in members(set).into_iter().rev() {
            let others = set ^ 1 << last;
            let score = graphs[others].0 + best[last][others].0;
            if score > graphs[set].0 + tie {
                graphs[set] = (score, last);
            }
        }
    }
    let (mut graph, mut set) = (vec![Vec::new(); nodes], graphs.len() - 1);
    while set != 0 {
        let last = graphs[set].1;
        set ^= 1 << last;
        graph[last] = members(best[last][set].1);
    }
    Ok(graph)
}

/// For each set, the best score of `child` with parents from it, and those parents.
fn best_parents(
    scorer: &mut Scorer,
    constraints: &Constraints,
    child: usize,
    progress: &Progress,
) -> Result<Vec<(f64, Set)>, Cancelled> {
    let required = &constraints.required[child];
    let (free, least) =
        (constraints.candidates(child, required), required.iter().map(|node| 1 << node).sum::<Set>());
    let mut best = vec![(f64::NEG_INFINITY, 0); 1 << constraints.required.len()];
    best[least] = (scorer.score(child, required), least);
    for set in 0..best.len() {
        let was_scored = best[set].0 > f64::NEG_INFINITY;
        for dropped in members(set) {
            let fewer = best[set ^ 1 << dropped];
            if fewer.0 >= best[set].0 - scorer.tie() {
                best[set] = fewer;
            }
        }
        if was_scored {
            progress.check()?;
            // Each set is reached once, from the set without its highest free member.
            let higher = free.iter().copied().filter(|&node| 1 << node > set ^ least).collect_vec();
            for (candidate, score) in scorer.extended(child, &members(set), &higher, best[set].0) {
                best[set | 1 << candidate] = (score, set | 1 << candidate);
            }
        }
    }
    Ok(best)
}
