//! The networks that have been learned into a document, and how the present one stands to them. Required and forbidden
//! edges are read from that difference, so whatever undoes an edit undoes its rule too.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::ThreadPoolBuilder;
use rustc_hash::FxHashSet;

use crate::analysis::marks::Marks;
use crate::document::{Revision, Snapshot};
use crate::learn::{Dataset, Direction, Edge, LearnedNetwork, Recipe, Request, learn_network};
use crate::model::edit::Edit;
use crate::model::{Model, Node, NodeId, NodeKey};
use crate::report::Report;
use crate::text::{Rich, Role, names};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::Session;

/// A search costs about the rows times the square of the nodes, and the bootstrap gets this much in all.
const BOOTSTRAP_WORK: f64 = 1e9;
const RESAMPLES: (usize, usize) = (10, 100);
/// Each holds a resample of the whole table.
const MOST_THREADS: usize = 4;

/// What the user has said of the edge between two columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub parent: usize,
    pub child: usize,
    /// If not, it is forbidden either way, or the search would only turn it round.
    pub is_required: bool,
}

impl Rule {
    pub fn add_to(self, request: &mut Request) {
        if self.is_required {
            request.required.push((self.parent, self.child));
        } else {
            request.forbidden.extend([(self.parent, self.child), (self.child, self.parent)]);
        }
    }

    pub fn edge(self, data: &Dataset) -> String {
        let [parent, child] = [self.parent, self.child].map(|column| &data.columns[column].name);
        format!("{parent} {} {child}", if self.is_required { '→' } else { '─' })
    }

    fn pair(self) -> (usize, usize) {
        (self.parent.min(self.child), self.parent.max(self.child))
    }
}

pub fn rules_in_words(rules: &[Rule], data: &Dataset) -> Report {
    let mut report = Report::default();
    for (is_required, label, role) in [(true, "Required: ", Role::Good), (false, "Forbidden: ", Role::Red)] {
        let edges = rules.iter().filter(|rule| rule.is_required == is_required).map(|rule| rule.edge(data));
        let edges = names::listed(edges);
        if !edges.is_empty() {
            report.say(Rich::new(label, role).and(edges, Role::Plain));
        }
    }
    report
}

pub struct Outcome {
    pub recipe: Arc<Recipe>,
    /// As it was learned. A [`NodeId`] is a position here.
    pub model: Snapshot,
    /// The column of each node.
    columns: Vec<usize>,
    pub edges: Vec<Edge>,
    pub bic: f64,
    pub resamples: usize,
    /// The strength of each of `edges`.
    pub bootstrap: Derived<(), Option<Vec<f64>>>,
    /// Those that it was learned under.
    rules: Vec<Rule>,
    /// Those that the user has withdrawn since.
    withdrawn: Vec<Rule>,
}

impl Outcome {
    pub fn key(&self, node: NodeId) -> NodeKey {
        self.model.nodes.at(node).key
    }

    pub fn column(&self, node: NodeKey) -> Option<usize> {
        Some(self.columns[self.model.nodes.position(node)?])
    }

    /// Whether `model` has just these nodes and edges, whatever its names and numbers.
    fn has_structure_of(&self, model: &Model) -> bool {
        let is_same = |(a, b): (&Node, &Node)| {
            (a.key, a.parents.len()) == (b.key, b.parents.len())
                && have_same_states(a, b)
                && b.cpd().is_some()
                && a.parents.iter().all(|parent| b.parents.contains(parent))
        };
        self.model.nodes.len() == model.nodes.len()
            && self.model.nodes.iter().zip(model.nodes.iter()).all(is_same)
    }

    /// How `model` has changed the nodes of the columns that are still used, in words.
    pub(super) fn changes_of_nodes(&self, model: &Model, is_used: impl Fn(usize) -> bool) -> Vec<String> {
        let mut edits = Vec::new();
        for (learned, _) in self.model.nodes.iter().zip(&self.columns).filter(|&(_, &column)| is_used(column))
        {
            let name = names::quoted(&learned.name);
            let Some(now) = model.nodes.get(learned.key) else {
                edits.push(format!("deleting {name}"));
                continue;
            };
            if now.name != learned.name {
                edits.push(format!("renaming {name}"));
            }
            if !have_same_states(learned, now) {
                edits.push(format!("changing the states of {name}"));
            }
        }
        edits
    }

    /// The rules that it was learned under, as the edits that led to `model` have changed them.
    fn rules_of(&self, model: &Model) -> Vec<Rule> {
        let column = |node| {
            self.model.nodes.position(node).filter(|_| model.nodes.contains(node)).map(|at| self.columns[at])
        };
        let edges = |model: &Model| -> FxHashSet<(usize, usize)> {
            let edges =
                model.nodes.iter().flat_map(|node| node.present_parents().map(|parent| (parent, node.key)));
            edges.filter_map(|(parent, child)| column(parent).zip(column(child))).collect()
        };
        let (learned, now) = (edges(&self.model), edges(model));
        let rule = |is_required| move |&(parent, child): &(usize, usize)| Rule { parent, child, is_required };
        let edited =
            learned.difference(&now).map(rule(false)).chain(now.difference(&learned).map(rule(true)));
        // The last rule about two columns stands.
        let by_pair: BTreeMap<_, _> =
            self.rules.iter().copied().chain(edited).map(|rule| (rule.pair(), rule)).collect();
        by_pair.into_values().filter(|rule| !self.withdrawn.contains(rule)).collect()
    }

    fn resample(&mut self, memory_limit: u64, cx: &mut Context) {
        let (recipe, bootstrap) = (self.recipe.clone(), self.resamples);
        self.bootstrap.update((), "Resampling", cx, move |(), progress| {
            let request = Request { bootstrap, ..recipe.request.clone() };
            // In the shared pool, it would hold up every question that is asked meanwhile.
            let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(MOST_THREADS));
            let learn = || learn_network(&recipe.data, &request, memory_limit, progress, &mut |_, _| {});
            let again = pool.build().ok()?.install(learn).ok()?;
            again.edges.iter().map(|edge| edge.strength).collect()
        });
    }
}

fn have_same_states(a: &Node, b: &Node) -> bool {
    (&a.domain, &a.scale.levels) == (&b.domain, &b.scale.levels)
}

#[derive(Default)]
pub struct Outcomes {
    /// Undo and redo can lead back to any of them.
    all: Vec<Outcome>,
    /// The revision that the rest is about.
    compared: Option<Revision>,
    current: Option<usize>,
    is_unedited: bool,
    rules: Vec<Rule>,
}

impl Outcomes {
    /// The one that the document's network is, or was edited from.
    pub fn current(&self) -> Option<&Outcome> {
        Some(&self.all[self.current?])
    }

    /// The same, while its nodes and edges are as they were learned, so that its figures hold.
    pub fn unedited(&self) -> Option<&Outcome> {
        self.current().filter(|_| self.is_unedited)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Leaves an edge to the data again.
    pub fn withdraw(&mut self, rule: Rule) {
        if let Some(current) = self.current {
            self.all[current].withdrawn.push(rule);
            self.compared = None;
        }
    }

    /// Puts `learned` in place of the document's network, as one step of undo.
    pub(super) fn adopt(
        &mut self,
        recipe: Recipe,
        learned: LearnedNetwork,
        rules: Vec<Rule>,
        session: &mut Session,
    ) -> Result<(), String> {
        let LearnedNetwork { model, nodes, edges, bic, .. } = learned;
        let query = recipe.request.target.and_then(|target| nodes.columns.binary_search(&target).ok());
        let replace = Edit::Replace { model: Box::new(model), query };
        session.document.edit(replace).map_err(|error| error.to_string())?;
        let work = (recipe.data.weights.len() + 2000) as f64 * (nodes.columns.len() as f64).powi(2);
        self.all.push(Outcome {
            recipe: Arc::new(recipe),
            model: session.document.snapshot(),
            columns: nodes.columns,
            edges,
            bic,
            resamples: ((BOOTSTRAP_WORK / work) as usize / 10 * 10).clamp(RESAMPLES.0, RESAMPLES.1),
            bootstrap: Derived::default(),
            rules,
            withdrawn: Vec::new(),
        });
        Ok(())
    }

    /// The node to select in the newest: the `target`, or else the child of the edge that is worth most.
    pub(super) fn first_node(&self, target: Option<usize>) -> Option<NodeKey> {
        let outcome = self.all.last()?;
        let target = target.and_then(|target| outcome.columns.binary_search(&target).ok());
        let best = outcome.edges.iter().max_by(|a, b| a.loss.total_cmp(&b.loss));
        Some(outcome.key(target.or(best.map(|edge| edge.child)).unwrap_or(0)))
    }

    pub(super) fn sync(&mut self, session: &Session) {
        let (model, revision) = (session.model(), session.document.revision());
        if self.compared.replace(revision) != Some(revision) {
            // Each learning gives its nodes new keys.
            let is_origin =
                |outcome: &Outcome| model.nodes.keys().iter().any(|&key| outcome.model.nodes.contains(key));
            self.current = self.all.iter().rposition(is_origin);
            self.is_unedited = self.current().is_some_and(|outcome| outcome.has_structure_of(model));
            self.rules = self.current().map(|outcome| outcome.rules_of(model)).unwrap_or_default();
        }
    }

    /// Keeps the bootstrap going while its figures are wanted.
    pub(super) fn resample(&mut self, is_wanted: bool, session: &Session, cx: &mut Context) {
        for (at, outcome) in self.all.iter_mut().enumerate() {
            if is_wanted && self.current == Some(at) && self.is_unedited && !outcome.edges.is_empty() {
                outcome.resample(session.solver.memory_limit, cx);
            } else {
                outcome.bootstrap.stop();
            }
        }
    }

    pub(super) fn mark_directions(&self, marks: &mut Marks<NodeKey>) {
        let Some(outcome) = self.unedited() else { return };
        let open = outcome.edges.iter().filter(|edge| edge.direction == Direction::Open);
        marks.undirected = open.map(|edge| (outcome.key(edge.parent), outcome.key(edge.child))).collect();
    }

    /// The positions in [`Outcome::edges`] of the edges of `node`, those that are worth most first.
    pub(super) fn edges_of(&self, node: NodeKey) -> Vec<usize> {
        let Some(Outcome { model, edges, .. }) = self.unedited() else { return Vec::new() };
        let node = model.nodes.position(node);
        let own = edges.iter().positions(|edge| [Some(edge.parent), Some(edge.child)].contains(&node));
        own.sorted_by(|&a, &b| edges[b].loss.total_cmp(&edges[a].loss)).collect()
    }
}
