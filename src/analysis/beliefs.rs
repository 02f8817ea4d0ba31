//! A network's size, its findings and its posteriors in words. Every estimate is labelled as one, and shown
//! with its standard error.

use itertools::Itertools;
use serde::Serialize;

use super::numbers::{Moments, moments_table, with_deviation};
use super::wording::{Object, Wording, by_state};
use crate::infer::Beliefs;
use crate::infer::sampling::{Estimate, SamplingError, SamplingMethod, SamplingTarget, StateEstimate};
use crate::model::{Discrete, Findings, Network, NodeId};
use crate::report::{Report, Table};
use crate::text::number::{counted, from_log, grouped, percent, probability, told_apart};
use crate::text::{Rich, Role, cells, names};

const BAR_CELLS: usize = 20;
const UNREMARKABLE: [&str; 18] = [
    "absent",
    "none",
    "normal",
    "false",
    "healthy",
    "negative",
    "neg",
    "ok",
    "okay",
    "off",
    "nil",
    "never",
    "nothing",
    "nominal",
    "intact",
    "working",
    "unaffected",
    "benign",
];

/// The opening of a printed result, unless there are no `conditions`.
pub fn given(conditions: impl IntoIterator<Item = String>) -> Report {
    let (mut report, conditions) = (Report::default(), names::listed(conditions));
    if !conditions.is_empty() {
        report.say(Rich::from("Given ").and(conditions, Role::Evidence));
    }
    report
}

pub const UNDER_PLAN: &str = "that the best plan is followed";

/// Each finding as it is typed, such as `Alarm=true`, and then the plan if it is taken for granted.
pub fn described(network: &Network, findings: &Findings) -> impl Iterator<Item = String> {
    let plan = network.follows_plan(findings).then(|| UNDER_PLAN.into());
    findings.iter().map(|(node, finding)| finding.describe(network.node(node))).chain(plan)
}

/// The state to speak of when there is room for only one: a watched one; else "true" or its like; else one
/// other than "absent" or its like; else the likeliest.
pub fn headline_state(variable: &impl Discrete, posterior: &[f64]) -> usize {
    let states = variable.states();
    let remarkable = || {
        let others = states.iter().positions(|state| !is_unremarkable(state));
        states.iter().any(|state| is_unremarkable(state)).then(|| steadiest(others, posterior))?
    };
    steadiest(variable.diagnosis().watched.iter().copied(), posterior)
        .or_else(|| names::affirmative(states))
        .or_else(remarkable)
        .unwrap_or_else(|| likeliest_state(posterior))
}

/// The first of `states`. So that it stays as evidence comes, it gives way only to one likelier than not.
fn steadiest(mut states: impl Iterator<Item = usize>, posterior: &[f64]) -> Option<usize> {
    let first = states.next()?;
    states.find(|&state| posterior.get(state).is_some_and(|&p| p > 0.5)).or(Some(first))
}

/// Of tied states, the first.
pub fn likeliest_state(posterior: &[f64]) -> usize {
    posterior.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
}

/// Whether a state says that nothing is the matter, as `absent`, `Normal` and `no_fault` do.
fn is_unremarkable(state: &str) -> bool {
    let state = state.trim();
    let first = state.split([' ', '_', '-']).next().unwrap_or_default();
    let is_among = |words: &[&str], text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    is_among(&UNREMARKABLE, state) || is_among(&["no", "not"], first)
}

/// The chance of being in any of `states`. As a share of the whole, it is 1 when the others are impossible.
pub fn chance(belief: &[f64], states: &[usize]) -> f64 {
    match states {
        &[state] => belief[state],
        _ => states.iter().map(|&state| belief[state]).sum::<f64>() / belief.iter().sum::<f64>(),
    }
}

/// What the graph saves over one table of everything: `10 numbers in place of 31`.
pub fn economy(network: &Network) -> String {
    let numbers = counted(network.parameter_count(), "number");
    // No one table holds a chance that hangs on a choice.
    if network
        .decisions()
        .flat_map(|node| network.children(node))
        .any(|&child| network.node(child).is_chance())
    {
        return numbers;
    }
    // Each combination of states takes a probability, and a mean and a covariance for the Gaussian nodes.
    let gaussian = network.nodes().iter().filter(|node| node.normals().is_some()).count();
    let states = || network.chance_nodes().map(|node| network.node(node).states.len().max(1));
    let sizes = || states().chain([1 + gaussian * (gaussian + 3) / 2]);
    let whole = match sizes().try_fold(1u32, |product, size| product.checked_mul(size.try_into().ok()?)) {
        Some(worlds) => grouped(u64::from(worlds) - 1),
        None => from_log(sizes().map(|size| (size as f64).ln()).sum(), 2),
    };
    format!("{numbers} in place of {whole}")
}

pub fn evidence_in_words<N: Copy + Ord>(findings: &Findings<N>, log_evidence: f64, digits: usize) -> String {
    if findings.has_reading() {
        return format!("Density of the evidence = {}", from_log(log_evidence, digits));
    }
    let near_one = (-1.0..0.0).contains(&log_evidence);
    let shown =
        if near_one { probability(log_evidence.exp(), digits) } else { from_log(log_evidence, digits) };
    format!("P(evidence) = {shown}")
}

/// Adds a row for each state of `node`: its name, a bar, and the figures that come with its probability.
fn add_states(
    table: &mut Table,
    wording: &Wording,
    node: NodeId,
    states: impl Iterator<Item = (f64, Vec<String>)>,
) {
    let role = if wording.findings.get(node).is_some() { Role::Evidence } else { Role::Blue };
    let node = wording.network.node(node);
    for (at, (state, (p, figures))) in node.states.iter().zip(states).enumerate() {
        let name = Rich::new(if at == 0 || wording.in_document { &node.name } else { "" }, Role::Strong);
        let bar = Rich::new(cells::bar(p, BAR_CELLS).trim_end(), role);
        table.labelled_row([name, state.as_str().into(), bar], figures.into_iter().map(Rich::from));
    }
}

/// A table for [`add_states`], with these headings over its figures.
fn table_of_states(wording: &Wording, figures: &[&str]) -> Table {
    Table::labelled(
        ["node", "state"].into_iter().chain((!wording.in_document).then_some("")),
        figures.iter().copied(),
    )
}

/// A bar and a probability for each state of each of `nodes`, and then the moments of those that have them.
pub fn posteriors(wording: &Wording, nodes: &[NodeId], beliefs: &Beliefs) -> Report {
    let mut report = given(described(wording.network, wording.findings));
    if !wording.findings.is_empty() {
        report.say(evidence_in_words(wording.findings, beliefs.log_evidence, wording.digits)).gap();
    }
    // The percentage goes with the bar.
    let first = usize::from(wording.in_document);
    let mut table = table_of_states(wording, &["", "probability"][first..]);
    for (node, posterior) in nodes.iter().filter_map(|&node| Some((node, beliefs.of(node)?))) {
        let written = told_apart(posterior, wording.digits, probability);
        let states = posterior.iter().map(|&p| (p, [wording.percent(p), written(p)][first..].to_vec()));
        add_states(&mut table, wording, node, states);
    }
    let states = nodes.iter().any(|&node| beliefs.of(node).is_some()).then_some(table);
    for (at, table) in states.into_iter().chain(moments_table(wording, nodes, beliefs)).enumerate() {
        if at > 0 {
            report.gap();
        }
        report.table(table);
    }
    for (node, value) in expected_values(wording.network, nodes, beliefs) {
        report.say(format!("{} is {} on average.", wording.name(node), wording.amount(value)));
    }
    if beliefs.refusal.is_some() {
        let names = names::listed(left_out(wording.network, nodes, beliefs));
        report.gap().say(Rich::new(format!("Too large to answer with the rest: {names}."), Role::Warning));
    }
    report
}

/// The names of those of `nodes` that did not fit in memory.
pub fn left_out<'a>(network: &'a Network, nodes: &[NodeId], beliefs: &Beliefs) -> Vec<&'a String> {
    let nodes = nodes.iter().filter(|&&node| beliefs.refusal.is_some() && !beliefs.has(node));
    nodes.map(|&node| &network.node(node).name).collect()
}

/// Those of the utilities among `nodes`.
fn expected_values(
    network: &Network,
    nodes: &[NodeId],
    beliefs: &Beliefs,
) -> impl Iterator<Item = (NodeId, f64)> + Clone {
    nodes.iter().filter_map(|&node| Some((node, expected_value(network, beliefs, node)?)))
}

/// `None` unless `node` is a utility.
pub fn expected_value(network: &Network, beliefs: &Beliefs, node: NodeId) -> Option<f64> {
    network.node(node).payoffs().and(beliefs.utilities(node))?[0]
}

/// The posteriors of `nodes` as JSON.
pub fn posteriors_json<'a>(
    network: &'a Network,
    nodes: &'a [NodeId],
    beliefs: &'a Beliefs,
) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct PosteriorsJson<'a, M, N, U> {
        log_evidence: f64,
        marginals: M,
        #[serde(skip_serializing_if = "Option::is_none")]
        moments: Option<N>,
        #[serde(skip_serializing_if = "Option::is_none")]
        expected_values: Option<U>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        too_large: Vec<&'a String>,
    }
    let marginals = nodes.iter().filter_map(move |&node| {
        Some((&network.node(node).name, by_state(network, node, beliefs.of(node)?)))
    });
    let moments = nodes
        .iter()
        .filter_map(move |&node| Some((&network.node(node).name, Moments::of(network, beliefs, node)?)));
    let moments = moments.clone().next().map(|_| Object(moments));
    let values =
        expected_values(network, nodes, beliefs).map(move |(node, value)| (&network.node(node).name, value));
    let expected_values = values.clone().next().map(|_| Object(values));
    PosteriorsJson {
        log_evidence: beliefs.log_evidence,
        marginals: Object(marginals),
        moments,
        expected_values,
        too_large: left_out(network, nodes, beliefs),
    }
}

fn title(method: SamplingMethod) -> &'static str {
    match method {
        SamplingMethod::Rejection => "rejection sampling",
        SamplingMethod::Weighting => "likelihood weighting",
        SamplingMethod::Gibbs => "Gibbs sampling",
    }
}

/// Its name at the start of a line.
pub fn heading(method: SamplingMethod) -> &'static str {
    match method {
        SamplingMethod::Rejection => "Rejection sampling",
        SamplingMethod::Weighting => "Likelihood weighting",
        SamplingMethod::Gibbs => "Gibbs sampling",
    }
}

/// How a method works, in a sentence.
pub fn idea(method: SamplingMethod) -> &'static str {
    match method {
        SamplingMethod::Rejection => "Rejection throws away the samples that contradict the evidence.",
        SamplingMethod::Weighting => "Weighting counts a sample more, the better it explains the evidence.",
        SamplingMethod::Gibbs => "Gibbs makes each sample by redrawing the last one, part by part.",
    }
}

/// An estimate and its standard error as percentages, both to the second digit of the error.
pub fn with_error(StateEstimate { p, standard_error }: StateEstimate) -> [String; 2] {
    if standard_error == 0.0 {
        return [percent(p, 2), String::new()];
    }
    let decimals = decimals_for(standard_error);
    [format!("{:.decimals$}%", p * 100.0), format!("±{:.decimals$}", standard_error * 100.0)]
}

/// An estimate with a range that nearly always holds the truth: three standard errors each way.
pub fn with_range(StateEstimate { p, standard_error }: StateEstimate) -> String {
    if standard_error == 0.0 {
        return percent(p, 2);
    }
    let decimals = decimals_for(3.0 * standard_error);
    let [p, low, high] = [0.0, -3.0, 3.0]
        .map(|errors: f64| format!("{:.decimals$}%", (p + errors * standard_error).clamp(0.0, 1.0) * 100.0));
    format!("about {p}, and almost surely between {low} and {high}")
}

/// The decimals that show two digits of `error` as a percentage.
fn decimals_for(error: f64) -> usize {
    (1.0 - (error * 100.0).log10().floor()).clamp(0.0, 10.0) as usize
}

/// The effective sample size, and what wasted the rest.
pub fn efficiency(method: SamplingMethod, estimate: &Estimate) -> String {
    let (wasted, effective) = (percent(estimate.wasted(), 3), estimate.effective.round() as usize);
    let blocks = match estimate.largest_block {
        1 => String::new(),
        nodes => format!(" Blocks hold up to {}.", counted(nodes, "node")),
    };
    match method {
        SamplingMethod::Rejection => {
            format!("Wasted: {wasted}, by disagreeing with the evidence; {} kept.", grouped(effective as u64))
        }
        SamplingMethod::Weighting => {
            format!("Wasted: {wasted}, by uneven weights; worth {}.", counted(effective, "even one"))
        }
        SamplingMethod::Gibbs if estimate.wasted() == 0.0 => {
            format!("None wasted: each is as good as a fresh one.{blocks}")
        }
        SamplingMethod::Gibbs => {
            let worth = counted(effective, "fresh one");
            format!("Wasted: {wasted}, by resembling the last; worth {worth}.{blocks}")
        }
    }
}

/// What could give an estimate where `method` gave none.
pub fn remedy(method: SamplingMethod, error: &SamplingError) -> Option<&'static str> {
    match error {
        SamplingError::Impossible
        | SamplingError::NoExactDraw
        | SamplingError::Exact(_)
        | SamplingError::ZeroRow(_)
        | SamplingError::Cancelled(_) => None,
        SamplingError::Reading => Some("Use likelihood weighting"),
        SamplingError::BlockTooLarge { .. } | SamplingError::Unmixed => {
            Some("Use likelihood weighting, or the exact answer with more memory")
        }
        _ if method == SamplingMethod::Gibbs => Some("Draw more samples"),
        _ => Some("Draw more samples, or use Gibbs sampling"),
    }
}

/// A bar, an estimate and its error for each state of each node that was asked about, and then the moments.
pub fn estimates(
    wording: &Wording,
    SamplingTarget { nodes, between, .. }: SamplingTarget,
    method: SamplingMethod,
    estimate: &Estimate,
) -> Report {
    let (mut report, samples) = (Report::default(), counted(estimate.samples as usize, "sample"));
    report.heading(format!("Estimated by {} from {samples}", title(method)));
    report.aside(efficiency(method, estimate)).append(given(described(wording.network, wording.findings)));
    if let Some((log, error)) = estimate.log_evidence.zip(estimate.evidence_error)
        && !wording.findings.is_empty()
    {
        let (evidence, error) = (from_log(log, 3), percent(error, 2));
        let name = if wording.findings.has_reading() { "Density of the evidence" } else { "P(evidence)" };
        report.say(format!("{name} ≈ {evidence}, with a standard error of {error} of that"));
    }
    let mut table = table_of_states(wording, &["estimate", "standard error"]);
    let written = |&found: &StateEstimate| {
        let [p, error] = with_error(found);
        (found.p, vec![p, if error.is_empty() { "given".into() } else { error + "%" }])
    };
    for (node, states) in nodes.iter().filter_map(|&node| Some((node, estimate.of(node)?))) {
        add_states(&mut table, wording, node, states.iter().map(written));
    }
    if nodes.iter().any(|&node| estimate.of(node).is_some()) {
        report.gap().table(table);
    }
    if !estimate.moments.is_empty() {
        report.gap().table(estimated_moments(wording, estimate));
    }
    if let Some((range, found)) = between.zip(estimate.inside) {
        let (chance, [p, error]) = (wording.chance(range.event(&wording.name(nodes[0]))), with_error(found));
        let error = if error.is_empty() { error } else { format!(" {error}% (standard error)") };
        report.gap().say(Rich::from(chance + " ≈ ").and(p, Role::Query).and(error, Role::Plain));
    }
    report
}

fn estimated_moments(wording: &Wording, estimate: &Estimate) -> Table {
    let mut table = Table::labelled(["node"], ["mean ± standard error", "sd ± standard error"]);
    for (&node, found) in &estimate.moments {
        let (node, deviation) = (wording.network.node(node), found.variance.sqrt());
        let error = (found.variance + found.variance_error).sqrt() - deviation;
        let [mean, deviation] = [(found.mean, found.mean_error), (deviation, error)].map(|figure| {
            let digits = if figure.1 > 0.0 { 3 } else { 12 };
            [&with_deviation(figure, digits)].into_iter().chain(&node.scale.unit).join(" ")
        });
        table.row([Rich::new(&node.name, Role::Strong), mean.into(), deviation.into()]);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Variable;

    #[test]
    fn the_headline_is_not_the_state_in_which_nothing_is_the_matter() {
        let headline = |states: &str, posterior: &[f64]| {
            let states = states.split(',').map(String::from).collect_vec();
            states[headline_state(&Variable::new("Node", &states), posterior)].clone()
        };
        for normal in ["absent", "None", "NORMAL", "healthy", "negative", "no_fault", "Not present", "OK"] {
            assert_eq!(headline(&format!("{normal},ill"), &[0.9, 0.1]), "ill");
        }
        assert_eq!(headline("severe,mild,absent", &[0.1, 0.3, 0.6]), "severe");
        assert_eq!(headline("severe,mild,absent", &[0.3, 0.1, 0.6]), "severe");
        assert_eq!(headline("LOW,NORMAL,HIGH", &[0.1, 0.1, 0.8]), "HIGH");
        assert_eq!(headline("north,south", &[0.9, 0.1]), "north");
        assert_eq!(headline("none,normal", &[0.1, 0.9]), "normal");
        assert_eq!(headline("absent,mild", &[]), "mild");

        let mut battery = Variable::new("Charged", &["true".to_owned(), "false".to_owned()]);
        battery.diagnosis.watched = vec![1];
        assert_eq!(headline_state(&battery, &[0.9, 0.1]), 1);
    }

    #[test]
    fn an_estimate_shows_no_more_digits_than_its_error_supports() {
        let shown = |p, standard_error| with_error(StateEstimate { p, standard_error }).join(" ");
        assert_eq!(shown(0.284_171, 0.013_4), "28.4% ±1.3");
        assert_eq!(shown(0.005_129_8, 0.000_071), "0.5130% ±0.0071");
        assert_eq!(shown(1.0, 0.0), "100% ");
        let range = with_range(StateEstimate { p: 0.05, standard_error: 0.02 });
        assert_eq!(range, "about 5.0%, and almost surely between 0.0% and 11.0%");
    }
}
