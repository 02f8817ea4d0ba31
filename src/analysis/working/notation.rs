//! How the working names its nodes, states and numbers, and how it states the question and the answer.

use std::sync::Arc;

use itertools::{Itertools, chain};

use crate::infer::trace::{Formula, InitialFactor, Scaled, Totals};
use crate::model::{Finding, NetworkNode, NodeId};
use crate::report::phrase::{Phrase, joined, name, number, symbols, words};
use crate::report::{Report, Table};
use crate::text::names::{listed, true_state};
use crate::text::number::{grouped, percent, probability};

/// The most parts of one list inside a formula.
pub(super) const MOST_PARTS: usize = 40;
/// Adding doubles can leave a sum that should be 1 this far below it.
const ROUNDING: f64 = 1e-13;

/// In words, a number down to this small is an ordinary decimal.
const SMALLEST_DECIMAL: f64 = 1e-9;

/// Words the working of one formula.
#[derive(Clone, Debug)]
pub struct Notation {
    pub(super) formula: Arc<Formula>,
    /// Each node's capital, if all are true/false nodes and no two start alike.
    initials: Option<Vec<char>>,
    /// Whether it does without letters and signs.
    pub(super) in_words: bool,
    digits: usize,
}

impl Notation {
    pub fn new(formula: Arc<Formula>, digits: usize) -> Self {
        let initial = |node: &NetworkNode| {
            true_state(&node.states)?;
            node.label().chars().next().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_uppercase())
        };
        let nodes = formula.network().nodes().iter();
        let initials: Option<Vec<char>> =
            nodes.map(|node| if node.is_chance() { initial(node) } else { Some(' ') }).collect();
        let initials = initials.filter(|initials| initials.iter().filter(|&&c| c != ' ').all_unique());
        Self { initials, in_words: false, formula, digits }
    }

    /// The same working for a reader who does not know the textbook's notation.
    pub fn spelled_out(&self) -> Self {
        Self { initials: None, in_words: true, ..self.clone() }
    }

    pub fn is_in_words(&self) -> bool {
        self.in_words
    }

    pub fn formula(&self) -> &Arc<Formula> {
        &self.formula
    }

    pub fn is_short(&self) -> bool {
        self.initials.is_some()
    }

    pub(super) fn node(&self, node: NodeId) -> &NetworkNode {
        self.formula.network().node(node)
    }

    /// `Alarm`, in either notation.
    pub fn label(&self, node: NodeId) -> Phrase {
        name(self.node(node).label())
    }

    /// `true`, in either notation.
    pub(super) fn state(&self, node: NodeId, state: usize) -> Phrase {
        name(self.node(node).state_label(state))
    }

    /// `A` or `Alarm`; with a state, `¬a` or `Alarm=false`.
    pub(super) fn mention(&self, node: NodeId, state: Option<usize>) -> Phrase {
        match (self.initials.as_ref().map(|initials| initials[node]), state) {
            (None, None) => self.label(node),
            (None, Some(state)) => self
                .label(node)
                .symbols(if self.in_words { " = " } else { "=" })
                .then(self.state(node, state)),
            (Some(initial), None) => symbols(initial),
            (Some(initial), state) => {
                let not = if state == true_state(&self.node(node).states) { "" } else { "¬" };
                symbols(format!("{not}{}", initial.to_ascii_lowercase()))
            }
        }
    }

    /// A state where its node is plain from the context: `¬a` or `false`.
    pub(super) fn brief_state(&self, node: NodeId, state: usize) -> Phrase {
        if self.is_short() { self.mention(node, Some(state)) } else { self.state(node, state) }
    }

    /// `P(a|B,e)` or `λ(A)`, with the states that `state` gives.
    pub(super) fn initial_factor(
        &self,
        initial: InitialFactor,
        state: impl Fn(NodeId) -> Option<usize>,
    ) -> Phrase {
        let mention = |node| self.mention(node, state(node));
        let conditions = self.formula.conditions(initial);
        let head = symbols(if let InitialFactor::Table(_) = initial { "P(" } else { "λ(" })
            .then(mention(initial.node()));
        let head = head.symbols(if conditions.is_empty() { "" } else { "|" });
        head.then(joined(conditions.iter().map(|&node| mention(node)), self.comma(), MOST_PARTS)).symbols(")")
    }

    /// Between a factor's arguments. Whole names need a space, at which a line can break.
    pub(super) fn comma(&self) -> &'static str {
        if self.is_short() { "," } else { ", " }
    }

    /// Where the numbers of an initial factor come from.
    pub fn source(&self, initial: InitialFactor) -> Phrase {
        let kind = if let InitialFactor::Table(_) = initial { "the table of " } else { "the finding on " };
        words(kind).then(self.label(initial.node()))
    }

    pub fn number(&self, weight: Scaled) -> Phrase {
        match weight.to_f64() {
            high if (0.5..1.0 - ROUNDING).contains(&high) => number(probability(high, self.digits)),
            low if self.in_words && (SMALLEST_DECIMAL..0.5).contains(&low) => {
                number(weight.to_digits(self.digits).parse().unwrap_or(low).to_string())
            }
            _ => number(weight.to_digits(self.digits)),
        }
    }

    /// The most cells that [`Self::number`] takes in all but extreme cases.
    pub fn number_width(&self) -> usize {
        self.digits + 5
    }

    /// `⟨5.13e-7, 1.564e-4⟩`, or a lone number as it is.
    pub fn vector(&self, weights: &[Scaled]) -> Phrase {
        bracketed(weights.iter().map(|&weight| self.number(weight)))
    }

    /// `part` as a share of `part` and `rest` together: as a number, and as a percentage. Neither reads
    /// as none or all unless it is.
    pub(super) fn share(&self, part: Scaled, rest: Scaled) -> [Phrase; 2] {
        let share = part / (part + rest);
        let (least, most) =
            (f64::from(!part.is_zero()) * ROUNDING, 1.0 - f64::from(!rest.is_zero()) * ROUNDING);
        let nearly = if share.to_f64() >= most && !rest.is_zero() { "≈" } else { "" };
        let percentage = percent(share.to_f64().clamp(least, most), self.digits - 1);
        [symbols(nearly).then(self.number(share)), number(percentage)]
    }
}

pub(super) fn bracketed(parts: impl ExactSizeIterator<Item = Phrase>) -> Phrase {
    match parts.len() {
        1 => joined(parts, "", 1),
        _ => symbols("⟨").then(joined(parts, ", ", MOST_PARTS)).symbols("⟩"),
    }
}

/// `1 term`, `2,579,890,176 terms`, `1.61e60 terms`.
pub(super) fn counted(count: Scaled, noun: &str) -> Phrase {
    number(count.to_grouped()).words(format!(" {noun}{}", if count == Scaled::one() { "" } else { "s" }))
}

const MOST_SUMS: usize = 3;
const MOST_LIKELIHOODS: usize = 6;
/// The most factors that a solution writes out in one product.
pub(super) const MOST_FACTORS: usize = 100;
/// The most terms or cells in all of one solution.
const MAX_LISTED: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the solution would list {} numbers, and the limit is {}", .0.to_grouped(), grouped(MAX_LISTED as u64))]
pub struct TooLong(Scaled);

pub(super) fn check_length(listed: Scaled) -> Result<(), TooLong> {
    if listed > MAX_LISTED.into() { Err(TooLong(listed)) } else { Ok(()) }
}

impl Notation {
    pub(super) fn titled(&self, method: &str) -> Report {
        let mut report = Report::default();
        let network = self.formula.network().name().map(|network| name(network).words(": "));
        report.title(network.unwrap_or_default().then(self.question()).words(format!(" by {method}")));
        report
    }

    fn finding(&self, node: NodeId, finding: &Finding) -> Phrase {
        let forced =
            finding.forced.map(|state| symbols("do(").then(self.mention(node, Some(state))).symbols(")"));
        let observed = finding.observed.map(|state| self.mention(node, Some(state)));
        let rule_out = |&state: &usize| self.mention(node, None).symbols("≠").then(self.state(node, state));
        let soft = finding.soft.as_ref().map(|_| self.likelihood_name(node));
        joined(chain!(forced, observed, finding.ruled_out.iter().map(rule_out), soft), ", ", MOST_PARTS)
    }

    pub(super) fn findings(&self) -> Phrase {
        let findings = self.formula.findings().iter().map(|(node, finding)| self.finding(node, finding));
        joined(findings, ", ", MOST_PARTS)
    }

    /// Findings that would take more cells than this are just called the evidence.
    pub(super) fn widest_findings(&self) -> usize {
        if self.in_words { 72 } else { 36 }
    }

    /// `P(B | j, ¬m)` or, with no query, `P(j, ¬m)`.
    pub fn question(&self) -> Phrase {
        let given =
            Some(self.findings()).filter(|given| (1..=self.widest_findings()).contains(&given.width()));
        let given = given.unwrap_or_else(|| name("evidence"));
        let inside = match self.formula.query().map(|query| self.mention(query, None)) {
            Some(query) if self.formula.findings().is_empty() => query,
            Some(query) => query.symbols(" | ").then(given),
            None => given,
        };
        symbols("P(").then(inside).symbols(")")
    }

    /// The question as a sum of products, up to its first `most` factors.
    /// `bound` gives the state by which a hidden node is written.
    pub(super) fn sum_of_products(&self, most: usize, bound: impl Fn(NodeId) -> Option<usize>) -> Phrase {
        let (hidden, initial_factors) = (self.formula.hidden(), self.formula.initial_factors());
        let sum = |over: Phrase| symbols("∑").subscript(over);
        let sums = match hidden.len() {
            0..=MOST_SUMS => hidden.iter().map(|&node| sum(self.mention(node, bound(node)))).collect(),
            _ => vec![sum(name("hidden"))],
        };
        let state = |node| bound(node).or(self.formula.fixed(node));
        let factors = initial_factors.iter().map(|&initial| self.initial_factor(initial, state));
        let factors = factors.chain(initial_factors.is_empty().then(|| self.number(Scaled::one())));
        let alpha = self.formula.query().map(|_| symbols("α"));
        let parts = chain!(alpha, sums, [joined(factors, " ", most)]);
        let formula = self.question().symbols(" = ").then(joined(parts, " ", usize::MAX));
        match initial_factors.len().saturating_sub(most) {
            0 => formula,
            more => formula.words(format!(" ({} more)", grouped(more as u64))),
        }
    }

    pub(super) fn labels(&self, nodes: &[NodeId]) -> String {
        listed(nodes.iter().map(|&node| self.node(node).label()))
    }

    /// Which nodes have no factor in the sum, if any.
    pub fn left_out(&self) -> Option<Phrase> {
        let nodes = self.formula.left_out();
        (!nodes.is_empty()).then(|| {
            if self.in_words {
                return words("Left out, as making no difference: ").then(self.few(nodes)).words(".");
            }
            words(format!("Left out, as summing to 1: {}.", self.labels(nodes)))
        })
    }

    /// What a reader needs in order to follow the formula.
    pub(super) fn remarks(&self) -> Report {
        let (mut report, findings) = (Report::default(), self.formula.findings());
        if self.findings().width() > self.widest_findings() {
            report.say(words("The evidence is ").then(self.findings()).words("."));
        }
        if let Some(left_out) = self.left_out() {
            let them = if self.formula.left_out().len() == 1 { "it" } else { "them" };
            let cause = format!(" Neither the query nor any finding descends from {them}.");
            report.say(if self.in_words { left_out } else { left_out.words(cause) });
        }
        let forced: Vec<_> = findings.nodes().filter(|&node| findings.is_forced(node)).collect();
        if !forced.is_empty() {
            report.say(words(format!("An intervention drops the table of {}.", self.labels(&forced))));
        }
        let is_likelihood = |initial: &&InitialFactor| matches!(initial, InitialFactor::Likelihood(_));
        let likelihoods = self.formula.initial_factors().iter().filter(is_likelihood);
        let spelled: Vec<_> =
            likelihoods.take(MOST_LIKELIHOODS + 1).map(|&initial| self.likelihood(initial)).collect();
        if !spelled.is_empty() {
            let spelled = joined(spelled, ", ", MOST_LIKELIHOODS);
            report.say(words("A finding weighs each state of its node: ").then(spelled).words("."));
        }
        if let Some(key) = self.key() {
            report.say(key);
        }
        report
    }

    fn likelihood(&self, initial: InitialFactor) -> Phrase {
        let states = 0..self.node(initial.node()).states.len();
        let weights: Vec<_> = states.map(|state| self.formula.entry(initial, state)).collect();
        self.likelihood_name(initial.node()).symbols(" = ").then(self.vector(&weights))
    }

    fn likelihood_name(&self, node: NodeId) -> Phrase {
        if self.in_words {
            return self.source(InitialFactor::Likelihood(node));
        }
        symbols("λ(").then(self.mention(node, None)).symbols(")")
    }

    /// What the formula's letters and signs stand for, if it has any.
    pub fn key(&self) -> Option<Phrase> {
        let mut sentences = if self.is_short() { self.letters() } else { Vec::new() };
        if !self.formula.hidden().is_empty() {
            sentences.push(symbols("∑").words(" adds over every state."));
        }
        if self.formula.query().is_some() {
            sentences.push(symbols("α").words(" scales the results to add up to 1."));
        }
        let key = sentences.into_iter().reduce(|key, sentence| key.words(" ").then(sentence));
        key.filter(|_| !self.in_words)
    }

    /// Names the nodes of the formula that are more than their letter, and shows how a state is written.
    fn letters(&self) -> Vec<Phrase> {
        let left_out = self.formula.left_out();
        let used =
            self.formula.network().chance_nodes().filter(|node| !left_out.contains(node)).collect_vec();
        let named = used
            .iter()
            .filter(|&&node| self.mention(node, None).to_string() != self.node(node).label())
            .map(|&node| self.mention(node, None).words(" is ").then(self.label(node)))
            .reduce(|list, letter| list.words(", ").then(letter));
        let example = used.first().map(|&node| {
            let holds = true_state(&self.node(node).states).unwrap_or(0);
            let [yes, no] = [holds, 1 - holds].map(|state| self.mention(node, Some(state)));
            yes.words(" means that ")
                .then(self.mention(node, None))
                .words(" is true, ")
                .then(no)
                .words(" false")
        });
        chain(named, example).map(|sentence| sentence.words(".")).collect()
    }

    /// Gives the posterior of a column, as a number and as a percentage.
    pub fn column_shares<'a>(&'a self, totals: &'a Totals) -> impl Fn(usize) -> [Phrase; 2] {
        let (Totals(sums), evidence) = (totals, totals.evidence());
        move |column| {
            // Only a column that holds over half needs the others added up afresh.
            let others = || sums[..column].iter().chain(&sums[column + 1..]).copied().sum();
            self.share(sums[column], evidence.less_small_part(sums[column]).unwrap_or_else(others))
        }
    }

    /// The answer under a heading.
    pub fn conclusion(&self, totals: &Totals, most: usize) -> Report {
        let mut report = Report::default();
        let is_scaled = self.formula.query().is_some() && !self.in_words;
        report.heading(words(if is_scaled { "Normalise" } else { "Result" }));
        report.append(self.answer(totals, most));
        report
    }

    /// The last step, for up to `most` states.
    pub(super) fn answer(&self, totals: &Totals, most: usize) -> Report {
        let (mut report, evidence) = (Report::default(), self.number(totals.evidence()));
        let Some(query) = self.formula.query() else {
            if self.in_words {
                report.say(words("The chance of the evidence is ").then(evidence).words("."));
            } else {
                report.formula(self.question().symbols(" = ").then(evidence));
            }
            if self.formula.network().chance_nodes().all(|node| self.formula.findings().state(node).is_some())
            {
                report.say("Every node is known, so the one term is the probability of that atomic event.");
            }
            return report;
        };
        let scaled = if self.in_words { words("divided") } else { symbols("× α") };
        let mut table = Table::labelled([self.label(query)], [words("sum"), scaled, words("")]);
        let share_of = self.column_shares(totals);
        for (state, &sum) in totals.0.iter().enumerate().take(most) {
            let [share, percentage] = share_of(state);
            table.row([self.state(query, state), self.number(sum), share, percentage]);
        }
        if self.in_words {
            let total = words("Divide each sum by their total, ").then(evidence);
            report.say(total.words(", so that the chances add up to 1."));
        } else {
            report.formula(self.question().symbols(" = α ").then(self.vector(&totals.0)));
            report.formula(symbols("α = 1 / P(").then(name("evidence")).symbols(") = 1 / ").then(evidence));
        }
        report.split_table(table).append(rest(totals.0.len().into(), most, "states"));
        report
    }
}

/// Says that only the first `shown` of `count` things are listed, if that is so.
pub(super) fn rest(count: Scaled, shown: usize, things: &str) -> Report {
    let mut report = Report::default();
    if count > shown.into() {
        let start = words(format!("The list stops after {} of ", Scaled::from(shown).to_grouped()));
        report.say(start.then(number(count.to_grouped())).words(format!(" {things}.")));
    }
    report
}
