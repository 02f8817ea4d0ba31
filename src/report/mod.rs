//! One model of prose and tables. A [`Report`] is worded once, and then set for a panel of the explorer, the
//! terminal, Markdown, LaTeX or CSV. Each of those escapes whatever is not the program's own symbols.

mod blocks;
mod csv;
mod graph;
mod latex;
mod markdown;
pub mod panel;
pub mod phrase;
mod table;

pub use self::blocks::{CursorStop, Report};
pub use self::csv::csv;
pub use self::latex::{latex, latex_picture};
pub use self::markdown::markdown;
pub use self::phrase::Phrase;
pub use self::table::{Align, GAP, Link, PAGE_WIDTH, Table, fit_columns};

#[cfg(test)]
mod tests;
