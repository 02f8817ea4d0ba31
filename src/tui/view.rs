//! The screen around a pane: the tabs above it, and the notice and the hints below.

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Clear, Widget};

use super::app::{App, OPENING};
use super::pane::PaneId;
use super::panes::network::Tab;
use super::practice::Practice;
use super::tour::banner_lines;
use super::widgets::{Dialog, Tabs, click, hint, without_last_gap};
use crate::text::{Rich, Role, cells};

const SMALLEST: (u16, u16) = (60, 16);
const TALLEST_MESSAGE: usize = 5;
/// The hints that get room in the footer last, unless their command leads.
const MINOR_HINTS: [&str; 4] = ["add", "connect", "save", "zoom"];

/// Below the smallest size nothing is drawn, so panes never have to lay themselves out in less.
fn usable(app: &App) -> Rect {
    Rect::new(0, 0, app.screen.width.max(SMALLEST.0), app.screen.height.max(SMALLEST.1))
}

pub fn is_too_small(app: &App) -> bool {
    usable(app) != app.screen
}

/// All that a window which is too small shows.
fn too_small_notice(app: &App) -> Rich {
    let ((width, height), quit) = (SMALLEST, app.cx.key("app.quit"));
    match app.dialog() {
        Some(dialog @ Dialog::Question(question)) => {
            dialog.hints().and(format!(": {}", question.text), Role::Plain)
        }
        _ => {
            format!("bayescope needs at least {width}x{height}. Enlarge the window, or press {quit}.").into()
        }
    }
}

/// The tour's, or else the question of an exercise.
fn banner(app: &App) -> Vec<Rich> {
    let width = usize::from(usable(app).width) - 2;
    let Some(exercise) = app.shown_exercise().filter(|_| !app.tour.is_on()) else {
        return app.tour.banner(width, &app.cx);
    };
    let [name, story, question] = exercise.words();
    let title = Rich::new(name, Role::Strong).and(format!("  {}  ", exercise.arguments()), Role::Muted);
    let title = title.then(&app.cx.with_keys("(for another, {app.palette} and \"exercise\")"));
    // It gives way, the story first, rather than cover the field for the answer.
    let texts =
        [Rich::from(format!("{story} ")), Rich::default()].map(|story| story.and(question, Role::Strong));
    let [whole, brief] = texts.map(|text| banner_lines(title.clone(), text, width, &app.cx));
    let room = usize::from(usable(app).height - SMALLEST.1);
    if whole.len() <= room { whole } else { brief.into_iter().take(room).collect() }
}

/// On the smallest screens the banner covers the foot of the pane rather than shrink it further.
pub fn pane_area(app: &App) -> Rect {
    let screen = usable(app);
    let height = screen.height.saturating_sub(banner(app).len() as u16).max(SMALLEST.1) - 3;
    Rect { y: 1, height, ..screen }
}

pub fn render(app: &App, buf: &mut Buffer) {
    let (theme, screen) = (&app.cx.theme, usable(app));
    if screen != buf.area {
        let lines = too_small_notice(app).spelled(theme.ascii).wrapped(buf.area.width.into());
        return theme.write_lines(lines, buf.area, buf);
    }
    let (pane, cx) = (app.pane(), &app.cx);
    // An empty network under the name of a file that is still being read would say that the file is empty.
    let is_awaited =
        app.shown == PaneId::Network && app.is_working_on(OPENING) && app.document().model().nodes.is_empty();
    if !is_awaited {
        pane.render(cx, buf);
    }
    let practice = app.practice.as_ref();
    if let Some(practice) = practice {
        practice.render(cx, buf);
    }
    let row = |y| Rect::new(1, y, screen.width - 2, 1);
    let caption = practice.map(Practice::caption).or_else(|| app.tour.invitation(cx));
    top_line(app, caption.unwrap_or_else(|| pane.caption(cx)), row(0), buf);
    let banner = banner(app);
    let banner_top = (screen.height - 1).saturating_sub(banner.len() as u16).max(TALLEST_MESSAGE as u16);
    let notice = practice.and_then(|practice| practice.notice(cx));
    status_line(app, notice.unwrap_or_else(|| pane.notice(cx)), row(banner_top - 1), buf);
    let banner_area = Rect { y: banner_top, height: screen.height - 1 - banner_top, ..screen };
    Clear.render(banner_area, buf);
    theme.write_lines(banner, banner_area.inner(Margin::new(1, 0)), buf);
    let hints = app.dialog().map_or_else(|| footer(app, screen.width as usize - 2), Dialog::hints);
    theme.write(hints, row(screen.height - 1), buf);
    if let Some(dialog) = app.dialog() {
        dialog.render(cx.area, theme, buf);
    }
    theme.finish(buf);
}

fn tabs(app: &App) -> Tabs<PaneId> {
    let label = |pane: PaneId| {
        let number = Rich::new(format!(" {} ", pane as usize + 1), Role::Muted);
        (pane, number.and(format!("{} ", pane.title()), Role::Plain))
    };
    Tabs::styled(PaneId::ALL.map(label), app.shown, Rich::default())
}

pub fn clicked_tab(app: &App, event: &Event) -> Option<PaneId> {
    tabs(app).at(click(event, Rect { height: 1, ..app.screen })?.x.saturating_sub(1))
}

fn top_line(app: &App, caption: Rich, row: Rect, buf: &mut Buffer) {
    let mut line = tabs(app).line();
    let room = usize::from(row.width).saturating_sub(line.width());
    let caption = caption.spelled(app.cx.theme.ascii).truncated(room.saturating_sub(1));
    line.push(" ".repeat(room - caption.width()), Role::Plain);
    line.append(&caption);
    app.cx.theme.write(line, row, buf);
}

/// A message too long for the line grows upward over the pane, so that all of it can be read.
fn status_line(app: &App, notice: Rich, row: Rect, buf: &mut Buffer) {
    let theme = &app.cx.theme;
    let bar = |share: f64| format!(" {} {:.0}%", cells::bar(share, 6), (share * 100.0).floor());
    let busy = app.activity.as_ref().filter(|activity| activity.is_noticeable()).map(|activity| {
        let share = activity.share.map_or("…".into(), bar);
        let cancel = app.cx.key("app.back");
        Rich::new(format!("  {}{share}", activity.label), Role::Warning)
            .and(format!(" ({cancel} cancels)"), Role::Muted)
    });
    let busy = busy.unwrap_or_default();
    let room = row.width.saturating_sub(theme.width(busy.clone()) as u16);
    let lines = match &app.cx.message {
        Some(message) => message.spelled(theme.ascii).wrapped_within(room.max(20).into(), TALLEST_MESSAGE),
        None => vec![notice],
    };
    let height = lines.len() as u16;
    let area = Rect { y: row.bottom() - height, height, width: room, ..row };
    Clear.render(Rect { x: 0, width: buf.area.width, ..area }, buf);
    theme.write_lines(lines, area, buf);
    theme.write(busy, Rect { x: row.x + room, width: row.width - room, ..row }, buf);
}

/// In time, the keys that turn to another case turn to another step, as the timeline's arrows do. A decision is
/// chosen, and a utility has nothing to observe.
fn hint_word<'a>(word: &'a str, app: &App) -> Option<&'a str> {
    let session = &app.network.session;
    if word == "observe"
        && app.shown == PaneId::Network
        && let Some(node) = session.selected().map(|node| &session.model().nodes[node])
        && node.cpd().is_none()
    {
        return node.is_decision().then_some("choose");
    }
    let turns_step = word == "case" && app.shown == PaneId::Network && app.document().repeats();
    if turns_step { (!session.is_in(Tab::Time)).then_some("time") } else { Some(word) }
}

/// As many hints as fit, of the commands that a key would run now. The hint for the help always shows.
fn footer(app: &App, width: usize) -> Rich {
    let offered = app.offered().collect_vec();
    let working_key = |name: &str| {
        let runs_it = |key: &&_| app.command_for(**key, &offered) == Some(name);
        app.cx.keymap.keys(name).iter().find(runs_it).map(|key| key.brief(app.cx.theme.ascii))
    };
    let mut last = Rich::default();
    let details = if app.cx.details { "no details" } else { "details" };
    for (name, word, narrowest) in [
        ("app.details", details, 70),
        ("app.palette", "commands", 110),
        ("app.help", "help", 0),
        ("app.quit", "quit", 110),
    ] {
        if let Some(key) = working_key(name).filter(|_| width >= narrowest) {
            last.append(&hint(&key, word));
        }
    }
    let ranked = offered.iter().sorted_by_key(|command| {
        let leads = (command.leads)(app);
        (!leads, !leads && command.hint.is_some_and(|word| MINOR_HINTS.contains(&word)))
    });
    let hinted =
        ranked.filter_map(|command| Some((hint_word(command.hint?, app)?, working_key(&command.name)?)));
    let mut line = Rich::default();
    for (word, group) in &hinted.chunk_by(|(word, _)| *word) {
        let keys = group.map(|(_, key)| key).collect_vec();
        // Between two signs, a slash would read as a third key.
        let between = match keys.concat() {
            all if all.chars().all(|c| c.is_ascii_alphanumeric()) => "/",
            all if all.is_ascii() => " ",
            _ => "",
        };
        let next = hint(&keys.join(between), word);
        if line.width() + next.width() + last.width() <= width + 2 {
            line.append(&next);
        }
    }
    line.append(&last);
    without_last_gap(&line)
}
