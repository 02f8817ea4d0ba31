//! A table that holds several series, one after another, as `fit` takes them.

use itertools::Itertools;

use super::cases::{Cases, MAX_WEIGHT};
use super::series::{SeriesReader, step_of};
use crate::io::FileError;
use crate::model::{Column, NodeId, Series};
use crate::text::names::quoted;

/// Each series with its weight. A new one starts where the `step` column starts again. A static node's column has
/// just its one value. `cases` come from [`Cases::open_series`].
pub fn read_series(
    mut cases: Cases,
    is_static: impl Fn(NodeId) -> bool,
) -> Result<Vec<(Series, f64)>, FileError> {
    let names = cases.decoder.columns.iter().map(|column| column.variable.name.clone()).collect_vec();
    let extras =
        [cases.weight, cases.step.take()].map(|column| column.map(|column| cases.read_numbers(column)));
    let mut reader = SeriesReader::new(cases);
    while reader.read()? {}
    let [weights, steps] = extras.map(|at| match &reader.series.columns[at?].1 {
        Column::Numbers(numbers) => Some(numbers),
        Column::States(_) => None,
    });
    let columns = &reader.series.columns[..names.len()];
    // Steps may be numbered from 1.
    let origin = f64::from(steps.is_some_and(|steps| steps.contains(&1.0) && !steps.contains(&0.0)));
    let (mut all, mut skipped) = (Vec::<(Series, Option<f64>)>::new(), 0);
    for row in 0..reader.series.steps {
        let is_blank = || columns.iter().all(|(_, column)| column.at(row).is_none());
        let next = all.last().map_or(0, |(series, _)| series.steps);
        let step = match steps.map(|steps| steps[row]) {
            None => next,
            Some(number) if number.is_nan() && is_blank() => continue,
            Some(number) => {
                step_of(number, origin, next, &mut skipped).map_err(|cause| reader.fault(row, cause))?
            }
        };
        if step == 0 || all.is_empty() {
            let columns = columns.iter().map(|(node, column)| (*node, column.emptied())).collect();
            all.push((Series { columns, ..Series::default() }, None));
        }
        let (series, weight) = all.last_mut().expect("a series has begun");
        series.steps = step + 1;
        for (((node, own), (_, column)), name) in series.columns.iter_mut().zip(columns).zip(&names) {
            let Some(finding) = column.at(row) else { continue };
            if is_static(*node) && own.at(0).is_some_and(|before| before != finding) {
                let cause = format!(
                    "{} is static, but changes within a series; to begin another, start a `step` column again from 0",
                    quoted(name)
                );
                return Err(reader.fault(row, cause));
            }
            own.copy_from(if is_static(*node) { 0 } else { step }, column, row);
        }
        match weights.map(|weights| weights[row]) {
            Some(own) if own.is_nan() && is_blank() => {}
            Some(own) if !(0.0..=MAX_WEIGHT).contains(&own) || *weight.get_or_insert(own) != own => {
                let cause = format!(
                    "a series has one weight, from 0 to {MAX_WEIGHT:e}, which each of its rows must give"
                );
                return Err(reader.fault(row, cause));
            }
            _ => {}
        }
    }
    Ok(all.into_iter().map(|(series, weight)| (series, weight.unwrap_or(1.0))).collect())
}
