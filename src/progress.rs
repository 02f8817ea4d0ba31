//! The line between long work and whoever waits for it: progress flows out, cancellation flows in.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Shared by reference with long work. `Progress::default()` suits a caller who will simply wait.
#[derive(Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    done: AtomicU64,
    total: AtomicU64,
    rounds_done: AtomicU64,
    rounds: AtomicU64,
    parts_done: AtomicU64,
    parts: AtomicU64,
    best: Mutex<Option<BestSoFar>>,
}

/// The likeliest explanation that a search has found.
#[derive(Clone, Debug)]
pub struct BestSoFar {
    /// Each node with its state.
    pub states: Vec<(usize, usize)>,
    /// ln P(states, findings).
    pub log_joint: f64,
    /// The most by which another explanation's can be higher. It is 0 once proved, while other work remains.
    pub log_gap: f64,
}

/// The work stopped because its result is no longer wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl Progress {
    /// Starts a stage of `total` units, in whatever unit the work finds natural.
    pub fn begin(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// For work made of several stages: says that `done` of `rounds` are over, and the next is starting.
    pub fn round(&self, done: usize, rounds: usize) {
        self.begin(0);
        self.rounds_done.store(done as u64, Relaxed);
        self.rounds.store(rounds as u64, Relaxed);
    }

    /// Like [`Self::round`], for work whose parts count rounds of their own.
    pub fn part(&self, done: usize, parts: usize) {
        self.round(0, 0);
        self.parts_done.store(done as u64, Relaxed);
        self.parts.store(parts as u64, Relaxed);
    }

    /// Counts finished units. Work calls this or [`Self::check`] every few milliseconds.
    pub fn advance(&self, units: u64) -> Result<(), Cancelled> {
        self.done.fetch_add(units, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Setting it cancels the work. A signal handler can do that.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    /// For a side question, which is cancelled with this work but whose progress would mislead.
    pub fn unwatched(&self) -> Self {
        Self { cancelled: self.cancel_flag(), ..Self::default() }
    }

    /// A search leaves its best here, for whoever waits to read or to take.
    pub fn best(&self) -> MutexGuard<'_, Option<BestSoFar>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The finished share of the work, when its size is known.
    pub fn share(&self) -> Option<f64> {
        let total = self.total.load(Relaxed);
        let stage = (total > 0).then(|| (self.done.load(Relaxed) as f64 / total as f64).min(1.0));
        let within = |inner: Option<f64>, done: &AtomicU64, count: &AtomicU64| match count.load(Relaxed) {
            0 => inner,
            count => Some(((done.load(Relaxed) as f64 + inner.unwrap_or(0.0)) / count as f64).min(1.0)),
        };
        within(within(stage, &self.rounds_done, &self.rounds), &self.parts_done, &self.parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rounds_of_a_part_fill_only_its_share() {
        let progress = Progress::default();
        progress.part(1, 4);
        assert_eq!(progress.share(), Some(0.25));
        progress.round(1, 2);
        assert_eq!(progress.share(), Some(0.375));
    }
}
