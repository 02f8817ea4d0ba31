//! Threads for long work. Each lane has one waiting place, so the newest request wins.

use std::any::TypeId;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::context::{Callback, Job, Lane};
use crate::progress::Progress;

/// The longest-running work, as the status line shows it.
#[derive(Clone, Debug)]
pub struct Activity {
    pub label: &'static str,
    pub share: Option<f64>,
    pub elapsed: Duration,
}

impl Activity {
    /// Work that ends sooner than this would only make the status line flicker.
    pub fn is_noticeable(&self) -> bool {
        self.elapsed > Duration::from_millis(120)
    }
}

/// A job that has ended, with its reply or the message of its panic.
pub struct Finished {
    ticket: Ticket,
    outcome: Result<Callback, String>,
}

impl Finished {
    /// The part whose work it was, unless it was a write.
    pub fn owner(&self) -> Option<TypeId> {
        self.ticket.0.map(|lane| lane.owner)
    }
}

/// `None` is the lane of writes, where nothing is replaced or cancelled.
type Ticket = (Option<Lane>, Arc<Progress>);

pub struct Worker {
    queues: HashMap<Option<Lane>, Sender<(Ticket, Job)>>,
    /// The newest job of each lane, until its reply is accepted.
    running: HashMap<Lane, (Arc<Progress>, Instant)>,
    unfinished_writes: usize,
    report: Arc<dyn Fn(Finished) + Send + Sync>,
}

impl Worker {
    pub fn new(report: impl Fn(Finished) + Send + Sync + 'static) -> Self {
        Self {
            queues: HashMap::new(),
            running: HashMap::new(),
            unfinished_writes: 0,
            report: Arc::new(report),
        }
    }

    pub fn start(&mut self, lane: Lane, job: Job) {
        let progress = Arc::new(Progress::default());
        if let Some((replaced, _)) = self.running.insert(lane, (progress.clone(), Instant::now())) {
            replaced.cancel();
        }
        self.send((Some(lane), progress), job);
    }

    pub fn write(&mut self, job: Job) {
        self.unfinished_writes += 1;
        self.send((None, Arc::default()), job);
    }

    fn send(&mut self, ticket: Ticket, job: Job) {
        let queue = self.queues.entry(ticket.0).or_insert_with(|| {
            let (queue, jobs) = mpsc::channel::<(Ticket, Job)>();
            let report = self.report.clone();
            thread::spawn(move || {
                for (ticket, job) in jobs.iter().filter(|((_, progress), _)| progress.check().is_ok()) {
                    let outcome = catch_unwind(AssertUnwindSafe(|| job(&ticket.1))).map_err(|panic| {
                        let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
                        text.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_default()
                    });
                    report(Finished { ticket, outcome });
                }
            });
            queue
        });
        queue.send((ticket, job)).expect("a lane's thread outlives its queue");
    }

    /// The outcome of a job, unless it has been replaced or cancelled.
    pub fn accept(
        &mut self,
        Finished { ticket: (lane, progress), outcome }: Finished,
    ) -> Option<Result<Callback, String>> {
        progress.check().ok()?;
        match lane {
            Some(lane) => drop(self.running.remove(&lane)),
            None => self.unfinished_writes -= 1,
        }
        Some(outcome)
    }

    /// Cancels all work but writes, and says whose it was.
    pub fn cancel(&mut self) -> Vec<TypeId> {
        self.running.values().for_each(|(progress, _)| progress.cancel());
        self.running.drain().map(|(lane, _)| lane.owner).collect()
    }

    pub fn is_writing(&self) -> bool {
        self.unfinished_writes > 0
    }

    pub fn activity(&self) -> Option<Activity> {
        let (lane, (progress, started)) = self.running.iter().min_by_key(|(_, (_, started))| *started)?;
        Some(Activity { label: lane.label, share: progress.share(), elapsed: started.elapsed() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::context::Context;
    use crate::tui::shell::Shell;

    fn worker() -> (Worker, mpsc::Receiver<Finished>, Lane) {
        let (sender, finished) = mpsc::channel();
        let worker = Worker::new(move |job| drop(sender.send(job)));
        (worker, finished, Lane { owner: TypeId::of::<Shell>(), label: "Testing" })
    }

    fn job(work: impl FnOnce(&Progress) + Send + 'static) -> Job {
        Context::<Shell>::job(work, |_, (), _| {})
    }

    #[test]
    fn the_newest_request_cancels_the_running_one_and_skips_the_waiting_one() {
        let (mut worker, finished, lane) = worker();
        let (ran, runs) = mpsc::channel();
        let (release, released) = mpsc::channel();
        let noting = |name: &'static str| {
            let ran = ran.clone();
            move || ran.send(name).unwrap()
        };
        let (first, second, third) = (noting("first"), noting("second"), noting("third"));
        worker.start(lane, job(move |_| (first(), released.recv().unwrap()).1));
        assert_eq!(runs.recv(), Ok("first"));
        worker.start(lane, job(move |_| second()));
        worker.start(lane, job(move |_| third()));
        release.send(()).unwrap();
        assert!(worker.accept(finished.recv().unwrap()).is_none());
        assert!(worker.accept(finished.recv().unwrap()).is_some());
        assert_eq!(runs.try_iter().collect::<Vec<_>>(), ["third"]);
        assert!(worker.activity().is_none());
    }

    #[test]
    fn a_panic_is_reported_and_the_lane_goes_on() {
        let (mut worker, finished, lane) = worker();
        worker.start(lane, job(|_| panic!("out of luck")));
        assert_eq!(worker.accept(finished.recv().unwrap()).unwrap().err().as_deref(), Some("out of luck"));
        worker.start(lane, job(|_| {}));
        assert!(worker.accept(finished.recv().unwrap()).unwrap().is_ok());
    }
}
