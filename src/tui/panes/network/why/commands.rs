//! The keys of the Why and Decide tabs.

use super::Why;
use super::question::Question;
use super::topic::{Topic, VIEWS};
use crate::tui::command::Command;
use crate::tui::context::Context;
use crate::tui::panes::network::session::{Focus, Session, Tab};
use crate::tui::part::Part;

const PAGE: isize = 10;

type Key = Command<Why>;

pub const COMMANDS: &[Key] = &[
    Key::new("why.drivers", &["y"], "Show what drives the query's answer", |why, cx| {
        ask(why, Topic::Drivers, cx)
    })
    .when(has_nodes),
    Key::new("why.information", &["I"], "Rank the nodes by what observing each would tell", rank)
        .when(has_nodes),
    Key::new("why.state", &["%"], "Explain the next state of the query", next_state)
        .when(|why, session| matches!(why.topic(session), Some(Topic::Drivers | Topic::Paths))),
    Key::new(
        "why.independence",
        &["i"],
        "Show independence of the query: d-separation and paths",
        |why, cx| ask(why, Topic::Paths, cx),
    )
    .when(has_nodes),
    Key::new("why.blanket", &["B"], "Show the node's Markov blanket", |why, cx| {
        why.show(Topic::Blanket, cx.shared)
    })
    .when(has_nodes),
    Key::new("why.explanation", &["M"], "Show the most probable explanation (MPE)", |why, cx| {
        why.show(Topic::Likeliest, cx.shared)
    })
    .when(has_nodes),
    Key::new("why.joint", &["&"], "Add or drop the node in the joint and marginal MAP", choose)
        .when(has_nodes),
    Key::new("why.joint-clear", &["Backspace"], "Drop every node from the joint", |why, _| {
        why.choices.nodes.clear()
    })
    .when(|why, session| why.topic(session) == Some(Topic::Joint)),
    Key::new("why.decide", &["D"], "Decide: expected utilities and the value of information", |why, cx| {
        why.show(Topic::Decision, cx.shared)
    })
    .when(has_nodes),
    Key::new("why.up", &["Up", "k"], "Go to the row above", |why, cx| why.move_by(-1, cx))
        .hint("row")
        .when(Why::is_focused),
    Key::new("why.down", &["Down", "j"], "Go to the row below", |why, cx| why.move_by(1, cx))
        .hint("row")
        .when(Why::is_focused),
    Key::new("why.page-up", &["PageUp"], "Go ten rows up", |why, cx| why.move_by(-PAGE, cx))
        .when(Why::is_focused),
    Key::new("why.page-down", &["PageDown"], "Go ten rows down", |why, cx| why.move_by(PAGE, cx))
        .when(Why::is_focused),
    Key::new("why.previous", &["Left", "h"], "Show the previous view of the Why tab", |why, cx| {
        turn(why, -1, cx)
    })
    .hint("view")
    .when(|_, session| session.is_in(Tab::Why)),
    Key::new("why.next", &["Right", "l"], "Show the next view of the Why tab", |why, cx| turn(why, 1, cx))
        .hint("view")
        .when(|_, session| session.is_in(Tab::Why)),
    Key::new("why.expand", &["Enter"], "Give the whole panel to the cursor's list", |why, cx| {
        why.expand(why.stop(cx.shared).map(|stop| stop.question.clone()))
    })
    .hint("whole list")
    .when(|why, session| why.expanded.is_none() && why.stop(session).is_some()),
    Key::new("why.collapse", &["Esc", "Enter"], "Show the other lists again", |why, _| why.expand(None))
        .hint("back")
        .when(|why, session| why.expanded.is_some() && why.running.is_none() && why.is_focused(session)),
];

fn has_nodes(_: &Why, session: &Session) -> bool {
    session.is_on_node()
}

/// Shows a topic that is about the query, and makes sure that there is one.
fn ask(why: &mut Why, topic: Topic, cx: &mut Context<Why>) {
    pin_query(cx.shared);
    why.show(topic, cx.shared);
}

/// Keeps the question from following the selection.
pub fn pin_query(session: &mut Session) {
    if session.document.query().is_none() {
        session.set_query(session.likely_query());
    }
}

fn rank(why: &mut Why, cx: &mut Context<Why>) {
    ask(why, Topic::Drivers, cx);
    let target = cx.shared.document.network().ok().and_then(|network| why.choices.target(cx.shared, network));
    why.expand(target.map(Question::Ranking));
    cx.shared.focus = Focus::Panel;
}

fn next_state(why: &mut Why, cx: &mut Context<Why>) {
    let Ok(network) = cx.shared.document.network() else { return };
    why.choices.state = why.choices.target(cx.shared, network).map(|target| {
        let node = network.node(target.node);
        (node.name.clone(), node.states[(target.state + 1) % node.states.len()].clone())
    });
}

fn choose(why: &mut Why, cx: &mut Context<Why>) {
    let Some(selected) = cx.shared.selected() else { return };
    let (name, in_view) =
        (&cx.shared.draft().nodes[selected].name, why.topic(cx.shared) == Some(Topic::Joint));
    match why.choices.nodes.iter().position(|chosen| chosen == name) {
        Some(at) if in_view => drop(why.choices.nodes.remove(at)),
        // From another view the key only brings the joint back, so that nothing is dropped unseen.
        Some(_) => {}
        None => why.choices.nodes.push(name.clone()),
    }
    why.show(Topic::Joint, cx.shared);
}

fn turn(why: &mut Why, by: isize, cx: &mut Context<Why>) {
    let at = VIEWS.iter().position(|(topic, _)| *topic == why.view).unwrap_or(0) as isize;
    why.show(VIEWS[(at + by).rem_euclid(VIEWS.len() as isize) as usize].0, cx.shared);
}
