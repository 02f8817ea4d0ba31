//! Draws the Data tab: the case in hand and, once tables are learned, the posterior of each row.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::DataTab;
use super::cases::{CaseTable, FitOutcome};
use crate::analysis::learning::{RowPosterior, unit_scale};
use crate::analysis::regression::RowRegression;
use crate::analysis::wording::parent_states;
use crate::learn::LearnedTable;
use crate::model::{Finding, Node, NodeKey, Parent};
use crate::report::{self, Align, Report};
use crate::text::number::{exact, grouped};
use crate::text::{Rich, Role, cells, names};
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;
use crate::tui::widgets::mark_more;

/// Below this height the rows of the table come before the summary.
const ROOMY: u16 = 24;
const MOST_TITLE_LINES: usize = 2;
/// Keeps the cost of a frame bounded, whatever a file holds.
const MOST_MEASURED: usize = 100;

impl DataTab {
    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let (area, theme) = (session.areas.panel, &cx.theme);
        let mut report = Report::default();
        match (&self.cases, &self.fit, self.chosen_row(session)) {
            (Some(Ok(cases)), Some(fit), Some(row)) => {
                let head = theme.lay_out(&heading(self, cases, session, cx), area.width);
                let height = Constraint::Length(head.len() as u16 + u16::from(area.height >= ROOMY));
                let [head_area, rest] = Layout::vertical([height, Constraint::Fill(1)]).areas(area);
                theme.write_lines(head, head_area, buf);
                if let Some(table) = fit.learned.table(row.0.into()) {
                    return Learning { data: self, fit, table, session, cx }.render(row, rest, buf);
                }
                let node = &session.model().nodes[row.0];
                let fate =
                    if node.cpd().is_some() { " was kept as written." } else { " has no chances to learn." };
                report.say(Rich::new(node.label(), Role::Accent).and(fate, Role::Plain));
                report.gap().append(fit.summary.clone());
                return theme.write_lines(theme.lay_out(&report, rest.width), rest, buf);
            }
            (Some(Ok(cases)), ..) => report
                .append(heading(self, cases, session, cx))
                .gap()
                .append(invitation(self, cases, session, cx)),
            (Some(Err(error)), ..) => report.say(Rich::new(error, Role::Error)),
            (None, ..) if self.origin.is_some() => report.aside("Reading the cases…"),
            (None, ..) => report.say(cx.with_keys("{file.open} opens a table of cases.")),
        };
        theme.write_lines(theme.lay_out(&report, area.width), area, buf);
    }
}

fn heading(data: &DataTab, cases: &CaseTable, session: &Session, cx: &Context) -> Report {
    let (mut report, name) =
        (Report::default(), data.origin.as_ref().map(|origin| origin.name()).unwrap_or_default());
    let name = Rich::new(cells::truncate(&name, 24), Role::Strong);
    report.say(name.and(format!(" holds {}.", cases.size()), Role::Plain));
    let Some(case) = current_case(data, cases, session) else {
        if !session.document.repeats() {
            report.say(cx.with_keys("{data.next} makes the next case the evidence."));
        }
        return report;
    };
    let which = Rich::new(format!("Case {}", grouped(case as u64 + 1)), Role::Evidence);
    let line = grouped(cases.lines[case] as u64);
    report.say(which.and(format!(" (line {line}) is the evidence."), Role::Plain));
    if let Some((node, finding)) = cases.shown(case).find(|&(node, _)| Some(node) == session.document.query())
    {
        let query = &session.model().nodes[node];
        let [name, state] = [query.label(), &value(query, &finding)].map(|text| cells::truncate(text, 24));
        report.aside(format!("The answer is held back: {name} = {state}."));
    }
    report.say(cx.with_keys("{data.next} and {data.previous} turn to other cases."));
    report
}

/// The state or the number in a cell.
fn value(node: &Node, finding: &Finding) -> String {
    finding
        .state()
        .map(|state| node.state_label(state).to_owned())
        .or(finding.value().map(exact))
        .unwrap_or_default()
}

/// The case that is the evidence now, which it stops being once the user changes a finding.
fn current_case(data: &DataTab, cases: &CaseTable, session: &Session) -> Option<usize> {
    data.case.filter(|&case| {
        case < cases.held() && cases.findings(case, session.document.query()) == *session.all_findings()
    })
}

/// What can be done with the table, how its columns matched, and the case in hand.
fn invitation(data: &DataTab, cases: &CaseTable, session: &Session, cx: &Context) -> Report {
    let mut report = Report::default();
    report.say(cx.with_keys(if session.model().nodes.iter().any(Node::is_gaussian) {
        "{data.learn} learns the network's numbers from the cases."
    } else {
        "{data.learn} learns the network's chances by counting the cases."
    }));
    if let Some(query) = session.likely_query().filter(|_| !session.document.repeats()) {
        let query = cells::truncate(session.model().nodes[query].label(), 24);
        report.say(
            cx.with_keys("{data.score} checks how well it predicts ").and(format!("{query}."), Role::Plain),
        );
    }
    for (label, list) in [("No column for: ", &cases.absent), ("Columns ignored: ", &cases.ignored)] {
        if !list.is_empty() {
            report.say(Rich::new(label, Role::Warning).and(cells::truncate(list, 120), Role::Plain));
        }
    }
    if cases.held() < cases.total {
        report.aside(format!("Only the first {} can be paged through.", grouped(cases.held() as u64)));
    }
    if current_case(data, cases, session).is_some() {
        let mut table = report::Table::plain([Align::Left, Align::Left]);
        for (variable, finding) in
            session.model().in_file_order(session.findings()).take(session.areas.panel.height.into())
        {
            table.row([variable.label().into(), Rich::new(value(variable, finding), Role::Evidence)]);
        }
        report.gap().table(table);
    }
    report
}

/// The selected node's rows, the chosen one in full, and what learning found.
struct Learning<'a> {
    data: &'a DataTab,
    fit: &'a FitOutcome,
    table: &'a LearnedTable,
    session: &'a Session,
    cx: &'a Context,
}

impl Learning<'_> {
    fn posterior(&self, node: NodeKey, row: usize) -> Option<RowPosterior<'_>> {
        RowPosterior::new(&self.session.model().nodes[node], self.table, row)
    }

    fn regression(&self, node: NodeKey, row: usize) -> Option<RowRegression<'_>> {
        RowRegression::new(self.session.model(), &self.fit.learned, node, row)
    }

    fn render(&self, (node, row): (NodeKey, usize), area: Rect, buf: &mut Buffer) {
        let (theme, model) = (&self.cx.theme, self.session.model());
        let detail = theme.lay_out(&self.row_in_full(node, row, area.width), area.width);
        let summary = theme.lay_out(&self.fit.summary, area.width);
        let [title, gist] = [self.title(node), self.fit.gist.clone()]
            .map(|text| theme.lay_out(Report::default().say(text), area.width));
        let title_height = title.len().min(MOST_TITLE_LINES) as u16;
        let detail_height = (detail.len() as u16 + 1).min(area.height.saturating_sub(title_height + 4));
        let kept_for_summary = if area.height < ROOMY {
            gist.len().min(2) as u16
        } else {
            (summary.len() as u16).min(area.height / 4)
        };
        let room = area.height.saturating_sub(title_height + detail_height + kept_for_summary);
        let rows_height = model.rows(node).count().saturating_add(2).min(room.into()) as u16;
        let heights = [title_height, rows_height, detail_height].map(Constraint::Length);
        let heights = heights.into_iter().chain([Constraint::Fill(1)]);
        let [title_area, rows_area, detail_area, summary_area] = Layout::vertical(heights).areas(area);
        theme.write_lines(title, title_area, buf);
        self.render_rows((node, row), Rect { height: rows_height.saturating_sub(1), ..rows_area }, buf);
        theme.write_lines(detail, detail_area, buf);
        let is_whole = summary.len() <= summary_area.height.into();
        theme.write_lines(if is_whole { summary } else { gist }, summary_area, buf);
    }

    fn row_in_full(&self, node: NodeKey, row: usize, width: u16) -> Report {
        let given = names::listed(parent_states(self.session.model(), node, row));
        let with = if given.is_empty() { given } else { format!(" with {given}") };
        match (self.posterior(node, row), self.regression(node, row)) {
            (Some(posterior), _) if self.cx.details => posterior.report(width.into()),
            (Some(posterior), _) => {
                let (variable, state) = (&self.session.model().nodes[node], self.session.headline(node));
                let event =
                    cells::truncate(&format!("{} = {}", variable.label(), variable.state_label(state)), 80);
                posterior.in_words(state, &event, &with)
            }
            (_, Some(regression)) if self.cx.details => regression.report(),
            (_, regression) => regression.map(|regression| regression.in_words(&with)).unwrap_or_default(),
        }
    }

    fn title(&self, node: NodeKey) -> Rich {
        let nodes = &self.session.model().nodes;
        let label = |&parent: &Parent| {
            format!("{}{}", nodes[parent].label(), if parent.earlier { "@-1" } else { "" })
        };
        let parents = names::listed(nodes[node].parents.iter().map(label));
        let is_in_use = nodes[node].cpd() == Some(&self.table.cpd);
        let start = if is_in_use { ("Learned ", Role::Plain) } else { ("Not in use: ", Role::Warning) };
        Rich::new(start.0, start.1)
            .and(nodes[node].label(), Role::Accent)
            .and(if parents.is_empty() { parents } else { format!(" given {parents}") }, Role::Plain)
    }

    fn render_rows(&self, (node, chosen): (NodeKey, usize), area: Rect, buf: &mut Buffer) {
        let (theme, rows) = (&self.cx.theme, self.session.model().rows(node));
        let body = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        let window = self.data.scroll.window(rows.count(), body.height.into(), Some(chosen));
        let longest = |parent: &&Node| {
            parent.state_labels().take(MOST_MEASURED).map(|state| cells::width(state) + 2).max()
        };
        let labels: usize = rows.variables().iter().filter_map(longest).sum();
        let width =
            usize::from(area.width).saturating_sub(labels + 9).clamp(9, usize::from(area.width / 2).max(9));
        let headings = ["cases".into()].into_iter().chain(self.headings(node, width));
        let columns =
            [(" row".into(), Align::Left)].into_iter().chain(headings.map(|text| (text, Align::Right)));
        let mut table = report::Table::new::<String>(columns);
        for row in window.clone() {
            let label = if rows.variables().is_empty() {
                "all".into()
            } else {
                rows.titles(row).collect::<Vec<_>>().join(", ")
            };
            let (marker, role) = if row == chosen { ("▶", Role::Selected) } else { (" ", Role::Plain) };
            let cells = self.cells(node, row, width);
            table.row([Rich::new(marker, Role::Accent).and(label, role)].into_iter().chain(cells));
        }
        theme.write_lines(theme.lay_out(Report::default().table(table), area.width), area, buf);
        mark_more(&window, rows.count(), body, theme, buf);
    }

    /// Of what was learned for each row, in about `width` cells.
    fn headings(&self, node: NodeKey, width: usize) -> Vec<String> {
        let variable = &self.session.model().nodes[node];
        if variable.is_gaussian() {
            return vec!["mean".into(), "sd".into()];
        }
        let state = variable.state_label(self.session.headline(node));
        if self.cx.details {
            vec![unit_scale(width, &format!("P({})", cells::truncate(state, width - 5)))]
        } else {
            vec![format!("chance of {}", cells::truncate(state, 12))]
        }
    }

    /// A row's cases, and what stands under [`Self::headings`].
    fn cells(&self, node: NodeKey, row: usize, width: usize) -> Vec<Rich> {
        if let Some(regression) = self.regression(node, row) {
            if let Some(excuse) = regression.excuse() {
                return vec![regression.cases().into(), Rich::new(excuse, Role::Warning), Rich::default()];
            }
            let mean = cells::truncate(&regression.mean(), width);
            return vec![regression.cases().into(), mean.into(), regression.deviation().into()];
        }
        let (Some(posterior), state) = (self.posterior(node, row), self.session.headline(node)) else {
            return Vec::new();
        };
        let picture = if self.table.unreached.binary_search(&row).is_ok() {
            Rich::new("no case", Role::Warning)
        } else if self.cx.details {
            posterior.sparkline(state, width)
        } else {
            self.cx.theme.percent(posterior.mean(state)).into()
        };
        vec![posterior.cases().into(), picture]
    }
}
