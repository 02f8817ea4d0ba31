//! The query's answer, and what it would be with each finding withdrawn in turn. These open the Drivers view and
//! the `explain` subcommand, to which other analyses add sections.

use std::num::NonZeroUsize;

use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::beliefs::likeliest_state;
use super::conditioning::{Conditioned, TargetState, possible, supposing};
use super::declaration::{
    Agenda, Analysis, Answer, Arguments, CommandLine, Computation, Inputs, Printout, Selection, ViewCommand,
};
use super::numbers::Moments;
use super::wording::{Wording, by_node, by_state, third_of_panel};
use crate::infer::factor::{normalise_logs, offsets};
use crate::infer::{Engine, InferError};
use crate::model::independence::{connected, is_known};
use crate::model::{Findings, Network, NodeId};
use crate::report::{Link, Report};
use crate::text::number::{exact, percents_apart};
use crate::text::{Rich, Role, names};
use crate::usage::usage;

/// A likelihood below this share of its largest is too small to divide by.
const SMALLEST_DIVISOR: f64 = 1e-100;
const MOST_BLANKET_ROWS: usize = 1 << 13;
/// A propagation that gives the posteriors of Markov blankets costs about this many that give the query's alone.
const WIDER_COST: usize = 8;
/// The multiplications past which such a propagation is given up.
const MOST_WIDER_PRODUCTS: f64 = 2e8;
const NO_NODE: &str = "name the node to explain, as in: bayescope explain burglary Burglary";

pub const ANALYSIS: Analysis = Analysis {
    view: "Drivers",
    question: "What is behind this answer?",
    about_query: true,
    agenda,
    commands: &[ViewCommand::show("why.drivers", "y", "Show what drives the query's answer")
        .words("why explain evidence impact explaining away")],
    command_line: CommandLine::subcommand::<ExplainArgs>("explain", 3),
};

fn agenda(selection: &Selection) -> Agenda {
    let Some(target) = selection.target else { return Agenda::default() };
    if selection.network.node(target.node).normals().is_some() {
        return Agenda::of([Computation::new("withdrawals", target.node, shifts)]);
    }
    let answer = Computation::new("answer", target, |engine, target| {
        Ok(TargetPosterior { target, posterior: engine.posterior(target.node)? })
    });
    let agenda = Agenda::of([answer.into_headline(), Computation::new("withdrawals", target, withdraw_each)]);
    if !selection.findings.is_empty() {
        return agenda;
    }
    agenda.advising(format!("Select a node, and {} observes it.", (selection.key)("evidence.cycle")))
}

/// What drives a node's posterior, and what would be best to observe next
#[derive(clap::Args)]
struct ExplainArgs {
    /// The node whose posterior to explain; by default, the query of the scenario
    node: Option<String>,
    /// The state whose probability to follow; by default true, yes or the like, or else the likeliest
    #[arg(long)]
    state: Option<String>,
    /// How many rows each list shows; JSON has every finding and node regardless
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
}

impl Arguments for ExplainArgs {
    fn nodes(&self) -> Vec<String> {
        Vec::from_iter(self.node.clone())
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
        let node = inputs.query.ok_or_else(|| usage(NO_NODE))?;
        let variable = inputs.network.node(node);
        if variable.normals().is_some() {
            if self.state.is_some() {
                let name = names::quoted(&variable.name);
                return Err(usage(format!(
                    "{name} is Gaussian and has no states; `query --between` gives the chance of a range"
                )));
            }
            return Ok(Printout::new(vec![Box::new(shifts(engine, node)?)], self.top.get()));
        }
        let state = self.state.as_ref().map(|state| variable.state(state)).transpose().map_err(usage)?;
        let posterior = engine.posterior(node)?;
        let state = state.or(names::affirmative(&variable.states)).unwrap_or(likeliest_state(&posterior));
        let target = TargetState { node, state };
        let withdrawals = withdraw_each(engine, target)?;
        let answer = TargetPosterior { target, posterior };
        Ok(Printout {
            explained: Some(target),
            first_keys: &["node", "state", "posterior", "entropy", "information"],
            ..Printout::new(vec![Box::new(answer), Box::new(withdrawals)], self.top.get())
        })
    }
}

/// The answer that is being explained.
struct TargetPosterior {
    target: TargetState,
    posterior: Vec<f64>,
}

impl Answer for TargetPosterior {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, TargetState { node, state }) = (Report::default(), self.target);
        report.say(wording.belief(wording.assignment(node, state), self.posterior[state]));
        report
    }

    fn json(&self, network: &Network) -> Value {
        let TargetState { node, state } = self.target;
        json!({
            "node": network.node(node).name,
            "state": network.node(node).states[state],
            "posterior": by_state(network, node, &self.posterior),
        })
    }
}

#[derive(Debug, PartialEq)]
pub struct Withdrawal {
    /// The node whose finding is withdrawn.
    pub node: NodeId,
    /// `None` if the other findings are impossible without it, as they can be without an intervention.
    pub posterior: Option<Vec<f64>>,
}

pub struct Withdrawals {
    pub target: TargetState,
    /// The posterior of the target's node under all the findings.
    pub now: Vec<f64>,
    /// One for each finding, the one that moves the target most first.
    pub without: Vec<Withdrawal>,
}

pub fn withdraw_each(engine: &mut Conditioned, target: TargetState) -> Result<Withdrawals, InferError> {
    let Conditioned { network, findings, .. } = *engine;
    let query = target.node;
    let now = engine.posterior(query)?;
    let (mut pending, idle) = telling_and_idle(network, findings, query);
    let mut without =
        idle.into_iter().map(|node| Withdrawal { node, posterior: Some(now.clone()) }).collect_vec();

    let relevant = findings.relevant(network, &[query]);
    let divisors = pending.iter().filter(|&&node| node != query);
    let divisors = divisors.filter_map(|&node| Divisor::new(network, findings, &relevant, node));
    let (widening, plain): (Vec<_>, Vec<_>) = divisors.partition(|divisor| divisor.widens);
    for (divisors, propagations) in [(plain, now.len()), (widening, WIDER_COST * now.len())] {
        if divisors.len() > propagations
            && let Some(found) = divide_out(engine, query, &now, &divisors)?
        {
            pending.retain(|node| divisors.binary_search_by_key(node, |divisor| divisor.node).is_err());
            without.extend(found);
        }
    }
    let asked = ask_without_each(engine, &pending, |engine| engine.posterior(query))?;
    without.extend(asked.into_iter().map(|(node, posterior)| Withdrawal { node, posterior }));
    let shift = |withdrawal: &Withdrawal| {
        withdrawal.posterior.as_ref().map_or(1.0, |p| (p[target.state] - now[target.state]).abs())
    };
    without.sort_by(|a, b| shift(b).total_cmp(&shift(a)).then(a.node.cmp(&b.node)));
    Ok(Withdrawals { target, now, without })
}

/// The nodes whose findings can matter to `query`, and those whose findings cannot.
fn telling_and_idle(network: &Network, findings: &Findings, query: NodeId) -> (Vec<NodeId>, Vec<NodeId>) {
    let (connected, settled) = (connected(network, findings, &[query]), is_known(network, findings, query));
    // Withdrawing an intervention restores edges, so the present graph cannot rule out that it matters.
    findings
        .nodes()
        .partition(|&node| node == query || findings.is_forced(node) || connected[node] && !settled)
}

/// Each of `nodes` with the answer when its finding is withdrawn, unless the others are then impossible.
fn ask_without_each<T>(
    engine: &mut Conditioned,
    nodes: &[NodeId],
    ask: impl Fn(&mut Conditioned) -> Result<T, InferError>,
) -> Result<Vec<(NodeId, Option<T>)>, InferError> {
    let mut answers = Vec::new();
    for (round, &node) in nodes.iter().enumerate() {
        engine.progress.round(round, nodes.len());
        let mut others = engine.findings.clone();
        others.clear(node);
        answers.push(match ask(&mut engine.given(&others)) {
            Err(InferError::Impossible { .. }) => (node, None),
            answer => (node, Some(answer?)),
        });
    }
    Ok(answers)
}

/// A finding that amounts to a likelihood with no zeros, so that it can be divided out again.
struct Divisor {
    node: NodeId,
    /// What the likelihood is over: the node itself, or else its Markov blanket.
    scope: Vec<NodeId>,
    likelihoods: Vec<f64>,
    /// Whether the scope spans several families, so that asking for its posterior widens the junction tree.
    widens: bool,
}

impl Divisor {
    fn new(network: &Network, findings: &Findings, relevant: &[bool], node: NodeId) -> Option<Self> {
        let finding =
            findings.get(node).filter(|finding| finding.forced.is_none() && finding.reading.is_none())?;
        let weights = finding.likelihood(network.node(node).states.len());
        if let Some(likelihoods) = shares_of_largest(&weights) {
            return Some(Self { node, scope: vec![node], likelihoods, widens: false });
        }
        let acted_on = |&child: &NodeId| relevant[child] && !findings.is_forced(child);
        let children = network.children(node).iter().copied().filter(acted_on).collect_vec();
        let tables = [&children[..], &[node]].concat();
        let mut scope = network.with_parents(tables.iter().copied());
        scope.retain(|&member| member != node && findings.state(member).is_none());
        let (rows, widens) = (network.combinations(&scope), !children.is_empty());
        if tables.iter().any(|&table| !network.node(table).has_table() || network.node(table).is_wide())
            || children.iter().any(|child| network.with_zero_rows().contains(child))
            || (widens && rows.count() > MOST_BLANKET_ROWS)
        {
            return None;
        }
        let mut logs = vec![0.0; rows.count() * weights.len()];
        let members = [&scope[..], &[node]].concat();
        for &table in &tables {
            let family = [&network.node(table).parents[..], &[table]].concat();
            let settled = |&member: &NodeId| findings.state(member).filter(|_| member != node).unwrap_or(0);
            let start = network.combinations(&family).index(family.iter().map(settled));
            let entries = network.node(table).table()[start..].iter().map(|p| p.ln()).collect_vec();
            for (log, [offset]) in logs.iter_mut().zip(offsets(network, &members, [&family])) {
                *log += entries[offset];
            }
        }
        // P(finding | blanket). A blanket that cannot happen without the finding has no posterior to divide.
        let likelihood = |conditional: &mut [f64]| match normalise_logs(conditional) {
            f64::NEG_INFINITY => weights.iter().sum(),
            _ => conditional.iter().zip(&weights).map(|(p, weight)| p * weight).sum(),
        };
        let likelihoods = shares_of_largest(&logs.chunks_mut(weights.len()).map(likelihood).collect_vec())?;
        Some(Self { node, scope, likelihoods, widens })
    }
}

/// `None` if one is too small to divide by.
fn shares_of_largest(likelihoods: &[f64]) -> Option<Vec<f64>> {
    let largest = likelihoods.iter().copied().fold(0.0, f64::max);
    let share = |likelihood: &f64| Some(likelihood / largest).filter(|&share| share > SMALLEST_DIVISOR);
    likelihoods.iter().map(share).collect()
}

/// Withdraws any number of findings in one propagation for each state q of the query, since
/// P(q, others) = P(q, findings) × E[1 / likelihood | q, findings]. `None` if they widen the tree too much.
fn divide_out(
    engine: &mut Conditioned,
    query: NodeId,
    now: &[f64],
    divisors: &[Divisor],
) -> Result<Option<Vec<Withdrawal>>, InferError> {
    let Conditioned { findings, progress, .. } = *engine;
    let scopes = divisors.iter().map(|divisor| divisor.scope.clone()).collect_vec();
    let mut weights = vec![vec![0.0; now.len()]; divisors.len()];
    for (state, p) in possible(now) {
        progress.round(state, now.len());
        let ask =
            |exact: &mut Engine| exact.joints(&supposing(findings, [(query, state)]), &scopes, progress);
        let widens = divisors.iter().any(|divisor| divisor.widens);
        let joints =
            if widens { engine.exact.quickly(MOST_WIDER_PRODUCTS, ask)? } else { Some(ask(engine.exact)?) };
        let Some(joints) = joints else { return Ok(None) };
        for (divisor, joint, weights) in izip!(divisors, joints.tables, &mut weights) {
            weights[state] = p * joint.iter().zip(&divisor.likelihoods).map(|(p, by)| p / by).sum::<f64>();
        }
    }
    let normalised = |(divisor, weights): (&Divisor, Vec<f64>)| {
        let total: f64 = weights.iter().sum();
        Withdrawal {
            node: divisor.node,
            posterior: Some(weights.iter().map(|weight| weight / total).collect()),
        }
    };
    Ok(Some(divisors.iter().zip(weights).map(normalised).collect()))
}

impl Answer for Withdrawals {
    fn report(&self, wording: &Wording) -> Report {
        let state = self.target.state;
        let listed = &self.without[..wording.shown(self.without.len())];
        let answers = listed.iter().filter_map(|without| Some(without.posterior.as_ref()?[state]));
        let now = self.now[state];
        let shown = percents_apart(&answers.chain([now]).collect_vec(), wording.digits - 1);
        let outcome = |p: f64| {
            if is_same(p, now) {
                return format!("it stays at {}", shown(now));
            }
            format!("{} {} to {}", shown(now), if p > now { "rises" } else { "falls" }, shown(p))
        };
        list(
            wording,
            self.without.iter().map(|one| (one.node, one.posterior.as_ref().map(|p| outcome(p[state])))),
        )
    }

    fn json(&self, network: &Network) -> Value {
        let without = self.without.iter().map(|Withdrawal { node, posterior }| {
            (*node, posterior.as_ref().map(|p| by_state(network, self.target.node, p)))
        });
        json!({"without": by_node(network, without)})
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        third_of_panel(height)
    }
}

/// The withdrawals for a Gaussian query, which move its mean and its deviation.
struct Shifts {
    query: NodeId,
    now: Moments,
    /// As in [`Withdrawals`].
    without: Vec<(NodeId, Option<Moments>)>,
}

fn shifts(engine: &mut Conditioned, query: NodeId) -> Result<Shifts, InferError> {
    let moments = |engine: &mut Conditioned| {
        Ok(Moments::of(engine.network, &engine.beliefs(&[query])?, query).expect("it is Gaussian"))
    };
    let (now, (telling, idle)) = (moments(engine)?, telling_and_idle(engine.network, engine.findings, query));
    let mut without = ask_without_each(engine, &telling, moments)?;
    without.extend(idle.into_iter().map(|node| (node, Some(now))));
    let distance = |then: Moments| (then.mean - now.mean).hypot(then.variance.sqrt() - now.variance.sqrt());
    let shift = |(_, then): &(NodeId, Option<Moments>)| then.map_or(f64::INFINITY, distance);
    without.sort_by(|a, b| shift(b).total_cmp(&shift(a)).then(a.0.cmp(&b.0)));
    Ok(Shifts { query, now, without })
}

impl Answer for Shifts {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, now) = (Report::default(), self.now.in_words(wording, self.query));
        let answer = Rich::from(wording.name(self.query) + " is ").and(&now, Role::Query);
        report
            .say(answer.and(if self.now.variance > 0.0 { " (mean ± deviation)." } else { "." }, Role::Plain));
        let outcome = |then: Moments| {
            let then = then.in_words(wording, self.query);
            if then == now { format!("it stays at {now}") } else { format!("it is {then}") }
        };
        report.section(list(wording, self.without.iter().map(|&(node, then)| (node, then.map(outcome)))));
        report.gap().aside("To see what to observe next, ask about a node that has states.");
        report
    }

    fn json(&self, network: &Network) -> Value {
        let without = by_node(network, self.without.iter().copied());
        json!({"node": network.node(self.query).name, "posterior": self.now, "without": without})
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        third_of_panel(height)
    }
}

/// A sentence for each finding's node, from what becomes of the answer without it.
fn list(wording: &Wording, outcomes: impl ExactSizeIterator<Item = (NodeId, Option<String>)>) -> Report {
    let (mut report, total) = (Report::default(), outcomes.len());
    report.heading("What each piece of evidence does");
    for (node, outcome) in outcomes.take(wording.shown(total)) {
        let outcome = outcome.as_deref().unwrap_or("the other evidence could not happen");
        let sentence = without(wording, node).and(format!(", {outcome}."), Role::Plain);
        report.passage([sentence], Link::about(node, String::new()));
    }
    wording.count_rest(&mut report, total, wording.shown(total));
    if total == 0 {
        report.aside("There is no evidence.");
    }
    report
}

/// `Without knowing Alarm = true`. A bare "without" would read as the opposite finding.
fn without(wording: &Wording, node: NodeId) -> Rich {
    let Some(finding) = wording.findings.get(node) else { return Rich::default() };
    let (verb, what) = match (finding.forced, finding.observed, finding.ruled_out.iter().exactly_one()) {
        (Some(state), ..) => ("forcing", wording.assignment(node, state)),
        (_, Some(state), _) => ("knowing", wording.assignment(node, state)),
        (.., Ok(&state)) if finding.soft.is_none() => ("ruling out", wording.assignment(node, state)),
        _ => match finding.value() {
            Some(value) => (
                if finding.is_forced() { "forcing" } else { "knowing" },
                wording.equation(node, exact(value)),
            ),
            None => ("the evidence on", wording.name(node)),
        },
    };
    Rich::from(format!("Without {verb} ")).and(what, Role::Evidence)
}

fn is_same(p: f64, other: f64) -> bool {
    (p - other).abs() <= 1e-12 * p.max(other)
}
