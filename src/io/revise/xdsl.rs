//! The items of GeNIe's XDSL.

use std::ops::Range;

use itertools::Itertools;

use super::changes::{Changes, Fate, NodeChange};
use super::dialect::Dialect;
use super::markup::{self, attribute, set_attribute, text_of};
use super::outline::{DECLARATION, FAMILY, Item, Subject, TABLE, TEXT};
use super::words::replace_words;
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::io::xdsl;

pub struct Xdsl;

impl Dialect for Xdsl {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        markup::outline(text)
    }

    fn label(&self, item: &mut Item, parent: &str) {
        match (parent, &*item.key, attribute(item, "@id")) {
            ("nodes", _, Some(id)) => (item.key, item.subject) = (DECLARATION.into(), Subject::Node(id)),
            ("dynamic", _, Some(id)) => (item.key, item.subject) = (FAMILY.into(), Subject::Node(id)),
            (_, "node", Some(id)) => item.subject = Subject::Node(id),
            (_, "state", Some(id)) => item.subject = Subject::State(id),
            (_, "property", Some(id)) => item.key = format!("property {id}").into(),
            (_, "case", _) => item.subject = Subject::Scenario(attribute(item, "@name").unwrap_or_default()),
            (_, "probabilities" | "resultingstates" | "strengths" | "parameters" | "utilities", _)
            | ("definition", TEXT, _) => item.key = TABLE.into(),
            _ => item.subject = attribute(item, "@node").map_or(Subject::None, Subject::Node),
        }
    }

    fn tokens(&self, table: &str) -> Vec<Range<usize>> {
        markup::tokens(table)
    }

    fn states(&self, declaration: &Item) -> Vec<String> {
        let states = declaration.children.iter().filter(|child| child.key == "state");
        states.filter_map(|state| attribute(state, "@id")).collect()
    }

    fn write(&self, export: &Export, _: &Item) -> String {
        export.text(xdsl::write)
    }

    fn ordered(&self) -> &[&str] {
        &[DECLARATION, "state"]
    }

    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, changes: &Changes) {
        if let Subject::Node(name) | Subject::State(name) = item.subject.clone() {
            set_attribute(item, if item.child("@node").is_some() { "@node" } else { "@id" }, &name);
        }
        let stays = match (&*item.key, node) {
            (DECLARATION, None) => follow_sum(item, changes),
            ("node", Some(node)) if item.child("cost").is_some() => follow_cost(item, node, changes),
            ("evidence", Some(node)) => follow_evidence(item, node),
            ("arccomment", _) => follow_arc(item, changes),
            ("observationcost", _) => item.has_content().then_some(()),
            ("@diagtype" | "@ranked" | "@mandatory" | "@default" | "discretization", Some(node)) => {
                (!node.is_of_another_kind()).then_some(())
            }
            _ => Some(()),
        };
        item.is_stale |= stays.is_none();
    }

    fn relabel(&self, table: &mut Item, node: &NodeChange, changes: &Changes) {
        if table.word == "resultingstates" {
            table.rewrite(|list| {
                Some(replace_words(list, is_in_id, |state| node.state_name(state).map(String::from)))
            });
        } else if table.word == TEXT {
            table.rewrite(|equation| changes.reworded(node, equation));
        }
    }

    fn read_keys(&self) -> &[&str] {
        &[
            "smile",
            "@version",
            "@id",
            "nodes",
            "state",
            "@label",
            "@fault",
            "@diagtype",
            "@ranked",
            "@dynamic",
            "parents",
            "definition",
            "dynamic",
            "@order",
            "@numslices",
            "observationcost",
            "node",
            "cost",
            "cases",
            "case",
            "@name",
            "evidence",
            "@node",
            "@state",
            "extensions",
            "genie",
            "@app",
            "name",
            "comment",
            "plate",
            "@leftwidth",
            "@rightwidth",
        ]
    }

    fn nouns(&self) -> &[(&str, &str)] {
        &[
            ("interior", "colour"),
            ("outline", "outline"),
            ("font", "font"),
            ("submodel", "submodel"),
            ("textbox", "caption"),
            ("arccomment", "arc comment"),
            ("barchart", "bar chart"),
            ("mau", "sum node"),
            ("deterministic", "deterministic mark"),
            ("discretization", "discretization"),
            ("globalid", "state code"),
            ("documentation", "document link"),
        ]
    }
}

fn is_in_id(c: char) -> bool {
    !c.is_whitespace()
}

// Each of these gives `None` if its element no longer holds.

/// A `<mau>` adds up the utilities that are left, each with its weight.
fn follow_sum(sum: &mut Item, changes: &Changes) -> Option<()> {
    let mut kept = Vec::new();
    if let Some(parents) = sum.child_mut("parents").filter(|parents| parents.has_content()) {
        parents.rewrite(|list| {
            let list = replace_words(list, is_in_id, |name| {
                let is_utility = !matches!(changes.fate(name), Fate::Kept(node) if !node.new.is_utility());
                let name = changes.name(name).filter(|_| is_utility);
                kept.push(name.is_some());
                name.map(String::from)
            });
            kept.contains(&true).then_some(list)
        });
    }
    if let Some(weights) = sum.child_mut("weights").filter(|_| kept.contains(&false)) {
        let mut kept = kept.into_iter();
        weights.rewrite(|list| {
            Some(replace_words(list, is_in_id, |weight| kept.next()?.then(|| weight.into())))
        });
    }
    Some(())
}

/// A cost may have a row for each combination of the states of other nodes.
fn follow_cost(priced: &mut Item, node: &NodeChange, changes: &Changes) -> Option<()> {
    if let Some(parents) = priced.child_mut("parents").filter(|parents| parents.has_content()) {
        let new_name = |name: &str| match changes.fate(name) {
            Fate::Kept(parent) if parent.moves_states() => None,
            _ => changes.name(name).map(String::from),
        };
        let names: Option<Vec<_>> = text_of(parents).split_whitespace().map(new_name).collect();
        if text_of(parents).split_whitespace().ne(names.as_ref()?) {
            *parents.value_mut() = names?.iter().join(" ").into();
        }
    }
    (node.old.diagnosis.cost == node.new.diagnosis.cost).then_some(())
}

fn follow_evidence(evidence: &mut Item, node: &NodeChange) -> Option<()> {
    let Some(state) = attribute(evidence, "@state") else { return (!node.moves_states()).then_some(()) };
    set_attribute(evidence, "@state", node.state_name(&state)?);
    Some(())
}

fn follow_arc(comment: &mut Item, changes: &Changes) -> Option<()> {
    let [parent, child] = ["@parent", "@child"].map(|end| attribute(comment, end).unwrap_or_default());
    set_attribute(comment, "@parent", changes.name(&parent)?);
    set_attribute(comment, "@child", changes.name(&child)?);
    match (changes.fate(&parent), changes.fate(&child)) {
        (Fate::Kept(parent), Fate::Kept(child)) if child.lost(parent) => None,
        _ => Some(()),
    }
}
