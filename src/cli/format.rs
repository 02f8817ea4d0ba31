//! `--format`: a report as text, or as a document.

use super::console::Console;
use crate::report::{Report, csv, latex, markdown};
use crate::usage::usage;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DocumentFormat {
    Text,
    Markdown,
    Latex,
    Csv,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// Write the result as a document
    #[arg(long, default_value = "text")]
    format: DocumentFormat,
}

impl FormatArg {
    /// Ask before the work, so that a refusal is quick.
    pub fn check(&self, console: &Console) -> anyhow::Result<()> {
        if console.json && self.format != DocumentFormat::Text {
            return Err(usage("--json and --format ask for different output; give only one"));
        }
        Ok(())
    }

    pub fn is_text(&self) -> bool {
        self.format == DocumentFormat::Text
    }

    /// `for_terminal` spaces the report if it is to be text.
    pub fn print(
        &self,
        report: Report,
        for_terminal: fn(Report) -> Report,
        console: &Console,
    ) -> anyhow::Result<()> {
        let document = match self.format {
            DocumentFormat::Text => return console.print(&for_terminal(report)),
            DocumentFormat::Markdown => markdown(&report),
            DocumentFormat::Latex => latex(&report),
            DocumentFormat::Csv => csv(&report),
        };
        console.print_bytes(document.as_bytes())
    }
}
