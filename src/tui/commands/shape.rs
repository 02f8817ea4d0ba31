//! A node's kind, states and scale as one typed line. Its words are those of the network file.

use itertools::Itertools;

use crate::model::edit::{Form, Shape};
use crate::model::{Levels, Scale};
use crate::text::number::{self, exact};

/// A name, a shape and what that makes.
pub const EXAMPLES: [(&str, &str, &str); 7] = [
    ("Sky", "sun, rain, snow", "a chance node with these states"),
    ("Fever", "noisy_max none, mild, high", "a gate: its worst cause wins"),
    ("Drill", "options drill, leave", "a decision"),
    ("Profit", "utility", "a payoff; higher is better"),
    ("Height", "normal in cm", "a Gaussian number"),
    ("Depth", "bounds 0, 5, 10, inf in m", "a number in intervals"),
    ("Die", "values 1, 2, 3", "a number from a list"),
];

/// A line is a kind, a scale, or both with `;` between: `cold, warm; bounds 0, 15, 30 in °C`. Any other line is a
/// list of states or, if the node `is_decision` already, of options.
pub fn parse(typed: &str, is_decision: bool) -> Result<Shape, String> {
    let typed = typed.trim();
    if let Some(shape) = real(typed) {
        return Ok(shape);
    }
    let (names, scale) = match outside_quotes(typed, ';').last().filter(|last| is_scale(last.trim())) {
        Some(&last) => (typed[..typed.len() - last.len()].trim_end_matches(';'), scale(last.trim())?),
        None => (typed, Scale::default()),
    };
    if let Some(states) = after_word(names, &["noisy_max", "noisy-max", "noisy_or", "noisy-or"]) {
        let states = match states {
            "" => scale.levels.state_names().unwrap_or_else(|| split_states("true, false")),
            states => split_states(states),
        };
        return Ok(Shape { form: Form::Gate(states), scale });
    }
    let (is_decision, names) =
        match (after_word(names, &["options", "decision"]), after_word(names, &["states"])) {
            (Some(""), _) => return Err("a decision needs its options, as in `options drill, leave`".into()),
            (Some(options), _) => (true, options),
            (_, Some(states)) => (false, states),
            (None, None) => (is_decision, names),
        };
    let names =
        if names.is_empty() { scale.levels.state_names().unwrap_or_default() } else { split_states(names) };
    let form = if is_decision { Form::Options(names) } else { Form::States(names) };
    Ok(Shape { form, scale })
}

/// The line that [`parse`] reads as `shape`.
pub fn spell(shape: &Shape) -> String {
    let unit = shape.scale.unit.as_ref().map_or(String::new(), |unit| format!(" in {}", spell_state(unit)));
    let levels =
        |word, numbers: &[f64]| format!("{word} {}{unit}", numbers.iter().copied().map(exact).join(", "));
    let scale = match &shape.scale.levels {
        Levels::None => unit.trim_start().into(),
        Levels::Bounds(bounds) => levels("bounds", bounds),
        Levels::Values(values) => levels("values", values),
    };
    let list = |names: &[String]| names.iter().map(|name| spell_state(name)).join(", ");
    let names = match &shape.form {
        Form::Gaussian => return format!("normal{unit}"),
        Form::Utility => return format!("utility{unit}"),
        Form::Gate(states) => format!("noisy_max {}", list(states)),
        Form::Options(options) => format!("options {}", list(options)),
        Form::States(states) if shape.scale.levels.state_names().as_ref() == Some(states) => return scale,
        Form::States(states) => match list(states) {
            plain if parse(&plain, false) == Ok(shape.form.clone().into()) => plain,
            // In quotes, the first is not taken for a word of the grammar.
            _ => states.iter().map(|state| in_quotes(state)).join(", "),
        },
    };
    if scale.is_empty() { names } else { format!("{names}; {scale}") }
}

/// `normal` or `utility`, with nothing after it but a unit. So `normal, high` are states.
fn real(typed: &str) -> Option<Shape> {
    let forms = [(Form::Gaussian, ["normal", "gaussian"]), (Form::Utility, ["utility", "payoff"])];
    let (form, rest) =
        forms.into_iter().find_map(|(form, words)| Some((form, after_word(typed, &words)?)))?;
    let unit = if rest.is_empty() { None } else { Some(unit(rest)?) };
    Some(Shape { form, scale: Scale { levels: Levels::None, unit } })
}

fn is_scale(typed: &str) -> bool {
    after_word(typed, &["bounds", "values"]).is_some() || unit(typed).is_some()
}

fn scale(typed: &str) -> Result<Scale, String> {
    let at = typed.match_indices("in ").map(|(at, _)| at).find(|&at| at == 0 || typed[..at].ends_with(' '));
    let (levels, unit) = match at.and_then(|at| Some((&typed[..at], unit(&typed[at..])?))) {
        Some((levels, unit)) => (levels, Some(unit)),
        None => (typed, None),
    };
    let levels = if let Some(bounds) = after_word(levels, &["bounds"]) {
        let words = bounds.split([' ', ',']).filter(|word| !word.is_empty());
        let read = |word| number::infinity(word).map_or_else(|| number::parse(word), Ok);
        let bounds: Vec<_> = words.map(read).try_collect().map_err(|error| error.to_string())?;
        if bounds.len() < 2 {
            return Err("intervals need at least two bounds, as in `bounds 0, 5, 10`".into());
        }
        Levels::Bounds(bounds)
    } else if let Some(values) = after_word(levels, &["values"]) {
        Levels::Values(number::parse_list(values).map_err(|error| error.to_string())?)
    } else {
        Levels::None
    };
    Ok(Scale { levels, unit })
}

/// The unit of `in cm`.
fn unit(typed: &str) -> Option<String> {
    split_states(after_word(typed, &["in"])?).into_iter().exactly_one().ok()
}

/// The rest of `typed`, if its first word is one of `words`.
fn after_word<'a>(typed: &'a str, words: &[&str]) -> Option<&'a str> {
    let (first, rest) = typed.split_once(' ').unwrap_or((typed, ""));
    words.iter().any(|word| word.eq_ignore_ascii_case(first.trim_end_matches(':'))).then(|| rest.trim())
}

fn in_quotes(state: &str) -> String {
    format!("\"{}\"", state.replace('"', "\"\""))
}

fn spell_state(state: &str) -> String {
    if state.contains([',', ';', '"']) || state != state.trim() { in_quotes(state) } else { state.into() }
}

pub fn outside_quotes(typed: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let is_cut = |c| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    };
    typed.split(is_cut).collect()
}

pub fn split_states(typed: &str) -> Vec<String> {
    let unquoted = |part: &str| match part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => part.into(),
    };
    outside_quotes(typed, ',')
        .into_iter()
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(unquoted)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn states(names: &[&str]) -> Shape {
        Form::States(names.iter().map(|name| name.to_string()).collect()).into()
    }

    #[test]
    fn a_shape_reads_back_as_it_is_shown() {
        let others = [
            "cold, warm; bounds -inf, 15, 30 in °C",
            "options low, high; values 1, 2",
            "a, b; in m",
            "utility in \"$, net\"",
        ];
        for typed in EXAMPLES.map(|(_, typed, _)| typed).into_iter().chain(others) {
            assert_eq!(spell(&parse(typed, false).unwrap()), typed);
        }
        let awkward: [&[&str]; 5] = [
            &["low", "(0,5]", "6\" or more", " padded "],
            &["normal"],
            &["options open", "options closed"],
            &["values high", "x; in y"],
            &["in play"],
        ];
        for shape in awkward.map(states) {
            assert_eq!(parse(&spell(&shape), false), Ok(shape));
        }
    }

    #[test]
    fn a_decision_stays_one_unless_told_otherwise() {
        assert_eq!(parse("a, b", true), parse("options a, b", false));
        assert_eq!(parse("states a, b", true), Ok(states(&["a", "b"])));
    }

    #[test]
    fn states_that_start_like_a_kind_are_states() {
        assert_eq!(parse("normal, high", false), Ok(states(&["normal", "high"])));
        assert_eq!(parse("normal in size, large", false), Ok(states(&["normal in size", "large"])));
        assert_eq!(parse("in bounds, out", false), Ok(states(&["in bounds", "out"])));
        assert_eq!(parse(" a ,b,, c;d,", false), Ok(states(&["a", "b", "c;d"])));
    }
}
