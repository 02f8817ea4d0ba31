//! Learning from a table of cases, and what came of it in words.

mod row;

use itertools::Itertools;
pub use row::{RowPosterior, unit_scale};

use crate::format::data::{self, Cases};
use crate::format::{Fault, FileError};
use crate::infer::learn::{Counter, LearnError, Learned, Structure, learn};
use crate::network::{Draft, NodeId, Variable};
use crate::progress::Progress;
use crate::text::number::{self, counted, grouped, significant};
use crate::text::{Report, names};

/// The largest count that a prior may add to a cell.
pub const MAX_PRIOR: f64 = 1e15;
/// Each worker has a count for every cell of every table, and reading the file soon sets the pace.
const MOST_WORKERS: usize = 8;

/// The variables of a draft, to match the columns of a table against.
pub fn variables(draft: &Draft) -> Vec<&Variable> {
    draft.nodes.iter().map(|node| &node.variable).collect()
}

pub fn parse_prior(text: &str) -> Result<f64, String> {
    let count = number::parse(text).ok().filter(|count| (0.0..=MAX_PRIOR).contains(count));
    count.ok_or_else(|| format!("the prior is a count from 0 to {MAX_PRIOR:e}, such as 1 or 0.5"))
}

/// Streams `cases` into counts, and learns from them. `memory_limit` is in bytes.
pub fn fit(
    structure: &Structure,
    cases: Cases,
    prior: f64,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Learned, FileError> {
    let (name, nodes) = (cases.name().to_owned(), cases.nodes());
    let workers = rayon::current_num_threads().min(MOST_WORKERS);
    let mut counters = (0..workers).map(|_| Counter::new(structure)).collect_vec();
    cases.share(&mut counters, |counter, case| {
        counter.add(data::seen(&nodes, case)).map_err(|error| error.to_string())
    })?;
    let finish = || -> Result<Learned, LearnError> {
        let mut all = counters.pop().ok_or(LearnError::NoCases)?;
        counters.into_iter().try_for_each(|counter| all.merge(counter))?;
        learn(all, prior, memory_limit, progress)
    };
    finish().map_err(|error| Fault::whole(error).in_file(name))
}

/// Every row that no case reached, as its node and its number.
pub fn unreached<'a>(draft: &'a Draft, learned: &'a Learned) -> impl Iterator<Item = (NodeId, usize)> + 'a {
    let rows_of =
        |node: NodeId| learned.unreached(node, draft.nodes[node].states.len()).map(move |row| (node, row));
    (0..draft.nodes.len()).flat_map(rows_of)
}

/// `Alarm (true, false)`, or the name alone for a node without parents.
fn row_name(draft: &Draft, (node, row): (NodeId, usize)) -> String {
    let variable = &draft.nodes[node];
    match variable.parents.is_empty() {
        true => variable.name.clone(),
        false => format!("{} ({})", variable.name, draft.rows(node).label(row)),
    }
}

/// The cells that are missing from the nodes that some case shows.
pub fn missing_cells(learned: &Learned) -> u64 {
    learned.seen.by_node.iter().filter(|&&shown| shown > 0).map(|shown| learned.seen.cases - shown).sum()
}

/// What was learned from what, and which rows rest on no case.
pub fn summary(draft: &Draft, learned: &Learned) -> Report {
    let (mut report, seen) = (Report::default(), &learned.seen);
    let (tables, cases) = (counted(draft.nodes.len(), "table"), counted(seen.cases as usize, "case"));
    report.say(format!(
        "Learned {tables} from {cases}, adding {} to every count.",
        significant(learned.prior, 6)
    ));
    if seen.blank > 0 {
        report.say(format!("Skipped {} with nothing seen.", counted(seen.blank as usize, "row")));
    }
    if let missing @ 1.. = missing_cells(learned) {
        report
            .say(format!("No case was dropped for its gaps: {} missing.", counted(missing as usize, "cell")));
    }
    if learned.rounds > 0 {
        report.say(format!("EM filled the gaps in {}.", counted(learned.rounds, "round")));
    }
    if let Some(rows) = unreached_in_words(draft, learned) {
        report.say(rows);
    }
    report
}

fn unreached_in_words(draft: &Draft, learned: &Learned) -> Option<String> {
    const MOST_NAMED: usize = 12;
    let count = Some(unreached(draft, learned).count()).filter(|&count| count > 0)?;
    let named = unreached(draft, learned).take(MOST_NAMED).map(|row| row_name(draft, row)).join("; ");
    let more =
        count.checked_sub(MOST_NAMED + 1).map(|more| format!("; and {} more", grouped(more as u64 + 1)));
    Some(format!(
        "No case reached {}, left even: {named}{}.",
        counted(count, "row"),
        more.unwrap_or_default()
    ))
}

/// What should make the user think twice about the new tables.
pub fn warnings(draft: &Draft, learned: &Learned) -> Vec<String> {
    let never_seen = draft.nodes.iter().zip(&learned.seen.by_node).filter(|(_, shown)| **shown == 0);
    let hidden =
        Some(names::listed(never_seen.map(|(node, _)| &node.name))).filter(|names| !names.is_empty());
    let hidden =
        hidden.map(|names| format!("no case shows {names}, so the data may fit other tables just as well"));
    let unsettled = (!learned.converged)
        .then(|| format!("EM was still moving after {}", counted(learned.rounds, "round")));
    hidden.into_iter().chain(unsettled).collect()
}
