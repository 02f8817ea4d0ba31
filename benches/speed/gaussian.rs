//! The library on a Gaussian network, for `compare.py` to set beside pgmpy.

use std::collections::BTreeMap;

use bayescope::Evidence;
use itertools::Itertools;
use serde_json::json;

use crate::{least, timed};

/// `cases` is a JSON list of readings by node. Prints the seconds from a case's readings to every posterior, and
/// each node's mean and variance in the first case.
pub fn report(network: &str, cases: &str) -> anyhow::Result<()> {
    let cases: Vec<BTreeMap<String, f64>> = serde_json::from_str(&std::fs::read_to_string(cases)?)?;
    let mut inference = bayescope::load(network)?.inference()?;
    let mut answer = |case: &BTreeMap<String, f64>| {
        let evidence =
            case.iter().fold(Evidence::new(), |evidence, (node, &x)| evidence.observe_number(node, x));
        inference.posteriors(&evidence).expect("possible readings")
    };
    let time = least(|| timed(|| cases.iter().for_each(|case| drop(answer(case)))));
    let first = answer(&cases[0]);
    let moments = first.iter().map(|one| (one.node(), one.mean(), one.variance())).collect_vec();
    println!("{}", json!({"seconds": time.as_secs_f64() / cases.len() as f64, "moments": moments}));
    Ok(())
}
