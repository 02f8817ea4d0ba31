//! How much observing each node would tell about the query: their mutual information.

use std::f64::consts::LN_2;

use itertools::Itertools;
use serde_json::{Value, json};

use super::conditioning::{Conditioned, JointEntry, PairwiseJoints, TargetState, possible};
use super::declaration::{Action, Agenda, Analysis, Answer, CommandLine, Computation, ViewCommand};
use super::marks::{Mark, Marks};
use super::wording::{Wording, by_node, fifth_of_panel, third_of_panel};
use crate::infer::InferError;
use crate::model::{Findings, Network, NodeId, ObservationCost};
use crate::report::Align::{Left, Right};
use crate::report::{GAP, Link, Report, Table};
use crate::text::names::shortened;
use crate::text::number::{exact, percents_apart, probability, significant, told_apart};
use crate::text::{Rich, Role};

/// Probabilities whose ratio is this close to 1 differ only by rounding.
const ROUNDING: f64 = 1e-12;
const NARROWEST_NAME: usize = 6;

pub const ANALYSIS: Analysis = Analysis {
    view: "Drivers",
    question: "What would tell most about the query?",
    about_query: true,
    agenda: |selection| Agenda::of(selection.target_state().map(ranking)),
    commands: &[
        ViewCommand::new(
            "why.information",
            "",
            "Rank what to observe next, by what each node would tell",
            Action::Expand("information"),
        )
        .words("mutual information entropy test next diagnosis cost"),
        ViewCommand::new("why.state", "", "Ask about the next state of the query", Action::NextState),
    ],
    command_line: CommandLine::ExplainSection(|target, _| ranking(target)),
};

fn ranking(target: TargetState) -> Computation {
    Computation::new("information", target, rank_by_information)
}

pub struct MutualInformation {
    pub node: NodeId,
    pub bits: f64,
    /// Each state that it may be seen in, with the target's probability after that. There are none for a
    /// node that is d-separated from the target.
    pub outcomes: Vec<(usize, f64)>,
}

pub struct InformationRanking {
    pub target: TargetState,
    /// The entropy of the target's node in bits, which is the most that anything could tell.
    pub entropy: f64,
    /// Every other node that is not observed, the most telling first.
    pub candidates: Vec<MutualInformation>,
}

pub fn rank_by_information(
    engine: &mut Conditioned,
    target: TargetState,
) -> Result<InformationRanking, InferError> {
    let others = engine.unobserved().filter(|&node| node != target.node).collect_vec();
    rank(engine, target, &others)
}

/// The target's probability in each state that one other node may be seen in, as if nothing had been found about
/// that node yet. This is where explaining away shows in numbers.
pub fn outcomes(target: TargetState, node: NodeId) -> Computation {
    Computation::new("outcomes", (target, node), |engine, (target, node)| {
        let mut others = engine.findings.clone();
        others.clear(node);
        let outcomes = rank(&mut engine.given(&others), target, &[node])?.candidates.remove(0).outcomes;
        Ok(Outcomes { target, node, outcomes })
    })
}

fn rank(
    engine: &mut Conditioned,
    target: TargetState,
    candidates: &[NodeId],
) -> Result<InformationRanking, InferError> {
    let subject = [target.node];
    let joints = PairwiseJoints::new(engine, &subject, candidates)?;
    let mut nats = vec![0.0; engine.network.nodes().len()];
    // For each state of each node, its joint probability with the target and with the target's other states.
    let mut split = engine.network.ids().map(|node| vec![[0.0; 2]; joints.belief(node).len()]).collect_vec();
    joints.visit(engine, |JointEntry { node, state, row, p }| {
        nats[node] += divergence(p, joints.belief(node)[state], joints.rows[row]);
        split[node][state][usize::from(row != target.state)] += p;
    })?;
    let candidate = |&node: &NodeId| {
        let seen = split[node].iter().enumerate().filter(|(_, [with, without])| with + without > 0.0);
        let outcomes = seen.map(|(state, [with, without])| (state, with / (with + without))).collect();
        MutualInformation { node, bits: nats[node] / LN_2, outcomes }
    };
    let ranked = candidates.iter().map(candidate).sorted_by(|a, b| b.bits.total_cmp(&a.bits)).collect();
    let entropy = possible(&joints.rows).fold(0.0, |sum, (_, p)| sum - p * p.log2());
    Ok(InformationRanking { target, entropy, candidates: ranked })
}

/// One entry's part of the mutual information. The added `a * b - both` sums to 0 over the entries, and keeps
/// each part from being negative, so that a small total is not the difference of large ones.
fn divergence(both: f64, a: f64, b: f64) -> f64 {
    if both == 0.0 {
        return a * b;
    }
    let log_ratio = (both / a).ln() - b.ln();
    if log_ratio.abs() < ROUNDING { 0.0 } else { (both * log_ratio + (a * b - both)).max(0.0) }
}

impl InformationRanking {
    /// Watched nodes are what a diagnosis is to find out, so they are not offered as things to observe.
    fn observable(&self, network: &Network) -> impl Iterator<Item = &MutualInformation> {
        self.candidates.iter().filter(|candidate| !network.node(candidate.node).diagnosis.is_watched())
    }

    /// The candidate's row as a sentence.
    fn in_words(&self, candidate: &MutualInformation, wording: &Wording) -> String {
        let (node, name) = (candidate.node, wording.name(candidate.node));
        let Some([low, high]) = candidate.extremes() else {
            return format!("{name} can tell nothing about {}.", wording.name(self.target.node));
        };
        let [from, to] = wording.percent_pair([low.1, high.1]);
        let [lowest, highest] = [low, high].map(|(state, _)| wording.assignment(node, state));
        let price = match wording.network.node(node).diagnosis.cost {
            Some(cost) if cost.most < 0.0 => " The file says always to observe it.".into(),
            Some(cost) => format!(" It costs {}.", price(cost)),
            None => String::new(),
        };
        format!("The answer would be {from} with {lowest}, and {to} with {highest}.{price}")
    }
}

impl MutualInformation {
    /// The outcomes with the lowest and the highest answer, if the node can tell anything.
    fn extremes(&self) -> Option<[(usize, f64); 2]> {
        let ends = self.outcomes.iter().copied().minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option();
        ends.filter(|_| self.bits > 0.0).map(Into::into)
    }
}

fn chosen<T, const N: usize>(items: [T; N], is_chosen: [bool; N]) -> impl Iterator<Item = T> {
    items.into_iter().zip(is_chosen).filter_map(|(item, is_chosen)| is_chosen.then_some(item))
}

/// GeNIe gives a negative cost to what should always be observed.
fn price(cost: ObservationCost) -> String {
    match cost.fixed() {
        _ if cost.most < 0.0 => "none".into(),
        Some(price) => exact(price),
        None => format!("{} to {}", exact(cost.least.max(0.0)), exact(cost.most)),
    }
}

impl Answer for InformationRanking {
    fn report(&self, wording: &Wording) -> Report {
        let candidates = self.observable(wording.network).collect_vec();
        let listed = &candidates[..wording.shown(candidates.len())];
        let values = listed.iter().map(|candidate| candidate.bits).chain([self.entropy]).collect_vec();
        let bits = told_apart(&values, wording.digits - 1, significant);
        let mut report = Report::default();
        report.heading("What to observe next");
        let has_gaussian = wording.has_unobserved_gaussian();
        if has_gaussian {
            report.aside("Gaussian nodes are not ranked.");
        }
        let Some(best) = candidates.first().filter(|best| best.bits > 0.0) else {
            if wording.network.node(self.target.node).is_decision() {
                report
                    .aside("This is a choice. For what seeing a node first is worth, ask for the best plan.");
                return report;
            }
            let is_any_left_out = candidates.len() < self.candidates.len();
            report.aside(format!(
                "No {} node {}can tell anything.",
                if is_any_left_out { "unwatched" } else { "other" },
                if has_gaussian { "with states " } else { "" }
            ));
            return report;
        };
        if wording.details {
            report.aside(format!("Mutual information. Bits still unknown: {}.", bits(self.entropy)));
        } else {
            report.say(format!("{} would tell most.", wording.name(best.node)));
        }
        let cost = |candidate: &MutualInformation| wording.network.node(candidate.node).diagnosis.cost;
        let has_costs = candidates.iter().any(|candidate| cost(candidate).is_some());
        let is_shown =
            [wording.is_roomy(), wording.details, wording.is_roomy() || !wording.details, has_costs];
        let figures = |candidate: &MutualInformation| -> Vec<Rich> {
            let range =
                candidate.extremes().map(|[low, high]| wording.percent_pair([low.1, high.1]).join(" to "));
            let cells = [
                wording.bar(candidate.bits, best.bits),
                bits(candidate.bits).into(),
                range.unwrap_or("the same".into()).into(),
                cost(candidate).map(price).unwrap_or_default().into(),
            ];
            chosen(cells, is_shown).collect()
        };
        let headings = chosen(["tells", "bits", "answer could be", "cost"], is_shown).collect_vec();
        let rows = listed.iter().map(|candidate| figures(candidate)).collect_vec();
        let width = |(at, heading): (usize, &&str)| {
            rows.iter().map(|row| row[at].width()).fold(heading.len(), usize::max) + GAP
        };
        let spare = wording.width.saturating_sub(headings.iter().enumerate().map(width).sum());
        let names = candidates.iter().map(|candidate| wording.name(candidate.node)).collect_vec();
        let room = if wording.in_panel { spare.max(NARROWEST_NAME) } else { usize::MAX };
        let names = shortened(&names.iter().map(String::as_str).collect_vec(), room);
        let line = |(candidate, name): (&&MutualInformation, String)| {
            let cells = [name.into()].into_iter().chain(figures(candidate)).collect();
            (cells, Link::about(candidate.node, self.in_words(candidate, wording)))
        };
        let table =
            Table::new([("", Left)].into_iter().chain(headings.iter().map(|&heading| (heading, Right))));
        wording.list(&mut report, table, candidates.iter().zip(names).map(line));
        report
    }

    fn json(&self, network: &Network) -> Value {
        let bits = self.candidates.iter().map(|candidate| (candidate.node, candidate.bits));
        json!({"entropy": self.entropy, "information": by_node(network, bits)})
    }

    fn marks(&self, network: &Network, _: &Findings) -> Marks {
        let best = self.observable(network).next().filter(|best| best.bits > 0.0);
        Marks::on(best.map(|best| best.node), Mark::new(Role::Blue, '★'), "would tell most")
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        third_of_panel(height)
    }
}

struct Outcomes {
    target: TargetState,
    node: NodeId,
    /// As in [`MutualInformation`].
    outcomes: Vec<(usize, f64)>,
}

impl Answer for Outcomes {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, &Self { target, node, .. }) = (Report::default(), self);
        if self.outcomes.is_empty() {
            return report;
        }
        let event = wording.assignment(target.node, target.state);
        report.heading(format!("Chance of {event}, by {}", wording.name(node)));
        let answers = self.outcomes.iter().map(|&(_, p)| p).collect_vec();
        let largest = answers.iter().copied().fold(0.0, f64::max);
        let shown = percents_apart(&answers, wording.digits - 1);
        let precise = told_apart(&answers, wording.digits + 2, probability);
        let line = |&(state, p): &(usize, f64)| {
            let seen = if wording.findings.state(node) == Some(state) { "seen" } else { "" };
            let cells = [wording.state(node, state).into(), wording.bar(p, largest), shown(p).into()];
            let (finding, exactly) = (wording.assignment(node, state), precise(p));
            let detail = format!("With {finding} and the other evidence, it is {exactly}.");
            (cells.into_iter().chain([Rich::new(seen, Role::Evidence)]).collect(), Link::about(None, detail))
        };
        wording.list(&mut report, Table::plain([Left, Right, Right, Right]), self.outcomes.iter().map(line));
        report
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        fifth_of_panel(height)
    }
}
