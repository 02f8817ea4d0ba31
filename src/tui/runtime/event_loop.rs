//! Waits for whatever happens next, performs the effects that follow, and draws. Idle, it only waits.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use notify::Watcher;

use super::terminal::Guard;
use super::worker::{Finished, Worker};
use crate::config::Config;
use crate::platform::{self, Signal};
use crate::tui::app::App;
use crate::tui::context::Effect;
use crate::tui::context::Lane;
use crate::tui::launch::Launch;
use crate::tui::widgets::Dialog;
use crate::tui::{input, view};

/// A frame waits this long for quick work, so that small networks never flash stale numbers.
const GRACE: Duration = Duration::from_millis(5);
const PROGRESS_PACE: Duration = Duration::from_millis(100);
/// Keys typed ahead wait this long for the work that the command line or a prompt started, so that they reach the file opened.
const TYPE_AHEAD_WAIT: Duration = Duration::from_millis(100);

enum Message {
    Input(io::Result<Vec<Event>>),
    Finished(Finished),
    FileChanged,
    /// With the time at which it came.
    Signal(Signal, Instant),
}

/// Runs the explorer until the user quits.
pub fn run(config: &Config, launch: Launch) -> anyhow::Result<()> {
    let app = App::start(config, launch)?;
    let (sender, messages) = mpsc::channel();
    let signalled = sender.clone();
    platform::forward_signals(move |signal| signalled.send(Message::Signal(signal, Instant::now())).ok())?;
    let guard = Guard::take(config.mouse)?;
    let finished = sender.clone();
    let mut explorer = EventLoop {
        app,
        worker: Worker::new(move |job| drop(finished.send(Message::Finished(job)))),
        read_next: forward_input(sender.clone()),
        read_at: Some(Instant::now() + TYPE_AHEAD_WAIT),
        guard,
        sender,
        messages,
        watcher: None,
        lent_until: Instant::now(),
        ending: None,
    };
    let outcome = explorer.run();
    let (ending, failure) = (explorer.ending, explorer.app.failure.take());
    drop(explorer);
    if let Some(Ending::Signal(signal)) = ending {
        signal.obey()?;
    }
    failure.map_or(Ok(outcome?), Err)
}

#[derive(Clone, Copy)]
enum Ending {
    Quit,
    Signal(Signal),
}

struct EventLoop {
    app: App,
    worker: Worker,
    guard: Guard,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    read_next: Sender<()>,
    /// When to let the input thread read the next event, even if work is still running.
    read_at: Option<Instant>,
    watcher: Option<notify::RecommendedWatcher>,
    /// When another program last gave the terminal back.
    lent_until: Instant,
    ending: Option<Ending>,
}

impl EventLoop {
    fn run(&mut self) -> io::Result<()> {
        // crossterm listens for a resize only from its first poll.
        crossterm::event::poll(Duration::ZERO)?;
        self.measure()?;
        let mut next_tick = None;
        while self.ending.is_none() {
            self.perform_effects()?;
            self.catch_up()?;
            self.app.activity = self.worker.activity();
            self.guard.draw(|buf| view::render(&self.app, buf))?;
            next_tick = self.app.pace().map(|pace| next_tick.unwrap_or_else(|| Instant::now() + pace));
            let next_progress = self.app.activity.as_ref().map(|_| Instant::now() + PROGRESS_PACE);
            if self.ending.is_none() {
                self.wait([next_tick, next_progress, self.read_at].into_iter().flatten().min())?;
            }
            if next_tick.take_if(|due| *due <= Instant::now()).is_some() {
                self.app.tick();
            } else if next_progress.is_some_and(|due| due <= Instant::now()) {
                // Work that has not ended may have something to show.
                self.app.settle();
            }
        }
        Ok(())
    }

    /// Takes in keys typed ahead and the results of quick work, but never keeps the frame waiting long.
    fn catch_up(&mut self) -> io::Result<()> {
        let deadline = Instant::now() + GRACE;
        while self.ending.is_none() && Instant::now() < deadline {
            let expecting = self.worker.activity().is_some_and(|activity| activity.elapsed < GRACE);
            if !self.wait(Some(if expecting { deadline } else { Instant::now() + GRACE / 25 }))? {
                break;
            }
        }
        Ok(())
    }

    /// Handles the next message, if one comes by `deadline`.
    fn wait(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        let message = match deadline {
            Some(deadline) => {
                self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            }
            None => self.messages.recv().ok(),
        };
        let came = message.is_some();
        message.map_or(Ok(()), |message| self.take_in(message))?;
        if self.read_at.take_if(|due| *due <= Instant::now() || self.worker.activity().is_none()).is_some() {
            // Failure means that the reader has ended, after sending the error that ended it.
            let _ = self.read_next.send(());
        }
        Ok(came)
    }

    fn take_in(&mut self, message: Message) -> io::Result<()> {
        self.app.activity = self.worker.activity();
        match message {
            Message::Input(events) => {
                let is_prompting = |app: &App| app.dialog().is_some_and(Dialog::takes_text);
                let was_prompting = is_prompting(&self.app);
                events?.iter().for_each(|event| self.app.handle(event));
                let answered = was_prompting && !is_prompting(&self.app);
                self.read_at = Some(Instant::now() + if answered { TYPE_AHEAD_WAIT } else { Duration::ZERO });
            }
            Message::Finished(job) => self.finish(job),
            Message::FileChanged => self.app.file_changed(),
            // Keys pressed in another program signal this one too.
            Message::Signal(signal, sent) if signal.is_typed() && sent <= self.lent_until => {}
            Message::Signal(signal, _) if signal.suspends() => self.suspend()?,
            Message::Signal(signal, _) => self.ending = Some(Ending::Signal(signal)),
        }
        self.perform_effects()
    }

    fn finish(&mut self, job: Finished) {
        self.worker.forget(&job);
        self.app.settle();
        if let Some(panic) = job.panic {
            self.app.cx.fail(format!("A fault in bayescope stopped that work: {panic}"));
        }
    }

    fn perform_effects(&mut self) -> io::Result<()> {
        while let Some(effect) = self.app.cx.effects.pop_front() {
            self.perform(effect)?;
        }
        Ok(())
    }

    fn perform(&mut self, effect: Effect) -> io::Result<()> {
        match effect {
            Effect::Run(job) if job.lane == Lane::Terminal => {
                // The result is taken first: if the terminal has gone, what was written can still be recovered.
                self.guard.lend(|| {
                    (job.run)();
                    self.app.settle();
                    Ok(())
                })?;
                self.lent_until = Instant::now();
                self.measure()?;
            }
            Effect::Run(job) => self.worker.start(job),
            Effect::CancelWork => {
                self.worker.cancel_work();
                self.app.settle();
                self.app.cx.message.get_or_insert("Cancelled.".into());
            }
            Effect::Watch(path) => self.watcher = path.and_then(|path| watch(path, self.sender.clone())),
            Effect::Suspend => self.suspend()?,
            Effect::Quit => self.ending = Some(Ending::Quit),
        }
        Ok(())
    }

    fn suspend(&mut self) -> io::Result<()> {
        if !platform::can_suspend()? {
            self.app.cx.fail("There is no shell here to suspend to.");
            return Ok(());
        }
        self.guard.lend(platform::suspend)?;
        self.measure()
    }

    fn measure(&mut self) -> io::Result<()> {
        let (width, height) = crossterm::terminal::size()?;
        self.app.handle(&Event::Resize(width, height));
        Ok(())
    }
}

impl Drop for EventLoop {
    /// However the explorer ends, what it was saving reaches the disk first.
    fn drop(&mut self) {
        self.worker.cancel_work();
        loop {
            while let Some(effect) = self.app.cx.effects.pop_front() {
                if let Effect::Run(job) = effect
                    && job.lane == Lane::Io
                {
                    self.worker.start(job);
                }
            }
            match self.worker.is_writing().then(|| self.messages.recv()) {
                // After a panic the state cannot be trusted with the reply.
                Some(Ok(Message::Finished(job))) if thread::panicking() => self.worker.forget(&job),
                Some(Ok(Message::Finished(job))) => self.finish(job),
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return,
            }
        }
    }
}

/// Reads one event each time it is told to, so that it takes no keys while an editor has the terminal.
fn forward_input(sender: Sender<Message>) -> Sender<()> {
    let (read_next, permissions) = mpsc::channel();
    let read =
        move || while permissions.recv().is_ok() && sender.send(Message::Input(input::read())).is_ok() {};
    thread::spawn(read);
    read_next
}

/// Watches the folder, since most editors save by replacing the file. Where watching is not possible, a
/// change is still noticed before the next save.
fn watch(path: PathBuf, sender: Sender<Message>) -> Option<notify::RecommendedWatcher> {
    let path = path.canonicalize().ok()?;
    let folder = path.parent()?.to_path_buf();
    let on_event = move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.contains(&path)) {
            let _ = sender.send(Message::FileChanged);
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    watcher.watch(&folder, notify::RecursiveMode::NonRecursive).ok()?;
    Some(watcher)
}
