//! Drawing and removing edges, within a step or from the step before.

use super::edit::average_out;
use super::guard::ON_NODE;
use crate::model::edit::{Edit, cycle_through};
use crate::model::{NodeKey, Parent};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::widgets::Question;

/// Goes on with the section of the other edits.
pub fn register(list: &mut CommandList) {
    list.when(ON_NODE);
    list.add("edit.connect", "c", "Connect the node to another, or disconnect them", |app| {
        app.network.connect.begin(&mut app.network.session, false)
    })
    .hint("connect")
    .in_menu()
    .words("edge arc arrow link parent child");
    list.add("edit.connect-in-time", "", "Connect the node to one at the next step in time", |app| {
        app.network.connect.begin(&mut app.network.session, true)
    })
    .in_menu()
    .words("step before previous past dynamic temporal hidden Markov Kalman");

    list.focused(Condition(
        |app| app.network.session.choosing_node,
        "an edge being drawn; {edit.connect} starts one",
    ));
    list.add("connect.accept", "Enter c", "While connecting, take the selected node", accept).hint("accept");
    list.add("connect.reverse", "R", "While connecting, turn the arrow round", |app| {
        app.network.connect.reverse()
    })
    .hint("reverse");
    list.add("connect.cancel", "Esc", "Stop connecting", |app| {
        app.network.connect.end(&mut app.network.session)
    })
    .hint("cancel");
}

/// Asks first where the edge could be one from the step before, with keys that no habit would press.
fn accept(app: &mut App) {
    let Some((parent, child)) = app.network.connect.edge(&app.network.session) else { return };
    let (model, earlier) = (app.document().snapshot(), Parent { earlier: true, ..parent });
    let has = |parent| model.nodes[child].parents.contains(&parent);
    let cycle = cycle_through(&model, parent.node, child);
    if parent.earlier || (!has(earlier) && (cycle.is_none() || model.check_edge(earlier, child).is_err())) {
        return toggle(app, parent, child);
    }
    let (from, to) = (model.nodes[parent].label(), model.nodes[child].label());
    let (text, mut answers) = if has(earlier) {
        (format!("{to} depends on what {from} was the step before."), vec![('d', "disconnect that")])
    } else {
        let why = match &cycle {
            Some(cycle) if parent.node != child => {
                format!("Within one step, that would close the cycle {cycle}. ")
            }
            _ => String::new(),
        };
        let news =
            if model.is_dynamic() { "" } else { " The whole network then repeats in time, step after step." };
        (
            format!("{why}{to} can depend on what {from} was the step before.{news}"),
            vec![('y', "connect from the step before")],
        )
    };
    if cycle.is_none() {
        answers.push((
            's',
            if has(parent) {
                "disconnect them in the same step"
            } else {
                "connect them in the same step too"
            },
        ));
    }
    app.ask(
        Question::new(format!("{from} → {to} from the step before"), text, &answers),
        move |app, answer| {
            if model.revision == app.document().revision() {
                toggle(app, if answer == 's' { parent } else { earlier }, child);
            } else {
                app.cx.fail("The network changed meanwhile, so nothing was done.");
            }
        },
    );
}

fn toggle(app: &mut App, parent: Parent, child: NodeKey) {
    let was = app.document().snapshot();
    if was.nodes[child].parents.contains(&parent) {
        average_out(app, parent.node, move |marginal| Edit::Disconnect { parent, child, marginal });
    } else {
        match app.network.session.document.edit(Edit::Connect { parent, child }) {
            Ok(said) => app.cx.say(said),
            Err(error) => return app.cx.fail(format!("Not connected: {error}.")),
        }
    }
    app.network.connect.end(&mut app.network.session);
    // Its table is what has changed.
    app.network.session.select(child);
    if parent.earlier && !was.nodes[child].has_earlier_parent() && !was.nodes[child].is_decision() {
        app.network.table = Default::default();
        app.network.table.enter(&mut app.network.session, &app.cx);
        app.cx.say("Connected. Now give the numbers for the first step, then for later ones.");
    }
}
