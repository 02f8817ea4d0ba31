//! Where the guided tour stands, and its banner under the pane.

use super::context::Context;
use crate::text::{Rich, Role};

pub struct Tour {
    /// The present stop, counted from 0, and how many there are.
    pub stop: Option<(usize, usize)>,
    /// What the stop says now. A command's name in braces stands for its key.
    pub text: &'static str,
    /// The commands that have run since the stop began.
    tried: Vec<String>,
    /// Whether the top line still invites a newcomer.
    pub is_offered: bool,
}

impl Tour {
    pub fn new(is_offered: bool) -> Self {
        Self { stop: None, text: "", tried: Vec::new(), is_offered }
    }

    pub fn is_on(&self) -> bool {
        self.stop.is_some()
    }

    pub fn go_to(&mut self, stop: Option<(usize, usize)>) {
        (self.stop, self.tried) = (stop, Vec::new());
    }

    pub fn note(&mut self, command: &str) {
        if self.is_on() && !self.has_tried(&[command]) {
            self.tried.push(command.into());
        }
    }

    pub fn has_tried(&self, commands: &[&str]) -> bool {
        self.tried.iter().any(|tried| commands.contains(&tried.as_str()))
    }

    pub fn end(&mut self) {
        self.stop = None;
    }

    /// The lines under the pane, in `width` cells. There are none unless the tour is on.
    pub fn banner(&self, width: usize, cx: &Context) -> Vec<Rich> {
        let Some((stop, stops)) = self.stop else { return Vec::new() };
        let onward =
            if stop + 1 < stops { "{tour.next} next  {tour.end} leave" } else { "{tour.next} finish" };
        let mut title = Rich::new(format!("Tour {} of {stops}  ", stop + 1), Role::Strong);
        title.append(&cx.with_keys(onward));
        banner_lines(title, cx.with_keys(self.text), width, cx)
    }

    pub fn invitation(&self, cx: &Context) -> Option<Rich> {
        self.is_offered.then(|| cx.with_keys("New here? {tour.next} starts a tour"))
    }
}

/// `title` on a rule, and `text` under it.
pub fn banner_lines(title: Rich, text: Rich, width: usize, cx: &Context) -> Vec<Rich> {
    let rule = "━".repeat(width.saturating_sub(cx.theme.width(title.clone()) + 1));
    let text = text.spelled(cx.theme.ascii).wrapped(width);
    [title.and(format!(" {rule}"), Role::Warning)].into_iter().chain(text).collect()
}
