//! Samples, step by step: each random number falling on its row, the weight or the rejection, and the tally.

mod blanket;
mod pages;
mod questions;
mod row;
mod solution;
mod tally;

use itertools::{Itertools, chain};
use serde_json::{Map, Value, json};

use super::derivation::{Aim, Derivation, Technique, is_sum};
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::practice::Question;
use crate::analysis::wording::{by_node, by_state};
use crate::analysis::{Conditioned, Wording};
use crate::infer::InferError;
use crate::infer::sampling::SamplingMethod;
use crate::infer::trace::{Action, Draw, Draws, Sample, SampleTrace, shares};
use crate::model::{Findings, Network, NodeId};
use crate::report::Report;
use crate::text::Role;

/// In the order of [`SamplingMethod::ALL`].
pub const SAMPLERS: [&Technique; 3] = [&REJECTION, &WEIGHTING, &GIBBS];

pub const REJECTION: Technique = Technique {
    name: "rejection",
    title: "rejection sampling",
    aim: Aim::Estimate,
    objection,
    derive: |engine, query, draws| derive(SamplingMethod::Rejection, engine, query, draws),
};

pub const WEIGHTING: Technique = Technique {
    name: "weighting",
    title: "likelihood weighting",
    derive: |engine, query, draws| derive(SamplingMethod::Weighting, engine, query, draws),
    ..REJECTION
};

pub const GIBBS: Technique = Technique {
    name: "gibbs",
    title: "Gibbs sampling",
    objection: |network, findings, query| {
        objection(network, findings, query).or_else(|| gibbs_objection(network, findings, query))
    },
    derive: |engine, query, draws| derive(SamplingMethod::Gibbs, engine, query, draws),
    ..REJECTION
};

fn objection(network: &Network, findings: &Findings, query: Option<NodeId>) -> Option<&'static str> {
    if query.is_none() {
        return Some("the samples need a node to ask about");
    }
    (!is_sum(network, findings, query))
        .then_some("samples by hand need a query and findings that have states")
}

fn gibbs_objection(network: &Network, findings: &Findings, query: Option<NodeId>) -> Option<&'static str> {
    let is_open = |node| findings.state(node).is_none();
    let takes_part = |node| {
        Some(node) == query
            || findings.get(node).is_some()
            || network.children(node).iter().any(|&child| network.node(child).is_chance())
    };
    if network.decisions().any(|node| is_open(node) && takes_part(node)) {
        return Some(
            "a decision that follows the plan cannot be redrawn alone, so its option must be chosen first",
        );
    }
    let can_move = network.ids().any(|node| network.node(node).has_table() && is_open(node));
    (!can_move).then_some("every node is known, so none can be redrawn")
}

fn derive(
    method: SamplingMethod,
    engine: &mut Conditioned,
    query: Option<NodeId>,
    draws: &Draws,
) -> Result<Box<dyn Derivation>, InferError> {
    let query = query.expect("there was no objection");
    // The engine goes first, since its refusal names the findings that conflict.
    let exact = match engine.posterior(query) {
        Err(InferError::Memory { .. }) => None,
        exact => Some(exact?),
    };
    let trace = SampleTrace::new(method, engine.exact, engine.findings, query, draws, engine.progress)?;
    let mut steps = vec![Step::Opening];
    for (at, sample) in trace.samples.iter().enumerate() {
        steps.extend((method == SamplingMethod::Gibbs).then_some(Step::Conditional(at)));
        steps.extend((0..sample.draws.len()).map(|draw| Step::Draw(at, draw)));
        steps.push(Step::Count(at));
    }
    steps.push(Step::Result);
    Ok(Box::new(Samples { trace, query, exact, draws: draws.clone(), steps }))
}

struct Samples {
    trace: SampleTrace,
    query: NodeId,
    /// The posterior, unless it takes too much memory.
    exact: Option<Vec<f64>>,
    draws: Draws,
    steps: Vec<Step>,
}

/// The first number is the place of a sample, and the second that of one of its draws.
#[derive(Clone, Copy)]
enum Step {
    Opening,
    Conditional(usize),
    Draw(usize, usize),
    Count(usize),
    Result,
}

impl Samples {
    fn is_gibbs(&self) -> bool {
        self.trace.method == SamplingMethod::Gibbs
    }

    fn is_weighting(&self) -> bool {
        self.trace.method == SamplingMethod::Weighting
    }

    /// The states that the sample at `at` is redrawn from, by Gibbs.
    fn before(&self, at: usize) -> &[usize] {
        at.checked_sub(1).map_or(&self.trace.start, |last| &self.trace.samples[last].states)
    }

    /// The nodes that have a state once `draws` are made.
    fn reached(&self, draws: &[Draw]) -> Vec<NodeId> {
        if self.is_gibbs() {
            self.trace.order.clone()
        } else {
            draws.iter().map(|draw| draw.node).dedup().collect()
        }
    }

    /// The sample as it stands after `draws`. A node that is still to be drawn shows no state.
    fn sample_marks(&self, draws: &[Draw], states: &[usize]) -> Marks {
        let mut marks = Marks::default();
        let mut add = |nodes: Vec<NodeId>, mark: Mark, word, meaning| {
            let mut more = Marks::on(nodes, Mark { word: Some(word), ..mark }, meaning);
            for (&node, mark) in &mut more.nodes {
                mark.state = (!word.is_empty()).then_some(states[node]);
            }
            marks.merge(&more);
        };
        if let Some(last) = draws.last().filter(|last| last.weight.is_zero() && !self.is_weighting()) {
            add(vec![last.node], Mark::new(Role::Red, '✗'), "rejected", "rejected");
        }
        let is_drawn = |&node: &NodeId| self.trace.findings.state(node).is_none();
        let drawn = self.reached(draws).into_iter().filter(is_drawn).collect();
        add(drawn, Mark::new(Role::Blue, '✓'), "sampled", "in the sample");
        add(
            self.trace.order.iter().copied().filter(is_drawn).collect(),
            Mark::new(Role::Muted, '·'),
            "",
            "not drawn",
        );
        marks
    }

    fn sample_json(&self, sample: &Sample, network: &Network) -> Value {
        let states = self.reached(&sample.draws).into_iter();
        let states =
            by_node(network, states.map(|node| (node, &network.node(node).states[sample.states[node]])));
        let number = |draw: &Draw| match draw.action {
            Action::Drawn(number) | Action::Tested(number) => Some(number),
            Action::Observed | Action::Set => None,
        };
        let (random, weight) = (sample.draws.iter().filter_map(number).collect_vec(), sample.weight());
        match self.trace.method {
            SamplingMethod::Rejection => {
                json!({"states": states, "rejected": weight.is_zero(), "random": random})
            }
            SamplingMethod::Weighting => {
                json!({"states": states, "weight": weight.to_f64(), "log_weight": weight.ln(), "random": random})
            }
            SamplingMethod::Gibbs => {
                let node = sample.draws[0].node;
                let conditional = self.trace.conditional(node, &sample.states);
                let (name, conditional) = (&network.node(node).name, by_state(network, node, &conditional));
                json!({"node": name, "conditional": conditional, "states": states, "random": random})
            }
        }
    }
}

impl Derivation for Samples {
    fn last_step(&self) -> usize {
        self.steps.len() - 1
    }

    fn ends_group(&self, step: usize) -> bool {
        !matches!(self.steps[step], Step::Conditional(_) | Step::Draw(..))
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        match self.steps[step] {
            Step::Opening => self.opening(wording),
            Step::Conditional(at) => self.conditional_page(at, wording),
            Step::Draw(at, draw) => self.draw_page(at, draw, wording),
            Step::Count(at) => self.count_page(at, wording),
            Step::Result => self.result(wording),
        }
    }

    fn marks(&self, step: usize, _: &Network) -> Marks {
        let (trace, samples) = (&self.trace, &self.trace.samples);
        let (node, draws, states) = match self.steps[step] {
            Step::Opening if self.is_gibbs() => return self.sample_marks(&[], &trace.start),
            Step::Opening | Step::Result => return Marks::default(),
            Step::Count(at) => return self.sample_marks(&samples[at].draws, &samples[at].states),
            Step::Conditional(at) => (samples[at].draws[0].node, &[][..], self.before(at)),
            Step::Draw(at, draw) => {
                (samples[at].draws[draw].node, &samples[at].draws[..draw], &samples[at].states[..])
            }
        };
        let (state, word) = match self.steps[step] {
            Step::Conditional(_) => (None, Some("")),
            _ if self.is_weighting() && trace.findings.state(node).is_some() => (None, None),
            Step::Draw(at, draw) if !self.is_weighting() && samples[at].draws[draw].weight.is_zero() => {
                (Some(states[node]), Some("rejected"))
            }
            _ => (Some(states[node]), Some("sampled").filter(|_| !trace.findings.is_forced(node))),
        };
        // In time, the graph may be showing another step.
        let when = trace.network.time().map(|time| format!(" at step {}", time.origin(node).1));
        let meaning = format!("its turn{}", when.unwrap_or_default());
        let mut marks = Marks::on([node], Mark { state, word, ..Mark::lit() }, &meaning);
        let children = trace.children(node).filter(|_| self.is_gibbs());
        for child in children.chain([node]) {
            marks.light_edges_into(child, trace.parents(child));
        }
        marks.merge(&self.sample_marks(draws, states));
        Marks { follow: Some(node), ..marks }
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        match self.steps[step] {
            // The last tally is the first to show the estimate.
            Step::Count(at) if at + 1 == self.trace.samples.len() => self.estimate_questions(wording),
            Step::Opening | Step::Count(_) | Step::Result => Vec::new(),
            Step::Conditional(at) => self.conditional_questions(at, wording),
            Step::Draw(at, draw) => {
                chain(self.state_question(at, draw, wording), self.weight_question(at, draw, wording))
                    .collect()
            }
        }
    }

    fn solution(&self, wording: &Wording) -> Report {
        self.document(wording)
    }

    fn json(&self, network: &Network) -> Value {
        let trace = &self.trace;
        let tally = trace.tally(self.query, trace.samples.len());
        let estimate = tally.iter().any(|sum| !sum.is_zero()).then(|| shares(&tally));
        let by_query =
            |values: &Option<Vec<f64>>| json!(values.as_ref().map(|p| by_state(network, self.query, p)));
        let mut object = Map::new();
        object.insert("method".into(), trace.method.name().into());
        if self.draws.numbers.is_empty() {
            object.insert("seed".into(), self.draws.seed.into());
        }
        if self.is_gibbs() {
            let start = trace.order.iter().map(|&node| (node, &network.node(node).states[trace.start[node]]));
            object.insert("start".into(), json!(by_node(network, start)));
        }
        let samples = trace.samples.iter().map(|sample| self.sample_json(sample, network));
        object.insert("samples".into(), samples.collect());
        object.insert("estimate".into(), by_query(&estimate));
        object.insert("posterior".into(), by_query(&self.exact));
        object.into()
    }
}
