//! Every command of the explorer, a file for each area, with the dialogs and the jobs that it leads to.

mod chains;
mod coins;
mod conjugate;
mod connect;
mod data;
mod draws;
mod edit;
mod evidence;
pub mod exercise;
mod export;
pub mod files;
mod gaussian;
mod graph;
mod guard;
pub mod help;
mod learning;
mod lesson;
mod numbers;
mod opening;
mod pair;
mod panel;
mod practice;
mod recovery;
mod sample;
mod saving;
mod score;
mod shape;
mod shell;
mod source;
mod steps;
mod table;
mod time;
pub mod tour;
mod typed;
mod why;

use super::app::App;
use super::command::{Command, Registry};
use super::pane::PaneId;

/// In the order of the help and of the hints.
pub fn all() -> Vec<Command<App>> {
    let mut list = Registry::new();
    coins::register(&mut list);
    gaussian::register(&mut list);
    conjugate::register(&mut list);
    score::register(&mut list);
    learning::register(&mut list);
    evidence::register(&mut list);
    pair::register(&mut list);
    numbers::register(&mut list);
    steps::register(&mut list);
    panel::register(&mut list);
    why::register(&mut list);
    sample::register(&mut list);
    time::register(&mut list);
    data::register(&mut list);
    edit::register(&mut list);
    connect::register(&mut list);
    table::register(&mut list);
    source::register(&mut list);
    files::register(&mut list);
    graph::register(&mut list);
    shell::register(&mut list);
    practice::register(&mut list);
    exercise::register(&mut list);
    list.commands
}

/// Takes a paste that no text field wanted as data.
pub fn paste(app: &mut App, text: &str) {
    match app.shown {
        PaneId::Coins => {
            app.cx.say(app.cx.with_keys("Coins takes no data. Conjugate does; {app.conjugate} goes there."))
        }
        PaneId::Gaussian => gaussian::paste(app, text),
        PaneId::Conjugate => conjugate::paste(app, text),
        PaneId::Network => data::paste(app, text),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn no_two_commands_share_a_name() {
        let names = super::all().into_iter().map(|command| command.name);
        assert_eq!(names.duplicates().collect_vec(), Vec::<String>::new());
    }

    /// The commands that share a character differ only in what it is applied to.
    #[test]
    fn a_key_means_the_same_wherever_it_works() {
        const MEANINGS: [(&str, &[&str]); 20] = [
            ("Space", &["evidence.cycle", "coins.redraw", "gaussian.given", "conjugate.add"]),
            ("n", &["steps.next", "conjugate.add", "practice.reveal"]),
            ("p", &["steps.previous", "conjugate.remove"]),
            ("f", &[".play", "sample.pause"]),
            ("e", &["table.edit", "gaussian.enter", "conjugate.values", "learning.bins"]),
            ("x", &["evidence.clear", "conjugate.simulate"]),
            ("s", &["scenario.switch", "conjugate.case"]),
            ("y", &["why.drivers", "conjugate.why"]),
            ("F", &["data.learn", "conjugate.suit", "learning.learn"]),
            ("d", &["edit.delete", "learning.leave-out"]),
            ("t", &["query.set", "learning.target"]),
            ("/", &[".find"]),
            ("m", &[".method"]),
            ("c", &["edit.connect", "connect.accept"]),
            ("!", &["table.next-fault", "data.unreached"]),
            ("]", &["panel.next", ".next-view"]),
            ("[", &["panel.previous", ".previous-view"]),
            ("u", &[".undo"]),
            ("W", &[".export"]),
            ("Tab", &["panel.focus", "table.next"]),
        ];
        let commands = super::all();
        let bound = commands.iter().filter(|command| !command.is_motion);
        let bound = bound.flat_map(|command| command.keys.split_whitespace().map(|key| (key, &command.name)));
        for (key, names) in bound.into_group_map() {
            let meaning =
                MEANINGS.iter().find(|(listed, _)| *listed == key).map_or(&[][..], |(_, names)| names);
            let agree = names.iter().all(|name| meaning.iter().any(|ending| name.ends_with(ending)));
            assert!(
                names.len() == 1 || agree || ["Enter", "Esc", "Ctrl-R"].contains(&key),
                "{key}: {names:?}"
            );
        }
    }
}
