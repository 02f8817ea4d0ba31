//! The Kalman filter and smoother, for a group of Gaussian nodes that edges connect.
//!
//! Their discrete parents are *switches*. A step is worked out for each combination of the switches' states, and the
//! density of its readings weighs that combination. Each combination of the static switches keeps a state of its own.
//! Those of the other switches must all leave the same state, as they do when the switch or the state is seen.

use itertools::Itertools;

use super::square_root::Normal;
use crate::infer::factor::{LogFactor, LogWeight};
use crate::infer::{Component, Mixture, Scatter};
use crate::model::{Findings, Network, NodeId};

/// The Gaussian nodes that one step hands to the next.
#[derive(Clone, Debug)]
pub enum State {
    /// For each combination of the static switches that is still possible.
    Exact(Vec<Option<Normal>>),
    /// It came to depend on a switch that was not seen.
    Lost(Growth),
}

#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub step: usize,
    pub switch: NodeId,
    pub hidden: NodeId,
}

/// A step under one combination of the switches.
struct Outcome {
    likelihood: LogWeight,
    /// The noises of the state that came in, that state, and the step's own nodes.
    joint: Normal,
    state: Normal,
}

pub struct Kalman {
    /// The state that comes in, and then the step's own nodes, parents first.
    pub nodes: Vec<NodeId>,
    pub incoming: usize,
    pub outgoing: Vec<NodeId>,
    /// The static ones come first, and have this many combinations.
    pub switches: Vec<NodeId>,
    static_combinations: usize,
    /// The rest is of the step that was last worked out.
    outcomes: Vec<Option<Outcome>>,
    incoming_noises: Vec<usize>,
}

impl Kalman {
    /// `switches` has the static ones, and then the others.
    pub fn new(
        network: &Network,
        [incoming, own, outgoing]: [Vec<NodeId>; 3],
        switches: [Vec<NodeId>; 2],
    ) -> Self {
        Self {
            incoming: incoming.len(),
            nodes: [incoming, own].concat(),
            outgoing,
            static_combinations: network.combinations(&switches[0]).count(),
            switches: switches.concat(),
            outcomes: Vec::new(),
            incoming_noises: Vec::new(),
        }
    }

    /// The bytes of its largest state, and of the outcomes of a step.
    pub fn bytes(&self, network: &Network) -> [f64; 2] {
        let normal = |variables: usize| 100.0 + 8.0 * (variables as f64 + 1.0).powi(2);
        let combinations = network.combinations(&self.switches).count() as f64;
        [
            self.static_combinations as f64 * normal(self.outgoing.len()),
            combinations * 2.0 * normal(self.nodes.len()),
        ]
    }

    /// The state before the first step.
    pub fn start(&self) -> State {
        State::Exact(vec![Some(Normal::default()); self.static_combinations])
    }

    pub fn has_reading(&self, findings: &Findings) -> bool {
        self.nodes.iter().any(|&node| findings.value(node).is_some())
    }

    /// Works out a step from the state `before`. Gives the likelihood of its readings over the switches, or `None` if a
    /// number overflowed.
    pub fn step(
        &mut self,
        network: &Network,
        before: &[Option<Normal>],
        findings: &Findings,
    ) -> Option<LogFactor> {
        let combinations = network.combinations(&self.switches);
        let each = combinations.count() / self.static_combinations;
        self.incoming_noises = before.iter().map(|state| state.as_ref().map_or(0, Normal::noises)).collect();
        self.outcomes.clear();
        for combination in 0..combinations.count() {
            let states = combinations.states(combination);
            let allows =
                |(&switch, &state)| findings.get(switch).is_none_or(|finding| finding.weight(state) > 0.0);
            let agrees = self.switches.iter().zip(&states).all(allows);
            let before = before[combination / each].as_ref().filter(|_| agrees);
            let outcome = before.map(|before| self.outcome(network, before, findings, &states));
            if outcome
                .as_ref()
                .is_some_and(|outcome| outcome.likelihood.log.is_nan() || !outcome.joint.is_finite())
            {
                return None;
            }
            self.outcomes.push(outcome.filter(|outcome| outcome.likelihood.is_possible()));
        }
        let likelihood =
            |outcome: &Option<Outcome>| outcome.as_ref().map_or(LogWeight::IMPOSSIBLE, |own| own.likelihood);
        Some(LogFactor::new(self.switches.clone(), &self.outcomes.iter().map(likelihood).collect_vec()))
    }

    fn outcome(&self, network: &Network, before: &Normal, findings: &Findings, states: &[usize]) -> Outcome {
        let (first, incoming, nodes) = (before.noises(), self.incoming, &self.nodes);
        let place = |node: NodeId| nodes.iter().position(|&other| other == node);
        let variable = |node: NodeId| first + place(node).expect("a node of the group");
        // A static node that is read again has no noise of its own any more, so the last noise is spare.
        let mut joint = before.extended(nodes.len() - incoming + 1);
        let noise = |node| {
            place(node).and_then(|at| at.checked_sub(incoming)).unwrap_or(nodes.len() - incoming) + first
        };
        let mut unread =
            nodes[..incoming].iter().copied().filter(|&node| findings.value(node).is_some()).collect_vec();
        let mut likelihood = LogWeight::default();
        let mut read = |joint: &mut Normal, unread: &mut Vec<NodeId>| {
            for (reading, value) in unread.drain(..).filter_map(|node| Some((node, findings.value(node)?))) {
                likelihood += joint.observe(variable(reading), noise(reading), value);
            }
        };
        for &node in &nodes[incoming..] {
            if let Some(value) = findings.value(node).filter(|_| findings.is_forced(node)) {
                joint.define(variable(node), value, noise(node), 0.0);
                continue;
            }
            let parents = &network.node(node).parents;
            // A child then takes the very number that was read, whatever the switches are.
            if unread.iter().any(|reading| parents.contains(reading)) {
                read(&mut joint, &mut unread);
            }
            let switched =
                parents.iter().filter_map(|parent| self.switches.iter().position(|switch| switch == parent));
            let row =
                switched.fold(0, |row, at| row * network.node(self.switches[at]).states.len() + states[at]);
            let normal = &network.node(node).normals().expect("a Gaussian node")[row];
            joint.define(variable(node), normal.intercept, noise(node), normal.variance);
            for (parent, &slope) in parents.iter().filter_map(|&parent| place(parent)).zip(&normal.slopes) {
                joint.add(variable(node), slope, first + parent);
            }
            unread.extend(findings.value(node).map(|_| node));
        }
        read(&mut joint, &mut unread);
        let state = joint.separate(self.outgoing.iter().map(|&node| variable(node)));
        Outcome { likelihood, joint, state }
    }

    /// Drops the outcomes that the discrete nodes rule out.
    pub fn retain(&mut self, is_possible: impl Iterator<Item = bool>) {
        for (outcome, is_possible) in self.outcomes.iter_mut().zip(is_possible) {
            outcome.take_if(|_| !is_possible);
        }
    }

    /// For each combination of the static switches, the `part` that its outcomes at `step` must share.
    fn shared(
        &self,
        network: &Network,
        step: usize,
        part: impl Fn(usize, &Outcome) -> Normal,
    ) -> Result<Vec<Option<Normal>>, Growth> {
        let each = self.outcomes.len() / self.static_combinations;
        let of_one = |own: usize| {
            let possible =
                (own * each..(own + 1) * each).filter_map(|at| Some((at, self.outcomes[at].as_ref()?)));
            let mut parts = possible.map(|(at, outcome)| (at, part(own, outcome), &outcome.state));
            let Some((first, shared, state)) = parts.next() else { return Ok(None) };
            let Some((other, _, other_state)) = parts.find(|(_, part, _)| *part != shared) else {
                return Ok(Some(shared));
            };
            let [first, other] = [first, other].map(|at| network.combinations(&self.switches).states(at));
            let switch = self.switches[first.iter().zip(other).take_while(|&(&a, b)| a == b).count()];
            let moments = |state: &Normal, at| (state.mean(at), state.covariance(at, at));
            let differs = (0..state.len()).find(|&at| moments(state, at) != moments(other_state, at));
            Err(Growth { step, switch, hidden: self.outgoing[differs.unwrap_or(0)] })
        };
        (0..self.static_combinations).map(of_one).collect()
    }

    /// The state that the last step, which was `step`, hands on.
    pub fn state(&self, network: &Network, step: usize) -> State {
        self.shared(network, step, |_, outcome| outcome.state.clone()).map_or_else(State::Lost, State::Exact)
    }

    /// Adds to the last step what later readings say of the noises of the state that it handed on.
    pub fn look_back(&mut self, noises: &[Option<Normal>]) {
        let each = self.outcomes.len() / self.static_combinations;
        for (outcomes, noises) in self.outcomes.chunks_mut(each.max(1)).zip(noises) {
            for outcome in outcomes.iter_mut().flatten() {
                outcome.joint = noises
                    .as_ref()
                    .map_or_else(|| outcome.joint.clone(), |noises| outcome.joint.given(noises));
            }
        }
    }

    /// What [`Self::look_back`] takes at the step before `step`.
    pub fn hindsight(&self, network: &Network, step: usize) -> Result<Vec<Option<Normal>>, Growth> {
        self.shared(network, step, |own, outcome| {
            outcome.joint.clone().separate(0..self.incoming_noises[own])
        })
    }

    /// Each possible combination of the switches, with its joint and the variable there of the first of `nodes`.
    fn joints(&self) -> impl Iterator<Item = (usize, &Normal, usize)> {
        let each = self.outcomes.len() / self.static_combinations;
        let outcomes = self.outcomes.iter().enumerate();
        outcomes.filter_map(move |(at, outcome)| {
            Some((at, &outcome.as_ref()?.joint, self.incoming_noises[at / each]))
        })
    }

    /// The belief in the node at `place` among `nodes`, given the posterior `weights` of the switches.
    pub fn mixture(&self, place: usize, weights: &[f64]) -> Mixture {
        Mixture::new(self.joints().map(|(combination, joint, first)| Component {
            weight: weights[combination],
            mean: joint.mean(first + place),
            variance: joint.covariance(first + place, first + place),
        }))
    }

    /// Adds the Gaussian parents of `node` and itself to the scatter of its row, for each combination of the switches.
    pub fn add_moments(&self, network: &Network, node: NodeId, weights: &[f64], scatters: &mut [Scatter]) {
        let parents = &network.node(node).parents;
        let family = parents
            .iter()
            .chain([&node])
            .filter_map(|node| self.nodes.iter().position(|other| other == node));
        let family = family.collect_vec();
        let switches = parents.iter().filter_map(|node| self.switches.iter().position(|other| other == node));
        for (combination, joint, first) in self.joints() {
            let states = network.combinations(&self.switches).states(combination);
            let row = network.rows(node).index(switches.clone().map(|at| states[at]));
            let means = family.iter().map(|place| joint.mean(first + place)).collect_vec();
            let covariance = |a: usize, b: usize| joint.covariance(first + family[a], first + family[b]);
            scatters[row].add_normal(&means, covariance, weights[combination]);
        }
    }
}
