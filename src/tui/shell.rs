//! The commands that work in every pane.

use super::chrome::Banner;
use super::command::Command;
use super::context::{Effect, Request};
use super::part::Part;

pub struct Shell;

impl Part for Shell {
    type Shared = Banner;
    const GROUP: &'static str = "Anywhere";
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new("app.coins", &["1"], "Go to Coins", |_, cx| cx.request(Request::ShowPane(0))),
        Command::new("app.gaussian", &["2"], "Go to Gaussian", |_, cx| cx.request(Request::ShowPane(1))),
        Command::new("app.conjugate", &["3"], "Go to Conjugate", |_, cx| cx.request(Request::ShowPane(2))),
        Command::new("app.network", &["4"], "Go to Network", |_, cx| cx.request(Request::ShowPane(3))),
        Command::new("app.help", &["?", "F1"], "List the keys of this pane", |_, cx| {
            cx.request(Request::Help)
        }),
        Command::new("app.palette", &[":", "Ctrl-P"], "Find a command by name", |_, cx| {
            cx.request(Request::Palette)
        }),
        Command::new("app.back", &["Esc"], "Back out, or cancel running work", |_, cx| {
            cx.request(Request::Interrupt { or_quit: false });
        }),
        Command::new("app.interrupt", &["Ctrl-C"], "Cancel running work, or else quit", |_, cx| {
            cx.request(Request::Interrupt { or_quit: true });
        }),
        Command::new("app.suspend", &["Ctrl-Z"], "Suspend to the shell", |_, cx| {
            cx.outbox.effects.push(Effect::Suspend);
        }),
        Command::new("app.quit", &["q"], "Quit, asking first about unsaved edits", |_, cx| {
            cx.request(Request::AskToQuit);
        }),
    ];
}
