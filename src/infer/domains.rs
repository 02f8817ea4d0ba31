//! Domain pruning: the states that each node can still be in. Evidence rules some out, and zeros in the CPTs
//! spread that to parents and children (arc consistency), so that factors shrink before any is built.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::model::{Findings, Network, NodeId};

#[derive(Clone)]
pub struct Domains {
    /// The states of all the nodes, end to end. Those that a node has left come first in its part, in order.
    states: Vec<u32>,
    starts: Vec<usize>,
    sizes: Vec<usize>,
    has_zeros: Vec<bool>,
    /// Whether a node's family has lost states since its CPT was last revised.
    stale: Vec<bool>,
}

/// Some node has no state left.
pub struct Emptied;

impl Domains {
    /// Every state of every node.
    pub fn full(network: &Network) -> Self {
        let sizes: Vec<usize> = network.nodes().iter().map(|node| node.states.len()).collect();
        let has_zeros: Vec<bool> =
            network.nodes().iter().map(|node| !node.is_wide() && node.table().contains(&0.0)).collect();
        Self {
            states: sizes.iter().flat_map(|&size| 0..size as u32).collect(),
            starts: sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect(),
            sizes,
            stale: has_zeros.clone(),
            has_zeros,
        }
    }

    /// The states that are possible with no evidence and no intervention.
    pub fn prior(&self, network: &Network) -> Self {
        let mut domains = self.clone();
        for &node in network.parents_first() {
            let revised = domains.revise(network, node);
            debug_assert!(revised.is_ok(), "every row allows some state");
        }
        domains
    }

    pub fn of(&self, node: NodeId) -> &[u32] {
        &self.states[self.range(node)]
    }

    /// How many states each node has left.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn range(&self, node: NodeId) -> Range<usize> {
        self.starts[node]..self.starts[node] + self.sizes[node]
    }

    /// The rows of a table over `nodes` in which each is in its domain, in order.
    pub fn rows(&self, network: &Network, nodes: &[NodeId]) -> Vec<usize> {
        let mut rows = vec![0];
        for &node in nodes {
            let (states, domain) = (network.node(node).states.len(), self.of(node));
            let longer = |row: usize| domain.iter().map(move |&state| row * states + state as usize);
            rows = rows.into_iter().flat_map(longer).collect();
        }
        rows
    }

    /// Drops the states that `findings` rule out directly.
    pub fn observe(&mut self, network: &Network, findings: &Findings) -> Result<(), Emptied> {
        for (node, finding) in findings.iter() {
            self.retain(network, node, |_, state| finding.weight(state) > 0.0)?;
        }
        Ok(())
    }

    /// Observes `findings`, and follows their consequences once up and once down through the `relevant` CPTs.
    pub fn prune(
        &mut self,
        network: &Network,
        findings: &Findings,
        relevant: &[bool],
    ) -> Result<(), Emptied> {
        self.observe(network, findings)?;
        let order = network.parents_first();
        for &node in order.iter().rev().chain(order) {
            if self.stale[node] && relevant[node] && !findings.is_forced(node) {
                self.revise(network, node)?;
            }
        }
        Ok(())
    }

    /// Observes `findings`, and revises all the `relevant` CPTs at once, each against the domains that its parents
    /// had before. Repeating this follows consequences that turn up and down, which [`Self::prune`] leaves.
    /// `false` if no state was dropped.
    pub fn prune_one_step(
        &mut self,
        network: &Network,
        findings: &Findings,
        relevant: &[bool],
    ) -> Result<bool, Emptied> {
        let before = self.clone();
        self.stale.fill(false);
        self.observe(network, findings)?;
        for &node in network.parents_first() {
            if before.stale[node] && relevant[node] && !findings.is_forced(node) {
                let (own, of_parents) = Support::search(network, node, self.of(node), &before);
                self.retain(network, node, |place, _| own[place])?;
                for (parent, supported) in varying_parents(network, node).zip(of_parents) {
                    let place = |state| before.of(parent).partition_point(|&other| (other as usize) < state);
                    self.retain(network, parent, |_, state| supported[place(state)])?;
                }
            }
        }
        Ok(self.sizes != before.sizes)
    }

    /// `keep` is given a state's place in the domain, and the state.
    fn retain(
        &mut self,
        network: &Network,
        node: NodeId,
        keep: impl Fn(usize, usize) -> bool,
    ) -> Result<(), Emptied> {
        let range = self.range(node);
        let (states, mut kept) = (&mut self.states[range], 0);
        for place in 0..states.len() {
            if keep(place, states[place] as usize) {
                states[kept] = states[place];
                kept += 1;
            }
        }
        if kept < std::mem::replace(&mut self.sizes[node], kept) {
            for &family in network.children(node).iter().chain([&node]) {
                self.stale[family] = self.has_zeros[family];
            }
        }
        if kept == 0 { Err(Emptied) } else { Ok(()) }
    }

    /// Drops each state in `node`'s family that meets only zeros in what is left of its CPT.
    fn revise(&mut self, network: &Network, node: NodeId) -> Result<(), Emptied> {
        if !self.stale[node] {
            return Ok(());
        }
        let (own, of_parents) = Support::search(network, node, self.of(node), self);
        self.retain(network, node, |place, _| own[place])?;
        for (parent, supported) in varying_parents(network, node).zip(of_parents) {
            self.retain(network, parent, |place, _| supported[place])?;
        }
        self.stale[node] = false;
        Ok(())
    }
}

/// The parents of `node` that have more than one state.
fn varying_parents(network: &Network, node: NodeId) -> impl Iterator<Item = NodeId> {
    network.node(node).parents.iter().copied().filter(|&parent| network.node(parent).states.len() > 1)
}

/// For each state of a domain, whether some entry above zero has it.
type Supported = SmallVec<[bool; 24]>;

/// A search of one CPT for an entry above zero for each state in its family.
struct Support<'a> {
    table: &'a [f64],
    /// The domain and the number of states of each of the [`varying_parents`].
    parents: SmallVec<[(&'a [u32], usize); 4]>,
    states: &'a [u32],
    row_len: usize,
    own: Supported,
    own_unseen: usize,
    of_parents: SmallVec<[Supported; 4]>,
    parents_unseen: SmallVec<[usize; 4]>,
}

impl<'a> Support<'a> {
    /// Which of `states` are supported, and which of those that each of the [`varying_parents`] has in `domains`.
    fn search(
        network: &'a Network,
        node: NodeId,
        states: &'a [u32],
        domains: &'a Domains,
    ) -> (Supported, SmallVec<[Supported; 4]>) {
        let parents: SmallVec<[_; 4]> = varying_parents(network, node)
            .map(|parent| (domains.of(parent), network.node(parent).states.len()))
            .collect();
        let mut support = Self {
            table: network.node(node).table(),
            states,
            row_len: network.node(node).states.len(),
            own: smallvec![false; states.len()],
            own_unseen: states.len(),
            of_parents: parents.iter().map(|(domain, _)| smallvec![false; domain.len()]).collect(),
            parents_unseen: parents.iter().map(|(domain, _)| domain.len()).collect(),
            parents,
        };
        support.scan(0, 0, false);
        (support.own, support.of_parents)
    }

    /// Looks through the rows that share the states of the first `depth` parents, and says whether it met an
    /// entry above zero. Unless that answer is `wanted`, it skips rows that could show nothing new.
    fn scan(&mut self, depth: usize, row: usize, wanted: bool) -> bool {
        let Some(&(domain, states)) = self.parents.get(depth) else {
            let (row, mut found) = (&self.table[row * self.row_len..], false);
            for (seen, &state) in self.own.iter_mut().zip(self.states) {
                let possible = row[state as usize] > 0.0;
                self.own_unseen -= usize::from(possible & !*seen);
                *seen |= possible;
                found |= possible;
            }
            return found;
        };
        let mut found = false;
        for (place, &state) in domain.iter().enumerate() {
            let unseen = !self.of_parents[depth][place];
            let wanted = unseen || (wanted && !found);
            let more_to_see =
                || self.own_unseen > 0 || self.parents_unseen[depth + 1..].iter().any(|&unseen| unseen > 0);
            if (wanted || more_to_see()) && self.scan(depth + 1, row * states + state as usize, wanted) {
                found = true;
                self.of_parents[depth][place] = true;
                self.parents_unseen[depth] -= usize::from(unseen);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{brute_joint, random_findings, random_network, seeded};

    #[test]
    fn pruning_drops_only_impossible_states_and_repeated_steps_drop_the_most() {
        let mut pruned = 0;
        for seed in 0..200 {
            let rng = &mut seeded(seed);
            let network = random_network(rng, 6, 0.6);
            let (findings, relevant) = (random_findings(rng, &network), [true; 6]);
            if brute_joint(&network, &findings, &[]) == [0.0] {
                continue;
            }
            let (mut passes, mut steps) = (Domains::full(&network), Domains::full(&network));
            assert!(passes.prune(&network, &findings, &relevant).is_ok());
            while steps.prune_one_step(&network, &findings, &relevant).ok().unwrap() {}
            for node in network.ids() {
                for (state, p) in (0..).zip(brute_joint(&network, &findings, &[node])) {
                    let is_kept = steps.of(node).contains(&state);
                    assert!(if is_kept { passes.of(node).contains(&state) } else { p == 0.0 }, "{seed}");
                    pruned += usize::from(!is_kept && findings.get(node).is_none());
                }
            }
        }
        assert!(pruned > 50, "{pruned}");
    }
}
