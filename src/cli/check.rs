//! `check`: whether a network is sound, and how large it is.

use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use serde_json::json;

use super::console::Console;
use super::inputs::{NETWORK_HELP, load};
use crate::analysis::beliefs::economy;
use crate::infer::check_zero_rows;
use crate::model::{Findings, Network, NetworkNode, NodeId};
use crate::report::Report;
use crate::text::names;
use crate::text::number::counted;

/// The most rows of zeros that are named. `--json` lists them all.
const MOST_ROWS: usize = 12;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
}

/// Of the model, in which each table of a network that repeats counts once. The nodes and edges are of chance alone.
struct Size {
    nodes: usize,
    edges: usize,
    earlier_edges: usize,
    parameters: usize,
    decisions: usize,
    utilities: usize,
}

impl Size {
    fn of(network: &Network) -> Self {
        let edges_into = |node: &NetworkNode| {
            node.parents.iter().filter(|&&parent| network.node(parent).is_chance()).count()
        };
        let at_first_step = |&node: &NodeId| network.time().is_none_or(|time| time.origin(node).1 == 0);
        let mut size = Self {
            nodes: network.chance_nodes().filter(at_first_step).count(),
            edges: network.chance_nodes().map(|node| edges_into(network.node(node))).sum(),
            earlier_edges: 0,
            parameters: network.parameter_count(),
            decisions: network.decisions().filter(at_first_step).count(),
            utilities: network.utilities().filter(at_first_step).count(),
        };
        let Some(time) = network.time() else { return size };
        for &node in time.repeating.iter().filter(|&&node| network.node(node).is_chance()) {
            let [first, later] = [0, 1].map(|step| network.node(time.at(node, step)));
            size.edges -= edges_into(first);
            size.earlier_edges += edges_into(later) - edges_into(first);
            if later.parents.len() == first.parents.len() {
                size.parameters -= first.parameter_count();
            }
        }
        size
    }
}

pub fn run(args: CheckArgs, console: &Console) -> anyhow::Result<()> {
    let network = load(&args.network, console)?;
    let (memory_limit, holed) = (console.config.memory_limit(), network.with_zero_rows());
    // With even odds for its options, a row is reached if any plan reaches it.
    let discrete = network.to_discrete();
    let check =
        |progress: &_| check_zero_rows(&discrete, &Findings::default(), holed, memory_limit, progress);
    console.with_progress("Checking", check)?.with_context(|| args.network.display().to_string())?;
    let zero_rows =
        || holed.iter().flat_map(|&node| network.node(node).zero_rows().map(move |row| (node, row)));
    let Size { nodes, edges, earlier_edges, parameters, decisions, utilities } = Size::of(&network);
    let scenarios: Vec<_> = network.scenarios().iter().map(|scenario| &scenario.name).collect();
    if console.json {
        let mut size =
            json!({"nodes": nodes, "edges": edges, "parameters": parameters, "scenarios": scenarios});
        if earlier_edges > 0 {
            size["edges_from_step_before"] = earlier_edges.into();
        }
        if decisions + utilities > 0 {
            (size["decisions"], size["utilities"]) = (decisions.into(), utilities.into());
        }
        if !holed.is_empty() {
            let row = |(node, row)| json!({"node": network.node(node).name, "row": network.rows(node).labels(row).collect_vec()});
            size["zero_rows"] = zero_rows().map(row).collect();
        }
        return console.print_json(&size);
    }
    let mut report = Report::default();
    report.heading(format!("{} is a sound network.", args.network.display()));
    let (nodes, edges) = (counted(nodes, "node"), counted(edges, "edge"));
    report.say(if earlier_edges > 0 {
        let numbers = counted(parameters, "number");
        format!("It repeats in time: {nodes}, {edges} ({earlier_edges} from the step before), {numbers} for any length.")
    } else {
        format!("{nodes}, {edges}, {}.", economy(&network))
    });
    if decisions + utilities > 0 {
        report.say(format!(
            "Besides those, {} and {}.",
            counted(decisions, "decision"),
            counted(utilities, "utility node")
        ));
    }
    if !scenarios.is_empty() {
        report.say(format!("Scenarios: {}", names::listed(scenarios)));
    }
    if !holed.is_empty() {
        let count = counted(zero_rows().count(), "row");
        report.say(count + " of zeros, which only an intervention can reach. Such a question is refused.");
        for (node, row) in zero_rows().take(MOST_ROWS) {
            report.aside(network.zero_row(node, row).to_string());
        }
    }
    console.print(&report)
}
