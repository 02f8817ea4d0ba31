//! Writes what shows to a file: an analysis, the working, the graph or a pane's plots.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::working::{Notation, Statement, USUAL_CELLS, USUAL_TERMS};
use crate::draw::charts::{Plot, plots_scene};
use crate::draw::{GraphWriter, scene_writer};
use crate::infer::trace::{Cells, EliminationPlan};
use crate::io::write_atomically;
use crate::model::NodeId;
use crate::progress::Progress;
use crate::report::{Report, csv, latex, markdown};
use crate::text::{Rich, Role};
use crate::tui::app::App;
use crate::tui::panes::network::steps::Method;
use crate::tui::panes::network::{Solver, Tab, graph_sketch};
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
    if !pane.session.shows(Tab::Steps) {
        return export_graph(app);
    }
    pane.steps.engage(&mut pane.session, &app.cx);
    let (title, initial) = ("Write the worked solution to", "solution.md");
    if let Some(working) = &pane.steps.working {
        let (notation, first) = (working.notation.clone(), working.factors.first.clone());
        let (method, solver) = (working.method, pane.session.solver.clone());
        ask_where(app, title, initial, move |progress| solve(&notation, method, &first, &solver, progress));
    } else if let Some(stepper) = &pane.steps.stepper {
        let (request, solver, digits) =
            (stepper.request.clone(), pane.session.solver.clone(), app.cx.theme.digits);
        ask_where(app, title, initial, move |progress| {
            let wording = request.situation.page_wording(USUAL_TERMS, digits);
            let statement = Statement::new(wording, Some(request.technique), request.query);
            Ok(request.derive(&solver, progress)?.solution(&wording).opened_by(statement.report()))
        });
    } else {
        app.cx.say(NOT_READY);
    }
}

fn export_graph(app: &mut App) {
    let note = "A name that ends in .svg gets SVG, .tex gets TikZ, and .dot Graphviz.";
    let hint = app.cx.with_keys("To write the working, first show it with {steps.next}.");
    app.prompt(
        Prompt::new("Write the graph to").path().initial("graph.svg").note(note),
        move |app, typed| {
            let path = PathBuf::from(typed.trim());
            let writer =
                GraphWriter::of(&path).ok_or(format!("The name must end in .svg, .tex or .dot. {hint}"))?;
            write_graph(app, path, writer)
        },
    );
}

fn write_graph(app: &mut App, path: PathBuf, writer: GraphWriter) -> Result<(), String> {
    let sketch =
        graph_sketch(&app.network.session, app.cx.theme).ok_or("The beliefs are not up to date yet.")?;
    make(app, path, move |progress| writer.write(&sketch(), progress));
    Ok(())
}

pub fn export_plots(app: &mut App, plots: &[Plot]) {
    if plots.is_empty() {
        return app.cx.say(NOT_READY);
    }
    let (scene, note) =
        (Arc::new(plots_scene(plots)), "A name that ends in .svg gets SVG, and .tex gets TikZ.");
    app.prompt(Prompt::new("Write the plot to").path().initial("plot.svg").note(note), move |app, typed| {
        let (path, scene) = (PathBuf::from(typed.trim()), scene.clone());
        let writer = scene_writer(&path).ok_or("The name must end in .svg or .tex.")?;
        make(app, path, move |_| Ok(writer(&scene)));
        Ok(())
    });
}

fn ask_where(
    app: &mut App,
    title: &str,
    initial: &str,
    report: impl Fn(&Progress) -> anyhow::Result<Report> + Clone + Send + 'static,
) {
    let note = "A name that ends in .md gets Markdown, .tex gets LaTeX, .csv the tables, and .svg the graph.";
    app.prompt(Prompt::new(title).path().initial(initial).note(note), move |app, typed| {
        let (path, report) = (PathBuf::from(typed.trim()), report.clone());
        match (renderer(&path), GraphWriter::of(&path)) {
            (Some(render), _) => make(app, path, move |progress| Ok(render(&report(progress)?))),
            (None, Some(writer)) => write_graph(app, path, writer)?,
            (None, None) => return Err("The name must end in .md, .tex, .csv, .svg or .dot.".into()),
        }
        Ok(())
    });
}

/// Has the worker make the text, and then writes it.
fn make(
    app: &mut App,
    path: PathBuf,
    text: impl FnOnce(&Progress) -> anyhow::Result<String> + Send + 'static,
) {
    app.work("Writing the file", text, |app, text| match text {
        Ok(text) => write_if_new(path, text, app),
        Err(error) => app.cx.fail(format!("Nothing was written: {error}")),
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
    let solution = match method {
        Method::Enumeration => {
            let totals = solver.with(formula.network(), |engine| formula.totals(engine, progress))?;
            notation.enumeration_solution(&totals, USUAL_TERMS)?
        }
        Method::Elimination => {
            let plan = Arc::new(EliminationPlan::new(formula.clone(), first, progress)?);
            if formula.network().has_numbers() {
                notation
                    .elimination_solution(&Cells::new(plan, solver.memory_limit, progress)?, USUAL_CELLS)?
            } else {
                notation.outline_solution(&plan)
            }
        }
    };
    Ok(solution.opened_by(Statement::of_sum(formula, USUAL_CELLS).report()))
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
