//! One node as a row of a list.

use super::belief::Belief;
use super::node_lines::{OBSERVED_WIDTH, belief, gauge, gist};
use super::outline::{joined, tags};
use super::view::{NodeView, Precision, cut, padded};
use crate::draw::Theme;
use crate::text::{Rich, Role, cells};

const USEFUL_BAR: usize = 8;
/// A state up to this long is not cut for the sake of the bar.
const USUAL_STATE: usize = 8;
const LONGEST_STATE: usize = 24;

/// How a row's cells are shared between a name, a state, its bar, its belief and some earlier beliefs.
#[derive(Clone, Copy)]
pub struct NodeColumns {
    name: usize,
    state: usize,
    bar: usize,
    precision: Precision,
}

impl NodeColumns {
    /// For rows of `width` cells with `earlier` earlier beliefs, given the longest name and state to be shown.
    pub fn new(width: usize, (name, state): (usize, usize), earlier: usize, theme: &Theme) -> Self {
        let precision = if width >= 56 { Precision::Full } else { Precision::FiveCells };
        let room = width.saturating_sub(5 + precision.width(theme) + earlier * (precision.width(theme) + 1));
        // Short names leave room for long states, such as the diseases of one diagnosis node.
        let spare = room.saturating_sub(name);
        let for_state = spare
            .saturating_sub(USEFUL_BAR)
            .max(spare.min(USUAL_STATE))
            .max((room * 4 / 9).min(USUAL_STATE + 2))
            .max(room / 3);
        let state = state.max(5).min(for_state).min(LONGEST_STATE);
        // Two cells are for a tag.
        let name = (name + 2).max(4).min(room - state).min((room * 3 / 5).max(20));
        Self { name, state, bar: (room - state - name).min(20), precision }
    }

    /// The last cell is kept for a tag.
    pub fn name_width(&self) -> usize {
        self.name.saturating_sub(1)
    }

    pub fn state_width(&self) -> usize {
        self.state
    }

    /// Where some rows are not of `chances`, the columns are not named for states and chances.
    pub fn heading(&self, title: &str, earlier: &[&str], chances: bool, theme: &Theme) -> Rich {
        let (figure, state) =
            (self.precision.width(theme), cells::left(if chances { "state" } else { "" }, self.state));
        let belief =
            cells::right(if earlier.is_empty() && chances { "chance" } else { "now" }, self.bar + figure + 1);
        let earlier: String = earlier.iter().map(|title| cells::right(title, figure + 1)).collect();
        Rich::new(format!("  {}", cells::left(title, self.name)), Role::Accent)
            .and(format!(" {state}{belief} {earlier}"), Role::Muted)
    }

    /// `earlier` holds beliefs that the node once had. Each shows if it reads differently from the present one.
    pub fn row(&self, view: &NodeView, state: usize, earlier: &[Belief], theme: &Theme) -> Rich {
        let cursor = Rich::new(if view.is_selected { "▶ " } else { "  " }, Role::Accent);
        // The word for a fixed node takes any cells that it lacks from the state's padding, and then from the name.
        let lacking = view
            .fixed()
            .map_or(0, |_| OBSERVED_WIDTH.saturating_sub(self.bar + self.precision.width(theme) + 1));
        let from_state = lacking.min(self.state.saturating_sub(cells::width(view.state_label(state))));
        let for_name = self.name.saturating_sub(lacking - from_state);
        let name = cut(&view.label(), for_name.saturating_sub(view.tags().len().min(1)), theme);
        let spare = for_name - cells::width(&name);
        let tags = Rich::from(" ".repeat(usize::from(spare > 1))).then(&tags(view, spare.min(1), theme));
        let padding = " ".repeat(spare - tags.width());
        let name = Rich::new(name, view.name_role()).then(&tags).and(padding, Role::Plain);
        let show = |belief| self.precision.number(belief, state, theme);
        let now = show(view.belief);
        let was = |&belief: &Belief| {
            let shown = self.precision.number(belief, state, theme).filter(|was| Some(was) != now.as_ref());
            Rich::new(cells::right(&shown.unwrap_or_default(), self.precision.width(theme) + 1), Role::Muted)
        };
        // An arrow marks only a move that these few digits show.
        let before = if show(view.before) == now { Belief::default() } else { view.before };
        let view = &NodeView { before, ..view.clone() };
        if view.node.states().is_empty() {
            let width = self.state + self.bar + self.precision.width(theme) + 2;
            let [plot, summary] = gist(view, width, theme);
            // The summary ends where the other rows' numbers do, with a cell after it for a trend.
            let is_bare = view.fixing().is_some() && plot.width() + summary.width() < width;
            let summary = summary.and(if is_bare { " " } else { "" }, Role::Plain);
            let padding = " ".repeat(width - plot.width() - summary.width());
            let parts = [cursor, name, view.badge().unwrap_or(" ".into()), plot, padding.into(), summary];
            return joined(parts.into_iter().chain(earlier.iter().map(was)));
        }
        let state_name = padded(view.state_label(state), self.state - from_state, theme);
        let sign =
            view.badge().or(view.state_sign(state).filter(|_| view.node.is_decision())).unwrap_or(" ".into());
        let state_name = sign.and(state_name, view.state_role(state)).and(" ", Role::Plain);
        let gauge = gauge(view, state, self.bar.saturating_sub(1))
            .and(" ".repeat(self.bar.min(1) + lacking), Role::Plain);
        let belief = belief(view, state, gauge, self.precision, theme);
        joined([cursor, name, state_name, belief].into_iter().chain(earlier.iter().map(was)))
    }
}
