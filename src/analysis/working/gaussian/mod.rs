//! The working of a question with Gaussian nodes: its steps in order, its opening, and its JSON.

mod joint;
mod questions;
mod weights;
mod writer;

use itertools::{Itertools, chain};
use serde_json::{Value, json};

use self::writer::Writer;
use super::derivation::{Aim, Derivation, Technique, is_sum};
use super::sheet::titled;
use crate::analysis::beliefs::UNDER_PLAN;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::numbers::Moments;
use crate::analysis::practice::Question;
use crate::analysis::wording::{Object, by_state, names};
use crate::analysis::{Conditioned, Wording};
use crate::infer::InferError;
use crate::infer::trace::{GaussianTrace, Joint, Outcome, Setting};
use crate::model::{Network, NodeId};
use crate::report::Report;
use crate::text::Role;
use crate::text::names::listed;
use crate::text::number::exact;

pub const TECHNIQUE: Technique = Technique {
    name: "gaussian",
    title: "Gaussian conditioning",
    aim: Aim::Answer,
    objection: |network, findings, query| {
        if query.is_some_and(|node| !network.node(node).is_chance()) {
            Some("it is not about a chance node")
        } else {
            is_sum(network, findings, query).then_some("it has no Gaussian query and no reading")
        }
    },
    derive: |engine, query, _| derive(engine, query),
};

/// The first number of two is the place of a setting.
#[derive(Clone, Copy)]
enum Step {
    Opening,
    /// With the place of the node.
    Add(usize, usize),
    /// With the place of the reading.
    Observe(usize, usize),
    Weigh,
    Result,
}

impl Step {
    fn setting(self) -> Option<usize> {
        match self {
            Self::Add(setting, _) | Self::Observe(setting, _) => Some(setting),
            _ => None,
        }
    }
}

struct GaussianWorking {
    trace: GaussianTrace,
    steps: Vec<Step>,
    /// The parents from outside the joint, which are observed or forced.
    known: Vec<NodeId>,
    /// The other Gaussian nodes.
    left_out: Vec<NodeId>,
    follows_plan: bool,
}

fn derive(engine: &mut Conditioned, query: Option<NodeId>) -> Result<Box<dyn Derivation>, InferError> {
    engine.under_plan(query.as_slice(), |engine| {
        let Conditioned { network, findings, progress, .. } = *engine;
        let trace = GaussianTrace::new(engine.exact, findings, query, progress)?;
        let mut steps = vec![Step::Opening];
        for (at, setting) in trace.settings.iter().enumerate() {
            steps.extend((0..trace.nodes.len()).map(|node| Step::Add(at, node)));
            steps.extend((0..setting.densities.len()).map(|reading| Step::Observe(at, reading)));
        }
        steps.extend((trace.settings.len() > 1 && !trace.readings.is_empty()).then_some(Step::Weigh));
        steps.push(Step::Result);
        let is_outside = |&node: &NodeId| {
            network.node(node).normals().is_some() && trace.place(node).is_none() && Some(node) != query
        };
        let is_parent =
            |node: &NodeId| network.children(*node).iter().any(|&child| trace.place(child).is_some());
        let (known, left_out) = network.ids().filter(is_outside).partition(is_parent);
        let follows_plan = network.follows_plan(findings);
        Ok(Box::new(GaussianWorking { trace, steps, known, left_out, follows_plan }) as _)
    })
}

impl GaussianWorking {
    fn wanted(&self, wording: &Wording) -> String {
        let Wording { network, findings, in_panel, .. } = *wording;
        let mut given =
            findings.iter().map(|(node, finding)| finding.describe(network.node(node))).collect_vec();
        if in_panel {
            for (text, (node, finding)) in given.iter_mut().zip(findings.iter()) {
                if let Some(value) =
                    finding.value().map(exact).or(finding.state().map(|at| wording.state(node, at)))
                {
                    let how = if finding.is_forced() { "forced to" } else { "=" };
                    *text = format!("{} {how} {value}", wording.name(node));
                }
            }
        }
        let given = if in_panel && given.len() > 3 { vec!["the evidence".into()] } else { given };
        let given = chain(given, self.follows_plan.then(|| UNDER_PLAN.into())).join(", ");
        let subject = self.trace.query.map(|query| match self.trace.outcome {
            Outcome::Chances(_) => format!("the chance of {}", wording.name(query)),
            _ => format!("what to expect of {}", wording.name(query)),
        });
        match subject {
            Some(subject) if given.is_empty() => format!("Wanted: {subject}."),
            Some(subject) => format!("Wanted: {subject}, given {given}."),
            None => format!("Wanted: the density of {given}."),
        }
    }

    fn opening(&self, writer: &Writer) -> Report {
        let (Writer { wording, trace }, mut report) = (*writer, Report::default());
        report.say(self.wanted(wording));
        if trace.nodes.is_empty() {
            let is_settled = trace.query.is_some_and(|query| wording.findings.is_settled(query));
            report.say(if is_settled { "It is known already." } else { "No reading bears on it." });
            return report;
        }
        let then = match trace.readings.len() {
            0 => "",
            1 => ", then take in the reading",
            _ => ", then take in each reading",
        };
        let mut plan = match trace.nodes.len() {
            1 => format!("Find the mean and variance of {}{then}.", writer.name_at(0)),
            count => format!("Build the means and covariances of {count} nodes, parents first{then}."),
        };
        if trace.settings.len() > 1 {
            let switches = listed(trace.switches.iter().map(|&switch| wording.name(switch)));
            let by = if then.is_empty() { "its chance" } else { "how well it fits" };
            let count = trace.settings.len();
            plan += &format!(" Do so for each of the {count} settings of {switches}, and weigh it by {by}.");
        }
        if wording.in_panel {
            report.gap();
        }
        report.say(plan);
        if !wording.in_panel {
            if !self.left_out.is_empty() {
                let names = listed(self.left_out.iter().map(|&node| wording.name(node)));
                report.say(format!("Left out, as having no bearing on the answer: {names}."));
            }
            report.append(joint::formulas(!trace.readings.is_empty()));
        }
        report
    }

    fn body(&self, step: Step, writer: &Writer) -> Report {
        let settings = &self.trace.settings;
        match step {
            Step::Opening => self.opening(writer),
            Step::Add(setting, node) => joint::add(writer, &settings[setting], node),
            Step::Observe(setting, reading) => joint::observe(writer, &settings[setting], reading),
            Step::Weigh => weights::weigh(writer),
            Step::Result => weights::result(writer),
        }
    }

    /// The setting that `step` is under, unless there are no switches.
    fn supposition(&self, step: Step, wording: &Wording) -> Option<String> {
        let setting = &self.trace.settings[step.setting().filter(|_| !self.trace.switches.is_empty())?];
        Some(Writer { wording, trace: &self.trace }.supposition(setting))
    }
}

impl Derivation for GaussianWorking {
    fn last_step(&self) -> usize {
        self.steps.len() - 1
    }

    fn ends_group(&self, step: usize) -> bool {
        let (this, next) = (self.steps[step], self.steps.get(step + 1));
        !matches!(
            (this, next),
            (Step::Add(..), Some(Step::Add(_, 1..))) | (Step::Observe(..), Some(Step::Observe(..)))
        )
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let (mut report, this) = (Report::default(), self.steps[step]);
        let count = format!("Step {step} of {}", self.last_step());
        match self.supposition(this, wording) {
            _ if step == 0 => report.heading("Gaussian conditioning"),
            Some(supposition) => report.heading(format!("{count}, if {supposition}")),
            None => report.heading(count),
        };
        let rows = wording.rows.saturating_sub(report.lines(wording.width, wording.ascii).len());
        report
            .append(self.body(this, &Writer { wording: &Wording { rows, ..*wording }, trace: &self.trace }));
        report
    }

    fn marks(&self, step: usize, network: &Network) -> Marks {
        let (trace, this) = (&self.trace, self.steps[step]);
        let (lit, meaning) = match this {
            Step::Add(_, at) => (vec![trace.nodes[at]], "adding"),
            Step::Observe(_, at) => (vec![trace.nodes[trace.readings[at].0]], "reading"),
            Step::Weigh => (trace.switches.clone(), "weighing"),
            Step::Opening | Step::Result => (Vec::new(), ""),
        };
        let mut marks = Marks::lit(&lit, meaning);
        if let Step::Add(..) = this {
            marks.light_edges_into(lit[0], &network.node(lit[0]).parents);
        }
        if let Some(setting) = this.setting() {
            let mut supposed =
                Marks::on(trace.switches.iter().copied(), Mark::new(Role::Magenta, '◆'), "supposed");
            for (switch, &state) in trace.switches.iter().zip(&trace.settings[setting].states) {
                let suppose = |mark: &mut Mark| (mark.state, mark.word) = (Some(state), Some("supposed"));
                supposed.nodes.entry(*switch).and_modify(suppose);
            }
            marks.merge(&supposed);
        }
        // In time, one card stands for a node at every step.
        let used =
            chain!(&trace.nodes, &self.known, &trace.query).map(|&node| network.key(node)).collect_vec();
        let unused = self.left_out.iter().copied().filter(|&node| !used.contains(&network.key(node)));
        marks.merge(&Marks::on(unused, Mark::new(Role::Muted, '·'), "left out"));
        marks
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let (this, settings, writer) =
            (self.steps[step], &self.trace.settings, &Writer { wording, trace: &self.trace });
        let lead =
            self.supposition(this, wording).map(|states| format!("Suppose {states}. ")).unwrap_or_default();
        match this {
            Step::Opening => Vec::new(),
            Step::Add(setting, node) => questions::add(writer, &lead, &settings[setting], node),
            Step::Observe(setting, reading) => questions::observe(writer, &lead, &settings[setting], reading),
            Step::Weigh => questions::weigh(writer),
            Step::Result => Vec::from_iter(questions::result(writer)),
        }
    }

    fn solution(&self, wording: &Wording) -> Report {
        let writer = Writer { wording, trace: &self.trace };
        let subject = self.trace.query.map_or("The evidence".into(), |query| wording.name(query));
        let mut report = titled(wording, &format!("{subject} by Gaussian conditioning"));
        let (count, listed) = (self.trace.settings.len(), wording.rows.max(1));
        for &step in self.steps.iter().filter(|step| step.setting().is_none_or(|at| at < listed)) {
            match step {
                Step::Add(_, 0) => report.heading(
                    self.supposition(step, wording)
                        .map_or("The joint".into(), |states| format!("If {states}")),
                ),
                Step::Weigh => report.heading("The weights"),
                Step::Result => report.heading("The result"),
                _ => &mut report,
            }
            .append(self.body(step, &writer));
            if matches!(step, Step::Opening) && listed < count {
                report.say(format!("Only the first {listed} of the {count} settings are written out."));
            }
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        let trace = &self.trace;
        let places = 0..trace.nodes.len();
        let joint = |joint: &Joint| {
            let row = |a| places.clone().map(|b| joint.covariance(a, b)).collect_vec();
            json!({"mean": joint.mean, "covariance": places.clone().map(row).collect_vec()})
        };
        let setting = |setting: &Setting| {
            let switches = trace.switches.iter().map(|&switch| network.node(switch));
            let states =
                switches.zip(&setting.states).map(|(node, &state)| (&node.name, &node.states[state]));
            let readings = trace.readings.iter().zip(&setting.densities).zip(&setting.joints[1..]);
            let readings = readings.map(|((&(at, value), density), after)| {
                json!({
                    "node": network.node(trace.nodes[at]).name,
                    "value": value,
                    "log_density": density.log,
                    "certain": density.point_masses > 0,
                    "joint": joint(after),
                })
            });
            json!({
                "states": Object(states),
                "prior": setting.prior,
                "joint": joint(&setting.joints[0]),
                "readings": readings.collect_vec(),
                "log_density": setting.density().log,
                "weight": setting.weight,
            })
        };
        let mut answer = json!({
            "nodes": names(network, &trace.nodes),
            "known": names(network, &self.known),
            "left_out": names(network, &self.left_out),
            "settings": trace.settings.iter().map(setting).collect_vec(),
        });
        match (&trace.outcome, trace.query) {
            (Outcome::Density(mixture), _) => {
                answer["moments"] = json!(Moments { mean: mixture.mean(), variance: mixture.variance() })
            }
            (Outcome::Chances(chances), Some(query)) => {
                answer["posterior"] = json!(by_state(network, query, chances))
            }
            (Outcome::Evidence(log), _) => answer["log_evidence"] = json!(log + trace.log_total),
            (Outcome::Chances(_), None) => {}
        }
        answer
    }
}
