//! The working in sentences, for a reader who does not know the textbook's notation.

use itertools::Itertools;

use super::notation::{MOST_PARTS, Notation, counted};
use crate::infer::trace::{Cells, EliminationPlan, FactorCell, FactorId, Operation, Term};
use crate::model::NodeId;
use crate::report::Report;
use crate::report::phrase::{Phrase, joined, words};

/// A sentence names up to this many nodes or tables, and only counts more.
const MOST_NAMED: usize = 4;

impl Notation {
    /// `Wanted: the chance of Burglary, given JohnCalls = true.`
    pub fn wanted(&self) -> Phrase {
        let findings = self.findings();
        let given = if findings.width() <= self.widest_findings() { findings } else { words("the evidence") };
        let subject = match self.formula.query().map(|query| self.label(query)) {
            Some(query) if self.formula.findings().is_empty() => query,
            Some(query) => query.words(", given ").then(given),
            None => given,
        };
        words("Wanted: the chance of ").then(subject).words(".")
    }

    /// `Earthquake, Alarm`, or `22 nodes`.
    pub(super) fn few(&self, nodes: &[NodeId]) -> Phrase {
        if nodes.len() <= MOST_NAMED {
            words(self.labels(nodes))
        } else {
            counted(nodes.len().into(), "node")
        }
    }

    pub(super) fn enumeration_story(&self) -> Report {
        let (mut report, hidden) = (Report::default(), self.formula.hidden());
        let plan = match hidden {
            [] => words("No other node is unknown, so there is one term"),
            _ => words("Not known: ")
                .then(self.few(hidden))
                .words(". So add up ")
                .then(counted(self.formula.term_count(), "term"))
                .words(", one for each way that they could be"),
        };
        report.say(self.wanted()).say(plan.words(". A term multiplies one number from each node's table."));
        report.append(self.remarks());
        report
    }

    /// The whole of an enumeration, in a sentence.
    pub fn enumeration_plan(&self) -> Phrase {
        let work = match self.formula.hidden() {
            [] => words(", multiply the rows"),
            _ => words(", add ").then(counted(self.formula.term_count(), "term")),
        };
        let division = match &self.columns()[..] {
            _ if self.formula.query().is_none() => Phrase::default(),
            [first, second] => {
                let both = first.clone().words(" + ").then(second.clone());
                words(", then divide ").then(first.clone()).words(" by ").then(both)
            }
            _ => words(", then divide each column by their total"),
        };
        words("For the chance of ").then(self.subject()).then(work).then(division).words(".")
    }

    /// The whole of an elimination, in a sentence.
    pub fn elimination_plan(&self) -> Phrase {
        words("A shortcut to the chance of ")
            .then(self.subject())
            .words(": remove the unknown nodes one by one.")
    }

    fn subject(&self) -> Phrase {
        self.formula.query().map_or_else(|| words("the evidence"), |query| self.label(query))
    }

    /// What follows `Term 1 of 4`: ` tries the unknown nodes as Earthquake = true, Alarm = true.`
    pub fn supposition(&self, term: &Term) -> Phrase {
        let hidden = self.formula.hidden();
        let supposed = match hidden.len() {
            0 => return words(": no other node is unknown."),
            1..=MOST_NAMED => self.term_states(term),
            _ => words(format!("one combination of {} states", hidden.len())),
        };
        let nodes = if hidden.len() == 1 { "node" } else { "nodes" };
        words(format!(" tries the unknown {nodes} as ")).then(supposed).words(".")
    }

    pub(super) fn elimination_story(&self, plan: &EliminationPlan) -> Report {
        let mut report = Report::default();
        let method = match plan.order() {
            [] => words("No other node is unknown, so the tables are only multiplied."),
            order => words("Remove the unknown nodes in turn (")
                .then(self.few(order))
                .words("): multiply the tables that mention one, then add over its states."),
        };
        let cost = words(" It takes ").then(counted(plan.cost().multiplications, "multiplication"));
        let other = self.formula.enumeration_cost().multiplications.to_grouped();
        report.say(self.wanted()).say(method.then(cost).words(format!("; enumeration takes {other}.")));
        report.append(self.remarks());
        report
    }

    /// What the step that makes factor `id` does.
    pub fn step_sentence(&self, plan: &EliminationPlan, id: FactorId) -> Phrase {
        let factor = &plan.factors()[id];
        let inputs = match factor.inputs.len() {
            ..=MOST_NAMED => {
                let names = factor.inputs.iter().map(|&input| self.factor_name(plan, input));
                joined(names, " × ", MOST_NAMED)
            }
            many => counted(many.into(), "table"),
        };
        let action = match factor.operation {
            Operation::Given(_) => return words("These numbers are given, so the trail ends here."),
            Operation::Normalise => {
                return words("Divide each number of ")
                    .then(inputs)
                    .words(" by their total, so that they add up to 1.");
            }
            Operation::Restrict => {
                let scope = &plan.factors()[factor.inputs[0]].scope;
                let fixed = scope.iter().filter_map(|&node| Some((node, self.formula.fixed(node)?)));
                words("From ")
                    .then(inputs)
                    .words(", keep only the numbers for ")
                    .then(self.states(&fixed.collect_vec()))
            }
            Operation::Multiply(Some(node)) => words("To remove ")
                .then(self.label(node))
                .words(", first multiply the tables that mention it: ")
                .then(inputs),
            Operation::Multiply(None) => words("Multiply the tables that are left: ").then(inputs),
            Operation::SumOut(node) => words("Add up the rows of ")
                .then(inputs)
                .words(" that differ only in ")
                .then(self.label(node)),
        };
        action.words(".")
    }

    pub(super) fn states(&self, states: &[(NodeId, usize)]) -> Phrase {
        joined(states.iter().map(|&(node, state)| self.mention(node, Some(state))), ", ", MOST_PARTS)
    }

    /// `step 3's table at Earthquake = true`.
    pub(super) fn factor_with_states(
        &self,
        plan: &EliminationPlan,
        id: FactorId,
        states: &[(NodeId, usize)],
    ) -> Phrase {
        self.factor_name(plan, id)
            .words(if states.is_empty() { "" } else { " at " })
            .then(self.states(states))
    }

    /// Names `source` by its table, and by the state that is summed out of it to make `cell`.
    pub(super) fn operand_name(&self, cells: &Cells, cell: FactorCell, source: FactorCell) -> Phrase {
        let operation = cells.plan().factors()[cell.factor].operation;
        let summed =
            cells.states(source).into_iter().filter(|&(node, _)| operation == Operation::SumOut(node));
        self.factor_with_states(cells.plan(), source.factor, &summed.collect_vec())
    }
}
