//! The state that all parts of the Network pane share.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::posteriors::Posteriors;
use super::situation::{Situation, Solver};
use crate::analysis::beliefs::headline_state;
use crate::analysis::marks::Marks;
use crate::analysis::trajectory::Trajectory;
use crate::document::Document;

use crate::model::{Finding, Findings, Model, Node, NodeAt, NodeId, NodeKey, TimedFindings};
use crate::text::number::Between;

/// The tabs of the side panel, in the order of its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    About,
    Steps,
    Table,
    Why,
    Sample,
    /// Listed when the network has a decision.
    Decide,
    /// Listed when the network repeats.
    Time,
    /// Listed while [`Session::has_data`].
    Data,
    /// Listed only while it shows.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Graph,
    Panel,
}

/// How the pane is shared between the graph and the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Both,
    GraphOnly,
    PanelOnly,
}

/// Empty where [`Split`] leaves no room.
#[derive(Clone, Copy, Debug, Default)]
pub struct Areas {
    /// With its border, which the graph draws.
    pub graph: Rect,
    /// Inside the border that the frame draws. One more column is free on its right for scroll marks.
    pub panel: Rect,
}

/// The arrows are moving the reading of a Gaussian node or, if it has none, the range that is marked on it.
#[derive(Clone, Copy)]
pub struct Slide {
    pub node: NodeKey,
    pub step: f64,
    /// Tells it from the slide before, for undo.
    pub number: u64,
    pub has_moved: bool,
}

pub struct Session {
    pub document: Document,
    pub tab: Tab,
    pub focus: Focus,
    pub split: Split,
    pub areas: Areas,
    pub marks: Marks<NodeKey>,
    pub posteriors: Posteriors,
    /// In time, the beliefs along all the steps, and whether they are up to date.
    pub trajectory: Option<(Arc<Trajectory>, bool)>,
    pub solver: Solver,
    /// Set while a command waits for the user to choose a node on the graph, so that it gets Enter and Space.
    pub choosing_node: bool,
    pub slide: Option<Slide>,
    /// A Gaussian node, and the values whose probability is asked for.
    pub range: Option<(NodeKey, Between)>,
    /// Decisions and utilities that stay off the graph until the user turns to them, as they were on opening.
    pub aside: Vec<Node>,
    /// Set in practice mode, until the working on show is complete.
    pub hides_answers: bool,
    pub has_data: bool,
    /// Whether the edges came from a table.
    pub is_learned: bool,
    pub seed: u64,
    /// A node, and the name of the state that the user asked about.
    asked: Option<(NodeKey, String)>,
    selected: Option<NodeKey>,
    /// Where the selected node last stood in file order. While it is deleted, the node there stands in for it.
    selected_position: usize,
}

impl Session {
    pub fn new(document: Document, memory_limit: u64, seed: u64) -> Self {
        let (tab, focus) =
            if document.repeats() { (Tab::Time, Focus::Panel) } else { (Tab::About, Focus::Graph) };
        Self {
            selected: document.query(),
            selected_position: 0,
            asked: None,
            slide: None,
            range: None,
            aside: side_plot(&document),
            document,
            tab,
            focus,
            split: Split::Both,
            areas: Areas::default(),
            marks: Marks::default(),
            posteriors: Posteriors::default(),
            trajectory: None,
            solver: Solver::new(memory_limit),
            choosing_node: false,
            hides_answers: false,
            has_data: false,
            is_learned: false,
            seed,
        }
    }

    /// A session on another document, with the same engine and the same share of the pane for the graph.
    pub fn with_document(&self, document: Document) -> Self {
        let solver = self.solver.clone();
        Self { split: self.split, solver, ..Self::new(document, self.solver.memory_limit, self.seed) }
    }

    pub fn model(&self) -> &Model {
        self.document.model()
    }

    /// Those at the step that is on show.
    pub fn findings(&self) -> &Findings<NodeKey> {
        self.document.findings()
    }

    pub fn all_findings(&self) -> &TimedFindings {
        &self.document.scenario().findings
    }

    /// Whether there is a finding at any step.
    pub fn has_evidence(&self) -> bool {
        !self.all_findings().is_empty()
    }

    /// `None` only when there are no nodes.
    pub fn selected(&self) -> Option<NodeKey> {
        let nodes = &self.model().nodes;
        let is_drawn = |key: &NodeKey| self.aside.iter().all(|node| node.key != *key);
        let (before, after) = nodes.keys().split_at(self.selected_position.min(nodes.len()));
        let stand_in = || {
            after.iter().chain(before.iter().rev()).copied().find(is_drawn).or(nodes.keys().first().copied())
        };
        self.selected.filter(|&node| nodes.contains(node)).or_else(stand_in)
    }

    /// The selected node, while keys about it apply.
    pub fn selected_node(&self) -> Option<&Node> {
        self.selected().filter(|_| !self.choosing_node).map(|node| &self.model().nodes[node])
    }

    pub fn select(&mut self, node: NodeKey) {
        self.selected = Some(node);
        self.track_selection();
    }

    /// Selects the next chance node that is neither known nor the query, going round at the end.
    pub fn select_next_unknown(&mut self) {
        self.pin_query();
        let nodes = &self.model().nodes;
        let is_unknown = |&node: &NodeKey| {
            nodes[node].cpd().is_some() && !self.findings().is_settled(node) && !self.is_query(node)
        };
        let mut later =
            nodes.keys().iter().copied().cycle().skip(self.selected_position + 1).take(nodes.len());
        if let Some(next) = later.find(is_unknown) {
            self.select(next);
        }
    }

    /// Notes where the selected node stands, which any change to the document may have altered.
    pub fn track_selection(&mut self) {
        self.selected = self.selected.or(self.selected());
        let position = self.selected.and_then(|node| self.model().nodes.position(node));
        self.selected_position = position.unwrap_or(self.selected_position);
    }

    /// Ends a slide that the user has left, and brings in the decisions once the user turns to them.
    pub fn follow_attention(&mut self) {
        let selected = self.selected().filter(|_| self.focus == Focus::Graph && !self.choosing_node);
        self.slide = self.slide.filter(|&Slide { node, .. }| {
            Some(node) == selected && (self.findings().value(node).is_some() || self.range_on(node).is_some())
        });
        let is_wanted = |node: &Node| self.selected() == Some(node.key);
        if !self.aside.is_empty()
            && (self.tab == Tab::Decide
                || self.aside.iter().any(is_wanted)
                || plan_nodes(self.model()).ne(&self.aside))
        {
            self.aside.clear();
        }
    }

    /// The range that is marked on `node`, while it is Gaussian and has no reading.
    pub fn range_on(&self, node: NodeKey) -> Option<Between> {
        let is_open = self.model().nodes[node].is_gaussian() && self.findings().get(node).is_none();
        self.range.filter(|&(marked, _)| marked == node && is_open).map(|(_, range)| range)
    }

    /// What `node`, at the step on show, is in the situation.
    pub fn id(&self, node: NodeKey) -> Option<NodeId> {
        self.document.structure()?.id_at(self.document.at(node))
    }

    /// What the likely query is in the situation. In time, it may be at another step than the one on show.
    pub fn query_id(&self) -> Option<NodeId> {
        self.document.structure()?.id_at(self.likely_query_at()?)
    }

    /// `None` while the model is not a sound network, or has a [`Document::obstacle`].
    pub fn situation(&self) -> Option<Situation> {
        self.structure().filter(|situation| situation.network.has_numbers())
    }

    /// Like [`Self::situation`], for a question that needs no numbers. It is there while tables are missing too.
    pub fn structure(&self) -> Option<Situation> {
        let network = self.document.structure()?.clone();
        let findings = self.document.compiled_findings().clone();
        Some(Situation { revision: self.document.revision(), network, findings })
    }

    /// Replaces the finding of `node` at the step on show. An empty finding clears it.
    pub fn set_finding(&mut self, node: NodeKey, finding: Finding) {
        let mut findings = self.all_findings().clone();
        findings.set(self.document.at(node), finding);
        self.set_findings(findings);
    }

    pub fn set_findings(&mut self, findings: TimedFindings) {
        self.document.set_scenario(findings, self.document.scenario().query);
    }

    pub fn set_query(&mut self, query: Option<NodeAt>) {
        self.document.set_scenario(self.all_findings().clone(), query);
    }

    /// Whether `node`, at the step on show, is the query.
    pub fn is_query(&self, node: NodeKey) -> bool {
        self.document.scenario().query == Some(self.document.at(node))
    }

    /// Makes the likely query the query, so that it no longer follows the selection.
    pub fn pin_query(&mut self) {
        self.set_query(self.likely_query_at());
    }

    /// Takes the findings and the query of a saved scenario, if there is one at that position.
    pub fn enter_scenario(&mut self, at: usize) {
        if let Some(scenario) = self.model().scenarios.get(at).cloned() {
            self.selected = scenario.query.map(|query| query.node).or(self.selected);
            self.document.enter(scenario);
        }
    }

    pub fn likely_query_at(&self) -> Option<NodeAt> {
        self.document.scenario().query.or_else(|| Some(self.document.at(self.likely_query()?)))
    }

    /// The query or, if there is none, the node that a question would be about: the selected one if it is
    /// a chance node and not observed, else the first that is.
    pub fn likely_query(&self) -> Option<NodeKey> {
        let mut candidates = self.selected().into_iter().chain(self.model().nodes.keys().iter().copied());
        let is_open =
            |&node: &NodeKey| self.model().nodes[node].cpd().is_some() && !self.findings().is_settled(node);
        self.document.query().or_else(|| candidates.find(is_open))
    }

    /// The node and state that the user last asked about, while both exist.
    pub fn asked_state(&self) -> Option<(NodeKey, usize)> {
        let (node, name) = self.asked.as_ref().filter(|(node, _)| self.model().nodes.contains(*node))?;
        Some((*node, self.model().nodes[*node].states().iter().position(|state| state == name)?))
    }

    /// The state that every part of the pane speaks of, where it speaks of one.
    pub fn headline(&self, node: NodeKey) -> usize {
        let variable = &self.model().nodes[node];
        match self.asked_state() {
            Some((asked, state)) if asked == node => state,
            _ => headline_state(variable, self.posteriors.now(variable).unwrap_or_default()),
        }
    }

    /// Asks about the state of the likely query that is `by` places on, going round at the ends.
    pub fn turn_state(&mut self, by: isize) {
        let Some(node) = self.likely_query() else { return };
        let states = self.model().nodes[node].states();
        let state = (self.headline(node) as isize + by).checked_rem_euclid(states.len() as isize);
        self.asked = state.map(|state| (node, states[state as usize].clone()));
    }

    /// The tabs on offer now.
    pub fn tabs(&self) -> Vec<Tab> {
        use Tab::*;
        let listed = |tab: &Tab| match tab {
            _ if *tab == self.tab => true,
            Decide => self.model().nodes.iter().any(|node| node.is_decision()),
            Time => self.document.repeats(),
            Data => self.has_data,
            Source => false,
            _ => true,
        };
        [About, Steps, Table, Why, Sample, Decide, Time, Data, Source].into_iter().filter(listed).collect()
    }

    pub fn show(&mut self, tab: Tab) {
        self.tab = tab;
        if self.split == Split::GraphOnly {
            self.split = Split::Both;
        }
    }

    /// The tab that shows, unless the graph has the whole pane.
    pub fn panel(&self) -> Option<Tab> {
        (self.split != Split::GraphOnly).then_some(self.tab)
    }

    /// Whether the tab that shows is kept blank, since it would give answers away.
    pub fn withholds_panel(&self) -> bool {
        self.hides_answers && matches!(self.panel(), Some(Tab::Sample | Tab::Decide | Tab::Time | Tab::Data))
    }

    pub fn shows(&self, tab: Tab) -> bool {
        self.panel() == Some(tab)
    }

    /// Whether `tab` shows and the panel has the focus.
    pub fn is_in(&self, tab: Tab) -> bool {
        self.shows(tab) && self.focus == Focus::Panel
    }

    /// Whether the user is building a network, and so needs the editor's keys first.
    pub fn is_building(&self) -> bool {
        let is_begun = self.document.is_modified() || self.model().nodes.is_empty();
        is_begun && self.has_few_nodes() && self.focus == Focus::Graph && !self.choosing_node
    }

    /// Among more nodes, a user needs to find one sooner than to add one.
    pub fn has_few_nodes(&self) -> bool {
        self.model().nodes.len() <= 12
    }

    /// Whether keys about the selected node apply.
    pub fn is_on_node(&self) -> bool {
        self.selected_node().is_some()
    }
}

fn plan_nodes(model: &Model) -> impl Iterator<Item = &Node> {
    model.nodes.iter().filter(|node| node.cpd().is_none())
}

/// The decisions and utilities of a bundled example that opens on a question of chance, and in which no decision
/// affects a chance node. A user's own file has none, since its author expects to see all of it.
fn side_plot(document: &Document) -> Vec<Node> {
    let (model, is_chance) = (document.model(), |node: &Node| node.cpd().is_some());
    let is_affected = |node: &Node| node.parents.iter().any(|&parent| !is_chance(&model.nodes[parent]));
    let is_beside_the_point = document.path().is_none()
        && document.query().is_some_and(|query| is_chance(&model.nodes[query]))
        && !model.nodes.iter().any(|node| is_chance(node) && is_affected(node));
    plan_nodes(model).filter(|_| is_beside_the_point).cloned().collect()
}
