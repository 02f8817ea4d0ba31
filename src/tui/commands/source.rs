//! The commands of the Source tab, and the way to the user's own editor.

use std::error::Error;

use tui_textarea::TextArea;

use super::guard::IS_FREE;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::context::Lane;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::{Focus, Tab};
use crate::{io, platform};

pub fn register(list: &mut CommandList) {
    list.section("Network: edit the source", Some(PaneId::Network));
    list.when(IS_FREE);
    list.add("source.edit", "E", "Edit the YAML beside the graph", |app| {
        app.network.source.enter(&mut app.network.session)
    });
    list.add("source.external", "Ctrl-E", "Edit the YAML in $VISUAL or $EDITOR", edit_outside);

    list.focused(Condition(
        |app| app.network.session.is_in(Tab::Source),
        "the focus in the source; {source.edit} goes there",
    ));
    list.add("source.leave", "Esc", "Go back to the graph", |app| app.network.session.focus = Focus::Graph)
        .hint("done");
    list.add("source.undo", "Ctrl-U", "Undo typing", |app| {
        app.network.source.act(&mut app.network.session, TextArea::undo)
    })
    .hint("undo");
    list.add("source.redo", "Ctrl-R", "Redo typing", |app| {
        app.network.source.act(&mut app.network.session, TextArea::redo)
    });
    list.add("source.fault", "F8", "Go to the error", |app| app.network.source.go_to_fault())
        .hint("error")
        .when(Condition(|app| app.network.source.has_fault(), "an error in the source"));
}

fn edit_outside(app: &mut App) {
    let version = app.document().version().clone();
    let job = move |_: &_| {
        let (format, text) = version.text();
        let edited = run_editor(&text).map_err(|error| error.to_string())?;
        Ok::<_, String>((*edited != *text).then_some((format, edited)))
    };
    app.spawn(Lane::Terminal, job, |app, edited| match edited {
        Ok(Some((format, text))) => {
            app.network.source.replace(format, text, &mut app.network.session);
            app.cx.say(format!("Took the changes from your editor. {} saves them.", app.cx.key("file.save")));
        }
        Ok(None) => app.cx.say("Your editor changed nothing."),
        Err(error) => app.cx.fail(error),
    });
}

/// The editor works on a copy, so the file changes only when the user saves. What it wrote is taken even if
/// it then fails, since that can be undone and losing it cannot.
fn run_editor(text: &str) -> Result<String, Box<dyn Error>> {
    // It is closed first, since Windows lets no editor replace a file that is open.
    let mut copy = tempfile::Builder::new().prefix("bayescope-").suffix(".yaml").tempfile()?.into_temp_path();
    std::fs::write(&copy, text)?;
    platform::edit(&copy)?;
    let edited = io::read_text(&copy);
    copy.disable_cleanup(edited.is_err());
    Ok(edited?)
}
