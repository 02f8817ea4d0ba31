//! The expected utility of each option of the first open decision, and the sums behind those.

use itertools::Itertools;

use crate::analysis::conditioning::{Conditioned, possible};
use crate::analysis::declaration::Answer;
use crate::analysis::wording::{Wording, rest_of_panel};
use crate::infer::InferError;
use crate::infer::decision::{Plan, Policy, beats};
use crate::infer::factor::offsets;
use crate::model::NodeId;
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::number::{amount, counted, percents_apart, probability, told_apart};
use crate::text::{Rich, Role, names};

/// A sum of up to this many terms is always written out whole.
const FEWEST_TERMS: usize = 8;
/// Without the details, a sum stops after this many terms.
const SHORT_SUM: usize = 3;

/// The options of the first open decision that are not ruled out.
#[derive(Clone)]
pub struct ExpectedUtilities {
    decision: NodeId,
    /// States of the decision.
    pub options: Vec<usize>,
    pub utilities: Vec<f64>,
    /// The option with the highest; of several, the first.
    pub best: usize,
    /// The nodes that the payoffs depend on, if each expected utility is one sum over them. Otherwise there are none.
    given: Vec<NodeId>,
    /// Each row of `given` that can happen, with its posterior, the likeliest first.
    rows: Vec<(usize, f64)>,
    /// One for each option in each row of `given`.
    payoffs: Vec<f64>,
}

impl ExpectedUtilities {
    pub fn new(engine: &mut Conditioned, plan: &Plan, policy: &Policy) -> Result<Self, InferError> {
        let (network, decision) = (engine.network, policy.decision);
        let allowed = policy.utilities.iter().positions(Option::is_some).collect_vec();
        let mut choice = Self {
            utilities: policy.utilities.iter().flatten().copied().collect(),
            best: allowed.partition_point(|&option| option < policy.best),
            decision,
            options: allowed.clone(),
            given: Vec::new(),
            rows: Vec::new(),
            payoffs: Vec::new(),
        };
        if let (Ok(utility), 1) = (network.utilities().exactly_one(), plan.policies.len())
            && policy.given.is_empty()
            && network.children(decision) == [utility]
        {
            let (parents, payoffs) =
                (&network.node(utility).parents, network.node(utility).payoffs().unwrap_or_default());
            choice.given = parents.iter().copied().filter(|&parent| parent != decision).collect();
            let cells = offsets(network, &[&choice.given[..], &[decision]].concat(), [parents]);
            for row in cells.chunks(policy.utilities.len()) {
                choice.payoffs.extend(allowed.iter().map(|&option| payoffs[row[option][0]]));
            }
            let posterior = engine.joint(&choice.given)?;
            choice.rows = possible(&posterior).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect();
        }
        Ok(choice)
    }

    pub fn has_sums(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Whether `option` is the best, or tied with it.
    fn is_best(&self, option: usize) -> bool {
        let (best, own) = (self.utilities[self.best], self.utilities[option]);
        !beats(best, own, best.abs().max(own.abs()))
    }

    /// The chances of the likeliest outcomes, then each option's average with the sum that gives it.
    fn short_sums(&self, wording: &Wording, shown: impl Fn(f64) -> String) -> Report {
        let mut report = Report::default();
        let rows = &self.rows[..self.rows.len().min(SHORT_SUM)];
        let rest = if rows.len() < self.rows.len() { " …" } else { "" };
        let chance = percents_apart(&rows.iter().map(|&(_, p)| p).collect_vec(), wording.digits - 1);
        if !self.given.is_empty() {
            report.gap().say("Weigh each gain or loss by its chance:");
            for &(row, p) in rows {
                report.aside(format!("{} for {}", chance(p), wording.assignments(&self.given, row)));
            }
            report.gap();
        }
        for option in leading_options(wording, self) {
            let role = if self.is_best(option) { Role::Good } else { Role::Plain };
            let average =
                format!("{}: {} on average", self.name(option, wording), shown(self.utilities[option]));
            let mut sum = String::from("=");
            for (at, &(row, p)) in rows.iter().enumerate() {
                let rivals = &self.payoffs[row * self.options.len()..][..self.options.len()];
                let payoff = told_apart(rivals, wording.digits, amount)(rivals[option]);
                let signed = match payoff.strip_prefix('-') {
                    _ if at == 0 => payoff,
                    Some(loss) => format!("- {loss}"),
                    None => format!("+ {payoff}"),
                };
                sum += &format!(" {signed} × {}", chance(p));
            }
            let sum = (!self.given.is_empty()).then(|| Rich::new(sum + rest, Role::Muted));
            report.passage([Rich::new(average, role)].into_iter().chain(sum), Link::default());
        }
        wording.count_rest(&mut report, self.options.len(), wording.rows);
        report
    }

    fn name(&self, option: usize, wording: &Wording) -> String {
        wording.state(self.decision, self.options[option])
    }

    /// The best option, or those that tie.
    pub fn verdict(&self, wording: &Wording) -> Rich {
        let best = (0..self.utilities.len()).filter(|&option| self.is_best(option)).collect_vec();
        let start = if best.len() == 1 { "Best choice now: " } else { "Equally good now: " };
        let best = names::listed(best.iter().map(|&option| self.name(option, wording)));
        Rich::from(start).and(best, Role::Good).and(".", Role::Plain)
    }

    /// What each option is worth.
    pub fn report(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        let shown = told_apart(&self.utilities, wording.digits, amount);
        if !wording.details {
            report.append(self.short_sums(wording, shown));
            return report;
        }
        let line = |option: usize| {
            let (name, utility) = (&self.name(option, wording), self.utilities[option]);
            let (mark, role) = if self.is_best(option) { ("best", Role::Good) } else { ("", Role::Plain) };
            let standing = if self.is_best(option) {
                "no option does better".into()
            } else {
                format!("{} less than the best", wording.amount(self.utilities[self.best] - utility))
            };
            let detail = format!("On average, {name} pays {}: {standing}.", shown(utility));
            let cells = [name, &shown(utility), mark].map(|text| Rich::new(text, role));
            (cells.to_vec(), Link::about(None, detail))
        };
        let table = Table::new([("option", Left), ("expected utility", Right), ("", Right)]);
        report.table(table.with_linked_rows(leading_options(wording, self).map(line)));
        wording.count_rest(&mut report, self.options.len(), wording.rows);
        report
    }
}

/// Each expected utility as its sum of probability × payoff.
pub struct UtilitySums(pub Option<ExpectedUtilities>);

impl Answer for UtilitySums {
    fn report(&self, wording: &Wording) -> Report {
        let Some(choice) = self.0.as_ref().filter(|choice| choice.has_sums()) else {
            return Report::default();
        };
        let note = "Sums of probability × payoff, the likeliest outcome first.";
        let mut report = wording.headed("The expected utilities, worked out", note);
        let given = names::listed(choice.given.iter().map(|&node| wording.name(node)));
        let table = Table::new([(given.as_str(), Left), ("P", Right), ("payoff", Right), ("product", Right)]);
        let terms = (wording.rows / choice.options.len()).max(FEWEST_TERMS);
        let sums = leading_options(wording, choice).flat_map(|option| sum(wording, choice, option, terms));
        report.table(table.with_linked_rows(sums));
        report
    }

    fn rows_in_panel(&self, height: usize, used: usize) -> usize {
        rest_of_panel(height, used)
    }
}

/// A line for one option's total, and one for each of its first `terms`.
fn sum(wording: &Wording, choice: &ExpectedUtilities, option: usize, terms: usize) -> Vec<(Vec<Rich>, Link)> {
    let (name, total) = (&choice.name(option, wording), choice.utilities[option]);
    let payoff = |row: usize| choice.payoffs[row * choice.options.len() + option];
    let subtotal = |label: &str, value: String, role| {
        ([label, "", "", &value].map(|text| Rich::new(text, role)).to_vec(), Link::default())
    };
    let (shown, rest) = choice.rows.split_at(choice.rows.len().min(terms));
    let chances = told_apart(&shown.iter().map(|&(_, p)| p).collect_vec(), wording.digits, probability);
    let term = |&(row, p): &(usize, f64)| {
        let rivals = &choice.payoffs[row * choice.options.len()..][..choice.options.len()];
        let (chance, pays) = (chances(p), told_apart(rivals, wording.digits, amount)(payoff(row)));
        let outcome = wording.chance(wording.assignments(&choice.given, row));
        let detail = format!("{outcome} = {chance}, and {name} then pays {pays}.");
        let label = wording.row_label(&choice.given, row);
        let cells = [format!("  {label}"), chance, format!("× {pays}"), wording.amount(p * payoff(row))];
        (cells.map(Rich::from).to_vec(), Link::about(None, detail))
    };
    let total = told_apart(&choice.utilities, wording.digits, amount)(total);
    let mut lines = vec![subtotal(name, total, Role::Strong)];
    lines.extend(shown.iter().filter(|_| !choice.given.is_empty()).map(term));
    if !rest.is_empty() {
        let part = rest.iter().map(|&(row, p)| p * payoff(row)).sum();
        let label = format!("  {}", counted(rest.len(), "more row"));
        lines.push(subtotal(&label, wording.amount(part), Role::Muted));
    }
    lines
}

/// The options in order or, if they are too many, the best of them.
fn leading_options(wording: &Wording, choice: &ExpectedUtilities) -> impl Iterator<Item = usize> + use<> {
    let by_utility = |a: &usize, b: &usize| choice.utilities[*b].total_cmp(&choice.utilities[*a]);
    (0..choice.utilities.len()).k_smallest_by(wording.rows, by_utility).sorted()
}
