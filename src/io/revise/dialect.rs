//! What revising needs to know of a format, and the pass that makes a file's own items follow the edits.

use std::ops::Range;

use super::changes::{Changes, Fate, NodeChange};
use super::outline::{Item, NETWORK, POSITION, Subject, TABLE, TEXT, TITLE};
use crate::io::error::Fault;
use crate::io::export::Export;

pub trait Dialect {
    /// Each item has its first word as its key.
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault>;

    /// Gives an item its key and its subject, so that it is matched with what our writer has for the same thing.
    fn label(&self, item: &mut Item, parent: &str);

    /// Where each token of a table stands.
    fn tokens(&self, table: &str) -> Vec<Range<usize>>;

    /// The states that a declaration lists.
    fn states(&self, declaration: &Item) -> Vec<String>;

    /// The format's writer, in the variant that `source` uses.
    fn write(&self, export: &Export, source: &Item) -> String;

    /// Makes what was `written` fit into `source`.
    fn adapt(&self, _written: &mut Item, _source: &Item) {}

    /// The keys of the items that must stand in our writer's order.
    fn ordered(&self) -> &[&str] {
        &[]
    }

    /// Brings an item that the model does not hold up to date, or marks it stale. It may lie within a `node`.
    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, changes: &Changes);

    /// Puts the new names of nodes and states in a table that has kept its shape.
    fn relabel(&self, table: &mut Item, node: &NodeChange, changes: &Changes) {
        // The comment after a table labels its last row.
        let remark = std::mem::take(&mut table.remark);
        table.rewrite(|text| changes.reworded(node, &[text, remark].concat()));
    }

    /// The text of each of the file's `own` items with the numbers of our `new` ones, if they need more than to be paired.
    fn renumbered(&self, _own: &[&Item], _new: &[&Item]) -> Option<Vec<String>> {
        None
    }

    /// The keys that the model holds, apart from those that all formats share.
    fn read_keys(&self) -> &[&str];

    /// What users call the other items, by the start of their first word.
    fn nouns(&self) -> &[(&str, &str)];
}

pub fn outline<'a>(dialect: &dyn Dialect, text: &'a str) -> Result<Item<'a>, Fault> {
    fn label_within(dialect: &dyn Dialect, parent: &mut Item) {
        for item in &mut parent.children {
            if item.key == TEXT && parent.key == TABLE {
                item.key = TABLE.into();
            }
            dialect.label(item, &parent.key);
            label_within(dialect, item);
        }
    }
    let mut root = dialect.parse(text)?;
    label_within(dialect, &mut root);
    Ok(root)
}

/// Gives all within `parent` the new names of their subjects, and marks what the edits have made false.
pub fn follow(dialect: &dyn Dialect, parent: &mut Item, owner: Option<&NodeChange>, changes: &Changes) {
    for item in &mut parent.children {
        let mut node = owner;
        match (&item.subject, owner) {
            (Subject::Node(name), _) => match changes.fate(name) {
                Fate::Kept(kept) => {
                    (item.subject, node) = (Subject::Node(kept.spelling.name.clone()), Some(kept))
                }
                Fate::Deleted => item.remove(),
                Fate::Unread => node = None,
            },
            (Subject::State(name), Some(owner)) => match owner.state_name(name) {
                Some(new) => item.subject = Subject::State(new.into()),
                None => item.remove(),
            },
            _ => {}
        }
        match (&*item.key, node) {
            ("", _) => {}
            (TABLE, Some(node)) if node.is_reshaped => item.is_stale = true,
            (TABLE, Some(node)) => dialect.relabel(item, node, changes),
            (POSITION, Some(node)) => item.is_stale = node.old.position != node.new.position,
            (TITLE, None) if parent.key == NETWORK => {
                item.is_stale = changes.before.name != changes.after.name
            }
            _ => {
                follow(dialect, item, node, changes);
                dialect.follow(item, node, changes);
            }
        }
    }
}
