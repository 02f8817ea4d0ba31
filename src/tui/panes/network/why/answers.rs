//! The answers of the analyses. A view's computations go to the worker one at a time.

use crate::analysis::marks::Marks;
use crate::analysis::{Agenda, Answer, Computation, best_so_far};
use crate::infer::InferError;
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::Session;
use crate::tui::panes::network::situation::Situation;

type AnalysisRequest = (Computation, Situation);
type AnalysisReply = Result<(Box<dyn Answer>, Marks), InferError>;

#[derive(Default)]
pub struct Answers {
    /// The last reply under each computation's name. One that is out of date shows dimmed until the next comes.
    replies: Vec<(AnalysisRequest, AnalysisReply)>,
    job: Derived<AnalysisRequest, AnalysisReply>,
}

impl Answers {
    /// Takes in a reply that has come, and says whether one has.
    pub fn receive(&mut self, cx: &Context) -> bool {
        let Some((request, reply)) = self.job.take(cx).or_else(|| self.interim_reply()) else { return false };
        self.replies.retain(|((old, _), _)| old.name != request.0.name);
        self.replies.push((request, reply));
        true
    }

    /// The best that a search has found since this was last asked. It shows dimmed, and stays if that is cancelled.
    fn interim_reply(&self) -> Option<(AnalysisRequest, AnalysisReply)> {
        let (request, progress) = self.job.progress()?;
        let best = progress.best().take()?;
        Some((request.clone(), Ok((best_so_far(best), Marks::default()))))
    }

    /// The last reply under this name about this revision, with its situation, and whether it is up to date.
    pub fn reply(
        &self,
        computation: &Computation,
        now: &Situation,
    ) -> Option<(&AnalysisReply, &Situation, bool)> {
        let ((asked, then), reply) =
            self.replies.iter().find(|((asked, _), _)| asked.name == computation.name)?;
        let is_final = !reply.as_ref().is_ok_and(|(answer, _)| !answer.is_final());
        (then.revision == now.revision)
            .then(|| (reply, then, is_final && asked == computation && then == now))
    }

    /// Analyses of the structure alone come first, since they are quick.
    fn next_request(&self, agenda: &Agenda, now: &Situation) -> Option<AnalysisRequest> {
        let is_open = |computation: &&Computation| !matches!(self.reply(computation, now), Some((.., true)));
        let next =
            agenda.computations.iter().filter(is_open).min_by_key(|computation| computation.needs_numbers)?;
        Some((next.clone(), now.clone()))
    }

    /// Runs only what `agenda` lacks next, so that nothing holds the engine for an answer nobody will see.
    pub fn work_on(&mut self, agenda: &Agenda, now: Option<&Situation>, session: &Session, cx: &mut Context) {
        let wanted = now.and_then(|now| self.next_request(agenda, now));
        // The beliefs on the graph come first, and there is one engine for both.
        let must_wait = |request: &AnalysisRequest| {
            request.0.needs_numbers && session.posteriors.stale && self.job.running() != Some(request)
        };
        let Some(request) = wanted.filter(|request| !must_wait(request) || self.job.is_cancelled()) else {
            return self.job.stop();
        };
        let solver = session.solver.clone();
        self.job.update(request, "Analysing", cx, move |(computation, situation), progress| {
            let answer = solver.ask(situation, progress, |engine| computation.run(engine))?;
            let marks = answer.marks(&situation.network, &situation.findings);
            Ok((answer, marks))
        });
    }

    pub fn stop(&mut self) {
        self.job.stop();
    }

    pub fn is_working(&self) -> bool {
        self.job.running().is_some()
    }

    pub fn is_cancelled(&self) -> bool {
        self.job.is_cancelled()
    }
}
