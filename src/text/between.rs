//! A range of values whose probability is asked for, as people type it and read it.

use std::fmt;
use std::str::FromStr;

use super::names::quoted;
use super::number::{self, DecimalMark, exact, significant};

/// The values from `low` to `high`, both included. Either may be infinite. An end that is left out, as in
/// `> 5`, is held as the next `f64` inside it, so that comparing with a count gives the right answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Between {
    pub low: f64,
    pub high: f64,
}

/// `LOW,HIGH`, as on the command line.
impl FromStr for Between {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(',').collect::<Vec<_>>()[..] {
            [low, high] => Self::ordered(end(low)?, end(high)?),
            _ => Err(format!("{} is not two ends; write LOW,HIGH, as in 2,5 or -inf,5", quoted(text))),
        }
    }
}

/// `45 to 55`, `≤ 5`: what [`Between::typed`] reads back.
impl fmt::Display for Between {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ends() {
            [(low, false), (high, false)] if low == high => f.write_str(&written(low)),
            [(low, false), (high, false)] if low.is_finite() && high.is_finite() => {
                write!(f, "{} to {}", written(low), written(high))
            }
            [(low, _), (high, _)] if low.is_finite() != high.is_finite() => {
                f.write_str(self.event("").trim())
            }
            _ => f.write_str(&self.event("x")),
        }
    }
}

impl Between {
    /// As a keyboard writes it, for a field that the user goes on to edit.
    #[cfg(feature = "terminal")]
    pub fn to_typed(self) -> String {
        super::ascii::spell(&self.to_string()).into_owned()
    }

    /// Reads `45 to 55`, `45..55`, `45, 55`, `<= 5`, `p > 50%`, `2 < x ≤ 5`, `at least 3` or a lone value.
    pub fn typed(text: &str) -> Result<Self, String> {
        let mut plain = text.trim().to_lowercase();
        for (word, sign) in SPELLINGS {
            plain = plain.replace(word, sign);
        }
        if plain.contains(['<', '>']) {
            return Self::compared(&plain);
        }
        if let Some((low, high)) =
            ["to", "and", "..", "–", ";", ","].iter().find_map(|by| plain.split_once(by))
        {
            return Self::ordered(end(low)?, end(high)?);
        }
        // A hyphen may also be a sign, so it parts the ends only if that leaves two numbers.
        let ends = |(at, _)| Some((end(&plain[..at]).ok()?, end(&plain[at + 1..]).ok()?));
        let (low, high) = (end(&plain).ok().map(|only| (only, only)))
            .or_else(|| plain.match_indices(['-', ' ']).find_map(ends))
            .ok_or_else(|| format!("{} is not a range; write it like 2 to 5, <= 5 or > 2", quoted(text)))?;
        Self::ordered(low, high)
    }

    /// One or two comparisons. What is not a number stands for the variable.
    fn compared(text: &str) -> Result<Self, String> {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        let sides: Vec<&str> = text.split(['<', '>']).collect();
        for (pair, sign) in sides.windows(2).zip(text.matches(['<', '>'])) {
            let (left, right) = (end(pair[0].trim_start_matches('=')), end(pair[1].trim_start_matches('=')));
            let (bound, is_upper) = match (left, right) {
                (Err(_), right) => (right?, sign == "<"),
                (Ok(left), Err(_)) => (left, sign == ">"),
                (Ok(_), Ok(_)) => return Err("that compares two numbers; write it like 2 < x < 5".into()),
            };
            let is_open = !pair[1].starts_with('=') && bound.is_finite();
            if is_upper {
                high = high.min(if is_open { bound.next_down() } else { bound });
            } else {
                low = low.max(if is_open { bound.next_up() } else { bound });
            }
        }
        Self::ordered(low, high)
    }

    fn ordered(low: f64, high: f64) -> Result<Self, String> {
        let between = Self { low, high };
        if low > high {
            let [low, high] = between.ends().map(|(end, _)| written(end));
            return Err(format!("the range is empty: its low end, {low}, is not below its high end, {high}"));
        } else if low == high && low.is_infinite() {
            return Err(format!("the range is empty: both its ends are {}", written(low)));
        }
        Ok(between)
    }

    pub fn contains(self, x: f64) -> bool {
        (self.low..=self.high).contains(&x)
    }

    /// Each end as it was typed, and whether it is left out. An open end is known by its far shorter neighbour.
    pub fn ends(self) -> [(f64, bool); 2] {
        [(self.low, self.low.next_down()), (self.high, self.high.next_up())].map(|(end, outside)| {
            let is_open = end.is_finite() && exact(outside + 0.0).len() + 3 < exact(end).len();
            (if is_open { outside } else { end } + 0.0, is_open)
        })
    }

    /// With both ends moved by `by`, and rounded so that three steps of 0.1 are 0.3.
    pub fn shifted(self, by: f64) -> Self {
        let [low, high] = self.ends().map(|(end, is_open)| {
            let moved = if (end + by).abs() < 1e-12 * by.abs() { 0.0 } else { end + by };
            (number::tidied(moved), is_open)
        });
        Self {
            low: if low.1 { low.0.next_up() } else { low.0 },
            high: if high.1 { high.0.next_down() } else { high.0 },
        }
    }

    /// That `name` lies here: `45 ≤ heads ≤ 55`, `Y ≤ 5`, `p > 0.5`.
    pub fn event(self, name: &str) -> String {
        let [(low, is_above), (high, is_below)] = self.ends();
        let less = |is_open| if is_open { "<" } else { "≤" };
        let (from, to) = (written(low), written(high));
        match (low.is_finite(), high.is_finite()) {
            _ if low == high => format!("{name} = {from}"),
            (true, false) => format!("{name} {} {from}", if is_above { ">" } else { "≥" }),
            (false, true) => format!("{name} {} {to}", less(is_below)),
            _ => format!("{from} {} {name} {} {to}", less(is_above), less(is_below)),
        }
    }
}

#[rustfmt::skip]
const SPELLINGS: [(&str, &str); 12] = [
    ("≤", "<="), ("≥", ">="), ("=<", "<="), ("=>", ">="), ("at most", "<="), ("at least", ">="),
    ("less than", "<"), ("more than", ">"), ("below", "<"), ("above", ">"), ("between", ""), ("from", ""),
];

fn end(text: &str) -> Result<f64, String> {
    if text.trim().is_empty() {
        return Err("an end of the range is missing; write inf or -inf for no end".into());
    }
    // A space parts two ends, so it cannot mark thousands.
    let grouped = || number::parse_with(text, DecimalMark::Point).filter(|_| text.contains(','));
    let end = number::infinity(text).or_else(|| number::parse(text).ok()).or_else(grouped);
    end.ok_or_else(|| number::NotANumber(text.trim().into()).to_string())
}

/// As typed, unless it came from a fraction.
fn written(x: f64) -> String {
    Some(exact(x)).filter(|text| x.is_finite() && text.len() <= 16).unwrap_or_else(|| significant(x, 6))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_however_it_is_typed_and_reads_back() {
        for (texts, event) in [
            (
                &["45 to 55", "45..55", "45, 55", "45-55", "45 55", "Between 45 and 55", "55 >= m >= 45"][..],
                "45 ≤ Y ≤ 55",
            ),
            (&["<= 5", "≤ 5", "Y<=5", "at most 5", "-inf to 5", "5 ≥ y"], "Y ≤ 5"),
            (&["> 0.5", "p > 50%", "more than 1/2"], "Y > 0.5"),
            (&["-3 - -1", "-3..-1", "−3 to −1"], "-3 ≤ Y ≤ -1"),
            (&["0 < x ≤ 1,000"], "0 < Y ≤ 1000"),
            (&["< 0"], "Y < 0"),
            (&["1e-3"], "Y = 0.001"),
            (&["-inf, inf"], "-∞ ≤ Y ≤ ∞"),
        ] {
            for text in texts {
                let between = Between::typed(text).unwrap();
                assert_eq!(between.event("Y"), event, "{text}");
                assert_eq!(Between::typed(&between.to_string()), Ok(between), "{text}");
            }
        }
    }

    #[test]
    fn an_open_end_stays_open_as_it_slides() {
        let above = Between::typed("> 0").unwrap().shifted(0.1).shifted(0.1).shifted(0.1);
        assert_eq!((above.to_string().as_str(), above.contains(0.3)), ("> 0.3", false));
    }

    #[test]
    fn what_is_no_range_is_refused_with_the_cause() {
        assert_eq!("-inf,1".parse(), Ok(Between { low: f64::NEG_INFINITY, high: 1.0 }));
        for (text, cause) in [
            ("nan,1", "not a number"),
            ("2,1", "low end, 2,"),
            ("1", "LOW,HIGH"),
            (",1", "missing"),
            ("inf,inf", "empty"),
        ] {
            assert!(text.parse::<Between>().unwrap_err().contains(cause), "{text}");
        }
        assert!(["", "soon", "<", "1 < 2", "5 < x < 5"].iter().all(|text| Between::typed(text).is_err()));
    }
}
