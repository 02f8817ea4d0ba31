//! `convert`: a network in another format.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::console::Console;
use super::question::{NETWORK_HELP, pass_on};
use super::usage;
use crate::document::write_atomically;
use crate::format::{self, Format, Source, Storage, Written};
use crate::text::Report;
use crate::text::number::counted;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "IN", help = NETWORK_HELP)]
    input: PathBuf,
    /// The file to write: .yaml, .bif, .xml, .net, .xdsl, .uai or .dot, with .gz added to compress it
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(Args { input, output, force }: Args, console: &Console) -> anyhow::Result<()> {
    let name = output.display();
    let format = Format::for_writing(&output).map_err(|error| usage(format!("{name}: {error}")))?;
    ensure!(force || !output.exists(), "{name} already exists; add --force to replace it");
    let source = Source::open(&input)?;
    let parsed = source.parse()?;
    let draft = parsed.draft.clone();
    pass_on(&source.validate(parsed)?.warnings, console);
    let Written { text, notes } = match (source.format, format) {
        // The text itself keeps its comments and its layout.
        (Format::Yaml, Format::Yaml) => Written { text: source.text, notes: Vec::new() },
        _ => format::write(&draft, format)?,
    };
    write_atomically(&output, &Storage::for_path(&output).encode(&text))
        .with_context(|| format!("cannot write {name}"))?;
    notes.iter().for_each(|note| console.warn(note));
    if console.json {
        let (file, format) = (name.to_string(), format.to_string());
        return Ok(console.print_json(&serde_json::json!({"file": file, "format": format, "notes": notes}))?);
    }
    let mut report = Report::default();
    report.say(format!("Wrote {} to {name} as {format}.", counted(draft.nodes.len(), "node")));
    Ok(console.print(&report)?)
}
