//! Adding, changing and deleting nodes, their states and scenarios, and undoing anything.

use itertools::Itertools;

use super::guard::{IS_FREE, ON_NODE, on_node_that, selected};
use super::{chains, shape};
use crate::document::Document;
use crate::infer::{InferError, prior};
use crate::model::Scenario;
use crate::model::edit::{Edit, Form, Marginal, Prose, Shape};
use crate::model::{Levels, NodeKey};
use crate::progress::Progress;
use crate::text::{Rich, Role, cells, names};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Focus;
use crate::tui::widgets::{Item, Picker, Prompt};

/// Within both of these limits, the weights are found too quickly to be worth a trip to the worker.
const MOST_NODES_AT_ONCE: usize = 200;
const MOST_BYTES_AT_ONCE: u64 = 8 << 20;

pub const ON_CHANCES: Condition<App> = Condition(
    |app| on_node_that(app, |node| node.cpd().is_some() && !node.is_gaussian()),
    "a chance node with states",
);

pub fn register(list: &mut CommandList) {
    list.section("Network: edit", Some(PaneId::Network));
    list.when(ON_NODE);
    list.leading(|app| app.network.session.is_building());
    list.add("edit.add", "a", "Add a node", add)
        .hint("add")
        .when(IS_FREE)
        .words("variable new decision utility Gaussian continuous interval structure chain arrows");
    list.add("edit.duplicate", "", "Duplicate the node, with its parents and its table", duplicate)
        .in_menu()
        .words("copy clone");
    list.add("edit.watch", "", "Put the node on the watch list, or take it off", watch)
        .when(ON_CHANCES)
        .in_menu()
        .words("pin target fault diagnosis rank differential");
    list.add("edit.rename", "r", "Rename the node", rename).in_menu();
    list.add("edit.states", "", "Change the node's states, or its kind", states)
        .in_menu()
        .words("options decision utility gate Gaussian normal bounds intervals values unit discretise");
    list.add("edit.static", "", "Give the node one value for all steps, or one at each", |app| {
        apply(app, Edit::ToggleStatic(selected(app).key))
    })
    .when(Condition(
        |app| on_node_that(app, |node| app.network.session.document.repeats() || node.is_static),
        "a node of a network that repeats in time",
    ))
    .in_menu()
    .words("static constant parameter");
    list.add("edit.describe", "", "Describe the node", |app| {
        describe(app, Prose::Description(selected(app).key))
    })
    .in_menu();
    list.add("edit.title", "", "Give the node a title", |app| {
        describe(app, Prose::Title(selected(app).key));
    })
    .in_menu();
    list.add("edit.delete", "d", "Delete the node", delete).in_menu().words("remove");
    list.add("edit.name", "", "Name the network", |app| describe(app, Prose::Name)).when(IS_FREE);
    list.add("edit.story", "", "Describe the network", |app| describe(app, Prose::Story)).when(IS_FREE);
    list.add("scenario.save", "", "Save the findings and the query as a scenario", save_scenario);
    list.add("scenario.delete", "", "Delete a scenario", delete_scenario)
        .when(Condition(|app| !app.network.session.model().scenarios.is_empty(), "a saved scenario"));
    list.add("edit.undo", "u", "Undo the last edit or finding", |app| {
        let undone = app.network.session.document.undo();
        app.cx.say(undone.map_or("There is nothing to undo.".into(), |what| format!("Undid: {what}")));
    })
    .when(IS_FREE);
    list.add("edit.redo", "Ctrl-R", "Redo what was undone", |app| {
        let redone = app.network.session.document.redo();
        app.cx.say(redone.map_or("There is nothing to redo.".into(), |what| format!("Redid: {what}")));
    })
    .when(IS_FREE);
}

/// Asks for a line of text, and makes the edit that `edit` finds in it.
fn prompt_edit(app: &mut App, prompt: Prompt, edit: impl Fn(&str) -> Edit + 'static) {
    app.prompt_while(Document::identity, prompt, move |app, typed| {
        try_edit(app, edit(typed.trim())).map(|said| app.cx.say(said))
    });
}

fn try_edit(app: &mut App, edit: Edit) -> Result<String, String> {
    app.network.session.document.edit(edit).map_err(|error| error.to_string())
}

/// Makes an edit, and says what was done or why nothing was.
pub fn apply(app: &mut App, edit: Edit) {
    match app.network.session.document.edit(edit) {
        Ok(said) => app.cx.say(said),
        Err(error) => app.cx.fail(format!("Nothing was changed: {error}.")),
    }
}

fn add(app: &mut App) {
    let examples = shape::EXAMPLES.map(|(name, typed, what)| (format!("{name}: {typed}"), what));
    let structure = ("A -> C <- B; C -> D, E".into(), "nodes and edges at once");
    let prompt = Prompt::new("Add a node")
        .note("Its name, and what it is if not true or false. For example:")
        .examples([("Rain".into(), "true or false")].into_iter().chain(examples).chain([structure]));
    app.prompt_while(Document::identity, prompt, |app, typed| {
        let edit = chains::parse(typed, app.network.session.model()).unwrap_or_else(|| one_node(typed))?;
        add_and_select(app, edit)
    });
}

fn one_node(typed: &str) -> Result<Edit, String> {
    let (name, rest) = typed.split_once(':').unwrap_or((typed, ""));
    let (name, shape) = match shape::parse(rest, false)? {
        // A name may hold a colon.
        Shape { form: Form::States(states), scale } if states.len() < 2 && scale.levels == Levels::None => {
            (typed, Form::States(vec!["true".into(), "false".into()]).into())
        }
        shape => (name, shape),
    };
    Ok(Edit::AddNode { name: name.trim().into(), shape })
}

fn duplicate(app: &mut App) {
    let (node, model) = (selected(app).key, app.network.session.model());
    let prompt = Prompt::new(format!("Name the copy of {}", model.nodes[node].name))
        .initial(model.name_for_copy(node));
    app.prompt_while(Document::identity, prompt, move |app, typed| {
        add_and_select(app, Edit::Duplicate { node, name: typed.trim().into() })
    });
}

/// Makes an edit, and selects the first node that it adds.
fn add_and_select(app: &mut App, edit: Edit) -> Result<(), String> {
    let before = app.network.session.model().nodes.len();
    let said = try_edit(app, edit)?;
    if let Some(&added) = app.network.session.model().nodes.keys().get(before) {
        app.network.session.select(added);
    }
    app.network.session.focus = Focus::Graph;
    app.cx.say(said);
    Ok(())
}

/// Asks which states to watch, unless one of two says that the node holds.
fn watch(app: &mut App) {
    let (node, variable) = (selected(app).key, selected(app));
    if variable.diagnosis.is_watched() {
        return apply(app, Edit::Watch { node, states: Vec::new() });
    }
    if let Some(state) = names::affirmative(variable.states()) {
        return start_watching(app, node, vec![state]);
    }
    let count = variable.states().len();
    let opposites = variable.state_labels().filter(|_| count > 2).map(|state| format!("not {state}"));
    let items = variable.state_labels().map(String::from).chain(opposites).map(Item::new);
    let picker = Picker::new(format!("Watch whether {} is", variable.label()), items);
    app.pick_in_network(picker, move |app, item| {
        let is_chosen = |&state: &usize| if item < count { state == item } else { state != item - count };
        start_watching(app, node, (0..count).filter(is_chosen).collect());
    });
}

fn start_watching(app: &mut App, node: NodeKey, states: Vec<usize>) {
    apply(app, Edit::Watch { node, states });
    app.network.graph.show_list(&mut app.network.session);
}

fn rename(app: &mut App) {
    let (node, name) = (selected(app).key, &selected(app).name);
    let prompt = Prompt::new(format!("Rename {name}")).initial(name);
    prompt_edit(app, prompt, move |name| Edit::RenameNode { node, name: name.into() });
}

pub fn states(app: &mut App) {
    let (node, old) = (selected(app).key, selected(app));
    let (title, note) = match old.states() {
        [] => (format!("What {} is", old.name), "Retype the line to change its unit or its kind:"),
        _ if old.is_decision() => (
            format!("The options of {}", old.name),
            "Retype the list to add, rename, reorder or remove. Or change its kind:",
        ),
        _ => (
            format!("The states of {}", old.name),
            "Retype the list to add, rename, reorder or remove. Each state keeps its numbers. Put a state that holds a comma in \"quotes\". Or change its kind:",
        ),
    };
    let mut examples = shape::EXAMPLES.map(|(_, typed, what)| (typed.to_owned(), what));
    examples[0].0.insert_str(0, if old.is_decision() { "states " } else { "" });
    let prompt = Prompt::new(title).initial(shape::spell(&Shape::of(old))).note(note).examples(
        examples.into_iter().chain([("cold, warm; bounds 0, 15, 30".into(), "intervals with names")]),
    );
    app.prompt_in_network(prompt, move |app, typed| {
        let old = &app.network.session.model().nodes[node];
        let shape = shape::parse(typed, old.is_decision())?;
        let keeps_states = !old.states().is_empty()
            && matches!(shape.form, Form::States(_) | Form::Gate(_) | Form::Options(_));
        // Intervals that are joined are averaged by their chances.
        let has_bounds = matches!(old.scale.levels, Levels::Bounds(_));
        let marginal = if keeps_states && !has_bounds { None } else { quick_prior(app, node).flatten() };
        try_edit(app, Edit::Reshape { node, shape, marginal }).map(|said| app.cx.say(said))
    });
}

fn describe(app: &mut App, prose: Prose) {
    let model = app.network.session.model();
    let (title, old) = match prose {
        Prose::Name => ("The network's name".into(), &model.name),
        Prose::Story => ("The network's story".into(), &model.description),
        Prose::Title(node) => (format!("A title for {}", model.nodes[node].name), &model.nodes[node].title),
        Prose::Description(node) => {
            (format!("Describe {}", model.nodes[node].name), &model.nodes[node].description)
        }
    };
    let old = old.clone().unwrap_or_default();
    let prompt = Prompt::new(title).initial(&old).note("Leave it empty to remove it.");
    // The prompt shows line breaks as spaces, so a text that was only looked at must keep its own.
    let shown = cells::printable(&old).trim().to_owned();
    prompt_edit(app, prompt, move |typed| {
        Edit::Describe(prose, if typed == shown { &old } else { typed }.into())
    });
}

fn delete(app: &mut App) {
    let node = selected(app).key;
    average_out(app, node, move |marginal| Edit::DeleteNode { node, marginal });
}

fn save_scenario(app: &mut App) {
    let (model, Scenario { query, findings, .. }) = (app.network.session.model(), app.document().scenario());
    let query = query.map(|at| format!("query {}{}", model.nodes[at.node].name, model.step_suffix()(at)));
    let mut parts =
        query.into_iter().chain((!findings.is_empty()).then(|| model.describe_findings(findings)));
    let content =
        Some(parts.join(", ")).filter(|content| !content.is_empty()).unwrap_or("no findings".into());
    let saved = model.scenarios.iter().map(|scenario| Item::new(&scenario.name).detail("replace it"));
    let prompt = Prompt::new("Name this scenario").note(format!("It will hold: {content}")).suggesting(saved);
    prompt_edit(app, prompt, |name| Edit::SaveScenario(name.into()));
}

fn delete_scenario(app: &mut App) {
    let mut names =
        app.network.session.model().scenarios.iter().map(|scenario| scenario.name.clone()).collect_vec();
    let picker = Picker::new("Delete a scenario", names.iter().map(Item::new));
    app.pick(picker, move |app, at| apply(app, Edit::DeleteScenario(names.swap_remove(at))));
}

/// The [`prior`] of `node`, unless that is work for the worker.
fn quick_prior(app: &App, node: NodeKey) -> Option<Option<Marginal>> {
    let (model, memory_limit) = (app.network.session.model(), app.network.session.solver.memory_limit);
    let is_small = model.nodes.len() <= MOST_NODES_AT_ONCE || model.nodes[node].parents.is_empty();
    is_small.then(|| prior(model, node, MOST_BYTES_AT_ONCE.min(memory_limit), &Progress::default()).ok())?
}

/// Makes an edit that averages `node` out of the tables that depend on it, weighted by its prior.
pub fn average_out(app: &mut App, node: NodeKey, edit: impl FnOnce(Option<Marginal>) -> Edit + 'static) {
    let model = app.document().snapshot();
    if model.children_of(node).into_iter().all(|child| model.nodes[child].is_decision()) {
        return apply_average(app, edit(None), "");
    }
    let (started_from, memory_limit) = (model.clone(), app.network.session.solver.memory_limit);
    let finish = move |marginal: Result<Option<Marginal>, InferError>, app: &mut App| {
        let (name, states) = (&started_from.nodes[node].name, started_from.nodes[node].states());
        match marginal {
            _ if started_from.revision != app.document().revision() => {
                app.cx.fail(format!("{name} was left as it is, since the network changed meanwhile."));
            }
            Ok(None) => {
                let instead = if states.is_empty() { "it counted as 0" } else { "its states counted equally" };
                apply_average(app, edit(None), &format!(" {name} has no distribution yet, so {instead}."));
            }
            Ok(marginal) => apply_average(app, edit(marginal), ""),
            Err(error) => app.cx.fail(format!(
                "Nothing was changed: averaging needs the distribution of {name}, and {error}. {} edits the source.",
                app.cx.key("source.edit")
            )),
        }
    };
    if let Some(marginal) = quick_prior(app, node) {
        return finish(Ok(marginal), app);
    }
    let job = move |progress: &Progress| prior(&model, node, memory_limit, progress);
    app.work("Averaging", job, |app, marginal| finish(marginal, app));
}

/// Like [`apply`], with a `remark` and the key that undoes the edit.
fn apply_average(app: &mut App, edit: Edit, remark: &str) {
    match try_edit(app, edit) {
        Ok(said) => {
            let undo = format!(" {} undoes it.", app.cx.key("edit.undo"));
            app.cx.say(Rich::from(said).and(remark, Role::Warning).and(undo, Role::Muted));
        }
        Err(error) => app.cx.fail(format!("Nothing was changed: {error}.")),
    }
}
