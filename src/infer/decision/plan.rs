//! The result: what to choose at each decision, how often each case comes up, and what it is all worth.

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::maximise::{Maximiser, Posteriors, Solved, beats};
use super::stage::{Source, Stage};
use super::timeline::Timeline;
use crate::infer::error::InferError;
use crate::model::{Network, NodeId, Rule};
use crate::progress::Progress;

/// The best plan under some findings.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub expected_utility: f64,
    /// One for each open decision, in the order in which they are made.
    pub policies: Vec<Policy>,
    /// Whether the arrows left the order of some decisions to the file.
    pub is_order_assumed: bool,
    /// For every decision, fixed ones too, its choice in every row. [`Network::following`] takes them.
    pub rules: Vec<Rule>,
    utilities: FxHashMap<NodeId, Vec<Option<f64>>>,
    standings: Vec<Option<Standing>>,
    /// The expected utility with every payoff made positive, which rounding errors are in proportion to.
    size: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub decision: NodeId,
    /// What it knows that can matter, oldest first. That leaves out the findings, and any earlier choice that
    /// follows from the rest.
    pub given: Vec<NodeId>,
    /// Those that can happen when the plan is followed, in order.
    pub rows: Vec<PolicyRow>,
    /// For each option, the expected utility of following the plan to here, taking that option whatever has been
    /// seen, and choosing well afterwards. `None` for one that is ruled out.
    pub utilities: Vec<Option<f64>>,
    /// The first of the highest of those.
    pub best: usize,
    /// The expected sum of the payoffs that the rows leave out, since this decision cannot affect them.
    pub elsewhere: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PolicyRow {
    /// A combination of the states of [`Policy::given`].
    pub row: usize,
    pub probability: f64,
    pub choice: usize,
    /// For each option, the expected sum of the payoffs at stake, if later choices are made well.
    pub utilities: Vec<Option<f64>>,
}

/// What the graph says of seeing a node before the first open decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It may change a choice.
    Telling,
    /// Each decision that it could inform has seen it by then.
    Seen,
    /// It is d-separated from the payoffs at stake in every decision, given what that decision knows.
    Separated,
}

impl Plan {
    pub(super) fn new(
        engine: &mut impl Posteriors,
        timeline: &Timeline,
        stages: &[Stage],
        mut maximiser: Maximiser,
        progress: &Progress,
    ) -> Result<Option<Self>, InferError> {
        let network = timeline.network;
        let (mut rules, mut solved) = (Vec::new(), Vec::new());
        for stage in stages {
            progress.check()?;
            let own = maximiser.take(engine, stage, &rows_in_context(timeline, stage, &rules))?;
            rules.push(Rule {
                decision: stage.decision,
                given: stage.given.clone(),
                choices: own.choices.clone(),
            });
            solved.push(own);
        }
        drop(maximiser);
        rules.extend(timeline.fixed());
        engine.follow(&rules);

        let groups = network.utilities().map(|utility| network.node(utility).parents.clone());
        let groups = groups.chain(stages.iter().map(|stage| stage.given.clone())).collect_vec();
        let Some(joints) = engine.joints(&timeline.findings, &groups, progress)? else { return Ok(None) };
        let mut chances = joints.into_iter();
        let (mut worth, mut size) = (vec![0.0; network.nodes().len()], 0.0);
        for utility in network.utilities() {
            for (payoff, p) in network.node(utility).payoffs().unwrap_or_default().iter().zip(&mut chances) {
                worth[utility] += p * payoff;
                size += p * payoff.abs();
            }
        }
        let mut policies = Vec::new();
        for (stage, solved, elsewhere) in izip!(stages, &solved, worth_elsewhere(network, stages, &worth)) {
            policies.push(Policy::new(timeline, stage, solved, &mut chances, elsewhere));
        }

        let expected_utility = worth.iter().sum();
        let mut utilities: FxHashMap<_, _> =
            network.utilities().map(|node| (node, vec![Some(worth[node])])).collect();
        utilities.extend(policies.iter().map(|policy| (policy.decision, policy.utilities.clone())));
        for Rule { decision, choices, .. } in &rules[stages.len()..] {
            let of = |option| (option == choices[0]).then_some(expected_utility);
            utilities.insert(*decision, (0..timeline.states(*decision)).map(of).collect());
        }
        let (is_order_assumed, standings) = (timeline.is_order_assumed, standings(timeline, stages));
        Ok(Some(Self { expected_utility, policies, is_order_assumed, rules, utilities, standings, size }))
    }

    /// For a decision, [`Policy::utilities`], where a fixed one has only its choice. For a utility, its mean.
    pub fn utilities(&self, node: NodeId) -> Option<&[Option<f64>]> {
        self.utilities.get(&node).map(Vec::as_slice)
    }

    /// `None` unless `node` is a discrete chance node that is unobserved and waits for no open decision.
    pub fn standing(&self, node: NodeId) -> Option<Standing> {
        self.standings[node]
    }

    /// By how much this plan beats `other`. It is 0 if they tie.
    pub fn gain_over(&self, other: &Self) -> f64 {
        let (own, others) = (self.expected_utility, other.expected_utility);
        if beats(own, others, self.size.max(other.size)) { own - others } else { 0.0 }
    }
}

impl Policy {
    /// `solved` has each row of `given`, and `chances` begins with their probabilities.
    fn new(
        timeline: &Timeline,
        stage: &Stage,
        solved: &Solved,
        chances: impl Iterator<Item = f64>,
        elsewhere: f64,
    ) -> Self {
        let allowed = timeline.allowed(stage.decision);
        let unless_barred = |utilities: &[f64], offset: f64| {
            utilities
                .iter()
                .zip(&allowed)
                .map(|(utility, allowed)| allowed.then_some(utility + offset))
                .collect()
        };
        let (mut means, mut sizes, mut kept) =
            (vec![0.0; allowed.len()], vec![0.0; allowed.len()], Vec::new());
        let rows = izip!(solved.utilities.chunks(allowed.len()), &solved.choices, chances).enumerate();
        for (row, (utilities, &choice, probability)) in rows.filter(|&(_, (.., p))| p > 0.0) {
            for (option, utility) in utilities.iter().enumerate() {
                means[option] += probability * utility;
                sizes[option] += probability * utility.abs();
            }
            kept.push(PolicyRow { row, probability, choice, utilities: unless_barred(utilities, 0.0) });
        }
        let better = |best: usize, next: usize| {
            if beats(means[next], means[best], sizes[next].max(sizes[best])) { next } else { best }
        };
        let best = match &kept[..] {
            [only] => only.choice,
            _ => allowed.iter().positions(|&allowed| allowed).reduce(better).expect("some option is allowed"),
        };
        let (decision, given) = (stage.decision, stage.given.clone());
        Self { decision, given, rows: kept, utilities: unless_barred(&means, elsewhere), best, elsewhere }
    }

    /// The option that it takes whatever is seen, if there is one.
    pub fn only_choice(&self) -> Option<usize> {
        self.rows.iter().map(|row| row.choice).all_equal_value().ok()
    }

    /// The nodes that the choice turns on although they are not the decision's parents.
    pub fn remembered(&self, network: &Network) -> Vec<NodeId> {
        let combinations = network.combinations(&self.given);
        let is_parent = |node: &NodeId| network.node(self.decision).parents.contains(node);
        let mut is_used = vec![true; self.given.len()];
        for at in self.given.iter().positions(|node| !is_parent(node)) {
            is_used[at] = false;
            let mut choices = FxHashMap::default();
            let differs = self.rows.iter().any(|row| {
                let states = combinations.states(row.row).into_iter().zip(&is_used);
                let rest =
                    combinations.index(states.map(|(state, &is_used)| if is_used { state } else { 0 }));
                *choices.entry(rest).or_insert(row.choice) != row.choice
            });
            is_used[at] = differs;
        }
        self.given
            .iter()
            .zip(is_used)
            .filter(|&(node, used)| used && !is_parent(node))
            .map(|(&node, _)| node)
            .collect()
    }
}

/// For each row of a stage's `given`, the row of its context that the `earlier` rules lead to.
fn rows_in_context(timeline: &Timeline, stage: &Stage, earlier: &[Rule]) -> Vec<usize> {
    let network = timeline.network;
    let (given, context) = (network.combinations(&stage.given), network.combinations(&stage.context));
    let settled = stage.context.iter().filter(|node| !stage.given.contains(node)).collect_vec();
    let mut states = FxHashMap::default();
    let place = |row| {
        states.extend(stage.given.iter().copied().zip(given.states(row)));
        for &&decision in &settled {
            states
                .insert(decision, earlier[timeline.known_at[decision]].choice(network, |node| states[&node]));
        }
        context.index(stage.context.iter().map(|node| states[node]))
    };
    (0..given.count()).map(place).collect()
}

/// For each stage, the `worth` of the utilities that are not at stake in it. It is summed and never subtracted,
/// so that a vast payoff leaves the others their digits.
fn worth_elsewhere(network: &Network, stages: &[Stage], worth: &[f64]) -> Vec<f64> {
    let mut at_stake = vec![0.0; stages.len()];
    let of = |source, at_stake: &[f64]| match source {
        Source::Utility(node) => worth[node],
        Source::Stage(number) => at_stake[number],
    };
    let (mut unclaimed, mut is_root) = (worth.to_vec(), vec![true; stages.len()]);
    for stage in stages.iter().rev() {
        for term in &stage.terms {
            at_stake[stage.number] += of(term.source, &at_stake);
            match term.source {
                Source::Utility(node) => unclaimed[node] = 0.0,
                Source::Stage(number) => is_root[number] = false,
            }
        }
    }
    let mut elsewhere = vec![0.0; stages.len()];
    // Each stage among `sources` gets what lies outside them all, with those before it and those after it.
    let share = |elsewhere: &mut [f64], sources: Vec<Source>, outside: f64| {
        for (order, mut sum) in
            [(sources.iter().collect_vec(), outside), (sources.iter().rev().collect(), 0.0)]
        {
            for &source in order {
                if let Source::Stage(number) = source {
                    elsewhere[number] += sum;
                }
                sum += of(source, &at_stake);
            }
        }
    };
    let roots = is_root.iter().positions(|&is_root| is_root).map(Source::Stage).collect();
    share(&mut elsewhere, roots, network.utilities().map(|node| unclaimed[node]).sum());
    for stage in stages {
        let outside = elsewhere[stage.number];
        share(&mut elsewhere, stage.terms.iter().map(|term| term.source).collect(), outside);
    }
    elsewhere
}

fn standings(timeline: &Timeline, stages: &[Stage]) -> Vec<Option<Standing>> {
    let network = timeline.network;
    let mut standings = vec![Standing::Separated; network.nodes().len()];
    for node in network.ids().filter(|&node| timeline.known_at[node] == 0) {
        standings[node] = Standing::Seen;
    }
    for stage in stages {
        // An earlier stage knows less, so there is no need to go on from a node that it reached.
        let mut waiting = stage.hidden.clone();
        while let Some(node) = waiting.pop() {
            if timeline.known_at[node] > stage.number && standings[node] != Standing::Telling {
                standings[node] = Standing::Telling;
                waiting.extend(timeline.chance_children(node));
            }
        }
        for &node in &stage.context {
            if standings[node] == Standing::Separated {
                standings[node] = Standing::Seen;
            }
        }
    }
    let can_be_seen = |node: NodeId| {
        network.node(node).has_table()
            && !timeline.findings.is_settled(node)
            && timeline.waits_for[node].is_none()
    };
    network.ids().map(|node| can_be_seen(node).then_some(standings[node])).collect()
}
