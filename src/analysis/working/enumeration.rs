//! Enumeration in words: the sum, each term factor by factor, and the list of terms.

use itertools::{Itertools, chain};

use super::notation::{MOST_FACTORS, MOST_PARTS, Notation, TooLong, bracketed, check_length, counted, rest};
use crate::infer::trace::{InitialFactor, Scaled, Term, Totals};
use crate::model::NodeId;
use crate::report::phrase::{Phrase, joined, number, symbols, words};
use crate::report::{Report, Table};
use crate::text::names::true_state;

/// How many terms a solution lists, unless it is told otherwise.
pub const USUAL_TERMS: usize = 1000;
/// A sum of up to this many factors in all has each term multiplied out. A longer one has only its first.
const MOST_MULTIPLIED_OUT: usize = 256;

impl Notation {
    /// Lists up to `limit` terms. The sum covers them all.
    pub fn enumeration_solution(&self, totals: &Totals, limit: usize) -> Result<Report, TooLong> {
        let count = self.formula.term_count();
        let listed = count.to_count().map_or(limit, |count| limit.min(count as usize));
        check_length(Scaled::from(listed) * self.formula.columns().into())?;
        let mut report = self.titled("enumeration");
        report.append(self.enumeration_opening(MOST_FACTORS));
        let factors = count * self.formula.initial_factors().len().into();
        let multiplied_out = if factors > MOST_MULTIPLIED_OUT.into() { listed.min(1) } else { listed };
        for term in self.formula.terms().take(multiplied_out) {
            report.heading(self.term_title(&term));
            if !self.formula.hidden().is_empty() {
                report.say(words("With ").then(self.term_states(&term)).words(":"));
            }
            report.split_table(self.term_table(&term, MOST_FACTORS));
        }
        if count > Scaled::one() {
            report.heading(words("Add the terms")).append(self.term_list(listed, totals));
            report.append(rest(count, listed, "terms"));
        }
        if let Some(provenance) = self.provenance() {
            report.say(provenance);
        }
        report.append(self.conclusion(totals, usize::MAX));
        Ok(report)
    }

    /// The solution in brief, where no node is hidden: Bayes' rule.
    pub fn bayes_rule(&self, totals: &Totals) -> Report {
        let mut report = Report::default();
        report.formula(self.enumeration(MOST_FACTORS));
        report.split_table(self.term_table(&self.formula.first_term(), MOST_FACTORS));
        report.append(self.answer(totals, usize::MAX));
        report
    }

    /// `P(B | j, ¬m) = α ∑_e ∑_a P(B) P(e) P(a|B,e) P(j|a) P(¬m|a)`.
    pub fn enumeration(&self, most_factors: usize) -> Phrase {
        let is_bound = |node| self.is_short() && self.formula.hidden().contains(&node);
        self.sum_of_products(most_factors, |node| {
            true_state(&self.node(node).states).filter(|_| is_bound(node))
        })
    }

    /// The formula, its size and what it leaves out.
    pub fn enumeration_opening(&self, most_factors: usize) -> Report {
        if self.in_words {
            return self.enumeration_story();
        }
        let (mut report, hidden) = (Report::default(), self.formula.hidden());
        let size = counted(self.formula.term_count(), "term").words(" of ");
        let size = size.then(counted(self.formula.initial_factors().len().into(), "factor"));
        let why = match hidden {
            [] => ": no node is hidden.".into(),
            _ => format!(", one for each way to set {}.", self.labels(hidden)),
        };
        report.formula(self.enumeration(most_factors)).say(size.words(why)).append(self.remarks());
        report
    }

    /// The heading of each column of products.
    pub fn columns(&self) -> Vec<Phrase> {
        match self.formula.query() {
            Some(query) => self.state_headings(query, 0..self.formula.columns()),
            None => vec![words("value")],
        }
    }

    fn state_headings(&self, node: NodeId, states: impl Iterator<Item = usize>) -> Vec<Phrase> {
        states.map(|state| self.brief_state(node, state)).collect()
    }

    /// The query with its states in the order of a [`Self::vector`]: `B = ⟨b, ¬b⟩`.
    pub fn vector_key(&self) -> Option<Phrase> {
        let query = self.formula.query()?;
        let states = (0..self.formula.columns()).map(|state| self.brief_state(query, state));
        Some(self.mention(query, None).symbols(" = ").then(bracketed(states)))
    }

    /// `Term 1 of 4`.
    pub fn term_title(&self, term: &Term) -> Phrase {
        let [at, count] = [self.formula.term_number(term), self.formula.term_count()].map(Scaled::to_grouped);
        words("Term ").then(number(at)).words(" of ").then(number(count))
    }

    /// The hidden nodes' states in `term`: `e, a`.
    pub fn term_states(&self, term: &Term) -> Phrase {
        self.assignment(self.formula.hidden(), term)
    }

    fn assignment(&self, nodes: &[NodeId], term: &Term) -> Phrase {
        joined(nodes.iter().map(|&node| self.mention(node, Some(term.state(node)))), ", ", MOST_PARTS)
    }

    /// The number of `term`, or the end of it if it is long.
    fn term_label(&self, term: &Term) -> Phrase {
        let hidden = self.formula.hidden();
        let shift =
            |before: usize, &node: &NodeId| (before * self.node(node).states.len() + term.state(node)) % 1000;
        match self.formula.term_number(term).to_count() {
            Some(small @ ..1000) => number(small.to_string()),
            _ => symbols("…").then(number(format!("{:03}", (hidden.iter().fold(0, shift) + 1) % 1000))),
        }
    }

    /// One factor of `term`, and its numbers: one for each column if it depends on the query, else one.
    pub fn factor_of(&self, term: &Term, initial: InitialFactor) -> (Phrase, Vec<Scaled>) {
        let state = |node| (Some(node) != self.formula.query()).then(|| term.state(node));
        let entries = self.formula.cells_used(initial, term).map(|cell| self.formula.entry(initial, cell));
        let name = match initial {
            _ if !self.in_words => self.initial_factor(initial, state),
            InitialFactor::Table(node) => self.mention(node, state(node)),
            InitialFactor::Likelihood(_) => self.source(initial),
        };
        (name, entries.collect())
    }

    /// `given Burglary, Earthquake = true`, unless the factor has no conditions.
    pub fn conditions_of(&self, term: &Term, initial: InitialFactor) -> Option<Phrase> {
        let (conditions, query) = (self.formula.conditions(initial), self.formula.query());
        let mention = |&node: &NodeId| self.mention(node, (Some(node) != query).then(|| term.state(node)));
        (!conditions.is_empty())
            .then(|| words("given ").then(joined(conditions.iter().map(mention), ", ", MOST_PARTS)))
    }

    /// `terms` and then `sums`. A term goes by its hidden nodes' states, or else by its number.
    pub fn sum_table(&self, terms: &[Term], sums: Option<&[Scaled]>, by_states: bool) -> Table {
        let nodes = if by_states { self.formula.hidden() } else { &[] };
        let headings = nodes.iter().map(|&node| self.label(node));
        let mut table =
            Table::labelled(headings.chain(nodes.is_empty().then(|| words("term"))), self.columns());
        let numbers = |weights: &[Scaled]| weights.iter().map(|&weight| self.number(weight)).collect_vec();
        for term in terms {
            let states = nodes.iter().map(|&node| self.state(node, term.state(node)));
            let labels = states.chain(nodes.is_empty().then(|| self.term_label(term)));
            table.labelled_row(labels, numbers(&self.formula.product(term)));
        }
        if let Some(sums) = sums {
            table.labelled_row([words("sum")], numbers(sums));
        }
        table
    }

    /// Some rows and states of the table behind `initial`.
    pub fn initial_factor_table(&self, initial: InitialFactor, rows: &[usize], states: &[usize]) -> Table {
        let (node, conditions) = (initial.node(), self.formula.conditions(initial));
        let (combinations, width) =
            (self.formula.network().combinations(conditions), self.node(node).states.len());
        let labels = conditions.iter().map(|&parent| self.mention(parent, None));
        let mut table = Table::labelled(labels, self.state_headings(node, states.iter().copied()));
        for &row in rows {
            let labels =
                conditions.iter().zip(combinations.states(row)).map(|(&node, state)| self.state(node, state));
            let entry = |state: &usize| self.number(self.formula.entry(initial, row * width + state));
            table.labelled_row(labels, states.iter().map(entry));
        }
        table
    }

    /// What the terms that add up to `sums` are worth: `1.50% of P(evidence)`.
    pub fn coverage(&self, sums: &[Scaled], totals: &Totals, is_whole: bool) -> Phrase {
        let covered = Totals(sums.to_vec()).evidence() / totals.evidence();
        // The two sums may come by different routes, so only the last term is known to leave nothing over.
        let rest = if is_whole { 0.0 } else { (1.0 - covered.to_f64()).max(f64::MIN_POSITIVE) };
        let [_, percentage] = self.share(covered, Scaled::new(rest));
        percentage.words(" of P(evidence)")
    }

    /// Says where the total came from, unless every term was added.
    pub fn provenance(&self) -> Option<Phrase> {
        let too_many = words("Adding ").then(counted(self.formula.term_count(), "term"));
        let source =
            " would take long, so the sum comes from the junction tree, which gives the same result.";
        (!self.formula.is_short()).then(|| too_many.words(source))
    }

    /// The first `most` factors of `term`, and the product of them all.
    fn term_table(&self, term: &Term, most: usize) -> Table {
        let (initial_factors, columns) = (self.formula.initial_factors(), self.formula.columns());
        let mut table = Table::labelled([words("factor")], self.columns());
        let across = |weights: Vec<Scaled>| weights.into_iter().cycle().take(columns).map(|x| self.number(x));
        for &initial in initial_factors.iter().take(most) {
            let (label, entries) = self.factor_of(term, initial);
            table.labelled_row([label], across(entries));
        }
        if initial_factors.len() > most {
            let label = words("and ").then(counted((initial_factors.len() - most).into(), "more factor"));
            table.labelled_row([label], (0..columns).map(|_| symbols("…")));
        }
        table.labelled_row([words("product")], across(self.formula.product(term)));
        table
    }

    /// The first `most` terms, with the states of the nodes that vary among them.
    fn term_list(&self, most: usize, totals: &Totals) -> Report {
        let (mut report, hidden) = (Report::default(), self.formula.hidden());
        let last = self.formula.terms().take(most).last().unwrap_or_else(|| self.formula.first_term());
        let (steady, varying) =
            hidden.split_at(hidden.iter().take_while(|&&node| last.state(node) == 0).count());
        if !steady.is_empty() && most > 0 {
            report.say(words("Every term listed has ").then(self.assignment(steady, &last)).words("."));
        }
        let labels = [words("term")].into_iter().chain(varying.iter().map(|&node| self.label(node)));
        let mut table = Table::labelled(labels, self.columns());
        let numbers = |weights: &[Scaled]| weights.iter().map(|&weight| self.number(weight)).collect_vec();
        for (at, term) in self.formula.terms().take(most).enumerate() {
            let states = varying.iter().map(|&node| self.state(node, term.state(node)));
            let labels = chain([number((at + 1).to_string())], states);
            table.labelled_row(labels, numbers(&self.formula.product(&term)));
        }
        table.labelled_row([words("all")], numbers(&totals.0));
        report.split_table(table);
        report
    }
}
