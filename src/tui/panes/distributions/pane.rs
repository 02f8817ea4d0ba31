//! What the three panes have in common: a picture under tabs, with a story, one control and a range or, with details,
//! beside all the parameters and figures.

use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use super::lesson::{Lesson, split_rows};
use super::parameter::{Control, Parameter, item, row};
use crate::document::UndoHistory;
use crate::draw::Theme;

use crate::text::{Rich, Role, ascii};
use crate::tui::context::Context;
use crate::tui::pane::{Pane, Quiz};
use crate::tui::widgets::{Motion, Scroll, Tabs, click, cycled, item_at, wheel};

const FRAME_TIME: Duration = Duration::from_millis(160);
const PAGE: isize = 5;
/// The story, and then the result, give way to the picture rather than leave it fewer rows than this.
const SHORTEST_PICTURE: u16 = 7;
/// In fewer rows than this, the control and the range take turns on one line.
const ROOM_FOR_RANGE: u16 = 18;
/// Longer lines of prose are hard to read.
const WIDEST_PROSE: u16 = 100;
/// Past this many, the oldest steps of undo are dropped.
const MAX_UNDO_STEPS: usize = 1000;

/// A kind of change to the setup. Equal changes in a row are undone together.
#[derive(PartialEq)]
pub enum SetupChange {
    /// With the place and the label of the parameter.
    Adjusting(usize, String),
    Observing,
    Playing,
}

pub struct LessonPane<L: Lesson> {
    pub lesson: L,
    pub tab: L::Tab,
    /// The selected parameter.
    pub cursor: usize,
    pub playing: bool,
    /// [`Context::details`], as of the last event.
    details: bool,
    /// The kind of change that this event made.
    pub change: Option<SetupChange>,
    /// The setup after the last event. It is compared after each, so no command can be left out of undo.
    recorded: L::Setup,
    history: UndoHistory<L::Setup, SetupChange>,
    list: Scroll,
    facts: Scroll,
}

/// The two frames, and the two parts of the panel's inside.
struct LessonAreas {
    picture: Rect,
    panel: Rect,
    list: Rect,
    facts: Rect,
}

impl LessonAreas {
    /// The question takes the picture's place.
    fn in_practice<L: Lesson>(pane: &LessonPane<L>, area: Rect) -> Self {
        if L::ADJUSTS_IN_PRACTICE {
            return Self::new(pane, area);
        }
        Self { picture: area, panel: Rect::ZERO, list: Rect::ZERO, facts: Rect::ZERO }
    }

    fn new<L: Lesson>(pane: &LessonPane<L>, area: Rect) -> Self {
        if !pane.details {
            let rows = if area.height < ROOM_FOR_RANGE { 1 } else { pane.parameters().len() as u16 };
            let list = Rect::new(area.x + 2, area.bottom() - 1 - rows, area.width - 4, rows);
            return Self { picture: area, panel: Rect::ZERO, list, facts: Rect::ZERO };
        } else if L::is_wide(pane.tab) {
            let list = Rect::new(area.x + 1, area.bottom() - 1, area.width - 2, 1);
            let picture = Rect { height: area.height - 1, ..area };
            return Self { picture, panel: Rect::ZERO, list, facts: Rect::ZERO };
        }
        let width = (area.width * 2 / 7).clamp(28, 44);
        let panel = Rect { x: area.right() - width, width, ..area };
        let inside = panel.inner(Margin::new(2, 1));
        let [list, facts] = split_rows(inside, (pane.parameters().len() as u16).min(inside.height * 3 / 5));
        Self { picture: Rect { width: area.width - width, ..area }, panel, list, facts }
    }
}

impl<L: Lesson> Pane for LessonPane<L> {
    fn sync(&mut self, cx: &mut Context) {
        let was_cancelled = self.lesson.is_cancelled();
        self.lesson.sync(cx);
        self.playing &= was_cancelled || !self.lesson.is_cancelled();
        let (setup, change) = (self.lesson.setup(), self.change.take());
        if setup != self.recorded {
            self.history.record(std::mem::replace(&mut self.recorded, setup), 1, "", change);
        }
        ascii::keep_apart(self.lesson.names().iter());
        if self.details != cx.details {
            let was_on_range = self.selected().is_range();
            self.details = cx.details;
            self.cursor =
                self.parameters().iter().position(|one| was_on_range && one.is_range()).unwrap_or(0);
        }
        self.cursor = self.cursor.min(self.parameters().len() - 1);
        if self.lesson.tabs(self.tab, self.details).iter().all(|(tab, _)| *tab != self.tab) {
            self.show(L::Tab::default());
        }
    }

    fn input(&mut self, event: &Event, cx: &mut Context) -> bool {
        if cx.is_asking() {
            return false;
        }
        let LessonAreas { picture, list, facts, .. } = LessonAreas::new(self, cx.area);
        if let Some(at) = click(event, Rect { height: 1, ..picture }) {
            self.show(self.tabs().at(at.x.saturating_sub(picture.x + 2)).unwrap_or(self.tab));
        } else if let Some(at) = click(event, list) {
            self.click_parameter(at, list, cx);
        } else if let Some(lines) = wheel(event, facts) {
            self.facts.by(lines);
        } else if let Some(lines) = wheel(event, list) {
            self.select(lines.signum());
        }
        false
    }

    fn pace(&self) -> Option<Duration> {
        self.playing.then_some(FRAME_TIME)
    }

    fn tick(&mut self, _cx: &mut Context) {
        // Newer work cancels older, so running ahead of the picture would leave it never drawn.
        if self.lesson.is_current(self.tab) || self.lesson.is_cancelled() {
            (self.playing, self.change) = (self.lesson.advance(self.tab), Some(SetupChange::Playing));
        }
    }

    fn reset_view(&mut self) {
        self.show(L::Tab::default());
        (self.cursor, self.playing) = (0, false);
    }

    fn render(&self, cx: &Context, buf: &mut Buffer) {
        let (LessonAreas { picture, panel, list, facts }, theme) =
            (LessonAreas::new(self, cx.area), &cx.theme);
        if cx.is_asking() {
            let LessonAreas { picture, panel, list, .. } = LessonAreas::in_practice(self, cx.area);
            theme.frame(Rich::new("Work it out", Role::Strong), false, picture, buf);
            if !panel.is_empty() {
                self.draw_parameters(panel, list, cx, buf);
            }
            return;
        }
        let inside = theme.frame(self.tabs().line(), false, picture, buf);
        if !self.details {
            let above = Rect { y: inside.y, height: inside.height - list.height, ..list };
            self.lesson.draw(self.tab, self.tell(above, theme, buf), cx, buf);
            let first = if list.height == 1 { self.cursor } else { 0 };
            return theme.write_lines(self.controls(cx).into_iter().skip(first), list, buf);
        }
        self.lesson.draw(self.tab, inside.inner(Margin::new(u16::from(inside.width > 60), 0)), cx, buf);
        if L::is_wide(self.tab) {
            let mut line = Rich::default();
            strip(self, list.width, theme).iter().for_each(|item| line.append(item));
            return theme.write(line, list, buf);
        }
        self.draw_parameters(panel, list, cx, buf);
        let mut lines = theme.lay_out(&self.lesson.facts(self.tab, facts.width, theme), facts.width);
        for paragraph in self.lesson.notes(self.tab) {
            let more = Rich::new(paragraph, Role::Muted).spelled(theme.ascii).wrapped(facts.width.into());
            if lines.len() + more.len() >= facts.height.into() {
                break;
            }
            lines.extend([Rich::default()].into_iter().chain(more));
        }
        self.facts.draw(&lines, None, facts, theme, buf);
    }

    fn quiz(&self, cx: &Context) -> Quiz {
        let (questions, next) = self.lesson.questions(cx.theme.digits);
        Quiz {
            questions,
            area: LessonAreas::in_practice(self, cx.area).picture.inner(Margin::new(2, 1)),
            next,
        }
    }

    fn caption(&self, _cx: &Context) -> Rich {
        self.lesson.caption()
    }

    fn notice(&self, cx: &Context) -> Rich {
        if self.lesson.is_cancelled() && !self.lesson.is_current(self.tab) {
            let warning = "Cancelled, so the picture is out of date. Any change draws it again.";
            return Rich::new(warning, Role::Warning);
        }
        self.lesson.notice(self.tab, cx)
    }
}

impl<L: Lesson> LessonPane<L> {
    pub fn new(lesson: L) -> Self {
        let (recorded, history) = (lesson.setup(), UndoHistory::new(MAX_UNDO_STEPS));
        let (tab, list, facts) = Default::default();
        Self {
            lesson,
            tab,
            cursor: 0,
            playing: false,
            details: false,
            change: None,
            recorded,
            history,
            list,
            facts,
        }
    }

    /// Keeps the same parameter selected, if the new tab has it.
    pub fn show(&mut self, tab: L::Tab) {
        let label = self.selected().label;
        self.tab = tab;
        self.cursor = self.parameters().iter().position(|parameter| parameter.label == label).unwrap_or(0);
    }

    /// Shows a tab that only the details have.
    pub fn show_in_detail(&mut self, tab: L::Tab, cx: &mut Context) {
        cx.details = true;
        self.show(tab);
    }

    pub fn parameters(&self) -> Vec<Parameter<L>> {
        if self.details {
            self.lesson.parameters(self.tab)
        } else {
            let range = self.lesson.range(self.tab).map(|range| Parameter { label: "Range".into(), ..range });
            [self.lesson.control(self.tab)].into_iter().chain(range).collect()
        }
    }

    pub fn selected(&self) -> Parameter<L> {
        let mut parameters = self.parameters();
        parameters.swap_remove(self.cursor.min(parameters.len() - 1))
    }

    /// Up and down select a parameter, left and right adjust it, and the pages scroll the figures.
    pub fn go(&mut self, motion: Motion, cx: &mut Context) {
        match (motion, motion.offsets(PAGE)) {
            (Motion::Up | Motion::Down, _) if self.parameters().len() == 1 => {
                cx.say(cx.with_keys("This tab has one control. {app.details} shows the details."))
            }
            (Motion::Up | Motion::Down, (rows, _)) => self.select(rows),
            (Motion::Left | Motion::Right, _) => self.adjust(motion == Motion::Right, cx),
            (_, (rows, _)) => self.facts.by(rows),
        }
    }

    pub fn turn(&mut self, by: isize) {
        let tabs: Vec<_> = self.lesson.tabs(self.tab, self.details).into_iter().map(|(tab, _)| tab).collect();
        self.show(cycled(&tabs, self.tab, by));
    }

    pub fn play(&mut self) {
        self.playing = !self.playing;
        if self.playing {
            let tab = self.lesson.start(self.tab);
            self.show(tab);
            self.change = Some(SetupChange::Playing);
        }
    }

    pub fn undo(&mut self, cx: &mut Context) {
        if self.history.undo(&mut self.recorded).is_none() {
            return cx.say("There is nothing to undo.");
        }
        self.restore("Undid the last change.", cx);
    }

    pub fn redo(&mut self, cx: &mut Context) {
        if self.history.redo(&mut self.recorded).is_none() {
            return cx.say("There is nothing to redo.");
        }
        self.restore("Redid the change.", cx);
    }

    fn restore(&mut self, message: &str, cx: &mut Context) {
        self.lesson.restore(self.recorded.clone());
        self.playing = false;
        cx.say(message);
    }

    fn select(&mut self, by: isize) {
        self.cursor = (self.cursor as isize + by).rem_euclid(self.parameters().len() as isize) as usize;
    }

    fn adjust(&mut self, up: bool, cx: &mut Context) {
        let parameter = self.selected();
        if parameter.is_at_end(up) {
            return cx.say(format!("{} can go no {}.", parameter.label, if up { "higher" } else { "lower" }));
        }
        self.change = Some(SetupChange::Adjusting(self.cursor, parameter.label.clone()));
        if let Err(reason) = parameter.adjust(&mut self.lesson, up) {
            cx.fail(reason);
        }
    }

    fn tabs(&self) -> Tabs<L::Tab> {
        Tabs::new(self.lesson.tabs(self.tab, self.details), self.tab, Rich::new(" · ", Role::Frame))
    }

    fn draw_parameters(&self, panel: Rect, list: Rect, cx: &Context, buf: &mut Buffer) {
        let theme = &cx.theme;
        let title = Rich::new("Adjust", Role::Strong)
            .and(format!(" · {} to type", cx.key(L::TYPE_COMMAND)), Role::Muted);
        theme.frame(title, true, panel, buf);
        let row = |(at, parameter)| row(parameter, at == self.cursor, list.width.into(), theme);
        let rows: Vec<Rich> = self.parameters().iter().enumerate().map(row).collect();
        self.list.draw(&rows, Some(self.cursor), list, theme, buf);
    }

    /// Without details, a line for each parameter, with what to press.
    fn controls(&self, cx: &Context) -> Vec<Rich> {
        let line = |(at, parameter): (usize, &Parameter<L>)| {
            let (is_selected, value) = (at == self.cursor, parameter.shown(cx.theme.digits));
            let is_unmarked = matches!(parameter.control, Control::Range { marked: None, .. });
            let words = match (parameter.is_range(), is_selected) {
                (false, true) => self.lesson.invitation(),
                (false, false) => "Press {#.up} to change it.",
                (true, true) if is_unmarked => "Press {#.type} to type one, or {#.more} for an example.",
                (true, true) => "Press {#.less} or {#.more} to slide it.",
                (true, false) if is_unmarked => "Press {#.down} to mark a range and see its chance.",
                (true, false) => "Press {#.down} to change it.",
            };
            let pane = L::TYPE_COMMAND.trim_end_matches(".type");
            item(&parameter.label, &value, is_selected).then(&cx.with_keys(&words.replace('#', pane)))
        };
        self.parameters().iter().enumerate().map(line).collect()
    }

    /// Writes the story at the head of `area` and the result at its foot, and gives the room between.
    fn tell(&self, area: Rect, theme: &Theme, buf: &mut Buffer) -> Rect {
        let wrapped =
            |text: Rich| text.spelled(theme.ascii).wrapped_within(area.width.min(WIDEST_PROSE).into(), 3);
        let (story, result) =
            (wrapped(self.lesson.story(self.tab).into()), wrapped(self.lesson.result(self.tab)));
        // Two rows even for one line, so that the picture holds still while the numbers change.
        let gap = u16::from(area.height > 24);
        let [head, foot] = [&story, &result].map(|lines| lines.len().max(2) as u16 + gap);
        let head = if area.height >= head + foot + SHORTEST_PICTURE { head } else { 0 };
        if area.height <= foot + SHORTEST_PICTURE {
            return area;
        }
        theme.write_lines(story, Rect { height: head, ..area }, buf);
        let height = result.len() as u16;
        theme.write_lines(result, Rect { y: area.bottom() - height, height, ..area }, buf);
        Rect { y: area.y + head, height: area.height - head - foot, ..area }
    }

    /// A click selects a row; on the selected row, it adjusts by the arrows and types between them.
    fn click_parameter(&mut self, at: Position, list: Rect, cx: &mut Context) {
        let theme = cx.theme;
        if !self.details {
            let row = usize::from(at.y - list.y);
            if list.height > 1 && row != self.cursor {
                return self.cursor = row;
            }
            let control = self.selected();
            let (label, value) =
                (theme.width(control.label.as_str()), theme.width(control.shown(theme.digits)));
            return match usize::from(at.x - list.x).checked_sub(label) {
                Some(0..=2) => self.adjust(false, cx),
                Some(column) if column < value + 3 => cx.run(L::TYPE_COMMAND),
                Some(column) if column < value + 6 => self.adjust(true, cx),
                _ => {}
            };
        } else if L::is_wide(self.tab) {
            let clicked = item_at(strip(self, list.width, &theme).iter().map(Rich::width), at.x - list.x);
            return self.cursor = clicked.unwrap_or(self.cursor);
        }
        let row = self.list.first() + usize::from(at.y - list.y);
        let (from_right, value) =
            (usize::from(list.right() - at.x), theme.width(self.selected().shown(theme.digits)));
        match from_right {
            _ if row != self.cursor => self.cursor = row,
            ..=2 => self.adjust(true, cx),
            _ if (value + 3..=value + 4).contains(&from_right) => self.adjust(false, cx),
            _ => cx.run(L::TYPE_COMMAND),
        }
    }
}

/// The parameters side by side. The first are left blank if they would push the selected one past `width`.
fn strip<L: Lesson>(pane: &LessonPane<L>, width: u16, theme: &Theme) -> Vec<Rich> {
    let item =
        |(at, one): (usize, &Parameter<L>)| item(&one.label, &one.shown(theme.digits), at == pane.cursor);
    let mut items: Vec<Rich> = pane.parameters().iter().enumerate().map(item).collect();
    for at in 0..pane.cursor {
        if items.iter().take(pane.cursor + 1).map(Rich::width).sum::<usize>() > width.into() {
            items[at] = Rich::default();
        }
    }
    items
}
