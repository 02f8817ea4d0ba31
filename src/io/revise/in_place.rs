//! Makes a model's edits in the text that it was read from, and checks that the text then says what it should.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::dialect::{Dialect, follow, outline};
use super::markup::in_declared_encoding;
use super::merge::merge;
use super::outline::{DECLARATION, Item, NETWORK, Subject};
use super::positions::align;
use super::spelling::{Spelled, Spelling};
use crate::io::export::Export;
use crate::io::format::Format;
use crate::io::gates;
use crate::io::parsed::Parsed;
use crate::io::source::SourceFile;
use crate::model::edit::tidy;
use crate::model::{Cpd, Kind, Model, Node, NodeKey, check_row};

/// A field that the model does not hold may come to mean something, as an old name left in a title does. A second pass
/// reads it, and removes it.
const PASSES: usize = 2;

/// The revised text, and whether it holds all of `model`. If not, it holds what our writer would. `parsed` is what
/// `source` says, with the keys of `model`. `None` if the edits cannot be made in place.
pub fn revise(
    dialect: &dyn Dialect,
    source: &SourceFile,
    mut parsed: Parsed,
    model: &Model,
) -> Option<(String, bool)> {
    let read = |text: String| {
        let source = SourceFile::in_format(source.format, text);
        let mut parsed = source.parse().ok()?;
        parsed.model.check_structure().ok()?;
        parsed.model.inherit_keys(&[model]);
        Some((source.text, parsed))
    };
    let fitted = gates::fitted(model, source.format)?;
    let mut text = Cow::from(&source.text);
    for _ in 0..PASSES {
        let (revised, afresh) = pass(dialect, source.format, &text, &parsed, &fitted)?;
        let revised = read(in_declared_encoding(revised, &source.text))?;
        (text, parsed) = (revised.0.into(), revised.1);
        if agrees(&parsed.model, model, model) {
            return Some((text.into_owned(), true));
        }
        let mut afresh = read(dialect.write(&afresh, &outline(dialect, &source.text).ok()?))?.1.model;
        afresh.inherit_keys(&[&parsed.model]);
        if agrees(&parsed.model, &fitted, &afresh) {
            return Some((text.into_owned(), false));
        }
    }
    None
}

/// `text` with the edits that lead from `parsed` to `model`, and `model` made ready for our writer.
fn pass(
    dialect: &dyn Dialect,
    format: Format,
    text: &str,
    parsed: &Parsed,
    model: &Model,
) -> Option<(String, Export)> {
    let (mut before, mut after) = (parsed.model.clone(), model.clone());
    for (&node, &weight) in parsed.model.nodes.keys().iter().zip(&parsed.source_map.weights) {
        unweight(&mut before, node, weight);
        unweight(&mut after, node, weight);
    }
    rescale_edited_rows(&mut after, &before);
    let unsound = make_sound(&mut before, &after)?;
    let source = outline(dialect, text).ok()?;
    let (spellings, unread) = spellings(dialect, &source, parsed)?;
    let [before, after] = [&before, &after].map(|model| Spelled::new(model, format, &spellings, &unread));
    let (mut before, mut after) = (before.ok()?, after.ok()?);
    // Tables are most of a large file, and the models already tell whether they differ.
    let is_same = |node| tables_agree(before.model, after.model, node).filter(|_| !unsound.contains(&node));
    let old_text = dialect.write(before.export_without(|node| is_same(node).is_some()), &source);
    let new_text = dialect.write(after.export_without(|node| is_same(node) == Some(true)), &source);
    let changes = Changes::new(&before, &after, &unread, |node| unsound.contains(&node));
    let [old, new] = [&old_text, &new_text].map(|text| fitting_outline(dialect, text, &source));
    let (mut own, mut old, mut new) = (source, old?, new?);
    follow(dialect, &mut own, None, &changes);
    follow(dialect, &mut old, None, &changes);
    align(&mut new, &mut own);
    merge(dialect, text, &mut own, &old, &new);
    after.export_without(|_| false);
    Some((own.to_string(), after.export))
}

/// Whether the node has the same numbers in both models. `None` unless it has one plain table in each, under the same
/// names.
fn tables_agree(before: &Model, after: &Model, key: NodeKey) -> Option<bool> {
    let (old, new) = (before.nodes.get(key)?, after.nodes.get(key)?);
    let is_plain = |node: &Node| matches!(node.cpd(), Some(Cpd::Table(_))) && node.first.is_none();
    let keeps_names = |member: NodeKey| {
        let (old, new) = (&before.nodes[member], &after.nodes[member]);
        (&old.name, &old.domain) == (&new.name, &new.domain)
    };
    let mut family = new.present_parents().chain([key]);
    (is_plain(old) && is_plain(new) && old.parents == new.parents && family.all(keeps_names))
        .then(|| old.kind == new.kind)
}

/// Gives a utility its payoffs as the file has them, before their weight.
fn unweight(model: &mut Model, node: NodeKey, weight: f64) {
    if ![0.0, 1.0].contains(&weight)
        && model.nodes.contains(node)
        && let Kind::Utility(payoffs) = &mut model.nodes[node].kind
    {
        *payoffs = Arc::new(payoffs.iter().map(|payoff| tidy(payoff / weight)).collect());
    }
}

/// Other tools may refuse a row that misses a sum of 1 by more than rounding does. The file's own rows stay as they are.
fn rescale_edited_rows(after: &mut Model, before: &Model) {
    for node in after.nodes.iter_mut() {
        let (columns, old) = (node.states().len(), before.nodes.get(node.key).and_then(Node::cpd));
        let Some(Cpd::Table(table)) = node.cpd_mut().filter(|cpd| Some(&**cpd) != old) else { continue };
        let mut old_rows = if let Some(Cpd::Table(old)) = old { &old[..] } else { &[] }.chunks(columns);
        for row in Arc::make_mut(table).chunks_mut(columns) {
            if old_rows.next() != Some(row)
                && let Some(sum) = check_row(row).ok().filter(|sum| (sum - 1.0).abs() > 1e-6)
            {
                for p in row {
                    *p /= sum;
                }
            }
        }
    }
}

/// Only a sound model can be written, so if `before` is none, each table that `after` does not share is replaced. Gives
/// those nodes.
fn make_sound(before: &mut Model, after: &Model) -> Option<FxHashSet<NodeKey>> {
    if before.to_network().is_ok() {
        return Some(FxHashSet::default());
    }
    let is_shared = |node: &&Node| {
        after.nodes.get(node.key).is_some_and(|it| (&it.kind, &it.first) == (&node.kind, &node.first))
    };
    let unsound: FxHashSet<_> =
        before.nodes.iter().filter(|node| !is_shared(node)).map(|node| node.key).collect();
    for &key in &unsound {
        let node = &before.nodes[key];
        let first = node.has_earlier_parent().then(|| before.starting_table(&node.at_first_step()));
        (before.nodes[key].kind, before.nodes[key].first) =
            (before.starting_table(node).ok()?, first.transpose().ok()?);
    }
    Some(unsound)
}

/// How the file spells each node of `parsed`, and the names of what else it declares.
fn spellings<'s>(
    dialect: &dyn Dialect,
    source: &'s Item,
    parsed: &'s Parsed,
) -> Option<(FxHashMap<NodeKey, Spelling<'s>>, Vec<&'s str>)> {
    let name = |item: &'s Item| if let Subject::Node(name) = &item.subject { name.as_str() } else { "" };
    let declarations = source.descendants().filter(|item| item.key == DECLARATION).collect_vec();
    let (mut spellings, mut unread) =
        (FxHashMap::default(), declarations.iter().map(|item| Some(name(item))).collect_vec());
    for (node, offsets) in parsed.model.nodes.iter().zip(&parsed.source_map.nodes) {
        let at = declarations.partition_point(|item| item.at <= offsets.at).checked_sub(1)?;
        let mut states = dialect.states(declarations[at]);
        if states.len() != node.states().len() || states.iter().any(String::is_empty) {
            states.clear();
        }
        spellings.insert(node.key, Spelling { node, name: unread[at].take()?, states });
    }
    Some((spellings, unread.into_iter().flatten().collect()))
}

/// The outline of our writer's `text`, in the shape of `source`.
fn fitting_outline<'a>(dialect: &dyn Dialect, text: &'a str, source: &Item) -> Option<Item<'a>> {
    let mut root = outline(dialect, text).ok()?;
    // A Hugin class, and Quantum Fog's network, hold all the other blocks.
    if source.child(NETWORK).is_some_and(|network| network.child(DECLARATION).is_some()) {
        let at = root.children.iter().position(|item| item.key == NETWORK)?;
        let others = root.children.split_off(at + 1);
        root.children[at].children.extend(others);
    }
    dialect.adapt(&mut root, source);
    Some(root)
}

/// Whether `read` has the nodes of `other`, and each of its parts is as in `other` or in `model`.
fn agrees(read: &Model, model: &Model, other: &Model) -> bool {
    let either = |holds: &dyn Fn(&Model) -> bool| holds(model) || holds(other);
    let has =
        |model: &Model, node: &Node| model.nodes.get(node.key).is_some_and(|wanted| is_alike(node, wanted));
    let has_scenarios = |model: &Model| {
        let [read, wanted] = [read, model].map(|model| model.scenarios.iter().sorted_by_key(|it| &it.name));
        read.eq(wanted)
    };
    read.nodes.len() == other.nodes.len()
        && read.nodes.iter().all(|node| either(&|model| has(model, node)))
        && either(&|model| model.name == read.name)
        && either(&|model| model.description == read.description)
        && either(&has_scenarios)
}

/// Whether two nodes are equal but for their positions, which readers shift, and for the rounding of a weight or a
/// square root.
fn is_alike(node: &Node, wanted: &Node) -> bool {
    let reals = |kind: &Kind| match kind {
        Kind::Utility(payoffs) => Some(payoffs.to_vec()),
        Kind::Chance(Cpd::Gaussian(normals)) => {
            Some(normals.iter().flat_map(|normal| normal.numbers()).collect())
        }
        _ => None,
    };
    let is_close = |a: f64, b: f64| (a - b).abs() <= 16.0 * f64::EPSILON * a.abs();
    let is_rounded = node.is_utility() == wanted.is_utility()
        && reals(&node.kind).zip(reals(&wanted.kind)).is_some_and(|(one, other)| {
            one.len() == other.len() && one.iter().zip(other).all(|(&one, other)| is_close(one, other))
        });
    let kind = if is_rounded { &wanted.kind } else { &node.kind }.clone();
    Node { position: wanted.position, kind, ..node.clone() } == *wanted
}
