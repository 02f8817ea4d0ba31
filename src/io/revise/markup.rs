//! The outline of XDSL and XMLBIF. An element's attributes are its first children, with keys such as `@id`.

use std::ops::Range;

use encoding_rs::UTF_8;
use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;
use rustc_hash::FxHashSet;

use super::braces;
use super::outline::{COMMENT, Item, OPENING, TEXT};
use crate::io::error::Fault;
use crate::io::lexer::Syntax;
use crate::io::xml::declared_encoding;
use crate::io::xmlbif::without_false_comments;

/// The `close` of an element that has no end tag.
pub const SELF_CLOSING: &str = "/>";

pub fn outline(text: &str) -> Result<Item<'_>, Fault> {
    let repaired = without_false_comments(text);
    let mut reader = Reader::from_str(&repaired);
    let (mut current, mut outer, mut end) = (Item::default(), Vec::new(), 0);
    loop {
        let at = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| Fault::at_byte(text, at, error))?;
        let (gap, tag) = (&text[end..at], &text[at..reader.buffer_position() as usize]);
        let key = if gap.contains("<!--") { COMMENT } else { "" };
        match event {
            Event::Start(_) => {
                let child = element(at, current.push_comments(key, gap), tag);
                outer.push(std::mem::replace(&mut current, child));
            }
            Event::Empty(_) => {
                let child = element(at, current.push_comments(key, gap), tag);
                current.children.push(child);
            }
            Event::End(_) | Event::Eof => {
                let space = if current.has_content() || outer.is_empty() || gap.trim().is_empty() {
                    current.push_comments(key, gap)
                } else {
                    current.children.push(Item::new(TEXT, "", gap));
                    ""
                };
                current.close = text[at - space.len()..at + tag.len()].into();
                let Some(parent) = outer.pop() else { return Ok(current) };
                let child = std::mem::replace(&mut current, parent);
                current.children.push(child);
            }
            _ => continue,
        }
        end = at + tag.len();
    }
}

/// An element with the attributes of its start `tag`.
fn element<'a>(at: usize, space: &'a str, tag: &'a str) -> Item<'a> {
    let (tag, close) = tag.strip_suffix(SELF_CLOSING).map_or((tag, ""), |open| (open, SELF_CLOSING));
    let (name, mut rest) =
        tag.split_at(tag.find(|c: char| c.is_whitespace() || c == '>').unwrap_or(tag.len()));
    let local_name = name.rsplit(['<', ':']).next().unwrap_or_default();
    let mut element = Item { at, close: close.into(), ..Item::new(local_name, space, name) };
    // Most elements hold no more than a text, and spare room would be most of the outline's memory.
    element.children.reserve_exact(rest.matches('=').count() + 1 + usize::from(close.is_empty()));
    while let Some(quote) = rest.find(['"', '\''])
        && let Some(length) = rest[quote + 1..].find(&rest[quote..=quote])
    {
        let (whole, after) = rest.split_at(quote + length + 2);
        let (space, text) = whole.split_at(whole.len() - whole.trim_start().len());
        let attribute = Item::new(text.split('=').next().unwrap_or_default().trim_end(), space, text);
        element.children.push(Item { key: format!("@{}", attribute.word).into(), ..attribute });
        rest = after;
    }
    let (space, opening) = rest.split_at(rest.len() - rest.trim_start().len());
    element.children.push(Item::new(OPENING, space, opening));
    element
}

/// The value of the attribute with this key.
pub fn attribute(element: &Item, key: &str) -> Option<String> {
    let value = element.child(key)?.text.split_once('=')?.1.trim();
    Some(unescape(value.get(1..value.len().checked_sub(1)?)?).ok()?.into())
}

/// Changes an attribute that `element` has.
pub fn set_attribute(element: &mut Item, key: &str, value: &str) {
    if attribute(element, key).is_some_and(|old| old != value)
        && let Some(attribute) = element.child_mut(key)
    {
        attribute.text = format!("{}=\"{}\"", attribute.word, escape(value)).into();
    }
}

/// The text inside `element`, as its reader takes it.
pub fn text_of(element: &Item) -> String {
    let whole = element.to_string();
    crate::io::xml::parse(&whole).map(|element| element.text()).unwrap_or_default()
}

/// Where each word of an element's text stands, apart from those in comments.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    static SYNTAX: Syntax = Syntax::new(b"", b"/");
    braces::tokens(&text.replace("<!--", "/*  ").replace("-->", " */"), &SYNTAX)
}

/// `revised` with references in place of the new characters that the encoding declared by `original` may lack.
pub fn in_declared_encoding(revised: String, original: &str) -> String {
    if revised.is_ascii()
        || declared_encoding(original.as_bytes()).is_none_or(|it| it.output_encoding() == UTF_8)
    {
        return revised;
    }
    let held: FxHashSet<char> = original.chars().filter(|c| !c.is_ascii()).collect();
    let mut text = String::with_capacity(revised.len());
    for c in revised.chars() {
        if c.is_ascii() || held.contains(&c) {
            text.push(c);
        } else {
            text += &format!("&#{};", u32::from(c));
        }
    }
    text
}
