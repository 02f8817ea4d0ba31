//! `score`: how well a network accounts for some cases, and predicts a node.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use ratatui::layout::Rect;

use super::cases::accounted_for;
use super::console::Console;
use super::inputs::pass_on;
use crate::analysis::learning::parse_prior;
use crate::analysis::score;
use crate::draw::charts::calibration;
use crate::io::table::DataSource;
use crate::io::{Parsed, SourceFile};
use crate::learn::score::{MAX_FOLDS, Predictions, ScoreError, Scoring};
use crate::learn::{Structure, StructureError};
use crate::model::{Node, find_node};
use crate::report::Report;
use crate::text::ascii;
use crate::usage::usage;

/// The most columns and rows of the calibration plot.
const PLOT: (u16, u16) = (56, 15);

#[derive(clap::Args)]
pub struct ScoreArgs {
    /// A network file or a bundled example; with --folds, its tables may be absent
    network: PathBuf,
    /// A table or a workbook with a column for each node and a row for each case; - is standard input
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// The node to predict from the other columns
    #[arg(long, value_name = "NODE")]
    target: Option<String>,
    /// Predict each of K folds with tables fitted to the others. `learn --folds` learns the bins and edges again too
    #[arg(long, value_name = "K", requires = "target", value_parser = fold_count())]
    folds: Option<usize>,
    /// The count added to every cell of those tables
    #[arg(long, value_name = "COUNT", default_value = "1", requires = "folds", value_parser = parse_prior, allow_negative_numbers = true)]
    prior: f64,
    /// The column that says how many times each row counts; by default, NumCases if there is one
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Leave a column unread, even if its name is a node's or nearly so
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
}

pub fn fold_count() -> RangedU64ValueParser<usize> {
    (2..=MAX_FOLDS as u64).into()
}

pub fn run(args: ScoreArgs, console: &Console) -> anyhow::Result<()> {
    let ScoreArgs { network, data, target, folds, prior, weight, ignore } = args;
    let source = SourceFile::open_with(&network, console.read_options)?;
    let Parsed { model, source_map, warnings } = source.parse_as_given()?;
    ascii::keep_apart(model.names());
    pass_on(&Vec::from_iter(warnings.into_iter().map(|warning| warning.in_file(&source.name))), console);
    let structure = Structure::new(&model).map_err(|error| source.locate(&source_map, &error))?;
    let target = target.map(|name| find_node(&model.nodes.names(), model.nodes.iter(), &name));
    let target = target.transpose().map_err(usage)?.map(|at| model.nodes.at(at).key);
    let data = DataSource::file(data, console.read_options);
    let (predictions, likelihood) = console.with_progress("Scoring", |progress| {
        let cases = accounted_for(structure.open(&data, ignore, weight, progress), console)?;
        let name = cases.name().to_string();
        let scoring = Scoring::read(&model, &structure, cases, console.config.memory_limit(), progress)?;
        let predict = |target| match folds {
            Some(folds) => scoring.refitted(target, folds, prior),
            None => scoring.as_given(target),
        };
        let scores = target.map(predict).transpose().and_then(|found| Ok((found, scoring.likelihood()?)));
        scores.map_err(|error| match error {
            ScoreError::Unsound(error) if model.nodes.iter().any(Node::lacks_table) => {
                anyhow::anyhow!(
                    "{}; `--folds 10` fits the tables to the cases",
                    source.locate(&source_map, &error)
                )
            }
            ScoreError::Unsound(error) => source.locate(&source_map, &error).into(),
            error => refusal(error, &name),
        })
    })?;
    if console.json {
        let json = score::likelihood_json(&likelihood);
        return console.print_json(&score::with_predictions(json, predictions.as_ref()));
    }
    console.print(&score::likelihood(&likelihood))?;
    let Some(predictions) = predictions else { return Ok(()) };
    print_predictions(&predictions, console)?;
    if console.writes_document() {
        return Ok(());
    }
    console.print(Report::default().aside(if folds.is_some() {
        "`learn --target NODE --folds K` learns the intervals and edges again too."
    } else {
        "`--folds 10` holds cases out."
    }))
}

/// `table` names the cases.
pub fn refusal(error: ScoreError, table: &str) -> anyhow::Error {
    match error {
        ScoreError::NotChance(_) | ScoreError::InTime | ScoreError::Structure(StructureError::Request(_)) => {
            usage(error.to_string())
        }
        error => anyhow::Error::msg(error).context(table.to_owned()),
    }
}

/// After a blank line.
pub fn print_predictions(predictions: &Predictions, console: &Console) -> anyhow::Result<()> {
    let (name, mut report) = (&predictions.target.name, Report::default());
    if console.writes_document() {
        return console.print(&score::document(predictions, name));
    }
    report.gap().append(score::figures(predictions, name, Some(console.width().into())));
    console.print(report.section(score::calibration_title(predictions)))?;
    let width = console.width().min(PLOT.0);
    let (chart, height) = calibration::chart(predictions, width, PLOT.1, &console.theme);
    console.print_picture(height, |area, buf| chart.render(Rect { width, ..area }, &console.theme, buf))?;
    console.print(Report::default().gap().append(score::notes(predictions, name)))
}
