//! Where the text of a table comes from: a file, standard input or a paste.

use std::io::{self, Read};
use std::path::Path;

use crate::format::{Fault, FileError, bytes, text_stream};
use crate::progress::Progress;

pub(super) struct Input<'a> {
    /// What messages call it.
    pub name: String,
    pub text: Box<dyn Read + Send + 'a>,
}

impl<'a> Input<'a> {
    pub fn open(path: &Path, progress: &'a Progress) -> Result<Self, FileError> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let text = || -> Result<Box<dyn Read + Send>, Fault> {
            if is_stdin {
                return Ok(Box::new(text_stream(io::stdin()).map_err(Fault::whole)?));
            }
            let file = bytes::open(path)?;
            progress.begin(file.metadata().map_err(Fault::whole)?.len());
            Ok(Box::new(text_stream(Metered(file, progress)).map_err(Fault::whole)?))
        };
        Ok(Self { text: text().map_err(|fault| fault.in_file(&name))?, name })
    }

    pub fn pasted(text: &'a str) -> Self {
        Self { name: "the pasted text".into(), text: Box::new(text.as_bytes()) }
    }
}

/// Counts the bytes of the file itself, since its length once unzipped is not known.
struct Metered<'a, R>(R, &'a Progress);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}
