//! `learn`: a whole network from a table.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use itertools::Itertools;

use super::console::{Console, network_format, write_network};
use super::score::{fold_count, print_predictions, refusal};
use crate::analysis::learning::parse_prior;
use crate::analysis::{score, structure};
use crate::io::table::{ColumnChoices, DataSource, MAX_STATES};
use crate::io::{self, Exported, Storage};
use crate::learn::score::relearned;
use crate::learn::{
    Dataset, MAX_BOOTSTRAP, Method, Prior, Recipe, Request, Settings, StructureError, Treatment,
    learn_network,
};
use crate::text::ascii;
use crate::text::names::{UnknownName, quoted};
use crate::usage::usage;

#[derive(clap::Args)]
pub struct LearnArgs {
    /// A table or a workbook with a row for each case; - is standard input
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// The file to write, in the format of its extension
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How the edges are chosen
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The column to predict, for naive, tan and --folds; the root, for tree
    #[arg(long, value_name = "COLUMN", required_if_eq_any = [("method", "naive"), ("method", "tan")])]
    target: Option<String>,
    /// Keep an edge from A to B
    #[arg(long, value_name = "A,B")]
    require: Vec<String>,
    /// Allow no edge from A to B
    #[arg(long, value_name = "A,B")]
    forbid: Vec<String>,
    /// Leave a column out
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// The intervals that a column of numbers is cut into; by default 3 to 5, by the number of cases
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(2..=MAX_STATES as u64))]
    bins: Option<usize>,
    /// Keep columns of numbers as Gaussian nodes
    #[arg(long)]
    gaussian: bool,
    /// Learn again from N resamples of the cases, and say how often each edge is found
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=MAX_BOOTSTRAP as u64))]
    bootstrap: Option<usize>,
    /// Also check how well --target is predicted, learning bins, edges and tables again without each of K folds
    #[arg(long, value_name = "K", requires = "target", value_parser = fold_count())]
    folds: Option<usize>,
    /// The column that says how many times each row counts; by default, NumCases if there is one
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// The count added to every cell; 0 gives the maximum-likelihood tables
    #[arg(long, value_name = "COUNT", default_value = "1", value_parser = parse_prior, allow_negative_numbers = true)]
    prior: f64,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: LearnArgs, console: &Console) -> anyhow::Result<()> {
    let format = network_format(&args.output, args.force)?;
    let source = DataSource::file(&args.data, console.read_options);
    let choices = ColumnChoices { ignored: args.ignore, weight: args.weight, withheld: Vec::new() };
    let mut data = console.with_progress("Reading", |progress| Dataset::read(&source, &choices, progress))?;
    let request = Request {
        method: args.method,
        target: args.target.map(|name| data.find(&name)).transpose().map_err(usage)?,
        required: args.require.iter().map(|typed| edge(&data, typed)).try_collect()?,
        forbidden: args.forbid.iter().map(|typed| edge(&data, typed)).try_collect()?,
        bootstrap: args.bootstrap.unwrap_or(0),
        settings: Settings { prior: Prior::Even(args.prior), nodes: None },
    };
    // A class is discrete, so the target of a classifier keeps its bins.
    let class = request.target.filter(|_| matches!(request.method, Method::Naive | Method::Tan));
    for column in data.binned() {
        let is_gaussian = args.gaussian && Some(column) != class;
        if let Some(treatment) =
            if is_gaussian { Some(Treatment::Gaussian) } else { args.bins.map(Treatment::Bins) }
        {
            data.treat(column, treatment).map_err(|cause| anyhow::anyhow!("{}, {cause}", data.name))?;
        }
    }
    let learned = console.with_progress("Learning", |progress| {
        learn_network(&data, &request, console.config.memory_limit(), progress, &mut |_, _| {})
    });
    let learned = learned.map_err(|error| match error {
        StructureError::Request(cause) => usage(cause),
        error => error.into(),
    })?;

    let recipe = Recipe { data, request };
    let check = |(column, folds)| {
        let memory_limit = console.config.memory_limit();
        console
            .with_progress("Checking", |progress| relearned(&recipe, column, folds, memory_limit, progress))
    };
    let predictions = recipe.request.target.zip(args.folds).map(check).transpose();
    let Recipe { data, request } = recipe;
    let predictions = predictions.map_err(|error| refusal(error, &data.name))?;

    let Exported { text, notes, .. } = io::write(&learned.model, format)?;
    write_network(&args.output, &text, Storage::default())?;
    ascii::keep_apart(learned.model.names());
    console.warn_each(data.notes.iter().chain(&learned.tables.warnings(&learned.model)).chain(&notes));
    if request.method == Method::Search && request.target.is_some() && predictions.is_none() {
        console.warn("a search treats all columns alike; --target is for --folds, and for --method naive, tan and tree");
    }
    let name = args.output.display().to_string();
    if console.json {
        let json = structure::to_json(&name, &data, &learned);
        return console.print_json(&score::with_predictions(json, predictions.as_ref()));
    }
    console.print(structure::summary(&data, &request, &learned).say(format!("Wrote {name}.")))?;
    predictions.map_or(Ok(()), |predictions| print_predictions(&predictions, console))
}

/// Splits at the first comma that has a column on each side, since a name may hold one of its own.
fn edge(data: &Dataset, typed: &str) -> anyhow::Result<(usize, usize)> {
    let split = |(at, _)| Ok((data.find(&typed[..at])?, data.find(&typed[at + 1..])?));
    let found: Option<Result<_, UnknownName>> =
        typed.match_indices(',').map(split).find_or_first(Result::is_ok);
    let found =
        found.ok_or_else(|| usage(format!("{} is no edge; write it as Parent,Child", quoted(typed))))?;
    found.map_err(usage)
}
