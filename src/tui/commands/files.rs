//! The commands about the network's file, and what happens to it at the start and when another program changes it.

use std::path::{Path, PathBuf};

use super::opening::{self, open_table, read_columns, tell_warnings};
use super::recovery::look_for_unsaved;
use super::saving::{leave, save, save_as};
use crate::io::table::DataSource;
use crate::io::yaml;
use crate::tui::app::{App, CommandList, OPENING};
use crate::tui::command::{CommandScope, Condition};
use crate::tui::context::Effect;
use crate::tui::launch::Opening;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::widgets::{Item, Prompt};

pub fn register(list: &mut CommandList) {
    list.section("Network: files", Some(PaneId::Network));
    list.leading(|app| {
        let session = &app.network.session;
        session.document.is_modified()
            && (session.is_building() || session.is_in(Tab::Table) || session.is_in(Tab::Source))
    });
    list.add("file.open", "o", "Open an example, a network or a table of data", choose)
        .scope(CommandScope::Anywhere);
    list.add("file.save", "Ctrl-S w", "Save the network", |app| save(None, app)).hint("save");
    list.add("file.save-as", "Ctrl-W", "Save under another name or in another format", |app| {
        save_as(None, app)
    })
    .words("export convert BIF XDSL NET");
    list.add("file.new", "Ctrl-N", "Start a new, empty network", opening::empty)
        .scope(CommandScope::Anywhere);
    list.add("file.burglary", "", "Open the burglary example", |app| {
        opening::example(app, "burglary", |_| {})
    })
    .scope(CommandScope::Anywhere);
    list.add("file.revert", "", "Read the network's file again", |app| {
        if let Some(path) = app.document().path().map(PathBuf::from) {
            opening::file(app, path);
        }
    })
    .when(Condition(|app| app.document().path().is_some(), "a network that has a file"));
    list.add("file.recover", "", "Recover edits that were left unsaved", |app| look_for_unsaved(true, app))
        .scope(CommandScope::Anywhere);
}

/// Runs once, before the first frame.
pub fn start(table: Option<PathBuf>, opening: Option<Opening>, app: &mut App) {
    if let Some(open) = opening {
        return open_behind(open, app);
    }
    if let Some(path) = table {
        read_columns(DataSource::file(path, app.cx.read_options), app);
    }
    look_for_unsaved(false, app);
    tell_warnings(app);
}

fn open_behind(open: Opening, app: &mut App) {
    let name = app.document().name().to_owned();
    app.cx.say(format!("Reading {name}…"));
    let job = |_: &_| open();
    opening::read(app, OPENING, job, move |app, opened, was_edited| {
        app.cx.message = None;
        match opened {
            _ if was_edited => {
                app.cx.warn(format!("{name} was not opened, since you had begun on another network."))
            }
            Ok(document) => {
                app.network.open(document);
                start(None, None, app);
            }
            Err(error) => {
                app.failure = Some(error);
                app.cx.perform(Effect::Quit);
            }
        }
    });
}

pub fn quit(app: &mut App) {
    if app.document().is_modified() {
        app.shown = PaneId::Network;
    }
    leave(app, |app| {
        app.network.autosave.close(&mut app.cx);
        app.cx.perform(Effect::Quit);
    });
}

pub fn reload(app: &mut App) {
    // Waiting behind any save keeps that save from looking like another program's.
    app.io(app.document().outside_change(), |app, changed| match changed {
        Some(source) if app.document().is_modified() => {
            let name = source.name;
            app.cx.warn(format!("{name} changed on disk. Your edits are kept, and saving will ask first."));
        }
        Some(source) => {
            app.cx.say(format!("Reloaded {}, which changed on disk.", source.name));
            app.network.session.document.reload(source);
        }
        None => {}
    });
}

fn choose(app: &mut App) {
    let examples = yaml::EXAMPLES
        .iter()
        .map(|example| Item::new(example.name).detail(format!("example: {}", example.topic)));
    let pane = if app.shown == PaneId::Coins { "the Conjugate pane" } else { "this pane" };
    let prompt = Prompt::new("Open")
        .note(format!("An example; a network in YAML, BIF, XMLBIF, NET, XDSL, UAI, DNE or DSC; or a CSV table of data for {pane}."));
    app.prompt(prompt.suggesting(examples).path(), |app, typed| {
        let path = Path::new(typed.trim());
        // In the Network pane, a name that says nothing of its kind may be a network's.
        if DataSource::has_table_name(path)
            || (app.shown != PaneId::Network && DataSource::has_vague_name(path))
        {
            open_table(app, DataSource::file(path, app.cx.read_options));
        } else {
            opening::file(app, path.into());
        }
        Ok(())
    });
}
