//! The commands that move about the graph.

use crate::diagram::Direction;
use crate::document::Document;
use crate::draw::graph::Zoom;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::widgets::{Item, Motion, Picker};

pub fn register(list: &mut CommandList) {
    list.section("Network: look", Some(PaneId::Network));
    list.when(Condition(|app| app.network.session.selected().is_some(), "a node; {edit.add} adds one"));
    for (name, motion, direction, help) in [
        ("graph.left", Motion::Left, Direction::Left, "Select the node to the left"),
        ("graph.down", Motion::Down, Direction::Down, "Select the node below"),
        ("graph.up", Motion::Up, Direction::Up, "Select the node above"),
        ("graph.right", Motion::Right, Direction::Right, "Select the node to the right"),
    ] {
        let step = move |app: &mut App| app.network.graph.step(direction, &mut app.network.session);
        list.add(name, motion.keys(), help, step).motion();
    }
    list.leading(|app| !app.network.session.has_few_nodes());
    list.add("graph.find", "/", "Find a node by its name or title", find).hint("find").words("search");
    list.add("graph.view", "v", "Show the next view: graph, focus, list or relevant nodes", |app| {
        app.network.graph.next_view(&mut app.network.session)
    })
    .hint("view");
    list.leading(|_| false);
    list.add("graph.relevant", "", "Show only the nodes that bear on the query", |app| {
        app.network.graph.show_relevant(&mut app.network.session)
    })
    .words("relevant requisite barren prune subgraph Bayes ball");
    list.add("graph.sort", "", "List what moved; again to change the order", |app| {
        app.network.graph.sort(&mut app.network.session)
    });
    list.add("graph.zoom-in", "+", "Zoom in, toward cards", |app| zoom(app, Some(Zoom::closer))).hint("zoom");
    list.add("graph.zoom-out", "-", "Zoom out, toward the names alone", |app| zoom(app, Some(Zoom::further)))
        .hint("zoom");
    list.add("graph.fit", "", "Zoom to the richest graph that fits", |app| zoom(app, None));
    list.add("graph.tidy", "", "Lay the graph out afresh after edits", |app| {
        app.network.graph.tidy(&mut app.network.session)
    });
    list.add("graph.pan-left", "H", "Pan left", |app| pan(app, -1, 0));
    list.add("graph.pan-down", "J PageDown", "Pan down", |app| pan(app, 0, 1));
    list.add("graph.pan-up", "K PageUp", "Pan up", |app| pan(app, 0, -1));
    list.add("graph.pan-right", "L", "Pan right", |app| pan(app, 1, 0));
}

fn zoom(app: &mut App, step: Option<fn(Zoom) -> Zoom>) {
    match app.network.graph.zoom(step, &mut app.network.session) {
        Some(Zoom::Names) => app.cx.say("The graph zooms out no further."),
        Some(_) => app.cx.say("The graph zooms in no further."),
        None => {}
    }
}

fn pan(app: &mut App, across: i32, down: i32) {
    app.network.graph.pan(across, down, &app.network.session, &app.cx);
}

fn find(app: &mut App) {
    let items = app.network.session.model().nodes.iter().map(|node| {
        let item = Item::new(node.label());
        if node.label() == node.name { item } else { item.detail(&node.name).named([node.name.as_str()]) }
    });
    let picker = Picker::new("Find a node", items);
    let keys = app.network.session.model().nodes.keys().to_vec();
    app.pick_while(Document::identity, picker, move |app, item| {
        app.network.graph.jump_to(keys[item], &mut app.network.session)
    });
}
