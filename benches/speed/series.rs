//! The library on a long series of a hidden Markov model, for `compare.py` to set beside hmmlearn.

use std::hint::black_box;

use bayescope::Model;
use itertools::Itertools;
use rand::prelude::*;
use serde_json::json;

use crate::networks::random_row;
use crate::{least, timed};

const STEPS: usize = 1_000_000;
const SYMBOLS: usize = 8;

fn hidden_markov_model(rng: &mut StdRng, states: usize) -> Model {
    let names = |count: usize| (0..count).map(|state| format!("s{state}")).join(", ");
    let first = random_row(rng, states);
    let [moves, shows] =
        [states, SYMBOLS].map(|width| (0..states).map(|_| random_row(rng, width)).join(", "));
    let hidden = format!("{{states: [{}], parents: [H@-1], p: [{moves}], first: {first}}}", names(states));
    let seen = format!("{{states: [{}], parents: [H], p: [{shows}]}}", names(SYMBOLS));
    Model::parse(&format!("nodes:\n  H: {hidden}\n  Y: {seen}\n")).expect("a generated model")
}

/// Prints a line of JSON for each number of states, with the seconds to filter, smooth and decode.
pub fn report() -> anyhow::Result<()> {
    for states in [4, 16, 64] {
        let rng = &mut StdRng::seed_from_u64(1);
        let inference = hidden_markov_model(rng, states).inference().expect("a parsed model");
        let seen = (0..STEPS).map(|_| Some(rng.random_range(0..SYMBOLS)));
        let series =
            inference.series().and_then(|series| series.with_states("Y", seen)).expect("states of Y");
        let read = |step: bayescope::Step| _ = black_box(step.of(0));
        let times = [
            least(|| timed(|| series.filter(&["H"], read).expect("a possible series"))),
            least(|| timed(|| series.smooth(&["H"], read).expect("a possible series"))),
            least(|| timed(|| drop(series.likeliest(&["H"]).expect("a possible series")))),
        ];
        println!("{}", json!({"states": states, "seconds": times.map(|time| time.as_secs_f64())}));
    }
    Ok(())
}
