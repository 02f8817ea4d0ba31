//! Cutting a column of numbers into intervals that hold equal shares of the cases.

use itertools::Itertools;

/// More intervals say more of the shape, but each edge then needs more cases to pay for its table.
pub fn default_bins(cases: f64) -> usize {
    (cases.cbrt() / 2.0).round().clamp(3.0, 5.0) as usize
}

/// The bounds of up to `bins` intervals, open at both ends, for `numbers` with their weights. Equal numbers are never
/// parted, so there may be fewer.
pub fn quantile_bounds(mut numbers: Vec<(f64, f64)>, bins: usize) -> Vec<f64> {
    numbers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    // Each place between two different numbers, with the cases below it.
    let (mut places, mut cases) = (Vec::new(), 0.0);
    for (at, &(number, weight)) in numbers.iter().enumerate() {
        cases += weight;
        if let Some(&(next, _)) = numbers.get(at + 1).filter(|next| next.0 > number) {
            places.push((cases, number, next));
        }
    }
    let nearest = |bin: usize| {
        let wanted = cases * bin as f64 / bins as f64;
        let above = places.partition_point(|place| place.0 < wanted).min(places.len() - 1);
        above - usize::from(above > 0 && wanted - places[above - 1].0 < places[above].0 - wanted)
    };
    let chosen = if places.len() < bins {
        (0..places.len()).collect_vec()
    } else {
        (1..bins).map(nearest).dedup().collect()
    };
    let cuts = chosen.into_iter().map(|at| round_between(places[at].1, places[at].2));
    [f64::NEG_INFINITY].into_iter().chain(cuts).chain([f64::INFINITY]).collect()
}

/// The number of fewest digits that is above `low` and at most `high`.
fn round_between(low: f64, high: f64) -> f64 {
    let rounded =
        |digits: usize| [low.midpoint(high), high].map(|x| format!("{x:.digits$e}").parse().unwrap_or(high));
    let mut candidates = [0.0].into_iter().chain((0..16).flat_map(rounded));
    candidates.find(|&cut| low < cut && cut <= high).unwrap_or(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(numbers: &[f64], bins: usize) -> Vec<f64> {
        let bounds = quantile_bounds(numbers.iter().map(|&x| (x, 1.0)).collect(), bins);
        bounds[1..bounds.len() - 1].to_vec()
    }

    #[test]
    fn cuts_are_round_and_part_the_cases_evenly() {
        assert_eq!(cuts(&[-3.3, -0.7, 0.41, 18.72, 21.9, 22.17, 22.26, 950.0], 4), [0.0, 20.0, 22.2]);
        assert_eq!(cuts(&[1.0, 2.0, 3.0, 4.0], 2), [3.0]);
    }

    #[test]
    fn equal_numbers_stay_together() {
        assert_eq!(cuts(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.5, 2.5, 3.5], 3), [0.8]);
        assert_eq!(cuts(&[0.5, 0.5, 0.5, 0.5, 1.5, 2.5], 5), [1.0, 2.0]);
        assert!(cuts(&[7.0, 7.0], 3).is_empty());
    }
}
