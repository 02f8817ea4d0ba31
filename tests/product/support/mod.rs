//! Three ways to drive the product: headless, as a command, and in a pseudo-terminal.

mod pty;
mod sandbox;
pub mod workbook;

use std::path::Path;

use bayescope::program::{Config, Document, Headless, Launch};
use bayescope::{Model, NodeRef};
pub use pty::{Terminal, is_restored};
pub use sandbox::{BINARY, HOME_VARIABLES, Sandbox};

pub const SMALL: (u16, u16) = (80, 24);
pub const LARGE: (u16, u16) = (140, 45);

/// The names of the bundled examples.
pub fn examples() -> impl Iterator<Item = String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/examples")).unwrap();
    files.filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".yaml")?.to_owned()))
}

/// The node at `position` in file order.
pub fn node(model: &Model, position: usize) -> NodeRef<'_> {
    model.nodes().nth(position).unwrap()
}

pub fn table(model: &Model, position: usize) -> Vec<f64> {
    node(model, position).table().unwrap()
}

/// The model in `text`, whose tables may be absent.
pub fn structure(text: &str) -> Model {
    let sandbox = Sandbox::new();
    bayescope::load_structure(sandbox.write("structure", text)).unwrap()
}

pub fn ascii() -> Config {
    Config { ascii: true, ..Config::default() }
}

/// The explorer on the Network pane, with an example or a file open.
pub fn explorer(network: impl AsRef<Path>, size: (u16, u16)) -> Headless {
    explorer_with(&Config::default(), network, size)
}

pub fn explorer_with(config: &Config, network: impl AsRef<Path>, (width, height): (u16, u16)) -> Headless {
    let document = Document::open(network.as_ref()).unwrap();
    Headless::new(config, Launch { document, on_network: true, seed: 1, ..Launch::default() }, width, height)
        .unwrap()
}

#[track_caller]
pub fn assert_shows(explorer: &Headless, text: &str) {
    let screen = explorer.screen();
    assert!(screen.contains(text), "{text:?} is not on the screen:\n{screen}");
}

#[track_caller]
pub fn assert_hides(explorer: &Headless, text: &str) {
    let screen = explorer.screen();
    assert!(!screen.contains(text), "{text:?} is on the screen:\n{screen}");
}

/// Asserts that a JSON number is right to nine digits.
#[track_caller]
pub fn assert_number(found: &serde_json::Value, expected: f64) {
    approx::assert_relative_eq!(found.as_f64().expect("a number"), expected, max_relative = 1e-8);
}
