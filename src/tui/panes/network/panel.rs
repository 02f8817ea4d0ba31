//! The keys that move to the side panel, turn its tabs and change its size.

use super::session::{Focus, Session, Split};
use crate::tui::command::Command;
use crate::tui::part::Part;

pub struct Panel;

impl Part for Panel {
    type Shared = Session;
    const GROUP: &'static str = "Network: the side panel";
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(
            "panel.focus",
            &["Tab", "Shift-Tab"],
            "Move between the graph and the panel",
            |_, cx| {
                let session: &mut Session = cx.shared;
                session.focus = if session.focus == Focus::Graph { Focus::Panel } else { Focus::Graph };
                session.split = Split::Both;
            },
        ),
        Command::new("panel.previous", &["["], "Show the previous tab", |_, cx| turn(cx.shared, -1))
            .hint("tabs"),
        Command::new("panel.next", &["]"], "Show the next tab", |_, cx| turn(cx.shared, 1)).hint("tabs"),
        Command::new("panel.size", &["z"], "Fill the pane with the graph, the panel, or both", |_, cx| {
            let session: &mut Session = cx.shared;
            (session.split, session.focus) = match session.split {
                Split::Both if session.focus == Focus::Graph => (Split::GraphOnly, Focus::Graph),
                Split::Both | Split::GraphOnly => (Split::PanelOnly, Focus::Panel),
                Split::PanelOnly => (Split::Both, Focus::Graph),
            };
        }),
    ];
}

fn turn(session: &mut Session, by: isize) {
    let tabs = session.tabs();
    let at = tabs.iter().position(|&tab| tab == session.tab).unwrap_or(0) as isize;
    session.show(tabs[(at + by).rem_euclid(tabs.len() as isize) as usize]);
}
