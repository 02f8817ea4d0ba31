//! Variable elimination. The plan says which factor each step makes, from which, and at what cost; the cells are
//! its numbers, each with those that it came from.

use std::sync::Arc;

use itertools::Itertools;

use super::{Cost, Formula, InitialFactor, Scaled, Totals};
use crate::infer::factor::{Odometer, StridedAxis, strided_axes};
use crate::infer::junction_tree::elimination_order;
use crate::infer::{ZeroRowError, check_zero_rows};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};
use crate::text::names::quoted;
use crate::text::number::{bytes, grouped};

/// The most cells in all the factors of one elimination together.
pub const MAX_CELLS: usize = 1 << 27;
/// The most nodes in one factor of a plan.
pub const MAX_FACTOR_NODES: usize = 256;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EliminationError {
    #[error("{} cannot be eliminated: {reason}", quoted(.node))]
    NotHidden { node: String, reason: &'static str },
    #[error(
        "eliminating {} makes a factor over {nodes} nodes, and the limit is {MAX_FACTOR_NODES}",
        quoted(.node)
    )]
    TooWide { node: String, nodes: usize },
    #[error(
        "the factors of this order have {} cells, the largest {}, and the limit is {} in all",
        .cells.to_grouped(), .largest.to_grouped(), grouped(MAX_CELLS as u64)
    )]
    TooLarge { cells: Scaled, largest: Scaled },
    /// In bytes.
    #[error("the factors need {} of memory, and the limit is {}", bytes(*.needed), bytes(*.limit as f64))]
    Memory { needed: f64, limit: u64 },
    #[error("a table is missing")]
    NoNumbers,
    #[error("the evidence is impossible")]
    Impossible,
    #[error(transparent)]
    ZeroRow(#[from] ZeroRowError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A position in [`EliminationPlan::factors`].
pub type FactorId = usize;

/// How a factor was made from its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Given(InitialFactor),
    Restrict,
    /// Gathers the factors that mention a node or, at the end, all that are left.
    Multiply(Option<NodeId>),
    SumOut(NodeId),
    Normalise,
}

#[derive(Clone, Debug)]
pub struct TracedFactor {
    /// Slowest first.
    pub scope: Vec<NodeId>,
    pub size: Scaled,
    pub operation: Operation,
    pub inputs: Vec<FactorId>,
    /// The factor that this one goes into.
    used_in: Option<FactorId>,
}

/// The given factors, and then one for each step.
#[derive(Debug)]
pub struct EliminationPlan {
    formula: Arc<Formula>,
    factors: Vec<TracedFactor>,
    /// For each node, the factors that it is in.
    mentions: Vec<Vec<FactorId>>,
    order: Vec<NodeId>,
    cost: Cost,
}

impl EliminationPlan {
    /// Eliminates the nodes of `first` in that order, and the other hidden nodes by weighted min-fill.
    pub fn new(
        formula: Arc<Formula>,
        first: &[NodeId],
        progress: &Progress,
    ) -> Result<Self, EliminationError> {
        let mentions = vec![Vec::new(); formula.network().nodes().len()];
        let cost = Cost { multiplications: Scaled::ZERO, largest: Scaled::ZERO };
        let mut plan =
            Self { formula: formula.clone(), factors: Vec::new(), mentions, order: Vec::new(), cost };
        for &initial in formula.initial_factors() {
            plan.add(Operation::Given(initial), formula.scope(initial).collect(), Vec::new());
        }
        for (given, &initial) in formula.initial_factors().iter().enumerate() {
            let free = formula.scope(initial).filter(|&node| formula.fixed(node).is_none()).collect_vec();
            if free != plan.factors[given].scope {
                plan.add(Operation::Restrict, free, vec![given]);
            }
        }
        first.iter().try_for_each(|&node| plan.eliminate(node, progress))?;
        plan.min_fill_order().into_iter().try_for_each(|node| plan.eliminate(node, progress))?;
        let (left, scope) = (plan.in_play(plan.factors.len()).collect_vec(), Vec::from_iter(formula.query()));
        if left.len() > 1 {
            plan.add(Operation::Multiply(None), scope.clone(), left);
        }
        if !scope.is_empty() {
            plan.add(Operation::Normalise, scope, vec![plan.factors.len() - 1]);
        }
        Ok(plan)
    }

    /// For the hidden nodes that are still there.
    fn min_fill_order(&self) -> Vec<NodeId> {
        let states = self.formula.network().nodes().iter().map(|node| node.states.len()).collect_vec();
        let scopes = self.in_play(self.factors.len()).map(|id| &self.factors[id].scope).collect_vec();
        let left =
            scopes.iter().copied().flatten().copied().filter(|&node| Some(node) != self.formula.query());
        elimination_order(&states, &scopes, &left.sorted_unstable().dedup().collect_vec())
    }

    fn eliminate(&mut self, node: NodeId, progress: &Progress) -> Result<(), EliminationError> {
        progress.check()?;
        let name = || self.formula.network().node(node).name.clone();
        let (inputs, mut scope) = self.gather(node, self.factors.len());
        if let Some(reason) = self.why_not_hidden(node, inputs.is_empty()) {
            return Err(EliminationError::NotHidden { node: name(), reason });
        } else if scope.len() > MAX_FACTOR_NODES {
            return Err(EliminationError::TooWide { node: name(), nodes: scope.len() });
        }
        let from = match inputs[..] {
            [only] => only,
            _ => self.add(Operation::Multiply(Some(node)), scope.clone(), inputs),
        };
        scope.pop();
        self.add(Operation::SumOut(node), scope, vec![from]);
        self.order.push(node);
        Ok(())
    }

    fn why_not_hidden(&self, node: NodeId, is_absent: bool) -> Option<&'static str> {
        match self.formula.fixed(node) {
            Some(_) => Some("a finding fixes its state"),
            None if Some(node) == self.formula.query() => Some("it is the query"),
            None if self.mentions[node].is_empty() => Some("it is left out of the sum"),
            None => is_absent.then_some("it comes twice in the order"),
        }
    }

    /// The factors with `node` that are in play before `step`, and the scope of their product. It has
    /// `node` last, so that the cells which are then added lie side by side.
    fn gather(&self, node: NodeId, step: FactorId) -> (Vec<FactorId>, Vec<NodeId>) {
        let inputs =
            self.mentions[node].iter().copied().filter(|&id| self.is_in_play(id, step)).collect_vec();
        let others = inputs.iter().flat_map(|&id| &self.factors[id].scope).filter(|&&other| other != node);
        let scope = others.copied().sorted_unstable().dedup().chain([node]).collect();
        (inputs, scope)
    }

    fn add(&mut self, operation: Operation, scope: Vec<NodeId>, inputs: Vec<FactorId>) -> FactorId {
        let (id, size) = (self.factors.len(), self.formula.size(&scope));
        if !inputs.is_empty() {
            self.cost.multiplications = self.cost.multiplications + size * (inputs.len() - 1).into();
            self.cost.largest = self.cost.largest.max(size);
        }
        inputs.iter().for_each(|&input| self.factors[input].used_in = Some(id));
        scope.iter().for_each(|&node| self.mentions[node].push(id));
        self.factors.push(TracedFactor { scope, size, operation, inputs, used_in: None });
        id
    }

    fn is_in_play(&self, id: FactorId, step: FactorId) -> bool {
        id < step && self.factors[id].used_in.is_none_or(|user| user >= step)
    }

    /// The factors that are made but not yet used, just before `step`.
    pub fn in_play(&self, step: FactorId) -> impl Iterator<Item = FactorId> {
        (0..step).filter(move |&id| self.is_in_play(id, step))
    }

    pub fn formula(&self) -> &Arc<Formula> {
        &self.formula
    }

    pub fn factors(&self) -> &[TracedFactor] {
        &self.factors
    }

    /// The factors that the steps make, in order.
    pub fn steps(&self) -> std::ops::Range<FactorId> {
        self.formula.initial_factors().len()..self.factors.len()
    }

    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The step that begins each elimination, in [`Self::order`].
    pub fn elimination_starts(&self) -> impl Iterator<Item = FactorId> {
        self.steps().filter_map(|id| {
            let Operation::SumOut(node) = self.factors[id].operation else { return None };
            let from = self.factors[id].inputs[0];
            Some(if self.factors[from].operation == Operation::Multiply(Some(node)) { from } else { id })
        })
    }

    /// Each node that could be eliminated after the first `done`, with the cells of the product it needs.
    pub fn choices(&self, done: usize) -> Vec<(NodeId, Scaled)> {
        let Some(step) = self.elimination_starts().nth(done) else { return Vec::new() };
        self.order[done..].iter().map(|&node| (node, self.formula.size(&self.gather(node, step).1))).collect()
    }
}

/// Cells between two looks at [`Progress`].
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactorCell {
    pub factor: FactorId,
    /// In [`crate::model::Rows`] order over the factor's scope.
    pub row: usize,
}

#[derive(Debug)]
pub struct Cells {
    plan: Arc<EliminationPlan>,
    /// Empty for the given factors and for products, which are the largest and are quick to work out again.
    kept: Vec<Vec<Scaled>>,
}

fn is_kept(factor: &TracedFactor) -> bool {
    !matches!(factor.operation, Operation::Given(_) | Operation::Multiply(Some(_)))
}

impl Cells {
    /// `memory_limit` is in bytes.
    pub fn new(
        plan: Arc<EliminationPlan>,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, EliminationError> {
        let steps = &plan.factors[plan.steps()];
        let (total, largest): (Scaled, _) = (steps.iter().map(|factor| factor.size).sum(), plan.cost.largest);
        let kept: Scaled = steps.iter().filter(|factor| is_kept(factor)).map(|factor| factor.size).sum();
        let needed = (kept + largest).to_f64() * size_of::<Scaled>() as f64;
        if !plan.formula.network().has_numbers() {
            return Err(EliminationError::NoNumbers);
        } else if total > MAX_CELLS.into() {
            return Err(EliminationError::TooLarge { cells: total, largest });
        } else if needed > memory_limit as f64 {
            return Err(EliminationError::Memory { needed, limit: memory_limit });
        }
        let formula = &plan.formula;
        check_zero_rows(formula.network(), formula.findings(), &formula.free(), memory_limit, progress)??;
        progress.begin((total + plan.cost.multiplications).to_f64() as u64);
        let mut cells = Self { kept: vec![Vec::new(); plan.factors.len()], plan: plan.clone() };
        for id in plan.steps() {
            cells.kept[id] = cells.compute(id, progress)?;
            for &input in plan.factors[id].inputs.iter().filter(|&&input| !is_kept(&plan.factors[input])) {
                cells.kept[input] = Vec::new();
            }
        }
        if cells.totals().evidence().is_zero() { Err(EliminationError::Impossible) } else { Ok(cells) }
    }

    fn compute(&self, id: FactorId, progress: &Progress) -> Result<Vec<Scaled>, Cancelled> {
        let TracedFactor { operation, inputs, scope, .. } = &self.plan.factors[id];
        if *operation == Operation::Normalise {
            return Ok(Totals(self.values(inputs[0]).collect()).posterior());
        }
        let mut values = vec![Scaled::one(); self.rows(id)];
        for &factor in inputs {
            let (stride, count) = self.summed_rows(id);
            let (start, axes) = (self.first_row(factor, |_| None), self.axes(scope, factor));
            let mut firsts = Odometer::new(&axes).map(|[offset]| start + offset);
            let kept = &self.kept[factor];
            let value_at =
                |row: usize| kept.get(row).copied().unwrap_or_else(|| self.value(FactorCell { factor, row }));
            for batch in values.chunks_mut(BATCH) {
                for (value, first) in batch.iter_mut().zip(&mut firsts) {
                    let later = (1..count).map(|state| value_at(first + state * stride));
                    *value = *value * later.fold(value_at(first), |sum, more| sum + more);
                }
                progress.advance(batch.len() as u64)?;
            }
        }
        Ok(values)
    }

    /// The axes of `nodes`, with their strides in `input`.
    fn axes(&self, nodes: &[NodeId], input: FactorId) -> Vec<StridedAxis<1>> {
        strided_axes(self.plan.formula.network(), nodes, [&self.plan.factors[input].scope])
    }

    /// The stride and the count of the input's rows that are added into one cell of `id`.
    fn summed_rows(&self, id: FactorId) -> (usize, usize) {
        let TracedFactor { operation: Operation::SumOut(node), inputs, .. } = &self.plan.factors[id] else {
            return (0, 1);
        };
        let StridedAxis { len, strides: [stride] } = self.axes(&[*node], inputs[0])[0];
        (stride, len)
    }

    /// The first row of `input` that agrees with the findings and with `state`.
    fn first_row(&self, input: FactorId, state: impl Fn(NodeId) -> Option<usize>) -> usize {
        let (formula, scope) = (&self.plan.formula, &self.plan.factors[input].scope);
        formula.cell(scope.iter().copied(), |node| state(node).or(formula.fixed(node)).unwrap_or(0))
    }

    pub fn plan(&self) -> &Arc<EliminationPlan> {
        &self.plan
    }

    pub fn rows(&self, factor: FactorId) -> usize {
        self.plan.factors[factor].size.to_f64() as usize
    }

    pub fn value(&self, cell: FactorCell) -> Scaled {
        match (self.kept[cell.factor].get(cell.row), self.plan.factors[cell.factor].operation) {
            (Some(&value), _) => value,
            (None, Operation::Given(initial)) => self.plan.formula.entry(initial, cell.row),
            (None, _) => self.sources(cell).into_iter().map(|source| self.value(source)).product(),
        }
    }

    pub fn values(&self, factor: FactorId) -> impl Iterator<Item = Scaled> + Clone {
        (0..self.rows(factor)).map(move |row| self.value(FactorCell { factor, row }))
    }

    /// The state of each node of the factor's scope in `cell`.
    pub fn states(&self, cell: FactorCell) -> Vec<(NodeId, usize)> {
        let scope = &self.plan.factors[cell.factor].scope;
        let states = self.plan.formula.network().combinations(scope).states(cell.row);
        scope.iter().copied().zip(states).collect()
    }

    /// The cells that were multiplied, added, copied or scaled to make `cell`.
    pub fn sources(&self, cell: FactorCell) -> Vec<FactorCell> {
        let (states, (stride, count)) = (self.states(cell), self.summed_rows(cell.factor));
        let state_of = |node| states.iter().find(|(other, _)| *other == node).map(|&(_, state)| state);
        let sources_in = |&factor: &FactorId| {
            let first = self.first_row(factor, state_of);
            (0..count).map(move |state| FactorCell { factor, row: first + state * stride })
        };
        self.plan.factors[cell.factor].inputs.iter().flat_map(sources_in).collect()
    }

    /// The last factor before any normalising. With no factors at all, the product is 1.
    pub fn totals(&self) -> Totals {
        let last = self.plan.factors.iter().rposition(|factor| factor.operation != Operation::Normalise);
        Totals(last.map_or(vec![Scaled::one()], |last| self.values(last).collect()))
    }
}
