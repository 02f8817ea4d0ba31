//! Dispatches an event: to the open dialog, else to the pane, else to a command.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEventKind, MouseEventKind};
use ratatui::layout::Rect;

use super::app::App;
use super::context::PracticePhase;
use super::key::Key;
use super::launch::Launch;
use super::widgets::{Dialog, Response};
use super::{commands, input, view};
use crate::config::{BadSetting, Config};

impl App {
    /// The first event must be a resize.
    pub fn start(config: &Config, mut launch: Launch) -> Result<Self, BadSetting> {
        let (table, opening, exercise) =
            (launch.table.clone(), launch.opening.take(), launch.exercise.take());
        let mut app = Self::new(config, launch, commands::all())?;
        commands::files::start(table, opening, &mut app);
        if let Some(exercise) = exercise {
            commands::exercise::start(exercise, &mut app);
        }
        Ok(app)
    }

    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::Resize(width, height) => self.screen = Rect::new(0, 0, *width, *height),
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) => {
                let is_bound = self.cx.keymap.is_bound((*key).into());
                if let Some(key) = input::after_escape(*key, self.is_typing()).filter(|_| !is_bound) {
                    self.handle(&Event::Key(KeyCode::Esc.into()));
                    return self.handle(&Event::Key(key));
                }
                let keeps_line_feeds = self.dialogs.is_empty() && self.pane().takes_line_feeds();
                let alias = input::control_alias(*key).filter(|&code| {
                    (!is_bound || self.is_typing()) && (code != KeyCode::Enter || !keeps_line_feeds)
                });
                self.input(&Event::Key(alias.map_or(*key, Into::into)));
            }
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => {}
            Event::Mouse(_) | Event::Paste(_) => self.input(event),
            Event::FocusGained | Event::FocusLost => {}
        }
        self.settle();
    }

    /// The watched file may have changed.
    pub fn file_changed(&mut self) {
        commands::files::reload(self);
    }

    /// How long to wait between ticks, while something plays.
    pub fn pace(&self) -> Option<Duration> {
        self.pane().pace().filter(|_| self.dialogs.is_empty() && !self.cx.is_asking())
    }

    pub fn tick(&mut self) {
        let (pane, cx) = self.pane_mut();
        if pane.pace().is_some() && !cx.is_asking() {
            pane.tick(cx);
        }
        self.settle();
    }

    /// Applies the results of jobs, brings the pane up to date, and runs the commands that were queued.
    pub fn settle(&mut self) {
        self.finish_jobs();
        loop {
            commands::tour::follow(self);
            self.cx.area = view::pane_area(self);
            let (pane, cx) = self.pane_mut();
            pane.sync(cx);
            if self.sync_practice() {
                continue;
            }
            let Some(name) = self.cx.queued.pop_front() else { break };
            self.run(&name);
        }
        self.network.autosave.sync(&self.network.session.document, &mut self.cx);
        if let Some((dialog, _)) = self.dialogs.front_mut() {
            dialog.sync(&mut self.cx);
        }
    }

    /// Takes up the pane's next question. Says whether the phase changed, which the pane has yet to learn.
    fn sync_practice(&mut self) -> bool {
        let quiz = self.practice.is_some().then(|| self.pane().quiz(&self.cx));
        let phase = self.practice.as_mut().zip(quiz).map_or(PracticePhase::Off, |(practice, quiz)| {
            practice.sync(quiz);
            if practice.question.is_some() { PracticePhase::Asking } else { PracticePhase::Showing }
        });
        std::mem::replace(&mut self.cx.practice, phase) != phase
    }

    fn is_typing(&self) -> bool {
        self.dialog().map_or_else(|| self.takes_text(), Dialog::takes_text)
    }

    fn input(&mut self, event: &Event) {
        if !matches!(event, Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Up(_))) {
            self.cx.message = None;
        }
        let key = event.as_key_event().map(Key::from);
        let key_of = |command| key.filter(|key| self.cx.keymap.keys(command).contains(key));
        if let Some(key) = key_of("app.suspend").filter(|key| !key.types_text()) {
            return self.press(key);
        }
        // Nothing may happen unseen. A question still shows, since quitting can lead to one.
        if view::is_too_small(self) && !matches!(self.dialog(), Some(Dialog::Question(_))) {
            if key_of("app.quit").or(key_of("app.interrupt")).is_some() {
                self.dialogs.pop_front();
                self.cx.run("app.quit");
            }
            return;
        }
        if !self.dialogs.is_empty() {
            return self.input_to_dialog(event);
        }
        if let Some(pane) = view::clicked_tab(self, event) {
            return self.shown = pane;
        }
        self.tour.is_offered &= key.is_none();
        if self.practice.as_mut().is_some_and(|practice| practice.input(event)) {
            return;
        }
        let (pane, cx) = self.pane_mut();
        if pane.input(event, cx) {
            return;
        }
        if let Some(key) = key {
            self.press(key);
        } else if let Event::Paste(text) = event {
            commands::paste(self, text);
        }
    }

    fn press(&mut self, key: Key) {
        if let Some(name) = self.command_for(key, &self.offered().collect::<Vec<_>>()).map(String::from) {
            self.run(&name);
        } else if !self.takes_text() {
            commands::help::excuse_key(self, key);
        }
    }

    /// Runs a command, or says why it cannot run now.
    fn run(&mut self, name: &str) {
        let commands = self.commands.clone();
        let Some(command) = commands.iter().find(|command| command.name == name) else { return };
        match commands::help::excuse(self, command) {
            None => {
                self.tour.note(name);
                (command.run)(self);
            }
            Some(excuse) => self.cx.say(excuse),
        }
    }

    fn input_to_dialog(&mut self, event: &Event) {
        let mut waiting = std::mem::take(&mut self.dialogs);
        let Some((mut dialog, mut accept)) = waiting.pop_front() else { return };
        let stays = match dialog.input(event) {
            Response::Stay => true,
            Response::Close => false,
            answer => accept(self, answer).map_err(|error| dialog.reject(error)).is_err(),
        };
        if stays {
            self.dialogs.push_front((dialog, accept));
        }
        // What follows from the answer comes before anything that has been waiting.
        self.dialogs.append(&mut waiting);
    }
}

/// Checks the `keys` setting against the command table.
pub fn check_keys(config: &Config) -> Result<(), BadSetting> {
    if !config.keys.is_empty() {
        App::new(config, Launch::default(), commands::all())?;
    }
    Ok(())
}

/// Every command with its keys under `config`, as Markdown.
pub fn key_reference(config: &Config) -> Result<String, BadSetting> {
    Ok(commands::help::reference(&App::new(config, Launch::default(), commands::all())?))
}
