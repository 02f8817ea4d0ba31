//! Which arrows of a graph could be turned without changing what it says of the data: its CPDAG, under constraints.

use rustc_hash::FxHashMap;

use super::constraints::{Constraints, Graph};
use crate::model::graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The edge is required, or its reverse is forbidden or would give a discrete node a Gaussian parent.
    Given,
    /// It points this way in every equivalent graph that the constraints allow.
    Compelled,
    /// The data cannot tell.
    Open,
}

/// For each edge, as parent and child. The v-structures are compelled, and Meek's rules give the rest.
pub fn of(graph: &Graph, constraints: &Constraints) -> FxHashMap<(usize, usize), Direction> {
    let children = graph::children(graph.len(), |node| graph[node].iter().copied());
    let are_apart = |a: usize, b: usize| a != b && !graph[a].contains(&b) && !graph[b].contains(&a);
    let edges = || (0..graph.len()).flat_map(|child| graph[child].iter().map(move |&parent| (parent, child)));
    let at_first = |(a, b): (usize, usize)| {
        if constraints.requires(a, b) || !constraints.allows(b, a) {
            Direction::Given
        } else if graph[b].iter().any(|&other| are_apart(a, other)) {
            Direction::Compelled
        } else {
            Direction::Open
        }
    };
    let mut directions: FxHashMap<_, _> = edges().map(|edge| (edge, at_first(edge))).collect();
    loop {
        let is_fixed =
            |a: usize, b: usize| directions.get(&(a, b)).is_some_and(|&way| way != Direction::Open);
        let fixed_into = |b: usize| graph[b].iter().copied().filter(move |&a| is_fixed(a, b));
        // Turning the edge from a to b would make a cycle, or a v-structure that the graph lacks.
        let is_compelled = |&(a, b): &(usize, usize)| {
            let beside = || fixed_into(b).filter(|&c| c != a && !are_apart(a, c));
            let is_open = |c: usize| !is_fixed(c, a);
            fixed_into(a).any(|c| are_apart(c, b))
                || children[a].iter().any(|&c| is_fixed(a, c) && is_fixed(c, b))
                || beside().any(|c| beside().any(|d| are_apart(c, d) && is_open(c) && is_open(d)))
                || beside().any(|c| fixed_into(c).any(|d| d != a && are_apart(d, b) && !are_apart(d, a)))
        };
        let compelled: Vec<_> = edges().filter(|&(a, b)| !is_fixed(a, b)).filter(is_compelled).collect();
        if compelled.is_empty() {
            return directions;
        }
        directions.extend(compelled.into_iter().map(|edge| (edge, Direction::Compelled)));
    }
}
