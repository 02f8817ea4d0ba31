//! The commands of the Data tab: opening a table of cases, paging through it and learning from it.

use super::panel::motion;
use super::{time, typed};
use crate::document::Revision;
use crate::io::table::{DataSource, OpenError};
use crate::model::TimedFindings;
use crate::progress::Progress;
use crate::report::Report;
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::data::{
    CaseSource, CaseTable, DataTab, FitOutcome, FitRequest, read_timeline,
};
use crate::tui::panes::network::{Focus, Tab};
use crate::tui::widgets::{Motion, Prompt, Question};

const CAN_TURN: Condition<App> =
    Condition(|app| has_cases(app) || app.document().repeats(), "a table of cases; {file.open} opens one");

pub fn register(list: &mut CommandList) {
    list.section("Network: data", Some(PaneId::Network));
    list.leading(|app| app.network.is_in_cases());
    list.add("data.open", "", "Open a table of cases, to page through or learn from", |app| {
        ask_for_file(false, app)
    })
    .words("CSV dataset import");
    list.add("data.previous", "<", "Make the previous case the evidence, or go a step back in time", |app| {
        turn(app, -1)
    })
    .hint("case")
    .when(CAN_TURN);
    list.add("data.next", ">", "Make the next case the evidence, or go a step on in time", |app| {
        turn(app, 1)
    })
    .hint("case")
    .when(CAN_TURN);
    list.add("data.case", "", "Go to a case by its number", ask_for_case)
        .when(Condition(has_cases, "a table of cases; {file.open} opens one"));
    list.add("data.learn", "F", "Learn tables from the cases", ask_for_prior).words("fit parameter learning maximum likelihood MLE Laplace smoothing pseudocount Dirichlet EM expectation maximisation maximization missing train");

    list.focused(Condition(
        |app| app.network.is_in_cases() && app.network.data.fit.is_some(),
        "learned tables, with the focus in the Data tab",
    ));
    list.add("data.summary", "Enter", "Say what was learned and what was kept", summarise).hint("summary");
    motion(list, "data.up", Motion::Up, "Show the posterior of the row above").hint("row");
    motion(list, "data.down", Motion::Down, "Show the posterior of the row below").hint("row");
    list.add("data.unreached", "!", "Go to the next row that no case reached", |app| {
        app.network.data.next_unreached(&mut app.network.session)
    })
    .hint("unreached")
    .when(Condition(
        |app| app.network.data.fit.iter().any(|fit| !fit.unreached.is_empty()),
        "a row that no case reached",
    ));
}

/// Several lines are a table of cases.
pub fn paste(app: &mut App, text: &str) {
    if text.trim().contains(['\n', '\r']) {
        open_cases(app, DataSource::pasted(text, app.cx.read_options));
    }
}

pub fn open_cases(app: &mut App, table: DataSource) {
    open(CaseSource::new(table), false, app);
}

fn has_cases(app: &App) -> bool {
    !app.document().repeats() && app.network.data.cases().is_some_and(|cases| cases.held() > 0)
}

fn turn(app: &mut App, by: isize) {
    if app.document().repeats() {
        return time::turn(app, by);
    }
    let before = app.network.data.case;
    let case = before.map_or(0, |case| case.saturating_add_signed(by));
    app.network.data.show_case(case, &mut app.network.session);
    if app.network.data.case == before {
        app.cx.say(if by < 0 { "This is the first case." } else { "This is the last case." });
    }
}

fn summarise(app: &mut App) {
    if let Some(fit) = &app.network.data.fit {
        app.page("What was learned", fit.summary.clone());
    }
}

/// With `learn`, learning follows as soon as the table is open.
fn ask_for_file(learn: bool, app: &mut App) {
    let note = "A CSV file with a column for each node and a row for each case";
    typed::table(app, "Open a table of cases", note, move |app, table| {
        open(CaseSource::new(table), learn, app)
    });
}

/// Reads a table. Whatever is open stays so unless the new one is sound.
fn open(origin: CaseSource, learn: bool, app: &mut App) {
    app.network.last_table = Some(origin.table.clone());
    if app.document().model().nodes.is_empty() {
        return app.cx.run("learning.open");
    }
    let (model, opened) = (app.document().snapshot(), app.document().identity());
    let job = move |progress: &Progress| {
        let cases = CaseTable::read(&origin, &model, progress);
        let series = (cases.is_ok() && model.is_dynamic()).then(|| read_timeline(&origin, &model, progress));
        (cases, series, origin, model)
    };
    app.work("Reading the cases", job, move |app, (cases, series, mut origin, model)| match cases {
        _ if opened != app.document().identity() => {}
        Ok(cases) => {
            match series {
                Some(series) => fill_timeline(series, model.revision, app),
                None => app.network.session.show(Tab::Data),
            }
            app.network.data = DataTab::new(origin, model, cases);
            if learn {
                ask_for_prior(app);
            }
        }
        Err(OpenError::NearMiss { error, columns }) => {
            let text = format!("{error}. If it is misspelt, correct the header and open the table again.");
            let question = Question::new("Ignore the column?", text, &[('i', "ignore it")]);
            origin.ignored.extend(columns);
            app.ask(question, move |app, _| open(origin, learn, app));
        }
        Err(error) => {
            let instead = "To learn a new network from it instead, press {app.palette} and type learn new.";
            let mut report = Report::default();
            report.say(Rich::new(error.to_string(), Role::Error)).gap().say(app.cx.with_keys(instead));
            app.page("The table cannot be used", report);
        }
    });
}

/// `series` was read against the model at `revision`. If it does not fit, the table is still open to learn from.
fn fill_timeline(series: Result<(TimedFindings, String), String>, revision: Revision, app: &mut App) {
    let session = &mut app.network.session;
    session.show(Tab::Time);
    let is_current = revision == session.document.revision();
    match series.and_then(|series| is_current.then_some(series).ok_or("the network changed meanwhile".into()))
    {
        Ok((findings, said)) => {
            session.set_findings(findings);
            session.document.go_to(0);
            session.focus = Focus::Panel;
            app.cx.say(Rich::from(said).then(&app.cx.with_keys(" {data.learn} learns from it.")));
        }
        Err(cause) => app.cx.fail(format!("The timeline was not filled: {cause}.")),
    }
}

fn ask_for_case(app: &mut App) {
    let last = app.network.data.cases().map_or(0, CaseTable::held);
    typed::number(app, "Go to case", 1..=last, |app, case| {
        app.network.data.show_case(case - 1, &mut app.network.session)
    });
}

fn ask_for_prior(app: &mut App) {
    let Some(cases) = app.network.data.cases() else { return ask_for_file(true, app) };
    let prompt = Prompt::new(format!("Learn from {}", cases.size()))
        .note(
            "The prior: a count to add to every cell, or `trust 10` to take each old row as 10 cases. \
                 Add `nodes A,B` or `nodes all` to choose the tables, and `weight COLUMN` to weigh the rows.",
        )
        .initial(app.network.data.request.as_deref().unwrap_or("1"));
    app.prompt(prompt, |app, typed| {
        learn(FitRequest::parse(typed, app.network.session.model())?, app);
        app.network.data.request = Some(typed.into());
        Ok(())
    });
}

fn learn(request: FitRequest, app: &mut App) {
    let Some(origin) = app.network.data.origin.clone() else { return };
    let (model, memory_limit) = (app.document().snapshot(), app.network.session.solver.memory_limit);
    let revision = model.revision;
    let job = move |progress: &Progress| FitOutcome::learn(&origin, &model, &request, memory_limit, progress);
    app.work("Learning", job, move |app, fit| {
        // Tables that were edited meanwhile are not to be overwritten unseen.
        let is_current = revision == app.document().revision();
        let fit = fit.and_then(|fit| is_current.then_some(fit).ok_or("the network changed meanwhile".into()));
        match fit.and_then(|fit| app.network.data.adopt(fit, &mut app.network.session, &app.cx)) {
            Ok((learned, kept)) => {
                let kept = if kept > 0 { format!(" and kept {kept}") } else { String::new() };
                let next =
                    if app.document().repeats() { "" } else { " {data.score} checks its predictions." };
                let text =
                    format!("Learned {}{kept}. {{edit.undo}} undoes that.{next}", counted(learned, "table"));
                app.cx.say(app.cx.with_keys(&text));
            }
            Err(error) => app.cx.fail(format!("Nothing was learned: {error}")),
        }
    });
}
