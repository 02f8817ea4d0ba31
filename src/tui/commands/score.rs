//! The commands that check a node's predictions against the open cases.

use super::panel::motion;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::learning::View;
use crate::tui::panes::network::{Focus, Split, Tab};
use crate::tui::widgets::Motion;

/// A lower panel cannot show the figures and the plot together, so they take the whole pane.
const ROOMY: u16 = 30;

pub fn register(list: &mut CommandList) {
    list.section("Network: check predictions", Some(PaneId::Network));
    list.add("data.score", "", "Check how well the query is predicted from the cases", open)
        .words("accuracy confusion matrix calibration log loss cross-validation folds held out test evaluate")
        .when(Condition(
            |app| app.network.data.origin.is_some() && !app.document().repeats(),
            "a table of cases, and a network that does not repeat in time; {file.open} opens one",
        ));

    list.focused(Condition(
        |app| app.network.shows_score() && app.network.session.focus == Focus::Panel,
        "the focus in the score; {data.score} shows it",
    ));
    motion(list, "score.up", Motion::Up, "Scroll the score up").hint("scroll");
    motion(list, "score.down", Motion::Down, "Scroll the score down").hint("scroll");
    list.add("score.close", "Esc", "Go back to the cases", |app| show(app, false)).hint("back");

    list.focused(Condition(|app| app.network.shows_score(), "the score; {data.score} shows it"));
    list.add("score.method", "m", "Switch between held-out cases and the network's own numbers", |app| {
        app.network.data.score.is_as_given ^= true
    })
    .hint("method");
}

fn open(app: &mut App) {
    let is_low = app.network.session.areas.panel.height < ROOMY;
    show(app, true);
    if is_low {
        app.network.session.split = Split::PanelOnly;
    }
}

fn show(app: &mut App, is_open: bool) {
    let pane = &mut app.network;
    match &mut pane.learning {
        Some(learning) => learning.show(if is_open { View::Score } else { View::Cases }, &mut pane.session),
        None => pane.data.score.is_open = is_open,
    }
    let session = &mut pane.session;
    (session.tab, session.split, session.focus) = (Tab::Data, Split::Both, Focus::Panel);
}
