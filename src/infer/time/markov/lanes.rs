//! Arithmetic on arrays of fixed length, written so that it compiles to vector instructions.

use std::array::from_fn;
use std::f64::consts::LOG2_E;

/// A number for each state, and then padding.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Lanes<const N: usize>(pub [f64; N]);

pub fn lanes<const N: usize>(numbers: &[f64]) -> [f64; N] {
    from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0))
}

/// Lane by lane. Unlike `from_fn`, a plain loop is sure to be compiled with its caller's vectors.
#[inline(always)]
pub fn zipped<const N: usize>(mut a: [f64; N], b: &[f64; N], combine: impl Fn(f64, f64) -> f64) -> [f64; N] {
    for lane in 0..N {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}

#[inline(always)]
pub fn each<const N: usize>(numbers: &[f64; N], change: impl Fn(f64) -> f64) -> [f64; N] {
    zipped(*numbers, numbers, |number, _| change(number))
}

#[inline(always)]
pub fn reduced<const N: usize>(numbers: &[f64; N], combine: impl Fn(f64, f64) -> f64) -> f64 {
    let mut parts = [numbers[0], numbers[1], numbers[2], numbers[3]];
    for lane in 4..N {
        parts[lane % 4] = combine(parts[lane % 4], numbers[lane]);
    }
    combine(combine(parts[0], parts[2]), combine(parts[1], parts[3]))
}

#[inline(always)]
pub fn sum<const N: usize>(numbers: &[f64; N]) -> f64 {
    reduced(numbers, |a, b| a + b)
}

/// `weights` over their `total`. Only what is certain comes out as 1.
#[inline(always)]
pub fn shares<const N: usize>(weights: &[f64; N], total: f64) -> [f64; N] {
    let possible = sum(&each(weights, |weight| if weight > 0.0 { 1.0 } else { 0.0 }));
    let most = if possible == 1.0 { 1.0 } else { 1f64.next_down() };
    each(weights, |weight| if weight / total < most { weight / total } else { most })
}

/// For a result that is a normal double. Unlike a call to the system's, it can be vectorised.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding this rounds a number, and leaves it in the last bits as a double's exponent.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    // The first part has so few digits that its multiples are exact.
    const LN_2_PARTS: [f64; 2] = [355.0 / 512.0, -2.121_944_400_546_905_7e-4];
    let rounded = x * LOG2_E + ROUNDER;
    let rest = (x - (rounded - ROUNDER) * LN_2_PARTS[0]) - (rounded - ROUNDER) * LN_2_PARTS[1];
    let (mut sum, mut factorial) = (0.0, 6_227_020_800.0);
    for power in (1..14).rev() {
        sum = (sum + 1.0 / factorial) * rest;
        factorial /= f64::from(power);
    }
    (1.0 + sum) * f64::from_bits(rounded.to_bits() << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_system_to_the_last_digits() {
        for x in (0..=46_000).map(|hundredths| f64::from(-hundredths) / 100.0) {
            approx::assert_relative_eq!(super::exp(x), x.exp(), epsilon = 0.0, max_relative = 1e-15);
        }
    }
}
