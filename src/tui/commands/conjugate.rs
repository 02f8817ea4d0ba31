//! The Conjugate pane's own commands: observations, beliefs and the three limits.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::lesson::{self, ask_for_table, open_table};
use crate::analysis::distributions::conjugate::{gist, named_parameters, setting, title};
use crate::analysis::distributions::observations::{self, categories, items};
use crate::analysis::distributions::tallies::Tally;
use crate::io::table::{DataSource, RowReader, TableContent};
use crate::io::{Fault, FileError};
use crate::progress::Progress;
use crate::stats::conjugate::{
    ConjugateModel, ConjugatePrior, ElicitationError, MAX_CATEGORIES, MAX_OBSERVATIONS, ObservationKind,
    Truth,
};
use crate::text::Rich;
use crate::text::names::{self, quoted};
use crate::text::number::{counted, exact, grouped};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::distributions::SetupChange;
use crate::tui::panes::distributions::conjugate::{Case, ConjugateTab, Limit, UserData};
use crate::tui::widgets::{Item, Picker, Prompt, Question, text_width};

/// Up to this many observations are offered for editing.
const MOST_RETYPED: usize = 200;
const LABEL: &str = "Reading data";

pub fn register(list: &mut CommandList) {
    list.section("Conjugate", Some(PaneId::Conjugate));
    list.add("conjugate.case", "s", "Choose among the six cases", ask_case).hint("case").words("Beta Bernoulli binomial Dirichlet multinomial Gamma Poisson normal Gaussian coin die posterior prior Laplace rule of succession");
    list.add("conjugate.data", "", "Observe a column of a data file, or paste one", |app| {
        ask_for_table(app, load)
    });
    list.add(
        "conjugate.belief",
        "",
        "Set the prior from a belief: 95% sure it is between two values",
        ask_belief,
    )
    .words("elicit credible interval");
    list.add("conjugate.add", "Space n", "Add one observation", |app| observe(app, 1.0)).hint("observe");
    list.add("conjugate.remove", "p", "Remove one observation", |app| observe(app, -1.0));
    list.add("conjugate.values", "e", "Type your own observations", ask_values).hint("type data");
    let plays = "Play the observations in, or pause";
    lesson::register(list, "conjugate", |app| (&mut app.conjugate, &mut app.cx), plays, Condition::ALWAYS);
    let help = "Fit a prior or known value that lies far from your data to them";
    list.add("conjugate.suit", "F", help, fit_prior).when(Condition(
        |app| app.conjugate.lesson.misfit("").is_some(),
        "your own data, far from the prior",
    ));
    list.add("conjugate.simulate", "x", "Clear your data, and simulate again", |app| {
        app.conjugate.lesson.set_user_data(None);
    })
    .when(Condition(
        |app| app.conjugate.lesson.user_data().is_some(),
        "data of your own, which {conjugate.values} lets you type",
    ));
    list.add("conjugate.redraw", "", "Draw new observations from the truth", |app| {
        app.conjugate.lesson.seed = app.conjugate.lesson.seed.wrapping_add(1);
    })
    .when(Condition(
        |app| app.conjugate.lesson.user_data().is_none(),
        "simulated observations; {conjugate.simulate} goes back to them",
    ));
    list.add("conjugate.zoom", "", "Fit the axis to the posterior, or to the prior too", |app| {
        app.conjugate.lesson.zoomed ^= true;
        if !matches!(app.conjugate.tab, ConjugateTab::Joint | ConjugateTab::Why) {
            app.conjugate.show(ConjugateTab::Update);
        }
    });
    list.add("conjugate.no-data", "", "Limit: no data give the prior; again to undo", |app| {
        demonstrate(app, Limit::NoData)
    });
    list.add("conjugate.endless-data", "", "Limit: endless data give a spike; again to undo", |app| {
        demonstrate(app, Limit::EndlessData)
    });
    list.add("conjugate.wide-prior", "", "Limit: a prior ever wider has no say; again to undo", |app| {
        demonstrate(app, Limit::WidePrior)
    })
    .words("flat uninformative vague");
    list.add("conjugate.shapes", "", "Show the shapes that this case's prior can take", |app| {
        let pane = &mut app.conjugate;
        pane.lesson.shapes_of = Some(pane.lesson.model());
        let tab = if pane.tab == ConjugateTab::Shapes { ConjugateTab::Update } else { ConjugateTab::Shapes };
        pane.show_in_detail(tab, &mut app.cx);
    })
    .words("Gamma Beta family");
    list.add("conjugate.why", "y", "Show why the prior is conjugate", |app| {
        app.conjugate.show_in_detail(ConjugateTab::Why, &mut app.cx)
    })
    .words("conjugacy likelihood kernel");
    list.add("conjugate.reset", "", "Go back to the starting priors, with no data of yours", |app| {
        app.conjugate.lesson = app.conjugate.lesson.restarted();
        app.conjugate.show(ConjugateTab::Update);
    });
}

fn demonstrate(app: &mut App, limit: Limit) {
    let pane = &mut app.conjugate;
    if let Err(error) = pane.lesson.demonstrate(limit) {
        return app.cx.fail(format!("This prior can be no wider: {error}"));
    }
    pane.playing = false;
    pane.show(ConjugateTab::Update);
    if let (Some(Limit::EndlessData), Some(user_data)) = (pane.lesson.limit(), pane.lesson.user_data()) {
        let count = grouped(user_data.summary.count());
        app.cx.say(format!("Your data end at {count}. Only simulated observations go on without end."));
    }
}

fn observe(app: &mut App, more: f64) {
    let lesson = &mut app.conjugate.lesson;
    let count = (lesson.count() + more * lesson.batch()).clamp(0.0, lesson.counts().ends().1);
    if count == lesson.count() {
        return app.cx.say(app.cx.with_keys(if more < 0.0 {
            "There is no observation to remove."
        } else if lesson.has_seen_all() {
            "All your data are in. {conjugate.values} types more, and {conjugate.simulate} goes back to simulated ones."
        } else {
            "No more observations can be simulated."
        }));
    }
    lesson.count = count;
    app.conjugate.change = Some(SetupChange::Observing);
}

fn fit_prior(app: &mut App) {
    let (digits, lesson) = (app.cx.theme.digits, &mut app.conjugate.lesson);
    let Some(user_data) = lesson.user_data() else { return };
    let prior = match lesson.case().prior.rescaled_to(&user_data.summary) {
        Ok(prior) => prior,
        Err(error) => return app.cx.fail(format!("Nothing suits these data: {error}")),
    };
    let known =
        prior.model().known_parameter().map(|key| format!("; {} = {}", key.symbol, exact(prior.known())));
    let settings = named_parameters(&prior, digits) + &known.unwrap_or_default();
    lesson.case_mut().prior = prior;
    app.cx.say(format!("The prior has {settings}. {} undoes it.", app.cx.key("conjugate.undo")));
}

fn ask_case(app: &mut App) {
    let titles = ConjugateModel::ALL.map(|model| title(model).len() + 2).into_iter().max().unwrap_or(0);
    let items = ConjugateModel::ALL.map(|model| {
        let detail = if app.cx.details { setting(model) } else { gist(model) };
        // Where the likelihood and the prior do not both fit, the prior is what tells the cases apart.
        let is_long = titles + app.cx.theme.width(detail) > text_width(app.cx.area).into();
        Item::new(title(model))
            .detail(detail.split_once("), ").filter(|_| is_long).map_or(detail, |(_, prior)| prior))
    });
    let picker = Picker::new("Case", items).starting_at(app.conjugate.lesson.model() as usize);
    app.pick(picker, |app, at| app.conjugate.lesson.switch(ConjugateModel::ALL[at]));
}

fn ask_belief(app: &mut App) {
    let case = app.conjugate.lesson.case();
    let title = format!("What do you believe about {}?", case.prior.unknowns()[case.shown].symbol);
    let ends = match (case.prior.model(), case.shown) {
        (ConjugateModel::NormalMean | ConjugateModel::NormalGamma, 0) => "160 and 180",
        (ConjugateModel::BetaBernoulli, _) => "0.4 and 0.6",
        (ConjugateModel::Dirichlet, _) => "0.1 and 0.3",
        (ConjugateModel::GammaPoisson, _) => "2 and 6",
        _ => "0.5 and 2",
    };
    app.prompt(Prompt::new(title).note(format!("Such as: 95% sure it is between {ends}")), |app, text| {
        let (digits, case) = (app.cx.theme.digits, app.conjugate.lesson.case_mut());
        let elicited = text.parse().and_then(|credible| case.prior.elicited(case.shown, credible));
        case.prior = elicited.map_err(|error: ElicitationError| error.to_string())?;
        let message = format!("The prior is now {}.", named_parameters(&case.prior, digits));
        app.cx.say(message);
        Ok(())
    });
}

/// Observations, with the prior that they were read for. A die's may have new faces.
struct Loaded {
    prior: ConjugatePrior,
    user_data: UserData,
    /// Sentences on the rows that are not among them.
    notes: Vec<String>,
    /// A first row that was left out as a heading, but could as well be a roll of the die.
    heading: Option<String>,
}

fn ask_values(app: &mut App) {
    let lesson = &app.conjugate.lesson;
    let (kind, faces) = (lesson.model().kind(), categories(&lesson.case().prior));
    let written = |&x: &f64| if kind.range().is_some() { exact(x) } else { faces[x as usize].clone() };
    let earlier = lesson
        .user_data()
        .filter(|data| data.values.len() <= MOST_RETYPED)
        .map(|data| data.tally.clone().unwrap_or_else(|| data.values.iter().map(written).join(", ")));
    let note = match kind {
        ObservationKind::Real => "Numbers such as 1.2, 0.7, -0.3, or a summary: n=60, mean=3.2, sd=1.5",
        ObservationKind::Toss => "Such as HHTH, or 8 heads, 4 tails, or a list of 1/0 or yes/no",
        ObservationKind::Category => "Faces by any names, such as red, green, red, or counts: 7 red, 3 green",
        ObservationKind::Count => "Counts such as 3, 0, 5, or a summary: n=60, mean=3.2",
    };
    let prompt = Prompt::new("Observations").note(note).initial(earlier.unwrap_or_default());
    app.prompt(prompt, |app, text| {
        typed(text, &app.conjugate.lesson.case().prior).map(|loaded| accept(Ok(loaded), app))
    });
}

/// One line is a list, and several are a table.
pub fn paste(app: &mut App, text: &str) {
    if text.trim().contains(['\r', '\n']) {
        return open_table(DataSource::pasted(text, app.cx.read_options), app, load);
    }
    let (text, prior) = (text.to_string(), app.conjugate.lesson.case().prior.clone());
    app.work(LABEL, move |_| typed(&text, &prior), |app, loaded| accept(loaded, app));
}

fn typed(text: &str, prior: &ConjugatePrior) -> Result<Loaded, String> {
    let (mut faces, tally, name) = (Faces::default(), Tally::typed(text, prior)?, "typed data".into());
    if prior.model() == ConjugateModel::Dirichlet {
        let seen = match &tally {
            Some(Tally::Counts(counts)) => counts.iter().map(|(face, _)| face.as_str()).collect(),
            _ => items(text, ObservationKind::Category),
        };
        seen.into_iter().try_for_each(|face| faces.add(face))?;
    }
    let prior = faces.prior(prior)?;
    let user_data = match tally {
        Some(tally) => UserData::of_tally(name, text, tally.statistics(&prior)?),
        None => UserData::new(name, observations::typed(text, &prior)?, &prior),
    };
    Ok(Loaded { prior, user_data, notes: Vec::new(), heading: None })
}

/// Reads the one column that could be meant, or asks which.
pub fn load(origin: DataSource, app: &mut App) {
    let (source, prior) = (origin.clone(), app.conjugate.lesson.case().prior.clone());
    let list = move |progress: &Progress| -> Result<Vec<(usize, String)>, FileError> {
        let reader = open(&source, &prior, progress)?;
        let likely = Some(reader.value_columns())
            .filter(|likely| !likely.is_empty() && prior.model() != ConjugateModel::Dirichlet);
        let columns = likely.unwrap_or_else(|| (0..reader.columns().len()).collect());
        Ok(columns.into_iter().map(|column| (column, reader.columns()[column].clone())).collect())
    };
    app.work(LABEL, list, |app, columns| match columns {
        Err(error) => app.cx.fail(error),
        Ok(columns) if columns.len() == 1 => load_column(origin, columns[0].0, None, app),
        Ok(columns) => {
            let picker = Picker::new("Which column?", columns.iter().map(|(_, name)| Item::new(name)));
            app.pick(picker, move |app, at| load_column(origin, columns[at].0, None, app));
        }
    });
}

/// `first` is the first row, once the user has said that it is a roll.
fn load_column(origin: DataSource, column: usize, first: Option<String>, app: &mut App) {
    let (source, prior) = (origin.clone(), app.conjugate.lesson.case().prior.clone());
    let job = move |progress: &Progress| {
        read(&source, column, first.as_deref(), &prior, progress).map_err(|error| error.to_string())
    };
    app.work(LABEL, job, move |app, loaded| {
        let Some(heading) = loaded.as_ref().ok().and_then(|loaded| loaded.heading.clone()) else {
            return accept(loaded, app);
        };
        let text = format!("The first row, {}, does not come again.", quoted(&heading));
        let question = Question::new("Heading or roll?", text, &[('h', "a heading"), ('r', "a roll")]);
        app.ask(question, move |app, answer| {
            if answer == 'h' { accept(loaded, app) } else { load_column(origin, column, Some(heading), app) }
        });
    });
}

/// Opens a table, taking the category names of `prior` as values and not as a header.
fn open<'a>(
    source: &DataSource,
    prior: &ConjugatePrior,
    progress: &'a Progress,
) -> Result<RowReader<'a>, FileError> {
    RowReader::open(source, TableContent { columns: &[], words: &observations::words(prior) }, progress)
}

fn read(
    origin: &DataSource,
    column: usize,
    first: Option<&str>,
    prior: &ConjugatePrior,
    progress: &Progress,
) -> Result<Loaded, FileError> {
    let (mut faces, fault) = (Faces::default(), |cause: String| Fault::whole(cause).in_file(origin.label()));
    if prior.model() == ConjugateModel::Dirichlet {
        open(origin, prior, progress)?.labels(column, |face| faces.add(face))?;
    }
    if let Some(face) = first {
        faces.add(face).map_err(fault)?;
    }
    let prior = faces.prior(prior).map_err(fault)?;
    let reader = open(origin, &prior, progress)?;
    let name = reader.columns().get(column).filter(|_| reader.columns().len() > 1);
    let name = name.cloned().unwrap_or_else(|| origin.label());
    // Any word can be a face, so a first row that never comes again may have been meant as one.
    let (heading, doubt) = match reader.columns() {
        [header] if prior.model() == ConjugateModel::Dirichlet && header != "x1" => {
            (Some(header.clone()), None)
        }
        _ => (None, reader.header_note()),
    };
    let mut values = Vec::new();
    let tally = observations::read(reader, column, &prior, |x| {
        values.extend((values.len() < MAX_OBSERVATIONS as usize).then_some(x))
    })?;
    if tally.rows > MAX_OBSERVATIONS {
        let limit = grouped(MAX_OBSERVATIONS);
        return Err(fault(format!(
            "the explorer's limit is {limit} observations; `bayescope conjugate` has none"
        )));
    }
    let notes = doubt.into_iter().chain(tally.note()).collect();
    Ok(Loaded { user_data: UserData::new(name, values, &prior), prior, notes, heading })
}

fn accept(loaded: Result<Loaded, String>, app: &mut App) {
    let Loaded { prior, user_data, mut notes, .. } = match loaded {
        Ok(loaded) if loaded.user_data.summary.count() == 0 => {
            return app.cx.fail("There are no observations in that.");
        }
        Ok(loaded) => loaded,
        Err(reason) => {
            let case = quoted(title(app.conjugate.lesson.model()));
            return app.cx.fail(format!("Not data for the case {case}: {reason}"));
        }
    };
    let (lesson, count) = (&mut app.conjugate.lesson, user_data.summary.count() as usize);
    lesson.switch(prior.model());
    let (faces, before) = (categories(&prior), categories(&lesson.case().prior));
    if faces != before {
        notes.push(match faces.strip_prefix(&before[..]) {
            Some(new) => format!("New faces start with a count of 1: {}", names::listed(new)),
            None => "This is another die, with a flat prior".into(),
        });
        let truth = Truth::fair(&prior);
        *lesson.case_mut() = Case::new(prior, truth);
    }
    lesson.set_user_data(Some(user_data));
    (lesson.count, lesson.zoomed, app.conjugate.playing) = (count as f64, true, false);
    if !notes.is_empty() {
        let mut message =
            Rich::from(format!("Read {}. {}. ", counted(count, "observation"), notes.join(". ")));
        message.append(&app.conjugate.lesson.misfit(&app.cx.key("conjugate.suit")).unwrap_or_default());
        app.cx.say(message);
    }
}

/// The faces that a die's data show, each under its name in lower case.
#[derive(Default)]
struct Faces(BTreeMap<String, String>);

impl Faces {
    fn add(&mut self, face: &str) -> Result<(), String> {
        self.0.entry(face.to_lowercase()).or_insert_with(|| face.into());
        if self.0.len() > MAX_CATEGORIES {
            return Err(format!("the limit is {MAX_CATEGORIES} categories"));
        }
        Ok(())
    }

    /// `current` with a count of 1 for each face that it lacks. If it has none of them, this is another die.
    fn prior(self, current: &ConjugatePrior) -> Result<ConjugatePrior, String> {
        let known = observations::words(current);
        let (old, new): (Vec<_>, Vec<_>) =
            self.0.into_values().partition(|face| names::find(&known, face).is_some());
        if new.is_empty() {
            return Ok(current.clone());
        }
        let kept =
            current.parameters().filter(|_| !old.is_empty()).map(|(key, count)| (key.name.clone(), count));
        let counts = kept.chain(new.into_iter().map(|face| (face, 1.0))).collect_vec();
        ConjugatePrior::new(ConjugateModel::Dirichlet, &counts, &[]).map_err(|error| error.to_string())
    }
}
