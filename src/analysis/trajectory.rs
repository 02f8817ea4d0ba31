//! The beliefs in every node of a network that repeats, at each step: filtered, smoothed and on the likeliest path.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use crate::infer::time::{TrackError, Tracker};
use crate::infer::{Beliefs, Engine, InferError, Mixture};
use crate::model::{Column, Finding, Findings, Network, NodeId, Series, TimedFindings};
use crate::progress::Progress;

/// Filtering an unrolled network takes a question for each step, so it stops at these.
const MOST_UNROLLED_STEPS: usize = 64;
const MOST_UNROLLED_BYTES: u64 = 16 << 20;
/// Of the settings of a switch at all the steps, each of which is a Kalman filter of its own.
const MOST_SETTINGS: usize = 1 << 10;

/// Nodes go by their ids at step 0. A belief is a node's probabilities, or its mean and its variance.
pub struct Trajectory {
    /// As compiled.
    pub network: Arc<Network>,
    /// How many steps reach the last finding. Later ones are predicted.
    pub seen: usize,
    /// Why the beliefs stop short, if they do.
    pub fault: Option<TrackError>,
    /// Where each node lies in a row. A utility has no place.
    places: Vec<Range<usize>>,
    /// A row for each step.
    filtered: Vec<f64>,
    smoothed: Vec<f64>,
    log_evidence: f64,
    /// For each node, its state at each step that was seen. Empty unless all are discrete.
    paths: Vec<Vec<u32>>,
}

impl Trajectory {
    fn empty(network: &Arc<Network>, seen: usize) -> Self {
        let place = |start: &mut usize, node: NodeId| {
            let node = network.node(node);
            let end = *start + if node.normals().is_some() { 2 } else { node.states.len() };
            Some(std::mem::replace(start, end)..end)
        };
        let places = network.time().map_or(0..0, |time| time.slice()).scan(0, place).collect();
        let (filtered, smoothed, paths) = Default::default();
        Self {
            network: network.clone(),
            seen,
            fault: None,
            places,
            filtered,
            smoothed,
            log_evidence: 0.0,
            paths,
        }
    }

    /// Follows `findings` for `steps` steps, without unrolling.
    pub fn tracked(
        network: &Arc<Network>,
        findings: &TimedFindings,
        steps: usize,
        memory_limit: u64,
        progress: &Progress,
    ) -> Self {
        let mut trajectory = Self::empty(network, findings.steps());
        if let Err(fault) = trajectory.track(series(network, findings, steps), memory_limit, progress) {
            trajectory.fault = Some(fault);
        }
        trajectory
    }

    fn track(
        &mut self,
        mut series: Series,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<(), TrackError> {
        let asked = Tracker::every_node(&self.network);
        let mut tracker = Tracker::new(&self.network, &series.nodes(), &asked, memory_limit)?;
        tracker.check_length(series.steps, (2 * self.width() * size_of::<f64>()) as f64)?;
        let filtered = tracker.filter(&series, progress, |tracked| {
            self.filtered.extend(&tracked.numbers);
            Ok::<_, TrackError>(())
        });
        self.fault = filtered.err();
        if self.steps() < self.seen {
            return Ok(());
        }
        series.steps = self.seen;
        if self.seen > 0 {
            let smoothed = tracker.smooth(&series, progress)?;
            (self.smoothed, self.log_evidence) = (smoothed.numbers, smoothed.log_evidence[0]);
        }
        // Past the last finding, hindsight adds nothing.
        self.smoothed.extend(&self.filtered[self.smoothed.len()..]);
        if self.seen > 0 && asked.iter().all(|&node| self.network.node(node).normals().is_none()) {
            let paths = tracker.likeliest(&series, asked.len(), progress)?;
            self.paths = vec![Vec::new(); self.places.len()];
            for (node, path) in asked.into_iter().zip(paths) {
                self.paths[node] = path;
            }
        }
        Ok(())
    }

    /// Whether the tracker has refused a step of `unrolled` that the engine may still do.
    pub fn falls_short_of(&self, unrolled: &Network) -> bool {
        matches!(self.fault, Some(TrackError::Growth { .. } | TrackError::OpenDecision { .. }))
            && unrolled.time().is_some_and(|time| self.steps() < time.steps.min(self.most_unrolled()))
    }

    fn most_unrolled(&self) -> usize {
        let rows = self.network.nodes().iter().filter_map(|node| Some(node.normals()?.len())).max();
        match (&self.fault, rows) {
            (Some(TrackError::Growth { .. }), Some(rows @ 2..)) => MOST_SETTINGS.ilog(rows).max(2) as usize,
            _ => MOST_UNROLLED_STEPS,
        }
    }

    /// The same beliefs from the `unrolled` network, for as many of its steps as the engine can do.
    pub fn by_unrolling(
        &self,
        unrolled: &Arc<Network>,
        findings: &Findings,
        memory_limit: u64,
        progress: &Progress,
    ) -> Self {
        let mut trajectory = Self::empty(&self.network, self.seen);
        let engine = Engine::new(unrolled.clone(), memory_limit.min(MOST_UNROLLED_BYTES));
        trajectory.fault = match trajectory.unroll(engine, self.most_unrolled(), findings, progress) {
            Ok(()) if unrolled.time().is_some_and(|time| trajectory.steps() == time.steps) => None,
            // The tracker's reason is why the network had to be unrolled at all.
            Ok(()) | Err(InferError::Memory { .. }) => self.fault.clone(),
            Err(error) => Some(error.into()),
        };
        trajectory
    }

    fn unroll(
        &mut self,
        mut engine: Engine,
        most: usize,
        findings: &Findings,
        progress: &Progress,
    ) -> Result<(), InferError> {
        let network = engine.network().clone();
        let Some(time) = network.time() else { return Ok(()) };
        let (steps, slice) = (0..time.steps.min(most), Tracker::every_node(&network));
        let nodes_at = |step| slice.iter().map(move |&node| time.at(node, step));
        for step in steps.clone() {
            let so_far = findings.map_nodes(|node| (time.origin(node).1 <= step).then_some(node));
            let beliefs = engine.beliefs(&so_far, &nodes_at(step).collect_vec(), progress)?;
            add_rows(&mut self.filtered, &beliefs, nodes_at(step));
        }
        let nodes = steps.flat_map(nodes_at);
        let beliefs = engine.beliefs(findings, &nodes.clone().unique().collect_vec(), progress)?;
        add_rows(&mut self.smoothed, &beliefs, nodes);
        self.log_evidence = beliefs.log_evidence;
        Ok(())
    }

    fn width(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// How many steps have been filtered.
    pub fn steps(&self) -> usize {
        self.filtered.len().checked_div(self.width()).unwrap_or(0)
    }

    pub fn smoothed_steps(&self) -> usize {
        self.smoothed.len().checked_div(self.width()).unwrap_or(0)
    }

    /// The first step whose findings cannot follow those before.
    pub fn impossible_step(&self) -> Option<usize> {
        let is_impossible = matches!(
            self.fault,
            Some(TrackError::Impossible { .. } | TrackError::Infer(InferError::Impossible { .. }))
        );
        (is_impossible && self.steps() < self.seen).then(|| self.steps())
    }

    fn read<'a>(&self, rows: &'a [f64], node: NodeId, step: usize) -> Option<&'a [f64]> {
        rows.get(step * self.width()..)?.get(self.places[node].clone()).filter(|belief| !belief.is_empty())
    }

    /// Given the findings up to `step`.
    pub fn filtered(&self, node: NodeId, step: usize) -> Option<&[f64]> {
        self.read(&self.filtered, node, step)
    }

    /// Given all the findings.
    pub fn smoothed(&self, node: NodeId, step: usize) -> Option<&[f64]> {
        self.read(&self.smoothed, node, step)
    }

    /// The state at each step that was seen, on the most probable path of all the nodes.
    pub fn path(&self, node: NodeId) -> &[u32] {
        self.paths.get(node).map_or(&[], Vec::as_slice)
    }

    /// The smoothed beliefs at `step`. Moments do not give the density of a mixture, so with a switch there are none.
    pub fn beliefs(&self, step: usize) -> Option<Beliefs> {
        if step >= self.smoothed_steps() {
            return None;
        }
        let network = &self.network;
        let has_switch =
            network.ids().any(|node| network.node(node).normals().is_some_and(|rows| rows.len() > 1));
        let belief =
            |node| match (self.smoothed(node, step).unwrap_or_default(), network.node(node).normals()) {
                (&[mean, variance], Some(_)) => {
                    (&[][..], (!has_switch).then(|| Mixture::normal(mean, variance)))
                }
                (chances, _) => (chances, None),
            };
        Some(Beliefs::new(self.log_evidence, (0..self.places.len()).map(belief)))
    }
}

fn add_rows(rows: &mut Vec<f64>, beliefs: &Beliefs, nodes: impl Iterator<Item = NodeId>) {
    for node in nodes {
        match beliefs.density(node) {
            Some(density) => rows.extend([density.mean(), density.variance()]),
            None => rows.extend(beliefs.of(node).unwrap_or_default()),
        }
    }
}

/// Plain observations go into columns, which the tracker takes fastest.
fn series(network: &Network, findings: &TimedFindings, steps: usize) -> Series {
    let (mut series, mut columns) =
        (Series { steps, ..Series::default() }, vec![None; network.nodes().len()]);
    for (at, finding) in findings.iter() {
        let Some(node) = network.id(at.node) else { continue };
        let seen = match (finding.observed, finding.value()) {
            (Some(state), _) if *finding == Finding::observed(state) => Column::States(vec![state as u32]),
            (_, Some(value)) if !finding.is_forced() => Column::Numbers(vec![value]),
            _ => {
                series.findings.entry(at.step).or_default().set(node, finding.clone());
                continue;
            }
        };
        columns[node].get_or_insert_with(|| seen.emptied()).copy_from(at.step, &seen, 0);
    }
    series.columns =
        columns.into_iter().enumerate().filter_map(|(node, column)| Some((node, column?))).collect();
    series
}
