//! Sets an exercise in the pane that can work it.

use super::saving::leave;
use crate::analysis::VERDICT;
use crate::analysis::exercise::{
    ConjugateProblem, Exercise, GaussianProblem, NetworkProblem, Problem, SEEDS, Task, Topic,
};
use crate::document::Document;
use crate::io::SourceFile;
use crate::tui::app::{App, CommandList, IsShowing};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::distributions::Lesson;
use crate::tui::panes::distributions::conjugate::{ConjugateTab, UserData};
use crate::tui::panes::distributions::gaussian::scene::Scene;
use crate::tui::panes::network::Split;
use crate::tui::panes::network::steps::Method;
use crate::tui::practice::Practice;
use crate::tui::widgets::{Item, Picker};

pub fn register(list: &mut CommandList) {
    list.section("Anywhere", None);
    list.add("exercise.new", "", "Start a fresh exercise", choose)
        .words("practice homework quiz problem exam");
    list.add("exercise.sheet", "", "Show the exercise's sheet, with all that is given", |app| {
        if let Some(exercise) = app.shown_exercise() {
            app.page("The exercise", exercise.sheet(app.cx.theme.digits).spaced());
        }
    })
    .when(Condition(|app| app.shown_exercise().is_some(), "an exercise to be showing"));
}

fn choose(app: &mut App) {
    let last = app.exercise.as_ref().map(|(exercise, _)| exercise);
    let seed = last.map_or(app.network.session.seed, |last| last.seed.wrapping_add(1)) % SEEDS;
    let at = Topic::all().iter().position(|&topic| last.is_some_and(|last| last.topic == topic));
    let topics = Topic::all().iter().map(|topic| Item::new(topic.name()).detail(topic.summary()));
    app.pick(Picker::new("An exercise on", topics).starting_at(at.unwrap_or(0)), move |app, at| {
        start(Exercise::new(Topic::all()[at], seed), app)
    });
}

/// An exercise on a network replaces the document, so it first asks about unsaved edits.
pub fn start(exercise: Exercise, app: &mut App) {
    if let Problem::Network(_) = exercise.problem {
        leave(app, move |app| set(exercise.clone(), app));
    } else {
        set(exercise, app);
    }
}

fn set(exercise: Exercise, app: &mut App) {
    let is_showing = match &exercise.problem {
        Problem::Network(problem) => {
            set_network(problem, format!("{}-{}", exercise.topic.name(), exercise.seed), app)
        }
        Problem::Conjugate(problem) => set_conjugate(problem, app),
        Problem::Gaussian(problem) => set_gaussian(problem, app),
    };
    (app.exercise, app.practice) = (Some((exercise, is_showing)), Some(Practice::default()));
    app.tour.is_offered = false;
    app.tour.end();
}

fn set_network(problem: &NetworkProblem, name: String, app: &mut App) -> IsShowing {
    app.shown = PaneId::Network;
    let pane = &mut app.network;
    pane.open(Document::from_source(SourceFile::from_text(name, problem.text.as_str())));
    pane.session.split = Split::Both;
    match &problem.task {
        Task::Enumeration => pane.steps.adopt(Method::Enumeration),
        Task::Elimination(_) => pane.steps.adopt(Method::Elimination),
        Task::Derivation(technique, draws) => {
            pane.steps.draws = draws.clone();
            pane.steps.choose(technique, &pane.session).expect("the technique suits its exercise");
        }
        Task::Separation(other) => {
            pane.session.select(problem.network.key(*other));
            pane.why.show(VERDICT[0], &mut pane.session);
        }
    }
    if !matches!(problem.task, Task::Separation(_))
        && let Some(working) = pane.steps.engage(&mut pane.session, &app.cx)
        && let Task::Elimination(order) = &problem.task
    {
        working.factors.first = order.clone();
    }
    let question = |app: &App| (app.document().revision(), app.document().scenario().clone());
    let set = question(app);
    Box::new(move |app| app.shown == PaneId::Network && question(app) == set)
}

fn set_conjugate(ConjugateProblem { words, prior, values }: &ConjugateProblem, app: &mut App) -> IsShowing {
    app.shown = PaneId::Conjugate;
    app.conjugate.show(ConjugateTab::Update);
    let lesson = &mut app.conjugate.lesson;
    lesson.switch(prior.model());
    lesson.case_mut().prior = prior.clone();
    lesson.set_user_data(Some(UserData::new(words.name.clone(), values.clone(), prior)));
    (lesson.count, lesson.zoomed) = (values.len() as f64, true);
    let set = lesson.setup();
    Box::new(move |app| app.shown == PaneId::Conjugate && app.conjugate.lesson.setup() == set)
}

fn set_gaussian(problem: &GaussianProblem, app: &mut App) -> IsShowing {
    app.shown = PaneId::Gaussian;
    let mut scene = Scene::new(problem.joint.clone(), None).expect("it has two variables");
    scene.condition(1, problem.seen);
    app.gaussian.present(scene.clone()).expect("the joint is proper");
    Box::new(move |app| app.shown == PaneId::Gaussian && app.gaussian.lesson.scene == scene)
}
