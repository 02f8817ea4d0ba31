//! Users' files: networks in every format, and tables of data.
//!
//! Each format of another tool has one module or folder, with its reader and its writer. `source` chooses the reader and
//! `write` the writer. A reader hands what it finds to a `builder::Builder`; a writer takes an `export::Export`. `revise`
//! writes a model back into the text that it came from.

// Bytes and text.
mod atomic;
mod decode;
mod error;

// What the formats share.
mod builder;
mod capacity;
mod cpt;
mod decimal;
mod export;
mod format;
mod gates;
mod grammar;
mod lexer;
mod linear;
mod loss;
mod parsed;
mod properties;
mod reorder;
mod stand_ins;
mod xml;

// The formats.
mod bif;
mod dne;
pub mod dot;
mod dsc;
mod net;
mod uai;
mod xdsl;
mod xmlbif;
pub mod yaml;

mod revise;
mod source;
pub mod table;
mod write;

pub use atomic::{stream_atomically, write_atomically, write_privately};
pub use capacity::WriteError;
pub use cpt::{CptBuilder, CptEntries};
pub use decode::{ReadOptions, Storage, read_text};
pub use error::{Fault, FileError, Lines, MAX_NESTING};
pub use format::{Format, check_size};
pub use parsed::{NodeOffsets, Parsed, SourceMap};
pub use revise::Original;
pub use source::SourceFile;
pub use write::{Exported, write};
