//! A decision in words: its best option, the sums behind that, and what to find out first.

use itertools::Itertools;

use super::{Row, Sheet, Wording};
use crate::infer::analysis::{Choice, Prospect, Worth};
use crate::network::Decision;
use crate::text::Align::{Left, Right};
use crate::text::number::{counted, probability};
use crate::text::{Grid, Rich, Role, names};

pub const NO_DECISION: &str = "This network has no decision. To give it one, add a `decision` with \
    `options`, `given` and `payoffs` to its YAML, as in the burglary example.";

impl Wording<'_> {
    pub fn choice(&self, decision: &Decision, choice: &Choice) -> Sheet {
        let mut sheet = Sheet::default();
        sheet.say(Rich::new(decision.name.as_deref().unwrap_or("The decision"), Role::Strong));
        let line = |option: usize| {
            let (name, utility) = (&decision.options[option], choice.utilities[option]);
            let (mark, role) = if choice.is_best(option) { ("best", Role::Good) } else { ("", Role::Plain) };
            let standing = match choice.is_best(option) {
                true => "no option does better".into(),
                false => {
                    format!("{} less than the best", self.number(choice.utilities[choice.best] - utility))
                }
            };
            let detail = format!("The expected utility of {name} is {}: {standing}.", self.number(utility));
            (
                [name, &self.number(utility), mark].map(|text| Rich::new(text, role)).to_vec(),
                Row::about(None, detail),
            )
        };
        let grid = Grid::new([("option", Left), ("expected utility", Right), ("", Right)]);
        sheet.table(grid, self.leading_options(choice).map(line)).more(decision.options.len(), self.rows);
        sheet
    }

    /// Each expected utility as its sum of probability × payoff.
    pub fn utility_sums(&self, decision: &Decision, choice: &Choice) -> Sheet {
        let mut sheet =
            self.headed("The working", "Each outcome's probability times what the option then pays.");
        let options = self.leading_options(choice).collect_vec();
        let (shown, rest) = choice.rows.split_at(choice.rows.len().min((self.rows / options.len()).max(4)));
        let combinations = self.network.combinations(&decision.given);
        for option in options {
            let payoff = |row: usize| decision.payoffs[row * decision.options.len() + option];
            let term = |&(row, p): &(usize, f64)| {
                let outcome = self.assignments(&decision.given, row);
                let label = if self.is_roomy() { outcome.clone() } else { combinations.label(row) };
                let (pays, product) = (self.number(payoff(row)), self.number(p * payoff(row)));
                let p = probability(p, self.digits);
                let detail =
                    format!("P({outcome}) = {p}, and {} then pays {pays}.", decision.options[option]);
                let cells = [label, p, format!("× {pays}"), format!("= {product}")];
                (cells.map(Rich::from).to_vec(), Row::about(None, detail))
            };
            let remainder = (!rest.is_empty()).then(|| {
                let part =
                    choice.utilities[option] - shown.iter().map(|&(row, p)| p * payoff(row)).sum::<f64>();
                let cells = [
                    counted(rest.len(), "more row"),
                    "".into(),
                    "".into(),
                    format!("= {}", self.number(part)),
                ];
                (cells.map(|text| Rich::new(text, Role::Muted)).to_vec(), Row::default())
            });
            let total = Rich::new(self.number(choice.utilities[option]), Role::Strong);
            let mut heading = Rich::from(format!("{}: ", decision.options[option]));
            heading.append(&total);
            sheet
                .say(heading)
                .table(Grid::plain([Left, Right, Right, Right]), shown.iter().map(term).chain(remainder));
        }
        sheet
    }

    pub fn worths(&self, decision: &Decision, worths: &[Worth]) -> Sheet {
        let note = "The expected gain from choosing after seeing it: the most to pay for a look.";
        let mut sheet = self.headed("Worth of observing first", note);
        let Some(first) = worths.first().filter(|first| first.value > 0.0) else {
            sheet.aside("Nothing: no one node could change the choice.");
            return sheet;
        };
        let line = |worth: &Worth| {
            let cells = vec![
                self.name(worth.node).into(),
                self.bar(worth.value, first.value),
                self.number(worth.value).into(),
            ];
            (cells, Row::about(worth.node, self.policy(decision, worth)))
        };
        sheet.table(Grid::plain([Left, Right, Right]), worths.iter().take(self.rows).map(line));
        sheet.more(worths.len(), self.rows);
        if self.is_roomy() {
            sheet.say(self.policy(decision, first));
        }
        sheet
    }

    /// What would have to be seen for the choice to change.
    fn policy(&self, decision: &Decision, worth: &Worth) -> String {
        let switches = worth.prospects.iter().filter(|seen| seen.gain > 0.0).collect_vec();
        if switches.is_empty() {
            return format!("Whatever {} is, the choice stays the same.", self.name(worth.node));
        }
        let sentence = |seen: &&Prospect| {
            let (state, p) = (self.assignment(worth.node, seen.state), self.percent(seen.p));
            let option = names::listed([&decision.options[seen.best]]);
            format!("If {state} ({p} likely), {option} is better by {}.", self.number(seen.gain))
        };
        let rest = switches.len().checked_sub(3).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("{} would change it too.", counted(rest, "more state")));
        switches.iter().take(3).map(sentence).chain(rest).join(" ")
    }

    /// The options in order or, if they are too many, the best of them.
    fn leading_options(&self, choice: &Choice) -> impl Iterator<Item = usize> {
        let by_utility = |a: &usize, b: &usize| choice.utilities[*b].total_cmp(&choice.utilities[*a]);
        (0..choice.utilities.len()).k_smallest_by(self.rows, by_utility).sorted()
    }
}
