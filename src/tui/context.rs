//! What every pane can read and ask for. Nothing is done here: each request becomes an effect, and the result
//! of a job comes back through its [`Task`].

use std::collections::VecDeque;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use ratatui::layout::Rect;

use super::key::Keymap;
use crate::draw::Theme;
use crate::io::ReadOptions;
use crate::progress::Progress;
use crate::text::{Rich, Role};

/// What only the event loop can do.
pub enum Effect {
    Run(Job),
    /// Reports changes to a file, in place of any that was watched before.
    Watch(Option<PathBuf>),
    CancelWork,
    Suspend,
    Quit,
}

/// Where practice mode stands, as far as the panes need to know.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PracticePhase {
    #[default]
    Off,
    /// A question stands in for what it asks about.
    Asking,
    /// What shows has been worked out, and the rest stays hidden.
    Showing,
}

#[derive(Default)]
pub struct Context {
    /// All of the pane, as the next frame will draw it.
    pub area: Rect,
    pub theme: Theme,
    pub keymap: Keymap,
    pub read_options: ReadOptions,
    /// Whether the screens show their mathematics, beyond the story in words.
    pub details: bool,
    pub practice: PracticePhase,
    /// Shows until the next key.
    pub message: Option<Rich>,
    /// Counts the user's requests to start cancelled work again.
    pub retries: u64,
    pub effects: VecDeque<Effect>,
    /// The names of commands to run once the present update is over.
    pub queued: VecDeque<String>,
}

impl Context {
    pub fn is_practising(&self) -> bool {
        self.practice != PracticePhase::Off
    }

    pub fn is_asking(&self) -> bool {
        self.practice == PracticePhase::Asking
    }

    /// The key now bound to a command, for text that tells the user what to press.
    pub fn key(&self, command: &str) -> String {
        self.keymap.name_for(command)
    }

    /// `text` with each command's name in braces replaced by its key.
    pub fn with_keys(&self, text: &str) -> Rich {
        let mut line = Rich::default();
        for (at, part) in text.split(['{', '}']).enumerate() {
            if at % 2 == 0 { line.push(part, Role::Plain) } else { line.push(self.key(part), Role::Accent) }
        }
        line
    }

    pub fn say(&mut self, message: impl Into<Rich>) {
        self.message = Some(message.into());
    }

    pub fn warn(&mut self, warning: String) {
        self.say(Rich::new(warning, Role::Warning));
    }

    pub fn fail(&mut self, error: impl Display) {
        self.say(Rich::new(error.to_string(), Role::Error));
    }

    /// Runs a command by name after the present update, if it works then.
    pub fn run(&mut self, command: &str) {
        self.queued.push_back(command.into());
    }

    pub fn perform(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    pub fn spawn<T: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) -> Task<T> {
        let (task, job) = Task::new(lane, work);
        self.perform(Effect::Run(job));
        task
    }
}

/// Where a job runs. The jobs of one lane run in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// Work that `Esc` cancels. The label shows while it takes long.
    Work(&'static str),
    /// File operations, which are never cancelled and finish before the program exits.
    Io,
    /// Another program, which borrows the terminal.
    Terminal,
}

pub struct Job {
    pub lane: Lane,
    pub progress: Arc<Progress>,
    pub run: Box<dyn FnOnce() + Send>,
}

/// A result on its way. Dropping it cancels the job, if its lane allows that.
pub struct Task<T> {
    lane: Lane,
    progress: Arc<Progress>,
    result: Receiver<T>,
}

pub enum Poll<T> {
    Running,
    Done(T),
    /// The user cancelled the job, or it panicked.
    Stopped,
}

impl<T: Send + 'static> Task<T> {
    pub fn new(lane: Lane, work: impl FnOnce(&Progress) -> T + Send + 'static) -> (Self, Job) {
        let (sender, result) = mpsc::channel();
        let progress = Arc::new(Progress::default());
        let task = Self { lane, progress: progress.clone(), result };
        let run = move || {
            let result = work(&progress);
            if progress.check().is_ok() {
                // Failure means that the task was dropped.
                let _ = sender.send(result);
            }
        };
        let job = Job { lane, progress: task.progress.clone(), run: Box::new(run) };
        (task, job)
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn poll(&self) -> Poll<T> {
        match self.result.try_recv() {
            Ok(result) => Poll::Done(result),
            Err(TryRecvError::Empty) if self.progress.check().is_ok() => Poll::Running,
            Err(_) => Poll::Stopped,
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        if let Lane::Work(_) = self.lane {
            self.progress.cancel();
        }
    }
}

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
