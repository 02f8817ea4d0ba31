//! Replacing the network with another, which never loses an edit without asking.

use std::path::{Path, PathBuf};

use super::saving::leave;
use super::{conjugate, data, gaussian, lesson};
use crate::document::Document;
use crate::io::table::DataSource;
use crate::io::{FileError, SourceFile, yaml};
use crate::progress::Progress;
use crate::report::Report;
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::tui::app::{App, OPENING};
use crate::tui::pane::PaneId;
use crate::tui::panes::network::learning::Learning;
use crate::tui::panes::network::learning::columns::Columns;

pub fn empty(app: &mut App) {
    leave(app, |app| show(Document::default(), app));
}

/// `then` runs once it is open.
pub fn example(app: &mut App, name: &'static str, then: fn(&mut App)) {
    leave(app, move |app| {
        let example = yaml::EXAMPLES.iter().find(|example| example.name == name).expect("it is bundled");
        show(Document::from_source(SourceFile::from_text(example.name, example.text)), app);
        then(app);
    });
}

pub fn file(app: &mut App, path: PathBuf) {
    leave(app, move |app| load(path.clone(), app));
}

/// Starts on a new network, with a table to learn it from.
pub fn columns(app: &mut App, table: DataSource) {
    leave(app, move |app| read_columns(table.clone(), app));
}

/// As [`App::work`], for what is to replace the network. `then` is also told whether that was edited meanwhile, since
/// the user has not been asked about those edits.
pub fn read<T: Send + 'static>(
    app: &mut App,
    label: &'static str,
    job: impl FnOnce(&Progress) -> T + Send + 'static,
    then: impl FnOnce(&mut App, T, bool) + 'static,
) {
    let revision = |app: &App| app.document().version().text_revision();
    let before = revision(app);
    app.work(label, job, move |app, result| then(app, result, revision(app) != before));
}

pub fn show(document: Document, app: &mut App) {
    app.network.open(document);
    app.shown = PaneId::Network;
    tell_warnings(app);
}

/// Shows the warnings from reading the file, and whether earlier findings are back.
pub fn tell_warnings(app: &mut App) {
    let (document, mut message) = (&app.network.session.document, Rich::default());
    if let Some(resumed) = &document.resumed {
        message.push(format!("{resumed} {} starts afresh. ", app.cx.key("edit.undo")), Role::Evidence);
    }
    if let Some((first, rest)) = document.warnings.split_first() {
        message.push(format!("{}: {first}.", document.name()), Role::Warning);
        if !rest.is_empty() {
            let more = counted(rest.len(), "more warning");
            message.push(format!(" `bayescope check` lists {more}."), Role::Warning);
        }
    }
    if !message.is_empty() {
        app.cx.say(message);
    }
}

fn load(path: PathBuf, app: &mut App) {
    let (reference, options) = (path.clone(), app.cx.read_options);
    let bookmarks = app.network.autosave.bookmarks.clone();
    let job = move |_: &_| {
        if DataSource::is_table(&reference) {
            return Ok(None);
        }
        let mut document = Document::open_with(&reference, options)?;
        if let Some(bookmarks) = bookmarks {
            bookmarks.resume(&mut document);
        }
        Ok::<_, FileError>(Some(document))
    };
    read(app, OPENING, job, move |app, opened, was_edited| match opened {
        Err(error) => app.cx.fail(error),
        Ok(None) => open_table(app, DataSource::file(path, options)),
        Ok(_) if was_edited => file(app, path),
        Ok(Some(document)) => show(document, app),
    });
}

pub fn read_columns(table: DataSource, app: &mut App) {
    app.cx.say(format!("Reading {}…", table.label()));
    let source = table.clone();
    let job = |progress: &Progress| Columns::read(source, progress);
    read(app, OPENING, job, move |app, found, was_edited| {
        app.cx.message = None;
        match found {
            Err(error) => {
                let mut report = Report::default();
                report.say(Rich::new(error.to_string(), Role::Error));
                app.page("The table cannot be used", report);
            }
            Ok(_) if was_edited => columns(app, table),
            Ok(columns) => {
                let label = table.label();
                let stem = Path::new(label.trim_end_matches(".gz")).with_extension("");
                show(Document::named(stem.display().to_string().replace('.', "-")), app);
                app.network.learning = Some(Learning::new(columns));
            }
        }
    });
}

/// Hands a table to the pane that shows. Coins takes no data, so its tosses go to Conjugate.
pub fn open_table(app: &mut App, table: DataSource) {
    match app.shown {
        PaneId::Gaussian => lesson::open_table(table, app, gaussian::load),
        PaneId::Network => data::open_cases(app, table),
        PaneId::Coins | PaneId::Conjugate => {
            app.shown = PaneId::Conjugate;
            lesson::open_table(table, app, conjugate::load);
        }
    }
}
