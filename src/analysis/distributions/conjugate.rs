//! Priors and posteriors in words and tables, and why each prior is conjugate.

use itertools::{Itertools, chain};

use super::observations::categories;
use super::{areas, located};
use crate::analysis::working::formula as notation;
use crate::report::phrase::{symbols, words};
use crate::report::{Align, Report, Table};
use crate::stats::ValueRange;
use crate::stats::conjugate::ConjugateModel::{
    BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision,
};
use crate::stats::conjugate::{
    ConjugateModel, ConjugatePrior, ObservationKind, ParameterSpec, Prediction, RunningStatistics,
    SufficientStatistics, Update,
};
use crate::text::names::listed;
use crate::text::number::{Between, counted, exact, grouped, percent, significant};
use crate::text::{Rich, Role};

pub const INTERVAL_MASS: f64 = 0.95;
/// More observations than this are given by their sufficient statistics.
const MOST_VALUES: usize = 8;
/// A factor of the posterior and the equation that it gives share a colour.
const COLOURS: [Role; 3] = [Role::Magenta, Role::Green, Role::Blue];

pub fn title(model: ConjugateModel) -> &'static str {
    match model {
        NormalMean => "Mean unknown",
        NormalPrecision => "Precision",
        NormalGamma => "Both unknown",
        BetaBernoulli => "A coin",
        Dirichlet => "A die",
        GammaPoisson => "Counts",
    }
}

/// What is learnt from what, in words.
pub fn gist(model: ConjugateModel) -> &'static str {
    match model {
        NormalMean => "where measurements centre",
        NormalPrecision => "how tightly measurements scatter",
        NormalGamma => "where they centre, and how tightly",
        BetaBernoulli => "its chance of heads, from tosses",
        Dirichlet => "the chance of each face, from rolls",
        GammaPoisson => "how often something happens",
    }
}

/// The likelihood and the prior, with their conventions.
pub fn setting(model: ConjugateModel) -> &'static str {
    match model {
        NormalMean => "x ~ Normal(μ, variance σ²), μ ~ Normal(μ₀, σ₀²)",
        NormalPrecision => "x ~ Normal(μ, 1/λ), λ ~ Gam(shape a, rate b)",
        NormalGamma => "x ~ Normal(μ, 1/λ), μ ~ Normal(μ₀, 1/βλ), λ ~ Gam(a, rate b)",
        BetaBernoulli => "heads with chance p, p ~ Beta(a, b)",
        Dirichlet => "face k with chance p(k), p ~ Dirichlet(α)",
        GammaPoisson => "x ~ Poisson(λ), λ ~ Gam(shape a, rate b)",
    }
}

/// Each parameter, with the digits that show one more observation.
pub(super) fn parameters(belief: &ConjugatePrior, digits: usize) -> Vec<String> {
    let shown = |(key, value): (&ParameterSpec, f64)| match key.range {
        ValueRange::Real => located(value, belief.marginal(0).bulk().width() / 8.0, digits),
        _ if value >= 1e8 => significant(value, digits),
        ValueRange::Shape => located(value, 1.0, digits),
        _ => located(value, 10.0, digits),
    };
    belief.parameters().map(shown).collect()
}

/// The unknown's posterior, such as `Gam(6, 2.5)`.
pub fn form(update: Update, digits: usize) -> String {
    let (shown, marginal) = (marginal_parameters(update, digits), update.marginal());
    match (update.prior.model(), marginal.freedom_and_scale()) {
        (_, Some((freedom, _))) => format!("Student-t, ν = {}", located(freedom, 1.0, digits)),
        (NormalMean, _) => format!("Normal({})", shown.join(", ")),
        (BetaBernoulli | Dirichlet, _) => {
            format!("Beta({})", shown.join(", "))
        }
        _ => format!("Gam({})", shown[shown.len() - 2..].join(", ")),
    }
}

/// The posterior's parameters; of a die, the count of the face in question and that of all the others.
fn marginal_parameters(update: Update, digits: usize) -> Vec<String> {
    let posterior = update.posterior();
    if posterior.model() != Dirichlet {
        return parameters(&posterior, digits);
    }
    let mut counts = [0.0; 2];
    for (at, (_, alpha)) in posterior.parameters().enumerate() {
        counts[usize::from(at != update.unknown)] += alpha;
    }
    counts.map(|count| located(count, 1.0, digits)).into()
}

/// `a = 6, b = 2.5`, under the names that `--prior` takes.
pub fn named_parameters(belief: &ConjugatePrior, digits: usize) -> String {
    let named = belief.parameters().zip(parameters(belief, digits));
    named.map(|((key, _), value)| format!("{} = {value}", key.name)).join(", ")
}

/// All that the update starts from: the prior, any known parameter, and the data or what it needs of them.
pub fn givens(prior: &ConjugatePrior, running: &RunningStatistics, digits: usize) -> Table {
    let (data, values, number) = (running.summary(), running.values(), |x| significant(x, digits));
    let seen = match prior.model().kind() {
        _ if data.count() == 0 => String::new(),
        ObservationKind::Toss | ObservationKind::Category => {
            let counts = categories(prior).into_iter().zip(&data.totals);
            format!(": {}", listed(counts.map(|(name, count)| format!("{name} = {count}"))))
        }
        _ if (1..=MOST_VALUES).contains(&values.len()) => {
            format!(": {}", values.iter().map(|&x| exact(x)).join(", "))
        }
        ObservationKind::Count => format!(": sum {}", data.totals[0]),
        ObservationKind::Real => {
            let (mean, scatter) = (data.moments.mean(), data.moments.scatter());
            let mean = format!(": mean {}", located(mean, scatter.sqrt() / data.count() as f64, digits));
            if data.is_partial {
                mean
            } else {
                format!("{mean}, sum of squared deviations {}", number(scatter))
            }
        }
    };
    let known = prior
        .model()
        .known_parameter()
        .map(|key| ("known", format!("{} = {}", key.name, exact(prior.known()))));
    let observations = ("data", counted(data.count() as usize, "observation") + &seen);
    let mut table = Table::plain([Align::Left; 2]);
    for (name, text) in chain!([("prior", named_parameters(prior, digits))], known, [observations]) {
        table.row([Rich::new(name, Role::Muted), text.into()]);
    }
    table
}

/// The posterior with its mean and variance, in a sentence.
pub fn result(update: Update, digits: usize) -> String {
    let ([mean, variance, ..], symbol) = (estimates(update, digits), update.parameter().symbol);
    format!(
        "The posterior of {symbol} is {}, with mean {mean} and variance {variance}.",
        form(update, digits)
    )
}

/// The working of the posterior probability that the unknown lies in `between`.
pub fn area(update: Update, between: Between, digits: usize) -> Report {
    let question = format!("P({} | data)", between.event(&update.parameter().symbol));
    areas::working(&question, &update.marginal().into(), between, digits)
}

pub const ESTIMATES: [&str; 5] = ["mean", "variance", "95% from", "to", "ML estimate"];

/// The unknown's [`ESTIMATES`].
pub fn estimates(update: Update, digits: usize) -> [String; 5] {
    let marginal = update.marginal();
    let interval = marginal.interval(INTERVAL_MASS);
    let spread = marginal.bulk().width() / 20.0;
    let place = |x: Option<f64>| x.map_or("none".into(), |x| located(x, spread, digits));
    [
        place(marginal.mean()),
        significant(marginal.variance(), digits),
        place(Some(interval.low)),
        place(Some(interval.high)),
        place(update.prior.maximum_likelihood(update.data, update.unknown)),
    ]
}

/// The parameters, peak and deviation at each of `stages`. With `brief`, the peak's place is left out.
pub fn stage_table(update: Update, stages: &[&SufficientStatistics], brief: bool, digits: usize) -> Table {
    let letters = match update.prior.model() {
        NormalMean => vec!["μₙ", "σₙ²"],
        NormalGamma => vec!["μₙ", "βₙ", "aₙ", "bₙ"],
        Dirichlet => vec!["α", "others"],
        _ => vec!["aₙ", "bₙ"],
    };
    let headings = chain!(["N"], letters, ["peak"], (!brief).then_some("at"), ["sd"]);
    let mut table = Table::new(headings.map(|heading| (heading, Align::Right)));
    for &data in stages {
        let stage = Update { data, ..update };
        let (marginal, mut cells) = (stage.marginal(), vec![grouped(data.count())]);
        cells.extend(marginal_parameters(stage, digits));
        cells.push(significant(marginal.peak(), digits));
        cells.extend((!brief).then(|| located(marginal.mode(), marginal.deviation(), digits)));
        cells.push(significant(marginal.deviation(), digits));
        let role = if data.count() == update.data.count() { Role::Strong } else { Role::Plain };
        table.row(cells.into_iter().map(|cell| Rich::new(cell, role)));
    }
    table
}

/// How the posterior mean is shared between μ₀ and x̄, as a bar `width` cells long over its two labels.
pub fn weights(update: Update, width: usize, ascii: bool, digits: usize) -> Report {
    let mut report = Report::default();
    if let Some([prior, data]) = update.prior.weights(update.data) {
        let part = (prior * width as f64).round() as usize;
        report.say(Rich::new("▒".repeat(part), Role::Blue).and("█".repeat(width - part), Role::Green));
        let [prior, data] = [prior, data].map(|weight| percent(weight, digits - 1));
        let labels = |gap| {
            Rich::new(format!("▒ μ₀ {prior}{:gap$}", ""), Role::Blue).and(format!("█ x̄ {data}"), Role::Green)
        };
        report.say(labels(width.saturating_sub(labels(0).spelled(ascii).width()).max(1)));
    }
    report
}

/// The distribution of the next observation.
pub fn prediction(posterior: &ConjugatePrior, digits: usize) -> String {
    let number = |x| significant(x, digits);
    match posterior.prediction() {
        Prediction::Real(density) => {
            let centre = located(density.mode(), density.bulk().width() / 20.0, digits);
            match density.freedom_and_scale() {
                Some((freedom, scale)) => {
                    format!("Student-t(centre {centre}, scale {}, ν = {})", number(scale), number(freedom))
                }
                None => format!("Normal(mean {centre}, variance σ² + σₙ² = {})", number(density.variance())),
            }
        }
        Prediction::Categories(shares) => {
            let named = categories(posterior).into_iter().zip(shares);
            listed(named.map(|(name, share)| format!("{name} ({})", percent(share, digits - 1))))
        }
        Prediction::Counts { a, b } => {
            format!("NegBinomial(mean {}, variance {})", number(a / b), number(a / b * (1.0 + 1.0 / b)))
        }
    }
}

/// Each factor as it stands in the likelihood, the prior and the posterior.
fn factors(model: ConjugateModel) -> &'static [[&'static str; 3]] {
    match model {
        NormalMean => &[
            ["exp(−μ² N/2σ²)", "exp(−μ²/2σ₀²)", "exp(−μ²/2σₙ²)"],
            ["exp(μ N x̄/σ²)", "exp(μ μ₀/σ₀²)", "exp(μ μₙ/σₙ²)"],
        ],
        NormalPrecision => {
            &[["λ^(N/2)", "λ^(a−1)", "λ^(aₙ−1)"], ["exp(−λ ∑(x−μ)²/2)", "exp(−λ b)", "exp(−λ bₙ)"]]
        }
        NormalGamma => &[
            ["λ^(N/2)", "λ^(a−½)", "λ^(aₙ−½)"],
            ["e^(−λ S/2)", "e^(−λ b)", "e^(−λ bₙ)"],
            ["e^(−λ N(μ−x̄)²/2)", "e^(−λ β(μ−μ₀)²/2)", "e^(−λ βₙ(μ−μₙ)²/2)"],
        ],
        BetaBernoulli => {
            &[["p^heads", "p^(a−1)", "p^(aₙ−1)"], ["(1−p)^tails", "(1−p)^(b−1)", "(1−p)^(bₙ−1)"]]
        }
        Dirichlet => &[["∏ p(k)^count(k)", "∏ p(k)^(α(k)−1)", "∏ p(k)^(αₙ(k)−1)"]],
        GammaPoisson => &[["λ^(∑x)", "λ^(a−1)", "λ^(aₙ−1)"], ["exp(−λ N)", "exp(−λ b)", "exp(−λ bₙ)"]],
    }
}

/// How one parameter is updated.
pub(super) struct Equation {
    /// The factor that it comes from.
    factor: usize,
    pub parameter: usize,
    pub formula: String,
    pub numbers: String,
}

pub(super) fn equations(update: Update, digits: usize) -> Vec<Equation> {
    let equation = |factor, parameter, formula: &str, numbers| Equation {
        factor,
        parameter,
        formula: formula.into(),
        numbers,
    };
    let Update { prior, data, unknown } = update;
    let (old, new) = (parameters(prior, digits), parameters(&update.posterior(), digits));
    let (n, moments, number) = (data.count(), &data.moments, |x| significant(x, digits));
    let mean = located(moments.mean(), (moments.scatter() / (n as f64).powi(2)).sqrt(), digits);
    let adds = |factor, formula: &str, at: usize, added: String| {
        equation(factor, at, formula, format!("{} + {added} = {}", old[at], new[at]))
    };
    let [kept, gained] = prior.weights(data).unwrap_or_default().map(number);
    let blend = |factor, formula: &str| {
        equation(factor, 0, formula, format!("{kept} × {} + {gained} × {mean} = {}", old[0], new[0]))
    };
    match prior.model() {
        NormalMean => {
            let precisions = format!("1/{} + {n}/{} = 1/{}", old[1], number(prior.known()), new[1]);
            vec![
                equation(0, 1, "1/σₙ² = 1/σ₀² + N/σ²", precisions),
                blend(1, "μₙ = (1−w)μ₀ + w x̄, with w = N σ₀²/(N σ₀² + σ²)"),
            ]
        }
        NormalPrecision => {
            let scatter = number(moments.scatter_about(prior.known()));
            vec![
                adds(0, "aₙ = a + N/2", 0, format!("{n}/2")),
                adds(1, "bₙ = b + ∑(x−μ)²/2 = b + (N/2)σ²_ML", 1, format!("{scatter}/2")),
            ]
        }
        NormalGamma => {
            let [origin, beta] = prior.first();
            let shift = beta * n as f64 / (beta + n as f64) * moments.distance(origin).powi(2) / 2.0;
            let added = format!("{}/2 + {}", number(moments.scatter()), number(shift));
            vec![
                adds(0, "aₙ = a + N/2", 2, format!("{n}/2")),
                adds(1, "bₙ = b + S/2 + β N(x̄−μ₀)²/2βₙ, S = ∑(x−x̄)²", 3, added),
                adds(2, "βₙ = β + N", 1, n.to_string()),
                blend(2, "μₙ = (β μ₀ + N x̄)/βₙ"),
            ]
        }
        BetaBernoulli => vec![
            adds(0, "aₙ = a + heads", 0, data.totals[0].to_string()),
            adds(1, "bₙ = b + tails", 1, data.totals[1].to_string()),
        ],
        Dirichlet => {
            let formula = format!("αₙ({0}) = α({0}) + count({0})", update.parameter().name);
            vec![adds(0, &formula, unknown, data.totals[unknown].to_string())]
        }
        GammaPoisson => vec![
            adds(0, "aₙ = a + ∑x", 0, data.totals[0].to_string()),
            adds(1, "bₙ = b + N", 1, n.to_string()),
        ],
    }
}

/// Likelihood, prior and posterior with their factors in columns. If they are wider than `width`, the last
/// factor of each goes under the first.
fn product(model: ConjugateModel, width: usize, ascii: bool) -> Report {
    const LABELS: [&str; 3] = ["  likelihood", "× prior", "→ posterior"];
    let factors = factors(model);
    let factor = |at: usize, row: usize| symbols(factors[at][row]).in_role(COLOURS[at]);
    let columns = |count: usize| {
        let mut table = Table::plain(vec![Align::Left; 1 + count]);
        for (row, label) in LABELS.into_iter().enumerate() {
            table.row(chain([Rich::new(label, Role::Strong).into()], (0..count).map(|at| factor(at, row))));
        }
        table
    };
    let (mut report, last) = (Report::default(), factors.len() - 1);
    if columns(last + 1).lines(usize::MAX, ascii).iter().all(|line| line.width() <= width) {
        report.table(columns(last + 1));
        return report;
    }
    for (row, line) in columns(last).lines(usize::MAX, ascii).into_iter().enumerate() {
        report.say(line).say(words(" ".repeat(LABELS[0].len() + 2)).then(factor(last, row)));
    }
    report
}

/// Why the prior is conjugate: likelihood × prior → posterior, factor by factor, and the update that follows.
pub fn why(update: Update, width: usize, ascii: bool, digits: usize) -> Report {
    let mut report = product(update.prior.model(), width, ascii);
    report.aside("Up to constants. Matching exponents add:").gap();
    for Equation { factor, formula, numbers, .. } in equations(update, digits) {
        let formula = match formula.split_once(", with ") {
            // A die's formula names a face, which is the user's text.
            _ if update.prior.model() == Dirichlet => words(formula),
            Some((main, aside)) => notation(main).words(", with ").then(notation(aside)),
            None => notation(&formula),
        };
        report.formula(formula.in_role(COLOURS[factor])).formula(words(format!("   = {numbers}")));
    }
    report
}
