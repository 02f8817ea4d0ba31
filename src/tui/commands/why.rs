//! The commands of the Why and Decide tabs.

use super::guard::ON_NODE;
use super::panel::motion;
use crate::analysis::{ANALYSES, Action, Analysis, DECIDE_TAB, VERDICT, ViewCommand};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::{Focus, Tab};
use crate::tui::practice::WITHHELD;
use crate::tui::widgets::Motion;

pub fn register(list: &mut CommandList) {
    list.section("Network: why", Some(PaneId::Network));
    for analysis in ANALYSES {
        for &ViewCommand { name, keys, help, words, action } in analysis.commands {
            let command = list.add(name, keys, help, move |app| run(app, analysis, action)).words(words);
            match action {
                Action::Show | Action::ToggleNode if !analysis.about_query => command.when(ON_NODE).in_menu(),
                Action::Expand(_) if analysis.view == DECIDE_TAB => command
                    .when(Condition(
                        |app| {
                            app.network.session.is_on_node()
                                && app.network.session.tabs().contains(&Tab::Decide)
                        },
                        "a network with a decision",
                    ))
                    .in_menu(),
                Action::ClearNodes => command
                    .when(Condition(
                        |app| app.network.why.shows_chosen_nodes(&app.network.session),
                        "the joint to be showing",
                    ))
                    .in_menu(),
                _ => command.when(ON_NODE),
            };
        }
    }

    list.focused(Condition(
        |app| app.network.why.has_focus(&app.network.session),
        "the focus in the Why tab; {panel.focus} moves it",
    ));
    motion(list, "why.up", Motion::Up, "Go to the row above").hint("row");
    motion(list, "why.down", Motion::Down, "Go to the row below").hint("row");
    motion(list, "why.page-up", Motion::PageUp, "Go ten rows up");
    motion(list, "why.page-down", Motion::PageDown, "Go ten rows down");
    motion(list, "why.previous", Motion::Left, "Show the previous view of the Why tab")
        .hint("view")
        .when(Condition(|app| app.network.session.tab == Tab::Why, "the Why tab"));
    motion(list, "why.next", Motion::Right, "Show the next view of the Why tab")
        .hint("view")
        .when(Condition(|app| app.network.session.tab == Tab::Why, "the Why tab"));
    list.add("why.expand", "Enter", "Give the whole panel to the cursor's list", expand)
        .hint("whole list")
        .when(Condition(
            |app| app.network.why.expanded.is_none() && app.network.why.stop(&app.network.session).is_some(),
            "a row under the cursor",
        ));
    list.add("why.collapse", "Esc Enter", "Show the other lists again", |app| app.network.why.expand(None))
        .hint("back")
        .when(Condition(
            |app| app.network.why.expanded.is_some() && !app.network.why.is_working(),
            "a list that has the whole panel",
        ));
}

fn run(app: &mut App, analysis: &Analysis, action: Action) {
    match action {
        Action::Show | Action::ShowWhole => show(app, analysis),
        Action::Expand(computation) => {
            show(app, analysis);
            app.network.why.expand(Some(computation));
            app.network.session.focus = Focus::Panel;
        }
        Action::NextState => {
            app.network.session.pin_query();
            app.network.session.turn_state(1);
            if app.network.session.asked_state().is_none() {
                app.cx.say("The query has no states to ask about.");
            }
        }
        Action::ToggleNode => {
            toggle_node(app);
            show(app, analysis);
        }
        Action::ClearNodes => app.network.why.chosen.clear(),
    }
}

fn show(app: &mut App, analysis: &Analysis) {
    // The first view's key is also the way to the tab.
    if app.cx.is_practising() && ![ANALYSES[0].view, VERDICT[0], DECIDE_TAB].contains(&analysis.view) {
        return app.cx.say(app.cx.with_keys(WITHHELD));
    }
    if analysis.about_query {
        app.network.session.pin_query();
    }
    app.network.why.show(analysis.view, &mut app.network.session);
}

fn expand(app: &mut App) {
    let why = &mut app.network.why;
    why.expand(why.stop(&app.network.session).map(|&(_, computation)| computation));
}

fn toggle_node(app: &mut App) {
    let (why, session) = (&mut app.network.why, &mut app.network.session);
    let Some(selected) = session.selected().map(|node| session.document.at(node)) else { return };
    let in_view = why.shows_chosen_nodes(session);
    match why.chosen.iter().position(|&chosen| chosen == selected) {
        Some(at) if in_view => drop(why.chosen.remove(at)),
        // From another view the key only brings the joint back, so that nothing is dropped unseen.
        Some(_) => {}
        None => why.chosen.push(selected),
    }
}
