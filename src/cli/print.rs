//! `print`: the files that go with an installed binary.

use std::io::Write;

use clap::CommandFactory;

use super::Cli;
use super::console::Console;
use crate::format::yaml;
use crate::{config, tui};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: Printable,
}

#[derive(clap::Subcommand)]
enum Printable {
    /// Completions for a shell
    Completions { shell: clap_complete::Shell },
    /// The manual page, in roff
    Man,
    /// Every setting at its default, with comments
    Config,
    /// Every command of the explorer with its keys, in Markdown
    Keys,
    /// The JSON Schema of network files, for completion in editors
    Schema,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    // Gathered first, since the generator of completions panics if a write fails.
    let mut text = Vec::new();
    match args.what {
        Printable::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "bayescope", &mut text)
        }
        Printable::Man => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        Printable::Config => text.extend(config::EXAMPLE.bytes()),
        Printable::Schema => text.extend(yaml::SCHEMA.bytes()),
        Printable::Keys => text.extend(tui::key_reference(&console.config)?.bytes()),
    }
    let mut out = console.out();
    out.write_all(&text)?;
    Ok(out.flush()?)
}
