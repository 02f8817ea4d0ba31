//! What a view of the Why or the Decide tab has to compute, for what is selected.

use itertools::Itertools;

use crate::analysis::{ANALYSES, Agenda, Analysis, DECIDE_TAB, Selection, TargetState};
use crate::model::NodeAt;
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;

pub fn sections(view: &str) -> impl Iterator<Item = &'static Analysis> {
    ANALYSES.iter().filter(move |analysis| analysis.view == view)
}

/// `chosen` has the nodes of the joint.
pub fn agenda(view: &str, chosen: &[NodeAt], session: &Session, cx: &Context) -> Agenda {
    let (Some(network), Some(selected)) =
        (session.document.structure(), session.selected().and_then(|node| session.id(node)))
    else {
        return Agenda::default().advising(
            session.document.obstacle().unwrap_or("This needs a network with every table complete."),
        );
    };
    let chosen = chosen.iter().filter_map(|&at| network.id_at(at));
    let selection = Selection {
        network,
        findings: session.document.compiled_findings(),
        selected,
        target: session
            .likely_query()
            .and_then(|node| Some(TargetState { node: session.query_id()?, state: session.headline(node) })),
        is_query_pinned: session.document.query().is_some(),
        chosen: chosen.filter(|node| network.ids().contains(node)).unique().collect(),
        key: &|command| cx.key(command),
    };
    let mut agenda = Agenda::default();
    if selection.target.is_none() && sections(view).any(|analysis| analysis.about_query) {
        return agenda
            .advising(format!("Every node is observed. {} makes one the query.", cx.key("query.set")));
    }
    for analysis in sections(view) {
        let Agenda { mut computations, advice } = (analysis.agenda)(&selection);
        if view != DECIDE_TAB {
            for computation in &mut computations {
                computation.under_plan = Some(selection.picked(analysis));
            }
        }
        agenda.computations.extend(computations);
        agenda.advice = advice.or(agenda.advice);
    }
    if !network.has_numbers() {
        agenda.computations.retain(|computation| !computation.needs_numbers);
        if agenda.computations.is_empty() {
            let advice = "This needs every table. {why.independence} and {why.blanket} need only the graph.";
            return agenda.advising(cx.with_keys(advice).to_string());
        }
    }
    if view != DECIDE_TAB && network.follows_plan(selection.findings) {
        let rest = agenda.advice.unwrap_or_default();
        agenda.advice = Some(format!("Decisions left open follow the best plan. {rest}"));
    }
    agenda
}
