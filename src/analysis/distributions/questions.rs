//! What practice asks of a Gaussian's conditional and of a conjugate update.

use itertools::chain;

use super::conjugate::{Equation, equations, parameters, setting};
use super::observations::categories;
use super::{located, stories};
use crate::analysis::practice::{Belief, Conditioning, Fact, Question, Slip, listing};
use crate::report::Report;
use crate::stats::conjugate::ConjugateModel::{
    BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision,
};
use crate::stats::conjugate::{ConjugatePrior, Update};
use crate::stats::pair::Slice;
use crate::text::number::significant;

/// Of a mixture, they are about the likeliest component.
pub fn conditional(slice: &Slice, digits: usize) -> Vec<Question> {
    let (pair, after) = (&slice.pair, slice.likeliest());
    let [a, b] = [0, 1].map(|at| Belief {
        name: pair.names()[at].clone(),
        mean: pair.mean()[at],
        variance: pair.covariance()[(at, at)],
    });
    let lead = if slice.is_mixed() { format!("Suppose {}. ", slice.cuts[0].label) } else { String::new() };
    let (covariance, after) = (pair.covariance()[(0, 1)], (after.mode(), after.variance()));
    Conditioning { a, b, covariance, reading: slice.at, after }.questions(&lead, digits).into()
}

/// Each parameter of the posterior, and then its mean if that is not one of them.
pub fn update(update: Update, digits: usize) -> Vec<Question> {
    if update.data.count() == 0 {
        return Vec::new();
    }
    let lead = format!("After {}, what is", stories::observations(update.prior.model(), update.data.count()));
    let mut questions: Vec<_> = equations(update, digits)
        .into_iter()
        .map(|equation| parameter(update, &lead, equation, digits))
        .collect();
    questions.extend(mean(update, &lead, digits));
    questions
}

/// The prior and the sufficient statistics, by their names in the formulas. Of a die, only the face in question.
fn facts(Update { prior, data, unknown }: Update, digits: usize) -> Vec<(String, String)> {
    let (model, moments, n) = (prior.model(), &data.moments, data.count());
    let own = prior
        .parameters()
        .zip(parameters(prior, digits))
        .enumerate()
        .filter(|(at, _)| model != Dirichlet || *at == unknown);
    let own = own.map(|(_, ((spec, _), value))| (format!("prior {}", spec.symbol), value));
    let known = model
        .known_parameter()
        .map(|spec| (format!("known {}", spec.symbol), significant(prior.known(), digits)));
    let named = |name: &str, x: f64| (name.to_string(), located(x, 10.0, digits));
    let mean =
        ("x̄".to_string(), located(moments.mean(), (moments.scatter() / (n as f64).powi(2)).sqrt(), digits));
    let seen = match model {
        NormalMean => vec![mean],
        NormalPrecision => vec![named("∑(x−μ)²", moments.scatter_about(prior.known()))],
        NormalGamma => vec![mean, named("S = ∑(x−x̄)²", moments.scatter())],
        BetaBernoulli => vec![named("heads", data.totals[0]), named("tails", data.totals[1])],
        Dirichlet => vec![
            named(&format!("count({})", categories(prior)[unknown]), data.totals[unknown]),
            named("prior ∑α", prior.parameters().map(|(_, alpha)| alpha).sum()),
        ],
        GammaPoisson => vec![named("∑x", data.totals[0])],
    };
    chain!(own, known, [("N".into(), n.to_string())], seen).collect()
}

/// What the formulas call a fact.
fn symbol(name: &str) -> &str {
    let name = name.trim_start_matches("prior ").trim_start_matches("known ");
    name.split(" = ").next().unwrap_or(name)
}

fn given(update: Update, facts: impl IntoIterator<Item = Fact>) -> Report {
    let mut given = Report::default();
    given.aside(setting(update.prior.model())).gap().append(listing(facts));
    given
}

fn parameter(update: Update, lead: &str, equation: Equation, digits: usize) -> Question {
    let (Update { prior, data, .. }, Equation { parameter: at, formula, numbers, .. }) = (update, equation);
    let value = |belief: &ConjugatePrior| belief.parameters().nth(at).map_or(0.0, |(_, value)| value);
    let (old, new, model) = (value(prior), value(&update.posterior()), prior.model());
    let (n, average, facts) = (data.count() as f64, data.moments.mean(), facts(update, digits));
    let name = match (model, at) {
        (NormalMean | NormalGamma, 0) => "mean μₙ".into(),
        (NormalMean, _) => "variance σₙ²".into(),
        _ => formula.split(" = ").next().unwrap_or_default().to_string(),
    };
    let shown = |name: &str| facts.iter().find(|fact| symbol(&fact.0) == name).map_or("0", |fact| &fact.1);
    let (prompt, arithmetic) =
        (format!("{lead} the posterior's {name}?"), numbers.rsplit_once(" = ").map_or("", |sum| sum.0));
    let question = Question::new(&prompt, new).arithmetic(arithmetic);
    let [first, second] = prior.first();
    let question = match (model, at) {
        (NormalMean, 0) => {
            let (known, spread) = (prior.known().sqrt(), n * second.sqrt());
            let [mean, variance, noise, seen] = ["μ₀", "σ₀²", "σ²", "x̄"].map(shown);
            question
                .slip(Slip::PriorLeftOut, [average])
                .slip(Slip::Complement, [first + average - new])
                .slip(Slip::DeviationForVariance, [(known * first + spread * average) / (known + spread)])
                .arithmetic(format!("({mean}/{variance} + {n}×{seen}/{noise})/(1/{variance} + {n}/{noise})"))
        }
        (NormalMean, _) => Question::variance(prompt, new)
            .slip(Slip::PriorLeftOut, [prior.known() / n])
            .arithmetic(format!("1/({arithmetic})")),
        (NormalGamma, 0) => {
            let [mean, beta, seen] = ["μ₀", "β", "x̄"].map(shown);
            question
                .slip(Slip::PriorLeftOut, [average])
                .arithmetic(format!("({beta}×{mean} + {n}×{seen})/({beta} + {n})"))
        }
        (NormalPrecision | GammaPoisson, 1) | (NormalGamma, 3) => question
            .slip(Slip::PriorLeftOut, [new - old])
            .slip(Slip::RateForScale, [1.0 / new, 1.0 / old + new - old]),
        (BetaBernoulli | Dirichlet, _) => {
            question.slip(Slip::PriorLeftOut, [new - old]).slip(Slip::Complement, [old + n - (new - old)])
        }
        _ => question.slip(Slip::PriorLeftOut, [new - old]),
    };
    // A number is needed if the formula names it, and not merely a longer name that starts alike.
    let right = formula.split_once(" = ").map_or("", |sides| sides.1);
    let is_named = |name: &str| {
        let ends_there = |at: usize| !right[at + name.len()..].starts_with(|c: char| c.is_alphanumeric());
        let starts_there = |at: usize| !right[..at].ends_with(char::is_alphabetic);
        right.match_indices(name).any(|(at, _)| starts_there(at) && ends_there(at))
    };
    let facts = facts.iter().map(|(name, value)| (name.clone(), value.clone(), is_named(symbol(name))));
    question.given(given(update, facts)).hint(format!("{formula}."))
}

fn mean(update: Update, lead: &str, digits: usize) -> Option<Question> {
    let (Update { prior, data, unknown }, posterior) = (update, update.posterior());
    let answer = update
        .marginal()
        .mean()
        .filter(|_| update.parameter().name != "mean" || prior.model() == Dirichlet)?;
    let values: Vec<f64> = posterior.parameters().map(|(_, value)| value).collect();
    let question =
        Question::new(format!("{lead} the posterior mean of the {}?", stories::quantity(update)), answer)
            .slip(Slip::PriorLeftOut, prior.maximum_likelihood(data, unknown));
    let shown = |x: f64| located(x, 1.0, digits);
    let (question, [over, under], names) = match values[..] {
        [.., a, b] if !matches!(prior.model(), BetaBernoulli | Dirichlet) => (
            question.slip(Slip::RateForScale, [a * b]).arithmetic(format!("{}/{}", shown(a), shown(b))),
            [a, b],
            ["aₙ", "bₙ"],
        ),
        _ => {
            let (own, rest) = (values[unknown], values.iter().sum::<f64>() - values[unknown]);
            let question =
                question.slip(Slip::Complement, [1.0 - answer]).slip(Slip::NotNormalised, [own, own / rest]);
            let names = if prior.model() == Dirichlet {
                ["its αₙ", "the other αₙ together"]
            } else {
                ["aₙ", "bₙ"]
            };
            (question.arithmetic(format!("{0}/({0} + {1})", shown(own), shown(rest))), [own, rest], names)
        }
    };
    let is_share = matches!(prior.model(), BetaBernoulli | Dirichlet);
    let hint = if is_share {
        "The mean is its own count, over the total."
    } else {
        "A Gamma's mean is its shape over its rate."
    };
    let facts = names.into_iter().zip([over, under]).map(|(name, x)| (name.into(), shown(x), true));
    Some(question.given(given(update, facts)).hint(hint))
}
