//! GeNIe's noisy-MAX gate, spelled out as a table.

use itertools::Itertools;

use crate::io::cpt::CptEntries;
use crate::io::error::Fault;
use crate::io::xml::Element;
use crate::model::{Rows, check_row};

/// The CPT of a `<noisymax>` element whose parents make `rows`. Each parent, and a leak, brings about some state,
/// and the strongest of them wins. The node's states run from the strongest to the weakest.
pub fn noisy_max(gate: &Element, rows: &Rows, states: usize) -> Result<CptEntries, Fault> {
    let sizes = rows.variables().iter().map(|parent| parent.states.len()).collect_vec();
    let causes = causes(gate.required("parameters")?, sizes.iter().sum::<usize>() + 1, states)?;
    let (causes, leak) = causes.split_at(causes.len() - states);
    let mut values = leak.to_vec();
    for used in rows_used(gate, &sizes)? {
        let mut longer = Vec::with_capacity(values.len() * used.len());
        for (so_far, &row) in values.chunks(states).cartesian_product(&used) {
            push_stronger(so_far, &causes[row * states..][..states], &mut longer);
        }
        values = longer;
    }
    Ok(CptEntries { values, rows: Vec::new() })
}

/// Adds the distribution of the stronger of two independent effects. Sums of products keep a tiny chance
/// exact, where a difference of running totals would lose it.
fn push_stronger(a: &[f64], b: &[f64], table: &mut Vec<f64>) {
    let (start, mut a_weaker, mut b_weaker) = (table.len(), 0.0, 0.0);
    for (&a, &b) in a.iter().zip(b).rev() {
        table.push(a * b + a * b_weaker + b * a_weaker);
        (a_weaker, b_weaker) = (a_weaker + a, b_weaker + b);
    }
    table[start..].reverse();
}

/// A distribution for each state of each parent, then one for the leak.
fn causes(parameters: &Element, count: usize, states: usize) -> Result<Vec<f64>, Fault> {
    let values = parameters.probabilities(states)?.values;
    if values.len() != count * states {
        let cause = format!("it needs {} parameters but has {}", count * states, values.len());
        return Err(parameters.fault(cause));
    }
    for (number, row) in (1..).zip(values.chunks(states)) {
        check_row(row)
            .map_err(|fault| parameters.fault(format!("row {number} of its parameters {fault}")))?;
    }
    Ok(values)
}

/// For each parent, the row of the parameters that each of its states uses: state `j` uses the parent's row
/// `strengths[j]`. SMILE's documentation gives the inverse, which it holds in memory but does not write.
fn rows_used(gate: &Element, sizes: &[usize]) -> Result<Vec<Vec<usize>>, Fault> {
    let strengths = match gate.optional("strengths")? {
        Some(strengths) => strengths.numbers()?.values,
        None => sizes.iter().flat_map(|&size| (0..size).map(|state| state as f64)).collect(),
    };
    let wrong = || gate.fault("its `<strengths>` must list each state of each parent once, by number from 0");
    if strengths.len() != sizes.iter().sum::<usize>() {
        return Err(wrong());
    }
    let mut start = 0;
    let by_state = |&size: &usize| {
        let own = &strengths[start..start + size];
        let each_once = own.iter().copied().sorted_by(f64::total_cmp).eq((0..size).map(|row| row as f64));
        let rows = own.iter().map(|&row| start.saturating_add(row as usize)).collect_vec();
        start += size;
        if each_once { Ok(rows) } else { Err(wrong()) }
    };
    sizes.iter().map(by_state).collect()
}
