//! `check`: whether a network is sound, and how large it is.

use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use serde_json::json;

use super::console::Console;
use super::inputs::{NETWORK_HELP, load};
use crate::analysis::beliefs::economy;
use crate::infer::check_zero_rows;
use crate::model::{Findings, Network};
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

/// Of the model, in which each table of a network that repeats counts once.
struct Size {
    nodes: usize,
    edges: usize,
    earlier_edges: usize,
    parameters: usize,
}

impl Size {
    fn of(network: &Network) -> Self {
        let (nodes, edges) = (network.nodes().len(), network.edge_count());
        let mut size = Self { nodes, edges, earlier_edges: 0, parameters: network.parameter_count() };
        let Some(time) = network.time() else { return size };
        for &node in &time.repeating {
            let [first, later] = [0, 1].map(|step| network.node(time.at(node, step)));
            size.nodes -= 1;
            size.edges -= first.parents.len();
            size.earlier_edges += later.parents.len() - first.parents.len();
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
    let check = |progress: &_| check_zero_rows(&network, &Findings::default(), holed, memory_limit, progress);
    console.with_progress("Checking", check)?.with_context(|| args.network.display().to_string())?;
    let zero_rows =
        || holed.iter().flat_map(|&node| network.node(node).zero_rows().map(move |row| (node, row)));
    let Size { nodes, edges, earlier_edges, parameters } = Size::of(&network);
    let scenarios: Vec<_> = network.scenarios().iter().map(|scenario| &scenario.name).collect();
    if console.json {
        let mut size =
            json!({"nodes": nodes, "edges": edges, "parameters": parameters, "scenarios": scenarios});
        if earlier_edges > 0 {
            size["edges_from_step_before"] = earlier_edges.into();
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
