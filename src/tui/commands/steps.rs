//! The commands that step through the working. Those that bring it into view work from any tab.

use itertools::Itertools;

use super::draws::{self, choose_sampler};
use super::export;
use super::guard::ON_NODE;
use super::panel::motion;
use crate::analysis::working::SAMPLERS;
use crate::infer::trace::Scaled;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::steps::{Method, Move, Working};
use crate::tui::panes::network::{Focus, Tab};
use crate::tui::widgets::{Item, Motion, Picker};

const MOST_SOURCES: usize = 1000;
const ELIMINATING: Condition<App> = Condition(
    |app| shown(app, Method::Elimination).is_some(),
    "variable elimination to be showing; {steps.method} switches to it",
);

pub fn register(list: &mut CommandList) {
    list.section("Network: step through the working", Some(PaneId::Network));
    list.when(ON_NODE);
    list.leading(has_focus);
    list.add("steps.next", "n", "Take the next step of the working", |app| go(app, Move::Next))
        .hint("step")
        .words("enumeration joint chain rule Bayes inference");
    list.add("steps.previous", "p", "Go back one step", |app| go(app, Move::Previous)).hint("step");
    list.add("steps.next-term", ".", "Finish this term or elimination, or else the next", |app| {
        go(app, Move::NextGroup)
    });
    list.add("steps.previous-term", ",", "Go back a whole term or elimination", |app| {
        go(app, Move::PreviousGroup)
    });
    list.add("steps.result", "N", "Go to the result", |app| go(app, Move::Result));
    list.add("steps.start", "P", "Go to the start of the working", |app| go(app, Move::Start));
    list.add("steps.play", "f", "Play the steps, or pause", |app| {
        app.network.steps.play(&mut app.network.session, &app.cx)
    });
    list.add("steps.method", "m", "Switch to the next way of working it out", |app| {
        engage(app);
        if !app.network.steps.switch() {
            let has_numbers = app.document().network().is_ok();
            app.cx.say(if has_numbers {
                "This question is worked out in only one way."
            } else {
                "The other ways need every table."
            });
        }
    })
    .words("method enumeration elimination");
    list.add("steps.eliminate", "", "Work the query out by variable elimination", |app| {
        engage(app);
        app.network.steps.adopt(Method::Elimination)
    })
    .words("VE factor sum out bucket");
    draws::register(list);
    list.add("steps.largest", "b", "Jump to the biggest term of the sum", seek_largest).when(Condition(
        |app| shown(app, Method::Enumeration).is_some(),
        "enumeration to be showing; {steps.method} switches to it",
    ));
    list.add("steps.order", "g", "Choose the next node to eliminate", choose_order)
        .when(ELIMINATING)
        .words("elimination ordering min-fill treewidth");
    list.add("steps.trace", "T", "Trace the factor's cell to a cell that made it", trace).when(ELIMINATING);
    list.add("steps.untrace", "Esc", "Return from a traced cell", untrace).hint("back").when(Condition(
        |app| shown(app, Method::Elimination).is_some_and(|working| working.factors.is_tracing()),
        "a traced cell",
    ));
    list.add(
        "steps.export",
        "W",
        "Write what shows: the graph as a picture, or the working or a result",
        export::export,
    )
    .words("export homework report solution Markdown LaTeX CSV draw figure image SVG TikZ DOT");

    list.focused(Condition(has_focus, "the focus in the Steps tab; {panel.focus} moves it"));
    motion(list, "steps.up", Motion::Up, "Select the cell above, or scroll");
    motion(list, "steps.down", Motion::Down, "Select the cell below, or scroll");
    motion(list, "steps.page-up", Motion::PageUp, "Move ten cells up");
    motion(list, "steps.page-down", Motion::PageDown, "Move ten cells down");
}

fn has_focus(app: &App) -> bool {
    app.network.session.is_in(Tab::Steps)
}

/// The working, if it shows and is by `method`.
fn shown(app: &App, method: Method) -> Option<&Working> {
    app.network
        .steps
        .working
        .as_ref()
        .filter(|working| working.method == method && app.network.session.shows(Tab::Steps))
}

fn engage(app: &mut App) -> Option<&mut Working> {
    if app.network.session.shows(Tab::Sample) {
        choose_sampler(app, SAMPLERS[app.network.sample.chosen]);
    }
    app.network.steps.engage(&mut app.network.session, &app.cx)
}

fn go(app: &mut App, motion: Move) {
    if app.cx.is_practising() && app.network.session.shows(Tab::Why) && motion == Move::Next {
        return app.network.session.select_next_unknown();
    }
    let was_shown = app.network.session.shows(Tab::Steps);
    let had_own_way = matches!(app.network.session.panel(), Some(Tab::Decide | Tab::Sample));
    engage(app);
    // The tree opens whole, before any of it is rolled back, and samples open on their method.
    if had_own_way && matches!(motion, Move::Next) {
        return;
    }
    let steps = &mut app.network.steps;
    let (is_at_end, reason) = match motion {
        Move::Next | Move::NextGroup | Move::Result => {
            (steps.is_finished(), "This is the last step. {steps.start} goes back to the start.")
        }
        _ => (steps.is_at_start(), "This is the start. {steps.next} takes the first step."),
    };
    let has_steps = steps.working.as_ref().is_some_and(|working| !working.has_no_answer())
        || steps.stepper.as_ref().is_some_and(|stepper| stepper.derivation().is_some());
    if is_at_end && was_shown && has_steps {
        app.cx.say(app.cx.with_keys(reason));
    }
    steps.go(motion);
}

fn seek_largest(app: &mut App) {
    if let Some(working) = engage(app) {
        working.terms.seeks_largest = true;
    }
}

fn choose_order(app: &mut App) {
    let hides_sizes = app.cx.is_practising();
    let Some(Working { factors, .. }) = engage(app) else { return };
    let Some(plan) = factors.plan().cloned() else { return factors.wants_choice = true };
    let (network, hidden) = (plan.formula().network(), plan.order().len());
    let left_out = plan.formula().left_out().iter().copied().filter(|&node| network.node(node).has_table());
    let left_out =
        left_out.map(|node| (node, "left out unless chosen: it sums to 1".to_owned())).collect_vec();
    if hidden == 0 && left_out.is_empty() {
        return app.cx.say("No node is hidden, so there is no order to choose.");
    }
    // With every node settled, the choice starts again from the first.
    let done = if left_out.is_empty() { factors.settled() % hidden } else { factors.settled() };
    let sized = |(node, size): (_, Scaled)| {
        (
            node,
            if hides_sizes {
                String::new()
            } else {
                format!("needs a factor of {} cells", size.to_grouped())
            },
        )
    };
    let choices = plan.choices(done).into_iter().map(sized).chain(left_out).collect_vec();
    let nodes = choices.iter().map(|(node, cost)| {
        let node = network.node(*node);
        Item::new(node.label()).detail(cost).named([node.name.as_str()])
    });
    let items = nodes.chain([Item::new("(let it choose)").detail("keeps the factors small")]);
    let selected = choices.iter().position(|&(node, _)| {
        Some(node) == app.network.session.selected().and_then(|selected| app.network.session.id(selected))
    });
    let mut title = format!("Eliminate next ({} of {})", done + 1, hidden.max(done + 1));
    if let Some(&last) = plan.order()[..done].last() {
        title += &format!(", after {}", network.node(last).label());
    }
    app.pick_in_network(Picker::new(title, items).starting_at(selected.unwrap_or(0)), move |app, item| {
        if let Some(working) = &mut app.network.steps.working {
            working.reorder(
                &plan.order()[..done],
                choices.get(item).map(|&(node, _)| node),
                app.cx.theme.digits,
            );
        }
    });
}

fn trace(app: &mut App) {
    app.network.steps.playing = false;
    let Some(working) = &app.network.steps.working else { return };
    let (notation, factors) = (working.shown_notation(&app.cx), &working.factors);
    let Some((cells, cursor)) = factors.cells().zip(factors.cursor()) else {
        return app.cx.say("No factor's numbers are on show, so there is no cell to trace.");
    };
    let sources = cells.sources(cursor).into_iter().take(MOST_SOURCES).collect_vec();
    let name = notation.cell_name(cells, cursor);
    if sources.is_empty() {
        return app.cx.say(format!("The trail ends here, since {name} is given."));
    }
    app.network.session.focus = Focus::Panel;
    let operands = notation.operands(cells, cursor).take(sources.len());
    let items = operands.map(|(name, value)| Item::new(name.to_string()).detail(value.to_string()));
    let picker = Picker::new(format!("Trace {name} back to"), items);
    app.pick_in_network(picker, move |app, item| {
        if let Some(working) = &mut app.network.steps.working {
            working.factors.trace(sources[item]);
        }
    });
}

fn untrace(app: &mut App) {
    if let Some(working) = &mut app.network.steps.working {
        working.factors.untrace();
    }
}
