//! Findings that are typed as numbers, ranges that are marked on a density, and sliding either with the arrows.

use super::guard::{on_node_that, selected};
use crate::draw::graph::with_unit;
use crate::model::{Finding, Levels, Node};
use crate::stats::ValueRange;
use crate::text::number::{Between, exact, significant};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::distributions::Step;
use crate::tui::panes::network::{Focus, Slide, Tab, node_view};
use crate::tui::widgets::{Motion, Prompt};

pub fn register(list: &mut CommandList) {
    list.section("Network: numbers", Some(PaneId::Network));
    list.add("evidence.number", "", "Observe the node by typing a number", |app| ask(app, false))
        .words("measurement reading value slide")
        .when(Condition(
            |app| on_node_that(app, takes_number),
            "a Gaussian node, or one with intervals or values",
        ));
    list.add("about.range", "", "Mark a range, and see its probability shaded", mark_range)
        .in_menu()
        .words("area between tail chance CDF")
        .when(Condition(
            |app| {
                on_node_that(app, |node| {
                    node.is_gaussian() && app.document().findings().get(node.key).is_none()
                })
            },
            "a Gaussian node that is not observed",
        ));
    list.focused(Condition(
        |app| app.network.session.slide.is_some(),
        "a number to slide; {evidence.cycle} on a Gaussian node asks for one",
    ));
    list.add("slide.less", Motion::Left.keys(), "Slide the number or the range down", |app| {
        slide(app, false)
    })
    .motion()
    .hint("slide");
    list.add("slide.more", Motion::Right.keys(), "Slide the number or the range up", |app| slide(app, true))
        .motion()
        .hint("slide");
    list.add("slide.stop", "Esc Enter", "Stop sliding", |app| app.network.session.slide = None).hint("done");
}

pub fn takes_number(node: &Node) -> bool {
    node.is_gaussian() || node.scale.levels != Levels::None
}

/// The mean of the selected Gaussian node as it was before its own reading, and a round step to slide it by.
fn mean_and_step(app: &App, node: &Node) -> (f64, Step) {
    let view = node_view(&app.network.session, node.key);
    let mut moments = [view.belief, view.before].into_iter().filter_map(|belief| belief.moments(node));
    let of_axis = || view.axis.map_or((0.0, 1.0), |axis| (axis.at(0.5), axis.width() / 6.0));
    let (mean, deviation) = moments.find(|&(_, deviation)| deviation > 0.0).unwrap_or_else(of_axis);
    (mean, Step::within(deviation))
}

/// The round number that is `steps` steps above `x`, or below it.
fn stepped(x: f64, step: Step, steps: i32) -> f64 {
    (0..steps.abs()).fold(x, |x, _| step.from(x, steps > 0, ValueRange::Real))
}

/// Asks what the selected node was seen at, or is forced to.
pub fn ask(app: &mut App, is_forced: bool) {
    let node = selected(app);
    let (key, (mean, step)) = (node.key, mean_and_step(app, node));
    let note = match &node.scale.levels {
        Levels::Bounds(bounds) => {
            let [first, last] = [bounds[0], bounds[bounds.len() - 1]].map(|end| significant(end, 10));
            format!(
                "A number from {first} to {}. It counts as the interval that holds it.",
                with_unit(last, node)
            )
        }
        Levels::Values(_) => "The number that one of its states stands for.".into(),
        Levels::None => {
            let example = with_unit(exact(stepped(mean, step, 3)), node);
            let slide = if app.network.session.is_in(Tab::Time) { "" } else { "; the arrows then slide it" };
            format!("Such as {example}{slide}. Leave it empty for none.")
        }
    };
    let name = node.label().to_owned() + &app.document().model().step_suffix()(app.document().at(key));
    let title = if is_forced { format!("Intervene: set {name} to") } else { format!("Observe {name}") };
    let initial = app.document().findings().value(key).map(exact).unwrap_or_default();
    app.prompt_in_network(Prompt::new(title).note(note).initial(initial), move |app, typed| {
        let session = &mut app.network.session;
        let node = &session.model().nodes[key];
        let finding = match without_unit(typed, node) {
            "" => Finding::default(),
            typed => Finding::typed(node, typed, is_forced).map_err(|error| error.to_string())?,
        };
        session.set_finding(key, finding);
        start_sliding(app, step);
        Ok(())
    });
}

fn without_unit<'a>(typed: &'a str, node: &Node) -> &'a str {
    let bare = node.scale.unit.as_deref().and_then(|unit| typed.trim().strip_suffix(unit));
    bare.filter(|_| node.state(typed).is_err()).unwrap_or(typed).trim()
}

fn mark_range(app: &mut App) {
    let node = selected(app);
    let (key, (mean, step)) = (node.key, mean_and_step(app, node));
    let [low, high] = [-3, 3].map(|steps| exact(stepped(mean, step, steps)));
    let note = format!("Such as {low} to {high}, <= {low} or > {high}. Leave it empty for none.");
    let initial = app.network.session.range_on(key).map(Between::to_typed).unwrap_or_default();
    app.prompt_in_network(Prompt::new("Range").note(note).initial(initial), move |app, typed| {
        let session = &mut app.network.session;
        session.range = match without_unit(typed, &session.model().nodes[key]) {
            "" => None,
            typed => Some((key, Between::typed(typed)?)),
        };
        session.show(Tab::About);
        start_sliding(app, step);
        Ok(())
    });
}

/// The session drops a slide that has nothing to move. In the timeline, the arrows go on moving through time.
fn start_sliding(app: &mut App, step: Step) {
    let session = &mut app.network.session;
    let (Step::By(step), false) = (step, session.is_in(Tab::Time)) else { return };
    let number = session.posteriors.updates;
    session.slide = session.selected().map(|node| Slide { node, step, number, has_moved: false });
    session.focus = Focus::Graph;
}

fn slide(app: &mut App, up: bool) {
    let session = &mut app.network.session;
    let Some(slide @ Slide { node, step, .. }) = session.slide else { return };
    let Some(reading) = session.findings().get(node).and_then(|finding| finding.reading) else {
        session.range =
            session.range_on(node).map(|range| (node, range.shifted(if up { step } else { -step })));
        return;
    };
    let value = Step::By(step).from(reading.value, up, ValueRange::Real);
    if value == reading.value {
        return app.cx.say("The number is too large to move by so small a step.");
    }
    session.document.slide(node, Finding::reading(value, reading.is_forced), slide.number);
    session.slide = Some(Slide { has_moved: true, ..slide });
}
