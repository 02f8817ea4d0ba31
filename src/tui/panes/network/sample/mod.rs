//! The Sample tab: a sampler closing in on the exact answer or, with the details, all three.

mod followed;
mod run;

use std::time::Duration;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};

use self::followed::{Followed, UNSOUND};
use self::run::{FIRST_SAMPLES, Run};
use super::session::{Session, Tab};
use super::situation::Situation;
use crate::analysis::beliefs::{efficiency, idea, remedy};
use crate::draw::charts::{Axis, Chart, Stroke};
use crate::infer::InferError;
use crate::infer::sampling::{Estimate, SamplingMethod};
use crate::model::NodeId;
use crate::report::{Align, Report, Table};
use crate::stats::Interval;
use crate::text::number::{grouped, percent};
use crate::text::{Rich, Role};
use crate::tui::context::Context;

/// Slow enough to watch the estimates settle.
const PACE: Duration = Duration::from_millis(60);
/// For each method, how its line looks.
const PENS: [(Role, Stroke); 3] =
    [(Role::Red, Stroke::Dotted), (Role::Blue, Stroke::Solid), (Role::Magenta, Stroke::Dashed)];
const LEAST_CHART_HEIGHT: u16 = 7;
/// Below this height the panel has no room to say how a method works.
const ROOMY: u16 = 26;
/// Below this width the number of samples moves from the table into the words.
const WIDE: u16 = 52;

#[derive(Default)]
pub struct Sample {
    /// What the runs are about, with any decision that is asked about, and how many times the user has drawn again.
    sampled: Option<(Situation, Option<NodeId>, u64)>,
    /// One for each of [`SamplingMethod::ALL`].
    runs: Vec<Run>,
    pub draws: u64,
    /// How many times the user has asked for ten times more.
    extensions: u32,
    pub paused: bool,
    retries: u64,
    /// The run that is explained, and the only one shown without the details.
    pub chosen: usize,
}

impl Sample {
    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        if std::mem::replace(&mut self.retries, cx.retries) != cx.retries {
            self.paused = false;
        }
        for run in &mut self.runs {
            self.paused |= run.poll().is_err();
        }
        if !session.shows(Tab::Sample) {
            return;
        }
        let decision = session.likely_query().filter(|&node| session.model().nodes[node].is_decision());
        let decision = decision.and_then(|_| session.query_id());
        let sampled = session.situation().map(|situation| (situation, decision, self.draws));
        if self.sampled != sampled {
            self.runs = sampled.iter().flat_map(|_| SamplingMethod::ALL).map(Run::new).collect();
            (self.sampled, self.extensions, self.paused) = (sampled, 0, false);
            // Rejection has nothing to show of a reading.
            if session.document.compiled_findings().has_reading() {
                self.pass_over_rejection();
            }
            self.tick(session, cx);
        }
    }

    pub fn pass_over_rejection(&mut self) {
        self.chosen = self.chosen.max(1);
    }

    pub fn pace(&self, session: &Session) -> Option<Duration> {
        let has_work = self.runs.iter().any(|run| run.is_ready(self.extensions));
        (session.shows(Tab::Sample) && has_work && !self.paused && !is_impossible(session)).then_some(PACE)
    }

    pub fn tick(&mut self, session: &Session, cx: &mut Context) {
        let Some((situation, decision, _)) = &self.sampled else { return };
        for (at, run) in self.runs.iter_mut().enumerate().filter(|(_, run)| run.is_ready(self.extensions)) {
            // With the same random numbers, two methods would seem to make the same mistakes.
            let seed = session.seed.wrapping_add(self.draws * SamplingMethod::ALL.len() as u64 + at as u64);
            run.draw_portion(situation.clone(), *decision, seed, session.solver.clone(), cx);
        }
    }

    /// Goes on to ten times as many samples.
    pub fn extend(&mut self) {
        (self.extensions, self.paused) = (self.extensions + 1, false);
    }

    /// Rows choose the method that is explained, and columns the state that is followed.
    pub fn move_by(&mut self, rows: isize, columns: isize, session: &mut Session) {
        if rows != 0 {
            return self.chosen = self.chosen.saturating_add_signed(rows).min(SamplingMethod::ALL.len() - 1);
        }
        session.turn_state(columns);
    }
}

fn is_impossible(session: &Session) -> bool {
    matches!(session.posteriors.error, Some(InferError::Impossible { .. }))
}

impl Sample {
    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let (area, theme) = (session.areas.panel, &cx.theme);
        let followed = match followed(self, session, cx) {
            Ok(followed) => followed,
            Err(reason) => {
                let lines = theme.lay_out(Report::default().say(reason), area.width);
                return theme.write_lines(lines, area, buf);
            }
        };
        let question = theme.lay_out(&opening(self, session, &followed, cx), area.width);
        let question_height = question.len() as u16;
        let mut table = Report::default();
        if cx.details {
            table.table(numbers(self, session, &followed, cx));
        }
        let numbers = theme.lay_out(&table, area.width);
        let words = theme.lay_out(&explanation(self, session, &followed, cx), area.width);
        // Room for the usual explanation keeps the chart from jumping as the words change.
        let words_height = (words.len() as u16).max(if !cx.details {
            5
        } else if area.height < ROOMY {
            3
        } else {
            8
        });
        let chart_height = area
            .height
            .saturating_sub(question_height + numbers.len() as u16 + words_height)
            .min(area.width / 2);
        let chart_height = if chart_height < LEAST_CHART_HEIGHT { 0 } else { chart_height };
        let heights = [question_height, chart_height, numbers.len() as u16].map(Constraint::Length);
        let heights = heights.into_iter().chain([Constraint::Fill(1)]);
        let [title_area, chart_area, numbers_area, words_area] = Layout::vertical(heights).areas(area);
        theme.write_lines(question, title_area, buf);
        if chart_height > 0 {
            chart(self, &followed, cx.details).render(chart_area, theme, buf);
        }
        theme.write_lines(numbers, numbers_area, buf);
        theme.write_lines(words, words_area, buf);
    }
}

fn opening(tab: &Sample, session: &Session, followed: &Followed, cx: &Context) -> Report {
    let mut report = Report::default();
    if cx.details {
        let given = if session.has_evidence() { " | evidence" } else { "" };
        report.say(Rich::new(
            format!("{}({}{given})", if followed.is_mean() { "E" } else { "P" }, followed.event),
            Role::Query,
        ));
    } else {
        report.say("Where the exact answer takes too long, we make up random cases (samples) and count. This tests how well that works.");
        let which = format!("Method {} of {}. ", tab.chosen + 1, tab.runs.len());
        report.say(Rich::new(which, Role::Strong).and(idea(tab.runs[tab.chosen].method), Role::Plain));
    }
    report
}

fn followed(tab: &Sample, session: &Session, cx: &Context) -> Result<Followed, String> {
    if tab.runs.is_empty() {
        Err(session.document.obstacle().unwrap_or(UNSOUND).into())
    } else if is_impossible(session) {
        Err("The evidence is impossible, so no sample can agree with it.".into())
    } else {
        Followed::new(session, cx)
    }
}

fn chart(tab: &Sample, followed: &Followed, details: bool) -> Chart {
    let trace = |run: &Run| {
        let point = |estimate: &Estimate| {
            Some(((estimate.samples as f64).log10(), followed.in_estimate(estimate)?.p * followed.scale()))
        };
        run.history.iter().filter_map(point).collect_vec()
    };
    let runs = if details { &tab.runs } else { &tab.runs[tab.chosen..=tab.chosen] };
    let (traces, exact) =
        (runs.iter().map(trace).collect_vec(), followed.exact.map(|p| p * followed.scale()));
    let heights = traces.iter().flatten().map(|&(_, height)| height).chain(exact);
    let (low, high) = match heights.minmax().into_option() {
        Some((low, high)) if low < high => (low, high),
        Some((only, _)) if followed.is_mean() => (only - only.abs().max(1.0), only + only.abs().max(1.0)),
        _ => (0.0, 100.0),
    };
    let goal = runs.iter().map(|run| run.goal(tab.extensions)).fold(10 * FIRST_SAMPLES, u64::max);
    let samples = Axis::new(
        if details { "samples" } else { "samples, in tenfold steps" },
        Interval::new((FIRST_SAMPLES as f64).log10(), (goal as f64).log10()),
    )
    .powers_of_ten();
    let mut chart = Chart::new(samples, Axis::new(followed.axis(details), Interval::new(low, high)))
        .gutter(if followed.is_mean() { 7 } else { 5 });
    if let Some(exact) = exact {
        chart = chart.level("exact", Role::Green, exact);
    }
    if !details {
        return chart.line("estimate", Role::Blue, Stroke::Solid, traces.concat());
    }
    let lines = runs.iter().zip(traces).zip(PENS);
    lines.fold(chart, |chart, ((run, trace), (role, stroke))| {
        chart.line(run.method.name(), role, stroke, trace)
    })
}

fn numbers(tab: &Sample, session: &Session, followed: &Followed, cx: &Context) -> Table {
    let columns = ["estimate", "error", "wasted", "samples"].map(|title| (title, Align::Right));
    let shown = if session.areas.panel.width >= WIDE { 4 } else { 3 };
    let mut table = Table::new([("", Align::Left)].into_iter().chain(columns.into_iter().take(shown)));
    for (at, (run, (role, _))) in tab.runs.iter().zip(PENS).enumerate() {
        let name =
            Rich::new(if at == tab.chosen { "▶" } else { " " }, Role::Accent).and(run.method.name(), role);
        let current = run.history.last().filter(|_| run.error.is_none());
        let found = current.and_then(|estimate| Some((estimate, followed.in_estimate(estimate)?)));
        let [p, error, wasted] = match found {
            Some((estimate, found)) => {
                let [p, error] = followed.with_error(found);
                [p, error, percent(estimate.wasted(), 2)]
            }
            None => [if run.error.is_some() { "none" } else { "…" }.into(), String::new(), String::new()],
        };
        table.row([name, p.into(), error.into(), wasted.into(), grouped(run.drawn).into()]);
    }
    table.row([Rich::new(" exact", Role::Green), exact(session, followed, cx.theme.digits)]);
    table
}

fn exact(session: &Session, followed: &Followed, digits: usize) -> Rich {
    match (followed.exact, &session.posteriors.error) {
        (Some(p), _) => Rich::new(followed.figure(p, digits), Role::Strong),
        (None, Some(InferError::Memory { .. })) => Rich::new("too large", Role::Warning),
        (None, _) => Rich::new("…", Role::Muted),
    }
}

fn explanation(tab: &Sample, session: &Session, followed: &Followed, cx: &Context) -> Report {
    let (is_roomy, is_wide) = (session.areas.panel.height >= ROOMY, session.areas.panel.width >= WIDE);
    let (run, mut report) = (&tab.runs[tab.chosen], Report::default());
    if is_roomy {
        report.gap();
    }
    if tab.paused {
        report.say(Rich::new(format!("Paused. {} goes on.", cx.key("sample.pause")), Role::Warning));
    }
    if is_roomy && cx.details {
        report.say(idea(run.method));
    }
    match (&run.error, run.history.last()) {
        (Some(_), _) if !cx.details && !run.is_done(tab.extensions) => {
            let start = Rich::from(format!(
                "{} samples are still too few to tell the {} of ",
                grouped(run.drawn),
                followed.quantity()
            ));
            report.say(start.and(&followed.event, Role::Query).and(".", Role::Plain));
        }
        (Some(error), _) if !run.is_done(tab.extensions) => {
            _ = report.aside(format!("No estimate yet: {error}."))
        }
        (Some(error), _) => {
            let remedy = remedy(run.method, error).map_or(String::new(), |remedy| format!(" {remedy}."));
            report.aside(format!("No estimate: {error}.{remedy}"));
        }
        (None, Some(estimate)) if cx.details => {
            let drawn = if is_wide { String::new() } else { format!("{} samples. ", grouped(run.drawn)) };
            report.aside(drawn + &efficiency(run.method, estimate));
        }
        (None, estimate) => {
            if let Some(found) = estimate.and_then(|estimate| followed.in_estimate(estimate)) {
                let start =
                    Rich::from(format!("{} samples put the {} of ", grouped(run.drawn), followed.quantity()));
                let event = start.and(&followed.event, Role::Query);
                report.say(event.and(format!(" at {}.", followed.with_range(found)), Role::Plain));
            }
        }
    }
    if !cx.details {
        let has_steps = !followed.is_mean() && !session.document.compiled_findings().has_reading();
        let steps = cx.with_keys(if has_steps { ". {steps.next} shows each draw." } else { "" });
        let exact = exact(session, followed, cx.theme.digits - 1);
        report.say(Rich::new("Exact answer: ", Role::Green).then(&exact).then(&steps));
        report.say(cx.with_keys(if session.is_in(Tab::Sample) {
            "{sample.up} and {sample.down} change the method."
        } else {
            "{panel.focus}, then {sample.down}, shows the next method."
        }));
    } else if is_roomy {
        let unit = if followed.is_mean() { "" } else { ", in points" };
        report
            .aside(format!("The error is one standard error{unit}. It halves with four times the samples."));
    }
    report
}
