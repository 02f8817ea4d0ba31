//! Writes XDSL, with a `genie` extension that names and places every node.

use std::fmt::{self, Write};

use itertools::Itertools;
use quick_xml::escape::{escape, partial_escape};

use super::noisy_max::write_gate;
use crate::io::export::{Export, Transition, push_numbers};
use crate::io::linear::mean_text;
use crate::io::stand_ins::{Naming, is_identifier, quote, stem};
use crate::io::xml::{DECLARATION, is_bare_text, sanitized, write_element};
use crate::model::{Cpd, Diagnosis, Kind, NetworkScenario, NodeId, Variable};
use crate::text::number;

pub const NAMING: Naming = Naming { node: is_genie_id, state: is_genie_id };

fn is_genie_id(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    let name = export.network.name().unwrap_or("Unnamed");
    let id = stem(name, is_identifier, "N");
    writeln!(out, "{DECLARATION}\n<smile version=\"1.0\" id=\"{id}\">\n  <nodes>")?;
    // GeNIe ranks only the nodes that are marked as observations, where bayescope ranks all but the targets.
    let diagnoses = || export.network.nodes().iter().map(|node| &node.diagnosis);
    let observes_all = diagnoses().any(Diagnosis::is_watched) && !diagnoses().any(|node| node.is_observation);
    export.parents_first.iter().try_for_each(|&node| write_node(export, node, observes_all, out))?;
    writeln!(out, "  </nodes>")?;
    write_transitions(export, out)?;
    write_costs(export, out)?;
    write_cases(export, out)?;
    writeln!(out, "  <extensions>")?;
    writeln!(out, "    <genie version=\"1.0\" app=\"bayescope\" name=\"{}\">", escape(sanitized(name)))?;
    write_comment(out, 6, export.network.description())?;
    if !export.repeating.is_empty() {
        let (right, bottom) =
            export.positions.iter().fold((0, 0), |(right, bottom), &(x, y)| (x.max(right), y.max(bottom)));
        writeln!(
            out,
            r#"      <plate leftwidth="20" rightwidth="20">20 0 {} {}</plate>"#,
            right + 100,
            bottom + 50
        )?;
    }
    export.parents_first.iter().try_for_each(|&node| write_genie_node(export, node, out))?;
    writeln!(out, "    </genie>\n  </extensions>\n</smile>")
}

fn write_transitions(export: &Export, out: &mut String) -> fmt::Result {
    if export.transitions.is_empty() {
        return Ok(());
    }
    writeln!(out, "  <dynamic numslices=\"10\">")?;
    for Transition { node, earlier, kind } in &export.transitions {
        writeln!(out, "    <cpt id=\"{}\" order=\"1\">", export.variables[*node].name)?;
        write_element(out, 6, "parents", &export.names(earlier, " "))?;
        write_numbers(export, *node, kind, out)?;
        writeln!(out, "    </cpt>")?;
    }
    writeln!(out, "  </dynamic>")
}

fn write_numbers(export: &Export, node: NodeId, kind: &Kind, out: &mut String) -> fmt::Result {
    let (tag, numbers) = match kind {
        Kind::Chance(Cpd::Table(table)) => ("probabilities", table),
        Kind::Chance(Cpd::NoisyMax(gate)) => return write_gate(gate, out),
        Kind::Utility(payoffs) => ("utilities", payoffs),
        // XDSL is written with Gaussian nodes only where there are no others, so each has a single row.
        Kind::Chance(Cpd::Gaussian(normals)) => {
            let (name, normal) = (&export.variables[node].name, &normals[0]);
            let mut equation = format!("{name}={}", mean_text(normal, export.real_parents(node)));
            if normal.variance > 0.0 {
                write!(equation, "+Normal(0,{})", number::exact(normal.variance.sqrt()))?;
            }
            return write_element(out, 6, "definition", &equation.replace(' ', ""));
        }
        _ => return Ok(()),
    };
    // pgmpy splits this list at single spaces only.
    write!(out, "      <{tag}>")?;
    push_numbers(out, numbers, " ");
    writeln!(out, "</{tag}>")
}

fn write_costs(export: &Export, out: &mut String) -> fmt::Result {
    let costs = export
        .variables
        .iter()
        .filter_map(|node| Some((&node.name, node.diagnosis.cost?.fixed()?)))
        .collect_vec();
    if costs.is_empty() {
        return Ok(());
    }
    writeln!(out, "  <observationcost>")?;
    for (name, cost) in costs {
        writeln!(out, "    <node id=\"{name}\">")?;
        write_element(out, 6, "cost", &number::exact(cost))?;
        writeln!(out, "    </node>")?;
    }
    writeln!(out, "  </observationcost>")
}

fn write_cases(export: &Export, out: &mut String) -> fmt::Result {
    if export.scenarios.is_empty() {
        return Ok(());
    }
    writeln!(out, "  <cases>")?;
    for NetworkScenario { name, findings, .. } in &export.scenarios {
        writeln!(out, "    <case name=\"{}\">", escape(name))?;
        for (node, state) in findings.iter().filter_map(|(node, finding)| Some((node, finding.observed?))) {
            let Variable { name, states, .. } = &export.variables[node];
            writeln!(out, "      <evidence node=\"{name}\" state=\"{}\" />", states[state])?;
        }
        writeln!(out, "    </case>")?;
    }
    writeln!(out, "  </cases>")
}

fn write_node(export: &Export, node: NodeId, observes_all: bool, out: &mut String) -> fmt::Result {
    let (variable, kind) = (&export.variables[node], export.network.node(node).kind());
    let tag = match kind {
        Kind::Chance(Cpd::Gaussian(_)) => "equation",
        Kind::Chance(Cpd::NoisyMax(_)) => "noisymax",
        Kind::Chance(_) => "cpt",
        Kind::Decision => "decision",
        Kind::Utility(_) => "utility",
    };
    let is_observation =
        variable.diagnosis.is_observation || observes_all && export.network.node(node).has_table();
    let role = match (variable.diagnosis.is_watched(), is_observation) {
        (true, _) => r#" diagtype="target" ranked="true""#,
        (false, true) => r#" diagtype="observation" ranked="true""#,
        (false, false) => "",
    };
    let plate = if export.repeating.binary_search(&node).is_ok() { r#" dynamic="plate""# } else { "" };
    writeln!(out, "    <{tag} id=\"{}\"{role}{plate}>", variable.name)?;
    for (at, state) in variable.states.iter().enumerate() {
        let fault = if variable.diagnosis.watched.contains(&at) { r#" fault="true""# } else { "" };
        let label = variable.state_titles.get(at).map(|title| format!(" label=\"{}\"", escape(title)));
        writeln!(out, "      <state id=\"{state}\"{}{fault} />", label.unwrap_or_default())?;
    }
    if !variable.parents.is_empty() {
        write_element(out, 6, "parents", &export.names(&variable.parents, " "))?;
    }
    write_numbers(export, node, kind, out)?;
    for (key, value) in export.own_properties(node) {
        let value = partial_escape(sanitized(&quote(&value, &[])));
        writeln!(out, "      <property id=\"{key}\">{value}</property>")?;
    }
    writeln!(out, "    </{tag}>")
}

fn write_genie_node(export: &Export, node: NodeId, out: &mut String) -> fmt::Result {
    const STYLE: [&str; 3] = [
        r#"<interior color="ffffff" />"#,
        r#"<outline color="000000" />"#,
        r#"<font color="000000" name="Arial" size="8" />"#,
    ];
    let (variable, (x, y)) = (&export.variables[node], export.positions[node]);
    writeln!(out, "      <node id=\"{}\">", variable.name)?;
    // A real name that would not come back the same is no use as a title.
    let real_name = variable.title.as_ref().filter(|name| is_bare_text(name));
    let title = export.network.node(node).title.as_ref().or(real_name);
    write_element(out, 8, "name", title.unwrap_or(&variable.name))?;
    STYLE.iter().try_for_each(|style| writeln!(out, "        {style}"))?;
    // A box at the edge of the page shrinks, so that its centre stays.
    let (across, down) = (x.min(40), y.min(20));
    write_element(out, 8, "position", &format!("{} {} {} {}", x - across, y - down, x + across, y + down))?;
    write_comment(out, 8, variable.description.as_deref())?;
    writeln!(out, "      </node>")
}

fn write_comment(out: &mut String, indent: usize, text: Option<&str>) -> fmt::Result {
    text.map_or(Ok(()), |text| write_element(out, indent, "comment", &text.replace('\n', "\\n")))
}
