//! A node's numbers over another list of its parents, since formats differ on how they list those of the step before.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Cpd, Kind, LinearGaussian, Model, Parent};

/// `kind`, whose rows and slopes run over `from`, as it runs over `to`. That has every parent in `from`, and any
/// others make no difference.
pub fn over_parents(model: &Model, kind: &Kind, from: &[Parent], to: &[Parent]) -> Kind {
    let is_real = |parent: &&Parent| model.nodes[**parent].states().is_empty();
    let (from_real, from_discrete): (Vec<&Parent>, Vec<&Parent>) = from.iter().partition(is_real);
    let (to_real, to_discrete): (Vec<&Parent>, Vec<&Parent>) = to.iter().partition(is_real);
    let place = |parent: &Parent, list: &[&Parent]| list.iter().position(|&other| other == parent);
    let places = from_discrete.iter().filter_map(|parent| place(parent, &to_discrete)).collect_vec();
    let (old, new) = (model.combinations(from), model.combinations(to));
    let rows = (0..new.count()).map(|row| {
        let states = new.states(row);
        old.index(places.iter().map(|&place| states[place]))
    });
    match kind {
        Kind::Chance(Cpd::Table(table)) => {
            let columns = table.len() / old.count();
            rows.flat_map(|row| &table[row * columns..][..columns]).copied().collect_vec().into()
        }
        Kind::Chance(Cpd::Gaussian(normals)) => {
            let places = to_real.iter().map(|parent| place(parent, &from_real)).collect_vec();
            let moved = |normal: &LinearGaussian| {
                let slopes = places.iter().map(|place| place.map_or(0.0, |place| normal.slopes[place]));
                LinearGaussian { slopes: slopes.collect(), ..*normal }
            };
            Cpd::Gaussian(Arc::new(rows.map(|row| moved(&normals[row])).collect())).into()
        }
        Kind::Utility(payoffs) => Kind::Utility(Arc::new(rows.map(|row| payoffs[row]).collect())),
        other => other.clone(),
    }
}
