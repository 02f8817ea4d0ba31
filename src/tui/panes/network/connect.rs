//! Drawing an edge, or taking one away, between the selected node and one that is then chosen on the graph.

use super::session::{Focus, Session};
use crate::analysis::marks::{Mark, Marks};
use crate::document::Snapshot;
use crate::model::edit::cycle_through;
use crate::model::{NodeKey, Parent};
use crate::text::{Rich, Role};
use crate::tui::context::Context;

#[derive(Default)]
pub struct Connect(Option<Origin>);

/// The end of the edge that is already chosen, and which nodes can be the other end.
struct Origin {
    node: NodeKey,
    is_parent: bool,
    /// Whether the edge is to come from the step before.
    earlier: bool,
    model: Snapshot,
    /// The nodes that already have this edge.
    joined: Vec<NodeKey>,
    /// The nodes for which it would close a cycle.
    cyclic: Vec<NodeKey>,
    /// The nodes of a kind that cannot have it.
    barred: Vec<NodeKey>,
}

impl Origin {
    fn new(model: Snapshot, node: NodeKey, is_parent: bool, earlier: bool) -> Self {
        let mut cyclic = match (earlier, is_parent) {
            (true, _) => Vec::new(),
            (false, true) => model.with_ancestors(node),
            (false, false) => model.with_descendants(node),
        };
        cyclic.retain(|&other| other != node);
        let mut origin =
            Self { node, is_parent, earlier, model, cyclic, joined: Vec::new(), barred: Vec::new() };
        for &other in origin.model.nodes.keys() {
            let (parent, child) = origin.edge(other);
            if origin.model.nodes[child].parents.contains(&parent) {
                origin.joined.push(other);
            } else if other != node && origin.model.check_edge(parent, child).is_err() {
                origin.barred.push(other);
            }
        }
        origin
    }

    /// The parent and the child.
    fn edge(&self, other: NodeKey) -> (Parent, NodeKey) {
        let (node, child) = if self.is_parent { (self.node, other) } else { (other, self.node) };
        (Parent { node, earlier: self.earlier }, child)
    }

    /// What this end is, and what the other is.
    fn ends(&self) -> [&'static str; 2] {
        if self.is_parent { ["parent", "child"] } else { ["child", "parent"] }
    }
}

impl Connect {
    pub fn begin(&mut self, session: &mut Session, earlier: bool) {
        let Some(node) = session.selected() else { return };
        self.0 = Some(Origin::new(session.document.snapshot(), node, true, earlier));
        (session.choosing_node, session.focus) = (true, Focus::Graph);
    }

    pub fn reverse(&mut self) {
        self.0 = self
            .0
            .take()
            .map(|origin| Origin::new(origin.model, origin.node, !origin.is_parent, origin.earlier));
    }

    /// The edge to the selected node, as parent and child.
    pub fn edge(&self, session: &Session) -> Option<(Parent, NodeKey)> {
        Some(self.0.as_ref()?.edge(session.selected()?))
    }

    pub fn end(&mut self, session: &mut Session) {
        (self.0, session.choosing_node) = (None, false);
    }

    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        if self.0.is_some() && session.focus != Focus::Graph {
            cx.say("Nothing was connected, since the focus left the graph.");
        }
        let is_outdated = |origin: &Origin| origin.model.revision != session.document.revision();
        if self.0.as_ref().is_some_and(is_outdated) || session.focus != Focus::Graph {
            self.end(session);
        }
    }

    pub fn marks(&self) -> Option<Marks<NodeKey>> {
        let origin @ Origin { node, joined, cyclic, barred, .. } = self.0.as_ref()?;
        let (mut marks, [this_end, other_end]) = (Marks::default(), origin.ends());
        marks.nodes =
            cyclic.iter().chain(barred).map(|&other| (other, Mark::new(Role::Muted, '✗'))).collect();
        marks.nodes.extend(joined.iter().map(|&other| (other, Mark::new(Role::Good, '✓'))));
        marks.nodes.insert(*node, Mark::new(Role::Lit, '◆'));
        marks.edges = joined
            .iter()
            .map(|&other| origin.edge(other))
            .map(|(parent, child)| (parent.node, child))
            .collect();
        marks.legend.push(Rich::new(format!("◆ {this_end}"), Role::Warning));
        if !joined.is_empty() {
            marks.legend.push(Rich::new(format!("✓ {other_end}"), Role::Good));
        }
        if !barred.is_empty() || !cyclic.is_empty() {
            marks
                .legend
                .push(Rich::new(if barred.is_empty() { "✗ cycle" } else { "✗ not allowed" }, Role::Muted));
        }
        Some(marks)
    }

    pub fn notice(&self, session: &Session, cx: &Context) -> Option<Rich> {
        let (origin, other) = (self.0.as_ref()?, session.selected()?);
        let ((parent, child), model) = (origin.edge(other), &origin.model);
        let (name, edge) = (model.nodes.get(other)?.label(), model.edge_in_words(parent, child));
        let [accept, find] = ["connect.accept", "graph.find"].map(|command| cx.key(command));
        let earlier = Parent { earlier: true, ..parent };
        let is_offered = model.check_edge(earlier, child).is_ok();
        let cycle = if parent.earlier { None } else { cycle_through(model, parent.node, child) };
        Some(match (model.check_edge(parent, child), cycle) {
            (Err(reason), _) if other != origin.node || parent.earlier => {
                Rich::new(format!("Not allowed: {reason}."), Role::Warning)
            }
            (_, Some(_)) if model.nodes.len() == 1 && is_offered => {
                format!("There is no other node yet. {accept} connects {name} to its own past.").into()
            }
            (_, Some(_)) if other == origin.node => {
                let past = if is_offered { format!(", or {accept} for its own past") } else { String::new() };
                format!("Choose a {} of {name} with the arrows or {find}{past}.", origin.ends()[1]).into()
            }
            (_, Some(cycle)) if !is_offered => {
                Rich::new(format!("That would close a cycle: {cycle}"), Role::Warning)
            }
            (_, Some(cycle)) if !model.nodes[child].parents.contains(&earlier) => {
                Rich::new(format!("A cycle, unless from the step before: {cycle}"), Role::Warning)
            }
            _ if !parent.earlier && model.nodes[child].parents.contains(&earlier) => {
                format!("{edge} is an edge from the step before. {accept} changes it.").into()
            }
            _ if origin.joined.contains(&other) => format!("{accept} disconnects {edge}.").into(),
            _ => format!("{accept} connects {edge}.").into(),
        })
    }
}
