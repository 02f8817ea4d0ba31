//! Edits that add much at once: a copy of a node, and a structure by its names.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{EditError, Form};
use crate::model::rows::titled;
use crate::model::{Model, Node, NodeKey, Parent};
use crate::text::names::{self, listed, quoted};
use crate::text::number::counted;

impl Model {
    /// The node that has the name `typed` or, if none has, that title.
    pub(crate) fn named(&self, typed: &str) -> Option<NodeKey> {
        let by_name = names::find(&self.nodes.iter().map(|node| &node.name).collect_vec(), typed);
        let at = by_name.or_else(|| titled(self.nodes.iter(), typed).into_iter().exactly_one().ok())?;
        Some(self.nodes.at(at).key)
    }

    /// A name that is free for a copy of `node`: `Sensor2` after `Sensor` or `Sensor1`.
    pub(crate) fn name_for_copy(&self, node: NodeKey) -> String {
        let name = &self.nodes[node].name;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let own = name[stem.len()..].parse::<u32>().map_or(1, u64::from);
        let mut numbered = (own + 1..).map(|number| format!("{stem}{number}"));
        let taken: FxHashSet<_> =
            self.nodes.iter().flat_map(|node| [&node.name, node.label()]).map(names::fold).collect();
        numbered.find(|name| !taken.contains(&names::fold(name))).expect("there are more numbers than nodes")
    }

    pub(super) fn duplicate(&mut self, node: NodeKey, name: String) -> Result<String, EditError> {
        self.check_new_name(&name)?;
        let (original, key) = (&self.nodes[node], self.nodes.new_key());
        let said = format!("Added {name}, a copy of {} with its parents and its table.", original.name);
        // With the title, the two could not be told apart.
        let mut copy = Node { key, name, title: None, position: None, ..original.clone() };
        for own_past in copy.parents.iter_mut().filter(|parent| parent.node == node) {
            own_past.node = key;
        }
        self.nodes.push(copy);
        Ok(said)
    }

    pub(super) fn add_structure(
        &mut self,
        nodes: &[String],
        edges: &[(String, String)],
    ) -> Result<String, EditError> {
        let (before, mut added) = (self.nodes.len(), Vec::new());
        for name in nodes {
            self.found_or_added(name)?;
        }
        let mut wanted = Vec::new();
        for (from, to) in edges {
            let (parent, child) = (self.found_or_added(from)?, self.found_or_added(to)?);
            if child.earlier {
                return Err(EditError::Barred(format!(
                    "an edge cannot lead back in time, to {}",
                    quoted(to)
                )));
            }
            wanted.push((child.node, parent));
        }
        for (child, more) in
            wanted.iter().copied().into_group_map().into_iter().sorted_by_key(|&(child, _)| child)
        {
            self.check_room(
                child,
                &self.nodes[child].parents.iter().copied().chain(more).unique().collect_vec(),
            )?;
        }
        for (child, parent) in wanted {
            if !self.nodes[child].parents.contains(&parent) {
                self.connect(parent, child)?;
                added.push(self.edge_in_words(parent, child));
            }
        }
        Ok(match self.nodes.len() - before {
            0 => format!("Connected {}.", listed(added)),
            new => format!(
                "Added {} and {}: {}.",
                counted(new, "node"),
                counted(added.len(), "edge"),
                listed(added)
            ),
        })
    }

    /// The node that `typed` names, as in `Rain` or `Rain@-1`. If there is none, a true/false node is added.
    fn found_or_added(&mut self, typed: &str) -> Result<Parent, EditError> {
        let past = typed.strip_suffix("@-1").filter(|_| self.named(typed).is_none());
        let name = past.unwrap_or(typed).trim_end();
        if self.named(name).is_none() {
            self.add_node(name.into(), Form::States(vec!["true".into(), "false".into()]).into())?;
        }
        Ok(Parent { node: self.named(name).ok_or(EditError::Gone)?, earlier: past.is_some() })
    }
}
