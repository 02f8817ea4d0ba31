//! The working of a plan whose tree is too large: one table for each decision, from the last to the first.

use itertools::Itertools;
use serde_json::{Value, json};

use super::plan::BestPlan;
use crate::analysis::beliefs::{UNDER_PLAN, described, given};
use crate::analysis::declaration::Answer;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::practice::Question;
use crate::analysis::wording::Wording;
use crate::analysis::working::Derivation;
use crate::infer::decision::{Policy, PolicyRow};
use crate::model::Network;
use crate::report::phrase::{number, symbols};
use crate::report::{Link, Phrase, Report, Table};
use crate::text::names::listed;
use crate::text::number::{amount, from_log, told_apart};
use crate::text::{Rich, Role};

const SENTENCES: usize = 4;
/// In the panel, a sum stops after this many terms.
const MOST_TERMS: usize = 3;
/// Practice does not ask for an average over more cases than this.
const MOST_CASES: usize = 8;

pub struct Stages {
    best: BestPlan,
    /// The log of the most leaves that the tree could have.
    log_leaves: f64,
    /// For each policy, the places of its rows with the likeliest first, and the average of their best values.
    rankings: Vec<(Vec<usize>, f64)>,
}

/// The title of a worked solution, and the findings.
pub fn opening(wording: &Wording) -> Report {
    let mut report = Report::default();
    report.title(
        wording.network.name().map_or("The best plan".into(), |name| format!("{name}: the best plan")),
    );
    report.append(given(described(wording.network, wording.findings).filter(|said| said != UNDER_PLAN)));
    report
}

/// `20.8% × (-80)`
pub fn product(wording: &Wording, p: f64, value: f64) -> Phrase {
    let amount = number(wording.amount(value));
    let amount = if value < 0.0 { symbols("(").then(amount).symbols(")") } else { amount };
    number(wording.percent(p)).symbols(" × ").then(amount)
}

impl Stages {
    pub fn new(best: BestPlan, log_leaves: f64) -> Self {
        let ranking = |Policy { rows, .. }: &Policy| {
            let order =
                (0..rows.len()).sorted_by(|&a, &b| rows[b].probability.total_cmp(&rows[a].probability));
            let average =
                rows.iter().map(|row| row.probability * row.utilities[row.choice].unwrap_or(0.0)).sum();
            (order.collect(), average)
        };
        Self { rankings: best.plan.policies.iter().map(ranking).collect(), best, log_leaves }
    }

    /// The policy that `step` works out.
    fn stage(&self, step: usize) -> Option<usize> {
        self.rankings.len().checked_sub(step).filter(|_| step > 0)
    }

    fn reason(&self) -> String {
        let method = if self.rankings.is_empty() {
            ""
        } else {
            " So it is rolled back a decision at a time, from the last, over only what each needs to know."
        };
        format!(
            "The decision tree would have up to {} tips, too many to draw.{method}",
            from_log(self.log_leaves, 3)
        )
    }

    fn introduction(&self, wording: &Wording, stage: usize) -> Report {
        let (mut report, policy) = (Report::default(), &self.best.plan.policies[stage]);
        report.heading(format!(
            "Decision {} of {}: {}",
            stage + 1,
            self.rankings.len(),
            wording.name(policy.decision)
        ));
        let needs = match listed(policy.given.iter().map(|&node| wording.name(node))) {
            none if none.is_empty() => "Take".into(),
            nodes => format!("For each case of {nodes}, take"),
        };
        let later = if stage + 1 < self.rankings.len() { ", with the later choices made well" } else { "" };
        report.say(format!("{needs} the option whose payoffs at stake average highest{later}."));
        report
    }

    fn cases(&self, wording: &Wording, stage: usize) -> Report {
        let (policy, (order, average)) = (&self.best.plan.policies[stage], &self.rankings[stage]);
        let line = |PolicyRow { row, probability, choice, utilities }: &PolicyRow| {
            let others = utilities.iter().enumerate().filter(|&(option, _)| option != *choice);
            let values = [utilities[*choice], others.filter_map(|(_, value)| *value).reduce(f64::max)];
            let shown = told_apart(&values.iter().flatten().copied().collect_vec(), wording.digits, amount);
            let [best, next] = values.map(|value| value.map(&shown).unwrap_or_default().into());
            let option = Rich::new(wording.state(policy.decision, *choice), Role::Good);
            (
                vec![
                    wording.row_label(&policy.given, *row).into(),
                    option,
                    wording.percent(*probability).into(),
                    best,
                    next,
                ],
                Link::default(),
            )
        };
        let table = Table::labelled(["case", "take"], ["chance", "worth", "next"]);
        let mut report = Report::default();
        wording.list(&mut report, table, order.iter().map(|&at| line(&policy.rows[at])));
        let [own, rest, all] =
            [*average, policy.elsewhere, self.best.plan.expected_utility].map(|x| wording.amount(x));
        let term = |&at: &usize| {
            let PolicyRow { probability, choice, utilities, .. } = &policy.rows[at];
            product(wording, *probability, utilities[*choice].unwrap_or(0.0)).to_string()
        };
        let most = if wording.in_panel { MOST_TERMS } else { wording.rows };
        let terms = order.iter().take(most).map(term).chain((order.len() > most).then(|| "…".into()));
        let sum = format!("On average, {} = {own}.", { terms }.join(" + "));
        report.say(match policy.elsewhere {
            0.0 => sum,
            _ => format!("{sum} The other payoffs add {rest}, making {all}."),
        });
        report
    }
}

impl Derivation for Stages {
    fn last_step(&self) -> usize {
        self.rankings.len() + 1
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let mut report = Report::default();
        match self.stage(step) {
            Some(stage) => {
                report = self.introduction(wording, stage);
                // The headings, the count of the rest and the average take the other lines.
                let rows =
                    wording.rows.saturating_sub(report.lines(wording.width, wording.ascii).len() + 8).max(1);
                report.section(self.cases(&Wording { rows, ..*wording }, stage))
            }
            None if step == 0 => report.heading("Which plan is best?").say(self.reason()),
            None => report.append(self.best.summary(wording, SENTENCES)),
        };
        report
    }

    fn marks(&self, step: usize, _: &Network) -> Marks {
        let Some(stage) = self.stage(step) else { return Marks::default() };
        let Policy { decision, given, .. } = &self.best.plan.policies[stage];
        let mut marks = Marks::lit(&[*decision], "choosing");
        marks.merge(&Marks::on(given.iter().copied(), Mark::new(Role::Blue, '★'), "known, and matters"));
        marks
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let Some(stage) = self.stage(step) else { return Vec::new() };
        let (Policy { decision, given, rows, .. }, (_, average)) =
            (&self.best.plan.policies[stage], &self.rankings[stage]);
        if !(2..=MOST_CASES).contains(&rows.len()) {
            return Vec::new();
        }
        let case = |own: &PolicyRow| {
            (wording.row_label(given, own.row), own.probability, own.utilities[own.choice].unwrap_or(0.0))
        };
        let prompt = format!("What is the best option of {} worth, on average?", wording.name(*decision));
        let cases = rows.iter().map(case).collect_vec();
        vec![Question::average(prompt, *average, ["chance", "worth"], &cases, wording.digits)]
    }

    fn solution(&self, wording: &Wording) -> Report {
        let mut report = opening(wording);
        report.say(self.reason()).say(
            "A table has the cases that come up under the best plan, with the worth of the best option and of the next best.",
        );
        for stage in (0..self.rankings.len()).rev() {
            report.append(self.introduction(wording, stage)).append(self.cases(wording, stage));
        }
        report.heading("Result").append(self.best.summary(wording, wording.rows));
        report
    }

    fn json(&self, network: &Network) -> Value {
        let mut json = self.best.json(network);
        json["tree"] = json!(null);
        json
    }
}
