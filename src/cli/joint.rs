//! `query --joint`: the posterior over several nodes together. UNBUILT

use super::console::Console;
use super::question::Question;

pub fn run(_question: &Question, _console: &Console) -> anyhow::Result<()> {
    anyhow::bail!("UNBUILT")
}
