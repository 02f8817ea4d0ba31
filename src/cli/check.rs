//! `check`: whether a network is sound, and how large it is.

use std::path::PathBuf;

use super::console::Console;
use super::question::{NETWORK_HELP, load};
use crate::explain::beliefs::economy;
use crate::text::number::counted;
use crate::text::{Report, names};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let network = load(&args.network, console)?;
    let (nodes, edges) = (network.nodes().len(), network.edge_count());
    let scenarios: Vec<_> = network.scenarios().iter().map(|scenario| &scenario.name).collect();
    if console.json {
        let parameters = network.parameter_count();
        let size = serde_json::json!({"nodes": nodes, "edges": edges, "parameters": parameters, "scenarios": scenarios});
        return Ok(console.print_json(&size)?);
    }
    let mut report = Report::default();
    report.heading(format!("{} is a sound network.", args.network.display()));
    report.say(format!("{}, {}, {}.", counted(nodes, "node"), counted(edges, "edge"), economy(&network)));
    if !scenarios.is_empty() {
        report.say(format!("Scenarios: {}", names::listed(scenarios)));
    }
    Ok(console.print(&report)?)
}
