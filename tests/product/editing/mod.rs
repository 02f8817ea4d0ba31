//! The editor, by keys.

mod files;
mod identity;
mod kinds;
mod source;
mod structure;
mod tables;

use bayescope::program::Headless;

use crate::support::{SMALL, Sandbox, explorer};

const PAIR: &str = "# mine\nformat: 1\nnodes:\n  Rain: {p: 1/4}  # often\n  Wet: {parents: [Rain], p: {true: 0.9, false: 0.1}}\n";

/// The explorer on `text`, which is in `net.yaml`.
fn editing(text: &str) -> (Sandbox, Headless) {
    let sandbox = Sandbox::new();
    let explorer = explorer(sandbox.write("net.yaml", text), SMALL);
    (sandbox, explorer)
}
