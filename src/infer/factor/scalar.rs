//! The numbers that factors hold, and three ways to keep a long product from 0 and infinity: doubles that are
//! rescaled to stay in range, [`Scaled`] numbers with a 64-bit exponent, and logarithms.

use std::f64::consts::LN_2;
use std::iter::{Product, Sum};
use std::ops::{Add, Div, Mul};

use crate::text::number;

/// A number that is never negative.
pub trait Scalar: Copy + Add<Output = Self> + Mul<Output = Self> + PartialOrd + Send + Sync {
    const ZERO: Self;
    /// Whether products can leave the type's range, so that factors must be watched and rescaled.
    const BOUNDED: bool;

    fn new(value: f64) -> Self;
    /// `self / total`, which may round to 0.
    fn share_of(self, total: Self) -> f64;
    fn widen(self) -> Scaled;
    fn narrow(value: Scaled) -> Self;
}

impl Scalar for f64 {
    const ZERO: Self = 0.0;
    const BOUNDED: bool = true;

    #[inline(always)]
    fn new(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn share_of(self, total: Self) -> f64 {
        self / total
    }

    fn widen(self) -> Scaled {
        Scaled::new(self)
    }

    fn narrow(value: Scaled) -> Self {
        value.to_f64()
    }
}

impl Scalar for Scaled {
    const ZERO: Self = Self::ZERO;
    const BOUNDED: bool = false;

    fn new(value: f64) -> Self {
        Self::new(value)
    }

    fn share_of(self, total: Self) -> f64 {
        (self / total).to_f64()
    }

    fn widen(self) -> Scaled {
        self
    }

    fn narrow(value: Scaled) -> Self {
        value
    }
}

/// The powers of two between which the entries of a factor lie, zeros aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExponentRange {
    low: i64,
    high: i64,
}

impl ExponentRange {
    /// A little inside the range of a double, which leaves room to add up a whole factor.
    const LIMIT: i64 = 960;

    pub fn of<W: Scalar>(values: &[W]) -> Self {
        // Separate lanes let the comparisons run side by side.
        const LANES: usize = 8;
        let (mut least, mut most) = ([W::new(f64::MAX); LANES], [W::ZERO; LANES]);
        let mut take = |chunk: &[W]| {
            for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(chunk) {
                let above_zero = if value > W::ZERO { value } else { W::new(f64::MAX) };
                *least = if *least < above_zero { *least } else { above_zero };
                *most = if *most > value { *most } else { value };
            }
        };
        let (chunks, rest) = values.as_chunks::<LANES>();
        chunks.iter().for_each(|chunk| take(chunk));
        take(rest);
        let used = least.into_iter().zip(most).filter(|&(_, most)| most > W::ZERO);
        used.map(|(least, most)| Self { low: least.widen().exponent(), high: most.widen().exponent() + 1 })
            .reduce(|a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) })
            .unwrap_or_default()
    }

    /// The range of sums of `terms` products, unless one might underflow or overflow.
    pub fn of_products(self, other: Self, terms: f64) -> Option<Self> {
        let high = self.high + other.high + terms.widen().exponent() + 1;
        Some(Self { low: self.low + other.low, high }).filter(|range| range.fits_doubles())
    }

    pub fn fits_doubles(self) -> bool {
        self.low >= -Self::LIMIT && self.high <= Self::LIMIT
    }

    /// Scales `values` exactly, by a power of two, to lie evenly about 1. Gives their new range and the power.
    pub fn centre<W: Scalar>(values: &mut [W]) -> (Self, i64) {
        let Self { low, high } = Self::of(values);
        if high - low > 2 * Self::LIMIT {
            return (Self { low, high }, 0);
        }
        let shift = (-(low + high) / 2).clamp(-Self::LIMIT, Self::LIMIT);
        let factor = W::new(power_of_two(shift));
        values.iter_mut().for_each(|value| *value = *value * factor);
        (Self { low: low + shift, high: high + shift }, shift)
    }
}

/// Doubles hold every whole number up to here.
const WHOLE: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// `2^exponent`, for an exponent within ±1022.
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A number that is not negative, with the digits of a double and an exponent that never runs out.
///
/// It is `fraction * 2^exponent`, with the fraction in [1, 2) or 0. The fields are in the order that compares them.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Scaled {
    exponent: i64,
    fraction: f64,
}

impl Scaled {
    pub const ZERO: Self = Self { exponent: i64::MIN / 2, fraction: 0.0 };

    pub fn one() -> Self {
        Self::new(1.0)
    }

    pub(crate) fn new(finite: f64) -> Self {
        if finite == 0.0 {
            Self::ZERO
        } else if finite.is_subnormal() {
            Self::new(finite * power_of_two(64)).shifted(-64)
        } else {
            let fraction = f64::from_bits(finite.to_bits() & ((1 << 52) - 1) | 1f64.to_bits());
            Self { exponent: (finite.to_bits() >> 52) as i64 - 1023, fraction }
        }
    }

    pub(crate) fn from_ln(log: f64) -> Self {
        let twos = if log.is_finite() { (log / LN_2).round() } else { 0.0 };
        Self::new((log - twos * LN_2).exp()).shifted(twos as i64)
    }

    /// From a fraction in [1, 4).
    fn carried(fraction: f64, exponent: i64) -> Self {
        if fraction < 2.0 {
            Self { exponent, fraction }
        } else {
            Self { exponent: exponent + 1, fraction: fraction / 2.0 }
        }
    }

    /// `self * 2^shift`.
    pub(crate) fn shifted(self, shift: i64) -> Self {
        if self.is_zero() { self } else { Self { exponent: self.exponent + shift, ..self } }
    }

    pub(super) fn exponent(self) -> i64 {
        self.exponent
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    /// The natural logarithm, which 0 lacks.
    pub fn ln(self) -> Option<f64> {
        // Near 1 the two terms would cancel.
        let inner = self.exponent.clamp(-1000, 1000);
        (!self.is_zero())
            .then(|| (self.fraction * power_of_two(inner)).ln() + (self.exponent - inner) as f64 * LN_2)
    }

    /// The nearest finite double.
    pub fn to_f64(self) -> f64 {
        // Two steps reach the subnormal numbers.
        let exponent = self.exponent.clamp(-2000, 2000);
        (self.fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)).min(f64::MAX)
    }

    /// The exact value of a count, unless it is too large to be exact.
    pub fn to_count(self) -> Option<u64> {
        Some(self.to_f64()).filter(|&count| count < WHOLE).map(|count| count as u64)
    }

    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// `self` less `part`, unless that is over half of it and the difference would lose digits.
    pub(crate) fn less_small_part(self, part: Self) -> Option<Self> {
        let share = (part / self).to_f64();
        (share <= 0.5).then(|| self * Self::new(1.0 - share))
    }

    /// To `digits` significant digits, whatever its size.
    pub fn to_digits(self, digits: usize) -> String {
        match self.ln() {
            Some(log) if log.abs() > f64::MAX.ln() / 2.0 => number::from_log(log, digits),
            _ => number::significant(self.to_f64(), digits),
        }
    }

    /// A count in full (`2,579,890,176`), or roughly if it is vast (`1.61e60`).
    pub fn to_grouped(self) -> String {
        self.to_count().map_or_else(|| self.to_digits(3), number::grouped)
    }
}

impl From<usize> for Scaled {
    fn from(count: usize) -> Self {
        Self::new(count as f64)
    }
}

impl Mul for Scaled {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let fraction = self.fraction * other.fraction;
        if fraction == 0.0 { Self::ZERO } else { Self::carried(fraction, self.exponent + other.exponent) }
    }
}

impl Div for Scaled {
    type Output = Self;

    /// Division by 0 gives 0.
    fn div(self, whole: Self) -> Self {
        if whole.is_zero() {
            whole
        } else {
            Self::new(self.fraction / whole.fraction).shifted(self.exponent - whole.exponent)
        }
    }
}

impl Add for Scaled {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) = if self.exponent < other.exponent { (other, self) } else { (self, other) };
        let aligned = small.fraction * power_of_two((small.exponent - large.exponent).max(-100));
        Self::carried(large.fraction + aligned, large.exponent)
    }
}

impl Sum for Scaled {
    fn sum<I: Iterator<Item = Self>>(weights: I) -> Self {
        weights.fold(Self::ZERO, Add::add)
    }
}

impl Product for Scaled {
    fn product<I: Iterator<Item = Self>>(weights: I) -> Self {
        weights.fold(Self::one(), Mul::mul)
    }
}

/// Turns log weights into probabilities, and gives their log-sum-exp. If that is -∞, all become 0.
pub fn normalise_logs(logs: &mut [f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        logs.fill(0.0);
        return largest;
    }
    logs.iter_mut().for_each(|log| *log = (*log - largest).exp());
    let total: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|weight| *weight /= total);
    largest + total.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn within_the_range_of_a_double_it_gives_the_same_digits() {
        let numbers = [0.0, 1e-150, 0.3, 1.0, 7.0, 1e150];
        for (a, b) in itertools::iproduct!(numbers, numbers) {
            let (x, y) = (Scaled::new(a), Scaled::new(b));
            assert_eq!([(x * y).to_f64(), (x + y).to_f64()], [a * b, a + b]);
            assert_eq!(x < y, a < b);
        }
    }

    #[test]
    fn beyond_that_range_it_keeps_going() {
        let tiny: Scaled = std::iter::repeat_n(Scaled::new(1e-5), 200).product();
        assert_eq!((tiny + tiny).to_digits(4), "2e-1000");
        assert_eq!((Scaled::one() / tiny).to_f64(), f64::MAX);
        assert_eq!(Scaled::from_ln(tiny.ln().unwrap()).to_digits(9), "1e-1000");
        assert!(Scaled::from_ln(f64::NEG_INFINITY).is_zero());
    }
}
