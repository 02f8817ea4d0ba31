//! GeNIe's noisy-MAX gate, whose states run from the most severe to no effect.
//!
//! Its `parameters` have a row for each state of each parent, and then one for the leak. State `j` of a parent uses that
//! parent's row `strengths[j]`. SMILE's documentation gives the inverse, which it holds in memory but does not write.

use std::fmt::{self, Write};

use itertools::Itertools;

use crate::io::error::Fault;
use crate::io::export::push_numbers;
use crate::io::xml::{Element, write_element};
use crate::model::gate::is_inert;
use crate::model::{NoisyMax, Rows, check_row};

/// Reads a `<noisymax>` element whose parents make `rows`.
pub fn read_gate(gate: &Element, rows: &Rows, states: usize) -> Result<NoisyMax, Fault> {
    let sizes = rows.variables().iter().map(|parent| parent.states.len()).collect_vec();
    let count = sizes.iter().sum::<usize>() + 1;
    let parameters = parameters(gate.required("parameters")?, count, states)?;
    let effect = |row: usize| parameters[row * states..][..states].iter().rev().copied();
    let causes = rows_used(gate, &sizes)?.into_iter().map(|rows| rows.into_iter().flat_map(effect).collect());
    Ok(NoisyMax {
        severity: (0..states).rev().collect(),
        causes: causes.collect(),
        leak: effect(count - 1).collect(),
    })
}

/// Writes the children of a `<noisymax>` element. Each parent's last row must be that of a state that does nothing.
pub fn write_gate(gate: &NoisyMax, out: &mut String) -> fmt::Result {
    let (mut strengths, mut parameters) = (Vec::new(), Vec::<f64>::new());
    for cause in 0..gate.causes.len() {
        let states = gate.effects_of(cause).len();
        let absent = gate.effects_of(cause).rposition(is_inert).unwrap_or(states - 1);
        let by_row = (0..states).filter(|&state| state != absent).chain([absent]);
        parameters.extend(by_row.flat_map(|state| gate.effect(cause, state).iter().rev()));
        let row = |state| if state == absent { states - 1 } else { state - usize::from(state > absent) };
        strengths.extend((0..states).map(row));
    }
    parameters.extend(gate.leak.iter().rev());
    if !strengths.is_empty() {
        write_element(out, 6, "strengths", &strengths.iter().join(" "))?;
    }
    write!(out, "      <parameters>")?;
    push_numbers(out, &parameters, " ");
    writeln!(out, "</parameters>")
}

/// A distribution for each state of each parent, then one for the leak.
fn parameters(parameters: &Element, count: usize, states: usize) -> Result<Vec<f64>, Fault> {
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

/// For each parent, the row of the parameters that each of its states uses.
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
