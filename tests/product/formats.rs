//! The files of other tools: reading them, refusing them and writing them.

mod carried;
mod converting;
mod damage;
mod dialects;
mod kinds;
mod refusals;

use bayescope::{Error, Model};

use crate::support::{node, table};

// One network in every format, each file with the oddities that real ones have.
const BIF: &str = include_str!("formats/samples/lawn.bif");
const XMLBIF: &str = include_str!("formats/samples/lawn.xml");
const NET: &str = include_str!("formats/samples/lawn.net");
const XDSL: &str = include_str!("formats/samples/lawn.xdsl");
const UAI: &str = include_str!("formats/samples/lawn.uai");
const DNE: &str = include_str!("formats/samples/lawn.dne");
const DSC: &str = include_str!("formats/samples/lawn.dsc");
const LAWNS: [&str; 7] = [BIF, XMLBIF, NET, XDSL, UAI, DNE, DSC];
const GATES: &str = include_str!("formats/samples/gates.xdsl");

/// One influence diagram in each format that holds them.
const PICNICS: [&str; 4] = [
    include_str!("formats/samples/picnic.xdsl"),
    include_str!("formats/samples/picnic.net"),
    include_str!("formats/samples/picnic.xml"),
    include_str!("formats/samples/picnic.dne"),
];
/// Hugin's continuous nodes and temporal clones.
const TANK: &str = include_str!("formats/samples/tank.net");
/// GeNIe's dynamic network, and its equations.
const SEASONS: &str = include_str!("formats/samples/seasons.xdsl");
const GROWTH: &str = include_str!("formats/samples/growth.xdsl");

/// The lawn's table. No two rows are alike, so any wrong order shows.
const WET: [f64; 12] = [0.9, 0.1, 0.8, 0.2, 0.7, 0.3, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];

fn read(text: &str) -> Result<Model, Error> {
    Model::parse(text)
}

/// Every node in full, for comparing two models.
fn nodes(model: &Model) -> String {
    format!("{:?}", model.nodes().collect::<Vec<_>>())
}

/// `text` with its first `old` replaced.
#[track_caller]
fn with(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old:?} is not in the sample");
    text.replacen(old, new, 1)
}
