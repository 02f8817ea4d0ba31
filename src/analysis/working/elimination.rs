//! Variable elimination in words: each step, its factor, the making of one cell, and the cost.

use super::notation::{MOST_FACTORS, MOST_PARTS, Notation, TooLong, check_length, counted, rest};
use crate::analysis::practice::Question;
use crate::infer::trace::{
    Cells, Cost, EliminationPlan, FactorCell, FactorId, InitialFactor, Operation, Scaled,
};
use crate::model::NodeId;
use crate::report::phrase::{Phrase, joined, number, symbols, words};
use crate::report::{Report, Table};
use crate::text::names::listed;

/// How many cells of each factor a solution lists, unless it is told otherwise.
pub const USUAL_CELLS: usize = 100;
/// The most numbers that one line of arithmetic spells out.
const MOST_OPERANDS: usize = 4;

impl Notation {
    /// Lists up to `limit` cells of each factor.
    pub fn elimination_solution(&self, cells: &Cells, limit: usize) -> Result<Report, TooLong> {
        let plan = cells.plan();
        let listed = |id| cells.rows(id).min(limit);
        check_length(plan.steps().map(|id| Scaled::from(listed(id))).sum())?;
        let mut report = self.titled("variable elimination");
        report.append(self.elimination_opening(plan, MOST_FACTORS));
        for id in plan.steps() {
            report.heading(self.step_title(plan, id));
            if plan.factors()[id].operation == Operation::Normalise {
                report.append(self.answer(&cells.totals(), usize::MAX));
                return Ok(report);
            }
            report.formula(self.equation(plan, id));
            report.split_table(self.factor_table(cells, id, 0..listed(id), true));
            report.append(rest(plan.factors()[id].size, limit, "cells"));
        }
        report.append(self.conclusion(&cells.totals(), usize::MAX));
        Ok(report)
    }

    /// The scope and the size of each factor, for a network that lacks tables.
    pub fn outline_solution(&self, plan: &EliminationPlan) -> Report {
        let mut report = self.titled("variable elimination");
        report.append(self.elimination_opening(plan, MOST_FACTORS));
        report.say(
            "A table is missing, so this gives the scopes and the sizes of the factors, and no numbers.",
        );
        let mut table = Table::labelled(["step"], ["cells"]);
        for id in plan.steps() {
            table.row([self.equation(plan, id), number(plan.factors()[id].size.to_grouped())]);
        }
        report.table(table);
        report
    }

    /// `It is over Burglary, Alarm, and has 4 cells.`
    pub fn extent(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        let factor = &plan.factors()[id];
        match &factor.scope[..] {
            [] => words("The result is over no node: it is one number."),
            scope => words(format!("The result is over {}, and has ", self.labels(scope)))
                .then(counted(factor.size, "cell"))
                .words("."),
        }
    }

    /// What practice asks of a step that has no numbers.
    pub fn size_question(&self, plan: &EliminationPlan, id: FactorId) -> Question {
        let (factor, mut given) = (&plan.factors()[id], Report::default());
        given.say(self.step_sentence(plan, id));
        for &input in factor.inputs.iter().take(MOST_OPERANDS) {
            let size = |&node: &NodeId| format!("{} ({})", self.label(node), self.node(node).states.len());
            let scope = listed(plan.factors()[input].scope.iter().map(size));
            given.say(self.factor_name(plan, input).words(format!(": {scope}")));
        }
        Question::new(
            format!("{}. How many cells has the result?", self.step_title(plan, id)),
            factor.size.to_f64(),
        )
        .given(given)
        .hint("Multiply the numbers of states, in brackets, of the nodes that the result is over.")
    }

    /// Each of the first `most` nodes that are summed out, with the size of the product and the scope that remains.
    pub fn outline(&self, plan: &EliminationPlan, most: usize) -> Report {
        let mut table = Table::labelled(["remove", "leaves a table over"], ["product"]);
        let sums = plan.factors().iter().filter_map(|factor| match factor.operation {
            Operation::SumOut(node) => Some((node, factor)),
            _ => None,
        });
        for (node, factor) in sums.take(most) {
            let scope = if factor.scope.is_empty() { "no node".into() } else { self.labels(&factor.scope) };
            table.row([
                self.label(node),
                words(scope),
                counted(plan.factors()[factor.inputs[0]].size, "cell"),
            ]);
        }
        Report::default().table(table).append(rest(plan.order().len().into(), most, "nodes")).clone()
    }

    /// The formula, the order, its cost and what is left out.
    pub fn elimination_opening(&self, plan: &EliminationPlan, most_factors: usize) -> Report {
        if self.in_words {
            return self.elimination_story(plan);
        }
        let mut report = Report::default();
        let order = match plan.order() {
            [] => ". No node is hidden, so none is summed out.".into(),
            order => format!(", summing out {} in that order.", self.labels(order)),
        };
        report.formula(self.sum_of_products(most_factors, |_| None));
        report.say(counted(plan.steps().len().into(), "step").words(order));
        report.split_table(self.costs(plan)).append(self.remarks());
        report
    }

    pub fn costs(&self, plan: &EliminationPlan) -> Table {
        let brief = |count: Scaled| {
            number(if count < 1_000_000.into() { count.to_grouped() } else { count.to_digits(3) })
        };
        let both = |of: fn(Cost) -> Scaled| [plan.cost(), self.formula.enumeration_cost()].map(of).map(brief);
        let mut table = Table::labelled([""], ["this order", "enumeration"]);
        table.labelled_row([words("multiplications")], both(|cost| cost.multiplications));
        table.labelled_row([words("largest factor")], both(|cost| cost.largest));
        table
    }

    /// `Step 4 of 8: sum out Alarm`.
    pub fn step_title(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        let action = match plan.factors()[id].operation {
            Operation::Given(initial) => return words("Given: ").then(self.source(initial)),
            Operation::Restrict if self.in_words => words("use the evidence"),
            Operation::Normalise if self.in_words => words("the result"),
            Operation::SumOut(node) if self.in_words => words("remove ").then(self.label(node)),
            Operation::Restrict => words("restrict to the evidence"),
            Operation::Multiply(Some(node)) => words("multiply for ").then(self.label(node)),
            Operation::Multiply(None) => words("multiply what is left"),
            Operation::SumOut(node) => words("sum out ").then(self.label(node)),
            Operation::Normalise => words("normalise"),
        };
        let [at, count] =
            [id + 1 - plan.steps().start, plan.steps().len()].map(|n| Scaled::from(n).to_grouped());
        words(format!("Step {at} of {count}: ")).then(action)
    }

    /// `f3`, or what stands for it over a column of numbers.
    pub(super) fn factor_letter(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        match plan.factors()[id].operation {
            Operation::Multiply(_) if self.in_words => words("product"),
            Operation::SumOut(_) if self.in_words => words("sum"),
            _ if self.in_words => words("chance"),
            Operation::Given(InitialFactor::Table(_)) => symbols("P"),
            Operation::Given(InitialFactor::Likelihood(_)) => symbols("λ"),
            _ => symbols("f").subscript(number((id + 1 - plan.steps().start).to_string())),
        }
    }

    fn factor_at(&self, plan: &EliminationPlan, id: FactorId, states: &[(NodeId, usize)]) -> Phrase {
        let state = |node| states.iter().find(|(other, _)| *other == node).map(|&(_, state)| state);
        let factor = &plan.factors()[id];
        let mention = |&node: &NodeId| {
            state(node).map_or_else(|| self.mention(node, None), |at| self.brief_state(node, at))
        };
        match factor.operation {
            Operation::Given(initial) => self.initial_factor(initial, state),
            _ if factor.scope.is_empty() => self.factor_letter(plan, id),
            _ => {
                let arguments = joined(factor.scope.iter().map(mention), self.comma(), MOST_PARTS);
                self.factor_letter(plan, id).symbols("(").then(arguments).symbols(")")
            }
        }
    }

    /// `f3(B,E,A)` or, for a given factor, `P(A|B,E)`. In words, `step 3's table` or `the table of Alarm`.
    pub fn factor_name(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        match plan.factors()[id].operation {
            _ if !self.in_words => self.factor_at(plan, id, &[]),
            Operation::Given(initial) => self.source(initial),
            _ => words(format!("step {}'s table", id + 1 - plan.steps().start)),
        }
    }

    /// `f3(b,e,¬a)`, or `step 3's table at Burglary = true, …`.
    pub fn cell_name(&self, cells: &Cells, cell: FactorCell) -> Phrase {
        if self.in_words {
            return self.factor_with_states(cells.plan(), cell.factor, &cells.states(cell));
        }
        self.factor_at(cells.plan(), cell.factor, &cells.states(cell))
    }

    /// `f4(B,E) = ∑_A f3(B,E,A)`.
    pub fn equation(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        let factor = &plan.factors()[id];
        let operator = match factor.operation {
            Operation::Given(_) => return self.factor_name(plan, id),
            Operation::SumOut(node) => symbols("∑").subscript(self.mention(node, None)).symbols(" "),
            Operation::Normalise => symbols("α "),
            Operation::Restrict | Operation::Multiply(_) => Phrase::default(),
        };
        let inputs = factor.inputs.iter().map(|&input| match plan.factors()[input].operation {
            Operation::Given(initial) => self.initial_factor(initial, |node| self.formula.fixed(node)),
            _ => self.factor_name(plan, input),
        });
        let answer = (id + 1 == plan.factors().len()).then(|| self.question().symbols(" = "));
        let left = answer.unwrap_or_default().then(self.factor_name(plan, id));
        left.symbols(" = ").then(operator).then(joined(inputs, " × ", MOST_PARTS))
    }

    /// The factors that the steps after `id` still have to use.
    pub fn factors_left(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        let left = plan.in_play((id + 1).max(plan.steps().start)).map(|id| self.factor_name(plan, id));
        words("Now in play: ").then(joined(left, " ", MOST_PARTS))
    }

    pub fn cell_value(&self, cells: &Cells, cell: FactorCell) -> Phrase {
        if cells.plan().factors()[cell.factor].operation != Operation::Normalise {
            return self.number(cells.value(cell));
        }
        let [share, _] = self.column_shares(&cells.totals())(cell.row);
        share
    }

    /// The sign that stands between the sources of one of the factor's cells.
    pub fn operator(&self, plan: &EliminationPlan, id: FactorId) -> &'static str {
        if let Operation::SumOut(_) = plan.factors()[id].operation { "+" } else { "×" }
    }

    /// Each number that went into `cell`, with its name.
    pub fn operands(&self, cells: &Cells, cell: FactorCell) -> impl Iterator<Item = (Phrase, Phrase)> {
        let is_scaled = cells.plan().factors()[cell.factor].operation == Operation::Normalise;
        let alpha = if self.in_words { words("1 / the total") } else { symbols("α") };
        let alpha = is_scaled.then(|| (alpha, symbols("1 / ").then(self.number(cells.totals().evidence()))));
        let named = move |source| {
            let name = if self.in_words {
                self.operand_name(cells, cell, source)
            } else {
                self.cell_name(cells, source)
            };
            (name, self.cell_value(cells, source))
        };
        cells.sources(cell).into_iter().map(named).chain(alpha)
    }

    /// Some rows of a factor. With `arithmetic`, each shows how it was made, if that is short.
    pub fn factor_table(
        &self,
        cells: &Cells,
        factor: FactorId,
        rows: impl Iterator<Item = usize>,
        arithmetic: bool,
    ) -> Table {
        let (plan, scope) = (cells.plan(), &cells.plan().factors()[factor].scope);
        let is_shown =
            arithmetic && (2..=MOST_OPERANDS).contains(&cells.sources(FactorCell { factor, row: 0 }).len());
        let totals = (plan.factors()[factor].operation == Operation::Normalise).then(|| cells.totals());
        let headings = is_shown.then(|| words("from")).into_iter().chain([self.factor_letter(plan, factor)]);
        let headings = headings.chain(totals.as_ref().map(|_| words("")));
        let mut table = Table::labelled(scope.iter().map(|&node| self.mention(node, None)), headings);
        let sign = format!(" {} ", self.operator(plan, factor));
        let share_of = totals.as_ref().map(|totals| self.column_shares(totals));
        for cell in rows.map(|row| FactorCell { factor, row }) {
            let sum = is_shown
                .then(|| joined(self.operands(cells, cell).map(|(_, value)| value), &sign, MOST_OPERANDS));
            let states = cells.states(cell).into_iter().map(|(node, state)| self.state(node, state));
            match &share_of {
                Some(share_of) => table.labelled_row(states, share_of(cell.row)),
                None => table.labelled_row(states, sum.into_iter().chain([self.cell_value(cells, cell)])),
            }
        }
        table
    }
}
