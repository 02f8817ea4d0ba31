//! `query`: posterior probabilities, exact or estimated by sampling.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;

use super::advice::with_advice;
use super::cases;
use super::console::Console;
use super::inputs::{self, FindingArgs, NETWORK_HELP};
use super::sample::{parse_count, with_cause};
use crate::analysis::beliefs::{described, estimates, given, left_out, posteriors, posteriors_json, remedy};
use crate::analysis::covariance::covariance;
use crate::analysis::joint::{self, joint};
use crate::analysis::numbers::{Moments, area, area_in_words, area_of_states};
use crate::analysis::wording::Object;
use crate::analysis::{Answer, Inputs};
use crate::infer::sampling::{
    Estimate, MomentsEstimate, Sampler, SamplingError, SamplingMethod, SamplingTarget, StateEstimate,
};
use crate::model::NodeId;
use crate::text::number::{Between, counted};
use crate::usage::usage;

const DEFAULT_SAMPLES: u64 = 100_000;
const ESTIMATE: Option<&str> = Some("Estimate it with `--method weighting`");

#[derive(clap::Args)]
pub struct QueryArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
    /// The nodes to ask about; by default, all of them
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Give the posterior over the nodes together
    #[arg(long, conflicts_with = "cases")]
    joint: bool,
    /// Give the probability that the node lies in this range; either end may be inf or -inf
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, conflicts_with_all = ["joint", "cases"])]
    between: Option<Between>,
    /// Answer once for each row of a table with a column for each observed node; - is standard input
    #[arg(long, value_name = "FILE.csv")]
    cases: Option<PathBuf>,
    /// With --cases, leave a column unread, even if its name is a node's or nearly so
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    ignore: Vec<String>,
    /// Estimate by sampling, with standard errors, in place of the exact answer
    #[arg(long, conflicts_with_all = ["joint", "cases"], value_parser = method_parser())]
    method: Option<SamplingMethod>,
    /// How many samples to draw [default: 100000]
    #[arg(long, requires = "method", value_name = "N", value_parser = parse_count)]
    samples: Option<u64>,
    #[command(flatten)]
    findings: FindingArgs,
}

fn method_parser() -> impl TypedValueParser<Value = SamplingMethod> {
    let named = |name: String| {
        SamplingMethod::ALL.into_iter().find(|method| method.name() == name).ok_or("unknown method")
    };
    PossibleValuesParser::new(SamplingMethod::ALL.map(SamplingMethod::name)).try_map(named)
}

pub fn run(args: QueryArgs, console: &Console) -> anyhow::Result<()> {
    let inputs = inputs::read(&args.network, &args.nodes, &args.findings, console)?;
    if let Some(file) = &args.cases {
        return cases::run(&inputs, file, args.ignore, console);
    } else if args.joint {
        return print_joint(inputs, console);
    } else if let Some(method) = args.method {
        return print_estimate(
            method,
            args.samples.unwrap_or(DEFAULT_SAMPLES),
            args.between,
            inputs,
            console,
        );
    } else if let Some(range) = args.between {
        return print_area(range, &inputs, console);
    }
    let nodes = inputs.nodes_or_all();
    // The samplers take no question about a utility.
    let estimate =
        ESTIMATE.filter(|_| inputs.nodes.iter().all(|&node| inputs.network.node(node).payoffs().is_none()));
    let beliefs = console.solve_or(estimate, &inputs, |engine| {
        engine.exact.beliefs_that_fit(engine.findings, &nodes, engine.progress)
    })?;
    if let Some(refusal) = &beliefs.refusal {
        let count = counted(left_out(&inputs.network, &nodes, &beliefs).len(), "node");
        let naming = "Name those that you need, estimate them with `--method weighting`";
        let way_round = if inputs.nodes.is_empty() { Some(naming) } else { estimate };
        console.warn(format!(
            "left out {count}; for all at once, {}",
            with_advice((**refusal).clone(), way_round)
        ));
    }
    if console.json {
        return console.print_json(&posteriors_json(&inputs.network, &nodes, &beliefs));
    }
    console.print(&posteriors(&console.wording(&inputs, usize::MAX), &nodes, &beliefs))
}

fn node_of_range(inputs: &Inputs) -> anyhow::Result<NodeId> {
    let node = inputs.query.filter(|_| inputs.nodes.len() <= 1);
    node.ok_or_else(|| usage("--between is about one node, as in: query bottling Water --between 495,inf"))
}

fn print_area(range: Between, inputs: &Inputs, console: &Console) -> anyhow::Result<()> {
    let node = node_of_range(inputs)?;
    let beliefs = console.solve_or(ESTIMATE, inputs, |engine| engine.beliefs(&[node]))?;
    let area = area(&inputs.network, &beliefs, node, range).map_err(usage)?;
    if console.json {
        let mut answer = serde_json::to_value(posteriors_json(&inputs.network, &[node], &beliefs))?;
        answer["probability"] = area.probability.into();
        return console.print_json(&answer);
    }
    let wording = &console.wording(inputs, usize::MAX);
    console.print(posteriors(wording, &[node], &beliefs).gap().say(area_in_words(wording, node, range, area)))
}

fn print_joint(mut inputs: Inputs, console: &Console) -> anyhow::Result<()> {
    let named = inputs.nodes.clone();
    console.follow_plan(&mut inputs, &named)?;
    let (inputs, nodes) = (&inputs, inputs.nodes_or_chance());
    let mut report = given(described(&inputs.network, &inputs.findings));
    let fewer = (nodes.len() > 1).then_some("Ask about fewer nodes");
    if joint::are_gaussian(&inputs.network, &nodes).map_err(usage)? {
        let found = console.solve_or(fewer, inputs, |engine| covariance(engine, &nodes))?;
        if console.json {
            return console.print_json(&found.json(&inputs.network));
        }
        return console.print(report.section(found.report(&console.wording(inputs, usize::MAX))));
    }
    let joint = console.solve_or(fewer, inputs, |engine| joint(engine, &nodes))?;
    if console.json {
        return console.print_json(&joint.streamed_json(&inputs.network.combinations(&nodes)));
    }
    let table = joint.report(&console.wording(inputs, joint.rows_to_print()));
    console.print(report.section(table))
}

fn print_estimate(
    method: SamplingMethod,
    samples: u64,
    between: Option<Between>,
    mut inputs: Inputs,
    console: &Console,
) -> anyhow::Result<()> {
    if samples == 0 {
        return Err(usage("--samples must be at least 1"));
    }
    if let Some(range) = between {
        let node = node_of_range(&inputs)?;
        if inputs.network.node(node).normals().is_none() {
            let even = vec![1.0; inputs.network.node(node).states.len()];
            area_of_states(&inputs.network, node, &even, range).map_err(usage)?;
        }
        inputs.nodes = vec![node];
    }
    let named = inputs.nodes.clone();
    console.engine(&inputs).check_no_utility(&named)?;
    console.follow_plan(&mut inputs, &named)?;
    let (inputs, mut nodes, seed) = (&inputs, inputs.nodes_or_chance(), console.seed());
    nodes.sort_unstable();
    let target =
        SamplingTarget { network: &inputs.network, findings: &inputs.findings, nodes: &nodes, between };
    let estimate = console.with_progress("Sampling", |progress| {
        let mut sampler = Sampler::new(method, target, seed, console.config.memory_limit(), progress)?;
        progress.begin(samples);
        sampler.draw(samples, progress)?;
        sampler.estimate()
    });
    let estimate = estimate.map_err(|error| match remedy(method, &error) {
        Some(remedy) if !matches!(error, SamplingError::NoneAgreed { .. }) => {
            anyhow::anyhow!("no estimate: {error}. {remedy}")
        }
        _ => with_cause(error, inputs, console),
    })?;
    if console.json {
        return console.print_json(&estimate_json(method, seed, target, &estimate));
    }
    console.print(&estimates(&console.wording(inputs, usize::MAX), target, method, &estimate))
}

fn estimate_json<'a>(
    method: SamplingMethod,
    seed: u64,
    target: SamplingTarget<'a>,
    estimate: &'a Estimate,
) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct EstimateJson<M, N> {
        estimate: bool,
        method: &'static str,
        seed: u64,
        samples: u64,
        effective_samples: f64,
        wasted: f64,
        log_evidence: Option<f64>,
        log_evidence_error: Option<f64>,
        marginals: M,
        standard_errors: M,
        #[serde(skip_serializing_if = "Option::is_none")]
        moments: Option<N>,
        #[serde(skip_serializing_if = "Option::is_none")]
        moment_errors: Option<N>,
        #[serde(skip_serializing_if = "Option::is_none")]
        probability: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        probability_error: Option<f64>,
    }
    let by_node = move |part: fn(&StateEstimate) -> f64| {
        Object(target.nodes.iter().filter_map(move |&id: &NodeId| {
            let node = target.network.node(id);
            Some((&node.name, Object(node.states.iter().zip(estimate.of(id)?.iter().map(part)))))
        }))
    };
    let moments = move |part: fn(&MomentsEstimate) -> Moments| {
        let named =
            estimate.moments.iter().map(move |(&id, found)| (&target.network.node(id).name, part(found)));
        (!estimate.moments.is_empty()).then_some(Object(named))
    };
    EstimateJson {
        estimate: true,
        method: method.name(),
        seed,
        samples: estimate.samples,
        effective_samples: estimate.effective,
        wasted: estimate.wasted(),
        log_evidence: estimate.log_evidence,
        log_evidence_error: estimate.evidence_error,
        marginals: by_node(|state| state.p),
        standard_errors: by_node(|state| state.standard_error),
        moments: moments(|found| Moments { mean: found.mean, variance: found.variance }),
        moment_errors: moments(|found| Moments { mean: found.mean_error, variance: found.variance_error }),
        probability: estimate.inside.map(|found| found.p),
        probability_error: estimate.inside.map(|found| found.standard_error),
    }
}
