//! What the samples add up to, beside the exact answer.

use itertools::chain;

use super::Samples;
use super::pages::spelled;
use super::row::MOST_OUTCOMES;
use crate::analysis::Wording;
use crate::analysis::beliefs::likeliest_state;
use crate::analysis::working::sheet::{Need, Sheet};
use crate::infer::trace::{Scaled, shares};
use crate::report::panel::rows_near;
use crate::report::{Report, Table};
use crate::text::number::{counted, grouped};
use crate::text::{Rich, Role};

/// A panel lists this many of the latest samples.
const MOST_RECALLED: usize = 10;
const NARROWEST_COLUMN: usize = 3;

impl Samples {
    /// The query's states after `count` samples. The sum of the state that has just `grown` is lit.
    pub(super) fn tally(&self, count: usize, grown: Option<usize>, wording: &Wording) -> Report {
        let (sums, query) = (self.trace.tally(self.query, count), self.query);
        let (estimate, is_empty) = (shares(&sums), sums.iter().all(|sum| sum.is_zero()));
        let sum = if self.is_weighting() { "weight" } else { "count" };
        let exact = self.exact.as_ref().filter(|_| !wording.in_practice || count == self.trace.samples.len());
        let headings = [sum, "estimate"].into_iter().chain(exact.map(|_| "exact"));
        let mut table = Table::labelled([wording.name(query)], headings.map(String::from));
        let most = if wording.in_panel { MOST_OUTCOMES } else { wording.rows };
        let listed =
            rows_near(&[grown.unwrap_or(likeliest_state(&estimate))], sums.len(), most.min(sums.len()));
        for &state in &listed {
            let sum = if self.is_weighting() {
                sums[state].to_digits(wording.digits)
            } else {
                sums[state].to_grouped()
            };
            let sum = Rich::new(sum, if grown == Some(state) { Role::Lit } else { Role::Plain });
            let share = Rich::new(
                if is_empty { "none".into() } else { wording.percent(estimate[state]) },
                Role::Query,
            );
            let exact = exact.map(|exact| Rich::new(wording.percent(exact[state]), Role::Green));
            table.row([wording.state(query, state).into(), sum, share].into_iter().chain(exact));
        }
        let mut report = Report::from(table);
        report.and_more(sums.len(), listed.len(), "state");
        report
    }

    /// What the sample at `at` adds to the tally.
    pub(super) fn verdict(&self, at: usize, wording: &Wording) -> String {
        let sample = &self.trace.samples[at];
        let event = wording.assignment(self.query, sample.states[self.query]);
        match (self.is_weighting(), sample.weight().is_zero()) {
            (true, true) => "Its weight is 0, so it counts for nothing.".into(),
            (true, false) => {
                format!("Its weight, {}, goes to {event}.", sample.weight().to_digits(wording.digits))
            }
            (false, true) => "It is rejected, so it is not counted.".into(),
            (false, false) => format!("It counts once for {event}."),
        }
    }

    pub(super) fn count_page(&self, at: usize, wording: &Wording) -> Report {
        let sample = &self.trace.samples[at];
        let mut sheet = Sheet::new(wording, format!("{}: the tally", self.place(at)));
        sheet.part(Need::Helpful).say(spelled(&self.reached(&sample.draws), &sample.states, wording) + ".");
        sheet.part(Need::Always).say(self.verdict(at, wording));
        let grown = (!sample.weight().is_zero()).then_some(sample.states[self.query]);
        sheet.part(Need::Always).append(self.tally(at + 1, grown, wording));
        sheet.part(Need::Spare).aside(self.division(at + 1, wording));
        self.history(at + 1, &mut sheet);
        sheet.finish()
    }

    /// Lists the latest of the first `count` samples, a row each, where there is room for a column for every node.
    pub(super) fn history(&self, count: usize, sheet: &mut Sheet) {
        let (wording, nodes) = (sheet.wording, &self.trace.order);
        if count < 2 || nodes.len() * NARROWEST_COLUMN > wording.width {
            return;
        }
        let names = nodes.iter().map(|&node| wording.name(node));
        let mut table = Table::labelled(
            chain([String::new()], names),
            [if self.is_weighting() { "weight" } else { "" }.into()],
        );
        let most = if wording.in_panel { MOST_RECALLED } else { wording.rows };
        for at in count.saturating_sub(most)..count {
            let sample = &self.trace.samples[at];
            let reached = &nodes[..self.reached(&sample.draws).len()];
            let states = reached.iter().map(|&node| wording.state(node, sample.states[node]));
            let outcome = match sample.weight() {
                weight if self.is_weighting() => weight.to_digits(wording.digits),
                weight => if weight.is_zero() { "rejected" } else { "" }.into(),
            };
            table.labelled_row(chain([grouped(at as u64 + 1)], states), [outcome]);
        }
        if table.lines(usize::MAX, wording.ascii).iter().all(|line| line.width() <= wording.width) {
            sheet.part(Need::Spare).table(table);
        }
    }

    /// How the estimate comes from the first `count` samples, or why there is none.
    fn division(&self, count: usize, wording: &Wording) -> String {
        let total: Scaled = self.trace.tally(self.query, count).into_iter().sum();
        match total.to_count().unwrap_or(0) {
            _ if count == 0 => {
                "The numbers ran out before the first sample was whole, so there is no estimate.".into()
            }
            _ if total.is_zero() && self.is_weighting() => {
                "Every weight is 0, so there is no estimate.".into()
            }
            _ if total.is_zero() => "Every sample was rejected, so there is no estimate.".into(),
            _ if self.is_weighting() => {
                format!(
                    "An estimate is a state's weight divided by the total, {}.",
                    total.to_digits(wording.digits)
                )
            }
            _ if self.is_gibbs() => {
                format!("An estimate is a state's share of the {}.", counted(count, "sample"))
            }
            kept => format!(
                "An estimate is a state's share of the samples kept, {} of {}.",
                grouped(kept),
                grouped(count as u64)
            ),
        }
    }

    pub(super) fn result(&self, wording: &Wording) -> Report {
        let (trace, count, mut sheet) =
            (&self.trace, self.trace.samples.len(), Sheet::new(wording, "The estimate"));
        sheet.part(Need::Always).say(self.division(count, wording));
        sheet.part(Need::Always).append(self.tally(count, None, wording));
        if trace.unused > 0 && count > 0 {
            let left = counted(trace.unused, "number");
            sheet
                .part(Need::Wanted)
                .say(format!("The numbers ran out. An unfinished sample, of {left}, is dropped."));
        }
        let has_zero = |node| {
            let own = trace.network.node(node);
            own.gate()
                .filter(|_| own.is_wide())
                .map_or_else(|| own.written(), |gate| &gate.leak)
                .contains(&0.0)
                && !trace.is_decision(node)
        };
        sheet.part(Need::Helpful).aside(if self.is_gibbs() && trace.members().any(has_zero) {
            "More samples usually close in on the exact answer, though a 0 in a table can trap the chain."
        } else {
            "With more samples, the estimate closes in on the exact answer."
        });
        self.history(count, &mut sheet);
        sheet.finish()
    }
}
