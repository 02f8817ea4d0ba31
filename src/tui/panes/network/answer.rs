//! The sentence under the graph: the belief in the query, or the best choice where that is the question.

use super::node_view::{marked_range, node_view};
use super::session::Session;
use crate::analysis::beliefs::headline_state;
use crate::analysis::numbers::with_deviation;
use crate::analysis::wording::{belief_in_words, chance_is, in_a_sentence};
use crate::analysis::{Wording, plan_in_a_line};
use crate::draw::graph::{NodeView, with_unit};
use crate::model::{Findings, Node, NodeKey};
use crate::text::number::amount;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;

/// The cells that the sentence takes besides its node and state.
const AROUND_THE_NAMES: usize = 50;

/// Empty when nothing is asked. Long names are cut, so that the number always shows.
pub fn answer(session: &Session, as_formula: bool, cx: &Context) -> Rich {
    let (nodes, query) = (&session.model().nodes, session.document.query());
    let of_plan = |&node: &NodeKey| nodes[node].cpd().is_none();
    let asks_for_plan = match query {
        _ if session.selected().is_some_and(|node| of_plan(&node)) => true,
        Some(query) => of_plan(&query),
        None => session.aside.is_empty(),
    };
    let plan = asks_for_plan.then(|| best_choice(session, cx)).flatten();
    let belief = || {
        let view = node_view(session, query.filter(|query| !of_plan(query))?);
        if !view.is_query {
            at_another_step(view.node, session, cx)
        } else if view.node.is_gaussian() {
            estimate(&view, session, cx)
        } else {
            chance(&view, as_formula, session, cx)
        }
    };
    plan.or_else(belief).unwrap_or_default()
}

/// What follows the query's name to say its step.
fn when(session: &Session) -> String {
    session.document.scenario().query.map(session.model().step_suffix()).unwrap_or_default()
}

/// The belief in a query that is not at the step on show, as the timeline has it.
fn at_another_step(node: &Node, session: &Session, cx: &Context) -> Option<Rich> {
    let (trajectory, _) = session.trajectory.as_ref().filter(|(_, is_fresh)| *is_fresh)?;
    let numbers =
        trajectory.smoothed(trajectory.network.id(node.key)?, session.document.scenario().query?.step)?;
    let name = cells::truncate(node.label(), room(cx)) + &when(session);
    let sentence = if node.is_gaussian() {
        let shown = with_deviation((numbers[0], numbers[1].sqrt()), cx.theme.digits);
        Rich::from(format!("{name} is ")).and(with_unit(shown, node), Role::Query).and(".", Role::Plain)
    } else {
        let asked = session.asked_state().filter(|&(asked, _)| asked == node.key);
        let state = asked.map_or_else(|| headline_state(node, numbers), |(_, state)| state);
        let event = format!("{name} = {}", named(node, state, cx).1);
        belief_in_words(event, cx.theme.percent(numbers[state]), session.has_evidence(), cx.details)
    };
    Some(sentence.and("   ", Role::Plain))
}

fn room(cx: &Context) -> usize {
    usize::from(cx.area.width).saturating_sub(AROUND_THE_NAMES).max(12)
}

/// The node's label and one of its states, cut to fit the sentence together.
fn named(node: &Node, state: usize, cx: &Context) -> (String, String) {
    let state = cells::truncate(node.state_label(state), room(cx) / 2);
    (cells::truncate(in_a_sentence(node.label()), room(cx).saturating_sub(cells::width(&state))), state)
}

/// `sentence`, and how its number, shown as `now`, compares with the prior's. `None` if that is too long.
fn compared(sentence: Rich, [now, was]: [&str; 2], change: &str, cx: &Context) -> Option<Rich> {
    let end = if now == was {
        ", as with no evidence.".into()
    } else {
        format!(", {change} {was} with no evidence.")
    };
    Some(sentence.and(end, Role::Plain))
        .filter(|sentence| cx.theme.width(sentence.clone()) + 2 <= cx.area.width.into())
}

fn chance(view: &NodeView, as_formula: bool, session: &Session, cx: &Context) -> Option<Rich> {
    let state = session.headline(view.node.key);
    let (p, (name, value)) = (view.belief.number(state)?, named(view.node, state, cx));
    let (event, shown) = (format!("{name}{} = {value}", when(session)), cx.theme.percent(p));
    let with_prior = view.prior.number(state).filter(|_| !as_formula).and_then(|was| {
        let change = if p > was { "up from" } else { "down from" };
        compared(chance_is(&event, shown.clone()), [&shown, &cx.theme.percent(was)], change, cx)
    });
    let plain = || belief_in_words(&event, shown.clone(), session.has_evidence(), as_formula);
    Some(with_prior.unwrap_or_else(|| plain().and("   ", Role::Plain)))
}

/// The mean and deviation of a Gaussian node, or the chance of the range that is marked on it.
fn estimate(view: &NodeView, session: &Session, cx: &Context) -> Option<Rich> {
    let (name, has_evidence) =
        (cells::truncate(view.node.label(), room(cx)) + &when(session), session.has_evidence());
    if let Some((range, chance)) = marked_range(view, session) {
        return Some(
            belief_in_words(range.event(&name), chance, has_evidence, cx.details).and("   ", Role::Plain),
        );
    }
    let now = view.belief.moments(view.node)?;
    let shown = with_deviation(now, cx.theme.digits);
    let sentence = Rich::from(format!("{name} is ")).and(with_unit(&shown, view.node), Role::Query);
    let with_prior = view.prior.moments(view.node).filter(|_| !cx.details).and_then(|was| {
        let before = with_deviation(was, cx.theme.digits);
        let change = match now.0 > was.0 {
            _ if shown.split(' ').next() == before.split(' ').next() => "against",
            true => "up from",
            false => "down from",
        };
        compared(sentence.clone(), [&shown, &before], change, cx)
    });
    let end = if has_evidence { ", given the evidence.   " } else { ". No evidence yet.   " };
    Some(with_prior.unwrap_or_else(|| sentence.and(end, Role::Plain)))
}

/// The whole plan if it fits. Otherwise, what to choose at the selected decision, else at the query, else at the
/// first that is open; and the plan's worth.
fn best_choice(session: &Session, cx: &Context) -> Option<Rich> {
    let (nodes, current) = (&session.model().nodes, session.posteriors.current.as_ref()?);
    let plan = current.beliefs.plan()?;
    let worth = Rich::new(amount(plan.expected_utility, cx.theme.digits), Role::Query);
    let no_findings = Findings::default();
    let page = Wording::for_page(&current.network, &no_findings, 0, cx.theme.digits);
    let wording = Wording { in_panel: true, width: usize::from(cx.area.width).saturating_sub(2), ..page };
    if let Some(line) = plan_in_a_line(plan, &wording) {
        let gap = " ".repeat((wording.width - line.width()).min(3));
        return Some(line.and(gap, Role::Plain));
    }
    let is_open = |&node: &NodeKey| {
        nodes.get(node).is_some_and(Node::is_decision) && !session.findings().is_settled(node)
    };
    let in_order = current.network.parents_first().iter().map(|&id| current.network.key(id));
    let mut candidates = session.selected().into_iter().chain(session.document.query()).chain(in_order);
    let lead = match candidates.find(is_open).map(|decision| node_view(session, decision)) {
        None if nodes.iter().any(Node::is_decision) => {
            "With every choice made, the expected utility is ".into()
        }
        None => "The expected utility is ".into(),
        Some(view) => match (view.belief.best(), named(view.node, view.headline(), cx)) {
            (Some(_), (name, option)) => Rich::from(format!("Best choice for {name}: "))
                .and(option, Role::Query)
                .and(". The plan is worth ", Role::Plain),
            (None, (name, _)) => format!("{name} depends on what is seen. The plan is worth ").into(),
        },
    };
    Some(lead.then(&worth).and(".   ", Role::Plain))
}
