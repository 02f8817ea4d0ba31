//! Draws each column as the node that it would become, and the selected one in full.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::columns::{BY_CHOICE, Columns, Profile};
use super::outcome::{Rule, rules_in_words};
use crate::analysis::distributions::sparkline_rows;
use crate::analysis::learning::weighed;
use crate::analysis::structure::method_in_words;
use crate::io::table::Values;
use crate::learn::{Method, Treatment};
use crate::report::{Align, Report, Table};
use crate::text::number::{counted, percent, significant};
use crate::text::{Rich, Role, cells, names};
use crate::tui::context::Context;
use crate::tui::widgets::mark_more;

const HISTOGRAM_CELLS: usize = 12;
/// In a panel narrower than this, a row has no room to list states or reasons.
const WIDE: u16 = 60;
const WIDEST: u16 = 110;
const TALLEST_HISTOGRAM: usize = 8;
const LEAST_DETAIL_LINES: u16 = 4;

impl Columns {
    pub(super) fn render(&self, rules: &[Rule], area: Rect, cx: &Context, buf: &mut Buffer) {
        let (theme, count) = (&cx.theme, self.profiles.len());
        let area = Rect { width: area.width.min(WIDEST), ..area };
        let head = theme.lay_out(&self.heading(rules, area.width >= WIDE, cx), area.width);
        let head_height = (head.len() as u16 + 1).min(area.height / 2);
        let room = area.height.saturating_sub(head_height + LEAST_DETAIL_LINES + 1).max(3);
        let heights = [head_height, (count + 1).min(room.into()) as u16, 1].map(Constraint::Length);
        let [head_area, list_area, _, detail_area] =
            Layout::vertical(heights.into_iter().chain([Constraint::Fill(1)])).areas(area);
        theme.write_lines(head, head_area, buf);

        let rows = Rect { y: list_area.y + 1, height: list_area.height.saturating_sub(1), ..list_area };
        let window = self.scroll.window(count, rows.height.into(), Some(self.cursor));
        let headings = Row {
            name: "  column".into(),
            histogram: "spread".into(),
            gaps: "blank".into(),
            fate: "becomes".into(),
        };
        let names = self.choices().data.columns.iter().map(|column| theme.width(column.name.as_str()) + 2);
        let name_width = names.max().unwrap_or(0).clamp(8, usize::from(area.width / 4).max(8));
        let line = |row: Row| row.line(name_width, area.width, theme.ascii);
        let lines = window.clone().map(|column| line(self.row(column, area.width >= WIDE)));
        theme.write_lines([line(headings).in_role(Role::Muted)].into_iter().chain(lines), list_area, buf);
        mark_more(&window, count, rows, theme, buf);
        self.rows_drawn_at.set(rows);

        if self.selected().is_some() {
            theme.write_lines(self.detail(detail_area, cx), detail_area, buf);
        }
    }

    fn heading(&self, rules: &[Rule], is_wide: bool, cx: &Context) -> Report {
        let (choices, mut report) = (self.choices(), Report::default());
        let (all, used) = (self.profiles.len(), self.used().count());
        if is_wide {
            let nodes = match used {
                _ if used < 2 => String::new(),
                _ if used == all => format!(" Each of its {all} columns becomes a node."),
                _ => format!(" {used} of its {all} columns become nodes."),
            };
            let name = Rich::new(cells::truncate(&self.source.label(), 40), Role::Strong);
            report.say(name.and(format!(" holds {}.{nodes}", weighed(self.cases, "case")), Role::Plain));
        }
        report.say(self.obstacle(cx).unwrap_or_else(|| {
            let how = match choices.method {
                Method::Search => "searches for the edges that fit best".into(),
                method => format!("learns the network by {}", method_in_words(method).0),
            };
            cx.with_keys(&format!("{{learning.learn}} {how}; {{learning.method}} has other ways."))
        }));
        report.append(rules_in_words(rules, &choices.data));
        for note in choices.data.notes.iter().take(2) {
            report.say(Rich::new(format!("{note}."), Role::Warning));
        }
        report
    }

    fn row(&self, column: usize, is_wide: bool) -> Row {
        let (data, last) = (&self.choices().data, &self.profiles[column]);
        let ink = |role| if self.is_used(column) { role } else { Role::Muted };
        let (marker, role) =
            if column == self.cursor { ("▶ ", Role::Selected) } else { ("  ", ink(Role::Plain)) };
        let states = self.profile(column).and_then(|now| now.variable.as_ref()).map(|node| &*node.states);
        let (kind, more) = match (data.treatment(column), states) {
            (BY_CHOICE, _) => ("left out".into(), String::new()),
            (Treatment::LeftOut(reason), _) => ("left out".into(), reason.into()),
            _ if matches!(data.columns[column].values, Values::Unreadable(_)) => {
                ("unreadable".into(), "a cell is no number".into())
            }
            (_, None) => ("…".into(), String::new()),
            (Treatment::States, Some(states)) => (counted(states.len(), "state"), names::listed(states)),
            (Treatment::Bins(_), Some(states)) => (counted(states.len(), "interval"), range(last)),
            (Treatment::Gaussian, _) => ("Gaussian".into(), range(last)),
        };
        let is_target = self.choices().target == Some(column);
        let target = if is_target { if is_wide { "? target, " } else { "? " } } else { "" };
        let more = if is_wide && !more.is_empty() { format!(": {more}") } else { String::new() };
        let name = &data.columns[column].name;
        Row {
            name: Rich::new(marker, Role::Accent).and(if name.is_empty() { "(no name)" } else { name }, role),
            histogram: Rich::new(histogram(last, data.treatment(column)), ink(Role::Blue)),
            gaps: Rich::new(gap_share(last.gaps / self.cases), ink(Role::Warning)),
            fate: Rich::new(target, Role::Query).and(kind, ink(Role::Plain)).and(more, Role::Muted),
        }
    }

    /// What the selected column becomes, and then the cases in each state if there is room for them all.
    fn detail(&self, area: Rect, cx: &Context) -> Vec<Rich> {
        let (data, theme, mut report) = (&self.choices().data, &cx.theme, Report::default());
        let (column, profile) = (&data.columns[self.cursor], &self.profiles[self.cursor]);
        let states = self.profile(self.cursor).and_then(|now| now.variable.as_ref());
        let states = states.map_or(&[][..], |variable| &variable.states);
        let (story, keys) = match (data.treatment(self.cursor), &column.values) {
            (BY_CHOICE, _) => ("is left out.".into(), " {learning.leave-out} takes it back."),
            (Treatment::LeftOut(reason), _) => (format!("is left out, since it {reason}."), ""),
            (_, Values::Unreadable(fault)) => {
                (format!("cannot be read: {fault}."), " {learning.leave-out} leaves it out.")
            }
            (Treatment::States, _) => ("has a state for each value.".into(), ""),
            (Treatment::Bins(_), _) => {
                ("is cut into intervals with about equal cases.".into(), " {learning.bins} changes that.")
            }
            (Treatment::Gaussian, _) => {
                ("stays a number, with a bell curve.".into(), " {learning.bins} changes that.")
            }
        };
        let name = Rich::new(if column.name.is_empty() { "This column" } else { &column.name }, Role::Accent);
        report.say(name.truncated(30).and(format!(" {story}"), Role::Plain).then(&cx.with_keys(keys)));
        let mut gaps = Report::default();
        if profile.gaps > 0.0 && self.is_used(self.cursor) {
            gaps.aside(format!("It has {}; those cases still count.", weighed(profile.gaps, "gap")));
        }
        let [mut lines, gaps] = [report, gaps].map(|report| theme.lay_out(&report, area.width));
        let room = usize::from(area.height).saturating_sub(lines.len() + gaps.len());
        let shares = states.iter().zip(&profile.cases).map(|(state, cases)| (state, cases / self.cases));
        if let Some(ends) = profile.range.filter(|_| data.treatment(self.cursor) != Treatment::States) {
            let rows = room.saturating_sub(states.len() + 3).min(TALLEST_HISTOGRAM);
            if rows >= 2 && !profile.histogram.is_empty() {
                lines.extend(tall_histogram(&profile.histogram, ends, rows, area.width.into()));
            }
        }
        if states.len() <= room {
            let most = profile.cases.iter().copied().fold(f64::MIN_POSITIVE, f64::max) / self.cases;
            let mut table = Table::plain([Align::Left, Align::Left, Align::Right]);
            for (state, share) in shares.filter(|_| self.cases > 0.0) {
                let bar = Rich::new(cells::bar(share / most, usize::from(area.width / 4)), Role::Blue);
                table.row([format!("  {state}").into(), bar, percent(share, 2).into()]);
            }
            lines.extend(table.lines(area.width.into(), theme.ascii));
        } else if room > 0 && self.cases > 0.0 {
            let all = shares.map(|(state, share)| format!("{state} ({})", percent(share, 2))).join(", ");
            lines.extend(Rich::from(all).spelled(theme.ascii).wrapped_within(area.width.into(), room));
        }
        lines.extend(gaps);
        lines
    }
}

struct Row {
    name: Rich,
    histogram: Rich,
    gaps: Rich,
    fate: Rich,
}

impl Row {
    /// The widths are the same for every row, so that nothing shifts as the list scrolls.
    fn line(self, name_width: usize, width: u16, ascii: bool) -> Rich {
        let (gap, mut line) = (if width >= WIDE { 2 } else { 1 }, Rich::default());
        for (cell, cells) in [(self.name, name_width), (self.histogram, HISTOGRAM_CELLS), (self.gaps, 5)] {
            let cell = cell.spelled(ascii).truncated(cells);
            line = line.then(&cell).and(" ".repeat(cells - cell.width() + gap), Role::Plain);
        }
        line.then(&self.fate.spelled(ascii)).truncated(width.into())
    }
}

/// A few states stand apart as bars, and more are pooled to fit.
fn histogram(profile: &Profile, treatment: Treatment) -> String {
    let bars = &profile.histogram;
    let pool = bars.len().div_ceil(HISTOGRAM_CELLS).max(1);
    let mut pooled = bars.chunks(pool).map(|bars| bars.iter().sum::<f64>() / bars.len() as f64).collect_vec();
    let is_few =
        bars.len() * 2 <= HISTOGRAM_CELLS && (treatment == Treatment::States || profile.range.is_none());
    // A taller bar, which is not drawn, keeps the others clear of the row above.
    let count = pooled.len();
    pooled.push(pooled.iter().copied().fold(0.0, f64::max) * 8.0 / 6.0);
    sparkline_rows(&pooled, 1).concat().chars().take(count).join(if is_few { " " } else { "" })
}

/// With the least and the greatest number under its ends, and a blank line on either side.
fn tall_histogram(bars: &[f64], (low, high): (f64, f64), rows: usize, width: usize) -> Vec<Rich> {
    let each = (width.saturating_sub(2) / bars.len()).clamp(1, 4);
    let widened = bars.iter().flat_map(|&bar| std::iter::repeat_n(bar, each)).collect_vec();
    let [low, high] = [low, high].map(|end| significant(end, 6));
    let axis = format!("  {low} {high:>rest$}", rest = widened.len().saturating_sub(low.len() + 1));
    let chart =
        sparkline_rows(&widened, rows).into_iter().map(|row| Rich::new(format!("  {row}"), Role::Blue));
    [Rich::default()]
        .into_iter()
        .chain(chart)
        .chain([Rich::new(axis, Role::Muted), Rich::default()])
        .collect()
}

fn range(profile: &Profile) -> String {
    let ends = profile.range.map(|(low, high)| [low, high].map(|end| significant(end, 6)).join(" to "));
    ends.unwrap_or_default()
}

/// At most four cells, and none if there are no gaps.
fn gap_share(share: f64) -> String {
    match share {
        _ if share > 0.995 && share < 1.0 => ">99%".into(),
        _ if share >= 0.01 => format!("{:.0}%", share * 100.0),
        _ if share > 0.0 => "<1%".into(),
        _ => String::new(),
    }
}
