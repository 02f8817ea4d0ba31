//! Exercises on a conjugate update and on a Gaussian conditional.

use itertools::{Itertools, chain};
use serde::Deserialize;

use super::dice::{Dice, are_apart};
use crate::analysis::distributions::observations;
use crate::analysis::distributions::tallies::assignments;
use crate::stats::conjugate::{ConjugateModel, ConjugatePrior, RunningStatistics};
use crate::stats::gaussian::Gaussian;
use crate::stats::pair::Slice;

#[derive(Clone, Deserialize)]
pub struct Words {
    pub name: String,
    pub story: String,
    pub question: String,
}

#[derive(Clone)]
pub struct ConjugateProblem {
    pub words: Words,
    pub prior: ConjugatePrior,
    pub values: Vec<f64>,
}

impl ConjugateProblem {
    /// `None` if the posterior's mean or one of its parameters could be taken for another number of the problem.
    pub(super) fn draft(dice: &mut Dice) -> Option<Self> {
        #[derive(Deserialize)]
        struct Story {
            #[serde(flatten)]
            words: Words,
            model: ConjugateModel,
            prior: String,
            known: Option<String>,
            values: String,
        }
        let story: Story = dice.story(include_str!("../../../assets/exercises/conjugate.yaml"));
        let named = |text: &str| assignments(text).expect("the story names its numbers");
        let known = story.known.as_deref().map(named).unwrap_or_default();
        let prior = ConjugatePrior::new(story.model, &named(&story.prior), &known)
            .expect("the story's prior is proper");
        let values = observations::typed(&story.values, &prior).expect("the story's data suit its model");
        let problem = Self { words: story.words, prior, values };
        let (prior, running) = (&problem.prior, problem.statistics());
        let posterior = prior.posterior(running.summary());
        let mean = posterior.marginal(0).mean()?;
        let slips = chain!(
            prior.marginal(0).mean(),
            prior.maximum_likelihood(running.summary(), 0),
            [1.0 - mean, 1.0]
        );
        let is_telling = slips.into_iter().all(|slip| are_apart([mean, slip], 0.01 * mean));
        let parameters =
            chain(prior.parameters(), posterior.parameters()).map(|(_, value)| value).collect_vec();
        (is_telling && are_apart(chain(parameters, [1.0]), 0.1)).then_some(problem)
    }

    pub fn statistics(&self) -> RunningStatistics {
        let mut running = RunningStatistics::new(&self.prior);
        for &x in &self.values {
            running.add(x);
        }
        running
    }
}

/// The first of two variables is asked about, and the second is `seen`.
#[derive(Clone)]
pub struct GaussianProblem {
    pub words: Words,
    pub joint: Gaussian,
    pub seen: f64,
}

impl GaussianProblem {
    /// `None` if the slope is 1, which would hide whether it was used.
    pub(super) fn draft(dice: &mut Dice) -> Option<Self> {
        #[derive(Deserialize)]
        struct Story {
            #[serde(flatten)]
            words: Words,
            variables: [String; 2],
            mean: [f64; 2],
            deviation: [f64; 2],
            correlation: f64,
            seen: f64,
        }
        let Story { words, variables: [first, second], mean, deviation: [a, b], correlation, seen } =
            dice.story(include_str!("../../../assets/exercises/gaussian.yaml"));
        let covariance = (correlation * a * b).round();
        let joint = Gaussian::pair([&first, &second], mean, [[a * a, covariance], [covariance, b * b]]);
        let joint = joint.expect("the correlation is short of 1");
        are_apart([covariance.abs(), a * a, b * b], 0.5).then_some(Self { words, joint, seen })
    }

    pub fn slice(&self) -> Slice {
        Slice::new([("", 1.0, &self.joint)], 0, (1, self.seen), &[]).expect("the joint is proper")
    }
}
