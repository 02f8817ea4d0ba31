//! The whole state of the explorer, and the two ways in which a command waits: for the user's answer to a
//! dialog, and for the result of a job.

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;
use ratatui::layout::Rect;

use super::command::{Command, CommandScope, Registry};
use super::context::{Activity, Context, Lane, Poll};
use super::key::{Key, Keymap};
use super::launch::Launch;
use super::pane::{Pane, PaneId};
use super::panes::distributions::{Coins, Conjugate, Gaussians, LessonPane};
use super::panes::network::NetworkPane;
use super::practice::Practice;
use super::tour::Tour;
use super::widgets::{Dialog, Picker, Prompt, Question, Response};
use crate::analysis::exercise::Exercise;
use crate::config::{BadSetting, Config};
use crate::document::Document;
use crate::draw::Theme;
use crate::progress::Progress;
use crate::report::Report;

/// The label of the work that reads a network or a table.
pub const OPENING: &str = "Opening";

pub type CommandList = Registry<App>;

/// Takes the answer to a dialog. An `Err` shows in the dialog, which stays open.
pub type Accept = Box<dyn FnMut(&mut App, Response) -> Result<(), String>>;

/// Whether the screen has the problem of an exercise, as it was set.
pub type IsShowing = Box<dyn Fn(&App) -> bool>;

/// Polls a job, applies its result if that has come, and says whether it is over.
type Continuation = Box<dyn FnMut(&mut App) -> bool>;

pub struct App {
    pub cx: Context,
    pub coins: LessonPane<Coins>,
    pub gaussian: LessonPane<Gaussians>,
    pub conjugate: LessonPane<Conjugate>,
    pub network: NetworkPane,
    pub shown: PaneId,
    pub tour: Tour,
    /// Here while practice mode is on.
    pub practice: Option<Practice>,
    /// The last that was set.
    pub exercise: Option<(Exercise, IsShowing)>,
    pub commands: Rc<[Command<Self>]>,
    /// The first is open, and takes every key. Results that arrive meanwhile may add others.
    pub dialogs: VecDeque<(Dialog, Accept)>,
    continuations: VecDeque<(Lane, Continuation)>,
    /// The work that is running behind the screen.
    pub activity: Option<Activity>,
    pub screen: Rect,
    /// Why the explorer gave up, to be told once the terminal is back.
    pub failure: Option<anyhow::Error>,
}

impl App {
    pub fn new(config: &Config, launch: Launch, commands: Vec<Command<Self>>) -> Result<Self, BadSetting> {
        let defaults = commands.iter().map(|command| (command.name.as_str(), command.keys));
        let cx = Context {
            theme: Theme::new(config),
            keymap: Keymap::new(defaults, config)?,
            read_options: launch.read_options,
            ..Context::default()
        };
        Ok(Self {
            cx,
            shown: if launch.on_network { PaneId::Network } else { PaneId::Coins },
            tour: Tour::new(!launch.on_network),
            practice: None,
            coins: LessonPane::new(Coins::new(&config.coins, launch.seed)),
            gaussian: LessonPane::new(Gaussians::new(config.gaussian.clone(), launch.seed)),
            conjugate: LessonPane::new(Conjugate::new(config.conjugate.clone(), launch.seed)),
            network: NetworkPane::new(config, launch),
            exercise: None,
            commands: commands.into(),
            dialogs: VecDeque::new(),
            continuations: VecDeque::new(),
            activity: None,
            screen: Rect::ZERO,
            failure: None,
        })
    }

    pub fn document(&self) -> &Document {
        &self.network.session.document
    }

    pub fn shown_exercise(&self) -> Option<&Exercise> {
        self.exercise.as_ref().filter(|(_, is_showing)| is_showing(self)).map(|(exercise, _)| exercise)
    }

    /// The pane that shows.
    pub fn pane(&self) -> &dyn Pane {
        match self.shown {
            PaneId::Coins => &self.coins,
            PaneId::Gaussian => &self.gaussian,
            PaneId::Conjugate => &self.conjugate,
            PaneId::Network => &self.network,
        }
    }

    pub fn pane_mut(&mut self) -> (&mut dyn Pane, &mut Context) {
        let pane: &mut dyn Pane = match self.shown {
            PaneId::Coins => &mut self.coins,
            PaneId::Gaussian => &mut self.gaussian,
            PaneId::Conjugate => &mut self.conjugate,
            PaneId::Network => &mut self.network,
        };
        (pane, &mut self.cx)
    }

    /// Whether an answer is being typed, in practice mode.
    pub fn is_answering(&self) -> bool {
        self.practice.as_ref().is_some_and(Practice::is_typing)
    }

    /// While this holds, characters run no commands.
    pub fn takes_text(&self) -> bool {
        self.is_answering() || self.pane().takes_text()
    }

    /// The commands that work now, in the pane that shows.
    pub fn offered(&self) -> impl Iterator<Item = &Command<Self>> {
        self.commands.iter().filter(|command| command.works_in(self.shown) && command.works_now(self))
    }

    /// The name of the command among `offered` that `key` would run.
    pub fn command_for<'a>(&self, key: Key, offered: &[&'a Command<Self>]) -> Option<&'a str> {
        let (keymap, is_typing) = (&self.cx.keymap, self.takes_text());
        let field = if self.is_answering() { CommandScope::Question } else { CommandScope::Focus };
        // While the user types, only chords and the field's own keys are commands.
        let reaches = |scope| !is_typing || key.is_chord() || (scope == field && !key.types_text());
        let bound = offered
            .iter()
            .filter(|command| keymap.keys(&command.name).contains(&key) && reaches(command.scope));
        let strongest = bound.max_set_by_key(|command| (keymap.is_rebound(&command.name), command.scope));
        let winner = &strongest.first()?.name;
        debug_assert!(strongest.len() == 1 || keymap.is_rebound(winner), "{key} has two commands");
        Some(winner)
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        self.dialogs.front().map(|(dialog, _)| dialog)
    }

    /// Asks for a line of text. An `Err` shows in the prompt, which stays open.
    pub fn prompt(
        &mut self,
        prompt: Prompt,
        accept: impl Fn(&mut Self, &str) -> Result<(), String> + 'static,
    ) {
        let accept = move |app: &mut Self, response| match response {
            Response::Text(text) => accept(app, &text),
            _ => Ok(()),
        };
        self.dialogs.push_back((Dialog::Prompt(Box::new(prompt)), Box::new(accept)));
    }

    /// Asks for one item of a list, and passes on its position.
    pub fn pick(&mut self, picker: Picker, accept: impl FnOnce(&mut Self, usize) + 'static) {
        self.open(Dialog::Picker(Box::new(picker)), |app, response| {
            if let Response::Picked(item) = response {
                accept(app, item);
            }
        });
    }

    /// Asks a question that one key answers, and passes on that key. `Esc` answers nothing.
    pub fn ask(&mut self, question: Question, accept: impl FnOnce(&mut Self, char) + 'static) {
        self.open(Dialog::Question(question), |app, response| {
            if let Response::Answer(key) = response {
                accept(app, key);
            }
        });
    }

    /// Shows text that scrolls, until it is dismissed.
    pub fn page(&mut self, title: impl Into<String>, report: Report) {
        self.open(Dialog::page(title, report, None), |_, _| {});
    }

    /// Opens any dialog, and passes on its answer.
    pub fn open(&mut self, dialog: Dialog, accept: impl FnOnce(&mut Self, Response) + 'static) {
        let mut accept = Some(accept);
        let accept = move |app: &mut Self, response| {
            if let Some(accept) = accept.take() {
                accept(app, response);
            }
            Ok(())
        };
        self.dialogs.push_back((dialog, Box::new(accept)));
    }

    /// Runs `job` on a worker thread and hands its result to `then`. Newer work under the same `label`
    /// cancels it, as does `Esc`, and then `then` never runs.
    pub fn work<T: Send + 'static>(
        &mut self,
        label: &'static str,
        job: impl FnOnce(&Progress) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + 'static,
    ) {
        self.continuations.retain(|(lane, _)| *lane != Lane::Work(label));
        self.spawn(Lane::Work(label), job, then);
    }

    pub fn is_working_on(&self, label: &'static str) -> bool {
        self.continuations.iter().any(|(lane, _)| *lane == Lane::Work(label))
    }

    /// Like [`Self::work`], in [`Lane::Io`].
    pub fn io<T: Send + 'static>(
        &mut self,
        job: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + 'static,
    ) {
        self.spawn(Lane::Io, |_| job(), then);
    }

    pub fn spawn<T: Send + 'static>(
        &mut self,
        lane: Lane,
        job: impl FnOnce(&Progress) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + 'static,
    ) {
        let (task, mut then) = (self.cx.spawn(lane, job), Some(then));
        let continuation = move |app: &mut Self| match task.poll() {
            Poll::Running => false,
            Poll::Stopped => true,
            Poll::Done(result) => then.take().map(|then| then(app, result)).is_some(),
        };
        self.continuations.push_back((lane, Box::new(continuation)));
    }

    /// Applies the results that have come, in the order in which their jobs were started.
    pub fn finish_jobs(&mut self) {
        let mut at = 0;
        while let Some((lane, mut continuation)) = self.continuations.remove(at) {
            if continuation(self) {
                // It may have cancelled others.
                at = 0;
            } else {
                self.continuations.insert(at, (lane, continuation));
                at += 1;
            }
        }
    }
}
