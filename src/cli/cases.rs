//! `query --cases`: one answer for each row of a table.

use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::advice::with_advice;
use super::case_layout::{Layout, Row};
use super::console::Console;
use crate::analysis::Inputs;
use crate::infer::{CaseError, CaseSolver};
use crate::io::table::{Cases, ColumnChoices, DataSource, OpenError};
use crate::model::NodeId;
use crate::progress::Progress;
use crate::text::cells::printable;
use crate::text::names::listed;
use crate::text::number::counted;
use crate::usage::usage;

const ROWS_IN_A_TASK: usize = 128;

pub fn run(inputs: &Inputs, file: &Path, ignored: Vec<String>, console: &Console) -> anyhow::Result<()> {
    let withheld = inputs.nodes.iter().copied().chain(inputs.network.utilities()).collect();
    let choices = &ColumnChoices { ignored, withheld, weight: None };
    console.streaming("Answering", true, |progress| answer_all(inputs, file, choices, console, progress))
}

/// The nodes named, or else all. Decisions that stand apart from every chance node must be named.
fn asked(inputs: &Inputs) -> Vec<NodeId> {
    let network = &inputs.network;
    let is_idle = |node: NodeId| {
        network.node(node).parents.is_empty()
            && network.children(node).iter().all(|&child| !network.node(child).is_chance())
    };
    let keeps_to_chance =
        inputs.nodes.is_empty() && network.has_decisions() && network.decisions().all(is_idle);
    if keeps_to_chance { network.chance_nodes().collect() } else { inputs.nodes_or_all() }
}

fn answer_all(
    inputs: &Inputs,
    file: &Path,
    choices: &ColumnChoices,
    console: &Console,
    progress: &Progress,
) -> anyhow::Result<()> {
    let (network, asked) = (&*inputs.network, &asked(inputs));
    let variables = network.nodes().iter().map(|node| &**node).collect_vec();
    let source = DataSource::file(file, console.read_options).live(true);
    let mut cases = opened(Cases::open(&source, &variables, choices, progress), console)?;
    let needed = network.steps_to_reach(cases.unmatched()).map_err(usage)?;
    if network.time().is_some_and(|time| needed > time.steps) {
        return Err(usage(format!("a column is of step {}; give --steps {needed} to reach it", needed - 1)));
    }
    if cases.unmatched().next().is_some() {
        console.warn(format!("passed through the columns that name no node: {}", listed(cases.unmatched())));
    }
    let (seen, name) = (cases.nodes(), cases.name().to_owned());
    let layout = Layout::new(inputs, asked, cases.others(), console.json);
    let mut out = console.rows(layout.computed());
    out.write_all(layout.header())?;
    // The bar follows the file, so the solver reports to nobody.
    let unwatched = &Progress::default();
    let mut solver = CaseSolver::new(console.engine(inputs), &inputs.findings, &seen, asked, unwatched)?;
    let (mut unanswered, mut unreadable, mut first_fault) = (0, 0, None);
    loop {
        let (mut rows, mut states, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        let end = cases.next_rows(|line, case, cells| {
            let place = case.map(|case| {
                states.extend(case.states);
                numbers.extend(case.numbers);
                [
                    states.len() - case.states.len()..states.len(),
                    numbers.len() - case.numbers.len()..numbers.len(),
                ]
            });
            rows.push((line, place, cells.iter().map(|&cell| cell.to_owned()).collect_vec()));
            anyhow::Ok(())
        });
        for rows in rows.chunks_mut(layout.rows_at_once()) {
            let places = rows.iter().filter_map(|(_, place, _)| place.clone().ok());
            let readable = places.map(|[a, b]| (&states[a], &numbers[b])).collect_vec();
            let (mut answers, mut answered) = (solver.answer(&readable, unwatched).into_iter(), Vec::new());
            for (line, place, cells) in rows {
                let beliefs = match place {
                    Ok(_) => answers.next().expect("each case has an answer").map_err(|error| {
                        unanswered += 1;
                        match error {
                            CaseError::Infer(error) => with_advice(error, None).to_string(),
                            error => error.to_string(),
                        }
                    }),
                    Err(fault) => {
                        unreadable += 1;
                        first_fault.get_or_insert_with(|| fault.clone());
                        Err(fault.cause.clone())
                    }
                };
                answered.push(Row { line: *line, beliefs, cells: std::mem::take(cells) });
            }
            let texts: Vec<_> = answered.par_chunks(ROWS_IN_A_TASK).map(|rows| layout.rows(rows)).collect();
            texts.into_iter().try_for_each(|text| out.write_all(&text?))?;
        }
        out.flush()?;
        if end?.is_none() {
            break;
        }
    }
    if unanswered > 0 {
        console.warn(format!("no answer for {}; see `error` in the output", counted(unanswered, "row")));
    }
    let Some(mut fault) = first_fault else { return Ok(()) };
    if unreadable > 1 {
        fault.cause += &format!(" ({} could not be read)", counted(unreadable, "row"));
    }
    Err(fault.in_file(name).into())
}

fn opened<'a>(result: Result<Cases<'a>, OpenError>, console: &Console) -> anyhow::Result<Cases<'a>> {
    let cases = match result {
        Err(OpenError::NearMiss { error, columns }) => {
            let ignore =
                columns.iter().map(|column| format!("--ignore {}", shell_words::quote(column))).join(" ");
            anyhow::bail!("{error}. Correct the header, or add {}", printable(&ignore))
        }
        cases => cases?,
    };
    console.warn_each(cases.note());
    Ok(cases)
}

/// Names the columns of a table just opened that nothing accounts for.
pub fn accounted_for<'a>(
    result: Result<Cases<'a>, OpenError>,
    console: &Console,
) -> anyhow::Result<Cases<'a>> {
    let cases = opened(result, console)?;
    if cases.unmatched().next().is_some() {
        console.warn(format!("ignored the columns that name no node: {}", listed(cases.unmatched())));
    }
    Ok(cases)
}
