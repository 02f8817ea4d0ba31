//! XMLBIF 0.3, and 0.2, which has other names for its elements and another order for its tables.

use std::borrow::Cow;
use std::fmt::{self, Write};

use itertools::Itertools;

use super::builder::{Builder, Declaration, Sort, unsupported};
use super::cpt::{CptEntries, from_child_slowest};
use super::error::Fault;
use super::export::{Export, push_numbers};
use super::grammar::{Property, level_numbers};
use super::parsed::Parsed;
use super::stand_ins::{Naming, quote};
use super::xml::{self, DECLARATION, Element, is_bare_text, write_element};
use crate::model::{Kind, Levels, NodeId};
use crate::text::names::quoted;

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let text = &*without_false_comments(text);
    let (root, mut builder) = (xml::parse(text)?, Builder::new(text));
    if !root.is("BIF") {
        let cause =
            format!("this XML opens with {}, not XMLBIF's `<BIF>` or GeNIe's `<smile>`", root.label());
        return Err(root.fault(cause));
    }
    let network = root.required("NETWORK")?;
    builder.name(&network.optional("NAME")?.map(Element::text).unwrap_or_default());
    for property in properties(network) {
        property.apply_to_network(&mut builder);
    }
    for element in network.all("VARIABLE") {
        let name = element.required("NAME")?.text();
        let declared = variable(element, &name).map_err(|fault| fault.in_node(&name))?;
        builder.declare(element.at, name.into(), declared)?;
    }
    let is_0_3 = root.attribute("VERSION")?.is_some_and(|version| version.trim() != "0.2");
    for element in network.all("DEFINITION").chain(network.all("PROBABILITY")) {
        let node = builder.find("variable", &element.required("FOR")?.reference())?;
        table(element, &mut builder, node, element.is("PROBABILITY") && !is_0_3)?;
    }
    Ok(builder.finish())
}

/// Some versions of aGrUM write a comment as `<!- ... ->`, which is not XML. Spaces in its place keep every offset.
pub fn without_false_comments(text: &str) -> Cow<'_, str> {
    let mut repaired = Cow::from(text);
    for start in memchr::memmem::find_iter(text.as_bytes(), "<!- OUTCOME") {
        let end = text[start + 1..].find(['<', '>', '\n', '\r']).map(|length| start + 1 + length);
        if let Some(end) = end.filter(|&end| text[..=end].ends_with("->")) {
            repaired.to_mut().replace_range(start..=end, &" ".repeat(end + 1 - start));
        }
    }
    repaired
}

fn properties(element: &Element) -> impl Iterator<Item = Property> {
    element.all("PROPERTY").map(|property| Property::new(&property.text(), property.at))
}

fn variable(element: &Element, name: &str) -> Result<Declaration, Fault> {
    let states = element.children.iter().filter(|child| child.is("OUTCOME") || child.is("VALUE"));
    let mut declared = Declaration { states: states.map(Element::text).collect(), ..Declaration::default() };
    for kind in element.attribute("TYPE")?.into_iter().chain(element.all("TYPE").map(Element::text)) {
        match kind.to_lowercase().as_str() {
            "nature" | "chance" | "discrete" => {}
            "decision" => declared.sort = Sort::Decision,
            "utility" => declared.sort = Sort::Utility,
            _ => return Err(element.fault(unsupported(format!("of type {}", quoted(&kind))))),
        }
    }
    for property in properties(element) {
        if property.key == "fast" {
            let domain = property.value.strip_prefix(name).unwrap_or_default();
            declared.scale.levels = agrum_levels(domain, &declared.states).unwrap_or_default();
        }
        property.apply_to_node(&mut declared);
    }
    Ok(declared)
}

/// aGrUM writes `[1,1.4,1.8]` for bounds, and `[1,5]` or `{1|2.5}` for states that are numbers. `[5]` only counts them.
fn agrum_levels(domain: &str, states: &[String]) -> Option<Levels> {
    let listed = domain.strip_prefix(['[', '{'])?.strip_suffix([']', '}'])?.split([',', '|']).collect_vec();
    let levels = match listed.len() {
        0 | 1 => return None,
        count if count > 2 && domain.starts_with('[') => Levels::Bounds(level_numbers(&listed)),
        _ => Levels::Values(level_numbers(states)),
    };
    levels.check(states.len()).is_ok().then_some(levels)
}

fn table(element: &Element, builder: &mut Builder, node: NodeId, child_slowest: bool) -> Result<(), Fault> {
    let parents = element.all("GIVEN").map(Element::reference).collect_vec();
    let (entries, columns) = (builder.open_table_under(element.at, node, &parents)?, builder.columns(node));
    if let Some(other) = element.all("ENTRY").chain(element.all("DEFAULT")).next() {
        let cause = format!("{} cannot be read; give all the numbers in one `<TABLE>`", other.label());
        return Err(builder.fault(other.at, node, cause));
    }
    let table = element.optional("TABLE").map_err(|fault| builder.in_node(node, fault))?;
    let numbers = match (table, builder.sort(node)) {
        // A decision's table is only a past answer.
        (None, _) | (_, Sort::Decision) => return Ok(()),
        (Some(table), Sort::Utility) => table.numbers(),
        (Some(table), _) => table.probabilities(columns),
    };
    let mut numbers = numbers.map_err(|fault| builder.in_node(node, fault))?;
    if child_slowest && numbers.values.len() == entries {
        numbers = CptEntries { values: from_child_slowest(&numbers.values, columns), rows: Vec::new() };
    }
    builder.close_table(node, numbers)
}

pub const NAMING: Naming = Naming { node: is_bare_text, state: is_bare_text };

/// Writes XMLBIF 0.3, with no DTD or namespace.
pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    write_version(export, false, out)
}

/// As [`write`], or with the states and the tables of 0.2, for the edits to a file of that version.
pub fn write_version(export: &Export, is_0_2: bool, out: &mut String) -> fmt::Result {
    let [version, outcome, definition] =
        if is_0_2 { ["0.2", "VALUE", "PROBABILITY"] } else { ["0.3", "OUTCOME", "DEFINITION"] };
    writeln!(out, "{DECLARATION}\n<BIF VERSION=\"{version}\">\n<NETWORK>")?;
    let name = export.network.name().unwrap_or("unknown");
    write_element(out, 2, "NAME", name)?;
    write_property(out, 2, "label", Some(name).filter(|name| !is_bare_text(name)))?;
    write_property(out, 2, "description", export.network.description())?;
    for (node, variable) in export.nodes() {
        let (x, y) = export.positions[node];
        // aGrUM wants a utility to have one outcome.
        let (kind, outcomes) = match export.network.node(node).kind() {
            Kind::Chance(_) => ("nature", &variable.states[..]),
            Kind::Decision => ("decision", &variable.states[..]),
            Kind::Utility(_) => ("utility", &["0".into()][..]),
        };
        writeln!(out, "  <VARIABLE TYPE=\"{kind}\">")?;
        write_element(out, 4, "NAME", &variable.name)?;
        outcomes.iter().try_for_each(|state| write_element(out, 4, outcome, state))?;
        write_property(out, 4, "position", Some(&format!("({x}, {y})")))?;
        write_property(out, 4, "label", variable.title.as_deref())?;
        write_property(out, 4, "description", variable.description.as_deref())?;
        write_property(out, 4, "observed", export.observed(node).map(|state| &*variable.states[state]))?;
        for (key, value) in export.own_properties(node) {
            write_property(out, 4, &key, Some(&value))?;
        }
        writeln!(out, "  </VARIABLE>")?;
    }
    for (node, variable) in export.nodes() {
        writeln!(out, "  <{definition}>")?;
        write_element(out, 4, "FOR", &variable.name)?;
        export.parents(node).try_for_each(|parent| write_element(out, 4, "GIVEN", &parent.name))?;
        if !export.network.node(node).is_decision() {
            out.push_str("    <TABLE>");
            let whole = is_0_2.then(|| export.child_slowest(node));
            for row in export.rows(node).filter(|_| !is_0_2).chain(whole.as_deref()) {
                out.push_str("\n      ");
                push_numbers(out, row, " ");
            }
            writeln!(out, "\n    </TABLE>")?;
        }
        writeln!(out, "  </{definition}>")?;
    }
    writeln!(out, "</NETWORK>\n</BIF>")
}

fn write_property(out: &mut String, indent: usize, key: &str, value: Option<&str>) -> fmt::Result {
    let Some(value) = value else { return Ok(()) };
    // pgmpy wants exactly one `=` in a property.
    let is_bare = is_bare_text(value) && !value.starts_with('"') && !value.contains('=');
    let value = if is_bare { value.into() } else { quote(value, &["="]) };
    write_element(out, indent, "PROPERTY", &format!("{key} = {value}"))
}
