//! Changes as little of a text as gives it a new [`OutputValue`].
//!
//! The `yaml-edit` crate matches keys by type, so it takes the labels `true` and `"true"` for two rows.
//! `yamlpatch` cannot rename a key, and parses the whole text again for each change.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;

use super::emit::{OutputEntry, OutputValue, STEP, is_unchanged, position_in};
use super::pieces::parse;
use super::tree::{Content, MapEntry, Style, Value, entries};
use crate::io::Lines;

/// `text`, whose tree is `root` and whose last line has its line break, changed to hold `wanted`. A comment
/// whose place is gone moves to a line of its own, above what took that place.
pub fn splice(text: &str, root: &Value, wanted: &OutputValue) -> Option<String> {
    let mut splicer = Splicer { text, step: STEP, changes: Vec::new() };
    splicer.step = splicer.step_of(root).unwrap_or(STEP);
    splicer.revise(root, wanted, false).then_some(())?;
    splicer.changes.sort_by_key(|(range, _)| (range.start, range.end));
    let stranded = splicer.stranded_aliases(root);
    let changes =
        splicer.changes.into_iter().chain(stranded).sorted_by_key(|(range, _)| (range.start, range.end));
    let line_break = Lines::break_of(text);
    let (mut revised, mut copied) = (String::with_capacity(text.len()), 0);
    let comments = Comments { text, root, scalars: OnceCell::new() };
    for (range, new) in changes {
        revised.push_str(text.get(copied..range.start)?);
        let displaced = comments.displaced_by(&range);
        if !displaced.is_empty() {
            let line = &text[line_start(text, range.start)..];
            let margin = &line[..line.len() - line.trim_start_matches(' ').len()];
            let lines = displaced.iter().map(|comment| [margin, comment, line_break].concat()).join("");
            revised.insert_str(line_start(&revised, revised.len()), &lines);
        }
        revised.push_str(&new.replace('\n', line_break));
        copied = range.end;
    }
    Some(revised + &text[copied..])
}

type Replacement = (Range<usize>, String);

struct Splicer<'t> {
    text: &'t str,
    /// How far the text indents each level.
    step: usize,
    changes: Vec<Replacement>,
}

/// One item of a collection as it should be: an old one by its position, or the text of a new one.
enum Slot {
    Old(usize),
    New(String),
}

fn emitted(emit: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    emit(&mut text);
    text
}

/// How far it is past the colon that follows a key, or 0 if the key has none.
fn after_colon(rest: &str) -> usize {
    rest.trim_start().strip_prefix(':').map_or(0, |after| rest.len() - after.len())
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

impl Splicer<'_> {
    fn step_of(&self, root: &Value) -> Option<usize> {
        let nodes = root.get("nodes")?;
        let indent = |entry: &MapEntry| self.indent_of(&[self.span_of(entry)], "");
        indent(nodes.value.map("").ok()?.first()?)?.checked_sub(indent(nodes)?).filter(|&step| step > 0)
    }

    fn span_of(&self, entry: &MapEntry) -> Range<usize> {
        self.with_marks(entry.key.span.start..entry.value.span.end)
    }

    /// `span` with any `?`, anchor or tag that stands before it on its line.
    fn with_marks(&self, mut span: Range<usize>) -> Range<usize> {
        loop {
            let before = self.text[..span.start].trim_end_matches(' ');
            let word = before.rsplit([' ', '\n', '\r', '{', '[', ',']).next().unwrap_or_default();
            if word != "?" && !word.starts_with(['&', '!']) {
                return span;
            }
            span.start = before.len() - word.len();
        }
    }

    /// Works inside `old`. `false` means that nothing was done, and that all of it must be replaced.
    fn revise(&mut self, old: &Value, wanted: &OutputValue, enclosed: bool) -> bool {
        let enclosed = enclosed || old.style == Style::Flow;
        match (&old.content, wanted) {
            _ if matches!(old.style, Style::Alias { .. }) => is_unchanged(old, wanted),
            _ if enclosed && old.style == Style::Block => is_unchanged(old, wanted),
            (Content::Map(old), OutputValue::Map(_, new)) => self.revise_map(old, new, enclosed),
            (Content::List(old), OutputValue::List(_, new)) => self.revise_list(old, new, enclosed),
            _ => is_unchanged(old, wanted),
        }
    }

    fn replace(&mut self, old: &Value, wanted: &OutputValue, enclosed: bool) {
        if !self.revise(old, wanted, enclosed) {
            self.changes.push((old.span.clone(), emitted(|out| wanted.inline(enclosed, out))));
        }
    }

    fn revise_map(&mut self, entries: &[MapEntry], fields: &[OutputEntry], enclosed: bool) -> bool {
        let position = |field: &OutputEntry| field.old.and_then(|old| position_in(entries, old));
        let spans = entries.iter().map(|entry| self.span_of(entry)).collect_vec();
        let kept = fields.iter().filter_map(position).count();
        let indent = self.indent_of(&spans, "");
        let is_reshaped = kept < entries.len().max(fields.len());
        if is_reshaped && (fields.is_empty() || if enclosed { kept == 0 } else { indent.is_none() }) {
            return false;
        }
        let slots = fields.iter().map(|field| match position(field) {
            Some(at) => {
                self.revise_entry(&entries[at], field, enclosed);
                Slot::Old(at)
            }
            None if enclosed => Slot::New(emitted(|out| field.inline(out))),
            None => Slot::New(emitted(|out| field.lines(indent.unwrap_or(0), self.step, out))),
        });
        let slots = slots.collect_vec();
        self.reshape(&spans, slots, enclosed);
        true
    }

    fn revise_entry(&mut self, MapEntry { key, value }: &MapEntry, field: &OutputEntry, enclosed: bool) {
        self.replace(key, &field.key, enclosed);
        if self.revise(value, &field.value, enclosed) {
            return;
        }
        let inline = || emitted(|out| field.value.inline(enclosed, out));
        let indent = self
            .indent_of(&[self.with_marks(key.span.clone())], "")
            .filter(|_| !enclosed && field.value.takes_lines() && self.after(&key.span).starts_with(':'));
        let is_below = value.style == Style::Block || value.line > key.line;
        if indent.is_none() && (enclosed || value.style != Style::Block) && !value.is_blank() {
            return self.changes.push((value.span.clone(), inline()));
        }
        // A comment on the key's line stays there, wherever the value goes.
        let colon = key.span.end + after_colon(&self.text[key.span.end..]);
        let below = self.next_line(if is_below { colon } else { value.span.end });
        let beside = if is_below {
            colon + self.text[colon..below].split('#').next().unwrap_or_default().trim_end().len()
        } else {
            value.span.end
        };
        let (on_line, under) = match indent {
            Some(indent) => {
                (":".into(), emitted(|out| field.value.lines(indent + self.step, self.step, out)))
            }
            None => (format!(": {}", inline()), String::new()),
        };
        self.changes.push((key.span.end..beside, on_line));
        if !enclosed {
            self.changes.push((below..self.next_line(value.span.end), under));
        }
    }

    /// Items that stay at either end keep their text, and those between are rewritten in place.
    fn revise_list(&mut self, items: &[Value], outputs: &[OutputValue], enclosed: bool) -> bool {
        let spans = items.iter().map(|item| self.with_marks(item.span.clone())).collect_vec();
        let (common, indent) = (items.len().min(outputs.len()), self.indent_of(&spans, "-"));
        if items.len() != outputs.len() && (common == 0 || !enclosed && indent.is_none()) {
            return false;
        }
        let ends = items.iter().rev().zip(outputs.iter().rev());
        let tail = ends.take_while(|(item, output)| is_unchanged(item, output)).count();
        let slots = outputs.iter().enumerate().map(|(at, output)| match outputs.len() - at {
            from_end if from_end <= tail => Slot::Old(items.len() - from_end),
            _ if at < common - tail => {
                self.replace(&items[at], output, enclosed);
                Slot::Old(at)
            }
            _ if enclosed => Slot::New(emitted(|out| output.inline(true, out))),
            _ => Slot::New(emitted(|out| output.as_item(indent.unwrap_or(0), out))),
        });
        let slots = slots.collect_vec();
        self.reshape(&spans, slots, enclosed);
        true
    }

    /// Removes the old items that have no slot, and puts each new one after the slot before it.
    fn reshape(&mut self, spans: &[Range<usize>], slots: Vec<Slot>, enclosed: bool) {
        let mut is_kept = vec![false; spans.len()];
        for slot in &slots {
            if let Slot::Old(at) = slot {
                is_kept[*at] = true;
            }
        }
        if slots.len() == spans.len() && !is_kept.contains(&false) {
            return;
        }
        let first = is_kept.iter().position(|&kept| kept).unwrap_or(0);
        let last = is_kept.iter().rposition(|&kept| kept).unwrap_or(0);
        // Items in brackets that have a line each come and go by lines, so that each keeps its comment.
        let margin = self.indent_of(spans, "").filter(|_| enclosed && self.has_commented_lines(spans));
        let by_lines = !enclosed || margin.is_some();
        let (mut previous, mut lacks_comma) = (None, false);
        for slot in slots {
            let text = match slot {
                Slot::Old(at) => {
                    previous = Some(&spans[at]);
                    lacks_comma = margin.is_some() && !self.after(&spans[at]).starts_with(',');
                    continue;
                }
                Slot::New(text) => margin.map(|margin| format!("{:margin$}{text},\n", "")).unwrap_or(text),
            };
            if let Some(previous) = previous.filter(|_| std::mem::take(&mut lacks_comma)) {
                self.changes.push((previous.end..previous.end, ",".into()));
            }
            let (at, text) = match previous {
                Some(previous) if by_lines => (self.next_line(previous.end), text),
                None if by_lines => (line_start(self.text, spans[0].start), text),
                Some(previous) => (previous.end, self.comma(previous) + &text),
                None => (spans[first].start, text + &self.comma(&spans[first])),
            };
            self.changes.push((at..at, text));
        }
        for at in is_kept.iter().positions(|kept| !kept) {
            let range = if by_lines {
                line_start(self.text, spans[at].start)..self.next_line(spans[at].end)
            } else if at < last {
                spans[at].start..spans[at + 1].start
            } else {
                spans[at - 1].end..spans[at].end
            };
            self.changes.push((range, String::new()));
        }
    }

    /// What follows an item on its line.
    fn after(&self, span: &Range<usize>) -> &str {
        self.text[span.end..self.next_line(span.end)].trim()
    }

    /// Whether each item ends its line, and there is a comment among them.
    fn has_commented_lines(&self, spans: &[Range<usize>]) -> bool {
        let ends_line = |span| {
            let rest = self.after(span).trim_start_matches(',').trim_start();
            rest.is_empty() || rest.starts_with('#')
        };
        let mut gaps = spans.iter().tuple_windows().map(|(one, next)| &self.text[one.end..next.start]);
        spans.iter().all(ends_line)
            && (gaps.any(|gap| gap.contains('#')) || spans.iter().any(|span| self.after(span).contains('#')))
    }

    /// What separates a new item from its `neighbour` inside brackets.
    fn comma(&self, neighbour: &Range<usize>) -> String {
        match self.indent_of(std::slice::from_ref(neighbour), "") {
            Some(indent) => format!(",\n{:indent$}", ""),
            None => ", ".into(),
        }
    }

    /// The indentation of items, if each starts a line, after `bullet`.
    fn indent_of(&self, spans: &[Range<usize>], bullet: &str) -> Option<usize> {
        let indent = |span: &Range<usize>| {
            let before = self.text[..span.start].trim_end_matches(' ');
            let before =
                if bullet.is_empty() { &self.text[..span.start] } else { before.strip_suffix(bullet)? };
            let above = before.trim_end_matches(' ');
            (above.is_empty() || above.ends_with(['\n', '\r'])).then_some(before.len() - above.len())
        };
        spans.iter().map(indent).all_equal_value().ok()?
    }

    fn next_line(&self, at: usize) -> usize {
        let rest = &self.text[at..];
        let Some(end) = rest.find(['\n', '\r']) else { return self.text.len() };
        at + end + if rest[end..].starts_with("\r\n") { 2 } else { 1 }
    }

    /// An alias of something that has changed must be spelled out, or it would change too.
    fn stranded_aliases(&self, root: &Value) -> Vec<Replacement> {
        let next_change = |at| self.changes.get(self.changes.partition_point(|(range, _)| range.end < at));
        let mut stranded = Vec::new();
        root.each_leaf(&mut |value| {
            let Style::Alias { start, end } = value.style else { return };
            let is_changed =
                next_change(start as usize + 1).is_some_and(|(range, _)| range.start < end as usize);
            let is_gone =
                next_change(value.span.end).is_some_and(|(range, _)| range.start <= value.span.start);
            if is_changed && !is_gone {
                stranded
                    .push((value.span.clone(), emitted(|out| OutputValue::Kept(value).inline(true, out))));
            }
        });
        stranded
    }
}

/// The lines of `text` that have a comment.
pub fn count_comments(text: &str) -> usize {
    let Some(root) = text.contains('#').then(|| parse(text).ok()).flatten() else { return 0 };
    Comments { text, root: &root, scalars: OnceCell::new() }.within(&(0..text.len())).len()
}

/// Finds the comments that a change to a text would remove.
struct Comments<'a> {
    text: &'a str,
    root: &'a Value,
    /// In order. A `#` inside one of these is not a comment.
    scalars: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Comments<'a> {
    /// The comments in `removed`, apart from those of a node or a scenario that goes with it.
    fn displaced_by(&self, removed: &Range<usize>) -> Vec<&'a str> {
        let displaced =
            self.within(removed).into_iter().filter(|&(at, _)| !self.goes_with_its_owner(at, removed));
        displaced.map(|(_, comment)| comment).collect()
    }

    /// Each comment that starts in `range`, with its offset.
    fn within(&self, range: &Range<usize>) -> Vec<(usize, &'a str)> {
        let (mut comments, mut end) = (Vec::new(), range.start);
        for at in memchr::memchr_iter(b'#', self.text[range.clone()].as_bytes()) {
            let at = range.start + at;
            if at >= end && !self.is_in_scalar(at) {
                let comment = self.text[at..].split(['\n', '\r']).next().unwrap_or_default();
                end = at + comment.len();
                comments.push((at, comment));
            }
        }
        comments
    }

    fn is_in_scalar(&self, at: usize) -> bool {
        let scalars = self.scalars.get_or_init(|| {
            let mut spans = Vec::new();
            self.root.each_leaf(&mut |leaf| spans.push(scalar_span(self.text, leaf)));
            spans
        });
        scalars.get(scalars.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
    }

    /// A comment belongs to the node or scenario whose lines it is on.
    fn goes_with_its_owner(&self, at: usize, removed: &Range<usize>) -> bool {
        ["nodes", "scenarios"].into_iter().any(|key| {
            let owners = entries(self.root.get(key).map(|entry| &entry.value));
            let before = &owners[..owners.partition_point(|owner| owner.key.span.start < at)];
            before.last().is_some_and(|MapEntry { key, value }| {
                let is_removed = removed.start <= key.span.start && value.span.end <= removed.end;
                is_removed && self.text.get(value.span.end..at).is_none_or(|gap| !gap.contains(['\n', '\r']))
            })
        })
    }
}

/// The span of a scalar or an alias, past the line of any `|` or `>`, which may end in a comment.
fn scalar_span(text: &str, Value { span, style, .. }: &Value) -> Range<usize> {
    let header = || text[span.clone()].find(['\n', '\r']).unwrap_or(span.len());
    if *style == Style::Block { span.start + header()..span.end } else { span.clone() }
}
