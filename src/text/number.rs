//! Reading and showing numbers. Rounding never turns "unlikely" into "impossible", or "likely" into
//! "certain".

use std::f64::consts::LN_10;

use itertools::Itertools;

#[cfg_attr(not(feature = "terminal"), allow(unused_imports))]
pub use super::between::Between;
use super::names::quoted;

/// The digits that an `f64` always holds.
const MOST_DIGITS: usize = 15;

/// Text that is not a finite number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a number; write it like 0.25, 1/4 or 25%", quoted(.0))]
pub struct NotANumber(pub String);

/// What stands between the whole part of a number and its decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "terminal", derive(clap::ValueEnum))]
pub enum DecimalMark {
    /// 1,234.5
    #[cfg_attr(feature = "terminal", value(alias = "."))]
    Point,
    /// 1.234,5
    #[cfg_attr(feature = "terminal", value(alias = ","))]
    Comma,
}

/// Reads a typed number, whose decimal mark is a point: `0.25`, `2.5e-1`, `1/4` or `25%`.
pub fn parse(text: &str) -> Result<f64, NotANumber> {
    // Commas and spaces part the items of typed lists, so they cannot mark thousands here.
    let is_list = text.contains(',') || (text.trim().contains(' ') && !text.contains(['%', '/']));
    parse_with(text, DecimalMark::Point).filter(|_| !is_list).ok_or_else(|| NotANumber(text.into()))
}

/// The grammar of every number that is typed or stands in a table: a decimal, with or without marks between its
/// thousands, a percentage or a fraction.
pub fn parse_with(text: &str, mark: DecimalMark) -> Option<f64> {
    let text = text.trim();
    let value = if mark == DecimalMark::Point
        && let Ok(plain) = fast_float2::parse(text)
    {
        plain
    } else if let Some(percentage) = text.strip_suffix('%') {
        // Moving the decimal point reads 0.1% as exactly 0.001, which dividing by 100 does not promise.
        let plain = plain(percentage, mark)?;
        parse_plain(&format!("{plain}e-2")).or_else(|| Some(parse_plain(&plain)? / 100.0))?
    } else if let Some((numerator, denominator)) = text.split_once('/') {
        // A comma beside a fraction more likely parts it from the next number.
        let part = |part: &str| parse_plain(&plain(part, mark).filter(|_| !part.contains(','))?);
        part(numerator)? / part(denominator)?
    } else {
        parse_plain(&plain(text, mark)?)?
    };
    value.is_finite().then_some(value)
}

/// Reads `inf` or `-inf`, in any of the ways that people and programs spell them.
pub fn infinity(text: &str) -> Option<f64> {
    let text: String = text.trim().chars().map(ascii_twin).collect();
    let (sign, word) =
        text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |word| (-1.0, word));
    let is_infinite =
        ["inf", ".inf", "infinity", "∞"].iter().any(|spelling| spelling.eq_ignore_ascii_case(word));
    is_infinite.then_some(sign * f64::INFINITY)
}

/// A finite number as programs write it: ASCII digits with a point, an exponent or neither.
pub fn parse_plain(plain: &str) -> Option<f64> {
    fast_float2::parse(plain).ok().filter(|value: &f64| value.is_finite())
}

/// A decimal in ASCII, with a point and nothing between its thousands, if those were in groups of three.
fn plain(text: &str, mark: DecimalMark) -> Option<String> {
    let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let text: String = text.trim().chars().map(ascii_twin).collect();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (whole, decimals) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0') && digits(groups[0]);
    let is_grouped = leads && groups[1..].iter().all(|group| group.len() == 3 && digits(group));
    let point = if decimals.is_empty() { "" } else { "." };
    (groups.len() == 1 || is_grouped).then(|| format!("{sign}{}{point}{decimals}", groups.concat()))
}

/// The minus sign of typesetting and the full-width digits of East Asian keyboards, as ASCII.
fn ascii_twin(c: char) -> char {
    match c {
        '−' => '-',
        '＋' | '－' | '．' | '０'..='９' => char::from((c as u32 + '0' as u32 - '０' as u32) as u8),
        _ => c,
    }
}

/// Reads numbers separated by commas, semicolons or spaces.
pub fn parse_list(text: &str) -> Result<Vec<f64>, NotANumber> {
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
    words.filter(|word| !word.is_empty()).map(parse).collect()
}

/// The shortest text that reads back as exactly `x`.
pub fn exact(x: f64) -> String {
    if x == 0.0 || (1e-5..1e16).contains(&x.abs()) { x.to_string() } else { format!("{x:e}") }
}

/// `x` to fifteen digits, which makes three steps of 0.1 exactly 0.3.
pub fn tidied(x: f64) -> f64 {
    format!("{x:.*e}", MOST_DIGITS - 1).parse().unwrap_or(x) + 0.0
}

/// `x` to `digits` significant digits, without trailing zeros: `0.05005`, `1.564e-4`, `1200`.
pub fn significant(x: f64, digits: usize) -> String {
    if x.is_nan() {
        return "undefined".into();
    } else if x.is_infinite() {
        return if x > 0.0 { "∞" } else { "-∞" }.into();
    }
    let scientific = format!("{x:.*e}", digits.max(1) - 1);
    let rounded = scientific.parse().ok().filter(|r: &f64| r.is_finite()).unwrap_or(x) + 0.0;
    let plain_below = 10f64.powi(digits.max(6) as i32);
    if rounded == 0.0 || (1e-3..plain_below).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Like [`significant`], with more digits where fewer would round `p` up to 1.
pub fn probability(p: f64, digits: usize) -> String {
    let telling = (digits..17).map(|digits| significant(p, digits)).find(|text| text != "1" || p >= 1.0);
    telling.unwrap_or_else(|| exact(p))
}

/// `e^log` to `digits` significant digits, even far outside the range of an `f64`: `1e-1000`.
pub fn from_log(log: f64, digits: usize) -> String {
    if !log.is_finite() || log.abs() < 700.0 {
        return significant(log.exp(), digits);
    }
    // Beyond this, the logarithm's own rounding would reach the digits shown.
    if log.abs() > 1e9 {
        return format!("exp({})", significant(log, digits));
    }
    let exponent = (log / LN_10).floor();
    match significant((log - exponent * LN_10).exp(), digits).as_str() {
        "10" => format!("1e{}", exponent + 1.0),
        mantissa => format!("{mantissa}e{exponent}"),
    }
}

/// A probability as a percentage of `digits` significant digits (`0.513%`, `99.5%`), in at most
/// `digits + 4` cells. What is too close to an end to show reads `<0.001%` or `>99.99%`.
pub fn percent(p: f64, digits: usize) -> String {
    if p <= 0.0 || p >= 1.0 {
        return if p <= 0.0 { "0%" } else { "100%" }.into();
    }
    let (value, digits) = (p * 100.0, digits.max(2));
    let decimals_for = |value: f64| (digits as f64 - 1.0 - value.log10().floor()).max(0.0) as usize;
    let rounded = |decimals: usize| format!("{value:.decimals$}");
    if value < 10f64.powi(-(digits as i32)) {
        return format!("<0.{}1%", "0".repeat(digits - 1));
    }
    let decimals = decimals_for(value).min(digits + 1);
    // Rounding up to the next power of ten gains a digit on the left, so give one up on the right.
    let decimals =
        decimals.min(rounded(decimals).parse().map_or(decimals, |r: f64| decimals_for(r.min(99.0))));
    match (decimals..=decimals.max(digits - 1)).map(rounded).find(|text| !text.starts_with("100")) {
        Some(text) => format!("{text}%"),
        None => format!(">99.{}%", "9".repeat(digits - 1)),
    }
}

/// Like [`significant`], but never rounds off whole units, as a sum of money should not: `12495200`.
pub fn amount(x: f64, digits: usize) -> String {
    let whole = (x.abs().log10() + 1.0) as usize;
    significant(x, if whole <= MOST_DIGITS { digits.max(whole) } else { digits })
}

/// A way to write each of `values`, which a reader will compare: as `show` does with `digits` digits, or with
/// as many more as tell it from the others. Values that differ only by rounding error get no more.
pub fn told_apart<S: Fn(f64, usize) -> String>(
    values: &[f64],
    digits: usize,
    show: S,
) -> impl Fn(f64) -> String + use<S> {
    let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let largest = sorted.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let is_tie = |a: &f64, b: &f64| b - a <= (1e-12 * a.abs().max(b.abs())).max(1e-14 * largest);
    let ties = sorted.chunk_by(is_tie).map(|tie| (tie[0], tie[tie.len() - 1])).collect_vec();
    let mut needed = vec![digits; ties.len()];
    // Each `at` stands for a tie and the one below it.
    let mut alike = (1..ties.len()).collect_vec();
    for more in digits + 1..=MOST_DIGITS {
        alike.retain(|&at| show(ties[at - 1].1, needed[at - 1]) == show(ties[at].0, needed[at]));
        for &at in &alike {
            needed[at - 1..=at].fill(more);
        }
        // A further digit can make a value read like its other neighbour.
        alike =
            alike.iter().flat_map(|&at| (at - 1).max(1)..(at + 2).min(ties.len())).sorted().dedup().collect();
    }
    move |x| show(x, needed.get(ties.partition_point(|&(_, high)| high < x)).copied().unwrap_or(digits))
}

/// [`told_apart`] for probabilities that are shown as [`percent`].
pub fn percents_apart(values: &[f64], digits: usize) -> impl Fn(f64) -> String + use<> {
    told_apart(values, digits, move |p, more| match percent(p, more) {
        bound if more > digits && bound.starts_with('<') => format!("{}%", significant(p * 100.0, more - 1)),
        text => text,
    })
}

/// A whole number with thousands marked: `1,041`.
pub fn grouped(n: u64) -> String {
    match n / 1000 {
        0 => n.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), n % 1000),
    }
}

/// `1 node`, `1,041 nodes`.
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(n as u64), if n == 1 { "" } else { "s" })
}

/// An amount of memory in binary units: `1.5 GiB`.
pub fn bytes(amount: f64) -> String {
    const UNITS: [&str; 6] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = ((amount.max(1.0).log2() / 10.0) as usize).min(UNITS.len() - 1);
    format!("{} {}", significant(amount / 1024f64.powi(power as i32), 3), UNITS[power])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_quarter_is_read() {
        for text in ["0.25", "2.5e-1", "1/4", "25%", " 25 % ", "2.5e1%", ".25", "−1/−4", "1 / 4", "０．２５"]
        {
            assert_eq!(parse(text), Ok(0.25), "{text}");
        }
        for text in ["", "nan", "inf", "1/0", "1/inf", "0,25", "1,200.5", "1,2/3", "162 171 180", "%"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_certainty_prints_as_certainty() {
        let cases = [
            (0.0, "0%"),
            (1e-300, "<0.001%"),
            (0.000_012_34, "0.0012%"),
            (0.005_129_858, "0.513%"),
            (0.099_999, "10.0%"),
            (0.5, "50.0%"),
            (0.994_87, "99.5%"),
            (0.999_9, "99.99%"),
            (1.0 - 1e-12, ">99.99%"),
            (1.0, "100%"),
        ];
        for (p, shown) in cases {
            assert_eq!(percent(p, 3), shown);
        }
        assert_eq!(probability(0.999_999, 3), "0.999999");
    }

    #[test]
    fn a_percentage_keeps_to_its_width_and_its_value() {
        let near_ends = (0..400).map(|step| 0.9f64.powi(step)).flat_map(|p| [p, 1.0 - p]);
        for (p, digits) in itertools::iproduct!(near_ends, 2..=12) {
            let shown = percent(p, digits);
            assert!(shown.len() <= digits + 4, "{shown}");
            assert!(
                shown.starts_with(['<', '>']) || (parse(&shown).unwrap() - p).abs() <= p * 0.05,
                "{shown}"
            );
        }
    }

    #[test]
    fn compared_numbers_get_the_digits_that_tell_them_apart() {
        let values = [1.000_02, 7.123_456, 1.000_01, 0.1 + 0.2, 0.3, 1.000_02];
        assert_eq!(
            values.map(told_apart(&values, 4, significant)),
            ["1.00002", "7.123", "1.00001", "0.3", "0.3", "1.00002"]
        );
        for (pair, shown) in
            [([0.5, 0.500_01], ["50.000%", "50.001%"]), ([1e-20, 2e-20], ["1e-18%", "2e-18%"])]
        {
            assert_eq!(pair.map(percents_apart(&pair, 3)), shown);
        }
        assert_eq!([12_495_200.4, -81.424, 0.0].map(|x| amount(x, 4)), ["12495200", "-81.42", "0"]);
    }

    #[test]
    fn significant_digits_drop_trailing_zeros() {
        assert_eq!(significant(5.13e-7, 4), "5.13e-7");
        assert_eq!(significant(1.564_434e-4, 4), "1.564e-4");
        assert_eq!(significant(-0.0, 4), "0");
        assert_eq!(significant(1234.5, 2), "1200");
        assert_eq!(from_log(-1000.0 * LN_10, 4), "1e-1000");
        assert_eq!(from_log(-1.25e300, 4), "exp(-1.25e300)");
        assert_eq!(counted(1041, "node"), "1,041 nodes");
        assert_eq!(bytes(1.5 * 1024.0 * 1024.0), "1.5 MiB");
    }
}
