//! The search for a good elimination order, which decides the sizes of the cliques: greedy trials first, and then
//! annealing. It counts steps and not time, so that every run finds the same.

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use super::annealing::anneal;
use super::min_fill::{INTRACTABLE_ENTRIES, InducedGraph};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// An order is worth one step for this many entries in its cliques: about a tenth of the time to use it.
const ENTRIES_PER_STEP: f64 = 150.0;
/// About a second.
const MOST_STEPS: f64 = 1e8;
/// An order with more entries is seldom brought within reach, so it gets only a brief search.
const OUT_OF_REACH: f64 = 1e13;
const BRIEF_STEPS: f64 = 4e6;
/// About ten milliseconds.
pub const SHORT_STEPS: f64 = 1e6;
/// After so many steps, an order that is going to fit has at most so many times the entries that there is room for.
const PROMISING: [(f64, f64); 2] = [(SHORT_STEPS, 2e4), (1e7, 200.0)];

/// Annealing takes over after this many greedy trials and steps. A run of fewer steps would gain little.
const GREEDY_TRIALS: usize = 5;
const GREEDY_STEPS: f64 = 2e5;
/// Annealing keeps a bit for each variable in each message, which is too much for a larger graph.
const MOST_ANNEALED: usize = 8192;

/// The steps that are worth spending to avoid work on this many entries.
pub fn worth(entries: f64) -> f64 {
    if entries > OUT_OF_REACH { BRIEF_STEPS } else { (entries / ENTRIES_PER_STEP).min(MOST_STEPS) }
}

/// An order for `eliminate` among factors over `scopes`, where node `n` has `states[n]` states. It may serve many
/// questions, but the costly ones search for their own, so this search is short.
pub fn searched_order(
    states: &[usize],
    scopes: impl IntoIterator<Item = impl AsRef<[NodeId]>>,
    eliminate: &[NodeId],
    progress: &Progress,
) -> Result<Vec<NodeId>, Cancelled> {
    OrderSearch::new(InducedGraph::new(states, scopes), &[eliminate], progress)?.finish(SHORT_STEPS, progress)
}

pub struct OrderSearch<'a> {
    /// With its simplicial vertices eliminated.
    start: InducedGraph,
    stages: &'a [&'a [NodeId]],
    best: InducedGraph,
    rng: Xoshiro256PlusPlus,
    trials: usize,
    steps: f64,
}

impl<'a> OrderSearch<'a> {
    /// Starts from the order of weighted min-fill. Every order takes `stages` one after another.
    pub fn new(
        mut start: InducedGraph,
        stages: &'a [&'a [NodeId]],
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        start.eliminate_simplicial(stages[0]);
        let (mut best, mut rng) = (start.clone(), Xoshiro256PlusPlus::seed_from_u64(0));
        best.eliminate_greedily(stages, 0, INTRACTABLE_ENTRIES, &mut rng, progress)?;
        let steps = (best.steps - start.steps) as f64;
        Ok(Self { start, stages, best, rng, trials: 1, steps })
    }

    /// In the cliques of the best order so far.
    pub fn entries(&self) -> f64 {
        self.best.entries.min(INTRACTABLE_ENTRIES)
    }

    pub fn order(&self) -> Vec<NodeId> {
        self.best.order(self.stages)
    }

    /// Searches for as long as its best order is worth, and for at most about `most_steps`.
    pub fn finish(mut self, most_steps: f64, progress: &Progress) -> Result<Vec<NodeId>, Cancelled> {
        self.search(most_steps, progress)?;
        Ok(self.order())
    }

    /// Searches a little, and says whether a full search could bring the messages within `room` entries.
    pub fn is_promising(&mut self, room: f64, progress: &Progress) -> Result<bool, Cancelled> {
        for (steps, excess) in PROMISING {
            self.search(steps, progress)?;
            if self.entries() > excess * room {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn search(&mut self, most_steps: f64, progress: &Progress) -> Result<(), Cancelled> {
        loop {
            let budget = match self.trials {
                // The second trial sweeps the nodes as they are listed, which may rescue a network of any size.
                1 if self.entries() > OUT_OF_REACH => f64::INFINITY,
                1 => worth(self.entries()),
                _ => worth(self.entries()).min(most_steps),
            };
            if self.steps >= budget {
                return Ok(());
            }
            self.try_another(budget, progress)?;
        }
    }

    /// Searches until it has taken this many steps in all.
    pub fn improve(&mut self, steps: f64, progress: &Progress) -> Result<(), Cancelled> {
        let budget = steps.min(MOST_STEPS);
        while self.steps < budget {
            self.try_another(budget, progress)?;
        }
        Ok(())
    }

    fn try_another(&mut self, budget: f64, progress: &Progress) -> Result<(), Cancelled> {
        let (mut graph, bound) = (self.start.clone(), self.entries());
        // Each run of annealing doubles the steps so far, as long as the budget allows.
        if let Some(order) = self.annealed(self.steps.min(budget - self.steps), progress)? {
            order.into_iter().for_each(|node| graph.eliminate(node));
        } else {
            graph.eliminate_greedily(self.stages, self.trials, bound, &mut self.rng, progress)?;
        }
        self.trials += 1;
        self.steps += (graph.steps - self.start.steps) as f64;
        if graph.entries < bound {
            self.best = graph;
        }
        Ok(())
    }

    /// The best order after this many `steps` of annealing. `None` if it is too early or they are too few, or if
    /// the order is in stages or out of all reach.
    fn annealed(&mut self, steps: f64, progress: &Progress) -> Result<Option<Vec<NodeId>>, Cancelled> {
        let is_staged = self.stages.iter().filter(|stage| !stage.is_empty()).count() > 1;
        let is_early = self.trials < GREEDY_TRIALS || steps < GREEDY_STEPS;
        if is_early || is_staged || self.entries() >= INTRACTABLE_ENTRIES {
            return Ok(None);
        }
        let nodes = self.order().into_iter().filter(|&node| self.start.remains(node)).collect_vec();
        if nodes.len() > MOST_ANNEALED {
            return Ok(None);
        }
        let sizes = nodes.iter().map(|&node| self.start.states(node)).collect_vec();
        let steps_per_move = (5 + nodes.len() / 128) as f64;
        let (cover, moves) = (self.start.clique_cover(&nodes), steps / steps_per_move);
        let places = anneal(&sizes, &cover, moves, &mut self.rng, progress)?;
        self.steps += steps;
        Ok(Some(places.into_iter().map(|place| nodes[place]).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn annealing_betters_the_greedy_orders_and_is_the_same_every_time() {
        let (mut rng, progress) = (seeded(2), &Progress::default());
        let states = (0..150).map(|_| rng.random_range(2..4)).collect_vec();
        let scopes = (0..110).map(|_| [(); 3].map(|()| rng.random_range(0..150))).collect_vec();
        let nodes = (0..150).collect_vec();
        let stages = [&nodes[..]];
        let [first, second] = [(); 2].map(|()| {
            let mut orders =
                OrderSearch::new(InducedGraph::new(&states, &scopes), &stages, progress).unwrap();
            orders.improve(GREEDY_STEPS, progress).unwrap();
            let greedy = orders.entries();
            orders.improve(3.0 * GREEDY_STEPS, progress).unwrap();
            assert!(orders.entries() < greedy);
            orders.order()
        });
        assert_eq!(first, second);
        assert_eq!(first.into_iter().sorted().collect_vec(), nodes);
    }
}
