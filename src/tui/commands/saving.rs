//! Saving the network, and asking about its unsaved edits before it is left.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::document::{Save, SaveError, Saved};
use crate::io::Format;
use crate::report::Report;
use crate::text::{Rich, Role};
use crate::tui::app::App;
use crate::tui::widgets::{Prompt, Question};

/// What the user set out to do, if saving is only on the way to it.
type Intent = Option<Rc<dyn Fn(&mut App)>>;

/// Goes on to `then` once the present edits are saved or given up.
pub fn leave(app: &mut App, then: impl Fn(&mut App) + 'static) {
    go_on(Some(Rc::new(then)), app);
}

fn go_on(intent: Intent, app: &mut App) {
    let Some(then) = intent else { return };
    if !app.document().is_modified() {
        return then(app);
    }
    let text = format!("{} has edits that are not saved.", app.document().name());
    let question = Question::new("Unsaved edits", text, &[('s', "save them"), ('d', "discard them")]);
    app.ask(question, |app, answer| if answer == 's' { save(Some(then), app) } else { then(app) });
}

pub fn save(intent: Intent, app: &mut App) {
    match app.document().save() {
        Some(save) => write(save, intent, app),
        None => save_as(intent, app),
    }
}

pub fn save_as(intent: Intent, app: &mut App) {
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
        _ if !document.version().is_parsed() && app.network.source.has_fault() => {
            " It cannot answer questions yet: its source has an error.".into()
        }
        _ => String::new(),
    };
    let title = format!("Saved {}", path.display());
    app.cx.say(Rich::from(format!("{title}.")).and(flaw, Role::Warning).and(aside, Role::Muted));
    if notes.is_empty() {
        return go_on(intent, app);
    }
    let mut report = Report::default();
    report.say("That format cannot hold everything as it is here:").gap();
    for note in notes {
        report.say(note);
    }
    app.page(title, report);
}
