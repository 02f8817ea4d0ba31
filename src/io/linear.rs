//! Expressions that are linear in a node's Gaussian parents, with normal noise: Hugin's `normal (3 - 0.5 * D, 2)` and
//! GeNIe's `1.5*X+Normal(0.5,0.5)`.

use rustc_hash::FxHashMap;

use super::error::MAX_NESTING;
use crate::model::LinearGaussian;
use crate::text::names::quoted;
use crate::text::number::exact;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// A normal's second number is its variance, and `%` starts a comment.
    Hugin,
    /// A normal's second number is its standard deviation.
    Genie,
}

/// The mean of `normal` over `parents`, such as `3 - 0.5 * D`.
pub fn mean_text<'a>(normal: &LinearGaussian, parents: impl Iterator<Item = &'a str>) -> String {
    let mut text = exact(normal.intercept);
    for (slope, parent) in normal.slopes.iter().zip(parents) {
        text += &format!(" {} {} * {parent}", if *slope < 0.0 { '-' } else { '+' }, exact(slope.abs()));
    }
    text
}

/// A constant, plus multiples of parents, plus independent noise.
#[derive(Default)]
struct Linear {
    constant: f64,
    /// A parent's place and its multiple. A parent may come more than once.
    terms: Vec<(usize, f64)>,
    variance: f64,
}

impl Linear {
    fn as_number(&self) -> Option<f64> {
        (self.terms.is_empty() && self.variance == 0.0).then_some(self.constant)
    }

    fn times(mut self, factor: f64) -> Self {
        for (_, multiple) in &mut self.terms {
            *multiple *= factor;
        }
        Self {
            constant: self.constant * factor,
            terms: self.terms,
            variance: self.variance * factor * factor,
        }
    }
}

/// Reads the expressions of one node.
pub struct LinearParser<'a> {
    dialect: Dialect,
    parents: FxHashMap<&'a str, usize>,
    slopes: usize,
    rest: &'a str,
}

const NOT_LINEAR: &str = "only a sum of numbers, multiples of Gaussian parents and normal noise can be read";

impl<'a> LinearParser<'a> {
    pub fn new(dialect: Dialect, parents: impl Iterator<Item = &'a str>) -> Self {
        let parents: Vec<_> = parents.zip(0..).collect();
        Self { dialect, slopes: parents.len(), parents: parents.into_iter().collect(), rest: "" }
    }

    pub fn parse(&mut self, text: &'a str) -> Result<LinearGaussian, String> {
        self.rest = text;
        let Linear { constant, terms, variance } = self.sum(0)?;
        if !self.rest.is_empty() {
            return Err(self.unexpected());
        }
        let mut slopes = vec![0.0; self.slopes];
        for (place, multiple) in terms {
            slopes[place] += multiple;
        }
        Ok(LinearGaussian { intercept: constant, slopes, variance })
    }

    /// Passes spaces and comments, and takes `mark` if it comes next.
    fn eat(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        while self.dialect == Dialect::Hugin && self.rest.starts_with('%') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
        }
        let found = self.rest.starts_with(mark);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, mark: char) -> Result<(), String> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        match self.rest {
            "" => "its expression ends too soon".into(),
            rest => format!("its expression has {}, and {NOT_LINEAR}", quoted(rest)),
        }
    }

    fn sum(&mut self, depth: usize) -> Result<Linear, String> {
        let mut sum = self.product(depth)?;
        // The next term takes the sign as its own.
        while self.rest.starts_with(['+', '-']) {
            let term = self.product(depth)?;
            sum.constant += term.constant;
            sum.terms.extend(term.terms);
            sum.variance += term.variance;
        }
        Ok(sum)
    }

    fn product(&mut self, depth: usize) -> Result<Linear, String> {
        let (mut scale, mut varying, mut divides) = (1.0, None, false);
        loop {
            let factor = self.factor(depth)?;
            match factor.as_number() {
                Some(number) if divides => scale /= number,
                Some(number) => scale *= number,
                None if !divides && varying.is_none() => varying = Some(factor),
                None => return Err(format!("its expression is not linear, and {NOT_LINEAR}")),
            }
            divides = self.eat('/');
            if !divides && !self.eat('*') {
                return Ok(varying.unwrap_or(Linear { constant: 1.0, ..Linear::default() }).times(scale));
            }
        }
    }

    fn factor(&mut self, depth: usize) -> Result<Linear, String> {
        if depth >= MAX_NESTING {
            return Err(format!("its expression is nested past the limit of {MAX_NESTING} levels"));
        } else if self.eat('+') {
            return self.factor(depth + 1);
        } else if self.eat('-') {
            return Ok(self.factor(depth + 1)?.times(-1.0));
        } else if self.eat('(') {
            let inner = self.sum(depth + 1)?;
            return self.expect(')').map(|()| inner);
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let (constant, length) = fast_float2::parse_partial(self.rest).map_err(|_| self.unexpected())?;
            self.rest = &self.rest[length..];
            return Ok(Linear { constant, ..Linear::default() });
        }
        let after = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        match self.parents.get(name).copied() {
            _ if name.is_empty() => Err(self.unexpected()),
            _ if name.eq_ignore_ascii_case("normal") && self.eat('(') => self.normal(depth + 1),
            Some(place) => Ok(Linear { terms: vec![(place, 1.0)], ..Linear::default() }),
            None => Err(format!("its expression uses {}, and {NOT_LINEAR}", quoted(name))),
        }
    }

    fn normal(&mut self, depth: usize) -> Result<Linear, String> {
        let mut normal = self.sum(depth)?;
        self.expect(',')?;
        let spread = self.sum(depth)?.as_number().filter(|&spread| spread >= 0.0);
        let spread = spread.ok_or("the second number of a normal must be fixed, and not negative")?;
        normal.variance += if self.dialect == Dialect::Genie { spread * spread } else { spread };
        self.expect(')').map(|()| normal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(dialect: Dialect, text: &str) -> Result<Vec<f64>, String> {
        Ok(LinearParser::new(dialect, ["X", "inf"].into_iter()).parse(text)?.numbers().collect())
    }

    #[test]
    fn terms_and_factors_come_in_any_order() {
        for (text, expected) in [
            ("1.5*X+Normal(0.5,0.5)-inf*2", [0.5, 1.5, -2.0, 0.25]),
            (" -(X - 4) / 2 + X - -1e1", [12.0, 0.5, 0.0, 0.0]),
            ("2*Normal(X+1,3)-Normal(0,.5)", [2.0, 2.0, 0.0, 36.25]),
        ] {
            assert_eq!(numbers(Dialect::Genie, text).unwrap(), expected, "{text}");
        }
        assert_eq!(numbers(Dialect::Hugin, "normal ( 3 % mean\r - X, 4 )").unwrap(), [3.0, -1.0, 0.0, 4.0]);
    }

    #[test]
    fn anything_else_is_refused() {
        for (text, cause) in [
            ("X*inf", "not linear"),
            ("X*Normal(0,1)", "not linear"),
            ("1/X", "not linear"),
            ("X^2", "`^2`"),
            ("Uniform(0,1)", "`Uniform`"),
            ("Normal(0,X)", "fixed"),
            ("Normal(0,-1)", "negative"),
            ("(X+", "too soon"),
            (&"(-".repeat(100_000), "limit of 64"),
        ] {
            assert!(numbers(Dialect::Genie, text).unwrap_err().contains(cause), "{text}");
        }
    }
}
