//! `convert`: a network in another format.

use std::path::{Path, PathBuf};

use super::console::{Console, network_format, write_network};
use super::inputs::{NETWORK_HELP, pass_on};
use crate::io::{Format, Original, SourceFile, Storage};
use crate::model::Model;
use crate::report::Report;
use crate::text::number::counted;

#[derive(clap::Args)]
pub struct ConvertArgs {
    #[arg(value_name = "IN", help = NETWORK_HELP)]
    input: PathBuf,
    /// The file to write: .yaml, .bif, .xml, .net, .xdsl, .dne, .uai or .dot, with .gz added to compress it
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(ConvertArgs { input, output, force }: ConvertArgs, console: &Console) -> anyhow::Result<()> {
    let name = output.display();
    let format = network_format(&output, force)?;
    let source = SourceFile::open_with(&input, console.read_options)?;
    let parsed = source.parse()?;
    let model = parsed.model.clone();
    let warnings = source.validate(parsed)?.warnings;
    // What the reader leaves out stays in a file of the same format.
    if format != source.format || format == Format::Yaml || !format.is_revisable() {
        pass_on(&warnings, console);
    }
    let notes = write_from(&source, &model, &output, format, console)?;
    if console.json {
        let (file, format) = (name.to_string(), format.to_string());
        return console.print_json(&serde_json::json!({"file": file, "format": format, "notes": notes}));
    }
    let written = model.nodes.iter().filter(|node| format.holds_decisions() || node.cpd().is_some());
    let nodes = counted(written.count(), "node");
    console.print(Report::default().say(format!("Wrote {nodes} to {name} as {format}.")))
}

/// Writes `model`, whose nodes were read from `source`, and first warns of what is lost. Gives those warnings.
pub fn write_from(
    source: &SourceFile,
    model: &Model,
    path: &Path,
    format: Format,
    console: &Console,
) -> anyhow::Result<Vec<String>> {
    let written = Original::of(source, model).write(model, format)?;
    console.warn_each(&written.notes);
    write_network(
        path,
        &written.text,
        if written.is_in_place { source.storage } else { Storage::default() },
    )?;
    Ok(written.notes)
}
