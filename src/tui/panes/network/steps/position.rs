//! Where the user stands in a working, and the moves through it.

use std::sync::Arc;

use crate::infer::trace::{
    Cells, EliminationError, EliminationPlan, FactorCell, FactorId, Formula, InitialFactor, Operation,
    Scaled, Term,
};
use crate::model::NodeId;

/// A group is a whole term, or the elimination of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Start,
    PreviousGroup,
    Previous,
    Next,
    NextGroup,
    Result,
}

impl Move {
    /// Where it leads from `at`, among the steps from 0 to `last`.
    pub fn from(self, at: usize, last: usize, ends_group: impl Fn(usize) -> bool) -> usize {
        match self {
            Self::Start => 0,
            Self::PreviousGroup => (1..at).rfind(|&step| ends_group(step)).unwrap_or(0),
            Self::Previous => at.saturating_sub(1),
            Self::Next => last.min(at + 1),
            Self::NextGroup => (at + 1..last).find(|&step| ends_group(step)).unwrap_or(last),
            Self::Result => last,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    /// This many factors of the term are multiplied in.
    Factors(usize),
    Result,
}

/// Where the user stands in an enumeration.
pub struct Terms {
    formula: Arc<Formula>,
    term: Term,
    stage: Stage,
    /// The sum before each term since the last jump, the current one last, or `None` where the engine
    /// refused. Going back takes one off, because subtracting a term would lose the small ones before it.
    sums_before: Vec<Option<Vec<Scaled>>>,
    pub seeks_largest: bool,
}

impl Terms {
    pub fn new(formula: Arc<Formula>) -> Self {
        let sums_before = vec![Some(vec![Scaled::ZERO; formula.columns()])];
        Self { term: formula.first_term(), formula, stage: Stage::Start, sums_before, seeks_largest: false }
    }

    /// The term, how many of its factors are multiplied in, and the last of those. `None` at either end.
    pub fn place(&self) -> Option<(&Term, usize, InitialFactor)> {
        let Stage::Factors(done) = self.stage else { return None };
        Some((&self.term, done, self.formula.initial_factors()[done - 1]))
    }

    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Result
    }

    pub fn sum_before(&self) -> Option<&[Scaled]> {
        self.sums_before.last()?.as_deref()
    }

    pub fn lacks_sum_before(&self) -> Option<&Term> {
        self.place().map(|(term, ..)| term).filter(|_| self.sums_before.is_empty())
    }

    pub fn receive_sum_before(&mut self, sums: Option<Vec<Scaled>>) {
        self.sums_before = vec![sums];
    }

    pub fn go(&mut self, motion: Move) {
        let all = self.formula.initial_factors().len();
        self.seeks_largest = false;
        match (motion, self.stage) {
            (Move::Start, _) => *self = Self::new(self.formula.clone()),
            (Move::Result, _) => {
                self.jump_to(self.formula.last_term());
                self.stage = Stage::Result;
            }
            (Move::Next | Move::NextGroup, Stage::Start) if all == 0 => self.stage = Stage::Result,
            (Move::Next, Stage::Start) => self.stage = Stage::Factors(1),
            (Move::Next, Stage::Factors(done)) if done < all => self.stage = Stage::Factors(done + 1),
            (Move::Next, Stage::Factors(_)) => self.advance(1),
            (Move::NextGroup, Stage::Factors(done)) if done == all => self.advance(all),
            (Move::Previous, Stage::Factors(done @ 2..)) => self.stage = Stage::Factors(done - 1),
            (Move::Previous | Move::PreviousGroup, Stage::Factors(_)) => self.retreat(),
            (Move::NextGroup, Stage::Start | Stage::Factors(_))
            | (Move::Previous | Move::PreviousGroup, Stage::Result) => self.stage = self.whole_term(),
            (Move::Next | Move::NextGroup, Stage::Result)
            | (Move::Previous | Move::PreviousGroup, Stage::Start) => {}
        }
    }

    pub fn jump_to(&mut self, term: Term) {
        if term != self.term {
            self.sums_before.clear();
        }
        (self.term, self.stage) = (term, self.whole_term());
    }

    fn whole_term(&self) -> Stage {
        match self.formula.initial_factors().len() {
            0 => Stage::Start,
            all => Stage::Factors(all),
        }
    }

    fn advance(&mut self, done: usize) {
        let Some(next) = self.formula.term_after(&self.term) else { return self.stage = Stage::Result };
        if let Some(before) = self.sums_before.last() {
            self.sums_before.push(before.as_ref().map(|sums| self.formula.plus_term(sums, &self.term)));
        }
        (self.term, self.stage) = (next, Stage::Factors(done));
    }

    fn retreat(&mut self) {
        let Some(previous) = self.formula.term_before(&self.term) else { return self.go(Move::Start) };
        self.sums_before.pop();
        (self.term, self.stage) = (previous, self.whole_term());
    }
}

/// Where the user stands in a variable elimination: the step, the cell and the order chosen so far.
#[derive(Default)]
pub struct Factors {
    /// The start of the order, as the user chose it.
    pub first: Vec<NodeId>,
    pub plan: Option<Result<Arc<EliminationPlan>, EliminationError>>,
    pub cells: Option<Result<Cells, EliminationError>>,
    /// Whether to offer the choice of the next node as soon as there is a plan.
    pub wants_choice: bool,
    /// How many steps are taken.
    taken: usize,
    /// Once the plan comes, go to the start of the elimination that follows this many others.
    resume_after: Option<usize>,
    /// The selected row of the step's own factor.
    row: usize,
    /// The cells that the user has traced back from there, the one on show last.
    trail: Vec<FactorCell>,
}

impl Factors {
    pub fn plan(&self) -> Option<&Arc<EliminationPlan>> {
        self.plan.as_ref()?.as_ref().ok()
    }

    pub fn cells(&self) -> Option<&Cells> {
        self.cells.as_ref()?.as_ref().ok()
    }

    /// The factor that the current step makes. `None` at the start.
    pub fn step(&self) -> Option<FactorId> {
        self.plan()?.steps().take(self.taken).next_back()
    }

    /// The selected cell of the factor on show.
    pub fn cursor(&self) -> Option<FactorCell> {
        self.trail.last().copied().or_else(|| Some(FactorCell { factor: self.step()?, row: self.row }))
    }

    pub fn is_tracing(&self) -> bool {
        !self.trail.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.iter().all(|plan| self.taken >= plan.steps().len()))
    }

    pub fn go(&mut self, motion: Move) {
        let Some(steps) = self.plan().map(|plan| &plan.factors()[plan.steps()]) else { return };
        // A group ends once the restricting is done, or a node is gone.
        let ends_group = |taken: usize| match steps[taken - 1].operation {
            Operation::Restrict => steps[taken].operation != Operation::Restrict,
            operation => matches!(operation, Operation::SumOut(_)),
        };
        (self.taken, self.row, self.trail) =
            (motion.from(self.taken, steps.len(), ends_group), 0, Vec::new());
    }

    /// The nodes that the steps so far have summed out.
    pub fn eliminated(&self) -> &[NodeId] {
        let Some(plan) = self.plan() else { return &[] };
        let taken = plan.factors()[plan.steps()].iter().take(self.taken);
        &plan.order()[..taken.filter(|step| matches!(step.operation, Operation::SumOut(_))).count()]
    }

    /// How many nodes of the order are settled: those summed out, and the one under way if the user chose it.
    pub fn settled(&self) -> usize {
        let eliminated = self.eliminated().len();
        let start = self.plan().and_then(|plan| plan.elimination_starts().nth(eliminated));
        let is_under_way = start.zip(self.step()).is_some_and(|(start, step)| step >= start);
        eliminated + usize::from(is_under_way && eliminated < self.first.len())
    }

    /// Keeps the nodes of `done`, and goes on with `next` or else with whatever is best.
    pub fn reorder(&mut self, done: &[NodeId], next: Option<NodeId>) {
        let first = [done, next.as_slice()].concat();
        *self = Self { first, resume_after: Some(done.len()), ..Self::default() };
    }

    /// Fails if the user's last choice was refused, and then forgets that choice.
    pub fn receive_plan(
        &mut self,
        plan: Result<EliminationPlan, EliminationError>,
    ) -> Result<(), EliminationError> {
        match plan {
            Err(refusal) if self.first.pop().is_some() => return Err(refusal),
            plan => self.plan = Some(plan.map(Arc::new)),
        }
        let resumed = self.resume_after.take().zip(self.plan());
        let start = resumed
            .and_then(|(done, plan)| Some(plan.elimination_starts().nth(done)? + 1 - plan.steps().start));
        self.taken = start.unwrap_or(self.taken);
        Ok(())
    }

    pub fn move_cursor(&mut self, by: isize) {
        let Some((cells, cursor)) = self.cells().zip(self.cursor()) else { return };
        let moved = cursor.row.saturating_add_signed(by).min(cells.rows(cursor.factor) - 1);
        *self.trail.last_mut().map_or(&mut self.row, |cell| &mut cell.row) = moved;
    }

    pub fn trace(&mut self, source: FactorCell) {
        self.trail.push(source);
    }

    pub fn untrace(&mut self) {
        self.trail.pop();
    }
}
