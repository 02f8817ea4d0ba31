//! `steps`: the working of an answer, as text, JSON or a worked solution.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::console::Console;
use super::inputs::{self, FindingArgs, NETWORK_HELP, find};
use super::sample::parse_count;
use crate::analysis::Inputs;
use crate::analysis::wording::{Array, names};
use crate::analysis::working::{
    Notation, SAMPLERS, Statement, TECHNIQUES, Technique, TooLong, USUAL_CELLS, USUAL_TERMS, is_sum,
    techniques_for,
};
use crate::infer::trace::{
    Cells, Cost, Draws, EliminationError, EliminationPlan, FactorCell, Formula, InitialFactor, Operation,
    Scaled, Term, Totals,
};
use crate::model::{Model, Network, NodeId};
use crate::usage::usage;

const ENUMERATION: &str = "enumeration";
const ELIMINATION: &str = "elimination";
const GIBBS: &str = "gibbs";

#[derive(clap::Args)]
pub struct StepsArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
    /// The node to ask about; without one, the working is that of P(findings)
    node: Option<String>,
    /// How to work it out [default: enumeration, elimination with --order, gibbs with --start, or else the first that suits]
    #[arg(long, value_parser = PossibleValuesParser::new(methods()))]
    method: Option<String>,
    /// Eliminate these nodes first, in this order
    #[arg(long, value_name = "A,B")]
    order: Vec<String>,
    /// For a sampler: take these random numbers in turn, in place of those of --seed
    #[arg(long, value_name = "U1,U2", allow_hyphen_values = true)]
    random: Vec<String>,
    /// For a sampler: draw N samples [default: 10, or as many as --random gives]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    samples: Option<u64>,
    /// For gibbs: the states to start from; a node that is left out starts in its likeliest
    #[arg(long, value_name = "NODE=STATE,...")]
    start: Vec<String>,
    /// List at most N terms [default: 1000], or N cells of each factor [default: 100]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    findings: FindingArgs,
}

impl StepsArgs {
    fn draws(&self, network: &Network, console: &Console) -> anyhow::Result<Draws> {
        let numbers = Draws::parse_numbers(&self.random.join(","))
            .map_err(|error| usage(format!("--random: {error}")))?;
        if self.samples == Some(0) || (numbers.is_empty() && !self.random.is_empty()) {
            return Err(usage("there would be no sample; --samples and --random each need at least one"));
        }
        let start = Draws::parse_start(&self.start.join(","), network)
            .map_err(|error| usage(format!("--start: {error}")))?;
        Ok(Draws { numbers, seed: console.seed(), samples: self.samples.map(|count| count as usize), start })
    }
}

fn methods() -> Vec<&'static str> {
    [ENUMERATION, ELIMINATION].into_iter().chain(TECHNIQUES.iter().map(|technique| technique.name)).collect()
}

pub fn run(args: StepsArgs, console: &Console) -> anyhow::Result<()> {
    let method = args.method.as_deref().or((!args.order.is_empty()).then_some(ELIMINATION));
    let method = method.or((!args.start.is_empty()).then_some(GIBBS));
    if method != Some(ELIMINATION) && !args.order.is_empty() {
        return Err(usage("--order is for --method elimination; enumeration takes the nodes in file order"));
    }
    if method != Some(GIBBS) && !args.start.is_empty() {
        return Err(usage("--start is for --method gibbs; the other samplers start each sample afresh"));
    }
    let is_sampling = SAMPLERS.iter().any(|sampler| Some(sampler.name) == method);
    if !is_sampling && (!args.random.is_empty() || args.samples.is_some()) {
        return Err(usage("--random and --samples are for --method rejection, weighting or gibbs"));
    }
    let compile = if method == Some(ELIMINATION) { Model::compile_structure } else { Model::compile };
    let mut inputs = inputs::read_reaching(
        &args.network,
        args.node.as_slice(),
        &args.order,
        &args.findings,
        compile,
        console,
    )?;
    if let Some(technique) = technique(method, &inputs)? {
        let draws = args.draws(&inputs.network, console)?;
        let derivation = console.solve(&inputs, |engine| (technique.derive)(engine, inputs.query, &draws))?;
        if console.json {
            return console.print_json(&derivation.json(&inputs.network));
        }
        let wording = console.wording(&inputs, args.limit.unwrap_or(USUAL_TERMS));
        let statement = Statement::new(wording, Some(technique), inputs.query);
        return console.print_spaced(derivation.solution(&wording).opened_by(statement.report()));
    }
    let first = ordered(&inputs.network, &args.order)?;
    let query = inputs.query;
    console.follow_plan(&mut inputs, query.as_slice())?;
    inputs.network.check_tables(&inputs.findings, &[&first[..], query.as_slice()].concat())?;
    let formula =
        Arc::new(Formula::new(inputs.network.clone(), inputs.findings.clone(), inputs.query, &first));
    let notation = Notation::new(formula.clone(), console.theme.digits);
    let solution = if method == Some(ELIMINATION) {
        let (plan, cells) = eliminate(&inputs, formula, &first, console)?;
        let limit = args.limit.unwrap_or(USUAL_CELLS);
        if console.json {
            return console.print_json(&elimination(&plan, cells.as_ref(), limit));
        }
        cells.map_or_else(
            || Ok(notation.outline_solution(&plan)),
            |cells| notation.elimination_solution(&cells, limit),
        )
    } else {
        let totals = console.solve(&inputs, |engine| formula.totals(engine.exact, engine.progress))?;
        let limit = args.limit.unwrap_or(USUAL_TERMS);
        if console.json {
            return console.print_json(&enumeration(&formula, &totals, limit));
        }
        notation.enumeration_solution(&totals, limit)
    };
    let statement = Statement::of_sum(notation.formula(), args.limit.unwrap_or(USUAL_CELLS));
    let advised = |error: TooLong| anyhow::anyhow!("{error}. Lower --limit, or use --json");
    console.print_spaced(solution.map_err(advised)?.opened_by(statement.report()))
}

/// `None` for enumeration or elimination, which is the default for a sum about a chance node.
fn technique(method: Option<&str>, inputs: &Inputs) -> anyhow::Result<Option<&'static Technique>> {
    let Inputs { network, findings, query, .. } = inputs;
    let (mut suited, is_sum) = (techniques_for(network, findings, *query), is_sum(network, findings, *query));
    suited.retain(|technique| !technique.is_sampler() || method == Some(GIBBS));
    let objection = match TECHNIQUES.iter().find(|technique| Some(technique.name) == method) {
        Some(named) => match (named.objection)(network, findings, *query) {
            None => return Ok(Some(named)),
            Some(objection) => objection,
        },
        None if is_sum && (method.is_some() || query.is_none_or(|node| network.node(node).has_table())) => {
            return Ok(None);
        }
        None if method.is_none() && !suited.is_empty() => return Ok(Some(suited[0])),
        None => "it is not a sum over states",
    };
    let others = suited.iter().map(|technique| technique.name).chain(is_sum.then_some(ENUMERATION));
    let advice = others
        .map(|name| format!("--method {name}"))
        .chain(["`query` for the answer alone".into()])
        .join(", or ");
    anyhow::bail!("{} does not suit this question: {objection}. Use {advice}", method.unwrap_or(ENUMERATION))
}

/// The nodes of `--order`. A name that holds a comma can be given as a whole argument.
fn ordered(network: &Network, lists: &[String]) -> anyhow::Result<Vec<NodeId>> {
    let names = lists.iter().flat_map(|list| match network.get(list) {
        Some(_) => vec![list.as_str()],
        None => list.split(',').filter(|name| !name.trim().is_empty()).collect(),
    });
    names.map(|name| find(network, name)).try_collect()
}

/// A network that lacks tables has a plan, and no cells.
fn eliminate(
    inputs: &Inputs,
    formula: Arc<Formula>,
    first: &[NodeId],
    console: &Console,
) -> anyhow::Result<(Arc<EliminationPlan>, Option<Cells>)> {
    let memory_limit = console.config.memory_limit();
    let cells = console.with_progress("Eliminating", |progress| {
        let plan = Arc::new(EliminationPlan::new(formula, first, progress)?);
        let cells = inputs.network.has_numbers().then(|| Cells::new(plan.clone(), memory_limit, progress));
        Ok((plan, cells.transpose()?))
    });
    cells.or_else(|error| match error {
        EliminationError::NotHidden { .. } => Err(usage(error)),
        EliminationError::ZeroRow(_) => Err(error.into()),
        EliminationError::Impossible => {
            // The engine's own refusal names the findings that conflict.
            console.solve(inputs, |engine| engine.beliefs(&[]))?;
            Err(error.into())
        }
        _ => anyhow::bail!("{error}. Try another --order, or `query` for the answer alone"),
    })
}

pub fn enumeration<'a>(formula: &'a Formula, totals: &Totals, limit: usize) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Enumeration<T> {
        #[serde(flatten)]
        answer: Value,
        term_count: Value,
        log_term_count: Option<f64>,
        truncated: bool,
        terms: T,
    }
    let term = |term: Term| {
        let (values, logs) = by_column(formula, &formula.product(&term));
        let hidden = formula.hidden().iter().map(|&node| (node, term.state(node)));
        json!({"hidden": by_node(formula, hidden), "values": values, "log_values": logs})
    };
    let terms = formula.term_count();
    Enumeration {
        answer: answer(formula, totals),
        term_count: count(terms),
        log_term_count: terms.ln(),
        truncated: terms > limit.into(),
        terms: Array(formula.terms().take(limit).map(term)),
    }
}

fn elimination(plan: &EliminationPlan, cells: Option<&Cells>, limit: usize) -> impl Serialize {
    #[derive(Serialize)]
    struct Elimination<'a, F> {
        order: Vec<&'a String>,
        #[serde(flatten)]
        answer: Value,
        cost: Value,
        enumeration_cost: Value,
        factors: F,
    }
    let formula = plan.formula();
    let left_out = || json!({"left_out": names(formula.network(), formula.left_out())});
    Elimination {
        order: names(formula.network(), plan.order()),
        answer: cells.map_or_else(left_out, |cells| answer(formula, &cells.totals())),
        cost: cost(plan.cost()),
        enumeration_cost: cost(formula.enumeration_cost()),
        factors: Array((0..plan.factors().len()).map(move |id| factor(plan, cells, id, limit))),
    }
}

fn factor(plan: &EliminationPlan, cells: Option<&Cells>, id: usize, limit: usize) -> Value {
    let (formula, factor) = (plan.formula(), &plan.factors()[id]);
    let (operation, node) = match factor.operation {
        Operation::Given(InitialFactor::Table(node)) => ("table", Some(node)),
        Operation::Given(InitialFactor::Likelihood(node)) => ("likelihood", Some(node)),
        Operation::Restrict => ("restrict", None),
        Operation::Multiply(node) => ("multiply", node),
        Operation::SumOut(node) => ("sum_out", Some(node)),
        Operation::Normalise => ("normalise", None),
    };
    let cell = |cells: &Cells, row| {
        let cell = FactorCell { factor: id, row };
        let (states, value) = (by_node(formula, cells.states(cell)), cells.value(cell));
        without_nulls(json!({"states": states, "value": number(value), "log_value": value.ln()}))
    };
    without_nulls(json!({
        "id": id,
        "operation": operation,
        "node": node.map(|node| &formula.network().node(node).name),
        "inputs": factor.inputs,
        "scope": names(formula.network(), &factor.scope),
        "size": count(factor.size),
        "truncated": cells.map(|cells| cells.rows(id) > limit),
        "cells": cells.map(|cells| Value::from_iter((0..cells.rows(id).min(limit)).map(|row| cell(cells, row)))),
    }))
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}

fn answer(formula: &Formula, totals: &Totals) -> Value {
    let (sum, log_sum) = by_column(formula, &totals.0);
    let (posterior, log_posterior) = by_column(formula, &totals.posterior());
    json!({
        "log_evidence": totals.evidence().ln(),
        "sum": sum,
        "log_sum": log_sum,
        "posterior": posterior,
        "log_posterior": log_posterior,
        "left_out": names(formula.network(), formula.left_out()),
    })
}

/// `{state: x}` and `{state: ln x}`. With no query, the one column is called `evidence`.
fn by_column(formula: &Formula, weights: &[Scaled]) -> (Value, Value) {
    let name = |column: usize| {
        formula.query().map_or("evidence", |query| &formula.network().node(query).states[column])
    };
    let named = || weights.iter().enumerate().map(|(column, weight)| (name(column), weight));
    let values = named().map(|(name, weight)| (name, number(*weight))).collect();
    (values, named().filter_map(|(name, weight)| Some((name, weight.ln()?))).collect())
}

fn by_node(formula: &Formula, states: impl IntoIterator<Item = (NodeId, usize)>) -> Map<String, Value> {
    let nodes = formula.network().nodes();
    let named = |(node, state): (NodeId, usize)| (nodes[node].name.clone(), json!(nodes[node].states[state]));
    states.into_iter().map(named).collect()
}

/// A number too large for a double is written as text, since many readers would refuse it as a number.
fn number(weight: Scaled) -> Value {
    if weight.to_f64() < f64::MAX { weight.to_f64().into() } else { weight.to_digits(10).into() }
}

fn count(count: Scaled) -> Value {
    count.to_count().map_or_else(|| number(count), Value::from)
}

fn cost(Cost { multiplications, largest }: Cost) -> Value {
    without_nulls(json!({
        "multiplications": count(multiplications),
        "log_multiplications": multiplications.ln(),
        "largest_factor": count(largest),
        "log_largest_factor": largest.ln(),
    }))
}
