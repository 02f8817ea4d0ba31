//! The pseudo-tree of an elimination order. Once a variable and its ancestors have states, the subtrees of its
//! children share no table or gate, so each is a problem of its own.

use itertools::Itertools;

use super::simplify::Simplified;
use super::table::{Scope, entries};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

pub struct PseudoTree {
    /// The elimination order, which has each variable before its parent.
    pub order: Vec<NodeId>,
    /// Each variable's place in that order.
    pub ranks: Vec<usize>,
    /// The variables with no parent are the children of [`Self::root`].
    pub children: Vec<Vec<NodeId>>,
    /// The ancestors that a variable's subtree depends on, if their states are worth remembering and can be numbered.
    pub contexts: Vec<Option<Scope>>,
}

impl PseudoTree {
    pub fn new(problem: &Simplified, order: Vec<NodeId>, progress: &Progress) -> Result<Self, Cancelled> {
        let root = problem.sizes.len();
        let mut ranks = vec![0; root];
        for (rank, &variable) in order.iter().enumerate() {
            ranks[variable] = rank;
        }
        let mut cliques = vec![Vec::new(); order.len()];
        let gates = problem.gates.iter().map(|gate| gate.variables().collect_vec());
        for scope in problem.tables().map(|table| table.variables().collect()).chain(gates) {
            let scope = scope.into_iter().map(|variable| ranks[variable]);
            if let Some(first) = scope.clone().min() {
                cliques[first].extend(scope);
            }
        }
        let (mut children, mut contexts) = (vec![Vec::<NodeId>::new(); root + 1], vec![None::<Scope>; root]);
        for (rank, &variable) in order.iter().enumerate() {
            progress.check()?;
            let above = std::mem::take(&mut cliques[rank]).into_iter().filter(|&other| other > rank);
            let above = above.sorted().dedup().collect_vec();
            let context: Scope =
                above.iter().map(|&rank| (order[rank], problem.sizes[order[rank]])).collect();
            // A context that holds all of its parent's comes up again only when that one does.
            for &child in &children[variable] {
                contexts[child].take_if(|own| own.len() > context.len());
            }
            contexts[variable] = (entries(&context) < usize::MAX as f64).then_some(context);
            children[above.first().map_or(root, |&parent| order[parent])].push(variable);
            if let Some(&parent) = above.first() {
                cliques[parent].extend(above);
            }
        }
        Ok(Self { order, ranks, children, contexts })
    }

    pub fn root(&self) -> NodeId {
        self.ranks.len()
    }
}
