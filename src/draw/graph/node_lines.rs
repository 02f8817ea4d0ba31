//! One node as lines of text, at each zoom.

use std::ops::Range;

use itertools::Itertools;

use super::outline::{NodeLines, boxed, joined, tags};
use super::plot::{is_plotted, plot_lines};
use super::signs;
use super::view::{NodeView, Precision, ShortNames, cut, padded};
use crate::diagram::{Size, Spacing};
use crate::draw::Theme;
use crate::model::{Levels, Node, Parent};
use crate::text::number::grouped;
use crate::text::{Rich, Role, cells, names};

/// A card with more states than this shows the likeliest, and counts the rest.
const MOST_STATE_ROWS: usize = 8;
/// A decision with up to this many options shows them all on a tile, since one alone would pass for the plan.
const MOST_OPTION_ROWS: usize = 3;
const SHORTEST_BAR: usize = 3;
pub(super) const OBSERVED_WIDTH: usize = "observed".len();
/// In fewer cells than this, a density has no shape.
const SHORTEST_PLOT: usize = 6;
const LONGEST_UNIT: usize = 8;

/// From the richest to the plainest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zoom {
    /// A box with a bar for each state, and a blank line around each bar.
    LargeCards,
    Cards,
    NarrowCards,
    /// A box with one state and its bar.
    Tiles,
    NarrowTiles,
    TwoLines,
    OneLine,
    /// No beliefs, for where the edges are what matters.
    Names,
}

impl Zoom {
    pub const ALL: [Self; 8] = [
        Self::LargeCards,
        Self::Cards,
        Self::NarrowCards,
        Self::Tiles,
        Self::NarrowTiles,
        Self::TwoLines,
        Self::OneLine,
        Self::Names,
    ];

    pub fn closer(self) -> Self {
        Self::ALL[(self as usize).saturating_sub(1)]
    }

    pub fn further(self) -> Self {
        Self::ALL[(self as usize + 1).min(Self::Names as usize)]
    }

    pub(super) fn is_boxed(self) -> bool {
        self <= Self::NarrowTiles
    }

    /// The spacing that looks best, and a tighter one for when only that fits.
    pub fn spacings(self) -> [Spacing; 2] {
        let tight =
            Spacing { gap: 0, clearance: self.is_boxed().into(), slack: 0, inset: 2, channel: 1, fold: None };
        let roomy = Spacing { gap: 1, channel: 2, ..tight };
        match self {
            Self::LargeCards => [Spacing { gap: 4, channel: 5, ..tight }, roomy],
            Self::Cards => [Spacing { gap: 3, slack: 8, channel: 3, ..tight }, roomy],
            Self::NarrowCards | Self::Tiles | Self::NarrowTiles => [Spacing { slack: 4, ..roomy }, tight],
            // These keep a cell free at each end for their signs, which is gap enough.
            Self::TwoLines => [Spacing { slack: 4, ..tight }, tight],
            Self::OneLine | Self::Names => [tight, tight],
        }
    }

    /// It depends on no belief or finding, so evidence never moves a node.
    pub fn size(self, node: &Node, theme: &Theme) -> Size {
        let name = theme.width(node.label()).min(self.longest_names().0) + 2 * signs::of_kind(node).count();
        let (state, states) = (self.state_width(node, theme), node.states().len().min(MOST_STATE_ROWS));
        let (inside, rows) = if self.shows_states(node) {
            // A state and its number, with their spaces and the border.
            let belief = state + Precision::Full.width(theme).max(OBSERVED_WIDTH - 1) + 5;
            let narrow = belief + SHORTEST_BAR.max(9 - state.min(9));
            let mean = usize::from(has_values(node));
            match self {
                Self::LargeCards => (belief + 17, 2 * (states + mean) + 1),
                Self::Cards => (belief + 12, states + mean),
                Self::NarrowCards => (narrow, states + mean),
                Self::Tiles => (narrow, brief_rows(node)),
                Self::NarrowTiles => (belief, brief_rows(node)),
                Self::TwoLines => (state + OBSERVED_WIDTH + 3, 0),
                Self::OneLine => (name + state + 11 + usize::from(node.is_decision()), 0),
                Self::Names => (0, 0),
            }
        } else {
            let (summary, plot) = (summary_width(node, theme) + 3, usize::from(is_plotted(node)));
            let (plot_rows, is_ticked) = self.plot_rows(node);
            let rows = 1 + plot * (plot_rows + usize::from(is_ticked));
            match self {
                Self::LargeCards => (summary + 4 + 16 * plot, rows.max(3)),
                Self::Cards => (summary + 2 + 10 * plot, rows),
                Self::NarrowCards => (summary.max(21 * plot), rows),
                Self::Tiles => (summary + (SHORTEST_PLOT + 3) * plot, 1),
                Self::NarrowTiles => (summary, 1),
                Self::TwoLines => (brief_width(node, theme) + 3, 0),
                Self::OneLine => (name + brief_width(node, theme) + 4, 0),
                Self::Names => (0, 0),
            }
        };
        let (around_name, height) = match self {
            Self::LargeCards => (12, rows + 2),
            Self::Cards => (8, rows + 2),
            Self::NarrowCards | Self::Tiles => (6, rows + 2),
            Self::NarrowTiles => (4, rows + 2),
            Self::TwoLines => (3, 1 + brief_rows(node)),
            Self::OneLine => (0, 1),
            Self::Names => (4, 1),
        };
        let past = usize::from(self.shows_past(node));
        Size { width: inside.max(name + around_name) as i32, height: (height + past) as i32 }
    }

    /// Whether a row names the parents from the step before. On a tile, the sign will do for the node itself.
    fn shows_past(self, node: &Node) -> bool {
        let is_told = |parent: &Parent| self <= Self::NarrowCards || parent.node != node.key;
        self.is_boxed() && node.parents.iter().any(|parent| parent.earlier && is_told(parent))
    }

    /// Whether `node` is drawn as states with bars, and not as a plot and a summary.
    fn shows_states(self, node: &Node) -> bool {
        !node.states().is_empty() && (node.is_decision() || !is_plotted(node) || self == Self::OneLine)
    }

    /// The rows of a card's plot, and whether a row of ticks follows. Only ticks tell intervals apart.
    fn plot_rows(self, node: &Node) -> (usize, bool) {
        match self {
            Self::LargeCards => (4, true),
            Self::Cards => (2, true),
            _ if node.is_gaussian() => (2, false),
            _ => (1, true),
        }
    }

    /// The most cells that a label takes, and that a state does.
    fn longest_names(self) -> (usize, usize) {
        match self {
            Self::LargeCards | Self::Cards => (32, 20),
            Self::NarrowCards | Self::Tiles | Self::NarrowTiles | Self::TwoLines => (22, 12),
            Self::OneLine | Self::Names => (22, 8),
        }
    }

    /// The cells kept for the name of a state.
    fn state_width(self, variable: &Node, theme: &Theme) -> usize {
        let longest = variable.state_labels().map(|state| theme.width(state)).max();
        longest.unwrap_or(0).min(self.longest_names().1)
    }

    /// The names of `nodes` as they fit this zoom, cut where they agree.
    pub fn short_names(self, nodes: &[&Node]) -> Vec<ShortNames> {
        let (label, state) = self.longest_names();
        let labels = names::shortened(&nodes.iter().map(|node| node.label()).collect_vec(), label);
        let short = |(node, label): (&&Node, String)| {
            let states = node.state_labels().collect_vec();
            ShortNames { label, states: names::shortened(&states, state) }
        };
        nodes.iter().zip(labels).map(short).collect()
    }
}

/// `view` in `width` cells, and in as many lines as [`Zoom::size`] says.
pub fn node_lines(view: &NodeView, zoom: Zoom, width: usize, theme: &Theme) -> NodeLines {
    let inside = width.saturating_sub(2);
    let body = match zoom {
        Zoom::TwoLines => return two_lines(view, width, theme),
        Zoom::OneLine => return vec![(one_line(view, width, theme), None)],
        Zoom::Names => return vec![(name_alone(view, width, theme), None)],
        Zoom::Tiles | Zoom::NarrowTiles => tile(view, zoom, inside, theme),
        _ => {
            let mut rows = if zoom.shows_states(view.node) {
                card(view, zoom, inside, theme)
            } else {
                number_card(view, zoom, inside, theme)
            };
            if zoom == Zoom::LargeCards && (zoom.shows_states(view.node) || view.node.is_utility()) {
                let blank = || (" ".repeat(inside).into(), None);
                rows = rows.into_iter().flat_map(|row| [blank(), row]).chain([blank()]).collect();
            }
            rows
        }
    };
    let past = zoom.shows_past(view.node).then(|| past(view, inside, theme));
    boxed(view, past.into_iter().chain(body).collect(), inside, theme)
}

/// `line` after one space, in exactly `inside` cells.
fn inset(line: Rich, inside: usize) -> (Rich, Option<usize>) {
    let padding = " ".repeat(inside.saturating_sub(line.width() + 1));
    (joined([" ".into(), line, padding.into()]), None)
}

/// The row that stands for the edges from the step before. As wires they would pass for edges within the step.
fn past(view: &NodeView, inside: usize, theme: &Theme) -> (Rich, Option<usize>) {
    let all = view.earlier_parents.iter().join(", ");
    // The sign by its name says that it follows the step before, so its own name is the first to give way.
    let others = view.earlier_parents.iter().filter(|&&parent| parent != view.node.label()).join(", ");
    let lists = [all, others].into_iter().filter(|list| !list.is_empty()).collect_vec();
    let mut worded =
        lists.iter().flat_map(|list| ["← previous", "← last"].map(|lead| format!("{lead} {list}")));
    let text = worded.find(|text| theme.width(text.as_str()) < inside);
    let text = text.unwrap_or_else(|| format!("↻ {}", lists.last().map_or("", String::as_str)));
    inset(Rich::new(cut(&text, inside - 1, theme), Role::Muted), inside)
}

/// Whether each state stands for a number, so that the node has a mean.
fn has_values(node: &Node) -> bool {
    matches!(node.scale.levels, Levels::Values(_)) && !node.is_decision()
}

/// The cells kept for [`NodeView::summary`].
fn summary_width(node: &Node, theme: &Theme) -> usize {
    brief_width(node, theme) + if node.is_utility() { "expected ".len() } else { 0 }
}

/// The cells for a summary that is all numbers.
fn brief_width(node: &Node, theme: &Theme) -> usize {
    let unit = node.scale.unit.as_deref().map_or(0, |unit| 1 + theme.width(unit).min(LONGEST_UNIT));
    let number = Precision::Full.width(theme);
    if node.is_utility() {
        return number + unit;
    }
    let state = Zoom::NarrowCards.state_width(node, theme);
    (2 * theme.digits + theme.width(" ± ") + 3 + unit).max(state + number + 3)
}

/// A plot over its summary. A utility has only that.
fn number_card(view: &NodeView, zoom: Zoom, inside: usize, theme: &Theme) -> NodeLines {
    let (rows, is_ticked) = zoom.plot_rows(view.node);
    let mut lines = Vec::new();
    if is_plotted(view.node) {
        lines = plot_lines(view, inside.saturating_sub(2), rows, is_ticked, theme);
    }
    lines.push(view.summary(inside - 1, theme));
    lines.into_iter().map(|line| inset(line, inside)).collect()
}

/// A node of numbers in one line of `width` cells: its plot, which is empty if there is no room, and its summary.
pub(super) fn gist(view: &NodeView, width: usize, theme: &Theme) -> [Rich; 2] {
    let room = width.saturating_sub(summary_width(view.node, theme) + 1);
    let mut plot = Rich::default();
    if is_plotted(view.node) && room >= SHORTEST_PLOT {
        plot = joined(plot_lines(view, room, 1, false, theme)).and(" ", Role::Plain);
    }
    let summary = view.summary(width - plot.width(), theme);
    [plot, summary]
}

/// `bar` and the number for `state` or, on a fixed node, the word for how it was fixed in as many cells.
pub(super) fn belief(view: &NodeView, state: usize, bar: Rich, precision: Precision, theme: &Theme) -> Rich {
    let Some((fixed, (sign, role, word))) = view.standing() else {
        return bar.then(&view.figure(state, precision, theme));
    };
    let width = bar.width() + precision.width(theme) + 1;
    match word {
        _ if Some(state) != fixed => " ".repeat(width).into(),
        _ if word.len() > width => Rich::new(cells::left(&sign.to_string(), width), role),
        _ => Rich::new(cells::left(word, width), view.ink(role)),
    }
}

fn card(view: &NodeView, zoom: Zoom, inside: usize, theme: &Theme) -> NodeLines {
    let room = inside.saturating_sub(Precision::Full.width(theme) + 3);
    let names = zoom.state_width(view.node, theme).min(room.saturating_sub(SHORTEST_BAR));
    let row = |state: usize| {
        let belief = belief(view, state, view.bar(state, room - names), Precision::Full, theme);
        (joined([state_name(view, state, names, theme), " ".into(), belief]), Some(state))
    };
    let mut rows = shown_states(view).into_iter().map(row).collect_vec();
    let hidden = view.node.states().len() - rows.len();
    if hidden > 0 {
        let rest = format!(" and {} more", grouped(hidden as u64));
        rows.push((Rich::new(cells::left(&rest, inside), Role::Muted), None));
    }
    if has_values(view.node) {
        let is_open = view.fixed().is_none() && view.belief.chances.is_some();
        let summary = || NodeView { singled: None, ..view.clone() }.summary(inside - 1, theme);
        rows.push(inset(if is_open { summary() } else { Rich::default() }, inside));
    }
    rows
}

/// Every state or, of too many, those that matter most.
fn shown_states(view: &NodeView) -> Vec<usize> {
    let is_named = |state| view.singled == Some(state) || view.fixed() == Some(state);
    let weight =
        |state| if is_named(state) { 2.0 } else { view.belief.chances.map_or(0.0, |chances| chances[state]) };
    weightiest_states(view.node.states().len(), MOST_STATE_ROWS, weight)
}

/// All of `count` states if they fit in `rows`. Otherwise one row is left free to count the rest.
pub(super) fn weightiest_states(count: usize, rows: usize, weight: impl Fn(usize) -> f64) -> Vec<usize> {
    let weightiest = |a: &usize, b: &usize| weight(*b).total_cmp(&weight(*a)).then(a.cmp(b));
    (0..count).k_smallest_by(rows - usize::from(count > rows), weightiest).sorted().collect()
}

/// One cell for a sign, and then the state's name in `width` cells.
fn state_name(view: &NodeView, state: usize, width: usize, theme: &Theme) -> Rich {
    let badge = view.badge().filter(|_| view.singled == Some(state));
    let sign = badge.or(view.state_sign(state)).unwrap_or(" ".into());
    sign.and(padded(view.state_label(state), width, theme), view.state_role(state))
}

fn tile(view: &NodeView, zoom: Zoom, inside: usize, theme: &Theme) -> NodeLines {
    if !zoom.shows_states(view.node) {
        return vec![inset(joined(gist(view, inside - 1, theme)), inside)];
    }
    let room = inside.saturating_sub(Precision::Full.width(theme) + 3);
    let names = zoom.state_width(view.node, theme).min(room);
    let row = |state: usize| {
        if view.is_blank() {
            return inset(Rich::default(), inside);
        }
        let belief = belief(view, state, gauge(view, state, room - names), Precision::Full, theme);
        (joined([state_name(view, state, names, theme), " ".into(), belief]), Some(state))
    };
    brief_states(view).map(row).collect()
}

/// The rows that `node` has under its name where a chance node has one.
fn brief_rows(node: &Node) -> usize {
    let options = node.states().len();
    if node.is_decision() && options <= MOST_OPTION_ROWS { options.max(1) } else { 1 }
}

/// The states in those rows.
fn brief_states(view: &NodeView) -> Range<usize> {
    match brief_rows(view.node) {
        1 => view.headline()..view.headline() + 1,
        rows => 0..rows,
    }
}

/// A bar on a dotted track, for where no other bar stands by to show the scale.
pub(super) fn gauge(view: &NodeView, state: usize, width: usize) -> Rich {
    if width < SHORTEST_BAR {
        return " ".repeat(width).into();
    }
    if !view.belief.is_chance() {
        return view.bar(state, width);
    }
    let bar = view.bar(state, width).to_string();
    let filled = bar.trim_end();
    Rich::new(filled, view.bar_role()).and("·".repeat(width - cells::width(filled)), Role::Frame)
}

/// `name` between spaces or, if the node is selected, between brackets.
fn bracketed(view: &NodeView, name: Rich) -> Rich {
    let [open, close] = if view.is_selected { ["[", "]"] } else { [" ", " "] };
    Rich::new(open, Role::Accent).then(&name).and(close, Role::Accent)
}

fn two_lines(view: &NodeView, width: usize, theme: &Theme) -> NodeLines {
    let name = Rich::new(cut(&view.label(), width.saturating_sub(3), theme), view.name_role());
    let name = bracketed(view, name);
    let spare = width.saturating_sub(name.width());
    let gap = " ".repeat(usize::from(view.is_selected && spare > 1));
    let top = name.and(&gap, Role::Plain).then(&tags(view, spare - gap.len(), theme));

    let rows = brief_states(view).map(|state| line_below(view, state, width, theme));
    std::iter::once((top, None)).chain(rows).collect()
}

/// A line under the name of a node that has no box.
fn line_below(view: &NodeView, state: usize, width: usize, theme: &Theme) -> (Rich, Option<usize>) {
    let names = Zoom::TwoLines.state_width(view.node, theme);
    let sign = view.state_sign(state).filter(|_| view.node.is_decision()).unwrap_or(" ".into());
    let lead = view.badge().filter(|_| state == view.headline()).unwrap_or(sign);
    let lead = if view.badge().is_some() { lead.and(" ", Role::Plain) } else { lead };
    if !Zoom::TwoLines.shows_states(view.node) {
        let gist = joined(gist(view, width - lead.width() - 1, theme));
        return (lead.then(&gist), None);
    }
    if view.is_blank() {
        return (lead, None);
    }
    let named = lead.and(padded(view.state_label(state), names, theme), view.state_role(state));
    // The last cell stays free, to keep the next node apart.
    let used = named.width() + Precision::FiveCells.width(theme) + 2 + usize::from(view.badge().is_none());
    let gauge = gauge(view, state, width.saturating_sub(used));
    let bottom = joined([named, " ".into(), belief(view, state, gauge, Precision::FiveCells, theme)]);
    (bottom, Some(state))
}

/// With the panel's badge before it, and after it the sign of its finding or one tag.
fn name_alone(view: &NodeView, width: usize, theme: &Theme) -> Rich {
    let name = Rich::new(cut(&view.label(), width.saturating_sub(4), theme), view.name_role());
    let found = view.fixing().map(|(sign, role, _)| Rich::new(sign.to_string(), role));
    joined([view.badge().unwrap_or(" ".into()), bracketed(view, name), found.unwrap_or(tags(view, 1, theme))])
}

/// `Alarm=true 28%`, with the panel's badge before it and one tag after it.
fn one_line(view: &NodeView, width: usize, theme: &Theme) -> Rich {
    let (state, names) = (view.headline(), Zoom::OneLine.state_width(view.node, theme));
    let has_states = !view.node.states().is_empty();
    let taken = if has_states { names + 11 } else { brief_width(view.node, theme) + 4 };
    let mut name = Rich::new(cut(&view.label(), width.saturating_sub(taken), theme), view.name_role());
    let varies = view.plan_sign() == Some(signs::SOMETIMES_BEST) && view.singled.is_none();
    if has_states && !varies && !view.is_blank() {
        name = name
            .and("=", Role::Muted)
            .and(cut(view.state_label(state), names, theme), view.state_role(state));
    }
    let line = view.badge().unwrap_or(" ".into()).then(&bracketed(view, name));
    // The belief stands at the far end, so that every wire meets some text.
    let spare = width.saturating_sub(line.width() + 1);
    let belief = match view.fixing() {
        _ if !has_states => view.summary(spare, theme),
        _ if view.mark.is_some_and(|mark| mark.word.is_some()) => Rich::default(),
        Some((_, role, word)) if word.len() < spare => Rich::new(word, role),
        Some((sign, role, _)) => Rich::new(format!("{sign} "), role),
        None if varies => Rich::new("varies", view.belief_ink(Role::Good)),
        None if view.node.is_decision() => view.figure(state, Precision::FiveCells, theme),
        None => view.figure(state, Precision::FourCells, theme),
    };
    line.and(" ".repeat(spare.saturating_sub(belief.width())), Role::Plain)
        .then(&belief)
        .then(&tags(view, 1, theme))
}
