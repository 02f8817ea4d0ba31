//! Writes what the panel shows to a file: an analysis, or else the working.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::working::{Notation, USUAL_CELLS, USUAL_TERMS};
use crate::infer::trace::{Cells, EliminationPlan};
use crate::io::write_atomically;
use crate::model::NodeId;
use crate::progress::Progress;
use crate::report::{Report, csv, latex, markdown};
use crate::text::{Rich, Role};
use crate::tui::app::App;
use crate::tui::panes::network::steps::Method;
use crate::tui::panes::network::{Solver, Tab};
use crate::tui::widgets::{Prompt, Question};

const NOT_READY: &str = "There is no result to write yet.";

pub fn export(app: &mut App) {
    let pane = &mut app.network;
    if pane.shows_score() || matches!(pane.session.panel(), Some(Tab::Why | Tab::Decide)) {
        let report = if pane.shows_score() {
            pane.data.score.document(&pane.session)
        } else {
            pane.why.document(&pane.session, &app.cx)
        };
        let Some(report) = report else { return app.cx.say(NOT_READY) };
        return ask_where(app, "Write this result to", "result.md", move |_| Ok(report.clone()));
    }
    pane.steps.engage(&mut pane.session, &app.cx);
    let (title, initial) = ("Write the worked solution to", "solution.md");
    if let Some(working) = &pane.steps.working {
        let (notation, first) = (working.notation.clone(), working.factors.first.clone());
        let (method, solver) = (pane.steps.method(), pane.session.solver.clone());
        ask_where(app, title, initial, move |progress| solve(&notation, method, &first, &solver, progress));
    } else if let Some(stepper) = &pane.steps.stepper {
        let (request, solver, digits) =
            (stepper.request.clone(), pane.session.solver.clone(), app.cx.theme.digits);
        ask_where(app, title, initial, move |progress| {
            Ok(request
                .derive(&solver, progress)?
                .solution(&request.situation.page_wording(USUAL_TERMS, digits)))
        });
    } else {
        app.cx.say(NOT_READY);
    }
}

fn ask_where(
    app: &mut App,
    title: &str,
    initial: &str,
    report: impl Fn(&Progress) -> anyhow::Result<Report> + Clone + Send + 'static,
) {
    let note = "A name that ends in .md gets Markdown, .tex gets LaTeX, and .csv the tables.";
    app.prompt(Prompt::new(title).path().initial(initial).note(note), move |app, typed| {
        let (path, report) = (PathBuf::from(typed.trim()), report.clone());
        let render = renderer(&path).ok_or("The name must end in .md, .tex or .csv.")?;
        let job = move |progress: &Progress| report(progress).map(|report| render(&report));
        app.work("Writing the solution", job, |app, text| match text {
            Ok(text) => write_if_new(path, text, app),
            Err(error) => app.cx.fail(format!("Nothing was written: {error}")),
        });
        Ok(())
    });
}

fn renderer(path: &Path) -> Option<fn(&Report) -> String> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "md" | "markdown" => Some(markdown),
        "tex" => Some(latex),
        "csv" => Some(csv),
        _ => None,
    }
}

fn solve(
    notation: &Notation,
    method: Method,
    first: &[NodeId],
    solver: &Solver,
    progress: &Progress,
) -> anyhow::Result<Report> {
    let formula = notation.formula();
    Ok(match method {
        Method::Enumeration => {
            let totals = solver.with(formula.network(), |engine| formula.totals(engine, progress))?;
            notation.enumeration_solution(&totals, USUAL_TERMS)?
        }
        Method::Elimination => {
            let plan = Arc::new(EliminationPlan::new(formula.clone(), first, progress)?);
            notation.elimination_solution(&Cells::new(plan, solver.memory_limit, progress)?, USUAL_CELLS)?
        }
    })
}

fn write_if_new(path: PathBuf, text: String, app: &mut App) {
    let look = move || (path.symlink_metadata().is_ok(), path);
    app.io(look, |app, (exists, path)| {
        if !exists {
            return write(path, text, app);
        }
        let warning = format!("{} already exists.", path.display());
        let question = Question::new("Replace the file?", warning, &[('y', "replace it"), ('n', "keep it")]);
        app.ask(question, |app, answer| {
            if answer == 'y' {
                write(path, text, app)
            }
        });
    });
}

fn write(path: PathBuf, text: String, app: &mut App) {
    let write = move || (write_atomically(&path, text.as_bytes()), path);
    app.io(write, |app, (written, path)| match written {
        Ok(()) => app.cx.say(Rich::new(format!("Wrote {}.", path.display()), Role::Good)),
        Err(error) => app.cx.fail(format!("{} was not written: {error}", path.display())),
    });
}
