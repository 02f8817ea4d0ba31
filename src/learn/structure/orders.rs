//! Iterated local search over orders of the nodes, in which each node takes its best parents from those before it.
//!
//! Moving one node in the order can turn many edges at once, which gets past most of the hills that stop a search by
//! single edges. From the top of each hill the search turns a few edges at random, climbs again, and keeps the result
//! unless it is worse. At first it keeps some that are a little worse too (simulated annealing).

use std::ops::Range;

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;

use super::constraints::{Constraints, Graph, with, without};
use super::families::{Families, FamilyId, Reach};
use super::score::Scorer;
use crate::model::graph;
use crate::progress::{Cancelled, Progress};

/// How many of a node's best families offer their parents to a family that is expanded nearby.
const NEAR_FAMILIES: usize = 20;
/// The most edges that any perturbation turns.
const WIDEST_TURN: usize = 8;
/// In units of what one parameter costs.
const FIRST_TEMPERATURE: f64 = 6.0;
/// Every step runs through the families that are kept. Where all columns are related these never stop growing, for ever
/// smaller gains, so perturbations end at this many. A smaller problem gets as many in all as one of `FEW_NODES`.
const FAMILIES_A_NODE: usize = 750;
const FEW_NODES: usize = 50;

/// A graph, with an order in which parents come first.
#[derive(Clone)]
struct State {
    order: Vec<usize>,
    position: Vec<usize>,
    family: Vec<FamilyId>,
}

struct Search<'a, 's> {
    families: Families<'a, 's>,
    state: State,
    /// Those of each node in `state`, in order.
    children: Vec<Vec<usize>>,
    /// The best state so far, and its score.
    best: (State, f64),
    /// The nodes near a change, which may now have a better place.
    waiting: Vec<usize>,
    reach: Reach,
    rng: ChaCha12Rng,
    progress: &'a Progress,
    report: &'a mut dyn FnMut(&Graph, f64),
}

/// Climbs from `start` and, if it `is_thorough`, goes on to other hills. `report` gets each better graph.
pub fn search(
    scorer: &mut Scorer,
    constraints: &Constraints,
    start: &Graph,
    is_thorough: bool,
    progress: &Progress,
    report: &mut dyn FnMut(&Graph, f64),
) -> Result<Graph, Cancelled> {
    let (nodes, parameter_cost) = (start.len(), scorer.sample.cases.ln() / 2.0);
    // More nodes make more hills, and wider ones.
    let (sweeps, most_turns) = ((nodes / 32).clamp(2, 6), (nodes / 24).clamp(3, WIDEST_TURN));
    let mut families = Families::new(scorer, constraints);
    for (node, parents) in start.iter().enumerate() {
        progress.check()?;
        families.add(node, parents.clone());
        families.expand(node, None);
    }
    let order = graph::parents_first(nodes, |node| start[node].iter().copied()).expect("an acyclic start");
    let family = |node: usize| families.best(node, |parent| start[node].contains(&parent)).unwrap_or(node);
    let mut state = State { order, position: vec![0; nodes], family: (0..nodes).map(family).collect() };
    state.renumber(0..nodes);
    let children = graph::children(nodes, |node| families[state.family[node]].parents.iter().copied());
    let (best, rng) = ((state.clone(), f64::NEG_INFINITY), ChaCha12Rng::seed_from_u64(0));
    let mut search = Search {
        families,
        state,
        children,
        best,
        waiting: Vec::new(),
        reach: Reach::Near,
        rng,
        progress,
        report,
    };

    search.climb()?;
    for sweep in (0..sweeps).rev().filter(|_| is_thorough) {
        let temperature = FIRST_TEMPERATURE * parameter_cost * sweep as f64 / sweeps as f64;
        search.sweep(most_turns, temperature)?;
    }
    search.restore(search.best.0.clone());
    search.reach = Reach::All;
    search.climb()?;
    // Wide perturbations are dear, so they wait until narrow ones have stopped finding anything.
    while is_thorough && (search.sweep(most_turns, 0.0)? || search.sweep(WIDEST_TURN, 0.0)?) {
        search.climb()?;
    }
    Ok(search.graph())
}

impl State {
    fn renumber(&mut self, places: Range<usize>) {
        for place in places {
            self.position[self.order[place]] = place;
        }
    }

    /// Moves the nodes from `start` on that are `first` ahead of the others. Each group keeps its order.
    fn bring_forward(&mut self, start: usize, first: impl Fn(usize) -> bool) {
        let late = self.order.extract_if(start.., |node| !first(*node)).collect_vec();
        self.order.extend(late);
        self.renumber(start..self.order.len());
    }
}

impl Search<'_, '_> {
    fn parents(&self, node: usize) -> &[usize] {
        &self.families[self.state.family[node]].parents
    }

    fn set_family(&mut self, node: usize, id: FamilyId) {
        let old = std::mem::replace(&mut self.state.family[node], id);
        for &parent in &self.families[old].parents {
            self.children[parent] = without(&self.children[parent], node);
        }
        for &parent in &self.families[id].parents {
            self.children[parent] = with(&self.children[parent], node);
        }
    }

    fn restore(&mut self, state: State) {
        for (node, &id) in state.family.iter().enumerate() {
            if id != self.state.family[node] {
                self.set_family(node, id);
            }
        }
        self.state = state;
    }

    fn graph(&self) -> Graph {
        (0..self.state.order.len()).map(|node| self.parents(node).to_vec()).collect()
    }

    fn score(&self) -> f64 {
        self.state.family.iter().map(|&id| self.families[id].score).sum()
    }

    /// Keeps and reports the state if it is the best so far. Tells whether it is.
    fn record(&mut self) -> bool {
        let score = self.score();
        let is_best = score > self.best.1 + self.families.scorer.tie();
        if is_best {
            self.best = (self.state.clone(), score);
            let graph = self.graph();
            (self.report)(&graph, score);
        }
        is_best
    }

    /// Moves nodes until none has a better place, with parents from anywhere if the reach was so set.
    fn climb(&mut self) -> Result<(), Cancelled> {
        let mut has_risen = true;
        while std::mem::take(&mut has_risen) {
            self.waiting = (0..self.state.order.len()).collect();
            while self.step()? {
                has_risen |= self.record();
            }
        }
        Ok(())
    }

    /// Perturbs the graph at each node in turn, and climbs again. A fall in the score is kept with the chance
    /// e^(-fall / `temperature`). Tells whether it found a best graph.
    fn sweep(&mut self, most_turns: usize, temperature: f64) -> Result<bool, Cancelled> {
        let (reach, mut has_risen) = (std::mem::replace(&mut self.reach, Reach::Near), false);
        let nodes = self.state.order.len();
        for node in 0..nodes {
            if self.families.count() > FAMILIES_A_NODE * nodes.max(FEW_NODES) {
                break;
            }
            let leeway = self.families.scorer.tie() - temperature * (1.0 - self.rng.random::<f64>()).ln();
            let (before, least) = (self.state.clone(), self.score() - leeway);
            let is_allowed = self.perturb(node, most_turns);
            while is_allowed && self.step()? {}
            if is_allowed && self.score() >= least {
                has_risen |= self.record();
            } else {
                self.restore(before);
                self.waiting.clear();
            }
        }
        self.reach = reach;
        Ok(has_risen)
    }

    /// Takes a waiting node to its best place. Tells whether any was waiting.
    fn step(&mut self) -> Result<bool, Cancelled> {
        self.progress.check()?;
        if self.waiting.is_empty() {
            return Ok(false);
        }
        let node = self.waiting.swap_remove(self.rng.random_range(0..self.waiting.len()));
        // With only its descendants after it, the node has the widest choice of parents.
        let is_below = graph::reachable(self.children.len(), [node], |node| &self.children[node]);
        self.state.bring_forward(self.state.position[node], |other| !is_below[other]);
        self.choose_parents(node);
        if let Some((place, changed)) = self.best_place(node) {
            let here = self.state.position[node];
            self.state.order.remove(here);
            self.state.order.insert(place, node);
            self.state.renumber(here.min(place)..here.max(place) + 1);
            for changed in changed.into_iter().chain([node]) {
                self.choose_parents(changed);
            }
        }
        Ok(true)
    }

    /// Gives `node` its best parents among the nodes before it. Fails if a required parent is not there.
    fn choose_parents(&mut self, node: usize) -> bool {
        let position = &self.state.position;
        let is_before = |parent: usize| position[parent] < position[node];
        let chosen = loop {
            let Some(best) = self.families.best(node, is_before) else { return false };
            if self.families.is_expanded(best, self.reach) {
                break best;
            }
            let near = (self.reach == Reach::Near).then(|| self.near(node, best));
            self.families.expand(best, near);
        };
        let old = self.state.family[node];
        if old != chosen {
            self.set_family(node, chosen);
            for &near in
                self.families[old].parents.iter().chain(&self.families[chosen].parents).chain([&node])
            {
                if !self.waiting.contains(&near) {
                    self.waiting.push(near);
                }
            }
        }
        true
    }

    /// The nodes that share a family with a member of `family`, and the parents in the best families of its child.
    fn near(&self, child: usize, family: FamilyId) -> Vec<usize> {
        let members = self.families[family].parents.iter().chain([&child]);
        let owners = members.flat_map(|member| self.children[*member].iter().chain([member]));
        let sharing = owners.flat_map(|owner| self.parents(*owner).iter().chain([owner]));
        let best = self.families.of(child).iter().take(NEAR_FAMILIES);
        sharing
            .chain(best.flat_map(|&id| &self.families[id].parents))
            .copied()
            .sorted_unstable()
            .dedup()
            .collect()
    }

    /// The place in the order at which `node` raises the score most, and the others whose parents then change. Only the
    /// places at which some family changes are tried.
    fn best_place(&self, node: usize) -> Option<(usize, Vec<usize>)> {
        let (families, State { order, position, family }) = (&self.families, &self.state);
        let (here, score) = (position[node], |node: usize| families[family[node]].score);
        let (mut best, mut best_gain) = (None, families.scorer.tie());
        // The node's own families, best first, each with its gain and the number of places that it takes parents from.
        let own = families.of(node).iter().map(|&id| {
            let needed = families[id].parents.iter().map(|&parent| position[parent] + 1).max();
            (families[id].score - score(node), needed.unwrap_or(0))
        });

        // Going earlier, it becomes a parent of those that it passes, and may lose its own.
        let taken_up = |(passed, offers): (usize, &[FamilyId])| {
            let place = Some(position[passed]).filter(|&place| place < here)?;
            let is_available = |&parent: &usize| parent == node || position[parent] < place;
            let mut better =
                offers.iter().map(|&id| &families[id]).take_while(|offer| offer.score > score(passed));
            Some((place, better.find(|offer| offer.parents.iter().all(is_available))?.score - score(passed)))
        };
        let earlier =
            families.with_parent(node).filter_map(taken_up).sorted_unstable_by_key(|&(place, _)| place);
        let (mut gain, mut changed, mut left) = (0.0, Vec::new(), own.clone().peekable());
        for (place, more) in earlier.rev() {
            gain += more;
            changed.push(order[place]);
            while left.next_if(|&(own, needed)| needed > place && gain + own > best_gain).is_some() {}
            if let Some(&(own, _)) = left.peek().filter(|&&(own, _)| gain + own > best_gain) {
                (best, best_gain) = (Some((place, changed.clone())), gain + own);
            }
        }

        // Going later, it has more parents to choose from, and its children lose it.
        let (mut better, mut least) = (Vec::new(), usize::MAX);
        for (own, needed) in own {
            if needed < least {
                better.push((own, needed));
                least = needed;
            }
            if needed <= here {
                break;
            }
        }
        let places = better.iter().filter(|&&(_, needed)| needed > here).map(|&(_, needed)| needed - 1);
        let (mut gain, mut changed) = (0.0, Vec::new());
        for place in
            places.chain(self.children[node].iter().map(|&child| position[child])).sorted_unstable().dedup()
        {
            let passed = order[place];
            if self.parents(passed).contains(&node) {
                let next_best = families.best(passed, |parent| parent != node && position[parent] < place);
                gain += next_best.map_or(f64::NEG_INFINITY, |id| families[id].score) - score(passed);
                changed.push(passed);
            }
            let own = better.iter().find(|&&(_, needed)| needed <= place + 1);
            if let Some(&(own, _)) = own.filter(|&&(own, _)| gain + own > best_gain) {
                (best, best_gain) = (Some((place, changed.clone())), gain + own);
            }
        }
        best
    }

    /// Turns a few edges near `node`. Fails if that would turn a required edge.
    fn perturb(&mut self, mut node: usize, most_turns: usize) -> bool {
        for _ in 0..self.rng.random_range(1..=most_turns) {
            let nodes = self.state.order.len();
            let edges_out = self.children[node].iter().map(|&child| (node, child));
            let edges =
                edges_out.chain(self.parents(node).iter().map(|&parent| (parent, node))).collect_vec();
            let Some(&(parent, child)) = edges.choose(&mut self.rng) else { break };
            let is_above = graph::reachable(nodes, [child], |node| self.parents(node));
            self.state.bring_forward(self.state.position[parent], |other| other != parent && is_above[other]);
            let orphans = self.children[parent].iter().copied().filter(|&other| is_above[other]);
            if !orphans.chain([parent]).collect_vec().into_iter().all(|changed| self.choose_parents(changed))
            {
                return false;
            }
            node = *self.waiting.choose(&mut self.rng).unwrap_or(&node);
        }
        true
    }
}
