//! Offering and restoring the edits that an earlier start left unsaved.

use super::opening;
use super::saving::leave;
use crate::document::RecoveryCopy;
use crate::text::{Rich, Role};
use crate::tui::app::App;
use crate::tui::widgets::Question;

/// Offers the edits of the open file if there are any, else the newest.
pub fn look_for_unsaved(is_asked_for: bool, app: &mut App) {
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
            return leave(app, restore);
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

    let options = app.cx.read_options;
    let job = move |_: &_| (copy.restore(options), copy);
    opening::read(app, "Restoring", job, |app, (document, copy), was_edited| {
        if was_edited {
            return offer(copy, app);
        }
        let said = match &document.resumed {
            Some(forgotten) => Rich::new(format!("Restored. {forgotten}"), Role::Warning),
            None => {
                format!("Restored the edits to {}. {} saves them.", copy.name, app.cx.key("file.save")).into()
            }
        };
        opening::show(document, app);
        app.cx.say(said);
        if let Some(recovery) = app.network.autosave.recovery.clone() {
            app.io(move || recovery.adopt(copy), |_, _| {});
        }
    });
}
