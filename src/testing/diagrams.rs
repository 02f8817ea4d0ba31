//! Seeded random influence diagrams, and their values by a search over the whole past.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::{random_findings, random_network};
use crate::model::{Domain, Finding, Findings, Kind, Network, Node, NodeId, Rule, graph};

/// A diagram with zeros in its tables, and findings of every kind that it takes.
pub fn random_case(rng: &mut StdRng) -> (Arc<Network>, Findings) {
    let chance = random_network(rng, 7, 0.2);
    let (mut model, keys) = (chance.to_model(), chance.keys().keys());
    let decisions = rng.random_range(1..=4);
    for &key in keys.sample(rng, decisions) {
        model.nodes[key].kind = Kind::Decision;
    }
    for number in 0..rng.random_range(1..=3) {
        let count = rng.random_range(0..=4);
        let parents = keys.sample(rng, count).map(|&key| key.into()).collect_vec();
        let payoffs = (0..model.combinations(&parents).count()).map(|_| f64::from(rng.random_range(-9..9)));
        let kind = Kind::Utility(Arc::new(payoffs.collect()));
        let blank = Node::new(model.nodes.new_key(), format!("U{number}"), [""; 0]);
        model.nodes.push(Node { domain: Domain::Real, parents, kind, ..blank });
    }
    let (network, mut findings) = (model.compile().unwrap(), random_findings(rng, &chance));
    for &node in network.parents_first() {
        let is_open = |node| network.node(node).is_decision() && !findings.is_settled(node);
        let above = graph::reachable(network.nodes().len(), [node], |node| &network.node(node).parents);
        let is_refused = if network.node(node).is_decision() {
            findings.get(node).is_some_and(|finding| finding.soft.is_some())
        } else {
            !findings.is_forced(node) && above.iter().positions(|&is_above| is_above).any(is_open)
        };
        if is_refused {
            findings.set(node, Finding::default());
        }
    }
    (Arc::new(network), findings)
}

/// A state for every node, with its probability given the findings and its own choices.
pub struct World {
    pub states: Vec<usize>,
    pub p: f64,
    pub payoff: f64,
}

pub struct BruteForce<'a> {
    network: &'a Network,
    findings: &'a Findings,
    /// Those that can happen.
    pub worlds: Vec<World>,
}

/// Rules for the first few open decisions, and the option that the next must take.
type Commitment<'a> = Option<(&'a [Rule], usize)>;

impl<'a> BruteForce<'a> {
    /// The utilities of `network` come after its other nodes.
    pub fn new(network: &'a Network, findings: &'a Findings) -> Self {
        let mut brute = Self { network, findings, worlds: Vec::new() };
        let all = network.combinations(&network.ids().collect_vec());
        for states in (0..all.count()).map(|row| all.states(row)) {
            let factor = |node: NodeId| {
                let weight = findings.get(node).map_or(1.0, |finding| finding.weight(states[node]));
                let own = network.node(node);
                let is_drawn = own.has_table() && !findings.is_forced(node);
                if is_drawn { weight * own.row(network.row_in(node, &states))[states[node]] } else { weight }
            };
            let p = (0..states.len()).map(factor).product();
            let pays = |node| network.node(node).payoffs().unwrap()[network.row_in(node, &states)];
            let payoff = network.utilities().map(pays).sum();
            brute.worlds.extend((p > 0.0).then_some(World { states, p, payoff }));
        }
        let first =
            |decision| Rule::always(decision, (0..).find(|&option| brute.allows(decision, option)).unwrap());
        let total: f64 =
            brute.following(&network.decisions().map(first).collect_vec()).iter().map(|w| w.p).sum();
        brute.worlds.iter_mut().for_each(|world| world.p /= total);
        brute
    }

    pub fn allows(&self, decision: NodeId, option: usize) -> bool {
        self.findings.get(decision).is_none_or(|finding| finding.weight(option) > 0.0)
    }

    pub fn following(&self, rules: &[Rule]) -> Vec<&World> {
        let keeps_to = |world: &World, rule: &Rule| {
            world.states[rule.decision] == rule.choice(self.network, |node| world.states[node])
        };
        self.worlds.iter().filter(|world| rules.iter().all(|rule| keeps_to(world, rule))).collect()
    }

    /// The highest expected utility, with `seen` known from the start.
    pub fn best(&self, seen: Option<NodeId>, commitment: Commitment) -> f64 {
        let mut worlds = self.following(commitment.map_or(&[], |(rules, _)| rules));
        let order = self.network.decisions_in_order().0;
        if let Some((rules, option)) = commitment {
            let next =
                order.iter().filter(|&&node| !self.findings.is_settled(node)).nth(rules.len()).unwrap();
            worlds.retain(|world| world.states[*next] == option);
        }
        let groups = worlds.into_iter().into_group_map_by(|world| seen.map(|node| world.states[node]));
        groups.into_values().map(|worlds| self.roll_back(worlds, &order)).sum()
    }

    /// Sums over what the next decision sees, and maximises over its options.
    fn roll_back(&self, worlds: Vec<&World>, decisions: &[NodeId]) -> f64 {
        let [next, later @ ..] = decisions else {
            return worlds.iter().map(|world| world.p * world.payoff).sum();
        };
        let sights = worlds.into_iter().into_group_map_by(|world| self.network.row_in(*next, &world.states));
        let best = |worlds: Vec<&World>| {
            let options = worlds.into_iter().into_group_map_by(|world| world.states[*next]).into_values();
            options.map(|worlds| self.roll_back(worlds, later)).fold(f64::MIN, f64::max)
        };
        sights.into_values().map(best).sum()
    }
}
