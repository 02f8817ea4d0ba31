//! The commands of practice mode.

use crate::text::Rich;
use crate::tui::app::{App, CommandList};
use crate::tui::command::{CommandScope, Condition};
use crate::tui::context::Context;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::Tab;
use crate::tui::practice::Practice;

const ASKING: Condition<App> =
    Condition(|app| app.cx.is_asking(), "a question; {practice.toggle} starts practice");
const TYPING: Condition<App> = Condition(App::is_answering, "an answer being typed");

pub fn register(list: &mut CommandList) {
    list.section("Anywhere", None);
    list.add("practice.toggle", "A", "Practise: hide the answers and ask for each number, or stop", toggle)
        .words("practice quiz exercise test me ask the room");
    list.leading(|app| app.cx.is_asking());
    let mut add = |name, keys, help, act: fn(&mut Practice, &mut Context), word, condition| {
        let run = move |app: &mut App| act(app.practice.as_mut().expect("it needs a question"), &mut app.cx);
        list.add(name, keys, help, run).scope(CommandScope::Question).hint(word).when(condition);
    };
    add(
        "practice.reveal",
        "n",
        "Show the number that practice asks for",
        Practice::reveal,
        "show it",
        ASKING,
    );
    add("practice.check", "Enter", "Check the answer that is typed", Practice::check, "check", TYPING);
    add(
        "practice.clear",
        "Esc",
        "Clear the answer that is typed",
        |practice, _| practice.clear(),
        "clear",
        TYPING,
    );
}

pub fn toggle(app: &mut App) {
    if let Some(practice) = app.practice.take() {
        let tally = practice.tally().map(|tally| format!(", with {tally} first time")).unwrap_or_default();
        let again = app.cx.with_keys(". {practice.toggle} starts it again.");
        return app.cx.say(Rich::from(format!("Practice is over{tally}")).then(&again));
    }
    app.practice = Some(Practice::default());
    let pane = &mut app.network;
    if app.shown == PaneId::Network && !pane.session.shows(Tab::Why) {
        pane.steps.engage(&mut pane.session, &app.cx);
    }
}
