//! `query --method`: posteriors estimated by sampling. UNBUILT

use super::console::Console;
use super::question::Question;

#[derive(clap::Args)]
#[group(id = "estimate")]
pub struct Args {
    #[arg(long, conflicts_with_all = ["joint", "cases"])]
    method: Option<String>,
}

impl Args {
    pub fn is_wanted(&self) -> bool {
        self.method.is_some()
    }
}

pub fn run(_args: Args, _question: &Question, _console: &Console) -> anyhow::Result<()> {
    anyhow::bail!("UNBUILT")
}
