//! Where the user stands in a [`Derivation`], and the job that makes it.

use super::position::Move;
use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::working::{Derivation, Technique};
use crate::infer::InferError;
use crate::infer::trace::Draws;
use crate::model::NodeId;
use crate::progress::Progress;
use crate::report::Report;
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::Session;
use crate::tui::panes::network::situation::{Situation, Solver};

#[derive(Clone, PartialEq)]
pub struct DerivationRequest {
    pub technique: &'static Technique,
    pub situation: Situation,
    pub query: Option<NodeId>,
    pub draws: Draws,
}

impl DerivationRequest {
    pub fn derive(&self, solver: &Solver, progress: &Progress) -> Result<Box<dyn Derivation>, InferError> {
        solver
            .ask(&self.situation, progress, |engine| (self.technique.derive)(engine, self.query, &self.draws))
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

    pub fn is_at_start(&self) -> bool {
        self.taken == 0
    }

    pub fn is_finished(&self) -> bool {
        self.job.is_cancelled()
            || self.job.last().is_some_and(|reply| reply.iter().all(|done| self.taken >= done.last_step()))
    }

    pub fn go(&mut self, motion: Move) {
        let Some(derivation) = self.derivation() else { return };
        self.taken = motion.from(self.taken, derivation.last_step(), |step| derivation.ends_group(step));
    }

    pub fn marks(&self) -> Marks {
        self.derivation().map_or_else(Marks::default, |derivation| {
            derivation.marks(self.taken, &self.request.situation.network)
        })
    }

    /// The result often only repeats the step before, and one key reaches it, so it has that step's questions too.
    pub fn questions(&self, wording: &Wording) -> Vec<Question> {
        let Some(derivation) = self.derivation() else { return Vec::new() };
        let first = self.taken.saturating_sub(self.is_finished().into());
        (first..=self.taken).flat_map(|step| derivation.questions(step, wording)).collect()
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
        let press = match self.taken {
            0 if self.request.technique.is_sampler() => {
                "{steps.next} takes the first step. {steps.random} takes your own numbers."
            }
            0 => "{steps.next} takes the first step.",
            step if step == derivation.last_step() => "{steps.export} writes this working to a file.",
            _ => "",
        };
        let switch =
            other.filter(|_| self.taken == 0).map(|title| format!(" {{steps.method}} switches to {title}."));
        let press = cx.with_keys(&format!("{press}{}", switch.unwrap_or_default()));
        let kept = if press.is_empty() { 0 } else { 1 + press.wrapped(area.width.into()).len() };
        let wording = Wording {
            rows: usize::from(area.height).saturating_sub(kept),
            ..self.request.situation.wording(area.width, cx)
        };
        report = derivation.page(self.taken, &wording);
        if kept > 0 {
            report.gap().say(press);
        }
        report
    }
}
