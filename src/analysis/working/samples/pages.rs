//! The opening of the samples, and the page of each draw.

use itertools::Itertools;

use super::Samples;
use super::row::{MOST_OUTCOMES, Row};
use crate::analysis::Wording;
use crate::analysis::beliefs::{UNDER_PLAN, heading};
use crate::analysis::working::sheet::{Need, Sheet};
use crate::infer::sampling::SamplingMethod;
use crate::infer::trace::{Action, Draw, Sample, Scaled};
use crate::model::{Finding, NodeId};
use crate::report::panel::{pointed, rows_near};
use crate::report::phrase::{Phrase, joined, number};
use crate::report::{Report, Table};
use crate::text::names::listed;
use crate::text::number::{counted, exact, grouped, probability};
use crate::text::{Rich, Role};

/// `Cloudy = true, Rain = false`
pub fn spelled(nodes: &[NodeId], states: &[usize], wording: &Wording) -> String {
    let each = nodes.iter().map(|&node| wording.assignment(node, states[node]));
    if wording.in_panel { listed(each) } else { each.format(", ").to_string() }
}

impl Samples {
    pub(super) fn opening(&self, wording: &Wording) -> Report {
        let (trace, mut sheet) = (&self.trace, Sheet::opening(wording, heading(self.trace.method)));
        let finding = |(node, finding): (_, &Finding)| match finding.observed {
            Some(state) if !finding.is_forced() && finding.soft.is_none() => wording.assignment(node, state),
            _ => finding.describe(wording.network.node(node)),
        };
        let given = listed(trace.findings.iter().map(finding));
        let given = if given.is_empty() { given } else { format!(", given {given}") };
        let plan =
            trace.network.follows_plan(&trace.findings).then(|| format!(" This assumes {UNDER_PLAN}."));
        let query = wording.name(self.query);
        sheet
            .part(Need::Always)
            .say(format!("Wanted: the chance of {query}{given}.{}", plan.unwrap_or_default()));
        sheet.part(Need::Wanted).say(match trace.method {
            SamplingMethod::Rejection => {
                "Make up cases (samples), drawing each node after its parents. Reject those that disagree with the evidence, and count the rest."
            }
            SamplingMethod::Weighting => {
                "Make up cases (samples), drawing each node after its parents. An observed node is not drawn: its chance multiplies the sample's weight."
            }
            SamplingMethod::Gibbs => {
                "Redraw the unobserved nodes one at a time, each given all the others. Every redraw makes a case (a sample) to count."
            }
        });
        if self.is_gibbs() {
            sheet.part(Need::Wanted).say(format!("Start: {}.", spelled(&trace.order, &trace.start, wording)));
        }
        let rule =
            "A draw takes the next random number, and the first state whose cumulative chance exceeds it.";
        sheet.part(Need::Spare).say(rule);
        let numbers = &self.draws.numbers;
        let each = numbers.iter().map(|&number| exact(number));
        sheet.part(Need::Helpful).say(match numbers.len() {
            0 if wording.in_panel => {
                format!("The numbers for {} are made up.", counted(trace.samples.len(), "sample"))
            }
            0 => format!("The random numbers come from the seed {}.", self.draws.seed),
            _ if wording.in_panel => format!("Your numbers: {}.", listed(each)),
            _ => format!("The random numbers: {}.", each.format(", ")),
        });
        sheet.finish()
    }

    /// `Sample 2 of 10`
    pub(super) fn place(&self, at: usize) -> String {
        format!("Sample {} of {}", grouped(at as u64 + 1), grouped(self.trace.samples.len() as u64))
    }

    /// What the random number of `draw` falls on, if it takes one.
    pub(super) fn row(
        &self,
        sample: &Sample,
        Draw { node, action, .. }: Draw,
        wording: &Wording,
    ) -> Option<Row> {
        let states =
            || (0..wording.network.node(node).states.len()).map(|state| wording.state(node, state)).collect();
        Some(match action {
            Action::Drawn(number) if self.is_gibbs() => {
                Row::new(states(), self.trace.conditional(node, &sample.states), number)
            }
            Action::Drawn(number) => {
                Row::new(states(), self.trace.row(node, &sample.states).to_vec(), number)
            }
            Action::Tested(number) => {
                let chances = self.trace.keeping(node, sample.states[node]).to_vec();
                Row::new(vec!["keep".into(), "reject".into()], chances, number)
            }
            Action::Observed | Action::Set => return None,
        })
    }

    /// ` given Cloudy = true`, unless `node` has no parents.
    pub(super) fn given(&self, node: NodeId, states: &[usize], wording: &Wording) -> String {
        match self.trace.parents(node) {
            [] => String::new(),
            parents => format!(" given {}", spelled(parents, states, wording)),
        }
    }

    /// The weight before a draw and the numbers that the draw multiplies it by, if there are any.
    pub(super) fn weighing(&self, sample: &Sample, draw: usize) -> Option<(Scaled, Vec<f64>)> {
        let Draw { node, action, .. } = sample.draws[draw];
        let finding =
            self.trace.findings.get(node).filter(|_| self.is_weighting() && action != Action::Set)?;
        let state = sample.states[node];
        let chance = (action == Action::Observed).then(|| self.trace.row(node, &sample.states)[state]);
        let likelihood = (chance.is_none() || finding.soft.is_some()).then(|| finding.weight(state));
        let before = draw.checked_sub(1).map_or(Scaled::one(), |last| sample.draws[last].weight);
        Some((before, chance.into_iter().chain(likelihood).collect()))
    }

    /// `0.5 × 0.9`
    pub(super) fn weight_product(&self, sample: &Sample, draw: usize, wording: &Wording) -> Option<Phrase> {
        let (before, factors) = self.weighing(sample, draw)?;
        let factors = factors.into_iter().map(|factor| probability(factor, wording.digits));
        Some(joined(
            [before.to_digits(wording.digits)].into_iter().chain(factors).map(number),
            " × ",
            usize::MAX,
        ))
    }

    pub(super) fn draw_page(&self, at: usize, draw: usize, wording: &Wording) -> Report {
        let (trace, sample) = (&self.trace, &self.trace.samples[at]);
        let Draw { node, action, weight } = sample.draws[draw];
        let (name, state) = (wording.name(node), sample.states[node]);
        let (event, given) = (wording.assignment(node, state), self.given(node, &sample.states, wording));
        let (verb, story) = match action {
            Action::Drawn(_) if self.is_gibbs() => {
                ("redraw", "Its new chances divide the range from 0 to 1.".into())
            }
            Action::Drawn(_) => ("draw", format!("Its chances{given} divide the range from 0 to 1.")),
            Action::Tested(_) => (
                "test",
                format!(
                    "The finding keeps {event} by chance: its likelihood over the highest. That takes another number."
                ),
            ),
            Action::Observed => (
                "weigh",
                format!(
                    "{event} is observed, so it takes no number. Its chance{given} multiplies the weight."
                ),
            ),
            Action::Set if trace.findings.is_forced(node) => {
                ("set", format!("{event} is set by intervention, so it takes no number and has no weight."))
            }
            Action::Set if trace.findings.state(node).is_some() => {
                ("set", format!("{event} is chosen, so it takes no number."))
            }
            Action::Set => ("set", format!("The best plan{given} chooses {event}. That takes no number.")),
        };
        let mut sheet = Sheet::new(wording, format!("{}: {verb} {name}", self.place(at)));
        sheet.part(Need::Always).say(story);
        if let Some(row) = self.row(sample, sample.draws[draw], wording) {
            sheet.part(Need::Always).picture(row.picture(wording));
            sheet.part(Need::Wanted).append(row.table(wording));
            let start = Rich::from(format!("The random number {} falls on ", row.number(wording)));
            let fall = start.and(&row.outcomes[row.hit], Role::Warning).and(".", Role::Plain);
            let verdict = sheet.part(Need::Always).say(fall);
            if trace.method == SamplingMethod::Rejection && weight.is_zero() {
                verdict
                    .say(Rich::new("That goes against the evidence, so the sample is rejected.", Role::Red));
            } else if trace.method == SamplingMethod::Rejection && trace.findings.state(node).is_some() {
                verdict.say("That agrees with the evidence.");
            } else if self.is_weighting() && trace.findings.get(node).is_some() {
                verdict.say("The finding on it weighs that state.");
            }
        } else if action == Action::Observed {
            sheet.part(Need::Wanted).append(self.row_in_use(node, &sample.states, wording));
        }
        if let Some(product) = self.weight_product(sample, draw, wording) {
            wording.work_out(sheet.part(Need::Always), "Weight", product, weight.to_digits(wording.digits));
        }
        let so_far = spelled(&self.reached(&sample.draws[..=draw]), &sample.states, wording);
        sheet.part(Need::Spare).say(Rich::new("The sample: ", Role::Muted).and(so_far, Role::Plain));
        if at > 0 {
            sheet.part(Need::Helpful).append(self.tally(at, None, wording));
        }
        self.history(at, &mut sheet);
        sheet.finish()
    }

    /// The row of an observed node, with the entry that counts.
    fn row_in_use(&self, node: NodeId, states: &[usize], wording: &Wording) -> Report {
        let (row, seen) = (self.trace.row(node, states), states[node]);
        let mut table = Table::labelled([""], ["chance"]);
        for state in rows_near(&[seen], row.len(), MOST_OUTCOMES) {
            let chance = Rich::new(
                probability(row[state], wording.digits),
                if state == seen { Role::Lit } else { Role::Plain },
            );
            table.row([pointed(state == seen, &wording.state(node, state).into()), chance]);
        }
        table.into()
    }
}
