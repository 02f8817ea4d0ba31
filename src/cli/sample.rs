//! `sample`: cases drawn from a network, as CSV.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;

use super::case_layout::stdout_field;
use super::console::{Console, require_force};
use super::inputs::{FindingArgs, NETWORK_HELP, load};
use crate::analysis::Inputs;
use crate::infer::InferError;
use crate::infer::sampling::{CaseSampler, MAX_SAMPLES, SamplingError, SeriesBlock, SeriesSampler};
use crate::io::table::{self, CaseWriter};
use crate::io::{Storage, stream_atomically};
use crate::model::{Column, Network, NodeId};
use crate::report::Report;
use crate::text::number::{counted, grouped};
use crate::usage::usage;

const DEFAULT_ROWS: u64 = 1000;

#[derive(clap::Args)]
pub struct SampleArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
    /// How many cases to draw [default: 1000]. In time: the steps of one series or, with --steps, how many series
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    samples: Option<u64>,
    /// The file to write, compressed if it ends in .gz; by default, standard output
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    findings: FindingArgs,
}

/// Reads `200000` or `2e5`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let is_count = |count: &f64| count.fract() == 0.0 && (0.0..=MAX_SAMPLES as f64).contains(count);
    let count = text.parse().ok().filter(is_count).map(|count| count as u64);
    count.ok_or_else(|| format!("it must be a whole number, up to the limit of {}", grouped(MAX_SAMPLES)))
}

pub fn run(args: SampleArgs, console: &Console) -> anyhow::Result<()> {
    let SampleArgs { network: file, samples, output, force, findings } = args;
    let (network, seed) = (load(&file, console)?, console.seed());
    // A case is a series of one step.
    let (count, length) = match (network.time(), findings.steps) {
        (None, _) => (samples.unwrap_or(DEFAULT_ROWS), 1),
        (Some(_), None) => (1, samples.unwrap_or(DEFAULT_ROWS)),
        (Some(_), Some(steps)) => (samples.unwrap_or(1), steps as u64),
    };
    let rows = count.checked_mul(length).filter(|&rows| rows <= MAX_SAMPLES);
    let rows = rows.ok_or_else(|| usage(format!("the limit is {} rows in all", grouped(MAX_SAMPLES))))?;
    let (start, nodes) = start_of_each(&network, file, findings, length, console)?;
    let slice = network.slice();
    let variables = nodes.iter().map(|&node| &slice[node]).collect_vec();
    let has_steps = network.time().is_some() && network.find_in_slice("step").is_err();
    if network.time().is_some() && !has_steps && count > 1 {
        return Err(usage(
            "the column `step` tells one series from the next, and a node has that name; rename it",
        ));
    }
    let memory_limit = console.config.memory_limit();
    let sampler = console
        .with_progress("Preparing", |progress| {
            CaseSampler::new(&start.network, &start.findings, memory_limit, progress)
        })
        .map_err(|error| with_cause(error, &start, console))?;

    let draw = |out: &mut dyn Write, to_stdout: bool| {
        let writer =
            CaseWriter::new(&variables, has_steps, if to_stdout { stdout_field() } else { table::field });
        out.write_all(writer.header())?;
        console.streaming("Sampling", to_stdout, |progress| {
            progress.begin(rows);
            let Some((time, first)) = network.time().zip(start.network.time()) else {
                let text = |columns: Vec<Column>| writer.rows(&[], &columns);
                return sampler
                    .run(seed, count, &nodes, progress, text, |text| anyhow::Ok(out.write_all(&text)?));
            };
            let mut series = SeriesSampler::new(&network, time, &nodes, seed);
            let mut write = |SeriesBlock { steps, columns }: &SeriesBlock| {
                progress.advance(steps.len() as u64)?;
                anyhow::Ok(out.write_all(&writer.rows(if has_steps { steps } else { &[] }, columns))?)
            };
            let first_nodes = series.first_nodes(first.steps);
            let extend = |starts: Vec<Column>| series.extend(&starts, length, &mut write);
            sampler.run(seed, count, &first_nodes, &Default::default(), |starts| starts, extend)
        })?;
        anyhow::Ok(out.flush()?)
    };
    let Some(path) = output.filter(|path| path != Path::new("-")) else {
        return draw(&mut console.rows(Vec::new()), true);
    };
    let name = path.display().to_string();
    require_force(&path, path.is_file(), force)?;
    let written = stream_atomically(&path, |file| {
        if !Storage::for_path(&path).is_gzip() {
            return draw(file, false);
        }
        let mut zipped = GzEncoder::new(file, Compression::fast());
        draw(&mut zipped, false)?;
        Ok(zipped.try_finish()?)
    });
    written.with_context(|| format!("cannot write {name}"))?;
    if console.json {
        return console.print_json(&serde_json::json!({"file": name, "samples": rows, "seed": seed}));
    }
    let drawn = match network.time() {
        Some(_) => format!("{} series of {}", grouped(count), counted(length as usize, "step")),
        None => counted(count as usize, "case"),
    };
    console.print(Report::default().say(format!("Wrote {drawn} to {name}.")))
}

/// The network under its best plan, and the nodes that get a column. One that repeats is unrolled only as far as the
/// findings reach, unless it needs a plan for the whole `length`.
fn start_of_each(
    network: &Arc<Network>,
    file: PathBuf,
    mut given: FindingArgs,
    length: u64,
    console: &Console,
) -> anyhow::Result<(Inputs, Vec<NodeId>)> {
    let mut children = network.decisions().flat_map(|node| network.children(node));
    let needs_plan = children.any(|&child| network.node(child).is_chance());
    if network.time().is_some() {
        given.steps = None;
        let needed = given.unrolled(network, &[])?.time().map_or(0, |time| time.steps);
        if given.is_given() && needed as u64 > length {
            let (step, steps) = (needed - 1, counted(length as usize, "step"));
            return Err(usage(format!(
                "step {step} is named, but the series has {steps}; give --steps {needed}"
            )));
        }
        given.steps = needs_plan.then_some((length as usize).max(1));
    }
    let unrolled = given.unrolled(network, &[])?;
    let findings = given.resolve(&unrolled)?.findings;
    let mut start = Inputs { file, network: unrolled.clone(), findings, nodes: Vec::new(), query: None };
    console.follow_plan(&mut start, &[])?;
    let origin = |node: NodeId| unrolled.time().map_or(node, |time| time.origin(node).0);
    let drawn = if needs_plan { &start.network } else { &unrolled };
    let nodes = drawn.chance_nodes().map(origin).sorted().dedup().collect_vec();
    // A decision that has a column needs its choice at the last step too, where nothing depends on it.
    let asked = unrolled.decisions().filter(|&node| nodes.binary_search(&origin(node)).is_ok()).collect_vec();
    if asked.iter().any(|&node| start.network.node(node).is_decision()) {
        start.network = unrolled.clone();
        console.follow_plan(&mut start, &asked)?;
    }
    anyhow::ensure!(!nodes.is_empty(), "{} has no chance node to draw", start.file.display());
    Ok((start, nodes))
}

/// Samples cannot tell impossible evidence from rare evidence, or name a conflict. The exact engine may.
pub fn with_cause(error: SamplingError, inputs: &Inputs, console: &Console) -> anyhow::Error {
    let check = |progress: &_| console.engine(inputs).beliefs(&inputs.findings, &[], progress);
    match error {
        SamplingError::NoneAgreed { .. } | SamplingError::Impossible => {
            match console.with_progress("Checking the evidence", check) {
                Err(conflict @ InferError::Impossible { .. }) => conflict.into(),
                Ok(_) => anyhow::anyhow!("{error}. It is possible: draw more samples, or use --method gibbs"),
                Err(_) => error.into(),
            }
        }
        SamplingError::NoExactDraw => {
            anyhow::anyhow!(
                "{error}. Give fewer findings, or estimate the posterior with `query --method weighting`"
            )
        }
        _ => error.into(),
    }
}
