//! The YAML network format, and the one door to serde_yaml.

mod door;
mod labels;
mod questions;
mod read;
mod survey;
mod tables;
mod tree;

pub use door::deserialize;
pub use read::read;

/// The version of the format that is read and written.
pub const VERSION: u32 = 1;
/// The most lists and maps inside one another. A network needs five.
pub const MAX_DEPTH: usize = 64;
/// The most bytes that a file's aliases may stand for, all together.
pub const MAX_ALIASED: usize = 1 << 22;

/// The networks bundled in the binary: each one's name and text.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("burglary", include_str!("../../../assets/examples/burglary.yaml")),
    ("sprinkler", include_str!("../../../assets/examples/sprinkler.yaml")),
    ("asia", include_str!("../../../assets/examples/asia.yaml")),
    ("student", include_str!("../../../assets/examples/student.yaml")),
    ("monty-hall", include_str!("../../../assets/examples/monty-hall.yaml")),
    ("medical-test", include_str!("../../../assets/examples/medical-test.yaml")),
];

/// A JSON Schema of the format, which gives text editors completion.
pub const SCHEMA: &str = include_str!("../../../assets/network.schema.json");

/// The line of the entry that the keys of `path` lead to.
pub fn line_of(text: &str, path: &[impl AsRef<str>]) -> Option<usize> {
    let root = door::parse(door::without_mark(text)).ok()?;
    let (first, rest) = path.split_first()?;
    let entry = rest.iter().try_fold(root.get(first.as_ref())?, |entry, key| entry.value.get(key.as_ref()))?;
    Some(entry.key.line)
}
