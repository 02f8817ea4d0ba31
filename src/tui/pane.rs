//! What the explorer asks of the pane that shows.

use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::context::Context;
use crate::analysis::practice::Question;
use crate::text::Rich;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaneId {
    Coins,
    Gaussian,
    Conjugate,
    Network,
}

impl PaneId {
    pub const ALL: [Self; 4] = [Self::Coins, Self::Gaussian, Self::Conjugate, Self::Network];

    pub const fn title(self) -> &'static str {
        match self {
            Self::Coins => "Coins",
            Self::Gaussian => "Gaussian",
            Self::Conjugate => "Conjugate",
            Self::Network => "Network",
        }
    }
}

/// What practice asks about the place where a pane stands.
pub struct Quiz {
    pub questions: Vec<Question>,
    /// Left blank by the pane while one of them is asked.
    pub area: Rect,
    /// What to press for more, as [`Context::with_keys`] takes it. Empty leaves the pane its own notice.
    pub next: &'static str,
}

pub trait Pane {
    /// Runs after every event. It takes in results, and starts the work that follows from what has changed.
    fn sync(&mut self, cx: &mut Context);

    /// Sees keys, pastes and the mouse before any command does. `true` keeps the event from going further.
    fn input(&mut self, event: &Event, cx: &mut Context) -> bool;

    fn render(&self, cx: &Context, buf: &mut Buffer);

    /// Text for the right of the top line.
    fn caption(&self, cx: &Context) -> Rich;

    /// What to notice, for the line above the footer.
    fn notice(&self, cx: &Context) -> Rich;

    fn quiz(&self, cx: &Context) -> Quiz;

    /// How often [`Pane::tick`] should run, while something plays.
    fn pace(&self) -> Option<Duration>;

    fn tick(&mut self, cx: &mut Context);

    /// Goes back to the opening view, which the tour describes. Nothing of the user's may be lost.
    fn reset_view(&mut self);

    /// While this holds, characters run no commands.
    fn takes_text(&self) -> bool {
        false
    }

    /// Whether a line feed is text here, and not another way to send `Enter`.
    fn takes_line_feeds(&self) -> bool {
        false
    }
}
