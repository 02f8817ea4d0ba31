//! Filtering, prediction, smoothing and the likeliest path: the slices, run forwards and backwards over a series.

use std::ops::Range;
use std::sync::Arc;

use super::error::TrackError;
use super::expectations::Expectations;
use super::interface::Interface;
use super::markov::Markov;
use super::slice::{Belief, Hindsight, Slice};
use super::steady::Steady;
use super::tracked::Tracked;
use crate::infer::factor::Scaled;
use crate::model::{Findings, LinearGaussian, Network, NodeId, Series};
use crate::progress::Progress;

/// About how many numbers filtering hands over at once.
const BATCH_NUMBERS: usize = 1 << 14;

/// Follows series through one network. Nodes go by their ids at step 0.
pub struct Tracker {
    network: Arc<Network>,
    asked: Vec<NodeId>,
    interface: Interface,
    /// The first step, and every other.
    slices: [Slice; 2],
    markov: Option<Markov>,
    steady: Option<Steady>,
    /// As far as filtering has come.
    belief: Belief,
    memory_limit: u64,
}

impl Tracker {
    /// For series with findings on no more than `seen`. `network` is as compiled, and `memory_limit` is in bytes.
    pub fn new(
        network: &Arc<Network>,
        seen: &[NodeId],
        asked: &[NodeId],
        memory_limit: u64,
    ) -> Result<Self, TrackError> {
        let time = network.time().ok_or(TrackError::NoTime)?;
        let named = [seen, asked].concat();
        if let Some(&utility) = named.iter().find(|&&node| network.node(node).payoffs().is_some()) {
            return Err(TrackError::Utility(network.slice().swap_remove(utility).name));
        }
        let interface = Interface::new(network, time, &named);
        let slice = |step| Slice::new(network, time, &interface, asked, step, memory_limit);
        let slices = [slice(0)?, slice(1)?];
        let numbers = |node| match network.node(node).normals() {
            Some(normals) => normals.iter().flat_map(LinearGaussian::numbers).collect(),
            None => network.node(node).table().to_vec(),
        };
        let markov = Markov::new(network, &interface.relevant, numbers)
            .filter(|markov| markov.is_above_floor() && network.with_zero_rows().is_empty());
        let is_gaussian = interface.relevant.iter().all(|&node| network.node(node).normals().is_some());
        let (steady, belief) = (is_gaussian.then(|| Steady::new(network, &slices, asked)), slices[0].start());
        Ok(Self {
            network: network.clone(),
            asked: asked.into(),
            interface,
            slices,
            markov,
            steady,
            belief,
            memory_limit,
        })
    }

    /// The nodes that can be asked about: all but the utilities.
    pub fn every_node(network: &Network) -> Vec<NodeId> {
        let slice = network.time().map_or(network.ids(), |time| time.slice());
        slice.filter(|&node| network.node(node).payoffs().is_none()).collect()
    }

    /// Where each node that is asked about lies in a row: its probabilities, or its mean and then its variance.
    pub fn places(&self) -> Vec<Range<usize>> {
        let place = |start: &mut usize, &node: &NodeId| {
            let node = self.network.node(node);
            let end = *start + if node.normals().is_some() { 2 } else { node.states.len() };
            Some(std::mem::replace(start, end)..end)
        };
        self.asked.iter().scan(0, place).collect()
    }

    fn width(&self) -> usize {
        self.places().last().map_or(0, |place| place.end)
    }

    /// Gives `take` the belief at each step, given the findings up to it. The series goes on from the last one that was
    /// filtered, so a long one can come in parts. The steps before a fault are taken too.
    pub fn filter<E: From<TrackError>>(
        &mut self,
        series: &Series,
        progress: &Progress,
        mut take: impl FnMut(&Tracked) -> Result<(), E>,
    ) -> Result<(), E> {
        let (batch, mut tracked) = (BATCH_NUMBERS.div_ceil(self.width().max(4)), Tracked::default());
        for start in (0..series.steps).step_by(batch) {
            progress.round(start, series.steps);
            tracked.first_step = self.belief.steps;
            tracked.log_evidence.clear();
            tracked.numbers.clear();
            let finished =
                self.filter_batch(series, start..series.steps.min(start + batch), &mut tracked, progress);
            take(&tracked)?;
            finished?;
        }
        Ok(())
    }

    fn filter_batch(
        &mut self,
        series: &Series,
        mut steps: Range<usize>,
        tracked: &mut Tracked,
        progress: &Progress,
    ) -> Result<(), TrackError> {
        progress.check()?;
        if let Some(markov) = self.markov.as_mut().filter(|_| series.findings.is_empty()) {
            markov.filter(&mut self.belief, series, steps.clone(), &self.asked, tracked);
        } else if let Some(steady) = self.steady.as_ref().filter(|_| series.findings.is_empty()) {
            steady.filter(&mut self.belief, series, steps.clone(), tracked);
        }
        steps.start += tracked.log_evidence.len();
        for step in steps {
            let slice = &mut self.slices[self.belief.steps.min(1)];
            self.belief = slice.advance::<false>(&self.belief, &series.at(step), progress)?;
            slice.read(&self.asked, &mut tracked.numbers, progress)?;
            tracked.log_evidence.push(self.belief.log_evidence);
        }
        Ok(())
    }

    /// Refuses to hold more `steps` than there is memory for, at `bytes` each.
    pub fn check_length(&self, steps: usize, bytes: f64) -> Result<(), TrackError> {
        let (most, limit) = ((self.memory_limit as f64 / bytes) as usize, self.memory_limit);
        if steps > most { Err(TrackError::TooLong { most, limit }) } else { Ok(()) }
    }

    /// What the slices hold for each step when they look back: a belief, and a row of the answer.
    fn step_bytes(&self) -> f64 {
        let entries = self.network.combinations(&self.interface.discrete).count() as f64;
        let gaussian: f64 = self.slices[1].kalmans.iter().map(|kalman| kalman.bytes(&self.network)[0]).sum();
        (size_of::<Belief>() + 8 * (1 + self.width())) as f64
            + entries * size_of::<Scaled>() as f64
            + gaussian
    }

    /// The fast path, if it suits the model and `series`.
    fn markov(&self, series: &Series) -> Option<&Markov> {
        self.markov.as_ref().filter(|_| series.findings.is_empty())
    }

    fn steady(&self, series: &Series) -> Option<&Steady> {
        self.steady.as_ref().filter(|_| series.findings.is_empty())
    }

    /// The belief at each step, given the whole series.
    pub fn smooth(&mut self, series: &Series, progress: &Progress) -> Result<Tracked, TrackError> {
        if let Some(markov) = self.markov(series) {
            self.check_length(series.steps, 8.0 * (1 + markov.held() + self.width()) as f64)?;
            if let Some(tracked) = markov.smooth(series, &self.asked, progress)? {
                return Ok(tracked);
            }
        }
        self.check_length(series.steps, self.step_bytes())?;
        if let Some(steady) = self.steady(series)
            && let Some(tracked) = steady.smooth(series, progress)?
        {
            return Ok(tracked);
        }
        let (asked, width) = (self.asked.clone(), self.width());
        let (mut numbers, mut row) = (vec![0.0; series.steps * width], Vec::new());
        let log_evidence = self.look_back(series, progress, |step, slice, _| {
            slice.read(&asked, &mut row, progress)?;
            numbers[step * width..][..width].copy_from_slice(&row);
            row.clear();
            Ok(())
        })?;
        Ok(Tracked { first_step: 0, log_evidence: vec![log_evidence; series.steps], numbers })
    }

    /// For the families of the nodes that are asked about.
    pub fn expectations(&mut self, series: &Series, progress: &Progress) -> Result<Expectations, TrackError> {
        self.check_length(series.steps, self.step_bytes())?;
        if let Some(steady) = self.steady(series)
            && let Some(sums) = steady.expectations(series, Expectations::new(&self.network), progress)?
        {
            return Ok(sums);
        }
        let (mut sums, asked) = (Expectations::new(&self.network), self.asked.clone());
        sums.log_evidence = self.look_back(series, progress, |_, slice, findings| {
            for &node in asked.iter().filter(|&&node| !findings.is_forced(node)) {
                let id = slice.ids[node];
                slice.add_family(node, &mut sums.counts[id], &mut sums.scatters[id], progress)?;
            }
            Ok(())
        })?;
        Ok(sums)
    }

    /// The belief before each step and after the last, by sums or with `MAX` by maxima.
    fn forward<const MAX: bool>(
        &mut self,
        series: &Series,
        progress: &Progress,
    ) -> Result<Vec<Belief>, TrackError> {
        self.check_length(series.steps, self.step_bytes())?;
        let mut beliefs = Vec::with_capacity(series.steps + 1);
        beliefs.push(self.slices[0].start());
        for step in 0..series.steps {
            progress.round(step, 2 * series.steps);
            beliefs.push(self.slices[step.min(1)].advance::<MAX>(
                &beliefs[step],
                &series.at(step),
                progress,
            )?);
        }
        Ok(beliefs)
    }

    /// Visits each step from the last to the first, with its slice worked out from the whole series, and its findings.
    /// Gives the logarithm of the evidence.
    fn look_back(
        &mut self,
        series: &Series,
        progress: &Progress,
        mut visit: impl FnMut(usize, &mut Slice, &Findings) -> Result<(), TrackError>,
    ) -> Result<f64, TrackError> {
        let (beliefs, mut hindsight) = (self.forward::<false>(series, progress)?, Hindsight::default());
        for step in (0..series.steps).rev() {
            progress.round(2 * series.steps - step, 2 * series.steps);
            let (slice, findings) = (&mut self.slices[step.min(1)], series.at(step));
            slice.enter::<false>(&beliefs[step], &findings, &hindsight, progress)?;
            visit(step, slice, &findings)?;
            hindsight = slice.hindsight(step, progress)?;
        }
        Ok(beliefs[series.steps].log_evidence)
    }

    /// For the first `count` nodes that are asked about, the state at each step on the most probable path (Viterbi).
    /// Ask about [`Self::every_node`] after them, since the path leaves out what the question does not need.
    pub fn likeliest(
        &mut self,
        series: &Series,
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<u32>>, TrackError> {
        if let Some(group) = self.interface.groups.first() {
            return Err(TrackError::NotDiscrete(self.network.slice().swap_remove(group.nodes[0]).name));
        }
        if let Some(markov) = self.markov(series) {
            self.check_length(series.steps, (4 * (markov.states() + count)) as f64)?;
            if let Some(paths) = markov.likeliest(series, &self.asked[..count], progress)? {
                return Ok(paths);
            }
        } else if !self.network.with_zero_rows().is_empty() {
            self.forward::<false>(series, progress)?;
        }
        let (beliefs, mut hindsight) = (self.forward::<true>(series, progress)?, Hindsight::default());
        let mut paths = vec![vec![0; series.steps]; count];
        for step in (0..series.steps).rev() {
            progress.round(2 * series.steps - step, 2 * series.steps);
            let slice = &mut self.slices[step.min(1)];
            slice.enter::<true>(&beliefs[step], &series.at(step), &hindsight, progress)?;
            let (from, states) = slice.likeliest(&self.asked[..count]);
            paths.iter_mut().zip(states).for_each(|(path, state)| path[step] = state as u32);
            hindsight = Hindsight::certain(from, beliefs[step].discrete.len());
        }
        Ok(paths)
    }
}
