//! The commands of the Sample tab.

use super::panel::motion;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::widgets::Motion;

pub fn register(list: &mut CommandList) {
    list.section("Network: sample", Some(PaneId::Network));
    list.add("sample.show", "", "Estimate by sampling, beside the exact answer", |app| {
        app.network.session.show(Tab::Sample)
    })
    .words("Gibbs MCMC Monte Carlo rejection likelihood weighting importance approximate simulation");

    list.focused(Condition(
        |app| app.network.session.is_in(Tab::Sample),
        "the focus in the Sample tab; {panel.focus} moves it",
    ));
    motion(list, "sample.up", Motion::Up, "Turn to the previous method").hint("method");
    motion(list, "sample.down", Motion::Down, "Turn to the next method").hint("method");
    let has_states = || {
        Condition(
            |app: &App| {
                let session = &app.network.session;
                session.likely_query().is_some_and(|node| !session.model().nodes[node].states().is_empty())
            },
            "a query that has states",
        )
    };
    motion(list, "sample.left", Motion::Left, "Follow the previous state").when(has_states()).hint("state");
    motion(list, "sample.right", Motion::Right, "Follow the next state").when(has_states()).hint("state");

    list.focused(Condition(
        |app| app.network.session.shows(Tab::Sample),
        "the Sample tab; {sample.show} shows it",
    ));
    list.add("sample.pause", "f", "Pause the samplers, or let them go on", |app| {
        app.network.sample.paused ^= true
    })
    .hint("pause");
    list.add("sample.again", "", "Start the samplers again with other random numbers", |app| {
        app.network.sample.draws += 1
    });
    list.add("sample.more", "", "Go on to ten times as many samples", |app| app.network.sample.extend());
}
