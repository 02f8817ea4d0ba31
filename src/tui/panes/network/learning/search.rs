//! A search on the worker, shown as it goes. The document is not touched until it is over, and one that ends too
//! quickly to be seen is replayed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use rustc_hash::FxHashMap;

use crate::analysis::distributions::sparkline_rows;
use crate::analysis::structure::{method_in_words, points};
use crate::document::{Document, Revision};
use crate::learn::{LearnedNetwork, Recipe, StructureError, learn_network};
use crate::model::{Cpd, Model, NodeId, NodeKey, Variable};
use crate::report::Report;
use crate::text::number::grouped;
use crate::text::{Rich, Role};
use crate::tui::context::{Context, Lane, Poll, Task};
use crate::tui::panes::network::graph::Graph;
use crate::tui::panes::network::session::Session;

pub const PACE: Duration = Duration::from_millis(130);
/// However many steps a search took, its replay has no more frames than this.
const MOST_FRAMES: usize = 14;
const CHART_ROWS: u16 = 10;

/// The steps of a search so far.
#[derive(Default)]
struct Trail {
    /// The score and the number of edges after each step.
    steps: Vec<(f64, usize)>,
    /// Each edge of the last graph, with the step since which its two nodes have been joined.
    since: FxHashMap<(NodeId, NodeId), usize>,
}

impl Trail {
    fn record(&mut self, graph: &[Vec<NodeId>], score: f64) {
        let edges = graph.iter().enumerate().flat_map(|(b, parents)| parents.iter().map(move |&a| (a, b)));
        let since = |(a, b)| self.since.get(&(a, b)).or(self.since.get(&(b, a))).copied();
        self.since = edges.map(|edge| (edge, since(edge).unwrap_or(self.steps.len()))).collect();
        self.steps.push((score, self.since.len()));
    }
}

pub struct Search {
    recipe: Recipe,
    task: Task<Result<LearnedNetwork, StructureError>>,
    result: Option<Result<LearnedNetwork, String>>,
    /// Of the network that it is to replace.
    revision: Revision,
    trail: Arc<Mutex<Trail>>,
    /// How many steps are on show, and how many of them were before the last frame.
    shown: usize,
    shown_before: usize,
    has_played: bool,
    variables: Vec<Variable>,
    /// Holds the best graph after `staged` steps. The edges that the steps on show have not reached are hidden.
    stage: Session,
    staged: Option<usize>,
    graph: Graph,
}

impl Search {
    pub fn start(recipe: Recipe, variables: Vec<Variable>, session: &Session, cx: &mut Context) -> Self {
        let (trail, memory_limit) = (Arc::<Mutex<Trail>>::default(), session.solver.memory_limit);
        let (Recipe { data, request }, shared) = (recipe.clone(), trail.clone());
        let task = cx.spawn(Lane::Work("Learning"), move |progress| {
            learn_network(&data, &request, memory_limit, progress, &mut |graph, bic| {
                lock(&shared).record(graph, bic)
            })
        });
        Self {
            recipe,
            task,
            result: None,
            revision: session.document.revision(),
            trail,
            shown: 0,
            shown_before: 0,
            has_played: false,
            variables,
            stage: session.with_document(Document::default()),
            staged: None,
            graph: Graph::default(),
        }
    }

    /// Goes on by a frame.
    pub fn advance(&mut self) {
        let steps = lock(&self.trail).steps.len();
        self.has_played = self.result.is_some() && self.shown == steps;
        self.shown_before = self.shown;
        self.shown = (self.shown + steps.div_ceil(MOST_FRAMES)).min(steps);
        self.staged.take_if(|staged| *staged != steps);
    }

    pub fn skip_replay(&mut self) {
        self.has_played |= self.result.is_some();
    }

    /// What was learned and from what, or why nothing was, once there is no more to show.
    pub fn finish(&mut self, session: &Session) -> Option<Result<(Recipe, LearnedNetwork), String>> {
        if session.document.revision() != self.revision {
            return Some(Err("the network changed meanwhile".into()));
        }
        if self.result.is_none() {
            self.result = match self.task.poll() {
                Poll::Running => return None,
                Poll::Stopped => Some(Err("the search was cancelled".into())),
                Poll::Done(result) => Some(result.map_err(|error| error.to_string())),
            };
            // The replay has the layout that the network will open in.
            (self.graph, self.staged) = (Graph::default(), None);
        }
        let result = self.result.take_if(|result| self.has_played || result.is_err())?;
        Some(result.map(|learned| (self.recipe.clone(), learned)))
    }

    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        let trail = lock(&self.trail);
        if self.staged.is_none() {
            let mut variables = self.variables.clone();
            for &(parent, child) in trail.since.keys().sorted() {
                variables[child].parents.push(parent);
            }
            let model = Model::from_variables(variables.into_iter().map(|node| (node, Cpd::Missing.into())));
            self.stage = session.with_document(Document::showing(model));
            let ends = trail.since.keys().flat_map(|&(parent, child)| [parent, child]).counts();
            let hub = ends.into_iter().max_by_key(|&(node, edges)| (edges, node));
            self.stage.select(NodeKey::nth(hub.map_or(0, |(node, _)| node)));
            self.stage.is_learned = true;
            self.staged = Some(trail.steps.len());
        }
        let joined_in = |steps: std::ops::Range<usize>| {
            let edges = trail.since.iter().filter(|(_, since)| steps.contains(since));
            edges.map(|(&(parent, child), _)| (NodeKey::nth(parent), NodeKey::nth(child))).collect()
        };
        self.stage.marks.edges = joined_in(self.shown_before..self.shown);
        self.stage.marks.hidden = joined_in(self.shown..usize::MAX);
        drop(trail);
        (self.stage.areas, self.stage.focus) = (session.areas, session.focus);
        self.graph.sync(&self.stage, cx);
    }

    pub fn render(&self, has_gaps: bool, area: Rect, cx: &Context, buf: &mut Buffer) {
        self.graph.render(&self.stage, cx, buf);
        let (trail, mut report) = (lock(&self.trail), Report::default());
        let (method, _) = method_in_words(self.recipe.request.method);
        report.say(Rich::new(format!("Learning by {method}…"), Role::Strong)).gap();
        let steps = &trail.steps[..self.shown];
        if let Some((&(first, _), &(score, edges))) = steps.first().zip(steps.last()) {
            let rise = format!("  {}{}", if score >= first { "+" } else { "" }, points(score - first));
            report.say(format!("Edges  {}", grouped(edges as u64)));
            report.say(Rich::from("Score  ").and(points(score), Role::Strong).and(rise, Role::Good)).gap();
        }
        let mut lines = cx.theme.lay_out(&report, area.width);
        let gaps = if has_gaps { " Gaps are filled in for now." } else { "" };
        let meaning = format!(
            "The score (BIC) rises as the graph fits the cases better, and each edge costs a little.{gaps}"
        );
        let foot = cx.theme.lay_out(Report::default().aside(meaning), area.width);
        let rows = area.height.saturating_sub((lines.len() + foot.len() + 2) as u16).min(CHART_ROWS);
        if !steps.is_empty() {
            let chart = sparkline_rows(&heights(&trail.steps, area.width.into()), rows.into());
            let drawn = usize::from(area.width) * self.shown / trail.steps.len();
            lines.push(Rich::default());
            lines.extend(
                chart.iter().map(|row| Rich::new(row.chars().take(drawn).collect::<String>(), Role::Blue)),
            );
            lines.push(Rich::default());
        }
        cx.theme.write_lines(lines.into_iter().chain(foot), area, buf);
    }
}

fn lock(trail: &Mutex<Trail>) -> MutexGuard<'_, Trail> {
    trail.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The scores of some `steps`, spread over `width` cells. Even the lowest shows.
fn heights(steps: &[(f64, usize)], width: usize) -> Vec<f64> {
    let (low, high) = steps.iter().map(|&(score, _)| score).minmax().into_option().unwrap_or_default();
    let floor = low - (high - low).max(1.0) / 50.0;
    (0..width).map(|cell| steps[cell * steps.len() / width].0 - floor).collect()
}
