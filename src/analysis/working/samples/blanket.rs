//! A node's conditional for Gibbs, built from the tables of its Markov blanket.

use itertools::Itertools;

use super::Samples;
use super::pages::spelled;
use crate::analysis::Wording;
use crate::analysis::practice::needed;
use crate::analysis::working::sheet::{Need, Sheet, add_table};
use crate::infer::trace::{InitialFactor, Scaled, products, shares};
use crate::model::NodeId;
use crate::model::independence::Blanket;
use crate::report::phrase::{number, words};
use crate::report::{Report, Table};
use crate::text::number::probability;

/// The cells that a panel keeps for the names of the factors, and for the numbers of one state.
const NAME_WIDTH: usize = 14;
const COLUMN_WIDTH: usize = 9;

impl Samples {
    /// What the redraw of `node` depends on.
    pub(super) fn blanket_story(&self, node: NodeId, states: &[usize], wording: &Wording) -> String {
        let Blanket { parents, children, co_parents, .. } =
            Blanket::of(&self.trace.network, &self.trace.findings, node);
        let mut members = [parents, children, co_parents].concat();
        members.retain(|&member| self.trace.network.node(member).has_table());
        match &members[..] {
            [] => "Its Markov blanket is empty, so no other node matters.".into(),
            _ => format!("Only its Markov blanket matters: {}.", spelled(&members, states, wording)),
        }
    }

    /// `P(Wet=true | Sprinkler, Rain=true)`, in which `node` has no state. A panel says it more briefly.
    fn factor_name(
        &self,
        factor: InitialFactor,
        node: NodeId,
        states: &[usize],
        wording: &Wording,
    ) -> String {
        let mention =
            |other| if other == node { wording.name(node) } else { wording.assignment(other, states[other]) };
        match factor {
            InitialFactor::Likelihood(_) => "its finding".into(),
            InitialFactor::Table(own) if wording.in_panel && own == node => "its own row".into(),
            InitialFactor::Table(child) if wording.in_panel => mention(child),
            InitialFactor::Table(head) => match self.trace.parents(head) {
                [] => format!("P({})", mention(head)),
                parents => format!(
                    "P({} | {})",
                    mention(head),
                    parents.iter().map(|&parent| mention(parent)).join(", ")
                ),
            },
        }
    }

    /// A row for each factor and a column for each state, and the products too if it `is_worked`.
    pub(super) fn factor_table(
        &self,
        node: NodeId,
        states: &[usize],
        is_worked: bool,
        wording: &Wording,
    ) -> Report {
        let factors = self.trace.blanket_factors(node, states);
        let (weights, digits) = (products(&factors), wording.digits);
        let (columns, rows) = if wording.in_panel {
            (wording.width.saturating_sub(NAME_WIDTH) / COLUMN_WIDTH, wording.rows.saturating_sub(10))
        } else {
            (wording.rows, usize::MAX)
        };
        let (columns, rows) = (columns.max(2).min(weights.len()), rows.max(3).min(factors.len()));
        let headings = (0..columns).map(|state| wording.state(node, state));
        let mut table = Table::labelled([format!("if {} is", wording.name(node))], headings);
        for (at, (factor, numbers)) in factors.iter().enumerate().take(rows) {
            let name = self.factor_name(*factor, node, states, wording);
            let cell = |&p: &f64| {
                if is_worked { number(probability(p, digits)) } else { needed(probability(p, digits), true) }
            };
            table.labelled_row(
                [words(format!("{} {name}", if at == 0 { " " } else { "×" }))],
                numbers[..columns].iter().map(cell),
            );
        }
        let scaled =
            |numbers: &[Scaled]| numbers[..columns].iter().map(|p| number(p.to_digits(digits))).collect_vec();
        if rows < factors.len() {
            let rest = scaled(&products(&factors[rows..]));
            table.labelled_row([words(format!("× {} more", factors.len() - rows))], rest);
        }
        if is_worked {
            let total: Scaled = weights.iter().copied().sum();
            table.labelled_row([words("= product")], scaled(&weights));
            let conditional =
                shares(&weights).into_iter().take(columns).map(|p| wording.fresh(probability(p, digits)));
            table.labelled_row([words(format!("/ total {}", total.to_digits(digits)))], conditional);
        }
        let mut report = Report::default();
        add_table(wording, &mut report, table);
        report.and_more(weights.len(), columns, "state");
        report
    }

    pub(super) fn conditional_page(&self, at: usize, wording: &Wording) -> Report {
        let (node, states) = (self.trace.samples[at].draws[0].node, self.before(at));
        let name = wording.name(node);
        let mut sheet = Sheet::new(wording, format!("{}: chances for {name}", self.place(at)));
        sheet.part(Need::Wanted).say(self.blanket_story(node, states, wording));
        sheet.part(Need::Always).append(self.factor_table(node, states, true, wording));
        sheet.explain(
            "For each state, multiply its own chance by the chance of each child being as it is. Divide by the total.",
            &["P(x | blanket) = α P(x | parents) Π P(child | its parents)"],
        );
        if at > 0 {
            sheet.part(Need::Helpful).append(self.tally(at, None, wording));
        }
        self.history(at, &mut sheet);
        sheet.finish()
    }
}
