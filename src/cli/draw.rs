//! `draw`: the graph with its beliefs as a picture. Also the option by which other commands save their plots.

use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;

use super::console::{Console, require_force};
use super::inputs::{self, FindingArgs, NETWORK_HELP};
use crate::analysis::Inputs;
use crate::draw::charts::{Plot, plots_scene};
use crate::draw::graph::{Belief, sketch};
use crate::draw::{GraphWriter, scene_writer};
use crate::figure::place_steps;
use crate::infer::{Beliefs, InferError};
use crate::io::{SourceFile, write_atomically};
use crate::model::sketch::Sketch;
use crate::model::{Model, NodeId};
use crate::report::Report;
use crate::text::number::{counted, grouped};
use crate::usage::usage;

const MOST_NODES: usize = 20_000;

#[derive(clap::Args)]
pub struct DrawArgs {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
    /// The file to write: .svg, .tex for TikZ, or .dot for Graphviz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw the structure and the findings alone, with no belief bars
    #[arg(long)]
    plain: bool,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    findings: FindingArgs,
}

pub fn run(args: DrawArgs, console: &Console) -> anyhow::Result<()> {
    let name = args.output.display();
    let writer = GraphWriter::of(&args.output)
        .ok_or_else(|| usage(format!("{name}: a picture's name must end in .svg, .tex or .dot")))?;
    require_force(&args.output, args.output.exists(), args.force)?;
    let (model, inputs) = read(&args, console)?;
    let (count, most) = (inputs.network.nodes().len(), grouped(MOST_NODES as u64));
    anyhow::ensure!(
        count <= MOST_NODES,
        "the picture would have {}; the limit is {most}",
        counted(count, "node")
    );
    let beliefs = if args.plain { None } else { beliefs(&inputs, console)? };
    let sketch = sketch_of(&model, &inputs, beliefs.as_ref(), console)?;
    let text = console.with_progress("Drawing", |progress| writer.write(&sketch, progress))?;
    write(&args.output, &text)?;
    if console.json {
        let nodes = sketch.cards.len();
        return console.print_json(
            &serde_json::json!({"file": name.to_string(), "nodes": nodes, "beliefs": beliefs.is_some()}),
        );
    }
    console.print(Report::default().say(format!("Drew {} in {name}.", counted(sketch.cards.len(), "node"))))
}

/// The model as the file has it, and a network to place the findings in. Its missing tables are stand-ins.
fn read(args: &DrawArgs, console: &Console) -> anyhow::Result<(Model, Inputs)> {
    let source = SourceFile::open_with(&args.network, console.read_options)?;
    let parsed = source.parse()?;
    let model = parsed.model.clone();
    let loaded = source.validate_with(parsed, Model::compile_structure)?;
    inputs::pass_on(&loaded.warnings, console);
    let network = args.findings.unrolled(&loaded.network.into(), &[])?;
    let findings = args.findings.resolve(&network)?.findings;
    Ok((model, Inputs { file: args.network.clone(), network, findings, nodes: Vec::new(), query: None }))
}

/// `None` if a table is missing, or none would fit in memory.
fn beliefs(inputs: &Inputs, console: &Console) -> anyhow::Result<Option<Beliefs>> {
    if !inputs.network.has_numbers() {
        console.warn("the picture has no beliefs, since some tables are missing");
        return Ok(None);
    }
    let nodes = inputs.network.ids().collect_vec();
    console.solve(inputs, |engine| {
        match engine.exact.beliefs_that_fit(engine.findings, &nodes, engine.progress) {
            Err(error @ InferError::Memory { .. }) => {
                console.warn(format!("the picture has no beliefs, since {error}"));
                Ok(None)
            }
            Ok(beliefs) => {
                if let Some(refusal) = &beliefs.refusal {
                    console.warn(format!("some nodes are drawn with no beliefs; for all at once, {refusal}"));
                }
                Ok(Some(beliefs))
            }
            Err(error) => Err(error),
        }
    })
}

/// A network that repeats is drawn unrolled, unless only its first step is asked about.
fn sketch_of(
    model: &Model,
    inputs: &Inputs,
    beliefs: Option<&Beliefs>,
    console: &Console,
) -> anyhow::Result<Sketch> {
    let known = |node: NodeId| {
        (inputs.findings.get(node), beliefs.map(|beliefs| Belief::of(beliefs, node)).unwrap_or_default())
    };
    let mut slice = sketch(model, known, &console.theme);
    let Some(time) = inputs.network.time() else { return Ok(slice) };
    if time.steps == 1 {
        slice.caption = beliefs.map(|_| "At step 0.".into());
        return Ok(slice);
    }
    let mut unrolled = sketch(&inputs.network.to_model(), known, &console.theme);
    place_steps(&slice, &mut unrolled, time)?;
    Ok(unrolled)
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    write_atomically(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

#[derive(clap::Args)]
pub struct PlotsArg {
    /// Also save the plots, as .svg or as .tex for TikZ
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace OUT if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl PlotsArg {
    /// Does nothing unless a file was named.
    pub fn save(&self, plots: impl FnOnce() -> anyhow::Result<Vec<Plot>>) -> anyhow::Result<()> {
        let Some(path) = &self.output else { return Ok(()) };
        let writer = scene_writer(path)
            .ok_or_else(|| usage(format!("{}: a plot's name must end in .svg or .tex", path.display())))?;
        require_force(path, path.exists(), self.force)?;
        write(path, &writer(&plots_scene(&plots()?)))
    }
}
