//! The commands that learn a whole network from a table: choosing what its columns become, and searching.

use itertools::Itertools;

use super::panel::motion;
use super::{help, opening, typed};
use crate::analysis::structure::method_in_words;
use crate::document::Document;
use crate::io::table::{Column, Values};
use crate::learn::{Method, Treatment};
use crate::text::names::listed;
use crate::text::number::counted;
use crate::tui::app::{App, CommandList};
use crate::tui::command::{CommandScope, Condition};
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::panes::network::learning::columns::Columns;
use crate::tui::panes::network::learning::{Learning, View};
use crate::tui::widgets::{Item, Motion, Picker, Question};

const BINS: [usize; 12] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20];
const METHODS: [Method; 4] = [Method::Search, Method::Tree, Method::Naive, Method::Tan];
/// What the menu of a column lists after what the column can become.
const IN_MENU: [&str; 4] = ["learning.target", "learning.leave-out", "learning.method", "learning.learn"];

const HAS_TABLE: Condition<App> =
    Condition(|app| view(app).is_some(), "a table to learn from; {learning.open} opens one");
const IS_LEARNED: Condition<App> = Condition(
    |app| app.network.learning.as_ref().is_some_and(|learning| learning.outcomes.current().is_some()),
    "a learned network; {learning.learn} learns one",
);

pub fn register(list: &mut CommandList) {
    list.section("Network: learn from a table", Some(PaneId::Network));
    list.add("learning.open", "", "Learn a new network from the table, or from another", open)
        .words("structure search discover columns CSV spreadsheet Chow-Liu naive Bayes TAN BIC");
    list.when(HAS_TABLE);
    list.leading(|app| app.network.session.shows(Tab::Data) && view(app) != Some(View::Cases));
    // It takes the key from `data.learn`, which it offers too.
    list.add("learning.learn", "F", "Learn the network from the table", learn)
        .hint("learn")
        .scope(CommandScope::Focus);
    list.add("learning.columns", "", "Go back to the table's columns", |app| {
        with_learning(app, |learning, app| learning.show(View::Columns, &mut app.network.session))
    })
    .words("bins intervals target method");
    list.add("learning.withdraw", "", "Leave a required or forbidden edge to the data again", withdraw).when(
        Condition(
            |app| {
                view(app).is_some()
                    && app.network.learning.iter().any(|learning| !learning.rules().is_empty())
            },
            "a learned network with an edge that you connected or disconnected",
        ),
    );

    list.focused(Condition(
        |app| app.network.learning.is_some() && view(app).is_none() && app.network.session.is_in(Tab::Data),
        "a search that is running",
    ));
    list.add("learning.cancel", "Esc", "Stop learning", |app| {
        with_learning(app, |learning, _| learning.cancel());
        app.cx.say("Cancelled. Nothing was changed.");
    })
    .hint("cancel");

    list.focused(Condition(
        |app| is_in(app, View::Columns) && columns(app).selected().is_some(),
        "the focus in the columns of a table",
    ));
    list.add("learning.bins", "e", "Choose the column's intervals, or make it Gaussian", |app| {
        menu(app, false)
    })
    .hint("intervals");
    list.add("learning.leave-out", "d", "Leave the column out, or take it back", |app| {
        change(app, Columns::toggle_use)
    })
    .hint("leave out");
    list.add("learning.target", "t", "Make the column the target, or stop that", |app| {
        change(app, Columns::toggle_target)
    })
    .hint("target");
    list.add("learning.menu", "Enter", "List all that can be done with the column", |app| menu(app, true))
        .hint("menu");
    list.add("learning.method", "m", "Choose how the edges are found", choose_method).hint("method");
    list.add("learning.find", "/", "Find a column by its name", find);
    list.add("learning.undo", "u", "Undo the last choice about the columns, or else the last edit", |app| {
        retrace(app, Columns::undo, "Undid", "edit.undo")
    });
    list.add("learning.redo", "Ctrl-R", "Redo what was undone", |app| {
        retrace(app, Columns::redo, "Redid", "edit.redo")
    });

    list.focused(Condition(
        |app| is_in(app, View::Columns) || is_in(app, View::Edges),
        "the focus in the columns or the edges; {panel.focus} moves it",
    ));
    motion(list, "learning.up", Motion::Up, "Select the column or the edge above").hint("select");
    motion(list, "learning.down", Motion::Down, "Select the column or the edge below").hint("select");
    motion(list, "learning.page-up", Motion::PageUp, "Go ten columns or edges up");
    motion(list, "learning.page-down", Motion::PageDown, "Go ten columns or edges down");

    list.focused(Condition(
        |app| view(app).is_some() && app.network.session.is_in(Tab::Data),
        "the focus in the Data tab; {panel.focus} moves it",
    ));
    list.when(IS_LEARNED);
    motion(list, "learning.previous", Motion::Left, "Show the previous view of the table").hint("view");
    motion(list, "learning.next", Motion::Right, "Show the next view of the table").hint("view");
}

/// `None` with no table, and during a search.
fn view(app: &App) -> Option<View> {
    app.network.learning.as_ref()?.view()
}

fn is_in(app: &App, wanted: View) -> bool {
    app.network.session.is_in(Tab::Data) && view(app) == Some(wanted)
}

fn columns(app: &App) -> &Columns {
    &app.network.learning.as_ref().expect("these commands are offered only with a table").columns
}

fn with_learning(app: &mut App, act: impl FnOnce(&mut Learning, &mut App)) {
    if let Some(mut learning) = app.network.learning.take() {
        act(&mut learning, app);
        app.network.learning = Some(learning);
    }
}

/// Takes the table that was last opened as cases, and asks for a file only if there is none.
fn open(app: &mut App) {
    if let Some(table) = app.network.last_table.clone() {
        return opening::columns(app, table);
    }
    let note = "A table or a workbook, with a row for each case";
    typed::table(app, "Learn a new network from", note, opening::columns);
}

/// Away from the columns, it asks first whether the edges are to change at all.
fn learn(app: &mut App) {
    if !IS_LEARNED.0(app) || (view(app) == Some(View::Columns) && app.network.session.shows(Tab::Data)) {
        return search(app);
    }
    let rules = app.network.learning.as_ref().map_or(0, |learning| learning.rules().len());
    let under = if rules > 0 { format!("under {}", counted(rules, "rule")) } else { String::new() };
    let others = [
        ("Keep the edges, and learn only the tables", "data.learn"),
        ("Go back to the columns", "learning.columns"),
        ("Leave a required or forbidden edge to the data", "learning.withdraw"),
    ];
    let items = others.iter().take(if rules > 0 { 3 } else { 2 }).map(|(label, _)| Item::new(*label));
    let items = [Item::new("Learn the edges again").detail(under)].into_iter().chain(items);
    // The cases say that this key learns the tables.
    let first = usize::from(app.network.session.shows(Tab::Data) && view(app) == Some(View::Cases));
    app.pick(Picker::new("Learn again", items).starting_at(first), move |app, item| {
        match item.checked_sub(1) {
            None => search(app),
            Some(other) => app.cx.run(others[other].1),
        }
    });
}

/// Asks first if that would undo edits of the nodes.
fn search(app: &mut App) {
    let start = |app: &mut App| {
        with_learning(app, |learning, app| learning.learn(&mut app.network.session, &mut app.cx))
    };
    let Some(learning) = &app.network.learning else { return };
    let edits = listed(learning.edits_at_stake(&app.network.session));
    if edits.is_empty() {
        return start(app);
    }
    let text = format!(
        "Learning makes each node from its column, which undoes {edits}. \
         The Columns view leaves a column out or changes its intervals, and a node's title is kept."
    );
    app.ask(Question::new("Undo your edits of the nodes?", text, &[('l', "learn anyway")]), move |app, _| {
        start(app)
    });
}

fn withdraw(app: &mut App) {
    let Some(learning) = &app.network.learning else { return };
    let (rules, data) = (learning.rules(), &learning.columns.choices().data);
    let items = rules.iter().map(|rule| {
        Item::new(rule.edge(data)).detail(if rule.is_required { "required" } else { "forbidden" })
    });
    app.pick_in_network(Picker::new("Leave to the data", items), move |app, item| {
        with_learning(app, |learning, _| learning.outcomes.withdraw(rules[item]));
        app.cx.say("The data will decide that edge the next time.");
    });
}

fn change(app: &mut App, change: impl FnOnce(&mut Columns) -> Result<String, String>) {
    with_learning(app, |learning, app| match change(&mut learning.columns) {
        Ok(said) => app.cx.say(said),
        Err(cause) => app.cx.fail(format!("Nothing was changed: {cause}.")),
    });
}

/// Takes a `step` through the choices or, if there is none to take, runs the command `otherwise`.
fn retrace(app: &mut App, step: fn(&mut Columns) -> Option<&str>, verb: &str, otherwise: &str) {
    with_learning(app, |learning, app| match step(&mut learning.columns) {
        Some(what) => app.cx.say(format!("{verb}: {what}")),
        None => app.cx.run(otherwise),
    });
}

/// What a column can become, if there is a choice.
fn treatments(column: &Column) -> Vec<(Treatment, Item)> {
    let gaussian = (Treatment::Gaussian, Item::new("Gaussian").detail("keep the numbers"));
    let bins = BINS.map(|bins| (Treatment::Bins(bins), Item::new(counted(bins, "interval"))));
    let states = matches!(column.values, Values::Labels { .. })
        .then(|| (Treatment::States, Item::new("A state for each number")));
    [gaussian].into_iter().chain(states).chain(bins).filter(|_| column.holds_numbers()).collect()
}

/// What the selected column can become, after the commands about it if it is to be `whole`.
fn menu(app: &mut App, whole: bool) {
    let columns = columns(app);
    let Some(column) = columns.selected() else { return };
    let (treatments, options): (Vec<_>, Vec<_>) = treatments(column).into_iter().unzip();
    if treatments.is_empty() && !whole {
        return app
            .cx
            .say(format!("{} is no column of numbers, so it has no intervals to choose.", column.name));
    }
    let names = IN_MENU.into_iter().filter(|_| whole).collect_vec();
    let commands = names.iter().filter_map(|name| app.commands.iter().find(|command| command.name == *name));
    let items = commands.map(|command| help::item(app, command)).chain(options);
    let now = treatments.iter().position(|&one| one == columns.choices().data.treatment(columns.cursor));
    let picker = Picker::new(&column.name, items).starting_at(now.filter(|_| !whole).unwrap_or(0));
    app.pick_while(Document::identity, picker, move |app, item| match item.checked_sub(names.len()) {
        None => app.cx.run(names[item]),
        Some(at) => change(app, |columns| columns.treat(treatments[at])),
    });
}

fn find(app: &mut App) {
    let items = columns(app).choices().data.columns.iter().map(|column| Item::new(&column.name));
    app.pick_while(Document::identity, Picker::new("Find a column", items), |app, item| {
        with_learning(app, |learning, _| learning.columns.cursor = item)
    });
}

fn choose_method(app: &mut App) {
    let items = METHODS.map(method_in_words).map(|(name, what)| Item::new(name).detail(what));
    let now = METHODS.iter().position(|&method| method == columns(app).choices().method);
    app.pick(Picker::new("Learn the network by", items).starting_at(now.unwrap_or(0)), |app, item| {
        with_learning(app, |learning, _| learning.columns.set_method(METHODS[item]))
    });
}
