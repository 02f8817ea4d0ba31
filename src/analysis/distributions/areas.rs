//! The probability of a range, and its working.

use itertools::Itertools;

use super::located;
use crate::report::Report;
use crate::stats::coins::{Experiment, HeadsArea};
use crate::stats::{Area, Density, DensitySum};
use crate::text::number::{self, Between, grouped, significant};
use crate::text::{Rich, Role};

/// Of a mixture's components, the working lists this many.
pub const MOST_LISTED: usize = 6;

/// Only what is certain reads 0% or 100%.
pub fn percent(Area { probability, is_certain }: Area) -> Rich {
    let p = if is_certain { probability } else { probability.clamp(f64::MIN_POSITIVE, 1f64.next_down()) };
    Rich::new(number::percent(p, 3), Role::Strong)
}

/// The [`percent`] of the area that a picture shades.
pub fn shaded(area: Area) -> Rich {
    percent(area).and(" (shaded)", Role::Magenta)
}

/// Only what is certain reads 0 or 1.
pub fn figure(Area { probability, is_certain }: Area, digits: usize) -> String {
    match probability {
        ..1e-300 if !is_certain => "<1e-300".into(),
        0.999_999_999.. if !is_certain => ">0.999999999".into(),
        _ => number::probability(probability, digits),
    }
}

/// `x` as the right side of a subtraction or a product.
pub fn signed(x: String) -> String {
    if x.starts_with('-') { format!("({x})") } else { x }
}

fn answer(question: &str, area: Area, digits: usize) -> Rich {
    Rich::new(question, Role::Magenta).and(" = ", Role::Plain).and(figure(area, digits), Role::Strong)
}

/// How `question`, which asks for the probability of `between`, is answered: from z-scores, from the CDF, or
/// from each component.
pub fn working(question: &str, mixture: &DensitySum, between: Between, digits: usize) -> Report {
    let mut report = Report::default();
    report.say(answer(question, mixture.area(between), digits));
    if let [(_, only)] = &mixture.0[..] {
        report.append(from_cdf(only, between, digits));
        return report;
    }
    for (at, &(weight, density)) in mixture.0.iter().enumerate().take(MOST_LISTED) {
        let own = figure(DensitySum::from(density).area(between), digits);
        report.say(format!("{} {} × {own}", if at == 0 { "=" } else { "+" }, significant(weight, digits)));
    }
    if mixture.0.len() > MOST_LISTED {
        report.say("+ …");
    }
    report.aside("Each weight × its own area.");
    report
}

fn from_cdf(density: &Density, between: Between, digits: usize) -> Report {
    let (mut report, number) = (Report::default(), |x| significant(x, digits));
    let (mean, deviation) = (density.mode(), density.deviation());
    let place = |x| located(x, deviation / 100.0, digits);
    let ends = between.ends().map(|(end, _)| Some(end).filter(|end| end.is_finite()));
    let symbol = |x: f64| {
        if density.is_normal() {
            format!("Φ({})", number((x - mean) / deviation))
        } else {
            format!("F({})", place(x))
        }
    };
    // With fewer digits, two values near 1 would seem to differ by nothing.
    let area = DensitySum::from(*density).area(between).probability;
    let value = |x| located(density.tails(x)[0], area / 10.0, digits);
    // Far into the upper tail, both would read 1 whatever the digits.
    let lines = if density.tails(between.low)[1] < 1e-12 { 1 } else { 2 };
    for term in [&symbol as &dyn Fn(f64) -> String, &value].into_iter().take(lines) {
        let terms = [Some(ends[1].map_or("1".into(), term)), ends[0].map(term)];
        report.say(format!("= {}", terms.into_iter().flatten().join(" − ")));
    }
    if !density.is_normal() {
        report.aside("F is the CDF.");
        return report;
    }
    for x in ends.into_iter().rev().flatten() {
        report.say(format!("z = ({} − {})/{}", place(x), signed(place(mean)), number(deviation)));
    }
    report.aside("Φ is the normal CDF.");
    report
}

/// The binomial's sum, and then the area under the normal curve.
pub fn of_heads(experiment: &Experiment, area: &HeadsArea, digits: usize) -> Report {
    let (mut report, (first, last)) = (Report::default(), (*area.heads.start(), *area.heads.end()));
    if area.heads.is_empty() {
        report.say(answer(&format!("P({})", area.shares.event("m/N")), area.exact, digits));
        report.aside("No count of heads lies there.");
    } else {
        let event = Between { low: first as f64, high: last as f64 }.event("m");
        report.say(answer(&format!("P({event})"), area.exact, digits)).say("= ∑ C(N,m)p^m(1−p)^(N−m)");
        let term = |m| number::from_log(experiment.ln_probability(m), digits);
        let terms = match last - first {
            0..3 => area.heads.clone().map(term).join(" + "),
            _ => format!("{} + … + {}", term(first), term(last)),
        };
        report.say(format!("= {terms}"));
    }
    if let Some(normal) = experiment.normal() {
        report.gap().append(working("Bell curve", &normal.into(), area.shares, digits));
        let corrected = figure(DensitySum::from(normal).area(area.bars(experiment)), digits);
        report.aside(format!("With a continuity correction: {corrected}"));
    }
    report
}

/// `45 to 55 heads`, for the counts of heads that a range holds.
pub fn heads(area: &HeadsArea) -> String {
    match (*area.heads.start(), *area.heads.end()) {
        (first, last) if first > last => "a share of heads in that range".into(),
        (first, last) if first == last => format!("exactly {}", number::counted(first as usize, "head")),
        (first, last) => format!("{} to {} heads", grouped(first), grouped(last)),
    }
}
