//! A table of data as the findings of a model that repeats, with a row for each step.

use super::cases::CaseSource;
use crate::io::table::read_series;
use crate::model::{MAX_STEPS, Model, NodeAt, TimedFindings};
use crate::progress::Progress;
use crate::text::names::listed;
use crate::text::number::{counted, grouped};

/// Each takes about 200 bytes.
const MAX_FINDINGS: usize = 2_000_000;

/// The findings of the table's first series, and a sentence that says what they are.
pub fn read_timeline(
    origin: &CaseSource,
    model: &Model,
    progress: &Progress,
) -> Result<(TimedFindings, String), String> {
    let cases = origin.open(model, progress).map_err(|error| error.to_string())?;
    let all = read_series(cases, |node| model.nodes.at(node).is_static).map_err(|error| error.to_string())?;
    let (series, _) = all.first().ok_or("the table has no rows")?;
    let at_step = |step| {
        series.columns.iter().filter_map(move |(node, column)| {
            Some((NodeAt { node: model.nodes.at(*node).key, step }, column.at(step)?))
        })
    };
    let (findings, steps) = ((0..series.steps).flat_map(at_step), counted(series.steps, "step"));
    if series.steps > MAX_STEPS || findings.clone().nth(MAX_FINDINGS).is_some() {
        let [most_steps, most] = [MAX_STEPS, MAX_FINDINGS].map(|limit| grouped(limit as u64));
        return Err(format!(
            "it takes up to {most_steps} steps and {most} findings. `bayescope track` follows all {steps}"
        ));
    }
    let columns = series.columns.iter().map(|&(node, _)| model.nodes.at(node).label());
    let which = if all.len() > 1 {
        format!(", the first of {} series", grouped(all.len() as u64))
    } else {
        String::new()
    };
    Ok((findings.collect(), format!("The timeline has {steps} of {}{which}.", listed(columns))))
}
