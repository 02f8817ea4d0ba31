//! A thread for each lane of jobs.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use crate::progress::Progress;
use crate::tui::context::{Activity, Job, Lane};

/// A job that has ended, or was cancelled before it began.
pub struct Finished {
    progress: Arc<Progress>,
    /// The message of its panic, if it had one.
    pub panic: Option<String>,
}

pub struct Worker {
    queues: HashMap<Lane, Sender<Job>>,
    /// With the time at which each was started, the oldest first.
    unfinished: Vec<(Lane, Arc<Progress>, Instant)>,
    report: Arc<dyn Fn(Finished) + Send + Sync>,
}

impl Worker {
    pub fn new(report: impl Fn(Finished) + Send + Sync + 'static) -> Self {
        Self { queues: HashMap::new(), unfinished: Vec::new(), report: Arc::new(report) }
    }

    pub fn start(&mut self, job: Job) {
        self.unfinished.push((job.lane, job.progress.clone(), Instant::now()));
        let queue = self.queues.entry(job.lane).or_insert_with(|| {
            let (queue, jobs) = mpsc::channel();
            let report = self.report.clone();
            thread::spawn(move || jobs.iter().for_each(|job| report(run(job))));
            queue
        });
        queue.send(job).expect("a lane's thread outlives its queue");
    }

    pub fn forget(&mut self, job: &Finished) {
        self.unfinished.retain(|(_, progress, _)| !Arc::ptr_eq(progress, &job.progress));
    }

    pub fn cancel_work(&mut self) {
        for (_, progress, _) in self.unfinished.iter().filter(|(lane, ..)| *lane != Lane::Io) {
            progress.cancel();
        }
    }

    pub fn is_writing(&self) -> bool {
        self.unfinished.iter().any(|(lane, ..)| *lane == Lane::Io)
    }

    pub fn activity(&self) -> Option<Activity> {
        self.unfinished.iter().find_map(|(lane, progress, started)| match *lane {
            Lane::Work(label) if progress.check().is_ok() => {
                Some(Activity { label, share: progress.share(), elapsed: started.elapsed() })
            }
            _ => None,
        })
    }
}

fn run(Job { progress, run, .. }: Job) -> Finished {
    let outcome = if progress.check().is_ok() { catch_unwind(AssertUnwindSafe(run)) } else { Ok(()) };
    let panic = outcome.err().map(|panic| {
        let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
        text.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_default()
    });
    Finished { progress, panic }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::context::{Poll, Task};

    fn worker() -> (Worker, mpsc::Receiver<Finished>) {
        let (sender, finished) = mpsc::channel();
        (Worker::new(move |job| drop(sender.send(job))), finished)
    }

    fn start(worker: &mut Worker, work: impl FnOnce() + Send + 'static) -> Task<()> {
        let (task, job) = Task::new(Lane::Work("Testing"), |_| work());
        worker.start(job);
        task
    }

    #[test]
    fn a_job_whose_task_is_dropped_while_it_waits_never_runs() {
        let (mut worker, finished) = worker();
        let (release, released) = mpsc::channel();
        let first = start(&mut worker, move || released.recv().unwrap());
        drop(start(&mut worker, || panic!("it ran")));
        release.send(()).unwrap();
        for job in finished.iter().take(2) {
            assert_eq!(job.panic, None);
            worker.forget(&job);
        }
        assert!(matches!(first.poll(), Poll::Done(())) && worker.activity().is_none());
    }

    #[test]
    fn a_panic_is_reported_and_the_lane_goes_on() {
        let (mut worker, finished) = worker();
        let tasks = [start(&mut worker, || panic!("out of luck")), start(&mut worker, || {})];
        let panics: Vec<_> = finished.iter().take(2).map(|job| job.panic).collect();
        assert_eq!(panics, [Some("out of luck".into()), None]);
        assert!(matches!(tasks.each_ref().map(Task::poll), [Poll::Stopped, Poll::Done(())]));
    }
}
