//! Coins, Gaussian and Conjugate. UNBUILT

use crate::config::Config;
use crate::tui::part::Pane;

pub fn panes(_config: &Config, _seed: u64) -> [Pane; 3] {
    ["Coins", "Gaussian", "Conjugate"].map(|title| Pane::new(title, ()).erased())
}
