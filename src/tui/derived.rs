//! A value that the worker derives from a key, such as a revision of the model with some findings.

use super::context::{Context, Lane, Poll, Task};
use crate::progress::Progress;

/// The key holds all that the value depends on, so a result can never be taken for that of another question.
/// The previous value stays while the next is on its way, for a view to show as out of date.
pub struct Derived<K, V> {
    request: Option<(K, Status<V>)>,
    last: Option<(K, V)>,
}

enum Status<V> {
    Running(Task<V>),
    /// With [`Context::retries`] as it was then.
    Cancelled(u64),
}

impl<K, V> Default for Derived<K, V> {
    fn default() -> Self {
        Self { request: None, last: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, V: Send + 'static> Derived<K, V> {
    /// Makes `key` the one that is wanted, and starts `derive` for it unless its value is here or on its way.
    /// Work for any other key is cancelled. Says whether the value for `key` has just arrived.
    pub fn update(
        &mut self,
        key: K,
        label: &'static str,
        cx: &mut Context,
        derive: impl FnOnce(&K, &Progress) -> V + Send + 'static,
    ) -> bool {
        let arrived = self.poll(cx);
        if self.last.as_ref().is_some_and(|(last, _)| *last == key) {
            self.request = None;
            return arrived;
        }
        let is_requested = self.request.as_ref().is_some_and(|(requested, status)| {
            *requested == key && !matches!(status, Status::Cancelled(retries) if *retries != cx.retries)
        });
        if !is_requested {
            let sent = key.clone();
            let task = cx.spawn(Lane::Work(label), move |progress| derive(&sent, progress));
            self.request = Some((key, Status::Running(task)));
        }
        false
    }

    /// Takes in a value that has arrived, and says whether one has.
    pub fn poll(&mut self, cx: &Context) -> bool {
        let Some((_, status)) = &mut self.request else { return false };
        let Status::Running(task) = status else { return false };
        match task.poll() {
            Poll::Running => {}
            Poll::Stopped => *status = Status::Cancelled(cx.retries),
            Poll::Done(value) => {
                self.last = self.request.take().map(|(key, _)| (key, value));
                return true;
            }
        }
        false
    }

    /// Hands over a value that has arrived, with its key, for a caller that keeps it elsewhere.
    pub fn take(&mut self, cx: &Context) -> Option<(K, V)> {
        self.poll(cx);
        self.last.take()
    }

    /// Cancels the work under way, since nobody is looking at it.
    pub fn stop(&mut self) {
        self.request = None;
    }

    /// The newest value, if it is for `key`.
    pub fn of(&self, key: &K) -> Option<&V> {
        self.last.as_ref().filter(|(last, _)| last == key).map(|(_, value)| value)
    }

    /// The newest value, even if it is for an earlier key.
    pub fn last(&self) -> Option<&V> {
        self.last.as_ref().map(|(_, value)| value)
    }

    /// The value for the key that is wanted, once it has arrived.
    pub fn fresh(&self) -> Option<&V> {
        self.last().filter(|_| self.request.is_none())
    }

    /// The key that is being worked on.
    pub fn running(&self) -> Option<&K> {
        self.request.as_ref().filter(|(_, status)| matches!(status, Status::Running(_))).map(|(key, _)| key)
    }

    /// That key, with the progress of its work.
    pub fn progress(&self) -> Option<(&K, &Progress)> {
        let Some((key, Status::Running(task))) = &self.request else { return None };
        Some((key, task.progress()))
    }

    /// Whether the user cancelled the work. It starts again for another key, or on a retry.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.request, Some((_, Status::Cancelled(_))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::context::Effect;
    use crate::tui::context::Job;

    fn square(squares: &mut Derived<u32, u32>, key: u32, cx: &mut Context) -> Option<Job> {
        squares.update(key, "Squaring", cx, |key, _| key * key);
        let Effect::Run(job) = cx.effects.pop_front()? else { return None };
        Some(job)
    }

    #[test]
    fn a_late_value_is_never_taken_for_that_of_a_newer_key() {
        let (mut squares, cx) = (Derived::default(), &mut Context::default());
        let [first, second] = [2, 3].map(|key| square(&mut squares, key, cx).unwrap());
        assert!(first.progress.check().is_err());
        (first.run)();
        assert!(square(&mut squares, 3, cx).is_none());
        assert_eq!(squares.last(), None);
        (second.run)();
        assert!(square(&mut squares, 4, cx).is_some());
        assert_eq!((squares.last(), squares.fresh()), (Some(&9), None));
    }

    #[test]
    fn cancelled_work_waits_for_a_retry() {
        let (mut squares, cx) = (Derived::default(), &mut Context::default());
        square(&mut squares, 2, cx).unwrap().progress.cancel();
        assert!(square(&mut squares, 2, cx).is_none() && squares.is_cancelled());
        cx.retries += 1;
        (square(&mut squares, 2, cx).unwrap().run)();
        assert!(square(&mut squares, 2, cx).is_none());
        assert_eq!(squares.fresh(), Some(&4));
    }
}
