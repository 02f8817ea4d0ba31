//! Solving an influence diagram, by backward induction.
//!
//! A *term* is a table of payoffs, and at first there is one for each utility node. From the last open decision D
//! to the first:
//!
//! 1. Take the terms that D can affect, and the observations that are requisite to them (`stage`).
//! 2. Find Q(observations, option) = Σ P(the terms' hidden nodes | observations, option) × payoff (`maximise`).
//! 3. The policy takes the option with the highest Q, and that maximum replaces the terms.
//!
//! This is Zhang's reduction (1998). Every probability comes from the junction tree, which for a later decision
//! holds only the requisite tables. So the work grows with what each decision needs, and not with the whole past.
//! A pass forward then finds how often each row of each policy comes up (`plan`).

mod arrows;
mod maximise;
mod plan;
mod stage;
#[cfg(test)]
mod tests;
mod timeline;

use itertools::Itertools;

pub use self::arrows::{memory_arrows, order_arrows};
use self::maximise::Maximiser;
pub use self::maximise::{Posteriors, beats};
pub use self::plan::{Plan, Policy, PolicyRow, Standing};
use self::stage::Stage;
pub use self::timeline::Timeline;
use super::error::{DecisionError, InferError};
use crate::model::{Findings, Network};
use crate::progress::Progress;

/// The best plan, which `engine` is left following. `None` if the findings are impossible.
pub fn solve(
    engine: &mut impl Posteriors,
    network: &Network,
    findings: &Findings,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Option<Plan>, InferError> {
    check_payoffs(network)?;
    let timeline = Timeline::new(network, findings)?;
    let (stages, spare_memory) = Stage::all(&timeline, memory_limit, progress)?;
    engine.follow(&[]);
    let needed = stages.iter().flat_map(|stage| &stage.tables).copied().collect_vec();
    engine.check_reach(&timeline.findings, &needed, progress)?;

    let mut maximiser = Maximiser::new(&timeline, spare_memory, progress);
    for (round, stage) in stages.iter().rev().enumerate() {
        progress.round(round, stages.len() + 1);
        maximiser.solve(engine, stage)?;
    }
    progress.round(stages.len(), stages.len() + 1);
    Plan::new(engine, &timeline, &stages, maximiser, progress)
}

/// No expectation can overflow if the sum of the largest payoffs does not.
fn check_payoffs(network: &Network) -> Result<(), DecisionError> {
    let mut total = 0.0;
    for node in network.nodes() {
        total += node.payoffs().unwrap_or_default().iter().fold(0.0, |most, payoff| payoff.abs().max(most));
        if total > f64::MAX / 4.0 {
            return Err(DecisionError::Overflow(node.name.clone()));
        }
    }
    Ok(())
}
