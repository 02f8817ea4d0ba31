//! `fit`: a network's tables learned from cases.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;

use super::cases::accounted_for;
use super::console::{Console, network_format};
use super::convert::write_from;
use crate::analysis::learning::{self, parse_prior};
use crate::io::table::DataSource;
use crate::io::{Parsed, SourceFile};
use crate::learn::{self, Learned, Prior, Settings, Structure};
use crate::model::{Model, NodeKey, TableKey, name_at};
use crate::text::ascii;
use crate::usage::usage;

#[derive(clap::Args)]
pub struct FitArgs {
    /// A network file or a bundled example; its tables may be absent
    network: PathBuf,
    /// A table with a column for each node and a row for each case, or for each step in time; - is standard input
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// The file to write, in the format of its extension
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The count added to every cell; 0 gives the maximum-likelihood tables. Gaussian rows get none
    #[arg(long, value_name = "COUNT", default_value = "1", value_parser = parse_prior, allow_negative_numbers = true)]
    prior: f64,
    /// Take each row that the network has as COUNT earlier cases, in place of --prior
    #[arg(long, value_name = "COUNT", conflicts_with = "prior", value_parser = parse_prior, allow_negative_numbers = true)]
    trust: Option<f64>,
    /// The tables to learn, or all; by default, those that are missing or whose node and parents have columns
    #[arg(long, value_name = "A,B")]
    nodes: Vec<String>,
    /// The column that says how many times each row counts; by default, NumCases if there is one
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Leave a column unread, even if its name is a node's or nearly so
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: FitArgs, console: &Console) -> anyhow::Result<()> {
    let FitArgs { network, data, output, prior, trust, nodes, weight, ignore, force } = args;
    let name = output.display().to_string();
    let format = network_format(&output, force)?;
    let source = SourceFile::open_with(&network, console.read_options)?;
    let Parsed { model: before, source_map, warnings } = source.parse_as_given()?;
    ascii::keep_apart(before.names());
    for warning in warnings {
        console.warn(warning.in_file(&source.name));
    }
    let structure = Structure::new(&before).map_err(|error| source.locate(&source_map, &error))?;
    let nodes: Vec<_> =
        nodes.iter().map(|typed| learning::parse_nodes(&before, typed).map_err(usage)).try_collect()?;
    let settings = Settings {
        prior: trust.map_or(Prior::Even(prior), Prior::Trust),
        nodes: (!nodes.is_empty()).then(|| nodes.concat()),
    };
    let data = DataSource::file(data, console.read_options);
    let learned = console.with_progress("Learning", |progress| {
        let cases = accounted_for(structure.open(&data, ignore, weight, progress), console)?;
        anyhow::Ok(learn::fit(&structure, cases, &settings, console.config.memory_limit(), progress)?)
    })?;
    if settings.nodes.is_none() && learned.nodes().next().is_none() {
        console.warn(learning::why_nothing(&learned, "add `--nodes all`"));
    }
    let mut model = before.clone();
    learned.apply(&mut model);
    write_from(&source, &model, &output, format, console)?;
    console.warn_each(learned.warnings(&before));
    if console.json {
        return console.print_json(&answer(&name, &before, &learned));
    }
    console.print(learning::summary(&before, &learned, |node| &node.name).say(format!("Wrote {name}.")))
}

fn answer(file: &str, model: &Model, learned: &Learned) -> serde_json::Value {
    let row = |(key, row): (TableKey, usize)| {
        let node = key.in_model(model);
        let name = if key.is_first { name_at(&node.name, 0) } else { node.name.clone() };
        json!({"node": name, "row": model.combinations(&node.parents).labels(row).collect_vec()})
    };
    let kept = learned.kept_and_missing(model).0.into_iter().filter(|key| !key.is_first).map(|key| key.node);
    let names = |nodes: Vec<NodeKey>| nodes.into_iter().map(|node| &model.nodes[node].name).collect_vec();
    let (prior, count) = match learned.prior {
        Prior::Even(count) => ("prior", count),
        Prior::Trust(count) => ("trust", count),
    };
    json!({
        "file": file,
        "cases": learning::amount_json(learned.seen.cases),
        "series": learned.seen.series,
        "skipped": learned.seen.blank,
        "missing": learning::amount_json(learning::missing_cells(learned)),
        prior: count,
        "learned": names(learned.nodes().collect()),
        "kept": names(kept.collect()),
        "starts": learned.starts,
        "rounds": learned.rounds,
        "converged": learned.converged,
        "log_likelihood": learned.log_likelihood,
        "unsettled": learned.unsettled().map(row).collect_vec(),
        "unreached": learned.unreached().map(row).collect_vec(),
    })
}
