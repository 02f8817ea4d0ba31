//! Opening, saving, reloading, recovering and quitting, none of which loses work without asking.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{conjugate, data, gaussian};
use crate::document::{Document, RecoveryCopy, Save, SaveError, Saved};
use crate::io::table::DataSource;
use crate::io::{FileError, Format, SourceFile, yaml};
use crate::report::Report;
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::tui::app::{App, CommandList, OPENING};
use crate::tui::command::CommandScope;
use crate::tui::command::Condition;
use crate::tui::context::Effect;
use crate::tui::launch::Opening;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::panes::network::learning::Learning;
use crate::tui::panes::network::learning::columns::Columns;
use crate::tui::widgets::{Item, Prompt, Question};

pub fn register(list: &mut CommandList) {
    list.section("Network: files", Some(PaneId::Network));
    list.leading(|app| {
        let session = &app.network.session;
        session.document.is_modified()
            && (session.is_building() || session.is_in(Tab::Table) || session.is_in(Tab::Source))
    });
    list.add("file.open", "o", "Open an example, a network or a table of data", choose)
        .scope(CommandScope::Anywhere);
    list.add("file.save", "Ctrl-S w", "Save the network", |app| save(Intent::Stay, app)).hint("save");
    list.add("file.save-as", "Ctrl-W", "Save under another name or in another format", |app| {
        save_as(Intent::Stay, app);
    })
    .words("export convert BIF XDSL NET");
    list.add("file.new", "Ctrl-N", "Start a new, empty network", |app| leave(Intent::New, app))
        .scope(CommandScope::Anywhere);
    list.add("file.burglary", "", "Open the burglary example", |app| {
        leave(Intent::Example("burglary", |_| {}), app);
    })
    .scope(CommandScope::Anywhere);
    list.add("file.revert", "", "Read the network's file again", |app| {
        if let Some(path) = app.document().path() {
            leave(Intent::Open(path.into()), app);
        }
    })
    .when(Condition(|app| app.document().path().is_some(), "a network that has a file"));
    list.add("file.recover", "", "Recover edits that were left unsaved", |app| {
        look_for_unsaved(true, app);
    })
    .scope(CommandScope::Anywhere);
}

/// What the user set out to do, and goes on to once the present edits are saved or given up.
#[derive(Clone)]
pub enum Intent {
    Stay,
    Quit,
    New,
    /// With what to do once it is open.
    Example(&'static str, fn(&mut App)),
    /// Something else that replaces the document.
    Run(Rc<dyn Fn(&mut App)>),
    Open(PathBuf),
    /// Starts on a new network, with a table to learn it from.
    Learn(DataSource),
    Recover,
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
    let (name, untouched) = (app.document().name().to_owned(), app.document().version().text_revision());
    app.cx.say(format!("Reading {name}…"));
    app.work(
        OPENING,
        |_| open(),
        move |app, opened| {
            app.cx.message = None;
            match opened {
                _ if app.document().version().text_revision() != untouched => {
                    app.cx.warn(format!("{name} was not opened, since you had begun on another network."));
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
        },
    );
}

pub fn quit(app: &mut App) {
    if app.document().is_modified() {
        app.shown = PaneId::Network;
    }
    leave(Intent::Quit, app);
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
            leave(Intent::Open(path.into()), app);
        }
        Ok(())
    });
}

pub fn leave(intent: Intent, app: &mut App) {
    if matches!(intent, Intent::Stay) || !app.document().is_modified() {
        return proceed(intent, app);
    }
    let text = format!("{} has edits that are not saved.", app.document().name());
    let question = Question::new("Unsaved edits", text, &[('s', "save them"), ('d', "discard them")]);
    app.ask(question, |app, answer| if answer == 's' { save(intent, app) } else { proceed(intent, app) });
}

fn proceed(intent: Intent, app: &mut App) {
    match intent {
        Intent::Stay => {}
        Intent::Quit => {
            app.network.autosave.close(&mut app.cx);
            app.cx.perform(Effect::Quit);
        }
        Intent::New => show(Document::default(), app),
        Intent::Example(name, then) => {
            let mut examples = yaml::EXAMPLES.iter().filter(|example| example.name == name);
            let source = examples.next().map(|example| SourceFile::from_text(example.name, example.text));
            show(source.map(Document::from_source).unwrap_or_default(), app);
            then(app);
        }
        Intent::Run(replace) => replace(app),
        Intent::Open(path) => load(path, app),
        Intent::Learn(table) => read_columns(table, app),
        Intent::Recover => restore(app),
    }
}

fn show(document: Document, app: &mut App) {
    app.network.open(document);
    app.shown = PaneId::Network;
    tell_warnings(app);
}

fn save(intent: Intent, app: &mut App) {
    match app.document().save() {
        Some(save) => write(save, intent, app),
        None => save_as(intent, app),
    }
}

fn after_saving(path: &Path, saved: Saved, intent: Intent, app: &mut App) {
    let notes = saved.notes.clone();
    app.network.session.document.mark_saved(saved);
    app.network.autosave.bookmark(path, &app.network.session.document, &mut app.cx);
    let document = &app.network.session.document;
    let (findings, scenarios) = (&document.scenario().findings, &document.model().scenarios);
    let mut aside = String::new();
    if !findings.is_empty() && !scenarios.iter().any(|scenario| scenario.findings == *findings) {
        let key = app.cx.key("scenario.save");
        aside = format!(" The findings stay on this computer; {key} puts them in the file.");
    }
    let flaw = match document.network() {
        Err(error) if document.version().is_parsed() => {
            format!(" It cannot answer questions yet: {error}.")
        }
        _ => String::new(),
    };
    let title = format!("Saved {}", path.display());
    app.cx.say(Rich::from(format!("{title}.")).and(flaw, Role::Warning).and(aside, Role::Muted));
    if notes.is_empty() {
        return leave(intent, app);
    }
    let mut report = Report::default();
    report.say("That format cannot hold everything as it is here:").gap();
    for note in notes {
        report.say(note);
    }
    app.page(title, report);
}

/// Shows the warnings from reading the file, and whether earlier findings are back.
fn tell_warnings(app: &mut App) {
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
    let (given_up, reference) = (app.document().version().text_revision(), path.clone());
    let options = app.cx.read_options;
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
    app.work(OPENING, job, move |app, opened| match opened {
        Err(error) => app.cx.fail(error),
        Ok(None) => open_table(app, DataSource::file(path, options)),
        // Edits made while the file was loading have not been asked about.
        Ok(_) if app.document().version().text_revision() != given_up => leave(Intent::Open(path), app),
        Ok(Some(document)) => show(document, app),
    });
}

fn read_columns(table: DataSource, app: &mut App) {
    let (given_up, source) = (app.document().version().text_revision(), table.clone());
    app.cx.say(format!("Reading {}…", table.label()));
    app.work(
        OPENING,
        |progress| Columns::read(source, progress),
        move |app, columns| {
            app.cx.message = None;
            match columns {
                Err(error) => {
                    let mut report = Report::default();
                    report.say(Rich::new(error.to_string(), Role::Error));
                    app.page("The table cannot be used", report);
                }
                Ok(_) if app.document().version().text_revision() != given_up => {
                    leave(Intent::Learn(table), app)
                }
                Ok(columns) => {
                    let label = table.label();
                    let stem = Path::new(label.trim_end_matches(".gz")).with_extension("");
                    show(Document::named(stem.display().to_string().replace('.', "-")), app);
                    app.network.learning = Some(Learning::new(columns));
                }
            }
        },
    );
}

fn save_as(intent: Intent, app: &mut App) {
    let document = &app.network.session.document;
    let name = document.path().map_or(document.name().into(), |path| path.display().to_string());
    let suggested = match document.save().map(|save| save.format) {
        Some(Format::Yaml) => name,
        _ => Path::new(name.trim_end_matches(".gz")).with_extension("yaml").display().to_string(),
    };
    let note = "The ending chooses the format: .yaml, .bif, .xml, .net, .xdsl, .dne, .uai or .dot. Whatever the new file cannot hold is listed.";
    app.prompt(Prompt::new("Save as").initial(suggested).note(note).path(), move |app, typed| {
        let mut path = PathBuf::from(typed.trim());
        if path.extension().is_none() {
            path.set_extension("yaml");
        }
        let format = Format::for_writing(&path).map_err(|error| error.to_string())?;
        write(app.document().save_as(path, format), intent.clone(), app);
        Ok(())
    });
}

fn write(save: Save, intent: Intent, app: &mut App) {
    let opened = app.document().identity();
    app.io(move || (save.run(), save), move |app, (outcome, save)| {
        let name = save.path.display();
        match outcome {
            Ok(saved) if app.document().identity() == opened => after_saving(&save.path, saved, intent, app),
            Ok(_) => app.cx.say(format!("Saved {name}.")),
            Err(error @ SaveError::NeedsConsent { .. }) => {
                let answers = [('r', "replace it"), ('n', "choose another name")];
                app.ask(Question::new("Replace the file?", format!("{name}: {error}."), &answers), move |app, answer| {
                    if answer == 'r' { write(save.overwriting(), intent, app) } else { save_as(intent, app) }
                });
            }
            Err(error) => app.cx.fail(format!(
                "Could not save {name}: {error}. Nothing on disk changed, and your edits are still here; {} saves them elsewhere.",
                app.cx.key("file.save-as")
            )),
        }
    });
}

/// Offers the edits of the open file if there are any, else the newest.
fn look_for_unsaved(is_asked_for: bool, app: &mut App) {
    app.network.autosave.offered = None;
    let (recovery, open) =
        (app.network.autosave.recovery.clone(), app.document().path().map(ToOwned::to_owned));
    let find = move || {
        let copy = recovery?.abandoned(open.as_deref())?;
        let is_of_another_file = open.is_some_and(|open| !copy.is_of(&open));
        Some((copy, is_of_another_file))
    };
    app.io(find, move |app, found| match found {
        // Someone who named one file is about to type at it, and is not asked about another.
        Some((copy, true)) if !is_asked_for => {
            let how = format!("To get them back, press {} and type recover.", app.cx.key("app.palette"));
            app.cx.warn(format!("{} has unsaved edits. {how}", copy.name));
        }
        Some((copy, _)) => offer(copy, app),
        None if is_asked_for => app.cx.say("No edits were left unsaved."),
        None => {}
    });
}

fn offer(copy: RecoveryCopy, app: &mut App) {
    let text = format!(
        "bayescope stopped while {} had edits that were not saved. Esc keeps them for later.",
        copy.name
    );
    app.network.autosave.offered = Some(copy);
    let question =
        Question::new("Restore unsaved edits?", text, &[('r', "restore them"), ('d', "discard them")]);
    app.ask(question, |app, answer| {
        if answer == 'r' {
            return leave(Intent::Recover, app);
        }
        let copy = app.network.autosave.offered.take();
        let discard = || copy.map_or(Ok(()), RecoveryCopy::discard);
        app.io(discard, |app, outcome| match outcome {
            Ok(()) => look_for_unsaved(false, app),
            Err(error) => app.cx.fail(format!("Could not discard them: {error}.")),
        });
    });
}

/// The abandoned recovery copy becomes this explorer's own, so that there is never a moment without one.
fn restore(app: &mut App) {
    let Some(copy) = app.network.autosave.offered.take() else { return };
    let given_up = app.document().version().text_revision();
    let options = app.cx.read_options;
    let job = move |_: &_| (copy.restore(options), copy);
    app.work("Restoring", job, move |app, (document, copy)| {
        if app.document().version().text_revision() != given_up {
            return offer(copy, app);
        }
        let said = match &document.resumed {
            Some(forgotten) => Rich::new(format!("Restored. {forgotten}"), Role::Warning),
            None => {
                format!("Restored the edits to {}. {} saves them.", copy.name, app.cx.key("file.save")).into()
            }
        };
        show(document, app);
        app.cx.say(said);
        if let Some(recovery) = app.network.autosave.recovery.clone() {
            app.io(move || recovery.adopt(copy), |_, _| {});
        }
    });
}

/// Hands a table to the pane that shows. Coins takes no data, so its tosses go to Conjugate.
fn open_table(app: &mut App, table: DataSource) {
    match app.shown {
        PaneId::Gaussian => gaussian::open_file(app, table),
        PaneId::Network => data::open_cases(app, table),
        PaneId::Coins | PaneId::Conjugate => {
            app.shown = PaneId::Conjugate;
            conjugate::open_file(app, table);
        }
    }
}
