//! The questions that several workings have in common, each with its slips.

use itertools::{Itertools, chain};

use super::question::{Question, Slip, needed};
use crate::analysis::distributions::areas::signed;
use crate::analysis::distributions::located;
use crate::infer::trace::Scaled;
use crate::report::{Align, Report, Table};
use crate::text::number::significant;

/// Where a step works out a number for each state, this many are asked for.
pub const MOST_STATES: usize = 4;

/// Not a number if a double cannot hold `x`, and then its question is not asked.
pub fn double(x: Scaled) -> f64 {
    if x.is_zero() || x.to_f64().is_normal() { x.to_f64() } else { f64::NAN }
}

/// A number to work from, with its name and whether it is needed.
pub type Fact = (String, String, bool);

pub fn fact(name: impl ToString, value: impl ToString) -> Fact {
    (name.to_string(), value.to_string(), true)
}

pub fn listing(facts: impl IntoIterator<Item = Fact>) -> Report {
    let (mut report, mut table) = (Report::default(), Table::plain([Align::Left, Align::Right]));
    for (name, value, is_needed) in facts {
        table.row([name.into(), needed(value, is_needed)]);
    }
    report.table(table);
    report
}

impl Question {
    /// Asks for the share of one of `products` in their sum. Each is its prior times a likelihood, if `priors` are known.
    pub fn posterior(prompt: String, products: &[Scaled], at: usize, priors: Option<&[Scaled]>) -> Self {
        let share = |weights: &[Scaled], at: usize| {
            let total: Scaled = weights.iter().copied().sum();
            if total.is_zero() { f64::NAN } else { double(weights[at] / total) }
        };
        let likelihoods = priors.map(|priors| {
            let likelihood = |(&product, &prior): (&Scaled, &Scaled)| {
                if prior.is_zero() { prior } else { product / prior }
            };
            products.iter().zip(priors).map(likelihood).collect_vec()
        });
        Self::new(prompt, share(products, at))
            .slip(Slip::NotNormalised, [double(products[at])])
            .slip(Slip::Reversed, likelihoods.as_ref().map(|all| double(all[at])))
            .slip(Slip::PriorLeftOut, likelihoods.map(|all| share(&all, at)))
            .slip(Slip::Complement, [1.0 - share(products, at)])
            .slip(Slip::WrongRow, (0..products.len().min(MOST_STATES)).map(|other| share(products, other)))
    }

    /// With the slips of an average over `terms`, which are each a chance and a value.
    pub fn averaging(self, terms: &[(f64, f64)]) -> Self {
        let (sum, count) = (terms.iter().map(|(_, value)| value).sum::<f64>(), terms.len() as f64);
        self.hint("Multiply each value by its chance, and add.")
            .slip(
                Slip::Complement,
                (terms.len() <= 2).then(|| terms.iter().map(|(p, value)| (1.0 - p) * value).sum()),
            )
            .slip(Slip::PriorLeftOut, [sum / count, sum])
    }

    /// Asks for the average of `rows`, each of which has a name, a chance and a value, under `headings`.
    pub fn average(
        prompt: String,
        answer: f64,
        headings: [&str; 2],
        rows: &[(String, f64, f64)],
        digits: usize,
    ) -> Self {
        let (mut given, mut table, mut terms) =
            (Report::default(), Table::labelled([""], headings), Vec::new());
        for (name, p, value) in rows {
            let [p, value] = [significant(*p, digits), located(*value, 1.0, digits)];
            table.row([name.as_str().into(), needed(&p, true), needed(&value, true)]);
            terms.push(format!("{p}×{}", signed(value)));
        }
        given.table(table);
        let pairs = rows.iter().map(|&(_, p, value)| (p, value)).collect_vec();
        Self::new(prompt, answer).given(given).arithmetic(terms.join(" + ")).averaging(&pairs)
    }

    /// Asks for a variance.
    pub fn variance(prompt: String, variance: f64) -> Self {
        Self::new(prompt, variance).slip(Slip::DeviationForVariance, [variance.sqrt()])
    }
}

/// A Gaussian variable, and what is believed of it.
pub struct Belief {
    pub name: String,
    pub mean: f64,
    pub variance: f64,
}

impl Belief {
    /// The mean and the variance, as they are shown.
    pub fn shown(&self, digits: usize) -> [String; 2] {
        let mean = located(self.mean, self.variance.sqrt() / 10.0, digits);
        [mean, significant(self.variance, digits)]
    }

    pub fn facts(&self, digits: usize, [needs_mean, needs_variance]: [bool; 2]) -> [Fact; 2] {
        let [mean, variance] = self.shown(digits);
        [
            (format!("mean of {}", self.name), mean, needs_mean),
            (format!("variance of {}", self.name), variance, needs_variance),
        ]
    }
}

/// A node that is a constant, plus a slope times each parent, plus noise.
pub struct LinearRule {
    pub result: Belief,
    pub intercept: f64,
    pub parents: Vec<(f64, Belief)>,
    /// For each pair of parents that vary together: both slopes multiplied, and their covariance.
    pub pairs: Vec<(f64, f64)>,
    pub noise: f64,
}

impl LinearRule {
    /// Asks for the node's mean and its variance. `lead` starts each prompt.
    pub fn questions(&self, lead: &str, digits: usize) -> [Question; 2] {
        let Self { result: Belief { name, mean, variance }, intercept, parents, pairs, noise } = self;
        let figure = |x: f64| signed(significant(x, digits.max(6)));
        let times =
            |slope: String, what: &str| if slope == "1" { what.into() } else { format!("{slope}×{what}") };
        let twice = if pairs.is_empty() { "" } else { " A covariance counts twice, times both slopes." };
        let constant = (*intercept != 0.0 || parents.is_empty()).then(|| figure(*intercept));
        let sum = |first: Option<String>, term: &dyn Fn(String, &Belief) -> String| {
            chain(first, parents.iter().map(|(slope, parent)| term(figure(*slope), parent))).join(" + ")
        };
        let given = |is_mean: bool| {
            let mut given = Report::default();
            let rule = sum(constant.clone(), &|slope, parent| times(slope, &parent.name));
            let own = parents.iter().flat_map(|(_, parent)| parent.facts(digits, [is_mean, !is_mean]));
            let shared = pairs
                .iter()
                .map(|pair| ("a covariance of parents".into(), significant(pair.1, digits), !is_mean));
            let noise = ("variance of the noise".into(), figure(*noise), !is_mean);
            given.say(format!("{name} = {rule} + noise")).gap().append(listing(chain!(own, shared, [noise])));
            given
        };
        let means =
            sum(constant.clone(), &|slope, parent| times(slope, &signed(parent.shown(digits)[0].clone())));
        let squares =
            sum(Some(figure(*noise)), &|slope, parent| format!("{slope}²×{}", parent.shown(digits)[1]));
        let shared = pairs
            .iter()
            .map(|&(slopes, both)| format!("2×{}×{}", figure(slopes), signed(significant(both, digits))));
        let deviations =
            parents.iter().map(|(slope, parent)| slope.abs() * parent.variance.sqrt()).sum::<f64>()
                + noise.sqrt();
        [
            Question::new(format!("{lead}What is the mean of {name}?"), *mean)
                .given(given(true))
                .arithmetic(means)
                .hint("Put each parent's mean into the rule. The noise has a mean of 0."),
            Question::variance(format!("{lead}What is the variance of {name}?"), *variance)
                .slip(Slip::DeviationForVariance, [deviations, deviations.powi(2)])
                .slip(Slip::PriorLeftOut, [*noise])
                .given(given(false))
                .arithmetic(chain([squares], shared).join(" + "))
                .hint(format!(
                    "Multiply each parent's variance by its slope squared, and add the noise's.{twice}"
                )),
        ]
    }
}

/// What a reading of `b` does to the belief in `a`.
pub struct Conditioning {
    pub a: Belief,
    pub b: Belief,
    pub covariance: f64,
    pub reading: f64,
    /// The mean and the variance of `a` afterwards.
    pub after: (f64, f64),
}

impl Conditioning {
    /// Asks for the new mean and the new variance. `lead` starts each prompt.
    pub fn questions(&self, lead: &str, digits: usize) -> [Question; 2] {
        let Self { a, b, covariance, reading, after: (mean, variance) } = self;
        let ([mean_a, aa], [mean_b, bb]) = (a.shown(digits), b.shown(digits));
        let (ab, seen) =
            (significant(*covariance, digits), located(*reading, b.variance.sqrt() / 10.0, digits));
        let given = |is_mean: bool| {
            let (mut given, [own, other]) =
                (Report::default(), [a.facts(digits, [is_mean, !is_mean]), b.facts(digits, [is_mean, true])]);
            given.aside("Before that, the two were jointly Gaussian:");
            given.append(listing(chain!(own, other, [fact("their covariance", &ab)])));
            given
        };
        let prompt =
            |what: &str| format!("{lead}Seen: {} = {seen}. What is the {what} of {} now?", b.name, a.name);
        let shift = |over: f64| covariance / over * (reading - b.mean);
        [
            Question::new(prompt("mean"), *mean)
                .slip(Slip::Reversed, [a.mean + shift(a.variance)])
                .slip(Slip::DeviationForVariance, [a.mean + shift(b.variance.sqrt())])
                .slip(Slip::PriorLeftOut, [shift(b.variance)])
                .given(given(true))
                .arithmetic(format!("{mean_a} + {}/{bb}×({seen} − {})", signed(ab.clone()), signed(mean_b)))
                .hint("The mean moves by the surprise in the reading, times the covariance over the reading's variance."),
            Question::variance(prompt("variance"), *variance)
                .slip(Slip::Reversed, [b.variance - covariance.powi(2) / a.variance])
                .given(given(false))
                .arithmetic(format!("{aa} − {}²/{bb}", signed(ab.clone())))
                .hint("The variance falls by the square of the covariance, over the reading's variance."),
        ]
    }
}
