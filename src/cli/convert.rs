//! `convert`: a network in another format.

use std::path::PathBuf;

use super::console::{Console, network_format, write_network};
use super::inputs::{NETWORK_HELP, pass_on};
use crate::io::{self, Exported, Format, SourceFile};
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
    pass_on(&source.validate(parsed)?.warnings, console);
    let Exported { text, notes } = match (source.format, format) {
        // The text itself keeps its comments and its layout.
        (Format::Yaml, Format::Yaml) => Exported { text: source.text, notes: Vec::new() },
        _ => io::write(&model, format)?,
    };
    write_network(&output, &text)?;
    console.warn_each(&notes);
    if console.json {
        let (file, format) = (name.to_string(), format.to_string());
        return console.print_json(&serde_json::json!({"file": file, "format": format, "notes": notes}));
    }
    let written = model.nodes.iter().filter(|node| format.holds_decisions() || node.cpd().is_some());
    let nodes = counted(written.count(), "node");
    console.print(Report::default().say(format!("Wrote {nodes} to {name} as {format}.")))
}
