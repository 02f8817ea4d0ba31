//! Priors, posteriors and predictions.

use itertools::Itertools;

use super::{Axis, Bar, Chart, Stack, Stroke, density_axis};
use crate::analysis::distributions::observations::categories;
use crate::analysis::distributions::stories::{observations, quantity};
use crate::stats::conjugate::{
    ConjugateModel, ConjugatePrior, Prediction, RunningStatistics, SufficientStatistics, Update,
};
use crate::stats::{Density, Interval, MAX_MAGNITUDE, ValueRange};
use crate::text::number::{Between, grouped};
use crate::text::{Rich, Role};

const GUTTER: u16 = 6;
const NEXT: &str = "the next (predictive)";
/// A density this many times as wide as the others is left to run off the ends of their axis.
const VAGUE: f64 = 5.0;

fn widened(span: Interval, other: Interval) -> Interval {
    if other.width() <= VAGUE * span.width() { span.union(other) } else { span }
}

/// An axis for the posteriors at all `stages`, which a vague prior cannot stretch.
pub fn span_of_stages(update: Update, stages: &[&SufficientStatistics]) -> Interval {
    let bulk = |&data: &&SufficientStatistics| Update { data, ..update }.marginal().bulk();
    // The stages after 0, 1 and 2 observations may still be as vague as the prior.
    let (early, informed) = stages.split_at(stages.len().saturating_sub(1).min(3));
    let span = informed.iter().map(bulk).reduce(Interval::union).unwrap_or(Interval::UNIT);
    early.iter().map(|data| widened(span, bulk(data))).fold(span, Interval::union)
}

/// An axis for one posterior and its likelihood.
pub fn span_of_posterior(update: Update) -> Interval {
    let likelihood = update.prior.likelihood(update.data, update.unknown);
    let bulk = update.marginal().bulk();
    likelihood.map_or(bulk, |likelihood| widened(bulk, likelihood.bulk()))
}

fn unknown_axis(update: Update, span: Interval, details: bool) -> Axis {
    match (update.parameter(), details) {
        (unknown, true) => Axis::new(unknown.symbol, span),
        (unknown, false) if unknown.range == ValueRange::Probability => {
            Axis::new(quantity(update), span).percentages()
        }
        _ => Axis::new(quantity(update), span),
    }
}

/// The posterior at each of `stages`, with the stage of `update` picked out.
pub fn stages(update: Update, stages: &[&SufficientStatistics], span: Interval, details: bool) -> Stack {
    let axis = unknown_axis(update, span, details);
    let heights = if details { "density" } else { "how likely" };
    let heights = Axis::new(format!("{heights}, scaled row by row; ▸ is now"), Interval::UNIT);
    let row = |&data: &&SufficientStatistics| {
        let count = match data.count() {
            0 => "prior".into(),
            count if details => format!("N = {}", grouped(count)),
            count => observations(update.prior.model(), count),
        };
        let (label, role) = if data.count() == update.data.count() {
            (Rich::new(format!("▸ {count}"), Role::Strong), Role::Red)
        } else {
            (Rich::from(count), Role::Blue)
        };
        (label, Chart::new(axis.clone(), heights.clone()).area(role, Update { data, ..update }.marginal()))
    };
    Stack { rows: stages.iter().map(row).collect() }
}

/// Several members of the family to which the prior of the unknown belongs.
pub fn shapes(update: Update) -> Stack {
    let family = |name: &str, density: fn(f64, f64) -> Option<Density>, members: [(f64, f64); 5]| {
        members.map(|(a, b)| (format!("{name}({a}, {b})"), density(a, b)))
    };
    let (members, low, high) = match (update.prior.model(), update.unknown) {
        (ConjugateModel::NormalMean, _) => {
            let members = [(0.0, 4.0), (0.0, 1.0), (2.0, 1.0), (2.0, 0.1), (-2.0, 0.1)];
            (family("Normal", Density::normal, members), -5.0, 5.0)
        }
        (ConjugateModel::NormalGamma, 0) => {
            let student =
                |freedom| (format!("Student-t, ν = {freedom}"), Density::student(0.0, 1.0, freedom));
            ([0.5, 1.0, 2.0, 5.0, 100.0].map(student), -5.0, 5.0)
        }
        (ConjugateModel::BetaBernoulli | ConjugateModel::Dirichlet, _) => (
            family("Beta", Density::beta, [(0.5, 0.5), (1.0, 1.0), (2.0, 2.0), (2.0, 6.0), (40.0, 20.0)]),
            0.0,
            1.0,
        ),
        _ => (
            family("Gam", Density::gamma, [(0.5, 0.5), (1.0, 1.0), (2.0, 2.0), (4.0, 6.0), (40.0, 40.0)]),
            0.0,
            3.0,
        ),
    };
    let row = |(name, density): (String, Option<Density>)| {
        let heights = Axis::new("density, scaled row by row", Interval::UNIT);
        let chart = Chart::new(unknown_axis(update, Interval::new(low, high), true), heights);
        Some((Rich::from(name), chart.area(Role::Blue, density?)))
    };
    Stack { rows: members.into_iter().filter_map(row).collect() }
}

/// The height to which an axis must reach to show `density`, which may be infinite at an edge.
fn top(density: &Density, span: Interval) -> f64 {
    density.profile(span, 60).into_iter().fold(0.0, f64::max)
}

/// Prior, likelihood and posterior.
pub fn update(
    update: Update,
    span: Interval,
    truth: Option<f64>,
    marked: Option<Between>,
    details: bool,
) -> Chart {
    let (prior, posterior) = (update.prior.marginal(update.unknown), update.marginal());
    let likelihood = update.prior.likelihood(update.data, update.unknown);
    let own = top(&posterior, span);
    let tallest = likelihood.iter().chain([&prior]).map(|other| top(other, span)).fold(own, f64::max);
    let density = density_axis(tallest.min(3.0 * own), details);
    let mut chart =
        Chart::new(unknown_axis(update, span, details), density).gutter(if details { GUTTER } else { 0 });
    let [true_value, before, alone, after] = if details {
        ["truth", "prior", "likelihood (area 1)", "posterior"]
    } else {
        ["the true value", "belief before (prior)", "the data alone (likelihood)", "belief now (posterior)"]
    };
    if let Some(truth) = truth {
        chart = chart.upright(true_value, Role::Muted, truth);
    }
    chart = chart.density(before, Role::Blue, Stroke::Dotted, &prior, 1.0);
    if let Some(likelihood) = &likelihood {
        chart = chart.density(alone, Role::Green, Stroke::Dashed, likelihood, 1.0);
    }
    chart = chart.marked(details.then_some(&update.parameter().symbol), marked, &posterior.into());
    chart.density(after, Role::Red, Stroke::Solid, &posterior, 1.0)
}

/// The contours of a normal-gamma before and after.
pub fn joint(update: Update, spans: [Interval; 2], truth: Option<(f64, f64)>) -> Chart {
    let posterior = update.posterior();
    let [mean, precision] = spans;
    let mut chart = Chart::new(Axis::new("μ", mean), Axis::new("λ", precision));
    for (distribution, name, role, stroke) in [
        (update.prior, "prior", Role::Blue, Stroke::Dotted),
        (&posterior, "posterior", Role::Red, Stroke::Solid),
    ] {
        chart = chart.line(name, role, stroke, distribution.contour(1.0));
        chart = chart.line("", role, stroke, distribution.contour(2.0));
    }
    chart.points(if truth.is_some() { "truth" } else { "" }, Role::Green, truth)
}

/// The distribution of the next observation, over the histogram of those so far, in `width` cells.
pub fn predictive(prior: &ConjugatePrior, running: &RunningStatistics, width: u16, details: bool) -> Chart {
    let (prediction, data) = (prior.posterior(running.summary()).prediction(), running.summary());
    let columns = f64::from(width.saturating_sub(GUTTER).max(2));
    let extremes = running.values().iter().copied().minmax().into_option();
    let span = match extremes.map(|(low, high)| Interval::new(low, high)) {
        // Over a narrower span than this, the bars' density would overflow.
        Some(seen) if seen.width() > MAX_MAGNITUDE.recip() => {
            widened(Interval::new(seen.at(-0.1), seen.at(1.1)), prediction.bulk())
        }
        Some(seen) => prediction.bulk().union(seen),
        None => prediction.bulk(),
    };
    match &prediction {
        Prediction::Real(density) => {
            let axis = Axis::new(if details { "x" } else { "value" }, span);
            let (span, n) = (axis.span, running.values().len().max(1) as f64);
            let ideal = 1.6 * (data.moments.scatter() / data.count().max(1) as f64).sqrt() / n.cbrt();
            let step = (ideal / span.width() * columns).round().max(1.0) * span.width() / columns;
            let bars = even_histogram(running.values(), span, step);
            let chart = over_bars(axis, |top| density_axis(top, details), bars, top(density, span));
            chart.density(NEXT, Role::Strong, Stroke::Solid, density, 1.0)
        }
        Prediction::Counts { .. } => {
            let span = Interval::new(span.low.max(0.0).floor() - 0.5, span.high.ceil() + 0.5);
            let bars = histogram(running.values(), span, (2.0 * span.width() / columns).ceil());
            let axis = Axis::new("count", span.including(bars[bars.len() - 1].span.high)).whole();
            discrete(axis, bars, &prediction, details)
        }
        Prediction::Categories(shares) => {
            let bar = |at: usize| Bar {
                span: Interval::around(at as f64, 0.35),
                height: data.totals[at] / data.count().max(1) as f64,
            };
            let bars = (0..shares.len()).map(bar).collect();
            discrete(Axis::of_categories(categories(prior)), bars, &prediction, details)
        }
    }
}

/// Bars about `step` wide. If `values` are rounded, as heights are to centimetres, every bar holds equally
/// many of the values that can occur, or else the picture would show aliasing.
fn even_histogram(values: &[f64], span: Interval, step: f64) -> Vec<Bar> {
    let decade = 10f64.powf(step.log10().floor());
    let divides = |grain: &f64| values.iter().all(|x| (x / grain - (x / grain).round()).abs() < 1e-6);
    match [10.0 * decade, decade, decade / 10.0].into_iter().find(divides) {
        Some(grain) if !values.iter().all_equal() => {
            let low = ((span.low / grain).round() - 0.5) * grain;
            histogram(values, Interval { low, ..span }, (step / grain).round().max(1.0) * grain)
        }
        _ => histogram(values, span, step),
    }
}

/// Bars `step` wide across `span`, whose areas sum to 1.
fn histogram(values: &[f64], span: Interval, step: f64) -> Vec<Bar> {
    let mut counts = vec![0.0; (span.width() / step).ceil().max(1.0) as usize];
    let last = counts.len() - 1;
    values.iter().for_each(|x| counts[(((x - span.low) / step) as usize).min(last)] += 1.0);
    let bar = |(at, count): (usize, f64)| Bar {
        span: Interval::around(span.low + (at as f64 + 0.5) * step, step / 2.0),
        height: count / values.len().max(1) as f64 / step,
    };
    counts.into_iter().enumerate().map(bar).collect()
}

fn over_bars(x: Axis, y: impl Fn(f64) -> Axis, bars: Vec<Bar>, least_top: f64) -> Chart {
    let top = bars.iter().map(|bar| bar.height).fold(least_top.max(1e-200), f64::max);
    let name = if bars.iter().any(|bar| bar.height > 0.0) { "seen so far" } else { "" };
    Chart::new(x, y(top)).gutter(GUTTER).bars(name, Role::Blue, bars)
}

fn discrete(x: Axis, bars: Vec<Bar>, prediction: &Prediction, details: bool) -> Chart {
    let middles = bars.iter().map(|bar| bar.span.at(0.5));
    let points = middles.map(|x| (x, prediction.at(x.round()))).collect_vec();
    let top = points.iter().map(|&(_, y)| y).fold(0.0, f64::max);
    let y = |top| {
        let span = Interval::new(0.0, 1.04 * top);
        let axis =
            if details { Axis::new("probability", span) } else { Axis::new("chance", span).percentages() };
        axis.within(Interval::UNIT)
    };
    over_bars(x, y, bars, top).points(NEXT, Role::Strong, points)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounded_data_grow_no_teeth() {
        for (grain, step) in itertools::iproduct!([1.0, 0.1], [0.4, 1.4, 2.5, 11.3]) {
            let values = (0..600).map(|at| f64::from(at) * grain).collect_vec();
            let bars = even_histogram(&values, Interval::new(-7.3 * grain, 611.0 * grain), step * grain);
            let heights = bars.iter().map(|bar| bar.height).filter(|&height| height > 0.0).collect_vec();
            assert!(heights[1..heights.len() - 1].iter().all_equal(), "{grain} {step}");
        }
    }
}
