//! Which edges a graph must have, and which it may not.

use rustc_hash::FxHashSet;

/// The parents of each node, in order.
pub type Graph = Vec<Vec<usize>>;

#[derive(Clone)]
pub struct Constraints {
    /// It has no cycle, and no edge that is forbidden.
    pub required: Graph,
    /// As parent and child.
    pub forbidden: FxHashSet<(usize, usize)>,
    pub is_gaussian: Vec<bool>,
    /// The target of TAN. Its edges stand beside the tree.
    pub class: Option<usize>,
}

impl Constraints {
    pub fn allows(&self, parent: usize, child: usize) -> bool {
        parent != child
            && (self.is_gaussian[child] || !self.is_gaussian[parent])
            && !self.forbidden.contains(&(parent, child))
    }

    pub fn requires(&self, parent: usize, child: usize) -> bool {
        self.required[child].contains(&parent)
    }

    /// The nodes that may join the `parents` of `child`.
    pub fn candidates(&self, child: usize, parents: &[usize]) -> Vec<usize> {
        (0..self.required.len())
            .filter(|&node| self.allows(node, child) && !parents.contains(&node))
            .collect()
    }
}

/// `parents` and `extra`, in order.
pub fn with(parents: &[usize], extra: usize) -> Vec<usize> {
    let (before, after) = parents.split_at(parents.partition_point(|&parent| parent < extra));
    [before, &[extra], after].concat()
}

pub fn without(parents: &[usize], dropped: usize) -> Vec<usize> {
    parents.iter().copied().filter(|&parent| parent != dropped).collect()
}
