//! The choices that a seed stands for.

use std::collections::HashMap;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::de::DeserializeOwned;

/// rand keeps this generator's raw numbers the same for ever, but not its ranges and shuffles, so those are here.
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        let mut items = items.into_iter().collect_vec();
        items.swap_remove(self.below(items.len()))
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = items.into_iter().collect_vec();
        (0..items.len()).map(|_| items.swap_remove(self.below(items.len()))).collect()
    }

    /// One of a YAML list of stories. In it, `<a|b>` is one of a and b, `<x=a|b>` also names the choice, and `<x>`
    /// repeats it.
    pub fn story<T: DeserializeOwned>(&mut self, stories: &str) -> T {
        let (mut parts, mut named) = (stories.split('<'), HashMap::new());
        let mut text = String::from_iter(parts.next());
        for part in parts {
            let (choice, rest) = part.split_once('>').expect("each choice is closed");
            let (name, options) = choice.split_once('=').unwrap_or(("", choice));
            let chosen = named.get(choice).copied().unwrap_or_else(|| self.pick(options.split('|')));
            named.insert(name, chosen);
            text.extend([chosen, rest]);
        }
        self.pick(serde_yaml::from_str::<Vec<T>>(&text).expect("the stories are bundled"))
    }
}

/// Whether no two of `values` are within `gap`, so that none could be taken for another.
pub fn are_apart(values: impl IntoIterator<Item = f64>, gap: f64) -> bool {
    values.into_iter().sorted_by(f64::total_cmp).tuple_windows().all(|(low, high)| high - low > gap)
}
