//! Moving through time, in a network that repeats.

use super::panel::motion;
use super::typed;
use crate::model::MAX_STEPS;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::widgets::Motion;

pub fn register(list: &mut CommandList) {
    list.section("Network: time", Some(PaneId::Network));
    list.add("time.step", "", "Go to a step in time by its number", ask_for_step)
        .words("timeline slice filtering smoothing prediction Viterbi HMM Kalman")
        .when(Condition(|app| app.document().repeats(), "an edge from the step before"));
    list.focused(Condition(
        |app| app.network.session.is_in(Tab::Time),
        "the focus in the Time tab; {panel.focus} moves it",
    ));
    motion(list, "time.left", Motion::Left, "Go to the step before").hint("time");
    motion(list, "time.right", Motion::Right, "Go to the next step").hint("time");
    motion(list, "time.up", Motion::Up, "Select the node above");
    motion(list, "time.down", Motion::Down, "Select the node below");
    motion(list, "time.page-back", Motion::PageUp, "Go back by the width of the chart");
    motion(list, "time.page-on", Motion::PageDown, "Go on by the width of the chart");
    motion(list, "time.first", Motion::First, "Go to step 0");
    motion(list, "time.last", Motion::Last, "Go to the last step with a finding");
}

/// Moves by a step, from wherever the focus is.
pub fn turn(app: &mut App, by: isize) {
    let document = &mut app.network.session.document;
    match document.step().checked_add_signed(by).filter(|&step| step < MAX_STEPS) {
        Some(step) => document.go_to(step),
        None => app.cx.say(if by < 0 { "This is the first step." } else { "This is the last step." }),
    }
}

fn ask_for_step(app: &mut App) {
    typed::number(app, "Go to step", 0..=MAX_STEPS - 1, |app, step| app.network.session.document.go_to(step));
}
