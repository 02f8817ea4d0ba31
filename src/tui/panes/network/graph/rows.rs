//! Nodes as rows of the list and the focus view, with names shortened to tell them from all the others.

use std::cell::{Cell, RefCell};

use itertools::Itertools;

use crate::analysis::beliefs::chance;
use crate::document::Revision;
use crate::draw::Theme;
use crate::draw::graph::{Belief, NodeColumns, NodeView, ShortNames};
use crate::model::NodeKey;
use crate::text::names::shortened;
use crate::text::{Rich, ascii};
use crate::tui::panes::network::node_view::node_view;
use crate::tui::panes::network::session::Session;

/// Telling more labels than this apart would hold up a key, so each is then shortened alone.
const MOST_COMPARED: usize = 2_000;

/// What a row gives the chance of.
#[derive(Clone, Copy)]
pub enum Subject {
    State(usize),
    /// All of the node's watched states together.
    Watched,
}

#[derive(Default)]
pub struct NodeRows {
    /// Every label in file order. Shortening them all is too slow for each frame.
    labels: RefCell<Vec<String>>,
    /// The revision and the width that `labels` are for.
    basis: Cell<Option<(Revision, usize)>>,
}

impl NodeRows {
    /// `earlier` holds the node's beliefs for each column after the present one.
    pub fn row(
        &self,
        columns: &NodeColumns,
        node: NodeKey,
        subject: Subject,
        earlier: &[Belief],
        session: &Session,
        theme: &Theme,
    ) -> Rich {
        let view = node_view(session, node);
        let (diagnosis, mut states) =
            (&view.node.diagnosis, view.node.state_labels().map(String::from).collect_vec());
        let summed = match (view.fixed(), subject) {
            (Some(state), _) | (None, Subject::State(state)) => &[state][..],
            (None, Subject::Watched) => &diagnosis.watched,
        };
        // The first of the states stands for them all.
        let state = summed[0];
        if summed.len() > 1 {
            states[state] = diagnosis.watched_in_words(view.node.state_labels());
        }
        let beliefs = [view.belief, view.before].into_iter().chain(earlier.iter().copied()).collect_vec();
        let sum = |chances: &[f64]| vec![chance(chances, summed); chances.len()];
        let sums =
            beliefs.iter().map(|belief| belief.chances.filter(|_| summed.len() > 1).map(sum)).collect_vec();
        let beliefs = beliefs
            .iter()
            .zip(&sums)
            .map(|(&belief, sums)| Belief { chances: sums.as_deref().or(belief.chances), ..belief })
            .collect_vec();
        let short = ShortNames {
            label: self.label(node, columns.name_width(), session, theme),
            states: fitted(states.iter().map(String::as_str), columns.state_width(), theme),
        };
        let view = NodeView { short: Some(&short), belief: beliefs[0], before: beliefs[1], ..view };
        columns.row(&view, state, &beliefs[2..], theme)
    }

    fn label(&self, node: NodeKey, width: usize, session: &Session, theme: &Theme) -> String {
        let (nodes, mut labels) = (&session.model().nodes, self.labels.borrow_mut());
        let own = nodes[node].label();
        if nodes.len() > MOST_COMPARED || theme.width(own) <= width {
            return fitted([own].into_iter(), width, theme).concat();
        }
        let wanted = (session.document.revision(), width);
        if self.basis.replace(Some(wanted)) != Some(wanted) {
            *labels = fitted(nodes.iter().map(|node| node.label()), width, theme);
        }
        labels[nodes.position(node).expect("the node is in the model")].clone()
    }
}

fn fitted<'a>(names: impl Iterator<Item = &'a str>, width: usize, theme: &Theme) -> Vec<String> {
    let spelled = names
        .map(|name| if theme.ascii { ascii::spell(name).to_string() } else { name.into() })
        .collect_vec();
    shortened(&spelled.iter().map(String::as_str).collect_vec(), width)
}
