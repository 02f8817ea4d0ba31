//! One learned row of a Gaussian node, in words and with its working.

use itertools::Itertools;

use super::distributions::located;
use super::learning::count_in_words;
use crate::learn::{Learned, Remark};
use crate::model::{Cpd, LinearGaussian, Model, NodeKey};
use crate::report::{Align, Report, Table};
use crate::text::number::amount;
use crate::text::{Rich, Role, names};

pub struct RowRegression<'a> {
    name: &'a str,
    parents: Vec<String>,
    normal: &'a LinearGaussian,
    cases: f64,
    /// Those among them that had a gap, and those that `--trust` added to them.
    filled_in: f64,
    trusted: f64,
    is_reached: bool,
    remark: Option<&'a Remark>,
}

fn number(x: f64) -> String {
    amount(x, 4)
}

impl<'a> RowRegression<'a> {
    /// `None` unless `node` is Gaussian and was learned.
    pub fn new(model: &'a Model, learned: &'a Learned, node: NodeKey, row: usize) -> Option<Self> {
        let (table, own) = (learned.table(node.into())?, &model.nodes[node]);
        let Cpd::Gaussian(normals) = &table.cpd else { return None };
        let remark = learned.remarks.iter().find(|(key, at, _)| (*key, *at) == (node.into(), row));
        Some(Self {
            name: own.label(),
            parents: model.gaussian_parents(own).map(|parent| model.parent_name(parent)).collect(),
            normal: &normals[row],
            cases: table.counts[row],
            filled_in: table.counts[row] - table.whole[row],
            trusted: table.pseudocounts[row],
            is_reached: table.unreached.binary_search(&row).is_err(),
            remark: remark.map(|(_, _, remark)| remark),
        })
    }

    pub fn cases(&self) -> String {
        count_in_words(self.cases)
    }

    /// What stands for the numbers of a row that was not learned.
    pub fn excuse(&self) -> Option<&'static str> {
        let is_few = self.remark == Some(&Remark::TooFew);
        if self.is_reached { is_few.then_some("too few") } else { Some("no case") }
    }

    /// `165.2`, or `-50 + 0.7 × Height`.
    pub fn mean(&self) -> String {
        let term = |(slope, parent): (&f64, &String)| {
            format!(" {} {} × {parent}", if *slope < 0.0 { '-' } else { '+' }, number(slope.abs()))
        };
        located(self.normal.intercept, self.normal.variance.sqrt(), 4)
            + &self.normal.slopes.iter().zip(&self.parents).map(term).join("")
    }

    pub fn deviation(&self) -> String {
        number(self.normal.variance.sqrt())
    }

    /// Where the numbers come from. `with` names the row.
    pub fn in_words(&self, with: &str) -> Report {
        let (mut report, name, cases) = (Report::default(), self.name, self.cases());
        let noun = if cases == "1" { "case" } else { "cases" };
        if !self.is_reached {
            return report
                .say(format!("There is no case{with}, so nothing was learned for this row."))
                .clone();
        } else if self.remark == Some(&Remark::TooFew) {
            return report.say(format!("This row cannot be settled by {cases} {noun}{with}.")).clone();
        }
        let trusted =
            (self.trusted > 0.0).then(|| format!(", and the old row as {}", count_in_words(self.trusted)));
        let verb = if self.parents.is_empty() { "averages" } else { "is best fitted by" };
        let start = format!("Over {cases} {noun}{with}{}, {name} {verb} ", trusted.unwrap_or_default());
        let spread = format!(", give or take {}.", self.deviation());
        report.say(Rich::new(start, Role::Plain).and(self.mean(), Role::Strong).and(spread, Role::Plain));
        if let Some(Remark::Collinear(open)) = self.remark {
            let parents = names::listed(open.iter().map(|&parent| &self.parents[parent]));
            report.say(Rich::new(format!("They cannot tell the slope of {parents}."), Role::Warning));
        }
        report
    }

    /// Each number, and how it was worked out.
    pub fn report(&self) -> Report {
        let mut table = Table::plain([Align::Left, Align::Right]);
        table.row(["cases".into(), self.cases()]);
        table.row([
            if self.parents.is_empty() { "mean" } else { "intercept" }.into(),
            located(self.normal.intercept, self.normal.variance.sqrt(), 6),
        ]);
        for (parent, &slope) in self.parents.iter().zip(&self.normal.slopes) {
            table.row([format!("slope of {parent}"), amount(slope, 6)]);
        }
        table.row(["deviation".into(), amount(self.normal.variance.sqrt(), 6)]);
        let mut report = Report::default();
        report.table(table);
        if self.excuse().is_some() {
            return report.aside("Too few cases reached this row to settle it.").clone();
        }
        let (all, variance) = (self.cases + self.trusted, self.normal.variance);
        let division = format!("{} / {} = {}", number(variance * all), count_in_words(all), number(variance));
        report.say(
            Rich::new("variance = squared residuals / cases = ", Role::Muted).and(division, Role::Strong),
        );
        if self.filled_in >= 0.005 {
            report.aside(format!("EM filled in {} of the cases.", count_in_words(self.filled_in)));
        }
        report
    }
}
