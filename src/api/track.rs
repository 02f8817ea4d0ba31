//! A series of observations of a model that repeats in time, and the beliefs along it.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::error::Error;
use super::inference::Inference;
use crate::infer::time::{TrackError, Tracked, Tracker};
use crate::model::{self, Column, Finding, Network, NodeId};
use crate::progress::Progress;
use crate::text::names::quoted;
use crate::text::number::{counted, exact};

impl Inference {
    /// A series with no steps yet.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the model does not repeat in time.
    pub fn series(&self) -> Result<Series, Error> {
        self.network.time().ok_or_else(|| Error::invalid(TrackError::NoTime))?;
        Ok(Series {
            network: self.network.clone(),
            series: model::Series::default(),
            memory_limit: self.memory_limit,
        })
    }
}

/// What was seen at each step. Nodes are named without a step, and a state goes by its place among its node's.
///
/// # Examples
/// ```
/// let inference = bayescope::load("umbrella")?.inference()?;
/// let series = inference.series()?.with_states("Umbrella", [Some(0), Some(0)])?;
/// let mut rain = Vec::new();
/// series.filter(&["Rain"], |step| rain.push(step.of(0)[0]))?;
/// assert!((rain[1] - 0.883357041).abs() < 1e-9);
/// # Ok::<(), bayescope::Error>(())
/// ```
///
/// # Errors
/// Any question gives [`Error::UnknownNode`] for a wrong name, [`Error::Impossible`] at a step that cannot happen,
/// [`Error::Memory`], or [`Error::Invalid`] if the model cannot be followed exactly.
#[derive(Clone)]
pub struct Series {
    network: Arc<Network>,
    series: model::Series,
    memory_limit: u64,
}

/// The beliefs at one step of a [`Series`].
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Counted from 0.
    pub step: usize,
    /// The logarithm of the probability, or the density, of all that these beliefs are given.
    pub log_evidence: f64,
    row: &'a [f64],
    places: &'a [Range<usize>],
}

impl<'a> Step<'a> {
    /// For the node at `position` among those asked about: each state's probability or, if it is Gaussian, its mean and
    /// its variance.
    ///
    /// # Panics
    /// If fewer nodes were asked about.
    pub fn of(&self, position: usize) -> &'a [f64] {
        &self.row[self.places[position].clone()]
    }
}

impl Series {
    /// With the state of a discrete `node` at each step from 0, or `None` where it was not seen.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], or [`Error::UnknownState`] if the node has too few states.
    pub fn with_states(
        self,
        node: &str,
        states: impl IntoIterator<Item = Option<usize>>,
    ) -> Result<Self, Error> {
        let id = self.find(node)?;
        let (count, mut wrong) = (self.network.node(id).states.len(), None);
        let code = |state: Option<usize>| {
            wrong = wrong.or(state.filter(|&state| state >= count));
            state.map_or(Column::UNSEEN, |state| state as u32)
        };
        let codes = states.into_iter().map(code).collect_vec();
        let Some(state) = wrong else { return Ok(self.with(id, codes.len(), Column::States(codes))) };
        let message = format!(
            "{} has {}, counted from 0, and {state} is none of them",
            quoted(node),
            counted(count, "state")
        );
        Err(Error::UnknownState { node: node.into(), state: state.to_string(), message })
    }

    /// With the number that a Gaussian `node`, or one with intervals, showed at each step from 0.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], or as for a finding that does not fit its node.
    pub fn with_numbers(
        self,
        node: &str,
        numbers: impl IntoIterator<Item = Option<f64>>,
    ) -> Result<Self, Error> {
        let id = self.find(node)?;
        let variable = self.network.slice().swap_remove(id);
        if !variable.states.is_empty() {
            let states = numbers.into_iter().map(|x| x.map(|x| variable.state(&exact(x))).transpose());
            return self.with_states(node, states.try_collect::<_, Vec<_>, _>().map_err(Error::of_finding)?);
        }
        let checked = |x: Option<f64>| {
            x.map_or(Ok(f64::NAN), |x| Finding::reading(x, false).check(&variable).map(|()| x))
        };
        let numbers: Vec<_> = numbers.into_iter().map(checked).try_collect().map_err(Error::of_finding)?;
        Ok(self.with(id, numbers.len(), Column::Numbers(numbers)))
    }

    /// With at least this many steps. Those past the last observation are predicted.
    #[must_use]
    pub fn with_steps(mut self, steps: usize) -> Self {
        self.series.steps = self.series.steps.max(steps);
        self
    }

    /// Gives `visit` the beliefs in `nodes` at each step, given what was seen up to it. It takes constant memory.
    pub fn filter(&self, nodes: &[&str], mut visit: impl FnMut(Step)) -> Result<(), Error> {
        self.ask(&self.find_all(nodes)?, |tracker| {
            let places = tracker.places();
            tracker.filter(&self.series, &Progress::default(), |tracked| {
                steps(tracked, &places).for_each(&mut visit);
                Ok(())
            })
        })
    }

    /// Gives `visit` the beliefs in `nodes` at each step from the first, given the whole series.
    pub fn smooth(&self, nodes: &[&str], visit: impl FnMut(Step)) -> Result<(), Error> {
        self.ask(&self.find_all(nodes)?, |tracker| {
            steps(&tracker.smooth(&self.series, &Progress::default())?, &tracker.places()).for_each(visit);
            Ok(())
        })
    }

    /// For each of `nodes`, its state at each step on the most probable path of all the nodes (Viterbi).
    pub fn likeliest(&self, nodes: &[&str]) -> Result<Vec<Vec<u32>>, Error> {
        let asked = [self.find_all(nodes)?, Tracker::every_node(&self.network)].concat();
        self.ask(&asked, |tracker| tracker.likeliest(&self.series, nodes.len(), &Progress::default()))
    }

    fn with(mut self, node: NodeId, steps: usize, column: Column) -> Self {
        self.series.columns.retain(|&(other, _)| other != node);
        self.series.columns.push((node, column));
        self.with_steps(steps)
    }

    fn find(&self, node: &str) -> Result<NodeId, Error> {
        self.network.find_in_slice(node).map_err(Error::of_finding)
    }

    fn find_all(&self, nodes: &[&str]) -> Result<Vec<NodeId>, Error> {
        nodes.iter().map(|node| self.find(node)).collect()
    }

    fn ask<T>(
        &self,
        asked: &[NodeId],
        question: impl FnOnce(&mut Tracker) -> Result<T, TrackError>,
    ) -> Result<T, Error> {
        let tracker = Tracker::new(&self.network, &self.series.nodes(), asked, self.memory_limit);
        tracker
            .and_then(|mut tracker| question(&mut tracker))
            .map_err(|error| Error::of_tracking(&self.network, error))
    }
}

fn steps<'a>(tracked: &'a Tracked, places: &'a [Range<usize>]) -> impl Iterator<Item = Step<'a>> {
    tracked.rows().map(|(step, log_evidence, row)| Step { step, log_evidence, row, places })
}
