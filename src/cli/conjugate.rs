//! `conjugate`: a conjugate prior, updated with observations.

use std::path::PathBuf;

use itertools::Itertools;
use ratatui::layout::{Constraint, Layout};
use serde_json::{Map, Value, json};

use super::console::Console;
use super::draw::PlotsArg;
use crate::analysis::distributions::conjugate::{self as words, ESTIMATES, INTERVAL_MASS};
use crate::analysis::distributions::observations::{self, assignment};
use crate::analysis::distributions::tallies::{Tally, assignments};
use crate::analysis::working::in_prose;
use crate::draw::Theme;
use crate::draw::charts::{Chart, PLOT_CELLS, Plot, Stack, conjugate as charts};
use crate::io::table::{DataSource, RowReader, TableContent};
use crate::report::{Report, Table};
use crate::stats::DensitySum;
use crate::stats::conjugate::{ConjugateModel, ConjugatePrior, CredibleInterval, RunningStatistics, Update};
use crate::text::number::{Between, DecimalMark, significant};
use crate::text::{Rich, Role, ascii, names};
use crate::usage::usage;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("observations").required(true))]
pub struct ConjugateArgs {
    model: ConjugateModel,
    /// The prior's parameters, as listed for each MODEL
    #[arg(long, value_name = "KEY=VALUE,...", value_delimiter = ',', value_parser = assignment, required_unless_present = "belief")]
    prior: Vec<(String, f64)>,
    /// Set the prior from words such as '95% between 160 and 180'. For normal-gamma they are about the mean,
    /// and --prior gives a and b
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    belief: Option<CredibleInterval>,
    /// The likelihood's fixed parameter, as listed for each MODEL
    #[arg(long, value_name = "KEY=VALUE", value_delimiter = ',', value_parser = assignment)]
    known: Vec<(String, f64)>,
    /// The observations. A coin's may be 1/0, yes/no, true/false or heads/tails, or run together as HHTH
    #[arg(long, value_name = "X1,X2,...", allow_hyphen_values = true, group = "observations")]
    values: Option<String>,
    /// How often each value came up, as in heads=8,tails=4
    #[arg(long, value_name = "VALUE=COUNT,...", allow_hyphen_values = true, group = "observations")]
    counts: Option<String>,
    /// The number of observations n, their mean or sum and, where it matters, their variance (divided by n) or sd
    #[arg(long, value_name = "n=N,mean=M,...", group = "observations")]
    summary: Option<String>,
    /// Read the observations from a table; - is standard input
    #[arg(long, value_name = "FILE.csv", group = "observations")]
    data: Option<PathBuf>,
    /// The column to read, if the table has several
    #[arg(long, value_name = "NAME", conflicts_with_all = ["values", "counts", "summary"])]
    column: Option<String>,
    /// Give the posterior probability that the first unknown lies here; either end may be inf or -inf
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    between: Option<Between>,
    #[command(flatten)]
    plots: PlotsArg,
}

pub fn run(args: ConjugateArgs, console: &Console) -> anyhow::Result<()> {
    let prior = prior(&args)?;
    ascii::keep_apart(observations::words(&prior).iter());
    let (mut running, mut skipped) = (RunningStatistics::new(&prior), 0);
    if let Some(path) = &args.data {
        let column = args.column.as_deref();
        let tally = console.with_progress("Reading", |progress| {
            let source = DataSource::file(path, console.read_options);
            let expected = TableContent { columns: column.as_slice(), words: &observations::words(&prior) };
            let reader = RowReader::open(&source, expected, progress)?;
            let column = reader.choose(column)?;
            console.warn_each(reader.header_note());
            observations::read(reader, column, &prior, |x| running.add(x))
        })?;
        console.warn_each(tally.note());
        skipped = tally.skipped;
    } else if console.read_options.decimal == Some(DecimalMark::Comma) {
        return Err(usage("--decimal comma is for --data; write --values with decimal points"));
    } else {
        running = typed(&args, &prior).map_err(usage)?;
    }
    let posterior = prior.posterior(running.summary());
    for (unknown, key) in prior.unknowns().iter().enumerate() {
        if posterior.marginal(unknown).interval(INTERVAL_MASS).high.is_infinite() {
            console.warn(format!(
                "no interval for the {}: it reaches past 1e308, the largest number. Raise a, or add an observation",
                key.name
            ));
        }
    }
    args.plots
        .save(|| Ok(side_by_side(&prior, &running, args.between, PLOT_CELLS.0).map(Plot::Chart).into()))?;
    if console.json {
        let mut answer = answer(&prior, &running, skipped);
        if let Some(between) = args.between {
            answer["probability"] = DensitySum::from(posterior.marginal(0)).area(between).probability.into();
        }
        return console.print_json(&answer);
    }
    console.print(&report(&prior, &running, args.between, console))?;
    draw(&prior, &running, args.between, console)
}

/// The observations of `--counts`, `--summary` or `--values`.
fn typed(args: &ConjugateArgs, prior: &ConjugatePrior) -> Result<RunningStatistics, String> {
    let values = args.values.as_deref().unwrap_or_default();
    let tally = match (&args.counts, &args.summary) {
        (Some(counts), _) => Some(Tally::counts(counts, prior.model().kind())?),
        (_, Some(summary)) => Some(Tally::Summary(assignments(summary)?)),
        _ => Tally::typed(values, prior)?,
    };
    if let Some(tally) = tally {
        return Ok(RunningStatistics::at_once(prior, tally.statistics(prior)?));
    }
    let mut running = RunningStatistics::new(prior);
    for x in observations::typed(values, prior)? {
        running.add(x);
    }
    Ok(running)
}

fn prior(args: &ConjugateArgs) -> anyhow::Result<ConjugatePrior> {
    let mut values = args.prior.clone();
    if args.belief.is_some() {
        if args.model == ConjugateModel::Dirichlet {
            return Err(usage("--belief is about one number; give a Dirichlet's counts with --prior"));
        }
        for key in args.model.hyperparameters().into_iter().take(2) {
            let spellings = [key.name.as_str(), if key.name == "variance" { "sd" } else { &key.name }];
            if values.iter().any(|(name, _)| spellings.iter().any(|one| names::find(&[one], name).is_some()))
            {
                return Err(usage(format!("--belief sets `{}`, so leave it out of --prior", key.name)));
            }
            values.push((key.name, 1.0));
        }
    }
    let prior = ConjugatePrior::new(args.model, &values, &args.known).map_err(usage)?;
    args.belief.map_or(Ok(prior.clone()), |credible| prior.elicited(0, credible).map_err(usage))
}

fn answer(prior: &ConjugatePrior, running: &RunningStatistics, skipped: u64) -> Value {
    let (data, posterior) = (running.summary(), prior.posterior(running.summary()));
    let parameters = |belief: &ConjugatePrior| {
        Map::from_iter(belief.parameters().map(|(key, value)| (key.name.clone(), value.into())))
    };
    let unknowns = || prior.unknowns().into_iter().map(|key| key.name).zip(0..);
    let each =
        |figure: &dyn Fn(usize) -> Value| Map::from_iter(unknowns().map(|(name, at)| (name, figure(at))));
    json!({
        "n": data.count(),
        "skipped": skipped,
        "prior": parameters(prior),
        "posterior": parameters(&posterior),
        "intervals": each(&|unknown| {
            let interval = posterior.marginal(unknown).interval(INTERVAL_MASS);
            json!([interval.low, interval.high])
        }),
        "means": each(&|unknown| posterior.marginal(unknown).mean().into()),
        "maximum_likelihood": each(&|unknown| prior.maximum_likelihood(data, unknown).into()),
        "log_evidence": prior.log_evidence(data),
    })
}

fn report(
    prior: &ConjugatePrior,
    running: &RunningStatistics,
    marked: Option<Between>,
    console: &Console,
) -> Report {
    let Theme { ascii, digits, .. } = console.theme;
    let update = Update { prior, data: running.summary(), unknown: 0 };
    let (posterior, model) = (update.posterior(), prior.model());
    let mut report = Report::default();
    let setting = format!(": {}", words::setting(model));
    report.say(Rich::new(words::title(model), Role::Strong).and(setting, Role::Plain));
    report.say(format!(
        "From this prior and these data, what is the posterior of {}?",
        in_prose(prior.unknowns().iter().map(|key| &key.symbol), "and")
    ));
    let evidence = prior.log_evidence(update.data).map(|log| significant(log, digits));
    let mut outline = words::givens(prior, running, digits);
    for (name, role, text) in [
        ("posterior", Role::Strong, words::named_parameters(&posterior, digits)),
        ("predictive", Role::Plain, words::prediction(&posterior, digits)),
        ("log evidence", Role::Plain, evidence.unwrap_or("needs more than this summary".into())),
    ] {
        outline.row([Rich::new(name, Role::Muted), Rich::new(text, role)]);
    }
    let mut estimates = Table::labelled([""], ESTIMATES);
    for (unknown, key) in prior.unknowns().into_iter().enumerate() {
        estimates.labelled_row([key.name], words::estimates(Update { unknown, ..update }, digits));
    }
    report.gap().table(outline).gap().table(estimates).gap();
    if let Some(between) = marked {
        report.append(words::area(update, between, digits)).gap();
    }
    report.append(words::why(update, console.width().into(), ascii, digits)).gap();
    report
}

/// The first unknown as it sharpens, then its update beside the prediction.
fn draw(
    prior: &ConjugatePrior,
    running: &RunningStatistics,
    marked: Option<Between>,
    console: &Console,
) -> anyhow::Result<()> {
    let (update, theme) = (Update { prior, data: running.summary(), unknown: 0 }, &console.theme);
    let stages = running.stages().collect_vec();
    let stack = charts::stages(update, &stages, charts::span_of_stages(update, &stages), true);
    console
        .print_picture(Stack::height(stages.len(), 1), |area, buf| drop(stack.render(area, theme, buf)))?;
    let table = words::stage_table(update, &stages, false, theme.digits);
    console.print(Report::default().gap().table(table).gap())?;
    console.print_picture(14, |area, buf| {
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).spacing(2).areas(area);
        let [update, prediction] = side_by_side(prior, running, marked, right.width);
        update.render(left, theme, buf);
        prediction.render(right, theme, buf);
    })
}

/// The update of the first unknown, and the prediction in `width` cells.
fn side_by_side(
    prior: &ConjugatePrior,
    running: &RunningStatistics,
    marked: Option<Between>,
    width: u16,
) -> [Chart; 2] {
    let update = Update { prior, data: running.summary(), unknown: 0 };
    [
        charts::update(update, charts::span_of_posterior(update), None, marked, true),
        charts::predictive(prior, running, width, true),
    ]
}
