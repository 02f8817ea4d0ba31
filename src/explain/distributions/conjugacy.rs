//! Why each prior is conjugate: likelihood × prior → posterior, factor by factor, and the update that
//! follows. A factor and the equation that it gives share a colour.

use super::conjugate::parameters;
use super::located;
use crate::stats::conjugate::{Model, Update};
use crate::text::number::significant;
use crate::text::{Report, Rich, Role, cells};

const COLOURS: [Role; 3] = [Role::Magenta, Role::Green, Role::Blue];

/// Each factor as it stands in the likelihood, the prior and the posterior.
fn factors(model: Model) -> &'static [[&'static str; 3]] {
    match model {
        Model::NormalMean => &[
            ["exp(−½μ²·N/σ²)", "exp(−½μ²/σ₀²)", "exp(−½μ²/σₙ²)"],
            ["exp(μ·Nx̄/σ²)", "exp(μ·μ₀/σ₀²)", "exp(μ·μₙ/σₙ²)"],
        ],
        Model::NormalPrecision => {
            &[["λ^(N/2)", "λ^(a−1)", "λ^(aₙ−1)"], ["exp(−λ·½Σ(x−μ)²)", "exp(−λ·b)", "exp(−λ·bₙ)"]]
        }
        Model::NormalGamma => &[
            ["λ^(N/2)", "λ^(a−½)", "λ^(aₙ−½)"],
            ["e^(−½λS)", "e^(−λb)", "e^(−λbₙ)"],
            ["e^(−½λN(μ−x̄)²)", "e^(−½λβ(μ−μ₀)²)", "e^(−½λβₙ(μ−μₙ)²)"],
        ],
        Model::BetaBernoulli => {
            &[["p^heads", "p^(a−1)", "p^(aₙ−1)"], ["(1−p)^tails", "(1−p)^(b−1)", "(1−p)^(bₙ−1)"]]
        }
        Model::Dirichlet => &[["∏ p(k)^count(k)", "∏ p(k)^(α(k)−1)", "∏ p(k)^(αₙ(k)−1)"]],
        Model::GammaPoisson => &[["λ^(Σx)", "λ^(a−1)", "λ^(aₙ−1)"], ["exp(−λ·N)", "exp(−λ·b)", "exp(−λ·bₙ)"]],
    }
}

/// Each equation of the update: the factor that it comes from, its formula, and its numbers.
fn equations(update: Update, digits: usize) -> Vec<(usize, String, String)> {
    let Update { prior, data, unknown } = update;
    let (old, new) = (parameters(prior, digits), parameters(&update.posterior(), digits));
    let (n, moments, number) = (data.count(), &data.moments, |x| significant(x, digits));
    let mean = located(moments.mean(), (moments.scatter() / (n as f64).powi(2)).sqrt(), digits);
    let adds = |factor, formula: &str, at: usize, added: String| {
        (factor, formula.into(), format!("{} + {added} = {}", old[at], new[at]))
    };
    let [kept, gained] = prior.weights(data).unwrap_or_default().map(number);
    let blend = |factor, formula: &str| {
        (factor, formula.into(), format!("{kept}×{} + {gained}×{mean} = {}", old[0], new[0]))
    };
    match prior.model() {
        Model::NormalMean => vec![
            (
                0,
                "1/σₙ² = 1/σ₀² + N/σ²".into(),
                format!("1/{} + {n}/{} = 1/{}", old[1], number(prior.known()), new[1]),
            ),
            blend(1, "μₙ = (1−w)μ₀ + w·x̄, with w = Nσ₀²/(Nσ₀² + σ²)"),
        ],
        Model::NormalPrecision => vec![
            adds(0, "aₙ = a + N/2", 0, format!("{n}/2")),
            adds(
                1,
                "bₙ = b + ½Σ(x−μ)² = b + (N/2)σ²_ML",
                1,
                format!("{}/2", number(moments.scatter_about(prior.known()))),
            ),
        ],
        Model::NormalGamma => {
            let [origin, beta] = prior.first();
            let shift = beta * n as f64 / (beta + n as f64) * moments.distance(origin).powi(2) / 2.0;
            vec![
                adds(0, "aₙ = a + N/2", 2, format!("{n}/2")),
                adds(
                    1,
                    "bₙ = b + ½S + βN(x̄−μ₀)²/(2βₙ), S = Σ(x−x̄)²",
                    3,
                    format!("{}/2 + {}", number(moments.scatter()), number(shift)),
                ),
                adds(2, "βₙ = β + N", 1, n.to_string()),
                blend(2, "μₙ = (βμ₀ + Nx̄)/βₙ"),
            ]
        }
        Model::BetaBernoulli => vec![
            adds(0, "aₙ = a + heads", 0, data.totals[0].to_string()),
            adds(1, "bₙ = b + tails", 1, data.totals[1].to_string()),
        ],
        Model::Dirichlet => {
            let formula = format!("αₙ({0}) = α({0}) + count({0})", update.key().name);
            vec![adds(0, &formula, unknown, data.totals[unknown].to_string())]
        }
        Model::GammaPoisson => vec![
            adds(0, "aₙ = a + Σx", 0, data.totals[0].to_string()),
            adds(1, "bₙ = b + N", 1, n.to_string()),
        ],
    }
}

pub fn why(update: Update, digits: usize) -> Report {
    let mut report = Report::default();
    for (row, label) in ["  likelihood", "× prior", "→ posterior"].into_iter().enumerate() {
        let mut line = Rich::new(cells::left(label, 12), Role::Strong);
        for (factor, colour) in factors(update.prior.model()).iter().zip(COLOURS) {
            let width = factor.iter().map(|text| cells::width(text)).max().unwrap_or(0);
            line.push(format!(" {}", cells::left(factor[row], width)), colour);
        }
        report.say(line);
    }
    report.aside("Up to constants. Matching exponents add:").gap();
    for (factor, formula, numbers) in equations(update, digits) {
        report.say(Rich::new(formula, COLOURS[factor])).say(format!("   = {numbers}"));
    }
    report
}
