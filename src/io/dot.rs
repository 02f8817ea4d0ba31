//! The graph alone, for Graphviz to draw.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::export::{Export, Transition};
use super::stand_ins::Naming;
use crate::model::Kind;
use crate::text::cells::printable;

pub const NAMING: Naming = Naming { node: |name| printable(name) == name, ..Naming::ANY };

pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    writeln!(out, "digraph {} {{", string(export.network.name().unwrap_or("network")))?;
    // Ovals are the custom only where they set chance apart from decisions and utilities.
    let is_diagram = export.network.nodes().iter().any(|node| !matches!(node.kind(), Kind::Chance(_)));
    writeln!(out, "  node [{}];", if is_diagram { "shape=ellipse" } else { "shape=box, style=rounded" })?;
    for (node, variable) in export.nodes() {
        let shape = match export.network.node(node).kind() {
            Kind::Chance(_) => None,
            Kind::Decision => Some("shape=box".into()),
            Kind::Utility(_) => Some("shape=diamond".into()),
        };
        let label = variable.title.as_ref().map(|title| format!("label={}", string(title)));
        match label.into_iter().chain(shape).join(", ").as_str() {
            "" => writeln!(out, "  {};", string(&variable.name))?,
            attributes => writeln!(out, "  {} [{attributes}];", string(&variable.name))?,
        }
    }
    for (node, variable) in export.nodes() {
        for parent in export.parents(node) {
            writeln!(out, "  {} -> {};", string(&parent.name), string(&variable.name))?;
        }
    }
    for Transition { node, earlier, .. } in &export.transitions {
        for &parent in earlier {
            let [from, to] = [parent, *node].map(|node| string(&export.variables[node].name));
            writeln!(out, "  {from} -> {to} [style=dashed, label=\"step before\", constraint=false];")?;
        }
    }
    writeln!(out, "}}")
}

/// Graphviz reads backslash escapes and HTML entities in whatever it shows.
fn string(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
