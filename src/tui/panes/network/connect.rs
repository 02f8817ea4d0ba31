//! Drawing an edge, or taking one away, between the selected node and one that is then chosen on the graph.

use super::session::{Focus, Session};
use crate::analysis::marks::{Mark, Marks};
use crate::document::Snapshot;
use crate::model::NodeKey;
use crate::model::edit::cycle_through;
use crate::text::{Rich, Role};
use crate::tui::context::Context;

#[derive(Default)]
pub struct Connect(Option<Origin>);

/// The end of the edge that is already chosen, and which nodes can be the other end.
struct Origin {
    node: NodeKey,
    is_parent: bool,
    model: Snapshot,
    /// The nodes that already have this edge.
    joined: Vec<NodeKey>,
    /// The nodes for which it would close a cycle.
    barred: Vec<NodeKey>,
}

impl Origin {
    fn new(model: Snapshot, node: NodeKey, is_parent: bool) -> Self {
        let (joined, mut barred) = if is_parent {
            (model.children_of(node), model.with_ancestors(node))
        } else {
            (model.nodes[node].present_parents().collect(), model.with_descendants(node))
        };
        barred.retain(|&other| other != node);
        Self { node, is_parent, joined, barred, model }
    }

    /// The parent and the child.
    fn edge(&self, other: NodeKey) -> (NodeKey, NodeKey) {
        if self.is_parent { (self.node, other) } else { (other, self.node) }
    }

    /// What this end is, and what the other is.
    fn ends(&self) -> [&'static str; 2] {
        if self.is_parent { ["parent", "child"] } else { ["child", "parent"] }
    }
}

impl Connect {
    pub fn begin(&mut self, session: &mut Session, cx: &mut Context) {
        let Some(node) = session.selected().filter(|_| session.model().nodes.len() > 1) else {
            return cx.say(format!("An edge needs two nodes. {} adds another.", cx.key("edit.add")));
        };
        self.0 = Some(Origin::new(session.document.snapshot(), node, true));
        (session.choosing_node, session.focus) = (true, Focus::Graph);
    }

    pub fn reverse(&mut self) {
        self.0 = self.0.take().map(|origin| Origin::new(origin.model, origin.node, !origin.is_parent));
    }

    /// The edge to the selected node, as parent and child.
    pub fn edge(&self, session: &Session) -> Option<(NodeKey, NodeKey)> {
        Some(self.0.as_ref()?.edge(session.selected()?)).filter(|(parent, child)| parent != child)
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
        let origin @ Origin { node, joined, barred, .. } = self.0.as_ref()?;
        let (mut marks, [this_end, other_end]) = (Marks::default(), origin.ends());
        marks.nodes = barred.iter().map(|&other| (other, Mark::new(Role::Muted, '✗'))).collect();
        marks.nodes.extend(joined.iter().map(|&other| (other, Mark::new(Role::Good, '✓'))));
        marks.nodes.insert(*node, Mark::new(Role::Lit, '◆'));
        marks.edges = joined.iter().map(|&other| origin.edge(other)).collect();
        let mut legend = Rich::new(format!("◆ {this_end}"), Role::Warning);
        if !joined.is_empty() {
            legend.push(format!("  ✓ {other_end}"), Role::Good);
        }
        marks.legend = Some(legend.and(if barred.is_empty() { "" } else { "  ✗ cycle" }, Role::Muted));
        Some(marks)
    }

    pub fn notice(&self, session: &Session, cx: &Context) -> Option<Rich> {
        let (origin, other) = (self.0.as_ref()?, session.selected()?);
        let (parent, child) = origin.edge(other);
        let (from, to) = (origin.model.nodes.get(parent)?.label(), origin.model.nodes.get(child)?.label());
        let [accept, find] = ["connect.accept", "graph.find"].map(|command| cx.key(command));
        Some(match cycle_through(&origin.model, parent, child) {
            _ if child == parent => {
                format!("Choose a {} of {from} with the arrows or {find}.", origin.ends()[1]).into()
            }
            Some(cycle) => Rich::new(format!("That would close a cycle: {cycle}"), Role::Warning),
            None if origin.joined.contains(&other) => format!("{accept} disconnects {from} → {to}.").into(),
            None => format!("{accept} connects {from} → {to}.").into(),
        })
    }
}
