//! The samples as a document: a table for each, and then the estimate.

use super::Samples;
use super::pages::spelled;
use crate::analysis::Wording;
use crate::analysis::beliefs::heading;
use crate::analysis::working::sheet::{add_alike, titled};
use crate::infer::trace::{Action, Draw};
use crate::report::phrase::{Phrase, number, words};
use crate::report::{Report, Table};

impl Samples {
    pub(super) fn document(&self, wording: &Wording) -> Report {
        let title =
            format!("{} for {}", heading(self.trace.method), wording.chance(wording.name(self.query)));
        let mut report = titled(wording, &title);
        report.append(self.opening(wording));
        let rows_each = if self.is_gibbs() { 4 } else { self.trace.order.len() };
        let sample =
            |at| if self.is_gibbs() { self.redraw(at, wording) } else { self.draws_table(at, wording) };
        add_alike(&mut report, self.trace.samples.len(), wording.rows.div_ceil(rows_each), "sample", sample);
        report.append(self.result(wording));
        report
    }

    fn draws_table(&self, at: usize, wording: &Wording) -> Report {
        let sample = &self.trace.samples[at];
        let headings =
            ["number", "falls in", "state"].into_iter().chain(self.is_weighting().then_some("weight"));
        let mut table = Table::labelled(["node"], headings);
        for (nth, &draw @ Draw { node, action, weight }) in sample.draws.iter().enumerate() {
            let row = self.row(sample, draw, wording);
            let [random, range] = match &row {
                Some(row) => [number(row.number(wording)), words(row.range(row.hit, wording))],
                None => [Phrase::default(), words(if action == Action::Set { "set" } else { "observed" })],
            };
            let (given, state) = match (action, row) {
                (Action::Tested(_), Some(row)) => (", by its finding".into(), row.outcomes[row.hit].clone()),
                _ => (self.given(node, &sample.states, wording), wording.state(node, sample.states[node])),
            };
            let product = self.weight_product(sample, nth, wording);
            let weight =
                product.map(|product| product.symbols(" = ").then(number(weight.to_digits(wording.digits))));
            table.labelled_row(
                [words(wording.name(node) + &given)],
                [random, range, words(state)].into_iter().chain(weight),
            );
        }
        Report::default().heading(self.place(at)).table(table).say(self.verdict(at, wording)).clone()
    }

    fn redraw(&self, at: usize, wording: &Wording) -> Report {
        let (mut report, sample) = (Report::default(), &self.trace.samples[at]);
        let (draw @ Draw { node, .. }, states) = (sample.draws[0], self.before(at));
        report.heading(format!("{}: redraw {}", self.place(at), wording.name(node)));
        report
            .say(self.blanket_story(node, states, wording))
            .append(self.factor_table(node, states, true, wording));
        if let Some(row) = self.row(sample, draw, wording) {
            report.say(format!(
                "{} falls in {}, so {}. The sample is {}. {}",
                row.number(wording),
                row.range(row.hit, wording),
                wording.assignment(node, row.hit),
                spelled(&self.trace.order, &sample.states, wording),
                self.verdict(at, wording),
            ));
        }
        report
    }
}
