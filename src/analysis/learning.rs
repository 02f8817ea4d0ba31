//! The settings of learning as typed, and its outcome in words: a summary, and the posterior of each row.

use itertools::Itertools;

use super::distributions::sparkline;
use crate::learn::{Learned, LearnedTable, MAX_PRIOR, Prior, Remark};
use crate::model::{Cpd, Model, Node, NodeKey, TableKey, find_node, name_at};
use crate::report::{Report, Table};
use crate::stats::{Density, Interval};
use crate::text::number::{self, counted, grouped, percent, significant};
use crate::text::{Rich, Role, cells, names};

/// Keeps the cost of a frame bounded, whatever a file holds.
const MOST_STATES: usize = 40;

pub fn parse_prior(text: &str) -> Result<f64, String> {
    let count = number::parse(text).ok().filter(|count| (0.0..=MAX_PRIOR).contains(count));
    count.ok_or_else(|| format!("the prior is a count from 0 to {MAX_PRIOR:e}, such as 1 or 0.5"))
}

/// The nodes that `typed` names between commas, or every node for `all`.
pub fn parse_nodes(model: &Model, typed: &str) -> Result<Vec<NodeKey>, String> {
    let index = model.nodes.names();
    if typed == "all" && model.nodes.iter().all(|node| node.name != typed) {
        return Ok(model.nodes.keys().to_vec());
    }
    let find = |name: &str| find_node(&index, model.nodes.iter(), name).map(|at| model.nodes.at(at).key);
    names::one_or_several(typed, find).map_err(|error| error.to_string())
}

/// What a node is called: its name on the command line, and its title in the explorer.
type NodeName = fn(&Node) -> &str;

/// `Rain`, or `Rain@0` for its first table.
fn table_name(model: &Model, called: NodeName, key: TableKey) -> String {
    let name = called(&model.nodes[key.node]);
    if key.is_first { name_at(name, 0) } else { name.into() }
}

/// `Alarm (Burglary=true, Earthquake=false)`, or the name alone for a node without parents.
fn row_name(model: &Model, called: NodeName, (key, row): (TableKey, usize)) -> String {
    let (name, parents) = (table_name(model, called, key), key.in_model(model).parents);
    let (rows, discrete) =
        (model.combinations(&parents), parents.iter().filter(|&&p| !model.nodes[p].is_gaussian()));
    let given = names::listed(discrete.zip(rows.labels(row)).map(|(&parent, state)| {
        format!("{}{}={state}", called(&model.nodes[parent]), if parent.earlier { "@-1" } else { "" })
    }));
    if given.is_empty() { name } else { format!("{name} ({given})") }
}

/// The cells that are missing from the nodes that some case shows.
pub fn missing_cells(learned: &Learned) -> f64 {
    let shown = learned.seen.by_node.iter().filter(|&&shown| shown > 0.0);
    shown.fold(0.0, |missing, shown| missing + (learned.seen.cases - shown))
}

/// A sum of weights is written as a whole number where it is one.
pub fn amount_json(sum: f64) -> serde_json::Value {
    if sum.fract() == 0.0 && sum < 1e18 { (sum as u64).into() } else { sum.into() }
}

/// `3 cases`, or `2.5 cases` where rows have weights.
pub fn weighed(amount: f64, noun: &str) -> String {
    if amount.fract() == 0.0 && amount < 1e18 {
        counted(amount as usize, noun)
    } else {
        format!("{} {noun}s", significant(amount, 6))
    }
}

fn listed(model: &Model, called: NodeName, tables: impl IntoIterator<Item = TableKey>) -> String {
    names::listed(tables.into_iter().map(|key| table_name(model, called, key)))
}

/// What was learned from what, and what was kept. `model` has the tables from before.
pub fn summary(model: &Model, learned: &Learned, called: NodeName) -> Report {
    let (mut report, seen) = (Report::default(), &learned.seen);
    let keys = learned.new_tables().map(|(key, _)| key).collect_vec();
    let cases = match seen.series {
        0 => weighed(seen.cases, "case"),
        1 => format!("a series of {}", weighed(seen.cases, "step")),
        series => format!("{} in {} series", weighed(seen.cases, "step"), grouped(series as u64)),
    };
    let gaussian = keys.iter().filter(|key| model.nodes[key.node].is_gaussian()).count();
    let gates = keys.iter().copied().filter(|key| model.nodes[key.node].gate().is_some()).collect_vec();
    let method = match learned.prior {
        Prior::Trust(count) => format!("taking each old row as {}", weighed(count, "case")),
        Prior::Even(_) if gaussian == keys.len() => "by least squares".into(),
        Prior::Even(count) => {
            let rest = if gaussian > 0 { " and fitting Gaussian rows by least squares" } else { "" };
            format!("adding {} to every count{rest}", significant(count, 6))
        }
    };
    let learned_from = format!("Learned {} from {cases}", counted(keys.len(), "table"));
    report.say(match keys.len() {
        0 => format!("{learned_from}."),
        _ if learned.kept().next().is_none() => format!("{learned_from}, {method}."),
        _ => format!("{learned_from}, {method}: {}.", listed(model, called, keys)),
    });
    if !gates.is_empty() {
        report.say(format!("A full table took the place of the gate of {}.", listed(model, called, gates)));
    }
    let (kept, _) = learned.kept_and_missing(model);
    let has_wide_gate = kept.iter().any(|key| model.is_wide(&model.nodes[key.node]));
    if !kept.is_empty() {
        report.say(format!(
            "Kept {} as written: {}.{}",
            counted(kept.len(), "table"),
            listed(model, called, kept),
            if has_wide_gate { " A gate with many causes is never learned." } else { "" }
        ));
    }
    if seen.blank > 0 {
        report.say(format!("Skipped {} with nothing seen.", counted(seen.blank as usize, "row")));
    }
    let missing = missing_cells(learned);
    if missing > 0.0 {
        report.say(format!("No case was dropped for its gaps: {} missing.", weighed(missing, "cell")));
    }
    if learned.rounds > 0 {
        let best_of = (learned.starts > 1).then(|| format!(", from the best of {} starts", learned.starts));
        let rounds = counted(learned.rounds, "round");
        report.say(format!("EM filled the gaps in {rounds}{}.", best_of.unwrap_or_default()));
    }
    for (sentence, rows) in
        odd_rows(model, learned).into_iter().sorted_by_key(|odd| odd.0).chunk_by(|odd| odd.0).into_iter()
    {
        const MOST_NAMED: usize = 12;
        let rows = rows.collect_vec();
        let named = rows.iter().take(MOST_NAMED).map(|&(_, row)| row_name(model, called, row)).join("; ");
        let more = rows
            .len()
            .checked_sub(MOST_NAMED + 1)
            .map(|more| format!("; and {} more", grouped(more as u64 + 1)));
        let (cause, fate) = ODD_ROWS[sentence];
        report.say(format!(
            "{cause} {}, {fate}: {named}{}.",
            counted(rows.len(), "row"),
            more.unwrap_or_default()
        ));
    }
    report
}

/// Why no table was learned. `ask_for_all` says how to name every table.
pub fn why_nothing(learned: &Learned, ask_for_all: &str) -> String {
    if learned.remarks.is_empty() {
        format!("no node is seen with all its parents; {ask_for_all} to learn them all by EM")
    } else {
        "too few cases reached any row to settle it".into()
    }
}

/// Why a row was not plainly learned, and what became of it.
const ODD_ROWS: [(&str, &str); 7] = [
    ("No case reached", "kept as written"),
    ("No case reached", "left even"),
    ("No case reached", "given the mean and the deviation of its whole column"),
    ("Too few cases reached", "kept as written"),
    ("Too few cases reached", "given their mean, no slope and a wide deviation"),
    ("A parent is constant or follows from the others in", "so its slope is as written, or else 0"),
    ("The cases fit exactly in", "which leaves no deviation"),
];

/// Each such row, after its place in [`ODD_ROWS`].
fn odd_rows(model: &Model, learned: &Learned) -> Vec<(usize, (TableKey, usize))> {
    let is_new = |key, row: usize| learned.table(key).is_some_and(|table| !table.had_numbers[row]);
    let unreached = learned.unreached().map(|(key, row)| {
        (if is_new(key, row) { 1 + usize::from(model.nodes[key.node].is_gaussian()) } else { 0 }, (key, row))
    });
    let remarked = learned.remarks.iter().map(|&(key, row, ref remark)| match remark {
        Remark::TooFew => (3 + usize::from(is_new(key, row)), (key, row)),
        Remark::Collinear(_) => (5, (key, row)),
        Remark::Exact => (6, (key, row)),
    });
    unreached.chain(remarked).collect()
}

/// One row of a learned table as the Beta or Dirichlet posterior that it is the mean of.
pub struct RowPosterior<'a> {
    states: Vec<&'a str>,
    counts: &'a [f64],
    pseudocounts: &'a [f64],
    /// The cases that reached the row without a gap.
    whole: f64,
    is_reached: bool,
    means: &'a [f64],
}

impl<'a> RowPosterior<'a> {
    /// `None` for a Gaussian node.
    pub fn new(node: &'a Node, table: &'a LearnedTable, row: usize) -> Option<Self> {
        let Cpd::Table(numbers) = &table.cpd else { return None };
        let states: Vec<_> = node.state_labels().collect();
        let cells = row * states.len()..(row + 1) * states.len();
        Some(Self {
            states,
            counts: &table.counts[cells.clone()],
            pseudocounts: &table.pseudocounts[cells.clone()],
            whole: table.whole[row],
            is_reached: table.unreached.binary_search(&row).is_err(),
            means: &numbers[cells],
        })
    }

    /// How many cases reached the row.
    pub fn cases(&self) -> String {
        count_in_words(self.counts.iter().sum())
    }

    /// The learned chance of `state`.
    pub fn mean(&self, state: usize) -> f64 {
        self.means[state]
    }

    /// Where the chance of `state` comes from. `event` names that state, and `with` the row.
    pub fn in_words(&self, state: usize, event: &str, with: &str) -> Report {
        let (mut report, chance) = (Report::default(), percent(self.means[state], 3));
        let (some, all) = (count_in_words(self.counts[state]), self.cases());
        let noun = if all == "1" { "case" } else { "cases" };
        let prior =
            if self.pseudocounts.iter().any(|&added| added > 0.0) { "With the prior, that" } else { "That" };
        report.say(if self.is_reached {
            format!("Of {all} {noun}{with}, {some} had {event}. {prior} gives {chance}.")
        } else {
            format!("There is no case{with}, so nothing was learned for this row.")
        });
        report
    }

    /// The cases that EM shared out to the row.
    fn filled_in(&self) -> f64 {
        self.counts.iter().sum::<f64>() - self.whole
    }

    /// The posterior of one state's probability, unless a count of 0 with no prior leaves it improper. Cases that
    /// were filled in move its mean but do not narrow it: they came from the tables, and would vouch for them.
    fn density(&self, state: usize) -> Option<Density> {
        let strength = self.whole + self.pseudocounts.iter().sum::<f64>();
        let sums = self.counts.iter().zip(self.pseudocounts).map(|(count, added)| count + added);
        let share = strength / sums.clone().sum::<f64>().max(f64::MIN_POSITIVE);
        Density::dirichlet_share(&sums.map(|sum| sum * share).collect_vec(), state)
    }

    /// That posterior from 0 to 1, in `width` cells.
    pub fn sparkline(&self, state: usize, width: usize) -> Rich {
        match self.density(state) {
            // Full blocks would run into the row above.
            Some(density) => {
                Rich::new(sparkline(&density, Interval::UNIT, width).replace('█', "▇"), Role::Blue)
            }
            None => Rich::new("no density", Role::Muted),
        }
    }

    /// The posterior with its counts put in, then a line for each state, in about `width` cells.
    pub fn report(&self, width: usize) -> Report {
        if !self.is_reached {
            return self.unreached_report();
        }
        let family = if self.states.len() == 2 { "Beta" } else { "Dirichlet" };
        // In a list, the commas of thousands would read as more entries.
        let sum = |(&count, &added)| {
            format!("{}+{}", count_in_words(count).replace(',', ""), significant(added, 4))
        };
        let posterior =
            format!("{family}({})", names::listed(self.counts.iter().zip(self.pseudocounts).map(sum)));
        let mut report = Report::default();
        report.say(Rich::new("counts + prior: ", Role::Muted).and(posterior, Role::Strong));
        if self.filled_in() >= 0.005 {
            report.aside(format!("The spread omits the {} filled in.", count_in_words(self.filled_in())));
        }
        let with_intervals = width >= 56;
        let states = &self.states[..self.states.len().min(MOST_STATES)];
        let names = states.iter().map(|state| cells::width(state)).fold(5, usize::max).min(width / 3);
        let room = width.saturating_sub(names + if with_intervals { 30 } else { 11 }).clamp(4, 40);
        let scale = unit_scale(room, if room >= 13 { "posterior" } else { "" });
        let headings = ["mean", &scale].into_iter().chain(with_intervals.then_some("95% interval"));
        let mut table = Table::labelled(["state"], headings);
        for (state, name) in states.iter().enumerate() {
            let mut row =
                vec![(*name).into(), percent(self.means[state], 3).into(), self.sparkline(state, room)];
            if with_intervals && let Some(density) = self.density(state) {
                let Interval { low, high } = density.interval(0.95);
                row.push(format!("{} to {}", percent(low, 2), percent(high, 2)).into());
            }
            table.row(row);
        }
        report.table(table);
        report
    }

    /// The numbers of such a row are not the mean of a posterior, so none is drawn.
    fn unreached_report(&self) -> Report {
        let mut table = Table::labelled(["state"], ["chance"]);
        for (name, &p) in self.states.iter().zip(self.means).take(MOST_STATES) {
            table.row([name.to_string(), percent(p, 3)]);
        }
        let mut report = Report::default();
        report.aside("Nothing was learned for this row.").table(table);
        report
    }
}

/// The heading over sparklines of `width` cells. Its ends are left out where they would touch the name.
pub fn unit_scale(width: usize, name: &str) -> String {
    let spare = width.saturating_sub(2 + cells::width(name));
    if spare < 2 {
        return cells::left(name, width);
    }
    format!("0{}{name}{}1", "─".repeat(spare / 2), "─".repeat(spare - spare / 2))
}

/// EM shares a case among cells, so a count need not be whole.
pub fn count_in_words(count: f64) -> String {
    if count >= 100.0 || (count - count.round()).abs() < 0.005 {
        grouped(count.round() as u64)
    } else {
        format!("{count:.2}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_that_were_filled_in_do_not_narrow_the_posterior() {
        let table = LearnedTable {
            cpd: vec![0.5, 0.5].into(),
            had_numbers: vec![false],
            counts: vec![500.0, 500.0],
            whole: vec![0.0],
            pseudocounts: vec![1.0, 1.0],
            unreached: Vec::new(),
        };
        let node = Node::new(crate::model::NodeKey::nth(0), "Rain", ["yes", "no"]);
        let interval = RowPosterior::new(&node, &table, 0).unwrap().density(0).unwrap().interval(0.95);
        approx::assert_abs_diff_eq!(interval.high - interval.low, 0.95, epsilon = 1e-6);
    }
}
