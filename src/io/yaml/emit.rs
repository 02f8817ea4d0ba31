//! The values to be written, and emitting them as text that YAML 1.1 and 1.2 readers read alike.

use std::borrow::Cow;
use std::fmt::Write;
use std::iter::repeat_n;
use std::ptr;

use self::CollectionLayout::{Inline, Lines};
use super::tree::{Content, MapEntry, Style, Value};
use crate::text::number;

/// YAML readers look no further than 1,024 characters for the colon after a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// How far each level is indented, unless the old text shows another way.
pub const STEP: usize = 2;

/// A value as the new text should have it.
pub enum OutputValue<'a> {
    /// As the old text has it.
    Kept(&'a Value),
    Text(Cow<'a, str>),
    Number(f64),
    True,
    List(CollectionLayout, Vec<OutputValue<'a>>),
    Map(CollectionLayout, Vec<OutputEntry<'a>>),
}

/// How a collection is laid out when the old text does not settle it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CollectionLayout {
    Inline,
    Lines,
}

pub struct OutputEntry<'a> {
    /// The entry of the old text that this one carries on.
    pub old: Option<&'a MapEntry>,
    pub key: OutputValue<'a>,
    pub value: OutputValue<'a>,
}

impl<'a> OutputValue<'a> {
    /// The `old` scalar if it still `means` the right thing, else `text`.
    pub fn text(old: Option<&'a Value>, text: impl Into<Cow<'a, str>>, means: impl Fn(&str) -> bool) -> Self {
        match old.filter(|old| !old.is_blank() && old.as_text().is_some_and(means)) {
            Some(old) => Self::Kept(old),
            None => Self::Text(text.into()),
        }
    }

    pub fn exactly(old: Option<&'a Value>, text: &'a str) -> Self {
        Self::text(old, text, |written| written == text)
    }

    /// A spelling such as `1/4` stays while the number does.
    pub fn number(old: Option<&'a Value>, x: f64) -> Self {
        let is_same = |old: &&Value| old.as_text().is_some_and(|text| number::parse(text) == Ok(x));
        old.filter(is_same).map_or(Self::Number(x), Self::Kept)
    }

    pub fn takes_lines(&self) -> bool {
        match self {
            Self::List(layout, items) => *layout == Lines && !items.is_empty(),
            Self::Map(layout, fields) => *layout == Lines && !fields.is_empty(),
            _ => false,
        }
    }

    /// Emits it on one line. Inside brackets, `enclosed`, more characters need quotes.
    pub fn inline(&self, enclosed: bool, out: &mut String) {
        match self {
            Self::Kept(value) => Self::copy_of(value).inline(enclosed, out),
            Self::Text(text) => emit_text(text, enclosed, out),
            Self::True => out.push_str("true"),
            Self::Number(x) => emit_number(*x, out),
            Self::List(_, items) => bracketed(['[', ']'], items, |item, out| item.inline(true, out), out),
            Self::Map(_, fields) => bracketed(['{', '}'], fields, OutputEntry::inline, out),
        }
    }

    /// Emits a collection with a line for each item, and each level `step` further in than the last.
    pub fn lines(&self, indent: usize, step: usize, out: &mut String) {
        match self {
            Self::List(_, items) => items.iter().for_each(|item| item.as_item(indent, out)),
            Self::Map(_, fields) => fields.iter().for_each(|field| field.lines(indent, step, out)),
            _ => {}
        }
    }

    pub fn as_item(&self, indent: usize, out: &mut String) {
        let _ = write!(out, "{:indent$}- ", "");
        self.inline(false, out);
        out.push('\n');
    }

    /// An old value for use in another place, where its layout and aliases may not hold.
    fn copy_of(value: &'a Value) -> Self {
        let field = |entry: &'a MapEntry| OutputEntry {
            old: None,
            key: Self::Text(entry.name().into()),
            value: Self::Kept(&entry.value),
        };
        match &value.content {
            Content::Text(text) => match text.parse::<f64>() {
                Ok(x) if value.style != Style::Quoted && x.is_finite() && x.to_string() == **text => {
                    Self::Number(x)
                }
                _ => match number::infinity(text)
                    .filter(|_| value.style == Style::Plain && text.ends_with(".inf"))
                {
                    Some(infinity) => Self::Number(infinity),
                    None => Self::Text(Cow::Borrowed(text)),
                },
            },
            Content::List(items) => Self::List(Inline, items.iter().map(Self::Kept).collect()),
            Content::Map(entries) => Self::Map(Inline, entries.iter().map(field).collect()),
        }
    }
}

impl OutputEntry<'_> {
    pub fn inline(&self, out: &mut String) {
        self.emit_key(None, out);
        out.push(' ');
        self.value.inline(true, out);
    }

    pub fn lines(&self, indent: usize, step: usize, out: &mut String) {
        out.extend(repeat_n(' ', indent));
        self.emit_key(Some(indent), out);
        if self.value.takes_lines() {
            out.push('\n');
            self.value.lines(indent + step, step, out);
        } else {
            out.push(' ');
            self.value.inline(false, out);
            out.push('\n');
        }
    }

    /// Inside brackets it has no `indent`.
    fn emit_key(&self, indent: Option<usize>, out: &mut String) {
        let start = out.len();
        self.key.inline(indent.is_none(), out);
        if out.len() - start > LONGEST_SIMPLE_KEY {
            out.insert_str(start, "? ");
            out.push_str(&indent.map_or(" ".into(), |indent| format!("\n{:indent$}", "")));
        }
        out.push(':');
    }
}

pub fn position_in(entries: &[MapEntry], entry: &MapEntry) -> Option<usize> {
    let at = entries.partition_point(|other| ptr::from_ref(other) < ptr::from_ref(entry));
    entries.get(at).is_some_and(|found| ptr::eq(found, entry)).then_some(at)
}

/// Whether `old` can stand for `wanted` as it is.
pub fn is_unchanged(old: &Value, wanted: &OutputValue) -> bool {
    match (&old.content, wanted) {
        (_, OutputValue::Kept(kept)) => ptr::eq(*kept, old),
        (Content::List(items), OutputValue::List(_, outputs)) => {
            items.len() == outputs.len()
                && items.iter().zip(outputs).all(|(item, output)| is_unchanged(item, output))
        }
        (Content::Map(entries), OutputValue::Map(_, fields)) => {
            let stays = |field: &OutputEntry| {
                let old = field.old.filter(|old| position_in(entries, old).is_some());
                old.is_some_and(|old| {
                    is_unchanged(&old.key, &field.key) && is_unchanged(&old.value, &field.value)
                })
            };
            entries.len() == fields.len() && fields.iter().all(stays)
        }
        // One name may stand for a list of one, and nothing for an empty map.
        (Content::Text(_), OutputValue::List(_, outputs)) => {
            matches!(&outputs[..], [only] if is_unchanged(old, only))
        }
        (Content::Text(_), OutputValue::Map(_, fields)) => old.is_null() && fields.is_empty(),
        _ => false,
    }
}

fn bracketed<T>([open, close]: [char; 2], items: &[T], emit: impl Fn(&T, &mut String), out: &mut String) {
    out.push(open);
    for (at, item) in items.iter().enumerate() {
        out.push_str(if at == 0 { "" } else { ", " });
        emit(item, out);
    }
    out.push(close);
}

/// YAML 1.1 takes an exponent for a number only with a decimal point and a sign.
fn emit_number(x: f64, out: &mut String) {
    if x.is_infinite() {
        return out.push_str(if x > 0.0 { ".inf" } else { "-.inf" });
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(x);
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return out.push_str(text.strip_suffix(".0").unwrap_or(text));
    };
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['-', '+']) { "" } else { "+" };
    let _ = write!(out, "{mantissa}{point}e{sign}{exponent}");
}

fn emit_text(text: &str, enclosed: bool, out: &mut String) {
    if is_plain(text, enclosed) {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            _ if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
            {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// Whether every YAML reader takes `text` for that very text without quotes.
fn is_plain(text: &str, enclosed: bool) -> bool {
    const SPECIAL: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_safe =
        |c: char| c.is_alphanumeric() || " _-./+()'%@".contains(c) || (!enclosed && ",?!;".contains(c));
    let is_share = |text: &str| text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(['/', '%']);
    (text.starts_with(char::is_alphabetic) || is_share(text))
        && !text.ends_with(' ')
        && text.chars().all(is_safe)
        && !SPECIAL.iter().any(|word| word.eq_ignore_ascii_case(text))
}
