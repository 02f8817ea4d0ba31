//! Hugin's temporal clones. `temporal T_X : X` is X one step earlier, and the clone's potential is X's table at step 0.
//! A clone is read as one more node, and then folded into its original.

use std::fmt::Display;

use itertools::Itertools;

use crate::io::builder::{Builder, Declaration, Reference, Sort};
use crate::io::error::Fault;
use crate::io::parsed::Parsed;
use crate::io::reorder::over_parents;
use crate::model::{MAX_NETWORK_ENTRIES, Model, Node, NodeId, NodeKey, Parent, Problem};
use crate::text::names::{self, quoted};

pub struct TemporalClone<'a> {
    pub name: String,
    pub original: Reference<'a>,
}

/// Declares the clones after all the other nodes, and gives the original of each.
pub fn declare(clones: Vec<TemporalClone>, builder: &mut Builder) -> Result<Vec<NodeId>, Fault> {
    let find = |clone: &TemporalClone| {
        builder.find("node", &clone.original).map_err(|fault| fault.in_node(&clone.name))
    };
    let originals: Vec<_> = clones.iter().map(find).try_collect()?;
    let twice = originals.iter().duplicates().next();
    for (TemporalClone { name, original: (at, _) }, &original) in clones.into_iter().zip(&originals) {
        let sort = builder.sort(original);
        if twice == Some(&original) || matches!(sort, Sort::Decision | Sort::Utility) {
            return Err(builder.fault(
                at,
                original,
                "only a chance node can have a temporal clone, and only one",
            ));
        }
        let states = builder.variables()[original].states.clone();
        builder.declare(
            at,
            name.into(),
            Declaration { sort, states: states.to_vec(), ..Declaration::default() },
        )?;
    }
    Ok(originals)
}

/// Takes the clones, which are the last nodes, out of the model.
pub fn fold(mut parsed: Parsed, originals: &[NodeId], text: &str) -> Result<Parsed, Fault> {
    if originals.is_empty() {
        return Ok(parsed);
    }
    let (model, places) = (&parsed.model, &parsed.source_map.nodes);
    let regular = model.nodes.len() - originals.len();
    let fault = |node: NodeId, cause: &dyn Display| {
        let at = places[node].table.unwrap_or(places[node].at);
        Fault::at_byte(text, at, cause).in_node(&model.nodes.at(node).name)
    };
    let original_of = |parent: &Parent| {
        let clone = model.nodes.position(parent.node)?.checked_sub(regular)?;
        Some(NodeKey::nth(originals[clone]))
    };
    let mut nodes = model.nodes.iter().take(regular).cloned().collect_vec();
    for parent in nodes.iter_mut().flat_map(|node| &mut node.parents) {
        if let Some(node) = original_of(parent) {
            *parent = Parent { node, earlier: true };
        }
    }
    let earlier = nodes.iter().flat_map(|node| &node.parents).filter(|parent| parent.earlier);
    let carried = earlier.copied().find(|&parent| !model.nodes[parent].is_gaussian());
    let (mut joined, mut entries) = (Vec::new(), 0);
    for (at, &original) in (regular..).zip(originals) {
        let (clone, node) = (model.nodes.at(at), &mut nodes[original]);
        let present = node.present_parents().map(Parent::from).collect_vec();
        let given = clone
            .parents
            .iter()
            .filter_map(original_of)
            .map(Parent::from)
            .filter(|parent| present.contains(parent));
        let given = given.unique().collect_vec();
        if given.len() != clone.parents.len() {
            let cause =
                format!("each of its parents must be the clone of another parent of {}", quoted(&node.name));
            return Err(fault(at, &cause));
        }
        let first = over_parents(model, &clone.kind, &given, &present);
        if !node.has_earlier_parent() && first != node.kind {
            // A node that is carried from step to step already adds nothing to the work of filtering.
            let parent = carried.unwrap_or(Parent { node: node.key, earlier: true });
            add_idle_parent(model, node, parent, &mut entries)
                .map_err(|problem| fault(original, &problem))?;
            joined.push(original);
        }
        node.first = node.has_earlier_parent().then_some(first);
    }
    if let Some(node) = nodes.iter().position(|node| node.has_earlier_parent() && node.first.is_none()) {
        return Err(fault(node, &"it has a clone for a parent, and so needs a clone of its own for step 0"));
    }
    if let Some(&first) = joined.first() {
        let listed = names::listed(joined.iter().map(|&node| &nodes[node].name));
        let cause = "only a node with a parent from the step before has its own table at step 0, so one that makes no \
            difference is added to";
        parsed.warnings.push(Fault::at_byte(text, places[first].at, format!("{cause} {listed}")));
    }
    parsed.model.nodes = nodes.into_iter().collect();
    parsed.source_map.nodes.truncate(regular);
    for node in joined {
        parsed.source_map.nodes[node].rows.clear();
    }
    Ok(parsed)
}

/// Gives `node` a parent that makes no difference to it. `entries` counts the numbers of the tables that have grown.
fn add_idle_parent(
    model: &Model,
    node: &mut Node,
    parent: Parent,
    entries: &mut usize,
) -> Result<(), Problem> {
    let parents = [&node.parents[..], &[parent]].concat();
    let columns = if node.is_gaussian() { 2 + parents.len() } else { node.states().len() };
    *entries += model.combinations(&parents).entries(columns)?;
    if *entries > MAX_NETWORK_ENTRIES {
        return Err(Problem::NetworkTooLarge);
    }
    node.kind = over_parents(model, &node.kind, &node.parents, &parents);
    node.parents = parents;
    Ok(())
}
