//! Drawing an edge, or taking one away, from the selected node to one that is then chosen on the graph.

use std::sync::Arc;

use itertools::Itertools;

use super::super::marks::Mark;
use super::super::session::{Focus, Session};
use super::is_building;
use crate::network::edit::{Edit, cycle_through};
use crate::network::{Draft, NodeId, graph};
use crate::text::{Rich, Role};
use crate::tui::command::Command;
use crate::tui::context::Context;
use crate::tui::part::{Part, View};

#[derive(Default)]
pub struct Connect(Option<Origin>);

/// The parent, and what follows from it for every other node.
struct Origin {
    parent: NodeId,
    draft: Arc<Draft>,
    ancestors: Vec<NodeId>,
    children: Vec<NodeId>,
}

fn is_connecting(connect: &Connect, _: &Session) -> bool {
    connect.0.is_some()
}

impl Part for Connect {
    type Shared = Session;
    const GROUP: &'static str = "Network: edit";
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new("edit.connect", &["c"], "Connect the node to a child, or disconnect one", Self::begin)
            .hint("connect")
            .when(|_, session| session.is_on_node()),
        Command::new(
            "connect.accept",
            &["Enter", "Space", "c"],
            "While connecting, take the selected node",
            Self::accept,
        )
        .hint("accept")
        .when(is_connecting),
        Command::new("connect.cancel", &["Esc"], "Stop connecting", |connect: &mut Self, cx| {
            connect.end(cx.shared)
        })
        .hint("cancel")
        .when(is_connecting),
    ];

    fn is_focused(&self, session: &Session) -> bool {
        self.0.is_some() || is_building(session)
    }

    fn sync(&mut self, cx: &mut Context<Self>) {
        let Some(Origin { parent, draft, ancestors, children }) = &self.0 else { return };
        if !Arc::ptr_eq(draft, cx.shared.document.draft()) {
            return self.end(cx.shared);
        }
        let marks = &mut cx.shared.marks;
        marks.nodes = ancestors.iter().map(|&node| (node, Mark::new(Role::Muted, '✗'))).collect();
        marks.nodes.extend(children.iter().map(|&node| (node, Mark::new(Role::Good, '✓'))));
        marks.nodes.insert(*parent, Mark::new(Role::Lit, '▶'));
        marks.edges = children.iter().map(|&child| (*parent, child)).collect();
        marks.follow = None;
        let mut legend = Rich::new("▶ parent", Role::Warning);
        legend.push(if children.is_empty() { "" } else { "  ✓ child" }, Role::Good);
        marks.legend = Some(legend.and(if ancestors.is_empty() { "" } else { "  ✗ cycle" }, Role::Muted));
    }

    fn notice(&self, session: &Session, view: &View) -> Option<Rich> {
        let (Origin { parent, draft, children, .. }, child) = (self.0.as_ref()?, session.selected()?);
        let (from, to, accept) =
            (&draft.nodes[*parent].name, &draft.nodes.get(child)?.name, view.key("connect.accept"));
        Some(match cycle_through(draft, *parent, child) {
            _ if child == *parent => format!(
                "{from} → which child? Choose with the arrows or {}, then {accept}.",
                view.key("graph.find")
            )
            .into(),
            Some(cycle) => Rich::new(format!("{from} → {to} would close a cycle: {cycle}"), Role::Warning),
            None if children.contains(&child) => format!("{accept} disconnects {from} → {to}.").into(),
            None => format!("{accept} connects {from} → {to}.").into(),
        })
    }
}

impl Connect {
    fn begin(&mut self, cx: &mut Context<Self>) {
        let draft = cx.shared.document.draft().clone();
        let Some(parent) = cx.shared.selected().filter(|_| draft.nodes.len() > 1) else {
            return cx.say(format!("An edge needs two nodes. {} adds another.", cx.key("edit.add")));
        };
        let ancestors = graph::ancestry(&draft.nodes, [parent]).into_iter().positions(|is_above| is_above);
        let ancestors = ancestors.filter(|&node| node != parent).collect();
        self.0 = Some(Origin { parent, ancestors, children: draft.children_of(parent), draft });
        (cx.shared.choosing_node, cx.shared.focus) = (true, Focus::Graph);
    }

    fn accept(&mut self, cx: &mut Context<Self>) {
        let (Some(Origin { parent, children, .. }), Some(child)) = (&self.0, cx.shared.selected()) else {
            return;
        };
        let parent = *parent;
        if child == parent {
            return;
        }
        let edit = if children.contains(&child) {
            Edit::Disconnect { parent, child }
        } else {
            Edit::Connect { parent, child }
        };
        match cx.shared.document.edit(edit) {
            Ok(said) => {
                self.end(cx.shared);
                cx.say(said);
            }
            Err(error) => cx.fail(format!("Not connected: {error}.")),
        }
    }

    fn end(&mut self, session: &mut Session) {
        (self.0, session.choosing_node) = (None, false);
    }
}
