//! Recognising a model's nodes in a new reading of its text, so that they keep their keys.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, NodeKey, Nodes};

impl Model {
    /// Gives the nodes these keys, in file order, and changes every reference to match. The structure must be
    /// sound.
    pub(crate) fn set_keys(&mut self, keys: &[NodeKey]) {
        if self.nodes.keys() == keys {
            return;
        }
        let new: FxHashMap<_, _> = self.nodes.keys().iter().copied().zip(keys.iter().copied()).collect();
        for node in self.nodes.iter_mut() {
            for key in node.parents.iter_mut().map(|parent| &mut parent.node).chain([&mut node.key]) {
                *key = new[key];
            }
        }
        self.nodes.reindex();
        for scenario in &mut self.scenarios {
            *scenario = scenario.with_keys(|key| new[&key]);
        }
    }

    /// Whether this differs from `other` in nothing but its keys. The structure must be sound.
    pub(crate) fn equals_but_for_keys(mut self, other: &Self) -> bool {
        if self.nodes.len() != other.nodes.len() {
            return false;
        }
        self.set_keys(other.nodes.keys());
        self == *other
    }

    /// Gives each node the key of its namesake in the first of `earlier` that has one or, failing that, of the
    /// node in its place if only the name differs. Any other node gets a new key. All of `earlier` are versions
    /// of one document, and the structure must be sound.
    pub(crate) fn inherit_keys(&mut self, earlier: &[&Self]) {
        let Some(latest) = earlier.last() else { return };
        let keys = vec![None; self.nodes.len()];
        let mut matching = KeyMatching { nodes: &self.nodes, keys, taken: FxHashSet::default() };
        for model in earlier {
            matching.match_names(&model.nodes);
        }
        for model in earlier {
            matching.match_renamed(&model.nodes);
        }
        let keys =
            matching.keys.iter().map(|key| key.unwrap_or_else(|| latest.nodes.new_key())).collect_vec();
        self.set_keys(&keys);
        self.nodes.next_key = latest.nodes.next_key.clone();
    }
}

struct KeyMatching<'a> {
    nodes: &'a Nodes,
    /// For each of `nodes`, the earlier key that it has been given so far.
    keys: Vec<Option<NodeKey>>,
    taken: FxHashSet<NodeKey>,
}

impl KeyMatching<'_> {
    fn unmatched(&self) -> Vec<usize> {
        self.keys.iter().positions(Option::is_none).collect()
    }

    fn give(&mut self, position: usize, key: NodeKey) {
        if self.keys[position].is_none() && self.taken.insert(key) {
            self.keys[position] = Some(key);
        }
    }

    /// Names match as they do when typed, and an exact match wins.
    fn match_names(&mut self, earlier: &Nodes) {
        let unmatched = self.unmatched();
        if unmatched.is_empty() {
            return;
        }
        let index = earlier.names();
        let namesake = |at: usize| Some((at, earlier.at(index.get(&self.nodes.at(at).name)?)));
        let namesakes = unmatched.into_iter().filter_map(namesake);
        for (position, old) in namesakes.sorted_by_key(|(at, old)| old.name != self.nodes.at(*at).name) {
            self.give(position, old.key);
        }
    }

    /// Position alone is not enough: the findings on one network would land on the nodes of another that
    /// replaced it in the file.
    fn match_renamed(&mut self, earlier: &Nodes) {
        let key_at = |at: usize| self.keys[at].or(earlier.keys().get(at).copied());
        let is_renamed = |&at: &usize| {
            let (new, old) = (self.nodes.at(at), earlier.at(at));
            (&new.domain, &new.kind) == (&old.domain, &old.kind)
                && self.nodes.parent_positions(at).map(key_at).eq(old.present_parents().map(Some))
        };
        let renamed = self.unmatched().into_iter().filter(|&at| at < earlier.len()).filter(is_renamed);
        for position in renamed.collect_vec() {
            self.give(position, earlier.at(position).key);
        }
    }
}
