//! What several panes draw, and the dialogs that open over them.

mod dialog;
mod field;
mod hint;
mod list;
mod scroll;
mod tabs;

pub use dialog::{Dialog, Picker, Prompt, Question, Response, text_width};
pub use field::Field;
pub use hint::{hint, without_last_gap};
pub use list::Item;
pub use scroll::{Motion, Scroll, click, mark_more, wheel};
pub use tabs::{Tabs, cycled, item_at};
