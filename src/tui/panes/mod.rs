//! The four panes. None imports another.

mod distributions;
mod network;

use super::app::Launch;
use super::part::Pane;
use crate::config::Config;

pub fn all(config: &Config, launch: Launch) -> Vec<Pane> {
    let mut panes = Vec::from(distributions::panes(config, launch.seed));
    panes.push(network::pane(config, launch));
    panes
}
