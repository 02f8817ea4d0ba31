//! What an exercise can be about.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Topic {
    /// A posterior, as a sum of products
    Enumeration,
    /// A posterior, by summing out nodes in a given order
    Elimination,
    /// One of the next three, by the seed
    #[value(alias = "sampling")]
    Samples,
    /// Rejection sampling, from given random numbers
    Rejection,
    /// Likelihood weighting, from given random numbers
    Weighting,
    /// Gibbs sampling, from given random numbers
    Gibbs,
    /// The best plan, by rolling back a decision tree
    #[value(alias = "decision")]
    Decisions,
    /// A hidden state in time: predict, then update
    Filtering,
    /// The update of a conjugate prior
    Conjugate,
    /// One Gaussian variable, given another
    Gaussian,
    /// Whether two nodes are independent, from the graph
    #[value(alias = "independence")]
    DSeparation,
}

impl Topic {
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    /// As the command takes it.
    pub fn name(self) -> String {
        self.to_possible_value().expect("no topic is hidden").get_name().into()
    }

    pub fn summary(self) -> String {
        self.to_possible_value()
            .and_then(|value| value.get_help().map(ToString::to_string))
            .unwrap_or_default()
    }
}
