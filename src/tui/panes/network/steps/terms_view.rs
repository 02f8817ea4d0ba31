//! One step of an enumeration: the question, the term's factors, the table in use, and the terms so far.

use std::ops::Range;

use itertools::{Itertools, chain};
use ratatui::layout::Rect;

use super::pages::{affordable_terms, reminder, typesetter};
use super::working::{Method, Working};
use crate::analysis::working::Notation;
use crate::infer::trace::{Formula, InitialFactor, Scaled, Term};
use crate::report::panel::{ROOMY, SPARE, Section, Typesetter, pointed, rows_near, stack};
use crate::text::number::grouped;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;

/// The formula over a step has one factor for every two lines of the panel.
const LINES_A_FACTOR: usize = 2;
/// With this many lines of the panel for each factor, each names its conditions.
const LINES_FOR_CONDITIONS: usize = 4;
const MOST_LISTED: usize = 8;
/// Terms of more hidden nodes than this are listed by number.
const MOST_HIDDEN: usize = 3;
const TALLEST_TABLE: usize = 9;
/// The lines that lead from a term to the answer.
const OUTCOME_LINES: usize = 3;
/// Stands for a number that is still to be worked out.
const BLANK: &str = "___";

struct EnumerationStep<'a> {
    working: &'a Working,
    notation: &'a Notation,
    formula: &'a Formula,
    term: &'a Term,
    /// How many factors are multiplied in. The last of them is `initial`.
    done: usize,
    initial: InitialFactor,
    /// In practice mode, what is still to come is left blank.
    looks_ahead: bool,
    setter: Typesetter,
    /// Of the panel.
    height: usize,
    /// The width of each column, if they all fit. Otherwise numbers are written as vectors.
    column: Option<usize>,
}

/// `None` at either end of the working.
pub fn lines(working: &Working, area: Rect, cx: &Context) -> Option<Vec<Rich>> {
    let (term, done, initial) = working.terms.place()?;
    let (notation, formula) = (&working.shown_notation(cx), &**working.formula());
    let setter = typesetter(notation, formula.columns(), area, cx);
    let height = area.height.into();
    let mut step = EnumerationStep {
        working,
        notation,
        formula,
        term,
        done,
        initial,
        looks_ahead: !cx.is_practising(),
        setter,
        height,
        column: None,
    };
    step.column = step.column_width();
    let mut sections = vec![step.question(), step.heading()];
    sections.push(step.factors(height.saturating_sub(sections.iter().map(Section::least).sum())));
    if notation.is_in_words() {
        sections.extend(step.outcome());
    }
    if !step.is_brief() {
        // Where only one fits, a finished term shows the sum that it joins, and any other step its table.
        let [table, finished] = if step.is_whole() { [3, 2] } else { [2, 3] };
        sections.push(step.table(table).with_gap(step.is_roomy()));
        sections.extend(step.finished(finished).map(|list| list.with_gap(step.is_roomy())));
    }
    sections.extend(
        notation.key().map(|key| setter.paragraph(1, key.rich(Role::Muted)).with_gap(step.is_roomy())),
    );
    sections.push(setter.paragraph(if cx.details { 4 } else { 0 }, cx.with_keys(step.next())));
    sections.extend(notation.left_out().map(|note| setter.paragraph(SPARE, note.rich(Role::Muted))));
    sections.extend(reminder(Method::Enumeration, setter, area, cx));
    Some(stack(&sections, height))
}

impl EnumerationStep<'_> {
    /// The width of a column of numbers with all of its heading, if the columns fit side by side.
    fn column_width(&self) -> Option<usize> {
        let totals = self.working.totals.iter().flatten().flat_map(|totals| totals.0.iter().copied());
        let products = [self.done, self.count()].map(|done| self.formula.partial_product(self.term, done));
        let weights = chain!(products.concat(), self.sums().unwrap_or_default(), totals);
        let numbers = weights.take(self.setter.width).map(|weight| self.notation.number(weight));
        let widths = chain(self.notation.columns(), numbers).map(|text| text.width());
        let width = widths.fold(self.notation.number_width(), usize::max) + 1;
        (width * self.formula.columns() <= self.setter.reach).then_some(width)
    }

    /// Whether the step does without the table in use and the list of terms.
    fn is_brief(&self) -> bool {
        self.notation.is_in_words() && !self.is_roomy()
    }

    /// The sum of the finished terms, once it is known.
    fn sums(&self) -> Option<Vec<Scaled>> {
        let before = self.working.terms.sum_before()?;
        Some(if self.is_whole() { self.formula.plus_term(before, self.term) } else { before.to_vec() })
    }

    /// How the terms become the answer, in the columns of the factors.
    fn outcome(&self) -> Vec<Section<'static>> {
        let row = |name: &str, numbers: Rich| self.setter.entry(&Rich::default(), &name.into(), &numbers);
        let (mut sections, is_sum) = (Vec::new(), !self.formula.hidden().is_empty());
        if let Some(sums) = self.sums().filter(|_| is_sum && self.is_whole() && self.is_brief()) {
            sections.push(
                Section::fixed(1, row("Terms so far", self.numbers(&sums, Role::Plain))).with_gap(false),
            );
        }
        if let (Some(Ok(totals)), Some(width), Some(_)) =
            (&self.working.totals, self.column, self.formula.query().filter(|_| self.looks_ahead))
        {
            let shares = (0..self.formula.columns())
                .map(self.notation.column_shares(totals))
                .map(|[_, percentage]| percentage.to_string());
            let mut lines = if is_sum {
                row("All terms added", self.numbers(&totals.0, Role::Plain))
            } else {
                Vec::new()
            };
            lines.extend(row("Divided: the answer", self.across(&shares.collect_vec(), width, Role::Query)));
            sections.push(Section::fixed(2, lines).with_gap(self.is_roomy()));
        }
        sections
    }

    fn is_roomy(&self) -> bool {
        self.height >= ROOMY.into()
    }

    fn count(&self) -> usize {
        self.formula.initial_factors().len()
    }

    fn is_whole(&self) -> bool {
        self.done == self.count()
    }

    fn next(&self) -> &'static str {
        match self.formula.term_after(self.term) {
            _ if !self.is_whole() => "{steps.next} multiplies by the next row.",
            Some(_) => "{steps.next} starts the next term.",
            None => "{steps.next} gives the result.",
        }
    }

    /// What is being computed: a sentence, or as much of the formula as takes a quarter of the panel.
    fn question(&self) -> Section<'static> {
        if self.notation.is_in_words() {
            return self.setter.paragraph(0, self.notation.enumeration_plan().into());
        }
        let formula = |factors| self.setter.paragraph(0, self.notation.enumeration(factors).into());
        let mut shorter = (1..=self.count().min(self.height / LINES_A_FACTOR)).rev().map(formula);
        shorter.find(|formula| formula.least() <= self.height / 4 + 2).unwrap_or_else(|| formula(0))
    }

    fn heading(&self) -> Section<'static> {
        let title = self.notation.term_title(self.term).rich(Role::Strong);
        let heading = title.then(&self.notation.supposition(self.term).into());
        self.setter.paragraph(0, heading).with_gap(self.is_roomy())
    }

    /// One text in each column, repeating them if there are too few.
    fn across(&self, texts: &[String], width: usize, role: Role) -> Rich {
        texts.iter().cycle().take(self.formula.columns()).fold(Rich::default(), |line, text| {
            // The first column has no padding, so that a long name can run up to its number.
            let padding = if line.is_empty() { 0 } else { width.saturating_sub(cells::width(text)).max(1) };
            line.and(" ".repeat(padding), Role::Plain).and(text, role)
        })
    }

    fn numbers(&self, weights: &[Scaled], role: Role) -> Rich {
        let Some(width) = self.column else { return self.notation.vector(weights).rich(role) };
        let texts = weights.iter().map(|&weight| self.notation.number(weight).to_string()).collect_vec();
        self.across(&texts, width, role)
    }

    fn blank(&self) -> Rich {
        self.column.map_or(BLANK.into(), |width| self.across(&[BLANK.into()], width, Role::Plain))
    }

    /// Says which state of the query each column is for.
    fn column_headings(&self) -> Vec<Rich> {
        let Some(query) = self.formula.query() else { return Vec::new() };
        let Some(width) = self.column else {
            let key = self.notation.vector_key().unwrap_or_default().rich(Role::Query);
            return self.setter.entry(&Rich::default(), &Rich::new("if", Role::Muted), &key);
        };
        let states = self.notation.columns().iter().map(ToString::to_string).collect_vec();
        let name = format!("if {} is", self.notation.label(query));
        let name = Rich::new(if self.notation.is_short() { "" } else { &name }, Role::Muted);
        self.setter.entry(&Rich::default(), &name, &self.across(&states, width, Role::Query))
    }

    /// The factors still to come have their numbers too, so that the reader can finish the term.
    fn factor(&self, at: usize) -> Vec<Rich> {
        let initial = self.formula.initial_factors()[at];
        let (name, entries) = self.notation.factor_of(self.term, initial);
        let (name_role, number_role) =
            if at + 1 == self.done { (Role::Strong, Role::Lit) } else { (Role::Plain, Role::Plain) };
        let sign = pointed(at + 1 == self.done, &Rich::new(if at > 0 { "× " } else { "  " }, Role::Muted));
        let numbers = if self.looks_ahead || at < self.done {
            self.numbers(&entries, number_role)
        } else {
            self.blank()
        };
        let mut lines = self.setter.entry(&sign, &name.rich(name_role), &numbers);
        if self.notation.is_in_words()
            && (at + 1 == self.done || self.is_roomy() && self.count() * LINES_FOR_CONDITIONS <= self.height)
            && let Some(given) = self.notation.conditions_of(self.term, initial)
        {
            lines.extend(self.setter.entry(&"      ".into(), &given.rich(Role::Muted), &Rich::default()));
        }
        if at + 1 == self.done {
            let label = Rich::new(if self.is_whole() { "this term" } else { "so far" }, Role::Strong);
            let product = self.numbers(&self.formula.partial_product(self.term, self.done), Role::Strong);
            lines.extend(self.setter.entry(&Rich::new("  = ", Role::Strong), &label, &product));
        } else if at + 1 == self.count() {
            lines.extend(self.setter.entry(&"  = ".into(), &"this term".into(), &self.blank()));
        }
        lines
    }

    /// All the factors if they fit in `room` lines. Otherwise those near the step, and a count of the rest.
    fn factors(&self, room: usize) -> Section<'static> {
        let source = Rich::new("Each node's chance, given its causes:", Role::Muted);
        let source = if self.notation.is_in_words() { source.wrapped(self.setter.width) } else { Vec::new() };
        let (headings, count) = ([source, self.column_headings()].concat(), self.count());
        // In words, the line that says what to press always shows.
        let room = room.saturating_sub(self.notation.is_in_words().into());
        let first = self.done.saturating_sub(self.height);
        let near = (first..count.min(self.done + self.height)).map(|at| self.factor(at)).collect_vec();
        let rows = |shown: &Range<usize>| near[shown.start - first..shown.end - first].iter().flatten();
        let height = |shown: &Range<usize>| {
            headings.len()
                + rows(shown).count()
                + usize::from(shown.start > 0)
                + usize::from(shown.end < count)
        };
        let mut shown = first..first + near.len();
        if height(&shown) > room {
            // Some lines are kept for the sum and, in a tall panel, for the table.
            let room = match self.is_roomy() || self.is_whole() {
                _ if self.is_brief() => room.saturating_sub(OUTCOME_LINES),
                true => room * 3 / 5,
                false => room,
            };
            while shown.len() > 1 && height(&shown) > room {
                if shown.end - self.done > self.done - 1 - shown.start {
                    shown.end -= 1
                } else {
                    shown.start += 1
                }
            }
        }
        let rest = |more: usize, side: &str| {
            (more > 0).then(|| Rich::new(format!("    ({} more {side})", grouped(more as u64)), Role::Muted))
        };
        let (above, below) = (rest(shown.start, "above"), rest(count - shown.end, "below"));
        Section::fixed(0, chain!(headings.clone(), above, rows(&shown).cloned(), below).collect())
            .with_gap(!self.is_brief())
    }

    /// `count` rows of the table that the factor is read from, with the cells in use lit.
    fn table_lines(&self, used: &[usize], lit_rows: &[usize], count: usize) -> Option<Vec<Rich>> {
        let states = self.formula.network().node(self.initial.node()).states.len();
        let total = self.formula.rows(self.initial);
        let rows = rows_near(lit_rows, total, count);
        let table = |shown: Vec<usize>| {
            let table = self.notation.initial_factor_table(self.initial, &rows, &shown);
            self.setter.table(table, Role::Lit, |row, at| used.contains(&(rows[row] * states + shown[at])))
        };
        let all_states = (states <= self.setter.width).then(|| table((0..states).collect())).flatten();
        let states_used = table(used.iter().map(|cell| cell % states).dedup().collect());
        let lines = chain(all_states, states_used).min_by_key(Vec::len)?;
        let mut title = Rich::new(format!("From {}", self.notation.source(self.initial)), Role::Strong);
        if count < total {
            title.push(format!(", {count} of {} rows", grouped(total as u64)), Role::Muted);
        }
        Some(chain(title.spelled(self.setter.ascii).wrapped(self.setter.width), lines).collect())
    }

    /// The table in use or, if that is too wide, which part of it.
    fn table(&self, rank: u8) -> Section<'_> {
        let states = self.formula.network().node(self.initial.node()).states.len();
        let used = self.formula.cells_used(self.initial, self.term).take(self.setter.width).collect_vec();
        let lit_rows = used.iter().map(|cell| cell / states).dedup().collect_vec();
        let (least, most) = (lit_rows.len(), self.formula.rows(self.initial).min(TALLEST_TABLE));
        Section::of_rows(rank, least, most, move |count| self.table_lines(&used, &lit_rows, count))
            .unwrap_or_else(|| {
                let given = self.notation.conditions_of(self.term, self.initial);
                let given = given.map(|given| format!(", {given}")).unwrap_or_default();
                self.setter
                    .paragraph(rank, format!("From {}{given}.", self.notation.source(self.initial)).into())
            })
    }

    /// The last of the finished terms, and the sum of them all.
    fn finished(&self, rank: u8) -> Option<Section<'_>> {
        let last = if self.is_whole() { self.term.clone() } else { self.formula.term_before(self.term)? };
        let sums = self.sums();
        let share = match (&sums, &self.working.totals) {
            (Some(_), _) if self.notation.is_in_words() || !self.looks_ahead => {
                let each = self
                    .formula
                    .query()
                    .map(|query| format!("for each state of {}", self.notation.label(query)));
                Rich::new(each.unwrap_or_default(), Role::Muted)
            }
            (Some(sums), Some(Ok(totals))) => {
                self.notation.coverage(sums, totals, self.formula.term_after(&last).is_none()).into()
            }
            _ => Rich::new("sum not known yet", Role::Muted),
        };
        let title = move |note: &str| {
            self.setter.entry(
                &Rich::default(),
                &Rich::new("Terms so far", Role::Strong).and(note, Role::Muted),
                &share,
            )
        };
        let only_sum = sums.as_ref().map(|sums| {
            let sum = self.setter.entry(&"  ".into(), &"sum".into(), &self.notation.vector(sums).into());
            Section::fixed(rank, [title(""), sum].concat())
        });
        if self.column.is_none() {
            return only_sum;
        }
        let latest = std::iter::successors(Some(last), |term| self.formula.term_before(term));
        let mut terms = latest.take(affordable_terms(self.formula, MOST_LISTED)).collect_vec();
        terms.reverse();
        let list = Section::of_rows(rank, 1, terms.len(), move |count| {
            let table = |by_states| {
                let table =
                    self.notation.sum_table(&terms[terms.len() - count..], sums.as_deref(), by_states);
                self.setter.table(table, Role::Plain, |_, _| false)
            };
            let by_states = (self.formula.hidden().len() <= MOST_HIDDEN).then(|| table(true)).flatten();
            let by_states = by_states.filter(|lines| self.is_roomy() || lines.len() <= count + 2);
            let is_cut = self.formula.term_before(&terms[terms.len() - count]).is_some();
            let note = if is_cut { format!(", last {count}") } else { String::new() };
            Some([title(&note), by_states.or_else(|| table(false))?].concat())
        });
        list.or(only_sum)
    }
}
