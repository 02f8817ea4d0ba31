//! Reads a DNE file's nodes and their saved findings.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::UNDEFINED;
use super::blocks::{NodeBlock, read_blocks};
use super::node::{NeticaNode, state};
use super::tables::read_tables;
use crate::io::builder::{Builder, Declaration, SAVED_EVIDENCE, Sort, unsupported};
use crate::io::error::{Fault, MAX_LIST};
use crate::io::grammar::{intervals, level_numbers, owned, position};
use crate::io::lexer::{Lexer, Syntax, Token};
use crate::io::parsed::Parsed;
use crate::io::properties::OwnProperties;
use crate::model::{Finding, Levels, MAX_TABLE_ENTRIES, NodeId, Position, Scale};
use crate::text::names::{self, quoted};

pub static SYNTAX: Syntax = Syntax::new(b"{}();=", b"/").of_netica();

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    let blocks = read_blocks(&mut lexer, &mut builder)?;
    let (mut kept, mut others) = (Vec::new(), Vec::new());
    for block in &blocks {
        match kind(block)?.as_str() {
            "NATURE" => kept.push((block, Sort::Discrete)),
            "DECISION" => kept.push((block, Sort::Decision)),
            "UTILITY" => kept.push((block, Sort::Utility)),
            // Older files say ASSUME for a constant.
            "CONSTANT" | "ASSUME" => others.push((block, unsupported("a constant that is a parent"))),
            "DISCONNECTED" => others.push((block, FRAGMENT.into())),
            kind => {
                let kind = format!("of kind {}", quoted(kind));
                return Err(lexer.fault_at(block.at, unsupported(kind)).in_node(&block.name));
            }
        }
    }
    // The states that `numstates` may claim. Beyond a first allowance, each takes a byte to give a number for.
    let mut budget = (MAX_LIST + text.len()).min(MAX_TABLE_ENTRIES);
    let mut nodes = Vec::new();
    for (block, sort) in kept {
        let (node, declared) =
            node(block, sort, &lexer, &mut budget).map_err(|fault| fault.in_node(&block.name))?;
        builder.declare(block.at, block.name.clone(), declared)?;
        nodes.push(node);
    }
    leave_out(&others, &nodes, &lexer, &mut builder)?;
    read_tables(&nodes, &mut builder)?;
    for (node, fields) in nodes.iter().enumerate() {
        if builder.sort(node) != Sort::Utility
            && let Some((at, finding)) = finding(&builder, node, fields)
        {
            builder.observe(SAVED_EVIDENCE, at, node, finding);
        }
    }
    Ok(builder.finish())
}

const FRAGMENT: &str = "it is a disconnected link, so this file is a fragment of a Netica network; connect it to a \
    node in Netica and save again";

fn kind(block: &NodeBlock) -> Result<String, Fault> {
    if block.is_param {
        return Ok("DISCONNECTED".into());
    }
    let kind = block.text("kind").map_err(|fault| fault.in_node(&block.name))?;
    Ok(kind.map_or_else(|| "NATURE".into(), |kind| kind.to_uppercase()))
}

fn node<'a>(
    block: &'a NodeBlock<'a>,
    sort: Sort,
    file: &Lexer,
    budget: &mut usize,
) -> Result<(NeticaNode<'a>, Declaration), Fault> {
    if let Some(delays) = block.get("delays") {
        return Err(delays.fault(unsupported("a temporal node, with time-delay links")));
    }
    let continuous = block.get("discrete").is_some_and(|mut value| value.eat_word("FALSE"));
    let levels = block.list("levels", "a number")?;
    if continuous && levels.is_empty() && sort != Sort::Utility {
        return Err(file.fault_at(block.at, unsupported("a continuous node with no `levels`")));
    }
    let parents_at = block.get("parents").map_or(block.at, |mut value| value.here());
    let parents = block.list("parents", "a parent")?.into_iter().map(|parent| (parents_at, parent)).collect();
    let numbers = match level_numbers(&levels) {
        numbers if numbers.is_empty() => Levels::None,
        bounds if continuous => Levels::Bounds(bounds),
        values => Levels::Values(values),
    };
    let node = NeticaNode { block, levels: numbers.clone(), parents };
    let declared = Declaration {
        sort,
        scale: Scale { levels: numbers, unit: block.text("units")? },
        own_properties: block.get("user").map(own_properties).transpose()?.unwrap_or_default(),
        states: states(block, if continuous { intervals(&levels) } else { owned(levels) }, budget)?,
        state_titles: block.get("statetitles").and_then(state_titles).unwrap_or_default(),
        position: block.get("visual").and_then(centre),
        title: block.text("title")?,
        description: block.text("comment")?,
        ..Declaration::default()
    };
    Ok((node, declared))
}

/// Reads a list such as `(, "High")`. The lexer passes over commas, which alone show that an entry is empty.
fn state_titles(mut list: Lexer) -> Option<Vec<String>> {
    let mut titles = vec![String::new()];
    list.expect(b'(').ok()?;
    loop {
        let gap_start = list.since(0).len();
        list.here();
        titles.extend(list.since(gap_start).matches(',').map(|_| String::new()));
        if list.eat(b')') {
            return Some(titles);
        }
        titles.last_mut()?.push_str(&list.name("a title").ok()?);
    }
}

/// Reads `V1 { center = (x, y); }`, among other fields.
fn centre(mut visual: Lexer) -> Option<Position> {
    visual.skip_to(b'{').ok()?;
    while !(visual.eat_word("center") && visual.eat(b'=')) {
        visual.skip_to(b';').ok()?;
    }
    position(&mut visual).ok()?
}

/// Reads `U1 { key = "value"; }`.
fn own_properties(mut user: Lexer) -> Result<OwnProperties, Fault> {
    let mut properties = OwnProperties::default();
    user.name("the block's name")?;
    user.expect(b'{')?;
    while !user.eat(b'}') {
        let key = user.name("a field or `}`")?;
        if user.eat(b'=') && matches!(user.peek()?, Token::Quoted(_)) {
            properties.note(&key, &user.text()?);
        } else {
            user.skip_to(b';')?;
        }
    }
    Ok(properties)
}

/// The states by their names, or else by the first of their titles, `levels` and numbers that tells them apart.
fn states(block: &NodeBlock, levels: Vec<String>, budget: &mut usize) -> Result<Vec<String>, Fault> {
    let names = block.list("states", "a state")?;
    if !names.is_empty() {
        return Ok(owned(names));
    }
    let mut titles = owned(block.list("statetitles", "a title")?);
    let count = match block.get("numstates") {
        _ if !levels.is_empty() => levels.len(),
        Some(mut value) => {
            let count = value.count("a number of states")?;
            *budget = budget
                .checked_sub(count)
                .ok_or_else(|| value.fault("the file is too short for its `numstates`"))?;
            count
        }
        None => titles.len(),
    };
    for (title, level) in titles.iter_mut().zip(&levels) {
        if title.is_empty() {
            title.clone_from(level);
        }
    }
    let distinct =
        [titles, levels].into_iter().find(|names| names.len() == count && names.iter().all_unique());
    Ok(distinct.unwrap_or_else(|| (0..count).map(|state| state.to_string()).collect()))
}

/// Passes over constants, which are captions or the parameters of equations, and links that lead nowhere. One that
/// is a parent is refused with the cause that comes with it.
fn leave_out(
    others: &[(&NodeBlock, String)],
    nodes: &[NeticaNode],
    file: &Lexer,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let Some((first, _)) = others.first() else { return Ok(()) };
    let parents: FxHashSet<_> = nodes.iter().flat_map(|node| &node.parents).map(|(_, name)| name).collect();
    if let Some((parent, cause)) = others.iter().find(|(other, _)| parents.contains(&other.name)) {
        return Err(file.fault_at(parent.at, cause).in_node(&parent.name));
    }
    let listed = names::listed(others.iter().map(|(other, _)| &other.name));
    builder.warn_at(first.at, format!("constants, which no table depends on, are left out: {listed}"));
    Ok(())
}

/// A node's saved finding, and where it stands: a state, a value among its levels, or a likelihood.
fn finding(builder: &Builder, node: NodeId, fields: &NeticaNode) -> Option<(usize, Result<Finding, String>)> {
    let given = |key| fields.block.get(key).filter(|&value| !{ value }.eat_word(UNDEFINED));
    let mut value = ["evidence", "value", "likelihood"].into_iter().find_map(given)?;
    let (at, is_list) = (value.here(), { value }.eat(b'('));
    let finding = if is_list {
        let mut weights = Vec::new();
        let read = value.flat_value(|lexer| {
            weights.push(lexer.expect_number()?);
            Ok(())
        });
        read.map(|()| Finding::soft(weights)).map_err(|fault| fault.cause)
    } else {
        let label = value.text().map_err(|fault| fault.cause);
        label.and_then(|label| state(builder, node, fields, &label)).map(Finding::observed)
    };
    Some((at, finding))
}
