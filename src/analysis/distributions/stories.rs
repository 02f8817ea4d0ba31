//! The three lessons in plain words: what the story is, what was observed, and what follows from it.

use itertools::Itertools;

use super::conjugate::INTERVAL_MASS;
use super::observations::categories;
use super::{areas, located};
use crate::stats::coins::{HeadsArea, Outcome};
use crate::stats::conjugate::ConjugateModel::{
    BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision,
};
use crate::stats::conjugate::{ConjugateModel, ConjugatePrior, ObservationKind, Prediction, Update};
use crate::stats::pair::Slice;
use crate::stats::{DensitySum, ValueRange};
use crate::text::names::listed;
use crate::text::number::{Between, counted, exact, grouped, percent, significant};
use crate::text::{Rich, Role};

/// Sentences round to this many digits, unless more are needed to show a spread.
const DIGITS: usize = 2;
/// A share of heads this close to the chance of heads counts as near it.
const NEAR: f64 = 0.05;

pub fn tosses(count: u64) -> String {
    format!("{} {}", grouped(count), if count == 1 { "toss" } else { "tosses" })
}

fn percentage(share: f64) -> String {
    significant(100.0 * share, 10) + "%"
}

/// The experiment behind the histograms of `outcomes`.
pub fn coins(outcomes: &[Outcome]) -> String {
    let Some(experiment) = outcomes.first().map(|outcome| outcome.experiment) else { return String::new() };
    let coin = match experiment.p() {
        0.5 => "a fair coin".into(),
        p => format!("a coin with a {} chance of heads", percentage(p)),
    };
    let trials = counted(experiment.trials() as usize, "trial");
    if outcomes.len() > 1 {
        return format!(
            "A trial tosses {coin} a number of times and notes the share of heads. Each chart has {trials} of one length."
        );
    }
    let times = counted(experiment.tosses() as usize, "time");
    format!(
        "Toss {coin} {times} and note the share of heads: that is one trial. The bars show how {trials} came out."
    )
}

/// How many trials ended near the chance of heads, in the first and the last of `outcomes`.
pub fn coins_result(outcomes: &[Outcome]) -> Rich {
    let (Some(first), Some(last)) = (outcomes.first(), outcomes.last()) else { return Rich::default() };
    let (low, high) = ((first.experiment.p() - NEAR).max(0.0), (first.experiment.p() + NEAR).min(1.0));
    let near = |outcome: &Outcome| {
        let (n, trials) = (outcome.experiment.tosses() as f64, outcome.experiment.trials() as f64);
        let heads = (low * n - 1e-6).ceil() as i64..(high * n + 1e-6).floor() as i64 + 1;
        grouped((outcome.share(heads) * trials).round() as u64)
    };
    let mut result = Rich::from(format!("With {}, ", tosses(first.experiment.tosses())))
        .and(
            format!("{} of {}", near(first), counted(first.experiment.trials() as usize, "trial")),
            Role::Strong,
        )
        .and(format!(" got between {} and {} heads.", percentage(low), percentage(high)), Role::Plain);
    if outcomes.len() > 1 {
        result.push(format!(" With {}, ", tosses(last.experiment.tosses())), Role::Plain);
        result = result.and(near(last), Role::Strong).and(" did.", Role::Plain);
    }
    result
}

/// The chance of a marked range, in the first and the last of `outcomes`, which each have one of `marked`.
pub fn coins_area(outcomes: &[Outcome], marked: &[HeadsArea]) -> Rich {
    let Some((outcome, area)) = outcomes.first().zip(marked.first()) else { return Rich::default() };
    let chance = |outcome: &Outcome, area: &HeadsArea| {
        Rich::from(format!("{} in {} is ", areas::heads(area), tosses(outcome.experiment.tosses())))
            .then(&if area.heads.is_empty() { areas::percent(area.exact) } else { areas::shaded(area.exact) })
    };
    let result = Rich::from("The chance of ").then(&chance(outcome, area));
    if let ([_, .., outcome], [_, .., area]) = (outcomes, marked) {
        return result.and(". That of ", Role::Plain).then(&chance(outcome, area)).and(".", Role::Plain);
    }
    let trials = outcome.experiment.trials();
    let inside = outcome.share(*area.heads.start() as i64..*area.heads.end() as i64 + 1) * trials as f64;
    let measured = format!("{} of {}", grouped(inside.round() as u64), counted(trials as usize, "trial"));
    let normal = areas::percent(area.normal);
    result.and(format!(". The bell curve gives {normal}, and {measured} ended there."), Role::Plain)
}

/// The middle of `density` and the ends of its 95% interval, as percentages if it is of a share.
fn figures(density: &DensitySum, is_share: bool) -> [String; 3] {
    let interval = density.interval(INTERVAL_MASS);
    let (scale, unit) = if is_share { (100.0, "%") } else { (1.0, "") };
    [density.middle(), interval.low, interval.high].map(|x| {
        // Neither whole units nor the distance from certainty are rounded off.
        let spread = if is_share { interval.width().min(10.0 * (1.0 - x)) } else { interval.width() };
        located(scale * x, (scale * spread).min(10.0).max(scale * spread / 100.0), DIGITS) + unit
    })
}

/// `about 64%, and 95% likely between 39% and 86%`.
fn expectation(density: &DensitySum, is_share: bool) -> Rich {
    let [middle, low, high] = figures(density, is_share);
    Rich::new(format!("about {middle}"), Role::Strong)
        .and(format!(", and 95% likely between {low} and {high}"), Role::Plain)
}

/// With `heights`, the variables are those of the opening example.
pub fn gaussian(slice: &Slice, heights: bool) -> String {
    let [across, up] = [0, 1].map(|at| &slice.pair.names()[at]);
    let story = if heights && slice.pair.correlation(0, 1) > 0.0 {
        format!(
            "Tall parents tend to have tall children. The rings show where most families lie, in cm. The curves show how tall to expect the {across} to be."
        )
    } else if slice.is_mixed() {
        format!(
            "What does {up} tell you about {across}? The rings show where most pairs lie, in a mixture of {} Gaussians. The curves show what to expect of {across}.",
            slice.cuts.len()
        )
    } else {
        format!(
            "What does {up} tell you about {across}? The rings show where most pairs of values lie. The curves show what to expect of {across}."
        )
    };
    match listed(&slice.given).as_str() {
        "" => story,
        given => format!("{story} Already known: {given}."),
    }
}

/// What to expect of the first variable or, with a range marked, the chance that it lies there.
pub fn gaussian_result(slice: &Slice, heights: bool, marked: Option<Between>) -> Rich {
    let [across, up] = [0, 1].map(|at| &slice.pair.names()[at]);
    let [own, unit] =
        slice.units.each_ref().map(|unit| if unit.is_empty() { String::new() } else { format!(" {unit}") });
    let (unit, the) = if heights { (" cm", "the ") } else { (unit.as_str(), "") };
    let at = located(slice.at, slice.pair.deviation(1), 2 * DIGITS);
    let (now, before) = match marked {
        Some(between) => (
            Rich::from(format!("the chance that {}{own} is ", between.event(across)))
                .then(&areas::shaded(slice.conditional.area(between))),
            areas::percent(slice.marginal.area(between)).to_string(),
        ),
        None => {
            let [middle, low, high] = figures(&slice.marginal, false);
            // The mean of a mixture may lie between its humps, where no value is likely.
            let (about, is) = if slice.is_mixed() { ("", "averages") } else { ("about ", "is") };
            let now =
                Rich::from(format!("{the}{across} {is} ")).then(&expectation(&slice.conditional, false));
            (now.and(own, Role::Plain), format!("{about}{middle} ({low} to {high})"))
        }
    };
    Rich::from(format!("If {the}{up} is {at}{unit}, "))
        .then(&now)
        .and(format!(". With {the}{up} unknown: {before}."), Role::Plain)
}

/// `10 tosses`, `1 roll`.
pub fn observations(model: ConjugateModel, count: u64) -> String {
    match model.kind() {
        ObservationKind::Toss => tosses(count),
        ObservationKind::Category => counted(count as usize, "roll"),
        ObservationKind::Count => counted(count as usize, "count"),
        ObservationKind::Real => counted(count as usize, "value"),
    }
}

/// The unknown, in words.
pub fn quantity(update: Update) -> String {
    match update.prior.model() {
        BetaBernoulli => "chance of heads".into(),
        Dirichlet => format!("chance of face {}", update.parameter().name),
        _ => update.parameter().name,
    }
}

/// What is unknown and what is assumed. The user's own data get no invented setting.
pub fn conjugate(prior: &ConjugatePrior, is_simulated: bool) -> String {
    let known = significant(prior.known(), 6);
    let values = if is_simulated { "The readings of an empty scale" } else { "Your values" };
    match prior.model() {
        BetaBernoulli => "A coin may be bent: its chance of heads is unknown. You start with a belief about that chance, and each toss updates it.".into(),
        Dirichlet => "A die may be loaded: the chance of each face is unknown. You start with a belief about them, and each roll updates it.".into(),
        GammaPoisson if is_simulated => "Calls reach a help desk at an unknown rate per hour. You start with a belief about the rate, and each hour's count of calls updates it.".into(),
        GammaPoisson => "Your counts are of events that come at an unknown rate. You start with a belief about the rate, and each count updates it.".into(),
        NormalMean => format!("{values} scatter around an unknown mean, with a known variance of {known}. Each one updates your belief about the mean."),
        NormalPrecision => format!("{values} scatter around a known mean of {known}. Each one updates your belief about their precision (1/variance)."),
        NormalGamma => format!("{values} scatter around an unknown mean, with an unknown precision (1/variance). Each one updates your belief about both."),
    }
}

/// The observations on one line of `width` cells: as many as fit of the `latest`, which end with the newest.
pub fn seen(update: Update, latest: &[f64], width: usize, ascii: bool) -> Rich {
    let (model, data) = (update.prior.model(), update.data);
    let (faces, spread) = (categories(update.prior), data.variance().unwrap_or(0.0).sqrt());
    let written = |&x: &f64| match model.kind() {
        ObservationKind::Toss => if x == 0.0 { "H" } else { "T" }.into(),
        ObservationKind::Category => faces[x as usize].clone(),
        // What was typed is shown as typed.
        _ => Some(exact(x)).filter(|text| text.len() <= 10).unwrap_or_else(|| located(x, spread, DIGITS)),
    };
    let summary = match model {
        _ if data.count() == 0 => return Rich::new("Seen: ", Role::Muted).and("nothing yet", Role::Plain),
        BetaBernoulli => {
            format!(
                "{}, {}",
                counted(data.totals[0] as usize, "head"),
                counted(data.totals[1] as usize, "tail")
            )
        }
        Dirichlet => format!(
            "face {}: {}",
            faces[update.unknown],
            counted(data.totals[update.unknown] as usize, "time")
        ),
        GammaPoisson => format!("average {}", significant(data.totals[0] / data.count() as f64, DIGITS + 1)),
        _ => format!("average {}", located(data.moments.mean(), spread, DIGITS + 1)),
    };
    if latest.is_empty() {
        let seen = Rich::new("Seen: ", Role::Muted).and(observations(model, data.count()), Role::Strong);
        return seen.and(format!("  ({summary})"), Role::Plain);
    }
    let (items, gap) =
        (latest.iter().map(written).collect_vec(), if model == BetaBernoulli { " " } else { ", " });
    let line = |shown: usize| {
        let earlier = if (shown as u64) < data.count() { "… " } else { "" };
        Rich::new(format!("Seen: {earlier}"), Role::Muted)
            .and(items[items.len() - shown..].join(gap), Role::Strong)
            .and(format!("  ({summary})"), Role::Plain)
    };
    let counts = (1..=items.len()).collect_vec();
    line(counts.partition_point(|&shown| line(shown).spelled(ascii).width() <= width))
}

/// The belief about the unknown, now and, unless the prior `is_flat`, at first.
pub fn conjugate_result(update: Update, is_flat: bool) -> Rich {
    let is_share = update.parameter().range == ValueRange::Probability;
    let now = expectation(&update.marginal().into(), is_share);
    if update.data.count() == 0 {
        return Rich::from(format!("Before any data, you believe that the {} is ", quantity(update)))
            .then(&now)
            .and(".", Role::Plain);
    }
    let data = observations(update.prior.model(), update.data.count());
    let mut result = Rich::from(format!("After {data}, you believe that the {} is ", quantity(update)))
        .then(&now)
        .and(".", Role::Plain);
    if !is_flat {
        let [middle, low, high] = figures(&update.prior.marginal(update.unknown).into(), is_share);
        result.push(format!(" At first: about {middle} ({low} to {high})."), Role::Plain);
    }
    result
}

/// How sure you are that the unknown lies in `between`, now and at first.
pub fn conjugate_area(update: Update, between: Between) -> Rich {
    let [now, before] = [update.marginal(), update.prior.marginal(update.unknown)]
        .map(|density| DensitySum::from(density).area(between));
    let (when, before) = match update.data.count() {
        0 => ("Before any data".into(), String::new()),
        count => {
            let before = format!(" At first: {}.", areas::percent(before));
            (format!("After {}", observations(update.prior.model(), count)), before)
        }
    };
    let event = between.event(&format!("the {}", quantity(update)));
    Rich::from(format!("{when}, the probability that {event} is "))
        .then(&areas::shaded(now))
        .and(format!(".{before}"), Role::Plain)
}

/// What to expect of the next observation.
pub fn prediction(update: Update) -> Rich {
    let posterior = update.posterior();
    let sentence = match posterior.prediction() {
        Prediction::Real(density) => {
            Rich::from("The next value will be ").then(&expectation(&density.into(), false))
        }
        Prediction::Categories(shares) => {
            let face = &categories(&posterior)[update.unknown];
            let event = if posterior.model() == Dirichlet { "roll shows face" } else { "toss lands" };
            Rich::from(format!("The chance that the next {event} {face} is "))
                .and(percent(shares[update.unknown], DIGITS), Role::Strong)
        }
        Prediction::Counts { a, b } => {
            Rich::from("On average, the next count will be ").and(located(a / b, 1.0, DIGITS), Role::Strong)
        }
    };
    sentence.and(".", Role::Plain)
}
