//! What practice asks of the samples: the state drawn, the weight, a Gibbs conditional and the estimate.

use std::ops::Range;

use itertools::Itertools;

use super::Samples;
use super::pages::spelled;
use super::row::MOST_OUTCOMES;
use crate::analysis::Wording;
use crate::analysis::practice::{Question, Slip, needed};
use crate::infer::trace::{Action, Draw, Sample, Scaled, falls_on, products, shares};
use crate::model::NodeId;
use crate::report::panel::rows_near;
use crate::report::phrase::{Phrase, words};
use crate::report::{Report, Table};
use crate::text::number::probability;

/// Of a distribution, at most this many chances are asked for.
const MOST_ASKED: usize = 3;
/// The rows of a table that are given to choose from.
const MOST_ROWS: usize = 8;
/// The estimate is asked for from a list of up to this many samples, and else from their sums.
const MOST_SAMPLES: usize = 12;

/// The states whose chances are asked for. The last follows from the others.
fn asked_states(states: usize) -> Range<usize> {
    0..MOST_ASKED.min(states - 1)
}

impl Samples {
    /// The rows of the node's table about the one in use, whose cell for `state`, or else all of which, is needed.
    fn given_table(&self, node: NodeId, states: &[usize], state: Option<usize>, wording: &Wording) -> Report {
        let (own, rows) = (self.trace.network.node(node), self.trace.network.rows(node));
        let columns = rows_near(&[state.unwrap_or(0)], own.states.len(), MOST_OUTCOMES);
        let parents = own.parents.iter().map(|&parent| wording.name(parent));
        let mut table = Table::labelled(parents, columns.iter().map(|&column| wording.state(node, column)));
        let used = own.parents.iter().map(|&parent| states[parent]).collect_vec();
        let shown = if own.is_wide() {
            vec![used.clone()]
        } else {
            let near = rows_near(&[rows.index(used.iter().copied())], rows.count(), MOST_ROWS);
            near.into_iter().map(|row| rows.states(row)).collect()
        };
        let mut supposed = states.to_vec();
        for row in shown {
            own.parents.iter().zip(&row).for_each(|(&parent, &state)| supposed[parent] = state);
            let chances = self.trace.row(node, &supposed);
            let cell = |&column: &usize| {
                needed(
                    probability(chances[column], wording.digits),
                    row == used && state.is_none_or(|state| state == column),
                )
            };
            let labels =
                rows.variables().iter().zip(&row).map(|(parent, &state)| words(&parent.states[state]));
            table.labelled_row(labels, columns.iter().map(cell));
        }
        let mut report = Report::default();
        if !own.parents.is_empty() {
            report.say(format!("The sample has {}.", spelled(&own.parents, states, wording)));
        }
        report.aside(format!("The table of {}", wording.name(node))).table(table);
        report
    }

    /// The rows of the node's table, of which a slip would take the wrong one.
    fn rows(&self, node: NodeId) -> impl Iterator<Item = &[f64]> {
        let own = self.trace.network.node(node);
        let written = if own.is_wide() { &[] } else { own.written() };
        written.chunks(own.states.len()).take(MOST_ROWS * MOST_ROWS)
    }

    pub(super) fn state_question(&self, at: usize, draw: usize, wording: &Wording) -> Option<Question> {
        let sample = &self.trace.samples[at];
        let draw @ Draw { node, action, .. } = sample.draws[draw];
        let row = self
            .row(sample, draw, wording)
            .filter(|row| (2..=MOST_OUTCOMES).contains(&row.outcomes.len()))?;
        let what = match action {
            Action::Tested(_) => format!("Does it keep {}?", wording.assignment(node, sample.states[node])),
            _ => format!("Which state of {} does it draw?", wording.name(node)),
        };
        let prompt = format!("{}: the random number is {}. {what}", self.place(at), row.number(wording));
        let question = Question::choice(prompt, row.outcomes.clone(), row.hit).hint(
            "Add up the chances from the left. Take the first state at which the sum exceeds the number.",
        );
        if self.is_gibbs() || matches!(action, Action::Tested(_)) {
            let mut table = Table::labelled([], row.outcomes.clone());
            table.row(row.chances.iter().map(|&chance| needed(probability(chance, wording.digits), true)));
            return Some(question.given(table.into()));
        }
        let elsewhere = self.rows(node).map(|other| falls_on(other, row.number) as f64);
        Some(
            question
                .given(self.given_table(node, &sample.states, None, wording))
                .slip(Slip::WrongRow, elsewhere),
        )
    }

    pub(super) fn weight_question(&self, at: usize, draw: usize, wording: &Wording) -> Option<Question> {
        let sample = &self.trace.samples[at];
        let (before, factors) =
            self.weighing(sample, draw).filter(|(before, _)| before.to_f64().is_normal())?;
        let Draw { node, action, weight } = sample.draws[draw];
        let (state, mut given) = (sample.states[node], Report::default());
        let event = wording.assignment(node, state);
        given.say(
            words("The weight so far is ").then(needed(before.to_digits(wording.digits), true)).words("."),
        );
        if let Some(&likelihood) = factors.last().filter(|_| action != Action::Observed || factors.len() > 1)
        {
            let likelihood = needed(probability(likelihood, wording.digits), true);
            given.say(words(format!("The finding weighs {event} by ")).then(likelihood).words("."));
        }
        let question =
            Question::new(format!("{}: what is the weight after {event}?", self.place(at)), weight.to_f64())
                .arithmetic(self.weight_product(sample, draw, wording)?);
        if action != Action::Observed {
            return Some(
                question.given(given).hint("Multiply the weight by the finding's number for that state."),
            );
        }
        given.append(self.given_table(node, &sample.states, Some(state), wording));
        let with = |chance: f64| before.to_f64() * chance * factors[1..].iter().product::<f64>();
        let question = question
            .given(given)
            .hint("Multiply the weight by the chance of what was observed, given its parents.");
        Some(
            question
                .slip(Slip::Complement, [with(1.0 - factors[0])])
                .slip(Slip::WrongRow, self.rows(node).map(|row| with(row[state]))),
        )
    }

    pub(super) fn conditional_questions(&self, at: usize, wording: &Wording) -> Vec<Question> {
        let (node, states) = (self.trace.samples[at].draws[0].node, self.before(at));
        let factors = self.trace.blanket_factors(node, states);
        let weights = products(&factors);
        if weights.len() > MOST_ASKED {
            return Vec::new();
        }
        let mut given = Report::default();
        given
            .say(self.blanket_story(node, states, wording))
            .append(self.factor_table(node, states, false, wording));
        let product = |state: usize| {
            factors.iter().map(|(_, numbers)| probability(numbers[state], wording.digits)).join("×")
        };
        let total = (0..weights.len()).map(product).join(" + ");
        let with_row =
            |row: &[f64]| shares(&products(&[&[(factors[0].0, row.to_vec())], &factors[1..]].concat()));
        let question = |state: usize| {
            let (answer, event) = (shares(&weights)[state], wording.assignment(node, state));
            let prompt = format!("{}: what is the chance of {event}, given the others?", self.place(at));
            Question::new(prompt, answer)
                .given(given.clone())
                .hint("Multiply down each column, and divide this state's product by the total of them all.")
                .arithmetic(format!("{} / ({total})", product(state)))
                .slip(Slip::NotNormalised, [weights[state].to_f64()])
                .slip(Slip::Complement, [1.0 - answer])
                .slip(Slip::PriorLeftOut, shares(&products(&factors[1..])).get(state).copied())
                .slip(Slip::WrongRow, self.rows(node).map(|row| with_row(row)[state]))
        };
        asked_states(weights.len()).map(question).collect()
    }

    pub(super) fn estimate_questions(&self, wording: &Wording) -> Vec<Question> {
        let (samples, query) = (&self.trace.samples, self.query);
        let sums = self.trace.tally(query, samples.len());
        let total: Scaled = sums.iter().copied().sum();
        if total.is_zero() || sums.len() > MOST_OUTCOMES {
            return Vec::new();
        }
        let (estimate, show) = (shares(&sums), |weight: Scaled| weight.to_digits(wording.digits));
        let sum = if self.is_weighting() { "weight" } else { "count" };
        let mut table = Table::labelled([wording.name(query)], [sum.into()]);
        if samples.len() <= MOST_SAMPLES.min(wording.rows.saturating_sub(8)) {
            let is_rejected = |sample: &Sample| sample.weight().is_zero() && !self.is_weighting();
            for sample in samples {
                let own = if is_rejected(sample) {
                    "(rejected)".into()
                } else {
                    wording.state(query, sample.states[query])
                };
                table.row([Phrase::from(own), needed(show(sample.weight()), !is_rejected(sample))]);
            }
        } else {
            for (state, &sum) in sums.iter().enumerate() {
                table.row([wording.state(query, state).into(), needed(show(sum), true)]);
            }
        }
        let given = Report::from(table);
        let question = |state: usize| {
            let prompt = format!("What do the samples estimate for {}?", wording.assignment(query, state));
            Question::new(prompt, estimate[state])
                .given(given.clone())
                .hint(format!("Divide that state's {sum} by the total over all the states."))
                .arithmetic(format!("{} / {}", show(sums[state]), show(total)))
                .slip(Slip::Complement, [1.0 - estimate[state]])
                .slip(
                    Slip::NotNormalised,
                    [sums[state].to_f64(), sums[state].to_f64() / samples.len() as f64],
                )
        };
        asked_states(sums.len()).map(question).collect()
    }
}
