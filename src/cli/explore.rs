//! With no command: the explorer.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::console::Console;
use super::inputs::{FindingArgs, NETWORK_HELP};
use crate::config;
use crate::document::{Bookmarks, Document};
use crate::io::table::DataSource;
use crate::tui::{self, Launch};
use crate::usage::usage;

#[derive(clap::Args)]
#[group(id = "explore")]
pub struct ExploreArgs {
    #[arg(help = format!("{NETWORK_HELP}; or a table to learn a network from"))]
    network: Option<PathBuf>,
    #[command(flatten)]
    findings: FindingArgs,
}

impl ExploreArgs {
    pub fn is_given(&self) -> bool {
        self.network.is_some() || self.findings.is_given()
    }
}

pub fn run(args: ExploreArgs, console: &Console) -> anyhow::Result<()> {
    let reference = args.network.as_ref().unwrap_or(&console.config.network);
    let table = args.network.clone().filter(|path| path.is_file() && DataSource::is_table(path));
    let mut document = match table {
        Some(_) => Document::default(),
        None => Document::open_with(reference, console.read_options)?,
    };
    let has_terminal = !console.json && io::stdout().is_terminal() && io::stdin().is_terminal();
    if table.is_some() && (!has_terminal || args.findings.is_given()) {
        let need = if has_terminal { "findings need a network" } else { "the explorer needs a terminal" };
        let name = reference.display();
        return Err(usage(format!(
            "{name} is a table, and {need}; `bayescope learn {name} -o OUT` learns a network from it"
        )));
    }
    // Otherwise the explorer opens its source editor at the fault.
    if let Some(fault) = document.opening_fault.clone().filter(|_| !has_terminal || args.findings.is_given())
    {
        return Err(fault.into());
    }
    if args.findings.is_given() {
        let network = document.network().map_err(|error| anyhow::anyhow!("{}: {error}", document.name()))?;
        let network = args.findings.unrolled(network, &[])?;
        document = document.starting_with(args.findings.resolve(&network)?.placed(|id| network.node_at(id)));
        if let Some(time) = network.time().filter(|time| time.steps > document.scenario().steps()) {
            document.go_to(time.steps - 1);
        }
    } else if let Some(folder) = config::state_folder() {
        Bookmarks::new(&folder).resume(&mut document);
    }
    if !has_terminal {
        return Err(usage(
            "the explorer needs a terminal. In a script or a pipe, use the commands query, steps, check, coins, \
             gaussian or conjugate; `bayescope --help` lists them all",
        ));
    }
    let launch = Launch {
        document,
        table,
        on_network: args.is_given(),
        practice: false,
        seed: console.seed(),
        read_options: console.read_options,
        state_folder: config::state_folder(),
    };
    tui::run(&console.config, launch)
}
