//! Netica's case files, turned into plain tables line by line.
//!
//! They may hold `//` and `/* */` comments anywhere, and line their columns up with any run of spaces and tabs.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use itertools::Itertools;

use super::rows::MAX_ROW_BYTES;

/// The columns that Netica adds to those of the nodes.
pub const ID_COLUMN: &str = "IDnum";
pub const WEIGHT_COLUMN: &str = "NumCases";

type TextReader<'a> = Box<dyn Read + Send + 'a>;

/// `text` as a plain table with the same line numbers, and whether it was Netica's.
pub fn plain(text: TextReader<'_>) -> io::Result<(TextReader<'_>, bool)> {
    let mut text = BufReader::with_capacity(1024, text);
    let start = String::from_utf8_lossy(text.fill_buf()?);
    let is_marked = start.lines().take(3).any(|line| line.contains("~->[CASE"));
    let is_netica = is_marked || opens_like_netica(&start);
    if !is_netica {
        return Ok((Box::new(text), false));
    }
    let (source, ready) = (BufReader::new(text), Cursor::default());
    let plain = NeticaFilter { source, ready, is_marked, in_comment: false, width: None };
    Ok((Box::new(plain), true))
}

/// Netica's mark is optional, so a file that opens with a comment or with its numbering is taken for one too.
fn opens_like_netica(start: &str) -> bool {
    let is_numbered = start.strip_prefix(ID_COLUMN).is_some_and(|rest| rest.starts_with([' ', '\t']));
    is_numbered || ["//", "/*"].iter().any(|opening| start.trim_start().starts_with(opening))
}

struct NeticaFilter<R> {
    source: R,
    ready: Cursor<Vec<u8>>,
    is_marked: bool,
    in_comment: bool,
    /// The number of headings once they have been met, which is 0 if blanks are not what parts them.
    width: Option<usize>,
}

impl<R: BufRead> Read for NeticaFilter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() {
            let (mut text, mut plain) = (Vec::new(), Vec::new());
            if self.source.by_ref().take(2 * MAX_ROW_BYTES as u64).read_until(b'\n', &mut text)? == 0 {
                break;
            }
            for line in text.split_inclusive(|&byte| byte == b'\r' || byte == b'\n') {
                let length = line.len() - usize::from(matches!(line.last(), Some(b'\r' | b'\n')));
                let bare = self.without_comments(&line[..length]);
                plain.extend(self.with_single_tabs(bare));
                plain.extend(&line[length..]);
            }
            self.ready = Cursor::new(plain);
        }
        self.ready.read(buffer)
    }
}

impl<R> NeticaFilter<R> {
    /// A comment starts a word, so the slashes of a web address start none.
    fn without_comments(&mut self, mut line: &[u8]) -> Vec<u8> {
        let (mut bare, mut in_quotes, length) = (Vec::with_capacity(line.len()), false, line.len());
        while let Some((&byte, rest)) = line.split_first() {
            let starts_word = !in_quotes && bare.last().is_none_or(u8::is_ascii_whitespace);
            if starts_word && !self.in_comment && line.starts_with(b"//") {
                break;
            }
            let bracket = if self.in_comment { b"*/" } else { b"/*" };
            if (self.in_comment || starts_word) && line.starts_with(bracket) {
                (self.in_comment, line) = (!self.in_comment, &line[2..]);
                continue;
            }
            if !self.in_comment {
                in_quotes ^= byte == b'"';
                bare.push(byte);
            }
            line = rest;
        }
        if bare.len() < length {
            bare.truncate(bare.trim_ascii_end().len());
        }
        bare
    }

    /// A line with a word for each heading is rewritten. Any other may have blank cells, and is left as it is.
    fn with_single_tabs(&mut self, line: Vec<u8>) -> Vec<u8> {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect_vec();
        if words.is_empty() {
            return line;
        }
        let width = *self.width.get_or_insert_with(|| {
            // Netica's own headings hold no spaces, but a spreadsheet's may, between tabs.
            let has_phrase = !self.is_marked
                && line.contains(&b'\t')
                && line.windows(3).any(|three| {
                    three[1] == b' ' && !three[0].is_ascii_whitespace() && !three[2].is_ascii_whitespace()
                });
            if has_phrase || line.iter().any(|byte| b",;|\"".contains(byte)) { 0 } else { words.len() }
        });
        if words.len() == width { words.join(&b'\t') } else { line }
    }
}
