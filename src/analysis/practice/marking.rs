//! Says whether what was typed is right, to the digits that it gives, and if not then why.

use super::arithmetic::evaluate;
use super::question::{Question, Slip};
use crate::text::number::{DecimalMark, parse_with};

/// A decimal is judged to at least this many significant digits, so that `0.3` does not pass for 0.34.
const FEWEST_DIGITS: i32 = 2;
/// A fraction or a product gives no digits. It must come within this share of the answer.
const ARITHMETIC_TOLERANCE: f64 = 1e-3;
/// What doubles lose on the way to an answer.
const ROUNDING: f64 = 1e-9;
/// A wrong answer within this share of the right one is called close.
const CLOSE: f64 = 0.02;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Right,
    Slip(Slip),
    /// It has too few digits to be judged.
    Vague,
    Close,
    Wrong,
    Unreadable,
}

impl Question {
    pub fn judge(&self, text: &str) -> Verdict {
        let text = text.trim();
        if !self.options.is_empty() {
            return self.judge_choice(text);
        }
        // `1,250` can be read in two ways, and gets the benefit of the doubt.
        let with_comma = text.contains(',').then(|| self.judge_number(text, DecimalMark::Comma));
        self.judge_number(text, DecimalMark::Point).min(with_comma.unwrap_or(Verdict::Unreadable))
    }

    fn judge_choice(&self, text: &str) -> Verdict {
        match (0..self.options.len()).map(|at| at as f64).find(|&at| self.typed(at) == text) {
            None => Verdict::Unreadable,
            Some(at) if at == self.answer => Verdict::Right,
            Some(at) => self
                .slips
                .iter()
                .find(|slip| slip.1 == at)
                .map_or(Verdict::Wrong, |slip| Verdict::Slip(slip.0)),
        }
    }

    fn judge_number(&self, text: &str, mark: DecimalMark) -> Verdict {
        let decimal = parse_with(text, mark).filter(|_| !text.contains('/'));
        let Some(value) = decimal.or_else(|| evaluate(text, mark)) else { return Verdict::Unreadable };
        let unit = decimal.map(|_| last_place(text, mark));
        let miss = |target: f64| (value - target).abs();
        let agrees = |target: f64| {
            let size = target.abs();
            let allowed = match unit {
                // A chance that is not certain may not be rounded to certainty.
                Some(_) if value == 1.0 && size < 1.0 => 0.0,
                Some(unit) => unit.min(10f64.powf(size.log10().floor() + f64::from(1 - FEWEST_DIGITS))) / 2.0,
                None => size * ARITHMETIC_TOLERANCE,
            };
            miss(target) <= allowed + size * ROUNDING
        };
        let rights = [self.answer].into_iter().chain(evaluate(&self.arithmetic, DecimalMark::Point));
        let right = rights.filter(|&right| agrees(right)).map(miss).reduce(f64::min);
        let slips = self.slips.iter().filter(|slip| agrees(slip.1));
        match (right, slips.min_by(|a, b| miss(a.1).total_cmp(&miss(b.1)))) {
            // Arithmetic is exact enough to show a slip that moves the answer very little.
            (Some(off), Some(slip)) if unit.is_none() && miss(slip.1) < off => Verdict::Slip(slip.0),
            (Some(_), _) => Verdict::Right,
            (None, Some(slip)) => Verdict::Slip(slip.0),
            _ if unit.is_some_and(|unit| miss(self.answer) <= unit / 2.0) => Verdict::Vague,
            _ if miss(self.answer) <= CLOSE * self.answer.abs() => Verdict::Close,
            _ => Verdict::Wrong,
        }
    }
}

/// What the last digit of a decimal is worth: 0.001 in `0.270`, `27.0%` or `2.70e-1`.
fn last_place(text: &str, mark: DecimalMark) -> f64 {
    let number = text.trim_end_matches(['%', ' ']);
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let point = if mark == DecimalMark::Point { '.' } else { ',' };
    let decimals = digits.split_once(point).map_or(0, |(_, decimals)| decimals.chars().count());
    let percent = if text.ends_with('%') { 2.0 } else { 0.0 };
    10f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64 - percent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_right_to_the_digits_given() {
        use Verdict::*;
        let cases: [(f64, &[&str], Verdict); 13] = [
            (
                0.27,
                &["0.27", ".27", "0,27", "27%", "27 %", "27/100", "0.9*0.3", "0,9 x 0,3", "2.7e-1"],
                Right,
            ),
            (0.27, &["90%×30%", "1 - 0.73", "0.3(1-0.1)", "0.3^2*3", "sqrt(0.0729)", "2e-1+7e-2"], Right),
            (2.0 / 3.0, &["0.67", "0.667", "66.7%", "2/3", "0.4/(0.4+0.2)"], Right),
            (2.0 / 3.0, &["0.66", "0.670", "67/100"], Close),
            (0.34, &["0.3", "0"], Vague),
            (0.003, &["0", "0.00", "0%"], Vague),
            (0.997, &["1", "1.00", "100%"], Vague),
            (0.3, &["0.3", "0.300"], Right),
            (0.0, &["0", "0.5-0.5"], Right),
            (-1250.0, &["-1,250", "−1250", "-50^2/2"], Right),
            (1.25, &["1,250"], Right),
            (0.27, &["0.4", "27", "-0.27"], Wrong),
            (0.27, &["", "abc", "0.9*", "(0.27", "1/0", "0.2 7", "nan", "1e999"], Unreadable),
        ];
        for (answer, texts, verdict) in cases {
            for text in texts {
                assert_eq!(Question::new("", answer).judge(text), verdict, "{text} for {answer}");
            }
        }
        for deep in ["(", "-", "√", "2^"] {
            assert_eq!(Question::new("", 1.0).judge(&deep.repeat(20_000)), Unreadable);
        }
    }

    #[test]
    fn working_with_the_rounded_numbers_is_right_too() {
        let question = Question::new("", 100.04 - 99.96 + 0.004).arithmetic("100 − 99.96");
        assert_eq!(["0.084", "0.04", "100-99.96"].map(|text| question.judge(text)), [Verdict::Right; 3]);
    }

    #[test]
    fn a_slight_slip_shows_only_in_an_answer_that_is_exact_enough() {
        let question = Question::new("", 0.9995 * 0.4).slip(Slip::PriorLeftOut, [0.4]);
        assert_eq!(question.judge("0.40"), Verdict::Right);
        for text in ["0.4000", "0.8*0.5"] {
            assert_eq!(question.judge(text), Verdict::Slip(Slip::PriorLeftOut));
        }
    }

    #[test]
    fn an_option_goes_by_its_number_unless_it_is_one() {
        let choice = |options: [&str; 2]| Question::choice("", options.map(String::from).into(), 1);
        let verdicts = ["2", "1", "3"].map(|text| choice(["yes", "no"]).judge(text));
        assert_eq!(verdicts, [Verdict::Right, Verdict::Wrong, Verdict::Unreadable]);
        assert_eq!(choice(["0", "1"]).judge("1"), Verdict::Right);
    }
}
