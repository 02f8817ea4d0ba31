//! The explorer with no terminal, threads or clock, for tests, benchmarks and pictures.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use itertools::Itertools;
use ratatui::buffer::Buffer;

use super::app::App;
use super::context::{Activity, Effect, Job, Lane};
use super::key::Key;
use super::launch::Launch;
use super::view;
use crate::analysis::practice::Question;
use crate::config::{BadSetting, Config};
use crate::draw::lines_of;

/// Work that asks for more work, as live sampling does, gets this many turns after each event.
const TURNS: usize = 8;

pub struct Headless {
    app: App,
    waiting: Vec<Job>,
    holding: bool,
    is_watching: bool,
    quit: bool,
}

impl Headless {
    pub fn new(config: &Config, launch: Launch, width: u16, height: u16) -> Result<Self, BadSetting> {
        let mut explorer = Self::holding_work(config, launch, width, height)?;
        explorer.hold_work(false);
        Ok(explorer)
    }

    /// As the first frame finds it, with the work that the start asked for still waiting.
    pub fn holding_work(
        config: &Config,
        launch: Launch,
        width: u16,
        height: u16,
    ) -> Result<Self, BadSetting> {
        let app = App::start(config, launch)?;
        let mut explorer = Self { app, waiting: Vec::new(), holding: true, is_watching: false, quit: false };
        explorer.send(&Event::Resize(width, height));
        Ok(explorer)
    }

    pub fn send(&mut self, event: &Event) -> &mut Self {
        self.app.handle(event);
        self.perform_effects()
    }

    /// Presses keys named as in the config file and separated by spaces. A word such as `=John` is typed,
    /// and one such as `:edit.title` runs that command from the palette.
    ///
    /// # Panics
    /// If a word names no key.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for word in keys.split_whitespace() {
            if let Some(command) = word.strip_prefix(':').filter(|name| !name.is_empty()) {
                self.press("Ctrl-P").type_text(command).press("Enter");
                continue;
            }
            match word.strip_prefix('=').filter(|text| !text.is_empty()) {
                Some(text) => self.type_text(text),
                None => self
                    .send(&Event::Key(word.parse::<Key>().unwrap_or_else(|error| panic!("{error}")).into())),
            };
        }
        self
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        text.chars()
            .fold(self, |explorer, c| explorer.send(&Event::Key(crossterm::event::KeyCode::Char(c).into())))
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(&Event::Paste(text.into()))
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), column, row);
        self.mouse(MouseEventKind::Up(MouseButton::Left), column, row)
    }

    /// Lets whatever is playing advance `count` times.
    pub fn tick(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.app.tick();
            self.perform_effects();
        }
        self
    }

    /// Reports a change to the watched file.
    pub fn touch_file(&mut self) -> &mut Self {
        if self.is_watching {
            self.app.file_changed();
        }
        self.perform_effects()
    }

    /// While `holding`, work waits as if it were slow, and the screen shows what it would meanwhile.
    pub fn hold_work(&mut self, holding: bool) -> &mut Self {
        self.holding = holding;
        self.perform_effects()
    }

    #[cfg(test)]
    pub(super) fn app(&mut self) -> &mut App {
        &mut self.app
    }

    /// What practice mode is asking, if anything.
    pub fn question(&self) -> Option<&Question> {
        self.app.practice.as_ref()?.question.as_ref()
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.app.pace().is_none()
    }

    pub fn has_quit(&self) -> bool {
        self.quit
    }

    pub fn picture(&self) -> Buffer {
        let mut buf = Buffer::empty(self.app.screen);
        view::render(&self.app, &mut buf);
        buf
    }

    /// The screen as text.
    pub fn screen(&self) -> String {
        lines_of(&self.picture()).iter().join("\n")
    }

    fn perform_effects(&mut self) -> &mut Self {
        self.drain();
        for _ in 0..if self.holding { 0 } else { TURNS } {
            for job in std::mem::take(&mut self.waiting) {
                self.run(job);
                self.drain();
            }
        }
        self.app.activity = self.waiting.first().and_then(|job| match job.lane {
            Lane::Work(label) => Some(Activity { label, share: None, elapsed: Default::default() }),
            Lane::Io | Lane::Terminal => None,
        });
        self
    }

    fn drain(&mut self) {
        while let Some(effect) = self.app.cx.effects.pop_front() {
            match effect {
                Effect::Run(job) => match job.lane {
                    Lane::Work(_) => self.waiting.push(job),
                    Lane::Io => self.run(job),
                    Lane::Terminal => {}
                },
                Effect::Watch(path) => self.is_watching = path.is_some(),
                Effect::CancelWork => {
                    self.waiting.clear();
                    self.app.settle();
                }
                Effect::Suspend => {}
                Effect::Quit => self.quit = true,
            }
        }
        self.waiting.retain(|job| job.progress.check().is_ok());
    }

    fn run(&mut self, job: Job) {
        if job.progress.check().is_ok() {
            (job.run)();
            self.app.settle();
        }
    }
}
