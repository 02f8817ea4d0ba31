//! The Gaussian pane's own commands: typing a Gaussian, fitting one to data, and conditioning by name.

use itertools::Itertools;

use super::lesson;
use super::lesson::{ask_for_table, open_table};
use crate::analysis::distributions::gaussian::whole;
use crate::analysis::distributions::observations::{self, assignment};
use crate::io::table::{DataSource, RowReader, TableContent};
use crate::progress::Progress;
use crate::stats::gaussian::GaussianError;
use crate::text::names::listed;
use crate::text::number::{counted, significant};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::distributions::gaussian::GaussianTab;
use crate::tui::panes::distributions::gaussian::scene::{FittedRows, Scene};
use crate::tui::widgets::Prompt;

/// Of more variables than this, the matrices are too wide to read or to type on one line.
const MOST_WRITTEN: usize = 12;

pub fn register(list: &mut CommandList) {
    list.section("Gaussian", Some(PaneId::Gaussian));
    let plays = "Play or pause: sweep the slice, or draw more samples";
    let has_tabs = Condition(
        |app: &App| app.cx.details && app.gaussian.lesson.scene.mixture.is_none(),
        "the details of a single Gaussian; {app.details} shows them",
    );
    lesson::register(list, "gaussian", |app| (&mut app.gaussian, &mut app.cx), plays, has_tabs);
    list.add("gaussian.data", "", "Fit the numeric columns of a data file, or paste a table", |app| {
        ask_for_table(app, load)
    });
    list.add("gaussian.given", "Space", "Observe a variable, by name", ask_given)
        .words("conditional conditioning marginal normal multivariate slice");
    list.add("gaussian.enter", "e", "Type a mean and a covariance, in any dimension", ask_gaussian)
        .words("covariance matrix correlation");
    list.add("gaussian.matrices", "", "Show the covariance and precision of all the variables", |app| {
        app.page("All the variables", whole(&app.gaussian.lesson.scene.joint, app.cx.theme.digits));
    })
    .when(Condition(|app| app.gaussian.lesson.scene.given.len() <= MOST_WRITTEN, "twelve variables or fewer"))
    .words("inverse");
    list.add("gaussian.bias", "", "Show the bias of the ML covariance, or the slice again", |app| {
        let tab = if app.gaussian.tab == GaussianTab::Bias { GaussianTab::Slice } else { GaussianTab::Bias };
        app.gaussian.show_in_detail(tab, &mut app.cx);
    })
    .when(Condition(|app| app.gaussian.lesson.scene.mixture.is_none(), "one Gaussian, and this is a mixture"))
    .words("maximum likelihood MLE estimator Bessel");
    list.add("gaussian.redraw", "", "Draw the samples again", |app| {
        app.gaussian.lesson.seed = app.gaussian.lesson.seed.wrapping_add(1);
    });
    list.add("gaussian.reset", "", "Go back to the starting Gaussian", |app| {
        app.gaussian.lesson = app.gaussian.lesson.restarted();
    });
}

pub fn paste(app: &mut App, text: &str) {
    open_table(DataSource::pasted(text, app.cx.read_options), app, load);
}

fn ask_given(app: &mut App) {
    let names = listed(app.gaussian.lesson.scene.joint.names());
    let note = format!("Write it as name=value. The variables are {names}.");
    app.prompt(Prompt::new("Given").note(note), |app, text| {
        let ((name, value), mut scene) = (assignment(text)?, app.gaussian.lesson.scene.clone());
        scene.condition(scene.joint.find(&name).map_err(|error| error.to_string())?, value);
        app.gaussian.present(scene)
    });
}

fn ask_gaussian(app: &mut App) {
    let (joint, digits) = (&app.gaussian.lesson.scene.joint, 12);
    let rows =
        joint.covariance().row_iter().map(|row| row.iter().map(|&x| significant(x, digits)).join(", "));
    let written = (joint.names().len() <= MOST_WRITTEN).then(|| {
        format!("{} | {}", joint.mean().iter().map(|&x| significant(x, digits)).join(", "), rows.format("; "))
    });
    let prompt = Prompt::new("Mean | covariance")
        .note("Such as 0, 0 | 1, 0.8; 0.8, 1 with ; between rows. A variance may be sd=7");
    app.prompt(prompt.initial(written.unwrap_or_default()), |app, text| {
        let (mean, covariance) = text.split_once('|').ok_or("put | between the mean and the covariance")?;
        app.gaussian.present(Scene::new(observations::gaussian(mean, covariance)?, None)?)
    });
}

pub fn load(origin: DataSource, app: &mut App) {
    let job = move |progress: &Progress| fitted(&origin, progress);
    app.work("Reading data", job, |app, result| {
        match result.and_then(|(scene, message)| app.gaussian.present(scene).map(|()| message)) {
            Ok(message) => app.cx.say(message),
            Err(reason) => app.cx.fail(reason),
        }
    });
}

/// The scene, and a message that says what went into it.
fn fitted(origin: &DataSource, progress: &Progress) -> Result<(Scene, String), String> {
    let name = origin.label();
    let reader =
        RowReader::open(origin, TableContent::default(), progress).map_err(|error| error.to_string())?;
    let doubt = [reader.header_note(), reader.skipped_columns_note()];
    let columns = reader.numeric_columns();
    let (fit, tally) = observations::fit(reader, &name, &columns).map_err(|error| error.to_string())?;
    let (mut kept, mut remarks) =
        ((0..columns.len()).collect_vec(), doubt.into_iter().flatten().chain(tally.note()).collect_vec());
    // A column that is constant, or follows from the others, need not stop the rest from being fitted.
    let joint = loop {
        progress.check().map_err(|error| error.to_string())?;
        match fit.gaussian(&kept) {
            Err(GaussianError::NotPositiveDefinite { variable, reason }) if kept.len() > 2 => {
                remarks.push(format!("Left out {}, since {reason}", fit.names()[kept.remove(variable)]));
            }
            result => break result.map_err(|error| format!("{name}: {error}"))?,
        }
    };
    remarks.insert(0, format!("Fitted {} to {}", listed(joint.names()), counted(tally.rows as usize, "row")));
    let data = FittedRows { name, rows: tally.rows, points: fit.points(&kept) };
    Ok((Scene::new(joint, Some(data))?, remarks.join(". ") + "."))
}
