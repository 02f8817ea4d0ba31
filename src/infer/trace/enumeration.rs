//! Enumeration. A term is found from its position alone, so a sum of any length opens at once. A short sum is
//! added up; a long one is a question for the junction tree.

use super::{Cost, Formula, InitialFactor, Scaled, Totals};
use crate::infer::{Engine, InferError, Joints};
use crate::model::{Findings, NodeId};
use crate::progress::Progress;

/// One combination of the hidden nodes' states. Terms run like an odometer, the last node fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term(Vec<usize>);

impl Term {
    /// The state of a hidden or a fixed node.
    pub fn state(&self, node: NodeId) -> usize {
        self.0[node]
    }
}

impl Formula {
    pub fn term_count(&self) -> Scaled {
        self.size(self.hidden())
    }

    pub fn first_term(&self) -> Term {
        Term(self.network().ids().map(|node| self.fixed(node).unwrap_or(0)).collect())
    }

    pub fn last_term(&self) -> Term {
        let mut term = self.first_term();
        self.hidden().iter().for_each(|&node| term.0[node] = self.states(node) - 1);
        term
    }

    pub fn term_after(&self, term: &Term) -> Option<Term> {
        let turning = self.hidden().iter().rposition(|&node| term.0[node] + 1 < self.states(node))?;
        let mut next = term.clone();
        next.0[self.hidden()[turning]] += 1;
        self.hidden()[turning + 1..].iter().for_each(|&node| next.0[node] = 0);
        Some(next)
    }

    pub fn term_before(&self, term: &Term) -> Option<Term> {
        let turning = self.hidden().iter().rposition(|&node| term.0[node] > 0)?;
        let mut previous = term.clone();
        previous.0[self.hidden()[turning]] -= 1;
        self.hidden()[turning + 1..].iter().for_each(|&node| previous.0[node] = self.states(node) - 1);
        Some(previous)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + Clone {
        std::iter::successors(Some(self.first_term()), |term| self.term_after(term))
    }

    /// The position of `term`, counting from 1.
    pub fn term_number(&self, term: &Term) -> Scaled {
        let shift = |before: Scaled, &node: &NodeId| before * self.states(node).into() + term.0[node].into();
        self.hidden().iter().fold(Scaled::ZERO, shift) + Scaled::one()
    }

    /// The cells of `factor` that `term` uses: one for each column if it depends on the query, else one.
    pub fn cells_used(&self, factor: InitialFactor, term: &Term) -> impl ExactSizeIterator<Item = usize> {
        let varies = self.scope(factor).any(|node| Some(node) == self.query());
        (0..if varies { self.columns() } else { 1 }).map(move |column| {
            let state = |node| if Some(node) == self.query() { column } else { term.0[node] };
            self.cell(self.scope(factor), state)
        })
    }

    /// For each column, the product of the first `count` factors of `term`.
    pub fn partial_product(&self, term: &Term, count: usize) -> Vec<Scaled> {
        let (mut products, mut common) = (vec![Scaled::one(); self.columns()], Scaled::one());
        for &factor in &self.initial_factors()[..count] {
            let entries = self.cells_used(factor, term).map(|cell| self.entry(factor, cell));
            if entries.len() == 1 {
                common = entries.fold(common, |product, entry| product * entry);
            } else {
                products.iter_mut().zip(entries).for_each(|(product, entry)| *product = *product * entry);
            }
        }
        products.into_iter().map(|product| product * common).collect()
    }

    /// The value of `term` in each column.
    pub fn product(&self, term: &Term) -> Vec<Scaled> {
        self.partial_product(term, self.initial_factors().len())
    }

    /// `sums` with the value of `term` added to each column.
    pub fn plus_term(&self, sums: &[Scaled], term: &Term) -> Vec<Scaled> {
        sums.iter().zip(self.product(term)).map(|(&sum, product)| sum + product).collect()
    }

    /// Enumeration in effect multiplies out one factor over the query and every hidden node.
    pub fn enumeration_cost(&self) -> Cost {
        let largest = self.term_count() * self.columns().into();
        Cost { multiplications: largest * self.initial_factors().len().saturating_sub(1).into(), largest }
    }

    /// Whether [`Self::totals`] adds every term, and has no need of the junction tree.
    pub fn is_short(&self) -> bool {
        self.can_add(self.term_count())
    }

    fn can_add(&self, terms: Scaled) -> bool {
        terms * (self.initial_factors().len() * self.columns() + self.network().nodes().len()).into()
            <= MOST_ADDED.into()
            || terms <= Scaled::one()
    }

    fn add_up(&self, terms: impl Iterator<Item = Term>) -> Vec<Scaled> {
        terms.fold(vec![Scaled::ZERO; self.columns()], |sums, term| self.plus_term(&sums, &term))
    }

    /// The query's chances under the interventions alone, if they take no more than `most` terms.
    pub fn prior(&self, most: usize) -> Option<Vec<Scaled>> {
        let forced = self.findings().map_nodes(|node| self.findings().is_forced(node).then_some(node));
        let prior = Self::new(self.network().clone(), forced, self.query(), &[]);
        (prior.term_count() <= most.into()).then(|| prior.add_up(prior.terms()))
    }

    /// The sum of all the terms.
    pub fn totals(&self, engine: &mut Engine, progress: &Progress) -> Result<Totals, InferError> {
        engine.check_zero_rows(self.findings(), &self.free(), progress)?;
        let added = self.is_short().then(|| Totals(self.add_up(self.terms())));
        // It takes the engine to say which findings conflict.
        if let Some(totals) = added.filter(|totals| !totals.evidence().is_zero()) {
            return Ok(totals);
        }
        joint(self.findings(), self.query().as_slice(), engine, progress).map(Totals)
    }

    /// The sum of the terms that come before `term`.
    pub fn sum_before(
        &self,
        term: &Term,
        engine: &mut Engine,
        progress: &Progress,
    ) -> Result<Vec<Scaled>, InferError> {
        if self.can_add(self.term_number(term)) {
            return Ok(self.add_up(self.terms().take_while(|earlier| earlier != term)));
        }
        self.sum_from_engine(term, engine, progress)
    }

    pub(super) fn sum_from_engine(
        &self,
        term: &Term,
        engine: &mut Engine,
        progress: &Progress,
    ) -> Result<Vec<Scaled>, InferError> {
        // Stepping back from the result is the usual jump, and one propagation answers it.
        if self.term_after(term).is_none() {
            let sums = self.totals(engine, progress)?.0.into_iter().zip(self.product(term));
            if let Some(before) = sums.map(|(total, last)| total.less_small_part(last)).collect() {
                return Ok(before);
            }
        }
        self.sum_in_blocks(term, engine, progress)
    }

    /// The terms that agree with `term` up to some hidden node, and have an earlier state there, make one
    /// block, whose sum is a joint probability.
    fn sum_in_blocks(
        &self,
        term: &Term,
        engine: &mut Engine,
        progress: &Progress,
    ) -> Result<Vec<Scaled>, InferError> {
        let (mut sums, mut agreed) = (vec![Scaled::ZERO; self.columns()], self.findings().clone());
        for &node in self.hidden() {
            // No term has an earlier state than the first, so there is no block to ask about.
            if term.state(node) == 0 {
                agreed.observe(node, 0);
                continue;
            }
            let joint = match joint(&agreed, &[&[node], self.query().as_slice()].concat(), engine, progress) {
                Err(InferError::Impossible { .. }) => break,
                joint => joint?,
            };
            let mut rows = joint.chunks(self.columns());
            for block in rows.by_ref().take(term.state(node)) {
                sums.iter_mut().zip(block).for_each(|(sum, &part)| *sum = *sum + part);
            }
            let mut still_to_come = rows.next().into_iter().flatten().zip(&sums);
            if still_to_come.all(|(&rest, &sum)| rest <= sum * Scaled::new(NEGLIGIBLE)) {
                break;
            }
            agreed.observe(node, term.state(node));
        }
        Ok(sums)
    }

    /// The term that holds the largest product in any column.
    pub fn largest_term(&self, engine: &mut Engine, progress: &Progress) -> Result<Term, InferError> {
        let mut term = self.first_term();
        let likeliest = engine.most_probable(self.findings(), &self.free(), progress)?.states;
        for (node, state) in likeliest.into_iter().filter(|(node, _)| Some(*node) != self.query()) {
            term.0[node] = state;
        }
        Ok(term)
    }
}

/// The most look-ups that are spent on adding terms one by one.
const MOST_ADDED: usize = 200_000;
/// A share of a sum that no digit shown can depend on.
const NEGLIGIBLE: f64 = 1e-15;

/// P(`nodes`, findings) for each combination of their states, however small.
fn joint(
    findings: &Findings,
    nodes: &[NodeId],
    engine: &mut Engine,
    progress: &Progress,
) -> Result<Vec<Scaled>, InferError> {
    let Joints { log_evidence, tables } = engine.joint(findings, nodes, progress)?;
    let weigh = |(row, &posterior): (usize, &f64)| {
        if !posterior.is_subnormal() {
            return Ok(Scaled::from_ln(log_evidence) * Scaled::new(posterior));
        }
        // The posterior has lost its digits, so the combination is asked about by itself.
        let states = nodes.iter().zip(engine.network().combinations(nodes).states(row));
        let mut findings = findings.clone();
        states.for_each(|(&node, state)| findings.observe(node, state));
        engine.log_probability(&findings, progress).map(Scaled::from_ln)
    };
    tables[0].iter().enumerate().map(weigh).collect()
}
