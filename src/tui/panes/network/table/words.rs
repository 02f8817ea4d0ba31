//! What a [`Sheet`] calls its rows and columns, and its cells in words or, with the details, as formulas.

use std::ops::Range;

use itertools::Itertools;

use super::sheet::{Cell, Content, Effect, Sheet};
use crate::analysis::working::in_prose;
use crate::model::{Model, Node, Parent};
use crate::report::Report;
use crate::text::names::listed;
use crate::text::number::{amount, exact, probability};
use crate::text::{Rich, Role};
use crate::tui::context::Context;

/// More than anyone types, and fewer than scaling a row leaves.
const SPOKEN_DIGITS: usize = 8;

impl<'a> Sheet<'a> {
    pub fn title(&self, as_formula: bool) -> Rich {
        let (name, unit) =
            (self.node.label(), self.node.scale.unit.as_ref().map(|unit| format!(", in {unit}")));
        let (before, after) = match self.content {
            Content::Gate => ("", format!(" is a {}", self.model.gate_name(self.node))),
            Content::Payoffs => ("The payoffs of ", unit.unwrap_or_default()),
            _ if as_formula => {
                let parents = self.node.parents.iter().map(|&parent| self.in_formula(parent)).collect_vec();
                return Rich::new(format!("P({})", conditioned(name, &parents)), Role::Strong);
            }
            Content::Normals => ("The mean and spread of ", unit.unwrap_or_default()),
            Content::Chances => ("The chances of ", String::new()),
        };
        Rich::from(before).and(name, Role::Strong).and(after, Role::Plain)
    }

    fn in_formula(&self, parent: Parent) -> String {
        format!("{}{}", self.model.nodes[parent].label(), if parent.earlier { "@-1" } else { "" })
    }

    pub fn column_name(&self, column: usize) -> String {
        match (self.content, self.sloped(column)) {
            (Content::Chances, _) => self.node.state_label(column).into(),
            (Content::Gate, _) if self.model.is_noisy_or(self.node) => "strength".into(),
            (Content::Gate, _) => self.state_at(column + 1).into(),
            (Content::Payoffs, _) => "payoff".into(),
            (Content::Normals, Some(parent)) => format!("per {}", labelled(self.model, parent)),
            (Content::Normals, None) if column > 0 => "sd".into(),
            (Content::Normals, None) => {
                if self.later.sloped.is_empty() { "mean" } else { "intercept" }.into()
            }
        }
    }

    /// The state of a gate at a level of severity.
    pub fn state_at(&self, level: usize) -> &str {
        self.node.gate().map_or("", |gate| self.node.state_label(gate.severity[level]))
    }

    /// What the columns of labels are headed.
    pub fn label_names(&self) -> Vec<String> {
        if self.content == Content::Gate {
            return vec!["cause".into()];
        }
        let step = self.first.is_some().then(|| "step".into());
        step.into_iter().chain(self.later.given.iter().map(|&parent| labelled(self.model, parent))).collect()
    }

    /// Each parent that has a state in `row`, with that state.
    fn given(&self, row: usize) -> Vec<(Parent, &'a str)> {
        let part = self.part(row);
        part.given.iter().copied().zip(self.combinations(row).titles(row - part.rows.start)).collect()
    }

    /// One for each of [`Self::label_names`].
    pub fn row_labels(&self, row: usize) -> Vec<&str> {
        if self.content == Content::Gate {
            return vec![&self.effects[row].label];
        }
        let step = self.first.is_some().then(|| if self.is_first(row) { "first" } else { "later" });
        let given = self.given(row);
        let state =
            |parent: &Parent| given.iter().find(|(other, _)| other == parent).map_or("", |(_, state)| state);
        step.into_iter().chain(self.later.given.iter().map(state)).collect()
    }

    /// The rows that share their first `labels` with `row`, and those labels in words.
    pub fn block(&self, row: usize, labels: usize) -> (Range<usize>, String) {
        let shown = &self.later.given[labels - usize::from(self.first.is_some())..];
        let part = self.part(row);
        let varying = shown.iter().filter(|parent| part.given.contains(parent)).copied().collect_vec();
        let size = self.model.combinations(&varying).count();
        let start = row - (row - part.rows.start) % size;
        let shared = self.label_names().into_iter().zip(self.row_labels(row)).take(labels);
        let shared =
            shared.filter(|(_, state)| !state.is_empty()).map(|(name, state)| format!("{name} = {state}"));
        (start..start + size, in_prose(shared, "and"))
    }

    /// A cell as the grid shows it.
    pub fn rounded(&self, cell: Cell, digits: usize) -> String {
        match (self.get(cell), self.content) {
            (None, _) => if self.has(cell) { "·" } else { "" }.into(),
            (Some(p), Content::Chances | Content::Gate) => probability(p, digits),
            (Some(x), Content::Payoffs | Content::Normals) => amount(x, digits),
        }
    }

    /// A cell in full, since the grid rounds numbers and cuts names short. The number comes before the parents,
    /// which may be more than there is room for.
    pub fn in_words(&self, cell: Cell, as_formula: bool) -> Rich {
        let name = self.node.label();
        let value = match self.get(cell) {
            None => "not given yet".into(),
            Some(x) if as_formula => exact(x),
            Some(_) => self.rounded(cell, SPOKEN_DIGITS),
        };
        let said = |before: String, after: String| {
            Rich::from(before).and(&value, Role::Strong).and(after, Role::Plain)
        };
        let event = || format!("{name} = {}", self.node.state_label(cell.column));
        let outcome = || match self.model.is_noisy_or(self.node) {
            true => name.into(),
            false => format!("{name} = {}", self.state_at(cell.column + 1)),
        };
        match (self.content, self.effects.get(cell.row)) {
            (Content::Gate, Some(Effect { cause: Some(_), label })) => {
                said(format!("The chance that {label} alone brings about {} is ", outcome()), ".".into())
            }
            (Content::Gate, _) => {
                said(format!("The chance of {} with none of its causes is ", outcome()), ".".into())
            }
            (Content::Payoffs, _) => said(format!("{name} is "), self.when(cell.row)),
            (Content::Normals, _) => self.normal_in_words(cell),
            (Content::Chances, _) if as_formula => {
                let state = |(parent, state)| format!("{} = {state}", self.in_formula(parent));
                let given = self.given(cell.row).into_iter().map(state).collect_vec();
                let step = if self.is_first(cell.row) { " at the first step" } else { "" };
                said(format!("P({}) is ", conditioned(&event(), &given)), step.into())
            }
            _ if self.node.parents.is_empty() => {
                said(format!("Before any evidence, the chance of {} is ", event()), ".".into())
            }
            _ => said(format!("The chance of {} is ", event()), self.when(cell.row)),
        }
    }

    /// The whole row, with the cell's number standing out.
    fn normal_in_words(&self, cell: Cell) -> Rich {
        let mut words = Rich::from(format!("{} is normal", self.node.label()));
        for at in (0..self.columns).map(|column| Cell { column, ..cell }) {
            let Some(x) = self.get(at) else { continue };
            let (before, x, after) = match self.sloped(at.column) {
                Some(parent) => (
                    if x < 0.0 { " − " } else { " + " },
                    x.abs(),
                    format!(" × {}", labelled(self.model, parent)),
                ),
                None if at.column == 0 => (" with mean ", x, String::new()),
                None => (" and standard deviation ", x, String::new()),
            };
            let role = if at == cell { Role::Strong } else { Role::Plain };
            words =
                words.and(before, Role::Plain).and(amount(x, SPOKEN_DIGITS), role).and(after, Role::Plain);
        }
        words.and(self.when(cell.row), Role::Plain)
    }

    /// The end of a sentence about `row`.
    fn when(&self, row: usize) -> String {
        let state = |(parent, state): (Parent, &str)| {
            let name = self.model.nodes[parent].label();
            if parent.earlier {
                format!("{name} was {state} the step before")
            } else {
                format!("{name} = {state}")
            }
        };
        let given = in_prose(self.given(row).into_iter().map(state), "and");
        let step = if self.is_first(row) { " at the first step" } else { "" };
        format!("{step}{}{given}.", if given.is_empty() { "" } else { " when " })
    }
}

/// What the tab shows for a decision, which has no numbers.
pub fn decision(model: &Model, node: &Node, cx: &Context) -> Report {
    let mut report = Report::default();
    report.say(Rich::new(node.label(), Role::Strong).and(" is a decision", Role::Plain));
    report.gap().say(Rich::from("Its options: ").and(listed(node.state_labels()), Role::Accent));
    let known = |&parent: &Parent| labelled(model, parent);
    if node.parents.is_empty() {
        report.say("No arrow leads into it, so nothing is seen just for this choice.");
    } else {
        report.say(
            Rich::from("Known when it is made: ").and(listed(node.parents.iter().map(known)), Role::Accent),
        );
    }
    if model.is_dynamic() || model.nodes.iter().filter(|node| node.is_decision()).count() > 1 {
        report.say("What earlier decisions knew and chose is remembered.");
    }
    report.gap().say(cx.with_keys("{table.edit} changes the options."));
    report.aside(
        "Connect a node to it to make that node known. Connect it to a utility to say what each option pays.",
    );
    report
}

/// `Rain`, or `previous Rain`.
pub fn labelled(model: &Model, parent: Parent) -> String {
    format!("{}{}", if parent.earlier { "previous " } else { "" }, model.nodes[parent].label())
}

/// `A | B, C`.
fn conditioned(event: &str, given: &[String]) -> String {
    if given.is_empty() { event.into() } else { format!("{event} | {}", given.join(", ")) }
}
