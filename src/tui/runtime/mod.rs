//! All that touches the terminal, threads and the clock.

mod event_loop;
mod terminal;
mod worker;

pub use event_loop::run;
