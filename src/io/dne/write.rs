//! Writes DNE, in the order of fields and nodes that Netica wants.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::IMPOSSIBLE;
use crate::io::export::{Export, level_texts, list_of};
use crate::io::stand_ins::{Naming, as_utf8, is_plain, stem};
use crate::model::{Kind, Levels, NodeId};
use crate::text::number::exact;

pub const NAMING: Naming = Naming { node: is_netica_name, state: is_netica_name };

fn is_netica_name(name: &str) -> bool {
    name.len() <= 30 && name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_plain)
}

pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    let name = export.network.name().unwrap_or("Unnamed");
    let id = if is_netica_name(name) { name.into() } else { stem(name, is_netica_name, "N") };
    writeln!(out, "// ~->[DNET-1]->~\n\nbnet {id} {{")?;
    write_text(out, "title", (id != name).then_some(name))?;
    write_text(out, "comment", export.network.description())?;
    writeln!(
        out,
        "\nvisual V1 {{\n  defdispform = LABELBOX;\n  nodelabeling = TITLE;\n  resolution = 72;\n}};"
    )?;
    export.parents_first.iter().try_for_each(|&node| write_node(export, node, out))?;
    writeln!(out, "}};")
}

fn write_node(export: &Export, node: NodeId, out: &mut String) -> fmt::Result {
    let (variable, real) = (&export.variables[node], export.network.node(node));
    let kind = match real.kind() {
        Kind::Chance(_) => "NATURE",
        Kind::Decision => "DECISION",
        Kind::Utility(_) => "UTILITY",
    };
    let is_continuous = variable.states.is_empty() || matches!(variable.scale.levels, Levels::Bounds(_));
    writeln!(out, "\nnode {} {{\n  kind = {kind};", variable.name)?;
    writeln!(out, "  discrete = {};", if is_continuous { "FALSE" } else { "TRUE" })?;
    if !real.is_decision() {
        writeln!(out, "  chance = {};", if real.has_table() { "CHANCE" } else { "DETERMIN" })?;
    }
    if !variable.states.is_empty() {
        writeln!(out, "  states = ({});", variable.states.join(", "))?;
    }
    if !variable.state_titles.is_empty() {
        writeln!(out, "  statetitles = ({});", real.state_labels().map(string).format(", "))?;
    }
    if let Levels::Bounds(levels) | Levels::Values(levels) = &variable.scale.levels {
        writeln!(out, "  levels = ({});", level_texts(levels, "INFINITY", ", "))?;
    }
    write_text(out, "units", variable.scale.unit.as_deref())?;
    writeln!(out, "  parents = ({});", export.names(&variable.parents, ", "))?;
    if let Some(payoffs) = real.payoffs() {
        out.push_str("  functable =");
        export.push_nested(node, payoffs.iter().copied().map(exact), ",", out);
        out.push_str(";\n");
    } else if real.has_table() {
        out.push_str("  probs =");
        export.push_nested(node, export.rows(node).map(row), ",", out);
        out.push_str(";\n");
    }
    write_text(out, "title", variable.title.as_deref())?;
    write_text(out, "comment", variable.description.as_deref())?;
    if let Some(state) = export.observed(node) {
        writeln!(out, "  evidence = #{state};")?;
    }
    let properties = export.own_properties(node);
    if !properties.is_empty() {
        writeln!(out, "  user U1 {{")?;
        properties.iter().try_for_each(|(key, value)| writeln!(out, "    {key} = {};", string(value)))?;
        writeln!(out, "  }};")?;
    }
    let (x, y) = export.positions[node];
    writeln!(out, "  visual V1 {{\n    center = ({x}, {y});\n  }};\n}};")
}

fn row(numbers: &[f64]) -> String {
    if numbers.iter().all(|&p| p == 0.0) {
        return format!("({})", numbers.iter().map(|_| IMPOSSIBLE).format(", "));
    }
    list_of(numbers, ", ")
}

fn write_text(out: &mut String, key: &str, text: Option<&str>) -> fmt::Result {
    text.map_or(Ok(()), |text| writeln!(out, "  {key} = {};", string(text)))
}

/// Whether `text` can be written a byte to a character, as Netica does, and not be taken for UTF-8 when it is read.
pub fn is_latin_1(text: &str) -> bool {
    text.is_ascii() || text.chars().all(|c| u8::try_from(c).is_ok()) && as_utf8(text).is_none()
}

/// `text` in quotes, as printable ASCII.
fn string(text: &str) -> String {
    let bytes =
        if is_latin_1(text) { text.chars().map(|c| c as u8).collect() } else { text.as_bytes().to_vec() };
    let escaped = bytes.into_iter().map(|byte| match byte {
        b'\n' => "\\n".into(),
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    });
    format!("\"{}\"", escaped.format(""))
}
