//! Practice mode: the question that stands in for a pane's next number, the field for its answer, and the tally.

use std::collections::HashSet;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::context::Context;
use super::key::Key;
use super::pane::Quiz;
use super::widgets::{Field, Scroll, wheel};
use crate::analysis::practice::{Question, Verdict};
use crate::text::number::{amount, probability};
use crate::text::{Rich, Role};

/// What is said in place of a view that practice hides.
pub const WITHHELD: &str = "That would give the answers away. {practice.toggle} ends practice.";

/// Longer arithmetic is left out of the line that gives the answer.
const LONGEST_ARITHMETIC: usize = 100;
const WIDEST_CARD: u16 = 76;
const PAGE: isize = 5;

/// A question's prompt, and the bits of its answer.
type QuestionId = (String, u64);

fn id(question: &Question) -> QuestionId {
    (question.prompt.clone(), question.answer.to_bits())
}

#[derive(Default)]
pub struct Practice {
    /// The first of the pane's questions that is not settled.
    pub question: Option<Question>,
    area: Rect,
    /// What to press once nothing is left to ask here.
    next: &'static str,
    field: Field,
    /// The last try at this question, and what was wrong with it.
    remark: Rich,
    shows_hint: bool,
    scroll: Scroll,
    missed: HashSet<QuestionId>,
    /// Those that were answered or shown.
    settled: HashSet<QuestionId>,
    right_first_time: usize,
}

impl Practice {
    pub fn sync(&mut self, Quiz { questions, area, next }: Quiz) {
        let is_open =
            |question: &Question| question.answer.is_finite() && !self.settled.contains(&id(question));
        let question = questions.into_iter().find(is_open);
        if question.as_ref().map(id) != self.question.as_ref().map(id) {
            (self.field, self.remark, self.shows_hint, self.scroll) = Default::default();
        }
        (self.question, self.area, self.next) = (question, area, next);
    }

    pub fn is_typing(&self) -> bool {
        !self.field.text().is_empty()
    }

    /// What can start a number starts the answer, and from then on the field has every key but those that end it.
    pub fn input(&mut self, event: &Event) -> bool {
        if self.question.is_none() {
            return false;
        }
        let key = event.as_key_event();
        let scrolled = match key.map(|key| key.code) {
            Some(KeyCode::PageUp) => Some(-PAGE),
            Some(KeyCode::PageDown) => Some(PAGE),
            _ => wheel(event, self.area),
        };
        if let Some(lines) = scrolled {
            self.scroll.by(lines);
            return true;
        }
        let Some(key) = key else { return self.field.input(event) };
        let is_chord = Key::from(key).is_chord();
        let is_ours = match key.code {
            KeyCode::Enter | KeyCode::Esc => false,
            _ if self.is_typing() => true,
            KeyCode::Char(c) => Key::from(key).types_text() && (c.is_ascii_digit() || ".-(".contains(c)),
            _ => false,
        };
        is_ours && (self.field.input(event) || !is_chord)
    }

    pub fn clear(&mut self) {
        self.field = Field::default();
    }

    pub fn check(&mut self, cx: &mut Context) {
        let Some(question) = &self.question else { return };
        let (verdict, hint) = (question.judge(self.field.text()), &question.hint);
        let remark = match verdict {
            Verdict::Right => {
                self.right_first_time += usize::from(!self.missed.contains(&id(question)));
                return self.settle(Rich::new("✓ Right: ", Role::Good), cx);
            }
            Verdict::Unreadable if !question.options.is_empty() => "Type the number of one of these.".into(),
            Verdict::Unreadable => "Write it like 0.27, 27%, 3/11 or 0.9*0.3.".into(),
            Verdict::Vague => "That is too rough to judge. Give more digits.".into(),
            Verdict::Slip(slip) => slip.diagnosis().into(),
            Verdict::Close => format!("Close, but not to the digits given. {hint}"),
            Verdict::Wrong => format!("Not that. {hint}"),
        };
        if matches!(verdict, Verdict::Unreadable | Verdict::Vague) {
            self.remark = Rich::new(remark, Role::Warning);
            return;
        }
        let is_second_miss = !self.missed.insert(id(question));
        self.shows_hint |= is_second_miss || !matches!(verdict, Verdict::Slip(_));
        let tried = Rich::new(format!("✗ {}", self.field.text().trim()), Role::Error)
            .truncated(self.area.width.into());
        self.remark = tried.and(format!("  {remark}"), Role::Plain);
        self.clear();
    }

    pub fn reveal(&mut self, cx: &mut Context) {
        self.settle("The answer: ".into(), cx);
    }

    fn settle(&mut self, lead: Rich, cx: &mut Context) {
        let Some(question) = &self.question else { return };
        let Question { answer, options, arithmetic, .. } = question;
        let value = match options.get(*answer as usize) {
            Some(option) => option.clone(),
            None if (0.0..1.0).contains(answer) => probability(*answer, cx.theme.digits),
            None => amount(*answer, cx.theme.digits),
        };
        let is_telling = arithmetic.contains(['×', '+', '/', '−']) && arithmetic.len() <= LONGEST_ARITHMETIC;
        let working = if is_telling { format!("{arithmetic} = ") } else { String::new() };
        cx.say(lead.and(working, Role::Plain).and(value, Role::Strong).and(".", Role::Plain));
        self.settled.insert(id(question));
    }

    /// `3 of 4 right`, first time. There is none until something is typed, so a room is not marked for a teacher's reveals.
    pub fn tally(&self) -> Option<String> {
        let has_tried = self.right_first_time > 0 || !self.missed.is_empty();
        (has_tried && !self.settled.is_empty())
            .then(|| format!("{} of {} right", self.right_first_time, self.settled.len()))
    }

    pub fn caption(&self) -> Rich {
        let tally = self.tally().map(|tally| format!(" · {tally}"));
        Rich::new("Practice", Role::Strong).and(tally.unwrap_or_default(), Role::Plain)
    }

    /// What to press, unless the pane has more to say.
    pub fn notice(&self, cx: &Context) -> Option<Rich> {
        let text = match self.question {
            Some(_) if self.is_typing() => "{practice.check} checks it. {practice.clear} clears it.",
            Some(_) => {
                "Type the answer and press Enter, or {practice.reveal} shows it. {practice.toggle} ends practice."
            }
            None => self.next,
        };
        (!text.is_empty()).then(|| cx.with_keys(text))
    }

    /// The prompt and the field always show, and what is given scrolls between them.
    pub fn render(&self, cx: &Context, buf: &mut Buffer) {
        let Some(question) = &self.question else { return };
        let (theme, area) = (&cx.theme, self.area);
        let width = area.width.min(WIDEST_CARD);
        let wrapped = |text: Rich, share: u16| {
            text.spelled(theme.ascii).wrapped_within(width.into(), (area.height / share).max(1).into())
        };
        let (prompt, remark) =
            (wrapped(Rich::new(&question.prompt, Role::Strong), 2), wrapped(self.remark.clone(), 3));

        let unlit = |line: Rich| {
            let role = |role| if role == Role::Lit && !self.shows_hint { Role::Plain } else { role };
            line.parts().fold(Rich::default(), |line, (text, own)| line.and(text, role(own)))
        };
        let mut given: Vec<Rich> = theme.lay_out(&question.given, width).into_iter().map(unlit).collect();
        given.extend((!given.is_empty() && !question.options.is_empty()).then(Rich::default));
        for (at, option) in question.options.iter().enumerate() {
            let name = if question.numbers_options() { option.as_str() } else { "" };
            given.push(
                Rich::new(question.typed(at as f64), Role::Accent).and(format!("  {name}"), Role::Plain),
            );
        }

        // The blank lines round what is given go first, when room is short.
        let room = area.height.saturating_sub((prompt.len() + 1 + remark.len()) as u16);
        let height = room.min(given.len() as u16);
        let (above, below) = (u16::from(room > height), u16::from(room > height + 1));
        let rows = |y: u16, height: u16| Rect { y, height, ..area }.intersection(area);
        let top = area.y + prompt.len() as u16 + above;
        theme.write_lines(prompt, area, buf);
        self.scroll.draw(&given, None, rows(top, height), theme, buf);
        let field = top + height + below;
        self.field.render(rows(field, 1), theme, buf);
        theme.write_lines(remark, rows(field + 1, area.height), buf);
    }
}
