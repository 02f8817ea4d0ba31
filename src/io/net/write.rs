//! Writes NET, with quoted states and no comments.

use std::fmt::{self, Write};

use itertools::Itertools;

use crate::io::export::{Export, level_texts, list_of};
use crate::io::linear::mean_text;
use crate::io::stand_ins::{Naming, is_identifier, quote};
use crate::model::{Cpd, Kind, Levels, LinearGaussian, NodeId, Variable};
use crate::text::number::exact;

pub const NAMING: Naming = Naming {
    node: |name| is_identifier(name) && !KEYWORDS.contains(&name),
    // Readers differ on what a backslash means. bnlearn ends the list at `%` or `)`, and then drops the node.
    state: |name| {
        !name.contains(|c: char| "\"\\%)".contains(c) || c.is_control())
            && string(name).len() == name.len() + 2
    },
};

const KEYWORDS: [&str; 15] = [
    "net",
    "class",
    "node",
    "potential",
    "data",
    "experience",
    "discrete",
    "model_data",
    "continuous",
    "decision",
    "utility",
    "function",
    "temporal",
    "instance",
    "normal",
];

pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    // In Hugin, y runs up.
    write_oriented(export, false, out)
}

pub fn write_oriented(export: &Export, y_runs_down: bool, out: &mut String) -> fmt::Result {
    writeln!(out, "net\n{{\n  node_size = (80 40);")?;
    write_attribute(out, "name", export.network.name())?;
    write_attribute(out, "HR_Desc", export.network.description())?;
    writeln!(out, "}}")?;
    let (top, bottom) = export.positions.iter().map(|&(_, y)| y).minmax().into_option().unwrap_or_default();
    for (node, variable) in export.nodes() {
        let (x, y) = export.positions[node];
        let keyword = match export.network.node(node).kind() {
            Kind::Chance(Cpd::Gaussian(_)) => "continuous node",
            Kind::Chance(_) => "node",
            Kind::Decision => "decision",
            Kind::Utility(_) => "utility",
        };
        writeln!(out, "{keyword} {}\n{{", variable.name)?;
        if !variable.states.is_empty() {
            writeln!(out, "  states = ({});", variable.states.iter().map(|state| string(state)).format(" "))?;
        }
        match &variable.scale.levels {
            Levels::None => {}
            Levels::Bounds(bounds) => write_levels(out, "interval", bounds)?,
            Levels::Values(values) => write_levels(out, "number", values)?,
        }
        write_attribute(out, "label", Some(variable.label()))?;
        writeln!(out, "  position = ({x} {});", if y_runs_down { y } else { top + bottom - y })?;
        write_attribute(out, "HR_Desc", variable.description.as_deref())?;
        export
            .own_properties(node)
            .iter()
            .try_for_each(|(key, value)| write_attribute(out, key, Some(value)))?;
        writeln!(out, "}}")?;
    }
    export.network.ids().try_for_each(|node| write_potential(export, node, out))
}

fn write_levels(out: &mut String, subtype: &str, levels: &[f64]) -> fmt::Result {
    writeln!(out, "  subtype = {subtype};\n  state_values = ({});", level_texts(levels, "infinity", " "))
}

fn write_attribute(out: &mut String, key: &str, value: Option<&str>) -> fmt::Result {
    value.map_or(Ok(()), |value| writeln!(out, "  {key} = {};", string(value)))
}

/// `text` in quotes. bnlearn and pgmpy find blocks and attributes by searching for their openings, even inside strings.
fn string(text: &str) -> String {
    const OPENINGS: [&str; 10] = [
        "{",
        "}",
        "potential(",
        "potential (",
        "states(",
        "states (",
        "states=",
        "states =",
        "data=",
        "data =",
    ];
    quote(text, &OPENINGS).replace("node ", "node\\x20")
}

fn write_potential(export: &Export, node: NodeId, out: &mut String) -> fmt::Result {
    let Variable { name, parents, .. } = &export.variables[node];
    let bar = if parents.is_empty() { "" } else { " | " };
    write!(out, "potential ( {name}{bar}{} )\n{{", export.names(parents, " "))?;
    let normal = |normal: &LinearGaussian| {
        format!("normal ( {}, {} )", mean_text(normal, export.real_parents(node)), exact(normal.variance))
    };
    let rows: &mut dyn Iterator<Item = String> = match export.network.node(node).kind() {
        Kind::Decision => return writeln!(out, "\n}}"),
        Kind::Utility(payoffs) => &mut payoffs.iter().copied().map(exact),
        Kind::Chance(Cpd::Gaussian(normals)) => &mut normals.iter().map(normal),
        Kind::Chance(_) => &mut export.rows(node).map(|row| list_of(row, " ")),
    };
    out.push_str("\n  data =");
    export.push_nested(node, rows, "", out);
    writeln!(out, ";\n}}")
}
