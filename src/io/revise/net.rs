//! The items of Hugin's NET.

use std::ops::Range;

use super::braces::{self, assignment, heading};
use super::changes::{Changes, Fate, NodeChange};
use super::dialect::Dialect;
use super::outline::{COMMENT, DECLARATION, FAMILY, Item, NETWORK, STATES, Subject, TABLE, TITLE};
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::io::net::{self, SYNTAX};

pub struct Net;

/// The number of a state follows it.
const STATE_DESCRIPTION: &str = "hr_state_";
/// The name of a node follows it.
const REAL_NAME: &str = "hr_realname_";

impl Dialect for Net {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        braces::outline(text, &SYNTAX, assignment)
    }

    fn label(&self, item: &mut Item, parent: &str) {
        let mut heading = heading(item, &SYNTAX);
        heading.eat(b'(');
        let node = heading.name_with_arguments("").ok().map(|name| Subject::Node(name.into()));
        match (&*item.word, node) {
            ("net" | "class", _) if parent.is_empty() => item.key = NETWORK.into(),
            ("potential", Some(node)) => (item.key, item.subject) = (FAMILY.into(), node),
            ("temporal", _) => {}
            (_, Some(node)) => (item.key, item.subject) = (DECLARATION.into(), node),
            ("name", _) if parent == NETWORK => item.key = TITLE.into(),
            ("label", _) => item.key = TITLE.into(),
            ("subtype" | "state_values", _) => item.key = STATES.into(),
            ("data", _) => item.key = TABLE.into(),
            // UnBBayes keeps a description in a comment.
            (COMMENT, _) if item.text.starts_with("%descricao") => item.key = "hr_desc".into(),
            _ => {}
        }
    }

    fn tokens(&self, table: &str) -> Vec<Range<usize>> {
        braces::tokens(table, &SYNTAX)
    }

    fn states(&self, declaration: &Item) -> Vec<String> {
        braces::listed_states(declaration, &SYNTAX)
    }

    fn write(&self, export: &Export, source: &Item) -> String {
        let mut fields = source.child(NETWORK).into_iter().flat_map(|network| &network.children);
        export.text(|export, out| {
            net::write_oriented(export, fields.any(|field| net::is_from_unbbayes(&field.word)), out)
        })
    }

    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, changes: &Changes) {
        match (&*item.word, node) {
            ("inputs" | "outputs" | "tree", None) => item.rewrite(|list| changes.node_list(list)),
            ("hr_linkmode" | "hr_linkgroup", Some(node)) => {
                item.rewrite(|links| followed_links(links, node, changes))
            }
            (word, None) if word.starts_with(REAL_NAME) => {
                let name = item.text[REAL_NAME.len()..].split('=').next().unwrap_or_default().trim();
                item.is_stale = changes.name(name) != Some(name);
            }
            ("nip_next", _) => item.rewrite(|field| {
                let name = field.split('"').nth(1)?;
                Some(field.replace(&format!("\"{name}\""), &format!("\"{}\"", changes.name(name)?)))
            }),
            // Hugin computes the table afresh from an expression.
            ("model_data" | "model_nodes" | "samples_per_interval", Some(node)) => item.rewrite(|field| {
                let is_void = field.trim_end_matches([';', ')', ' ']).ends_with('(');
                changes.reworded(node, field).filter(|_| is_void || !node.has_new_table())
            }),
            ("experience" | "fading", Some(node)) => item.is_stale = node.is_reshaped,
            // SamIam's copy of the name, and its lists with an entry for each state.
            ("id", Some(node)) => item.is_stale = node.old_spelling.name != node.spelling.name,
            (word, Some(node)) if word.starts_with("dslx") => {
                item.is_stale = node.moves_states() && item.text.contains('(')
            }
            (word, Some(node)) => {
                let Some(old) = word.strip_prefix(STATE_DESCRIPTION).and_then(|number| number.parse().ok())
                else {
                    return;
                };
                item.rewrite(|field| {
                    Some(field.replacen(&format!("_{old}"), &format!("_{}", node.state_position(old)?), 1))
                });
            }
            _ => {}
        }
    }

    fn read_keys(&self) -> &[&str] {
        &["hr_desc", "temporal"]
    }

    fn nouns(&self) -> &[(&str, &str)] {
        &[
            ("hr_color", "colour"),
            ("unbbayes_color", "colour"),
            (STATE_DESCRIPTION, "state description"),
            ("model_data", "expression"),
            ("experience", "experience table"),
            ("fading", "fading table"),
            ("hr_link", "arrow style"),
            ("hr_", "Hugin setting"),
            ("hruntime_", "Hugin setting"),
            ("node_size", "Hugin setting"),
        ]
    }
}

/// A field with `[name:style]` for each arrow of `node`.
fn followed_links(field: &str, node: &NodeChange, changes: &Changes) -> Option<String> {
    let mut parts = field.split('[');
    let mut followed = parts.next()?.to_owned();
    for part in parts {
        let (link, rest) = part.split_once(']')?;
        let (name, style) = link.rsplit_once(':')?;
        let is_cut = matches!(changes.fate(name), Fate::Kept(other) if other.lost(node) || node.lost(other));
        if let Some(name) = changes.name(name).filter(|_| !is_cut) {
            followed += &format!("[{name}:{style}]");
        }
        followed += rest;
    }
    Some(followed)
}
