//! What practice asks of enumeration and of elimination. The notation must be [`Notation::spelled_out`].

use itertools::Itertools;

use super::notation::Notation;
use crate::analysis::practice::{MOST_STATES, Question, Slip, double, fact, listing, needed};
use crate::infer::trace::{Cells, FactorCell, FactorId, InitialFactor, Operation, Scaled, Term, Totals};
use crate::report::Report;
use crate::report::panel::{ROOMY, rows_near};

/// A longer sum or product is not set as a question.
const MOST_OPERANDS: usize = 32;
/// The most cells of a factor that are asked for, and the most rows of a table that are given.
const MOST_ROWS: usize = 8;
/// The prior is added up between two keys, and no student would add up more.
const MOST_PRIOR_TERMS: usize = 256;

impl Notation {
    /// For the step that multiplies in the first `done` factors of `term`.
    pub fn term_questions(
        &self,
        term: &Term,
        done: usize,
        totals: Option<&Totals>,
        width: usize,
    ) -> Vec<Question> {
        let (formula, initial) = (&self.formula, self.formula.initial_factors()[done - 1]);
        let cells = formula.cells_used(initial, term).take(MOST_STATES);
        let mut questions = cells.filter_map(|cell| self.look_up(initial, cell, width)).collect_vec();
        if done == formula.initial_factors().len() {
            questions.extend(self.products(term));
            questions.extend(
                totals
                    .filter(|_| formula.term_after(term).is_none())
                    .into_iter()
                    .flat_map(|all| self.sums(all)),
            );
        }
        questions
    }

    /// For the end of an enumeration, which one key can reach from the start.
    pub fn result_questions(&self, totals: &Totals) -> Vec<Question> {
        let is_one_term = self.formula.hidden().is_empty();
        let sums = if is_one_term { self.products(&self.formula.first_term()) } else { self.sums(totals) };
        [sums, self.shares(totals)].concat()
    }

    /// For the step that makes the factor `id`, with `room` across and down for its inputs.
    pub fn factor_questions(&self, cells: &Cells, id: FactorId, room: (usize, usize)) -> Vec<Question> {
        let factors = cells.plan().factors();
        let own = (0..cells.rows(id).min(MOST_ROWS)).map(|row| FactorCell { factor: id, row });
        let copied = |cell| {
            let source = cells.sources(cell)[0];
            let Operation::Given(initial) = factors[source.factor].operation else { return None };
            self.look_up(initial, source.row, room.0)
        };
        match factors[id].operation {
            Operation::Given(_) => Vec::new(),
            Operation::Normalise => self.shares(&cells.totals()),
            Operation::Restrict => own.filter_map(copied).collect(),
            Operation::Multiply(_) | Operation::SumOut(_) => {
                own.filter_map(|cell| self.cell(cells, cell, room)).collect()
            }
        }
    }

    fn look_up(&self, initial: InitialFactor, cell: usize, room: usize) -> Option<Question> {
        let InitialFactor::Table(node) = initial else { return None };
        let (width, parents) = (self.node(node).states.len(), self.formula.conditions(initial));
        let (row, state) = (cell / width, cell % width);
        let entry = |row: usize| double(self.formula.entry(initial, row * width + state));
        let (rows, states) = (
            rows_near(&[row], self.formula.rows(initial), MOST_ROWS),
            rows_near(&[state], width, MOST_STATES),
        );
        let conditions = parents
            .iter()
            .copied()
            .zip(self.formula.network().combinations(parents).states(row))
            .collect_vec();
        let conditions =
            if parents.is_empty() { String::new() } else { format!(", given {}", self.states(&conditions)) };
        let table = self.initial_factor_table(initial, &rows, &states);
        let mut given = Report::default();
        if table.width() <= room {
            given.aside(format!("From {}:", self.source(initial)));
            given.table(table.lit(|down, across| (rows[down], states[across]) == (row, state)));
        } else {
            let cell = |&other: &usize| {
                let entry = self.number(self.formula.entry(initial, row * width + other));
                (self.state(node, other).to_string(), entry.to_string(), other == state)
            };
            given
                .aside(format!("From that row of {}:", self.source(initial)))
                .append(listing(states.iter().map(cell)));
        }
        let question = Question::new(
            format!("What chance does the table give {}{conditions}?", self.mention(node, Some(state))),
            entry(row),
        )
        .slip(Slip::Complement, [1.0 - entry(row)])
        .slip(Slip::WrongRow, rows.iter().map(|&other| entry(other)));
        let hint = "Find the row for what is given, and the column for the state.";
        Some(question.given(given).arithmetic(self.number(self.formula.entry(initial, cell))).hint(hint))
    }

    /// `, if Burglary = true`, unless there is no query.
    fn in_column(&self, column: usize) -> String {
        self.formula
            .query()
            .map(|query| format!(", if {}", self.mention(query, Some(column))))
            .unwrap_or_default()
    }

    fn products(&self, term: &Term) -> Vec<Question> {
        let (formula, factors) = (&self.formula, self.formula.initial_factors());
        if !(2..=MOST_OPERANDS).contains(&factors.len()) {
            return Vec::new();
        }
        let (products, lead) = (formula.product(term), self.term_title(term).then(self.supposition(term)));
        let question = |column: usize| {
            let entry = |&initial: &InitialFactor| {
                let (name, entries) = self.factor_of(term, initial);
                (initial, name, entries[column % entries.len()])
            };
            let entries = factors.iter().map(entry).collect_vec();
            let others = entries
                .iter()
                .filter(|(initial, ..)| Some(*initial) != formula.query().map(InitialFactor::Table));
            let mut given = Report::default();
            given.aside("Each node's chance, given its causes:");
            given.append(listing(entries.iter().map(|(_, name, entry)| fact(name, self.number(*entry)))));
            Question::new(
                format!("{lead} What does it come to{}?", self.in_column(column)),
                double(products[column]),
            )
            .slip(Slip::PriorLeftOut, [double(others.map(|(.., entry)| *entry).product())])
            .given(given)
            .arithmetic(entries.iter().map(|(.., entry)| self.number(*entry)).join("×"))
            .hint("A term is the product of one number from each table.")
        };
        (0..products.len().min(MOST_STATES)).map(question).collect()
    }

    fn sums(&self, Totals(sums): &Totals) -> Vec<Question> {
        if self.formula.hidden().is_empty() || self.formula.term_count() > MOST_OPERANDS.into() {
            return Vec::new();
        }
        let terms = self.formula.terms().collect_vec();
        let question = |column: usize| {
            let values =
                terms.iter().map(|term| self.number(self.formula.product(term)[column])).collect_vec();
            Question::new(
                format!("What do all the terms add up to{}?", self.in_column(column)),
                double(sums[column]),
            )
            .given(listing(terms.iter().zip(&values).map(|(term, value)| fact(self.term_title(term), value))))
            .arithmetic(values.iter().join(" + "))
            .hint("Add down the column.")
        };
        (0..sums.len().min(MOST_STATES)).map(question).collect()
    }

    /// The last state is left out, since it has what the others leave.
    fn shares(&self, Totals(sums): &Totals) -> Vec<Question> {
        let Some(query) = self.formula.query().filter(|_| sums.len() <= MOST_OPERANDS) else {
            return Vec::new();
        };
        let priors =
            self.formula.prior(MOST_PRIOR_TERMS).filter(|_| !self.formula.findings().is_forced(query));
        let mut given = Report::default();
        given.aside("The chance of each state together with the evidence:");
        given.append(listing(
            sums.iter()
                .enumerate()
                .map(|(state, &sum)| fact(self.mention(query, Some(state)), self.number(sum))),
        ));
        let question = |state: usize| {
            let prompt =
                format!("What is the chance of {}, given the evidence?", self.mention(query, Some(state)));
            Question::posterior(prompt, sums, state, priors.as_deref())
                .given(given.clone())
                .arithmetic(format!(
                    "{}/({})",
                    self.number(sums[state]),
                    sums.iter().map(|&sum| self.number(sum)).join(" + ")
                ))
                .hint("Divide the state's own number by the total of them all.")
        };
        (0..(sums.len() - 1).min(MOST_STATES)).map(question).collect()
    }

    /// A cell of a product or of a sum.
    fn cell(&self, cells: &Cells, cell: FactorCell, room: (usize, usize)) -> Option<Question> {
        let (plan, sources) = (cells.plan(), cells.sources(cell));
        if !(2..=MOST_ROWS).contains(&sources.len()) {
            return None;
        }
        let (inputs, sign) = (&plan.factors()[cell.factor].inputs, self.operator(plan, cell.factor));
        let (mut given, mut wrong_rows, is_sum) = (Report::default(), Vec::new(), sign == "+");
        let mut fits = true;
        for &factor in inputs {
            let lit = sources
                .iter()
                .filter(|source| source.factor == factor)
                .map(|source| source.row)
                .collect_vec();
            // The title and the headings take a row each.
            let count = (room.1 / inputs.len()).saturating_sub(2).max(2).clamp(lit.len(), MOST_ROWS);
            let rows = rows_near(&lit, cells.rows(factor), count);
            let table = self.factor_table(cells, factor, rows.iter().copied(), false);
            if room.1 >= ROOMY.into() && !given.is_empty() {
                given.gap();
            }
            fits &= table.width() <= room.0;
            given
                .aside(format!("From {}:", self.factor_name(plan, factor)))
                .table(table.lit(|down, _| lit.contains(&rows[down])));
            for (&right, &row) in lit.iter().cartesian_product(&rows) {
                let value = |source: &FactorCell| {
                    cells.value(if *source == (FactorCell { factor, row: right }) {
                        FactorCell { factor, row }
                    } else {
                        *source
                    })
                };
                let values = sources.iter().map(value);
                wrong_rows.push(double(if is_sum { values.sum::<Scaled>() } else { values.product() }));
            }
        }
        if !fits {
            given = Report::default();
            for (name, value) in self.operands(cells, cell) {
                given.say(name.words(": ").then(needed(value, true)));
            }
        }
        let at = cells.states(cell);
        let at = if at.is_empty() { String::new() } else { format!(" at {}", self.states(&at)) };
        let prompt = format!(
            "{}. What is the {}{at}?",
            self.step_title(plan, cell.factor),
            self.factor_letter(plan, cell.factor)
        );
        let others = (0..cells.rows(cell.factor).min(MOST_ROWS))
            .map(|row| double(cells.value(FactorCell { row, ..cell })));
        let hint = if is_sum {
            "Add the rows that agree with this case."
        } else {
            "Multiply the row of each table that agrees with this case."
        };
        let arithmetic = self.operands(cells, cell).map(|(_, value)| value).join(&format!(" {sign} "));
        let question =
            Question::new(prompt, double(cells.value(cell))).slip(Slip::WrongRow, others.chain(wrong_rows));
        Some(question.given(given).arithmetic(arithmetic).hint(hint))
    }
}
