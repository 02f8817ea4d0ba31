//! The explorer. A key becomes a command; a command changes a part of a pane and asks for effects; only
//! the event loop performs them; views only read. So [`Headless`] can run all of it without a terminal.

mod app;
mod chrome;
mod command;
mod context;
mod event_loop;
mod headless;
mod help;
mod input;
mod key;
mod keymap;
mod latest;
mod overlay;
mod panes;
mod part;
mod scroll;
mod shell;
mod terminal;
mod tour;
mod worker;

pub use app::Launch;
pub use event_loop::run;
pub use headless::Headless;
pub use help::key_reference;
pub use keymap::check_keys;
