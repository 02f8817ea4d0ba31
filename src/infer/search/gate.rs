//! A noisy-MAX gate as a cost that needs no table.
//!
//! The gate is at some level if no effect passes that level and at least one reaches it. The first is a product over
//! the causes, and the second is one running chance, so two numbers for each level stand for the states so far.
//! Nothing is summed out or approximated: once every variable has a state, they give the entry of the gate's table.
//!
//! Before that they give a bound. Each variable's own cost is shared among its gates, and each gate counts on the
//! states that suit it best at those prices, whatever the other gates would choose.

use itertools::Itertools;
use smallvec::SmallVec;

use super::table::{CostTable, IMPOSSIBLE, Scope, lesser};
use crate::infer::junction_tree::FactorGraph;
use crate::model::NodeId;

/// A longer Pareto front is merged into a shorter one, which weakens the bound.
const LONGEST_FRONT: usize = 16;
/// A gate with no leak gains without bound from its first cause, but is given no larger a share than for this.
const MOST_GAIN: f64 = 10.0;
/// Gates that gain nothing from a variable share its cost evenly.
const LEAST_GAIN: f64 = 1e-3;

/// What some causes do about one level.
#[derive(Clone, Copy)]
struct Effect {
    /// That of their not passing it.
    cost: f64,
    /// That one of them then reaches it.
    chance: f64,
}

impl Effect {
    const NONE: Self = Self { cost: 0.0, chance: 0.0 };
    const RULED_OUT: Self = Self { cost: IMPOSSIBLE, chance: 0.0 };

    fn new(distribution: &[f64], level: usize) -> Self {
        let within: f64 = distribution[..=level].iter().sum();
        if within == 0.0 {
            return Self::RULED_OUT;
        }
        Self { cost: -within.ln(), chance: distribution[level] / within }
    }

    fn and(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, chance: self.chance + (1.0 - self.chance) * other.chance }
    }

    /// The cost of being at the level, if there is no other cause.
    fn total(self) -> f64 {
        if self.chance == 1.0 { self.cost } else { self.cost - self.chance.ln() }
    }
}

/// One for each level that the gate may be at.
type Effects = SmallVec<[Effect; 2]>;

fn combined(a: &Effects, b: &Effects) -> Effects {
    a.iter().zip(b).map(|(a, &b)| a.and(b)).collect()
}

fn least_total(effects: &Effects) -> f64 {
    effects.iter().map(|effect| effect.total()).fold(IMPOSSIBLE, lesser)
}

/// A cause, or the gate's own node, whose every state rules out all levels but one.
#[derive(Clone)]
struct Input {
    variable: NodeId,
    /// For each state.
    effects: Vec<Effects>,
    /// For each level, the best that the inputs after this one can do, by rising cost.
    fronts: Vec<Vec<Effect>>,
    /// For each state, on the search's present path: the effects up to here, and the bound that they give.
    path: Vec<(Effects, f64)>,
}

#[derive(Clone)]
pub struct CostGate {
    /// With the effects of the inputs that have only one state.
    leak: Effects,
    inputs: Vec<Input>,
    /// The bound before any input has a state.
    least: f64,
    /// An unobserved leaf costs little at its likeliest level, so its bound would not repay the work. It counts as 0
    /// until its last variable has a state.
    pub is_bounded: bool,
}

impl CostGate {
    /// The gate of `node`, over the pruned domains.
    pub fn new(graph: &FactorGraph, node: NodeId) -> Self {
        let own = graph.network.node(node);
        let gate = own.gate().expect("it is a gate");
        let states = |node| graph.domains.of(node).iter().map(|&state| state as usize);
        let levels = states(node).map(|state| gate.level_of(state)).collect_vec();
        let effects = |of: &[f64]| levels.iter().map(|&level| Effect::new(of, level)).collect();
        let is_bounded = graph.findings.get(node).is_some() || !graph.network.children(node).is_empty();
        let mut whole = Self { leak: effects(&gate.leak), inputs: Vec::new(), least: 0.0, is_bounded };
        for (at, &cause) in own.parents.iter().enumerate() {
            whole.add_input(cause, states(cause).map(|state| effects(gate.effect(at, state))).collect());
        }
        let only = |&level: &usize| {
            levels
                .iter()
                .map(|&other| if other == level { Effect::NONE } else { Effect::RULED_OUT })
                .collect()
        };
        whole.add_input(node, levels.iter().map(only).collect());
        whole
    }

    fn add_input(&mut self, variable: NodeId, effects: Vec<Effects>) {
        if let [only] = &effects[..] {
            self.leak = combined(&self.leak, only);
        } else {
            self.inputs.push(Input { variable, effects, fronts: Vec::new(), path: Vec::new() });
        }
    }

    /// The same costs as a constant and a table for each cause, if the gate is seen absent.
    pub fn tables(&self) -> Option<Vec<CostTable>> {
        let [Effect { cost, chance: 1.0 }] = self.leak[..] else { return None };
        let table = |input: &Input| CostTable {
            scope: Scope::from_slice(&[(input.variable, input.effects.len())]),
            costs: input.effects.iter().map(|effects| effects[0].cost).collect(),
        };
        Some(self.inputs.iter().map(table).chain([CostTable::filled(Scope::new(), cost)]).collect())
    }

    pub fn variables(&self) -> impl Iterator<Item = NodeId> {
        self.inputs.iter().map(|input| input.variable)
    }

    fn place(&self, variable: NodeId) -> usize {
        self.variables().position(|other| other == variable).expect("the gate has the variable")
    }

    /// Keeps only the `kept` states of `variable`. One with a single state is no longer among the variables.
    pub fn restrict(&mut self, variable: NodeId, kept: &[usize]) {
        let effects = self.inputs.remove(self.place(variable)).effects;
        self.add_input(variable, kept.iter().map(|&state| effects[state].clone()).collect());
    }

    /// By how much `variable` alone can lower the cost. It is always above 0.
    pub fn gain(&self, variable: NodeId) -> f64 {
        let effects = self.inputs[self.place(variable)].effects.iter();
        let best = effects.map(|own| least_total(&combined(&self.leak, own))).fold(IMPOSSIBLE, lesser);
        (lesser(least_total(&self.leak), best + MOST_GAIN) - best).max(LEAST_GAIN)
    }

    /// Takes on a `share` of the `costs` of the states of `variable`.
    pub fn charge(&mut self, variable: NodeId, costs: &[f64], share: f64) {
        let place = self.place(variable);
        for (effects, cost) in self.inputs[place].effects.iter_mut().zip(costs) {
            effects.iter_mut().for_each(|effect| effect.cost += share * cost);
        }
    }

    /// Readies the gate for a search that gives states by rising `depth`. Gives a cost that no solution is below, and
    /// from which its costs count from now on.
    pub fn prepare(&mut self, depths: &[usize]) -> f64 {
        self.inputs.sort_by_key(|input| depths[input.variable]);
        if !self.is_bounded && !self.inputs.is_empty() {
            return 0.0;
        }
        let mut fronts = vec![vec![Effect::NONE]; self.leak.len()];
        for input in self.inputs.iter_mut().rev() {
            let longer = |(level, front): (usize, &Vec<Effect>)| {
                let pairs = input.effects.iter().cartesian_product(front);
                pareto_front(pairs.map(|(own, &later)| own[level].and(later)))
            };
            let earlier = fronts.iter().enumerate().map(longer).collect();
            input.fronts = std::mem::replace(&mut fronts, earlier);
            input.path = vec![(self.leak.clone(), 0.0); input.effects.len()];
        }
        self.least = bound(&self.leak, &fronts);
        self.least
    }

    pub fn cost(&self, states: &[usize]) -> f64 {
        least_total(&self.effects_before(self.inputs.len(), states)) - self.least
    }

    fn effects_before(&self, place: usize, states: &[usize]) -> Effects {
        let mut all = self.leak.clone();
        for input in &self.inputs[..place] {
            all.iter_mut()
                .zip(&input.effects[states[input.variable]])
                .for_each(|(all, &own)| *all = all.and(own));
        }
        all
    }

    /// The variables that can raise its bound, each with its place.
    pub fn telling_variables(&self) -> impl Iterator<Item = (usize, NodeId)> {
        self.variables().enumerate().filter(|&(place, _)| self.is_bounded || place + 1 == self.inputs.len())
    }

    /// Adds to `costs` how much each state of the variable at `place` raises the bound. The variables before it have
    /// `states`, and have each been through this since those before them last changed.
    pub fn add_rises(&mut self, place: usize, states: &[usize], costs: &mut [f64]) {
        if !self.is_bounded {
            let so_far = self.effects_before(place, states);
            for (own, cost) in self.inputs[place].effects.iter().zip(costs) {
                *cost += least_total(&combined(&so_far, own));
            }
            return;
        }
        let (earlier, later) = self.inputs.split_at_mut(place);
        let (so_far, before) = earlier.last().map_or((&self.leak, self.least), |last| {
            let (effects, bound) = &last.path[states[last.variable]];
            (effects, *bound)
        });
        let Input { effects, fronts, path, .. } = &mut later[0];
        for ((own, (reached, after)), cost) in effects.iter().zip(path).zip(costs) {
            for ((reached, so_far), &own) in reached.iter_mut().zip(so_far).zip(own) {
                *reached = so_far.and(own);
            }
            *after = bound(reached, fronts);
            *cost += *after - before;
        }
    }
}

/// The least cost that the effects `so_far` can come to.
fn bound(so_far: &[Effect], fronts: &[Vec<Effect>]) -> f64 {
    let mut least = IMPOSSIBLE;
    for (so_far, front) in so_far.iter().zip(fronts) {
        for &later in front {
            if so_far.cost + later.cost >= least {
                break;
            }
            least = lesser(least, so_far.and(later).total());
        }
    }
    least
}

/// Leaves out each effect that another matches both where the level is already reached and where it is not. The
/// probability is linear in the chance of that, so it is matched in between too.
fn pareto_front(effects: impl Iterator<Item = Effect>) -> Vec<Effect> {
    let mut front = Vec::<Effect>::new();
    for effect in effects.sorted_by(|a, b| a.cost.total_cmp(&b.cost).then(b.chance.total_cmp(&a.chance))) {
        if front.last().is_none_or(|last| effect.total() < last.total()) {
            front.push(effect);
        }
    }
    let merged = |run: &[Effect]| Effect { cost: run[0].cost, chance: run[run.len() - 1].chance };
    front.chunks(front.len().div_ceil(LONGEST_FRONT)).map(merged).collect()
}
