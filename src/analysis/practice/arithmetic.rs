//! Reads an answer that is left as arithmetic, such as `0.9*0.3 + 0.2*(1 - 0.3)`.

use crate::text::number::{DecimalMark, parse_with};

/// Brackets and signs nest no deeper, so that no line can overflow the stack.
const DEEPEST: usize = 40;

/// `None` unless all of `text` is arithmetic with a finite value.
pub fn evaluate(text: &str, mark: DecimalMark) -> Option<f64> {
    let mut reader = Reader { rest: text, mark };
    let value = reader.sum(0)?;
    (reader.rest.trim().is_empty() && value.is_finite()).then_some(value)
}

struct Reader<'a> {
    rest: &'a str,
    mark: DecimalMark,
}

impl Reader<'_> {
    /// Passes over one of `signs`, if that comes next.
    fn takes(&mut self, signs: &[&str]) -> bool {
        let after = signs.iter().find_map(|sign| self.rest.trim_start().strip_prefix(sign));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn sum(&mut self, depth: usize) -> Option<f64> {
        let mut sum = self.product(depth)?;
        loop {
            if self.takes(&["+"]) {
                sum += self.product(depth)?;
            } else if self.takes(&["-", "−"]) {
                sum -= self.product(depth)?;
            } else {
                return Some(sum);
            }
        }
    }

    fn product(&mut self, depth: usize) -> Option<f64> {
        let mut product = self.power(depth)?;
        loop {
            if self.takes(&["*", "×", "x", "·"]) || self.rest.trim_start().starts_with('(') {
                product *= self.power(depth)?;
            } else if self.takes(&["/", "÷"]) {
                product /= self.power(depth)?;
            } else {
                return Some(product);
            }
        }
    }

    fn power(&mut self, depth: usize) -> Option<f64> {
        if depth > DEEPEST {
            return None;
        } else if self.takes(&["-", "−"]) {
            return Some(-self.power(depth + 1)?);
        }
        let base = self.operand(depth + 1)?;
        if self.takes(&["^", "**"]) {
            Some(base.powf(self.power(depth + 1)?))
        } else {
            Some(if self.takes(&["²"]) { base * base } else { base })
        }
    }

    fn operand(&mut self, depth: usize) -> Option<f64> {
        if self.takes(&["sqrt", "√"]) {
            return Some(self.power(depth)?.sqrt());
        } else if self.takes(&["("]) {
            return self.sum(depth).filter(|_| self.takes(&[")"]));
        }
        let text = self.rest.trim_start();
        let ends = |&(at, c): &(usize, char)| {
            let is_exponent = "eE".contains(c) || "+-".contains(c) && text[..at].ends_with(['e', 'E']);
            !is_exponent && !c.is_ascii_digit() && !".,%".contains(c)
        };
        let (number, rest) = text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at));
        self.rest = rest;
        parse_with(number, self.mark)
    }
}
