//! `query --cases`: one answer for each row of a table.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::console::{Console, with_advice};
use crate::analysis::Inputs;
use crate::analysis::beliefs::posteriors_json;
use crate::analysis::wording::Object;
use crate::infer::Beliefs;
use crate::io::Fault;
use crate::io::table::{self, Case, Cases, ColumnChoices, DataSource, OpenError};
use crate::model::{Finding, Findings, Network, NodeId};
use crate::progress::Progress;
use crate::text::cells::printable;
use crate::text::names::listed;
use crate::text::number::counted;
use crate::usage::usage;

pub fn run(inputs: &Inputs, file: &Path, ignored: Vec<String>, console: &Console) -> anyhow::Result<()> {
    let choices = &ColumnChoices { ignored, withheld: inputs.nodes.clone(), weight: None };
    console.streaming("Answering", true, |progress| answer_all(inputs, file, choices, console, progress))
}

fn answer_all(
    inputs: &Inputs,
    file: &Path,
    choices: &ColumnChoices,
    console: &Console,
    progress: &Progress,
) -> anyhow::Result<()> {
    let (network, asked) = (&*inputs.network, &inputs.nodes_or_all());
    let variables = network.nodes().iter().map(|node| &**node).collect_vec();
    let source = DataSource::file(file, console.read_options).live(true);
    let mut cases = accounted_for(Cases::open(&source, &variables, choices, progress), console)?;
    let needed = network.steps_to_reach(cases.unmatched()).map_err(usage)?;
    if network.time().is_some_and(|time| needed > time.steps) {
        return Err(usage(format!("a column is of step {}; give --steps {needed} to reach it", needed - 1)));
    }
    let (seen, name) = (cases.nodes(), cases.name().to_owned());
    let (out, json) = (console.out(), console.json);
    let mut printer = Printer { out, network, asked, json, field: stdout_field(), passed: Vec::new() };
    printer.header(cases.others())?;
    // The bar follows the file, so the engine reports to nobody.
    let (mut engine, unwatched) = (console.engine(inputs), Progress::default());
    let (mut unanswered, mut unreadable, mut first_fault) = (0, 0, None);
    let mut answer =
        |printer: &mut Printer<_>, line, case: Result<Case, Fault>, cells: &[&str]| -> anyhow::Result<()> {
            let beliefs = match case {
                Ok(case) => findings(inputs, &seen, case)
                    .and_then(|findings| engine.beliefs(&findings, asked, &unwatched).map_err(with_advice))
                    .inspect_err(|_| unanswered += 1),
                Err(fault) => {
                    unreadable += 1;
                    first_fault.get_or_insert_with(|| fault.clone());
                    Err(anyhow::Error::msg(fault.cause))
                }
            };
            Ok(printer.row(line, beliefs, cells)?)
        };
    while cases.next_rows(|line, case, cells| answer(&mut printer, line, case, cells))?.is_some() {
        printer.out.flush()?;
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

/// Names the columns of a table just `opened` that nothing accounts for.
pub fn accounted_for<'a>(
    opened: Result<Cases<'a>, OpenError>,
    console: &Console,
) -> anyhow::Result<Cases<'a>> {
    let cases = match opened {
        Err(OpenError::NearMiss { error, columns }) => {
            let ignore =
                columns.iter().map(|column| format!("--ignore {}", shell_words::quote(column))).join(" ");
            anyhow::bail!("{error}. Correct the header, or add {}", printable(&ignore))
        }
        cases => cases?,
    };
    console.warn_each(cases.note());
    if cases.unmatched().next().is_some() {
        console.warn(format!("ignored the columns that name no node: {}", listed(cases.unmatched())));
    }
    Ok(cases)
}

/// The findings of the command line together with those of one row.
fn findings(inputs: &Inputs, seen: &[NodeId], case: Case) -> anyhow::Result<Findings> {
    let mut findings = inputs.findings.clone();
    for (node, state) in table::observed(seen, case.states) {
        findings.add(node, inputs.network.node(node), Finding::observed(state))?;
    }
    for (node, value) in table::readings(seen, case.numbers) {
        findings.add(node, inputs.network.node(node), Finding::reading(value, false))?;
    }
    Ok(findings)
}

/// Spells names as the CSV cells of standard output, where a terminal must not be sent their escape codes.
pub fn stdout_field() -> fn(&str) -> Vec<u8> {
    if io::stdout().is_terminal() { |name| table::field(&printable(name)) } else { table::field }
}

struct Printer<'a, W> {
    out: W,
    network: &'a Network,
    asked: &'a [NodeId],
    json: bool,
    field: fn(&str) -> Vec<u8>,
    /// The names of the columns that are passed through.
    passed: Vec<String>,
}

#[derive(Serialize)]
struct Numbered<T, C> {
    line: usize,
    #[serde(flatten)]
    rest: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<C>,
}

impl<W: Write> Printer<'_, W> {
    /// The columns that are passed through come last, so that those of the answer keep their places.
    fn header<'n>(&mut self, passed: impl Iterator<Item = &'n str>) -> io::Result<()> {
        let mut names = Vec::new();
        if !self.json {
            names.extend(["line".into(), "log_evidence".into()]);
            for node in self.asked.iter().map(|&node| self.network.node(node)) {
                names.extend(node.states.iter().map(|state| format!("{}={state}", node.name)));
            }
            names.push("error".into());
        }
        // Of two columns with one name, most readers would lose one.
        let mut taken: HashSet<String> = names.iter().cloned().collect();
        for name in passed {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            self.passed
                .extend([name.into()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())));
        }
        if self.json {
            return Ok(());
        }
        let names = names.iter().chain(&self.passed).map(|name| (self.field)(name));
        self.out.write_all(&names.collect_vec().join(&b','))?;
        writeln!(self.out)
    }

    fn row(&mut self, line: usize, beliefs: anyhow::Result<Beliefs>, cells: &[&str]) -> io::Result<()> {
        let columns = (!cells.is_empty()).then(|| Object(self.passed.iter().zip(cells)));
        let (out, network, asked) = (&mut self.out, self.network, self.asked);
        match (beliefs, self.json) {
            (Ok(beliefs), true) => serde_json::to_writer(
                out,
                &Numbered { line, rest: posteriors_json(network, asked, &beliefs), columns },
            )?,
            (Err(error), true) => {
                let rest = serde_json::json!({"error": error.to_string()});
                serde_json::to_writer(out, &Numbered { line, rest, columns })?
            }
            (Ok(beliefs), false) => {
                write!(out, "{line},")?;
                let (mut digits, posteriors) =
                    (zmij::Buffer::new(), asked.iter().filter_map(|&node| beliefs.of(node)));
                for &number in [&beliefs.log_evidence].into_iter().chain(posteriors.flatten()) {
                    out.write_all(digits.format(number).as_bytes())?;
                    out.write_all(b",")?;
                }
            }
            (Err(error), false) => {
                let states: usize = asked.iter().map(|&node| network.node(node).states.len()).sum();
                write!(out, "{line},{}", ",".repeat(1 + states))?;
                out.write_all(&table::field(&printable(&error.to_string())))?;
            }
        }
        for cell in cells.iter().filter(|_| !self.json) {
            self.out.write_all(b",")?;
            self.out.write_all(&(self.field)(cell))?;
        }
        writeln!(self.out)
    }
}
