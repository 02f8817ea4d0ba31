//! The tree of highest likelihood: Chow-Liu, or TAN when a class is every node's other parent.
//!
//! Constraints may allow an edge in one direction only, so it is a maximum arborescence (Chu-Liu/Edmonds) and not just
//! a spanning tree. Where no edge is allowed, it is a forest.

use itertools::Itertools;

use super::constraints::{Constraints, Graph, with};
use super::score::Scorer;
use crate::progress::{Cancelled, Progress};

#[derive(Clone, Copy)]
struct Arc {
    /// `None` makes the child a root.
    parent: Option<usize>,
    child: usize,
    gain: f64,
}

pub fn best(scorer: &mut Scorer, constraints: &Constraints, progress: &Progress) -> Result<Graph, Cancelled> {
    let mut arcs_into = Vec::new();
    for (child, required) in constraints.required.iter().enumerate() {
        progress.check()?;
        if let Some(&parent) = required.iter().find(|&&parent| Some(parent) != constraints.class) {
            arcs_into.push(vec![Arc { parent: Some(parent), child, gain: 0.0 }]);
            continue;
        }
        // No gain in likelihood is below 0, so any edge beats being a root.
        let mut arcs = vec![Arc { parent: None, child, gain: -1.0 }];
        let alone = scorer.score(child, required) + scorer.penalty(child, required);
        let candidates = constraints.candidates(child, required);
        for (parent, score) in scorer.extended(child, required, &candidates, f64::NEG_INFINITY) {
            let gain = score + scorer.penalty(child, &with(required, parent)) - alone;
            arcs.extend(gain.is_finite().then_some(Arc { parent: Some(parent), child, gain }));
        }
        arcs_into.push(arcs);
    }
    let parents = |(parent, required): (Option<usize>, &Vec<usize>)| {
        required.iter().copied().chain(parent).sorted().dedup().collect()
    };
    Ok(arborescence(arcs_into).into_iter().zip(&constraints.required).map(parents).collect())
}

/// The parent of each node. Each takes its best arc, and a cycle is merged into a group that takes its best in turn.
fn arborescence(mut arcs_into: Vec<Vec<Arc>>) -> Vec<Option<usize>> {
    let nodes = arcs_into.len();
    // Groups are numbered after the nodes. Each knows the group that it was merged into.
    let (mut merged_into, mut outermost) = (vec![None; 2 * nodes], (0..nodes).collect_vec());
    let mut chosen: Vec<Arc> = Vec::new();
    while let Some(arcs) = arcs_into.get(chosen.len()) {
        let group = chosen.len();
        chosen.push(
            *arcs.iter().max_by(|a, b| a.gain.total_cmp(&b.gain)).expect("required edges have no cycle"),
        );
        let above = |&group: &usize| Some(outermost[chosen.get(group)?.parent?]);
        let mut path = std::iter::successors(above(&group), above);
        let Some(length) = path.position(|other| other == group) else { continue };
        let (cycle, mut arcs) =
            (std::iter::successors(Some(group), above).take(length + 1).collect_vec(), Vec::new());
        for &member in &cycle {
            merged_into[member] = Some(arcs_into.len());
            let entering = std::mem::take(&mut arcs_into[member]).into_iter();
            arcs.extend(entering.map(|arc| Arc { gain: arc.gain - chosen[member].gain, ..arc }));
        }
        outermost.iter_mut().for_each(|group| *group = merged_into[*group].unwrap_or(*group));
        arcs.retain(|arc| arc.parent.is_none_or(|parent| outermost[parent] != arcs_into.len()));
        arcs_into.push(arcs);
    }
    // The arc into a group replaces those of the groups within it that hold its child.
    let (mut parents, mut is_entered) = (vec![None; nodes], vec![false; 2 * nodes]);
    for (group, arc) in chosen.iter().enumerate().rev() {
        if !is_entered[group] {
            parents[arc.child] = arc.parent;
            for inner in std::iter::successors(Some(arc.child), |&inner| merged_into[inner]) {
                is_entered[inner] = true;
            }
        }
    }
    parents
}
