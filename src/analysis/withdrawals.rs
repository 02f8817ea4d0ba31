//! The query's answer, and what it would be with each finding withdrawn in turn. These open the Drivers view and
//! the `explain` subcommand, to which other analyses add sections.

use std::num::NonZeroUsize;

use itertools::Itertools;
use serde_json::{Value, json};

use super::beliefs::likeliest_state;
use super::conditioning::{Conditioned, TargetState, possible, supposing};
use super::declaration::{
    Agenda, Analysis, Answer, Arguments, CommandLine, Computation, Inputs, Printout, Selection, ViewCommand,
};
use super::numbers::Moments;
use super::wording::{Wording, by_node, by_state, third_of_panel};
use crate::infer::InferError;
use crate::model::independence::{connected, is_known};
use crate::model::{Findings, Network, NodeId};
use crate::report::{Link, Report};
use crate::text::number::{exact, percents_apart};
use crate::text::{Rich, Role, names};
use crate::usage::usage;

/// A likelihood below this share of its largest is too small to divide by.
const SMALLEST_DIVISOR: f64 = 1e-100;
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

    let divisors = divisors(network, findings, query, &pending);
    if divisors.len() > now.len() {
        pending.retain(|node| divisors.binary_search_by_key(node, |divisor| divisor.node).is_err());
        without.extend(divide_out(engine, query, &now, &divisors)?);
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
    /// One for each entry of the node's table.
    likelihoods: Vec<f64>,
}

fn divisors(network: &Network, findings: &Findings, query: NodeId, nodes: &[NodeId]) -> Vec<Divisor> {
    let relevant = findings.relevant(network, &[query]);
    let divisor = |&node: &NodeId| {
        let finding = findings
            .get(node)
            .filter(|_| !network.node(node).is_wide())
            .filter(|finding| node != query && finding.forced.is_none() && finding.reading.is_none())?;
        let weights = finding.likelihood(network.node(node).states.len());
        let rows = network.node(node).table().chunks(weights.len());
        let raw = if network.children(node).iter().any(|&child| relevant[child]) {
            weights.repeat(rows.len())
        } else {
            // Nothing below needs the node's state, so its finding only weighs the rows of its parents.
            let weighed = |row: &[f64]| row.iter().zip(&weights).map(|(p, weight)| p * weight).sum::<f64>();
            rows.flat_map(|row| std::iter::repeat_n(weighed(row), row.len())).collect()
        };
        let largest = raw.iter().copied().fold(0.0, f64::max);
        let likelihoods = raw.iter().map(|likelihood| likelihood / largest).collect_vec();
        likelihoods.iter().all(|&share| share > SMALLEST_DIVISOR).then_some(Divisor { node, likelihoods })
    };
    nodes.iter().filter_map(divisor).collect()
}

/// Withdraws any number of findings in one propagation for each state q of the query, since
/// P(q, others) = P(q, findings) × E[1 / likelihood | q, findings].
fn divide_out(
    engine: &mut Conditioned,
    query: NodeId,
    now: &[f64],
    divisors: &[Divisor],
) -> Result<Vec<Withdrawal>, InferError> {
    let nodes = divisors.iter().map(|divisor| divisor.node).collect_vec();
    let mut weights = vec![vec![0.0; now.len()]; divisors.len()];
    for (state, p) in possible(now) {
        engine.progress.round(state, now.len());
        let families = engine.given(&supposing(engine.findings, [(query, state)])).families(&nodes)?;
        for ((divisor, family), weights) in divisors.iter().zip(families).zip(&mut weights) {
            weights[state] = p * family.iter().zip(&divisor.likelihoods).map(|(p, by)| p / by).sum::<f64>();
        }
    }
    let normalised = |(node, weights): (NodeId, Vec<f64>)| {
        let total: f64 = weights.iter().sum();
        Withdrawal { node, posterior: Some(weights.iter().map(|weight| weight / total).collect()) }
    };
    Ok(nodes.into_iter().zip(weights).map(normalised).collect())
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
