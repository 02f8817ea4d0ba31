//! `coins`: histograms of the share of heads.

use serde_json::json;

use super::console::Console;
use super::draw::PlotsArg;
use crate::analysis::distributions::areas;
use crate::analysis::distributions::coins::{formula, measured, tosses_label};
use crate::config::CoinsConfig;
use crate::draw::charts::{Stack, coins};
use crate::report::Report;
use crate::stats::coins::Outcome;
use crate::text::Role;
use crate::text::number::{self, Between};
use crate::usage::usage;

pub const MAX_RUNS: usize = 100;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct CoinsArgs {
    /// The tosses in one trial, up to 1e9, for each histogram [default: 10,500,1000,5000]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = number::parse)]
    tosses: Option<Vec<f64>>,
    /// The trials in each histogram, up to 1e7 [default: 200]
    #[arg(long, value_name = "COUNT", value_parser = number::parse)]
    trials: Option<f64>,
    /// The chance of heads [default: 0.5]
    #[arg(long, value_parser = number::parse)]
    p: Option<f64>,
    /// Stack the histograms on one axis
    #[arg(long)]
    stack: bool,
    /// Give the probability that the share of heads lies here, both ends included; either may be inf or -inf
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    between: Option<Between>,
    #[command(flatten)]
    plots: PlotsArg,
}

pub fn run(args: CoinsArgs, console: &Console) -> anyhow::Result<()> {
    let CoinsConfig { tosses, trials, p } = console.config.coins.clone();
    let asked = CoinsConfig {
        tosses: args.tosses.unwrap_or(tosses),
        trials: args.trials.unwrap_or(trials),
        p: args.p.unwrap_or(p),
    };
    if asked.tosses.len() > MAX_RUNS {
        return Err(usage(format!("--tosses has {} numbers; the limit is {MAX_RUNS}", asked.tosses.len())));
    }
    let seed = console.seed();
    let outcomes: Vec<Outcome> =
        asked.experiments().map_err(usage)?.iter().map(|experiment| experiment.run(seed)).collect();
    if args.between.is_some_and(|between| between.ends().iter().any(|(end, _)| end.is_finite() && *end > 1.0))
    {
        console.warn("--between is about the share of heads, from 0 to 1; for 45 heads in 100, write 45/100");
    }
    let area = |outcome: &Outcome| Some(outcome.experiment.area(args.between?));
    let marked: Vec<_> = outcomes.iter().filter_map(area).collect();
    args.plots.save(|| Ok(coins::plots(&outcomes, &marked, true, args.stack)))?;
    if console.json {
        let run = |(at, outcome): (usize, &Outcome)| {
            let experiment = outcome.experiment;
            let mut run = json!({
                "tosses": experiment.tosses(), "trials": experiment.trials(),
                "mean": outcome.mean(), "variance": outcome.variance(),
                "expected_mean": experiment.p(), "expected_variance": experiment.variance(),
            });
            if let Some(area) = marked.get(at) {
                run["probability"] = area.exact.probability.into();
                run["normal_probability"] = area.normal.probability.into();
            }
            run
        };
        return console.print_json(&json!({"runs": Vec::from_iter(outcomes.iter().enumerate().map(run))}));
    }
    let (theme, count) = (&console.theme, outcomes.len());
    let height = if args.stack { Stack::height(count, 5) } else { coins::height_side_by_side(count, 12) };
    let draw = if args.stack { coins::stacked } else { coins::side_by_side };
    console.print_picture(height, |area, buf| draw(&outcomes, &marked, true, area, theme, buf))?;
    let mut report = Report::default();
    report.gap().say(formula().and(", where m of N tosses are heads", Role::Plain));
    report.table(measured(&outcomes, true, theme.digits));
    for (outcome, area) in outcomes.iter().zip(&marked) {
        report.gap().say(tosses_label(outcome, true)).append(areas::of_heads(
            &outcome.experiment,
            area,
            theme.digits,
        ));
    }
    console.print(&report)
}
