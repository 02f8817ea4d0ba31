//! What users' words and tables mean as observations and as parameters.

use itertools::Itertools;

use crate::io::table::{RowCount, RowReader, TOSSES};
use crate::io::{Fault, FileError};
use crate::stats::GaussianFit;
use crate::stats::conjugate::{ConjugatePrior, ObservationKind, variance_of};
use crate::stats::gaussian::Gaussian;
use crate::text::names::{NameIndex, listed, quoted};
use crate::text::number;

/// The names of a coin's or a die's faces.
pub fn categories(belief: &ConjugatePrior) -> Vec<String> {
    match belief.model().kind() {
        ObservationKind::Toss => TOSSES[..2].iter().map(|face| face.to_string()).collect(),
        _ => belief.parameters().map(|(key, _)| key.name.clone()).collect(),
    }
}

/// The words that are observations for `belief`.
pub fn words(belief: &ConjugatePrior) -> Vec<&str> {
    match belief.model().kind() {
        ObservationKind::Toss => TOSSES.into(),
        ObservationKind::Category => belief.parameters().map(|(key, _)| key.name.as_str()).collect(),
        ObservationKind::Real | ObservationKind::Count => Vec::new(),
    }
}

fn of_word(belief: &ConjugatePrior, word: usize) -> f64 {
    (word % belief.parameters().len()) as f64
}

/// The items of a typed list. Where spaces or semicolons separate them, a comma inside one is left there,
/// so that `1,5 2,5` or `1,200, 1,300` is refused rather than read as four numbers.
pub fn items(text: &str, kind: ObservationKind) -> Vec<&str> {
    let words =
        text.split(|c: char| c == ';' || c.is_whitespace()).filter(|word| !word.is_empty()).collect_vec();
    let is_ambiguous =
        kind.range().is_some() && words.len() > 1 && words.iter().any(|word| could_be_one_number(word));
    let by_commas = !is_ambiguous
        && words.iter().tuple_windows().all(|(one, next)| one.ends_with(',') || next.starts_with(','));
    let items = if by_commas || (kind == ObservationKind::Category && text.contains(',')) {
        text.split(',').collect()
    } else {
        words
    };
    let trimmed = items.into_iter().map(|item| item.trim().trim_matches([',', ';']));
    trimmed.filter(|item| !item.is_empty()).collect()
}

/// Whether `word` has commas inside it that could be a decimal mark, or marks of thousands.
fn could_be_one_number(word: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = word.trim_matches(',').trim_start_matches(['-', '+']).split(',').collect_vec();
    let is_thousands = |part: &&str| part.split('.').next().is_some_and(|whole| whole.len() == 3);
    match parts[..] {
        [whole, fraction] if is_digits(whole) && is_digits(fraction) => true,
        [first, ref rest @ ..] => is_digits(first) && !rest.is_empty() && rest.iter().all(is_thousands),
        [] => false,
    }
}

/// A reader of one typed observation.
pub fn observation(belief: &ConjugatePrior) -> impl Fn(&str) -> Result<f64, String> {
    let (kind, words) = (belief.model().kind(), words(belief));
    let index = NameIndex::new(&words).unwrap_or_default();
    move |item| match (kind.range(), index.get(item)) {
        (Some(range), _) => {
            let value = number::parse(item).map_err(|error| error.to_string())?;
            range.check("an observation", value).map_err(|error| error.to_string())
        }
        (None, Some(word)) => Ok(of_word(belief, word)),
        (None, None) => Err(format!("{} is none of {}", quoted(item), listed(&words))),
    }
}

/// A typed list. A coin's tosses may run together, as in `HHTH`.
pub fn typed(text: &str, belief: &ConjugatePrior) -> Result<Vec<f64>, String> {
    let (kind, read, mut values) = (belief.model().kind(), observation(belief), Vec::new());
    for item in items(text, kind) {
        if kind == ObservationKind::Toss && item.chars().all(|letter| "HTht".contains(letter)) {
            values.extend(item.chars().map(|letter| f64::from(letter.eq_ignore_ascii_case(&'t'))));
        } else {
            values.push(read(item)?);
        }
    }
    Ok(values)
}

/// A typed variance, which may be given as `sd=5`.
pub fn variance(text: &str) -> Result<f64, String> {
    match text.split_once('=').map(|(name, _)| name.trim().to_lowercase()).as_deref() {
        Some("sd") => variance_of(assignment(text)?.1).map_err(|error| error.to_string()),
        Some("variance") => Ok(assignment(text)?.1),
        _ => number::parse(text).map_err(|error| error.to_string()),
    }
}

/// Gives `take` each observation in `column`.
pub fn read(
    reader: RowReader,
    column: usize,
    belief: &ConjugatePrior,
    mut take: impl FnMut(f64),
) -> Result<RowCount, FileError> {
    match belief.model().kind().range() {
        Some(range) => reader.numbers(&[column], |row| {
            range.check("an observation", row[0]).map(&mut take).map_err(|error| error.to_string())
        }),
        None => reader.categories(column, &words(belief), |word| take(of_word(belief, word))),
    }
}

/// `name=value`, split at the last `=`.
pub fn assignment(text: &str) -> Result<(String, f64), String> {
    let no_sign = || format!("{} has no `=`; write it as name=value", quoted(text));
    let (name, value) = text.rsplit_once('=').ok_or_else(no_sign)?;
    Ok((name.trim().into(), number::parse(value).map_err(|error| format!("for {}, {error}", quoted(name)))?))
}

/// A Gaussian typed as a list of means and a covariance with `;` between its rows. A variance may be `sd=7`.
pub fn gaussian(mean: &str, covariance: &str) -> Result<Gaussian, String> {
    let numbers = |text, diagonal: Option<usize>| -> Result<Vec<f64>, String> {
        let read = |(at, item)| {
            if Some(at) == diagonal {
                variance(item)
            } else {
                number::parse(item).map_err(|error| error.to_string())
            }
        };
        items(text, ObservationKind::Real).into_iter().enumerate().map(read).collect()
    };
    let rows = covariance.split(';').filter(|row| !row.trim().is_empty()).enumerate();
    let rows: Vec<Vec<f64>> = rows.map(|(at, row)| numbers(row, Some(at))).try_collect()?;
    Gaussian::new(&numbers(mean, None)?, &rows).map_err(|error| error.to_string())
}

/// Fits a Gaussian to `columns` of the table called `name`.
pub fn fit(reader: RowReader, name: &str, columns: &[usize]) -> Result<(GaussianFit, RowCount), FileError> {
    let fault = |cause: String| Fault::whole(cause).in_file(name);
    let names = columns.iter().map(|&column| reader.columns()[column].clone()).collect_vec();
    if names.is_empty() {
        return Err(fault(format!("none of the columns holds numbers: {}", listed(reader.columns()))));
    } else if let Some(twice) = names.iter().duplicates().next() {
        return Err(fault(format!("two columns are called {}", quoted(twice))));
    }
    let mut fit = GaussianFit::new(names).map_err(|error| fault(error.to_string()))?;
    let tally = reader.numbers(columns, |row| fit.add(row).map_err(|error| error.to_string()))?;
    if tally.rows <= columns.len() as u64 {
        let rows = number::counted(tally.rows as usize, "whole row");
        let columns = number::counted(columns.len(), "column");
        return Err(fault(format!(
            "a positive definite covariance needs more rows than columns, but there are {rows} and {columns}"
        )));
    }
    Ok((fit, tally))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_split_one_way_only() {
        for text in ["1,2.5,3", "1, 2.5 , 3,", " 1 2.5\t3", "1; 2.5;3", "1, 2.5 3"] {
            assert_eq!(items(text, ObservationKind::Real), ["1", "2.5", "3"], "{text}");
        }
        assert_eq!(items("1,5 2,5", ObservationKind::Real), ["1,5", "2,5"]);
        assert_eq!(items("1,5, 2,5", ObservationKind::Real), ["1,5", "2,5"]);
        assert_eq!(items("1,200.5, 900", ObservationKind::Real), ["1,200.5", "900"]);
        assert_eq!(items("1,2,3, 4", ObservationKind::Count), ["1", "2", "3", "4"]);
        assert_eq!(items("dark red,blue", ObservationKind::Category), ["dark red", "blue"]);
    }
}
