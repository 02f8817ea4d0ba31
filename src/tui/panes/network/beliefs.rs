//! Keeps every belief up to date with the findings, on the worker.

use std::sync::Arc;

use itertools::Itertools;

use super::answer::answer;
use super::posteriors::{KeyedBeliefs, Posteriors};
use super::session::Session;
use super::situation::Situation;
use super::timeline::fault_in_words;
use crate::analysis::beliefs::evidence_in_words;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::trajectory::Trajectory;
use crate::document::Revision;
use crate::infer::{Beliefs, DecisionError, Engine, InferError};
use crate::model::{Findings, NetworkError, NodeAt, NodeId};
use crate::progress::Progress;
use crate::text::{Rich, Role, ascii};
use crate::tui::context::Context;
use crate::tui::derived::Derived;

#[derive(Default)]
pub struct LiveBeliefs {
    job: Derived<BeliefRequest, Result<Arc<Beliefs>, InferError>>,
    /// By the revision and the number of nodes, which grows with the steps.
    priors: Derived<(Revision, usize), Option<Arc<Beliefs>>>,
    /// What the beliefs on the screen were computed for.
    answered: Option<Situation>,
    /// The situation against which each belief is shown to have moved.
    baseline: Option<Situation>,
    /// A situation in which all the beliefs together would not fit in memory, with those that did.
    too_large: Option<(Situation, Arc<Beliefs>)>,
    /// What the beliefs on the screen were read from, and at which step, if there is no situation.
    tracked: Option<(Arc<Trajectory>, usize)>,
}

#[derive(Clone, PartialEq)]
struct BeliefRequest {
    situation: Situation,
    /// Beliefs that leave some nodes out, and those of them to try alone. `None` asks for every node.
    only: Option<(Arc<Beliefs>, Vec<NodeId>)>,
}

impl BeliefRequest {
    fn answer(&self, engine: &mut Engine, progress: &Progress) -> Result<Arc<Beliefs>, InferError> {
        let Situation { network, findings, .. } = &self.situation;
        let Some((known, nodes)) = &self.only else {
            return engine.beliefs_that_fit(findings, &network.ids().collect_vec(), progress).map(Arc::new);
        };
        if nodes.is_empty() {
            return Ok(known.clone());
        }
        match engine.beliefs_that_fit(findings, nodes, progress) {
            Err(InferError::Memory { .. }) => Ok(known.clone()),
            more => Ok(Arc::new(known.joined(&more?, network))),
        }
    }
}

impl LiveBeliefs {
    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        if cx.theme.ascii {
            ascii::keep_apart(session.model().names());
        }
        if session.hides_answers {
            let updates = session.posteriors.updates + u64::from(session.posteriors.current.is_some());
            return (*self, session.posteriors) =
                (Self::default(), Posteriors { updates, ..Posteriors::default() });
        } else if session.document.obstacle().is_some() {
            return self.show_tracked(session);
        } else if self.tracked.take().is_some() {
            (session.posteriors.current, session.posteriors.framed) = (None, None);
        }
        self.sync_posteriors(session, cx);
        session.posteriors.priors = self.sync_priors(session, cx);
        session.posteriors.turn_to(session.document.step());
    }

    /// A series that is too long to unroll has its beliefs from the timeline.
    fn show_tracked(&mut self, session: &mut Session) {
        let (step, updates) = (session.document.step(), session.posteriors.updates + 1);
        let Some((trajectory, is_fresh)) = session.trajectory.clone() else {
            return (*self, session.posteriors) =
                (Self::default(), Posteriors { updates, stale: true, ..Posteriors::default() });
        };
        if !self.tracked.as_ref().is_some_and(|(shown, at)| Arc::ptr_eq(shown, &trajectory) && *at == step) {
            let keyed = |beliefs| KeyedBeliefs {
                network: trajectory.network.clone(),
                beliefs: Arc::new(beliefs),
                step: 0,
            };
            let current = trajectory.beliefs(step).map(keyed);
            session.posteriors = Posteriors { current, updates, ..Posteriors::default() };
            *self = Self { tracked: Some((trajectory, step)), ..Self::default() };
        }
        session.posteriors.stale = !is_fresh;
    }

    /// Works only between answers, so that the priors never hold up what the user asked for.
    fn sync_priors(&mut self, session: &Session, cx: &mut Context) -> Option<KeyedBeliefs> {
        let Some(Situation { revision, network, .. }) =
            session.situation().filter(|now| !now.findings.is_empty())
        else {
            self.priors.stop();
            return None;
        };
        let key = (revision, network.nodes().len());
        if session.posteriors.stale || self.too_large.is_some() {
            self.priors.stop();
        } else {
            let (solver, network) = (session.solver.clone(), network.clone());
            self.priors.update(key, "Finding the priors", cx, move |_, progress| {
                let nodes = network.ids().collect_vec();
                let priors =
                    solver.with(&network, |engine| engine.beliefs(&Findings::default(), &nodes, progress));
                priors.ok().map(Arc::new)
            });
        }
        Some(KeyedBeliefs { network, beliefs: self.priors.of(&key)?.clone()?, step: session.document.step() })
    }

    fn sync_posteriors(&mut self, session: &mut Session, cx: &mut Context) {
        let Some(situation) = session.situation() else {
            self.job.stop();
            (session.posteriors.stale, session.posteriors.error) = (true, None);
            return;
        };
        self.too_large.take_if(|(refused, _)| *refused != situation);
        let query = session.document.query().and_then(|_| session.query_id());
        let asked_about =
            query.into_iter().chain(session.selected().and_then(|node| session.id(node))).dedup();
        let only = self
            .too_large
            .as_ref()
            .map(|(_, known)| (known.clone(), asked_about.filter(|&node| !known.has(node)).collect()));
        let request = BeliefRequest { situation, only };
        let solver = session.solver.clone();
        let arrived = self.job.update(request.clone(), "Updating beliefs", cx, move |request, progress| {
            solver.with(&request.situation.network, |engine| request.answer(engine, progress))
        });
        let Some(result) = self.job.fresh().cloned() else {
            (session.posteriors.stale, session.posteriors.error) = (true, None);
            return;
        };
        if let (Ok(some), None) = (&result, &request.only)
            && some.refusal.is_some()
        {
            self.too_large = Some((request.situation.clone(), some.clone()));
            self.show(result, request.situation, session);
            return self.sync_posteriors(session, cx);
        }
        if arrived || session.posteriors.stale || self.answered.as_ref() != Some(&request.situation) {
            self.show(result, request.situation, session);
        }
    }

    /// The findings that cannot hold together, the decision that a finding waits for, or the nodes left out.
    pub fn marks(session: &Session) -> Marks {
        let mark = Mark::new(Role::Error, '!');
        match (&session.posteriors.error, session.document.unrolled()) {
            (Some(InferError::Impossible { conflict, .. }), _) => {
                Marks::on(conflict.iter().copied(), mark, "in conflict")
            }
            (Some(InferError::Decision(DecisionError::Waits { decision, .. })), Some(network)) => {
                Marks::on(network.get(decision), mark, "choose this first")
            }
            (Some(InferError::Memory { .. }), Some(network)) => {
                let found = session.posteriors.current.as_ref().map(|current| &current.beliefs);
                let left_out = network.ids().filter(|&node| found.is_some_and(|found| !found.has(node)));
                Marks::on(left_out, Mark::new(Role::Warning, '~'), "too large to be exact")
            }
            _ => Marks::default(),
        }
    }

    pub fn notice(&self, session: &Session, cx: &Context) -> Rich {
        if session.model().nodes.is_empty() {
            let [add, source, open] = ["edit.add", "source.edit", "file.open"].map(|command| cx.key(command));
            let advice = format!(
                "Press {add} to add a node, {source} to write YAML, or {open} to open an example or a file."
            );
            return if session.document.version().is_parsed() { advice.into() } else { Rich::default() };
        }
        let Posteriors { current, stale, error, .. } = &session.posteriors;
        if let Some((trajectory, _)) = self.tracked.as_ref().filter(|_| current.is_none() && !stale)
            && let Some(fault) = &trajectory.fault
        {
            return fault_in_words(fault, trajectory);
        }
        match (session.document.unrolled().map_or(session.document.network(), Ok), error, current) {
            (Err(unfinished @ NetworkError::Node { name, .. }), ..) if unfinished.is_missing_table() => {
                let advice = cx.with_keys(" {steps.next} and the Why tab need only the graph.");
                Rich::new(format!("No beliefs yet: {name} has no table."), Role::Warning).then(&advice)
            }
            (Err(unsound), ..) => {
                Rich::new(format!("No new beliefs until this is mended: {unsound}"), Role::Warning)
            }
            (Ok(network), Some(InferError::Memory { .. }), _)
                if network.follows_plan(session.document.compiled_findings()) =>
            {
                let key = cx.key("evidence.cycle");
                Rich::new(
                    format!("The best plan does not fit in memory. {key} on a decision fixes its choice."),
                    Role::Warning,
                )
            }
            (_, Some(InferError::Memory { .. }), None) => Rich::new(
                format!("No exact belief fits in memory. {} estimates them.", cx.key("network.retry")),
                Role::Warning,
            ),
            (_, Some(InferError::Memory { .. }), Some(_)) => answer(session, true, cx).and(
                format!("Not all beliefs fit in memory; {} estimates them.", cx.key("network.retry")),
                Role::Warning,
            ),
            (_, Some(InferError::Decision(DecisionError::Waits { node, decision })), _) => Rich::new(
                format!("Choose an option of {decision} first: {node} is known only after that."),
                Role::Warning,
            ),
            (_, Some(error), _) => Rich::new(error.to_string(), Role::Error),
            _ if self.job.is_cancelled() => Rich::new(
                format!("Beliefs are out of date. {} computes them.", cx.key("network.retry")),
                Role::Warning,
            ),
            (Ok(_), None, Some(beliefs)) if !stale => {
                let answer = answer(session, cx.details, cx);
                let has_evidence = session.has_evidence();
                if let Some(slide) = session.slide.filter(|slide| {
                    answer.is_empty() || !slide.has_moved && session.document.query() != Some(slide.node)
                }) {
                    cx.with_keys(match session.range_on(slide.node) {
                        Some(_) => "{slide.less} and {slide.more} slide the range. {slide.stop} stops.",
                        None => "{slide.less} and {slide.more} slide the number, and the other nodes follow. {slide.stop} stops.",
                    })
                } else if has_evidence && cx.details {
                    answer.and(
                        evidence_in_words(
                            &first_reading(session),
                            beliefs.beliefs.log_evidence,
                            cx.theme.digits,
                        ),
                        Role::Plain,
                    )
                } else if !answer.is_empty() {
                    answer
                } else if has_evidence {
                    cx.with_keys(
                        "The chances now reflect the evidence. {query.set} asks about the selected node.",
                    )
                } else {
                    cx.with_keys("No evidence yet. {evidence.cycle} observes the selected node.")
                }
            }
            _ => Rich::new("Beliefs are out of date.", Role::Muted),
        }
    }

    /// Whether `next` changes only the `selected` node's finding, as the last change did. While the user cycles
    /// through a node's states, moves are still measured from before the first of them.
    fn continues_last_change(&self, next: &Situation, selected: Option<NodeId>) -> bool {
        let (Some(baseline), Some(answered)) = (&self.baseline, &self.answered) else { return false };
        let changed = |one: &Situation, other: &Situation| {
            let nodes = one.findings.nodes().merge(other.findings.nodes()).dedup();
            let only = nodes.filter(|&node| one.findings.get(node) != other.findings.get(node)).exactly_one();
            only.ok().filter(|_| one.revision == other.revision)
        };
        changed(answered, next)
            .filter(|&node| Some(node) == selected)
            .is_some_and(|node| baseline == answered || changed(baseline, answered) == Some(node))
    }

    fn show(
        &mut self,
        result: Result<Arc<Beliefs>, InferError>,
        situation: Situation,
        session: &mut Session,
    ) {
        let selected = session.selected().and_then(|node| session.id(node));
        let (posteriors, step) = (&mut session.posteriors, session.document.step());
        let keyed = |beliefs| KeyedBeliefs { network: situation.network.clone(), beliefs, step };
        let replaced = std::mem::replace(&mut posteriors.current, result.clone().ok().map(keyed));
        // An edit that moves nothing, such as a new title, leaves the last move on show.
        let is_new = self.answered.as_ref().is_none_or(|answered| answered.findings != situation.findings)
            || replaced.as_ref().map(|old| &old.beliefs) != result.as_ref().ok();
        let continues = posteriors.previous.is_some() && self.continues_last_change(&situation, selected);
        if self.answered.as_ref().is_some_and(|answered| has_other_variables(answered, &situation)) {
            // Moves are measured only within one set of variables.
            (posteriors.previous, self.baseline) = (None, None);
        } else if replaced.is_some() && is_new && !continues {
            (posteriors.previous, self.baseline) = (replaced, self.answered.take());
        }
        if !session.slide.is_some_and(|slide| slide.has_moved) {
            posteriors.framed = posteriors.current.clone();
        }
        posteriors.error = result.map_or_else(Some, |beliefs| beliefs.refusal.as_deref().cloned());
        (posteriors.stale, posteriors.updates, self.answered) =
            (false, posteriors.updates + 1, Some(situation));
    }
}

/// One observed number at any step makes the probability of the evidence a density.
fn first_reading(session: &Session) -> Findings<NodeAt> {
    let readings =
        session.all_findings().iter().filter(|(_, found)| found.reading.is_some() && !found.is_forced());
    readings.take(1).map(|(at, finding)| (at, finding.clone())).collect()
}

fn has_other_variables(one: &Situation, other: &Situation) -> bool {
    let [a, b] = [one, other].map(|of| of.network.nodes().iter().map(|node| (&node.name, &node.states)));
    one.revision != other.revision && a.ne(b)
}
