//! The random numbers that a trace of samples takes, and the state that each falls on.

use rand::RngExt;

use crate::infer::sampling::{Random, stream};
use crate::model::{Evidence, Network};
use crate::text::names::quoted;
use crate::text::number;

/// How many samples a seed gives, unless a count is asked for.
const USUAL_SAMPLES: usize = 10;
/// A sum of doubles can exceed the sum of their decimals by this much, as 0.1 + 0.2 does 0.3.
const ROUNDING: f64 = 1e-13;

/// What decides the samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draws {
    /// The random numbers, as an exam gives them. With none, they come from `seed`.
    pub numbers: Vec<f64>,
    pub seed: u64,
    /// The most samples.
    pub samples: Option<usize>,
    /// States for Gibbs to start from.
    pub start: Evidence,
}

impl Draws {
    /// Reads `0.31, 0.58`.
    pub fn parse_numbers(typed: &str) -> Result<Vec<f64>, String> {
        let list = typed.trim().trim_start_matches(['[', '(', '{']).trim_end_matches([']', ')', '}']);
        let numbers = number::parse_list(list).map_err(|error| error.to_string())?;
        match numbers.iter().find(|number| !(0.0..1.0).contains(*number)) {
            Some(&bad) => Err(format!(
                "a random number is at least 0 and below 1, such as 0.31, and {} is not",
                number::exact(bad)
            )),
            None => Ok(numbers),
        }
    }

    /// Reads `Cloudy=true, Rain=false`. A name may hold a comma or an equals sign.
    pub fn parse_start(typed: &str, network: &Network) -> Result<Evidence, String> {
        let read = |text: &str, at: usize| {
            let node = network.node(network.find(text[..at].trim()).map_err(|error| error.to_string())?);
            let state = node.state(text[at + 1..].trim()).map_err(|error| error.to_string())?;
            Ok::<_, String>((&node.name, &node.states[state]))
        };
        let (mut start, mut rest) = (Evidence::new(), typed.trim());
        while !rest.is_empty() {
            let mut ends = rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
            let found = ends.find_map(|end| {
                rest[..end].match_indices('=').find_map(|(at, _)| Some((read(&rest[..end], at).ok()?, end)))
            });
            let Some(((node, state), end)) = found else {
                let first = rest.split(',').next().unwrap_or(rest);
                let cause = first.find('=').and_then(|at| read(first, at).err());
                return Err(cause.unwrap_or(format!("{} has no `=`; write it as Node=state", quoted(first))));
            };
            (start, rest) = (start.observe(node, state), rest[end..].trim_start_matches([',', ' ']));
        }
        Ok(start)
    }

    pub(super) fn most_samples(&self) -> usize {
        self.samples.unwrap_or(if self.numbers.is_empty() { USUAL_SAMPLES } else { usize::MAX })
    }
}

/// The first state whose cumulative probability exceeds `number`.
pub fn falls_on(chances: &[f64], number: f64) -> usize {
    let mut cumulative = 0.0;
    let reached = chances.iter().position(|chance| {
        cumulative += chance;
        cumulative - number > ROUNDING.min(number)
    });
    reached.or_else(|| chances.iter().rposition(|&chance| chance > 0.0)).unwrap_or(0)
}

pub(super) enum Source<'a> {
    Given(std::slice::Iter<'a, f64>),
    Seeded(Random),
}

impl<'a> Source<'a> {
    pub fn new(draws: &'a Draws) -> Self {
        if draws.numbers.is_empty() {
            Self::Seeded(stream(draws.seed, 0))
        } else {
            Self::Given(draws.numbers.iter())
        }
    }

    /// `None` if it never runs out.
    pub fn left(&self) -> Option<usize> {
        if let Self::Given(numbers) = self { Some(numbers.len()) } else { None }
    }

    /// The next number, and the state that it falls on.
    pub fn draw(&mut self, chances: &[f64]) -> Option<(f64, usize)> {
        let number = match self {
            Self::Given(numbers) => *numbers.next()?,
            Self::Seeded(random) => shortened(random.random(), chances),
        };
        Some((number, falls_on(chances, number)))
    }
}

/// `number` cut to two decimals, or to as many more as it takes to fall on the same state. A reader can then check the
/// draw, and no state's chance has changed.
fn shortened(number: f64, chances: &[f64]) -> f64 {
    let state = falls_on(chances, number);
    let mut cut = (2..16).map(|decimals| 10f64.powi(decimals)).map(|scale| (number * scale).floor() / scale);
    cut.find(|&cut| falls_on(chances, cut) == state).unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_on_a_boundary_goes_by_decimal_arithmetic() {
        assert_eq!([0.0, 0.1, 0.299_999, 0.3].map(|u| falls_on(&[0.1, 0.2, 0.7], u)), [0, 1, 1, 2]);
        for hundredths in 0..100 {
            assert_eq!(falls_on(&[0.01; 100], f64::from(hundredths) / 100.0), hundredths as usize);
        }
    }

    #[test]
    fn no_number_falls_on_a_state_that_cannot_happen() {
        assert_eq!([0.0, 1.0 - 1e-16].map(|u| falls_on(&[0.0, 1e-20, 1.0, 0.0], u)), [1, 2]);
    }

    #[test]
    fn a_seeded_number_keeps_the_digits_that_decide() {
        assert_eq!([0.318_7, 0.001_23, 0.000_5].map(|u| shortened(u, &[0.001, 0.999])), [0.31, 0.001, 0.0]);
    }
}
