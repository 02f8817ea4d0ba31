//! The special functions that densities need. statrs supplies the middle of the range; at large shapes its
//! logarithms cancel and its series run long or stop short. A pair of tails is the probability below a value and
//! that above it, each computed by itself so that neither is lost beside 1.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::beta::beta_reg;
use statrs::function::gamma::{gamma_lr, gamma_ur, ln_gamma};

/// From this shape on, four moments give a quantile to better than seven digits.
pub const NEARLY_NORMAL: f64 = 1e4;

/// A Beta with one shape this many times the other is taken as a Gamma.
const LOPSIDED: f64 = 1e5;

/// What Stirling's formula leaves out of ln Γ(a).
pub fn stirling_error(a: f64) -> f64 {
    if a < 30.0 {
        return ln_gamma(a) - (a - 0.5) * a.ln() + a - 0.5 * TAU.ln();
    }
    let r = 1.0 / (a * a);
    (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0))) / a
}

/// ln Γ(a + n) − ln Γ(a).
pub fn ln_rising(a: f64, n: f64) -> f64 {
    (a - 0.5) * (n / a).ln_1p() + n * (a + n).ln() - n + stirling_error(a + n) - stirling_error(a)
}

/// ln r − r + 1: how far a log density falls, for each unit of shape, at `r` times its mean.
pub fn fall(r: f64) -> f64 {
    if r.is_finite() { r.ln() - (r - 1.0) } else { f64::NEG_INFINITY }
}

pub fn normal_cdf(z: f64) -> f64 {
    // statrs's erfc has only ten digits.
    0.5 * libm::erfc(-z / SQRT_2)
}

pub fn normal_tails(z: f64) -> [f64; 2] {
    [z, -z].map(normal_cdf)
}

/// The Cornish-Fisher expansion, for a standardised variable that is nearly normal.
fn nearly_normal_tails(z: f64, skew: f64, excess: f64) -> [f64; 2] {
    let z = z.clamp(-12.0, 12.0);
    let cube = z.powi(3);
    let second_order = skew * skew * (4.0 * cube - 7.0 * z) / 36.0 - excess * (cube - 3.0 * z) / 24.0;
    normal_tails(z - skew * (z * z - 1.0) / 6.0 + second_order)
}

/// Of a Gamma with rate 1.
pub fn gamma_tails(a: f64, x: f64) -> [f64; 2] {
    match x {
        ..=0.0 => [0.0, 1.0],
        f64::INFINITY => [1.0, 0.0],
        _ if a >= NEARLY_NORMAL => nearly_normal_tails((x - a) / a.sqrt(), 2.0 / a.sqrt(), 6.0 / a),
        _ if x > a + 1.0 => from_upper(gamma_ur(a, x)),
        _ => from_lower(gamma_lr(a, x)),
    }
}

pub fn beta_tails(a: f64, b: f64, x: f64) -> [f64; 2] {
    let n = a + b;
    if x <= 0.0 || x >= 1.0 {
        from_lower(x.clamp(0.0, 1.0))
    } else if a.min(b) >= NEARLY_NORMAL {
        let skew = 2.0 * (b - a) * (n + 1.0).sqrt() / ((n + 2.0) * (a * b).sqrt());
        let excess = 6.0 * ((a - b).powi(2) * (n + 1.0) / (a * b * (n + 2.0)) - 1.0) / (n + 3.0);
        nearly_normal_tails((x * n - a) / (a * b / (n + 1.0)).sqrt(), skew, excess)
    } else if b >= LOPSIDED * a.max(1.0) {
        // So lopsided a Beta is a Gamma in −ln(1 − x).
        gamma_tails(a, -(b + (a - 1.0) / 2.0) * (-x).ln_1p())
    } else if a >= LOPSIDED * b.max(1.0) {
        let [above, below] = gamma_tails(b, -(a + (b - 1.0) / 2.0) * x.ln());
        [below, above]
    } else if x > (a + 1.0) / (n + 2.0) {
        from_upper(beta_reg(b, a, 1.0 - x))
    } else {
        from_lower(beta_reg(a, b, x))
    }
}

pub fn student_cdf(freedom: f64, t: f64) -> f64 {
    let ratio = t * t / freedom;
    let both_tails = if ratio < 1.0 {
        beta_tails(0.5, freedom / 2.0, ratio / (1.0 + ratio))[1]
    } else {
        beta_tails(freedom / 2.0, 0.5, 1.0 / (1.0 + ratio))[0]
    };
    if t < 0.0 { both_tails / 2.0 } else { 1.0 - both_tails / 2.0 }
}

fn from_lower(tail: f64) -> [f64; 2] {
    [tail, 1.0 - tail]
}

fn from_upper(tail: f64) -> [f64; 2] {
    [1.0 - tail, tail]
}

/// The least number from `low` to `high`, neither negative, at which `reached` holds; or else `high`.
/// It halves the range of bit patterns, so 64 steps find it at any magnitude.
pub fn bisect(low: f64, high: f64, reached: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (low.to_bits(), high.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if reached(f64::from_bits(middle)) { high = middle } else { low = middle + 1 }
    }
    f64::from_bits(high)
}
