//! Arithmetic that leaves a number as short as a person would write it.

/// `x` without the noise that arithmetic leaves in its last digits: 0.1 + 0.2 gives 0.3. A number that is
/// not that close to a short one keeps every digit.
pub fn tidy(x: f64) -> f64 {
    let short = format!("{x:.11e}").parse().unwrap_or(x);
    if (short - x).abs() <= 4.0 * f64::EPSILON * x.abs() { short } else { x }
}

/// 1 - p as a person would work it out, so that 0.9 leaves 0.1 and not 0.09999999999999998.
pub fn complement(p: f64) -> f64 {
    let short = |x: f64| (x * 1e15).round() / 1e15;
    if short(p) == p { short(1.0 - p) } else { 1.0 - p }
}
