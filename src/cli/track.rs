//! `track`: follows a series through a network that repeats in time.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::bail;
use itertools::Itertools;
use serde::Serialize;

use super::case_layout::stdout_field;
use super::cases::accounted_for;
use super::console::Console;
use super::inputs::{NETWORK_HELP, load, never_repeats, parse_steps};
use crate::analysis::wording::Object;
use crate::infer::time::{TrackError, Tracked, Tracker};
use crate::io::table::{Cases, ColumnChoices, DataSource, SeriesReader};
use crate::model::Variable;
use crate::progress::Progress;
use crate::text::number::counted;
use crate::usage::usage;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Show {
    /// Beliefs given the rows up to each step, printed as the rows come
    Filtered,
    /// Beliefs given all the rows
    Smoothed,
    /// The most probable path of all the nodes (Viterbi)
    Likeliest,
}

#[derive(clap::Args)]
pub struct TrackArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
    /// The nodes to print, named without a step; by default, all of them
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// A table with a column for each observed node and a row for each step, blank for unseen; - is standard input
    #[arg(long, value_name = "FILE.csv")]
    series: PathBuf,
    /// Follow N steps in all; those past the last row are predicted [default: one for each row]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_steps)]
    steps: Option<usize>,
    /// What to give at each step
    #[arg(long, default_value = "filtered")]
    show: Show,
    /// Leave a column unread, even if its name is a node's or nearly so
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
}

pub fn run(args: TrackArgs, console: &Console) -> anyhow::Result<()> {
    console.streaming("Tracking", true, |progress| track(args, console, progress))
}

fn track(args: TrackArgs, console: &Console, progress: &Progress) -> anyhow::Result<()> {
    let network = &load(&args.network, console)?;
    network.time().ok_or_else(|| never_repeats("`track`"))?;
    let (variables, every) = (network.slice(), Tracker::every_node(network));
    let named: Vec<_> =
        args.nodes.iter().map(|name| network.find_in_slice(name).map_err(usage)).try_collect()?;
    let shown = if named.is_empty() { every.clone() } else { named.into_iter().sorted().dedup().collect() };
    let asked = if args.show == Show::Likeliest { [&shown[..], &every].concat() } else { shown.clone() };

    let source = DataSource::file(&args.series, console.read_options).live(args.show == Show::Filtered);
    let choices = ColumnChoices { ignored: args.ignore, ..ColumnChoices::default() };
    let cases = Cases::open_series(&source, &variables.iter().collect_vec(), &choices, progress);
    let mut reader = SeriesReader::new(accounted_for(cases, console)?);
    let mut tracker = Tracker::new(network, &reader.series.nodes(), &asked, console.config.memory_limit())?;
    let nodes = shown.iter().map(|&node| &variables[node]).collect_vec();
    let numbers = if args.show == Show::Likeliest {
        0
    } else {
        1 + tracker.places()[..nodes.len()].iter().map(Range::len).sum::<usize>()
    };
    let out = console.rows([vec![false], vec![true; numbers]].concat());
    let mut printer = Printer { out, json: console.json, nodes, places: tracker.places(), held: Vec::new() };
    if !console.json {
        printer.header(args.show)?;
    }

    let (most, mut is_over) = (args.steps.unwrap_or(usize::MAX), false);
    while !is_over {
        let read = reader.read();
        is_over = read == Ok(false);
        if reader.steps() > most {
            bail!(usage(format!(
                "the series has more than the {} of --steps; raise it or leave it out",
                counted(most, "step")
            )));
        } else if is_over && let Some(steps) = args.steps {
            reader.series.steps += steps - reader.steps();
        }
        if args.show == Show::Filtered {
            // The bar follows the file, so the tracker reports to nobody.
            let filtered = tracker.filter(&reader.series, &Progress::default(), |tracked| {
                anyhow::Ok(printer.beliefs(tracked)?)
            });
            // A model that cannot be followed is refused without the row or two that could be.
            if !matches!(
                filtered.as_ref().map_err(anyhow::Error::downcast_ref),
                Err(Some(TrackError::Growth { .. }))
            ) {
                printer.flush()?;
            }
            filtered.map_err(|error| {
                error.downcast().map_or_else(|other| other, |error| located(error, &reader))
            })?;
            reader.clear();
        }
        read?;
        if !is_over {
            tracker.check_length(reader.series.steps, reader.step_bytes())?;
        }
    }
    match args.show {
        Show::Filtered => {}
        Show::Smoothed => printer
            .beliefs(&tracker.smooth(&reader.series, progress).map_err(|error| located(error, &reader))?)?,
        Show::Likeliest => {
            let paths = tracker.likeliest(&reader.series, shown.len(), progress);
            printer.paths(&paths.map_err(|error| located(error, &reader))?)?;
        }
    }
    Ok(printer.flush()?)
}

/// `error`, with the line of its step.
fn located(error: TrackError, reader: &SeriesReader) -> anyhow::Error {
    match error.step() {
        Some(step) => reader.fault(step, error).into(),
        None => error.into(),
    }
}

struct Printer<'a, W> {
    out: W,
    json: bool,
    nodes: Vec<&'a Variable>,
    places: Vec<Range<usize>>,
    /// What is not yet written.
    held: Vec<u8>,
}

#[derive(Serialize)]
struct BeliefsJson<P, M> {
    step: usize,
    marginals: P,
    moments: M,
    log_evidence: f64,
}

#[derive(Serialize)]
struct PathJson<A> {
    step: usize,
    assignment: A,
}

const MOMENTS: [&str; 2] = ["mean", "variance"];

impl<W: Write> Printer<'_, W> {
    fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.held)?;
        self.held.clear();
        self.out.flush()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.held.push(b'\n');
        if self.held.len() > 1 << 16 { self.flush() } else { Ok(()) }
    }

    fn header(&mut self, show: Show) -> io::Result<()> {
        let columns = |node: &&Variable| match &node.states[..] {
            _ if show == Show::Likeliest => vec![node.name.clone()],
            [] => MOMENTS.map(|moment| format!("{}.{moment}", node.name)).to_vec(),
            states => states.iter().map(|state| format!("{}={state}", node.name)).collect(),
        };
        self.held.extend(if show == Show::Likeliest { "step" } else { "step,log_evidence" }.as_bytes());
        for name in self.nodes.iter().flat_map(columns) {
            self.held.push(b',');
            self.held.extend(stdout_field()(&name));
        }
        self.end_line()
    }

    fn beliefs(&mut self, tracked: &Tracked) -> io::Result<()> {
        let mut digits = zmij::Buffer::new();
        for (step, log_evidence, row) in tracked.rows() {
            if self.json {
                let nodes =
                    self.nodes.iter().zip(&self.places).map(|(node, place)| (node, &row[place.clone()]));
                let (discrete, gaussian) = (
                    nodes.clone().filter(|(node, _)| !node.states.is_empty()),
                    nodes.filter(|(node, _)| node.states.is_empty()),
                );
                let marginals = Object(
                    discrete.map(|(node, numbers)| (&node.name, Object(node.states.iter().zip(numbers)))),
                );
                let moments =
                    Object(gaussian.map(|(node, numbers)| (&node.name, Object(MOMENTS.iter().zip(numbers)))));
                serde_json::to_writer(
                    &mut self.held,
                    &BeliefsJson { step, marginals, moments, log_evidence },
                )?;
            } else {
                write!(self.held, "{step}")?;
                for &number in [&log_evidence].into_iter().chain(row) {
                    self.held.push(b',');
                    self.held.extend(digits.format(number).as_bytes());
                }
            }
            self.end_line()?;
        }
        Ok(())
    }

    fn paths(&mut self, paths: &[Vec<u32>]) -> io::Result<()> {
        let cells = |node: &&Variable| node.states.iter().map(|state| stdout_field()(state)).collect_vec();
        let cells = self.nodes.iter().map(cells).collect_vec();
        for step in 0..paths.first().map_or(0, Vec::len) {
            let states = paths.iter().map(|path| path[step] as usize);
            if self.json {
                let named =
                    self.nodes.iter().zip(states).map(|(node, state)| (&node.name, &node.states[state]));
                serde_json::to_writer(&mut self.held, &PathJson { step, assignment: Object(named) })?;
            } else {
                write!(self.held, "{step}")?;
                for (cells, state) in cells.iter().zip(states) {
                    self.held.push(b',');
                    self.held.extend(&cells[state]);
                }
            }
            self.end_line()?;
        }
        Ok(())
    }
}
