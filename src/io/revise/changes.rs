//! What the edits did to each node and state, by the names that the file gives them.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::spelling::Spelled;
use super::words::{is_name, is_name_char, rearranged, replace_words};
use crate::model::edit::carried_over;
use crate::model::{Model, Node, NodeKey, Variable};
use crate::text::names::NameIndex;

pub struct Changes<'m> {
    pub before: &'m Model,
    pub after: &'m Model,
    nodes: FxHashMap<NodeKey, NodeChange<'m>>,
    /// The names that the file declares. Those of the nodes of `before` come first, in order.
    declared: NameIndex,
}

/// What became of a node or a state that the file names.
pub enum Fate<T> {
    /// The model never had it.
    Unread,
    Deleted,
    Kept(T),
}

/// A node that is there both before and after.
pub struct NodeChange<'m> {
    pub old: &'m Node,
    pub new: &'m Node,
    pub old_spelling: &'m Variable,
    pub spelling: &'m Variable,
    /// The old position of each of its states.
    pub states: Vec<Option<usize>>,
    /// Whether the entries of its old table no longer stand for the same things.
    pub is_reshaped: bool,
    /// The new position of each of its old states.
    positions: Vec<Option<usize>>,
    old_states: OnceCell<NameIndex>,
}

impl<'m> Changes<'m> {
    /// `unread` is what else the file declares, and `unsound` tells the nodes whose old tables were of no use.
    pub fn new(
        before: &'m Spelled,
        after: &'m Spelled,
        unread: &[&str],
        unsound: impl Fn(NodeKey) -> bool,
    ) -> Self {
        let mut nodes = FxHashMap::default();
        for &key in before.model.nodes.keys() {
            if let Some(((old, old_spelling), (new, spelling))) = before.node(key).zip(after.node(key)) {
                let states = carried_over(old.states(), new.states());
                let (positions, old_states) = (carried_over(new.states(), old.states()), OnceCell::new());
                let is_reshaped = false;
                nodes.insert(
                    key,
                    NodeChange {
                        old,
                        new,
                        old_spelling,
                        spelling,
                        states,
                        is_reshaped,
                        positions,
                        old_states,
                    },
                );
            }
        }
        for &key in before.model.nodes.keys() {
            let Some(node) = nodes.get(&key) else { continue };
            let mut family = node.old.parents.iter().map(|parent| parent.node).chain([key]);
            let is_reshaped = unsound(key)
                || node.is_of_another_kind()
                || node.old.parents != node.new.parents
                || family.any(|member| nodes.get(&member).is_none_or(NodeChange::moves_states));
            nodes.entry(key).and_modify(|node| node.is_reshaped = is_reshaped);
        }
        let read =
            before.model.nodes.keys().iter().filter_map(|&key| Some(before.node(key)?.1.name.as_str()));
        let declared = NameIndex::new(read.chain(unread.iter().copied()).unique()).unwrap_or_default();
        Self { before: before.model, after: after.model, nodes, declared }
    }

    pub fn of(&self, key: NodeKey) -> Option<&NodeChange<'m>> {
        self.nodes.get(&key)
    }

    pub fn fate(&self, name: &str) -> Fate<&NodeChange<'m>> {
        match self.declared.get(name).and_then(|at| self.before.nodes.keys().get(at)) {
            Some(&key) => self.of(key).map_or(Fate::Deleted, Fate::Kept),
            None => Fate::Unread,
        }
    }

    /// What the node that the file calls `name` is now called, unless it is gone.
    pub fn name<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        match self.fate(name) {
            Fate::Kept(node) if node.old_spelling.name != node.spelling.name => Some(&node.spelling.name),
            Fate::Deleted => None,
            _ => Some(name),
        }
    }

    /// Whether the nodes are the same ones as before, and of the same kinds.
    pub fn keeps_nodes(&self) -> bool {
        [self.before, self.after].iter().all(|model| model.nodes.len() == self.nodes.len())
            && !self.nodes.values().any(NodeChange::is_of_another_kind)
    }

    /// The list in the parentheses of `field`, with each node under its new name or left out.
    pub fn node_list(&self, field: &str) -> Option<String> {
        let (start, list) = field.split_at(field.find('(')?);
        // UnBBayes has names such as `Related(ann,bob)`, which are more than a word.
        let mut names = self.before.nodes.iter().map(|node| node.name.as_str());
        if names.any(|name| name.contains('(') && self.name(name) != Some(name)) {
            return None;
        }
        Some(start.to_owned() + &replace_words(list, is_name_char, |word| self.name(word).map(String::from)))
    }

    /// `text`, which speaks of `node`, its parents and their states, under their new names. `None` if that cannot be
    /// done word by word.
    pub fn reworded(&self, node: &NodeChange, text: &str) -> Option<String> {
        let parents = node.old.parents.iter().filter_map(|parent| self.of(parent.node));
        let renamings = parents.flat_map(NodeChange::renamings).chain(node.renamings());
        let new_names = renamings.unique().into_group_map();
        let is_renamed = |old: &str, new: &[&str]| new != [old];
        let mut renamed = new_names.iter().filter(|(old, new)| is_renamed(old, new)).peekable();
        if renamed.peek().is_none() {
            return Some(text.into());
        }
        let mut is_clear = !renamed.any(|(old, _)| !is_name(old) && text.contains(old));
        let text = replace_words(text, is_name_char, |word| {
            let Some(new) = new_names.get(word).filter(|new| is_renamed(word, new)) else {
                return Some(word.into());
            };
            is_clear &= matches!(new[..], [only] if is_name(only));
            Some(new[0].into())
        });
        is_clear.then_some(text)
    }
}

impl NodeChange<'_> {
    pub fn is_of_another_kind(&self) -> bool {
        let kind = |node: &Node| (node.is_decision(), node.is_utility(), node.is_gaussian());
        kind(self.old) != kind(self.new)
    }

    /// Whether states were added, removed or reordered.
    pub fn moves_states(&self) -> bool {
        !self.states.iter().copied().eq((0..self.old.states().len()).map(Some))
    }

    pub fn has_new_table(&self) -> bool {
        self.is_reshaped || (&self.old.kind, &self.old.first) != (&self.new.kind, &self.new.first)
    }

    /// Where the state that stood at `old` stands now.
    pub fn state_position(&self, old: usize) -> Option<usize> {
        *self.positions.get(old)?
    }

    /// With its new name.
    pub fn state_fate(&self, name: &str) -> Fate<&str> {
        let index = || NameIndex::new(self.old_spelling.states.iter()).unwrap_or_default();
        let Some(old) = self.old_states.get_or_init(index).get(name) else { return Fate::Unread };
        self.state_position(old).map_or(Fate::Deleted, |new| Fate::Kept(&self.spelling.states[new]))
    }

    /// What the state that the file calls `name` is now called, unless it is gone.
    pub fn state_name<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        match self.state_fate(name) {
            Fate::Kept(new) => Some(new),
            Fate::Deleted => None,
            Fate::Unread => Some(name),
        }
    }

    /// `field`, whose list has an entry for each state, with `blank` for a new one.
    pub fn state_list(&self, field: &str, blank: &str) -> Option<String> {
        if self.moves_states() { rearranged(field, &self.states, blank) } else { Some(field.into()) }
    }

    /// Whether the arrow from `parent` was taken away.
    pub fn lost(&self, parent: &Self) -> bool {
        self.old.depends_on(parent.old.key) && !self.new.depends_on(parent.old.key)
    }

    /// The old position of each of its parents.
    pub fn parent_origins(&self) -> Vec<Option<usize>> {
        self.new.parents.iter().map(|parent| self.old.parents.iter().position(|old| old == parent)).collect()
    }

    /// Its own name and those of the states that it keeps, each as it was and as it is.
    fn renamings(&self) -> impl Iterator<Item = (&str, &str)> {
        let states = self.states.iter().zip(self.spelling.states.iter());
        let states =
            states.filter_map(|(origin, new)| Some((&*self.old_spelling.states[(*origin)?], &**new)));
        states.chain([(&*self.old_spelling.name, &*self.spelling.name)])
    }
}
