//! The keys of a map, and the names and prose that they hold.

use crate::io::Fault;
use crate::io::yaml::syntax::lookalike;
use crate::io::yaml::tree::{Content, MapEntry, Style, Value};
use crate::model::{Node, NodeKey, Parent};
use crate::text::names::{NameIndex, UnknownName, listed, quoted};

pub const NODE_KEYS: [&str; 23] = [
    "title",
    "description",
    "states",
    "options",
    "state_titles",
    "bounds",
    "values",
    "unit",
    "static",
    "parents",
    "p",
    "normal",
    "utility",
    "otherwise",
    "severity",
    "noisy_or",
    "noisy_max",
    "leak",
    "first",
    "watch",
    "observation",
    "cost",
    "position",
];

/// The value of each of `keys` in a map that may hold no others. A key with nothing after it is left out.
pub fn fields<'v, const N: usize>(
    map: &'v Value,
    what: &str,
    keys: [&str; N],
) -> Result<[Option<&'v Value>; N], Fault> {
    if let Some(typo) = map.as_text().and_then(lookalike) {
        return Err(map.fault(typo));
    }
    if !matches!(map.content, Content::Map(_)) && !map.is_null() {
        return Err(map.fault(format!("{what} should be a map, with keys among {}", listed(keys))));
    }
    let mut values = [None; N];
    for entry in map.map(what)? {
        let Some(at) = keys.iter().position(|key| *key == entry.name()) else {
            return Err(entry.key.fault(unknown_key(map, entry, what, &keys)));
        };
        if values[at].replace(&entry.value).is_some() {
            return Err(entry.key.fault(format!("the key {} is given twice", quoted(entry.name()))));
        }
    }
    Ok(values.map(|value| value.filter(|value| !value.is_blank())))
}

fn unknown_key(map: &Value, entry: &MapEntry, what: &str, keys: &[&str]) -> String {
    let (name, unknown) = (quoted(entry.name()), UnknownName::new("key", entry.name(), keys.iter().copied()));
    if let Some(typo) = lookalike(entry.name()) {
        format!("unknown key {name}: {typo}")
    } else if map.style == Style::Flow && entry.value.is_blank() {
        format!("{unknown} (inside {{...}}, put text that holds a comma in quotes)")
    } else if entry.name() == "<<" {
        format!("{unknown}; merge keys are not read, so give each key its own alias")
    } else if keys.contains(&"nodes") && NODE_KEYS.iter().any(|key| entry.value.get(key).is_some()) {
        format!("unknown key {name}; to make it a node, indent it under `nodes`")
    } else if unknown.likely.is_empty() {
        format!("{unknown}; {what} has {}", keys.join(", "))
    } else {
        unknown.to_string()
    }
}

pub fn prose(value: Option<&Value>, what: &str) -> Result<Option<String>, Fault> {
    value.map(|value| value.text(what).map(String::from)).transpose()
}

pub fn name_list(value: &Value, what: &str) -> Result<Vec<String>, Fault> {
    if value.as_text().is_some_and(|text| text.contains(',')) {
        return Err(value.fault(format!("{what} should be a list in brackets, such as [a, b]")));
    }
    value.list(what)?.iter().map(|item| item.text("a name").map(String::from)).collect()
}

pub fn find_node(index: &NameIndex, kind: &'static str, name: &Value) -> Result<NodeKey, Fault> {
    let typed = name.text("a node's name")?;
    index.require(kind, typed).map(NodeKey::nth).map_err(|error| {
        if typed.contains(',') {
            name.fault(format!("unknown {kind} {}; a list goes in brackets, as in [a, b]", quoted(typed)))
        } else {
            name.fault(error)
        }
    })
}

/// A parent by its name, or by `name@-1` if no node has that for its own.
pub fn parent_named(index: &NameIndex, name: &str, key_at: impl Fn(usize) -> NodeKey) -> Option<Parent> {
    let earlier = || Some(Parent { node: key_at(index.get(name.strip_suffix("@-1")?)?), earlier: true });
    index.get(name).map(|at| key_at(at).into()).or_else(earlier)
}

/// The position of the node in `Rain@3`, and what follows the `@`. A node's own name is never split.
pub fn step_named<'a>(index: &NameIndex, name: &'a str) -> Option<(usize, &'a str)> {
    let (node, step) = name.trim().rsplit_once('@').filter(|_| index.get(name).is_none())?;
    Some((index.get(node)?, step))
}

pub fn find_parent(index: &NameIndex, name: &Value) -> Result<Parent, Fault> {
    let typed = name.text("a node's name")?;
    // Textbooks write `Rain@t-1`, `Rain[t-1]`, `Rain(t-1)` or `Rain_t-1`.
    let timed = typed
        .rsplit_once('@')
        .or_else(|| typed.rsplit_once(['[', '(', '_']).filter(|(_, step)| step.contains("-1")));
    match (parent_named(index, typed, NodeKey::nth), timed) {
        (Some(parent), _) => Ok(parent),
        (None, Some((node, _))) if index.get(node).is_some() => Err(name.fault(format!(
            "the parent {} must be of this step or the one before, which is written {}",
            quoted(typed),
            quoted(&format!("{node}@-1"))
        ))),
        _ => find_node(index, "parent", name).map(Parent::from),
    }
}

pub fn state(value: &Value, node: &Node) -> Result<usize, Fault> {
    node.state(value.text("a state")?).map_err(|error| value.fault(error))
}
