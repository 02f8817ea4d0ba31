//! The commands that work in every pane.

use super::pair::go_to_gaussian;
use super::{files, help, practice, tour};
use crate::tui::app::{App, CommandList};
use crate::tui::command::{CommandScope, Condition};
use crate::tui::context::Effect;
use crate::tui::pane::PaneId;

pub fn register(list: &mut CommandList) {
    list.section("Anywhere", None);
    list.add("tour.next", "Ctrl-T", "Take the guided tour, or go to its next stop", tour::advance)
        .words("tutorial introduction beginner Bayes rule theorem explaining away");
    list.add("tour.end", "Esc", "Leave the tour", |app| app.tour.end())
        .when(Condition(|app| app.tour.is_on(), "the tour to be on"));
    list.add("app.coins", "1", "Go to Coins", |app| app.shown = PaneId::Coins);
    list.add("app.gaussian", "2", "Go to Gaussian", go_to_gaussian);
    list.add("app.conjugate", "3", "Go to Conjugate", |app| app.shown = PaneId::Conjugate);
    list.add("app.network", "4", "Go to Network", |app| app.shown = PaneId::Network);
    list.add("app.help", "? F1", "Show the keys that matter in this pane", help::essentials);
    list.add("app.details", "i", "Show or hide the details: formulas and diagnostics", |app| {
        app.cx.details ^= true
    })
    .words("mathematics precision bits advanced");
    list.add("app.palette", ": Ctrl-P", "Find any command", help::palette);
    list.add("app.back", "Esc", "Back out, or cancel running work", back).scope(CommandScope::Fallback);
    list.add("app.interrupt", "Ctrl-C", "Cancel running work, or else quit", interrupt);
    list.add("app.suspend", "Ctrl-Z", "Suspend to the shell", |app| app.cx.perform(Effect::Suspend));
    list.add("app.quit", "q", "Quit, asking first about unsaved edits", files::quit);
}

fn back(app: &mut App) {
    if app.activity.is_none() && app.practice.is_some() { practice::toggle(app) } else { cancel_work(app) }
}

fn cancel_work(app: &mut App) {
    if app.activity.is_some() {
        app.cx.perform(Effect::CancelWork);
    }
}

fn interrupt(app: &mut App) {
    if app.activity.is_some() { cancel_work(app) } else { files::quit(app) }
}
