//! With no command: the explorer.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::console::Console;
use super::inputs::{FindingArgs, NETWORK_HELP};
use crate::config;
use crate::document::{Bookmarks, Document};
use crate::io::ReadOptions;
use crate::io::table::DataSource;
use crate::tui::{self, Launch};
use crate::usage::usage;

/// A file of more bytes is read behind the first frame.
const READ_AT_ONCE: u64 = 32 << 10;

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
    let (on_network, ExploreArgs { network, findings }) = (args.is_given(), args);
    let has_terminal = has_terminal(console);
    let table = network.clone().filter(|path| path.is_file() && DataSource::is_table(path));
    let reference = network.unwrap_or(console.config.network.clone());
    if table.is_some() && (!has_terminal || findings.is_given()) {
        let need = if has_terminal { "findings need a network" } else { "the explorer needs a terminal" };
        let name = reference.display();
        return Err(usage(format!(
            "{name} is a table, and {need}; `bayescope learn {name} -o OUT` learns a network from it"
        )));
    }
    let (options, is_large) =
        (console.read_options, reference.metadata().is_ok_and(|file| file.len() > READ_AT_ONCE));
    let mut launch = Launch { table, on_network, ..blank_launch(console) };
    if launch.table.is_none() && is_large && has_terminal {
        launch.document = Document::named(reference.display().to_string());
        launch.opening = Some(Box::new(move || open(&reference, &findings, options, true)));
    } else if launch.table.is_none() {
        launch.document = open(&reference, &findings, options, has_terminal)?;
    }
    if !has_terminal {
        return Err(usage(
            "the explorer needs a terminal. In a script or a pipe, use the commands query, steps, check, coins, \
             gaussian or conjugate; `bayescope --help` lists them all",
        ));
    }
    tui::run(&console.config, launch)
}

pub fn has_terminal(console: &Console) -> bool {
    !console.json && io::stdout().is_terminal() && io::stdin().is_terminal()
}

/// An empty explorer, with the common options.
pub fn blank_launch(console: &Console) -> Launch {
    let state_folder = config::state_folder();
    Launch { seed: console.seed(), read_options: console.read_options, state_folder, ..Launch::default() }
}

/// The document with `findings` set, or else those that it was left with.
fn open(
    reference: &Path,
    findings: &FindingArgs,
    options: ReadOptions,
    has_terminal: bool,
) -> anyhow::Result<Document> {
    let mut document = Document::open_with(reference, options)?;
    // Otherwise the explorer opens its source editor at the fault.
    if let Some(fault) = document.opening_fault.clone().filter(|_| !has_terminal || findings.is_given()) {
        return Err(fault.into());
    }
    if findings.is_given() {
        let network = document.network().or_else(|error| document.structure().ok_or(error));
        let network = network.map_err(|error| anyhow::anyhow!("{}: {error}", document.name()))?;
        let network = findings.unrolled(network, &[])?;
        let mut scenario = findings.resolve(&network)?.placed(|id| network.node_at(id));
        // The file's own question stays. In time it would draw the view to its step, away from the findings.
        let is_open = |&query: &_| network.time().is_none() && scenario.findings.get(query).is_none();
        scenario.query = scenario.query.or(document.scenario().query.filter(is_open));
        document = document.starting_with(scenario);
        if let Some(time) = network.time().filter(|time| time.steps > document.scenario().steps()) {
            document.go_to(time.steps - 1);
        }
    } else if let Some(folder) = config::state_folder() {
        Bookmarks::new(&folder).resume(&mut document);
    }
    Ok(document)
}
