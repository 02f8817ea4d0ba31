//! The families that the search has scored and found worth keeping, best first.
//!
//! Counting is the cost of a search, so the search moves among these, and scores more only around those that it chooses.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::{Constraints, with, without};
use super::score::Scorer;

pub type FamilyId = usize;

pub struct Family {
    pub child: usize,
    pub parents: Vec<usize>,
    pub score: f64,
    /// Which of the families with one parent more have been scored.
    expanded: Option<Reach>,
}

/// Where to look for one more parent.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// Among the nodes that are close by in the graph.
    Near,
    All,
}

pub struct Families<'a, 's> {
    pub scorer: &'a mut Scorer<'s>,
    constraints: &'a Constraints,
    all: Vec<Family>,
    /// For each node, the parents of its families.
    known: Vec<FxHashSet<Vec<usize>>>,
    /// For each node, its families.
    ranked: Vec<Vec<FamilyId>>,
    /// For each parent and child, the families with that edge.
    with_edge: Vec<FxHashMap<usize, Vec<FamilyId>>>,
}

impl<'a, 's> Families<'a, 's> {
    /// Each node starts with the family of its required parents, whose id is the node's.
    pub fn new(scorer: &'a mut Scorer<'s>, constraints: &'a Constraints) -> Self {
        let nodes = constraints.required.len();
        let mut families = Self {
            scorer,
            constraints,
            all: Vec::new(),
            known: vec![FxHashSet::default(); nodes],
            ranked: vec![Vec::new(); nodes],
            with_edge: vec![FxHashMap::default(); nodes],
        };
        for (child, parents) in constraints.required.iter().enumerate() {
            families.add(child, parents.clone());
        }
        families
    }

    /// The best family of `child` whose parents are all `available`.
    pub fn best(&self, child: usize, available: impl Fn(usize) -> bool) -> Option<FamilyId> {
        self.of(child).iter().copied().find(|&id| self[id].parents.iter().all(|&parent| available(parent)))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn of(&self, child: usize) -> &[FamilyId] {
        &self.ranked[child]
    }

    /// Each child that has families with `parent`, and those families.
    pub fn with_parent(&self, parent: usize) -> impl Iterator<Item = (usize, &[FamilyId])> {
        self.with_edge[parent].iter().map(|(&child, ids)| (child, &ids[..]))
    }

    pub fn is_expanded(&self, id: FamilyId, reach: Reach) -> bool {
        self[id].expanded >= Some(reach)
    }

    /// Scores the families with one parent fewer, or with one more that is `near`, or else any.
    pub fn expand(&mut self, id: FamilyId, near: Option<Vec<usize>>) {
        self.all[id].expanded = Some(if near.is_some() { Reach::Near } else { Reach::All });
        let (child, parents, score) = (self[id].child, self[id].parents.clone(), self[id].score);
        let mut candidates = near.unwrap_or_else(|| (0..self.ranked.len()).collect());
        candidates.retain(|&node| self.constraints.allows(node, child) && !parents.contains(&node));
        for (candidate, wider) in self.scorer.extended(child, &parents, &candidates, score) {
            if wider > score + self.scorer.tie() {
                self.keep(child, with(&parents, candidate), wider);
            }
        }
        for &parent in parents.iter().filter(|&&parent| !self.constraints.requires(parent, child)) {
            self.add(child, without(&parents, parent));
        }
    }

    pub fn add(&mut self, child: usize, parents: Vec<usize>) {
        if !self.known[child].contains(&parents) {
            let score = self.scorer.score(child, &parents);
            self.keep(child, parents, score);
        }
    }

    fn keep(&mut self, child: usize, parents: Vec<usize>, score: f64) {
        if !self.known[child].insert(parents.clone()) {
            return;
        }
        let (id, all) = (self.all.len(), &self.all);
        let rank =
            |ids: &mut Vec<FamilyId>| ids.insert(ids.partition_point(|&id| all[id].score >= score), id);
        rank(&mut self.ranked[child]);
        for &parent in &parents {
            rank(self.with_edge[parent].entry(child).or_default());
        }
        self.all.push(Family { child, parents, score, expanded: None });
    }
}

impl Index<FamilyId> for Families<'_, '_> {
    type Output = Family;

    fn index(&self, id: FamilyId) -> &Family {
        &self.all[id]
    }
}
