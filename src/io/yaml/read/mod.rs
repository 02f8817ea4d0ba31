//! From the tree of a network file to its model.

mod fields;
mod gate;
mod node;
mod normal;

use itertools::Itertools;
use rayon::prelude::*;

use self::fields::{fields, find_node, name_list, prose, state};
pub use self::fields::{parent_named, step_named};
pub use self::gate::{is_by_state, read_effect};
use self::node::NodeFields;
pub use self::node::{read_bound, read_cost, read_position, read_state_titles};
pub use self::normal::read_normal;
use super::decision_block::DecisionBlock;
use super::parse::without_mark;
use super::pieces::{PARALLEL_ABOVE_BYTES, parse};
use super::tables::{RowLabels, RowParser, WrittenTable, read_number};
use super::tree::{Content, MapEntry, Value};
use crate::io::{Fault, Format, NodeOffsets, Parsed, SourceMap, check_size};
use crate::model::{
    Finding, Findings, Model, NetworkError, Node, NodeAt, NodeKey, Parent, Problem, Scenario,
};
use crate::text::names::{NameIndex, quoted};

/// The newest version of the format. Each holds all of the one before.
const VERSION: u32 = 2;

const NETWORK_KEYS: [&str; 6] = ["format", "name", "description", "nodes", "scenarios", "decision"];
const SCENARIO_KEYS: [&str; 5] = ["query", "evidence", "ruled_out", "soft", "do"];
const DECISION_KEYS: [&str; 6] = ["name", "description", "options", "given", "payoffs", "otherwise"];

/// The model of a network file. Its structure is sound, but its tables may be absent or not sum to 1.
pub fn read(text: &str) -> Result<Parsed, Fault> {
    check_size(text, Format::Yaml)?;
    let root = &parse(without_mark(text))?;
    check_version(root)?;
    let [_, name, description, nodes, scenarios, decision] = fields(root, "a network", NETWORK_KEYS)?;
    let entries = nodes.map_or(Ok(&[][..]), |nodes| nodes.map("`nodes`"))?;
    let index = NameIndex::new(entries.iter().map(MapEntry::name))
        .map_err(|at| in_node(&entries[at])(entries[at].key.fault(Problem::DoubledNode)))?;
    let written: Vec<_> =
        entries.iter().map(|entry| NodeFields::new(entry).map_err(in_node(entry))).try_collect()?;
    let keyed = || written.iter().enumerate().map(|(at, node)| (NodeKey::nth(at), node));
    let mut warnings = Vec::new();
    let nodes =
        keyed().map(|(key, node)| node.shape(key, &index, &mut warnings).map_err(in_node(node.entry)));
    let mut model = Model {
        name: prose(name, "`name`")?,
        description: prose(description, "`description`")?,
        nodes: nodes.try_collect()?,
        ..Model::default()
    };
    let locate = |error: NetworkError| Fault::unsound(error.node().map(|at| entries[at].key.line), &error);
    model.check_structure().map_err(locate)?;

    let labels = RowLabels::new(&model);
    let numbers = |(at, written): (usize, &NodeFields)| {
        let node = model.nodes.at(at);
        let read = || Ok((written.numbers(node, &labels, &index)?, written.first(node, &labels, &index)?));
        read().map_err(in_node(written.entry))
    };
    // Threads meet faults in no fixed order, so a faulty file is read again to find its first.
    let is_large = text.len() > PARALLEL_ABOVE_BYTES;
    let tables: Vec<_> = match is_large.then(|| written.par_iter().enumerate().map(numbers).collect()) {
        Some(Ok::<_, Fault>(tables)) => tables,
        _ => written.iter().enumerate().map(numbers).try_collect()?,
    };
    let block = decision.filter(|value| !value.is_null()).map(|value| read_decision(value, &index, &labels));
    let block = block.transpose().map_err(|fault| fault.prefixed("the decision: "))?;
    model.scenarios = scenarios.map_or(Ok(Vec::new()), |value| read_scenarios(value, &index, &model))?;
    let mut source_map = SourceMap::default();
    for ((node, entry), ((kind, rows), first)) in model.nodes.iter_mut().zip(entries).zip(tables) {
        (node.kind, node.first) = (kind, first);
        source_map.nodes.push(NodeOffsets { at: entry.key.span.start, table: None, rows });
    }
    if let Some((block, entry)) = block.zip(root.get("decision")) {
        let keys = [0, 1].map(|after| NodeKey::nth(entries.len() + after));
        for node in block.into_nodes(keys, &model.nodes.iter().collect_vec()) {
            model.nodes.push(node);
            source_map.nodes.push(NodeOffsets { at: entry.key.span.start, ..NodeOffsets::default() });
        }
    }
    Ok(Parsed { model, source_map, warnings })
}

/// A newer format is refused before its unknown keys can be.
fn check_version(root: &Value) -> Result<(), Fault> {
    let Some(MapEntry { value, .. }) = root.get("format") else { return Ok(()) };
    let written = value.text("`format`")?;
    match written.trim().parse::<f64>() {
        Ok(version) if (1..=VERSION).any(|known| version == f64::from(known)) => Ok(()),
        Ok(version) if version > f64::from(VERSION) => Err(value.fault(format!(
            "format {} is newer than this bayescope, which reads up to format {VERSION}; upgrade bayescope",
            quoted(written)
        ))),
        _ => Err(value.fault(format!("unknown format {}; write `format: {VERSION}`", quoted(written)))),
    }
}

fn in_node(entry: &MapEntry) -> impl FnOnce(Fault) -> Fault {
    |fault| fault.in_node(entry.name())
}

fn read_scenarios(value: &Value, index: &NameIndex, model: &Model) -> Result<Vec<Scenario>, Fault> {
    let entries = value.map("`scenarios`")?;
    let in_scenario =
        |entry: &MapEntry, fault: Fault| fault.prefixed(format!("scenario {}: ", quoted(entry.name())));
    if let Err(at) = NameIndex::new(entries.iter().map(MapEntry::name)) {
        return Err(in_scenario(&entries[at], entries[at].key.fault(Problem::DoubledNode)));
    }
    let read = |entry| read_scenario(entry, index, model).map_err(|fault| in_scenario(entry, fault));
    entries.iter().map(read).collect()
}

fn read_scenario(entry: &MapEntry, index: &NameIndex, model: &Model) -> Result<Scenario, Fault> {
    type FindingReader = fn(&Value, &Node) -> Result<Finding, Fault>;
    let [query, evidence, ruled_out, soft, forced] = fields(&entry.value, "a scenario", SCENARIO_KEYS)?;
    let kinds: [(_, FindingReader); 4] = [
        (evidence, |value, node| read_finding(value, node, false)),
        (ruled_out, read_ruled_out),
        (soft, read_likelihood),
        (forced, |value, node| read_finding(value, node, true)),
    ];
    let repeats = model.is_dynamic();
    let find = |name: &Value| match step_named(index, name.text("a node's name")?) {
        Some((node, step)) => {
            model.at_written_step(NodeKey::nth(node), step, repeats).map_err(|cause| name.fault(cause))
        }
        None => find_node(index, "node", name).map(NodeAt::from),
    };
    let mut findings = Findings::default();
    for (map, read) in kinds {
        for MapEntry { key, value } in map.map_or(Ok(&[][..]), |map| map.map("findings"))? {
            let at = find(key)?;
            let variable = &model.nodes[at.node];
            findings.add(at, variable, read(value, variable)?).map_err(|error| key.fault(error))?;
        }
    }
    let query = query.map(find).transpose()?;
    let findings = findings.iter().map(|(at, finding)| (at, finding.clone())).collect();
    Ok(Scenario { name: entry.name().into(), query, findings })
}

fn read_finding(value: &Value, node: &Node, is_forced: bool) -> Result<Finding, Fault> {
    Finding::typed(node, value.text("a state")?, is_forced).map_err(|error| value.fault(error))
}

fn read_ruled_out(value: &Value, node: &Node) -> Result<Finding, Fault> {
    let states: Vec<_> =
        value.list("what is ruled out")?.iter().map(|item| state(item, node)).try_collect()?;
    Ok(Finding::ruled_out(states))
}

fn read_likelihood(value: &Value, node: &Node) -> Result<Finding, Fault> {
    let weights = match value.content {
        Content::Map(_) => RowParser::of_states(node.states()).row(value)?,
        _ => value.list("a likelihood")?.iter().map(read_number).try_collect()?,
    };
    Ok(Finding::soft(weights))
}

fn read_decision(value: &Value, index: &NameIndex, labels: &RowLabels) -> Result<DecisionBlock, Fault> {
    let [name, description, options, given, payoffs, otherwise] = fields(value, "a decision", DECISION_KEYS)?;
    let listed = options.ok_or_else(|| value.fault("it has no `options`"))?;
    let options = name_list(listed, "`options`")?;
    if options.is_empty() || options.iter().any(String::is_empty) {
        return Err(listed.fault("each of its `options` needs a name"));
    }
    NameIndex::new(&options).map_err(|at| listed.fault(Problem::Doubled(options[at].clone())))?;
    let names = given.map_or(Ok(&[][..]), |given| given.list("`given`"))?;
    let given: Vec<_> = names.iter().map(|name| find_node(index, "node", name)).try_collect()?;
    if let Some(&doubled) = given.iter().duplicates().next() {
        return Err(names[0].fault(Problem::Doubled(labels.model.nodes[doubled].name.clone())));
    }
    if let Some(at) = given.iter().position(|&node| labels.model.nodes[node].states().is_empty()) {
        let name = quoted(&labels.model.nodes[given[at]].name);
        return Err(names[at].fault(format!("{name} has no states for the payoffs to depend on")));
    }
    if payoffs.or(otherwise).is_none() {
        return Err(value.fault("it has no `payoffs`"));
    }
    let reader = RowParser::of_options(&options);
    let table = WrittenTable { rows: payoffs, otherwise, line: value.line };
    let given = given.into_iter().map(Parent::from).collect_vec();
    let payoffs = table.read(labels, &given, options.len(), |row| reader.row(row))?.values.into();
    let (name, description) = (prose(name, "`name`")?, prose(description, "`description`")?);
    Ok(DecisionBlock { name, description, options, given, payoffs })
}
