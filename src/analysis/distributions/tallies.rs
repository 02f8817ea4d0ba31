//! Data as exercises give them: `8 heads, 4 tails`, `red=7, blue=11` or `n=60, mean=3.2`.

use itertools::Itertools;

use super::observations::{assignment, observation, words};
use crate::stats::conjugate::{ConjugatePrior, ObservationKind, SufficientStatistics, TIMES};
use crate::text::names::{self, quoted};
use crate::text::number::{self, DecimalMark};

type Named = Vec<(String, f64)>;

/// Typed data that are not a list of values.
pub enum Tally {
    /// How often each value came up.
    Counts(Named),
    Summary(Named),
}

impl Tally {
    /// `None` if `text` is a list of values.
    pub fn typed(text: &str, prior: &ConjugatePrior) -> Result<Option<Self>, String> {
        let (kind, faces) = (prior.model().kind(), words(prior));
        // A face may be called `>=5` or `2 rooms`.
        if kind == ObservationKind::Category
            && text.split(',').any(|item| names::find(&faces, item.trim()).is_some())
        {
            return Ok(None);
        } else if !text.contains('=') {
            return Ok(in_words(text, kind).map(Self::Counts));
        }
        let named = assignments(text)?;
        let is_summary = kind != ObservationKind::Category
            && (has_size(&named) || ["mean", "sum", "variance", "sd"].iter().any(|key| has(&named, key)));
        Ok(Some(if is_summary { Self::Summary(named) } else { Self::Counts(named) }))
    }

    /// What is known to be counts, in either spelling.
    pub fn counts(text: &str, kind: ObservationKind) -> Result<Self, String> {
        let named =
            in_words(text, kind).filter(|_| !text.contains('=')).map_or_else(|| assignments(text), Ok)?;
        if kind != ObservationKind::Category && has_size(&named) {
            return Err("`n` belongs in a summary; counts are written like heads=8,tails=4".into());
        }
        Ok(Self::Counts(named))
    }

    /// No list is made, however many observations there are.
    pub fn statistics(&self, prior: &ConjugatePrior) -> Result<SufficientStatistics, String> {
        let counts = match self {
            Self::Counts(counts) => counts,
            Self::Summary(summary) => {
                return SufficientStatistics::of_summary(prior, summary).map_err(|error| error.to_string());
            }
        };
        let (mut data, mut seen, read) = (SufficientStatistics::new(prior), Vec::new(), observation(prior));
        for (name, times) in counts {
            let is_singular =
                prior.model().kind() == ObservationKind::Toss && ["head", "tail"].contains(&name.as_str());
            let x = if is_singular { read(&format!("{name}s"))? } else { read(name)? };
            if seen.contains(&x) {
                return Err(format!("{} is counted twice", quoted(name)));
            }
            seen.push(x);
            let check = |what: &str, times| TIMES.check(what, times).map_err(|error| error.to_string());
            data.add_times(x, check(&format!("the count of {}", quoted(name)), *times)? as u64);
            check("the sum of the counts", data.count() as f64)?;
        }
        Ok(data)
    }
}

fn has(named: &Named, key: &str) -> bool {
    named.iter().any(|(name, _)| name.eq_ignore_ascii_case(key))
}

/// Beside `y`, an `n` is a coin's "no".
fn has_size(named: &Named) -> bool {
    has(named, "n") && !has(named, "y")
}

/// `name=value`, several times over. Without commas or semicolons, spaces part them.
pub fn assignments(text: &str) -> Result<Named, String> {
    let tight = text.split('=').map(str::trim).join("=");
    let by_spaces = !tight.contains([',', ';']) && tight.matches('=').count() > 1;
    let items = tight.split(|c| matches!(c, ',' | ';') || (by_spaces && c == ' '));
    items.filter(|item| !item.trim().is_empty()).map(assignment).collect()
}

/// `8 heads and 4 tails`, `3 red, 2 dark blue`.
fn in_words(text: &str, kind: ObservationKind) -> Option<Named> {
    let count = |word: &str| number::parse_with(word, DecimalMark::Point);
    let named = |(times, name): (&str, &str)| {
        Some((name.trim().to_string(), count(times)?))
            .filter(|_| !name.trim().starts_with(|c: char| c.is_ascii_digit()))
    };
    // A comma between digits marks thousands.
    let is_break = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_digit());
    let parted: String =
        text.char_indices().map(|(at, c)| if c == ',' && is_break(at) { ';' } else { c }).collect();
    let counts: Named = match kind {
        ObservationKind::Toss => {
            let parted = parted.to_lowercase();
            let words = parted.split([';', ' ']).filter(|word| !["", "and"].contains(word)).collect_vec();
            words.chunks(2).map(|pair| named((pair[0], pair.get(1)?))).collect::<Option<_>>()?
        }
        ObservationKind::Category => {
            let parted = parted.replace(" and ", ";");
            let items = parted.split(';').map(str::trim).filter(|item| !item.is_empty());
            items.map(|item| named(item.split_once(' ')?)).collect::<Option<_>>()?
        }
        ObservationKind::Real | ObservationKind::Count => return None,
    };
    // `2 rooms, 3 rooms` lists two faces.
    let is_list = kind == ObservationKind::Category && !counts.iter().map(|(name, _)| name).all_unique();
    Some(counts).filter(|counts| !counts.is_empty() && !is_list)
}
