//! Reads XDSL. Deterministic nodes become tables.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drawing::{DrawnNode, drawn_nodes};
use super::node::{is_on_plate, parents};
use super::noisy_max::read_gate;
use super::utilities;
use crate::io::builder::{Builder, Declaration, Sort, unsupported};
use crate::io::cpt::CptEntries;
use crate::io::error::Fault;
use crate::io::linear::{Dialect, LinearParser};
use crate::io::parsed::Parsed;
use crate::io::stand_ins::unescape;
use crate::io::xml::{self, Element};
use crate::model::{Finding, NodeId, NoisyMax, ObservationCost};
use crate::text::names::{affirmative, quoted};
use crate::text::number::{self, counted};

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (root, mut builder) = (xml::parse(text)?, Builder::new(text));
    let genie = root.all("extensions").flat_map(|extensions| extensions.all("genie")).next();
    let mut genie_nodes = FxHashMap::default();
    builder.name(&root.attribute("id")?.unwrap_or_default());
    if let Some(genie) = genie {
        builder.name(&genie.attribute("name")?.unwrap_or_default());
        builder.describe(&comment(genie).unwrap_or_default());
        genie_nodes = drawn_nodes(genie)?;
    }
    let (sums, nodes): (Vec<_>, Vec<_>) =
        root.required("nodes")?.children.iter().partition(|node| node.is("mau"));
    let rejects_outliers = is_set(&root, "rejectoutliers")?;
    let mut on_plate = Vec::new();
    for element in &nodes {
        let id = element.required_attribute("id")?;
        let declared = variable(element, genie_nodes.get(&id).copied(), rejects_outliers);
        let declared = declared.map_err(|fault| fault.in_node(&id))?;
        on_plate.push(is_on_plate(element).map_err(|fault| fault.in_node(&id))?);
        builder.declare(element.at, id.into(), declared)?;
    }
    let weights = utilities::weights(&nodes, &sums, &mut builder)?;
    let later = root.all("dynamic").flat_map(|dynamic| &dynamic.children);
    let later: FxHashSet<_> = later.filter_map(|table| builder.get(&table.attribute("id").ok()??)).collect();
    for (node, element) in nodes.iter().enumerate() {
        let parents = parents(element).map_err(|fault| builder.in_node(node, fault))?;
        // A node with a table for later steps has both spelled out, since one for step 0 cannot be a gate.
        if element.is("noisymax") && builder.state_count(node) > 1 && !later.contains(&node) {
            builder.set_gate(node, NoisyMax::default());
            builder.open_table_under(element.at, node, &parents)?;
            let gate = read_gate(element, &builder.rows(node), builder.state_count(node));
            builder.set_gate(node, gate.map_err(|fault| builder.in_node(node, fault))?);
        } else {
            builder.open_table_under(element.at, node, &parents)?;
            table(element, &mut builder, node, weights[node])?;
        }
    }
    let repeats = later_tables(&root, &on_plate, &mut builder)?;
    if let Some(stamp) = agrum_stamp(&text[..root.at], genie)? {
        refuse_unknown_order(stamp, &builder)?;
    }
    for priced in root.all("observationcost").flat_map(|costs| costs.all("node")) {
        cost(priced, &mut builder)?;
    }
    for case in root.all("cases").flat_map(|cases| cases.all("case")) {
        scenario(case, &on_plate, &mut builder)?;
    }
    let mut parsed = builder.finish();
    parsed.source_map.weights = weights;
    for (node, on_plate) in parsed.model.nodes.iter_mut().zip(on_plate) {
        node.is_static = repeats && !on_plate;
    }
    Ok(parsed)
}

fn is_set(element: &Element, attribute: &str) -> Result<bool, Fault> {
    Ok(matches!(element.attribute(attribute)?.as_deref(), Some("true" | "1")))
}

/// Reads the tables that apply from step 1, and tells whether there are any.
fn later_tables(root: &Element, on_plate: &[bool], builder: &mut Builder) -> Result<bool, Fault> {
    let mut given = FxHashSet::default();
    for element in root.all("dynamic").flat_map(|dynamic| &dynamic.children) {
        let node = builder.find("node", &(element.at, element.required_attribute("id")?.into()))?;
        let earlier = parents(element).map_err(|fault| builder.in_node(node, fault))?;
        let cause = if element.attribute("order")?.is_some_and(|order| order.trim() != "1") {
            "it has a temporal arc whose order is not 1, and only the step before can be read; unroll the network in GeNIe"
        } else if !on_plate[node] || earlier.is_empty() {
            "a table for later steps needs a node on the temporal plate, with a parent from the step before"
        } else if !given.insert(node) {
            "it has two tables for later steps; remove one"
        } else if builder.sort(node) != Sort::Discrete || sort(element) != Some(Sort::Discrete) {
            "only a discrete chance node can have a temporal arc"
        } else {
            builder.open_later_table(element.at, node, &earlier)?;
            table(element, builder, node, 1.0)?;
            continue;
        };
        return Err(builder.fault(element.at, node, cause));
    }
    if given.is_empty() && on_plate.contains(&true) {
        builder.warn_at(
            root.at,
            "the temporal plate has no arc from the step before, so it is read as a single step",
        );
    }
    Ok(!given.is_empty())
}

/// Where the file says that aGrUM wrote it: in its extension, or in a comment of its `prolog`.
fn agrum_stamp(prolog: &str, genie: Option<&Element>) -> Result<Option<usize>, Fault> {
    match genie {
        Some(genie) if genie.attribute("app")?.is_some_and(|app| app.starts_with("aGrUM")) => {
            Ok(Some(genie.at))
        }
        _ => Ok(prolog.find("created by pyAgrum")),
    }
}

/// aGrUM both reads and writes this format with the first parent changing fastest. So a network made in it comes
/// out misordered, one that only passed through it comes out right, and nothing in the file tells which.
fn refuse_unknown_order(stamp: usize, builder: &Builder) -> Result<(), Fault> {
    const CAUSE: &str = "aGrUM wrote this file, and the order of this table's rows depends on where aGrUM got the \
        network; save it from aGrUM as BIF or, if aGrUM loaded it from XDSL, open that original";
    match builder.variables().iter().position(|node| node.parents.len() > 1) {
        Some(node) => Err(builder.fault(stamp, node, CAUSE)),
        None => Ok(()),
    }
}

fn comment(element: &Element) -> Option<String> {
    element.all("comment").next().map(|comment| comment.text().replace("\\n", "\n"))
}

fn sort(element: &Element) -> Option<Sort> {
    const SORTS: [(&str, Sort); 6] = [
        ("cpt", Sort::Discrete),
        ("deterministic", Sort::Discrete),
        ("noisymax", Sort::Discrete),
        ("equation", Sort::Gaussian),
        ("decision", Sort::Decision),
        ("utility", Sort::Utility),
    ];
    SORTS.into_iter().find(|(name, _)| element.is(name)).map(|(_, sort)| sort)
}

fn variable(
    element: &Element,
    drawn: Option<DrawnNode>,
    rejects_outliers: bool,
) -> Result<Declaration, Fault> {
    let sort = sort(element)
        .ok_or_else(|| element.fault(unsupported(format!("of the kind {}", element.label()))))?;
    for definition in element.all("definition").filter(|_| rejects_outliers) {
        if definition.attribute("lower")?.or(definition.attribute("upper")?).is_some() {
            return Err(definition
                .fault("the network rejects values outside this node's bounds, so it is not Gaussian"));
        }
    }
    let mut declared = Declaration {
        sort,
        states: element.all("state").map(|state| state.required_attribute("id")).try_collect()?,
        state_titles: element
            .all("state")
            .map(|state| state.attribute("label").ok().flatten().unwrap_or_default())
            .collect(),
        title: drawn.and_then(|drawn| drawn.element.all("name").next()).map(Element::text),
        description: drawn.and_then(|drawn| comment(drawn.element)),
        position: drawn.and_then(|drawn| drawn.position),
        ..Declaration::default()
    };
    for property in element.all("property") {
        let (key, value) = (property.attribute("id")?.unwrap_or_default(), property.text());
        declared.own_properties.note(&key, &unescape(value.trim_matches('"')));
    }
    match element.attribute("diagtype")?.as_deref() {
        Some("target") if sort == Sort::Discrete => {
            declared.diagnosis.watched = fault_states(element, &declared.states)?
        }
        Some("observation") => declared.diagnosis.is_observation = true,
        _ => {}
    }
    Ok(declared)
}

/// A target that marks no fault is watched in the state that says it holds, or else in its first.
fn fault_states(target: &Element, states: &[String]) -> Result<Vec<usize>, Fault> {
    let marks: Vec<_> = target.all("state").map(|state| is_set(state, "fault")).try_collect()?;
    let faults = marks.iter().positions(|&is_fault| is_fault).collect_vec();
    Ok(if faults.is_empty() { vec![affirmative(states).unwrap_or(0)] } else { faults })
}

fn prices(list: &Element) -> Option<ObservationCost> {
    let prices: Option<Vec<_>> = list.text().split_whitespace().map(number::parse_plain).collect();
    ObservationCost::spanning(&prices?)
}

/// Costs change no belief, so one that cannot be read does not stop the file from opening.
fn cost(priced: &Element, builder: &mut Builder) -> Result<(), Fault> {
    let id = priced.attribute("id")?.unwrap_or_default();
    let Some(node) = builder.get(&id) else {
        builder.warn_at(priced.at, format!("a cost is left out, since there is no node {}", quoted(&id)));
        return Ok(());
    };
    let Some(cost) = priced.all("cost").exactly_one().ok().and_then(prices) else {
        builder.warn(priced.at, node, "its cost is left out, since it is not one `<cost>` of numbers");
        return Ok(());
    };
    if cost.fixed().is_none() {
        builder.warn(
            priced.at,
            node,
            "its cost depends on other nodes, and only the least and the most are kept",
        );
    }
    builder.set_cost(node, cost);
    Ok(())
}

/// Reads the table that has been opened for `node`. A utility's payoffs are multiplied by `weight`.
fn table(element: &Element, builder: &mut Builder, node: NodeId, weight: f64) -> Result<(), Fault> {
    let numbers = match builder.sort(node) {
        Sort::Decision => return Ok(()),
        Sort::Utility => element.required("utilities").and_then(Element::numbers).map(|payoffs| CptEntries {
            values: payoffs.values.iter().map(|payoff| payoff * weight).collect(),
            ..payoffs
        }),
        Sort::Gaussian => {
            element.required("definition").and_then(|definition| equation(definition, builder, node))
        }
        _ if element.is("deterministic") => {
            element.required("resultingstates").and_then(|results| deterministic(results, builder, node))
        }
        _ if element.is("noisymax") => read_gate(element, &builder.rows(node), builder.state_count(node))
            .map(|gate| CptEntries { values: gate.table(), rows: Vec::new() }),
        _ => {
            element.required("probabilities").and_then(|table| table.probabilities(builder.state_count(node)))
        }
    };
    builder.close_table(node, numbers.map_err(|fault| builder.in_node(node, fault))?)
}

fn equation(definition: &Element, builder: &Builder, node: NodeId) -> Result<CptEntries, Fault> {
    let (text, name) = (definition.text(), &builder.variables()[node].name);
    let Some((_, expression)) = text.split_once('=').filter(|(left, _)| left.trim() == name) else {
        return Err(definition.fault("its equation must have the node alone on the left of `=`"));
    };
    let normal = LinearParser::new(Dialect::Genie, builder.real_parents(node)).parse(expression);
    let row = normal.map_err(|cause| definition.fault(cause))?.numbers().collect_vec();
    Ok(CptEntries { values: row.repeat(builder.rows(node).count()), rows: Vec::new() })
}

fn deterministic(results: &Element, builder: &Builder, node: NodeId) -> Result<CptEntries, Fault> {
    let (text, rows) = (results.text(), builder.rows(node).count());
    let found = text.split_whitespace().count();
    if found != rows {
        return Err(results.fault(format!("it needs {} but has {found}", counted(rows, "resulting state"))));
    }
    let mut numbers = CptEntries::default();
    for label in text.split_whitespace() {
        let state = builder.state(node, label).map_err(|cause| results.fault(cause))?;
        numbers.push_certain(builder.state_count(node), results.at, Some(state));
    }
    Ok(numbers)
}

fn scenario(case: &Element, on_plate: &[bool], builder: &mut Builder) -> Result<(), Fault> {
    let name = case.required_attribute("name")?;
    for evidence in case.all("evidence") {
        let id = evidence.required_attribute("node")?;
        let Some(node) = builder.get(&id) else {
            builder.leave_out_scenario(&name, evidence.at, format!("there is no node {}", quoted(&id)));
            continue;
        };
        if on_plate[node] {
            builder.leave_out_scenario(
                &name,
                evidence.at,
                format!("its finding on {} is at a step in time", quoted(&id)),
            );
            continue;
        }
        let label = evidence.attribute("state")?.ok_or_else(|| "it is not a single state".into());
        let state = label.and_then(|label| builder.state(node, &label));
        builder.observe(&name, evidence.at, node, state.map(Finding::observed));
    }
    Ok(())
}
