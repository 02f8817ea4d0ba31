//! Adding, changing and deleting nodes, edges, states and scenarios, and undoing anything.

use itertools::Itertools;

use super::guard::{IS_FREE, ON_NODE};
use crate::document::Document;
use crate::infer::{InferError, prior};
use crate::model::NodeKey;
use crate::model::edit::{Edit, Prose, carried_over, even};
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

pub fn register(list: &mut CommandList) {
    list.section("Network: edit", Some(PaneId::Network));
    list.when(ON_NODE);
    list.leading(|app| app.network.session.is_building());
    list.add("edit.add", "a", "Add a node", add).hint("add").when(IS_FREE).words("variable new");
    list.add("edit.watch", "", "Put the node on the watch list, or take it off", watch)
        .in_menu()
        .words("pin target fault diagnosis rank differential");
    list.add("edit.rename", "r", "Rename the node", rename).in_menu();
    list.add("edit.states", "", "Change the node's states", states).in_menu();
    list.add("edit.describe", "", "Describe the node", |app| {
        describe(app, Prose::Description(selected(app)))
    })
    .in_menu();
    list.add("edit.title", "", "Give the node a title", |app| {
        describe(app, Prose::Title(selected(app)));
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
    list.add("edit.connect", "c", "Connect the node to another, or disconnect them", |app| {
        app.network.connect.begin(&mut app.network.session, &mut app.cx)
    })
    .hint("connect")
    .in_menu()
    .words("edge arc arrow link parent child");

    list.focused(Condition(
        |app| app.network.session.choosing_node,
        "an edge being drawn; {edit.connect} starts one",
    ));
    list.add("connect.accept", "Enter c", "While connecting, take the selected node", connect).hint("accept");
    list.add("connect.reverse", "R", "While connecting, turn the arrow round", |app| {
        app.network.connect.reverse()
    })
    .hint("reverse");
    list.add("connect.cancel", "Esc", "Stop connecting", |app| {
        app.network.connect.end(&mut app.network.session)
    })
    .hint("cancel");
}

fn selected(app: &App) -> NodeKey {
    app.network.session.selected().expect("these commands are offered only on a node")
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
    let prompt = Prompt::new("Add a node").note(
        "Its name. The states are true and false unless you list others: type \"Sky: sun, rain, snow\".",
    );
    app.prompt_while(Document::identity, prompt, |app, typed| {
        let (name, states) = match typed.split_once(':').map(|(name, states)| (name, split_states(states))) {
            Some((name, states)) if states.len() > 1 => (name, states),
            _ => (typed, vec!["true".into(), "false".into()]),
        };
        let said = try_edit(app, Edit::AddNode { name: name.trim().into(), states })?;
        let nodes = &app.network.session.model().nodes;
        app.network.session.select(nodes.at(nodes.len() - 1).key);
        app.network.session.focus = Focus::Graph;
        app.cx.say(said);
        Ok(())
    });
}

/// Asks which states to watch, unless one of two says that the node holds.
fn watch(app: &mut App) {
    let node = selected(app);
    let variable = &app.network.session.model().nodes[node];
    if variable.diagnosis.is_watched() {
        return apply(app, Edit::Watch { node, states: Vec::new() });
    }
    if let Some(state) = names::affirmative(variable.states()) {
        return start_watching(app, node, vec![state]);
    }
    let count = variable.states().len();
    let opposites = variable.states().iter().filter(|_| count > 2).map(|state| format!("not {state}"));
    let items = variable.states().iter().cloned().chain(opposites).map(Item::new);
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
    let node = selected(app);
    let name = &app.network.session.model().nodes[node].name;
    let prompt = Prompt::new(format!("Rename {name}")).initial(name);
    prompt_edit(app, prompt, move |name| Edit::RenameNode { node, name: name.into() });
}

fn states(app: &mut App) {
    let node = selected(app);
    let variable = &app.network.session.model().nodes[node];
    let old = variable.states().to_vec();
    let prompt = Prompt::new(format!("The states of {}", variable.name))
        .initial(old.iter().map(|state| spell_state(state)).join(", "))
        .note("Retype the list to add, rename, reorder or remove. Each state keeps its numbers. Put a state that holds a comma in \"quotes\".");
    app.prompt_in_network(prompt, move |app, typed| {
        let names = split_states(typed);
        let origins = carried_over(&old, &names);
        let states = names.into_iter().zip(origins).collect();
        try_edit(app, Edit::SetStates { node, states }).map(|said| app.cx.say(said))
    });
}

fn spell_state(state: &str) -> String {
    let needs_quotes = state.contains([',', '"']) || state != state.trim();
    if needs_quotes { format!("\"{}\"", state.replace('"', "\"\"")) } else { state.into() }
}

/// Splits at the commas that are not in quotes.
fn split_states(typed: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = typed.split(|c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    });
    let unquoted = |part: &str| match part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => part.into(),
    };
    parts.map(str::trim).filter(|part| !part.is_empty()).map(unquoted).collect()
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
    let node = selected(app);
    average_out(app, node, move |weights| Edit::DeleteNode { node, weights });
}

fn connect(app: &mut App) {
    let Some((parent, child)) = app.network.connect.edge(&app.network.session) else { return };
    if app.network.session.model().nodes[child].parents.contains(&parent.into()) {
        average_out(app, parent, move |weights| Edit::Disconnect { parent, child, weights });
    } else {
        match app.network.session.document.edit(Edit::Connect { parent, child }) {
            Ok(said) => app.cx.say(said),
            Err(error) => return app.cx.fail(format!("Not connected: {error}.")),
        }
    }
    app.network.connect.end(&mut app.network.session);
    // Its table is what has changed.
    app.network.session.select(child);
}

fn save_scenario(app: &mut App) {
    let (model, findings) = (app.network.session.model(), app.document().findings());
    let query = app.document().query().map(|query| format!("query {}", model.nodes[query].name));
    let parts =
        query.into_iter().chain(model.in_file_order(findings).map(|(node, finding)| finding.describe(node)));
    let content =
        Some(names::listed(parts)).filter(|content| !content.is_empty()).unwrap_or("no findings".into());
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

/// Makes an edit that averages `node` out of the tables that depend on it, weighted by its prior.
fn average_out(app: &mut App, node: NodeKey, edit: impl FnOnce(Vec<f64>) -> Edit + 'static) {
    let model = app.document().snapshot();
    if model.children_of(node).is_empty() {
        return apply_average(app, edit(even(model.nodes[node].states().len())), "");
    }
    let (started_from, memory_limit) = (model.clone(), app.network.session.solver.memory_limit);
    let finish = move |weights: Result<Option<Vec<f64>>, InferError>, app: &mut App| {
        let name = &started_from.nodes[node].name;
        match weights {
            _ if started_from.revision != app.document().revision() => {
                app.cx.fail(format!("{name} was left as it is, since the network changed meanwhile."));
            }
            Ok(Some(weights)) => apply_average(app, edit(weights), ""),
            Ok(None) => {
                let remark = format!(" {name} has no distribution yet, so its states counted equally.");
                apply_average(app, edit(even(started_from.nodes[node].states().len())), &remark);
            }
            Err(error) => app.cx.fail(format!(
                "Nothing was changed: averaging needs the distribution of {name}, and {error}. {} edits the source.",
                app.cx.key("source.edit")
            )),
        }
    };
    if (model.nodes.len() <= MOST_NODES_AT_ONCE || model.nodes[node].parents.is_empty())
        && let Ok(weights) = prior(&model, node, MOST_BYTES_AT_ONCE.min(memory_limit), &Progress::default())
    {
        return finish(Ok(weights), app);
    }
    let job = move |progress: &Progress| prior(&model, node, memory_limit, progress);
    app.work("Averaging", job, |app, weights| finish(weights, app));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_states_reads_back_as_it_is_shown() {
        let states = ["low", "(0,5]", "6\" or more", " padded "];
        assert_eq!(split_states(&states.map(spell_state).join(", ")), states);
        assert_eq!(split_states(" a ,b,, c,"), ["a", "b", "c"]);
    }
}
