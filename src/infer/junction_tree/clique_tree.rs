//! The clique tree of a query, in binary form: each clique joins two subtrees and sums out the variables that
//! occur nowhere else.

use std::cmp::Reverse;

use itertools::Itertools;
use smallvec::SmallVec;

use super::factor_graph::{FactorGraph, InitialPotential};
use super::min_fill::INTRACTABLE_ENTRIES;
use crate::model::NodeId;

/// A variable, named by its place in the elimination order.
pub type Rank = u32;
/// In rising order, which is also how every message is laid out: the last changes fastest.
pub type Scope = SmallVec<[Rank; 12]>;

/// How many of the smallest cliques that wait for a variable are considered for the next join.
const JOIN_WINDOW: usize = 6;

pub struct Clique {
    /// The variables that it shares with the rest of the tree: the scope of the messages to and from its parent.
    pub separator: Scope,
    /// In a message over the separator.
    pub entries: f64,
    pub inputs: CliqueInputs,
    /// If every node whose CPT is in its subtree is barren, how many of them are not yet summed out.
    barren_left: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum CliqueInputs {
    Leaf(InitialPotential),
    Join { left: usize, right: Option<usize>, maximise: bool },
}

impl Clique {
    /// Whether its message is known to be all ones.
    pub fn is_unit(&self) -> bool {
        self.barren_left == Some(0)
    }
}

/// The variables of a query in their elimination order.
pub struct Variables {
    pub nodes: Vec<NodeId>,
    pub sizes: Vec<usize>,
    ranks: Vec<Option<Rank>>,
}

impl Variables {
    fn new(graph: &FactorGraph, nodes: Vec<NodeId>) -> Self {
        let mut ranks = vec![None; graph.network.nodes().len()];
        (0..).zip(&nodes).for_each(|(rank, &node)| ranks[node] = Some(rank));
        Self { sizes: nodes.iter().map(|&node| graph.domains.sizes()[node]).collect(), nodes, ranks }
    }

    pub fn rank(&self, node: NodeId) -> Option<Rank> {
        self.ranks[node]
    }

    pub fn entries(&self, scope: impl IntoIterator<Item = Rank>) -> f64 {
        scope.into_iter().map(|rank| self.sizes[rank as usize] as f64).product()
    }
}

/// The variables of either scope, in order, each with whether it is in both.
pub fn union<'a>(mut a: &'a [Rank], mut b: &'a [Rank]) -> impl Iterator<Item = (Rank, bool)> {
    std::iter::from_fn(move || {
        let [x, y] = [a, b].map(|scope| scope.first().copied().unwrap_or(Rank::MAX));
        let next = Some(x.min(y)).filter(|&next| next != Rank::MAX)?;
        (a, b) = (&a[usize::from(x == next)..], &b[usize::from(y == next)..]);
        Some((next, x == y))
    })
}

pub struct CliqueTree {
    pub variables: Variables,
    /// Each after those that it joins. The first are the leaves, one for each initial potential.
    pub cliques: Vec<Clique>,
    /// The cliques with no variables left, one for each independent part.
    pub roots: Vec<usize>,
    /// For each variable, how many cliques that are not yet joined have it.
    holders: Vec<u32>,
    /// For each variable, the cliques in which it is the first to be eliminated.
    waiting: Vec<SmallVec<[usize; 4]>>,
}

/// The order leads to a message of at least this many entries.
pub struct Intractable(pub f64);

impl CliqueTree {
    /// `order` has every variable of the graph, with those that are maximised last.
    pub fn new(graph: &FactorGraph, order: Vec<NodeId>) -> Result<Self, Intractable> {
        let mut tree = Self {
            cliques: Vec::with_capacity(2 * graph.potentials.len() + order.len()),
            roots: Vec::new(),
            holders: vec![0; order.len()],
            waiting: vec![SmallVec::new(); order.len()],
            variables: Variables::new(graph, order),
        };
        for &potential in &graph.potentials {
            tree.add_leaf(graph, potential);
        }
        let summed = tree.variables.nodes.partition_point(|&node| !graph.is_maximised(node));
        for rank in 0..tree.waiting.len() {
            tree.eliminate(rank, summed)?;
        }
        Ok(tree)
    }

    fn add_leaf(&mut self, graph: &FactorGraph, potential: InitialPotential) {
        let mut separator: Scope =
            graph.scope_of(potential).filter_map(|node| self.variables.rank(node)).collect();
        separator.sort_unstable();
        separator.dedup();
        separator.iter().for_each(|&rank| self.holders[rank as usize] += 1);
        let barren_left = match potential {
            InitialPotential::Cpt(node) => graph.is_barren(node).then_some(1),
            InitialPotential::Likelihood(_) | InitialPotential::Factor(_) => None,
            InitialPotential::Probe(_) => Some(0),
        };
        let clique = self.push(separator, CliqueInputs::Leaf(potential), barren_left);
        self.enqueue(clique);
    }

    fn push(&mut self, separator: Scope, inputs: CliqueInputs, barren_left: Option<usize>) -> usize {
        let entries = self.variables.entries(separator.iter().copied());
        self.cliques.push(Clique { separator, entries, inputs, barren_left });
        self.cliques.len() - 1
    }

    fn enqueue(&mut self, clique: usize) {
        match self.cliques[clique].separator.first() {
            Some(&first) => self.waiting[first as usize].push(clique),
            None => self.roots.push(clique),
        }
    }

    /// Joins the cliques that have the variable `rank`, two at a time and the cheapest first.
    fn eliminate(&mut self, rank: usize, summed: usize) -> Result<(), Intractable> {
        let mut waiting = std::mem::take(&mut self.waiting[rank]);
        if waiting.len() > JOIN_WINDOW {
            waiting.sort_by_key(|&clique| {
                Reverse((self.cliques[clique].entries as u64, &self.cliques[clique].separator))
            });
        }
        while !waiting.is_empty() {
            let (left, right) = self.take_cheapest_pair(&mut waiting);
            let joined = self.join(left, right, rank >= summed, summed);
            if self.cliques[joined].entries > INTRACTABLE_ENTRIES {
                return Err(Intractable(self.cliques[joined].entries));
            }
            if waiting.is_empty() { self.enqueue(joined) } else { waiting.push(joined) }
        }
        Ok(())
    }

    fn take_cheapest_pair(&self, waiting: &mut SmallVec<[usize; 4]>) -> (usize, Option<usize>) {
        if waiting.len() <= 2 {
            return (waiting.remove(0), waiting.pop());
        }
        let separator = |place: usize| &self.cliques[waiting[place]].separator;
        let pairs = (waiting.len().saturating_sub(JOIN_WINDOW)..waiting.len()).tuple_combinations();
        let clique = |&(i, j): &(usize, usize)| {
            self.variables.entries(union(separator(i), separator(j)).map(|(rank, _)| rank)) as u64
        };
        let (first, second) = pairs.min_by_key(clique).unwrap_or((0, 1));
        let right = waiting.remove(second);
        (waiting.remove(first), Some(right))
    }

    /// The variables from `summed` on are maximised, which must wait until all the sums are done.
    fn join(&mut self, left: usize, right: Option<usize>, maximise: bool, summed: usize) -> usize {
        let (a, b) = (&self.cliques[left], right.map(|right| &self.cliques[right]));
        let (mut separator, mut removed) = (Scope::new(), 0);
        for (rank, in_both) in union(&a.separator, b.map_or(&[], |b| &b.separator)) {
            let holders = &mut self.holders[rank as usize];
            *holders -= u32::from(in_both);
            if *holders == 1 && (maximise || (rank as usize) < summed) {
                removed += 1;
            } else {
                separator.push(rank);
            }
        }
        let barren_left =
            a.barren_left.zip(b.map_or(Some(0), |b| b.barren_left)).map(|(a, b)| a + b - removed);
        self.push(separator, CliqueInputs::Join { left, right, maximise }, barren_left)
    }
}
