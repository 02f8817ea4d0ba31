//! The commands of the Table tab.

use super::edit::{ON_CHANCES, apply, states};
use super::guard::{on_node_that, selected};
use super::panel::motion;
use crate::model::Node;
use crate::model::edit::Edit;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::{Focus, Tab};
use crate::tui::widgets::Motion;

const TYPING: Condition<App> = Condition(|app| app.network.table.is_typing(), "a number being typed");
const NOT_TYPING: Condition<App> =
    Condition(|app| !app.network.table.is_typing(), "the number to be finished");
const HAS_ROWS: Condition<App> =
    Condition(|app| app.network.table.has_rows(&app.network.session), "a full table of chances");

pub fn register(list: &mut CommandList) {
    list.section("Network: edit a table", Some(PaneId::Network));
    list.leading(|app| app.network.session.is_building());
    list.add("table.edit", "e", "Edit the node's table", edit)
        .hint("edit")
        .when(Condition(
            |app| on_node_that(app, |node| node.is_decision() || !app.network.session.is_in(Tab::Table)),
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
    .when(TYPING);
    list.add("table.next", "Tab", "Accept the number and move to the next cell", |app| {
        app.network.table.next(&mut app.network.session, &mut app.cx)
    })
    .hint("next")
    .when(TYPING);
    list.add("table.abandon", "Esc", "Drop what was typed", |app| app.network.table.abandon())
        .hint("cancel")
        .when(TYPING);
    list.add("table.leave", "Esc", "Go back to the graph", |app| app.network.session.focus = Focus::Graph)
        .hint("done")
        .when(NOT_TYPING);
    list.add("table.retype", "Enter F2", "Change the cell's number; typing replaces it", |app| {
        if on_decision(app) { states(app) } else { app.network.table.retype(&app.network.session) }
    })
    .when(NOT_TYPING);
    list.add("table.complete", "=", "Give the cell what the rest of its row leaves", |app| {
        app.network.table.complete(&mut app.network.session, &mut app.cx)
    })
    .hint("fill in")
    .when(HAS_ROWS);
    list.add("table.normalise", "%", "Scale the row to sum to 1", |app| {
        app.network.table.normalise(&mut app.network.session, &mut app.cx, false)
    })
    .hint("scale to 1")
    .when(HAS_ROWS)
    .words("normalize");
    list.add("table.normalise-all", "", "Scale every marked row to sum to 1", |app| {
        app.network.table.normalise(&mut app.network.session, &mut app.cx, true)
    })
    .when(HAS_ROWS);
    list.add("table.next-fault", "!", "Go to the next row that does not sum to 1", |app| {
        app.network.table.next_fault(&mut app.network.session, &mut app.cx)
    })
    .when(HAS_ROWS);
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
    on_node_that(app, Node::is_decision)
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

fn toggle_gate(app: &mut App) {
    app.network.session.show(Tab::Table);
    apply(app, Edit::ToggleGate(selected(app).key));
}
