//! Coins, Gaussian and Conjugate: their panes, their commands and their settings.

mod commands;
mod exercises;
mod extremes;
mod panes;

use bayescope::program::{Config, Headless};

use crate::support::explorer_with;

/// The explorer on the pane that `key` goes to.
fn pane(config: &Config, key: &str, size: (u16, u16)) -> Headless {
    let mut explorer = explorer_with(config, "burglary", size);
    explorer.press(key);
    explorer
}

const PEOPLE: &str = "name,height,weight,age\nAnn,160,55,30\nBo,170,72,25\nCy,180,NA,41\nDi,190,88,38\nEd,175,65,52\nFi,165,70,44\n";
