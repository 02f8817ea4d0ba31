//! The Network pane: the graph, one side panel with a few tabs, and the editor, all around one
//! [`session::Session`].

mod about;
mod ask;
mod data;
mod edit;
mod frame;
mod graph;
mod live;
mod marks;
mod panel;
mod sample;
mod session;
mod steps;
mod why;

use self::session::Session;
use crate::config::Config;
use crate::tui::app::Launch;
use crate::tui::part::Pane;

pub fn pane(config: &Config, launch: Launch) -> Pane {
    let session = Session::new(config, launch);
    // The frame settles the areas and clears the marks; the graph comes last, when all marks are set. The
    // order between them is that of the hints.
    let pane = Pane::new("Network", session)
        .with(frame::Frame::default())
        .with(live::Live::default())
        .with(ask::Ask);
    let pane = steps::join(pane).with(panel::Panel).with(about::About::default());
    let areas = [why::join, sample::join, data::join, edit::join, graph::join];
    let pane = areas.iter().fold(pane, |pane, join| join(pane));
    Pane { minor_hints: &["add", "connect", "save", "zoom"], ..pane }.erased()
}
