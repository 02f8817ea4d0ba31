//! Algorithms on a directed graph whose nodes are numbered from 0 to `count`.

use std::borrow::Borrow;

/// The children of every node, in order.
pub fn children<P: Iterator<Item = usize>>(count: usize, parents: impl Fn(usize) -> P) -> Vec<Vec<usize>> {
    let mut counts = vec![0; count];
    (0..count).flat_map(&parents).for_each(|parent| counts[parent] += 1);
    let mut children: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
    for child in 0..count {
        for parent in parents(child) {
            children[parent].push(child);
        }
    }
    children
}

/// For every node, whether `next` leads to it from `start`. The start itself counts.
pub fn reachable<I: IntoIterator<Item: Borrow<usize>>>(
    count: usize,
    start: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<bool> {
    let mut reached = vec![false; count];
    let mut waiting: Vec<usize> = start.into_iter().collect();
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            waiting.extend(next(node).into_iter().map(|next| *next.borrow()));
        }
    }
    reached
}

/// The nodes in order, except that parents come before their children. Fails with a cycle, listed
/// along its edges.
pub fn parents_first<P: Iterator<Item = usize>>(
    count: usize,
    parents: impl Fn(usize) -> P,
) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum VisitState {
        Unseen,
        OnPath,
        Placed,
    }
    let mut visits = vec![VisitState::Unseen; count];
    let mut order = Vec::with_capacity(count);
    // An explicit stack, since a chain can be deeper than the call stack.
    let mut path = Vec::new();
    for start in 0..count {
        if visits[start] == VisitState::Unseen {
            path.push((start, parents(start)));
        }
        while let Some((node, unvisited)) = path.last_mut() {
            visits[*node] = VisitState::OnPath;
            match unvisited.next().map(|parent| (parent, visits[parent])) {
                Some((parent, VisitState::Unseen)) => path.push((parent, parents(parent))),
                Some((parent, VisitState::OnPath)) => {
                    let downstream =
                        path.iter().rev().map(|(node, _)| *node).take_while(|&node| node != parent);
                    return Err([parent].into_iter().chain(downstream).collect());
                }
                Some((_, VisitState::Placed)) => {}
                None => {
                    visits[*node] = VisitState::Placed;
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
