//! One sampler at work in the background, a portion at a time, and the estimates that it has passed through.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;

use crate::analysis::beliefs::heading;
use crate::infer::sampling::{Estimate, MAX_SAMPLES, Sampler, SamplingError, SamplingMethod, SamplingTarget};
use crate::model::NodeId;
use crate::progress::Cancelled;
use crate::tui::context::{Context, Lane, Poll, Task};
use crate::tui::panes::network::situation::{Situation, Solver};

pub const FIRST_SAMPLES: u64 = 100;
/// A run stops at this many samples, or at this many look-ups, until the user asks for more.
const USUAL_SAMPLES: u64 = 1_000_000;
const USUAL_WORK: u64 = 2_000_000_000;
/// The look-ups in one portion, which take a few hundredths of a second.
const PORTION_WORK: u64 = 30_000_000;

pub struct Run {
    pub method: SamplingMethod,
    /// It stays here between portions, so that a cancelled portion does not lose it.
    sampler: Arc<Mutex<Option<Sampler>>>,
    portion: Option<Task<Portion>>,
    pub drawn: u64,
    /// Look-ups for each sample, once that is known.
    cost: u64,
    /// About evenly spaced on a logarithmic axis, and ending with the newest.
    pub history: Vec<Estimate>,
    /// Why there is no estimate.
    pub error: Option<SamplingError>,
}

struct Portion {
    drawn: u64,
    cost: u64,
    estimate: Result<Estimate, SamplingError>,
}

impl Run {
    pub fn new(method: SamplingMethod) -> Self {
        let (sampler, history) = Default::default();
        Self { method, sampler, portion: None, drawn: 0, cost: 1, history, error: None }
    }

    pub fn goal(&self, extensions: u32) -> u64 {
        let affordable = 10u64.pow((USUAL_WORK / self.cost).max(1).ilog10());
        let usual = affordable.clamp(FIRST_SAMPLES, USUAL_SAMPLES);
        usual.saturating_mul(10u64.saturating_pow(extensions)).min(MAX_SAMPLES)
    }

    pub fn is_done(&self, extensions: u32) -> bool {
        let has_failed = self.error.as_ref().is_some_and(|error| !error.needs_more_samples());
        has_failed || self.drawn >= self.goal(extensions)
    }

    /// Whether it has more to draw, and is not drawing already.
    pub fn is_ready(&self, extensions: u32) -> bool {
        self.portion.is_none() && !self.is_done(extensions)
    }

    /// Starts a job that draws about a fifth more, and never passes a power of ten. The chance nodes are estimated
    /// under the best plan, and so is the `decision`.
    pub fn draw_portion(
        &mut self,
        situation: Situation,
        decision: Option<NodeId>,
        seed: u64,
        solver: Solver,
        cx: &mut Context,
    ) {
        let (method, slot) = (self.method, self.sampler.clone());
        let more = (self.drawn / 5).min(PORTION_WORK / self.cost).max(FIRST_SAMPLES / 5);
        let total = (self.drawn + more).min(10u64.pow(self.drawn.max(1).ilog10() + 1)).max(FIRST_SAMPLES);
        // Each method works in a lane of its own, so that a slow one does not hold up the others.
        self.portion = Some(cx.spawn(Lane::Work(heading(method)), move |progress| {
            let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
            let mut draw = || {
                let sampler = match &mut *slot {
                    Some(sampler) => sampler,
                    empty => {
                        let Situation { network, findings, .. } = &situation;
                        let mut network = network.clone();
                        if network.has_decisions() {
                            network = solver.with(&network, |engine| {
                                engine.under_plan(findings, decision.as_slice(), progress)
                            })?;
                        }
                        let nodes = &network.chance_nodes().collect_vec();
                        let target = SamplingTarget { network: &network, findings, nodes, between: None };
                        empty.insert(Sampler::new(method, target, seed, solver.memory_limit, progress)?)
                    }
                };
                sampler.draw(total.saturating_sub(sampler.drawn()), progress)?;
                sampler.estimate()
            };
            let estimate = draw();
            let (drawn, cost) = slot.as_ref().map_or((0, 1), |sampler| (total, sampler.cost().max(1)));
            Portion { estimate, drawn, cost }
        }));
    }

    /// Takes in a portion that has been drawn, or fails if the user cancelled it.
    pub fn poll(&mut self) -> Result<(), Cancelled> {
        let Some(task) = self.portion.take() else { return Ok(()) };
        match task.poll() {
            Poll::Running => self.portion = Some(task),
            Poll::Done(portion) => self.receive(portion),
            Poll::Stopped => return Err(Cancelled),
        }
        Ok(())
    }

    fn receive(&mut self, Portion { drawn, cost, estimate }: Portion) {
        (self.drawn, self.cost, self.error) = (drawn, cost, estimate.as_ref().err().cloned());
        if estimate.is_ok()
            && matches!(&self.history[..], [.., before, last] if last.samples * 10 < before.samples * 11)
        {
            self.history.pop();
        }
        self.history.extend(estimate);
    }
}
