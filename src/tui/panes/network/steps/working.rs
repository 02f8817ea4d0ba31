//! All that is known of one question's working, and the jobs that find out the rest.

use std::sync::Arc;

use itertools::Itertools;

use super::position::{Factors, Move, Terms};
use crate::analysis::practice::Question;
use crate::analysis::working::Notation;

use crate::infer::InferError;
use crate::infer::trace::{Cells, EliminationError, EliminationPlan, Formula, Scaled, Term, Totals};
use crate::model::{Network, NetworkNode, NodeId};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::Session;
use crate::tui::panes::network::situation::{Situation, Solver};

/// Nobody steps through a sum of more terms than this.
const MOST_STEPPED: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Enumeration,
    Elimination,
}

impl Method {
    pub fn other(self) -> Self {
        if self == Self::Enumeration { Self::Elimination } else { Self::Enumeration }
    }
}

#[derive(Clone, PartialEq)]
enum TraceRequest {
    Totals,
    SumBefore(Term),
    LargestTerm,
    /// With these nodes first.
    EliminationPlan(Vec<NodeId>),
    Cells,
}

enum TraceReply {
    Totals(Result<Totals, InferError>),
    SumBefore(Option<Vec<Scaled>>),
    LargestTerm(Result<Term, InferError>),
    EliminationPlan(Result<EliminationPlan, EliminationError>),
    Cells(Result<Cells, EliminationError>),
}

/// A situation, and the query in it.
pub type Asked = (Situation, Option<NodeId>);

pub struct Working {
    pub method: Method,
    pub notation: Notation,
    pub totals: Option<Result<Totals, InferError>>,
    pub terms: Terms,
    pub factors: Factors,
    /// Whether it goes by elimination because the sum is too long, until the user chooses a method.
    pub avoids_long_sum: bool,
    situation: Situation,
    job: Derived<TraceRequest, TraceReply>,
}

/// With every node known there is nothing to ask but the probability of that event.
pub fn query(session: &Session) -> Option<NodeId> {
    let Situation { network, findings, .. } = session.structure()?;
    let is_unknown = |node| network.node(node).is_chance() && !findings.is_settled(node);
    session.query_id().filter(|&node| !network.node(node).is_chance() || network.ids().any(is_unknown))
}

impl Working {
    /// `network` is that of `situation`, with any plan built in.
    pub fn new(network: Arc<Network>, (situation, query): Asked, preferred: Method, digits: usize) -> Self {
        let formula = Arc::new(Formula::new(network, situation.findings.clone(), query, &[]));
        let mut working = Self {
            method: preferred,
            avoids_long_sum: formula.term_count() > MOST_STEPPED.into(),
            terms: Terms::new(formula.clone()),
            notation: Notation::new(formula, digits),
            totals: None,
            factors: Factors::default(),
            situation,
            job: Derived::default(),
        };
        working.prefer(preferred);
        working
    }

    /// Goes by `method`, unless only elimination will do.
    pub fn prefer(&mut self, method: Method) {
        self.method = if self.avoids_long_sum || !self.has_numbers() { Method::Elimination } else { method };
    }

    /// The textbook's notation with details on, and else words.
    pub fn shown_notation(&self, cx: &Context) -> Notation {
        if cx.details { self.notation.clone() } else { self.notation.spelled_out() }
    }

    pub fn formula(&self) -> &Arc<Formula> {
        self.notation.formula()
    }

    /// Without numbers there is only the plan of an elimination.
    pub fn has_numbers(&self) -> bool {
        self.formula().network().has_numbers()
    }

    /// As [`Factors::reorder`]. A node that was left out joins the sum if it is chosen, as with `--order`.
    pub fn reorder(&mut self, done: &[NodeId], next: Option<NodeId>, digits: usize) {
        self.factors.reorder(done, next);
        let old = self.formula();
        let formula =
            Formula::new(old.network().clone(), old.findings().clone(), old.query(), &self.factors.first);
        if formula.hidden() != old.hidden() {
            let formula = Arc::new(formula);
            (self.terms, self.notation) = (Terms::new(formula.clone()), Notation::new(formula, digits));
        }
    }

    pub fn answers(&self, situation: &Situation, query: Option<NodeId>) -> bool {
        self.situation == *situation && self.formula().query() == query
    }

    pub fn has_no_answer(&self) -> bool {
        matches!(self.totals, Some(Err(InferError::Impossible { .. } | InferError::ZeroRow(_))))
    }

    /// An elimination has no steps until its plan is here.
    pub fn can_move(&self) -> bool {
        self.method == Method::Enumeration || self.factors.plan.is_some()
    }

    /// Whether the numbers of the last step are here.
    pub fn knows_result(&self) -> bool {
        self.totals.is_some() && self.method == Method::Enumeration || self.factors.cells.is_some()
    }

    pub fn go(&mut self, motion: Move) {
        match self.method {
            Method::Enumeration => self.terms.go(motion),
            Method::Elimination => self.factors.go(motion),
        }
    }

    pub fn is_at_start(&self) -> bool {
        match self.method {
            Method::Enumeration => self.terms.place().is_none() && !self.terms.is_finished(),
            Method::Elimination => self.factors.plan().is_some() && self.factors.step().is_none(),
        }
    }

    pub fn is_finished(&self) -> bool {
        match self.method {
            _ if self.has_no_answer() => true,
            Method::Enumeration => self.terms.is_finished(),
            Method::Elimination => self.factors.is_finished(),
        }
    }

    /// Whether a table is missing, or all are still even, as a typed structure leaves them.
    fn is_structure_alone(&self) -> bool {
        let is_even = |node: &NetworkNode| !node.is_wide() && node.written().iter().all_equal();
        !self.has_numbers() || self.formula().network().nodes().iter().all(is_even)
    }

    /// What practice asks before it shows this step, with `room` across and down for what is given.
    pub fn questions(&self, room: (usize, usize)) -> Vec<Question> {
        let (notation, totals) =
            (self.notation.spelled_out(), self.totals.as_ref().and_then(|totals| totals.as_ref().ok()));
        let questions = match (self.method, self.terms.place()) {
            _ if self.has_no_answer() => None,
            (Method::Enumeration, Some((term, done, _))) => {
                Some(notation.term_questions(term, done, totals, room.0))
            }
            (Method::Enumeration, None) => {
                totals.filter(|_| self.terms.is_finished()).map(|totals| notation.result_questions(totals))
            }
            (Method::Elimination, _) if self.is_structure_alone() => self
                .factors
                .plan()
                .zip(self.factors.step())
                .map(|(plan, id)| vec![notation.size_question(plan, id)]),
            (Method::Elimination, _) => self
                .factors
                .cells()
                .zip(self.factors.step())
                .map(|(cells, id)| notation.factor_questions(cells, id, room)),
        };
        questions.unwrap_or_default()
    }

    fn request(&self) -> Option<TraceRequest> {
        match (self.method, &self.totals, &self.factors.plan, &self.factors.cells) {
            (Method::Enumeration, None, ..) => Some(TraceRequest::Totals),
            (Method::Enumeration, ..) if self.has_no_answer() => None,
            (Method::Enumeration, ..) if self.terms.seeks_largest => Some(TraceRequest::LargestTerm),
            (Method::Enumeration, ..) => self.terms.lacks_sum_before().cloned().map(TraceRequest::SumBefore),
            (Method::Elimination, _, None, _) => {
                Some(TraceRequest::EliminationPlan(self.factors.first.clone()))
            }
            (Method::Elimination, _, Some(Ok(_)), None) => Some(TraceRequest::Cells),
            _ if !self.has_numbers() => None,
            // The engine can still give the answer, or say why there is none.
            (Method::Elimination, None, _, None | Some(Err(_))) => Some(TraceRequest::Totals),
            (Method::Elimination, ..) => None,
        }
    }

    /// Takes in what a job has found, and starts one for whatever the view still lacks.
    pub fn sync(&mut self, solver: &Solver, cx: &mut Context) {
        let was_cancelled = self.is_cancelled();
        if let Some((request, reply)) = self.job.take(cx)
            && Some(request) == self.request()
        {
            self.receive(reply, cx);
        }
        if self.is_cancelled() && !was_cancelled {
            (self.terms.seeks_largest, self.factors.wants_choice) = (false, false);
        }
        if self.factors.plan().is_some() && std::mem::take(&mut self.factors.wants_choice) {
            cx.run("steps.order");
        }
        let Some(request) = self.request() else { return self.stop() };
        let (formula, plan, solver) = (self.formula().clone(), self.factors.plan().cloned(), solver.clone());
        self.job.update(request, "Working it out", cx, move |request, progress| {
            let network = formula.network();
            match request {
                TraceRequest::Totals => {
                    TraceReply::Totals(solver.with(network, |engine| formula.totals(engine, progress)))
                }
                TraceRequest::SumBefore(term) => TraceReply::SumBefore(
                    solver.with(network, |engine| formula.sum_before(term, engine, progress)).ok(),
                ),
                TraceRequest::LargestTerm => TraceReply::LargestTerm(
                    solver.with(network, |engine| formula.largest_term(engine, progress)),
                ),
                TraceRequest::EliminationPlan(first) => {
                    TraceReply::EliminationPlan(EliminationPlan::new(formula.clone(), first, progress))
                }
                TraceRequest::Cells => {
                    let plan = plan.expect("cells are needed only of a plan");
                    TraceReply::Cells(Cells::new(plan, solver.memory_limit, progress))
                }
            }
        });
    }

    fn receive(&mut self, reply: TraceReply, cx: &mut Context) {
        match reply {
            TraceReply::Totals(totals) => self.totals = Some(totals),
            TraceReply::SumBefore(sums) => self.terms.receive_sum_before(sums),
            TraceReply::LargestTerm(term) => {
                self.terms.seeks_largest = false;
                term.map_or_else(|error| cx.fail(error), |term| self.terms.jump_to(term));
            }
            TraceReply::EliminationPlan(plan) => {
                self.factors.receive_plan(plan).unwrap_or_else(|refused| cx.fail(refused))
            }
            TraceReply::Cells(cells) => self.factors.cells = Some(cells),
        }
    }

    pub fn stop(&mut self) {
        self.job.stop();
    }

    /// A cancelled job is not started again until the user asks.
    pub fn is_cancelled(&self) -> bool {
        self.job.is_cancelled()
    }
}
