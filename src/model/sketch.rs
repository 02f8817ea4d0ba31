//! What a picture of a network shows, before anything is measured or placed. Every kind of picture starts from it.

use itertools::Itertools;

use super::{Finding, Kind, Model, Node, Position};

/// No author places a node farther out than this.
const FARTHEST: f64 = 1e6;

#[derive(Clone, Debug)]
pub struct Sketch {
    pub name: String,
    /// One for each node, in file order.
    pub cards: Vec<Card>,
    pub edges: Vec<Edge>,
    /// One for each card, unless they are to be laid out.
    pub positions: Option<Vec<Position>>,
    pub caption: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Card {
    pub name: String,
    pub label: String,
    pub kind: CardKind,
    pub found: Option<Found>,
    pub rows: Vec<StateRow>,
    pub curve: Option<Curve>,
    /// Lines at its foot.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardKind {
    Chance,
    Decision,
    Utility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Observed,
    Forced,
    /// A likelihood, or states ruled out.
    Partly,
}

#[derive(Clone, Debug)]
pub struct StateRow {
    pub state: String,
    /// Where the bar's foot and tip lie, as shares of its track. A loss runs to the left.
    pub bar: (f64, f64),
    pub figure: String,
    /// Whether it is the state that was found, or the best option.
    pub stands_out: bool,
}

/// The density of a Gaussian node.
#[derive(Clone, Debug)]
pub struct Curve {
    /// At even steps, as shares of the highest.
    pub heights: Vec<f64>,
    /// Each label with its share of the way across.
    pub ticks: Vec<(f64, String)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub parent: usize,
    pub child: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Acts,
    /// Into a decision.
    Informs,
    Earlier,
    /// By an intervention on the child.
    Cut,
}

impl EdgeKind {
    /// For a legend. The usual kind needs no entry.
    pub fn meaning(self) -> Option<&'static str> {
        match self {
            Self::Acts => None,
            Self::Informs => Some("known by then"),
            Self::Earlier => Some("step before"),
            Self::Cut => Some("cut by intervention"),
        }
    }
}

impl Found {
    pub fn word(self) -> &'static str {
        match self {
            Self::Observed => "observed",
            Self::Forced => "forced",
            Self::Partly => "partly observed",
        }
    }

    fn of(finding: &Finding, node: &Node) -> Self {
        if finding.is_forced() && !node.is_decision() {
            Self::Forced
        } else if finding.state().is_some() || finding.value().is_some() {
            Self::Observed
        } else {
            Self::Partly
        }
    }
}

impl Card {
    /// Whether it shows nothing but its label.
    pub fn is_bare(&self) -> bool {
        self.rows.is_empty() && self.curve.is_none() && self.notes.is_empty()
    }
}

impl Model {
    /// Whether most nodes have a position of their own. Some programs give all nodes the same one.
    pub(crate) fn is_placed(&self) -> bool {
        let mut positions = self.nodes.iter().filter_map(|node| node.position);
        let distinct = positions.clone().unique_by(|at| (at.x.to_bits(), at.y.to_bits())).count();
        2 * distinct > self.nodes.len() && positions.all(|at| at.x.abs().max(at.y.abs()) < FARTHEST)
    }
}

impl Sketch {
    /// The structure alone. `finding` takes a node's place in file order.
    pub fn new<'a>(model: &Model, finding: impl Fn(usize) -> Option<&'a Finding>) -> Self {
        let (mut cards, mut edges) = (Vec::new(), Vec::new());
        for (child, node) in model.nodes.iter().enumerate() {
            let found = finding(child).map(|finding| Found::of(finding, node));
            for parent in &node.parents {
                let kind = if found == Some(Found::Forced) {
                    EdgeKind::Cut
                } else if parent.earlier {
                    EdgeKind::Earlier
                } else if node.is_decision() {
                    EdgeKind::Informs
                } else {
                    EdgeKind::Acts
                };
                let edge = model.nodes.position(parent.node).map(|parent| Edge { parent, child, kind });
                // Only its dashes tell an edge from the step before from one that would close a cycle.
                edges.extend(edge.filter(|_| !parent.earlier || kind == EdgeKind::Earlier));
            }
            cards.push(Card {
                name: node.name.clone(),
                label: node.label().into(),
                kind: match node.kind {
                    Kind::Chance(_) => CardKind::Chance,
                    Kind::Decision => CardKind::Decision,
                    Kind::Utility(_) => CardKind::Utility,
                },
                found,
                rows: Vec::new(),
                curve: None,
                notes: Vec::new(),
            });
        }
        let positions = model.is_placed().then(|| model.positions());
        Self { name: model.name.clone().unwrap_or("network".into()), cards, edges, positions, caption: None }
    }

    /// The parents of each node within one step.
    pub fn parents(&self) -> Vec<Vec<usize>> {
        let mut parents = vec![Vec::new(); self.cards.len()];
        for edge in self.edges.iter().filter(|edge| edge.kind != EdgeKind::Earlier) {
            parents[edge.child].push(edge.parent);
        }
        parents
    }
}
