//! The network, nodes and findings that most commands take.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::console::Console;
use crate::analysis::Inputs;
use crate::io;
use crate::model::{Evidence, Model, Network, NetworkError, NetworkScenario, NodeId, StepError};
use crate::text::names::quoted;
use crate::text::{ascii, number};
use crate::usage::usage;

pub const NETWORK_HELP: &str =
    "A network file in any supported format, or a bundled example such as burglary";

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Findings")]
pub struct FindingArgs {
    /// An observation, Node=state, or a state ruled out, Node!=state
    #[arg(short, long, value_name = "NODE=STATE")]
    evidence: Vec<String>,
    /// A likelihood for each of the node's states, multiplied in as given
    #[arg(long, value_name = "NODE=W1,W2")]
    soft: Vec<String>,
    /// Set a node by intervention
    #[arg(long = "do", value_name = "NODE=STATE")]
    forced: Vec<String>,
    /// Start from a scenario saved in the network; other findings replace its own on the same node
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// Unroll a network that repeats in time to N steps [default: up to the last step named, as in Rain@3]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_steps)]
    pub steps: Option<usize>,
}

pub fn parse_steps(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|&steps| steps > 0)
        .ok_or("it counts the steps, so it is a whole number from 1 up")
}

impl FindingArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// The findings, with the query of the scenario if one was named.
    pub fn resolve(&self, network: &Network) -> anyhow::Result<NetworkScenario> {
        let given = self.evidence(network)?.resolve(network).map_err(usage)?;
        let mut scenario =
            self.scenario.as_ref().map(|name| saved(network, name)).transpose()?.unwrap_or_default();
        for (node, finding) in given.iter() {
            scenario.findings.set(node, finding.clone());
        }
        Ok(scenario)
    }

    /// `network`, unrolled to `--steps` or else to the last step that the findings, the scenario or `names` reach.
    pub fn unrolled(&self, network: &Arc<Network>, names: &[&str]) -> anyhow::Result<Arc<Network>> {
        if network.time().is_none() {
            return if self.steps.is_some() { Err(never_repeats("--steps")) } else { Ok(network.clone()) };
        }
        let evidence = self.evidence(network)?;
        let named = network.steps_to_reach(evidence.names().chain(names.iter().copied())).map_err(usage)?;
        let scenario =
            self.scenario.as_ref().map(|name| saved(network, name)).transpose()?.unwrap_or_default();
        let needed = scenario.nodes().map(|node| network.node_at(node).step + 1).fold(named, usize::max);
        match self.steps.unwrap_or(needed) {
            steps if steps < needed => Err(usage(format!(
                "step {} is named, but --steps {steps} ends at step {}; give --steps {needed} or leave it out",
                needed - 1,
                steps - 1
            ))),
            steps => Ok(Arc::new(network.unrolled(steps).map_err(usage)?)),
        }
    }

    fn evidence(&self, network: &Network) -> anyhow::Result<Evidence> {
        let mut evidence = Evidence::new();
        let is_own = |name| matches!(network.step_named(name), Some(Ok(_) | Err(StepError::Missing(_))));
        for text in &self.evidence {
            let (name, state) = split(network, text, "-e Node=state")?;
            evidence = match name.strip_suffix('!').filter(|_| !is_own(name)) {
                Some(name) => evidence.rule_out(name, state),
                None => evidence.observe(name, state),
            };
        }
        for text in &self.soft {
            let (name, weights) = split(network, text, "--soft Node=0.8,0.2")?;
            evidence = evidence.likelihood(name, number::parse_list(weights).map_err(usage)?);
        }
        for text in &self.forced {
            let (name, state) = split(network, text, "--do Node=state")?;
            evidence = evidence.intervene(name, state);
        }
        Ok(evidence)
    }
}

/// The error for asking `what` of a network that does not repeat in time.
pub fn never_repeats(what: &str) -> anyhow::Error {
    usage(format!(
        "{what} is for a network that repeats in time, and no node of this one has a parent from the step before, \
         such as `Rain@-1`; ask it with plain `query`"
    ))
}

/// Splits at the first `=` that follows a node, since a title such as `Age >= 65` has one of its own.
fn split<'a>(network: &Network, text: &'a str, form: &str) -> anyhow::Result<(&'a str, &'a str)> {
    let is_node = |name: &str| {
        network.step_named(name).or_else(|| network.step_named(name.strip_suffix('!')?)).is_some()
    };
    let mut splits = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits
        .find(|(name, _)| is_node(name))
        .or_else(|| text.split_once('='))
        .ok_or_else(|| usage(format!("{} has no `=`; write it as {form}", quoted(text))))
}

fn saved(network: &Network, name: &str) -> anyhow::Result<NetworkScenario> {
    network.scenario(name).cloned().map_err(usage)
}

/// The node that an argument gives by its name or its title.
pub fn find(network: &Network, name: &str) -> anyhow::Result<NodeId> {
    network.find(name).map_err(usage)
}

/// Loads a network and passes on its warnings.
pub fn load(reference: &Path, console: &Console) -> anyhow::Result<Arc<Network>> {
    load_with(reference, Model::compile, console)
}

/// [`Model::compile`] or, for a question that needs no numbers, [`Model::compile_structure`].
pub type Compile = fn(Model) -> Result<Network, NetworkError>;

fn load_with(reference: &Path, compile: Compile, console: &Console) -> anyhow::Result<Arc<Network>> {
    let source = io::SourceFile::open_with(reference, console.read_options)?;
    if let Some(note) = source.storage.note() {
        console.encoding_note.get_or_init(|| format!("{} was {note}", source.name));
    }
    let loaded = source.validate_with(source.parse()?, compile)?;
    pass_on(&loaded.warnings, console);
    if console.theme.ascii {
        ascii::keep_apart(loaded.network.to_model().names());
    }
    Ok(Arc::new(loaded.network))
}

/// Shows the first of a file's warnings, and counts the rest.
pub fn pass_on(warnings: &[io::FileError], console: &Console) {
    const MOST_WARNINGS: usize = 20;
    console.warn_each(warnings.iter().take(MOST_WARNINGS));
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_WARNINGS) {
        console.warn(format!("and {}", number::counted(more, "more warning")));
    }
}

/// Loads the network, and finds the nodes and the findings in it.
pub fn read(
    file: &Path,
    nodes: &[String],
    findings: &FindingArgs,
    console: &Console,
) -> anyhow::Result<Inputs> {
    read_reaching(file, nodes, &[], findings, Model::compile, console)
}

/// As [`read`], and a network that repeats also reaches the nodes in `others`, each a name or several between commas.
pub fn read_reaching(
    file: &Path,
    nodes: &[String],
    others: &[String],
    findings: &FindingArgs,
    compile: Compile,
    console: &Console,
) -> anyhow::Result<Inputs> {
    let network = load_with(file, compile, console)?;
    let listed = others.iter().flat_map(|list| match network.step_named(list) {
        Some(Ok(_)) => vec![list.as_str()],
        _ => list.split(',').collect(),
    });
    let network =
        findings.unrolled(&network, &nodes.iter().map(String::as_str).chain(listed).collect_vec())?;
    let nodes: Vec<_> = nodes.iter().map(|name| find(&network, name)).try_collect()?;
    let NetworkScenario { findings, query, .. } = findings.resolve(&network)?;
    let query = nodes.first().copied().or(query);
    let nodes = nodes.into_iter().unique().collect();
    Ok(Inputs { file: file.into(), network, findings, nodes, query })
}
