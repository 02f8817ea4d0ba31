//! `gaussian`: a multivariate Gaussian, typed or fitted to data, given some of its variables.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ratatui::layout::{Constraint, Layout};
use serde_json::json;

use super::console::Console;
use super::draw::PlotsArg;
use crate::analysis::beliefs;
use crate::analysis::distributions::gaussian::{area, givens, whole, working};
use crate::analysis::distributions::observations::{self, assignment};
use crate::analysis::working::in_prose;
use crate::draw::Theme;
use crate::draw::charts::{self, Chart, Plot};
use crate::io::Fault;
use crate::io::table::{DataSource, RowCount, RowReader, TableContent};
use crate::report::Report;
use crate::stats::DensitySum;
use crate::stats::gaussian::Gaussian;
use crate::stats::pair::Slice;
use crate::text::ascii;
use crate::text::names::listed;
use crate::text::number::{Between, counted, exact};
use crate::usage::usage;

/// Of the charts, in rows.
const HEIGHT: u16 = 18;

#[derive(clap::Args)]
pub struct GaussianArgs {
    /// The mean of each of x1, x2, ...
    #[arg(long, value_name = "M1,M2", allow_hyphen_values = true)]
    #[arg(required_unless_present = "data", requires = "cov")]
    mean: Option<String>,
    /// The covariance matrix, with `;` between its rows. A variance may be written sd=7
    #[arg(long, value_name = "'1,0.8;0.8,1'", allow_hyphen_values = true, requires = "mean")]
    cov: Option<String>,
    /// Fit the numeric columns of a table by maximum likelihood; - is standard input
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["mean", "cov"])]
    data: Option<PathBuf>,
    /// Fit only the columns that are named with this
    #[arg(long, value_name = "NAME", conflicts_with = "mean")]
    column: Vec<String>,
    /// Condition on a variable
    #[arg(long, value_name = "NAME=VALUE")]
    given: Vec<String>,
    /// Give the probability that the first variable that is not given lies here; either end may be inf or -inf
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    between: Option<Between>,
    #[command(flatten)]
    plots: PlotsArg,
}

/// The joint distribution, with the rows that it was fitted to.
struct GaussianInput {
    joint: Gaussian,
    points: Vec<Vec<f64>>,
    tally: Option<RowCount>,
}

pub fn run(args: GaussianArgs, console: &Console) -> anyhow::Result<()> {
    let named: Vec<_> = args.given.iter().map(|text| assignment(text)).try_collect().map_err(usage)?;
    let source = match (&args.data, args.mean.as_ref().zip(args.cov.as_ref())) {
        (Some(path), _) => fitted(path, &args.column, &named, console)?,
        (None, typed) => {
            let (mean, covariance) = typed.ok_or_else(|| usage("give --mean and --cov, or --data"))?;
            let joint = observations::gaussian(mean, covariance).map_err(usage)?;
            GaussianInput { joint, points: Vec::new(), tally: None }
        }
    };
    let joint = &source.joint;
    ascii::keep_apart(joint.names().iter());
    let unknown = |error| usage(format!("the variables are {}: {error}", listed(joint.names())));
    let find = |(name, value): &(String, f64)| joint.find(name).map(|at| (at, *value));
    let given: Vec<_> = named.iter().map(find).try_collect().map_err(unknown)?;
    let is_free = |variable: &usize| given.iter().all(|(fixed, _)| fixed != variable);
    let free = (0..joint.names().len()).filter(is_free).collect_vec();
    let result = joint.conditional(&free, &given).map_err(usage)?;
    let first = DensitySum::from(result.single(0));
    let slice = || {
        let slice = |(&last, others)| Slice::new([("", 1.0, joint)], free[0], last, others);
        given.split_last().map(slice).transpose()
    };
    let charts = |slice: Option<Slice>| charts(&source, &free, &given, slice.as_ref(), args.between);
    args.plots.save(|| Ok(charts(slice()?).into_iter().map(Plot::Chart).collect()))?;
    if console.json {
        let covariance =
            result.covariance().row_iter().map(|row| row.iter().copied().collect_vec()).collect_vec();
        let mut answer =
            json!({"variables": result.names(), "mean": result.mean(), "covariance": covariance});
        if let Some(RowCount { rows, skipped }) = source.tally {
            (answer["n"], answer["skipped"]) = (rows.into(), skipped.into());
        }
        if let Some(between) = args.between {
            answer["probability"] = first.area(between).probability.into();
        }
        return console.print_json(&answer);
    }
    let (mut report, Theme { ascii, digits, .. }) = (Report::default(), console.theme);
    if let Some(tally) = source.tally {
        let rows = counted(tally.rows as usize, "row");
        report.say(format!("Fitted to {rows} by maximum likelihood, dividing by N."));
    }
    let values = given.iter().map(|&(at, value)| format!("{} = {}", joint.names()[at], exact(value)));
    if !given.is_empty() {
        let [wanted, known] = [in_prose(result.names(), "and"), in_prose(values.clone(), "and")];
        report.say(format!("In this Gaussian, what is the distribution of {wanted}, given {known}?"));
        report.append(givens(joint, digits)).gap();
    }
    report.append(beliefs::given(values)).append(whole(&result, digits)).gap();
    if let Some(slice) = &slice()? {
        report.append(working(slice, console.width().into(), ascii, digits)).gap();
    }
    if let Some(between) = args.between {
        let known = given.iter().map(|&(at, _)| joint.names()[at].clone()).collect_vec();
        report.append(area(&result.names()[0], &known, &first, between, digits)).gap();
    }
    console.print(&report)?;
    let charts = charts(slice()?);
    console.print_picture(HEIGHT, |area, buf| {
        let places = Layout::horizontal(vec![Constraint::Fill(1); charts.len()]).spacing(2).split(area);
        for (chart, &place) in charts.iter().zip(places.iter()) {
            chart.render(place, &console.theme, buf);
        }
    })
}

fn fitted(
    path: &Path,
    columns: &[String],
    given: &[(String, f64)],
    console: &Console,
) -> anyhow::Result<GaussianInput> {
    let asked = columns.iter().chain(given.iter().map(|(name, _)| name)).map(String::as_str).collect_vec();
    let (name, (fit, tally)) = console.with_progress("Reading", |progress| {
        let source = DataSource::file(path, console.read_options);
        let reader = RowReader::open(&source, TableContent { columns: &asked, words: &[] }, progress)?;
        let mut chosen: Vec<usize> = asked.iter().map(|name| reader.choose(Some(name))).try_collect()?;
        if columns.is_empty() {
            chosen.extend(reader.numeric_columns());
            if let Some(note) = reader.skipped_columns_note() {
                console.warn(format!("{note}; --column picks the columns to fit"));
            }
        }
        console.warn_each(reader.header_note());
        let name = reader.name().to_string();
        let fitted = observations::fit(reader, &name, &chosen.into_iter().sorted().dedup().collect_vec())?;
        anyhow::Ok((name, fitted))
    })?;
    console.warn_each(tally.note());
    let all = (0..fit.names().len()).collect_vec();
    let refuse = |error| Fault::whole(format!("{error}; --column picks the columns to fit")).in_file(&name);
    let joint = fit.gaussian(&all).map_err(refuse)?;
    Ok(GaussianInput { joint, points: fit.points(&all), tally: Some(tally) })
}

/// The first free variable against the last given one or, with none given, against the second.
fn charts(
    source: &GaussianInput,
    free: &[usize],
    given: &[(usize, f64)],
    slice: Option<&Slice>,
    marked: Option<Between>,
) -> Vec<Chart> {
    let GaussianInput { joint, points, .. } = source;
    // Rows with other values of the other given variables do not belong under these contours.
    let points =
        |a: usize, b: usize| points.iter().filter(|_| given.len() < 2).map(|row| (row[a], row[b])).collect();
    let single = || charts::gaussian::single(&joint.names()[0], &joint.single(0), marked);
    match slice.zip(given.last()) {
        Some((slice, &(b, at))) => {
            let across = slice.pair.single(0).bulk().union(slice.likeliest().bulk());
            let spans = [across, slice.pair.single(1).bulk().including(at)];
            vec![
                charts::gaussian::sliced(slice, None, spans, points(free[0], b), HEIGHT),
                charts::gaussian::marginal_and_conditional(slice, across, marked, true),
            ]
        }
        None if free.len() == 1 => vec![single()],
        None => vec![
            charts::gaussian::contours(joint, [0, 1].map(|at| joint.single(at).bulk()), points(0, 1), HEIGHT),
            single(),
        ],
    }
}
