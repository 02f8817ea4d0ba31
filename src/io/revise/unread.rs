//! Counts what a file has that the model does not hold.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dialect::{Dialect, outline};
use super::outline::{
    COMMENT, DECLARATION, FAMILY, HEADING, Item, NETWORK, OPENING, POSITION, STATES, SUBMODEL, TABLE, TEXT,
    TITLE,
};
use crate::io::format::Format;
use crate::io::loss::Loss;
use crate::io::write::write;
use crate::model::{Model, Variable};

const READ_KEYS: [&str; 10] =
    ["", NETWORK, DECLARATION, FAMILY, STATES, TITLE, POSITION, HEADING, OPENING, TEXT];

/// In the order in which each kind first comes.
pub fn unread(dialect: &dyn Dialect, format: Format, text: &str) -> Vec<Loss> {
    let Ok(root) = outline(dialect, text) else { return Vec::new() };
    let sample = Model::from_variables([(Variable::new("A", ["a"]), vec![1.0].into())]);
    let sample = write(&sample, format).map(|written| written.text).unwrap_or_default();
    let defaults = outline(dialect, &sample).unwrap_or_default().descendants().map(Item::to_string).collect();
    let (mut nouns, mut others) = (Vec::new(), Vec::new());
    name_within(dialect, &root, &defaults, &mut nouns, &mut others);
    let counts = nouns.iter().counts();
    let kinds = nouns.iter().unique().filter_map(|noun| Loss::of(counts[noun], noun));
    kinds.chain(Loss::of_fields(&others)).collect()
}

/// Adds a noun for each unread item, or else adds its first word to `others`. The `defaults`, which our own writer puts
/// in every file, are no loss.
fn name_within<'d>(
    dialect: &'d dyn Dialect,
    parent: &Item,
    defaults: &FxHashSet<String>,
    nouns: &mut Vec<&'d str>,
    others: &mut Vec<String>,
) {
    // The comments of a table only label its rows.
    for item in parent.children.iter().filter(|item| item.key != TABLE) {
        let noun =
            dialect.nouns().iter().find(|(start, _)| item.word.starts_with(start)).map(|&(_, noun)| noun);
        let key = &*item.key;
        let is_read =
            READ_KEYS.contains(&key) || dialect.read_keys().contains(&key) || key.contains("bayescope_");
        if is_read && (noun.is_none() || key != DECLARATION) {
            nouns.extend((!item.remark.is_empty()).then_some("comment"));
            name_within(dialect, item, defaults, nouns, others);
        } else if !is_blank(item) && !defaults.contains(&item.to_string()) {
            match if key == COMMENT { Some("comment") } else { noun } {
                Some(noun) => nouns.push(noun),
                None => others.push(item.word.to_string()),
            }
            if key == SUBMODEL {
                name_within(dialect, item, defaults, nouns, others);
            }
        }
    }
}

/// Whether it is a field such as `HR_Desc = "";`, or an element with nothing in it.
fn is_blank(item: &Item) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "\"();".contains(c);
    match &item.children[..] {
        [] => {
            item.key != COMMENT
                && item.text.split_once('=').is_some_and(|(_, value)| value.chars().all(is_filler))
        }
        children => children.len() == 1,
    }
}
