//! The nodes of a model: each has a key, a domain and a kind.

use std::mem::discriminant;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::rows::find_state;
use super::{
    Cpd, Diagnosis, Discrete, FindingError, KeyIndex, Kind, NodeKey, NoisyMax, Position, Scale, StateTitles,
};
use crate::text::names::NameIndex;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// [`Nodes`] indexes the node by this, so it must not change while the node is there.
    pub key: NodeKey,
    pub name: String,
    /// Shown in place of the name.
    pub title: Option<String>,
    pub description: Option<String>,
    pub domain: Domain,
    pub state_titles: StateTitles,
    pub scale: Scale,
    pub parents: Vec<Parent>,
    pub kind: Kind,
    /// What stands for `kind` at step 0, if the node has a parent from the step before.
    pub first: Option<Kind>,
    /// Whether it exists once for all steps, in a model that repeats.
    pub is_static: bool,
    pub diagnosis: Diagnosis,
    pub position: Option<Position>,
}

/// The values that a node can take.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Shared, since every edit copies the model and compiles it.
    States(Arc<[String]>),
    /// Any number. A Gaussian node has this, and so has a utility.
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parent {
    pub node: NodeKey,
    /// Whether the edge comes from the step before.
    pub earlier: bool,
}

impl From<NodeKey> for Parent {
    fn from(node: NodeKey) -> Self {
        Self { node, earlier: false }
    }
}

impl From<Parent> for NodeKey {
    fn from(parent: Parent) -> Self {
        parent.node
    }
}

impl Node {
    /// A chance node with no parents and no CPD yet.
    pub fn new<S: Into<String>>(
        key: NodeKey,
        name: impl Into<String>,
        states: impl IntoIterator<Item = S>,
    ) -> Self {
        Self {
            key,
            name: name.into(),
            title: None,
            description: None,
            domain: Domain::States(states.into_iter().map(Into::into).collect()),
            state_titles: StateTitles::default(),
            scale: Scale::default(),
            parents: Vec::new(),
            kind: Kind::Chance(Cpd::Missing),
            first: None,
            is_static: false,
            position: None,
            diagnosis: Diagnosis::default(),
        }
    }

    /// The title if there is one, else the name.
    pub fn label(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    /// A real-valued node has none.
    pub fn states(&self) -> &[String] {
        match &self.domain {
            Domain::States(states) => states,
            Domain::Real => &[],
        }
    }

    /// The title of `state` if it has one to show, else its name.
    pub fn state_label(&self, state: usize) -> &str {
        self.state_titles.shown(state).unwrap_or(&self.states()[state])
    }

    pub fn state_labels(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.states().len()).map(|state| self.state_label(state))
    }

    /// The state that `typed` refers to.
    pub fn state(&self, typed: &str) -> Result<usize, FindingError> {
        find_state(self, typed)
    }

    /// `None` for a decision or a utility.
    pub fn cpd(&self) -> Option<&Cpd> {
        if let Kind::Chance(cpd) = &self.kind { Some(cpd) } else { None }
    }

    pub fn gate(&self) -> Option<&NoisyMax> {
        self.kind.gate()
    }

    pub fn cpd_mut(&mut self) -> Option<&mut Cpd> {
        if let Kind::Chance(cpd) = &mut self.kind { Some(cpd) } else { None }
    }

    /// Whether it is a chance node with no CPD yet.
    pub fn lacks_table(&self) -> bool {
        self.cpd() == Some(&Cpd::Missing)
    }

    pub fn is_decision(&self) -> bool {
        self.kind == Kind::Decision
    }

    pub fn is_utility(&self) -> bool {
        matches!(self.kind, Kind::Utility(_))
    }

    pub fn is_gaussian(&self) -> bool {
        self.domain == Domain::Real && self.cpd().is_some()
    }

    /// The parents within one step.
    pub fn present_parents(&self) -> impl Iterator<Item = NodeKey> + Clone {
        self.parents.iter().filter(|parent| !parent.earlier).map(|parent| parent.node)
    }

    /// Whether `node` is a parent, in this step or from the one before.
    pub fn depends_on(&self, node: NodeKey) -> bool {
        self.parents.iter().any(|parent| parent.node == node)
    }

    /// Whether the two are one node, and differ at most in their numbers and descriptions.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        (self.key, &self.name, &self.title, &self.domain, &self.scale, &self.parents)
            == (other.key, &other.name, &other.title, &other.domain, &other.scale, &other.parents)
            && self.state_titles == other.state_titles
            && (discriminant(&self.kind), self.is_static) == (discriminant(&other.kind), other.is_static)
    }
}

impl Discrete for Node {
    fn name(&self) -> &str {
        &self.name
    }

    fn label(&self) -> &str {
        self.label()
    }

    fn states(&self) -> &[String] {
        self.states()
    }

    fn state_titles(&self) -> &StateTitles {
        &self.state_titles
    }

    fn scale(&self) -> &Scale {
        &self.scale
    }

    fn is_utility(&self) -> bool {
        self.is_utility()
    }

    fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }
}

/// A model's nodes in file order, indexed by key.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    list: Vec<Node>,
    index: KeyIndex,
    /// The number of the next new key. Copies share it, so a node added after an undo cannot take the key of
    /// one that was undone.
    pub(super) next_key: Arc<AtomicU32>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Node> {
        self.list.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Node> {
        self.list.iter_mut()
    }

    /// In file order.
    pub fn keys(&self) -> &[NodeKey] {
        self.index.keys()
    }

    pub fn contains(&self, key: NodeKey) -> bool {
        self.position(key).is_some()
    }

    pub fn get(&self, key: NodeKey) -> Option<&Node> {
        Some(&self.list[self.position(key)?])
    }

    /// Where the node stands in file order. This is not its [`super::NodeId`].
    pub fn position(&self, key: NodeKey) -> Option<usize> {
        self.index.index(key)
    }

    /// The node at `position` in file order.
    pub fn at(&self, position: usize) -> &Node {
        &self.list[position]
    }

    /// The position of each node by its name.
    pub fn names(&self) -> NameIndex {
        NameIndex::new(self.iter().map(|node| &node.name)).unwrap_or_default()
    }

    /// The positions of the parents of the node at `position` within one step, for algorithms on a dense graph.
    pub fn parent_positions(&self, position: usize) -> impl Iterator<Item = usize> {
        self.list[position].present_parents().filter_map(|parent| self.position(parent))
    }

    /// A key that no node of this model, or of any copy of it, has had.
    pub fn new_key(&self) -> NodeKey {
        NodeKey(self.next_key.fetch_add(1, Relaxed))
    }

    /// Adds a node, whose key no other has, after the rest.
    pub fn push(&mut self, node: Node) {
        self.next_key.fetch_max(node.key.0 + 1, Relaxed);
        self.index.push(node.key);
        self.list.push(node);
    }

    pub(super) fn remove(&mut self, key: NodeKey) {
        self.list.retain(|node| node.key != key);
        self.reindex();
    }

    /// Catches up with a change to the nodes' keys.
    pub(super) fn reindex(&mut self) {
        self.index = self.list.iter().map(|node| node.key).collect();
        self.next_key.fetch_max(self.index.bound(), Relaxed);
    }
}

impl PartialEq for Nodes {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl<K: Into<NodeKey>> Index<K> for Nodes {
    type Output = Node;

    fn index(&self, key: K) -> &Node {
        self.get(key.into()).expect("the key is of a node in this model")
    }
}

impl IndexMut<NodeKey> for Nodes {
    fn index_mut(&mut self, key: NodeKey) -> &mut Node {
        let position = self.position(key).expect("the key is of a node in this model");
        &mut self.list[position]
    }
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let mut nodes = Self { list: nodes.into_iter().collect(), ..Self::default() };
        nodes.reindex();
        nodes
    }
}

impl IntoIterator for Nodes {
    type Item = Node;
    type IntoIter = std::vec::IntoIter<Node>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
