//! The explorer. A key becomes a command; a command changes the state and asks for effects; only the event
//! loop performs them; views only read. So [`Headless`] can run all of it without a terminal.

// A file imports only from the groups above its own.
mod input;
mod key;
mod launch;

mod context;
mod derived;
mod pane;
mod widgets;

mod panes;
mod practice;
mod tour;

mod app;
mod command;

mod commands;
mod view;

mod update;

mod headless;
mod runtime;

pub use headless::Headless;
pub use launch::Launch;
pub use runtime::run;
pub use update::{check_keys, key_reference};
