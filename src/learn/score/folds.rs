//! Dealing cases into folds that are alike in their answers.

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;
use rand_distr::Binomial;

pub const USUAL_FOLDS: usize = 10;
pub const MAX_FOLDS: usize = 1000;
/// Numbers are stratified by this many quantiles.
const STRATA: usize = 10;

/// The rows of each fold, each with the weight that it has there. `rows` are each an answer, a row and a weight. The
/// deal is the same on every run, and no fold is empty.
///
/// If all weights are whole, they are tallies, and each of a row's cases is dealt by itself. That is done at random:
/// with even shares, every fold would be a copy of what the network learned from.
pub fn deal(mut rows: Vec<(f64, usize, f64)>, are_numbers: bool, count: usize) -> Vec<Vec<(usize, f64)>> {
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let strata = if are_numbers {
        rows.chunks(rows.len().div_ceil(STRATA)).collect_vec()
    } else {
        rows.chunk_by(|a, b| a.0 == b.0).collect()
    };
    let is_tally = rows.iter().all(|(_, _, weight)| weight.fract() == 0.0);
    let cases_in = |weight: f64| if is_tally { weight as u128 } else { 1 };
    let (mut folds, mut rng, mut next) = (vec![Vec::new(); count], ChaCha12Rng::seed_from_u64(0), 0);
    for stratum in strata {
        let mut left: u128 = stratum.iter().map(|&(_, _, weight)| cases_in(weight)).sum();
        let mut rooms = vec![left / count as u128; count];
        for _ in 0..left % count as u128 {
            rooms[next] += 1;
            next = (next + 1) % count;
        }
        for &(_, row, weight) in stratum {
            let (mut cases, mut later) = (cases_in(weight), left);
            left -= cases;
            for (room, fold) in rooms.iter_mut().zip(&mut folds) {
                if cases == 0 {
                    break;
                }
                let draw =
                    Binomial::new(cases as u64, *room as f64 / later as f64).expect("a share of the room");
                later -= *room;
                let taken = u128::from(draw.sample(&mut rng)).clamp(cases.saturating_sub(later), *room);
                (*room, cases) = (*room - taken, cases - taken);
                fold.extend((taken > 0).then_some((row, if is_tally { taken as f64 } else { weight })));
            }
        }
    }
    folds.retain(|fold| !fold.is_empty());
    folds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_is_in_one_fold_and_each_fold_has_its_share_of_each_answer() {
        for weights in [vec![1.0; 23], vec![40.0, 7.0, 1.0, 13.0, 2.0, 1e15]] {
            let rows = weights.iter().enumerate().map(|(row, &weight)| ((row % 2) as f64, row, weight));
            let folds = deal(rows.clone().collect(), false, 4);
            assert_eq!(folds, deal(rows.collect(), false, 4));
            let mut dealt = vec![0.0; weights.len()];
            folds.iter().flatten().for_each(|&(row, weight)| dealt[row] += weight);
            assert_eq!(dealt, weights);
            for answer in 0..2 {
                let cases = |fold: &Vec<(usize, f64)>| -> f64 {
                    fold.iter().filter(|(row, _)| row % 2 == answer).map(|(_, weight)| weight).sum()
                };
                let (least, most) = folds.iter().map(cases).minmax().into_option().unwrap();
                assert!(most - least <= 1.0, "{folds:?}");
            }
        }
    }

    #[test]
    fn a_row_whose_weight_is_no_count_is_held_out_whole() {
        let folds = deal(vec![(0.0, 0, 2.5), (0.0, 1, 3.0)], false, 5);
        assert_eq!(
            folds.concat().into_iter().sorted_by_key(|&(row, _)| row).collect_vec(),
            [(0, 2.5), (1, 3.0)]
        );
    }
}
