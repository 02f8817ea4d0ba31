//! Parses YAML. An outline gives the shape of the text and where each value stands, which serde_yaml does not tell,
//! and serde_yaml then reads each scalar into it. The outline enforces the limits on nesting and aliases, before
//! serde_yaml spends quadratic time on a text that breaks them.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Span};
use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor,
};

use super::tree::{Content, MapEntry, Style, Value};
use crate::io::{Fault, Lines, MAX_NESTING};
use crate::text::number::grouped;

/// serde_yaml trips on a byte-order mark before `---`.
pub fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Reads settings, or anything else of a fixed shape.
pub fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    let text = without_mark(text);
    outline(text)?;
    serde_yaml::from_str(text).map_err(fault)
}

/// The tree of a text that has no byte-order mark.
pub fn parse_whole(text: &str) -> Result<Value, Fault> {
    let mut root = outline(text)?;
    if !root.span.is_empty() {
        ScalarReader(&mut root).deserialize(serde_yaml::Deserializer::from_str(text)).map_err(fault)?;
    }
    Ok(root)
}

fn fault(error: serde_yaml::Error) -> Fault {
    let (message, place) = (error.to_string(), error.location());
    let repeated = place.as_ref().map(|at| format!(" at line {} column {}", at.line(), at.column()));
    let mut cause = repeated.map_or(message.clone(), |repeated| message.replacen(&repeated, "", 1));
    if cause.contains("cannot start any token") {
        cause += "; put names that hold punctuation in quotes";
    }
    Fault::new(place.map(|at| at.line()), cause)
}

/// Reads the scalars of an outline. serde_yaml keeps the spelling of `01` or `1.10` only when it is
/// asked for a string, so the shape has to be known beforehand.
struct ScalarReader<'a>(&'a mut Value);

impl<'de> DeserializeSeed<'de> for ScalarReader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        match &mut self.0.content {
            Content::Text(text) => Box::deserialize(reader).map(|read| *text = read),
            Content::List(_) => reader.deserialize_seq(self),
            Content::Map(_) => reader.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for ScalarReader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Content::List(items) = &mut self.0.content {
            for item in items {
                list.next_element_seed(ScalarReader(item))?.ok_or_else(ambiguous)?;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let Content::Map(entries) = &mut self.0.content {
            for entry in entries {
                map.next_entry_seed(ScalarReader(&mut entry.key), ScalarReader(&mut entry.value))?
                    .ok_or_else(ambiguous)?;
            }
        }
        Ok(())
    }
}

fn ambiguous<E: Error>() -> E {
    E::custom("YAML 1.1 and 1.2 read this differently; put its text in quotes")
}

/// The line of the entry that the keys of `path` lead to.
pub fn line_of(text: &str, path: &[impl AsRef<str>]) -> Option<usize> {
    let root = parse_whole(without_mark(text)).ok()?;
    let (first, rest) = path.split_first()?;
    let entry =
        rest.iter().try_fold(root.get(first.as_ref())?, |entry, key| entry.value.get(key.as_ref()))?;
    Some(entry.key.line)
}

/// The most bytes that a file's aliases may stand for, all together.
const MAX_ALIASED: usize = 1 << 22;

/// The tree of `text`, with every scalar still empty.
fn outline(text: &str) -> Result<Value, Fault> {
    match outline_as(text, text) {
        Err(fault) if fault.cause.contains("invalid indentation") => outline_as(text, &on_one_line(text)),
        result => result,
    }
}

/// The parser reads `strict`, which has each character where `text` has it.
fn outline_as(text: &str, strict: &str) -> Result<Value, Fault> {
    let cursor =
        OffsetCursor { text, lines: Lines::new(text), is_ascii: text.is_ascii(), character: 0, byte: 0 };
    let mut builder = OutlineBuilder {
        cursor,
        open: Vec::new(),
        root: None,
        anchors: FxHashMap::default(),
        size: 0,
        aliased: 0,
    };
    for event in Parser::new_from_str(strict) {
        let (event, span) = event.map_err(|error| builder.explain(&error))?;
        builder.take(event, span)?;
    }
    Ok(builder.root.unwrap_or(Value { content: blank(), style: Style::Plain, span: 0..0, line: 1 }))
}

fn blank() -> Content {
    Content::Text(Box::default())
}

struct OutlineBuilder<'a> {
    cursor: OffsetCursor<'a>,
    open: Vec<OpenCollection>,
    root: Option<Value>,
    anchors: FxHashMap<usize, Anchored>,
    /// Roughly the bytes that the values so far would take with aliases spelled out.
    size: usize,
    aliased: usize,
}

/// A collection whose end has not come yet.
struct OpenCollection {
    start: Value,
    items: Vec<Value>,
    anchor: usize,
    size_before: usize,
    /// The most collections inside one another among its items.
    depth: usize,
}

struct Anchored {
    value: Value,
    size: usize,
    depth: usize,
}

impl OutlineBuilder<'_> {
    fn take(&mut self, event: Event, span: Span) -> Result<(), Fault> {
        match event {
            Event::Scalar(text, style, anchor, _) => {
                let value = self.scalar(&text, style, span);
                self.size += text.len() + 1;
                self.place(value, anchor, text.len() + 1, 0);
                Ok(())
            }
            Event::SequenceStart(anchor, _) => self.begin(Content::List(Vec::new()), anchor, span),
            Event::MappingStart(anchor, _) => self.begin(Content::Map(Vec::new()), anchor, span),
            Event::SequenceEnd | Event::MappingEnd => self.end(span),
            Event::Alias(anchor) => self.alias(anchor, span),
            Event::DocumentStart(_) if self.root.is_some() => Err(Fault::at(
                self.cursor.find(span.start).1,
                "a second document starts here; remove the `---`",
            )),
            _ => Ok(()),
        }
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, span: Span) -> Value {
        if text.is_empty() && style == ScalarStyle::Plain {
            return self.blank_value(span);
        }
        let (start, line) = self.cursor.find(span.start);
        let end = self.cursor.find(span.end).0;
        let written = &self.cursor.text[start..end];
        let (style, length) = match style {
            ScalarStyle::Plain => (Style::Plain, written.len()),
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => {
                // The parser's span runs on over any comment after it.
                let quoted = without_properties(written);
                (Style::Quoted, written.len() - quoted.len() + quoted_length(quoted))
            }
            // After `|+` the blank lines at the end are part of the text.
            ScalarStyle::Literal | ScalarStyle::Folded if text.ends_with("\n\n") => {
                let lines = written.rsplit_once('\n').map_or(written, |(lines, _)| lines);
                (Style::Block, lines.trim_end_matches('\r').len())
            }
            ScalarStyle::Literal | ScalarStyle::Folded => (Style::Block, written.trim_end().len()),
        };
        Value { content: blank(), style, span: start..start + length, line }
    }

    /// The parser places a missing value at whatever follows. It belongs just after its key.
    fn blank_value(&mut self, span: Span) -> Value {
        let awaits_value = |open: &&OpenCollection| {
            matches!(open.start.content, Content::Map(_)) && open.items.len() % 2 == 1
        };
        let (at, line) = match self.open.last().filter(awaits_value).and_then(|open| open.items.last()) {
            Some(key) => (key.span.end + after_colon(&self.cursor.text[key.span.end..]), key.line),
            None => self.cursor.find(span.start),
        };
        // Inside brackets, the colon must keep the space that parts it from what follows.
        let rest = &self.cursor.text[at..];
        let at =
            at + usize::from(rest.starts_with(' ') && rest.trim_start_matches(' ').starts_with([',', '}']));
        Value { content: blank(), style: Style::Plain, span: at..at, line }
    }

    fn begin(&mut self, content: Content, anchor: usize, span: Span) -> Result<(), Fault> {
        let (at, line) = self.cursor.find(span.start);
        if self.open.len() == MAX_NESTING {
            return Err(too_deep(line));
        }
        let bracket = if matches!(content, Content::Map(_)) { '{' } else { '[' };
        let end = self.cursor.find(span.end).0;
        let is_bracketed = without_properties(&self.cursor.text[at..end]).starts_with(bracket);
        let style = if is_bracketed { Style::Flow } else { Style::Block };
        let start = Value { content, style, span: at..at, line };
        self.open.push(OpenCollection { start, items: Vec::new(), anchor, size_before: self.size, depth: 0 });
        self.size += 1;
        Ok(())
    }

    fn end(&mut self, span: Span) -> Result<(), Fault> {
        let Some(OpenCollection { start: mut value, items, anchor, size_before, depth }) = self.open.pop()
        else {
            return Ok(());
        };
        value.span.end = match value.style {
            Style::Flow => past_closer(self.cursor.text, self.cursor.find(span.start).0),
            _ => items.last().map_or(value.span.end, |last| last.span.end),
        };
        value.content = match value.content {
            Content::Map(_) => Content::Map(paired(items)?),
            _ => Content::List(items),
        };
        self.place(value, anchor, self.size - size_before, depth + 1);
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Fault> {
        let ((start, line), (end, _)) = (self.cursor.find(span.start), self.cursor.find(span.end));
        let Some(&Anchored { ref value, size, depth }) = self.anchors.get(&anchor) else {
            return Err(Fault::at(line, "this alias stands inside the value that it refers to"));
        };
        if self.open.len() + depth > MAX_NESTING {
            return Err(too_deep(line));
        }
        // A block grows at the start of the line after it.
        let growth = self.cursor.text[value.span.end..]
            .find('\n')
            .filter(|_| value.style == Style::Block)
            .map_or(0, |end| end + 2);
        let style = Style::Alias { start: value.span.start as u32, end: (value.span.end + growth) as u32 };
        (self.size, self.aliased) = (self.size + size, self.aliased + size);
        if self.aliased > MAX_ALIASED {
            let limit = grouped(MAX_ALIASED as u64);
            return Err(Fault::at(line, format!("aliases repeat more than the limit of {limit} bytes")));
        }
        self.place(Value { content: value.content.clone(), style, span: start..end, line }, 0, size, depth);
        Ok(())
    }

    fn place(&mut self, value: Value, anchor: usize, size: usize, depth: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, Anchored { value: value.clone(), size, depth });
        }
        match self.open.last_mut() {
            Some(open) => {
                open.depth = open.depth.max(depth);
                open.items.push(value);
            }
            None => self.root = Some(value),
        }
    }

    fn explain(&mut self, error: &ScanError) -> Fault {
        let (at, line) = self.cursor.find(*error.marker());
        if error.info().contains("recursion limit") {
            return too_deep(line);
        }
        let bracket = self.open.iter().rfind(|open| open.start.style == Style::Flow);
        syntax_fault(self.cursor.text, at, line, error.info(), bracket.map(|open| open.start.line))
    }
}

fn too_deep(line: usize) -> Fault {
    Fault::at(line, format!("lists and maps are nested past the limit of {MAX_NESTING} levels"))
}

fn paired(items: Vec<Value>) -> Result<Vec<MapEntry>, Fault> {
    let entry = |(key, value): (Value, Value)| {
        key.text("a key")?;
        Ok(MapEntry { key, value })
    };
    items.into_iter().tuples().map(entry).collect()
}

/// How far it is past the colon that follows a key, or 0 if the key has none.
pub fn after_colon(rest: &str) -> usize {
    rest.trim_start().strip_prefix(':').map_or(0, |after| rest.len() - after.len())
}

/// The parser ends a map that has a trailing comma at that comma, and not at its bracket.
fn past_closer(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_start_matches(',').trim_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
    }
    text.len() - rest.len() + 1
}

/// What follows any anchor or tag.
fn without_properties(mut written: &str) -> &str {
    while written.starts_with(['&', '!']) {
        written = written.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    }
    written
}

/// Turns the parser's counts of characters into bytes and lines, by walking from the last place asked for.
struct OffsetCursor<'a> {
    text: &'a str,
    is_ascii: bool,
    character: usize,
    byte: usize,
    lines: Lines,
}

impl OffsetCursor<'_> {
    fn find(&mut self, marker: Marker) -> (usize, usize) {
        if self.is_ascii {
            self.byte = marker.index().min(self.text.len());
            self.character = self.byte;
        }
        let (before, after) = self.text.split_at(self.byte);
        for passed in after.chars().take(marker.index().saturating_sub(self.character)) {
            self.character += 1;
            self.byte += passed.len_utf8();
        }
        for passed in before.chars().rev().take(self.character.saturating_sub(marker.index())) {
            self.character -= 1;
            self.byte -= passed.len_utf8();
        }
        (self.byte, self.lines.line(self.byte))
    }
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

/// The length of the quoted scalar that `written` starts with.
fn quoted_length(written: &str) -> usize {
    let bytes = written.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match (bytes[0], byte) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (quote, _) if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    written.len()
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
