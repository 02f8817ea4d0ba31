//! Changes as little of a text as gives it a new [`Form`].
//!
//! The `yaml-edit` crate matches keys by type, so it takes the labels `true` and `"true"` for two rows.
//! `yamlpatch` cannot rename a key, and parses the whole text again for each change.

use std::ops::Range;
use std::ptr;

use itertools::Itertools;

use super::form::{Field, Form};
use super::survey::after_colon;
use super::tree::{Entry, Kind, Style, Value};

/// `text`, whose tree is `root` and whose last line has its line break, in the form `wanted`.
pub fn splice(text: &str, root: &Value, wanted: &Form) -> Option<String> {
    let mut splicer = Splicer { text, changes: Vec::new() };
    splicer.revise(root, wanted, false).then_some(())?;
    splicer.changes.sort_by_key(|(range, _)| (range.start, range.end));
    let stranded = splicer.stranded_aliases(root);
    let changes =
        splicer.changes.into_iter().chain(stranded).sorted_by_key(|(range, _)| (range.start, range.end));
    let line_break = ["\r\n", "\n", "\r"].into_iter().find(|kind| text.contains(kind))?;
    let (mut revised, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in changes {
        revised.push_str(text.get(copied..range.start)?);
        revised.push_str(&new.replace('\n', line_break));
        copied = range.end;
    }
    Some(revised + &text[copied..])
}

type Change = (Range<usize>, String);

struct Splicer<'t> {
    text: &'t str,
    changes: Vec<Change>,
}

/// One item of a collection as it should be: an old one by its position, or the text of a new one.
enum Slot {
    Old(usize),
    New(String),
}

fn spelled(spell: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    spell(&mut text);
    text
}

impl Splicer<'_> {
    /// Works inside `old`. `false` means that nothing was done, and that all of it must be replaced.
    fn revise(&mut self, old: &Value, wanted: &Form, enclosed: bool) -> bool {
        let enclosed = enclosed || old.style == Style::Flow;
        match (&old.kind, wanted) {
            (_, Form::Kept(kept)) => ptr::eq(*kept, old),
            _ if matches!(old.style, Style::Alias { .. }) => is_unchanged(old, wanted),
            _ if enclosed && old.style == Style::Block => is_unchanged(old, wanted),
            (Kind::Map(entries), Form::Map(_, fields)) => self.revise_map(entries, fields, enclosed),
            (Kind::List(items), Form::List(_, forms)) => self.revise_list(items, forms, enclosed),
            _ => is_unchanged(old, wanted),
        }
    }

    fn replace(&mut self, old: &Value, wanted: &Form, enclosed: bool) {
        if !self.revise(old, wanted, enclosed) {
            self.changes.push((old.span.clone(), spelled(|out| wanted.inline(enclosed, out))));
        }
    }

    fn revise_map(&mut self, entries: &[Entry], fields: &[Field], enclosed: bool) -> bool {
        let position = |field: &Field| field.old.and_then(|old| position_in(entries, old));
        let spans = entries.iter().map(|entry| entry.key.span.start..entry.value.span.end).collect_vec();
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
            None if enclosed => Slot::New(spelled(|out| field.inline(out))),
            None => Slot::New(spelled(|out| field.lines(indent.unwrap_or(0), out))),
        });
        let slots = slots.collect_vec();
        self.reshape(&spans, slots, enclosed);
        true
    }

    fn revise_entry(&mut self, Entry { key, value }: &Entry, field: &Field, enclosed: bool) {
        self.replace(key, &field.key, enclosed);
        if self.revise(value, &field.value, enclosed) {
            return;
        }
        let inline = || spelled(|out| field.value.inline(enclosed, out));
        let indent = self
            .indent_of(std::slice::from_ref(&key.span), "")
            .filter(|_| !enclosed && field.value.takes_lines());
        let is_below = value.style == Style::Block || value.line > key.line;
        if indent.is_none() && (enclosed || !is_below) && !value.is_blank() {
            return self.changes.push((value.span.clone(), inline()));
        }
        // A comment on the key's line stays there, wherever the value goes.
        let colon = key.span.end + after_colon(&self.text[key.span.end..]);
        let below = self.next_line(if is_below { colon } else { value.span.end });
        let beside = match is_below {
            true => colon + self.text[colon..below].split('#').next().unwrap_or_default().trim_end().len(),
            false => value.span.end,
        };
        let (on_line, under) = match indent {
            Some(indent) => (":".into(), spelled(|out| field.value.lines(indent + 2, out))),
            None => (format!(": {}", inline()), String::new()),
        };
        self.changes.push((key.span.end..beside, on_line));
        if !enclosed {
            self.changes.push((below..self.next_line(value.span.end), under));
        }
    }

    /// Items that stay at either end keep their text, and those between are rewritten in place.
    fn revise_list(&mut self, items: &[Value], forms: &[Form], enclosed: bool) -> bool {
        let spans = items.iter().map(|item| item.span.clone()).collect_vec();
        let (common, indent) = (items.len().min(forms.len()), self.indent_of(&spans, "-"));
        if items.len() != forms.len() && (common == 0 || !enclosed && indent.is_none()) {
            return false;
        }
        let ends = items.iter().rev().zip(forms.iter().rev());
        let tail = ends.take_while(|(item, form)| is_unchanged(item, form)).count();
        let slots = forms.iter().enumerate().map(|(at, form)| match forms.len() - at {
            from_end if from_end <= tail => Slot::Old(items.len() - from_end),
            _ if at < common - tail => {
                self.replace(&items[at], form, enclosed);
                Slot::Old(at)
            }
            _ if enclosed => Slot::New(spelled(|out| form.inline(true, out))),
            _ => Slot::New(spelled(|out| form.as_item(indent.unwrap_or(0), out))),
        });
        let slots = slots.collect_vec();
        self.reshape(&spans, slots, enclosed);
        true
    }

    /// Removes the old items that have no slot, and puts each new one after the slot before it.
    fn reshape(&mut self, spans: &[Range<usize>], slots: Vec<Slot>, enclosed: bool) {
        let mut is_kept = vec![false; spans.len()];
        slots.iter().for_each(|slot| {
            if let Slot::Old(at) = slot {
                is_kept[*at] = true
            }
        });
        let first = is_kept.iter().position(|&kept| kept).unwrap_or(0);
        let last = is_kept.iter().rposition(|&kept| kept).unwrap_or(0);
        let mut previous = None;
        for slot in slots {
            let (at, text) = match (slot, previous) {
                (Slot::Old(at), _) => {
                    previous = Some(&spans[at]);
                    continue;
                }
                (Slot::New(text), Some(previous)) if enclosed => (previous.end, self.comma(previous) + &text),
                (Slot::New(text), None) if enclosed => {
                    (spans[first].start, text + &self.comma(&spans[first]))
                }
                (Slot::New(text), Some(previous)) => (self.next_line(previous.end), text),
                (Slot::New(text), None) => (self.line_start(spans[0].start), text),
            };
            self.changes.push((at..at, text));
        }
        for at in is_kept.iter().positions(|kept| !kept) {
            let range = match enclosed {
                true if at < last => spans[at].start..spans[at + 1].start,
                true => spans[at - 1].end..spans[at].end,
                false => self.line_start(spans[at].start)..self.next_line(spans[at].end),
            };
            self.changes.push((range, String::new()));
        }
    }

    /// What parts a new item from its `neighbour` inside brackets.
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

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
    }

    fn next_line(&self, at: usize) -> usize {
        let rest = &self.text[at..];
        at + rest
            .find(['\n', '\r'])
            .map_or(rest.len(), |end| end + if rest[end..].starts_with("\r\n") { 2 } else { 1 })
    }

    /// An alias of something that has changed must be spelled out, or it would change too.
    fn stranded_aliases(&self, value: &Value) -> Vec<Change> {
        let near = |start: usize| {
            self.changes[self.changes.partition_point(|(range, _)| range.end < start)..].iter()
        };
        let is_gone = || {
            let mut changes = near(value.span.end).take_while(|(range, _)| range.start <= value.span.start);
            changes.next().is_some()
        };
        match (&value.kind, value.style) {
            (_, Style::Alias { start, end }) => {
                let is_changed =
                    near(start as usize + 1).next().is_some_and(|(range, _)| range.start < end as usize);
                let spell = || (value.span.clone(), spelled(|out| Form::Kept(value).inline(true, out)));
                (is_changed && !is_gone()).then(spell).into_iter().collect()
            }
            (Kind::List(items), _) => items.iter().flat_map(|item| self.stranded_aliases(item)).collect(),
            (Kind::Map(entries), _) => {
                let values = entries.iter().flat_map(|entry| [&entry.key, &entry.value]);
                values.flat_map(|value| self.stranded_aliases(value)).collect()
            }
            (Kind::Text(_), _) => Vec::new(),
        }
    }
}

fn position_in(entries: &[Entry], entry: &Entry) -> Option<usize> {
    let at = entries.partition_point(|other| ptr::from_ref(other) < ptr::from_ref(entry));
    entries.get(at).is_some_and(|found| ptr::eq(found, entry)).then_some(at)
}

fn is_unchanged(old: &Value, wanted: &Form) -> bool {
    match (&old.kind, wanted) {
        (_, Form::Kept(kept)) => ptr::eq(*kept, old),
        (Kind::List(items), Form::List(_, forms)) => {
            items.len() == forms.len() && items.iter().zip(forms).all(|(item, form)| is_unchanged(item, form))
        }
        (Kind::Map(entries), Form::Map(_, fields)) => {
            let stays = |field: &Field| {
                let old = field.old.filter(|old| position_in(entries, old).is_some());
                old.is_some_and(|old| {
                    is_unchanged(&old.key, &field.key) && is_unchanged(&old.value, &field.value)
                })
            };
            entries.len() == fields.len() && fields.iter().all(stays)
        }
        // One name may stand for a list of one, and nothing for an empty map.
        (Kind::Text(_), Form::List(_, forms)) => matches!(&forms[..], [only] if is_unchanged(old, only)),
        (Kind::Text(_), Form::Map(_, fields)) => old.is_null() && fields.is_empty(),
        _ => false,
    }
}
