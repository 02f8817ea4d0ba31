//! What Coins, Gaussian and Conjugate each give their pane.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::parameter::Parameter;
use crate::analysis::practice::Question;
use crate::draw::Theme;
use crate::draw::charts::Plot;
use crate::report::Report;
use crate::text::Rich;
use crate::tui::context::Context;

/// What differs between the three panes: their views, their parameters and what to say about them.
pub trait Lesson: Sized {
    /// One of the pictures, which are tabs.
    type Tab: Copy + Default + PartialEq;
    /// All that the user can set or load, which is what undo brings back.
    type Setup: Clone + PartialEq;
    /// The name of the command that types a parameter.
    const TYPE_COMMAND: &'static str;
    /// Whether the parameters may show beside a question, since none of them gives its answer away.
    const ADJUSTS_IN_PRACTICE: bool = false;

    fn setup(&self) -> Self::Setup;
    fn restore(&mut self, setup: Self::Setup);

    /// The names that came from the user.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The tabs with their labels, while `shown` is the one that shows.
    fn tabs(&self, shown: Self::Tab, details: bool) -> Vec<(Self::Tab, &'static str)>;
    /// What the picture is of, in words.
    fn story(&self, tab: Self::Tab) -> String;
    /// What the picture comes to, in a sentence or two.
    fn result(&self, tab: Self::Tab) -> Rich;
    /// The parameter that shows without details.
    fn control(&self, tab: Self::Tab) -> Parameter<Self>;
    /// The range to shade, if this tab can. It shows under the control, and with details among the parameters.
    fn range(&self, tab: Self::Tab) -> Option<Parameter<Self>>;
    /// What to press, for beside the control.
    fn invitation(&self) -> &'static str;
    fn parameters(&self, tab: Self::Tab) -> Vec<Parameter<Self>>;
    fn draw(&self, tab: Self::Tab, area: Rect, cx: &Context, buf: &mut Buffer);
    /// The charts of `tab`, for a file.
    fn plots(&self, tab: Self::Tab, cx: &Context) -> Vec<Plot>;
    /// What stands under the parameters, in `width` cells.
    fn facts(&self, tab: Self::Tab, width: u16, theme: &Theme) -> Report;
    /// Paragraphs to follow the facts, as far as there is room.
    fn notes(&self, tab: Self::Tab) -> &'static [&'static str];
    fn notice(&self, tab: Self::Tab, cx: &Context) -> Rich;
    fn caption(&self) -> Rich;

    /// What practice asks before it shows the picture, and what to press for more.
    fn questions(&self, _digits: usize) -> (Vec<Question>, &'static str) {
        (
            Vec::new(),
            "There is nothing to ask here. {app.gaussian}, {app.conjugate} and {app.network} have questions.",
        )
    }

    /// Whether the picture takes the full width even with details, with the parameters on one line under it.
    fn is_wide(_tab: Self::Tab) -> bool {
        false
    }

    /// Takes in the picture's numbers, or starts the work for them.
    fn sync(&mut self, cx: &mut Context);
    /// Whether the user cancelled that work.
    fn is_cancelled(&self) -> bool;
    fn is_current(&self, tab: Self::Tab) -> bool;
    /// Gets ready to play, and gives the tab in which to.
    fn start(&mut self, tab: Self::Tab) -> Self::Tab;
    /// Plays one frame. `false` ends the play.
    fn advance(&mut self, tab: Self::Tab) -> bool;
}

/// The first `height` rows of `area`, and the rest after a blank row.
pub fn split_rows(area: Rect, height: u16) -> [Rect; 2] {
    let (height, used) = (height.min(area.height), (height + 1).min(area.height));
    [Rect { height, ..area }, Rect { y: area.y + used, height: area.height - used, ..area }]
}

/// Writes `report` at the foot of `area` and gives the room above, unless that would be under `least` rows.
pub fn footnote(report: &Report, least: u16, area: Rect, theme: &Theme, buf: &mut Buffer) -> Rect {
    let lines = theme.lay_out(report, area.width);
    let left = area.height.checked_sub(lines.len() as u16 + u16::from(area.height > 20));
    let Some(height) = left.filter(|&height| height >= least) else { return area };
    let foot = Rect { y: area.bottom() - lines.len() as u16, height: lines.len() as u16, ..area };
    theme.write_lines(lines, foot, buf);
    Rect { height, ..area }
}
