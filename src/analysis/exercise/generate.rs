//! The exercise that a topic and a seed stand for.

use super::dice::Dice;
use super::distributions::{ConjugateProblem, GaussianProblem};
use super::network::NetworkProblem;
use super::topic::Topic;
use super::{causes, samples, templates};
use crate::infer::sampling::SamplingMethod;

/// A seed that the program picks is below this, so that it is quick to type.
pub const SEEDS: u64 = 100_000;

#[derive(Clone)]
pub struct Exercise {
    pub topic: Topic,
    pub seed: u64,
    pub problem: Problem,
}

#[derive(Clone)]
pub enum Problem {
    Network(NetworkProblem),
    Conjugate(ConjugateProblem),
    Gaussian(GaussianProblem),
}

impl Exercise {
    pub fn new(topic: Topic, seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let mut drafts = std::iter::repeat_with(|| match topic {
            Topic::Enumeration => causes::enumeration(dice).map(Problem::Network),
            Topic::Elimination => causes::elimination(dice).map(Problem::Network),
            Topic::Samples => {
                samples::draft(SamplingMethod::ALL[seed as usize % 3], dice).map(Problem::Network)
            }
            Topic::Rejection => samples::draft(SamplingMethod::Rejection, dice).map(Problem::Network),
            Topic::Weighting => samples::draft(SamplingMethod::Weighting, dice).map(Problem::Network),
            Topic::Gibbs => samples::draft(SamplingMethod::Gibbs, dice).map(Problem::Network),
            Topic::Decisions => templates::decisions(dice).map(Problem::Network),
            Topic::Filtering => templates::filtering(dice).map(Problem::Network),
            Topic::Conjugate => ConjugateProblem::draft(dice).map(Problem::Conjugate),
            Topic::Gaussian => GaussianProblem::draft(dice).map(Problem::Gaussian),
            Topic::DSeparation => causes::separation(dice).map(Problem::Network),
        });
        Self { topic, seed, problem: drafts.find_map(|draft| draft).expect("the drafts never end") }
    }

    /// Its name, its story and its question.
    pub fn words(&self) -> [&str; 3] {
        match &self.problem {
            Problem::Network(NetworkProblem { network, question, .. }) => {
                [network.name().unwrap_or_default(), network.description().unwrap_or_default(), question]
            }
            Problem::Conjugate(ConjugateProblem { words, .. })
            | Problem::Gaussian(GaussianProblem { words, .. }) => {
                [&words.name, &words.story, &words.question]
            }
        }
    }

    /// What `bayescope exercise` takes to set it again.
    pub fn arguments(&self) -> String {
        format!("{} --seed {}", self.topic.name(), self.seed)
    }
}
