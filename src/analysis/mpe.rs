//! The likeliest states of several nodes together: the most probable explanation, or a marginal MAP.

use itertools::Itertools;
use serde_json::{Value, json};

use super::conditioning::Conditioned;
use super::declaration::{
    Action, Agenda, Analysis, Answer, Arguments, CommandLine, Computation, Inputs, Printout, Selection,
    ViewCommand,
};
use super::marks::{Mark, Marks};
use super::wording::{Object, Wording, belief_in_words, chance_is};
use crate::infer::InferError;
use crate::model::{Findings, Network, NodeId};
use crate::progress::BestSoFar;
use crate::report::Align::Left;
use crate::report::{Link, Report, Table};
use crate::text::names::quoted;
use crate::text::number::{counted, from_log, probability};
use crate::text::{Rich, Role};
use crate::usage::usage;

/// A smaller chance is written from its logarithm, since it may be too small for a double.
const SMALLEST_PERCENT: f64 = 1e-6;

pub const ANALYSIS: Analysis = Analysis {
    view: "Likeliest",
    question: "What is the likeliest whole story?",
    about_query: false,
    agenda,
    commands: &[ViewCommand::new(
        "why.explanation",
        "",
        "Show the most probable explanation (MPE)",
        Action::ShowWhole,
    )
    .words("MAP Viterbi max-product abduction likeliest")],
    command_line: CommandLine::subcommand::<MpeArgs>("mpe", 1),
};

fn agenda(selection: &Selection) -> Agenda {
    if selection.network.nodes().iter().all(|node| node.states.is_empty()) {
        return Agenda::default()
            .advising("No node has states. Each Gaussian node is likeliest at its mean.");
    }
    let of_all = Computation::new("mpe", (), |engine, ()| {
        explanation(engine, &engine.network.chance_nodes().collect_vec())
    });
    Agenda::of([of_all])
}

/// The most probable explanation, or the marginal MAP of some nodes
#[derive(clap::Args)]
struct MpeArgs {
    /// Find the likeliest states of just these nodes, with the rest summed out (marginal MAP)
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
}

impl Arguments for MpeArgs {
    fn nodes(&self) -> Vec<String> {
        self.nodes.clone()
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
        let (network, nodes) = (&inputs.network, inputs.nodes_or_chance());
        let has_states = nodes.iter().any(|&node| !network.node(node).states.is_empty());
        let mut named =
            if has_states { &inputs.nodes } else { &nodes }.iter().map(|&node| network.node(node));
        if let Some(node) = named.find(|node| node.normals().is_some()) {
            let name = quoted(&node.name);
            return Err(usage(format!(
                "{name} is Gaussian, so it has no likeliest state; `query` gives its density"
            )));
        }
        Ok(Printout::new(vec![Box::new(explanation(engine, &nodes)?)], usize::MAX))
    }

    fn way_round(&self) -> Option<&'static str> {
        (!self.nodes.is_empty()).then_some(
            "With nothing to sum out, the answer can be searched for in little memory. Name no nodes, or name every \
             ancestor of these and of the findings too",
        )
    }
}

pub struct Explanation {
    /// Each node with its state, in file order.
    pub states: Vec<(NodeId, usize)>,
    /// ln P(states, findings).
    pub log_joint: f64,
    /// ln P(states | findings). `None` where P(findings) does not fit in memory.
    pub log_posterior: Option<f64>,
    /// Until the work ends, the most by which another's `log_joint` can be higher.
    pub log_gap: Option<f64>,
    /// How many unobserved nodes were summed out. With none this is the most probable explanation, and
    /// with any it is a marginal MAP.
    pub summed_out: usize,
}

/// The likeliest states of `nodes` together.
pub fn explanation(engine: &mut Conditioned, nodes: &[NodeId]) -> Result<Explanation, InferError> {
    let best = engine.exact.most_probable(engine.findings, nodes, engine.progress)?;
    let open = best.states.iter().filter(|&&(node, _)| engine.findings.state(node).is_none());
    let summed_out = engine.unobserved().count() - open.count();
    if summed_out == 0 {
        // P(findings) can take far longer, and whoever will not wait still has the explanation.
        *engine.progress.best() =
            Some(BestSoFar { states: best.states.clone(), log_joint: best.log_joint, log_gap: 0.0 });
    }
    let log_evidence = engine.exact.last_log_probability(engine.findings, engine.progress)?;
    let log_posterior = log_evidence.map(|log_evidence| (best.log_joint - log_evidence).min(0.0));
    Ok(Explanation {
        states: best.states,
        log_joint: best.log_joint,
        log_posterior,
        log_gap: None,
        summed_out,
    })
}

/// What to show of a search that has not ended.
pub fn best_so_far(BestSoFar { states, log_joint, log_gap }: BestSoFar) -> Box<dyn Answer> {
    Box::new(Explanation { states, log_joint, log_posterior: None, log_gap: Some(log_gap), summed_out: 0 })
}

impl Explanation {
    fn say_chance(&self, wording: &Wording, report: &mut Report) {
        let shown = |log: f64| {
            if log > -1.0 { probability(log.exp(), wording.digits) } else { from_log(log, wording.digits) }
        };
        let has_evidence = !wording.findings.is_empty();
        if let Some(log) = self.log_posterior {
            let as_percent = !wording.details && log > SMALLEST_PERCENT.ln();
            let chance = if as_percent { wording.percent(log.exp()) } else { shown(log) };
            report.say(belief_in_words("these", chance, has_evidence, wording.details));
            if !wording.details || !has_evidence {
                return;
            }
        }
        if wording.findings.has_reading() {
            let density = from_log(self.log_joint, wording.digits);
            report.say(format!("Density of these with the evidence = {density}"));
        } else if wording.details {
            let event = if has_evidence { "these, evidence" } else { "these" };
            report.say(format!("P({event}) = {}", shown(self.log_joint)));
        } else {
            let event = if has_evidence { "these and the evidence" } else { "these" };
            report.say(chance_is(event, shown(self.log_joint)).and(".", Role::Plain));
        }
        if self.log_posterior.is_none() && self.log_gap.is_none() {
            report.aside("Their chance given the evidence is left out, since it does not fit in memory.");
        }
    }
}

impl Answer for Explanation {
    fn report(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        if let Some(log_gap) = self.log_gap.filter(|&gap| gap > 0.0) {
            report.heading("Best explanation so far");
            let times = from_log(log_gap, wording.digits);
            report.aside(format!("Not proved the likeliest: another may be up to {times} times as likely."));
        } else if self.summed_out == 0 {
            report.heading("Most probable explanation");
            report.aside("The likeliest states of all the unobserved nodes together.");
        } else {
            let others = format!("with {} summed out", counted(self.summed_out, "other node"));
            let others = if wording.details { &others } else { "whatever the others are" };
            report.heading("Marginal MAP");
            report.aside(format!("The likeliest states of just these, {others}."));
        }
        if wording.has_unobserved_gaussian() {
            report.aside("Gaussian nodes are integrated out: they may have any values.");
        }
        self.say_chance(wording, &mut report);
        let open =
            self.states.iter().filter(|(node, _)| wording.findings.state(*node).is_none()).collect_vec();
        let line = |&&(node, state): &&(NodeId, usize)| {
            let cells = vec![wording.name(node).into(), Rich::new(wording.state(node, state), Role::Strong)];
            (cells, Link::about(node, wording.assignment(node, state)))
        };
        wording.list(report.gap(), Table::plain([Left; 2]), open.iter().map(line));
        if open.is_empty() {
            report.aside("They are all observed.");
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        let named =
            |&(node, state): &(NodeId, usize)| (&network.node(node).name, &network.node(node).states[state]);
        json!({
            "kind": match (self.log_gap, self.summed_out) {
                (Some(_), _) => "best_so_far",
                (None, 0) => "mpe",
                (None, _) => "marginal_map",
            },
            "assignment": Object(self.states.iter().map(named)),
            "log_joint": self.log_joint,
            "log_posterior": self.log_posterior,
        })
    }

    fn is_final(&self) -> bool {
        self.log_gap.is_none()
    }

    fn marks(&self, _: &Network, findings: &Findings) -> Marks {
        let open = self.states.iter().filter(|(node, _)| findings.state(*node).is_none());
        let meaning = if self.summed_out == 0 { "likeliest together" } else { "marginal MAP" };
        let mut marks = Marks::on(open.clone().map(|&(node, _)| node), Mark::new(Role::Blue, '★'), meaning);
        for &(node, state) in open {
            marks.nodes.entry(node).and_modify(|mark| mark.state = Some(state));
        }
        marks
    }
}
