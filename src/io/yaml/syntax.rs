//! Checks YAML with a second parser, which stops at the first fault and says more about it than serde_yaml does. A sound
//! text of ordinary depth never needs it.

use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser};

use super::cursor::quoted_length;
use crate::io::{Fault, Lines, MAX_NESTING};

/// Whether `text` could be nested so deeply that serde_yaml would take quadratic time, or all the memory, to find out.
pub fn may_be_deep(text: &str) -> bool {
    let bytes = text.as_bytes();
    // A closing bracket counts only if nothing since its opening could have begun a string, a comment or a tag.
    let (mut open, mut closable, mut indicators, mut at) = (0, 0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'[' | b'{' => (open, closable) = (open + 1, closable + 1),
            b']' | b'}' if closable > 0 => (open, closable) = (open - 1, closable - 1),
            b'-' | b'?' | b':' => indicators += 1,
            b'\n' | b'\r' | b',' => indicators = 0,
            b'"' | b'\'' if closable > 0 => match bracketless_string(text, at) {
                Some(length) => at += length - 1,
                None => closable = 0,
            },
            b'#' | b'!' => closable = 0,
            _ => {}
        }
        if open + indicators > 4 * MAX_NESTING {
            return true;
        }
        at += 1;
    }
    false
}

/// The length of the quoted scalar at `at`, if inside brackets it is sure to be one, and it holds no bracket itself.
fn bracketless_string(text: &str, at: usize) -> Option<usize> {
    let starts_value = text[..at].trim_ascii_end().ends_with(['[', '{', ',']) || text[..at].ends_with(": ");
    let rest = starts_value.then(|| &text[at..])?;
    let length = 1 + rest[1..].find([char::from(rest.as_bytes()[0]), '\\', '[', ']', '{', '}'])?;
    (rest.as_bytes()[length] == rest.as_bytes()[0]).then_some(length + 1)
}

/// Refuses a text that is not one YAML document, or is nested past the limit.
pub fn check(text: &str) -> Result<(), Fault> {
    match check_as(text, text) {
        Err(fault) if fault.cause.contains("invalid indentation") => check_as(text, &on_one_line(text)),
        result => result,
    }
}

/// The parser reads `strict`, which has each character where `text` has it.
fn check_as(text: &str, strict: &str) -> Result<(), Fault> {
    let offset = |marker: Marker| text.char_indices().nth(marker.index()).map_or(text.len(), |(at, _)| at);
    let line = |marker| Lines::new(text).line(offset(marker));
    let (mut open, mut has_document) = (Vec::new(), false);
    for event in Parser::new_from_str(strict) {
        match event {
            Ok((Event::SequenceStart(..) | Event::MappingStart(..), span)) if open.len() == MAX_NESTING => {
                return Err(too_deep(line(span.start)));
            }
            Ok((Event::SequenceStart(..) | Event::MappingStart(..), span)) => open.push(span),
            Ok((Event::SequenceEnd | Event::MappingEnd, _)) => drop(open.pop()),
            Ok((Event::DocumentStart(_), span)) if has_document => {
                return Err(Fault::at(line(span.start), "a second document starts here; remove the `---`"));
            }
            Ok((event, _)) => has_document |= matches!(event, Event::DocumentStart(_)),
            Err(error) if error.info().contains("recursion limit") => {
                return Err(too_deep(line(*error.marker())));
            }
            Err(error) => {
                let bracket =
                    open.iter().rfind(|span| text[offset(span.start)..offset(span.end)].contains(['[', '{']));
                let (at, bracket) = (*error.marker(), bracket.map(|span| line(span.start)));
                return Err(syntax_fault(text, offset(at), line(at), error.info(), bracket));
            }
        }
    }
    Ok(())
}

pub fn too_deep(line: usize) -> Fault {
    Fault::at(line, format!("lists and maps are nested past the limit of {MAX_NESTING} levels"))
}

/// `text` with each collection in brackets on one line. Every character keeps its position. People indent the lines
/// inside brackets as they please: YAML 1.2 forbids that, and most readers allow it.
fn on_one_line(text: &str) -> String {
    let (mut strict, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(start) = next_opening(text, at) {
        let Some((length, blanks)) = breaks_inside(&text[start..]) else { break };
        strict.push_str(&text[at..start]);
        let (collection, mut copied) = (&text[start..start + length], 0);
        for blank in blanks {
            strict.push_str(&collection[copied..blank.start]);
            copied = blank.end;
            strict.extend(collection[blank].chars().map(|_| ' '));
        }
        strict.push_str(&collection[copied..]);
        at = start + length;
    }
    strict + &text[at..]
}

/// The next bracket that starts a value, outside any comment.
fn next_opening(text: &str, from: usize) -> Option<usize> {
    let (mut at, mut starts_value, mut is_comment) = (from, true, false);
    for word in text[from..].split_inclusive([' ', '\t', '\n', '\r']) {
        is_comment |= word.starts_with('#');
        if starts_value && !is_comment && word.starts_with(['[', '{']) {
            return Some(at);
        }
        at += word.len();
        if word.ends_with(['\n', '\r']) {
            (starts_value, is_comment) = (true, false);
        } else if !word.trim().is_empty() && !word.starts_with(['&', '!']) {
            starts_value = word.trim() == "-" || word.trim().ends_with(':');
        }
    }
    None
}

/// The length of the collection that `text` starts with, if it is closed, and its line breaks and comments.
fn breaks_inside(text: &str) -> Option<(usize, Vec<Range<usize>>)> {
    let (bytes, mut blanks) = (text.as_bytes(), Vec::new());
    let (mut at, mut depth, mut last) = (0, 0, b'[');
    loop {
        let (byte, start) = (*bytes.get(at)?, at);
        at += 1;
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => return Some((at, blanks)),
            b']' | b'}' => depth -= 1,
            b'"' | b'\'' if b"[{,:".contains(&last) => at = start + quoted_length(&text[start..]),
            b'#' if bytes[start - 1].is_ascii_whitespace() => {
                at = start + text[start..].find(['\n', '\r'])?;
                blanks.push(start..at);
                continue;
            }
            b'\n' | b'\r' => blanks.push(start..at),
            _ => {}
        }
        last = if byte.is_ascii_whitespace() { last } else { byte };
    }
}

/// Turns the parser's complaint into the typo that probably caused it.
/// `complaint` is about the byte `at`, on `line`, inside any bracket that opened on the line `bracket`.
fn syntax_fault(text: &str, at: usize, line: usize, complaint: &str, bracket: Option<usize>) -> Fault {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let (above, mut onward) = (text[..start].lines().next_back().unwrap_or_default(), text[start..].lines());
    let (here, below) = (onward.next().unwrap_or_default(), onward.next().unwrap_or_default());
    // The parser may notice a typo a line early or late.
    let nearby = [(line, here), (line - 1, above), (line + 1, below)];
    let is_tabbed =
        |written: &str| complaint.contains("tab") && written.trim_start_matches(' ').starts_with('\t');
    if let Some((line, _)) = nearby.iter().find(|(_, written)| is_tabbed(written)) {
        return Fault::at(*line, "YAML is indented with spaces, and this line has a tab");
    }
    if let Some((line, typo)) =
        nearby[..2].iter().find_map(|(line, written)| Some((line, lookalike(written)?)))
    {
        return Fault::at(*line, typo);
    }
    let advice = match bracket {
        _ if here.starts_with("```") => "; remove the Markdown fence".into(),
        _ if complaint.contains("invalid indentation") => {
            "; close the bracket or quote above, or indent this line further than its key".into()
        }
        Some(opened) if complaint.contains("expected") => {
            format!("; is the bracket on line {opened} closed?")
        }
        Some(_) => "; put names that hold punctuation in quotes".into(),
        None if complaint.contains("mapping values") => {
            "; check the indentation, and put text that holds a colon in quotes".into()
        }
        None if complaint.contains("expected key") => "; check the indentation".into(),
        None => String::new(),
    };
    Fault::at(line, format!("this is not valid YAML: {complaint}{advice}"))
}

/// What makes a line look like `key: value` without being that.
pub fn lookalike(written: &str) -> Option<&'static str> {
    let written = written.split('#').next()?.trim_matches([' ', '\t']);
    if written.starts_with('\u{a0}') || written.contains(":\u{a0}") {
        Some("this line has a no-break space where YAML needs an ordinary one")
    } else if written.contains(": ") || written.ends_with(':') || written.contains(['"', '\'', ',']) {
        None
    } else if written.contains('：') {
        Some("this line has a full-width colon where YAML needs `: `")
    } else {
        written.contains(':').then_some("YAML needs a space after the colon")
    }
}
