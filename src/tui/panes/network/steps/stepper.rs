//! Where the user stands in a [`Derivation`], and the job that makes it.

use super::position::Move;
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::working::{Derivation, Technique};
use crate::analysis::{Conditioned, Wording};
use crate::infer::InferError;
use crate::infer::trace::Draws;
use crate::model::NodeId;
use crate::progress::Progress;
use crate::report::Report;
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::{Session, Situation, Solver};

#[derive(Clone, PartialEq)]
pub struct DerivationRequest {
    pub technique: &'static Technique,
    pub situation: Situation,
    pub query: Option<NodeId>,
    pub draws: Draws,
}

impl DerivationRequest {
    pub fn derive(&self, solver: &Solver, progress: &Progress) -> Result<Box<dyn Derivation>, InferError> {
        let Situation { network, findings, .. } = &self.situation;
        solver.with(network, |exact| {
            (self.technique.derive)(
                &mut Conditioned { exact, network, findings, progress },
                self.query,
                &self.draws,
            )
        })
    }
}

pub struct Stepper {
    pub request: DerivationRequest,
    job: Derived<DerivationRequest, Result<Box<dyn Derivation>, InferError>>,
    taken: usize,
}

impl Stepper {
    pub fn new(request: DerivationRequest) -> Self {
        Self { request, job: Derived::default(), taken: 0 }
    }

    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        let solver = session.solver.clone();
        self.job.update(self.request.clone(), "Working it out", cx, move |request, progress| {
            request.derive(&solver, progress)
        });
    }

    pub fn stop(&mut self) {
        self.job.stop();
    }

    pub fn derivation(&self) -> Option<&dyn Derivation> {
        self.job.last()?.as_deref().ok()
    }

    pub fn step(&self) -> usize {
        self.taken
    }

    pub fn is_finished(&self) -> bool {
        self.job.is_cancelled()
            || self.job.last().is_some_and(|reply| reply.iter().all(|done| self.taken >= done.last_step()))
    }

    pub fn go(&mut self, motion: Move) {
        let Some(derivation) = self.derivation() else { return };
        let (at, last) = (self.taken, derivation.last_step());
        let ends_group = |&step: &usize| derivation.ends_group(step);
        self.taken = match motion {
            Move::Start => 0,
            Move::PreviousGroup => (0..at).rfind(ends_group).unwrap_or(0),
            Move::Previous => at.saturating_sub(1),
            Move::Next => last.min(at + 1),
            Move::NextGroup => (at + 1..last).find(ends_group).unwrap_or(last),
            Move::Result => last,
        };
    }

    pub fn marks(&self) -> Marks {
        self.derivation().map_or_else(Marks::default, |derivation| {
            derivation.marks(self.step(), &self.request.situation.network)
        })
    }

    /// The result often only repeats the step before, and one key reaches it, so it has that step's questions too.
    pub fn questions(&self, wording: &Wording) -> Vec<Question> {
        let Some(derivation) = self.derivation() else { return Vec::new() };
        let first = self.taken.saturating_sub(self.is_finished().into());
        let of = |step| (0..).map_while(move |part| derivation.question(step, part, wording));
        (first..=self.taken).flat_map(of).collect()
    }

    /// `other` is the title of the next way of working it out, if there is one.
    pub fn page(&self, other: Option<&str>, session: &Session, cx: &Context) -> Report {
        let (mut report, area) = (Report::default(), session.areas.panel);
        let derivation = match self.job.last() {
            Some(Ok(derivation)) => derivation,
            Some(Err(error)) => {
                report.say(super::pages::no_working(error));
                if self.request.technique.is_sampler() {
                    report.gap().say(cx.with_keys("{steps.random} takes other numbers, and another start."));
                }
                return report;
            }
            None => return report.say(super::pages::waiting(self.job.is_cancelled(), cx)).clone(),
        };
        let press = match self.step() {
            0 if self.request.technique.is_sampler() => {
                "{steps.next} takes the first step. {steps.random} takes your own numbers."
            }
            0 => "{steps.next} takes the first step.",
            step if step == derivation.last_step() => "{steps.export} writes this working to a file.",
            _ => "",
        };
        let switch =
            other.filter(|_| self.step() == 0).map(|title| format!(" {{steps.method}} switches to {title}."));
        let press = cx.with_keys(&format!("{press}{}", switch.unwrap_or_default()));
        let kept = if press.is_empty() { 0 } else { 1 + press.wrapped(area.width.into()).len() };
        let wording = Wording {
            rows: usize::from(area.height).saturating_sub(kept),
            ..self.request.situation.wording(area.width, cx)
        };
        report = derivation.page(self.step(), &wording);
        if kept > 0 {
            report.gap().say(press);
        }
        report
    }
}
