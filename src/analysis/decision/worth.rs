//! The value of information in words: the nodes in order of it, and the working of each.

use itertools::Itertools;
use serde_json::{Value, json};

use super::information::{InformedChoice, ValueOfInformation, values_of_information};
use super::rules;
use crate::analysis::conditioning::Conditioned;
use crate::analysis::declaration::Answer;
use crate::analysis::wording::{Wording, by_node, fifth_of_panel, third_of_panel};
use crate::infer::InferError;
use crate::infer::decision::Standing;
use crate::model::{Network, NodeId};
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::number::{amount, counted, told_apart};
use crate::text::{Rich, Role};

const MOST_SWITCHES: usize = 3;
/// The best choices after a sight are named for this many decisions.
const MOST_CHOICES: usize = 3;
const FEWEST_STATES: usize = 6;

/// Every node that could be seen first. It is `None` once every decision is made.
pub struct Ranking(Option<Vec<ValueOfInformation>>);

pub enum Workings {
    Of(Vec<ValueOfInformation>),
    /// This node cannot be seen before the first open decision.
    Unseen(NodeId),
}

impl Ranking {
    pub fn new(engine: &mut Conditioned) -> Result<Self, InferError> {
        let values = values_of_information(engine, &engine.network.ids().collect_vec())?;
        Ok(Self((!engine.plan()?.policies.is_empty()).then_some(values)))
    }

    /// Those of the first `most` nodes.
    pub fn workings(&self, most: usize) -> Workings {
        Workings::Of(self.0.iter().flatten().take(most).cloned().collect())
    }
}

impl Workings {
    pub fn of_node(engine: &mut Conditioned, node: NodeId) -> Result<Self, InferError> {
        let plan = engine.plan()?;
        Ok(match plan.standing(node) {
            _ if plan.policies.is_empty() => Self::Of(Vec::new()),
            Some(_) => Self::Of(values_of_information(engine, &[node])?),
            None => Self::Unseen(node),
        })
    }
}

impl Answer for Ranking {
    fn report(&self, wording: &Wording) -> Report {
        let Some(all) = &self.0 else { return Report::default() };
        let note = "The value of information: the average gain from choosing after seeing it.";
        let mut report = wording.headed("What it is worth to find out first", note);
        let Some(first) = all.first().filter(|first| first.value > 0.0) else {
            report.aside("Nothing: no one node could change the choice.");
            return report;
        };
        let values = all.iter().take(wording.shown(all.len())).map(|candidate| candidate.value).collect_vec();
        let shown = told_apart(&values, wording.digits, amount);
        let line = |candidate: &ValueOfInformation| {
            let &ValueOfInformation { node, value, .. } = candidate;
            let cells = vec![wording.name(node).into(), wording.bar(value, first.value), shown(value).into()];
            (cells, Link::about(node, switches(wording, candidate)))
        };
        wording.list(&mut report, Table::plain([Left, Right, Right]), all.iter().map(line));
        report
    }

    fn json(&self, network: &Network) -> Value {
        let all = || self.0.iter().flatten();
        let outcome = |node: NodeId, seen: &InformedChoice| {
            let option = |&(decision, best): &(NodeId, Option<usize>)| {
                let decision = network.node(decision);
                (&decision.name, best.map(|best| decision.states[best].as_str()))
            };
            json!({
                "state": network.node(node).states[seen.state],
                "probability": seen.p,
                "choose": Value::from_iter(seen.best.iter().map(option)),
                "expected_utility": seen.value,
                "gain": seen.gain,
            })
        };
        let working = |own: &ValueOfInformation| match own.standing {
            Standing::Seen => json!("seen"),
            Standing::Separated => json!("separated"),
            Standing::Telling => own.choices.iter().map(|seen| outcome(own.node, seen)).collect(),
        };
        json!({
            "value_of_information": by_node(network, all().map(|own| (own.node, own.value))),
            "information_working": by_node(network, all().map(|own| (own.node, working(own)))),
        })
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        fifth_of_panel(height)
    }
}

impl Answer for Workings {
    fn report(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        match *self {
            Self::Of(ref all) => {
                let (valuable, worthless) = all.split_at(all.partition_point(|own| own.value > 0.0));
                for own in valuable {
                    report.section(working(wording, own));
                }
                if !valuable.is_empty() && !worthless.is_empty() {
                    report.gap();
                }
                for own in worthless {
                    report.say(switches(wording, own));
                }
            }
            Self::Unseen(node) => {
                let why = match wording.network.node(node) {
                    _ if wording.findings.is_settled(node) => "is known already",
                    own if !own.has_table() => "is not a chance node with states",
                    _ => "cannot be seen until a decision is made",
                };
                report.aside(format!("{} {why}, so it has no value of information.", wording.name(node)));
            }
        }
        report
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        third_of_panel(height).max(FEWEST_STATES)
    }
}

fn working(wording: &Wording, own: &ValueOfInformation) -> Report {
    let (name, value) = (wording.name(own.node), wording.amount(own.value));
    let note = "A gain is what choosing anew adds to keeping to the plan, once you have seen that state.";
    let mut report = wording.headed(&format!("Seeing {name} first is worth {value}"), note);
    let mut seen = own.choices.iter().collect_vec();
    if seen.len() > wording.shown(seen.len()) {
        seen.sort_by(|a, b| (b.p * b.gain).total_cmp(&(a.p * a.gain)));
    }
    let line = |seen: &&InformedChoice| {
        let best = Rich::new(choices(wording, seen), if seen.gain > 0.0 { Role::Good } else { Role::Plain });
        let [state, p, gain] =
            [wording.state(own.node, seen.state), wording.percent(seen.p), wording.amount(seen.gain)];
        (vec![state.into(), best, p.into(), gain.into()], Link::about(None, switch(wording, own.node, seen)))
    };
    let table = Table::new([("if it is", Left), ("best then", Left), ("chance", Right), ("gain", Right)]);
    wording.list(&mut report, table, seen.iter().map(line));
    let gains = seen.iter().filter(|seen| seen.gain > 0.0).collect_vec();
    let term =
        |seen: &&&InformedChoice| format!("{} × {}", wording.percent(seen.p), wording.amount(seen.gain));
    let terms =
        gains.iter().take(wording.rows).map(term).chain((gains.len() > wording.rows).then(|| "…".into()));
    report.say(Rich::from(format!("{} = ", { terms }.join(" + "))).and(value, Role::Strong));
    report
}

/// The best options once `seen` is known.
fn choices(wording: &Wording, seen: &InformedChoice) -> String {
    let option = |&(decision, best): &(NodeId, Option<usize>)| match best {
        Some(best) if seen.best.len() == 1 => wording.state(decision, best),
        Some(best) => rules::choice(wording, decision, best),
        None => format!("{} varies", wording.name(decision)),
    };
    seen.best
        .iter()
        .take(MOST_CHOICES)
        .map(option)
        .chain((seen.best.len() > MOST_CHOICES).then(|| "…".into()))
        .join(", ")
}

fn switch(wording: &Wording, node: NodeId, seen: &InformedChoice) -> String {
    let (state, p) = (wording.assignment(node, seen.state), wording.percent(seen.p));
    if seen.gain > 0.0 {
        format!(
            "If {state} ({p} likely), the best is {}: it gains {}.",
            choices(wording, seen),
            wording.amount(seen.gain)
        )
    } else {
        format!("If {state} ({p} likely), the plan stays as good as any.")
    }
}

/// What would have to be seen for the plan to change, or why nothing would.
fn switches(wording: &Wording, own: &ValueOfInformation) -> String {
    let switches = own.choices.iter().filter(|seen| seen.gain > 0.0).collect_vec();
    if switches.is_empty() {
        let why = match own.standing {
            Standing::Seen => "it is seen in time anyway",
            Standing::Separated => "it tells nothing more about the payoffs at stake",
            Standing::Telling => "whatever it shows, the choice stays the same",
        };
        return format!("Seeing {} first is worth 0: {why}.", wording.name(own.node));
    }
    let rest = (switches.len() > MOST_SWITCHES)
        .then(|| format!("{} would change it too.", counted(switches.len() - MOST_SWITCHES, "more state")));
    switches.iter().take(MOST_SWITCHES).map(|seen| switch(wording, own.node, seen)).chain(rest).join(" ")
}
