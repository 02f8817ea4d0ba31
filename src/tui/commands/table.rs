//! The commands of the Table tab.

use super::edit::{ON_CHANCES, apply, states};
use super::panel::motion;
use crate::model::edit::Edit;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::{Focus, Tab};
use crate::tui::widgets::Motion;

pub fn register(list: &mut CommandList) {
    list.section("Network: edit a table", Some(PaneId::Network));
    list.leading(|app| app.network.session.is_building());
    list.add("table.edit", "e", "Edit the node's table", edit)
        .hint("edit")
        .when(Condition(
            |app| {
                app.network.session.is_on_node()
                    && (!app.network.session.is_in(Tab::Table) || on_decision(app))
            },
            "a node whose table you are not in already",
        ))
        .in_menu()
        .words("CPT CPD conditional probability parameters payoffs utility mean variance slope options");
    list.add("table.noisy-or", "", "Turn the table into a noisy-OR or noisy-MAX, or back", toggle_gate)
        .when(ON_CHANCES)
        .in_menu()
        .words("gate canonical leak");

    list.focused(Condition(
        |app| app.network.session.is_in(Tab::Table) && app.network.session.is_on_node(),
        "the focus in a table; {table.edit} goes there",
    ));
    list.add("table.accept", "Enter", "Accept the number and move down", |app| {
        app.network.table.accept(&mut app.network.session, &mut app.cx)
    })
    .hint("accept")
    .when(Condition(is_typing, "a number being typed"));
    list.add("table.next", "Tab", "Accept the number and move to the next cell", |app| {
        app.network.table.next(&mut app.network.session, &mut app.cx)
    })
    .hint("next")
    .when(Condition(is_typing, "a number being typed"));
    list.add("table.abandon", "Esc", "Drop what was typed", |app| app.network.table.abandon())
        .hint("cancel")
        .when(Condition(is_typing, "a number being typed"));
    list.add("table.leave", "Esc", "Go back to the graph", |app| app.network.session.focus = Focus::Graph)
        .hint("done")
        .when(Condition(|app| !is_typing(app), "the number to be finished"));
    list.add("table.retype", "Enter F2", "Change the cell's number; typing replaces it", |app| {
        if on_decision(app) { states(app) } else { app.network.table.retype(&app.network.session) }
    })
    .when(Condition(|app| !is_typing(app), "the number to be finished"));
    list.add("table.complete", "=", "Give the cell what the rest of its row leaves", |app| {
        app.network.table.complete(&mut app.network.session, &mut app.cx)
    })
    .hint("fill in")
    .when(Condition(has_rows, "a full table of chances"));
    list.add("table.normalise", "%", "Scale the row to sum to 1", |app| {
        app.network.table.normalise(&mut app.network.session, &mut app.cx, false)
    })
    .hint("scale to 1")
    .when(Condition(has_rows, "a full table of chances"))
    .words("normalize");
    list.add("table.normalise-all", "", "Scale every marked row to sum to 1", |app| {
        app.network.table.normalise(&mut app.network.session, &mut app.cx, true)
    })
    .when(Condition(has_rows, "a full table of chances"));
    list.add("table.next-fault", "!", "Go to the next row that does not sum to 1", |app| {
        app.network.table.next_fault(&mut app.network.session, &mut app.cx)
    })
    .when(Condition(has_rows, "a full table of chances"));
    motion(list, "table.left", Motion::Left, "Move left");
    motion(list, "table.down", Motion::Down, "Move down");
    motion(list, "table.up", Motion::Up, "Move up");
    motion(list, "table.right", Motion::Right, "Move right");
    motion(list, "table.page-down", Motion::PageDown, "Move down a page");
    motion(list, "table.page-up", Motion::PageUp, "Move up a page");
    motion(list, "table.first", Motion::First, "Go to the first row");
    motion(list, "table.last", Motion::Last, "Go to the last row");
}

fn on_decision(app: &App) -> bool {
    let session = &app.network.session;
    session.selected().is_some_and(|node| session.model().nodes[node].is_decision())
}

/// A decision has only its options to edit.
fn edit(app: &mut App) {
    if on_decision(app) {
        app.network.session.show(Tab::Table);
        states(app);
    } else {
        app.network.table.enter(&mut app.network.session, &app.cx);
    }
}

fn is_typing(app: &App) -> bool {
    app.network.table.is_typing()
}

fn has_rows(app: &App) -> bool {
    app.network.table.has_rows(&app.network.session)
}

fn toggle_gate(app: &mut App) {
    app.network.session.show(Tab::Table);
    if let Some(node) = app.network.session.selected() {
        apply(app, Edit::ToggleGate(node));
    }
}
