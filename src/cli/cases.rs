//! `query --cases`: one answer for each row of a table. UNBUILT

use std::path::Path;

use super::console::Console;
use super::question::Question;

pub fn run(_question: &Question, _cases: &Path, _console: &Console) -> anyhow::Result<()> {
    anyhow::bail!("UNBUILT")
}
