//! Matching a typed name to a declared one: exactly, or by the one name that differs only in letter
//! case or outer spaces.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::cells::truncate;
pub use super::shorten::shortened;

/// Names longer than this are cut short in messages and never offered as a likely fix.
const LONGEST_QUOTED: usize = 80;
const MOST_LISTED: usize = 12;
/// The familiar words for "it holds" and "it does not".
const PAIRS: [[&str; 2]; 7] = [
    ["true", "false"],
    ["yes", "no"],
    ["present", "absent"],
    ["on", "off"],
    ["1", "0"],
    ["t", "f"],
    ["y", "n"],
];

/// A reference that matched no name, or more than one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {kind} {}{}", if .likely.len() > 1 { "ambiguous" } else { "unknown" }, quoted(.typed), self.advice())]
pub struct UnknownName {
    /// What was wanted: `node`, `parent`, `column`.
    pub kind: &'static str,
    pub typed: String,
    /// The likeliest names meant: one if there is a near miss, several if `typed` fits them equally.
    pub likely: Vec<String>,
}

impl UnknownName {
    pub fn new<'a>(kind: &'static str, typed: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = names.into_iter().unique().collect_vec();
        let folded = fold(typed);
        let mut likely = names.iter().copied().filter(|name| fold(name) == folded).collect_vec();
        if likely.is_empty() {
            likely.extend(nearest(typed, names));
        }
        Self { kind, typed: typed.into(), likely: likely.into_iter().map(String::from).collect() }
    }

    fn advice(&self) -> String {
        if self.likely.is_empty() {
            return String::new();
        }
        format!("; did you mean {}?", self.likely.iter().map(|name| quoted(name)).join(" or "))
    }
}

/// macOS may save `é` as `e` and an accent, which looks the same.
pub fn fold(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// The position of `typed` in a short list. For many look-ups in a long one, build a [`NameIndex`].
pub fn find<S: AsRef<str>>(names: &[S], typed: &str) -> Option<usize> {
    names.iter().position(|name| name.as_ref() == typed).or_else(|| {
        let folded = fold(typed);
        names.iter().positions(|name| fold(name.as_ref()) == folded).exactly_one().ok()
    })
}

/// Every position of `typed` in a list that may have repeats: the exact matches or else the inexact ones.
pub fn matches<S: AsRef<str>>(names: &[S], typed: &str) -> Vec<usize> {
    let exact = names.iter().positions(|name| name.as_ref() == typed).collect_vec();
    if !exact.is_empty() {
        return exact;
    }
    let folded = fold(typed);
    names.iter().positions(|name| fold(name.as_ref()) == folded).collect()
}

/// What `typed` refers to as one name or, failing that, as several between commas.
pub fn one_or_several<T, E>(typed: &str, find: impl Fn(&str) -> Result<T, E>) -> Result<Vec<T>, E> {
    find(typed).map(|one| vec![one]).or_else(|_| typed.split(',').map(|name| find(name.trim())).collect())
}

/// The name closest in spelling to `typed`, unless none is close.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = fold(typed);
    let comparable = |name: &&str| name.len().max(typed.len()) <= LONGEST_QUOTED;
    let scored = names.into_iter().filter(comparable).map(|name| (strsim::jaro(&typed, &fold(name)), name));
    scored.filter(|(score, _)| *score > 0.7).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// A name as messages show it: in backticks, printable and of bounded length.
pub fn quoted(name: &str) -> String {
    format!("`{}`", truncate(name, LONGEST_QUOTED))
}

/// Names joined by commas; a long list ends with a count of the rest.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown =
        names.by_ref().take(MOST_LISTED).map(|name| truncate(name.as_ref(), LONGEST_QUOTED)).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Which of two states means "it holds", when they are a familiar pair such as yes and no.
pub fn affirmative<S: AsRef<str>>(states: &[S]) -> Option<usize> {
    PAIRS.iter().find_map(|pair| position_in_pair(states, pair))
}

/// Whether `word` means "it holds", when it is one of a familiar pair.
pub fn affirms(word: &str) -> Option<bool> {
    PAIRS.as_flattened().iter().position(|known| known.eq_ignore_ascii_case(word)).map(|at| at % 2 == 0)
}

/// Where `true` stands, when the states are true and false in either order and any letter case.
pub fn true_state<S: AsRef<str>>(states: &[S]) -> Option<usize> {
    position_in_pair(states, &["true", "false"])
}

fn position_in_pair<S: AsRef<str>>(states: &[S], [holds, fails]: &[&str; 2]) -> Option<usize> {
    let is = |at: usize, word: &str| states[at].as_ref().trim().eq_ignore_ascii_case(word);
    (0..2).find(|&at| states.len() == 2 && is(at, holds) && is(1 - at, fails))
}

/// Constant-time look-up among many names, by the same rule as [`find`].
#[derive(Clone, Debug, Default)]
pub struct NameIndex {
    exact: FxHashMap<Box<str>, usize>,
    /// Built on the first inexact look-up, which most files never need. `None` marks a clash.
    folded: OnceLock<FxHashMap<String, Option<usize>>>,
}

impl NameIndex {
    /// Fails with the position of the first name that repeats an earlier one.
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self, usize> {
        let names = names.into_iter();
        let mut exact = FxHashMap::with_capacity_and_hasher(names.size_hint().0, Default::default());
        for (position, name) in names.enumerate() {
            if exact.insert(name.as_ref().into(), position).is_some() {
                return Err(position);
            }
        }
        Ok(Self { exact, folded: OnceLock::new() })
    }

    pub fn get(&self, typed: &str) -> Option<usize> {
        self.exact.get(typed).copied().or_else(|| *self.folded().get(&fold(typed))?)
    }

    /// Like [`Self::get`], with an error that calls the name a `kind` and offers the nearest one.
    pub fn require(&self, kind: &'static str, typed: &str) -> Result<usize, UnknownName> {
        self.get(typed).ok_or_else(|| {
            let in_order = self.exact.iter().sorted_by_key(|(_, position)| **position);
            UnknownName::new(kind, typed, in_order.map(|(name, _)| &**name))
        })
    }

    fn folded(&self) -> &FxHashMap<String, Option<usize>> {
        self.folded.get_or_init(|| {
            let mut folded = FxHashMap::default();
            for (name, &position) in &self.exact {
                folded.entry(fold(name)).and_modify(|clash| *clash = None).or_insert(Some(position));
            }
            folded
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_wins_and_a_clash_of_case_matches_nothing() {
        let names = ["Rain", "RAIN", "Sun"];
        let index = NameIndex::new(names).unwrap();
        for (typed, expected) in [("RAIN", Some(1)), ("rain", None), (" sun ", Some(2)), ("fog", None)] {
            assert_eq!(find(&names, typed), expected);
            assert_eq!(index.get(typed), expected);
        }
        let clash = index.require("node", "rain").unwrap_err();
        assert_eq!(clash.to_string(), "ambiguous node `rain`; did you mean `Rain` or `RAIN`?");
    }

    #[test]
    fn a_slip_is_answered_with_the_nearest_name() {
        assert_eq!(nearest("JonCalls", ["MaryCalls", "JohnCalls"]), Some("JohnCalls"));
        assert_eq!(nearest("xyz", ["Alarm"]), None);
    }

    #[test]
    fn familiar_pairs_are_known_in_either_order() {
        assert_eq!(affirmative(&["No", "Yes"]), Some(1));
        assert_eq!(affirmative(&["low", "high"]), None);
        assert_eq!(true_state(&["yes", "no"]), None);
    }
}
