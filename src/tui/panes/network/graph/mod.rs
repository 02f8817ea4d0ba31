//! UNBUILT

use super::session::Session;
use crate::tui::part::Pane;

pub fn join(pane: Pane<Session>) -> Pane<Session> {
    pane
}
