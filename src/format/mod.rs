//! Users' files: networks in every format, and tables of data.

mod bytes;
pub mod data;
mod error;
mod filler;
mod kind;
mod places;
mod read;
mod source;
pub mod yaml;

pub use bytes::{MAX_FILE_BYTES, Storage, open_stream, read_text, text_stream};
pub use error::{Fault, FileError};
pub use filler::TableFiller;
pub use kind::Format;
pub use places::{Lines, Place, Places};
pub use source::{Loaded, Parsed, Source, load};

/// How deep brackets, blocks or elements may lie within one another, in any format.
pub const MAX_NESTING: usize = 64;
